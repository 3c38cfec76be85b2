//! Ears, feelers and an elephant's trunk, which lag behind the head.

use super::actor::Actor;
use crate::math::{Quat, Vec3, direction};
use crate::rigging::retarget::take::Take;

/// An ear's tip turns by at most this many radians (26°), and by most of that when the head is thrown with gravity's force.
const MOST_TURN: f64 = 0.45;
/// Each joint answers this many beats after the one before it.
const LAG: f64 = 0.12;
/// An ear's weight lies this far behind its line, so that an upright one also nods as the head bounces.
const BEHIND: f64 = 0.6;

/// The take is one cycle, without its last frame.
pub fn follow_through(actor: &Actor, take: &mut Take) {
    let (count, beat) = (take.frames.len(), actor.beat());
    let per_gravity = (beat / take.step).powi(2) / actor.size;
    for joints in &actor.ears {
        let parts: Vec<usize> = joints.iter().filter_map(|&joint| actor.puppet.part_of[joint]).collect();
        let Some(&base) = parts.first() else { continue };
        let points = joints.iter().flat_map(|&joint| actor.surface(joint).chain([actor.at(joint)]));
        let lever = direction(points.map(|point| point - actor.neutral.at[base]).sum()) - Vec3::z() * BEHIND;
        let at = |place: usize| take.frames[place % count].at[base];
        let thrown = |place: usize| (at(place + count - 1) + at(place + 1) - 2.0 * at(place)) * per_gravity;
        let mut turns: Vec<Vec3> = (0..count).map(|place| thrown(place).cross(&lever)).collect();
        let mut totals = vec![Quat::identity(); count];
        turns = lagged(&turns, take.step / (LAG * beat));
        for part in &parts {
            turns = lagged(&turns, take.step / (LAG * beat));
            for ((frame, total), turn) in take.frames.iter_mut().zip(&mut totals).zip(&turns) {
                let angle = MOST_TURN * (1.5 * turn.norm()).tanh() / parts.len() as f64;
                *total *= Quat::from_scaled_axis(direction(*turn) * angle);
                frame.turns[*part] = *total * frame.turns[*part];
            }
        }
    }
    if !actor.ears.is_empty() {
        take.frames.iter_mut().for_each(|frame| actor.puppet.complete(frame));
    }
}

/// What follows a cycle of values, closing on them at `rate` a step, once it has settled.
fn lagged(values: &[Vec3], rate: f64) -> Vec<Vec3> {
    let follow = |state: &mut Vec3, value: &Vec3| {
        *state = value.lerp(state, (-rate).exp());
        Some(*state)
    };
    values.iter().cycle().scan(Vec3::zeros(), follow).skip(2 * values.len()).take(values.len()).collect()
}
