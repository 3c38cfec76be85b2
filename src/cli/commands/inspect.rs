//! `autorig inspect`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use crate::cli::config::bind::BindFlags;
use crate::cli::config::file::ConfigFlags;
use crate::cli::exit::ExitCode;
use crate::cli::io::ReadFlags;
use crate::cli::output;
use crate::cli::output::{BOLD, DIM, Format, Plain, counted, topology_counts};
use crate::{ClipSummary, MeshReport, MeshStatus, Report, SkeletonReport};

/// Deeper joints are not indented further, or a long chain would print quadratically much.
const DEEPEST_INDENT: usize = 40;
const LISTED_ISLANDS: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// A glTF, FBX, OBJ, STL or PLY file, or - for glTF on stdin
    input: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    flags: BindFlags,
}

#[derive(Serialize)]
struct Inspection<'a> {
    input: String,
    #[serde(flatten)]
    report: &'a Report,
    clips: &'a [ClipSummary],
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let settings = arguments.config.load()?.bind(&arguments.input, &arguments.flags);
    let (asset, options) = (arguments.read.open_to_look(&arguments.input)?, settings.flags.options(&arguments.read)?);
    let report = crate::inspect(&asset, &options).map_err(|error| settings.trace(error))?;
    report.warnings.iter().for_each(|warning| output::warning(arguments.input.display(), warning));
    let clips = crate::list_clips(&asset).unwrap_or_else(|error| {
        output::warning(arguments.input.display(), &format!("its clips are not listed: {}", error.problem()));
        Vec::new()
    });
    output::result(&match arguments.format {
        Format::Json => {
            output::json(&Inspection { input: arguments.input.display().to_string(), report: &report, clips: &clips })
        }
        Format::Text => describe(&report)? + &describe_clips(&clips)?,
    })?;
    Ok(ExitCode::Success)
}

fn describe(report: &Report) -> Result<String> {
    let mut text = format!("{BOLD}Meshes{BOLD:#}\n");
    for mesh in &report.meshes {
        describe_mesh(&mut text, mesh)?;
    }
    for skeleton in &report.skeletons {
        describe_skeleton(&mut text, skeleton)?;
    }
    if report.skeletons.is_empty() {
        text += "\nThere is no skeleton; take one from another file with --skeleton RIG.\n";
    }
    Ok(text)
}

fn describe_clips(clips: &[ClipSummary]) -> Result<String> {
    let mut text = if clips.is_empty() { String::new() } else { format!("\n{BOLD}Clips{BOLD:#}\n") };
    for (index, clip) in clips.iter().enumerate() {
        let tracks = counted(clip.tracks, "track", "tracks");
        writeln!(text, "  {index:3}  {:32} {:6.2} s  {DIM}{tracks}{DIM:#}", Plain(&clip.name), clip.seconds)?;
    }
    Ok(text)
}

fn describe_mesh(text: &mut String, mesh: &MeshReport) -> Result<()> {
    let alias = mesh
        .mesh_name
        .as_ref()
        .filter(|name| **name != mesh.name)
        .map(|name| format!(" (mesh {})", Plain(name)))
        .unwrap_or_default();
    let status = match mesh.status {
        MeshStatus::Bound => "to be bound",
        MeshStatus::Rebound => "already skinned, to be bound again",
        MeshStatus::Kept => "keeps its weights",
        _ => "left as it is",
    };
    let reason = mesh.reason.as_ref().map(|reason| format!(": {}", Plain(reason))).unwrap_or_default();
    writeln!(text, "  {BOLD}{}{BOLD:#}{alias}, {status}{reason}", Plain(&mesh.name))?;
    if let Some(topology) = &mesh.topology {
        let sizes = [
            counted(mesh.vertices, "vertex", "vertices"),
            counted(mesh.triangles, "triangle", "triangles"),
            topology_counts([topology].into_iter()),
        ];
        writeln!(text, "    {}", sizes.join(", ").trim_end_matches(", "))?;
    }
    // Islands that are treated alike share a line.
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for part in &mesh.parts {
        groups.entry((part.kind, &part.reason, &part.joint)).or_default().push(part.island.to_string());
    }
    for ((kind, reason, joint), mut islands) in groups {
        let noun = if islands.len() == 1 { "island" } else { "islands" };
        if islands.len() > LISTED_ISLANDS {
            let rest = islands.split_off(LISTED_ISLANDS);
            islands.push(format!("and {} more", rest.len()));
        }
        let joint = joint.as_ref().map(|joint| format!(" on {}", Plain(joint))).unwrap_or_default();
        writeln!(text, "    {noun} {}: {}{joint}  {DIM}{reason}{DIM:#}", islands.join(", "), output::word(&kind))?;
    }
    Ok(())
}

fn describe_skeleton(text: &mut String, skeleton: &SkeletonReport) -> Result<()> {
    let joints = &skeleton.joints;
    let deforming = joints.iter().filter(|joint| joint.deforms).count();
    writeln!(text, "\n{BOLD}Skeleton{BOLD:#}: {}, {deforming} deforming", counted(joints.len(), "joint", "joints"))?;
    let mut depths: Vec<usize> = Vec::new();
    joints
        .iter()
        .for_each(|joint| depths.push(joint.parent.map_or(1, |parent| (depths[parent] + 1).min(DEEPEST_INDENT))));
    let labels: Vec<String> = joints
        .iter()
        .zip(depths)
        .map(|(joint, depth)| format!("{}{}", "  ".repeat(depth), Plain(&joint.name)))
        .collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(100);
    for (joint, label) in joints.iter().zip(labels) {
        writeln!(text, "{label:width$}  {:8} {DIM}{}{DIM:#}", output::word(&joint.role), joint.reason)?;
    }
    Ok(())
}
