//! Stores a character in a document: as a patch on the one that it was read from, or in an empty one.

mod animations;
mod copied_vertices;
pub mod decompress;
mod drivers;
mod materials;
mod meshes;
mod morphs;
mod nodes;
pub mod patch;
mod recycle;
mod skins;
mod vrm;
mod weight_attributes;
mod weights;
