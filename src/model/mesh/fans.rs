//! The triangles around each point. A dense mesh's proxy and its defects both come from this one table.

use std::ops::Range;

use rayon::prelude::*;
use wide::i32x8;

use super::bins::{STRIDE, triangles_near};
use crate::support::cache::warm;
use crate::support::sets::Groups;

/// A fan with more triangles than this counts as irregular, so that following it stays linear.
const WIDEST: usize = 16;

pub struct Fans<'a> {
    triangles: &'a [[u32; 3]],
    /// For each point, four times each of its triangles, plus which corner of that it is.
    corners: Groups<u32>,
}

impl<'a> Fans<'a> {
    pub fn new(point_count: usize, triangles: &'a [[u32; 3]]) -> Self {
        let numbered = triangles.iter().zip(0u32..);
        let corners = numbered.flat_map(|(&[a, b, c], t)| [(a, 4 * t), (b, 4 * t + 1), (c, 4 * t + 2)]);
        Self { triangles, corners: Groups::collect(point_count, corners) }
    }

    /// The next and the previous corner of each of the point's triangles.
    #[inline]
    fn around(&self, point: usize) -> impl ExactSizeIterator<Item = [u32; 2]> {
        /// The corners of a triangle that follow each corner.
        const ONWARD: [usize; 5] = [1, 2, 0, 1, 2];
        self.corners.get(point).iter().map(|&corner| {
            let (triangle, k) = (&self.triangles[corner as usize / 4], corner as usize % 4);
            [triangle[ONWARD[k]], triangle[ONWARD[k + 1]]]
        })
    }

    /// The points that the point's edges lead to.
    #[inline]
    pub fn neighbours(&self, point: usize) -> impl Iterator<Item = u32> {
        self.around(point).map(|[next, _]| next)
    }

    /// For each point, whether its triangles form one closed disc, all wound alike.
    pub fn regular_points(&self) -> Vec<bool> {
        let mut is_regular = vec![false; self.corners.len()];
        is_regular.par_chunks_mut(STRIDE).enumerate().for_each(|(run, verdicts)| {
            self.warm(run * STRIDE..(run + 1) * STRIDE);
            verdicts.iter_mut().zip(run * STRIDE..).for_each(|(verdict, point)| *verdict = is_disc(self.around(point)));
        });
        is_regular
    }

    /// Fetches the fans of some points ahead of their use.
    pub fn warm(&self, points: Range<usize>) {
        let count = self.corners.len();
        warm(self.corners.span(points.start.min(count)..points.end.min(count)), 0..usize::MAX);
        warm(self.triangles, triangles_near(self.triangles, points, count));
    }
}

/// Each triangle leads on to the first that starts at its previous corner. They form a disc if that way comes back
/// to the start after visiting all, and no sooner.
fn is_disc(fan: impl ExactSizeIterator<Item = [u32; 2]>) -> bool {
    let count = fan.len();
    if !(3..=WIDEST).contains(&count) {
        return false;
    }
    let (mut nexts, mut previous) = ([-1; WIDEST], [0; WIDEST]);
    fan.enumerate().for_each(|(k, corners)| [nexts[k], previous[k]] = corners.map(u32::cast_signed));
    let [low, high]: [i32x8; 2] = bytemuck::cast(nexts);
    let mut onward = [WIDEST; WIDEST + 1];
    for (onward, &wanted) in onward.iter_mut().zip(&previous[..count]) {
        let matches = |lanes: i32x8| lanes.simd_eq(i32x8::splat(wanted)).to_bitmask();
        *onward = (matches(low) | matches(high) << 8 | 1 << WIDEST).trailing_zeros() as usize;
    }
    let (mut at, mut returns) = (0, 0);
    for _ in 0..count {
        at = onward[at];
        returns += usize::from(at == 0);
    }
    at == 0 && returns == 1
}
