//! The flags that `bind` and `inspect` share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use autorig::{BindOptions, WeightFormat};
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
        Ok(options)
    }
}
