//! The springs, each joint with the end of it that swings.

use serde_json::{Value, json};

use super::poses::Poses;
use crate::math::Vec3;
use crate::model::{Character, Collider, NodeId, Scene, Spring, SpringJoint};

pub fn spring_data(character: &Character, scene: &Scene, poses: &Poses) -> Value {
    let place_of = |node: usize| poses.place_of(NodeId::new(node));
    let joint = |(own, tail): (&SpringJoint, Vec3)| {
        json!({
            "node": place_of(own.node),
            "tail": tail.as_slice(),
            "radius": own.radius,
            "stiffness": own.stiffness,
            "drag": own.drag,
            "gravity": own.gravity,
        })
    };
    let collider = |own: &Collider| json!({"node": place_of(own.node), "ends": own.ends, "radius": own.radius});
    let data = |spring: &Spring| {
        let joints = spring.bones(scene, character.is_vrm_zero()).into_iter().map(joint);
        json!({
            "joints": joints.collect::<Value>(),
            "centre": spring.centre.map(place_of),
            "colliders": spring.colliders.iter().map(collider).collect::<Value>(),
        })
    };
    character.springs.iter().map(data).collect()
}
