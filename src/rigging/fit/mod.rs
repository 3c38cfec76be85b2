//! Fits a skeleton to bare triangles: a network reads the shape, and geometry has the last word. `docs/rig.md`
//! describes the method.

mod appendages;
mod base;
mod confidence;
mod creature;
mod draft;
mod figure;
mod grafts;
mod guides;
mod humanoid;
mod limbs;
mod network;
mod paths;
mod pins;
mod refusal;
mod regions;
mod run;
mod shape;
mod standing;
mod template;

pub use draft::{Fitted, FittedJoint, Pin};
pub use grafts::addable_parts;
pub use guides::Guides;
pub use network::Looks;
pub use refusal::Misfit;
pub use run::fit_skeleton;
pub use template::{Overlay, overlay};
