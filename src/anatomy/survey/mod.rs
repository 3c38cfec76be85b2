//! Measurements of each joint against the mesh, made before anything is decided about it.

mod aim;
mod enclosure;
mod measures;
mod reaim;
mod territory;

pub use enclosure::{Enclosure, SURROUNDS};
pub use measures::{LEAF_SHARE, Survey};
pub use territory::{Claim, Territory};
