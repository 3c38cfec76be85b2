//! Adds a new skeleton, and places the joints of a new or copied one.

use std::collections::BTreeMap;

use super::hierarchy::{scenes_with_meshes, show_in};
use crate::math::{Mat4, Transform, invert};
use crate::model::{Character, NodeId, Placement, StoredNode, StoredSkin, as_stored};
use crate::support::error::Checked;

/// What most tools call the node above a skeleton, and its skin.
const ARMATURE: &str = "Armature";

/// Adds joints, each with a name and an earlier joint as its parent, and a skin that lists them. Returns the skin
/// and the joints' nodes, which [`place_joints`] has yet to place.
/// With `stands_alone`, a skeleton with one top joint gets no node above it, which Unreal would take for its root.
pub fn add_joints(
    character: &mut Character,
    joints: &[(String, Option<usize>)],
    stands_alone: bool,
) -> (usize, Vec<NodeId>) {
    let scenes = scenes_with_meshes(&character.scene());
    let needs_holder = !stands_alone || joints.iter().filter(|joint| joint.1.is_none()).count() > 1;
    let top = needs_holder.then(|| character.add_node(StoredNode::named(ARMATURE)));
    top.into_iter().for_each(|top| show_in(character, &scenes, top));
    let mut nodes: Vec<NodeId> = Vec::new();
    for (name, parent) in joints {
        let node = character.add_node(StoredNode::named(name));
        match parent.map(|parent| nodes[parent]).or(top) {
            Some(parent) => character.nodes[parent].children.push(node),
            None => show_in(character, &scenes, node),
        }
        nodes.push(node);
    }
    character.skins.push(StoredSkin { name: Some(ARMATURE.to_owned()), ..StoredSkin::of_joints(nodes.clone()) });
    (character.skins.len() - 1, nodes)
}

/// Gives a skin's joints these matrices in the world, as their stored pose and as their bind pose.
pub fn place_joints(character: &mut Character, skin: usize, wanted: &BTreeMap<NodeId, Mat4>) {
    let scene = character.scene();
    let mut worlds = vec![Mat4::identity(); scene.nodes.len()];
    for &node in &scene.order {
        let above = scene.nodes[node].parent.map_or(Mat4::identity(), |parent| worlds[parent]);
        worlds[node] = above * scene.nodes[node].local;
        if let Some((world, from_world)) = wanted.get(&node).zip(invert(&above)) {
            let mut local = Transform::from_matrix(&(from_world * world));
            // Rounding must not look like a scale to an importer.
            local.scale.apply(|factor| *factor = as_stored(*factor));
            character.nodes[node].placement = Placement::of(&local);
            worlds[node] = above * local.matrix();
        }
    }
    let inverse = |&node: &NodeId| invert(&worlds[node]).unwrap_or_else(Mat4::identity);
    let matrices: Vec<Mat4> = character.skins[skin].joints.iter().map(inverse).collect();
    character.skins[skin].set_inverse_binds(&matrices);
}

/// Makes a node a joint of each skin that has `holder`. `relative` is its bind pose in that one's space.
pub fn list_beside(character: &mut Character, node: NodeId, holder: NodeId, relative: &Mat4) -> Checked<()> {
    for skin in &mut character.skins {
        if let Some(slot) = skin.joints.iter().position(|&joint| joint == holder) {
            let mut matrices = skin.inverse_binds()?;
            matrices.push(invert(relative).unwrap_or_else(Mat4::identity) * matrices[slot]);
            skin.joints.push(node);
            skin.set_inverse_binds(&matrices);
        }
    }
    Ok(())
}
