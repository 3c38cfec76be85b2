//! Findings as text, JSON, GitHub annotations, JUnit and SARIF. Names from files stay plain text in each.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;
use clap::ValueEnum;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::text::{BOLD, DIM, GREEN, Plain, RED, YELLOW, counted, pretty, word};
use crate::{Finding, Rule, Severity};

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
pub enum FindingFormat {
    #[default]
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    Junit,
    Sarif,
}

#[derive(serde::Serialize)]
pub struct CheckedFile {
    pub path: String,
    pub failed: bool,
    pub findings: Vec<Finding>,
    /// The findings that a baseline accepts. They fail nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known: Vec<Finding>,
    /// How many info findings are left out for want of `--verbose`.
    #[serde(skip)]
    pub hidden: usize,
    /// The least severity that fails this file.
    #[serde(skip)]
    pub failing: Option<Severity>,
}

impl CheckedFile {
    pub fn fails_on(&self, finding: &Finding) -> bool {
        self.failing.is_some_and(|least| finding.severity >= least)
    }
}

pub fn render_findings(format: FindingFormat, files: &[CheckedFile], quiet: bool) -> Result<String> {
    #[derive(serde::Serialize)]
    struct Document<'a> {
        files: &'a [CheckedFile],
    }
    match format {
        FindingFormat::Text => text(files, quiet),
        FindingFormat::Json => Ok(super::text::json(&Document { files })),
        FindingFormat::Github => github(files),
        FindingFormat::Junit => junit(files),
        FindingFormat::Sarif => Ok(pretty(&sarif(files))),
    }
}

fn all(files: &[CheckedFile]) -> impl Iterator<Item = (&CheckedFile, &Finding)> {
    files.iter().flat_map(|file| file.findings.iter().map(move |finding| (file, finding)))
}

/// What was found, and in which mesh.
fn headline(finding: &Finding) -> String {
    Plain(finding.mesh.as_ref().map_or(finding.message.clone(), |mesh| format!("{mesh}: {}", finding.message)))
        .to_string()
}

/// The joints, the position and the pointer.
fn whereabouts(finding: &Finding) -> String {
    let joints = (!finding.joints.is_empty()).then(|| format!("joints {}", finding.joints.join(", ")));
    let position = finding.position.map(|at| format!("at ({})", at.map(|x| format!("{:.3}", x + 0.0)).join(", ")));
    let pointer = (!finding.pointer.is_empty()).then(|| format!("in {}", finding.pointer));
    Plain([joints, position, pointer].into_iter().flatten().collect::<Vec<_>>().join("; ")).to_string()
}

fn in_one_line(finding: &Finding) -> String {
    let whereabouts =
        Some(whereabouts(finding)).filter(|text| !text.is_empty()).map(|text| format!(" ({text})")).unwrap_or_default();
    format!("{}{whereabouts}. Fix: {}.", headline(finding), Plain(&finding.fix))
}

fn checked(files: &[CheckedFile]) -> String {
    let checked = counted(files.len(), "file", "files");
    match files.iter().map(|file| file.known.len()).sum() {
        0 => checked,
        known => format!("{checked} with {} in the baseline", counted(known, "finding", "findings")),
    }
}

fn text(files: &[CheckedFile], quiet: bool) -> Result<String> {
    let mut text = String::new();
    for (file, finding) in all(files) {
        let style = match finding.severity {
            Severity::Error => RED,
            Severity::Warning => YELLOW,
            _ => DIM,
        };
        writeln!(
            text,
            "{BOLD}{}{BOLD:#}: {style}{}[{}]{style:#} {}",
            Plain(&file.path),
            word(&finding.severity),
            finding.rule.name(),
            headline(finding)
        )?;
        for line in
            [whereabouts(finding), format!("fix: {}", Plain(&finding.fix))].iter().filter(|line| !line.is_empty())
        {
            writeln!(text, "  {DIM}{line}{DIM:#}")?;
        }
    }
    let failed: Vec<&CheckedFile> = files.iter().filter(|file| file.failed).collect();
    let checked = checked(files);
    if !failed.is_empty() {
        let names: Vec<String> = failed.iter().map(|file| Plain(&file.path).to_string()).collect();
        writeln!(text, "Checked {checked}, {RED}{} failed{RED:#}: {}", failed.len(), names.join(", "))?;
    } else if !quiet {
        writeln!(text, "Checked {checked}, {GREEN}0 failed{GREEN:#}")?;
    }
    Ok(text)
}

fn github(files: &[CheckedFile]) -> Result<String> {
    let property = |value: &str| Plain(value).to_string().replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
    let mut text = String::new();
    for (file, finding) in all(files) {
        let level = if finding.severity == Severity::Info { "notice".to_owned() } else { word(&finding.severity) };
        writeln!(
            text,
            "::{level} file={},title={}::{}",
            property(&file.path),
            finding.rule.name(),
            // The log shows the message alone, and only ten of a kind become annotations.
            format!("{}: {} [{}]", Plain(&file.path), in_one_line(finding), finding.rule.name()).replace('%', "%25")
        )?;
    }
    for file in files.iter().filter(|file| file.hidden > 0) {
        writeln!(
            text,
            "Not shown without -v: {} in {}",
            counted(file.hidden, "info finding", "info findings"),
            Plain(&file.path)
        )?;
    }
    let failed = files.iter().filter(|file| file.failed).count();
    writeln!(text, "Checked {}, {failed} failed", checked(files))?;
    Ok(text)
}

/// One test case for each file.
fn junit(files: &[CheckedFile]) -> Result<String> {
    let escape = |text: &str| {
        Plain(text).to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
    };
    let counts = format!(
        r#"name="autorig" tests="{}" failures="{}" errors="0""#,
        files.len(),
        files.iter().filter(|file| file.failed).count()
    );
    let mut text =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n");
    for file in files {
        writeln!(text, r#"    <testcase classname="autorig.check" name="{}">"#, escape(&file.path))?;
        let (failures, notes): (Vec<&Finding>, Vec<&Finding>) =
            file.findings.iter().partition(|finding| file.fails_on(finding));
        let lines = |findings: &[&Finding]| {
            findings
                .iter()
                .map(|finding| {
                    format!("{}[{}] {}\n", word(&finding.severity), finding.rule.name(), escape(&in_one_line(finding)))
                })
                .collect::<String>()
        };
        if let Some(first) = failures.first() {
            writeln!(
                text,
                r#"      <failure type="{}" message="{}">{}</failure>"#,
                first.rule.name(),
                escape(&headline(first)),
                lines(&failures)
            )?;
        }
        if !notes.is_empty() {
            writeln!(text, "      <system-out>{}</system-out>", lines(&notes))?;
        }
        text += "    </testcase>\n";
    }
    Ok(text + "  </testsuite>\n</testsuites>\n")
}

/// Stays the same from run to run while counts, places and the order of meshes change. Namesakes are numbered.
fn fingerprint(file: &CheckedFile, finding: &Finding, seen: &mut HashMap<blake3::Hash, usize>) -> String {
    let hash = blake3::hash(json!([file.path, finding.rule, finding.mesh]).to_string().as_bytes());
    format!("{}:{}", &hash.to_hex()[..16], seen.entry(hash).and_modify(|count| *count += 1).or_insert(1))
}

fn sarif(files: &[CheckedFile]) -> serde_json::Value {
    const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let level = |severity: Severity| if severity == Severity::Info { "note".to_owned() } else { word(&severity) };
    let rule = |rule: &Rule| {
        json!({
            "id": rule.name(),
            "shortDescription": {"text": rule.summary()},
            "fullDescription": {"text": rule.explanation()},
            "help": {"text": rule.fix()},
            "defaultConfiguration": {"level": level(rule.severity())},
        })
    };
    let mut seen = HashMap::new();
    let result = |(file, finding): (&CheckedFile, &Finding)| {
        // In SARIF's plain text, brackets make links and braces make placeholders.
        let text = in_one_line(finding)
            .replace('\\', "\\\\")
            .replace('[', "\\[")
            .replace(']', "\\]")
            .replace('{', "{{")
            .replace('}', "}}");
        let uri = format!(
            "{}{}",
            if file.path.starts_with('/') { "file://" } else { "" },
            utf8_percent_encode(&file.path, IN_PATH)
        );
        json!({
            "ruleId": finding.rule.name(),
            "level": level(finding.severity),
            "message": {"text": text},
            "locations": [{
                // Code scanning wants a line even in a binary file.
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
                "logicalLocations": [{"fullyQualifiedName": finding.pointer, "kind": "object"}],
            }],
            // The only key that GitHub's code scanning reads.
            "partialFingerprints": {"primaryLocationLineHash": fingerprint(file, finding, &mut seen)},
            "properties": {"count": finding.count},
        })
    };
    let driver = json!({"name": "autorig", "version": env!("CARGO_PKG_VERSION"), "rules": Rule::ALL.iter().map(rule).collect::<Vec<_>>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": all(files).map(result).collect::<Vec<_>>()}],
    })
}
