//! A hash grid that finds a point within a small tolerance of another in constant time.

use rayon::prelude::*;

use super::vector::Vec3;
use crate::support::cache::warm;
use crate::support::sets::{Groups, NONE};

/// Cells are two to this power of tolerances wide, so that most lookups stay in one.
const CELL_BITS: u32 = 5;

/// So many districts lie along each axis at most.
const MOST_DISTRICTS: usize = 128;
/// This many of the districts that were last fetched count as still in the cache.
const RECENT: usize = 8;
/// No more than this many of a district's buckets are fetched ahead.
const MOST_FETCHED: usize = 16_000;
/// The grid is shifted by this many tolerances, so that planes of symmetry stay off the cell walls.
const ORIGIN: f64 = 12.3;

/// Holds indices into a list of points that the caller keeps. The buckets of one district of space lie together,
/// so that lookups near one another stay in the cache.
pub struct PointGrid {
    /// One over the tolerance.
    scale: f64,
    /// Where the origin lies, in tolerances.
    origin: Vec3,
    /// So many districts lie along each axis, and at least half of them cover a length of one.
    districts: i64,
    /// A district is two to this power of cells wide.
    district_bits: u32,
    /// Each district's first bucket, and the end; empty for a grid of one district.
    first_buckets: Vec<u32>,
    /// The last point added to each bucket, and for each point the one before it.
    heads: Vec<u32>,
    earlier: Vec<u32>,
    /// Eight bits for each bucket, which spare most lookups a visit to `heads`.
    seen: Vec<u8>,
}

impl PointGrid {
    /// From this many points on, a mesh outgrows the cache and is worked through district by district.
    pub const LARGE: usize = 30_000;

    /// An empty grid with room for `count` points, most of them within half a unit of the origin; and the order in
    /// which they are quickest to add.
    pub fn new(count: usize, point: impl Fn(usize) -> Vec3 + Sync, tolerance: f64) -> (Self, Vec<u32>) {
        // A surface then has a few hundred points in each.
        let districts = (count.isqrt() / 8).next_power_of_two().min(MOST_DISTRICTS) as i64;
        let mut grid = Self {
            districts,
            scale: 1.0 / tolerance,
            origin: Vec3::repeat(ORIGIN),
            district_bits: (1.0 / (tolerance * (districts << CELL_BITS) as f64)).log2().ceil() as u32,
            first_buckets: Vec::new(),
            heads: vec![NONE; count + 1],
            earlier: Vec::with_capacity(count),
            seen: vec![0; count + 1],
        };
        if count < Self::LARGE {
            return (grid, (0..count as u32).collect());
        }
        let district = |index: usize| grid.district(grid.cell(&point(index))) as u32;
        let district_of: Vec<u32> = (0..count).into_par_iter().with_min_len(8192).map(district).collect();
        let order;
        (grid.first_buckets, order) =
            Groups::collect(districts.pow(3) as usize, district_of.iter().copied().zip(0u32..)).into_parts();
        (grid, order)
    }

    /// Follows the points when each is replaced by `(point - centre) / size`.
    pub fn reframe(&mut self, centre: Vec3, size: f64) {
        self.origin += centre * self.scale;
        self.scale *= size;
    }

    /// In whole tolerances. Adding a large number leaves them in the float's last bits, faster than a cast would.
    #[inline]
    fn place(&self, point: &Vec3) -> [i64; 3] {
        /// Adding this leaves a float's rounded value in its low bits, which is quicker than a cast.
        const SHIFT: f64 = (3u64 << 51) as f64;
        let steps =
            |x: f64, origin: f64| (x * self.scale + origin + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64;
        [steps(point.x, self.origin.x), steps(point.y, self.origin.y), steps(point.z, self.origin.z)]
    }

    #[inline]
    fn cell(&self, point: &Vec3) -> [i64; 3] {
        self.place(point).map(|x| x >> CELL_BITS)
    }

    #[inline]
    fn district(&self, cell: [i64; 3]) -> usize {
        let half = self.districts / 2;
        let along = |x: i64| (x >> self.district_bits).clamp(-half, half - 1);
        cell.into_iter().fold(0, |index, x| index * self.districts + along(x) + half) as usize
    }

    #[inline]
    fn bucket(&self, cell: [i64; 3]) -> (usize, u8) {
        let mixed =
            cell.iter().fold(0u64, |hash, &c| (hash.rotate_left(29) ^ c as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let (first, end) = match &self.first_buckets[..] {
            [] => (0, self.heads.len() as u32),
            firsts => (firsts[self.district(cell)], firsts[self.district(cell) + 1]),
        };
        let scaled = (mixed >> 32) * u64::from(end - first);
        (first as usize + (scaled >> 32) as usize, 1 << (scaled >> 29 & 7))
    }

    /// Brings the point's district into the cache, unless it is among those `fetched`.
    #[inline]
    pub fn warm_around(&self, points: &[Vec3], point: &Vec3, fetched: &mut Vec<usize>) {
        if self.first_buckets.is_empty() {
            return;
        }
        let district = self.district(self.cell(point));
        if fetched.iter().rev().take(RECENT).any(|&known| known == district) {
            return;
        }
        fetched.push(district);
        let buckets = self.first_buckets[district] as usize..self.first_buckets[district + 1] as usize;
        // A district's points were added one after the other.
        let heads = self.heads[buckets.clone()].iter().take(MOST_FETCHED);
        let end = heads.fold(0, |end, head| head.wrapping_add(1).max(end)) as usize;
        let own = end.saturating_sub(buckets.len())..end;
        warm(&self.seen, buckets);
        warm(&self.earlier, own.clone());
        warm(points, own);
    }

    /// Adds the next point of the list.
    #[inline]
    pub fn push(&mut self, point: &Vec3) {
        let (bucket, bit) = self.bucket(self.cell(point));
        self.seen[bucket] |= bit;
        self.earlier.push(self.heads[bucket]);
        self.heads[bucket] = self.earlier.len() as u32 - 1;
    }

    /// The earliest point within the tolerance, so that equal positions always get the same answer.
    #[inline]
    pub fn find(&self, points: &[Vec3], point: &Vec3) -> Option<u32> {
        let [xs, ys, zs] = self.place(point).map(|x| (x.wrapping_sub(1) >> CELL_BITS, x.wrapping_add(1) >> CELL_BITS));
        let mut found = NONE;
        let mut search = |cell| {
            let (bucket, bit) = self.bucket(cell);
            let mut other = if self.seen[bucket] & bit == 0 { NONE } else { self.heads[bucket] };
            while other != NONE {
                if (points[other as usize] - point).norm_squared() * (self.scale * self.scale) <= 1.0 {
                    found = found.min(other);
                }
                other = self.earlier[other as usize];
            }
        };
        search([xs.0, ys.0, zs.0]);
        let straddled = usize::from(xs.0 != xs.1) | usize::from(ys.0 != ys.1) << 1 | usize::from(zs.0 != zs.1) << 2;
        // Every other combination of the walls that the tolerance straddles.
        let mut walls = straddled;
        while walls != 0 {
            search(std::array::from_fn(|axis| {
                if walls >> axis & 1 == 0 { [xs, ys, zs][axis].0 } else { [xs, ys, zs][axis].1 }
            }));
            walls = (walls - 1) & straddled;
        }
        (found != NONE).then_some(found)
    }
}
