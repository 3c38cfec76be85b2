//! Chains of joints that swing at run time, as VRM describes them.

/// Joints that swing under one set of colliders. Lengths are in metres, and nodes go by their numbers.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// Its name, which may be empty.
    pub name: String,
    /// Parents come first.
    pub joints: Vec<SpringJoint>,
    /// The node in whose space the swing is computed, if that is not the world.
    pub centre: Option<usize>,
    /// What its joints cannot pass through.
    pub colliders: Vec<Collider>,
}

/// One joint of a [`Spring`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SpringJoint {
    /// The joint's node.
    pub node: usize,
    /// The radius that it collides with.
    pub radius: f64,
    /// How strongly it returns to its rest.
    pub stiffness: f64,
    /// The share of its speed that it loses in a step, from 0 to 1.
    pub drag: f64,
    /// The pull on it, in the world.
    pub gravity: [f64; 3],
}

/// A sphere or a capsule that follows a node.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// The node.
    pub node: usize,
    /// The centres of its two ends, in the node's space. A sphere's are the same.
    pub ends: [[f64; 3]; 2],
    /// Its radius.
    pub radius: f64,
}
