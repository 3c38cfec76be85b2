//! What a fit found, as data.

use std::sync::Arc;

use serde::Serialize;

use super::markers::Markers;
use crate::anatomy::body::BodyPlan;
use crate::ops::avatar::options::AvatarReport;
use crate::ops::bind::report::Report;
use crate::ops::chains::options::AddedChain;
use crate::ops::retouch::Retouch;
use crate::rigging::stance::Stance;

/// What [`rig`](crate::rig) did. Positions and directions are in the output's world.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RigReport {
    /// The kind of skeleton that was fitted.
    pub body: BodyPlan,
    /// How far the fit can be trusted, from 0 to 1. Below a half there is a warning.
    pub confidence: f32,
    /// The direction in which the character stands.
    pub up: [f32; 3],
    /// The direction that it faces.
    pub forward: [f32; 3],
    /// Parents come first.
    pub joints: Vec<PlacedJoint>,
    /// The names of the joints whose confidence is below a half.
    pub doubtful: Vec<String>,
    /// The pose that the mesh was taken to, if any.
    pub stance: Option<Stance>,
    /// The first joints of the limbs that were cut free of the body.
    pub freed_limbs: Vec<String>,
    /// The first joints of the limbs that are fused to the body, and will draw a web when they move away from it.
    pub fused_limbs: Vec<String>,
    /// The avatar that it became, if it was to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub avatar: Option<AvatarReport>,
    /// The chains that it got.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chains: Vec<AddedChain>,
    /// The main joints and any that were pinned, in the input's world and pose: to correct and pass back in.
    #[serde(skip)]
    pub markers: Markers,
    /// For more edits of the result.
    #[serde(skip)]
    pub(crate) retouch: Arc<Retouch>,
    /// How the meshes were bound, and all warnings.
    #[serde(flatten)]
    pub bind: Report,
}

/// One joint of a fitted skeleton.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PlacedJoint {
    /// The node's name.
    pub name: String,
    /// Its parent's place in [`RigReport::joints`].
    pub parent: Option<usize>,
    /// Where it stands.
    pub position: [f32; 3],
    /// How clearly the mesh shows that place, from 0 to 1. It is a score, not a probability; a pinned joint has 1.
    pub confidence: f32,
}
