//! How far a skinned mesh was moved after it was bound. Maya and 3ds Max show it at its new place, and glTF ignores
//! a skinned mesh's node.

use std::collections::HashMap;
use std::iter::successors;

use super::load::{index, matrix};
use crate::math::{Mat4, invert};

/// Placements this alike, relative to their size, differ only by the exporter's rounding.
const SAME_PLACE: f64 = 1e-3;

pub fn is_same_place(a: &Mat4, b: &Mat4) -> bool {
    let turn = |matrix: &Mat4| matrix.fixed_view::<3, 3>(0, 0).into_owned();
    (a - b).amax() <= SAME_PLACE * a.amax() && (turn(a) - turn(b)).amax() <= SAME_PLACE * turn(a).amax()
}

/// The world matrices that the file's bind poses give, by the nodes' `typed_id`.
pub struct BindPoses(HashMap<usize, Mat4>);

impl BindPoses {
    pub fn of(scene: &ufbx::Scene) -> Self {
        let entries = (&scene.poses).into_iter().filter(|pose| pose.is_bind_pose).flat_map(|pose| &pose.bone_poses);
        Self(entries.map(|entry| (index(&entry.bone_node), matrix(&entry.bone_to_world))).collect())
    }

    /// The move in the world that the `node`'s mesh made and its skeleton did not, if it made one. `is_above_joints`
    /// tells the nodes that carry some joint of that skeleton, or are one.
    pub fn displacement(
        &self,
        node: &ufbx::Node,
        skin: &ufbx::SkinDeformer,
        is_above_joints: impl Fn(&ufbx::Node) -> bool,
    ) -> Option<Mat4> {
        let now = matrix(&node.node_to_world);
        let cluster = skin.clusters.first()?;
        let then = matrix(&cluster.bind_to_world) * matrix(&cluster.mesh_node_to_bone);
        // Some exporters, such as Blender 2.7, reset a skinned mesh's node or write a bind pose at odds with the skin.
        let is_credible = match self.0.get(&index(node)) {
            Some(posed) => is_same_place(posed, &then),
            None => !is_same_place(&now, &Mat4::identity()),
        };
        let went_with = |cluster: &ufbx::SkinCluster| {
            is_same_place(&matrix(&node.geometry_to_world), &matrix(&cluster.geometry_to_world))
        };
        if !is_credible || is_same_place(&now, &then) || (&skin.clusters).into_iter().any(went_with) {
            return None;
        }
        // A move of a node above both has reached the mesh through its joints already.
        let shared = successors(Some(node), |node| node.parent.as_deref()).find(|node| is_above_joints(node))?;
        let shared_now = matrix(&shared.node_to_world);
        let shared_move = match self.0.get(&index(shared)) {
            _ if shared.is_root => Mat4::identity(),
            Some(shared_then) => shared_now * invert(shared_then)?,
            None if is_same_place(&shared_now, &Mat4::identity()) => Mat4::identity(),
            None => return None,
        };
        let own = now * invert(&(shared_move * then))?;
        Some(own).filter(|own| invert(own).is_some() && !is_same_place(own, &Mat4::identity()))
    }
}
