//! `autorig bind PATH... --out-dir DIR`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use autorig::Asset;
use serde::Serialize;

use super::BAD_INPUT;
use super::batch_inputs::choose_inputs;
use super::bind::{Arguments, sheet_path, write_outputs};
use super::bind_flags::BindFlags;
use super::inputs::{self, Input};
use super::output::{self, Format, GREEN, Plain, RED, counted};
use super::workers::{self, Budget};

/// Where `--incremental` keeps a hash for each output, below the output folder.
const STAMPS: &str = ".autorig";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Bound,
    UpToDate,
    WouldBind,
    Failed,
}

#[derive(Serialize)]
struct Outcome {
    input: String,
    output: String,
    status: Status,
    error: Option<String>,
    warnings: Vec<String>,
}

pub fn run(arguments: &Arguments, folder: &Path) -> Result<ExitCode> {
    let config = arguments.config.load()?;
    let inputs = inputs::share(choose_inputs(arguments, &config, folder)?, arguments.many.shard);
    let paths: Vec<&PathBuf> = inputs.iter().map(|input| &input.path).collect();
    let outcomes = workers::run(&paths, &arguments.many, !arguments.quiet, |index, budget| {
        let file =
            File { arguments, input: &inputs[index], folder, flags: config.bind(paths[index], &arguments.flags) };
        let (status, warnings, error) = match file.bind(budget) {
            Ok((status, warnings)) => (status, warnings, None),
            Err(error) => (Status::Failed, Vec::new(), Some(format!("{error:#}"))),
        };
        Outcome { input: inputs::shown(paths[index]), output: inputs::shown(&file.output()), status, error, warnings }
    })?;
    report(arguments, folder, &outcomes)?;
    Ok(if outcomes.iter().any(|outcome| outcome.status == Status::Failed) {
        ExitCode::from(BAD_INPUT)
    } else {
        ExitCode::SUCCESS
    })
}

pub fn stamp_path(folder: &Path, input: &Input) -> PathBuf {
    folder.join(STAMPS).join(&input.relative).with_added_extension("hash")
}

struct File<'a> {
    arguments: &'a Arguments,
    input: &'a Input,
    folder: &'a Path,
    flags: BindFlags,
}

impl File<'_> {
    fn output(&self) -> PathBuf {
        self.folder.join(&self.input.relative)
    }

    fn bind(&self, budget: &Budget) -> Result<(Status, Vec<String>)> {
        let arguments = self.arguments;
        let (asset, options) = (arguments.read.open(&self.input.path)?, self.flags.options(&arguments.read)?);
        let recipe = arguments.incremental.then(|| self.recipe(&asset, options.skeleton.as_deref())).transpose()?;
        let stamp_path = stamp_path(self.folder, self.input);
        let stamp = |recipe: &blake3::Hasher| self.stamp(recipe.clone()).ok();
        if recipe
            .as_ref()
            .and_then(stamp)
            .is_some_and(|now| std::fs::read_to_string(&stamp_path).is_ok_and(|then| then == now))
        {
            return Ok((Status::UpToDate, Vec::new()));
        }
        if arguments.dry_run {
            return Ok((Status::WouldBind, Vec::new()));
        }
        let claim = budget.claim(&asset);
        let (asset, report) = self.flags.bind(asset, &options)?;
        write_outputs(&asset, &self.output(), arguments.preview)?;
        drop((asset, claim));
        if let Some(now) = recipe.as_ref().and_then(stamp) {
            autorig::write_file(&stamp_path, now.as_bytes())?;
        }
        Ok((Status::Bound, report.warnings))
    }

    /// All that the output depends on.
    fn recipe(&self, asset: &Asset, rig: Option<&Asset>) -> Result<blake3::Hasher> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(
            format!(
                "{} {:?} {}",
                env!("CARGO_PKG_VERSION"),
                BindFlags { skeleton: None, origin: None, ..self.flags.clone() },
                self.arguments.preview
            )
            .as_bytes(),
        );
        for path in asset.source_files().iter().chain(rig.into_iter().flat_map(Asset::source_files)) {
            hash_file(&mut hasher, path)?;
        }
        Ok(hasher)
    }

    /// The recipe together with the outputs as they are now, so that a changed output is made again.
    fn stamp(&self, mut hasher: blake3::Hasher) -> Result<String> {
        let sheet = self.arguments.preview.then(|| sheet_path(&self.output()));
        for path in Asset::open(self.output(), &Default::default())?.source_files().iter().chain(&sheet) {
            hash_file(&mut hasher, path)?;
        }
        Ok(format!("{}\n", hasher.finalize()))
    }
}

fn hash_file(hasher: &mut blake3::Hasher, path: &Path) -> Result<()> {
    let hash = std::fs::File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    hasher
        .update(hash.map_err(|error| anyhow::anyhow!("{}: cannot read the file: {error}", path.display()))?.as_bytes());
    Ok(())
}

fn report(arguments: &Arguments, folder: &Path, outcomes: &[Outcome]) -> Result<()> {
    let mut text = String::new();
    for outcome in outcomes {
        outcome.warnings.iter().for_each(|warning| output::warning(&outcome.input, warning));
        outcome.error.iter().for_each(output::error);
        if outcome.status == Status::WouldBind || (arguments.verbose && outcome.status != Status::Failed) {
            text += &format!(
                "{}: {} -> {}\n",
                output::word(&outcome.status),
                Plain(&outcome.input),
                Plain(&outcome.output)
            );
        }
    }
    let having = |status: Status| outcomes.iter().filter(move |outcome| outcome.status == status);
    let (verb, done) = if arguments.dry_run { ("Would bind", Status::WouldBind) } else { ("Bound", Status::Bound) };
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
