//! Wavefront OBJ with its MTL.
//!
//! The parsing is our own, since libraries misread what exporters write. ufbx ends a name at `#`, joins a comment that
//! ends in a backslash to the next line, and gives each group a copy of all vertices. tobj takes neither decimal commas
//! nor keywords in another case, and its errors name no line.

mod geometry;
mod library;
mod material;
mod meshes;
mod names;
mod statements;

use super::import::{Context, Draft};
use crate::support::error::Checked;
use crate::support::text;

pub fn read(bytes: &[u8], context: &mut Context) -> Checked<Draft> {
    let text = text::decode(bytes);
    let geometry = geometry::parse(&text, bytes, context)?;
    let (materials, material_of_name) = library::materials(&geometry, context)?;
    Ok(Draft::of_meshes(meshes::meshes(&geometry, &material_of_name, &context.stem), materials))
}
