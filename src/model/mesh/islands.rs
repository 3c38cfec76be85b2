//! A mesh's connected pieces, and which of them count toward its size.

use crate::math::{Aabb, Vec3};
use crate::support::sets::{DisjointSets, NONE};

/// An island with less than this share of the largest one's area does not count toward the size.
const SPECK: f64 = 0.01;
/// Nor does one with fewer points than this, if it lies far from all the rest.
const FEW_POINTS: usize = 8;

/// Each point's connected piece, or `NONE` if it is in no triangle; and the number of pieces.
pub fn find_islands<'a>(point_count: usize, triangles: impl IntoIterator<Item = &'a [u32; 3]>) -> (Vec<u32>, usize) {
    let mut sets = DisjointSets::new(point_count);
    for &[a, b, c] in triangles {
        sets.join(a, b);
        sets.join(a, c);
    }
    let (mut labels, count) = sets.labels();
    let mut sizes = vec![0; count];
    labels.chunk_by(|a, b| a == b).for_each(|run| sizes[run[0] as usize] += run.len() as u32);
    let mut islands = 0;
    for size in &mut sizes {
        islands += u32::from(*size > 1);
        *size = if *size > 1 { islands - 1 } else { NONE };
    }
    labels.iter_mut().for_each(|label| *label = sizes[*label as usize]);
    (labels, islands as usize)
}

/// The box around the islands that are no specks. `points` are in a rough unit frame, and `areas` are the triangles'.
pub fn bounds_without_specks(
    points: &[Vec3],
    triangles: &[[u32; 3]],
    areas: &[f32],
    (island_of, count): (&[u32], usize),
) -> Aabb {
    if count == 0 {
        return Aabb::around(points);
    }
    let measure_areas = || {
        let (mut sums, mut areas) = (vec![0.0; count], areas.iter().map(|&area| f64::from(area)));
        let island = |corners: &[u32; 3]| island_of[corners[0] as usize] as usize;
        for run in triangles.chunk_by(|a, b| island(a) == island(b)) {
            sums[island(&run[0])] += areas.by_ref().take(run.len()).sum::<f64>();
        }
        sums
    };
    let measure_points = || {
        let (mut found, mut rest) = (vec![(Aabb::EMPTY, 0); count], points);
        for run in island_of.chunk_by(|a, b| a == b) {
            let own = rest.split_off(..run.len()).unwrap_or_default();
            if let Some((bounds, standing)) = found.get_mut(run[0] as usize) {
                *bounds = bounds.union(&Aabb::around(own));
                let worth = |point: &Vec3| if point.amax() <= 1.0 { FEW_POINTS } else { 1 };
                *standing += own.iter().take(FEW_POINTS).map(worth).sum::<usize>();
            }
        }
        found
    };
    let (mut areas, found) = rayon::join(measure_areas, measure_points);
    // A few triangles far from all the rest are a speck, however large they are.
    if found.iter().any(|&(_, standing)| standing >= FEW_POINTS) {
        areas.iter_mut().zip(&found).filter(|(_, found)| found.1 < FEW_POINTS).for_each(|(area, _)| *area = 0.0);
    }
    let least = SPECK * areas.iter().copied().fold(0.0, f64::max);
    found.iter().zip(areas).filter(|(_, area)| *area >= least).fold(Aabb::EMPTY, |all, (found, _)| all.union(&found.0))
}
