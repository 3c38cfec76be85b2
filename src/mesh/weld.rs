//! Joins vertices by position. glTF splits them at every UV and normal seam, and heat must flow across.

use rayon::prelude::*;

use super::{Mesh, NONE, triangle_at};
use crate::geometry::{Aabb, Vec3};
use crate::sets::DisjointSets;

/// Vertices closer than this share of the diagonal are one.
const TOLERANCE: f64 = 1e-5;
/// A triangle lower than this share of the diagonal has no area.
const FLAT: f64 = 2e-7;
/// Grid cells are this many tolerances wide, so that most lookups stay in one cell.
const CELL: f64 = 16.0;
/// An island with less than this share of the largest one's area does not count toward the size.
const SPECK: f64 = 0.01;

/// The unit space that all solving happens in, so that no tolerance depends on the file's units.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    centre: Vec3,
    /// The diagonal of the box around the mesh, less stray specks.
    pub size: f64,
}

impl Frame {
    fn around(bounds: &Aabb) -> Self {
        let size = bounds.diagonal();
        Self { centre: bounds.centre(), size: if size > 1e-30 { size } else { 1.0 } }
    }

    pub fn to_unit(self, world: &Vec3) -> Vec3 {
        (world - self.centre) / self.size
    }

    pub fn to_world(self, unit: &Vec3) -> Vec3 {
        unit * self.size + self.centre
    }
}

/// A mesh with one point for each distinct position.
pub struct Welded {
    pub frame: Frame,
    /// The point of each of the mesh's vertices.
    pub point_of: Vec<u32>,
    /// The first vertex at each point.
    pub vertex_of: Vec<u32>,
    /// In the unit frame.
    pub points: Vec<Vec3>,
    /// The triangles that have an area.
    pub triangles: Vec<[u32; 3]>,
    /// The mesh's other triangles, in order.
    pub degenerate: Vec<u32>,
    /// `NONE` for a point that is in no triangle.
    pub island_of: Vec<u32>,
    pub island_count: usize,
}

impl Welded {
    pub fn new(mesh: &Mesh) -> Self {
        let rough = Frame::around(&bounds_without_outliers(&mesh.positions));
        let (point_of, vertex_of, mut points) = weld(&mesh.positions, rough);
        let (mut triangles, areas): (Vec<[u32; 3]>, Vec<f32>) = (mesh.triangles.par_iter().with_min_len(4096))
            .map(|corners| {
                let corners = corners.map(|corner| point_of[corner as usize]);
                (corners, area_unless_flat(&points, corners) as f32)
            })
            .unzip();
        let degenerate: Vec<u32> = (0..areas.len() as u32).filter(|&t| areas[t as usize] == 0.0).collect();
        let mut has_area = areas.iter().map(|&area| area != 0.0);
        triangles.retain(|_| has_area.next() == Some(true));
        let (island_of, island_count) = find_islands(points.len(), &triangles);

        let mut island_areas = vec![0.0; island_count];
        for (corners, area) in triangles.iter().zip(areas.iter().filter(|&&area| area != 0.0)) {
            island_areas[island_of[corners[0] as usize] as usize] += f64::from(*area);
        }
        let least = SPECK * island_areas.iter().copied().fold(0.0, f64::max);
        let counts =
            |island: u32| island_count == 0 || island_areas.get(island as usize).is_some_and(|&area| area >= least);
        let inner = Frame::around(&Aabb::around(
            points.iter().zip(&island_of).filter(|(_, island)| counts(**island)).map(|(point, _)| point),
        ));
        let frame = Frame { centre: rough.to_world(&inner.centre), size: rough.size * inner.size };
        points
            .par_iter_mut()
            .with_min_len(8192)
            .zip(&vertex_of)
            .for_each(|(point, &vertex)| *point = frame.to_unit(&mesh.positions[vertex as usize]));
        Self { frame, point_of, vertex_of, points, triangles, degenerate, island_of, island_count }
    }

    /// Where a kept triangle stands among the mesh's.
    pub fn source_triangle(&self, kept: usize) -> usize {
        let (mut low, mut high) = (0, self.degenerate.len());
        while low < high {
            let middle = (low + high) / 2;
            if self.degenerate[middle] as usize - middle <= kept { low = middle + 1 } else { high = middle }
        }
        kept + low
    }
}

/// Zero for a triangle too flat to have a normal.
pub(super) fn area_unless_flat(points: &[Vec3], corners: [u32; 3]) -> f64 {
    let triangle = triangle_at(points, corners);
    let [a, b, c] = triangle.0;
    let longest_squared = (a - b).norm_squared().max((b - c).norm_squared()).max((c - a).norm_squared());
    let doubled_squared = triangle.area_normal().norm_squared();
    if doubled_squared > FLAT * FLAT * longest_squared { doubled_squared.sqrt() / 2.0 } else { 0.0 }
}

/// Each point's connected piece, or `NONE` if it is in no triangle; and the number of pieces.
pub(super) fn find_islands(point_count: usize, triangles: &[[u32; 3]]) -> (Vec<u32>, usize) {
    let mut sets = DisjointSets::new(point_count);
    for &[a, b, c] in triangles {
        sets.join(a, b);
        sets.join(a, c);
    }
    let (mut labels, count) = sets.labels();
    let mut sizes = vec![0u32; count];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    let mut islands = 0;
    for size in &mut sizes {
        islands += u32::from(*size > 1);
        *size = if *size > 1 { islands - 1 } else { NONE };
    }
    labels.iter_mut().for_each(|label| *label = sizes[*label as usize]);
    (labels, islands as usize)
}

/// One vertex a kilometre away must not set the tolerance for the rest.
fn bounds_without_outliers(positions: &[Vec3]) -> Aabb {
    let mut core = Aabb::EMPTY;
    for axis in (0..3).filter(|_| !positions.is_empty()) {
        let mut samples: Vec<f64> =
            positions.iter().step_by(positions.len() / 512 + 1).map(|position| position[axis]).collect();
        samples.sort_unstable_by(f64::total_cmp);
        let skipped = samples.len() / 20;
        (core.min[axis], core.max[axis]) = (samples[skipped], samples[samples.len() - 1 - skipped]);
    }
    let reach = core.grown(if core.diagonal() > 0.0 { core.diagonal() } else { f64::MAX });
    Aabb::around(positions.iter().filter(|position| reach.contains(position)))
}

/// Returns each vertex's point, each point's first vertex, and the points in `frame`.
fn weld(positions: &[Vec3], frame: Frame) -> (Vec<u32>, Vec<u32>, Vec<Vec3>) {
    // The offset keeps planes of symmetry off the cell walls, and makes truncation round down.
    let cell = |x: f64| (x / (CELL * TOLERANCE) + 1_000_000_000.37) as i64;
    let bits = (2 * positions.len()).next_power_of_two().ilog2().max(1);
    let bucket = |x: i64, y: i64, z: i64| {
        let mixed = [x, y, z]
            .iter()
            .fold(0u64, |hash, &c| (hash.rotate_left(29) ^ c as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        (mixed >> (64 - bits)) as usize
    };
    let mut heads = vec![NONE; 1 << bits];
    let mut next: Vec<u32> = Vec::with_capacity(positions.len());
    let mut points: Vec<Vec3> = Vec::with_capacity(positions.len());
    let mut vertex_of = Vec::with_capacity(positions.len());
    let mut point_for = |(vertex, position): (usize, &Vec3)| {
        let point = frame.to_unit(position);
        let [xs, ys, zs] = [point.x, point.y, point.z].map(|x| (cell(x - TOLERANCE), cell(x + TOLERANCE)));
        // The earliest match, so that equal positions always get the same point.
        let mut found = NONE;
        for x in xs.0..=xs.1 {
            for y in ys.0..=ys.1 {
                for z in zs.0..=zs.1 {
                    let mut other = heads[bucket(x, y, z)];
                    while other != NONE {
                        if (points[other as usize] - point).norm_squared() <= TOLERANCE * TOLERANCE {
                            found = found.min(other);
                        }
                        other = next[other as usize];
                    }
                }
            }
        }
        if found == NONE {
            found = points.len() as u32;
            next.push(std::mem::replace(&mut heads[bucket(cell(point.x), cell(point.y), cell(point.z))], found));
            points.push(point);
            vertex_of.push(vertex as u32);
        }
        found
    };
    let point_of = positions.iter().enumerate().map(&mut point_for).collect();
    (point_of, vertex_of, points)
}
