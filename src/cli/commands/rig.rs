//! `autorig rig`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;

use super::{animate, avatar, bind};
use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::config::avatar::AvatarFlags;
use crate::cli::config::bind::BindFlags;
use crate::cli::config::chains::ChainFlags;
use crate::cli::config::check::Engine;
use crate::cli::config::file::Config;
use crate::cli::config::precedence::BindSettings;
use crate::cli::config::rig::RigFlags;
use crate::cli::exit::ExitCode;
use crate::cli::guard::editable::Editable;
use crate::cli::output::{Failure, GREEN, Plain, counted};
use crate::cli::paths::extension;
use crate::{Asset, BodyPlan, GeneratedClip, Progress, RigOptions, RigReport};

/// The flags of `bind` that need a skeleton to be there already.
const NOT_FOR_RIG: [&str; 3] = ["skeleton", "keep_weights", "lock"];

/// How many joints a vertex gets for an engine that takes more than four.
const WIDE_INFLUENCES: u8 = 8;

#[derive(Args)]
#[command(mut_args = |flag| if NOT_FOR_RIG.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag })]
pub struct Arguments {
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    flags: RigFlags,
    #[command(flatten)]
    chains: ChainFlags,
    /// Save the main joints as TOML, to correct and give to --markers
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir", help_heading = "Fitting")]
    write_markers: Option<PathBuf>,
    #[command(flatten)]
    bind: BindFlags,
    #[command(flatten)]
    avatar: AvatarFlags,
}

struct Rig<'a> {
    arguments: &'a Arguments,
    config: Config,
}

#[derive(Serialize)]
struct Rigged {
    #[serde(flatten)]
    report: RigReport,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    animations: Vec<GeneratedClip>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if let Some(path) = arguments.write_markers.as_ref().filter(|path| extension(path) != "toml") {
        bail!(Failure::new(
            format!("{}: markers are written as TOML", path.display()),
            "name a file that ends in .toml"
        ));
    }
    run_verb(&Rig { arguments, config: arguments.files.config.load(&arguments.files.read.guard)? }, &arguments.files)
}

/// The options that the command would rig its first input with, which is `asset`.
pub fn options(arguments: &Arguments, asset: &Asset) -> Result<RigOptions> {
    let config = arguments.files.config.load(&arguments.files.read.guard)?;
    Ok(Rig { arguments, config }.options(&arguments.files.inputs[0], asset)?.0)
}

impl Rig<'_> {
    fn flags(&self, input: &Path) -> RigFlags {
        let given = RigFlags { chains: self.arguments.chains.choice(), ..self.arguments.flags.clone() };
        self.config.layered(input, &self.config.file.rig, |entry| &entry.rig, &given).with_target_defaults()
    }

    fn options(&self, input: &Path, asset: &Asset) -> Result<(RigOptions, BindSettings)> {
        let Arguments { files, bind: given, .. } = self.arguments;
        let mut settings = self.config.bind(input, given);
        // What the config says of these is meant for `bind`.
        let flags = &mut settings.flags;
        (flags.skeleton, flags.keep_weights, flags.lock) =
            (given.skeleton.clone(), given.keep_weights, given.lock.clone());
        let engine = self.flags(input).target;
        if matches!(engine, Some(Engine::Godot | Engine::Unreal)) {
            flags.max_influences.get_or_insert(WIDE_INFLUENCES);
        }
        let mut options = self.flags(input).options(&files.read)?;
        options.bind = settings.flags.options(&files.read)?;
        let is_avatar = files.writes_vrm(input) || asset.is_vrm() || matches!(engine, Some(Engine::Vrm));
        options.avatar = avatar::options(&self.config, input, &self.arguments.avatar, is_avatar)?;
        Ok((options, settings))
    }
}

impl Verb for Rig<'_> {
    const NAME: &'static str = "rig";
    const DONE: &'static str = "rigged";
    type Report = Rigged;

    fn side_inputs(&self, input: &Path) -> Vec<PathBuf> {
        let bind = self.config.bind(input, &self.arguments.bind).flags;
        self.flags(input).template.into_iter().chain(bind.edit_sources()).collect()
    }

    fn settings(&self, input: &Path) -> String {
        let (flags, bind) = (self.flags(input), self.config.bind(input, &self.arguments.bind).flags);
        let markers = flags.markers.as_ref().map(|path| crate::Markers::open(path).ok());
        let avatar = self.config.avatar(input, &self.arguments.avatar);
        format!("{:?} {markers:?} {bind:?} {avatar:?}", RigFlags { template: None, markers: None, ..flags })
    }

    fn apply(&self, input: &Path, asset: Asset, progress: Option<Progress>) -> Result<(Asset, Rigged)> {
        let (mut options, settings) = self.options(input, &asset)?;
        options.bind.progress = progress;
        let asset = match self.flags(input).target {
            Some(Engine::Godot | Engine::Bevy | Engine::Unreal) => crate::decompress(asset)?,
            _ => asset,
        };
        let (asset, mut report) = crate::rig(asset, &options).map_err(|error| settings.trace(error))?;
        if self.flags(input).animate != Some(true) {
            return Ok((asset, Rigged { report, animations: Vec::new() }));
        }
        let (asset, mut animated) = crate::animate(asset, &Default::default())?;
        animated.warnings.retain(|warning| !report.bind.warnings.contains(warning));
        report.bind.warnings.extend(animated.warnings);
        Ok((asset, Rigged { report, animations: animated.animations }))
    }

    fn editable(&self, Rigged { report, .. }: &Rigged) -> Option<Editable<'_>> {
        let (path, text) = (self.arguments.write_markers.as_ref()?, report.markers.to_string());
        Some(Editable { path, text, noun: "markers", opens: |path| crate::Markers::open(path).is_ok() })
    }

    fn doubts(Rigged { report, .. }: &Rigged) -> Option<String> {
        const SHOWN: usize = 8;
        let names = report.doubtful[..report.doubtful.len().min(SHOWN)].join(", ");
        let more = report.doubtful.len().checked_sub(SHOWN + 1).map(|rest| format!(" and {} more", rest + 1));
        let doubtful = (!names.is_empty()).then(|| format!("doubtful: {names}{}", more.unwrap_or_default()));
        let fused = Some(report.fused_limbs.join(", ")).filter(|limbs| !limbs.is_empty());
        let fused = fused.map(|limbs| format!("fused to the body: {limbs} (--free-limbs cuts them free)"));
        doubtful.into_iter().chain(fused).reduce(|first, second| format!("{first}; {second}"))
    }

    fn warnings(Rigged { report, .. }: &mut Rigged) -> &mut Vec<crate::Warning> {
        &mut report.bind.warnings
    }

    fn summary(rigged: &Rigged, output: &Path) -> Result<String> {
        let report = &rigged.report;
        let body = if report.body == BodyPlan::Other { "creature" } else { report.body.name() };
        let mut text = format!(
            "{GREEN}Fitted{GREEN:#} a {body} of {}, with {} up, facing {} (confidence {:.2})\n",
            counted(report.joints.len(), "joint", "joints"),
            axis_name(report.up),
            axis_name(report.forward),
            report.confidence
        );
        if let Some(doubts) = Self::doubts(rigged) {
            writeln!(text, "  {}", Plain(doubts))?;
        }
        if let Some(stance) = report.stance {
            writeln!(text, "  bound in the {stance:?}-pose")?;
        }
        if !report.freed_limbs.is_empty() {
            writeln!(text, "  cut free of the body: {}", Plain(report.freed_limbs.join(", ")))?;
        }
        text += &(avatar::describe(report.avatar.as_ref()) + &avatar::describe_chains(&report.chains));
        Ok(text + &animate::describe(&rigged.animations) + &bind::summary(&report.bind, output)?)
    }
}

fn axis_name(direction: [f32; 3]) -> String {
    match direction.into_iter().zip(["X", "Y", "Z"]).find(|(share, _)| share.abs() > 0.995) {
        Some((share, axis)) => format!("{}{axis}", if share > 0.0 { '+' } else { '-' }),
        None => format!("{direction:.2?}"),
    }
}
