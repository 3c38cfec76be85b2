//! From an asset with bare meshes to one with a fitted skeleton and weights.

mod avatar;
mod binding;
mod fitting;
mod heirlooms;
pub mod markers;
pub mod options;
pub mod record;
pub mod replacing;
pub mod report;
mod reshape;
pub mod run;
mod template;
