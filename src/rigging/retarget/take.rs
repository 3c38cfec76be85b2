//! A motion as evenly spaced frames.

use crate::math::{Quat, Vec3};

/// A clip loops if each joint ends within this many radians (2°) of its start.
const LOOP_ANGLE: f64 = 0.035;
/// It nearly loops if its hips and legs end within this many radians (20°), as when a cycle lacks its last frame.
const NEAR_LOOP_ANGLE: f64 = 0.35;
/// A loop ends within this many legs of the height at which it starts.
const LOOP_RISE: f64 = 0.035;
/// A near-loop ends within this many legs of that height.
const NEAR_LOOP_RISE: f64 = 0.08;
/// A clip that lasts more than this many seconds ends near its first pose only by chance.
const LONGEST_NEAR_LOOP: f64 = 12.0;
/// A clip that is played in place loses its path averaged over this many seconds either way: a stride.
const STRIDE: f64 = 0.6;

/// How a take that can be played over and over ends.
#[derive(Clone, Copy)]
pub struct Cycle {
    /// How far the root gets in one round.
    pub travel: Vec3,
    /// Whether it ends in its first pose, and not merely near it.
    pub is_closed: bool,
}

/// Each joint's turn and position.
#[derive(Clone)]
pub struct Frame {
    pub turns: Vec<Quat>,
    pub at: Vec<Vec3>,
}

impl Frame {
    pub fn shift(&mut self, by: Vec3) {
        self.at.iter_mut().for_each(|at| *at += by);
    }

    pub fn turn(&mut self, by: Quat) {
        self.at.iter_mut().for_each(|at| *at = by * *at);
        self.turns.iter_mut().for_each(|turn| *turn = by * *turn);
    }
}

/// It has at least one frame.
pub struct Take {
    /// Seconds from one frame to the next.
    pub step: f64,
    pub frames: Vec<Frame>,
}

impl Take {
    /// The whole number of frames, at least one, that is nearest to a time.
    pub fn frames_in(&self, seconds: f64) -> usize {
        ((seconds / self.step).round() as usize).clamp(1, self.frames.len())
    }

    /// It is closed if all the `joints` end as they start. For a near-loop, the root and the `legs` must nearly do so.
    pub fn cycle(&self, joints: &[usize], legs: &[usize], root: usize, size: f64) -> Option<Cycle> {
        let [first, _, .., last] = &self.frames[..] else { return None };
        let travel = last.at[root] - first.at[root];
        let gap = |joint: &usize| first.turns[*joint].angle_to(&last.turns[*joint]);
        if joints.iter().all(|joint| gap(joint) < LOOP_ANGLE) && travel.y.abs() < LOOP_RISE * size {
            return Some(Cycle { travel, is_closed: true });
        }
        let is_near = legs.iter().chain([&root]).all(|joint| gap(joint) < NEAR_LOOP_ANGLE);
        let is_short = self.step * self.frames.len() as f64 <= LONGEST_NEAR_LOOP;
        (is_near && is_short && travel.y.abs() < NEAR_LOOP_RISE * size)
            .then_some(Cycle { travel: level(travel), is_closed: false })
    }

    /// Puts a cycle before and one after, so that whatever looks at neighbouring frames sees the loop.
    pub fn repeat(&mut self, travel: Vec3) {
        let shifted = |frames: &[Frame], by: Vec3| {
            let mut frames = frames.to_vec();
            frames.iter_mut().for_each(|frame| frame.shift(by));
            frames
        };
        let (before, after) =
            (shifted(&self.frames[..self.frames.len() - 1], -travel), shifted(&self.frames[1..], travel));
        self.frames = before.into_iter().chain(self.frames.drain(..)).chain(after).collect();
    }

    /// The first and the last frame of the middle cycle, after [`Self::repeat`].
    pub fn ends_of_middle_cycle(&self) -> [Frame; 2] {
        [1, 2].map(|cycles| self.frames[cycles * (self.frames.len() / 3)].clone())
    }

    /// Undoes [`Self::repeat`], and closes the cycle.
    pub fn keep_middle_cycle(&mut self, root: usize, gap: Option<&[Frame; 2]>) {
        let cycle = self.frames.len() / 3;
        self.keep([cycle, 2 * cycle]);
        self.close(root, gap);
    }

    /// Drops the frames before the first of these and after the second.
    pub fn keep(&mut self, [first, last]: [usize; 2]) {
        self.frames.truncate(last + 1);
        self.frames.drain(..first);
    }

    /// Makes the last frame differ from the first only by the root's travel, or as the two frames of `gap` do. What
    /// that changes is spread over the take.
    pub fn close(&mut self, root: usize, gap: Option<&[Frame; 2]>) {
        let cycle = self.frames.len() - 1;
        let [first, last] = [0, cycle].map(|place| self.frames[place].clone());
        let travel = level(last.at[root] - first.at[root]);
        for joint in 0..first.at.len() {
            let (turned, moved): (Quat, Vec3) = gap.map_or_else(Default::default, |[from, to]| {
                let moved = |joint: usize| to.at[joint] - from.at[joint];
                (to.turns[joint] * from.turns[joint].inverse(), moved(joint) - level(moved(root)))
            });
            let turn = (turned * first.turns[joint] * last.turns[joint].inverse()).scaled_axis();
            let shift: Vec3 = first.at[joint] + travel + moved - last.at[joint];
            for (place, frame) in self.frames.iter_mut().enumerate() {
                let share = place as f64 / cycle.max(1) as f64;
                frame.turns[joint] = Quat::from_scaled_axis(turn * share) * frame.turns[joint];
                frame.at[joint] += shift * share;
            }
        }
    }

    /// Takes out the travel over the ground, and leaves the sway. The root stays about `home`.
    pub fn hold_in_place(&mut self, root: usize, home: Vec3, loops: bool) {
        let path: Vec<Vec3> = self.frames.iter().map(|frame| frame.at[root]).collect();
        let (last, radius) = (path.len() - 1, self.frames_in(STRIDE));
        let line = |place: usize| (path[last] - path[0]) * place as f64 / last.max(1) as f64;
        let centre = (0..=last).map(|place| path[place] - line(place)).sum::<Vec3>() / path.len() as f64;
        for (place, frame) in self.frames.iter_mut().enumerate() {
            let near = &path[around(place, radius.min(place).min(last - place), path.len())];
            let trend = if loops { centre + line(place) } else { near.iter().sum::<Vec3>() / near.len() as f64 };
            frame.shift(level(home - trend));
        }
    }
}

/// The places within `radius` of one, among `count`.
pub fn around(place: usize, radius: usize, count: usize) -> std::ops::Range<usize> {
    place.saturating_sub(radius)..count.min(place + radius + 1)
}

pub fn averaged(values: &[f64], radius: usize) -> Vec<f64> {
    let mean = |near: &[f64]| near.iter().sum::<f64>() / near.len() as f64;
    (0..values.len()).map(|place| mean(&values[around(place, radius, values.len())])).collect()
}

/// A smooth curve that is nowhere below the values, nor below zero.
pub fn envelope(values: &[f64], radius: usize) -> Vec<f64> {
    let highest = |place: usize| values[around(place, radius, values.len())].iter().copied().fold(0.0, f64::max);
    averaged(&(0..values.len()).map(highest).collect::<Vec<_>>(), radius)
}

/// The part of a vector that lies along the ground.
pub fn level(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}
