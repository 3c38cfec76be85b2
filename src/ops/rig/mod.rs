//! From an asset with bare meshes to one with a fitted skeleton and weights.

mod binding;
mod fitting;
pub mod markers;
pub mod options;
mod replacing;
pub mod report;
mod reshape;
pub mod run;
mod template;
