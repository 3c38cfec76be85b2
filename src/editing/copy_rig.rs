//! Copies a skeleton and its animations from another character.

use std::collections::{BTreeSet, HashMap};

use super::hierarchy::{scenes_with_meshes, show_in};
use crate::math::invert;
use crate::model::{Animation, Channel, Character, NodeId, Rig, Scene, StoredNode, StoredSkin, Track};
use crate::support::error::Checked;

/// Which node of the character each of the donor's nodes is.
pub type NodeMap = HashMap<NodeId, NodeId>;

/// Copies the joints, the nodes above them and the empties on them. Returns a skin that lists the joints.
pub fn copy_skeleton(character: &mut Character, donor: &Character, scene: &Scene, rig: &Rig) -> (usize, NodeMap) {
    let joints: Vec<NodeId> = rig.skeleton.nodes().collect();
    let mut taken: BTreeSet<NodeId> = joints.iter().copied().collect();
    let is_marker = |child: &&NodeId| scene.nodes[**child].is_empty() && scene.nodes[**child].children.is_empty();
    for &joint in &joints {
        taken.extend(scene.nodes[joint].children.iter().filter(is_marker));
        scene.ancestors(joint).take_while(|&above| taken.insert(above)).for_each(drop);
    }
    let copies: NodeMap = taken.iter().copied().zip((character.nodes.len()..).map(NodeId::new)).collect();
    let scenes = scenes_with_meshes(&character.scene());
    for &id in &taken {
        let StoredNode { name, placement, properties, children, .. } = donor.nodes[id].clone();
        let children = children.iter().filter_map(|child| copies.get(child).copied()).collect();
        let copy = character.add_node(StoredNode { name, placement, properties, children, ..StoredNode::default() });
        if scene.nodes[id].parent.is_none() {
            show_in(character, &scenes, copy);
        }
    }

    // The donor's joint order is kept where it has one, as engines may rely on it.
    let listed = rig.skins.iter().map(|&skin| &donor.skins[skin]).find(|skin| skin.joints.len() == joints.len());
    let StoredSkin { name, properties, joints, .. } = listed.cloned().unwrap_or(StoredSkin::of_joints(joints));
    let mut skin =
        StoredSkin { name, properties, ..StoredSkin::of_joints(joints.iter().map(|node| copies[node]).collect()) };
    let stored = listed.and_then(|skin| skin.inverse_binds().ok());
    if let Some(matrices) = stored.or_else(|| rig.skeleton.joints.iter().map(|joint| invert(&joint.bind)).collect()) {
        skin.set_inverse_binds(&matrices);
    }
    character.skins.push(skin);
    (character.skins.len() - 1, copies)
}

/// Copies the donor's animations of the mapped nodes, unless the character has them from an earlier run. Returns the
/// names of those that it has in another version, which is kept. Faults are the donor's.
pub fn copy_animations(character: &mut Character, donor: &Character, copies: &NodeMap) -> Checked<Vec<String>> {
    let (known, mut differing) = (character.animations.clone(), Vec::new());
    for (place, animation) in donor.animations.iter().enumerate() {
        let mut tracks = Vec::new();
        for channel in &animation.channels {
            let Some(&node) = channel.moved_node().and_then(|node| copies.get(&node)) else { continue };
            tracks.extend(channel.track()?.map(|track| Track { node, ..track }));
        }
        let moves_the_same = |other: &&Animation| {
            let nodes: BTreeSet<NodeId> = other.channels.iter().filter_map(|channel| channel.node).collect();
            other.name == animation.name && tracks.iter().all(|track| nodes.contains(&track.node))
        };
        let namesakes: Vec<&Animation> = known.iter().filter(moves_the_same).collect();
        if namesakes.is_empty() && !tracks.is_empty() {
            tracks.iter().for_each(|track| character.nodes[track.node].make_animatable());
            let Animation { name, properties, .. } = animation.clone();
            let channels = tracks.into_iter().map(Channel::new).collect();
            character.animations.push(Animation { origin: None, name, properties, channels });
        } else if !namesakes.is_empty() && !namesakes.iter().any(|other| has_tracks(other, &tracks)) {
            differing.push(animation.title(place));
        }
    }
    Ok(differing)
}

fn has_tracks(animation: &Animation, tracks: &[Track]) -> bool {
    let own = animation.channels.iter().filter_map(|channel| Some((channel.target()?, channel.track().ok()??)));
    let own: HashMap<_, Track> = own.collect();
    tracks.iter().all(|track| own.get(&(track.node, track.property)) == Some(track))
}
