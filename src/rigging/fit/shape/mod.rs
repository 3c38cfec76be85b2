//! What a mesh's shape says before any body plan is tried: its mirror plane, its volume and its extremities.

mod curve;
mod grid;
mod medial;
mod mirror;
mod numbers;
mod solid;
mod surface;
mod view;

pub use curve::Curve;
pub use medial::{Extremity, extremities};
pub use mirror::{Mirror, mirror_plane};
pub use numbers::{across, cheapest, mean, mirrored, steps};
pub use solid::Solid;
pub use surface::{Level, Surface};
pub use view::{MIRRORED, View};
