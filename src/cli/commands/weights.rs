//! `autorig weights`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};

use crate::cli::config::edits::{self, EditStep, StrokeFlags};

use crate::cli::config::file::ConfigFlags;
use crate::cli::config::selection::SelectionFlags;
use crate::cli::exit::ExitCode;
use crate::cli::guard::gate::ModelPlace;
use crate::cli::io::ReadFlags;
use crate::cli::io::WriteFlags;
use crate::cli::output::{Failure, Format, GREEN, Plain, counted};
use crate::cli::paths::{extension, is_stream};
use crate::cli::{io, output};
use crate::ops::retouch::Retouch;
use crate::{Asset, Edit, Selection, TableFormat};

#[derive(Args)]
#[command(subcommand_value_name = "OPERATION", subcommand_help_heading = "Operations")]
pub struct Arguments {
    #[command(subcommand)]
    operation: Operation,
}

#[derive(Subcommand)]
enum Operation {
    /// Give a joint a weight; the other joints give or take the difference in proportion
    Set(With<edits::Amount>),
    /// Add to a joint's weight, taking from the other joints in proportion
    Add(With<edits::Amount>),
    /// Subtract from a joint's weight, giving to the other joints in proportion
    Subtract(With<edits::Amount>),
    /// Make each vertex's weights sum to one, and drop invalid ones
    Normalize(Common),
    /// Keep only the heaviest joints of each vertex
    Limit(Common),
    /// Drop small weights
    Prune(With<edits::Prune>),
    /// Blend each vertex's weights with its neighbours'
    Smooth(With<edits::Smooth>),
    /// Copy weights from one side to the other
    Mirror(With<edits::Mirror>),
    /// Move one joint's weight to another
    Move(With<edits::Move>),
    /// Take all weight from a joint, and give it to the joints around
    Remove(With<edits::Remove>),
    /// Write the weights as .json or .csv, by the output's extension; - is JSON on stdout
    Export(With<Export>),
    /// Read weights from an export
    Import(With<edits::Import>),
    /// Apply the config's [[bind.edit]] list to the weights that the file has
    Apply(Apply),
}

#[derive(Args)]
struct With<T: Args> {
    #[command(flatten)]
    own: T,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Export {
    /// Add each vertex's position to a .csv, by which it is found again after the mesh is exported anew
    #[arg(long)]
    positions: bool,
}

#[derive(Args)]
struct Apply {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Args)]
struct Common {
    #[command(flatten)]
    files: Files,
    /// Never change these joints' weights
    #[arg(long, value_name = "GLOB")]
    lock: Vec<String>,
    /// The most joints that an edited vertex follows, from 1 to 8 [default: as the character has it; 4 for limit]
    #[arg(long, value_name = "N")]
    max_influences: Option<usize>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    brush: StrokeFlags,
}

#[derive(Args)]
struct Files {
    /// A skinned glTF, VRM or FBX file, or - for glTF on stdin
    input: PathBuf,
    /// The file to write, or - for stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    write: WriteFlags,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (step, common) = match &arguments.operation {
        Operation::Set(with) => (EditStep::Set(with.own.clone()), &with.common),
        Operation::Add(with) => (EditStep::Add(with.own.clone()), &with.common),
        Operation::Subtract(with) => (EditStep::Subtract(with.own.clone()), &with.common),
        Operation::Normalize(common) => (EditStep::Normalize {}, common),
        Operation::Limit(common) => (EditStep::Limit {}, common),
        Operation::Prune(with) => (EditStep::Prune(with.own.clone()), &with.common),
        Operation::Smooth(with) => (EditStep::Smooth(with.own.clone()), &with.common),
        Operation::Mirror(with) => (EditStep::Mirror(with.own.clone()), &with.common),
        Operation::Move(with) => (EditStep::Move(with.own.clone()), &with.common),
        Operation::Remove(with) => (EditStep::Remove(with.own.clone()), &with.common),
        Operation::Import(with) => (EditStep::Import(with.own.clone()), &with.common),
        Operation::Export(with) => return with.common.files.export(&with.common.selection()?, with.own.positions),
        Operation::Apply(apply) => return apply.files.apply(&apply.config),
    };
    let mut edit = step.edit(common.max_influences, &common.files.read)?;
    (edit.selection, edit.locks) = (common.selection()?, common.lock.clone());
    common.files.change(&edit)
}

impl Common {
    fn selection(&self) -> Result<Selection> {
        let mut selection = self.selection.selection();
        selection.stroke = self.brush.stroke()?;
        Ok(selection)
    }
}

impl Files {
    fn revise<R>(&self, change: impl FnOnce(Asset) -> Result<(Asset, R), crate::Error>) -> Result<R> {
        let place = ModelPlace { path: &self.output, revises: Some(&self.input) };
        self.read.guard.permit_model(place)?;
        let (asset, report) = change(self.read.open(&self.input)?)?;
        self.write.save(asset, place, &self.read.guard)?;
        Ok(report)
    }

    fn apply(&self, config: &ConfigFlags) -> Result<ExitCode> {
        let stored = config.load(&self.read.guard)?.bind(&self.input, &Default::default()).flags.edit;
        if stored.is_empty() {
            let problem = format!("{}: the config has no [[bind.edit]] for it", self.input.display());
            bail!(Failure::new(problem, "name the config that has them with --config"));
        }
        let edits = stored.iter().map(|edit| edit.edit(&self.read)).collect::<Result<Vec<_>>>()?;
        let warnings = self.revise(|asset| Retouch::default().edit(asset, &edits, 1))?;
        warnings.iter().for_each(|warning| output::warning(self.input.display(), warning));
        let text = format!("{GREEN}Applied{GREEN:#} {}", counted(edits.len(), "edit", "edits"));
        self.summarize(&serde_json::json!({"edits": edits.len(), "warnings": warnings}), &text)
    }

    fn change(&self, edit: &Edit) -> Result<ExitCode> {
        let report = self.revise(|asset| crate::edit_weights(asset, edit))?;
        report.messages().iter().for_each(|warning| output::warning(self.input.display(), warning));
        let text = format!(
            "{GREEN}Changed{GREEN:#} {} ({} selected)",
            counted(report.changed, "vertex", "vertices"),
            report.selected
        );
        self.summarize(&report, &text)
    }

    fn export(&self, selection: &Selection, with_positions: bool) -> Result<ExitCode> {
        let format = match extension(&self.output).as_str() {
            "csv" if with_positions => TableFormat::CsvWithPositions,
            "csv" => TableFormat::Csv,
            _ if with_positions => {
                bail!(Failure::new(format!("{}: only CSV carries positions", self.output.display()), "end it in .csv"))
            }
            extension if extension == "json" || is_stream(&self.output) => TableFormat::Json,
            _ => bail!(Failure::new(
                format!("{}: the output's extension names no format that an export has", self.output.display()),
                "end it in .json or .csv"
            )),
        };
        let table = crate::export_weights(&self.read.open_to_look(&self.input)?, selection, format)?;
        self.read.guard.write_file(&self.output, table.into_bytes())?;
        self.summarize(
            &serde_json::json!({"output": self.output.display().to_string()}),
            &format!("{GREEN}Exported{GREEN:#}"),
        )
    }

    fn summarize(&self, report: &impl serde::Serialize, text: &str) -> Result<ExitCode> {
        match self.format {
            Format::Json => io::summarize(&output::json(report), &self.output)?,
            Format::Text if self.quiet => {}
            Format::Text => io::summarize(&format!("{text}: {}\n", Plain(self.output.display())), &self.output)?,
        }
        Ok(ExitCode::Success)
    }
}
