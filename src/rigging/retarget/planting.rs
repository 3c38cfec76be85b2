//! Keeps the soles on the floor and planted feet still, by moving the hips and by two-bone IK (after Kovar,
//! Schreiner and Gleicher 2002). The floor is at height zero.

use std::ops::Range;

use rayon::prelude::*;

use super::contacts::{Footfalls, grounded};
use super::hull::Hull;
use super::ik_limb::IkLimb;
use super::puppet::Puppet;
use super::take::{Frame, Take, averaged, envelope, level};
use crate::animation::ik::two_bone;
use crate::math::{Vec3, direction, ramp};

/// The hips rise and sink over this many seconds either way.
const SMOOTH: f64 = 0.06;
/// No foot is pulled along the ground by more than this many legs.
const FARTHEST: f64 = 0.35;
/// A foot's say in the height of the hips falls by e for each so many legs that it is above the lowest.
const SAY: f64 = 0.04;
/// A leg is not stretched beyond this share of its length, where the knee would snap straight.
const STRAIGHT: f64 = 0.998;

/// What a foot is to do in one frame.
#[derive(Clone, Copy, Default)]
struct Step {
    /// How firmly it is planted, from 0 to 1.
    hold: f64,
    /// How far it is moved along the ground.
    shift: Vec3,
    clearance: f64,
}

pub struct Planter<'a> {
    pub puppet: &'a Puppet,
    pub legs: &'a [IkLimb],
    pub arms: &'a [IkLimb],
    /// The rest of the body that must stay above the floor.
    pub body: &'a Hull,
    /// The length of a leg.
    pub length: f64,
}

impl Planter<'_> {
    pub fn plant(&self, take: &mut Take, feet: &[Footfalls]) {
        self.legs.iter().zip(feet).for_each(|(leg, foot)| leg.lay_down(foot, self.length, take));
        take.frames.par_iter_mut().for_each(|frame| self.puppet.complete(frame));
        let mut steps: Vec<Vec<Step>> =
            self.legs.iter().zip(feet).map(|(leg, foot)| self.steps(leg, foot, take)).collect();
        sway(take, &mut steps);
        let in_frame = |place: usize| self.legs.iter().zip(steps.iter().map(move |steps| steps[place]));
        let radius = take.frames_in(SMOOTH);
        let rises = each(take, |place, frame| self.rise(frame, in_frame(place)));
        raise(take, averaged(&rises, (SMOOTH / 3.0 / take.step) as usize));
        let lifts = each(take, |_, frame| -self.body.lowest(frame));
        raise(take, envelope(&lifts, radius));
        let drops = each(take, |place, frame| {
            in_frame(place).map(|(leg, step)| overreach(leg, step, frame)).fold(0.0, f64::max)
        });
        raise(take, envelope(&drops, radius).into_iter().map(|drop| -drop).collect());
        take.frames.par_iter_mut().enumerate().for_each(|(place, frame)| {
            in_frame(place).for_each(|(leg, step)| reach(leg, goal(leg, step, frame), frame));
            self.puppet.complete(frame);
        });
        self.arms.iter().for_each(|arm| self.keep_above_floor(arm, take));
    }

    /// Bends an arm that is too long for a crouch, so that its hand and what it holds stay above the floor.
    fn keep_above_floor(&self, arm: &IkLimb, take: &mut Take) {
        let bend_elbow =
            |arm: &IkLimb, depth: f64, frame: &mut Frame| reach(arm, arm.ankle(frame) + Vec3::y() * depth, frame);
        for raise in [IkLimb::bend_wrist, bend_elbow] {
            let depths = envelope(&each(take, |_, frame| -arm.sole.lowest(frame)), (SMOOTH / 3.0 / take.step) as usize);
            for (frame, depth) in take.frames.iter_mut().zip(depths).filter(|entry| entry.1 > 0.0) {
                raise(arm, depth, frame);
                self.puppet.complete(frame);
            }
        }
    }

    fn steps(&self, leg: &IkLimb, foot: &Footfalls, take: &Take) -> Vec<Step> {
        let mut steps = vec![Step::default(); take.frames.len()];
        let shifts: Vec<_> =
            foot.contacts.iter().map(|contact| self.shifts(leg, foot, take, contact.clone())).collect();
        foot.fades(take, |index, place, hold| {
            let contact = &foot.contacts[index];
            steps[place].hold += hold;
            steps[place].shift += shifts[index][place.clamp(contact.start, contact.end - 1) - contact.start] * hold;
        });
        for (step, &clearance) in steps.iter_mut().zip(&foot.clearances) {
            step.clearance = self.length * (clearance + step.hold * (grounded(clearance) - clearance));
        }
        steps
    }

    /// Through a contact the foot moves only as the source's does, from the spot that needs the least correction.
    fn shifts(&self, leg: &IkLimb, foot: &Footfalls, take: &Take, contact: Range<usize>) -> Vec<Vec3> {
        let (mut slid, mut held, mut rolled) = (Vec3::zeros(), Vec3::zeros(), Vec3::zeros());
        let mut shifts = Vec::with_capacity(contact.len());
        for place in contact.clone() {
            let (before, on_ball) = (place.max(contact.start + 1) - 1, foot.on_ball[place]);
            let moved = |path: &[Vec3]| path[place] - path[before];
            slid += level(moved(&foot.ankles).lerp(&moved(&foot.balls), on_ball));
            held = slid + (held - slid).cap_magnitude(foot.jitter);
            let [now, then] = [place, before].map(|place| take.frames[place].turns[leg.foot.0] * leg.ball);
            rolled += (then - now) * on_ball;
            shifts.push(level(held * self.length + rolled - leg.ankle(&take.frames[place])));
        }
        let mean = shifts.iter().sum::<Vec3>() / shifts.len() as f64;
        shifts.into_iter().map(|shift| (shift - mean).cap_magnitude(FARTHEST * self.length)).collect()
    }

    /// How far the body must rise for the lowest feet to be as high as they should.
    fn rise<'a>(&self, frame: &Frame, steps: impl Iterator<Item = (&'a IkLimb, Step)> + Clone) -> f64 {
        let lowest = steps.clone().map(|(_, step)| step.clearance).fold(f64::INFINITY, f64::min);
        let say = |step: Step| ((lowest - step.clearance) / (SAY * self.length)).exp();
        let total: f64 = steps.clone().map(|(_, step)| say(step)).sum();
        steps.map(|(leg, step)| say(step) / total * (step.clearance - leg.clearance(frame))).sum()
    }
}

/// Moves the body by what the planted feet agree on, so that wide hips pivot over a leg and do not bend it.
fn sway(take: &mut Take, steps: &mut [Vec<Step>]) {
    for (place, frame) in take.frames.iter_mut().enumerate() {
        let held: f64 = steps.iter().map(|steps| steps[place].hold).sum();
        let common = steps.iter().map(|steps| steps[place].shift).sum::<Vec3>() / held.max(1.0);
        frame.shift(common);
        steps.iter_mut().map(|steps| &mut steps[place]).for_each(|step| step.shift -= common * step.hold);
    }
}

fn goal(leg: &IkLimb, step: Step, frame: &Frame) -> Vec3 {
    let clearance = leg.clearance(frame);
    leg.ankle(frame) + step.shift + Vec3::y() * (step.hold * (step.clearance - clearance)).max(-clearance)
}

/// How far the hips must sink for a planted foot to reach its goal.
fn overreach(leg: &IkLimb, step: Step, frame: &Frame) -> f64 {
    let [hip, knee, ankle] = [frame.at[leg.bones[0]], frame.at[leg.bones[1]], leg.ankle(frame)];
    let longest = (STRAIGHT * ((knee - hip).norm() + (ankle - knee).norm())).max((ankle - hip).norm());
    let way = hip - goal(leg, step, frame);
    // Sinking does little for a leg that lies along the ground.
    let upright = ramp(direction(way).y, 0.3, 0.6);
    step.hold * upright * (way.y - (longest.powi(2) - level(way).norm_squared()).max(0.0).sqrt())
}

fn reach(leg: &IkLimb, goal: Vec3, frame: &mut Frame) {
    let points = [frame.at[leg.bones[0]], frame.at[leg.bones[1]], leg.ankle(frame)];
    let usual = frame.turns[leg.bones[0]] * leg.hinge;
    let bend = direction(points[1] - points[0]).cross(&direction(points[2] - points[1]));
    // A bent knee shows its hinge, and a straight one does not.
    let hinge = direction(0.05 * usual + bend * (20.0 * bend.dot(&usual)).clamp(-1.0, 1.0));
    let turns = two_bone(points, &goal, &hinge);
    for (place, &bone) in leg.bones.iter().enumerate() {
        frame.turns[bone] = turns[place.min(1)] * frame.turns[bone];
    }
}

fn each(take: &Take, measure: impl Fn(usize, &Frame) -> f64 + Sync) -> Vec<f64> {
    take.frames.par_iter().enumerate().map(|(place, frame)| measure(place, frame)).collect()
}

fn raise(take: &mut Take, heights: Vec<f64>) {
    take.frames.iter_mut().zip(heights).for_each(|(frame, height)| frame.shift(Vec3::y() * height));
}
