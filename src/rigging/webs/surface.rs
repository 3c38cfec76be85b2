//! Welded triangles that know their neighbours. Half-edge `3 * t + k` runs from corner `k` of triangle `t` to the next.

use crate::math::{Triangle, Vec3, triangle_at};
use crate::model::{Mesh, Welded};
use crate::support::sets::{Groups, NONE};

pub struct Surface<'a> {
    pub mesh: &'a Mesh,
    pub welded: Welded,
    /// For each half-edge, the one that runs against it, or `NONE`.
    twins: Vec<u32>,
}

impl<'a> Surface<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let welded = Welded::new(mesh);
        let corners = welded.triangles.as_flattened();
        let mut leaving = Groups::collect(welded.points.len(), corners.iter().copied().zip(0u32..));
        let end_of = |edge: u32| corners[next(edge as usize)];
        (0..welded.points.len())
            .for_each(|point| leaving.get_mut(point).sort_unstable_by_key(|&edge| (end_of(edge), edge)));
        let running = |from: u32, to: u32| {
            let all = leaving.get(from as usize);
            &all[all.partition_point(|&edge| end_of(edge) < to)..all.partition_point(|&edge| end_of(edge) <= to)]
        };
        // Where more than two triangles share an edge, they are joined in pairs.
        let against = |edge: u32| {
            let (from, to) = (corners[edge as usize], end_of(edge));
            running(to, from).get(running(from, to).binary_search(&edge).ok()?).copied()
        };
        let twins = (0..corners.len() as u32).map(|edge| against(edge).unwrap_or(NONE)).collect();
        Self { mesh, welded, twins }
    }

    pub fn edge_count(&self) -> usize {
        self.twins.len()
    }

    pub fn twin(&self, edge: usize) -> Option<usize> {
        Some(self.twins[edge]).filter(|&twin| twin != NONE).map(|twin| twin as usize)
    }

    /// The triangles across a triangle's edges.
    pub fn neighbours(&self, triangle: usize) -> impl Iterator<Item = usize> {
        (0..3).filter_map(move |corner| Some(self.twin(3 * triangle + corner)? / 3))
    }

    /// The welded point at which a half-edge starts.
    pub fn point(&self, edge: usize) -> u32 {
        self.welded.triangles[edge / 3][edge % 3]
    }

    /// The mesh's vertex at which a half-edge starts.
    pub fn vertex(&self, edge: usize) -> u32 {
        let corners = self.mesh.triangles[self.welded.sources[edge / 3] as usize];
        corners
            .into_iter()
            .find(|&vertex| self.welded.point_of[vertex as usize] == self.point(edge))
            .unwrap_or(corners[0])
    }

    /// Where a half-edge starts, in the world.
    pub fn position(&self, edge: usize) -> Vec3 {
        self.mesh.positions[self.vertex(edge) as usize]
    }

    /// In the world.
    pub fn triangle(&self, triangle: usize) -> Triangle {
        triangle_at(&self.mesh.positions, [0, 1, 2].map(|corner| self.vertex(3 * triangle + corner)))
    }
}

/// The half-edge that starts where this one ends, in the same triangle.
pub fn next(edge: usize) -> usize {
    edge - edge % 3 + (edge + 1) % 3
}
