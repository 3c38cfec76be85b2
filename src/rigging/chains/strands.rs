//! Chains down a sheet of hair or cloth, side by side, and how each knot blends between them.

use std::f64::consts::{PI, TAU};

use super::chain::{ChainKind, Pull};
use super::grip::Holder;
use super::net::{CELL, Net, widest_gap};
use super::pieces::{Fastenings, SLACK};
use crate::math::{Vec3, ramp};

/// A sheet with no wider gap, in radians, goes all the way round.
const RING_GAP: f64 = 0.35;
/// The angle between neighbouring chains of cloth. With fewer, a knee slips between two.
const CLOTH_SPACING: f64 = TAU / 12.0;
const HAIR_SPACING: f64 = TAU / 8.0;
/// About the length of a bone, in heights.
const BONE: f64 = 0.075;
const BONES: (f64, f64) = (2.0, 5.0);

/// The knots of one kind that touch.
pub struct Sheet<'a> {
    pub net: &'a Net,
    pub fastenings: &'a Fastenings,
    pub kind: ChainKind,
    pub knots: Vec<usize>,
    /// A point on the upright line that it hangs around.
    pub axis: Vec3,
}

/// A chain's points, and the knots that follow it.
pub struct Strand {
    pub points: Vec<Vec3>,
    pub pulls: Vec<(usize, Pull)>,
}

impl Sheet<'_> {
    pub fn strands(&self) -> Vec<Strand> {
        self.lanes().iter().filter_map(|lane| self.strand(lane)).collect()
    }

    fn is_cloth(&self) -> bool {
        matches!(self.kind, ChainKind::Skirt | ChainKind::Cape)
    }

    /// For each chain, its knots with their shares. A knot lies in two neighbouring lanes at most.
    fn lanes(&self) -> Vec<Vec<(usize, f64)>> {
        let angle = |knot: usize| {
            let offset = self.net.points[knot] - self.axis;
            offset.x.atan2(offset.z)
        };
        let (gap, start) = widest_gap(self.knots.iter().map(|&knot| angle(knot)).collect());
        let is_ring = gap < RING_GAP;
        let (start, span) = if is_ring { (0.0, TAU) } else { (start, TAU - gap) };
        let count = match self.kind {
            ChainKind::Tail | ChainKind::Ear => 1,
            ChainKind::Hair => (span / HAIR_SPACING).round().max(1.0) as usize,
            ChainKind::Skirt | ChainKind::Cape => (span / CLOTH_SPACING).round().max(1.0) as usize,
        };
        let mut lanes = vec![Vec::new(); count];
        for &knot in &self.knots {
            let across = (angle(knot) - start).rem_euclid(2.0 * PI) / span.max(f64::EPSILON) * count as f64 - 0.5;
            let across = if is_ring { across + count as f64 } else { across.clamp(0.0, count as f64 - 1.0) };
            lanes[across as usize % count].push((knot, 1.0 - across.fract()));
            lanes[(across as usize + 1) % count].extend((across.fract() > 0.0).then_some((knot, across.fract())));
        }
        lanes
    }

    fn strand(&self, lane: &[(usize, f64)]) -> Option<Strand> {
        let (net, fastenings) = (self.net, self.fastenings);
        let centre = |place: &dyn Fn(usize) -> Vec3, weight: &dyn Fn(usize) -> f64| {
            let weights = lane.iter().map(|&(knot, share)| (knot, share * share * net.areas[knot] * weight(knot)));
            let (sum, total) =
                weights.fold((Vec3::zeros(), 0.0), |(sum, all), (at, own)| (sum + place(at) * own, all + own));
            (total > 0.0).then(|| sum / total)
        };
        let is_from_above = |knot: usize| matches!(fastenings.holder(knot), Some(Holder::Head | Holder::Trunk));
        let from_above = |knot: usize| if is_from_above(knot) || self.kind == ChainKind::Tail { 1.0 } else { 1e-6 };
        let top = centre(&|knot| net.points[fastenings.root[knot]], &from_above)?;
        // Cloth falls straight, whatever its folds and linings do to distances along it.
        let depth = |knot: usize| if self.is_cloth() { top.y - net.points[knot].y } else { fastenings.distance[knot] };
        let length = lane.iter().filter(|entry| entry.1 >= 0.5).map(|entry| depth(entry.0)).fold(2.0 * CELL, f64::max);
        let bones = (length / BONE).round().clamp(BONES.0, BONES.1);
        let mut points = vec![top];
        for joint in 1..=bones as usize {
            let wanted = length * joint as f64 / bones;
            let closeness = |knot: usize| (1.0 + ((depth(knot) - wanted) / CELL).powi(2)).powi(-4);
            // The outside of a skirt counts, and not the floor that closes it.
            let outward =
                |knot: usize| if self.is_cloth() { (net.points[knot] - self.axis).xz().norm_squared() } else { 1.0 };
            let mut point = centre(&|knot| net.points[knot], &|knot| closeness(knot) * outward(knot))?;
            if self.is_cloth() {
                point.y = top.y - wanted;
            }
            points.push(point);
        }
        let pull = |&(knot, share): &(usize, f64)| {
            let along = (depth(knot) / length).clamp(0.0, 1.0);
            (knot, Pull { chain: 0, along, weight: share * looseness(fastenings.distance[knot]) })
        };
        Some(Strand { points, pulls: lane.iter().map(pull).collect() })
    }
}

/// How far a knot goes from its old weights to the chains', by its distance from where it is fastened.
pub fn looseness(distance: f64) -> f64 {
    ramp(distance, SLACK, SLACK + 0.6 * BONE)
}
