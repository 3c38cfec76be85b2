//! The settings of `rig`, from flags or from the config's `[rig]` table.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Deserialize;

use super::check::Engine;
use crate::cli::io::ReadFlags;
use crate::{BodyPlan, Markers, NameScheme, RigOptions, Stance};

#[derive(Debug, Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Fitting")]
pub struct RigFlags {
    /// The kind of skeleton [default: auto]
    #[arg(long, ignore_case = true)]
    pub body: Option<BodyName>,
    /// The axis that the character faces [default: as the mesh and the markers tell]
    #[arg(long, value_name = "AXIS", ignore_case = true, allow_hyphen_values = true)]
    pub forward: Option<AxisName>,
    /// How many fingers each hand gets, with the thumb: 0 to 5 [default: those that are apart]
    #[arg(long, value_name = "COUNT")]
    pub fingers: Option<u8>,
    /// Fit this file's skeleton, with its names, hierarchy and axes
    #[arg(long, value_name = "RIG", conflicts_with = "names")]
    pub template: Option<PathBuf>,
    /// Pin the joints that this TOML file places, and fit the rest around them
    #[arg(long, value_name = "FILE")]
    pub markers: Option<PathBuf>,
    /// Whose names, joints and axes the skeleton has [default: humanoid]
    #[arg(long, ignore_case = true)]
    pub names: Option<SchemeName>,
    /// Take a humanoid's mesh to a T-pose or an A-pose, and bind it there [default: the pose that it has]
    #[arg(long, ignore_case = true)]
    pub stance: Option<StanceName>,
    /// Cut limbs free where they are fused to the body, as --stance does too
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub free_limbs: Option<bool>,
    /// Add a root joint on the floor
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub root: Option<bool>,
    /// Scale the character to this height
    #[arg(long, value_name = "METRES")]
    pub height: Option<f64>,
    /// Take the names, root, stance and limits that suit this engine, where no other setting gives them
    #[arg(long, value_name = "ENGINE", ignore_case = true)]
    pub target: Option<Engine>,
    /// Stand the character on the origin, with Y up, facing +Z
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub upright: Option<bool>,
    /// Remove a skeleton that the file has, with its animations
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub replace: Option<bool>,
    /// Also add all the motions that `autorig animate` has for the body
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub animate: Option<bool>,
    /// The flags for this are `ChainFlags`.
    #[arg(skip)]
    pub chains: Option<bool>,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BodyName {
    /// Whichever suits the mesh
    Auto,
    Humanoid,
    Quadruped,
    Bird,
    Fish,
    Snake,
    /// A spine, and a chain along each limb
    Other,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SchemeName {
    /// Hips, LeftUpperArm: for Godot and Unity
    Humanoid,
    /// mixamorig:Hips, mixamorig:LeftArm
    Mixamo,
    /// pelvis, upperarm_l
    Unreal,
    /// spine, upper_arm.L
    Rigify,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AxisName {
    #[value(alias = "+x")]
    #[serde(alias = "+x")]
    X,
    #[value(alias = "+y")]
    #[serde(alias = "+y")]
    Y,
    #[value(alias = "+z")]
    #[serde(alias = "+z")]
    Z,
    #[value(name = "-x")]
    #[serde(rename = "-x")]
    MinusX,
    #[value(name = "-y")]
    #[serde(rename = "-y")]
    MinusY,
    #[value(name = "-z")]
    #[serde(rename = "-z")]
    MinusZ,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StanceName {
    /// Arms straight out
    T,
    /// Arms halfway down
    A,
}

impl AxisName {
    fn direction(self) -> [f64; 3] {
        let mut direction = [0.0; 3];
        direction[self as usize % 3] = if (self as usize) < 3 { 1.0 } else { -1.0 };
        direction
    }
}

impl RigFlags {
    /// With the target's choices for what is not set. `docs/engines.md` has the reasons.
    pub fn with_target_defaults(self) -> Self {
        let Some(engine) = self.target else { return self };
        let (names, root, stance) = match engine {
            Engine::Unity => (SchemeName::Mixamo, false, StanceName::T),
            Engine::Unreal => (SchemeName::Unreal, true, StanceName::A),
            Engine::Godot => (SchemeName::Humanoid, true, StanceName::T),
            Engine::Three | Engine::Bevy | Engine::Vrm => (SchemeName::Humanoid, false, StanceName::T),
        };
        Self {
            names: self.names.or(Some(names)),
            root: self.root.or(Some(root && self.template.is_none())),
            stance: self.stance.or(Some(stance)),
            upright: self.upright.or(Some(true)),
            ..self
        }
    }

    pub fn options(&self, read: &ReadFlags) -> Result<RigOptions> {
        let body = match self.body.unwrap_or(BodyName::Auto) {
            BodyName::Auto => None,
            BodyName::Humanoid => Some(BodyPlan::Humanoid),
            BodyName::Quadruped => Some(BodyPlan::Quadruped),
            BodyName::Bird => Some(BodyPlan::Bird),
            BodyName::Fish => Some(BodyPlan::Fish),
            BodyName::Snake => Some(BodyPlan::Snake),
            BodyName::Other => Some(BodyPlan::Other),
        };
        let mut options = RigOptions {
            body,
            forward: self.forward.map(AxisName::direction),
            fingers: self.fingers,
            root: self.root.unwrap_or(false),
            height: self.height,
            chains: self.chains,
            stance: self.stance.map(|name| match name {
                StanceName::T => Stance::T,
                StanceName::A => Stance::A,
            }),
            free_limbs: self.free_limbs.unwrap_or(false),
            ..Default::default()
        };
        options.names = match self.names.unwrap_or(SchemeName::Humanoid) {
            SchemeName::Humanoid => NameScheme::Humanoid,
            SchemeName::Mixamo => NameScheme::Mixamo,
            SchemeName::Unreal => NameScheme::Unreal,
            SchemeName::Rigify => NameScheme::Rigify,
        };
        options.template = self.template.as_ref().map(|path| read.open_donor(path)).transpose()?.map(Arc::new);
        read.guard.note_read(&self.markers);
        options.markers = self.markers.as_ref().map(Markers::open).transpose()?;
        (options.upright, options.replace) = (self.upright.unwrap_or(false), self.replace.unwrap_or(false));
        Ok(options)
    }
}
