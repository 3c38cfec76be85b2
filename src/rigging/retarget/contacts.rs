//! When the source's feet are on the ground, and how high they are otherwise. Lengths are in legs.

use std::ops::Range;

use super::figure::Figure;
use super::noise;
use super::take::{Frame, Take, around, level};
use crate::anatomy::body::LimbChain;
use crate::math::{Vec3, median, ramp};

/// A foot below this many legs is planted at any speed, as in a clip that runs on the spot.
const TOUCHING: f64 = 0.025;
/// A foot below this many legs is planted if it is slow.
const LOW: f64 = 0.12;
/// Slow, in legs a second.
const SLOW: f64 = 0.5;
/// A foot that is slower than this many legs a second is planted at any height, as on a step.
const STILL: f64 = 0.15;
/// A planted foot below this many legs is on the floor, which a capture only roughly is.
const ON_FLOOR: f64 = 0.08;
/// A planted foot above this many legs is on something else, and keeps its height.
const OFF_FLOOR: f64 = 0.14;
/// A correction fades in and out over this many seconds around a contact.
const EASE: f64 = 0.15;
/// Speed is measured over this many seconds either way, to see through jitter.
const SPEED_WINDOW: f64 = 0.03;
/// The floor is where the lower foot is in this share of the frames or lower.
const FLOOR_SHARE: f64 = 0.1;
/// Feet within this many legs of a floor that the file states stand on that floor.
const NEAR_STATED_FLOOR: f64 = 0.2;
/// Feet that get lower than they start by this many legs have gone down a step.
const STEP_DOWN: f64 = 0.15;
/// Hips are upright within this cosine (45°).
const STANDS: f64 = 0.7;
/// The usual height of an ankle, in legs.
pub const ANKLE_HEIGHT: f64 = 0.1;
/// From the ankle to the ball of a foot that has no toe joint, in legs.
const BALL: Vec3 = Vec3::new(0.0, -0.06, 0.14);
/// A foot turns about its ankle until its heel has risen by this many legs.
const HEEL_DOWN: f64 = 0.01;
/// A foot rolls over its ball once its heel has risen by this many legs.
const HEEL_OFF: f64 = 0.04;
/// In a clean motion, a planted foot that moves by less than this many legs is held still.
const JITTER: f64 = 0.01;
/// In a noisy one, so is a foot that strays by this many standard deviations of the noise more.
const JITTER_DEVIATIONS: f64 = 3.0;

/// The feet through a take.
pub struct Footing {
    pub feet: Vec<Footfalls>,
    /// How far the lowest floor, from which clearances count, is below the one on which the target stands.
    pub descent: f64,
}

/// One foot through a take.
pub struct Footfalls {
    /// From its ankle to its ball, along the ground.
    pub length: f64,
    pub ankles: Vec<Vec3>,
    pub balls: Vec<Vec3>,
    /// From 0 where the foot turns about its ankle to 1 where it rolls over its ball.
    pub on_ball: Vec<f64>,
    /// 1 where noise hides the foot's tilt, and its ankle is so low that it must be flat.
    pub heel_down: Vec<f64>,
    /// How far it may seem to move while it is in fact still.
    pub jitter: f64,
    /// The height of its lowest point above the floor.
    pub clearances: Vec<f64>,
    /// The frames in which it is planted.
    pub contacts: Vec<Range<usize>>,
}

impl Footfalls {
    /// Visits each contact's frames and those around them, with the contact's index and how firmly it holds there.
    pub fn fades(&self, take: &Take, mut visit: impl FnMut(usize, usize, f64)) {
        for (index, contact) in self.contacts.iter().enumerate() {
            // Where two contacts are near each other, one fades out just as the other fades in.
            let fade = |gap: Option<usize>| take.frames_in(EASE).min(gap.map_or(usize::MAX, |gap| gap + 1));
            let before = fade(index.checked_sub(1).map(|last| contact.start - self.contacts[last].end));
            let after = fade(self.contacts.get(index + 1).map(|next| next.start - contact.end));
            for place in contact.start.saturating_sub(before)..take.frames.len().min(contact.end + after) {
                let nearest = place.clamp(contact.start, contact.end - 1);
                let near =
                    ramp(place.abs_diff(nearest) as f64, if place < nearest { before } else { after } as f64, 0.0);
                visit(index, place, near * near * (3.0 - 2.0 * near));
            }
        }
    }
}

/// `noise` is that of the ankles' positions, from [`noise::level`].
pub fn find(figure: &Figure, legs: &[&LimbChain], take: &Take, is_capture: bool, noise: f64) -> Footing {
    let mut feet: Vec<Footfalls> = legs.iter().map(|leg| trace(figure, leg, take, noise)).collect();
    let lower = |frame: usize| feet.iter().map(|foot| foot.clearances[frame]).fold(f64::INFINITY, f64::min);
    // The feet of someone who lies may be anywhere, even below the floor.
    let stands =
        |&frame: &usize| figure.body.hips.is_some_and(|hips| (take.frames[frame].turns[hips] * Vec3::y()).y > STANDS);
    let ever_stands = (0..take.frames.len()).any(|frame| stands(&frame));
    let mut lowest: Vec<f64> =
        (0..take.frames.len()).filter(|frame| !ever_stands || stands(frame)).map(lower).collect();
    lowest.sort_by(f64::total_cmp);
    // A file's floor is at height zero, or where a rig's rest pose stands.
    let ankle = legs.iter().map(|leg| figure.tip(leg).y).fold(f64::MAX, f64::min) / figure.leg().unwrap_or(1.0);
    let stated: Vec<f64> = (!is_capture).then_some(0.0).into_iter().chain([ANKLE_HEIGHT - ankle]).collect();
    let is_on_stated = stated.iter().any(|floor| (lowest[0] - floor).abs() <= NEAR_STATED_FLOOR);
    let is_airborne = !is_capture && lowest[0] > 0.0 && !is_on_stated;
    // A jump is mostly in the air, but no floor is far above the lowest frame.
    let usual = lowest[(FLOOR_SHARE * lowest.len() as f64) as usize].min(lowest[0] + ON_FLOOR);
    let (floor, start) = (if is_airborne { 0.0 } else { usual }, lower(0));
    for foot in &mut feet {
        foot.clearances.iter_mut().for_each(|clearance| *clearance = (*clearance - floor).max(0.0));
        foot.contacts = contacts(foot, take, noise);
        if noise > 0.0 {
            flatten_by_height(foot, noise);
        }
    }
    let starts_planted = feet.iter().flat_map(|foot| foot.contacts.first()).any(|contact| contact.start == 0);
    let descent = if is_airborne { 0.0 } else { top_floor(floor, start, &stated, starts_planted) - floor };
    Footing { feet, descent: if descent > STEP_DOWN { descent } else { 0.0 } }
}

/// The height that is to be the target's floor: the stated floor that the feet start on or pass on their way down.
/// Without one it is where they start, unless they start in the air.
fn top_floor(lowest: f64, start: f64, stated: &[f64], starts_planted: bool) -> f64 {
    let reached = lowest - NEAR_STATED_FLOOR..=start + NEAR_STATED_FLOOR;
    match stated.iter().find(|floor| reached.contains(floor)) {
        Some(&floor) if floor - lowest <= STEP_DOWN => lowest,
        Some(&floor) if start - floor > NEAR_STATED_FLOOR => floor,
        Some(_) => start,
        None if starts_planted => start,
        None => lowest,
    }
}

/// The height at which a planted foot is meant to be.
pub fn grounded(clearance: f64) -> f64 {
    clearance * ramp(clearance, ON_FLOOR, OFF_FLOOR)
}

fn trace(figure: &Figure, leg: &LimbChain, take: &Take, noise: f64) -> Footfalls {
    let (length, rest) = (figure.leg().unwrap_or(1.0), figure.tip(leg));
    let joint = leg.end.or(leg.long_bones().last()).unwrap_or(leg.lower);
    let toe = leg.digits.first().map(|toe| (figure.rest[toe[0]] - rest) / length);
    let ball = toe.unwrap_or(if leg.end.is_some() { BALL } else { Vec3::zeros() });
    let ankle = |frame: &Frame| (frame.at[joint] + frame.turns[joint] * (rest - figure.rest[joint])) / length;
    let ankles: Vec<Vec3> = take.frames.iter().map(ankle).collect();
    let ankles = if noise > 0.0 { noise::median_filtered(&ankles, take) } else { ankles };
    let to_ball = |place: usize| take.frames[place].turns[joint] * ball;
    let heel_lift = |place: usize| ball.y - to_ball(place).y;
    let places = 0..ankles.len();
    Footfalls {
        length: level(ball).norm(),
        balls: places.clone().map(|place| ankles[place] + to_ball(place)).collect(),
        on_ball: places.clone().map(|place| ramp(heel_lift(place), HEEL_DOWN, HEEL_OFF)).collect(),
        heel_down: vec![0.0; ankles.len()],
        jitter: JITTER + JITTER_DEVIATIONS * noise,
        clearances: places.map(|place| ankles[place].y - rest.y / length - heel_lift(place).max(0.0)).collect(),
        contacts: Vec::new(),
        ankles,
    }
}

fn contacts(foot: &Footfalls, take: &Take, noise: f64) -> Vec<Range<usize>> {
    let (count, radius) = (take.frames.len(), take.frames_in(SPEED_WINDOW));
    let is_planted = |frame: usize| {
        let (near, height) = (around(frame, radius, count), foot.clearances[frame] - noise);
        let seconds = take.step * (near.len() - 1).max(1) as f64;
        let speed = |path: &[Vec3]| {
            let moved = path[near.end - 1] - path[near.start];
            (if height < LOW { level(moved) } else { moved }.norm() - noise) / seconds
        };
        let speed = speed(&foot.ankles).min(speed(&foot.balls));
        height < TOUCHING - 2.0 * noise || height < LOW && speed < SLOW || speed < STILL
    };
    let longest_gap = if noise > 0.0 { take.frames_in(noise::FILTER_WINDOW) } else { radius };
    let mut contacts: Vec<Range<usize>> = Vec::new();
    for frame in (0..count).filter(|&frame| is_planted(frame)) {
        match contacts.last_mut() {
            Some(last) if frame <= last.end + longest_gap => last.end = frame + 1,
            _ => contacts.push(frame..frame + 1),
        }
    }
    contacts
}

/// A noisy capture's ankle heights tell better than its rotations when a planted foot is flat.
fn flatten_by_height(foot: &mut Footfalls, noise: f64) {
    let heights: Vec<f64> = foot.ankles.iter().map(|ankle| ankle.y).collect();
    for (index, contact) in foot.contacts.iter().enumerate() {
        let usual = median(heights[contact.clone()].to_vec()).unwrap_or_default();
        let from = if index == 0 { 0 } else { (foot.contacts[index - 1].end + contact.start) / 2 };
        let to = foot.contacts.get(index + 1).map_or(heights.len(), |next| (contact.end + next.start) / 2);
        for (place, height) in heights.iter().enumerate().take(to).skip(from) {
            foot.heel_down[place] = ramp(height - usual - noise, HEEL_OFF, HEEL_DOWN);
            foot.on_ball[place] *= 1.0 - foot.heel_down[place];
        }
    }
}
