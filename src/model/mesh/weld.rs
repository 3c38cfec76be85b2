//! Joins vertices by position. glTF splits them at every UV and normal seam, and heat must flow across.

use std::collections::HashMap;

use rayon::prelude::*;

use super::bins::{binned, for_each_triangle};
use super::frame::Frame;
use super::islands::{bounds_without_specks, find_islands};
use super::joining::{Joined, join};
use super::triangles::Mesh;
use crate::math::{Aabb, PointGrid, Triangle, Vec3, median};
use crate::model::weights::Weights;
use crate::support::sets::NONE;

/// Vertices closer than this share of the diagonal are one.
const TOLERANCE: f64 = 1e-5;
/// In a dense mesh they must be within this share of an edge, or pieces that pass through each other would be joined by
/// chance.
const EDGE_SHARE: f64 = 3e-3;
/// The tolerance is never below this, in diagonals, which is as fine as 32-bit floats can tell.
const FINEST: f64 = 5e-7;
/// A triangle lower than this share of the diagonal has no area.
const FLAT: f64 = 2e-7;
/// The bounds grow outward from the middle of the vertices this many times at most.
const MOST_STEPS: usize = 4;
/// So many triangles are worth a thread.
const CHUNK: usize = 4096;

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
    /// Which of the mesh's triangles each of those is.
    pub sources: Vec<u32>,
    /// The mesh's other triangles, in order.
    pub degenerate: Vec<u32>,
    /// `NONE` for a point that is in no triangle.
    pub island_of: Vec<u32>,
    pub island_count: usize,
    grid: PointGrid,
}

impl Welded {
    pub fn new(mesh: &Mesh) -> Self {
        Self::with_labels(mesh, &[])
    }

    /// Joins only vertices with the same label. Without labels, all have the same.
    pub fn with_labels(mesh: &Mesh, labels: &[u32]) -> Self {
        let rough = Frame::around(&bounds_without_outliers(&mesh.positions));
        let tolerance = (EDGE_SHARE * typical_edge(mesh) / rough.size).clamp(FINEST, TOLERANCE);
        let Joined { mut grid, mut point_of, mut vertex_of, mut points } = join(&mesh.positions, rough, tolerance);
        let mut parted: HashMap<(u32, u32), u32> = HashMap::new();
        for ((point, &label), vertex) in point_of.iter_mut().zip(labels).zip(0..) {
            if label != labels[vertex_of[*point as usize] as usize] {
                *point = *parted.entry((*point, label)).or_insert_with(|| {
                    points.push(points[*point as usize]);
                    vertex_of.push(vertex);
                    points.len() as u32 - 1
                });
            }
        }
        let (mut triangles, mut sources) = binned(&mesh.triangles, &point_of, points.len());
        // Few meshes have flat triangles, so the islands are found meanwhile, and again if there are any.
        let (mut islands, mut areas) =
            rayon::join(|| find_islands(points.len(), &triangles), || areas_unless_flat(&points, &triangles));
        let mut degenerate: Vec<u32> =
            sources.iter().zip(&areas).filter(|pair| *pair.1 == 0.0).map(|pair| *pair.0).collect();
        if !degenerate.is_empty() {
            degenerate.sort_unstable();
            let [mut first, mut second] = [(); 2].map(|()| areas.iter().map(|&area| area != 0.0));
            triangles.retain(|_| first.next() == Some(true));
            sources.retain(|_| second.next() == Some(true));
            areas.retain(|&area| area != 0.0);
            islands = find_islands(points.len(), &triangles);
        }
        let (island_of, island_count) = islands;

        let inner = Frame::around(&bounds_without_specks(&points, &triangles, &areas, (&island_of, island_count)));
        let frame = Frame { centre: rough.to_world(&inner.centre).0, size: rough.size * inner.size };
        let scale = 1.0 / inner.size;
        points.par_iter_mut().with_min_len(8192).for_each(|point| *point = (*point - inner.centre) * scale);
        grid.reframe(inner.centre, inner.size);
        Self { frame, point_of, vertex_of, points, triangles, sources, degenerate, island_of, island_count, grid }
    }

    /// The first point at a position of the unit frame, within the welding tolerance.
    pub fn point_at(&self, position: &Vec3) -> Option<u32> {
        self.grid.find(&self.points, position)
    }

    /// As [`Self::point_at`], and quicker for many positions that follow one another closely.
    pub fn finder(&self) -> impl FnMut(&Vec3) -> Option<u32> {
        let mut fetched = Vec::new();
        move |position| {
            self.grid.warm_around(&self.points, position, &mut fetched);
            self.point_at(position)
        }
    }

    /// For each point, the first row of its vertices that is not empty.
    pub fn first_rows(&self, weights: &Weights) -> Weights {
        let mut source = vec![NONE; self.points.len()];
        for vertex in (0..weights.len()).rev().filter(|&vertex| !weights.row(vertex).is_empty()) {
            source[self.point_of[vertex] as usize] = vertex as u32;
        }
        Weights::build(source.len(), |point, row| {
            if source[point] != NONE {
                row.extend(weights.row(source[point] as usize));
            }
        })
    }

    /// For triangles of points, the vertices that the mesh has at their corners. Twins may differ in their weights.
    pub fn vertices_of(&self, mesh: &Mesh, triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
        let sorted = |mut corners: [u32; 3]| {
            corners.sort_unstable();
            corners
        };
        let point = |vertex: u32| self.point_of[vertex as usize];
        let by_points: HashMap<_, _> =
            mesh.triangles.iter().rev().map(|corners| (sorted(corners.map(point)), corners)).collect();
        let vertices = |corners: &[u32; 3]| {
            let own = by_points.get(&sorted(*corners)).into_iter().flat_map(|own| own.iter().copied());
            corners.map(|corner| {
                own.clone().find(|&vertex| point(vertex) == corner).unwrap_or(self.vertex_of[corner as usize])
            })
        };
        triangles.iter().map(vertices).collect()
    }

    /// Numbers the islands of some vertices as they appear. Returns each vertex's number, or `NONE`, and
    /// each number's island.
    pub fn number_islands(&self, vertices: std::ops::Range<usize>) -> (Vec<u32>, Vec<u32>) {
        let mut number_of = HashMap::from([(NONE, NONE)]);
        let (mut islands, mut last) = (Vec::new(), (NONE, NONE));
        let number = |&point: &u32| {
            let island = self.island_of[point as usize];
            if island != last.0 {
                let next = || {
                    islands.push(island);
                    islands.len() as u32 - 1
                };
                last = (island, *number_of.entry(island).or_insert_with(next));
            }
            last.1
        };
        (self.point_of[vertices].iter().map(number).collect(), islands)
    }
}

/// Zero for a triangle too flat to have a normal.
#[inline]
pub fn area_unless_flat(triangle: &Triangle) -> f64 {
    let [a, b, c] = triangle.0;
    let longest_squared = (a - b).norm_squared().max((b - c).norm_squared()).max((c - a).norm_squared());
    let doubled_squared = triangle.area_normal().norm_squared();
    if doubled_squared > FLAT * FLAT * longest_squared { doubled_squared.sqrt() / 2.0 } else { 0.0 }
}

fn areas_unless_flat(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<f32> {
    let mut areas = vec![0.0; triangles.len()];
    areas.par_chunks_mut(4 * CHUNK).zip(triangles.par_chunks(4 * CHUNK)).for_each(|(areas, triangles)| {
        for_each_triangle(points, triangles, |index, triangle| areas[index] = area_unless_flat(triangle) as f32)
    });
    areas
}

/// The median length of a sample of the edges.
fn typical_edge(mesh: &Mesh) -> f64 {
    let sample = mesh.triangles.iter().step_by(mesh.triangles.len() / 256 + 1);
    median(sample.map(|&[a, b, _]| (mesh.positions[a as usize] - mesh.positions[b as usize]).norm()).collect())
        .unwrap_or(f64::INFINITY)
}

/// One vertex a kilometre away must not set the tolerance for the rest.
pub fn bounds_without_outliers(positions: &[Vec3]) -> Aabb {
    let mut core = Aabb::EMPTY;
    for axis in (0..3).filter(|_| !positions.is_empty()) {
        let mut samples: Vec<f64> =
            positions.iter().step_by(positions.len() / 512 + 1).map(|position| position[axis]).collect();
        samples.sort_unstable_by(f64::total_cmp);
        let skipped = samples.len() / 20;
        (core.min[axis], core.max[axis]) = (samples[skipped], samples[samples.len() - 1 - skipped]);
    }
    // Where most vertices lie in one place, as in dense hair, the rest of the body is reached step by step.
    for _ in 0..MOST_STEPS {
        let reach = core.grown(if core.diagonal() > 0.0 { core.diagonal() } else { f64::MAX });
        let mut has_outliers = false;
        let is_near = |position: &&Vec3| {
            let is_near = reach.contains(position);
            has_outliers |= !is_near;
            is_near
        };
        core = Aabb::around(positions.iter().filter(is_near));
        if !has_outliers {
            break;
        }
    }
    core
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dense_hair_does_not_make_outliers_of_the_feet() {
        let hair = (0..5000).map(|i| Vec3::new(f64::from(i % 20) * 0.01, 1.6 + f64::from(i % 19) * 0.01, 0.0));
        let body = (0..50).map(|i| Vec3::new(0.0, f64::from(i) * 0.03, 0.0));
        let bounds = bounds_without_outliers(&hair.chain(body).chain([Vec3::repeat(1000.0)]).collect::<Vec<_>>());
        assert!(bounds.min.y == 0.0 && bounds.max.y < 2.0);
    }
}
