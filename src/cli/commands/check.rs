//! `autorig check`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::Severity;
use crate::cli::batch::workers::ManyFlags;
use crate::cli::batch::{inputs, workers};
use crate::cli::config::baseline::Baseline;
use crate::cli::config::check::CheckFlags;
use crate::cli::config::file::ConfigFlags;
use crate::cli::exit::ExitCode;
use crate::cli::io::ReadFlags;
use crate::cli::output::{CheckedFile, FindingFormat, GREEN, Plain, counted, render_findings};
use crate::cli::{io, output};

#[derive(Args)]
pub struct Arguments {
    /// Models, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: FindingFormat,
    /// Print only the findings that fail a file
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Also print info findings; JSON always has them
    #[arg(short, long)]
    verbose: bool,
    /// Accept today's warnings and errors: record them in this file for --baseline, and exit 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "format"])]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    flags: CheckFlags,
    #[command(flatten)]
    many: ManyFlags,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let config = arguments.config.load(&arguments.read.guard)?;
    let found = inputs::find(&arguments.paths, &arguments.many.formats, None)?;
    if !arguments.quiet {
        found.warn_of_skipped();
    }
    let inputs = inputs::share(found.inputs, arguments.many.shard);
    let paths: Vec<&PathBuf> = inputs.iter().map(|input| &input.path).collect();
    let settings: Vec<_> = paths.iter().map(|path| config.check(path, &arguments.flags)).collect();
    let references = read_each(settings.iter().map(|(flags, _)| &flags.same_skeleton), |path| {
        Ok(crate::joint_tree(&arguments.read.open_to_look(path)?)?)
    })?;
    let wanted = settings.iter().map(|(flags, _)| &flags.baseline).filter(|_| arguments.write_baseline.is_none());
    let baselines = read_each(wanted, Baseline::read)?;
    let to_write = arguments.write_baseline.as_deref().map(Baseline::read_or_start).transpose()?;

    let mut files = workers::run(&paths, &arguments.many, !arguments.quiet, |index, budget| {
        let (path, (flags, levels)) = (paths[index], &settings[index]);
        let mut options = flags.options(levels);
        options.same_skeleton = flags.same_skeleton.as_ref().map(|path| references[path].clone());
        let findings = match arguments.read.read(path) {
            Ok(asset) => {
                let _claim = budget.claim(&asset);
                crate::check(&asset, &options)
            }
            Err(error) => crate::ops::check::check_unreadable(&error, &options),
        };
        let (known, findings) = match flags.baseline.as_ref().and_then(|path| baselines.get(path)) {
            Some(baseline) => baseline.split(path, findings),
            None => (Vec::new(), findings),
        };
        let file = CheckedFile {
            path: inputs::shown(path),
            failed: false,
            findings,
            known,
            hidden: 0,
            failing: flags.failing(),
        };
        CheckedFile { failed: file.findings.iter().any(|finding| file.fails_on(finding)), ..file }
    })?;
    if let Some(baseline) = to_write {
        return write_baseline(baseline, &paths, &files, arguments);
    }
    files.iter_mut().for_each(|file| keep_shown(file, arguments));
    output::result(&render_findings(arguments.format, &files, arguments.quiet)?)?;
    Ok(if files.iter().any(|file| file.failed) { ExitCode::FoundSomething } else { ExitCode::Success })
}

/// Reads each of the files that the settings name, once.
fn read_each<'a, T>(
    paths: impl Iterator<Item = &'a Option<PathBuf>>,
    read: impl Fn(&Path) -> Result<T>,
) -> Result<BTreeMap<&'a PathBuf, T>> {
    let paths: BTreeSet<&PathBuf> = paths.flatten().collect();
    paths.into_iter().map(|path| Ok((path, read(path)?))).collect()
}

fn keep_shown(file: &mut CheckedFile, arguments: &Arguments) {
    let (count, mut findings) = (file.findings.len(), std::mem::take(&mut file.findings));
    findings.retain(|finding| match () {
        () if arguments.format == FindingFormat::Json || arguments.verbose || file.fails_on(finding) => true,
        // SARIF has a level for notes, and its readers filter by level themselves.
        () => !arguments.quiet && (finding.severity > Severity::Info || arguments.format == FindingFormat::Sarif),
    });
    file.hidden = if arguments.quiet { 0 } else { count - findings.len() };
    file.findings = findings;
}

fn write_baseline(
    mut baseline: Baseline,
    paths: &[&PathBuf],
    files: &[CheckedFile],
    arguments: &Arguments,
) -> Result<ExitCode> {
    let count: usize = paths.iter().zip(files).map(|(path, file)| baseline.accept(path, &file.findings)).sum();
    let (findings, path) = (counted(count, "finding", "findings"), baseline.path.clone());
    baseline.write(&arguments.read.guard)?;
    if !arguments.quiet {
        let checked = counted(files.len(), "file", "files");
        io::summarize(
            &format!("{GREEN}Accepted{GREEN:#} {findings} in {checked}: {}\n", Plain(path.display())),
            &path,
        )?;
    }
    Ok(ExitCode::Success)
}
