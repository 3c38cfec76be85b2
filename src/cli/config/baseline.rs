//! The findings that a project has accepted, so that only new ones fail it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::cli::guard::gate::Guard;
use crate::cli::output;
use crate::cli::output::Failure;
use crate::support::text;
use crate::{Finding, Rule, Severity};

const FORMAT_VERSION: u64 = 1;
const WRITE_AGAIN: &str = "name a file that `autorig check --write-baseline` wrote, or have it write a new one";

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    /// By their paths from the baseline's folder.
    files: BTreeMap<String, Vec<Entry>>,
}

/// It leaves out messages, positions and pointers, which change with every export.
#[derive(Serialize, Deserialize)]
struct Entry {
    rule: String,
    severity: Severity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mesh: Option<String>,
    count: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joints: Vec<String>,
}

impl Entry {
    fn of(finding: &Finding) -> Self {
        let Finding { rule, severity, mesh, count, joints, .. } = finding.clone();
        Self { rule: rule.name().to_owned(), severity, mesh, count, joints }
    }

    fn covers(&self, finding: &Finding) -> bool {
        // A full list is cut short, so mending one joint may bring another into it.
        let has_joints =
            self.joints.len() >= Finding::MOST_JOINTS || finding.joints.iter().all(|joint| self.joints.contains(joint));
        // These two become errors by their size, which the count and the joints hold already.
        let is_sized = [Rule::FarJoint, Rule::DeadJoint].contains(&finding.rule);
        (self.rule == finding.rule.name() && self.mesh == finding.mesh)
            && ((is_sized || self.severity >= finding.severity) && self.count >= finding.count && has_joints)
    }
}

pub struct Baseline {
    pub path: PathBuf,
    folder: PathBuf,
    files: BTreeMap<String, Vec<Entry>>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let files = read_files(path).with_context(|| path.display().to_string())?;
        Ok(Self { files, ..Self::empty(path) })
    }

    /// To be written. It keeps what it says of other files, and a file that is no baseline is never replaced.
    pub fn read_or_start(path: &Path) -> Result<Self> {
        if path.exists() { Self::read(path) } else { Ok(Self::empty(path)) }
    }

    fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), folder: real_folder(path), files: BTreeMap::new() }
    }

    /// A file's known findings, and its new ones. Each entry accepts one finding.
    pub fn split(&self, file: &Path, findings: Vec<Finding>) -> (Vec<Finding>, Vec<Finding>) {
        let mut unused: Vec<&Entry> = self.files.get(&self.key(file)).into_iter().flatten().collect();
        unused.sort_by_key(|entry| entry.count);
        findings.into_iter().partition(|finding| {
            let place = unused.iter().position(|entry| entry.covers(finding));
            place.filter(|_| finding.severity > Severity::Info).map(|place| unused.remove(place)).is_some()
        })
    }

    /// Records a file's warnings and errors in place of its earlier ones, and returns how many they are.
    pub fn accept(&mut self, file: &Path, findings: &[Finding]) -> usize {
        let entries: Vec<Entry> =
            findings.iter().filter(|found| found.severity > Severity::Info).map(Entry::of).collect();
        let count = entries.len();
        self.files.insert(self.key(file), entries);
        count
    }

    pub fn write(mut self, guard: &Guard) -> Result<()> {
        self.files.retain(|name, entries| !entries.is_empty() && self.folder.join(name).exists());
        let text = output::pretty(&Stored { version: FORMAT_VERSION, files: self.files });
        guard.write_file(&self.path, text.into_bytes())
    }

    /// The same from any working folder, on any system.
    fn key(&self, file: &Path) -> String {
        let file = real_folder(file).join(file.file_name().unwrap_or_default());
        let shared = self.folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
        let steps =
            self.folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
        steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

fn real_folder(file: &Path) -> PathBuf {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    folder.canonicalize().unwrap_or(folder)
}

fn read_files(path: &Path) -> Result<BTreeMap<String, Vec<Entry>>> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    let bytes =
        std::fs::read(path).map_err(|error| Failure::new(format!("cannot read the baseline: {error}"), WRITE_AGAIN))?;
    let text = text::decode(&bytes);
    if text::is_garbled(&text) {
        bail!(Failure::new("it is not a baseline, or is not saved as UTF-8", WRITE_AGAIN));
    }
    let malformed = |error: serde_json::Error| Failure::new(format!("it is not a baseline: {error}"), WRITE_AGAIN);
    let Header { version } = serde_json::from_str(&text).map_err(malformed)?;
    if version != FORMAT_VERSION {
        let problem = format!("its version is {version}, and this autorig reads version {FORMAT_VERSION}");
        bail!(Failure::new(problem, "upgrade autorig"));
    }
    Ok(serde_json::from_str::<Stored>(&text).map_err(malformed)?.files)
}
