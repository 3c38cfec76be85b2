//! One run of the network on a surface, with its answers in the world.

use std::sync::Arc;

use nalgebra::Matrix3;

use super::layout::{Chances, Has, KINDS, LANDMARKS, REGIONS, Region, arm, leg, wing};
use super::memory::Memory;
use super::patches::{Patches, Point};
use super::transformer::{Answer, run};
use crate::anatomy::body::Side;
use crate::math::{Aabb, Vec3, to_f32, to_f64};

/// Patches to a unit of length at a glance, which tells how a body stands.
const GLANCE: f32 = 10.0;
/// Likewise in a close look, which places its landmarks.
const CLOSE: f32 = 16.0;
/// A vote's offset is in this share of a unit.
const OFFSET_SCALE: f64 = 0.06;
/// The logarithm of the error, in units, that a doubt of 0 stands for.
const USUAL_DOUBT: f64 = -3.0;
/// Votes further apart than about this, in units, are for different places.
const AGREEMENT: f64 = 0.09;

pub type Looks = Memory<Option<Look>>;

/// Points spread over a surface, scaled to a size of 1 about their middle.
pub struct Cloud {
    points: Vec<Point>,
    centre: Vec3,
    size: f64,
    /// Earlier looks, and the hash of the points by which those at them are found.
    memory: Option<(Looks, blake3::Hasher)>,
}

/// How to look.
#[derive(Clone, Copy)]
pub struct Sight {
    /// The guess at left, up and forward, as columns.
    pub axes: Matrix3<f64>,
    pub is_close: bool,
    /// Each number moves the grid elsewhere, and the odd ones see the mirror image, so that errors differ.
    pub variant: usize,
}

#[derive(Clone)]
pub struct Look {
    /// The logarithm of each kind's chance.
    pub kinds: [f64; KINDS],
    /// Likewise that +X, +Y, +Z, -X, -Y or -Z of the sight is up.
    pub ups: [f64; 6],
    /// Likewise that it faces +Z, +X, -Z or -X of the sight.
    pub quarters: [f64; 4],
    /// Where it faces. The less sure that is, the shorter.
    pub forward: Vec3,
    pub has: Has,
    /// Each landmark's place, and the error to expect.
    pub landmarks: [(Vec3, f64); LANDMARKS],
    /// The network's unit of length, which is about a person's height.
    pub unit: f64,
    patches: Arc<Patches>,
    /// For each octant of each patch.
    regions: Vec<Chances>,
    centre: Vec3,
    /// From the world, about the centre, to the patches' space.
    to_patches: Matrix3<f32>,
}

impl Cloud {
    pub fn new(points: &[Vec3], memory: Option<&Looks>) -> Self {
        let bounds = Aabb::around(points);
        let (centre, size) = (bounds.centre(), bounds.size().max());
        let points: Vec<Point> = points.iter().map(|point| to_f32(&((point - centre) / size))).collect();
        let memory = memory.map(|looks| {
            let mut hash = blake3::Hasher::new();
            hash.update(bytemuck::cast_slice(&points)).update(bytemuck::cast_slice(centre.push(size).as_slice()));
            (looks.clone(), hash)
        });
        Self { points, centre, size, memory }
    }

    /// `None` if the points enclose nothing.
    pub fn look(&self, sight: Sight) -> Option<Look> {
        let Some((looks, mut hash)) = self.memory.clone() else { return self.look_anew(sight) };
        let Sight { axes, is_close, variant } = sight;
        hash.update(bytemuck::cast_slice(axes.as_slice())).update(&[is_close.into()]).update(&variant.to_le_bytes());
        looks.recall(hash.finalize(), || self.look_anew(sight))
    }

    fn look_anew(&self, Sight { mut axes, is_close, variant }: Sight) -> Option<Look> {
        let is_mirrored = variant % 2 == 1;
        if is_mirrored {
            axes.column_mut(0).neg_mut();
        }
        let turn = axes.transpose().cast::<f32>();
        let points: Vec<Point> =
            (self.points.iter().step_by(if is_close { 1 } else { 2 })).map(|&point| turned(&turn, point)).collect();
        // The R3 low-discrepancy sequence (Roberts 2018).
        let shift = [0.819_173, 0.671_044, 0.549_7].map(|step: f32| (0.5 + step * variant as f32).fract());
        let patches = Patches::cut(&points, if is_close { CLOSE } else { GLANCE }, shift)?;
        let (answer, unit) = (run(&patches), f64::from(patches.unit) * self.size);
        let origin = self.centre + axes * to_f64(patches.origin) * self.size;
        let landmarks = std::array::from_fn(|landmark| {
            let (place, doubt) = elected(&answer, &patches.centres, landmark);
            (origin + axes * place * unit, doubt * unit)
        });
        let mut whole = answer.whole.iter().map(|&value| f64::from(value));
        let (kinds, ups, quarters) = (log_chances(&mut whole), log_chances(&mut whole), log_chances(&mut whole));
        let [sin, cos, tail, arms, _legs, wings] = std::array::from_fn(|_| whole.next().unwrap_or(0.0));
        let [tail, arms, wings] = [tail, arms, wings].map(|score| 1.0 / (1.0 + (-score).exp()));
        let regions = answer.regions.as_slice().as_chunks().0.iter().filter(|_| is_close).map(softmax).collect();
        let mut look = Look {
            kinds,
            ups,
            quarters,
            forward: axes * Vec3::new(sin, 0.0, cos),
            has: Has { tail, arms, wings },
            landmarks,
            unit,
            patches: patches.into(),
            regions,
            centre: self.centre,
            to_patches: (axes.transpose() / self.size).cast(),
        };
        if is_mirrored {
            look.ups.swap(0, 3);
            look.quarters.swap(1, 3);
            look.swap_sides();
        }
        Some(look)
    }
}

#[inline(always)]
fn turned(matrix: &Matrix3<f32>, [x, y, z]: Point) -> Point {
    let [a, b, c] = matrix.data.0;
    [a[0] * x + b[0] * y + c[0] * z, a[1] * x + b[1] * y + c[1] * z, a[2] * x + b[2] * y + c[2] * z]
}

impl Look {
    /// `None` away from the surface, and at a glance.
    pub fn regions_at(&self, point: &Vec3) -> Option<Chances> {
        let (patch, octant) = self.patches.octant_at(turned(&self.to_patches, to_f32(&(point - self.centre))))?;
        self.regions.get(8 * patch + octant).copied()
    }

    pub fn swap_sides(&mut self) {
        let [left, right] = Side::BOTH.map(|side| [&arm(side)[..], &leg(side), &wing(side)].concat());
        self.swap(&left, &right, &[(Region::LeftArm, Region::RightArm), (Region::LeftLeg, Region::RightLeg)]);
    }

    /// Exchanges some landmarks, and some regions, for others.
    pub fn swap(&mut self, landmarks: &[usize], others: &[usize], regions: &[(Region, Region)]) {
        landmarks.iter().zip(others).for_each(|(&one, &other)| self.landmarks.swap(one, other));
        for chances in &mut self.regions {
            regions.iter().for_each(|&(one, other)| chances.0.swap(one as usize, other as usize));
        }
    }
}

/// Where most votes put a landmark, by mean shift, so that two rival places give one of them and not the gap between.
fn elected(answer: &Answer, centres: &[Point], landmark: usize) -> (Vec3, f64) {
    let columns = answer.votes.as_slice().chunks(5 * LANDMARKS);
    let best = columns.clone().map(|column| column[landmark]).fold(f32::MIN, f32::max);
    let vote = |(column, &centre): (&[f32], &Point)| {
        let offset = to_f64(std::array::from_fn(|axis| column[2 * LANDMARKS + 3 * landmark + axis]));
        let weight = f64::from(column[landmark] - best).exp();
        (weight, to_f64(centre) + offset * OFFSET_SCALE, f64::from(column[LANDMARKS + landmark]))
    };
    // The many patches with next to no say are left out.
    let votes: Vec<_> = columns.zip(centres).filter(|(column, _)| column[landmark] > best - 6.0).map(vote).collect();
    let total: f64 = votes.iter().map(|vote| vote.0).sum();
    let doubt = votes.iter().map(|vote| vote.0 * vote.2).sum::<f64>() / total;
    let mut place = votes.iter().find(|vote| vote.0 >= 1.0).map_or(Vec3::zeros(), |vote| vote.1);
    for _ in 0..3 {
        let (mut sum, mut weights) = (Vec3::zeros(), 0.0);
        for (weight, at, _) in &votes {
            let weight = weight / (1.0 + ((at - place).norm_squared() / AGREEMENT.powi(2)).powi(2));
            (sum, weights) = (sum + at * weight, weights + weight);
        }
        place = sum / weights;
    }
    (place, (doubt + USUAL_DOUBT).exp())
}

fn log_chances<const N: usize>(scores: &mut impl Iterator<Item = f64>) -> [f64; N] {
    let scores: [f64; N] = std::array::from_fn(|_| scores.next().unwrap_or(0.0));
    let total = scores.iter().map(|score| score.exp()).sum::<f64>().ln();
    scores.map(|score| score - total)
}

fn softmax(scores: &[f32; REGIONS]) -> Chances {
    let weights = scores.map(|score| score.min(60.0).exp());
    let total: f32 = weights.iter().sum();
    Chances(weights.map(|weight| weight / total))
}
