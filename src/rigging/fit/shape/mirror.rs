//! Finds a surface's mirror plane: a sweep over directions, then iterative closest points (Chen and Medioni 1992).

use std::f64::consts::PI;

use nalgebra::Matrix3;
use rayon::prelude::*;

use super::numbers::{across, mean};
use super::surface::{Sample, Surface};
use crate::math::{BoxTree, Vec3};

/// How far a mirrored point may miss the surface and still count, in sizes.
const TOLERANCE: f64 = 0.007;
/// With this much of the surface mirrored about an axis, no other direction is tried.
const CLEARLY_SYMMETRIC: f64 = 0.8;
/// Most files have the character's left along X, so another plane must be better by this much.
const X_PRIOR: f64 = 0.12;
/// A plane within this angle of an axis, in radians, was meant to be on it.
const SNAP: f64 = 0.02;

#[derive(Debug, Clone, Copy)]
pub struct Mirror {
    pub normal: Vec3,
    pub point: Vec3,
    /// The share of the surface that it maps onto the surface.
    pub symmetry: f64,
}

impl Mirror {
    fn height_of(&self, point: &Vec3) -> f64 {
        (point - self.point).dot(&self.normal)
    }

    fn merit(&self) -> f64 {
        self.symmetry + if self.normal.x.abs() > 0.95 { X_PRIOR } else { 0.0 }
    }
}

/// The plane that mirrors most of the surface.
pub fn mirror_plane(surface: &Surface) -> Mirror {
    let points: Vec<Vec3> = surface.samples.iter().map(|sample| sample.point).collect();
    let search = Search { surface, tree: BoxTree::of_points(&points), size: surface.size() };
    let axes = [Vec3::x(), Vec3::z(), Vec3::y()].map(|axis| search.scored(search.by_midpoints(axis)));
    let mut planes: Vec<Mirror> = axes.par_iter().map(|&plane| search.refined(plane)).collect();
    if planes.iter().all(|plane| plane.symmetry < CLEARLY_SYMMETRIC) {
        let mut swept: Vec<Mirror> = directions(&points).into_par_iter().map(|to| search.by_midpoints(to)).collect();
        swept.sort_by(|a, b| b.symmetry.total_cmp(&a.symmetry));
        planes.par_extend(swept[..8].par_iter().map(|&plane| search.refined(plane)));
    }
    planes.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
    planes[0]
}

/// The principal axes, and headings around Y and around Z.
fn directions(points: &[Vec3]) -> Vec<Vec3> {
    let centre = points.iter().sum::<Vec3>() / points.len() as f64;
    let spread: Matrix3<f64> = points.iter().map(|point| (point - centre) * (point - centre).transpose()).sum();
    let principal = spread.normalize().try_symmetric_eigen(1e-9, 100).map_or(Matrix3::identity(), |e| e.eigenvectors);
    let headings = (1..24).map(|step| (f64::from(step) * PI / 24.0).sin_cos());
    let headings = headings.flat_map(|(sin, cos)| [Vec3::new(cos, 0.0, sin), Vec3::new(cos, sin, 0.0)]);
    principal.column_iter().map(Vec3::from).chain(headings).collect()
}

struct Search<'a> {
    surface: &'a Surface<'a>,
    tree: BoxTree,
    size: f64,
}

impl Search<'_> {
    /// Lines along the normal enter and leave a symmetric shape equally far from the plane. The commonest midpoint
    /// places it, whatever one hand holds.
    fn by_midpoints(&self, normal: Vec3) -> Mirror {
        const COLUMNS: usize = 72;
        const BINS: usize = 240;
        let (centre, [u, v]) = (self.surface.bounds.centre(), across(&normal));
        let slot = |value: f64, count: usize| (((value / 1.8 + 0.5) * count as f64) as usize).min(count - 1);
        let mut spans = vec![(f64::INFINITY, f64::NEG_INFINITY); COLUMNS * COLUMNS];
        for sample in &self.surface.samples {
            let offset = (sample.point - centre) / self.size;
            let span = &mut spans[slot(offset.dot(&u), COLUMNS) * COLUMNS + slot(offset.dot(&v), COLUMNS)];
            *span = (span.0.min(offset.dot(&normal)), span.1.max(offset.dot(&normal)));
        }
        let mut votes = [(0.0, 0.0); BINS];
        for (low, high) in spans.into_iter().filter(|(low, high)| high > low) {
            let (middle, weight) = ((low + high) / 2.0, (high - low).min(0.1));
            let vote = &mut votes[slot(middle, BINS)];
            *vote = (vote.0 + weight, vote.1 + weight * middle);
        }
        let total: f64 = votes.iter().map(|vote| vote.0).sum();
        let pairs = votes.windows(2).map(|pair| (pair[0].0 + pair[1].0, pair[0].1 + pair[1].1));
        let (weight, sum) = pairs.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        let point = centre + normal * (sum / weight.max(1e-12) * self.size);
        Mirror { normal, point, symmetry: weight / total.max(1e-12) }
    }

    /// Some samples, each with its mirror image and the sample nearest to that.
    fn matches(&self, plane: Mirror, stride: usize) -> impl Iterator<Item = (Vec3, Vec3, Option<&Sample>)> {
        let samples = &self.surface.samples;
        samples.iter().step_by(stride).map(move |sample| {
            let image = sample.point - plane.normal * (2.0 * plane.height_of(&sample.point));
            let nearest = self.tree.nearest(&image, 0.06 * self.size, |other| (samples[other].point - image).norm());
            (sample.point, image, nearest.map(|(other, _)| &samples[other]))
        })
    }

    fn scored(&self, plane: Mirror) -> Mirror {
        let spacing = (self.surface.area / self.surface.samples.len() as f64).sqrt();
        let (hits, weights): (Vec<f64>, Vec<f64>) = (self.matches(plane, 13))
            .map(|(point, image, nearest)| {
                let miss = nearest.map_or(self.size, |nearest| {
                    let offset = image - nearest.point;
                    offset.dot(&nearest.normal).abs().max(offset.norm() - 1.5 * spacing)
                });
                // Points near the plane map onto themselves, which would favour the plane of a flat wing.
                let weight = (plane.height_of(&point).abs() / (0.04 * self.size)).min(1.0);
                (weight * (-(miss / (TOLERANCE * self.size)).powi(2)).exp(), weight)
            })
            .unzip();
        Mirror { symmetry: mean(hits) / mean(weights).max(0.2), ..plane }
    }

    fn refined(&self, start: Mirror) -> Mirror {
        let mut plane = start;
        for reach in [4.0, 3.0, 2.0, 2.0, 1.0, 1.0, 0.5] {
            plane = self.improved(plane, reach * TOLERANCE);
        }
        let axis = Vec3::ith(plane.normal.iamax(), 1.0);
        if plane.normal.cross(&axis).norm() < SNAP {
            plane.normal = axis;
        }
        let (plane, start) = (self.scored(plane), self.scored(start));
        if plane.symmetry > start.symmetry { plane } else { start }
    }

    /// One Gauss-Newton step on the plane's tilt and offset, in which misses beyond `reach` count for little.
    fn improved(&self, plane: Mirror, reach: f64) -> Mirror {
        let [u, v] = across(&plane.normal);
        let (mut normal_matrix, mut gradient) = (Matrix3::identity() * 1e-3, Vec3::zeros());
        for (point, image, nearest) in self.matches(plane, 37) {
            let Some(nearest) = nearest else { continue };
            let miss = (image - nearest.point).dot(&nearest.normal) / self.size;
            let (offset, facing) = ((point - plane.point) / self.size, nearest.normal.dot(&plane.normal));
            let tilt = |to: &Vec3| offset.dot(to) * facing + offset.dot(&plane.normal) * nearest.normal.dot(to);
            let slope = Vec3::new(-tilt(&u), -tilt(&v), facing) * 2.0;
            let weight = (1.0 + (miss / reach).powi(2)).powi(-2);
            normal_matrix += slope * slope.transpose() * weight;
            gradient += slope * (miss * weight);
        }
        let step = -normal_matrix.try_inverse().unwrap_or_default() * gradient;
        let normal = (plane.normal + u * step.x + v * step.y).normalize();
        Mirror { normal, point: plane.point + plane.normal * (step.z * self.size), ..plane }
    }
}
