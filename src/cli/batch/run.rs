//! Runs a verb on one file, or on many with `--out-dir DIR`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::inputs::Input;
use super::outputs::{choose_inputs, leftovers_warning};
use super::replacing::{is_beside_source, refuse_unrelated};
use super::single::run_one;
use super::stamp::Stamp;
use super::verb::{FileFlags, Verb};
use super::workers::Budget;
use super::{inputs, workers};
use crate::cli::exit::ExitCode;
use crate::cli::guard::gate::{ModelPlace, refuse_false_vrm};
use crate::cli::output::{Failure, Format, GREEN, Plain, RED, counted};
use crate::cli::{host, output};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done,
    UpToDate,
    WouldDo,
    Failed,
}

impl Status {
    fn word<V: Verb>(self) -> String {
        match self {
            Self::Done => V::DONE.to_owned(),
            Self::UpToDate => "up-to-date".to_owned(),
            Self::WouldDo => format!("would-{}", V::NAME),
            Self::Failed => "failed".to_owned(),
        }
    }
}

#[derive(Serialize)]
struct Outcome {
    input: String,
    output: String,
    #[serde(rename = "status")]
    word: String,
    #[serde(skip)]
    status: Status,
    error: Option<Failure>,
    warnings: Vec<String>,
}

pub fn run_verb<V: Verb>(verb: &V, arguments: &FileFlags) -> Result<ExitCode> {
    match (&arguments.out_dir, &arguments.output, &arguments.inputs[..]) {
        (Some(folder), ..) => run_many(verb, arguments, folder),
        (None, Some(output), [input]) if host::is_present() || !input.is_dir() => {
            run_one(verb, arguments, input, output)
        }
        _ => bail!(Failure::new("-o names one file, and the input is several", "use --out-dir DIR")),
    }
}

fn run_many<V: Verb>(verb: &V, arguments: &FileFlags, folder: &Path) -> Result<ExitCode> {
    let inputs = choose_inputs(verb, arguments, folder)?;
    let leftovers = leftovers_warning(verb, arguments, &inputs, folder);
    let inputs = inputs::share(inputs, arguments.many.shard);
    let paths: Vec<&PathBuf> = inputs.iter().map(|input| &input.path).collect();
    let outcomes = workers::run(&paths, &arguments.many, !arguments.quiet, |index, budget| {
        let (status, warnings, error) =
            match workers::contained(paths[index], || run_file(verb, arguments, &inputs[index], folder, budget)) {
                Ok((status, warnings)) => (status, warnings, None),
                Err(error) => (Status::Failed, Vec::new(), Some(Failure::of(&error))),
            };
        let (input, output) = (inputs::shown(paths[index]), inputs::shown(&folder.join(&inputs[index].relative)));
        Outcome { input, output, word: status.word::<V>(), status, error, warnings }
    })?;
    leftovers.iter().for_each(|warning| output::warning(folder.display(), warning));
    report::<V>(arguments, folder, &outcomes)?;
    let has_failed = outcomes.iter().any(|outcome| outcome.status == Status::Failed);
    Ok(if has_failed { ExitCode::BadInput } else { ExitCode::Success })
}

fn run_file<V: Verb>(
    verb: &V,
    arguments: &FileFlags,
    input: &Input,
    folder: &Path,
    budget: &Budget,
) -> Result<(Status, Vec<String>)> {
    let asset = arguments.read.read_silently(&input.path)?;
    let mut warnings = arguments.read.warnings(&input.path, &asset);
    // Beside its source, only a stamp tells an output from the user's own file in a later run.
    let needs_stamp = arguments.incremental || is_beside_source(input, folder);
    let stamp = needs_stamp.then(|| Stamp::new(verb, arguments, input, folder, &asset)).transpose()?;
    if arguments.incremental && stamp.as_ref().is_some_and(Stamp::is_current) {
        return Ok((Status::UpToDate, Vec::new()));
    }
    if arguments.dry_run {
        verb.side_inputs(&input.path).iter().try_for_each(|path| arguments.read.files_of(path).map(drop))?;
        return Ok((Status::WouldDo, warnings));
    }
    let claim = budget.claim(&asset);
    let old_clips = asset.clip_names();
    let (asset, mut report) = verb.apply(&input.path, asset, None)?;
    let (output, guard) = (folder.join(&input.relative), &arguments.read.guard);
    if arguments.out_format.is_some() {
        refuse_false_vrm(&asset, &output)?;
    }
    let sheet = arguments.sheet(&asset, &output)?;
    let (asset, lost) = arguments.write.prepare(asset, &output, &V::kept_clips(old_clips, &report))?;
    V::warnings(&mut report).extend(lost);
    refuse_unrelated(&arguments.read, input, folder, &asset, sheet.as_ref())?;
    let write = move || guard.write(Some((&asset, ModelPlace { path: &output, revises: None })), sheet.as_slice());
    match stamp {
        Some(stamp) => stamp.record(guard, write)?,
        None => write()?,
    }
    drop(claim);
    let reported: Vec<String> = V::warnings(&mut report).iter().map(ToString::to_string).collect();
    warnings.retain(|warning| !reported.contains(warning));
    warnings.extend(reported.into_iter().chain(V::doubts(&report)));
    Ok((Status::Done, warnings))
}

fn report<V: Verb>(arguments: &FileFlags, folder: &Path, outcomes: &[Outcome]) -> Result<()> {
    let mut text = String::new();
    for outcome in outcomes {
        outcome.warnings.iter().for_each(|warning| output::warning(&outcome.input, warning));
        outcome.error.iter().for_each(output::error);
        if outcome.status == Status::WouldDo || (arguments.verbose && outcome.status != Status::Failed) {
            text += &format!("{}: {} -> {}\n", outcome.word, Plain(&outcome.input), Plain(&outcome.output));
        }
    }
    let having = |status: Status| outcomes.iter().filter(move |outcome| outcome.status == status);
    let (verb, done) = if arguments.dry_run {
        (format!("Would {}", V::NAME), Status::WouldDo)
    } else {
        (V::DONE[..1].to_uppercase() + &V::DONE[1..], Status::Done)
    };
    text += &format!(
        "{GREEN}{verb}{GREEN:#} {} of {} into {}",
        having(done).count(),
        counted(outcomes.len(), "file", "files"),
        Plain(folder.display())
    );
    if arguments.incremental {
        text += &format!(", {} up to date", having(Status::UpToDate).count());
    }
    let failed: Vec<String> = having(Status::Failed).map(|outcome| Plain(&outcome.input).to_string()).collect();
    if !failed.is_empty() {
        text += &format!(", {RED}{} failed{RED:#}: {}", failed.len(), failed.join(", "));
    }
    match arguments.format {
        Format::Json => output::result(&output::json(&serde_json::json!({"files": outcomes}))),
        Format::Text if arguments.quiet => Ok(()),
        Format::Text => output::result(&(text + "\n")),
    }
}
