//! A limb of the puppet as the floor meets it.

use super::alignment;
use super::contacts::Footfalls;
use super::hull::Hull;
use super::matching::{Drive, Matching};
use super::puppet::Puppet;
use super::take::{Frame, Take, level};
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::{Quat, Vec3, ramp, slerp, swing};

/// A planted foot that tilts by less than this many radians (5°) is laid flat.
const FLAT_TILT: f64 = 0.09;
/// A planted foot that tilts by more than this many radians (20°) keeps the source's tilt.
const KEPT_TILT: f64 = 0.35;
/// Toes bend by at most this many radians (50°).
const TOE_BEND: f64 = 0.87;
/// A wrist gives way to the floor by at most this many radians (35°).
const WRIST_BEND: f64 = 0.6;
/// A foot that is this many times as long for its leg as the source's keeps its tilt, and a longer one tilts less.
const LONG_FOOT: f64 = 1.5;
/// However long a foot is, it keeps this share of its tilt.
const LEAST_TILT: f64 = 0.5;
/// A long foot tilts less while it is within this many legs of the floor.
const NEAR_FLOOR: f64 = 0.12;
/// A long foot keeps all its tilt once it is this many legs above the floor.
const CLEAR_OF_FLOOR: f64 = 0.3;
/// Where the ball of a foot without a toe joint is, as a share of the way from the ankle to its front.
const BALL: f64 = 0.7;

/// A leg of the puppet, or an arm taken as one, for two-bone IK. Numbers are places among the puppet's parts.
pub struct IkLimb {
    pub bones: Vec<usize>,
    /// The foot, or else the last bone, and the way from it to the ankle at rest.
    pub foot: (usize, Vec3),
    /// The foot and its toes; none if the leg has no foot.
    foot_parts: Vec<usize>,
    /// From the ankle to the ball of the foot, at rest.
    pub ball: Vec3,
    pub hinge: Vec3,
    pub sole: Hull,
    /// How high the sole is above the floor at rest.
    gap: f64,
}

impl IkLimb {
    /// Takes the leg's sole out of `hull`. `rest` stands on the floor.
    pub fn new(matching: &Matching, puppet: &Puppet, limb: &LimbChain, hull: &mut Hull, rest: &Frame) -> Option<Self> {
        let figure = matching.target;
        let bones: Vec<usize> = limb.long_bones().map(|joint| puppet.part_of[joint]).collect::<Option<_>>()?;
        let foot = limb.end.map_or(bones.last().copied(), |end| puppet.part_of[end])?;
        let to_ankle = figure.tip(limb) - figure.rest[puppet.parts[foot].joint];
        let mut is_foot = vec![false; puppet.parts.len()];
        for (place, part) in puppet.parts.iter().enumerate() {
            is_foot[place] = place == foot
                || part.carrier.is_some_and(|up| is_foot[up]) && !matches!(part.drive, Drive::Roll { .. });
        }
        let mut sole = hull.split_off(|part| is_foot[part]);
        if sole.0.is_empty() && limb.kind == LimbKind::Leg {
            sole.0.push((foot, vec![level(to_ankle) - Vec3::y() * rest.at[foot].y]));
        }
        let ankle = rest.at[foot] + to_ankle;
        let front = sole
            .0
            .iter()
            .flat_map(|(part, points)| points.iter().map(|point| rest.at[*part].z + point.z))
            .fold(ankle.z, f64::max);
        let gap = sole.lowest(rest);
        let toe = limb.digits.first().map(|toe| figure.rest[toe[0]] - figure.tip(limb));
        let ball = toe.unwrap_or(Vec3::new(0.0, gap - ankle.y, BALL * (front - ankle.z)));
        let foot_parts = (0..is_foot.len()).filter(|&part| is_foot[part] && limb.end.is_some()).collect();
        Some(Self { bones, foot: (foot, to_ankle), foot_parts, ball, hinge: alignment::hinge(figure, limb), sole, gap })
    }

    pub fn ankle(&self, frame: &Frame) -> Vec3 {
        frame.at[self.foot.0] + frame.turns[self.foot.0] * self.foot.1
    }

    pub fn clearance(&self, frame: &Frame) -> f64 {
        self.sole.lowest(frame) - self.gap
    }

    /// Turns a hand so that its farthest point, such as the end of a sword, rises by up to `height`.
    pub fn bend_wrist(&self, height: f64, frame: &mut Frame) {
        let own = self.sole.0.iter().filter(|(part, _)| *part == self.foot.0).flat_map(|(_, points)| points);
        let Some(farthest) = own.max_by(|a, b| a.norm().total_cmp(&b.norm())) else { return };
        let lever = frame.turns[self.foot.0] * farthest;
        // Damped, since turning does not raise a point that hangs straight down.
        let turn = lever.cross(&Vec3::y()) * height
            / (level(lever).norm_squared() + 0.1 * lever.norm_squared()).max(f64::MIN_POSITIVE);
        let turn = Quat::from_scaled_axis(turn.cap_magnitude(WRIST_BEND));
        self.foot_parts.iter().for_each(|&part| frame.turns[part] = turn * frame.turns[part]);
    }

    /// Lays a planted foot flat if it nearly is, and keeps its toes down. A long foot on a short leg, which is
    /// `length` long, also tilts less: it would lift its ankle to the knee.
    pub fn lay_down(&self, falls: &Footfalls, length: f64, take: &mut Take) {
        let Some((&foot, toes)) = self.foot_parts.split_first() else { return };
        let mut holds = vec![0.0; take.frames.len()];
        falls.fades(take, |_, place, hold| holds[place] += hold);
        let excess = 1.0
            - (LONG_FOOT * falls.length * length / level(self.ball).norm().max(1e-6 * length)).clamp(LEAST_TILT, 1.0);
        let tilt = |turn: Quat| swing(&(turn * Vec3::y()), &Vec3::y()).scaled_axis();
        for (place, (frame, hold)) in take.frames.iter_mut().zip(holds).enumerate() {
            let clearance = falls.clearances[place];
            let own = tilt(frame.turns[foot]);
            // A foot that is upside down, as in kneeling, is not standing on its sole.
            let eased = excess * ramp(clearance, CLEAR_OF_FLOOR, NEAR_FLOOR) * ramp(own.norm(), 2.0, 1.4);
            let flattened = hold * ramp(own.norm(), KEPT_TILT, FLAT_TILT).max(falls.heel_down[place]);
            let untilt = Quat::from_scaled_axis(own * eased.max(flattened));
            let turn = untilt * frame.turns[foot];
            let heel_up = (-tilt(turn).dot(&(turn * Vec3::x()))).clamp(0.0, TOE_BEND);
            let planted = turn * Quat::from_scaled_axis(Vec3::x() * -heel_up);
            frame.turns[foot] = turn;
            toes.iter().for_each(|&toe| frame.turns[toe] = slerp(&(untilt * frame.turns[toe]), &planted, hold));
        }
    }
}
