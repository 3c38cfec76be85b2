//! A coarser stand-in for a dense surface. Weights are smooth, so solving on it and interpolating gives
//! the same result in a fraction of the time.
//!
//! Points are gathered into cells that grow along edges, never across a gap. Each cell's seed becomes a
//! point of the proxy, and each triangle that touches three cells becomes one of its triangles.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::bins::STRIDE;
use super::fans::Fans;
use super::islands::find_islands;
use super::weld::{Welded, area_unless_flat};
use crate::math::{BoxTree, Vec3, triangle_at};
use crate::support::cache::warm;
use crate::support::sets::NONE;

/// Surfaces with fewer points are solved as they are.
const DENSE: usize = 16_000;
/// About how many points a proxy has, where the surface is dense throughout.
const TARGET: f64 = 3_000.0;
/// No cell reaches farther, in diagonals, so the sparse regions of a mesh keep all their points.
const REACH: f64 = 0.024;
/// Nor farther than this share of its distance from a joint, since a blend there is about as wide as that distance.
const BY_JOINT: f64 = 0.3;
/// From this many points on, a mesh is coarsened in several steps, since wide cells are slow to grow.
const STEPWISE: usize = 80_000;

/// What is being coarsened: the welded mesh, or an earlier step.
struct Fine<'a> {
    points: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    island_of: &'a [u32],
    island_count: usize,
    joints: &'a [Vec3],
}

impl Fine<'_> {
    fn cells(&self, fans: &Fans) -> Proxy {
        if self.points.len() >= STEPWISE {
            return grow_cells(self, fans, 1, |_| REACH);
        }
        // Seeds end up more than `hops` edges apart, and a cell holds about 1.3 times that squared.
        let hops = ((self.points.len() as f64 / (1.3 * TARGET)).sqrt() - 1.0).round().max(1.0);
        let tree = BoxTree::of_points(self.joints);
        grow_cells(self, fans, hops as usize, |seed| {
            let nearest = tree.nearest(seed, REACH / BY_JOINT, |joint| (self.joints[joint] - seed).norm());
            nearest.map_or(REACH, |(_, distance)| BY_JOINT * distance)
        })
    }
}

pub struct Proxy {
    /// The welded point that each of the proxy's points is.
    pub seeds: Vec<u32>,
    /// The proxy point that each welded point belongs to; `NONE` off the surface.
    cell_of: Vec<u32>,
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Proxy {
    pub fn is_worthwhile(welded: &Welded) -> bool {
        welded.points.len() >= DENSE
    }

    /// `joints` are in the mesh's frame.
    pub fn new(welded: &Welded, joints: &[Vec3]) -> Self {
        Self::first_step(welded, joints, |_| ()).0.coarse_enough(joints)
    }

    /// All that needs the mesh's triangles; [`Self::coarse_enough`] does the rest. `meanwhile` may use the mesh's fans,
    /// which are too large to keep.
    pub fn first_step<T: Send>(
        welded: &Welded,
        joints: &[Vec3],
        meanwhile: impl FnOnce(&Fans) -> T + Send,
    ) -> (Self, T) {
        let Welded { points, triangles, island_of, island_count, .. } = welded;
        Self::step(&Fine { points, triangles, island_of, island_count: *island_count, joints }, meanwhile)
    }

    pub fn coarse_enough(mut self, joints: &[Vec3]) -> Self {
        let mut before = self.cell_of.len();
        while before >= STEPWISE && 2 * self.points.len() < before {
            before = self.points.len();
            self = self.coarser(joints);
        }
        self
    }

    /// A proxy of this one, for the same mesh.
    fn coarser(mut self, joints: &[Vec3]) -> Self {
        let (points, triangles) = (&self.points, &self.triangles);
        let (island_of, island_count) = find_islands(points.len(), triangles);
        let (coarse, ()) = Self::step(&Fine { points, triangles, island_of: &island_of, island_count, joints }, |_| ());
        self.cell_of.iter_mut().for_each(|cell| *cell = coarse.cell_of.get(*cell as usize).copied().unwrap_or(NONE));
        let seeds = coarse.seeds.iter().map(|&seed| self.seeds[seed as usize]).collect();
        Self { seeds, cell_of: self.cell_of, ..coarse }
    }

    fn step<T: Send>(fine: &Fine, meanwhile: impl FnOnce(&Fans) -> T + Send) -> (Self, T) {
        let fans = Fans::new(fine.points.len(), fine.triangles);
        let (mut proxy, other) = rayon::join(|| fine.cells(&fans), || meanwhile(&fans));
        drop(fans);
        proxy.connect(fine);
        // Whatever is thinner than a cell has collapsed, and keeps its own points instead.
        for _ in 0..3 {
            if !proxy.dissolve_collapsed_cells(fine) {
                break;
            }
            proxy.connect(fine);
        }
        (proxy, other)
    }

    fn connect(&mut self, fine: &Fine) {
        self.points = self.seeds.iter().map(|&seed| fine.points[seed as usize]).collect();
        let spanning = |triangles: &[[u32; 3]]| {
            let (mut found, mut count) = (vec![[0; 3]; triangles.len()], 0);
            // Counting instead of branching: which triangles span three cells cannot be predicted.
            for corners in triangles {
                let [a, b, c] = corners.map(|corner| self.cell_of[corner as usize]);
                found[count] = [a, b, c];
                count += usize::from((a != b) & (b != c) & (a != c));
            }
            let has_area = |cells: &[u32; 3]| area_unless_flat(&triangle_at(&self.points, *cells)) > 0.0;
            found[..count].iter().copied().filter(has_area).collect::<Vec<_>>()
        };
        self.triangles = fine.triangles.par_chunks(STRIDE).map(spanning).collect::<Vec<_>>().concat();
    }

    /// Makes a cell of every point whose cell has no triangle, or touches one in another proxy island.
    fn dissolve_collapsed_cells(&mut self, fine: &Fine) -> bool {
        let (piece_of, _) = find_islands(self.seeds.len(), &self.triangles);
        let (mut last_piece, mut is_broken) = (vec![NONE; fine.island_count], vec![false; fine.island_count]);
        for (&seed, &piece) in self.seeds.iter().zip(&piece_of) {
            let island = fine.island_of[seed as usize] as usize;
            is_broken[island] |= piece == NONE || ![NONE, piece].contains(&last_piece[island]);
            last_piece[island] = piece;
        }
        if !is_broken.contains(&true) {
            return false;
        }
        let mut collapsed: Vec<bool> = piece_of.iter().map(|&piece| piece == NONE).collect();
        let piece = |cell: u32| piece_of[cell as usize];
        let torn = |triangles: &[[u32; 3]]| {
            let on_broken = triangles.iter().filter(|corners| is_broken[fine.island_of[corners[0] as usize] as usize]);
            let cells = on_broken.map(|corners| corners.map(|corner| self.cell_of[corner as usize]));
            cells.filter(|&[a, b, c]| piece(a) != piece(b) || piece(a) != piece(c)).collect::<Vec<_>>()
        };
        for &cell in fine.triangles.par_chunks(STRIDE).map(torn).collect::<Vec<_>>().iter().flatten().flatten() {
            collapsed[cell as usize] = true;
        }
        let before = self.seeds.len();
        for (point, cell) in self.cell_of.iter_mut().enumerate() {
            if collapsed.get(*cell as usize) == Some(&true) && self.seeds[*cell as usize] as usize != point {
                *cell = self.seeds.len() as u32;
                self.seeds.push(point as u32);
            }
        }
        self.seeds.len() > before
    }

    pub fn cell_of(&self, point: usize) -> u32 {
        self.cell_of[point]
    }
}

/// Each point that is still free becomes a seed, and takes the points around it that are closer to it
/// than to their own, as far as `reach_at` it allows.
fn grow_cells(fine: &Fine, fans: &Fans, hops: usize, reach_at: impl Fn(&Vec3) -> f64) -> Proxy {
    let mut proxy =
        Proxy { seeds: Vec::new(), cell_of: vec![NONE; fine.points.len()], points: Vec::new(), triangles: Vec::new() };
    let mut distances = vec![f32::INFINITY; fine.points.len()];
    let (mut front, mut around) = (Vec::new(), Vec::new());
    for seed in 0..fine.points.len() {
        if seed % STRIDE == 0 {
            let ahead = seed + STRIDE..seed + 2 * STRIDE;
            warm(fine.points, ahead.clone());
            warm(&distances, ahead.clone());
            warm(&proxy.cell_of, ahead.clone());
            fans.warm(ahead);
        }
        if proxy.cell_of[seed] != NONE || fine.island_of[seed] == NONE {
            continue;
        }
        let cell = proxy.seeds.len() as u32;
        proxy.seeds.push(seed as u32);
        (proxy.cell_of[seed], distances[seed]) = (cell, 0.0);
        let reach = reach_at(&fine.points[seed]).powi(2) as f32;
        front.clear();
        front.push(seed as u32);
        for _ in 0..hops {
            // Step by step over the whole front, so that the cache misses overlap.
            around.clear();
            for &point in &front {
                around.extend(fans.neighbours(point as usize).map(|other| (other, 0.0)));
            }
            for (other, distance) in &mut around {
                *distance = (fine.points[*other as usize] - fine.points[seed]).norm_squared() as f32;
            }
            let mut taken = 0;
            front.resize(around.len(), 0);
            for &(other, distance) in &around {
                let (known, owner) = (&mut distances[other as usize], &mut proxy.cell_of[other as usize]);
                let is_nearer = distance < known.min(reach);
                (*known, *owner) = select_unpredictable(is_nearer, (distance, cell), (*known, *owner));
                front[taken] = other;
                taken += usize::from(is_nearer);
            }
            front.truncate(taken);
        }
    }
    proxy
}
