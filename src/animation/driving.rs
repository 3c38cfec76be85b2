//! Evaluates drivers in a pose. docs/correct.md gives engines the same formulas.

use std::f64::consts::TAU;

use nalgebra::{Quaternion, UnitQuaternion};

use super::pose::Pose;
use crate::math::{Mat4, Transform, Vec3, invert};
use crate::model::{Drivers, Hinge, NodeId, PoseSpace, Scene, SubJoint};

/// A baked sub-joint is at most this many radians from where its driver puts it, between two keys.
const BAKED_ERROR: f64 = 0.1;
/// The whole turns by which a baked twist may differ from the one between -π and π, the likeliest first.
const WHOLE_TURNS: [f64; 5] = [0.0, 1.0, -1.0, 2.0, -2.0];

/// The rotation of one node in another's space, from their matrices.
pub fn rotation_in(base: &Mat4, joint: &Mat4) -> Option<UnitQuaternion<f64>> {
    let relative = invert(base)? * joint;
    invert(&relative).map(|_| Transform::from_matrix(&relative).rotation)
}

/// A joint that is scaled to nothing counts as not turned.
pub fn hinge_rotation(hinge: &Hinge, worlds: &[Mat4]) -> UnitQuaternion<f64> {
    let rotation = rotation_in(&worlds[hinge.base], &worlds[hinge.joint]);
    rotation.map_or(UnitQuaternion::identity(), |rotation| rotation * hinge.rest.inverse())
}

/// The rotation as a twist about the axis, from -π to π, followed by a swing, which is a rotation vector.
pub fn twist_and_swing(rotation: &UnitQuaternion<f64>, axis: &Vec3) -> (f64, Vec3) {
    let twist = 2.0 * (rotation.imag().dot(axis) * rotation.w.signum()).atan2(rotation.w.abs());
    (twist, (rotation * UnitQuaternion::from_scaled_axis(axis * -twist)).scaled_axis())
}

/// The angle that differs from `angle` by whole turns and is nearest to `near`.
pub fn wound_toward(angle: f64, near: f64) -> f64 {
    angle + ((near - angle) / TAU).round() * TAU
}

/// 1 at the centre, and less as the angle from it grows.
pub fn kernel(sharpness: f64, centre: &Quaternion<f64>, rotation: &Quaternion<f64>) -> f64 {
    (sharpness * (centre.dot(rotation).powi(2) - 1.0)).exp()
}

/// The nodes whose own transforms a hinge depends on: those from each end up to where they meet.
pub fn hinge_nodes(scene: &Scene, hinge: &Hinge) -> Vec<NodeId> {
    let (mut ends, mut nodes) = ([Some(hinge.joint), Some(hinge.base)], Vec::new());
    while ends[0] != ends[1] {
        let depths = ends.map(|end| end.map(|node| scene.nodes[node].depth));
        let deeper = &mut ends[usize::from(depths[1] > depths[0])];
        nodes.extend(*deeper);
        *deeper = deeper.and_then(|node| scene.nodes[node].parent);
    }
    nodes
}

/// Sets the sub-joints and shapes whose joints the pose moves. The others stay as the file stores them.
pub fn drive(drivers: &Drivers, scene: &Scene, pose: &mut Pose) {
    drive_wound(drivers, scene, pose, None);
}

/// A pose cannot tell a twist of 200° from one of -160°. `twists` settles that with a rough angle for each follow of
/// each sub-joint. Without it, a sub-joint that a baked track has placed keeps that track's side.
pub fn drive_wound(drivers: &Drivers, scene: &Scene, pose: &mut Pose, twists: Option<&[Vec<f64>]>) {
    if drivers.is_empty() {
        return;
    }
    let worlds = pose.worlds(scene);
    let is_moved =
        |pose: &Pose, hinge: &Hinge| hinge_nodes(scene, hinge).iter().any(|node| pose.transforms.contains_key(node));
    for (index, sub_joint) in drivers.sub_joints.iter().enumerate() {
        if sub_joint.follows.iter().any(|follow| is_moved(pose, &follow.hinge)) {
            let transform = match twists {
                Some(twists) => {
                    placed(sub_joint, scene, &worlds, |follow, own| wound_toward(own, twists[index][follow]))
                }
                None => placed_like(pose.transforms.get(&sub_joint.node), sub_joint, scene, &worlds),
            };
            pose.transforms.insert(sub_joint.node, transform);
        }
    }
    for space in &drivers.spaces {
        if is_moved(pose, &space.hinge) {
            set_weights(drivers, space, &worlds, pose);
        }
    }
}

fn placed_like(baked: Option<&Transform>, sub_joint: &SubJoint, scene: &Scene, worlds: &[Mat4]) -> Transform {
    let wound = |turns: f64, which: usize| {
        placed(sub_joint, scene, worlds, |follow, own| if follow == which { own + turns * TAU } else { own })
    };
    let mut choices =
        WHOLE_TURNS.iter().flat_map(|&turns| (0..sub_joint.follows.len()).map(move |at| wound(turns, at)));
    let alike = baked.and_then(|baked| choices.find(|own| own.rotation.angle_to(&baked.rotation) < BAKED_ERROR));
    alike.unwrap_or_else(|| wound(0.0, 0))
}

/// `wind` takes a follow's index and its twist between -π and π, and adds any whole turns.
fn placed(sub_joint: &SubJoint, scene: &Scene, worlds: &[Mat4], wind: impl Fn(usize, f64) -> f64) -> Transform {
    let (mut twist, mut swing, mut transform) = (0.0, Vec3::zeros(), scene.nodes[sub_joint.node].transform);
    for (index, follow) in sub_joint.follows.iter().enumerate() {
        let (own_twist, own_swing) = twist_and_swing(&hinge_rotation(&follow.hinge, worlds), &sub_joint.axis);
        twist += wind(index, own_twist) * follow.twist;
        swing += own_swing * follow.swing;
        transform.translation += own_swing.cross(&sub_joint.axis) * follow.shift;
    }
    let rotation = UnitQuaternion::from_scaled_axis(swing) * UnitQuaternion::from_scaled_axis(sub_joint.axis * twist);
    Transform { rotation, ..transform }
}

fn set_weights(drivers: &Drivers, space: &PoseSpace, worlds: &[Mat4], pose: &mut Pose) {
    let rotation = hinge_rotation(&space.hinge, worlds);
    let kernels: Vec<f64> = space.centres.iter().map(|centre| kernel(space.sharpness, centre, &rotation)).collect();
    for shape in &space.shapes {
        let sum: f64 = shape.coefficients.iter().zip(&kernels).map(|(coefficient, kernel)| coefficient * kernel).sum();
        for (&node, slots) in &drivers.slots {
            if let Some(slot) = slots.names.iter().position(|name| *name == shape.name) {
                let weights = pose.morph_weights.entry(node).or_default();
                weights.extend(slots.stored_weights.iter().skip(weights.len()));
                weights[slot] = sum.max(shape.range[0]).min(shape.range[1]);
            }
        }
    }
}
