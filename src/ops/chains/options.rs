//! What [`add_chains`](crate::add_chains) takes and reports.

use serde::Serialize;

use crate::ops::rig::markers::Markers;
use crate::rigging::chains::ChainKind;
use crate::support::warning::Warning;

/// How to add chains.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ChainOptions {
    /// Their `chains` add, move and remove chains. Their other entries are for [`rig`](crate::rig).
    pub markers: Option<Markers>,
}

/// The chains that a character got.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct ChainReport {
    /// Without those that had springs already.
    pub chains: Vec<AddedChain>,
    /// What the user should know.
    pub warnings: Vec<Warning>,
}

/// A row of joints with a new spring.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AddedChain {
    /// What markers call it.
    pub name: String,
    /// What it runs through.
    pub kind: ChainKind,
    /// The names of its joints, from the top. The last only marks the end.
    pub joints: Vec<String>,
    /// Where those stand in the world, as markers give them.
    pub points: Vec<[f32; 3]>,
}
