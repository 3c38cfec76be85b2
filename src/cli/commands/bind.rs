//! `autorig bind`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::config::bind::BindFlags;
use crate::cli::config::file::Config;
use crate::cli::exit::ExitCode;
use crate::cli::output::{GREEN, Plain, counted, topology_counts};
use crate::{Asset, BindOptions, MeshReport, MeshStatus, Progress, Report};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    flags: BindFlags,
}

struct Bind<'a> {
    arguments: &'a Arguments,
    config: Config,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    run_verb(&Bind { arguments, config: arguments.files.config.load(&arguments.files.read.guard)? }, &arguments.files)
}

/// The options that the command would bind its first input with.
pub fn options(Arguments { files, flags }: &Arguments) -> Result<BindOptions> {
    files.config.load(&files.read.guard)?.bind(&files.inputs[0], flags).flags.options(&files.read)
}

impl Verb for Bind<'_> {
    const NAME: &'static str = "bind";
    const DONE: &'static str = "bound";
    type Report = Report;

    fn side_inputs(&self, input: &Path) -> Vec<PathBuf> {
        self.config.bind(input, &self.arguments.flags).flags.side_inputs()
    }

    fn settings(&self, input: &Path) -> String {
        format!("{:?}", BindFlags { skeleton: None, ..self.config.bind(input, &self.arguments.flags).flags })
    }

    fn apply(&self, input: &Path, asset: Asset, progress: Option<Progress>) -> Result<(Asset, Report)> {
        let settings = self.config.bind(input, &self.arguments.flags);
        let mut options = settings.flags.options(&self.arguments.files.read)?;
        options.progress = progress;
        crate::bind(asset, &options).map_err(|error| settings.trace(error))
    }

    fn warnings(report: &mut Report) -> &mut Vec<crate::Warning> {
        &mut report.warnings
    }

    fn summary(report: &Report, output: &Path) -> Result<String> {
        summary(report, output)
    }
}

pub fn summary(report: &Report, output: &Path) -> Result<String> {
    let with_status = |wanted: &[MeshStatus]| -> Vec<&MeshReport> {
        report.meshes.iter().filter(|mesh| wanted.contains(&mesh.status)).collect()
    };
    let bound = with_status(&[MeshStatus::Bound, MeshStatus::Rebound]);
    let joints = || report.skeletons.iter().flat_map(|skeleton| &skeleton.joints);
    let mut text = format!(
        "{GREEN}Bound{GREEN:#} {} ({}) to {} of {}: {}\n",
        counted(bound.len(), "mesh", "meshes"),
        counted(bound.iter().map(|mesh| mesh.vertices).sum(), "vertex", "vertices"),
        joints().filter(|joint| joint.deforms).count(),
        counted(joints().count(), "joint", "joints"),
        Plain(output.display()),
    );
    if bound.is_empty() {
        text = format!("{GREEN}Copied{GREEN:#}, with no mesh left to bind: {}\n", Plain(output.display()));
    }
    let lines = [
        (MeshStatus::Rebound, "already skinned, and bound again"),
        (MeshStatus::Kept, "weights kept"),
        (MeshStatus::Skipped, "left as they are"),
    ];
    for (status, label) in lines {
        let meshes = with_status(&[status]);
        if !meshes.is_empty() {
            writeln!(text, "  {label}: {}", Plain(some_names(&meshes)))?;
        }
    }
    let counts = topology_counts(bound.iter().filter_map(|mesh| mesh.topology.as_ref()));
    if !counts.is_empty() {
        writeln!(text, "  topology: {counts}")?;
    }
    let off_surface: usize = bound.iter().map(|mesh| mesh.off_surface_vertices).sum();
    if off_surface > 0 {
        writeln!(
            text,
            "  {} in no triangle took the weights of the nearest surface",
            counted(off_surface, "vertex", "vertices")
        )?;
    }
    Ok(text)
}

fn some_names(meshes: &[&MeshReport]) -> String {
    const SHOWN: usize = 4;
    let names = meshes.iter().take(SHOWN).map(|mesh| mesh.name.as_str()).collect::<Vec<_>>().join(", ");
    if meshes.len() > SHOWN { format!("{names} and {} more", meshes.len() - SHOWN) } else { names }
}
