//! Motions with all feet planted: idling and waving.

use super::actor::{Actor, side_of};
use super::arms::{Arm, ArmPose};
use super::curves::{ease, keyed, pitch, roll, wave, yaw};
use super::leg::Step;
use super::posture::Posture;
use super::score::Score;
use super::trunk::{carry, swing_tail};
use super::wings;
use crate::anatomy::body::LimbKind;
use crate::math::Vec3;

/// An idle lasts this many beats, which for a person is two breaths in about six seconds.
const IDLE_BEATS: f64 = 20.0;
/// A wave lasts this many seconds.
const WAVE_SECONDS: f64 = 2.4;
/// Where the head turns through an idle, in radians to the left: it looks, holds, and looks the other way.
const GLANCES: [(f64, f64); 6] = [(0.12, 0.0), (0.22, 0.35), (0.4, 0.35), (0.54, -0.28), (0.74, -0.28), (0.86, 0.0)];
/// An arm at ease.
pub const HANGING: ArmPose = ArmPose { forward: -0.04, outward: 0.0, twist: -0.15, elbow: 0.28, grip: 0.0 };

pub fn idle<'a>(actor: &'a Actor<'a>) -> Score<'a> {
    let arms = Arm::all(actor);
    Score::on_the_spot(IDLE_BEATS * actor.beat(), move |phase| {
        let mut posture = at_ease(actor, phase, keyed(&GLANCES, phase));
        for arm in &arms {
            let (drift, breath) = (0.025 * arm.side * wave(phase - 0.35), 0.012 * wave(2.0 * phase - 0.1));
            arm.pose(actor, &mut posture, ArmPose { forward: HANGING.forward + drift, outward: breath, ..HANGING });
        }
        posture
    })
}

pub fn greeting<'a>(actor: &'a Actor<'a>) -> Score<'a> {
    let arms = Arm::all(actor);
    Score::on_the_spot(WAVE_SECONDS, move |phase| {
        let raised = ease(phase, 0.0, 0.24) * ease(phase, 1.0, 0.76);
        let mut posture = at_ease(actor, phase, -0.1 * raised);
        for (place, arm) in arms.iter().enumerate() {
            let raised = if place == 1 { raised } else { 0.0 };
            let toward = |from: f64, to: f64| from + (to - from) * raised;
            let pose = ArmPose {
                forward: HANGING.forward,
                outward: toward(0.0, 1.3 - arm.spread),
                twist: toward(HANGING.twist, 1.25),
                elbow: toward(HANGING.elbow, 1.5 + 0.35 * wave(5.0 * phase)),
                grip: toward(0.0, -0.9),
            };
            arm.pose(actor, &mut posture, pose);
        }
        posture
    })
}

/// Breathes twice, and shifts its weight from side to side once. The head is turned by `glance`.
fn at_ease<'a>(actor: &'a Actor<'a>, phase: f64, glance: f64) -> Posture<'a> {
    let mut posture = Posture::new(actor);
    posture.steps = vec![Step::default(); actor.legs.len()];
    let (breath, weight) = (wave(2.0 * phase), actor.style.sway * wave(phase - 0.25));
    let (upright, standing) = (f64::from(actor.is_human()), f64::from(!actor.legs.is_empty()));
    posture.shift = Vec3::new((0.01 + 0.012 * upright) * weight, 0.002 * breath, 0.0) * actor.size * standing;
    let lean = upright * actor.style.lean.to_radians();
    let hips = roll((0.008 + 0.017 * upright) * weight * standing) * pitch(0.7 * lean);
    let nod = standing * (0.03 * wave(phase + 0.1) + 0.01 * breath);
    let chest = yaw(0.2 * glance * upright) * roll(-0.015 * weight * upright) * pitch(lean - 0.012 * breath * standing);
    // Without legs, the neck may be half the body.
    carry(actor, &mut posture, [hips, chest, yaw(glance * (0.3 + 0.7 * standing)) * pitch(nod)]);
    swing_tail(actor, &mut posture, (0.15 + 0.15 * standing, 2.0 * phase), (0.05 * standing, phase));
    wings::fold(actor, &mut posture, 0.04 * breath);
    for limb in actor.limbs(LimbKind::Fin) {
        posture.bend(limb.upper, roll(side_of(limb) * 0.04 * breath));
    }
    posture
}
