//! Chains of joints for what hangs, and their springs.

pub mod bake;
mod marked;
pub mod options;
pub mod run;
