//! Adds sub-joints, corrective shapes and their drivers to a skinned file.

pub mod bake;
pub mod options;
mod plan;
pub mod run;
mod sculpts;
pub mod undo;
pub mod weights;
