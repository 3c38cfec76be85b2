//! Weight transfer with inpainting (Abdrashitov and others, "Robust Skin Weights Transfer via Weight
//! Inpainting", 2023): trust the closest point only where it agrees in distance and normal, and fill in
//! the rest with the smoothest weights that meet those.

use rayon::prelude::*;

use super::closest::corresponding;
use super::diffusion::Stiffness;
use super::riders::carry_riders;
use crate::math::{direction, ramp};
use crate::model::{Surface, SurfacePoint, Weights, normalize};
use crate::support::sets::{Groups, NONE};

/// Closer than this, in diagonals, a point is on the source, whatever its normal.
const TOUCHING: f64 = 2e-4;
/// Neighbours whose matches are this many times farther apart than they are straddle a gap.
const JUMP: f64 = 3.0;
/// Matches that are closer together than this, in diagonals, straddle no gap.
const LEAST_JUMP: f64 = 0.002;
/// A coarse source's normals say little about a point that is within this share of a triangle's size from it.
const ROUGH: f64 = 0.8;
/// The pull on cloth that stands off the source, like the constant `c` of bone heat.
const DRAPE: f64 = 4.0;
/// That pull has faded to nothing at this cosine between the normals.
const ACROSS: f64 = 0.3;
/// An island without a match takes those of its points that are within this ratio of the nearest.
const AS_NEAR: f64 = 1.5;
/// Filled-in weights below this are dropped.
const CUTOFF: f64 = 1e-3;

pub struct Transfer<'a> {
    pub source: &'a Surface,
    pub weights: &'a Weights,
    /// The rows of `weights` at the corners of each of the source's triangles.
    pub corners: &'a [[u32; 3]],
    pub joint_count: usize,
    /// In the same frame as the source.
    pub target: &'a Surface,
    pub max_distance: f64,
    pub least_cosine: f64,
}

impl Transfer<'_> {
    /// A row for each of the target's points, and whether each was matched and not filled in.
    pub fn run(&self) -> (Weights, Vec<bool>) {
        let closest = corresponding(self.source, self.target);
        let matched = self.trusted(&closest);
        let copied = Weights::build(closest.len(), |point, row| {
            if let Some(place) = closest[point] {
                self.weights.blend_into(row, self.corners[place.triangle].into_iter().zip(place.barycentric));
            }
        });
        let filled = self.fill_in(&closest, &copied, &matched);
        (carry_riders(self.target, &closest, filled), matched)
    }

    /// How hard an unmatched point is drawn to the weights of its closest place. Cloth that stands off a leg must
    /// still move with it, or the knee comes through; cloth that merely passes a limb must not.
    fn pull_at(&self, point: usize, place: &SurfacePoint) -> f64 {
        let outward = self.source.normal_at(place);
        let is_over = direction(self.target.points[point] - self.source.position_of(place)).dot(&outward);
        let agreement = ramp(outward.dot(&self.target.normals[point]).min(is_over), ACROSS, 1.0);
        self.target.laplacian.areas[point] * agreement * DRAPE / (place.distance + self.max_distance + TOUCHING).powi(2)
    }

    /// Only the unmatched points are unknowns; their matched neighbours pull on them.
    fn fill_in(&self, closest: &[Option<SurfacePoint>], copied: &Weights, matched: &[bool]) -> Weights {
        let target = self.target;
        let unknowns: Vec<u32> = (0..matched.len() as u32).filter(|&point| !matched[point as usize]).collect();
        let mut unknown_of = vec![NONE; matched.len()];
        unknowns.iter().zip(0..).for_each(|(&point, unknown)| unknown_of[point as usize] = unknown);
        let edges = || {
            target
                .laplacian
                .edges
                .iter()
                .map(|&(a, b, weight)| (unknown_of[a as usize], unknown_of[b as usize], a, b, weight))
        };
        let borders = edges()
            .filter(|edge| (edge.0 == NONE) != (edge.1 == NONE))
            .map(|(first, second, a, b, weight)| (first.min(second), (if first == NONE { a } else { b }, weight)));
        let borders = Groups::collect(unknowns.len(), borders);
        let anchors = |unknown: usize| {
            let point = unknowns[unknown];
            let own = closest[point as usize].map(|place| (point, self.pull_at(point as usize, &place)));
            borders.get(unknown).iter().copied().chain(own.filter(|own| own.1 > 0.0))
        };
        let targets = Weights::build(unknowns.len(), |unknown, row| {
            copied.blend_into(row, anchors(unknown));
            normalize(row, 1.0);
        });
        let pulls = (0..unknowns.len()).map(|unknown| anchors(unknown).map(|anchor| anchor.1).sum()).collect();
        let inner = edges().filter(|edge| edge.0 != NONE && edge.1 != NONE).map(|(a, b, _, _, weight)| (a, b, weight));
        let filled = (!unknowns.is_empty())
            .then(|| Stiffness::new(unknowns.len(), inner).with_pulls(pulls))
            .flatten()
            .map(|diffusion| diffusion.solve(&targets, self.joint_count, CUTOFF));
        Weights::build(matched.len(), |point, row| {
            let solved =
                filled.as_ref().filter(|_| !matched[point]).map(|filled| filled.row(unknown_of[point] as usize));
            row.extend(solved.filter(|solved| !solved.is_empty()).unwrap_or(copied.row(point)));
        })
    }

    /// Which closest points to believe. Every island keeps at least one, so that the fill is solvable.
    fn trusted(&self, closest: &[Option<SurfacePoint>]) -> Vec<bool> {
        let target = self.target;
        let distance = |point: usize| closest[point].map_or(0.0, |place| place.distance);
        let agrees = |point: usize| {
            closest[point].is_some_and(|place| {
                self.source.normal_at(&place).dot(&target.normals[point]).abs() >= self.least_cosine
                    || place.distance < ROUGH * self.source.triangle(place.triangle).area().sqrt()
            })
        };
        let is_close = |point: usize| {
            target.island_of[point] == NONE
                || distance(point) < TOUCHING
                || (distance(point) <= self.max_distance && agrees(point))
        };
        let mut matched: Vec<bool> = (0..closest.len()).into_par_iter().map(is_close).collect();
        let foot =
            |point: u32| closest[point as usize].map(|place| self.source.position_of(&place)).unwrap_or_default();
        let straddles = |&&(a, b, _): &&(u32, u32, f64)| {
            let is_off = distance(a as usize).max(distance(b as usize)) >= TOUCHING;
            is_off
                && matched[a as usize]
                && matched[b as usize]
                && (foot(a) - foot(b)).norm()
                    > JUMP * (target.points[a as usize] - target.points[b as usize]).norm() + LEAST_JUMP
        };
        for (a, b, _) in target.laplacian.edges.iter().filter(straddles).copied().collect::<Vec<_>>() {
            (matched[a as usize], matched[b as usize]) = (false, false);
        }
        for island in &target.islands {
            if island.points.iter().all(|&point| !matched[point as usize]) {
                let nearest = island.points.iter().map(|&point| distance(point as usize)).fold(f64::INFINITY, f64::min);
                island
                    .points
                    .iter()
                    .for_each(|&point| matched[point as usize] = distance(point as usize) <= AS_NEAR * nearest);
            }
        }
        matched
    }
}
