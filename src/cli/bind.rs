//! `autorig bind`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use autorig::{Asset, MeshReport, MeshStatus, Report};
use clap::Args;
use serde::Serialize;

use super::bind_flags::BindFlags;
use super::config::ConfigFlags;
use super::inspect::topology_counts;
use super::io::{self, ReadFlags};
use super::output::{self, Format, GREEN, Plain, counted};
use super::progress::Stopwatch;
use super::workers::ManyFlags;

#[derive(Args)]
pub struct Arguments {
    /// A .glb, .gltf or .vrm file, or - for stdin; with --out-dir, any number of files and folders
    #[arg(required = true, value_name = "PATH")]
    pub inputs: Vec<PathBuf>,
    /// The file to write: .glb, .gltf or .vrm, or - for a GLB on stdout
    #[arg(short, long, value_name = "FILE", required_unless_present = "out_dir", conflicts_with_all = ["out_dir", "incremental", "dry_run", "shard"])]
    output: Option<PathBuf>,
    /// Also draw a preview sheet beside each output, as NAME.preview.png
    #[arg(long)]
    pub preview: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Print only warnings and errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also print the time of each stage or, with --out-dir, each file
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub read: ReadFlags,
    #[command(flatten)]
    pub config: ConfigFlags,
    #[command(flatten)]
    pub flags: BindFlags,
    #[command(flatten)]
    pub many: ManyFlags,
    /// Write all outputs below this folder, in the inputs' folder tree
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Skip files whose content, options and autorig version are as in the last such run
    #[arg(long)]
    pub incremental: bool,
    /// List what would be bound, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    input: String,
    output: String,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    match (&arguments.out_dir, &arguments.output, &arguments.inputs[..]) {
        (Some(folder), ..) => super::batch::run(arguments, folder),
        (None, Some(output), [input]) if !input.is_dir() => bind_one(arguments, input, output),
        _ => bail!("-o names one file, and the input is several\n  fix: use --out-dir DIR"),
    }
}

pub fn sheet_path(output: &Path) -> PathBuf {
    output.with_extension("preview.png")
}

pub fn write_outputs(asset: &Asset, output: &Path, with_sheet: bool) -> Result<()> {
    let sheet = with_sheet.then(|| autorig::preview(asset, &Default::default())).transpose()?;
    io::save(asset, output)?;
    sheet.map_or(Ok(()), |sheet| io::write(&sheet, &sheet_path(output)))
}

fn bind_one(arguments: &Arguments, input: &Path, output: &Path) -> Result<ExitCode> {
    io::check_output(output)?;
    if arguments.preview && io::is_stream(output) {
        bail!("--preview writes beside the output, and stdout has no folder\n  fix: name a file with -o");
    }
    let (watch, bar) = Stopwatch::start(!arguments.quiet);
    let flags = arguments.config.load()?.bind(input, &arguments.flags);
    let asset = arguments.read.open(input)?;
    let mut options = flags.options(&arguments.read)?;
    options.progress = Some(watch.observer());
    let (asset, report) = flags.bind(asset, &options)?;
    watch.begin("write");
    write_outputs(&asset, output, arguments.preview)?;
    let seconds = watch.seconds();
    // The process is about to end, and frees a large document faster than we can.
    std::mem::forget(asset);
    drop(bar);

    report.warnings.iter().for_each(|warning| output::warning(input.display(), warning));
    match arguments.format {
        Format::Json => io::summarize(
            &output::json(&Summary {
                input: input.display().to_string(),
                output: output.display().to_string(),
                report: &report,
            }),
            output,
        )?,
        Format::Text if arguments.quiet => {}
        Format::Text => io::summarize(&summary(&report, output)?, output)?,
    }
    if arguments.verbose {
        let total = ("total", seconds.iter().map(|stage| stage.1).sum());
        output::message(
            &seconds
                .iter()
                .chain([&total])
                .map(|(stage, seconds)| format!("{stage:>9} {:9.1} ms\n", seconds * 1e3))
                .collect::<String>(),
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(report: &Report, output: &Path) -> Result<String> {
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
