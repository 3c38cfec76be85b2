//! Turns a posed character into a static model.

use std::collections::BTreeSet;

use serde_json::Value;

use super::bake::{self, Motion};
use super::recycle::Recycler;
use super::{Asset, Geometry, Layout, NodePose, json};
use crate::error::Checked;
use crate::geometry::{Mat4, is_mirrored};

impl Asset {
    /// Stores `pose` in the nodes and the vertices, and removes skins, morph targets and animations.
    /// `skinning` gives a submesh's matrix for each of its vertices, if it is skinned.
    pub(crate) fn freeze(
        &mut self,
        layout: &Layout,
        geometry: &Geometry,
        pose: &NodePose,
        skinning: impl Fn(usize) -> Checked<Option<Vec<Mat4>>>,
    ) -> Checked<()> {
        let source = self.clone();
        let worlds = pose.worlds(&layout.scene);
        let mut moved: Vec<_> = pose.transforms.iter().collect();
        moved.sort_by_key(|entry| entry.0);
        moved.into_iter().for_each(|(&node, transform)| self.set_transform(node, transform));

        // The first node to change a mesh may have it, unless one that stays as it is shows it too.
        let changes = |submesh: &usize| {
            geometry.instances[*submesh].skin.is_some() || source.has_morph_targets(geometry.instances[*submesh].mesh)
        };
        let changed: Vec<usize> = (0..geometry.instances.len()).filter(changes).collect();
        let changed_nodes: BTreeSet<usize> = changed.iter().map(|&submesh| geometry.instances[submesh].node).collect();
        let mut taken: BTreeSet<usize> = layout
            .instances()
            .filter(|instance| !changed_nodes.contains(&instance.node))
            .map(|instance| instance.mesh)
            .collect();
        let mut lifted = Vec::new();
        for submesh in changed {
            let instance = &geometry.instances[submesh];
            let (matrices, morph_weights) = (skinning(submesh)?, source.morph_weights(instance, pose));
            let mesh = if taken.insert(instance.mesh) {
                instance.mesh
            } else {
                json::push(&mut self.json, "meshes", source.json["meshes"][instance.mesh].clone())
            };
            let first = geometry.mesh.submeshes[submesh].vertices.start;
            let matrix = |primitive: usize, vertex: usize| {
                matrices.as_ref().map_or(Mat4::identity(), |matrices| {
                    matrices[geometry.primitives[submesh][primitive].start - first + vertex]
                })
            };
            let flips = matrices.is_some() && is_mirrored(&worlds[instance.node]);
            bake::move_mesh(
                self,
                &source,
                instance.mesh,
                mesh,
                &Motion { matrix: &matrix, flips, frozen_morphs: Some(&morph_weights) },
            )?;
            json::remove(&mut self.json["meshes"][mesh], "weights");
            json::remove(&mut self.json["nodes"][instance.node], "weights");
            self.json["nodes"][instance.node]["mesh"] = mesh.into();
            lifted.extend(matrices.map(|_| instance.node));
        }
        self.lift_to_root(layout, &lifted);
        json::each_mut(&mut self.json, "nodes").for_each(|node| drop(json::remove(node, "skin")));
        ["skins", "animations"].iter().for_each(|key| drop(json::remove(&mut self.json, key)));
        Recycler::new(self, known_accessors(&source.json)).finish(self);
        Ok(())
    }

    fn has_morph_targets(&self, mesh: usize) -> bool {
        json::list(&self.json["meshes"][mesh], "primitives").iter().any(|primitive| !primitive["targets"].is_null())
    }
}

/// The accessors that the file's known objects use. Any other may belong to an extension.
fn known_accessors(document: &Value) -> BTreeSet<usize> {
    let mut unused: BTreeSet<usize> = (0..json::list(document, "accessors").len()).collect();
    let all = unused.clone();
    for key in ["meshes", "skins", "animations"] {
        super::recycle::note_references(&document[key], &mut unused, &mut BTreeSet::new());
    }
    &all - &unused
}
