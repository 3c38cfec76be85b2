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
mod character;
mod check;
mod compare;
mod edit;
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
mod pose;
mod posing;
mod preview;
mod sets;
mod skeleton;
mod text;
mod transfer;
mod weights;

pub use asset::{Asset, ReadOptions, WeightFormat};
pub use bind::{
    BindOptions, JointReport, MeshReport, MeshStatus, Method, PartReport, Progress, Report, RigidMesh, SkeletonReport,
    Stage, bind, inspect,
};
pub use check::{CheckOptions, Finding, Rule, Severity, Target, check, check_unreadable};
pub use compare::{Comparison, JointDifference, compare};
pub use edit::{
    Edit, EditReport, Operation, Selection, Side, TableFormat, edit_weights, export_weights, import_weights,
};
pub use error::Error;
pub use files::write_file;
pub use mesh::Topology;
pub use methods::heat::PartKind;
pub use pose::Skinning;
pub use posing::{PoseOptions, pose};
pub use preview::{PreviewOptions, View, preview, preview_model};
pub use skeleton::Role;
pub use transfer::{TransferOptions, TransferReport, transfer};
