//! FBX, binary and text, through `ufbx`, in metres with Y up.

mod clips;
mod displacement;
mod load;
mod losses;
mod materials;
mod meshes;
mod morphs;
mod nodes;
mod scene;
mod skins;
mod visibility;

pub use scene::read;
