//! `autorig inspect`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;

use crate::cli::config::bind::BindFlags;
use crate::cli::config::file::ConfigFlags;
use crate::cli::exit::ExitCode;
use crate::cli::io::ReadFlags;
use crate::cli::output;
use crate::cli::output::{BOLD, DIM, Format, Plain, counted, topology_counts};
use crate::cli::paths::is_bvh;
use crate::{ClipSummary, MeshReport, MeshStatus, Motion, Report, SkeletonReport};

/// Deeper joints are not indented further, or a long chain would print quadratically much.
const DEEPEST_INDENT: usize = 40;
const LISTED_ISLANDS: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// A glTF, FBX, OBJ, STL, PLY or BVH file, or - for glTF on stdin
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
    if is_bvh(&arguments.input) {
        return inspect_motion(arguments);
    }
    let settings = arguments.config.load(&arguments.read.guard)?.bind(&arguments.input, &arguments.flags);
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
        Format::Text => {
            // A file of clips alone has joints for `retarget`, though none for `bind`.
            let motion = report.skeletons.is_empty().then(|| Motion::from_asset(&asset).ok()).flatten();
            describe(&report, motion.filter(|_| report.meshes.is_empty()))? + &describe_clips(&clips)?
        }
    })?;
    Ok(ExitCode::Success)
}

/// Motion capture has only joints and a clip.
fn inspect_motion(arguments: &Arguments) -> Result<ExitCode> {
    let motion = Motion::open(&arguments.input, &Default::default())?;
    let (joints, clips) = (motion.joints(), motion.animations().collect::<Vec<_>>());
    output::result(&match arguments.format {
        Format::Json => {
            let joints: Vec<_> = joints.iter().map(|(name, parent)| json!({"name": name, "parent": parent})).collect();
            let clips: Vec<_> = clips.iter().map(|name| json!({"name": name})).collect();
            let input = arguments.input.display().to_string();
            output::json(&json!({"input": input, "meshes": [], "skeletons": [{"joints": joints}], "clips": clips}))
        }
        Format::Text => format!("{}\n{BOLD}Clips{BOLD:#}\n  {}\n", describe_joints(&motion), Plain(clips.join(", "))),
    })?;
    Ok(ExitCode::Success)
}

fn describe_joints(motion: &Motion) -> String {
    let joints = motion.joints();
    let lines = indented(joints.iter().map(|(name, parent)| (name.as_str(), *parent)));
    format!("{BOLD}Skeleton{BOLD:#}: {}\n{}\n", counted(joints.len(), "joint", "joints"), lines.join("\n"))
}

/// Each joint's name, indented below its parent's.
fn indented<'a>(joints: impl Iterator<Item = (&'a str, Option<usize>)>) -> Vec<String> {
    let mut depths: Vec<usize> = Vec::new();
    let label = |(name, parent): (&str, Option<usize>)| {
        let depth = parent.map_or(1, |parent| (depths[parent] + 1).min(DEEPEST_INDENT));
        depths.push(depth);
        format!("{}{}", "  ".repeat(depth), Plain(name))
    };
    joints.map(label).collect()
}

fn describe(report: &Report, motion: Option<Motion>) -> Result<String> {
    let mut text = format!("{BOLD}Meshes{BOLD:#}\n");
    for mesh in &report.meshes {
        describe_mesh(&mut text, mesh)?;
    }
    for skeleton in &report.skeletons {
        describe_skeleton(&mut text, skeleton)?;
    }
    if let Some(motion) = motion {
        text += &format!("\n{}", describe_joints(&motion));
    } else if report.skeletons.is_empty() {
        text +=
            "\nThere is no skeleton; fit one with `autorig rig`, or take one from another file with --skeleton RIG.\n";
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
        writeln!(
            text,
            "    {noun} {}: {}{joint}  {DIM}{}{DIM:#}",
            islands.join(", "),
            output::word(&kind),
            Plain(reason)
        )?;
    }
    Ok(())
}

fn describe_skeleton(text: &mut String, skeleton: &SkeletonReport) -> Result<()> {
    let joints = &skeleton.joints;
    let deforming = joints.iter().filter(|joint| joint.deforms).count();
    writeln!(text, "\n{BOLD}Skeleton{BOLD:#}: {}, {deforming} deforming", counted(joints.len(), "joint", "joints"))?;
    let labels = indented(joints.iter().map(|joint| (joint.name.as_str(), joint.parent)));
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(100);
    for (joint, label) in joints.iter().zip(labels) {
        writeln!(text, "{label:width$}  {:8} {DIM}{}{DIM:#}", output::word(&joint.role), Plain(&joint.reason))?;
    }
    Ok(())
}
