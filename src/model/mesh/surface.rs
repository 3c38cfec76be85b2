//! The surface that weights are solved on.

use super::index::SurfaceIndex;
use super::islands::find_islands;
use super::shell::Shell;
use crate::math::{Aabb, Laplacian, Triangle, Vec3, direction, triangle_at};
use crate::support::sets::{DisjointSets, Groups, NONE};

/// A border of up to this many points is a missing triangle or two, or a fin, and no opening.
const BLEMISH: u32 = 5;
/// An island with a smaller share of its points on openings counts as closed.
const RIM_SHARE: f64 = 0.01;

/// Welded, cleaned and wound outward, in the unit frame. A point in no triangle has no island,
/// normal or area, and takes no part in a solve.
pub struct Surface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    pub laplacian: Laplacian,

    pub island_of: Vec<u32>,
    pub islands: Vec<Island>,
    pub(super) index: SurfaceIndex,
}

pub struct Island {
    pub points: Vec<u32>,
    pub bounds: Aabb,
    pub area: f64,
    /// Whether it has no opening, apart from a few missing or stray triangles.
    pub is_closed: bool,
}

impl Surface {
    pub fn of(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self::new(points.to_vec(), Shell::new(points, triangles))
    }

    pub fn new(points: Vec<Vec3>, shell: Shell) -> Self {
        let Shell { triangles, mates, .. } = shell;
        let (laplacian, (normals, borders, island_of, members, index)) = rayon::join(
            || Laplacian::new(&points, &triangles, &mates),
            || {
                let borders = border_sizes(points.len(), &triangles, &mates);
                let (island_of, count) = find_islands(points.len(), &triangles);
                let members =
                    Groups::collect(count, island_of.iter().copied().zip(0u32..).filter(|(island, _)| *island != NONE));
                let index = SurfaceIndex::new(&points, &triangles, &island_of, count);
                (vertex_normals(&points, &triangles), borders, island_of, members, index)
            },
        );
        let share = |members: &[u32], least: u32| {
            members.iter().filter(|&&point| borders[point as usize] > least).count() as f64 / members.len() as f64
        };
        let island = |members: &[u32]| Island {
            is_closed: share(members, BLEMISH) < RIM_SHARE && share(members, 1) < 0.5,
            points: members.to_vec(),
            bounds: Aabb::around(members.iter().map(|&point| &points[point as usize])),
            area: members.iter().map(|&point| laplacian.areas[point as usize]).sum(),
        };
        let islands = members.iter().map(island).collect();
        Self { points, triangles, normals, laplacian, island_of, islands, index }
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        triangle_at(&self.points, self.triangles[index])
    }
}

/// For each point, how many points its open or non-manifold edges connect; 1 if it has none.
fn border_sizes(point_count: usize, triangles: &[[u32; 3]], mates: &[u32]) -> Vec<u32> {
    let mut borders = DisjointSets::new(point_count);
    for (half_edge, _) in mates.iter().enumerate().filter(|(_, mate)| **mate == NONE) {
        borders.join(triangles[half_edge / 3][half_edge % 3], triangles[half_edge / 3][(half_edge + 1) % 3]);
    }
    let (labels, count) = borders.labels();
    let mut sizes = vec![0; count];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    labels.into_iter().map(|label| sizes[label as usize]).collect()
}

/// Weighted by corner angle, so that they do not depend on how quads were split.
pub fn vertex_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::zeros(); points.len()];
    for &corners in triangles {
        let triangle = triangle_at(points, corners);
        let (normal, [a, b, c]) = (triangle.area_normal(), triangle.0);
        let doubled_area = normal.norm().max(f64::MIN_POSITIVE);
        let cotangents = [(b - a).dot(&(c - a)), (c - b).dot(&(a - b)), (a - c).dot(&(b - c)), 0.0]
            .map(|dot| (dot / doubled_area) as f32);
        let angles = (wide::f32x4::FRAC_PI_2 - wide::f32x4::from(cotangents).atan()).to_array();
        for (corner, angle) in corners.into_iter().zip(angles.map(f64::from)) {
            normals[corner as usize] += normal * (angle / doubled_area);
        }
    }
    normals.into_iter().map(direction).collect()
}
