//! From a file to a character, whose bulk data stays in the file until it is needed.

mod animations;
pub mod character;
pub mod corrections;
pub mod drivers;
mod materials;
pub mod meshes;
mod nodes;
mod skins;
mod vrm;
pub mod vrm_flaws;
