//! What the user can ask of a bind.

use std::fmt;
use std::sync::Arc;

use super::Stage;
use crate::asset::{Asset, WeightFormat};

/// Options for [`bind`](crate::bind) and [`inspect`](crate::inspect). Start from the default.
///
/// Patterns match whole names, with `*` for any text and `?` for any character. A mesh goes by its
/// node's name and by its own. A pattern that matches nothing is an error.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BindOptions {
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
    /// Another asset, whose skeleton and animations are copied in and bound to.
    pub skeleton: Option<Arc<Asset>>,
    /// Binds only the meshes that have no weights.
    pub keep_weights: bool,
    /// How to store weights. By default a mesh keeps its format, and a new one gets floats.
    pub weight_format: Option<WeightFormat>,
    /// Called as each stage begins.
    pub progress: Option<Progress>,
}

impl Default for BindOptions {
    fn default() -> Self {
        Self {
            max_influences: 4,
            meshes: Vec::new(),
            exclude_meshes: Vec::new(),
            joints: Vec::new(),
            exclude_joints: Vec::new(),
            deform_joints: Vec::new(),
            skeleton: None,
            keep_weights: false,
            weight_format: None,
            progress: None,
        }
    }
}

/// A function to tell of progress.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(Stage) + Send + Sync>);

impl Progress {
    /// Wraps a function that is called as each stage begins. Stages repeat for each skeleton.
    pub fn new(on_stage: impl Fn(Stage) + Send + Sync + 'static) -> Self {
        Self(Arc::new(on_stage))
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Progress")
    }
}

impl BindOptions {
    pub(crate) fn begin(&self, stage: Stage) {
        if let Some(progress) = &self.progress {
            progress.0(stage);
        }
    }
}
