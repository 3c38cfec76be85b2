//! Adds sub-joints to the nodes and skins, and takes them out again.

use std::collections::BTreeSet;

use super::hierarchy::{unlink, vacate};
use super::tracks::drop_channels;
use crate::math::{Mat4, Vec3};
use crate::model::{Character, NodeId, Placement, StoredNode};
use crate::support::error::Checked;

/// Appends a node for each name, parent and translation. In each skin of its parent, it deforms as that does.
pub fn add_sub_joints(character: &mut Character, joints: &[(&str, NodeId, Vec3)]) -> Checked<()> {
    let first = character.nodes.len();
    for &(name, parent, translation) in joints {
        let placement = Placement { translation: Some(translation.into()), ..Placement::default() };
        let node = character.add_node(StoredNode { placement, ..StoredNode::named(name) });
        character.nodes[parent].children.push(node);
    }
    edit_skins(character, &joints.iter().map(|joint| joint.1).collect(), |listed| {
        for (node, (_, parent, translation)) in (first..).zip(joints) {
            let inverse = listed.iter().find(|entry| entry.0 == *parent).map(|entry| entry.1);
            listed.extend(inverse.map(|inverse| (NodeId::new(node), inverse.append_translation(&-translation))));
        }
    })
}

/// Takes the nodes out of their skins and animations, and out of the hierarchy unless something now hangs from them.
pub fn remove_sub_joints(character: &mut Character, nodes: &BTreeSet<NodeId>) -> Checked<()> {
    drop_channels(character, |_, channel| channel.node.is_some_and(|node| nodes.contains(&node)));
    edit_skins(character, nodes, |listed| listed.retain(|entry| !nodes.contains(&entry.0)))?;
    let is_bare = |node: &StoredNode| node.children.is_empty() && node.mesh.is_none() && !node.has_camera_or_light;
    let bare: BTreeSet<NodeId> = nodes.iter().copied().filter(|&node| is_bare(&character.nodes[node])).collect();
    unlink(character, bare.iter().copied());
    vacate(character, &bare);
    Ok(())
}

/// Edits the joints and matrices of each skin that lists one of the `nodes`.
fn edit_skins(
    character: &mut Character,
    nodes: &BTreeSet<NodeId>,
    edit: impl Fn(&mut Vec<(NodeId, Mat4)>),
) -> Checked<()> {
    for skin in character.skins.iter_mut().filter(|skin| skin.joints.iter().any(|node| nodes.contains(node))) {
        let mut listed: Vec<_> = skin.joints.iter().copied().zip(skin.inverse_binds()?).collect();
        edit(&mut listed);
        let (joints, matrices): (_, Vec<Mat4>) = listed.into_iter().unzip();
        skin.joints = joints;
        skin.set_inverse_binds(&matrices);
    }
    Ok(())
}
