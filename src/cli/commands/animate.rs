//! `autorig animate`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::clip_flags::ClipFlags;
use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::exit::ExitCode;
use crate::cli::output::{GREEN, Plain, counted};
use crate::cli::values;
use crate::{Action, AnimateOptions, AnimateReport, Asset, GeneratedClip, Progress, Style};

#[derive(Args)]
pub struct Arguments {
    /// Add only these: idle, walk, trot, run, jump, turn-left, turn-right, crouch-walk, wave, fly, glide, slither or
    /// swim [default: all that the body can do]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = action)]
    motion: Vec<Action>,
    /// The speed of the first motion that travels; the others change alike [default: as suits the body's size]
    #[arg(long, value_name = "M/S", value_parser = values::finite)]
    speed: Option<f64>,
    /// Take stride, bounce, lean, arm swing and so on from this TOML file
    #[arg(long, value_name = "FILE")]
    style: Option<PathBuf>,
    /// Leave out the travel over the ground
    #[arg(long)]
    in_place: bool,
    /// Give the travel and the heading to the root joint
    #[arg(long, conflicts_with = "in_place")]
    root_motion: bool,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    clips: ClipFlags,
}

fn action(name: &str) -> Result<Action, String> {
    let names: Vec<&str> = Action::ALL.iter().map(|action| action.name()).collect();
    Action::named(name).ok_or_else(|| format!("choose from {}", names.join(", ")))
}

struct Animate(AnimateOptions);

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    arguments.files.read.guard.note_read(&arguments.style);
    let options = AnimateOptions {
        motions: arguments.motion.clone(),
        speed: arguments.speed,
        style: arguments.style.as_ref().map(Style::open).transpose()?.unwrap_or_default(),
        in_place: arguments.in_place,
        root_motion: arguments.root_motion,
        edits: arguments.clips.edits(),
        replace: arguments.clips.replace,
        bake_springs: arguments.clips.bake_springs(&arguments.files),
    };
    run_verb(&Animate(options), &arguments.files)
}

impl Verb for Animate {
    const NAME: &'static str = "animate";
    const DONE: &'static str = "animated";
    type Report = AnimateReport;

    fn side_inputs(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn settings(&self, _: &Path) -> String {
        format!("{:?}", self.0)
    }

    fn apply(&self, _: &Path, asset: Asset, _: Option<Progress>) -> Result<(Asset, AnimateReport)> {
        Ok(crate::animate(asset, &self.0)?)
    }

    fn added_clips(report: &AnimateReport) -> Vec<&str> {
        report.animations.iter().map(|clip| clip.name.as_str()).collect()
    }

    fn warnings(report: &mut AnimateReport) -> &mut Vec<crate::Warning> {
        &mut report.warnings
    }

    fn summary(report: &AnimateReport, output: &Path) -> Result<String> {
        let added = counted(report.animations.len(), "animation", "animations");
        Ok(format!("{}{GREEN}Added{GREEN:#} {added}: {}\n", describe(&report.animations), Plain(output.display())))
    }
}

pub fn describe(clips: &[GeneratedClip]) -> String {
    let line = |clip: &GeneratedClip| {
        let speed = if clip.speed > 0.0 { format!(", {:.2} m/s", clip.speed) } else { String::new() };
        format!("  '{}': {:.2} s{speed}{}\n", Plain(&clip.name), clip.seconds, if clip.loops { ", loops" } else { "" })
    };
    clips.iter().map(line).collect()
}
