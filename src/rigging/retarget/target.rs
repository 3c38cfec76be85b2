//! One skeleton of the file that is to be animated, with its meshes.

use crate::anatomy::body::Body;
use crate::animation::deformer::Skinning;
use crate::animation::pose::Pose;
use crate::animation::posed::Posed;
use crate::math::{Aabb, Vec3, origin_of};
use crate::model::{CharacterView, Geometry, Instance, Submesh};
use crate::support::error::Checked;

/// A mesh covers the joints that are within this share of its diagonal of its box.
const MESH_MARGIN: f64 = 0.1;
/// A joint moves a mesh visibly if it has more than this weight in a vertex.
const VISIBLE_WEIGHT: f32 = 0.1;

pub struct Target {
    pub character: CharacterView,
    /// Its vertices in the stored pose, which stands on the floor.
    pub stored: Vec<Vec3>,
    /// The rigid meshes that hang from its joints, each with its joint and its vertices in the bind pose.
    pub props: Vec<(usize, Vec<Vec3>)>,
    pub(super) bounds: Aabb,
    /// For each joint, whether something visible follows it.
    pub is_needed: Vec<bool>,
}

impl Target {
    pub fn new(character: CharacterView, props: &Geometry) -> Checked<Self> {
        let stored = Posed::new(&character, &Pose::default(), Skinning::Linear).positions()?;
        let mut is_needed: Vec<bool> = character.skeleton.joints.iter().map(|joint| joint.holds_prop).collect();
        for influence in (0..stored.len()).flat_map(|vertex| character.weights.row(vertex)) {
            is_needed[influence.joint] |= influence.weight > VISIBLE_WEIGHT;
        }
        let held = |(instance, submesh): (&Instance, &Submesh)| {
            let joint = character.skeleton.nodes().position(|node| instance.holder == Some(node))?;
            Some((joint, props.mesh.positions[submesh.vertices.clone()].to_vec()))
        };
        let props = props.instances.iter().zip(&props.mesh.submeshes).filter_map(held).collect();
        Ok(Self { bounds: Aabb::around(&stored), character, stored, props, is_needed })
    }

    /// Whether its meshes reach from its feet to its head, unlike a shirt on a copy of the whole skeleton.
    pub fn covers_its_skeleton(&self) -> bool {
        let body = Body::as_named(&self.character.skeleton);
        let mut ends = body.legs.iter().map(|leg| leg.end.unwrap_or(leg.lower)).chain(body.head);
        ends.all(|joint| self.covers(&self.stored_joint(joint)))
    }

    pub(super) fn covers(&self, point: &Vec3) -> bool {
        !self.stored.is_empty() && self.bounds.grown(MESH_MARGIN * self.bounds.diagonal()).contains(point)
    }

    /// Where a joint is in the stored pose.
    pub(super) fn stored_joint(&self, joint: usize) -> Vec3 {
        origin_of(&self.character.scene.nodes[self.character.skeleton.node(joint)].world)
    }
}
