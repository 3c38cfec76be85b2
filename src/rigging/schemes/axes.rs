//! The local axes that each scheme gives a humanoid's joints. They are stated for a T-pose, and turned back to the
//! pose that the mesh has.

use nalgebra::Matrix3;

use crate::anatomy::body::Side;
use crate::anatomy::naming::{NameScheme, finger_of};
use crate::math::{Vec3, linear_part, perpendicular};
use crate::rigging::fit::{Fitted, FittedJoint};
use crate::rigging::stance::{Stance, stance_motions};

/// The directions that a convention speaks of, for one joint in the pose that it has.
struct Bearings {
    along: Vec3,
    /// Where the bone's end goes when the joint flexes.
    flexion: Vec3,
    /// Where its hand's palm faces, for a hand or a finger.
    palm: Vec3,
    /// What points up and forward once the body is in a T.
    up: Vec3,
    forward: Vec3,
}

/// For each joint, its axes in the world, as columns.
pub fn axes_in(scheme: NameScheme, fitted: &Fitted) -> Vec<Matrix3<f64>> {
    let own = |(joint, to_t): (&FittedJoint, _)| {
        let (plain, body) = (joint.axes(), linear_part(&to_t).transpose() * fitted.axes);
        let hand = fitted.find(joint.side, "Hand").map_or(plain, |hand| fitted.joints[hand].axes());
        let [along, flexion, palm, up, forward] =
            [plain.column(1), plain.column(2), hand.column(2), body.column(1), body.column(2)]
                .map(|axis| axis.into_owned());
        let bearings = Bearings { along, flexion, palm, up, forward };
        let chosen = match scheme {
            NameScheme::Humanoid => None,
            NameScheme::Mixamo => mixamo(&joint.part, &bearings),
            NameScheme::Unreal => unreal(&joint.part, joint.side, &bearings),
            NameScheme::Rigify => rigify(&joint.part, &bearings),
        };
        chosen.unwrap_or(plain)
    };
    fitted.joints.iter().zip(stance_motions(fitted, Stance::T)).map(own).collect()
}

fn mixamo(part: &str, of: &Bearings) -> Option<Matrix3<f64>> {
    let (y, z) = match part {
        "Hips" | "Neck" | "Head" | "Eye" | "Jaw" => (of.up, of.forward),
        "Spine" | "Chest" | "UpperChest" | "UpperLeg" | "LowerLeg" => (of.along, of.forward),
        "Shoulder" | "UpperArm" | "LowerArm" => (of.along, -of.up),
        "Foot" | "Toes" => (of.along, of.up),
        "Hand" => (of.along, of.palm),
        _ => finger_of(part).map(|_| (of.along, of.palm))?,
    };
    Some(with_y_and_z(y, z))
}

/// The right side is the left's mirror image with all three axes reversed, so that equal angles move both alike.
fn unreal(part: &str, side: Option<Side>, of: &Bearings) -> Option<Matrix3<f64>> {
    let (x, y) = match part {
        "Hips" | "Head" | "Foot" => (of.up, -of.forward),
        "Spine" | "Chest" | "UpperChest" | "Neck" | "Shoulder" | "UpperArm" | "LowerArm" => (of.along, -of.forward),
        "UpperLeg" | "LowerLeg" => (-of.along, -of.forward),
        "Toes" => (of.forward, of.up),
        "Hand" => (of.along, of.palm),
        _ => finger_of(part).map(|_| (of.along, of.flexion))?,
    };
    let sign = if side == Some(Side::Right) { -1.0 } else { 1.0 };
    let axes = with_y_and_z(x * sign, y * sign);
    Some(Matrix3::from_columns(&[axes.column(1), axes.column(2), axes.column(0)]))
}

/// Rigify bends about X as our own axes do, so only these differ.
fn rigify(part: &str, of: &Bearings) -> Option<Matrix3<f64>> {
    let z = match part {
        "Shoulder" => of.up,
        "UpperArm" | "LowerArm" | "Hand" => of.forward,
        "UpperLeg" | "LowerLeg" => -of.forward,
        "Foot" | "Toes" => -of.up,
        _ => return None,
    };
    Some(with_y_and_z(of.along, z))
}

/// `y` is a unit vector, and `z` is made square to it.
pub fn with_y_and_z(y: Vec3, z: Vec3) -> Matrix3<f64> {
    let x = y.cross(&z).try_normalize(1e-6).unwrap_or_else(|| perpendicular(&y));
    Matrix3::from_columns(&[x, y, x.cross(&y)])
}
