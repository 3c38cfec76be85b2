//! `autorig retarget`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::clip_flags::ClipFlags;
use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::exit::ExitCode;
use crate::cli::flag_names::in_flags;
use crate::cli::guard::editable::Editable;
use crate::cli::output::{Failure, GREEN, Plain, counted};
use crate::cli::paths::is_bvh;
use crate::cli::values;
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
    /// Move the travel and the heading to the root joint
    #[arg(long, conflicts_with = "in_place")]
    root_motion: bool,
    /// Frames a second before keys are reduced [default: the source's, brought to between 30 and 120]
    #[arg(long, value_name = "N", value_parser = values::finite)]
    fps: Option<f64>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    clips: ClipFlags,
}

struct Retarget<'a> {
    arguments: &'a Arguments,
    motions: Vec<Motion>,
    options: RetargetOptions,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut options = RetargetOptions::default();
    (options.animations, options.in_place, options.fps) =
        (arguments.animation.clone(), arguments.in_place, arguments.fps);
    options.root_motion = arguments.root_motion;
    (options.edits, options.replace) = (arguments.clips.edits(), arguments.clips.replace);
    options.bake_springs = arguments.clips.bake_springs(&arguments.files);
    options.map = arguments.map.as_ref().map(JointMap::open).transpose()?;
    arguments.files.read.guard.note_read(arguments.from.iter().chain(&arguments.map));
    let open = |path: &PathBuf| match is_bvh(path) {
        true => Ok(Motion::open(path, &ReadOptions::default())?),
        false => Ok(Motion::from_asset(&arguments.files.read.open_donor(path)?)?),
    };
    let motions = arguments.from.iter().map(open).collect::<Result<_>>()?;
    run_verb(&Retarget { arguments, motions, options }, &arguments.files)
}

fn editable_map<'a>(path: &'a Path, map: &JointMap) -> Editable<'a> {
    Editable { path, text: map.to_toml(), noun: "a joint map", opens: |path| JointMap::open(path).is_ok() }
}

impl Retarget<'_> {
    /// Bodies that do not match need a map most, so a refused run still gives the match as far as it goes.
    fn offer_map(&self, target: Option<Asset>, refusal: &crate::Error) -> Result<Failure> {
        let guard = &self.arguments.files.read.guard;
        let advice = match self.arguments.write_map.as_ref().zip(target) {
            Some((path, target)) => {
                let map = self.motions[0].map_onto(&target, &self.options)?;
                let file = editable_map(path, &map).place_anew(guard)?;
                guard.write(None, std::slice::from_ref(&file))?;
                format!("{} holds the match as far as it goes, to be edited", file.path.display())
            }
            None => "with -o, --write-map FILE saves one to start from".to_owned(),
        };
        Ok(Failure::new(refusal.problem(), format!("{}; {advice}", refusal.fix())))
    }
}

impl Verb for Retarget<'_> {
    const NAME: &'static str = "retarget";
    const DONE: &'static str = "retargeted";
    type Report = RetargetReport;

    fn side_inputs(&self, _: &Path) -> Vec<PathBuf> {
        self.arguments.from.clone()
    }

    fn settings(&self, _: &Path) -> String {
        format!("{:?} {:?}", self.options, self.arguments.from)
    }

    fn apply(&self, _: &Path, asset: Asset, _: Option<Progress>) -> Result<(Asset, RetargetReport)> {
        let target = self.arguments.write_map.as_ref().map(|_| asset.clone());
        crate::retarget(asset, &self.motions, &self.options).or_else(|error| {
            let asks_for_map = self.options.map.is_none() && in_flags(error.fix()).contains("--map");
            Err(if asks_for_map { self.offer_map(target, &error)?.into() } else { error.into() })
        })
    }

    fn editable(&self, report: &RetargetReport) -> Option<Editable<'_>> {
        Some(editable_map(self.arguments.write_map.as_ref()?, &report.sources.first()?.map()))
    }

    fn added_clips(report: &RetargetReport) -> Vec<&str> {
        report.sources.iter().flat_map(|source| &source.animations).map(|clip| clip.name.as_str()).collect()
    }

    fn warnings(report: &mut RetargetReport) -> &mut Vec<crate::Warning> {
        &mut report.warnings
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
        let cut = if clip.range[0] > 0.0 { format!(" from {:.2} s", clip.range[0]) } else { String::new() };
        text += &format!("  '{}': {:.2} s{cut}, {keys}, {contacts}{loops}\n", Plain(&clip.name), clip.seconds);
    }
    text
}
