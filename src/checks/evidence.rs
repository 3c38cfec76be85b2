//! What it takes to show a finding on its character: where, in which pose, and with which joint's weights.

use crate::animation::deformer::Deformer;
use crate::math::{Mat4, Vec3};
use crate::model::{CharacterView, Influence, NodeId, Skeleton};

/// Enough to outline any fault.
pub const MOST_MARKS: usize = 2000;

/// A place on a mesh, in the bind pose.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    /// The mesh's node.
    pub node: NodeId,
    pub place: Vec3,
    /// Its number in the mesh, if the place is a vertex.
    pub vertex: Option<usize>,
}

/// Joints go by their nodes, which are the same in every view of a character.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// The clearest comes first.
    pub marks: Vec<Mark>,
    /// With marks, the one that matters at the first. Without, all that are at fault.
    pub joints: Vec<NodeId>,
    /// The number of the clip in which it shows, and the seconds into that.
    pub moment: Option<(usize, f64)>,
    /// Each joint's move, for a test pose in which it shows.
    pub pose: Vec<(NodeId, Mat4)>,
}

impl Evidence {
    /// Marks `clearest` and as many of the `others` as there is room for. `joint` matters at the former.
    pub fn of_vertices(character: &CharacterView, clearest: usize, others: &[usize], joint: Option<usize>) -> Self {
        let geometry = &character.geometry;
        let mark = |&vertex: &usize| Mark {
            node: geometry.instance_of(vertex).node,
            place: geometry.mesh.positions[vertex],
            vertex: Some(vertex - geometry.mesh.submeshes[geometry.mesh.submesh_of(vertex)].vertices.start),
        };
        let spread = others.iter().step_by(others.len().div_ceil(MOST_MARKS).max(1));
        let marks = [&clearest].into_iter().chain(spread.filter(|&&vertex| vertex != clearest)).map(mark).collect();
        Self { marks, joints: Vec::from_iter(joint.map(|joint| character.skeleton.node(joint))), ..Self::default() }
    }

    pub fn of_joints(joints: impl Iterator<Item = NodeId>) -> Self {
        Self { joints: joints.collect(), ..Self::default() }
    }

    pub fn in_pose(self, skeleton: &Skeleton, pose: &Deformer) -> Self {
        let moves = (0..skeleton.len()).map(|joint| pose.matrix(&[Influence::whole(joint)]));
        Self { pose: skeleton.nodes().zip(moves).collect(), ..self }
    }
}
