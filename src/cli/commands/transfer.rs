//! `autorig transfer`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::TransferOptions;
use crate::cli::config::bind::{StoredAs, rigid_mesh};
use crate::cli::exit::ExitCode;
use crate::cli::guard::gate::ModelPlace;
use crate::cli::io::ReadFlags;
use crate::cli::io::WriteFlags;
use crate::cli::output::{Format, GREEN, Plain, counted};
use crate::cli::values::non_negative;
use crate::cli::{io, output};

#[derive(Args)]
pub struct Arguments {
    /// The file whose meshes get weights, or - for stdin
    input: PathBuf,
    /// The skinned file to copy from; its skeleton is copied too if the input has none
    #[arg(long, value_name = "SOURCE")]
    from: PathBuf,
    /// The file to write: .glb, .gltf, .vrm or .fbx, or - for a GLB on stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Give weights only to these meshes
    #[arg(long, value_name = "GLOB")]
    mesh: Vec<String>,
    /// Leave these meshes as they are
    #[arg(long, value_name = "GLOB")]
    exclude_mesh: Vec<String>,
    /// Copy only from these meshes of the source
    #[arg(long, value_name = "GLOB")]
    from_mesh: Vec<String>,
    /// Keep each island of these meshes rigid, or the whole of them on JOINT
    #[arg(long, value_name = "GLOB[=JOINT]")]
    rigid_mesh: Vec<String>,
    /// Keep these joints' weights as they are
    #[arg(long, value_name = "GLOB")]
    lock: Vec<String>,
    /// The farthest that a match may be, in percent of the source's diagonal
    #[arg(long, value_name = "PERCENT", value_parser = non_negative, default_value_t = TransferOptions::default().max_distance)]
    max_distance: f64,
    /// The most that a match's normal may differ
    #[arg(long, value_name = "DEGREES", value_parser = non_negative, default_value_t = TransferOptions::default().max_angle)]
    max_angle: f64,
    /// The most joints that one vertex follows [default: 4, or 8 if the source has more than 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    max_influences: Option<u8>,
    /// How weights are stored [default: as the mesh had them, or f32]
    #[arg(long, value_name = "FORMAT")]
    weight_format: Option<StoredAs>,
    /// Also copy the source's morph targets (blend shapes), with their names; it then needs no skin
    #[arg(long)]
    morphs: bool,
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
    let output = &arguments.output;
    let (place, guard) = (ModelPlace { path: output, revises: Some(&arguments.input) }, &arguments.read.guard);
    guard.permit_model(place)?;
    let mut options = TransferOptions::default();
    (options.meshes, options.exclude_meshes, options.source_meshes) =
        (arguments.mesh.clone(), arguments.exclude_mesh.clone(), arguments.from_mesh.clone());
    (options.locks, options.max_distance, options.max_angle) =
        (arguments.lock.clone(), arguments.max_distance, arguments.max_angle);
    options.morphs = arguments.morphs;
    (options.max_influences, options.weight_format) =
        (arguments.max_influences.map(usize::from), arguments.weight_format.map(Into::into));
    options.rigid_meshes = arguments.rigid_mesh.iter().map(|text| rigid_mesh(text)).collect();
    let (asset, report) = crate::transfer(
        arguments.read.open(&arguments.input)?,
        &arguments.read.open_donor(&arguments.from)?,
        &options,
    )?;
    arguments.write.save(asset, place, guard)?;

    report.warnings.iter().for_each(|warning| output::warning(arguments.input.display(), warning));
    let what = if report.copied_skeleton { "the skeleton and weights" } else { "weights" };
    let counts = format!("{} matched, {} filled in", counted(report.matched, "vertex", "vertices"), report.inpainted);
    let (weights, morphs) =
        (format!("{what} ({counts})"), counted(report.morphs.len(), "morph target", "morph targets"));
    let copied = match (report.morphs.len(), report.matched + report.inpainted) {
        (0, _) => weights,
        (_, 0) => morphs,
        _ => format!("{weights} and {morphs}"),
    };
    match arguments.format {
        Format::Json => io::summarize(&output::json(&report), output)?,
        Format::Text if arguments.quiet => {}
        Format::Text => {
            io::summarize(&format!("{GREEN}Transferred{GREEN:#} {copied}: {}\n", Plain(output.display())), output)?
        }
    }
    Ok(ExitCode::Success)
}
