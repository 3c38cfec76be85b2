//! The springs, each joint with the end of it that swings.

use serde_json::{Value, json};

use super::poses::Poses;
use crate::math::{apply, invert, origin_of};
use crate::model::{Collider, NodeId, Scene, Spring, SpringJoint};

pub fn spring_data(springs: &[Spring], scene: &Scene, poses: &Poses) -> Value {
    let place_of = |node: usize| poses.place_of(NodeId::new(node));
    let joint = |pair: &[SpringJoint]| {
        let (own, [node, next]) = (&pair[0], [0, 1].map(|at| NodeId::new(pair[at].node)));
        scene.ancestors(next).find(|&above| above == node)?;
        let tail = apply(&invert(&scene.nodes[node].world)?, &origin_of(&scene.nodes[next].world));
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
        json!({
            "joints": spring.joints.windows(2).filter_map(joint).collect::<Value>(),
            "centre": spring.centre.map(place_of),
            "colliders": spring.colliders.iter().map(collider).collect::<Value>(),
        })
    };
    springs.iter().map(data).collect()
}
