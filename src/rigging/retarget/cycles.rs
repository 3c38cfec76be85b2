//! Finds the part of a motion that repeats best, and makes a loop of it.

use std::f64::consts::FRAC_PI_2;

use rayon::prelude::*;

use super::figure::Figure;
use super::take::{Frame, Take, level};
use crate::math::{Quat, Vec3, angle_about};

/// A cycle lasts between these many seconds.
const LENGTHS: [f64; 2] = [0.3, 6.0];
/// Cycles are first sought among frames this many seconds apart.
const COARSE: f64 = 1.0 / 30.0;
/// A speed counts as the way that it covers in this many seconds.
const MOMENTUM: f64 = 0.1;
/// Even the best ends differ by about this share of the figure's size, so standing still makes no good cycle.
const USUAL_GAP: f64 = 0.02;
/// Each second of a cycle makes it worse by this share, so that one stride wins over two.
const PER_SECOND: f64 = 0.25;
/// A turn of one radian between the ends counts as a gap of this share of the figure's size.
const TURNING: f64 = 0.15;
/// Ends are alike if they differ by less than this share of how much the frames between them differ from the first.
const ALIKE: f64 = 0.6;
/// A cycle that travels more than this share of the figure's size shows its direction by that.
const TRAVELS: f64 = 0.4;

/// The first and the last frame of a cycle.
pub struct Found {
    pub ends: [usize; 2],
    /// Whether the motion truly repeats there.
    pub is_alike: bool,
}

/// A frame without its place and heading: where the main joints are, and how they move, in the figure's sizes.
struct Likeness {
    points: Vec<Vec3>,
    left: Vec3,
}

impl Likeness {
    fn new(figure: &Figure, take: &Take, joints: &[usize], place: usize) -> Self {
        let reach = take.frames_in(COARSE);
        let [before, after] = [place.saturating_sub(reach), (place + reach).min(take.frames.len() - 1)];
        let (frame, seconds) = (&take.frames[place], (after - before).max(1) as f64 * take.step);
        let (left, below) = (left_of(figure, frame), level(figure.seat(&frame.at)));
        let (unturned, size) = (about_up(-angle_about(&Vec3::y(), &Vec3::x(), &left)), figure.size());
        let moved = |joint: usize| (take.frames[after].at[joint] - take.frames[before].at[joint]) * MOMENTUM / seconds;
        let points = joints.iter().flat_map(|&joint| [frame.at[joint] - below, moved(joint)]);
        Self { points: points.map(|point| unturned * point / size).collect(), left }
    }

    fn gap_to(&self, other: &Self) -> f64 {
        let squares: f64 = self.points.iter().zip(&other.points).map(|(a, b)| (a - b).norm_squared()).sum();
        (squares / self.points.len() as f64).sqrt()
    }
}

fn left_of(figure: &Figure, frame: &Frame) -> Vec3 {
    level(figure.body.hips.map_or_else(Vec3::x, |hips| frame.turns[hips] * Vec3::x()))
}

fn about_up(angle: f64) -> Quat {
    Quat::from_scaled_axis(Vec3::y() * angle)
}

/// The two frames that are most alike, for how much happens between them. A take that is too short is one cycle.
pub fn find(figure: &Figure, take: &Take) -> Found {
    let (body, last) = (&figure.body, take.frames.len() - 1);
    let limbs = body.limbs().flat_map(|limb| [limb.lower, limb.end.unwrap_or(limb.upper)]);
    let joints: Vec<usize> = limbs.chain(body.hips).chain(body.head).chain(body.tail.last().copied()).collect();
    let frames: Vec<Likeness> =
        (0..=last).into_par_iter().map(|place| Likeness::new(figure, take, &joints, place)).collect();
    let (stride, [shortest, longest]) = (take.frames_in(COARSE), LENGTHS.map(|seconds| take.frames_in(seconds)));
    let best_from = |start: usize| {
        let (mut total, mut best) = (0.0, (f64::INFINITY, [0, last], 0.0));
        for (count, end) in (start + stride..=last.min(start + longest)).step_by(stride).enumerate() {
            let gap = frames[start].gap_to(&frames[end]);
            total += gap;
            let (excursion, turn) = (total / (count + 1) as f64, frames[start].left.angle(&frames[end].left));
            let length = 1.0 + PER_SECOND * (end - start) as f64 * take.step;
            let cost = (gap + TURNING * turn + USUAL_GAP) / excursion * length;
            if end - start >= shortest && cost < best.0 {
                best = (cost, [start, end], excursion);
            }
        }
        best
    };
    let bests: Vec<_> = (0..=last / stride).into_par_iter().map(|start| best_from(start * stride)).collect();
    let (_, [start, end], excursion) = bests.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let gap = |end: &usize| frames[start].gap_to(&frames[*end]);
    let near = (end + 1).saturating_sub(stride).max(start + 1)..=last.min(end + stride - 1);
    let end = near.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(end);
    Found { ends: [start, end], is_alike: gap(&end) < ALIKE * excursion + USUAL_GAP }
}

/// Makes a take end as it starts, and has it start over the rest pose and face forward.
pub fn make_loop(figure: &Figure, take: &mut Take, root: usize) {
    take.close(root, None);
    let left: Vec3 = take.frames.iter().map(|frame| left_of(figure, frame)).sum();
    let facing = about_up(-angle_about(&Vec3::y(), &Vec3::x(), &left));
    let travel = facing * level(take.frames[take.frames.len() - 1].at[root] - take.frames[0].at[root]);
    // Someone who walks a little askew still goes straight ahead, or straight to one side.
    let bearing = travel.x.atan2(travel.z);
    let askew = bearing - (bearing / FRAC_PI_2).round() * FRAC_PI_2;
    let is_askew = travel.norm() > TRAVELS * figure.size() && askew.abs() < FRAC_PI_2 / 4.0;
    let turn = about_up(if is_askew { -askew } else { 0.0 }) * facing;
    let start = level(figure.seat(&figure.rest) - turn * figure.seat(&take.frames[0].at));
    for frame in &mut take.frames {
        frame.turn(turn);
        frame.shift(start);
    }
}
