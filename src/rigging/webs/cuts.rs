//! Finds the creases along which limbs are fused. Each triangle goes to one joint, and a crease is a run of edges
//! between joints that meet there only by touching.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use rayon::prelude::*;

use super::limbs::Limbs;
use super::surface::{Surface, next};
use crate::math::{Vec3, direction, median};
use crate::model::{Influence, Mesh, Weights, heaviest};
use crate::support::sets::DisjointSets;

/// A web shows as vertices with at least this weight on each of its two sides.
const SHARED_WEIGHT: f32 = 0.15;
/// What a joint's weight counts for on a triangle that faces its bone, against one that faces away.
const FACING_THE_BONE: f64 = 0.1;
/// So many times, a triangle takes the joint that two of its neighbours share. It takes the teeth off a crease.
const SMOOTHING_PASSES: usize = 3;
/// A crease is sought this many radii of a bone from where the weights put it.
const SEARCH_RADII: f64 = 1.5;
/// So many times it is sought again from where it was found.
const SEARCHES: usize = 3;
/// Crossing an inward fold of one radian costs as much as going this many radii.
const FOLD_COST: f64 = 8.0;
/// The way from one bone to the other by a slit is at most this many times the direct one. A skirt lies farther out.
const LONGEST_DETOUR: f64 = 1.5;
/// A slit curves inward by at least this much, in radians for each radius of its limb.
const LEAST_CONCAVITY: f64 = 0.5;
/// A slit, which is a crease that does not close, is worth cutting from this length on, in radii of its limb.
const SHORTEST_SLIT: f64 = 2.0;

pub struct Cuts<'a> {
    pub(super) surface: Surface<'a>,
    pub(super) limbs: &'a Limbs,
    /// For each triangle.
    pub(super) owners: Vec<usize>,
    /// For each half-edge.
    pub(super) is_cut: Vec<bool>,
    /// The half-edges of the cuts that close on themselves.
    pub(super) ring_edges: Vec<usize>,
    /// For each joint: how far its triangles lie from its bone.
    pub(super) radii: Vec<f64>,
    /// 1 if the triangles face outward, and -1 if the mesh is inside out.
    outward: f64,
}

impl<'a> Cuts<'a> {
    /// `None` if no limb is fused. `weights` are those of a bind to these bones, in the pose that the mesh is in.
    pub fn find(mesh: &'a Mesh, weights: &Weights, limbs: &'a Limbs) -> Option<Self> {
        let radii = radii(mesh, weights, limbs);
        if !may_be_fused(mesh, weights, limbs, &radii) {
            return None;
        }
        let mut cuts = Self {
            surface: Surface::new(mesh),
            limbs,
            owners: Vec::new(),
            is_cut: Vec::new(),
            ring_edges: Vec::new(),
            radii,
            outward: 1.0,
        };
        cuts.assign_owners(weights);
        cuts.mark_creases();
        for _ in 0..SEARCHES {
            cuts.settle_in_valleys();
            cuts.mark_creases();
        }
        cuts.adopt_orphans();
        cuts.mark_creases();
        cuts.keep_true_creases();
        cuts.is_cut.contains(&true).then_some(cuts)
    }

    /// The shoulders and hips of the limbs that are fused.
    pub fn fused_limbs(&self) -> BTreeSet<usize> {
        self.cut_edges().filter_map(|edge| self.limbs.root_of(self.owners[edge / 3])).collect()
    }

    pub(super) fn cut_edges(&self) -> impl Iterator<Item = usize> {
        (0..self.is_cut.len()).filter(|&edge| self.is_cut[edge])
    }

    pub(super) fn are_fused_at(&self, joints: [usize; 2], point: &Vec3) -> bool {
        self.limbs.are_fused_at(joints, point, |root| self.radii[root])
    }

    /// The step from one triangle's centre to its neighbour's, and by how many radians the surface folds inward on it.
    fn step_and_fold(&self, from: usize, to: usize) -> (f64, f64) {
        let step = self.surface.triangle(to).centre() - self.surface.triangle(from).centre();
        (step.norm(), (self.normal(from) - self.normal(to)).dot(&direction(step)))
    }

    fn normal(&self, triangle: usize) -> Vec3 {
        direction(self.surface.triangle(triangle).area_normal()) * self.outward
    }

    /// Heat blends across a crease, but each side of it faces away from its own bone and toward the other's.
    fn assign_owners(&mut self, weights: &Weights) {
        let triangles = 0..self.surface.edge_count() / 3;
        let facing = |cuts: &Self, triangle: usize, joint: usize| {
            let centre = cuts.surface.triangle(triangle).centre();
            cuts.normal(triangle).dot(&direction(centre - cuts.limbs.bones[joint].closest_to(&centre)))
        };
        let top = |triangle: usize| heaviest(weights.row(self.surface.vertex(3 * triangle) as usize));
        let votes = triangles.clone().filter_map(|triangle| Some(facing(self, triangle, top(triangle)?.joint.index())));
        self.outward = 1f64.copysign(votes.sum());
        let owner = |row: &mut Vec<Influence>, triangle: usize| {
            row.clear();
            weights.blend_into(row, (0..3).map(|corner| (self.surface.vertex(3 * triangle + corner), 1.0)));
            let score = |own: &&Influence| {
                f64::from(own.weight) * (FACING_THE_BONE + facing(self, triangle, own.joint.index()).max(0.0))
            };
            row.iter().max_by(|a, b| score(a).total_cmp(&score(b))).map_or(0, |own| own.joint.index())
        };
        self.owners = triangles.into_par_iter().map_init(Vec::new, owner).collect();
        self.take_off_teeth();
    }

    fn take_off_teeth(&mut self) {
        for triangle in std::iter::repeat_n(0..self.owners.len(), SMOOTHING_PASSES).flatten() {
            let around: arrayvec::ArrayVec<usize, 3> =
                self.surface.neighbours(triangle).map(|other| self.owners[other]).collect();
            let shared = around.iter().find(|&&joint| around.iter().filter(|&&other| other == joint).count() > 1);
            self.owners[triangle] = shared.copied().unwrap_or(self.owners[triangle]);
        }
    }

    fn mark_creases(&mut self) {
        let is_crease = |edge: usize| {
            let Some(twin) = self.surface.twin(edge) else { return false };
            let (first, second) = (edge.min(twin), edge.max(twin));
            let joints = [self.owners[first / 3], self.owners[second / 3]];
            let middle = || (self.surface.position(first) + self.surface.position(next(first))) / 2.0;
            joints[0] != joints[1] && self.are_fused_at(joints, &middle())
        };
        self.is_cut = (0..self.surface.edge_count()).map(is_crease).collect();
    }

    /// Weights tell only roughly where a crease is. So the triangles around it are given out again, by fronts that advance
    /// from both sides, are slow to cross a fold, and so meet in it.
    fn settle_in_valleys(&mut self) {
        let mut is_open = vec![false; self.owners.len()];
        // Costs are never negative, so their bits sort as they do.
        let mut front: BinaryHeap<_> = self.cut_edges().map(|edge| Reverse((0, edge / 3))).collect();
        while let Some(Reverse((reach, triangle))) = front.pop() {
            if f64::from_bits(reach) < SEARCH_RADII && !std::mem::replace(&mut is_open[triangle], true) {
                let farther = |other| {
                    f64::from_bits(reach) + self.step_and_fold(triangle, other).0 / self.radii[self.owners[other]]
                };
                front.extend(self.surface.neighbours(triangle).map(|other| Reverse((farther(other).to_bits(), other))));
            }
        }
        let borders =
            |triangle: &usize| !is_open[*triangle] && self.surface.neighbours(*triangle).any(|other| is_open[other]);
        let mut front: BinaryHeap<_> = (0..is_open.len()).filter(borders).map(|own| Reverse((0, own, own))).collect();
        while let Some(Reverse((cost, triangle, from))) = front.pop() {
            if triangle != from && !std::mem::take(&mut is_open[triangle]) {
                continue;
            }
            self.owners[triangle] = self.owners[from];
            for other in self.surface.neighbours(triangle).filter(|&other| is_open[other]) {
                let (step, fold) = self.step_and_fold(triangle, other);
                let (bone, radius) = (&self.limbs.bones[self.owners[from]], self.radii[self.owners[from]]);
                // An arm's front must not run over the chest, where it has no fold to stop it.
                let straying = (bone.distance_to(&self.surface.triangle(other).centre()) / radius).max(1.0).powi(4);
                let cost = f64::from_bits(cost) + straying * step / radius + FOLD_COST * fold.max(0.0);
                front.push(Reverse((cost.to_bits(), other, triangle)));
            }
        }
        self.take_off_teeth();
    }

    /// Cutting a true web parts nothing from the body, but for a base. So a piece that would come off has the wrong
    /// joint, and takes those around it.
    fn adopt_orphans(&mut self) {
        let (count, surface) = (self.owners.len(), &self.surface);
        let (mut pieces, mut wholes) = (DisjointSets::new(count), DisjointSets::new(count));
        for (edge, twin) in (0..3 * count).filter_map(|edge| Some((edge, surface.twin(edge)?))) {
            wholes.join(edge as u32 / 3, twin as u32 / 3);
            if !self.is_cut[edge] {
                pieces.join(edge as u32 / 3, twin as u32 / 3);
            }
        }
        let mut areas: BTreeMap<(u32, bool), BTreeMap<u32, f64>> = BTreeMap::new();
        for triangle in 0..count {
            let whole = (wholes.find(triangle as u32), self.limbs.is_apart[self.owners[triangle]]);
            *areas.entry(whole).or_default().entry(pieces.find(triangle as u32)).or_default() +=
                surface.triangle(triangle).area();
        }
        let largest = areas.values().filter_map(|own| own.iter().max_by(|a, b| a.1.total_cmp(b.1)));
        let largest: BTreeSet<u32> = largest.map(|entry| *entry.0).collect();
        let mut is_settled: Vec<bool> =
            (0..count).map(|triangle| largest.contains(&pieces.find(triangle as u32))).collect();
        let mut front: VecDeque<usize> = (0..count).filter(|&triangle| is_settled[triangle]).collect();
        while let Some(triangle) = front.pop_front() {
            for other in surface.neighbours(triangle) {
                if !std::mem::replace(&mut is_settled[other], true) {
                    self.owners[other] = self.owners[triangle];
                    front.push_back(other);
                }
            }
        }
    }

    fn keep_true_creases(&mut self) {
        let mut runs = DisjointSets::new(self.surface.welded.points.len());
        self.cut_edges().for_each(|edge| runs.join(self.surface.point(edge), self.surface.point(next(edge))));
        let mut edges_of: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        self.cut_edges().for_each(|edge| edges_of.entry(runs.find(self.surface.point(edge))).or_default().push(edge));
        for edges in edges_of.into_values() {
            let mut degrees: BTreeMap<u32, usize> = BTreeMap::new();
            edges.iter().for_each(|&edge| *degrees.entry(self.surface.point(edge)).or_default() += 1);
            // A limb cannot move away while a ring joins it to the body, whatever the ring's shape.
            let has_ring = degrees.len() <= edges.len() / 2;
            if !degrees.values().any(|&degree| degree == 1) {
                self.ring_edges.extend(edges);
            } else if !has_ring && !self.is_true_slit(&edges) {
                edges.into_iter().for_each(|edge| self.is_cut[edge] = false);
            }
        }
    }

    /// Whether a crease with two ends, as under an arm, is worth cutting. `edges` has both halves of each edge.
    fn is_true_slit(&self, edges: &[usize]) -> bool {
        let (mut length, mut radius, mut curvature, mut detours) = (0.0, 0.0, 0.0, Vec::new());
        for (edge, twin) in
            edges.iter().filter_map(|&edge| Some((edge, self.surface.twin(edge)?))).filter(|pair| pair.0 < pair.1)
        {
            let (point, triangles) = (self.surface.position(edge), [edge / 3, twin / 3]);
            let (step, joints) =
                ((self.surface.position(next(edge)) - point).norm(), triangles.map(|own| self.owners[own]));
            let [a, b] = joints.map(|joint| self.limbs.bones[joint].closest_to(&point));
            detours.push(((point - a).norm() + (point - b).norm()) / (a - b).norm());
            let (across, fold) = self.step_and_fold(triangles[0], triangles[1]);
            curvature += step * fold / across;
            let limb_radii = joints.into_iter().filter_map(|joint| Some(self.radii[self.limbs.root_of(joint)?]));
            (length, radius) = (length + step, radius + step * limb_radii.fold(f64::MAX, f64::min));
        }
        let radius = radius / length;
        length > SHORTEST_SLIT * radius
            && curvature / length * radius > LEAST_CONCAVITY
            && median(detours).is_some_and(|detour| detour < LONGEST_DETOUR)
    }
}

/// For each joint, the median distance from its bone of the vertices that follow it most.
fn radii(mesh: &Mesh, weights: &Weights, limbs: &Limbs) -> Vec<f64> {
    /// More vertices than this do not sharpen a median.
    const SAMPLES: usize = 20_000;
    let mut distances = vec![Vec::new(); limbs.bones.len()];
    for (vertex, position) in mesh.positions.iter().enumerate().step_by(mesh.positions.len() / SAMPLES + 1) {
        if let Some(top) = heaviest(weights.row(vertex)) {
            distances[top.joint].push(limbs.bones[top.joint].distance_to(position));
        }
    }
    distances.into_iter().zip(&limbs.bones).map(|(own, bone)| median(own).unwrap_or(bone.length() / 4.0)).collect()
}

/// A quick look, which spares most meshes the search.
fn may_be_fused(mesh: &Mesh, weights: &Weights, limbs: &Limbs, radii: &[f64]) -> bool {
    mesh.triangles.par_iter().any(|corners| {
        let Some(top) = heaviest(weights.row(corners[0] as usize)) else { return false };
        let mut others =
            corners.iter().flat_map(|&corner| weights.row(corner as usize)).filter(|own| own.weight > SHARED_WEIGHT);
        let point = &mesh.positions[corners[0] as usize];
        others.any(|other| {
            other.joint != top.joint
                && limbs.are_fused_at([top.joint.index(), other.joint.index()], point, |root| radii[root])
        })
    })
}
