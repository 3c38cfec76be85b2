//! Chains of joints that swing at run time, as VRM describes them.

use crate::math::{Vec3, apply, direction, invert, origin_of};
use crate::model::ids::NodeId;
use crate::model::scene::Scene;

/// In metres: how far VRM 0.x takes a joint with nothing below it to reach on. In VRM 1.0 such a joint only ends a bone.
const LAST_BONE: f64 = 0.07;

/// Joints that swing under one set of colliders. Lengths are in metres, and nodes go by their numbers.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// Its name, which may be empty.
    pub name: String,
    /// Parents come first.
    pub joints: Vec<SpringJoint>,
    /// The node in whose space the swing is computed, if that is not the world.
    pub centre: Option<usize>,
    /// What its joints cannot pass through.
    pub colliders: Vec<Collider>,
}

impl Spring {
    /// Each joint that swings, with its bone's end in its own space. That is the next joint, if it is below.
    pub(crate) fn bones(&self, scene: &Scene, swings_last: bool) -> Vec<(&SpringJoint, Vec3)> {
        let end = |place: usize, own: &SpringJoint| {
            let node = &scene.nodes[own.node];
            let is_below =
                |next: &&SpringJoint| scene.ancestors(NodeId::new(next.node)).any(|above| above.index() == own.node);
            match self.joints.get(place + 1).filter(is_below) {
                Some(next) => Some(apply(&invert(&node.world)?, &origin_of(&scene.nodes[next.node].world))),
                None => swings_last.then(|| direction(node.transform.translation) * LAST_BONE),
            }
        };
        let bones = self.joints.iter().enumerate().filter_map(|(place, own)| Some((own, end(place, own)?)));
        bones.filter(|(_, end)| *end != Vec3::zeros()).collect()
    }
}

/// One joint of a [`Spring`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SpringJoint {
    /// The joint's node.
    pub node: usize,
    /// The radius that it collides with.
    pub radius: f64,
    /// How strongly it returns to its rest.
    pub stiffness: f64,
    /// The share of its speed that it loses in a step, from 0 to 1.
    pub drag: f64,
    /// The pull on it, in the world.
    pub gravity: [f64; 3],
}

/// A sphere or a capsule that follows a node.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// The node.
    pub node: usize,
    /// The centres of its two ends, in the node's space. A sphere's are the same.
    pub ends: [[f64; 3]; 2],
    /// Its radius.
    pub radius: f64,
}
