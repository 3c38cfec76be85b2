//! From joints to bones. glTF has neither tails nor a deform flag, so both are worked out here.

mod aim;
mod bones;
mod eyes;
mod flesh;
mod kinship;
mod leaves;
mod mirror;
pub mod names;
mod reaim;
mod repeats;
mod roles;
mod shaper;
mod skull;
mod survey;
mod territory;

pub use bones::{Bones, JointRules};
pub use flesh::Flesh;
pub use mirror::Mirror;
pub use roles::Role;

use crate::geometry::{Mat4, Vec3, origin_of};
use crate::sets::Groups;

#[derive(Debug, Clone)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// From the joint's space to the world, in the bind pose.
    pub bind: Mat4,
    /// Where an empty that is not a joint marks the bone's end.
    pub tip: Option<Vec3>,
    /// Its bone in a VRM humanoid map.
    pub humanoid: Option<String>,
    pub holds_prop: bool,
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

    pub fn len(&self) -> usize {
        self.joints.len()
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.joints[joint].parent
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
    pub fn heirs(&self, barred: &[bool]) -> Vec<u32> {
        let first = barred.iter().position(|&barred| !barred).unwrap_or(0) as u32;
        let mut heirs: Vec<u32> = Vec::with_capacity(self.len());
        for (joint, &barred) in barred.iter().enumerate() {
            heirs.push(if barred { self.parent(joint).map_or(first, |parent| heirs[parent]) } else { joint as u32 });
        }
        heirs
    }

    /// A name for each joint that no other has.
    pub fn unique_names(&self) -> Vec<String> {
        crate::patterns::unique_names(self.joints.iter().map(|joint| joint.name.as_str()))
    }

    pub fn named(&self) -> crate::patterns::Named<'_> {
        crate::patterns::Named::new("joint", self.joints.iter().map(|joint| vec![joint.name.as_str()]))
    }
}
