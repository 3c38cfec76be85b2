//! What the solver is asked for, with all names already looked up.

use std::fmt;
use std::sync::Arc;

use crate::anatomy::bones::JointRules;
use crate::anatomy::parts::PartRule;

/// A way of computing weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Bone heat, with garments, hair and hard pieces told apart.
    Heat,
    /// A capsule with a soft edge around each bone.
    Envelope,
    /// Each island wholly on one joint.
    Rigid,
    /// Every vertex on the root joint.
    Empty,
}

/// A step of a bind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Finding skeletons and decoding meshes.
    Load,
    /// Joining vertices by position.
    Weld,
    /// Checking the topology and building the surface to solve on.
    Surface,
    /// Turning joints into bones.
    Bones,
    /// Computing the weights.
    Solve,
    /// Carrying them to every vertex, and limiting them.
    Finish,
    /// Patching the asset.
    Patch,
    /// Fitting a skeleton, before all but the first of the others.
    Fit,
}

/// A function to tell of progress.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(Stage) + Send + Sync>);

impl Progress {
    /// Wraps a function that is called as each stage begins. Stages repeat for each skeleton.
    pub fn new(on_stage: impl Fn(Stage) + Send + Sync + 'static) -> Self {
        Self(Arc::new(on_stage))
    }

    pub(crate) fn begin(&self, stage: Stage) {
        self.0(stage);
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Progress")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Bind(PartRule),
    /// It keeps its weights, and only guides the others.
    Keep,
}

impl Default for Treatment {
    fn default() -> Self {
        Self::Bind(PartRule::Automatic)
    }
}

pub struct Request<'a> {
    pub method: Method,
    /// From 0 (soft) to 1 (tight).
    pub falloff: f64,
    pub max_influences: usize,
    pub joints: &'a JointRules,
    /// One for each submesh.
    pub treatments: &'a [Treatment],
    pub progress: Option<&'a Progress>,
    /// Otherwise the roles and parts are decided, and no weights are computed.
    pub solve: bool,
}

impl Request<'_> {
    pub fn begin(&self, stage: Stage) {
        self.progress.into_iter().for_each(|progress| progress.begin(stage));
    }

    /// Whether a solve looks at the weights that the submesh has.
    pub fn needs_weights_of(&self, submesh: usize) -> bool {
        self.treatments[submesh] == Treatment::Keep || self.has_locks()
    }

    pub fn has_locks(&self) -> bool {
        self.solve && self.joints.locked.contains(&true)
    }
}
