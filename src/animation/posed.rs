//! Where a pose puts a character's vertices: morph targets first, then skinning.

use std::collections::HashMap;

use rayon::prelude::*;

use super::deformer::{Deformer, Skinning};
use super::pose::Pose;
use crate::math::{Mat4, Vec3, apply, invert};
use crate::model::{CharacterView, Instance, NodeId};
use crate::support::error::Checked;

pub struct Posed<'a> {
    character: &'a CharacterView,
    pose: &'a Pose,
    skinning: Skinning,
    /// For each node.
    pub worlds: Vec<Mat4>,
}

impl<'a> Posed<'a> {
    pub fn new(character: &'a CharacterView, pose: &'a Pose, skinning: Skinning) -> Self {
        Self { character, pose, skinning, worlds: pose.worlds(&character.scene) }
    }

    /// From each joint's space to the world.
    pub fn joints(&self) -> Vec<Mat4> {
        self.character.skeleton.nodes().map(|node| self.worlds[node]).collect()
    }

    /// The pose's weights for the submesh's targets, or else the stored ones.
    pub fn morph_weights(&self, submesh: usize) -> Vec<f64> {
        let stored = || self.character.morphs[submesh].iter().map(|target| target.weight).collect();
        self.pose.morph_weights.get(&self.character.geometry.instances[submesh].node).cloned().unwrap_or_else(stored)
    }

    /// `None` for a mesh without a skin. Each mesh has its own skin's matrices, which may differ from another's.
    pub fn deformer(&self, submesh: usize) -> Checked<Option<Deformer>> {
        let (instance, skeleton) = (&self.character.geometry.instances[submesh], &self.character.skeleton);
        let Some(skin) = instance.skin.map(|skin| &self.character.scene.skins[skin]) else { return Ok(None) };
        let inverses: HashMap<NodeId, Mat4> = skin.joints.iter().copied().zip(skin.inverse_binds.clone()?).collect();
        let to_mesh = to_own_space(instance);
        let motion =
            |node| inverses.get(&node).map_or(Mat4::identity(), |inverse| self.worlds[node] * inverse * to_mesh);
        let binds = skeleton.joints.iter().map(|joint| joint.bind);
        let moves = skeleton.nodes().map(motion).collect();
        Ok(Some(match self.pose.dual_shares.as_slice() {
            [] => Deformer::new(moves, binds, self.skinning),
            shares => Deformer::mixed(moves, binds, shares.to_vec()),
        }))
    }

    pub fn positions(&self) -> Checked<Vec<Vec3>> {
        let CharacterView { geometry, weights, morphs, .. } = self.character;
        let mut positions = geometry.mesh.positions.clone();
        for (index, (instance, submesh)) in geometry.instances.iter().zip(&geometry.mesh.submeshes).enumerate() {
            for (target, weight) in morphs[index].iter().zip(self.morph_weights(index)).filter(|entry| entry.1 != 0.0) {
                target.offsets.iter().for_each(|&(vertex, offset)| positions[vertex] += offset * weight);
            }
            let (deformer, whole) = (self.deformer(index)?, self.worlds[instance.node] * to_own_space(instance));
            let own = positions[submesh.vertices.clone()].par_iter_mut().zip(submesh.vertices.clone());
            own.with_min_len(2048).for_each(|(position, vertex)| {
                *position = match &deformer {
                    Some(deformer) => deformer.point(position, weights.row(vertex)),
                    None => apply(&whole, position),
                };
            });
        }
        Ok(positions)
    }
}

fn to_own_space(instance: &Instance) -> Mat4 {
    invert(&instance.to_world).unwrap_or_else(Mat4::identity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::sampling::sample_clip;
    use crate::model::{Clip, MorphTarget, Property, Track, VertexId, samples};

    #[test]
    fn a_clip_morphs_and_then_moves_turns_and_scales_the_vertices() {
        let mut arm = samples::arm();
        let tip = (0..arm.positions().len()).find(|&vertex| arm.positions()[vertex].y > 2.19).unwrap();
        arm.morphs[0].push(MorphTarget { offsets: vec![(VertexId::new(tip), Vec3::y() * 0.6)], ..Default::default() });
        let (fore, mesh) = (arm.skeleton.node(1), arm.geometry.instances[0].node);
        let half_turn_about_z = nalgebra::UnitQuaternion::from_scaled_axis(Vec3::z() * 179.999_999f64.to_radians());
        let track = |node, property, values: &[f64]| Track::linear(node, property, vec![0.0, 2.0], values.to_vec());
        let tracks = vec![
            Track::of_rotations(fore, [(0.0, Default::default()), (2.0, half_turn_about_z)]),
            track(fore, Property::Translation, &[0.0, 1.0, 0.0, 0.0, 1.0, 4.0]),
            track(fore, Property::Scale, &[1.0, 1.0, 1.0, 3.0, 3.0, 3.0]),
            track(mesh, Property::MorphWeights, &[0.0, 1.0]),
        ];
        let pose = sample_clip(&Clip { name: String::new(), tracks }, &arm.scene, 1.0);
        for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
            let posed = Posed::new(&arm, &pose, skinning).positions().unwrap();
            // 1.2 above the elbow, 0.3 more by the morph, doubled, and laid along -X.
            assert!((posed[tip] - Vec3::new(-3.0, 1.0, 2.0)).norm() < 1e-6, "{:?}", posed[tip]);
        }
    }
}
