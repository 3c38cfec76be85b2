//! Geometry's last word on the network's landmarks: they obey pins, mirror each other where the mesh does, and lie on
//! their limbs' axes.

use super::draft::Pin;
use super::figure::Figure;
use super::guides::landmark_of;
use super::network::{Chances, HEAD_TIP, HIPS, Kind, LANDMARKS, TAIL, arm, leg, wing};
use super::shape::{Curve, MIRRORED, View, mean, mirrored, steps};
use crate::anatomy::body::Side;
use crate::math::{Segment, Vec3, direction, ramp};

/// A landmark that is further than this from where it should be, in units, is as likely wrong as right.
const DOUBTFUL: f64 = 0.06;
/// In a symmetric body, landmarks of the spine within this many units of the mirror plane are on it.
const ON_PLANE: f64 = 0.03;
/// Twins that are further than this from each other's mirror image, in units, are not the same joint.
const UNLIKE: f64 = 0.07;
/// Two wrists or ankles that are nearer than this to each other, in units, are one.
const SAME_END: f64 = 0.035;
/// A landmark outside the mesh is moved in by at most this many units.
const FURTHEST_PULL: f64 = 0.05;

/// In the view's space.
pub struct Landmarks<'a> {
    pub view: &'a View<'a>,
    pub figure: &'a Figure,
    pub at: [Vec3; LANDMARKS],
    /// The error to expect of each, in units. It is 0 for a pinned one.
    pub doubts: [f64; LANDMARKS],
    /// The network's unit of length, in cells.
    pub unit: f64,
}

impl<'a> Landmarks<'a> {
    pub fn new(view: &'a View<'a>, figure: &'a Figure, pins: &[Pin]) -> Self {
        let (at, doubts) =
            (figure.landmarks.map(|(at, _)| view.seen(&at)), figure.landmarks.map(|one| one.1 / figure.unit));
        let mut found = Self { view, figure, at, doubts, unit: figure.unit / view.solid.to_world.scaling() };
        let mut pinned = [None; LANDMARKS];
        for (landmark, pin) in pins.iter().filter_map(|pin| landmark_of(pin).zip(Some(pin))) {
            pinned[landmark] = Some(view.seen(&pin.position));
        }
        found.straighten(&Vec::from_iter(HIPS..=HEAD_TIP), &pinned);
        found.straighten(&TAIL, &pinned);
        for pair in [arm, leg].map(|limb| Side::BOTH.map(limb)) {
            found.part(pair);
            let are_alike = found.mirror(&pair[0], &pair[1]);
            pair.into_iter().for_each(|limb| found.settle(limb, &pinned));
            let is_pinned_alike = |step: usize| match pair.map(|limb| pinned[limb[step]]) {
                [Some(left), Some(right)] => (mirrored(&left) - right).norm() < 0.5,
                [left, right] => left == right,
            };
            if are_alike && (0..5).all(is_pinned_alike) {
                found.mirror(&pair[0], &pair[1]);
            }
        }
        found.mirror(&wing(Side::Left), &wing(Side::Right));
        found
    }

    /// From 0 to 1.
    pub fn confidence(&self, landmark: usize) -> f64 {
        1.0 / (1.0 + (self.doubts[landmark] / DOUBTFUL).powi(3))
    }

    /// What the outer part of a line through the solid runs in.
    pub fn regions_along(&self, line: &Curve) -> Chances {
        let at = |share: f64| self.figure.regions_at(&self.view.to_world(&line.at_share(share)));
        Chances::mean(steps(0.4, 1.0, 8).map(at).map(|chances| Some(chances).filter(|found| found.0 != [0.0; _])))
            .unwrap_or_default()
    }

    /// Puts the landmarks of the spine or the tail on the mirror plane and inside the body.
    fn straighten(&mut self, chain: &[usize], pinned: &[Option<Vec3>]) {
        let is_on_plane = |at: Vec3| {
            let aside = at.x.abs() / (ON_PLANE * self.unit);
            aside < 1.0 || aside < 3.0 && self.view.is_mirrored_around(&at)
        };
        let is_straight = self.view.is_symmetric && chain.iter().all(|&landmark| is_on_plane(self.at[landmark]));
        let mut shift = Vec3::zeros();
        for &landmark in chain {
            self.at[landmark].x *= f64::from(!is_straight);
            if let Some(pin) = pinned[landmark] {
                (shift, self.at[landmark], self.doubts[landmark]) = (pin - self.at[landmark], pin, 0.0);
            } else {
                self.at[landmark] = self.view.pulled_inside(&(self.at[landmark] + shift), FURTHEST_PULL * self.unit);
            }
        }
    }

    /// Where one limb is missing or hidden, the network may end both in the other. In a symmetric body the stray one
    /// becomes the other's mirror image. Either way it is doubtful.
    fn part(&mut self, [left, right]: [[usize; 5]; 2]) {
        if (self.at[left[2]] - self.at[right[2]]).norm() > SAME_END * self.unit {
            return;
        }
        let (own, stray) = if self.at[left[2]].x + self.at[right[2]].x > 0.0 { (left, right) } else { (right, left) };
        for step in 1..5 {
            if self.view.is_symmetric {
                self.at[stray[step]] = mirrored(&self.at[own[step]]);
            }
            self.doubts[stray[step]] += DOUBTFUL;
        }
    }

    /// Makes twin chains each other's mirror image if the mesh is symmetric along them, and says whether it is.
    fn mirror(&mut self, left: &[usize], right: &[usize]) -> bool {
        let support = |chain: &[usize]| {
            let line = Curve::new(chain.iter().map(|&landmark| self.at[landmark]).collect());
            self.view.mirror_support(steps(0.2, 0.95, 14).map(|share| line.at_share(share)))
        };
        let apart = mean(left.iter().zip(right).map(|(&a, &b)| (mirrored(&self.at[a]) - self.at[b]).norm()));
        if apart > UNLIKE * self.unit || support(left).min(support(right)) < MIRRORED {
            return false;
        }
        for (&a, &b) in left.iter().zip(right) {
            let (middle, doubt) = ((self.at[a] + mirrored(&self.at[b])) / 2.0, (self.doubts[a] + self.doubts[b]) / 2.0);
            (self.at[a], self.at[b], self.doubts[a], self.doubts[b]) = (middle, mirrored(&middle), doubt, doubt);
        }
        true
    }

    /// Fits a limb's free landmarks round its pinned ones, and centres them.
    fn settle(&mut self, limb: [usize; 5], pinned: &[Option<Vec3>]) {
        let (seen, pins) = (limb.map(|landmark| self.at[landmark]), limb.map(|landmark| pinned[landmark]));
        let shift = |step: usize| pins[step].map(|pin| pin - seen[step]);
        let (top, end) = (shift(0).unwrap_or_default(), shift(2).or(shift(3)).unwrap_or_default());
        let shifts =
            [top, shift(1).unwrap_or((top + end) / 2.0), end, shift(3).unwrap_or(end), shift(3).unwrap_or(end)];
        let mut points: [Vec3; 5] = std::array::from_fn(|step| seen[step] + shifts[step]);
        let length = (points[1] - points[0]).norm() + (points[2] - points[1]).norm();
        if end.norm() > 0.3 * length && limb[0] < leg(Side::Left)[0] && self.figure.kind == Kind::Humanoid {
            // The network saw the hand elsewhere, so it knows nothing of the way that this one points.
            let along = direction(points[2] - points[1]);
            [3, 4].into_iter().for_each(|step| points[step] = points[2] + along * (seen[step] - seen[2]).norm());
        }
        for step in (0..4).filter(|&step| pins[step].is_none()) {
            points[step] = self.view.pulled_inside(&points[step], FURTHEST_PULL * self.unit);
        }
        let [upper, lower] = [0, 1].map(|step| direction(points[step + 1] - points[step]));
        // A cut through a sharp bend, or through a foot, is not round the bone.
        let offsets = [
            self.to_axis(&points[1], &direction(upper + lower), length) * ramp(upper.dot(&lower), 0.3, 0.7),
            self.to_axis(&Segment::new(points[2], points[1]).at(0.15), &lower, length),
        ];
        for (step, offset) in [1, 2].into_iter().zip(offsets).filter(|(step, _)| pins[*step].is_none()) {
            points[step] += offset;
        }
        for (step, landmark) in limb.into_iter().enumerate() {
            self.at[landmark] = points[step];
            self.doubts[landmark] *= f64::from(pins[step].is_none());
        }
    }

    /// The way to the middle of a limb of this length, where it is free and round; else zero.
    fn to_axis(&self, point: &Vec3, along: &Vec3, length: f64) -> Vec3 {
        let section = self.view.section(point, along, 0.4 * length, false);
        let is_round = ramp(section.widest / section.narrowest.max(1.0), 2.1, 1.6);
        (section.centre - point).cap_magnitude(0.08 * length) * (is_round * ramp(section.radius / length, 0.3, 0.22))
    }
}
