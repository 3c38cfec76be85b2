//! Walking, running and turning: how the trunk and the arms answer the feet.

use super::actor::Actor;
use super::arms::{Arm, ArmPose};
use super::curves::{pitch, roll, wave, yaw};
use super::footfalls::Gait;
use super::posture::Posture;
use super::riding::Ride;
use super::score::Score;
use super::trunk::{carry, stream_tail, swing_tail};
use super::{measured, wings};
use crate::math::{Vec3, ramp};

/// A person's hip joint is at most this share of its height from the middle. Wider hips turn and drop less.
const USUAL_HIP: f64 = 0.12;

/// One stride, at `pace` times the gait's own speed.
pub fn travel<'a>(actor: &'a Actor<'a>, gait: Gait, pace: f64) -> Score<'a> {
    let (length, seconds) = gait.stride(actor, pace);
    let planned = stride(actor, gait, seconds, length, 0.0);
    // The curves are of upright people who stride out.
    let share = ramp(vigour(actor, &gait, length), 0.3, 0.7) * ramp(actor.style.crouch, 0.1, 0.0);
    match gait.curves.filter(|_| actor.legs.iter().all(|leg| leg.limb.bones.len() == 2)) {
        Some(curves) => measured::follow(actor, planned, gait, curves, share),
        None => planned,
    }
}

/// Short steps need little of the rest of the body.
fn vigour(actor: &Actor, gait: &Gait, length: f64) -> f64 {
    (length * gait.duty / (gait.longest_stance * actor.size)).clamp(0.2, 1.2)
}

/// Two steps on the spot, which turn the body by `angle` to the left.
pub fn turn<'a>(actor: &'a Actor<'a>, gait: Gait, angle: f64) -> Score<'a> {
    stride(actor, gait, gait.stride(actor, 1.0).1, 0.0, angle)
}

fn stride<'a>(actor: &'a Actor<'a>, gait: Gait, seconds: f64, length: f64, turn: f64) -> Score<'a> {
    let arms = Arm::all(actor);
    let vigour = vigour(actor, &gait, length);
    let posture = move |phase: f64| {
        // A turn starts with both feet side by side.
        let phase = if turn == 0.0 { phase } else { phase + gait.duty / 2.0 + 0.5 * f64::from(turn > 0.0) };
        let mut posture = Posture::new(actor);
        let step = |(place, leg)| gait.step(actor, leg, phase - gait.landing(actor, place), length, turn);
        posture.steps = actor.legs.iter().enumerate().map(step).collect();
        match actor.legs.len() {
            ..=2 => on_two_legs(actor, &mut posture, &gait, phase, vigour),
            3..=4 if gait.landings[1] < 0.25 => gallop(actor, &mut posture, &gait, phase),
            _ => on_more_legs(actor, &mut posture, &gait, phase),
        }
        stream_tail(actor, &mut posture, 0.65 * ramp(gait.froude, 0.0, 2.0));
        for arm in &arms {
            arm.pose(
                actor,
                &mut posture,
                swung(&gait, phase + 0.25 * (1.0 - arm.side), vigour * actor.style.arm_swing),
            );
        }
        wings::fold(actor, &mut posture, 0.04 * wave(2.0 * phase - 0.2));
        posture
    };
    let ride = Ride { crouch: gait.crouch * actor.size, vault: gait.vault };
    Score { seconds, travel: length, turn, ride: Some(ride), posture: Box::new(posture) }
}

/// From 0 for a walk to 1 for a run.
fn running(gait: &Gait) -> f64 {
    ramp(gait.duty, 0.55, 0.4)
}

/// An arm swings against the leg on its side, which lands at phase 0. The forearm lags.
fn swung(gait: &Gait, phase: f64, amount: f64) -> ArmPose {
    let (run, sneak) = (running(gait), ramp(gait.crouch, 0.05, 0.24));
    let ahead = |lag: f64| -amount * (1.0 - 0.5 * sneak) * wave(phase + 0.13 * run - lag);
    ArmPose {
        forward: -0.06 - 0.12 * run + 0.5 * sneak + (0.3 + 0.3 * run) * ahead(0.02),
        outward: 0.06 * run + 0.08 * sneak,
        twist: -0.1 - 0.2 * run,
        elbow: 0.38 + 1.1 * run + 0.7 * sneak + 0.2 * ahead(0.08),
        grip: 1.8 * run,
    }
}

fn on_two_legs(actor: &Actor, posture: &mut Posture, gait: &Gait, phase: f64, vigour: f64) {
    let (style, run, over_left) = (&actor.style, running(gait), phase - gait.duty / 2.0);
    let half_width = (actor.neutral.at[actor.legs[0].limb.bones[0]].x - actor.centre().x).abs() / actor.size;
    let sway = style.sway * (USUAL_HIP / half_width).min(1.0);
    let aside = style.sway * (0.2 - 0.13 * run) * half_width.min(0.2) * wave(over_left);
    posture.shift = Vec3::new(aside, style.bounce * gait.bounce * vigour * wave(2.0 * over_left), 0.0) * actor.size;
    let twist = vigour * wave(phase + 0.13 * run);
    let lean = f64::from(actor.is_human()) * (0.04 + 0.13 * run + 2.2 * gait.crouch + style.lean.to_radians());
    let nod = (0.01 + 0.015 * run) * wave(2.0 * over_left - 0.1 - 0.5 * (1.0 - run));
    let hips = yaw(-0.09 * sway * twist) * roll(0.06 * sway * wave(phase - 0.18)) * pitch(0.7 * lean);
    let counter = if actor.is_human() { 0.08 + 0.14 * run } else { 0.03 } * style.sway;
    let chest = yaw(counter * twist) * roll(-0.02 * style.sway * wave(over_left)) * pitch(lean + nod);
    carry(actor, posture, [hips, chest, yaw(0.015 * twist) * pitch(0.25 * lean - 0.5 * nod)]);
    swing_tail(actor, posture, (0.45, phase - 0.1), (0.15 + 0.15 * run, 2.0 * over_left - 0.3));
}

/// Each girdle swings toward the leg that reaches forward, so the spine bends from side to side.
fn on_more_legs(actor: &Actor, posture: &mut Posture, gait: &Gait, phase: f64) {
    let (style, run) = (&actor.style, running(gait));
    let sway = style.sway * (1.0 - 0.5 * run) * if actor.legs.len() > 4 { 0.3 } else { 1.0 };
    let (hind, front) = (phase - gait.duty / 2.0, phase - gait.landings[2] - gait.duty / 2.0);
    let bounce = style.bounce * gait.bounce * wave(2.0 * hind);
    posture.shift = Vec3::new(0.012 * sway * wave(hind), bounce, 0.0) * actor.size;
    let rock = 0.012 * style.bounce * (1.0 - run) * wave(2.0 * hind);
    let girdle = |over_left: f64| yaw(-0.05 * sway * wave(over_left + 0.3)) * roll(0.035 * sway * wave(over_left));
    let head = yaw(0.03 * sway * wave(front)) * pitch(0.1 + 0.06 * style.bounce * wave(2.0 * front - 0.1));
    carry(actor, posture, [girdle(hind) * pitch(rock), girdle(front) * pitch(rock), head]);
    swing_tail(actor, posture, (0.55 * sway, phase - 0.1), (0.1 + 0.2 * run, 2.0 * hind - 0.3));
}

/// The body rocks from the hind legs onto the forelegs, and the back arches as the legs gather in the air.
fn gallop(actor: &Actor, posture: &mut Posture, gait: &Gait, phase: f64) {
    /// The middle of the flight, between the last forefoot's leaving and the first hind foot's landing.
    const GATHERED: f64 = 0.89;
    let (bounce, since) = (actor.style.bounce, phase - GATHERED);
    // A long back, as a dog's or a cat's, bends more than a horse's.
    let supple = 0.14 + 0.1 * ramp(actor.extent / actor.size, 2.0, 3.0);
    let (rock, arch) = (0.1 * bounce * wave(since - 0.75), 0.05 + supple * wave(since));
    let head = pitch(0.2 + 0.1 * bounce * wave(since - 0.75));
    carry(actor, posture, [pitch(rock - arch), pitch(rock + 0.6 * arch), head]);
    // It rocks about its middle, and not about its hips.
    let frame = posture.frame();
    let tops = actor.legs.iter().map(|leg| leg.limb.bones[0]);
    let risen = tops.map(|top| frame.at[top].y - actor.neutral.at[top].y).sum::<f64>() / actor.legs.len() as f64;
    posture.shift.y = -bounce * gait.bounce * actor.size * wave(since) - risen;
    swing_tail(actor, posture, (0.1, phase), (0.6, since - 0.1));
}
