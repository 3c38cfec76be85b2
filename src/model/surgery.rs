//! A change to the vertices and triangles of a `Geometry`.

use crate::math::Vec3;

/// Corners count the geometry's own vertices first, and then those that are `added`.
#[derive(Debug, Clone, Default)]
pub struct Surgery {
    /// Vertices of the geometry, each with its new place in the world.
    pub moved: Vec<(u32, Vec3)>,
    pub added: Vec<AddedVertex>,
    /// The geometry's triangles, with their new corners.
    pub triangles: Vec<[u32; 3]>,
    /// Each with a triangle of the geometry, whose primitive it joins.
    pub added_triangles: Vec<(usize, [u32; 3])>,
}

/// A copy of two vertices of one primitive, which may be the same.
#[derive(Debug, Clone, Copy)]
pub struct AddedVertex {
    /// The vertex whose morph targets it follows.
    pub moves_like: u32,
    /// The vertex whose UVs and colour it has.
    pub looks_like: u32,
    /// In the world.
    pub position: Vec3,
    /// In the world, unless it keeps the normal.
    pub normal: Option<Vec3>,
}
