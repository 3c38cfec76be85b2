//! Winds each patch, a set of triangles joined by manifold edges, one way and outward.

use std::ops::AddAssign;

use super::defect::Defect;

use crate::math::{Triangle, Vec3, triangle_at};
use crate::support::sets::{Groups, NONE};

/// A patch whose volume is below this share of `area^1.5` is a sheet, with no inside. A ball has 0.094.
const SHEET_VOLUME: f64 = 1e-3;
/// A patch is closed if its area normals cancel to within this share of its area.
const CLOSED: f64 = 0.02;
/// A shell with holes has this many triangles for each open edge. A tube, whose normals cancel too and which may be
/// a lining, has fewer.
const MOSTLY_SHUT: usize = 50;

/// Sums over some triangles, about the origin.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    triangles: usize,
    area: f64,
    moment: f64,
    opening: Vec3,
    centre: Vec3,
}

impl Extent {
    #[inline]
    pub fn of(triangle: &Triangle) -> Self {
        let (opening, [a, b, c]) = (triangle.area_normal() * 0.5, triangle.0);
        let (area, centre) = (opening.norm(), (a + b + c) * (1.0 / 3.0));
        Self { triangles: 1, area, moment: opening.dot(&centre), opening, centre: centre * area }
    }

    fn flipped(self) -> Self {
        Self { moment: -self.moment, opening: -self.opening, ..self }
    }

    /// Measured from the centre, so that an open tube or cap has one too.
    fn volume(&self) -> f64 {
        (self.moment - self.opening.dot(&self.centre) / self.area) / 3.0
    }
}

impl AddAssign for Extent {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.triangles += other.triangles;
        self.area += other.area;
        self.moment += other.moment;
        self.opening += other.opening;
        self.centre += other.centre;
    }
}

/// Flawless stretches of surface that were left out of a shell. Each is wound as one face, numbered after the
/// shell's triangles, and the half-edges that border on it have three times that number as their mate.
#[derive(Default)]
pub struct Regions {
    pub extents: Vec<Extent>,
    /// The shell's triangles that border on each.
    pub rims: Groups<u32>,
}

/// By face: the shell's triangles, then the regions.
pub struct Winding {
    pub flipped: Vec<bool>,
    pub defects: Vec<(Defect, u32)>,
}

impl Winding {
    /// `triangles` and `mates` are a shell's.
    pub fn new(triangles: &[[u32; 3]], mates: &[u32], points: &[Vec3], regions: &Regions) -> Self {
        let count = triangles.len() + regions.extents.len();
        let extent_of = |face: usize| match triangles.get(face) {
            Some(&corners) => Extent::of(&triangle_at(points, corners)),
            None => regions.extents[face - triangles.len()],
        };
        let mut winding = Self { flipped: vec![false; count], defects: Vec::new() };
        let (mut is_reached, mut patch) = (vec![false; count], Vec::new());
        for seed in 0..count {
            if !is_reached[seed] {
                let open_edges =
                    winding.spread(triangles.as_flattened(), mates, regions, seed, &mut is_reached, &mut patch);
                winding.turn_outward(&patch, open_edges, extent_of);
            }
        }
        winding
    }

    /// Fills `patch` with the faces joined to `seed`, and winds them as it is. Returns how many open edges they have.
    fn spread(
        &mut self,
        starts: &[u32],
        mates: &[u32],
        regions: &Regions,
        seed: usize,
        is_reached: &mut [bool],
        patch: &mut Vec<u32>,
    ) -> usize {
        let (mut next, mut open_edges) = (0, 0);
        is_reached[seed] = true;
        patch.clear();
        patch.push(seed as u32);
        while let Some(&face) = patch.get(next) {
            next += 1;
            let mut reach = |other: u32, clashes: &dyn Fn() -> bool| {
                if !std::mem::replace(&mut is_reached[other as usize], true) {
                    self.flipped[other as usize] = self.flipped[face as usize] != clashes();
                    patch.push(other);
                }
            };
            if let Some(region) = (face as usize).checked_sub(mates.len() / 3) {
                regions.rims.get(region).iter().for_each(|&triangle| reach(triangle, &|| false));
                continue;
            }
            for half_edge in 3 * face..3 * face + 3 {
                match mates[half_edge as usize] {
                    NONE => open_edges += 1,
                    mate => reach(mate / 3, &|| starts.get(mate as usize) == Some(&starts[half_edge as usize])),
                }
            }
        }
        open_edges
    }

    fn turn_outward(&mut self, patch: &[u32], open_edges: usize, extent_of: impl Fn(usize) -> Extent) {
        let (mut whole, mut flips) = (Extent::default(), 0);
        for &face in patch {
            let (extent, flip) = (extent_of(face as usize), self.flipped[face as usize]);
            whole += if flip { extent.flipped() } else { extent };
            flips += if flip { extent.triangles } else { 0 };
        }
        let majority_flipped = 2 * flips > whole.triangles;
        let is_closed = whole.opening.norm() < CLOSED * whole.area;
        let least = SHEET_VOLUME * whole.area.powf(1.5) * if is_closed { 1e-3 } else { 1.0 };
        let turn = if whole.volume().abs() > least { whole.volume() < 0.0 } else { majority_flipped };
        let inverted = is_closed && turn != majority_flipped && MOSTLY_SHUT * open_edges <= whole.triangles;
        for &face in patch {
            let flip = &mut self.flipped[face as usize];
            if *flip != majority_flipped {
                self.defects.push((Defect::InconsistentWinding, face));
            } else if inverted {
                self.defects.push((Defect::InvertedTriangle, face));
            }
            *flip = *flip != turn;
        }
    }
}
