//! Some meshes of a character in the world, with the skeleton that moves them. The algorithms work on this.

use std::sync::Arc;

use super::appearance::Appearance;
use super::clip::Clip;
use super::drivers::Drivers;
use super::geometry::Geometry;
use super::ids::VertexId;
use super::morph::MorphTarget;
use super::scene::Scene;
use super::skeleton::Skeleton;
use super::weights::Weights;
use crate::math::{Aabb, Vec3, triangle_at};
use crate::support::error::Fault;

/// What the job has no use for is left empty, such as the morph targets of a character that is only bound.
#[derive(Clone)]
pub struct CharacterView {
    /// All the file's nodes, since a clip may also move those above and between the joints.
    pub scene: Arc<Scene>,
    pub skeleton: Skeleton,
    /// In the world, with the skeleton in its bind pose.
    pub geometry: Geometry,
    /// A row for every vertex; those of unskinned meshes are empty.
    pub weights: Weights,
    /// Vertices whose stored weights were not all usable, in order. Their rows hold what is.
    pub invalid_vertices: Vec<VertexId>,
    /// The targets of each submesh.
    pub morphs: Vec<Vec<MorphTarget>>,
    pub clips: Vec<Clip>,
    pub drivers: Drivers,
    pub appearance: Appearance,
}

impl CharacterView {
    /// A character without weights, morph targets or clips.
    pub fn new(scene: Arc<Scene>, skeleton: Skeleton, geometry: Geometry) -> Self {
        Self {
            weights: Weights::empty(geometry.mesh.positions.len()),
            invalid_vertices: Vec::new(),
            morphs: vec![Vec::new(); geometry.instances.len()],
            clips: Vec::new(),
            drivers: Drivers::default(),
            appearance: Appearance::default(),
            scene,
            skeleton,
            geometry,
        }
    }

    pub fn positions(&self) -> &[Vec3] {
        &self.geometry.mesh.positions
    }

    pub fn has_valid_weights(&self, vertex: usize) -> bool {
        self.invalid_vertices.binary_search(&VertexId::new(vertex)).is_err()
    }

    pub fn diagonal(&self) -> f64 {
        Aabb::around(self.positions()).diagonal().max(f64::MIN_POSITIVE)
    }

    /// A third of the area of the triangles around each vertex.
    pub fn vertex_areas(&self) -> Vec<f64> {
        let mut areas = vec![0.0; self.positions().len()];
        for &corners in &self.geometry.mesh.triangles {
            let area = triangle_at(self.positions(), corners).area();
            corners.iter().for_each(|&corner| areas[corner as usize] += area / 3.0);
        }
        areas
    }
}

pub fn no_weights() -> Fault {
    Fault::new("", "it has no mesh with weights", "bind it first with `autorig bind`")
}
