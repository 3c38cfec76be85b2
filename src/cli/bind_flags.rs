//! The flags that `bind` and `inspect` share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use autorig::{BindOptions, RigidMesh, WeightFormat};
use clap::{Args, ValueEnum};

use super::io::ReadFlags;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Binding")]
pub struct BindFlags {
    /// Take the skeleton and its animations from this glTF file
    #[arg(long, value_name = "RIG")]
    pub skeleton: Option<PathBuf>,
    /// Bind only the meshes that have no weights
    #[arg(long)]
    pub keep_weights: bool,
    /// The most joints that one vertex follows, from 1 to 8 [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    pub max_influences: Option<u8>,
    /// How weights are stored [default: as the mesh had them, or f32]
    #[arg(long, value_name = "FORMAT")]
    pub weight_format: Option<StoredAs>,
    /// Bind only these meshes, by node or mesh name
    #[arg(long, value_name = "GLOB")]
    pub mesh: Vec<String>,
    /// Leave these meshes as they are
    #[arg(long, value_name = "GLOB")]
    pub exclude_mesh: Vec<String>,
    /// Let only these joints deform
    #[arg(long, value_name = "GLOB")]
    pub joint: Vec<String>,
    /// Give these joints no weight
    #[arg(long, value_name = "GLOB")]
    pub exclude_joint: Vec<String>,
    /// Let these joints deform, whatever role they seem to have
    #[arg(long, value_name = "GLOB")]
    pub deform_joint: Vec<String>,
    /// Keep each island of these meshes rigid, or the whole of them on JOINT
    #[arg(long, value_name = "GLOB[=JOINT]")]
    pub rigid_mesh: Vec<String>,
    /// Let these meshes bend, however small or hard their pieces look
    #[arg(long, value_name = "GLOB")]
    pub soft_mesh: Vec<String>,
    /// Bind each of these meshes on its own: levels of detail, other outfits, collision shapes
    #[arg(long, value_name = "GLOB")]
    pub separate_mesh: Vec<String>,
    /// How narrow the blend between joints is: soft, medium, tight, or from 0 (softest) to 1 [default: medium]
    #[arg(long, value_name = "AMOUNT", value_parser = parse_falloff)]
    pub falloff: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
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

impl BindFlags {
    pub fn options(&self, read: &ReadFlags) -> Result<BindOptions> {
        let mut options = BindOptions::default();
        options.skeleton = self.skeleton.as_ref().map(|path| read.open(path)).transpose()?.map(Arc::new);
        options.keep_weights = self.keep_weights;
        options.max_influences = self.max_influences.map_or(options.max_influences, usize::from);
        options.weight_format = self.weight_format.map(WeightFormat::from);
        options.meshes.clone_from(&self.mesh);
        options.exclude_meshes.clone_from(&self.exclude_mesh);
        options.joints.clone_from(&self.joint);
        options.exclude_joints.clone_from(&self.exclude_joint);
        options.deform_joints.clone_from(&self.deform_joint);
        let rigid = |text: &String| {
            text.split_once('=').map_or(RigidMesh::new(text, None), |(mesh, joint)| RigidMesh::new(mesh, Some(joint)))
        };
        options.rigid_meshes = self.rigid_mesh.iter().map(rigid).collect();
        options.soft_meshes.clone_from(&self.soft_mesh);
        options.separate_meshes.clone_from(&self.separate_mesh);
        options.falloff = self.falloff.unwrap_or(options.falloff);
        Ok(options)
    }
}

pub fn parse_falloff(text: &str) -> Result<f64, String> {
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
