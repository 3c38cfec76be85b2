//! A jump straight up: a dip, a push, a free flight and a soft landing.

use std::f64::consts::PI;

use super::actor::Actor;
use super::arms::{Arm, ArmPose};
use super::curves::{ease, keyed, pitch};
use super::leg::Step;
use super::posture::Posture;
use super::score::Score;
use super::standing::HANGING;
use super::trunk::{carry, swing_tail};
use super::wings;

/// The hips rise by this share of their height.
const HEIGHT: f64 = 0.4;
/// They dip by this share before and after.
const DIP: f64 = 0.22;
/// The phases at which the feet leave the ground and meet it again.
const FLIGHT: [f64; 2] = [0.34, 0.66];
/// The push and the landing each take this share of the clip, so that they meet the flight at its speed.
const PUSH: f64 = DIP * PI / 2.0 * (FLIGHT[1] - FLIGHT[0]) / (4.0 * HEIGHT);
/// How far forward the arms are, in radians: they swing back in the dip and up in the push.
const ARMS: [(f64, f64); 6] = [(0.0, 0.0), (0.22, -0.8), (0.42, 1.7), (0.68, 0.5), (0.76, 0.6), (1.0, 0.0)];

pub fn jump<'a>(actor: &'a Actor<'a>) -> Score<'a> {
    let (arms, [up, down]) = (Arm::all(actor), FLIGHT);
    let seconds = (8.0 * HEIGHT).sqrt() * actor.beat() / (down - up);
    Score::on_the_spot(seconds, move |phase| {
        let flown = ((phase - up) / (down - up)).clamp(0.0, 1.0);
        let arc = 4.0 * flown * (1.0 - flown);
        let pushed = (((up - phase).max(phase - down) / PUSH).clamp(0.0, 1.0) * PI / 2.0).sin();
        let dip = pushed * ease(phase, 0.0, up - PUSH) * ease(phase, 1.0, down + PUSH);
        let mut posture = Posture::new(actor);
        posture.shift.y = (HEIGHT * arc - DIP * dip) * actor.size;
        let tiptoe = keyed(&[(up - PUSH, 0.0), (up + 0.03, 0.7), (down - 0.04, 0.4), (down + 0.04, 0.0)], phase);
        let lift = (HEIGHT * arc + 0.12 * arc.powi(3)) * actor.size;
        posture.steps = vec![Step { lift, pitch: tiptoe, swing: arc, ..Step::default() }; actor.legs.len()];
        if actor.is_human() {
            let lean = 0.6 * dip + 0.08 * arc + actor.style.lean.to_radians();
            posture.shift.z = -0.1 * dip * actor.size;
            carry(actor, &mut posture, [0.7, 1.0, 0.3].map(|share| pitch(share * lean)));
        } else {
            let rearing = pitch(-0.2 * arc * (1.0 - 2.0 * flown));
            carry(actor, &mut posture, [rearing, rearing, pitch(0.2 * dip - 0.1 * arc)]);
        }
        let swing = keyed(&ARMS, phase) * actor.style.arm_swing.min(1.5);
        let pose = ArmPose {
            forward: HANGING.forward + swing,
            outward: 0.2 * arc,
            elbow: HANGING.elbow + 0.4 * swing.max(0.0),
            ..HANGING
        };
        arms.iter().for_each(|arm| arm.pose(actor, &mut posture, pose));
        wings::fold(actor, &mut posture, 0.5 * arc);
        swing_tail(actor, &mut posture, (0.0, 0.0), (0.6 * (PI * phase).sin(), phase - 0.6));
        posture
    })
}
