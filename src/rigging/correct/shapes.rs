//! Fits corrective shapes to each site, and shares a budget among them.

use nalgebra::{DMatrix, UnitQuaternion};
use rayon::prelude::*;

use super::basis::{Component, fit_kernels, principal_components};
use super::girth::{Patch, SplitSkin};
use super::lift::{Lift, Shape};
use super::poses::{Range, SHARPNESS, Sample};
use super::sites::{Finder, Kind, Site};
use super::splits::{Split, hard_pieces};
use crate::math::{Mat4, Transform, Vec3, invert};
use crate::model::{Displacement, DrivenShape, NewMorph, PoseSpace, VertexId, Weights, Welded};

/// A site's components are found from so many of its vertices.
const PROBES: usize = 300;
const MOST_AT_A_SITE: usize = 10;
/// A component with less than this share of its site's energy is not worth a morph target.
const LEAST_SHARE: f64 = 0.002;
/// An offset below this many radii is not stored; from twice that on, it is whole.
const LEAST_OFFSET: f64 = 0.004;
/// A sparse index, an offset and a normal.
const BYTES_A_VERTEX: usize = 26;
/// Its accessors and its driver, as JSON.
const BYTES_A_SHAPE: usize = 1000;

pub struct Budget {
    pub shapes: usize,
    pub bytes: usize,
}

struct Candidate {
    /// What it is worth, compared with those of other sites.
    merit: f64,
    shape: Shape,
}

/// The shapes that one site could have, from the most useful down.
struct Fitted<'a> {
    joint_name: &'a str,
    /// It has no shapes yet.
    space: PoseSpace,
    lift: Lift,
    candidates: Vec<Candidate>,
}

impl Fitted<'_> {
    /// What the first `count` candidates take, with the shape that their lift needs.
    fn cost(&self, count: usize) -> Budget {
        let shapes = || self.candidates[..count].iter().map(|candidate| &candidate.shape);
        let bytes = |shape: &Shape| shape.displacements.len() * BYTES_A_VERTEX + BYTES_A_SHAPE;
        let lift = shapes().filter(|shape| count > 1 && self.lift.is_needed_by(shape)).map(bytes).max();
        Budget { shapes: count + usize::from(lift.is_some()), bytes: shapes().map(bytes).chain(lift).sum() }
    }
}

/// The shapes that help most within the budget, and their drivers. `played` has the nodes' matrices in some of the
/// file's own poses, and `weights` are spread over the `splits`.
pub fn fit_shapes(
    finder: &Finder,
    (welded, splits, weights): (&Welded, &[Split], &Weights),
    sites: &[Site],
    played: &[Vec<Mat4>],
    budget: &Budget,
) -> (Vec<NewMorph>, Vec<PoseSpace>) {
    if budget.shapes == 0 {
        return Default::default();
    }
    let character = finder.character;
    let skin = SplitSkin { character, welded, splits, weights, pieces: hard_pieces(character, welded) };
    let fitted: Vec<Fitted> =
        sites.par_iter().filter_map(|site| Fitter::new(finder, &skin, site)?.fit(played)).collect();
    let counts = share_budget(&fitted, budget);
    let (mut morphs, mut spaces) = (Vec::new(), Vec::new());
    for (Fitted { joint_name, mut space, lift, candidates }, count) in fitted.into_iter().zip(counts) {
        let chosen = candidates.into_iter().take(count).map(|candidate| candidate.shape).collect();
        for (Shape { displacements, coefficients }, number) in lift.apply(chosen).into_iter().zip(1..) {
            let shape = DrivenShape::new(joint_name, &format!("corrective{number}"), coefficients.as_slice().to_vec());
            morphs.push(NewMorph { name: shape.name.clone(), displacements });
            space.shapes.push(shape);
        }
        spaces.extend((count > 0).then_some(space));
    }
    (morphs, spaces)
}

/// How many of its candidates each site gets.
fn share_budget(fitted: &[Fitted], budget: &Budget) -> Vec<usize> {
    let ranks = |site: usize| (0..fitted[site].candidates.len()).map(move |rank| (site, rank));
    let mut order: Vec<(usize, usize)> = (0..fitted.len()).flat_map(ranks).collect();
    let merit = |&(site, rank): &(usize, usize)| fitted[site].candidates[rank].merit;
    order.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let (mut counts, mut spent) = (vec![0; fitted.len()], Budget { shapes: 0, bytes: 0 });
    for (site, rank) in order {
        let (old, new) = (fitted[site].cost(rank), fitted[site].cost(rank + 1));
        let total =
            Budget { shapes: spent.shapes + new.shapes - old.shapes, bytes: spent.bytes + new.bytes - old.bytes };
        if counts[site] == rank && total.shapes <= budget.shapes && total.bytes <= budget.bytes {
            (counts[site], spent) = (rank + 1, total);
        }
    }
    counts
}

struct Fitter<'a> {
    finder: &'a Finder<'a>,
    site: &'a Site,
    patch: Patch,
    to_base: Mat4,
}

impl<'a> Fitter<'a> {
    fn new(finder: &'a Finder, skin: &SplitSkin, site: &'a Site) -> Option<Self> {
        let (patch, to_base) = (skin.patch(site), invert(&finder.character.skeleton.joints[site.base].bind)?);
        (!patch.vertices.is_empty()).then_some(Self { finder, site, patch, to_base })
    }

    fn in_world(&self, rotation: &UnitQuaternion<f64>) -> UnitQuaternion<f64> {
        let base = self.finder.character.skeleton.joints[self.site.base].bind;
        Transform::from_matrix(&(base * rotation.to_homogeneous() * self.to_base)).rotation
    }

    fn fit(&self, played: &[Vec<Mat4>]) -> Option<Fitted<'a>> {
        let range = Range::of(self.site, &self.to_base);
        let (centres, samples) = (range.centres(), range.samples(self.site, played));
        let all: f64 = samples.iter().map(|sample| sample.importance).sum();
        let (poses, importance): (Vec<_>, Vec<f64>) =
            samples.iter().map(|sample| (sample.rotation, sample.importance / all)).unzip();
        let (keys, components) = principal_components(&self.probe(&samples), &importance);
        let energy: f64 = components.iter().map(|component| component.energy).sum();
        let normals = self.patch.rest_normals();
        let posed = |&key: &usize| self.patch.turned(self.in_world(&poses[key])).offsets_and_tilts(&normals);
        let keys: Vec<Vec<[Vec3; 2]>> = keys.par_iter().map(posed).collect();
        let candidate = |component: &Component| {
            let coefficients = fit_kernels(SHARPNESS, &centres, &poses, &importance, &component.weights)?;
            let displacements = Some(self.mix(&keys, component)).filter(|moved| !moved.is_empty())?;
            Some(Candidate {
                // Mostly its share of the site, or the thickest joints would take all the shapes.
                merit: self.priority() * component.energy / energy.powf(0.75),
                shape: Shape { displacements, coefficients: coefficients.into() },
            })
        };
        let useful = components.iter().take(MOST_AT_A_SITE).filter(|own| own.energy > LEAST_SHARE * energy);
        let candidates = useful.map_while(candidate).collect();
        Some(Fitted {
            joint_name: &self.finder.character.skeleton.joints[self.site.joint].name,
            lift: Lift::new(&centres, &poses, &importance)?,
            space: PoseSpace { hinge: self.site.hinge, sharpness: SHARPNESS, centres, shapes: Vec::new() },
            candidates,
        })
    }

    /// Elbows and knees bend farthest, and it shows most there.
    fn priority(&self) -> f64 {
        if self.site.kind == Kind::Bend { 3.0 } else { 1.0 }
    }

    /// A column of some vertices' offsets for each sample, in radii and weighted by area.
    fn probe(&self, samples: &[Sample]) -> DMatrix<f64> {
        let stride = self.patch.vertices.len().div_ceil(PROBES);
        // The golden ratio keeps the probes from lining up with the rings of a regular mesh.
        let jitter = |first: usize| ((first / stride) as f64 * 0.618_034).fract() * stride as f64;
        let slots = (0..self.patch.vertices.len()).step_by(stride).map(|first| first + jitter(first) as usize);
        let scaled = |slot: usize| {
            let area = self.finder.areas[*self.patch.vertices.get(slot)?] * stride as f64;
            Some((slot, area.sqrt() / self.site.radius.powi(2)))
        };
        let probes: Vec<(usize, f64)> = slots.filter_map(scaled).collect();
        let mut values = Vec::with_capacity(3 * probes.len() * samples.len());
        for sample in samples {
            let turned = self.patch.turned(self.in_world(&sample.rotation));
            probes.iter().for_each(|&(slot, scale)| values.extend((turned.offset(slot) * scale).iter()));
        }
        DMatrix::from_vec(3 * probes.len(), samples.len(), values)
    }

    fn mix(&self, keys: &[Vec<[Vec3; 2]>], component: &Component) -> Vec<Displacement> {
        let displacement = |(slot, &vertex): (usize, &usize)| {
            let [offset, tilt]: [Vec3; 2] = [0, 1]
                .map(|part| keys.iter().zip(&component.mixture).map(|(key, share)| key[slot][part] * *share).sum());
            let fade = (offset.norm() / (LEAST_OFFSET * self.site.radius) - 1.0).min(1.0);
            (fade > 0.0).then(|| Displacement {
                vertex: VertexId::new(vertex),
                offset: offset * fade,
                tilt: tilt * fade,
            })
        };
        self.patch.vertices.iter().enumerate().filter_map(displacement).collect()
    }
}
