//! Wings at rest.

use super::actor::{Actor, side_of};
use super::curves::{roll, yaw};
use super::posture::Posture;
use crate::anatomy::body::{BodyPlan, LimbKind};
use crate::math::{Quat, Vec3, direction, ramp, slerp};

/// A wing is spread if more than the first share of its length lies outward, and fully at the second.
const SPREAD: [f64; 2] = [0.55, 0.8];
/// By how many radians a bird's wing is swept back at its shoulder and at its next joint, and then rolled onto its flank.
const BIRD: [f64; 3] = [0.95, 0.45, -0.5];
/// The same for a wing of skin, which would crumple, and is carried raised.
const DRAGON: [f64; 3] = [0.5, 0.45, 0.45];

/// Sweeps the spread wings of a body that stands back along it, and then lifts them by an angle.
pub fn fold(actor: &Actor, posture: &mut Posture, lift: f64) {
    let [shoulder, elbow, rolled] = if actor.figure.body.plan == BodyPlan::Bird { BIRD } else { DRAGON };
    for wing in actor.limbs(LimbKind::Wing) {
        let (side, bones) = (side_of(wing), actor.figure.bones(wing));
        let span: Vec3 = bones.iter().sum();
        let outward = side * span.x / bones.iter().map(Vec3::norm).sum::<f64>();
        let share = if actor.legs.is_empty() { 0.0 } else { ramp(outward, SPREAD[0], SPREAD[1]) };
        // What is swept back already needs less.
        let swept = (-direction(span).z).asin().max(0.0);
        let folded = roll(side * rolled) * yaw(side * (shoulder - swept).max(0.0));
        posture.bend(wing.upper, roll(side * lift) * slerp(&Quat::identity(), &folded, share));
        posture.bend(wing.lower, yaw(side * elbow * share));
    }
}
