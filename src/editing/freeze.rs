//! Turns a posed character into a static model.

use std::collections::{BTreeMap, BTreeSet};

use super::hierarchy::lift_to_root;
use super::vertices::{VertexMotion, freeze_vertices};
use crate::math::{Mat4, Transform};
use crate::model::{Character, Data, Geometry, Layout, NodeId, Placement};
use crate::support::error::Checked;

/// What a pose does to one submesh.
pub struct Deformation {
    /// A matrix for each vertex, if it is skinned.
    pub matrices: Option<Vec<Mat4>>,
    /// Whether its node mirrors it, which reverses its winding.
    pub is_mirrored: bool,
    pub morph_weights: Vec<f64>,
}

/// Stores a pose in the nodes and the vertices, and removes skins, morph targets, animations and drivers.
pub fn freeze(
    character: &mut Character,
    layout: &Layout,
    geometry: &Geometry,
    transforms: &BTreeMap<NodeId, Transform>,
    deformation_of: impl Fn(usize) -> Checked<Deformation>,
) -> Checked<()> {
    let unposed = character.meshes.clone();
    transforms.iter().for_each(|(&node, transform)| character.nodes[node].placement = Placement::of(transform));
    let changed = geometry.instances.iter().enumerate();
    let changed: Vec<_> =
        changed.filter(|(_, own)| own.skin.is_some() || !unposed[own.mesh].morphs.is_empty()).collect();
    let changed_nodes: BTreeSet<NodeId> = changed.iter().map(|(_, instance)| instance.node).collect();
    // The first node to change a mesh may have it, unless one that stays as it is shows it too.
    let unchanged = layout.instances().filter(|instance| !changed_nodes.contains(&instance.node));
    let mut taken: BTreeSet<usize> = unchanged.map(|instance| instance.mesh).collect();
    let mut lifted = Vec::new();
    for (submesh, instance) in changed {
        let Deformation { matrices, is_mirrored, morph_weights } = deformation_of(submesh)?;
        let first = geometry.mesh.submeshes[submesh].vertices.start;
        let matrix = |primitive: usize, vertex: usize| match &matrices {
            Some(matrices) => matrices[geometry.primitives[submesh][primitive].start - first + vertex],
            None => Mat4::identity(),
        };
        let (mut mesh, flips) = (unposed[instance.mesh].clone(), matrices.is_some() && is_mirrored);
        freeze_vertices(&mut mesh, &VertexMotion { matrix: &matrix, flips }, &morph_weights)?;
        if taken.insert(instance.mesh) {
            character.meshes[instance.mesh] = mesh;
        } else {
            character.nodes[instance.node].mesh = Some(character.meshes.len());
            character.meshes.push(mesh);
        }
        character.nodes[instance.node].morph_weights.clear();
        lifted.extend(matrices.map(|_| instance.node));
    }
    lift_to_root(character, layout, &lifted);
    character.nodes.iter_mut().for_each(|node| node.skin = None);
    (character.skins, character.animations) = Default::default();
    (character.stored_drivers, character.correction_record) = (Data::default(), Data::default());
    Ok(())
}
