//! `autorig retarget`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::exit::ExitCode;
use crate::cli::output::{GREEN, Plain, counted};
use crate::cli::{io, values};
use crate::{Asset, JointMap, Motion, Progress, ReadOptions, RetargetOptions, RetargetReport, SourceReport};

#[derive(Args)]
pub struct Arguments {
    /// A file with animations: .bvh, .glb, .gltf, .vrma or .fbx; may be repeated
    #[arg(long, value_name = "SOURCE", required = true)]
    from: Vec<PathBuf>,
    /// Take only these animations [default: all]
    #[arg(long, value_name = "GLOB")]
    animation: Vec<String>,
    /// Match joints as this TOML file says, and the others by anatomy
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Save the match with the first source as TOML, for editing
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir")]
    write_map: Option<PathBuf>,
    /// Take out the travel over the ground
    #[arg(long)]
    in_place: bool,
    /// Frames a second before keys are reduced [default: the source's, brought to between 30 and 120]
    #[arg(long, value_name = "N", value_parser = values::finite)]
    fps: Option<f64>,
    #[command(flatten)]
    files: FileFlags,
}

struct Retarget<'a> {
    arguments: &'a Arguments,
    motions: Vec<Motion>,
    options: RetargetOptions,
    /// Of the BVH sources, for `--incremental`.
    hashes: Vec<blake3::Hash>,
}

fn is_bvh(path: &Path) -> bool {
    io::extension(path) == "bvh"
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut options = RetargetOptions::default();
    (options.animations, options.in_place, options.fps) =
        (arguments.animation.clone(), arguments.in_place, arguments.fps);
    options.map = arguments.map.as_ref().map(JointMap::open).transpose()?;
    for read in arguments.from.iter().chain(&arguments.files.inputs) {
        arguments.write_map.iter().try_for_each(|map| io::refuse_overwrite(read, map))?;
    }
    let open = |path: &PathBuf| match is_bvh(path) {
        true => Ok(Motion::open(path, &ReadOptions::default())?),
        false => Ok(Motion::from_asset(&arguments.files.read.open_donor(path)?)?),
    };
    let motions = arguments.from.iter().map(open).collect::<Result<_>>()?;
    let hash = |path: &PathBuf| {
        std::fs::read(path)
            .map(|bytes| blake3::hash(&bytes))
            .with_context(|| format!("{}: cannot read the file", path.display()))
    };
    let hashes = arguments
        .from
        .iter()
        .filter(|path| arguments.files.incremental && is_bvh(path))
        .map(hash)
        .collect::<Result<_>>()?;
    run_verb(&Retarget { arguments, motions, options, hashes }, &arguments.files)
}

impl Verb for Retarget<'_> {
    const NAME: &'static str = "retarget";
    const DONE: &'static str = "retargeted";
    type Report = RetargetReport;

    fn side_inputs(&self, _: &Path) -> Vec<PathBuf> {
        self.arguments.from.iter().filter(|path| !is_bvh(path)).cloned().collect()
    }

    fn settings(&self, _: &Path) -> String {
        format!("{:?} {:?} {:?}", self.options, self.arguments.from, self.hashes)
    }

    fn apply(&self, _: &Path, asset: Asset, _: Option<Progress>) -> Result<(Asset, RetargetReport)> {
        let (asset, report) = crate::retarget(asset, &self.motions, &self.options)?;
        if let Some((path, first)) = self.arguments.write_map.as_ref().zip(report.sources.first()) {
            io::write(first.map().to_toml().as_bytes(), path)?;
        }
        Ok((asset, report))
    }

    fn warnings(report: &RetargetReport) -> &[String] {
        &report.warnings
    }

    fn summary(report: &RetargetReport, output: &Path) -> Result<String> {
        let added =
            counted(report.sources.iter().map(|source| source.animations.len()).sum(), "animation", "animations");
        let sources: String = report.sources.iter().map(describe).collect();
        Ok(format!("{sources}{GREEN}Added{GREEN:#} {added}: {}\n", Plain(output.display())))
    }
}

fn describe(source: &SourceReport) -> String {
    let mut text = format!("{}: {} matched\n", Plain(&source.file), counted(source.joints.len(), "joint", "joints"));
    let width = source.joints.iter().map(|joint| joint.target.chars().count()).max().unwrap_or(0);
    for joint in &source.joints {
        let (part, target) = (joint.part.as_deref().unwrap_or(""), Plain(&joint.target).to_string());
        text += &format!("  {part:22} {target:width$} <- {}\n", Plain(&joint.source));
    }
    for (whose, names) in [("target", &source.unmatched_target), ("source", &source.unmatched_source)] {
        if !names.is_empty() {
            text += &format!("  unmatched in the {whose}: {}\n", Plain(names.join(", ")));
        }
    }
    for clip in &source.animations {
        let (keys, contacts) =
            (counted(clip.keys, "key", "keys"), counted(clip.contacts, "foot contact", "foot contacts"));
        let loops = if clip.loops { ", loops" } else { "" };
        text += &format!("  '{}': {:.2} s, {keys}, {contacts}{loops}\n", Plain(&clip.name), clip.seconds);
    }
    text
}
