//! What a node pose does to each mesh: its morph weights, and its joints' moves.

use std::collections::HashMap;

use super::primitive::Primitive;
use super::{Asset, Geometry, Instance, NodePose, json};
use crate::error::Checked;
use crate::geometry::{Mat4, Vec3, invert, linear_part, to_f64};

impl Asset {
    /// The pose's morph weights for the node, or else the node's own, or else its mesh's.
    pub(super) fn morph_weights(&self, instance: &Instance, pose: &NodePose) -> Vec<f64> {
        let stored = [&self.json["nodes"][instance.node], &self.json["meshes"][instance.mesh]]
            .map(|object| json::list(object, "weights"));
        let stored =
            || stored[usize::from(stored[0].is_empty())].iter().map(|weight| weight.as_f64().unwrap_or(0.0)).collect();
        pose.morph_weights.get(&instance.node).cloned().unwrap_or_else(stored)
    }

    /// The geometry's positions, in the bind pose, with the pose's morph targets applied.
    pub(crate) fn morphed_positions(&self, geometry: &Geometry, pose: &NodePose) -> Checked<Vec<Vec3>> {
        let mut positions = geometry.mesh.positions.clone();
        for (submesh, instance) in geometry.instances.iter().enumerate() {
            let weights = self.morph_weights(instance, pose);
            for (index, vertices) in geometry.blocks(submesh).filter(|_| weights.iter().any(|&weight| weight != 0.0)) {
                let offsets =
                    morph_offsets(&self.primitive(instance.mesh, index)?, "POSITION", &weights, vertices.len())?;
                positions[vertices]
                    .iter_mut()
                    .zip(offsets)
                    .for_each(|(position, offset)| *position += linear_part(&instance.to_world) * offset);
            }
        }
        Ok(positions)
    }

    /// For each joint of `nodes`, what carries the skinned instance from the world's bind pose to the pose
    /// of `worlds`. It uses the instance's own matrices, which may differ from those of other skins.
    pub(crate) fn joint_moves(
        &self,
        instance: &Instance,
        skin: usize,
        nodes: &[usize],
        worlds: &[Mat4],
    ) -> Checked<Vec<Mat4>> {
        let joints = self.skin_joints(skin)?;
        let inverses: HashMap<usize, Mat4> =
            joints.iter().copied().zip(self.inverse_binds(skin, joints.len())?).collect();
        let to_mesh = invert(&instance.to_world).unwrap_or_else(Mat4::identity);
        Ok(nodes
            .iter()
            .map(|node| inverses.get(node).map_or(Mat4::identity(), |inverse| worlds[*node] * inverse * to_mesh))
            .collect())
    }
}

/// What the weighted morph targets add to one attribute.
pub(super) fn morph_offsets(primitive: &Primitive, name: &str, weights: &[f64], count: usize) -> Checked<Vec<Vec3>> {
    let mut offsets = vec![Vec3::zeros(); count];
    for (target, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
        for (offset, delta) in
            offsets.iter_mut().zip(primitive.morph_attribute(target, name, count)?.into_iter().flatten())
        {
            *offset += to_f64(delta) * weight;
        }
    }
    Ok(offsets)
}
