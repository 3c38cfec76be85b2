//! The main job: from an asset with meshes and a skeleton to a skinned asset.

pub mod holds;
pub mod options;
pub mod plan;
pub mod report;
pub mod reporter;
pub mod run;
