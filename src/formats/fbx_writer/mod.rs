//! Writes binary FBX 7.4, in centimetres with Y up: the units and axes that Unity, Unreal and Maya take without a scale
//! or a turn on the root.

mod container;
mod euler;
mod file;
mod materials;
mod meshes;
mod nodes;
mod objects;
mod shapes;
mod skins;
mod takes;

pub use file::write;
