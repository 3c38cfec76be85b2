//! Bends meshes into a pose for good, with their normals and morph targets.

use super::morphs::own_mesh;
use super::vertices::{VertexMotion, move_vertices};
use crate::math::{Mat4, invert};
use crate::model::{Character, Geometry, NodeId};
use crate::support::error::Checked;

/// `motion_of` gives the motion in the world of each of the geometry's vertices.
pub fn bend(character: &mut Character, geometry: &Geometry, motion_of: impl Fn(usize) -> Mat4) -> Checked<()> {
    for (instance, ranges) in geometry.instances.iter().zip(&geometry.primitives) {
        let Some(mesh) = own_mesh(character, instance.node) else { continue };
        let to_mesh = invert(&instance.to_world).unwrap_or_else(Mat4::identity);
        let matrix =
            |primitive: usize, vertex: usize| to_mesh * motion_of(ranges[primitive].start + vertex) * instance.to_world;
        move_vertices(&mut character.meshes[mesh], &VertexMotion { matrix: &matrix, flips: false })?;
    }
    Ok(())
}

/// Transforms the vertices of a node's mesh in its own space, each by the matrix for its primitive and its place there.
/// `flips` reverses the winding.
pub fn bake(
    character: &mut Character,
    node: NodeId,
    matrix: &dyn Fn(usize, usize) -> Mat4,
    flips: bool,
) -> Checked<()> {
    let Some(mesh) = own_mesh(character, node) else { return Ok(()) };
    move_vertices(&mut character.meshes[mesh], &VertexMotion { matrix, flips })
}
