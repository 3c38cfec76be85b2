//! `autorig correct`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::pose::parse_joint_and_numbers;
use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::config::check::Engine;
use crate::cli::exit::ExitCode;
use crate::cli::output::{GREEN, Plain, counted};
use crate::cli::values;
use crate::{Asset, CorrectOptions, CorrectReport, PoseOptions, Progress, Sculpt};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    flags: CorrectFlags,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Corrections")]
struct CorrectFlags {
    /// Treat only these joints [default: those that need help]
    #[arg(long, value_name = "GLOB")]
    joint: Vec<String>,
    /// How many sub-joints share a bone's twist [default: 3, on the bones that gain by them]
    #[arg(long, value_name = "N")]
    twist: Option<usize>,
    /// Split these bones into N sub-joints that follow a smooth curve
    #[arg(long, value_name = "GLOB=N", value_parser = parse_bendy)]
    bendy: Vec<(String, usize)>,
    /// The most corrective shapes to add [default: up to 48, as the file's size allows]
    #[arg(long, value_name = "N")]
    shapes: Option<usize>,
    /// A fixed-up copy of what `autorig pose` wrote, to become a corrective for that pose
    #[arg(long, value_name = "FILE")]
    sculpt: Vec<PathBuf>,
    /// The pose of a sculpt that has lost its joints, as `autorig pose` takes it
    #[arg(long, value_name = "JOINT=X,Y,Z", value_parser = parse_joint_and_numbers, requires = "sculpt")]
    rotate: Vec<(String, [f64; 3])>,
    /// The animation that such a sculpt was posed with
    #[arg(long, value_name = "NAME", requires = "sculpt")]
    animation: Option<String>,
    /// The time in that animation
    #[arg(long, value_name = "SECONDS", requires = "animation", value_parser = values::non_negative)]
    time: Option<f64>,
    /// Keep within this engine's limits
    #[arg(long, value_name = "ENGINE")]
    target: Option<Engine>,
}

fn parse_bendy(text: &str) -> Result<(String, usize), String> {
    let parsed =
        text.rsplit_once('=').and_then(|(pattern, count)| Some((pattern.to_owned(), count.trim().parse().ok()?)));
    parsed.ok_or_else(|| "give GLOB=N, such as 'tail*=4'".to_owned())
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    run_verb(arguments, &arguments.files)
}

impl Arguments {
    fn options(&self) -> Result<CorrectOptions> {
        let (flags, mut options, mut pose) = (&self.flags, CorrectOptions::default(), PoseOptions::default());
        (options.joints, options.twist, options.bendy) = (flags.joint.clone(), flags.twist, flags.bendy.clone());
        (options.shapes, options.target) = (flags.shapes, flags.target.map(Into::into));
        (pose.rotations, pose.animation, pose.time) = (flags.rotate.clone(), flags.animation.clone(), flags.time);
        for path in &flags.sculpt {
            let mut sculpt = Sculpt::new(self.files.read.open_donor(path)?);
            sculpt.pose = (!flags.rotate.is_empty() || flags.animation.is_some()).then(|| pose.clone());
            options.sculpts.push(sculpt);
        }
        Ok(options)
    }
}

impl Verb for Arguments {
    const NAME: &'static str = "correct";
    const DONE: &'static str = "corrected";
    type Report = CorrectReport;

    fn side_inputs(&self, _: &Path) -> Vec<PathBuf> {
        self.flags.sculpt.clone()
    }

    fn settings(&self, _: &Path) -> String {
        format!("{:?}", self.flags)
    }

    fn apply(&self, _: &Path, asset: Asset, _: Option<Progress>) -> Result<(Asset, CorrectReport)> {
        Ok(crate::correct(asset, &self.options()?)?)
    }

    fn warnings(report: &mut CorrectReport) -> &mut Vec<crate::Warning> {
        &mut report.warnings
    }

    fn summary(report: &CorrectReport, output: &Path) -> Result<String> {
        Ok(format!(
            "{GREEN}Corrected{GREEN:#} with {} and {}, baked into {}: {}\n{}",
            counted(report.sub_joints.len(), "sub-joint", "sub-joints"),
            counted(report.shapes.len(), "shape", "shapes"),
            counted(report.animations, "animation", "animations"),
            Plain(output.display()),
            if report.replaced { "  earlier corrections were replaced\n" } else { "" },
        ))
    }
}
