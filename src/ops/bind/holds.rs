//! Vertices that have set weights, whatever the method gives them: a base, a prop in a hand, or the side of a cut.

use std::collections::BTreeMap;

use super::plan::Job;
use crate::model::{CharacterView, Geometry, Influence, NodeId, Weights, normalize, sort_heaviest_first};
use crate::skinning::request::Treatment;

/// For each mesh's node and each joint's name, the vertices, counted from the mesh's first, and their weights.
#[derive(Default)]
pub struct Holds(BTreeMap<(NodeId, String), Vec<(usize, f32)>>);

impl Holds {
    /// `joints` has vertices of the geometry, each with a joint's name and its weight on that.
    pub fn new<'a>(geometry: &Geometry, joints: impl Iterator<Item = (usize, &'a str, f32)>) -> Self {
        let mut holds = Self::default();
        for (vertex, joint, weight) in joints {
            let submesh = geometry.mesh.submesh_of(vertex);
            let own = holds.0.entry((geometry.instances[submesh].node, joint.to_owned())).or_default();
            own.push((vertex - geometry.mesh.submeshes[submesh].vertices.start, weight));
        }
        holds
    }

    /// A mesh that the user has made rigid or soft keeps its weights.
    pub fn apply(&self, job: &Job, view: &CharacterView, weights: Weights, max_influences: usize) -> Weights {
        if self.0.is_empty() {
            return weights;
        }
        let mut rows = vec![Vec::new(); weights.len()];
        for ((node, name), vertices) in &self.0 {
            let submesh = view.geometry.instances.iter().position(|instance| instance.node == *node);
            let Some(submesh) = submesh.filter(|&submesh| job.treatments[submesh] == Treatment::default()) else {
                continue;
            };
            let joint = view.skeleton.joints.iter().position(|joint| joint.name == *name);
            let own = &mut rows[view.geometry.mesh.submeshes[submesh].vertices.clone()];
            vertices.iter().for_each(|&(vertex, weight)| {
                own[vertex].extend(joint.map(|joint| Influence { weight, ..Influence::whole(joint) }))
            });
        }
        weights.map(|vertex, row| {
            if !rows[vertex].is_empty() {
                row.clone_from(&rows[vertex]);
                sort_heaviest_first(row);
                row.truncate(max_influences);
                normalize(row, 1.0);
            }
        })
    }
}
