//! From bytes to the model and back.

pub mod bvh;
#[cfg(feature = "fbx")]
pub mod fbx;
pub mod fbx_writer;
pub mod foreign;
pub mod gltf;
pub mod import;
pub mod lattice;
pub mod obj;
pub mod ply;
pub mod side_files;
pub mod signature;
pub mod stl;
pub mod tables;
