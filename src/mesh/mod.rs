//! From the triangles that a file holds to a clean surface that can be solved on.
//! The user's vertices are never changed: all repairs are made on a copy.

mod coarsen;
mod grid;
mod index;
mod laplacian;
mod shell;
mod surface;
mod topology;
mod weld;

use std::ops::Range;

pub use coarsen::Proxy;
pub use index::{Hit, SurfacePoint};
pub use laplacian::Laplacian;
pub use shell::Shell;
pub use surface::{Island, Surface};
pub use topology::{Defect, Findings, Topology};
pub use weld::{Frame, Welded, bounds_without_outliers};

use crate::geometry::{Triangle, Vec3};

/// Stands for no vertex, edge or island.
pub(crate) const NONE: u32 = u32::MAX;

/// Several meshes as the file has them, in one space.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// Equal for vertices that differ in nothing but their position: the hash of their primitive,
    /// normal, UVs and so on. It tells duplicates from seams.
    pub looks: Vec<u64>,
    pub triangles: Vec<[u32; 3]>,
    /// The vertices that points and lines use.
    pub points_and_lines: Vec<u32>,
    pub submeshes: Vec<Submesh>,
}

#[derive(Debug, Clone)]
pub struct Submesh {
    pub vertices: Range<usize>,
    pub triangles: Range<usize>,
}

impl Mesh {
    pub fn submesh_of(&self, vertex: usize) -> usize {
        self.submeshes.partition_point(|submesh| submesh.vertices.end <= vertex)
    }
}

#[inline]
pub(crate) fn triangle_at(positions: &[Vec3], [a, b, c]: [u32; 3]) -> Triangle {
    Triangle([positions[a as usize], positions[b as usize], positions[c as usize]])
}
