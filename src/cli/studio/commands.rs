//! The commands that make a project's file. The page shows them, and a download runs them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use serde::Deserialize;

use super::project::{Job, Origin, Project};
use super::scratch::Scratch;
use crate::cli::commands::{animate, bind, convert, retarget, rig, weights};
use crate::cli::exit::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Download {
    Glb,
    Fbx,
    Vrm,
}

impl Download {
    pub const ALL: [Self; 3] = [Self::Glb, Self::Fbx, Self::Vrm];

    pub fn extension(self) -> &'static str {
        ["glb", "fbx", "vrm"][self as usize]
    }

    pub fn file_name(self, project: &Project) -> String {
        format!("{}-rigged.{}", project.model.stem(), self.extension())
    }
}

#[derive(Parser)]
#[command(no_binary_name = true)]
#[allow(clippy::large_enum_variant, reason = "only one is held at a time")]
pub enum Step {
    Rig(rig::Arguments),
    Bind(bind::Arguments),
    Weights(weights::Arguments),
    Convert(convert::Arguments),
    Animate(animate::Arguments),
    Retarget(retarget::Arguments),
}

impl Step {
    fn run(&self) -> Result<ExitCode> {
        match self {
            Self::Rig(arguments) => rig::run(arguments),
            Self::Bind(arguments) => bind::run(arguments),
            Self::Weights(arguments) => weights::run(arguments),
            Self::Convert(arguments) => convert::run(arguments),
            Self::Animate(arguments) => animate::run(arguments),
            Self::Retarget(arguments) => retarget::run(arguments),
        }
    }
}

/// Where a project's files are. This is all that differs between the commands as shown and as run.
pub struct Places {
    pub model: PathBuf,
    pub allow_root: Option<PathBuf>,
    pub clips: Vec<PathBuf>,
    /// The folder of the config and the markers.
    pub settings: PathBuf,
    pub output: PathBuf,
}

impl Places {
    /// All in the working folder.
    pub fn side_by_side(project: &Project) -> Self {
        let allow_root = match &project.model.origin {
            Origin::Disk { allow_root, .. } => allow_root.clone(),
            Origin::Dropped(_) => None,
        };
        let clips = project.clips.iter().map(|clip| PathBuf::from(&clip.name)).collect();
        Self { model: (&project.model.name).into(), allow_root, clips, settings: "".into(), output: "".into() }
    }

    /// With the config and the markers written out.
    pub fn with_settings(project: &Project, scratch: &mut Scratch) -> Result<Self> {
        let mut files = project.attachments.clone();
        files.extend(project.saved_files().into_iter().map(|(name, text)| (name, text.into())));
        Ok(Self { settings: scratch.folder_with(&files)?, ..Self::side_by_side(project) })
    }
}

/// A file name that starts with a dash must not pass for a flag.
fn word(path: &Path) -> OsString {
    if path.to_string_lossy().starts_with('-') { Path::new(".").join(path).into() } else { path.into() }
}

/// Each command's words, without the program's name.
pub fn commands(project: &Project, format: Download, places: &Places) -> Vec<Vec<OsString>> {
    let flag = |name: &str, path: &Path| vec![name.into(), word(path)];
    let config = flag("--config", &places.settings.join(project.config_name()));
    let markers = project.markers_text().map(|_| flag("--markers", &places.settings.join(project.markers_name())));
    let job = project.job();
    let mut steps: Vec<(&str, Vec<OsString>)> = match job {
        Job::Fit => vec![("rig", [config.clone(), markers.unwrap_or_default()].concat())],
        Job::Bind => vec![("bind", config.clone())],
        Job::Keep if project.edits.is_empty() => Vec::new(),
        Job::Keep => vec![("weights apply", config.clone())],
    };
    let becomes_avatar = format == Download::Vrm && job != Job::Fit;
    // The steps from this one on write the download's own format.
    let first_in_format = if becomes_avatar { steps.len() } else { 0 };
    if becomes_avatar {
        steps.push(("convert", config.clone()));
    }
    if job != Job::Fit && project.is_on("animate") {
        steps.push(("animate", Vec::new()));
    }
    if !places.clips.is_empty() {
        steps.push(("retarget", places.clips.iter().flat_map(|clip| flag("--from", clip)).collect()));
    }
    if steps.is_empty() {
        steps.push(("convert", config));
    }
    steps[0].1.extend(places.allow_root.iter().flat_map(|root| flag("--allow-root", root)));
    // FBX is written once, at the end, since reading it again would lose some of the character.
    let first_in_format = if format == Download::Fbx { steps.len() - 1 } else { first_in_format };
    let last = places.output.join(format.file_name(project));
    let between = places.output.join(format!("{}-step.glb", project.model.stem()));
    let mut input = places.model.as_path();
    let command = |(index, (verb, flags)): (usize, (&str, Vec<OsString>))| {
        let output = if index < first_in_format { between.as_path() } else { last.as_path() };
        let verb = verb.split(' ').map(OsString::from).collect();
        [verb, vec![word(std::mem::replace(&mut input, output))], flags, flag("-o", output)].concat()
    };
    steps.into_iter().enumerate().map(command).collect()
}

/// For a POSIX shell, in the folder of the project's files.
pub fn shown_command(project: &Project, format: Download) -> Result<String> {
    let line = |words: Vec<OsString>| {
        let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        Ok(format!("autorig {}", shlex::try_join(words.iter().map(AsRef::as_ref))?))
    };
    let lines = commands(project, format, &Places::side_by_side(project)).into_iter().map(line);
    Ok(lines.collect::<Result<Vec<_>>>()?.join(" &&\n"))
}

pub fn download(project: &Project, format: Download) -> Result<Vec<u8>> {
    let mut scratch = Scratch::new()?;
    let mut places = Places::with_settings(project, &mut scratch)?;
    places.model = scratch.path_of(&project.model)?;
    places.clips = project.clips.iter().map(|clip| scratch.path_of(clip)).collect::<Result<_>>()?;
    places.output = scratch.folder_with(&Default::default())?;
    for words in commands(project, format, &places) {
        Step::try_parse_from(words.into_iter().chain(["--quiet".into()]))?.run()?;
    }
    std::fs::read(places.output.join(format.file_name(project))).context("cannot read the file that was made")
}
