//! When the source's feet are on the ground, and how high they are otherwise. Lengths are in legs.

use std::ops::Range;

use super::figure::Figure;
use super::take::{Take, around, level};
use crate::anatomy::body::LimbChain;
use crate::math::{Vec3, ramp};

/// A foot is planted if it is this low and this slow, in legs and legs a second. The first case is a clip that runs
/// on the spot, and the last a foot on a step.
const PLANTED: [(f64, f64); 3] = [(0.025, f64::INFINITY), (0.12, 0.5), (f64::INFINITY, 0.15)];
/// A planted foot below the first height is on the floor, which a capture only roughly is; above the second it is not.
const ON_FLOOR: (f64, f64) = (0.08, 0.14);
/// A correction fades in and out over this many seconds around a contact.
const EASE: f64 = 0.15;
/// Speed is measured over this many seconds either way, to see through jitter.
const SPEED_WINDOW: f64 = 0.03;
/// The floor is where the lower foot is in this share of the frames or lower.
const FLOOR_SHARE: f64 = 0.1;
/// A rig's clip whose feet stay higher than this above their rest is meant to be in the air.
const AIRBORNE: f64 = 0.2;
/// The cosine (45°) within which hips are upright.
const STANDS: f64 = 0.7;
/// The usual height of an ankle.
const ANKLE: f64 = 0.1;
/// The ball of a foot that has no toe joint, from its ankle.
const BALL: Vec3 = Vec3::new(0.0, -0.06, 0.14);
/// The foot rolls over its ball once the heel is this much higher.
const HEEL_OFF: (f64, f64) = (0.01, 0.04);

/// One foot through a take.
pub struct Footfalls {
    /// From its ankle to its ball, along the ground.
    pub length: f64,
    pub ankles: Vec<Vec3>,
    pub balls: Vec<Vec3>,
    /// From 0 where the foot turns about its ankle to 1 where it rolls over its ball.
    pub on_ball: Vec<f64>,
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

pub fn find(figure: &Figure, legs: &[&LimbChain], take: &Take, is_capture: bool) -> Vec<Footfalls> {
    let mut feet: Vec<Footfalls> = legs.iter().map(|leg| trace(figure, leg, take)).collect();
    let lower = |frame: usize| feet.iter().map(|foot| foot.clearances[frame]).fold(f64::INFINITY, f64::min);
    // The feet of someone who lies may be anywhere, even below the floor.
    let stands =
        |&frame: &usize| figure.body.hips.is_some_and(|hips| (take.frames[frame].turns[hips] * Vec3::y()).y > STANDS);
    let ever_stands = (0..take.frames.len()).any(|frame| stands(&frame));
    let mut lowest: Vec<f64> =
        (0..take.frames.len()).filter(|frame| !ever_stands || stands(frame)).map(lower).collect();
    lowest.sort_by(f64::total_cmp);
    // A rig stands either where its bind pose does or at height zero.
    let ankle = legs.iter().map(|leg| figure.tip(leg).y).fold(f64::MAX, f64::min) / figure.leg().unwrap_or(1.0);
    let is_airborne = !is_capture && lowest[0] > AIRBORNE && (lowest[0] + ankle - ANKLE).abs() > AIRBORNE;
    // A jump is mostly in the air, but no floor is far above the lowest frame.
    let usual = lowest[(FLOOR_SHARE * lowest.len() as f64) as usize].min(lowest[0] + ON_FLOOR.0);
    let floor = if is_airborne { 0.0 } else { usual };
    for foot in &mut feet {
        foot.clearances.iter_mut().for_each(|clearance| *clearance = (*clearance - floor).max(0.0));
        foot.contacts = contacts(foot, take);
    }
    feet
}

/// The height at which a planted foot is meant to be.
pub fn grounded(clearance: f64) -> f64 {
    clearance * ramp(clearance, ON_FLOOR.0, ON_FLOOR.1)
}

fn trace(figure: &Figure, leg: &LimbChain, take: &Take) -> Footfalls {
    let (length, rest) = (figure.leg().unwrap_or(1.0), figure.tip(leg));
    let joint = leg.end.or(leg.long_bones().last()).unwrap_or(leg.lower);
    let toe = leg.digits.first().map(|toe| (figure.rest[toe[0]] - rest) / length);
    let ball = toe.unwrap_or(if leg.end.is_some() { BALL } else { Vec3::zeros() });
    let mut foot = Footfalls {
        length: level(ball).norm(),
        ankles: vec![],
        balls: vec![],
        on_ball: vec![],
        clearances: vec![],
        contacts: vec![],
    };
    for frame in &take.frames {
        let ankle = (frame.at[joint] + frame.turns[joint] * (rest - figure.rest[joint])) / length;
        let to_ball = frame.turns[joint] * ball;
        let heel_off = ball.y - to_ball.y;
        foot.ankles.push(ankle);
        foot.balls.push(ankle + to_ball);
        foot.on_ball.push(ramp(heel_off, HEEL_OFF.0, HEEL_OFF.1));
        foot.clearances.push(ankle.y - rest.y / length - heel_off.max(0.0));
    }
    foot
}

fn contacts(foot: &Footfalls, take: &Take) -> Vec<Range<usize>> {
    let count = take.frames.len();
    let is_planted = |frame: usize| {
        let near = around(frame, take.frames_in(SPEED_WINDOW), count);
        let seconds = take.step * (near.len() - 1).max(1) as f64;
        let speed = |path: &[Vec3]| {
            let moved = path[near.end - 1] - path[near.start];
            if foot.clearances[frame] < PLANTED[1].0 { level(moved) } else { moved }.norm() / seconds
        };
        let speed = speed(&foot.ankles).min(speed(&foot.balls));
        PLANTED.iter().any(|&(low, slow)| foot.clearances[frame] < low && speed < slow)
    };
    let mut contacts: Vec<Range<usize>> = Vec::new();
    for frame in (0..count).filter(|&frame| is_planted(frame)) {
        match contacts.last_mut() {
            Some(last) if frame <= last.end + take.frames_in(SPEED_WINDOW) => last.end = frame + 1,
            _ => contacts.push(frame..frame + 1),
        }
    }
    contacts
}
