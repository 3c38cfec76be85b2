//! Swimming and slithering: a wave that travels from the head to the tail.

use super::actor::{Actor, side_of};
use super::curves::{roll, wave, yaw};
use super::posture::Posture;
use super::score::Score;
use crate::anatomy::body::{BodyPlan, LimbKind};
use crate::math::{Vec3, angle_about};
use crate::rigging::retarget::take::level;

/// A fish gets this many of its lengths ahead with each beat of its tail.
const FISH_STRIDE: f64 = 0.7;
/// A fish's tail turns this many radians (31°) to each side.
const TAIL_BEAT: f64 = 0.55;
/// A snake crosses its line of travel at this many radians (46°).
const WINDING: f64 = 0.8;
/// How far a snake gets for each length of its track: the Bessel function J₀ of the winding.
const ADVANCE: f64 = 0.846;
/// A snake of at least this many joints has two waves along it, and one of fewer has one.
const JOINTS_FOR_TWO_WAVES: usize = 14;

/// A bone of the body's axis.
struct Link {
    joint: usize,
    /// Its middle's distance from the head, and its length.
    along: f64,
    length: f64,
    /// How far it is turned to the left at rest.
    heading: f64,
}

/// From the head to the tail.
pub fn axis(actor: &Actor) -> Vec<usize> {
    let body = &actor.figure.body;
    let front = body.head.iter().chain(body.neck.iter().rev()).chain(body.spine.iter().rev());
    front.chain(&body.hips).chain(&body.tail).copied().collect()
}

fn links(actor: &Actor, joints: &[usize]) -> Vec<Link> {
    let hips = joints.iter().position(|&joint| Some(joint) == actor.figure.body.hips).unwrap_or(0);
    let mut reached = 0.0;
    let link = |(place, &joint): (usize, &usize)| {
        // Bones point away from the hips, and those at the ends go on as their neighbours do.
        let first = if place <= hips { place.saturating_sub(1) } else { place.min(joints.len() - 2) };
        let ahead = actor.at(joints[first]) - actor.at(joints[first + 1]);
        reached += ahead.norm();
        let heading = angle_about(&Vec3::y(), &Vec3::z(), &ahead);
        Link { joint, along: reached - ahead.norm() / 2.0, length: ahead.norm(), heading }
    };
    joints.iter().enumerate().map(link).collect()
}

/// One wave. The axis has at least two joints.
pub fn undulate<'a>(actor: &'a Actor<'a>, slithers: bool, pace: f64) -> Score<'a> {
    let joints = axis(actor);
    let links = links(actor, &joints);
    let length = links.iter().map(|link| link.length).sum::<f64>().max(1e-6 * actor.extent);
    let is_snake = slithers || actor.figure.body.plan == BodyPlan::Snake;
    let waves = if !is_snake { 0.8 } else { 1.0 + f64::from(slithers && joints.len() >= JOINTS_FOR_TWO_WAVES) };
    let posture = move |phase: f64| {
        let mut posture = Posture::new(actor);
        for link in &links {
            let along = link.along / length;
            // A snake holds its head to the front. A fish's wave grows toward its tail.
            let angle = match slithers {
                true => WINDING * (0.4 + 6.0 * along).min(1.0),
                false => TAIL_BEAT * actor.style.tail_swing * (0.12 + 0.88 * along * along),
            };
            let straightened = if is_snake { link.heading } else { 0.0 };
            posture.hold(link.joint, yaw(angle * wave(phase - waves * along) - straightened));
        }
        for fin in actor.limbs(LimbKind::Fin) {
            posture.bend(fin.upper, roll(0.12 * side_of(fin) * wave(phase + 0.1 * side_of(fin))));
        }
        // Nothing pushes the body as a whole to the side, so its middle keeps to the line of travel.
        let frame = posture.frame();
        let moved = |link: &Link| {
            actor.puppet.part_of[link.joint].map(|part| (frame.at[part] - actor.neutral.at[part]) * link.length)
        };
        posture.shift = -level(links.iter().filter_map(moved).sum()) / length;
        posture
    };
    let travel = if slithers { ADVANCE * length / waves } else { FISH_STRIDE * length.max(actor.extent) };
    let seconds = if slithers { 1.3 } else { 0.8 } * length.clamp(0.5, 4.0).sqrt() / pace;
    Score { travel, ..Score::on_the_spot(seconds, posture) }
}
