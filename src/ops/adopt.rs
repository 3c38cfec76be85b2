//! Gives a character the skeleton and animations of another.

use std::collections::HashMap;

use super::asset::Asset;
use super::load;
use crate::anatomy::matching::{find_copy, match_by_name};
use crate::editing::copy_rig::{copy_animations, copy_skeleton};
use crate::editing::retire::retire;
use crate::model::{Character, Layout, NodeId, Rig};
use crate::support::error::{Checked, Fault};
use crate::support::warning::{Warning, WarningKind};

/// Adds the largest skeleton of `donor`, and returns a layout in which every mesh belongs to it. A character that has
/// this skeleton from an earlier run only gains the animations that it lacks.
pub fn adopt_skeleton(character: &mut Character, donor: &Asset, warnings: &mut Vec<Warning>) -> Checked<Layout> {
    let in_donor = |fault: Fault| fault.lying_in(donor.name());
    let layout = load::layout(&donor.character).map_err(in_donor)?;
    let rig = layout.rigs.iter().rev().max_by_key(|rig| rig.skeleton.len()).ok_or_else(|| {
        in_donor(Fault::new("", "it has no skeleton to take", "name a file that has a skin or a tree of empty nodes"))
    })?;
    let (skin, nodes) = find_copy(&character.scene(), &layout.scene, &rig.skeleton)
        .unwrap_or_else(|| copy_skeleton(character, &donor.character, &layout.scene, rig));
    for name in copy_animations(character, &donor.character, &nodes).map_err(in_donor)? {
        warnings.push(WarningKind::NameTaken.saying(format!(
            "it has its own animation '{name}', which is kept; to get the rig's, bind the file that had no skeleton"
        )));
    }
    load::layout_onto(character, Some(skin))
}

/// Removes the skeletons of `before` that the meshes have left for the one in `layout`. Returns the new number of each
/// added node that has one.
pub fn retire_skeletons(
    character: &mut Character,
    before: &Layout,
    layout: &Layout,
    warnings: &mut Vec<Warning>,
) -> HashMap<NodeId, NodeId> {
    let mut renumbered = HashMap::new();
    let Some(new) = layout.rigs.first() else { return renumbered };
    let first_new = before.scene.nodes.len();
    let has_left = |rig: &&Rig| {
        new.instances.iter().any(|moved| moved.leaves_skin && rig.instances.iter().any(|own| own.node == moved.node))
    };
    // Node numbers change with each skeleton that goes, so only the largest does.
    let mut left: Vec<&Rig> = before.rigs.iter().filter(has_left).collect();
    left.sort_by_key(|rig| std::cmp::Reverse(rig.skeleton.len()));
    for (index, old) in left.into_iter().enumerate() {
        let counterparts = match_by_name(&old.skeleton, &new.skeleton);
        let nearest = |joint: usize| Some(new.skeleton.node(counterparts[joint].joint()?.index()));
        let stand_ins =
            (0..old.skeleton.len()).filter_map(|joint| Some((old.skeleton.node(joint), nearest(joint)?))).collect();
        let can_go = index == 0 && new.skeleton.nodes().all(|node| node.index() >= first_new);
        let Some(retired) = can_go.then(|| retire(character, old, &stand_ins, first_new)).flatten() else {
            warnings.push(WarningKind::Replaced.saying(format!(
                "the old skeleton below '{}' stays in the file, because a mesh or an extension may still need it; its animations and props do not follow the new one",
                old.skeleton.joints[0].name
            )));
            continue;
        };
        warnings.extend(WarningKind::Replaced.listing("these animations now move the new joints of the same names, which is right only if those have the same axes", &retired.redirected
        ));
        warnings.extend(WarningKind::Replaced.listing(
            "these animations of the old skeleton were replaced by the rig's, or lost the joints that it lacks",
            &retired.cut,
        ));
        renumbered = retired.renumbered;
    }
    renumbered
}
