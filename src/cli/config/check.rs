//! The settings of `check`, from flags or from the config.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Args, ValueEnum};
use serde::Deserialize;

use crate::cli::values::one_or_many;
use crate::{CheckOptions, Rule, Severity, Target};

const BUDGETS: &str = "Budgets";

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Rules")]
pub struct CheckFlags {
    /// Apply this engine's limits
    #[arg(long, value_name = "ENGINE")]
    pub target: Option<Engine>,
    /// Run only these rules; `autorig explain` lists them
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = RuleParser, hide_possible_values = true)]
    #[serde(deserialize_with = "one_or_many")]
    pub select: Vec<RuleName>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = RuleParser, hide_possible_values = true)]
    #[serde(deserialize_with = "one_or_many")]
    pub ignore: Vec<RuleName>,
    /// Exit 1 on findings of this severity or above [default: error]
    #[arg(long, value_name = "LEVEL")]
    pub fail_on: Option<FailOn>,
    /// Leave these joints out of a rule, such as dead-joint=*Pinky*
    #[arg(long, value_name = "RULE=GLOB", value_parser = parse_waiver)]
    #[serde(deserialize_with = "one_or_many")]
    pub waive: Vec<Waiver>,
    /// Accept the findings in this file, and fail only on new or larger ones
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// The most joints for one vertex
    #[arg(long, value_name = "N", help_heading = BUDGETS)]
    pub max_influences: Option<usize>,
    /// The most joints in one skin
    #[arg(long, value_name = "N", help_heading = BUDGETS)]
    pub max_joints: Option<usize>,
    /// The most vertices in one file
    #[arg(long, value_name = "N", help_heading = BUDGETS)]
    pub max_vertices: Option<usize>,
    /// The most triangles in one file
    #[arg(long, value_name = "N", help_heading = BUDGETS)]
    pub max_triangles: Option<usize>,
    /// The most morph targets on one mesh
    #[arg(long, value_name = "N", help_heading = BUDGETS)]
    pub max_morph_targets: Option<usize>,
    /// Fail a file that has no skinned mesh
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = BUDGETS)]
    pub require_skin: Option<bool>,
    /// Fail a file in which no joint matches this
    #[arg(long, value_name = "GLOB", help_heading = BUDGETS)]
    #[serde(deserialize_with = "one_or_many")]
    pub require_joint: Vec<String>,
    /// Fail a file whose joints differ from this one's in their names or parents
    #[arg(long, value_name = "FILE", help_heading = BUDGETS)]
    pub same_skeleton: Option<PathBuf>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Waiver(Rule, String);

impl TryFrom<String> for Waiver {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(_, joints)| !joints.trim().is_empty());
        let (rule, joints) = parts.ok_or_else(|| format!("'{text}' is not RULE=JOINT, such as dead-joint=*Pinky*"))?;
        Ok(Self(RuleName::try_from(rule.to_owned())?.0, joints.trim().to_owned()))
    }
}

fn parse_waiver(text: &str) -> Result<Waiver, String> {
    text.to_owned().try_into()
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Three,
    Godot,
    Bevy,
    Unity,
    Unreal,
    Vrm,
}

impl From<Engine> for Target {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Three => Self::Three,
            Engine::Godot => Self::Godot,
            Engine::Bevy => Self::Bevy,
            Engine::Unity => Self::Unity,
            Engine::Unreal => Self::Unreal,
            Engine::Vrm => Self::Vrm,
        }
    }
}

#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleName(pub Rule);

impl TryFrom<String> for RuleName {
    type Error = String;

    /// The error is worded as serde's are, so that the config can suggest a name in the same way.
    fn try_from(name: String) -> Result<Self, String> {
        let unknown = || format!("unknown rule `{name}`, expected one of `{}`", rule_names().join("`, `"));
        Rule::ALL.iter().find(|rule| rule.name() == name.trim()).map(|&rule| Self(rule)).ok_or_else(unknown)
    }
}

fn rule_names() -> Vec<&'static str> {
    Rule::ALL.iter().map(|rule| rule.name()).collect()
}

/// Lists the rules for shell completion, and suggests the nearest on a mistake.
#[derive(Clone)]
pub struct RuleParser;

impl TypedValueParser for RuleParser {
    type Value = RuleName;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<RuleName, clap::Error> {
        let parse = |name: &str| {
            RuleName::try_from(name.to_owned()).map_err(|_| {
                format!(
                    "did you mean '{}'? `autorig explain` lists the rules",
                    crate::support::patterns::near_names(name, rule_names().into_iter())[0]
                )
            })
        };
        parse.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(rule_names().into_iter().map(PossibleValue::new)))
    }
}

impl CheckFlags {
    /// The least severity that fails a file, if any does.
    pub fn failing(&self) -> Option<Severity> {
        match self.fail_on.unwrap_or(FailOn::Error) {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Never => None,
        }
    }

    /// Takes the paths of a config's table from the config's folder.
    pub fn resolve_paths(&mut self, folder: &Path) {
        [&mut self.baseline, &mut self.same_skeleton]
            .into_iter()
            .flatten()
            .for_each(|path| *path = folder.join(&*path));
    }

    /// All but the reference skeleton, which has to be read.
    pub fn options(&self, levels: &BTreeMap<RuleName, Level>) -> CheckOptions {
        let mut options = CheckOptions { target: self.target.map(Into::into), ..Default::default() };
        (options.max_influences, options.max_joints) = (self.max_influences, self.max_joints);
        (options.max_vertices, options.max_triangles) = (self.max_vertices, self.max_triangles);
        (options.max_morph_targets, options.required_joints) = (self.max_morph_targets, self.require_joint.clone());
        options.waivers = self.waive.iter().map(|Waiver(rule, joints)| (*rule, joints.clone())).collect();
        let required = self.require_skin.filter(|&is_required| is_required).map(|_| RuleName(Rule::MissingSkin));
        for RuleName(rule) in self.select.iter().chain(&required).filter(|name| !name.0.is_on_by_default()) {
            options.levels.insert(*rule, Some(rule.severity()));
        }
        for name in Rule::ALL.iter().map(|&rule| RuleName(rule)) {
            // A file that cannot be read has not passed the selected rules either.
            let is_selected = self.select.is_empty() || self.select.contains(&name) || name.0 == Rule::Unreadable;
            let level = if is_selected && !self.ignore.contains(&name) { levels.get(&name) } else { Some(&Level::Off) };
            let severity = level.map(|level| match level {
                Level::Off => None,
                Level::Info => Some(Severity::Info),
                Level::Warning => Some(Severity::Warning),
                Level::Error => Some(Severity::Error),
            });
            options.levels.extend(severity.map(|severity| (name.0, severity)));
        }
        options
    }
}
