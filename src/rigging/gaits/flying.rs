//! Flapping and gliding.

use super::actor::{Actor, side_of};
use super::arms::Arm;
use super::curves::{pitch, roll, wave, yaw};
use super::posture::Posture;
use super::score::Score;
use super::standing::HANGING;
use super::trunk::{carry, swing_tail};
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::{Quat, Vec3, direction, ramp, slerp, swing};

/// The beat's rate times its height, over the speed. Cruising animals keep it between 0.2 and 0.4.
const STROUHAL: f64 = 0.25;
/// A wing beats this many radians (37°) up and down.
const STROKE: f64 = 0.65;
/// Each bone of a wing lags the one before it by this share of a beat.
const LAG: f64 = 0.09;
/// A glide lasts as long as this many beats.
const GLIDE_BEATS: f64 = 5.0;

/// One beat of the wings, or one slow sway of a glide.
pub fn fly<'a>(actor: &'a Actor<'a>, glides: bool, pace: f64) -> Score<'a> {
    let length = |wing| actor.figure.bones(wing).iter().map(Vec3::norm).sum::<f64>();
    let wing = actor.limbs(LimbKind::Wing).map(length).fold(0.3 * actor.extent, f64::max);
    // Longer wings beat more slowly.
    let beat = 0.65 * wing.clamp(0.3, 4.0).sqrt() / pace.sqrt();
    let (beats, effort) = if glides { (GLIDE_BEATS, 0.07) } else { (1.0, actor.style.arm_swing.min(1.6)) };
    let arms = Arm::all(actor);
    let posture = move |phase: f64| {
        let mut posture = Posture::new(actor);
        // The downstroke, which lifts the body, starts at phase 0 and takes a little over half the beat.
        let stroke = phase + 0.03 * (wave(phase) - 1.0);
        posture.shift.y = wing * (0.8 - 0.05 * actor.style.bounce * wave(phase - 0.05));
        let bank = roll(if glides { 0.08 * actor.style.sway * wave(phase - 0.25) } else { 0.0 });
        let trunk = bank * pitch(0.04 * effort * wave(phase - 0.2));
        carry(actor, &mut posture, [trunk, trunk, Quat::identity()]);
        swing_tail(actor, &mut posture, (0.15 * f64::from(glides), phase), (0.25 * effort, phase - 0.2));
        for limb in actor.limbs(LimbKind::Wing) {
            let (side, mut angle, mut sweep) = (side_of(limb), 0.12, 0.0);
            for (place, (joint, spread)) in limb.long_bones().chain(limb.end).zip(spread(actor, limb)).enumerate() {
                let share = if place == 0 { 1.0 } else { 0.4 };
                angle += STROKE * effort * share * wave(stroke - 2.0 * LAG * place.min(2) as f64);
                // The outer wing folds back on the way up.
                sweep += 0.1 * effort * place.min(2) as f64 * (1.0 + wave(stroke - 0.75)) / 2.0;
                posture.hold(joint, trunk * roll(side * angle) * yaw(side * sweep) * spread);
            }
        }
        for leg in &actor.legs {
            let [top, foot] = [leg.limb.bones[0], leg.limb.foot.0].map(|part| actor.puppet.parts[part].joint);
            let way = leg.limb.ankle(&actor.neutral) - actor.at(top);
            let trailing = (1.0 - (-way.z).atan2(-way.y)).clamp(0.0, 1.0);
            posture.bend(top, pitch(trailing * (0.8 + 0.06 * effort * wave(phase - 0.3))));
            posture.bend(foot, pitch(0.7 * trailing));
        }
        arms.iter().for_each(|arm| arm.pose(actor, &mut posture, HANGING));
        posture
    };
    let travel = beats * 2.0 * wing * STROKE.sin() / STROUHAL * pace.sqrt();
    Score { travel, ..Score::on_the_spot(beats * beat, posture) }
}

/// For each bone, the turn that holds the wing out level. A folded wing is also opened.
fn spread(actor: &Actor, wing: &LimbChain) -> Vec<Quat> {
    let (bones, outward) = (actor.figure.bones(wing), Vec3::x() * side_of(wing));
    let span: Vec3 = bones.iter().sum();
    let levelled = swing(&Vec3::new(span.x, span.y, 0.0), &outward);
    let reach = (levelled * span).dot(&outward) / bones.iter().map(Vec3::norm).sum::<f64>();
    let opened = |bone: &Vec3| {
        slerp(&Quat::identity(), &swing(&direction(levelled * bone), &outward), 0.8 * ramp(reach, 0.7, 0.4)) * levelled
    };
    bones.iter().chain(bones.last()).map(opened).collect()
}
