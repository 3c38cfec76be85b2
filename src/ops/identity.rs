//! What a model is, as far as the name of its file is concerned.

use std::collections::HashSet;

use super::asset::Asset;
use super::load;

/// Whether two files can be versions of one model: they have a mesh of the same name, or neither has any mesh.
pub fn are_versions(one: &Asset, other: &Asset) -> bool {
    let names = |asset: &Asset| -> Option<HashSet<String>> {
        let layout = load::layout(&asset.character).ok()?;
        Some(layout.instances().flat_map(|instance| instance.names()).map(str::to_owned).collect())
    };
    names(one).zip(names(other)).is_some_and(|(one, other)| one == other || !one.is_disjoint(&other))
}
