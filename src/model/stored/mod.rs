//! A whole character as files store it: nodes, skins, meshes in their own spaces, and animations.

mod animations;
mod avatar;
mod character;
mod corrections;
mod data;
mod human_bones;
mod meshes;
mod nodes;
mod springs;

pub use animations::*;
pub use avatar::*;
pub use character::*;
pub use corrections::*;
pub use data::*;
pub use human_bones::*;
pub use meshes::*;
pub use nodes::*;
pub use springs::*;
