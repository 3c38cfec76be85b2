//! Takes earlier corrections off a character, and keeps what it takes to put them back.

use std::collections::{BTreeMap, BTreeSet};

use super::weights::{set_corrected_weights, with_spared_weights};
use crate::editing::morphs::remove_morphs;
use crate::editing::sub_joints::remove_sub_joints;
use crate::model::{Character, CharacterView, Data, Drivers, NodeId, PoseSpace, Recipe, Scene, is_sculpt};
use crate::ops::load;
use crate::support::error::Checked;

/// The corrections that a character had.
pub struct Earlier {
    pub recipe: Recipe,
    /// How many shapes autorig had made.
    pub shapes: usize,
    /// The drivers of the artist's sculpts, whose morph targets are still on the meshes.
    pub sculpts: Vec<PoseSpace>,
}

/// Removes the sub-joints, whose weights go back to where they came from, autorig's own shapes, all drivers, and the
/// tracks that those baked.
pub fn take_off_corrections(character: &mut Character) -> Checked<Option<Earlier>> {
    if !character.has_drivers() {
        return Ok(None);
    }
    let (layout, drivers) = (load::layout(character)?, character.drivers()?);
    let record = character.correction_record.owned()?;
    let nodes: BTreeSet<NodeId> = drivers.sub_joints.iter().map(|sub_joint| sub_joint.node).collect();
    let split = layout.rigs.iter().filter(|rig| rig.skeleton.nodes().any(|node| nodes.contains(&node)));
    let views: Vec<CharacterView> =
        split.map(|rig| load::weighted_view(character, &layout, rig)).collect::<Checked<_>>()?;

    let is_driven = |name: &str| drivers.has_shape(name);
    remove_morphs(character, |name| is_driven(name) && !is_sculpt(name), is_driven)?;
    remove_sub_joints(character, &nodes)?;
    (character.stored_drivers, character.correction_record) = (Data::default(), Data::default());
    for view in views {
        let barred: Vec<bool> = view.skeleton.nodes().map(|node| nodes.contains(&node)).collect();
        let owners = view.skeleton.substitutes(&barred);
        let folded = view.weights.reassigned(|joint| owners[joint]);
        let spared = record.as_ref().map_or(&[][..], |record| &record.spared_weights);
        let weights = with_spared_weights(character, &view, folded, spared)?;
        set_corrected_weights(character, &view, &weights, &view.skeleton.nodes().collect::<Vec<_>>())?;
    }
    let sculpts = drivers.spaces.iter().filter(|space| space.drives_sculpts());
    Ok(Some(Earlier {
        recipe: record.map_or_else(|| inferred_recipe(&drivers, &layout.scene), |record| record.recipe),
        shapes: drivers.shapes().filter(|shape| !is_sculpt(&shape.name)).count(),
        sculpts: sculpts.cloned().collect(),
    }))
}

/// For a file without a record: the options that its sub-joints point to.
fn inferred_recipe(drivers: &Drivers, scene: &Scene) -> Recipe {
    let (mut bendy, mut twists) = (BTreeMap::new(), false);
    for sub_joint in &drivers.sub_joints {
        let bone =
            scene.nodes[sub_joint.node].parent.filter(|_| sub_joint.follows.iter().any(|follow| follow.swing != 0.0));
        match bone {
            Some(bone) => *bendy.entry(scene.nodes[bone].name.clone()).or_insert(0) += 1,
            None => twists = true,
        }
    }
    Recipe { joints: Vec::new(), twist: (!twists).then_some(0), bendy: bendy.into_iter().collect() }
}
