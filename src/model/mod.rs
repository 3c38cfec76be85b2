//! A character as plain data. Nothing here knows a file format.

mod appearance;
mod clip;
mod drivers;
mod gather;
mod geometry;
mod ids;
mod lattice;
mod layout;
mod mesh;
mod morph;
mod new_morph;
#[cfg(test)]
pub mod samples;
mod scene;
mod skeleton;
mod stored;
mod stored_skeleton;
mod surgery;
mod view;
mod weights;

pub use appearance::*;
pub use clip::*;
pub use drivers::*;
pub use gather::*;
pub use geometry::*;
pub use ids::*;
pub use lattice::*;
pub use layout::*;
pub use mesh::*;
pub use morph::*;
pub use new_morph::*;
pub use scene::*;
pub use skeleton::*;
pub use stored::*;
pub use surgery::*;
pub use view::*;
pub use weights::*;
