//! Measurements of each joint against the mesh, made before anything is decided about it.

mod aim;
mod enclosure;
mod measures;
mod reaim;
mod territory;

pub use enclosure::{Enclosure, SURROUNDS};
pub use measures::{FAR_OUTSIDE, LEAF_SHARE, MOST_COMPARED, NEAR_SKIN, Survey};
pub use territory::Territory;
