//! What a model is, as far as the program must know before it works on it.

use std::collections::HashSet;

use super::asset::Asset;
use super::load;
use super::rig::replacing::own_skeleton;
use crate::support::error::Error;

/// How much of a rig a model has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rigging {
    NoMesh,
    Bare,
    /// A skeleton that moves no mesh.
    Skeleton,
    /// Meshes follow its skeleton, by weights or as props.
    Weights,
}

pub fn rigging_of(asset: &Asset) -> Result<Rigging, Error> {
    let layout = asset.ask(load::layout)?;
    Ok(if layout.instances().next().is_none() {
        Rigging::NoMesh
    } else if own_skeleton(&layout).is_none() {
        Rigging::Bare
    } else if layout.instances().any(|own| own.has_weights()) || layout.instances().all(|own| own.holder.is_some()) {
        Rigging::Weights
    } else {
        Rigging::Skeleton
    })
}

/// Whether two files can be versions of one model: they have a mesh of the same name, or neither has any mesh.
pub fn are_versions(one: &Asset, other: &Asset) -> bool {
    let names = |asset: &Asset| -> Option<HashSet<String>> {
        let layout = load::layout(&asset.character).ok()?;
        Some(layout.instances().flat_map(|instance| instance.names()).map(str::to_owned).collect())
    };
    names(one).zip(names(other)).is_some_and(|(one, other)| one == other || !one.is_disjoint(&other))
}
