//! The extensions of VRM 0.x, VRM 1.0 and VRM animations.

pub mod avatar;
pub mod links;
mod meta;
pub mod springs;
mod values;
