//! Triangles as a file holds them.

use std::ops::Range;

use crate::math::Vec3;

/// Several meshes as the file has them, in one space.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// Equal for vertices that differ in nothing but their position: the hash of their primitive,
    /// normal, UVs and so on. It tells duplicates from seams.
    pub looks: Vec<u32>,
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
