//! The springs, each joint with the end of it that swings.

use serde_json::{Value, json};

use super::poses::Poses;
use crate::math::{apply, direction, invert, origin_of};
use crate::model::{Character, Collider, NodeId, Scene, Spring, SpringJoint, VrmKind};

/// In metres: how far VRM 0.x takes a joint with nothing below it to reach on. In VRM 1.0 such a joint only ends a bone.
const LAST_BONE: f64 = 0.07;

pub fn spring_data(character: &Character, scene: &Scene, poses: &Poses) -> Value {
    let swings_last = character.avatar.as_ref().is_some_and(|avatar| avatar.kind == VrmKind::Zero);
    let place_of = |node: usize| poses.place_of(NodeId::new(node));
    let joint = |own: &SpringJoint, next: Option<&SpringJoint>| {
        let node = &scene.nodes[own.node];
        let is_below =
            |next: &&SpringJoint| scene.ancestors(NodeId::new(next.node)).any(|above| above.index() == own.node);
        let tail = match next.filter(is_below) {
            Some(next) => apply(&invert(&node.world)?, &origin_of(&scene.nodes[next.node].world)),
            None => swings_last.then(|| direction(node.transform.translation) * LAST_BONE)?,
        };
        Some(json!({
            "node": place_of(own.node),
            "tail": tail.as_slice(),
            "radius": own.radius,
            "stiffness": own.stiffness,
            "drag": own.drag,
            "gravity": own.gravity,
        }))
    };
    let collider = |own: &Collider| json!({"node": place_of(own.node), "ends": own.ends, "radius": own.radius});
    let data = |spring: &Spring| {
        let joints =
            spring.joints.iter().enumerate().filter_map(|(place, own)| joint(own, spring.joints.get(place + 1)));
        json!({
            "joints": joints.collect::<Value>(),
            "centre": spring.centre.map(place_of),
            "colliders": spring.colliders.iter().map(collider).collect::<Value>(),
        })
    };
    character.springs.iter().map(data).collect()
}
