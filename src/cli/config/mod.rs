//! Settings that both flags and `autorig.toml` give.

pub mod avatar;
pub mod baseline;
pub mod bind;
pub mod chains;
pub mod check;
pub mod edits;
pub mod file;
pub mod precedence;

pub mod rig;
pub mod selection;
