//! The settings that `bind` and `inspect` share, from flags or from the config's `[bind]` table.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::edits::StoredEdit;
use crate::cli::io::ReadFlags;
use crate::cli::values::one_or_many;
use crate::{BindOptions, Method, RigidMesh, WeightFormat};

#[derive(Debug, Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Binding")]
pub struct BindFlags {
    /// How to compute the weights [default: heat]
    #[arg(long)]
    pub method: Option<MethodName>,
    /// Take the skeleton and its animations from this glTF file
    #[arg(long, value_name = "RIG")]
    pub skeleton: Option<PathBuf>,
    /// Bind only the meshes that have no weights
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub keep_weights: Option<bool>,
    /// Let only the joints that have weight deform, as when repairing a rig
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub keep_joints: Option<bool>,
    /// Keep these joints' weights, and solve the others into what is left
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub lock: Vec<String>,
    /// The most joints that one vertex follows, from 1 to 8 [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    pub max_influences: Option<u8>,
    /// How weights are stored [default: as the mesh had them, or f32]
    #[arg(long, value_name = "FORMAT")]
    pub weight_format: Option<StoredAs>,
    /// Bind only these meshes, by node or mesh name
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub mesh: Vec<String>,
    /// Leave these meshes as they are
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub exclude_mesh: Vec<String>,
    /// Let only these joints deform
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub joint: Vec<String>,
    /// Give these joints no weight
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub exclude_joint: Vec<String>,
    /// Let these joints deform, whatever role they seem to have
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub deform_joint: Vec<String>,
    /// Keep each island of these meshes rigid, or the whole of them on JOINT
    #[arg(long, value_name = "GLOB[=JOINT]")]
    #[serde(deserialize_with = "one_or_many")]
    pub rigid_mesh: Vec<String>,
    /// Let these meshes bend, however small or hard their pieces look
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub soft_mesh: Vec<String>,
    /// Bind each of these meshes on its own: levels of detail, other outfits, collision shapes
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub separate_mesh: Vec<String>,
    /// How narrow the blend between joints is: soft, medium, tight, or from 0 (softest) to 1 [default: medium]
    #[arg(long, value_name = "AMOUNT", value_parser = parse_falloff)]
    #[serde(deserialize_with = "falloff_in_config")]
    pub falloff: Option<f64>,
    /// Joint patterns with their radii. Later ones win, so the order is kept.
    #[arg(skip)]
    #[serde(deserialize_with = "radii_in_config")]
    pub envelope_radii: Vec<(String, f64)>,
    #[arg(skip)]
    pub edit: Vec<StoredEdit>,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MethodName {
    /// Bone heat, with garments, hair and hard pieces told apart
    Heat,
    /// A capsule with a soft edge around each bone
    Envelope,
    /// Each island wholly on one joint
    Rigid,
    /// Every vertex on the root joint, ready for `weights set`
    Empty,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredAs {
    F32,
    U16,
    U8,
}

impl From<StoredAs> for WeightFormat {
    fn from(format: StoredAs) -> Self {
        match format {
            StoredAs::F32 => Self::F32,
            StoredAs::U16 => Self::U16,
            StoredAs::U8 => Self::U8,
        }
    }
}

/// From `GLOB` or `GLOB=JOINT`.
pub fn rigid_mesh(text: &str) -> RigidMesh {
    text.split_once('=').map_or(RigidMesh::new(text, None), |(mesh, joint)| RigidMesh::new(mesh, Some(joint)))
}

impl BindFlags {
    /// The files that these settings name.
    pub fn side_inputs(&self) -> Vec<PathBuf> {
        self.skeleton.iter().cloned().chain(self.edit_sources()).collect()
    }

    pub fn edit_sources(&self) -> impl Iterator<Item = PathBuf> {
        self.edit.iter().filter_map(StoredEdit::source).cloned()
    }

    pub fn options(&self, read: &ReadFlags) -> Result<BindOptions> {
        let skeleton = self.skeleton.as_ref().map(|path| read.open_donor(path)).transpose()?.map(Arc::new);
        let mut options = BindOptions { skeleton, ..Default::default() };
        options.method = match self.method.unwrap_or(MethodName::Heat) {
            MethodName::Heat => Method::Heat,
            MethodName::Envelope => Method::Envelope,
            MethodName::Rigid => Method::Rigid,
            MethodName::Empty => Method::Empty,
        };
        options.keep_weights = self.keep_weights.unwrap_or(false);
        options.keep_joints = self.keep_joints.unwrap_or(false);
        options.locks.clone_from(&self.lock);
        options.envelope_radii.clone_from(&self.envelope_radii);
        options.max_influences = self.max_influences.map_or(options.max_influences, usize::from);
        options.weight_format = self.weight_format.map(WeightFormat::from);
        options.meshes.clone_from(&self.mesh);
        options.exclude_meshes.clone_from(&self.exclude_mesh);
        options.joints.clone_from(&self.joint);
        options.exclude_joints.clone_from(&self.exclude_joint);
        options.deform_joints.clone_from(&self.deform_joint);
        options.rigid_meshes = self.rigid_mesh.iter().map(|text| rigid_mesh(text)).collect();
        options.soft_meshes.clone_from(&self.soft_mesh);
        options.separate_meshes.clone_from(&self.separate_mesh);
        options.falloff = self.falloff.unwrap_or(options.falloff);
        options.edits = self.edit.iter().map(|stored| stored.edit(read)).collect::<Result<_>>()?;
        Ok(options)
    }
}

fn falloff_in_config<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    parse_falloff(&value.as_str().map_or(value.to_string(), str::to_owned)).map(Some).map_err(D::Error::custom)
}

fn radii_in_config<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(String, f64)>, D::Error> {
    let radius = |(pattern, radius): (String, toml::Value)| {
        Ok((
            pattern,
            radius
                .try_into()
                .map_err(|_| D::Error::custom("a radius must be a number; put a name with dots in quotes"))?,
        ))
    };
    toml::Table::deserialize(deserializer)?.into_iter().map(radius).collect()
}

fn parse_falloff(text: &str) -> Result<f64, String> {
    match text {
        "soft" => Ok(0.25),
        "medium" => Ok(0.5),
        "tight" => Ok(0.75),
        _ => text
            .parse()
            .ok()
            .filter(|amount| (0.0..=1.0).contains(amount))
            .ok_or("give soft, medium, tight or a number from 0 to 1".to_owned()),
    }
}
