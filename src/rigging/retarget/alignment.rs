//! The turns that bring one humanoid's limbs from its rest pose into another's.

use super::figure::Figure;
use crate::anatomy::body::{BodyPlan, LimbChain, LimbKind, Side};
use crate::math::{Quat, Vec3, angle_about, direction, ramp, slerp, swing};

/// A limb that is bent by less than this sine (15°) has its hinge where a T-pose has it.
const STRAIGHT_LIMB: f64 = 0.26;
/// A limb that is bent by more than this sine (35°) shows its hinge itself.
const BENT_LIMB: f64 = 0.57;
/// Two hands that differ by less than this many radians (12°) differ in build, and not in pose.
const SAME_HAND_POSE: f64 = 0.21;
/// Two hands that differ by more than this many radians (24°) are brought into line in full.
const OTHER_HAND_POSE: f64 = 0.42;
/// Each bone of a T-pose is within this many radians (12°) of level or of plumb.
const T_POSE_SLACK: f64 = 0.21;

/// Where a limb points in a T-pose, and the axis about which it bends from there.
pub(super) fn t_pose(limb: &LimbChain) -> (Vec3, Vec3) {
    let outward = if limb.side == Side::Left { 1.0 } else { -1.0 };
    if limb.kind == LimbKind::Leg { (-Vec3::y(), Vec3::x()) } else { (Vec3::x() * outward, Vec3::y() * -outward) }
}

/// The turns that take the upper and the lower bone from a T-pose to the rest pose.
pub fn from_t_pose(figure: &Figure, limb: &LimbChain) -> [Quat; 2] {
    let (way, hinge) = t_pose(limb);
    let bones = figure.bones(limb);
    let (upper, lower) = (direction(bones[0]), direction(bones[1]));
    let (swung, bend) = (swing(&way, &upper), upper.cross(&lower));
    let roll = angle_about(&upper, &(swung * hinge), &bend) * ramp(bend.norm(), STRAIGHT_LIMB, BENT_LIMB);
    let turn = Quat::from_scaled_axis(upper * roll) * swung;
    [turn, swing(&upper, &lower) * turn]
}

/// The axis about which the knee or elbow bends, at rest.
pub fn hinge(figure: &Figure, limb: &LimbChain) -> Vec3 {
    let bones = figure.bones(limb);
    let bend = direction(bones[0]).cross(&direction(bones[1..].iter().sum()));
    match bend.try_normalize(0.05) {
        Some(axis) if figure.body.plan != BodyPlan::Humanoid => axis,
        _ => from_t_pose(figure, limb)[0] * t_pose(limb).1,
    }
}

/// For the upper bone, the lower bone and the hand or foot. Feet are flat in any stance, so they stay.
pub fn limb((target, own): (&Figure, &LimbChain), (source, other): (&Figure, &LimbChain)) -> [Quat; 3] {
    let (from, to) = (from_t_pose(target, own), from_t_pose(source, other));
    let [upper, lower] = [0, 1].map(|bone| to[bone] * from[bone].inverse());
    if own.kind == LimbKind::Leg {
        return [upper, lower, Quat::identity()];
    }
    let as_forearm = if_posed_otherwise(Quat::identity(), lower);
    let by_palms = palm(target, own).zip(palm(source, other)).map(|(from, to)| to * from.inverse());
    [upper, lower, by_palms.map_or(as_forearm, |turn| if_posed_otherwise(as_forearm, turn))]
}

/// `measured`, unless it is so near to `usual` that the hands' build explains the difference.
fn if_posed_otherwise(usual: Quat, measured: Quat) -> Quat {
    slerp(&usual, &measured, ramp(usual.angle_to(&measured), SAME_HAND_POSE, OTHER_HAND_POSE))
}

/// Whether it rests in the T-pose that VRM prescribes. Between two such figures, rotations carry over as they are.
pub fn has_vrm_t_pose(figure: &Figure) -> bool {
    let is_straight =
        |limb: &LimbChain| figure.bones(limb).iter().all(|bone| bone.angle(&t_pose(limb).0) < T_POSE_SLACK);
    figure.is_vrm && figure.body.limbs().all(is_straight)
}

/// Axes along the hand and across its knuckles, if it has enough fingers to show them.
fn palm(figure: &Figure, arm: &LimbChain) -> Option<Quat> {
    let fingers = &arm.digits[usize::from(arm.has_thumb)..];
    let [first, .., last] = fingers else { return None };
    let knuckles = fingers.iter().map(|finger| figure.rest[finger[0]]).sum::<Vec3>() / fingers.len() as f64;
    let (along, across) = (knuckles - figure.rest[arm.end?], figure.rest[first[0]] - figure.rest[last[0]]);
    (arm.has_thumb && direction(along).cross(&direction(across)).norm() > 0.5)
        .then(|| Quat::face_towards(&along, &across))
}
