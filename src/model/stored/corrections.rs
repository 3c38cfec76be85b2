//! What it takes to undo corrections exactly, and to make them again.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CorrectionRecord {
    pub recipe: Recipe,
    pub spared_weights: Vec<SparedWeights>,
}

/// The options that chose the sub-joints and the places of the shapes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub joints: Vec<String>,
    pub twist: Option<usize>,
    pub bendy: Vec<(String, usize)>,
}

/// Small weights that vertices of one mesh moved from one joint to another, to make room for a sub-joint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SparedWeights {
    /// The mesh's fingerprint, since the vertex numbers mean nothing once that has changed.
    pub mesh: String,
    pub from: String,
    pub to: String,
    pub vertices: Vec<u32>,
    /// One for each of the vertices.
    pub weights: Vec<f32>,
}
