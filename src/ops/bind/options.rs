//! What the user can ask of a bind.

use std::sync::Arc;

use crate::anatomy::parts::PartRule;
use crate::model::Skeleton;
use crate::model::WeightFormat;
use crate::ops::asset::Asset;
use crate::skinning::edit::options::Edit;
use crate::skinning::request::{Method, Progress, Stage};
use crate::support::error::Checked;
use crate::support::patterns::Named;
use crate::support::setting::Setting;

/// Options for [`bind`](crate::bind) and [`inspect`](crate::inspect). Start from the default.
///
/// Patterns match whole names, with `*` for any text and `?` for any character. A mesh goes by its
/// node's name and by its own. A pattern that matches nothing is an error.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BindOptions {
    /// How weights are computed.
    pub method: Method,
    /// The most joints that one vertex follows: 1 to 8.
    pub max_influences: usize,
    /// If not empty, only these meshes are bound.
    pub meshes: Vec<String>,
    /// These meshes are left as they are.
    pub exclude_meshes: Vec<String>,
    /// If not empty, only these joints deform.
    pub joints: Vec<String>,
    /// These joints take no weight.
    pub exclude_joints: Vec<String>,
    /// These joints deform, whatever role they seem to have.
    pub deform_joints: Vec<String>,
    /// The islands of these meshes each move as one piece.
    pub rigid_meshes: Vec<RigidMesh>,
    /// No island of these meshes is made rigid or treated as hair.
    pub soft_meshes: Vec<String>,
    /// Each of these meshes is bound as if the others were not there.
    pub separate_meshes: Vec<String>,
    /// How narrow the blend between joints is, from 0 (soft) to 1 (tight). The default is 0.5.
    pub falloff: f64,
    /// These joints keep the weights that they have, and the others share what is left.
    pub locks: Vec<String>,
    /// For [`Method::Envelope`]: joint patterns with their radii in the world. The others are estimated.
    pub envelope_radii: Vec<(String, f64)>,
    /// Another asset, whose skeleton and animations are copied in and bound to.
    pub skeleton: Option<Arc<Asset>>,
    /// Binds only the meshes that have no weights.
    pub keep_weights: bool,
    /// Only the joints that have weight deform, so that a repaired mesh stays on the joints that its author chose.
    pub keep_joints: bool,
    /// How to store weights. By default a mesh keeps its format, and a new one gets floats.
    pub weight_format: Option<WeightFormat>,
    /// Corrections to apply afterwards, to the meshes that were bound and within `max_influences`.
    pub edits: Vec<Edit>,
    /// Called as each stage begins.
    pub progress: Option<Progress>,
}

impl Default for BindOptions {
    fn default() -> Self {
        Self {
            method: Method::Heat,
            max_influences: 4,
            meshes: Vec::new(),
            exclude_meshes: Vec::new(),
            joints: Vec::new(),
            exclude_joints: Vec::new(),
            deform_joints: Vec::new(),
            rigid_meshes: Vec::new(),
            soft_meshes: Vec::new(),
            separate_meshes: Vec::new(),
            falloff: 0.5,
            locks: Vec::new(),
            envelope_radii: Vec::new(),
            skeleton: None,
            keep_weights: false,
            keep_joints: false,
            weight_format: None,
            edits: Vec::new(),
            progress: None,
        }
    }
}

/// Meshes to keep rigid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RigidMesh {
    pub(crate) pattern: String,
    pub(crate) joint: Option<String>,
}

impl RigidMesh {
    /// The meshes that `pattern` matches go wholly on `joint`, or each of their islands on the joint
    /// that would have moved it most.
    pub fn new(pattern: &str, joint: Option<&str>) -> Self {
        Self { pattern: pattern.to_owned(), joint: joint.map(str::to_owned) }
    }

    /// For each of `count` meshes, the last of the orders that names it.
    pub(crate) fn of_each<'a>(orders: &'a [Self], meshes: &Named, count: usize) -> Checked<Vec<Option<&'a Self>>> {
        let mut found = vec![None; count];
        for order in orders {
            meshes.matching(Setting("rigid_meshes"), &order.pattern)?.into_iter().for_each(|i| found[i] = Some(order));
        }
        Ok(found)
    }

    pub(crate) fn rule(&self, skeleton: &Skeleton) -> Checked<PartRule> {
        let joint = self.joint.as_ref().map(|name| skeleton.named().exactly_one(Setting("rigid_meshes"), name));
        Ok(PartRule::Rigid(joint.transpose()?))
    }
}

impl BindOptions {
    pub(crate) fn begin(&self, stage: Stage) {
        self.progress.iter().for_each(|progress| progress.begin(stage));
    }
}
