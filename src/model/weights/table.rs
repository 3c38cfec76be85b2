//! Weights by mesh, vertex and joint name, as an export holds them.

use std::collections::BTreeMap;

pub struct MeshTable {
    pub name: String,
    /// Of the mesh's positions when the weights were exported.
    pub fingerprint: String,
    /// By vertex number. Vertices that are not listed keep their weights.
    pub rows: BTreeMap<usize, Vec<(String, f32)>>,
    /// By vertex number, in the world's bind pose. Only CSV has them, and only on request.
    pub positions: BTreeMap<usize, [f32; 3]>,
}
