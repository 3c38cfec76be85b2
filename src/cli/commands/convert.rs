//! `autorig convert`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::avatar;
use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::config::avatar::AvatarFlags;
use crate::cli::config::chains::ChainFlags;
use crate::cli::config::file::Config;
use crate::cli::exit::ExitCode;
use crate::cli::output::{Failure, GREEN, Plain, counted};
use crate::{Asset, AvatarOptions, ConvertOptions, ConvertReport, Markers, Progress};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten, next_help_heading = "Chains")]
    chains: ChainFlags,
    /// Add, move and remove chains by the [chains] table of this TOML file
    #[arg(long, value_name = "FILE", help_heading = "Chains")]
    markers: Option<PathBuf>,
    #[command(flatten)]
    avatar: AvatarFlags,
    /// Scale the avatar to this height [default: its own, if a person can be that tall]
    #[arg(long, value_name = "METRES")]
    height: Option<f64>,
}

struct Convert<'a> {
    arguments: &'a Arguments,
    config: Config,
    markers: Option<Markers>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let files = &arguments.files;
    files.read.guard.note_read(&arguments.markers);
    let markers = arguments.markers.as_ref().map(Markers::open).transpose()?;
    if markers.as_ref().is_some_and(|markers| markers.chains.is_empty()) {
        bail!(Failure::new(
            "--markers has no [chains] table, and convert moves no other joint",
            "give the file to `autorig rig --replace`"
        ));
    }
    run_verb(&Convert { arguments, config: files.config.load(&files.read.guard)?, markers }, files)
}

impl Verb for Convert<'_> {
    const NAME: &'static str = "convert";
    const DONE: &'static str = "converted";
    type Report = ConvertReport;

    fn side_inputs(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn settings(&self, input: &Path) -> String {
        let Arguments { avatar, height, chains, .. } = self.arguments;
        format!("{:?} {height:?} {chains:?} {:?}", self.config.avatar(input, avatar), self.markers)
    }

    fn apply(&self, input: &Path, asset: Asset, _: Option<Progress>) -> Result<(Asset, ConvertReport)> {
        let Arguments { files, avatar: given, height, chains, .. } = self.arguments;
        let avatar = avatar::options(&self.config, input, given, files.writes_vrm(input))?;
        if height.is_some() && avatar.is_none() {
            bail!(Failure::new(
                "--height sizes a VRM, and the output is none",
                "end the output in .vrm, or leave it out"
            ));
        }
        let avatar = avatar.map(|options| AvatarOptions { height: *height, ..options });
        Ok(crate::convert_with(
            asset,
            &ConvertOptions { avatar, chains: chains.choice(), markers: self.markers.clone() },
        )?)
    }

    fn warnings(report: &mut ConvertReport) -> &mut Vec<crate::Warning> {
        &mut report.warnings
    }

    fn summary(report: &ConvertReport, output: &Path) -> Result<String> {
        let counts = [
            (report.meshes, "mesh", "meshes"),
            (report.triangles, "triangle", "triangles"),
            (report.morph_targets, "morph target", "morph targets"),
            (report.joints, "joint", "joints"),
            (report.clips.len(), "clip", "clips"),
        ];
        let present = counts.into_iter().filter(|count| count.0 > 0);
        let words: Vec<String> = present.map(|(count, one, many)| counted(count, one, many)).collect();
        let contents = if words.is_empty() { "an empty scene".to_owned() } else { words.join(", ") };
        Ok(avatar::describe(report.avatar.as_ref())
            + &avatar::describe_chains(&report.chains)
            + &format!("{GREEN}Converted{GREEN:#} {contents}: {}\n", Plain(output.display())))
    }
}
