//! Automatic skin weights for glTF characters.
//!
//! ```
//! use autorig::{Asset, BindOptions, ReadOptions};
//!
//! let asset = Asset::open("fixtures/mannequin.glb", &ReadOptions::default())?;
//! let (skinned, report) = autorig::bind(asset, &BindOptions::default())?;
//! assert!(report.warnings.is_empty());
//! skinned.write_glb(std::io::sink())?;
//! # Ok::<(), autorig::Error>(())
//! ```
//!
//! The library never prints, exits or panics on input.

#![warn(missing_docs)]

mod asset;
mod bind;
mod error;
mod files;
#[cfg(test)]
#[path = "../fixtures/generator/mod.rs"]
mod generator;
mod geometry;
mod linalg;
mod mesh;
mod methods;
mod patterns;
mod sets;
mod skeleton;
mod text;
mod weights;

pub use asset::{Asset, ReadOptions, WeightFormat};
pub use bind::{
    BindOptions, JointReport, MeshReport, MeshStatus, PartReport, Progress, Report, RigidMesh, SkeletonReport, Stage,
    bind, inspect,
};
pub use error::Error;
pub use mesh::Topology;
pub use methods::heat::PartKind;
pub use skeleton::Role;
