//! What the readers of FBX, OBJ, STL and PLY share. Each fills a [`Draft`], which becomes a `Character`.

mod character;
mod context;
mod draft;
mod losses;
mod mesh;
mod numbers;
mod part;
mod paths;
mod pixels;
mod polygons;
mod tangents;
mod textures;

pub use character::character_of;
pub use context::{Context, EXPORT_AGAIN};
pub use draft::Draft;
pub use mesh::DraftMesh;
pub use numbers::number;
pub use part::{Part, linear_colours, look_of, picked, split_vertices, unit};
pub use polygons::Triangulator;
pub use textures::{ImageFile, Textures};
#[cfg(feature = "fbx")]
pub use {draft::DraftSkin, mesh::DraftMorph};
