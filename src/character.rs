//! All of a file's skeletons, meshes and weights as one, for the commands that look at a skinning.

use crate::asset::{Asset, Geometry, Instance, Layout};
use crate::error::{Checked, Fault};
use crate::geometry::{Aabb, Vec3};
use crate::mesh::triangle_at;
use crate::skeleton::{Joint, Skeleton};
use crate::weights::{Influence, Weights};

pub struct Character {
    pub layout: Layout,
    /// The joints of all rigs, one rig after the other.
    pub skeleton: Skeleton,
    /// The node of each joint.
    pub nodes: Vec<usize>,
    pub geometry: Geometry,
    /// A prop follows its joint wholly; other unskinned meshes have empty rows.
    pub weights: Weights,
}

impl Character {
    /// Reads the meshes that are `wanted`.
    pub fn read(asset: &Asset, layout: Layout, wanted: impl Fn(&Instance) -> bool) -> Checked<Self> {
        let (mut joints, mut nodes) = (Vec::new(), Vec::new());
        for rig in &layout.rigs {
            let first = nodes.len();
            joints.extend(
                rig.skeleton
                    .joints
                    .iter()
                    .map(|joint| Joint { parent: joint.parent.map(|parent| parent + first), ..joint.clone() }),
            );
            nodes.extend(&rig.nodes);
        }
        let mut instances: Vec<Instance> = layout.instances().filter(|instance| wanted(instance)).cloned().collect();
        instances.sort_by_key(|instance| instance.node);
        let geometry = Geometry::read(asset, instances)?;
        let mut weights = asset.read_weights(&nodes, &geometry, |_| true)?.weights;
        let holders: Vec<Option<usize>> = geometry
            .instances
            .iter()
            .map(|instance| nodes.iter().position(|&node| instance.holder == Some(node)))
            .collect();
        if holders.iter().any(Option::is_some) {
            weights =
                weights.map(|vertex, row| row.extend(holders[geometry.mesh.submesh_of(vertex)].map(Influence::whole)));
        }
        Ok(Self { layout, skeleton: Skeleton::new(joints), nodes, geometry, weights })
    }

    /// Reads the meshes that have weights, of which there must be one.
    pub fn read_skinned(asset: &Asset) -> Checked<Self> {
        let mut layout = Layout::read(asset)?;
        // A skeleton that moves nothing must not take the names of one that does.
        layout.rigs.retain(|rig| rig.instances.iter().any(|instance| asset.has_weights(instance)));
        let character = Self::read(asset, layout, |instance| asset.has_weights(instance))?;
        if character.geometry.mesh.positions.is_empty() {
            return Err(no_weights());
        }
        Ok(character)
    }

    pub fn positions(&self) -> &[Vec3] {
        &self.geometry.mesh.positions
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
