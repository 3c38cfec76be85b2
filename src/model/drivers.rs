//! Sub-joints and corrective shapes as functions of joint rotations.

use std::collections::BTreeMap;

use nalgebra::UnitQuaternion;

use super::ids::NodeId;
use crate::math::Vec3;

/// What a driver reads: how far `joint` has turned from the bind pose, in the space of `base`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hinge {
    pub joint: NodeId,
    pub base: NodeId,
    /// The joint's rotation in the base's space, in the bind pose.
    pub rest: UnitQuaternion<f64>,
}

/// How much of a hinge's rotation a sub-joint takes. The hinge's base is the sub-joint's parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Follow {
    pub hinge: Hinge,
    pub twist: f64,
    pub swing: f64,
    /// How far it moves sideways for a radian of swing.
    pub shift: f64,
}

/// A child of a bone that takes some of its weights. At rest it is not turned, and deforms as the bone does.
#[derive(Debug, Clone, PartialEq)]
pub struct SubJoint {
    pub node: NodeId,
    /// Along the bone, in its space.
    pub axis: Vec3,
    pub follows: Vec<Follow>,
}

/// Morph targets whose weights are sums of kernels around some rotations of a hinge.
#[derive(Debug, Clone, PartialEq)]
pub struct PoseSpace {
    pub hinge: Hinge,
    pub sharpness: f64,
    pub centres: Vec<UnitQuaternion<f64>>,
    pub shapes: Vec<DrivenShape>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DrivenShape {
    /// The name of its morph target in each mesh that has it.
    pub name: String,
    /// One for each centre.
    pub coefficients: Vec<f64>,
    /// The least and the greatest weight.
    pub range: [f64; 2],
}

impl DrivenShape {
    /// A shape named `JOINT_suffix`, with weights from 0 to 1. Godot animates a shape by the path `node/node:shape`,
    /// so the name has neither of those signs.
    pub fn new(joint: &str, suffix: &str, coefficients: Vec<f64>) -> Self {
        Self { name: format!("{}_{suffix}", joint.replace([':', '/'], "_")), coefficients, range: [0.0, 1.0] }
    }
}

/// Whether a driven shape is an artist's: such a one has a name like `forearm_sculpt1`.
pub fn is_sculpt(name: &str) -> bool {
    name.trim_end_matches('_').trim_end_matches(|letter: char| letter.is_ascii_digit()).ends_with("_sculpt")
}

impl PoseSpace {
    pub fn drives_sculpts(&self) -> bool {
        self.shapes.iter().any(|shape| is_sculpt(&shape.name))
    }
}

/// The morph targets of a node that has a driven one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MorphSlots {
    pub names: Vec<String>,
    pub stored_weights: Vec<f64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Drivers {
    pub sub_joints: Vec<SubJoint>,
    pub spaces: Vec<PoseSpace>,
    pub slots: BTreeMap<NodeId, MorphSlots>,
}

impl Drivers {
    pub fn is_empty(&self) -> bool {
        self.sub_joints.is_empty() && self.spaces.is_empty()
    }

    pub fn shapes(&self) -> impl Iterator<Item = &DrivenShape> {
        self.spaces.iter().flat_map(|space| &space.shapes)
    }

    pub fn has_shape(&self, name: &str) -> bool {
        self.shapes().any(|shape| shape.name == name)
    }

    pub fn has_sub_joint(&self, node: NodeId) -> bool {
        self.sub_joints.iter().any(|sub_joint| sub_joint.node == node)
    }

    pub fn hinges(&self) -> impl Iterator<Item = &Hinge> {
        let follows = self.sub_joints.iter().flat_map(|sub_joint| &sub_joint.follows);
        follows.map(|follow| &follow.hinge).chain(self.spaces.iter().map(|space| &space.hinge))
    }
}
