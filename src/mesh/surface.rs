//! The surface that weights are solved on.

use super::index::Index;
use super::weld::find_islands;
use super::{Laplacian, NONE, Shell, triangle_at};
use crate::geometry::{Aabb, Triangle, Vec3, direction};
use crate::sets::Groups;

/// Welded, cleaned and wound outward, in the unit frame. A point in no triangle has no island,
/// normal or area, and takes no part in a solve.
pub struct Surface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    pub laplacian: Laplacian,
    /// Whether each point lies on an open or non-manifold edge.
    pub on_border: Vec<bool>,
    pub island_of: Vec<u32>,
    pub islands: Vec<Island>,
    pub(super) index: Index,
}

pub struct Island {
    pub points: Vec<u32>,
    pub bounds: Aabb,
    pub area: f64,
}

impl Surface {
    pub fn new(points: Vec<Vec3>, shell: Shell) -> Self {
        let Shell { triangles, mates, .. } = shell;
        let (laplacian, (normals, on_border, island_of, members, index)) = rayon::join(
            || Laplacian::new(&points, &triangles, &mates),
            || {
                let mut on_border = vec![false; points.len()];
                for (half_edge, _) in mates.iter().enumerate().filter(|(_, mate)| **mate == NONE) {
                    [0, 1]
                        .iter()
                        .for_each(|end| on_border[triangles[half_edge / 3][(half_edge + end) % 3] as usize] = true);
                }
                let (island_of, count) = find_islands(points.len(), &triangles);
                let members =
                    Groups::collect(count, island_of.iter().copied().zip(0u32..).filter(|(island, _)| *island != NONE));
                let index = Index::new(&points, &triangles, &island_of, count);
                (vertex_normals(&points, &triangles), on_border, island_of, members, index)
            },
        );
        let island = |members: &[u32]| Island {
            points: members.to_vec(),
            bounds: Aabb::around(members.iter().map(|&point| &points[point as usize])),
            area: members.iter().map(|&point| laplacian.areas[point as usize]).sum(),
        };
        let islands = members.iter().map(island).collect();
        Self { points, triangles, normals, laplacian, on_border, island_of, islands, index }
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        triangle_at(&self.points, self.triangles[index])
    }
}

/// Weighted by corner angle, so that they do not depend on how quads were split.
pub(crate) fn vertex_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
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
