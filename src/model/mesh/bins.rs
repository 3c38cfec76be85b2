//! A large mesh's triangles, put roughly in the order of their points, so that passes over them stay in the cache.

use std::ops::Range;

use rayon::prelude::*;

use crate::math::{PointGrid, Triangle, Vec3, triangle_at};
use crate::support::cache::warm;

/// The number of bins: few enough for the ends of all to stay in the cache while they fill.
const BINS: usize = 256;
/// The number of shares, each of which one thread sorts. It does not change the result.
const SHARES: usize = 4;
/// The number of items that are worked on between two fetches ahead.
pub const STRIDE: usize = 2048;

/// The triangles as points, and which of the given ones each is. A small mesh's keep their order.
pub fn binned(given: &[[u32; 3]], point_of: &[u32], point_count: usize) -> (Vec<[u32; 3]>, Vec<u32>) {
    let of_points = |corners: &[u32; 3]| corners.map(|corner| point_of[corner as usize]);
    if point_count < PointGrid::LARGE {
        return (given.iter().map(of_points).collect(), (0..given.len() as u32).collect());
    }
    let (shift, share) = (bin_bits(point_count), given.len() / SHARES + 1);
    let count = |given: &[[u32; 3]]| {
        let mut counts = [0; BINS];
        given.iter().for_each(|corners| counts[point_of[corners[0] as usize] as usize >> shift] += 1);
        counts
    };
    let counts: Vec<[usize; BINS]> = given.par_chunks(share).map(count).collect();
    let (mut triangles, mut sources) = (vec![[0; 3]; given.len()], vec![0; given.len()]);
    let mut rest = (&mut triangles[..], &mut sources[..]);
    let mut places: Vec<Vec<_>> = counts.iter().map(|_| Vec::new()).collect();
    for bin in 0..BINS {
        for (places, count) in places.iter_mut().zip(counts.iter().map(|counts| counts[bin])) {
            let own = rest.0.split_off_mut(..count).zip(rest.1.split_off_mut(..count)).unwrap_or_default();
            places.push(own.0.iter_mut().zip(own.1));
        }
    }
    places.into_par_iter().zip(given.par_chunks(share)).enumerate().for_each(|(index, (mut places, given))| {
        for (corners, source) in given.iter().map(of_points).zip((index * share) as u32..) {
            if let Some(place) = places[corners[0] as usize >> shift].next() {
                (*place.0, *place.1) = (corners, source);
            }
        }
    });
    (triangles, sources)
}

/// A bin holds two to this power of points.
fn bin_bits(point_count: usize) -> u32 {
    (point_count / BINS).max(1).ilog2() + 1
}

/// Calls `visit` with each of some binned triangles, and its place among them.
#[inline]
pub fn for_each_triangle(points: &[Vec3], triangles: &[[u32; 3]], mut visit: impl FnMut(usize, &Triangle)) {
    let bits = bin_bits(points.len());
    let mut fetched = 0;
    for (run, first) in triangles.chunks(STRIDE).zip((0..).step_by(STRIDE)) {
        let [start, last] = [0, run.len() - 1].map(|end| run[end][0] as usize >> bits);
        warm(points, (start << bits).max(fetched)..(last + 1) << bits);
        fetched = (last + 1) << bits;
        run.iter().zip(first..).for_each(|(&corners, index)| visit(index, &triangle_at(points, corners)));
    }
}

/// Where most of the binned triangles of some points lie.
pub fn triangles_near(triangles: &[[u32; 3]], points: Range<usize>, point_count: usize) -> Range<usize> {
    let bits = bin_bits(point_count);
    let first =
        |point: usize| triangles.partition_point(|corners| corners[0] as usize >> bits < point.div_ceil(1 << bits));
    first(points.start)..first(points.end)
}
