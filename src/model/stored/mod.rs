//! A whole character as files store it: nodes, skins, meshes in their own spaces, and animations.

mod animations;
mod character;
mod corrections;
mod data;
mod meshes;
mod nodes;
mod springs;

pub use animations::*;
pub use character::*;
pub use corrections::*;
pub use data::*;
pub use meshes::*;
pub use nodes::*;
pub use springs::*;
