//! Skeletons built in code, for tests.

use crate::math::{Mat4, Transform, Vec3};
use crate::model::{Joint, NodeId, Skeleton};

/// A name, its parent's name and a position. A `*` stands for both sides, with the position of the left.
pub type Row = (&'static str, &'static str, [f64; 3]);

pub const PERSON: &[Row] = &[
    ("Root", "", [0.0, 0.0, 0.0]),
    ("Hips", "Root", [0.0, 0.95, 0.0]),
    ("Spine", "Hips", [0.0, 1.08, 0.0]),
    ("Chest", "Spine", [0.0, 1.28, 0.0]),
    ("Neck", "Chest", [0.0, 1.5, 0.0]),
    ("Head", "Neck", [0.0, 1.6, 0.0]),
    ("*Shoulder", "Chest", [0.03, 1.44, 0.0]),
    ("*Arm", "*Shoulder", [0.18, 1.44, 0.0]),
    ("*ForeArm", "*Arm", [0.46, 1.44, -0.01]),
    ("*Hand", "*ForeArm", [0.72, 1.44, 0.0]),
    ("*Index1", "*Hand", [0.81, 1.44, 0.02]),
    ("*Index2", "*Index1", [0.85, 1.44, 0.02]),
    ("*Little1", "*Hand", [0.8, 1.44, -0.03]),
    ("*Little2", "*Little1", [0.83, 1.44, -0.03]),
    ("*Thumb1", "*Hand", [0.75, 1.43, 0.03]),
    ("*Thumb2", "*Thumb1", [0.78, 1.42, 0.06]),
    ("*UpLeg", "Hips", [0.1, 0.92, 0.0]),
    ("*Leg", "*UpLeg", [0.1, 0.5, 0.01]),
    ("*Foot", "*Leg", [0.1, 0.08, 0.0]),
    ("*Toe", "*Foot", [0.1, 0.02, 0.13]),
];

pub const DOG: &[Row] = &[
    ("Hips", "", [0.0, 0.6, -0.3]),
    ("Spine", "Hips", [0.0, 0.62, 0.0]),
    ("Chest", "Spine", [0.0, 0.62, 0.3]),
    ("Neck", "Chest", [0.0, 0.68, 0.4]),
    ("Head", "Neck", [0.0, 0.8, 0.52]),
    ("Tail1", "Hips", [0.0, 0.62, -0.38]),
    ("Tail2", "Tail1", [0.0, 0.6, -0.55]),
    ("*Front1", "Chest", [0.1, 0.55, 0.3]),
    ("*Front2", "*Front1", [0.1, 0.3, 0.27]),
    ("*Front3", "*Front2", [0.1, 0.04, 0.3]),
    ("*Hind1", "Hips", [0.1, 0.56, -0.3]),
    ("*Hind2", "*Hind1", [0.1, 0.37, -0.22]),
    ("*Hind3", "*Hind2", [0.1, 0.2, -0.36]),
    ("*Hind4", "*Hind3", [0.1, 0.04, -0.33]),
];

/// The joints' axes are the world's, before `placement`. Each joint's node has its own index.
pub fn skeleton(rows: &[Row], placement: &Mat4) -> Skeleton {
    let sided = |&(name, parent, [x, y, z]): &Row| {
        let sides = [("Left", 1.0), ("Right", -1.0)].into_iter().take(1 + usize::from(name.contains('*')));
        sides.map(move |(side, sign)| (name.replace('*', side), parent.replace('*', side), Vec3::new(x * sign, y, z)))
    };
    let rows: Vec<(String, String, Vec3)> = rows.iter().flat_map(sided).collect();
    let below = |name: &str| rows.iter().rev().filter(|row| row.1 == name).collect::<Vec<_>>();
    let mut joints: Vec<Joint> = Vec::new();
    let mut pending = below("");
    while let Some((name, parent, at)) = pending.pop() {
        let parent = joints.iter().position(|joint| &joint.name == parent);
        let bind = placement * Mat4::new_translation(at);
        let local = parent.map_or(bind, |parent| joints[parent].bind.try_inverse().unwrap() * bind);
        let (node, rest) = (NodeId::new(joints.len()), Transform::from_matrix(&local));
        joints.push(Joint {
            name: name.clone(),
            parent,
            node,
            rest,
            bind,
            tip: None,
            humanoid: None,
            holds_prop: false,
            has_placeholder_bind: false,
            is_constrained: false,
            is_spring: false,
        });
        pending.extend(below(name));
    }
    Skeleton::new(joints)
}

pub fn renamed(skeleton: &Skeleton, name: impl Fn(&str) -> String) -> Skeleton {
    Skeleton::new(skeleton.joints.iter().map(|joint| Joint { name: name(&joint.name), ..joint.clone() }).collect())
}
