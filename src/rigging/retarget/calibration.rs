//! What motion capture leaves unsaid: a stance to measure from, which way is up, and when a foot is flat.

use std::f64::consts::FRAC_PI_2;

use super::figure::Figure;
use super::take::{Take, level};
use crate::anatomy::body::{BodyPlan, LimbChain};
use crate::animation::sampling::sample_clip;
use crate::math::{Quat, Vec3, apply, direction, invert, swing};
use crate::model::{Clip, InWorld, Joint, Scene, Skeleton};

/// How many frames are tried as a stance.
const CANDIDATES: usize = 48;
/// The least uprightness of a usable zero pose, and of a first frame that is a calibration pose.
const STANCE: f64 = 0.8;
const CALIBRATION_POSE: f64 = 0.97;
/// No limb turns this far (30°) from one frame to the next, unless the first is a calibration pose.
const JUMP: f64 = 0.52;
/// A foot is flat in this share of the frames at least: those in which its ankle is lowest and slowest.
const FLAT_SHARE: f64 = 0.15;

/// The figure in a T-pose that opens the clip, or else in its zero pose, or else in its most upright frame.
pub fn stance(scene: &Scene, skeleton: Skeleton, clip: &Clip) -> Figure {
    let at = |time: f64| {
        let worlds = sample_clip(clip, scene, time).worlds(scene);
        let posed = |joint: &Joint| {
            let bind = worlds[joint.node];
            let tip = joint.tip.zip(invert(&joint.bind)).map(|(tip, from)| InWorld(apply(&(bind * from), &tip.0)));
            Joint { bind, tip, ..joint.clone() }
        };
        Figure::new(Skeleton::new(skeleton.joints.iter().map(posed).collect()))
    };
    let (first, zero) = (at(0.0), Figure::new(skeleton.clone()));
    let spreads = |arm: &LimbChain| first.bones(arm).into_iter().all(|bone| direction(bone).x.abs() > CALIBRATION_POSE);
    if uprightness(&first) > CALIBRATION_POSE && first.body.arms.iter().all(spreads) {
        return first;
    }
    if stands(&zero) {
        return zero;
    }
    let frames = (0..CANDIDATES).map(|place| at(clip.duration() * place as f64 / CANDIDATES as f64));
    match frames.max_by(|a, b| uprightness(a).total_cmp(&uprightness(b))) {
        Some(best) if uprightness(&best) > uprightness(&zero).max(0.5) => best,
        _ => zero,
    }
}

pub fn stands(figure: &Figure) -> bool {
    uprightness(figure) > STANCE
}

/// 1 for a humanoid that stands straight and symmetric, less as it bends, and 0 for anything else.
fn uprightness(figure: &Figure) -> f64 {
    let (body, rest) = (&figure.body, &figure.rest);
    let (BodyPlan::Humanoid, [left, right, ..], [left_arm, right_arm, ..]) =
        (body.plan, &body.legs[..], &body.arms[..])
    else {
        return 0.0;
    };
    let shoulders = (rest[left_arm.upper] + rest[right_arm.upper]) / 2.0;
    let legs = [left, right].into_iter().flat_map(|leg| figure.bones(leg)).map(|bone| -direction(bone).y);
    let across = [(left, right), (left_arm, right_arm)].map(|(a, b)| direction(rest[a.upper] - rest[b.upper]).x);
    let head = body.head.map(|head| direction(rest[head] - figure.seat(rest)).y);
    legs.chain(across).chain(head).fold(direction(shoulders - figure.seat(rest)).y, f64::min)
}

/// Stands a take up, turns it to face forward, starts it over the rest pose, and levels its feet.
pub fn settle(figure: &Figure, take: &mut Take) {
    let Some(hips) = figure.body.hips else { return };
    if let [first, second, third, ..] = &take.frames[..] {
        let jumps = |limb: &LimbChain| {
            let [a, b, c] = [first, second, third].map(|frame| frame.turns[limb.upper]);
            a.angle_to(&b) > JUMP + 3.0 * b.angle_to(&c)
        };
        if figure.body.limbs().any(jumps) {
            take.frames[0] = take.frames[1].clone();
        }
    }
    let upright = swing(&up(figure, take, hips), &Vec3::y());
    let opening = &take.frames[..take.frames_in(0.5)];
    let left: Vec3 = opening.iter().map(|frame| upright * frame.turns[hips] * Vec3::x()).sum();
    let quarters = (left.z.atan2(left.x) / FRAC_PI_2).round();
    let turn = Quat::from_scaled_axis(Vec3::y() * quarters * FRAC_PI_2) * upright;
    let start = level(figure.seat(&figure.rest) - turn * figure.seat(&take.frames[0].at));
    for frame in &mut take.frames {
        frame.turn(turn);
        frame.shift(start);
    }
    figure.body.legs.iter().for_each(|leg| level_foot(figure, leg, take));
}

/// A zero pose may stand along another axis than the motion. Someone who crawls is told by a floor that stays put.
fn up(figure: &Figure, take: &Take, hips: usize) -> Vec3 {
    let mean = take.frames.iter().map(|frame| frame.turns[hips] * Vec3::y()).sum::<Vec3>() / take.frames.len() as f64;
    let other = Vec3::ith(mean.iamax(), mean[mean.iamax()].signum());
    let unevenness = |up: Vec3| {
        let floors = take.frames.iter().map(|frame| frame.at.iter().map(|at| at.dot(&up)).fold(f64::MAX, f64::min));
        floors.clone().fold(f64::MIN, f64::max) - floors.fold(f64::MAX, f64::min)
    };
    // A floor is at height zero, give or take.
    let lowest = |up: Vec3| take.frames[0].at.iter().map(|at| at.dot(&up)).fold(f64::MAX, f64::min).abs();
    let doubt = |up: Vec3| unevenness(up) + 0.5 * lowest(up).min(figure.leg().unwrap_or(0.0));
    let is_other =
        figure.body.plan == BodyPlan::Humanoid && mean.dot(&other) > STANCE && doubt(other) <= doubt(Vec3::y());
    if is_other { other } else { Vec3::y() }
}

/// Makes the foot's turn upright in the frames in which it bears weight.
fn level_foot(figure: &Figure, leg: &LimbChain, take: &mut Take) {
    let Some(foot) = leg.end else { return };
    let count = take.frames.len();
    let unrest = |place: usize| {
        let (here, next) = (take.frames[place].at[foot], take.frames[(place + 1).min(count - 1)].at[foot]);
        here.y + 0.2 * (next - here).norm() / take.step
    };
    let mut places: Vec<usize> = (0..count).collect();
    places.sort_by(|&a, &b| unrest(a).total_cmp(&unrest(b)));
    places.truncate((FLAT_SHARE * count as f64).ceil() as usize);
    let up = direction(places.iter().map(|&place| take.frames[place].turns[foot].inverse() * Vec3::y()).sum());
    if up.y > STANCE {
        let tilt = swing(&Vec3::y(), &up);
        for frame in &mut take.frames {
            figure.skeleton.subtree(foot).for_each(|joint| frame.turns[joint] *= tilt);
        }
    }
}
