//! What a motion without a bind pose leaves unsaid: which way is up and ahead, where it starts, and when a foot is flat.

use std::f64::consts::FRAC_PI_2;

use super::figure::Figure;
use super::t_pose::{FLAT_SHARE, NEARLY_LEVEL};
use super::take::{Take, level};
use crate::anatomy::body::{BodyPlan, LimbChain};
use crate::math::{Quat, Vec3, direction, swing};

/// No limb turns by this many radians (30°) from one frame to the next, unless the first is a calibration pose.
const JUMP: f64 = 0.52;
/// A trunk that keeps within this cosine (37°) of an axis on average may be standing along it.
const ALONG_AXIS: f64 = 0.8;
/// A file that states its up axis is believed, unless another axis gives a floor that is steadier by this many legs.
const STATED_UP_LEAD: f64 = 0.25;
/// A clip that starts more than this many legs from the other clips of its file is brought back to them.
const FAR_START: f64 = 1.5;
/// A capture's heading is its mean over this many seconds from the start.
const OPENING: f64 = 0.5;

/// Stands a take up, turns it to face forward and starts it over the rest pose. Clips that were made together, unlike
/// a capture, keep their heading and their place among each other.
pub fn settle(figure: &Figure, take: &mut Take, is_capture: bool) {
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
    let up = up(figure, take, hips, if is_capture { 0.0 } else { STATED_UP_LEAD * figure.size() });
    let is_set_up = !is_capture && up == Vec3::y();
    let upright = swing(&up, &Vec3::y());
    let opening = &take.frames[..take.frames_in(OPENING)];
    let left: Vec3 = opening.iter().map(|frame| upright * frame.turns[hips] * Vec3::x()).sum();
    let quarters = if is_set_up { 0.0 } else { (left.z.atan2(left.x) / FRAC_PI_2).round() };
    let turn = Quat::from_scaled_axis(Vec3::y() * quarters * FRAC_PI_2) * upright;
    let start = level(figure.seat(&figure.rest) - turn * figure.seat(&take.frames[0].at));
    let stays = is_set_up && start.norm() < FAR_START * figure.size();
    for frame in &mut take.frames {
        frame.turn(turn);
        frame.shift(if stays { Vec3::zeros() } else { start });
    }
    if !is_set_up {
        figure.body.legs.iter().for_each(|leg| level_foot(figure, leg, take));
    }
}

/// A zero pose may stand along another axis than the motion. Someone who crawls is told by a floor that stays put.
/// Another axis than Y must give a floor that is better by the length `lead`.
fn up(figure: &Figure, take: &Take, hips: usize, lead: f64) -> Vec3 {
    let mean = take.frames.iter().map(|frame| frame.turns[hips] * Vec3::y()).sum::<Vec3>() / take.frames.len() as f64;
    let other = Vec3::ith(mean.iamax(), mean[mean.iamax()].signum());
    let unevenness = |up: Vec3| {
        let floors = take.frames.iter().map(|frame| frame.at.iter().map(|at| at.dot(&up)).fold(f64::MAX, f64::min));
        floors.clone().fold(f64::MIN, f64::max) - floors.fold(f64::MAX, f64::min)
    };
    // A floor is at height zero, give or take.
    let lowest = |up: Vec3| take.frames[0].at.iter().map(|at| at.dot(&up)).fold(f64::MAX, f64::min).abs();
    let doubt = |up: Vec3| unevenness(up) + 0.5 * lowest(up).min(figure.leg().unwrap_or(0.0));
    let is_other = figure.body.plan == BodyPlan::Humanoid
        && mean.dot(&other) > ALONG_AXIS
        && doubt(other) + lead <= doubt(Vec3::y());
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
    if up.y > NEARLY_LEVEL {
        let tilt = swing(&Vec3::y(), &up);
        for frame in &mut take.frames {
            figure.skeleton.subtree(foot).for_each(|joint| frame.turns[joint] *= tilt);
        }
    }
}
