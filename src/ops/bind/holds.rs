//! Vertices that must follow one joint alone, whatever the method gives them: a base, or a prop in a hand.

use std::collections::BTreeMap;

use super::plan::Job;
use crate::model::{CharacterView, Geometry, Influence, NodeId, Weights};
use crate::skinning::request::Treatment;

/// For each mesh's node and each joint's name, the vertices, counted from the mesh's first.
#[derive(Default)]
pub struct Holds(BTreeMap<(NodeId, String), Vec<usize>>);

impl Holds {
    /// `joints` pairs vertices of the geometry with their joints' names.
    pub fn new<'a>(geometry: &Geometry, joints: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let mut holds = Self::default();
        for (vertex, joint) in joints {
            let submesh = geometry.mesh.submesh_of(vertex);
            let own = holds.0.entry((geometry.instances[submesh].node, joint.to_owned())).or_default();
            own.push(vertex - geometry.mesh.submeshes[submesh].vertices.start);
        }
        holds
    }

    /// A mesh that the user has made rigid or soft keeps its weights.
    pub fn apply(&self, job: &Job, view: &CharacterView, weights: Weights) -> Weights {
        if self.0.is_empty() {
            return weights;
        }
        let mut holders = vec![None; weights.len()];
        for ((node, name), vertices) in &self.0 {
            let submesh = view.geometry.instances.iter().position(|instance| instance.node == *node);
            let Some(submesh) = submesh.filter(|&submesh| job.treatments[submesh] == Treatment::default()) else {
                continue;
            };
            let joint = view.skeleton.joints.iter().position(|joint| joint.name == *name);
            let own = &mut holders[view.geometry.mesh.submeshes[submesh].vertices.clone()];
            vertices.iter().for_each(|&vertex| own[vertex] = joint);
        }
        weights.map(|vertex, row| {
            if let Some(joint) = holders[vertex] {
                *row = vec![Influence::whole(joint)];
            }
        })
    }
}
