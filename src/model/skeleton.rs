//! Joints as flat arrays, parents first.

use super::ids::{JointId, NodeId};
use super::mesh::{Frame, InWorld};
use crate::math::{Mat4, Transform, Vec3, origin_of};
use crate::support::patterns::{Named, unique_names};
use crate::support::sets::Groups;

#[derive(Debug, Clone)]
pub struct Joint {
    pub name: String,
    /// The nearest joint above it. Nodes that are no joints may lie between.
    pub parent: Option<usize>,
    pub node: NodeId,
    /// Its stored pose relative to its node's parent, which a clip's tracks replace. It need not be the bind pose.
    pub rest: Transform,
    /// From the joint's space to the world, in the bind pose.
    pub bind: Mat4,
    /// Where an empty that is not a joint marks the bone's end.
    pub tip: Option<InWorld<Vec3>>,
    /// Its bone in a VRM humanoid map.
    pub humanoid: Option<String>,
    pub holds_prop: bool,
    /// Whether its skin holds a mere placeholder for its matrix, so that `bind` comes from the joints beside it.
    pub has_placeholder_bind: bool,
    /// Whether a constraint turns it at run time. Such a joint is there to deform.
    pub is_constrained: bool,
    /// Whether a spring swings it at run time. Such a joint moves only what hangs from it.
    pub is_spring: bool,
}

impl Joint {
    pub fn position(&self) -> Vec3 {
        origin_of(&self.bind)
    }
}

/// Joints in depth-first order: each is followed by all its descendants.
#[derive(Debug, Clone)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
    children: Groups<usize>,
    /// One past each joint's last descendant.
    ends: Vec<usize>,
}

impl Skeleton {
    pub fn new(joints: Vec<Joint>) -> Self {
        let links = joints.iter().enumerate().filter_map(|(child, joint)| Some((joint.parent? as u32, child)));
        let children = Groups::collect(joints.len(), links);
        let mut ends = vec![0; joints.len()];
        for joint in (0..joints.len()).rev() {
            ends[joint] = children.get(joint).last().map_or(joint + 1, |&last| ends[last]);
        }
        Self { joints, children, ends }
    }

    /// Several skeletons as one, each after the other.
    pub fn joined<'a>(skeletons: impl Iterator<Item = &'a Self>) -> Self {
        let mut joints = Vec::new();
        for skeleton in skeletons {
            let first = joints.len();
            let shifted = |joint: &Joint| Joint { parent: joint.parent.map(|parent| parent + first), ..joint.clone() };
            joints.extend(skeleton.joints.iter().map(shifted));
        }
        Self::new(joints)
    }

    pub fn len(&self) -> usize {
        self.joints.len()
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.joints[joint].parent
    }

    pub fn node(&self, joint: usize) -> NodeId {
        self.joints[joint].node
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + Clone {
        self.joints.iter().map(|joint| joint.node)
    }

    pub fn children(&self, joint: usize) -> &[usize] {
        self.children.get(joint)
    }

    /// The joint and all below it.
    pub fn subtree(&self, joint: usize) -> std::ops::Range<usize> {
        joint..self.ends[joint]
    }

    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(joint), |&above| self.parent(above))
    }

    /// For each joint, the nearest one at or above it that is not `barred`, or else the first such joint.
    pub fn substitutes(&self, barred: &[bool]) -> Vec<JointId> {
        let first = JointId::new(barred.iter().position(|&barred| !barred).unwrap_or(0));
        let mut substitutes: Vec<JointId> = Vec::with_capacity(self.len());
        for (joint, &barred) in barred.iter().enumerate() {
            let above = self.parent(joint).map_or(first, |parent| substitutes[parent]);
            substitutes.push(if barred { above } else { JointId::new(joint) });
        }
        substitutes
    }

    /// Where each joint stands in a mesh's unit frame.
    pub fn heads_in(&self, frame: Frame) -> Vec<Vec3> {
        self.joints.iter().map(|joint| frame.to_unit(InWorld(joint.position()))).collect()
    }

    /// A name for each joint that no other has.
    pub fn unique_names(&self) -> Vec<String> {
        unique_names(self.joints.iter().map(|joint| joint.name.as_str()))
    }

    pub fn named(&self) -> Named<'_> {
        Named::new("joint", self.joints.iter().map(|joint| vec![joint.name.as_str()]))
    }
}
