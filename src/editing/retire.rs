//! Removes a skeleton that a copied one has replaced.
//!
//! Each new node takes the number of the old one with its name, so whatever refers to that one, such as a humanoid
//! map or data that we do not understand, follows. No other node of the input is renumbered.

use std::collections::{BTreeSet, HashMap};

use super::hierarchy::{Attachment, attach, unlink, vacate};
use super::tracks::drop_channels;
use crate::model::{Animation, Character, NodeId, Rig, Scene, StoredNode};

#[derive(Default)]
pub struct Retired {
    /// The new number of each added node that has one.
    pub renumbered: HashMap<NodeId, NodeId>,
    /// The animations that now move the new joints of the same names.
    pub redirected: Vec<String>,
    /// Those that were replaced by the new skeleton's, or lost the joints that it lacks.
    pub cut: Vec<String>,
}

/// `stand_ins` has, for an old joint, the new one that takes its props. Nodes from `first_new` on were added by us.
/// `None` if the skeleton has to stay.
pub fn retire(
    character: &mut Character,
    old: &Rig,
    stand_ins: &HashMap<NodeId, NodeId>,
    first_new: usize,
) -> Option<Retired> {
    let scene = character.scene();
    let going = going_nodes(&scene, old, first_new);
    let successors = namesakes(&scene, &going, first_new);
    let is_in_use = scene.nodes.iter().any(|node| node.skin.is_some_and(|skin| old.skins.contains(&skin)));
    let carries_something = going.iter().any(|&node| !scene.nodes[node].is_empty());
    if is_in_use || carries_something || successors.len() < going.len() && character.has_hidden_links {
        return None;
    }
    // What hangs from the old skeleton goes to the new one, or else to the top of its scenes, and keeps its place.
    for &holder in &going {
        character.nodes[holder].children.clear();
        for &prop in scene.nodes[holder].children.iter().filter(|child| !going.contains(child)) {
            let place = Attachment { parent: stand_ins.get(&holder).copied(), scenes: scene.scenes_of(prop) };
            attach(character, &scene, prop, &scene.nodes[prop].world, place);
        }
    }
    let (redirected, cut) = settle_animations(character, &going, &successors, first_new);
    remove_skins(character, &old.skins);
    unlink(character, going.iter().copied());
    let renumbered = renumber(character, &going, &successors, first_new);
    let channels = character.animations.iter().flat_map(|animation| &animation.channels);
    channels.filter_map(|channel| channel.moved_node()).for_each(|node| character.nodes[node].make_animatable());
    Some(Retired { renumbered, redirected, cut })
}

/// The joints, their end markers, and the empties above them that hold nothing else.
fn going_nodes(scene: &Scene, old: &Rig, first_new: usize) -> BTreeSet<NodeId> {
    let mut going: BTreeSet<NodeId> = old.skeleton.nodes().collect();
    let added: BTreeSet<&String> = scene.nodes[first_new..].iter().map(|node| &node.name).collect();
    for &id in scene.order.iter().rev() {
        let node = &scene.nodes[id];
        let is_marker = node.children.is_empty()
            && added.contains(&node.name)
            && node.parent.is_some_and(|parent| going.contains(&parent));
        let is_wrapper = !node.children.is_empty() && node.children.iter().all(|child| going.contains(child));
        if node.is_empty() && (is_marker || is_wrapper) {
            going.insert(id);
        }
    }
    going
}

/// For each going node, the added one of its name.
fn namesakes(scene: &Scene, going: &BTreeSet<NodeId>, first_new: usize) -> HashMap<NodeId, NodeId> {
    let added = scene.ids().skip(first_new).filter(|node| !going.contains(node) && scene.nodes[*node].is_empty());
    let mut by_name: HashMap<&String, NodeId> = added.map(|node| (&scene.nodes[node].name, node)).collect();
    going.iter().filter_map(|&node| Some((node, by_name.remove(&scene.nodes[node].name)?))).collect()
}

/// An old animation gives way to the new skeleton's of its name. Any other keeps the channels that have a successor.
/// Returns the names of those that keep some, and of those that lose some.
fn settle_animations(
    character: &mut Character,
    going: &BTreeSet<NodeId>,
    successors: &HashMap<NodeId, NodeId>,
    first_new: usize,
) -> (Vec<String>, Vec<String>) {
    let is_new = |animation: &&Animation| {
        animation.channels.iter().all(|channel| channel.node.is_some_and(|node| node.index() >= first_new))
    };
    let brought: Vec<&String> =
        character.animations.iter().filter(is_new).filter_map(|new| new.name.as_ref()).collect();
    let is_replaced = |animation: &Animation| animation.name.as_ref().is_some_and(|name| brought.contains(&name));
    let is_replaced: Vec<bool> = character.animations.iter().map(is_replaced).collect();
    let is_lost = |place: usize, node: &NodeId| is_replaced[place] || !successors.contains_key(node);
    let (mut redirected, mut cut) = (Vec::new(), Vec::new());
    for (place, animation) in character.animations.iter().enumerate() {
        let moved = || animation.channels.iter().filter_map(|channel| channel.node).filter(|node| going.contains(node));
        redirected.extend(moved().any(|node| !is_lost(place, &node)).then(|| animation.title(place)));
        cut.extend(moved().any(|node| is_lost(place, &node)).then(|| animation.title(place)));
    }
    drop_channels(character, |place, channel| {
        channel.node.is_some_and(|node| going.contains(&node) && is_lost(place, &node))
    });
    (redirected, cut)
}

fn remove_skins(character: &mut Character, skins: &[usize]) {
    let mut numbers = 0..;
    character.skins.retain(|_| numbers.next().is_some_and(|skin| !skins.contains(&skin)));
    for skin in character.nodes.iter_mut().filter_map(|node| node.skin.as_mut()) {
        *skin -= skins.iter().filter(|&removed| removed < skin).count();
    }
}

/// Moves the added nodes into the numbers of the going ones, and closes the gaps among the added.
fn renumber(
    character: &mut Character,
    going: &BTreeSet<NodeId>,
    successors: &HashMap<NodeId, NodeId>,
    first_new: usize,
) -> HashMap<NodeId, NodeId> {
    let is_old = |node: &NodeId| node.index() < first_new;
    let mut numbers: HashMap<NodeId, NodeId> =
        successors.iter().filter(|(old, _)| is_old(old)).map(|(&old, &new)| (new, old)).collect();
    let vacant = going.iter().copied().filter(|old| is_old(old) && !successors.contains_key(old));
    let mut free = vacant.chain((first_new..).map(NodeId::new));
    for added in (first_new..character.nodes.len()).map(NodeId::new).filter(|added| !going.contains(added)) {
        numbers.entry(added).or_insert_with(|| free.next().unwrap_or(added));
    }
    let nodes = &mut character.nodes;
    let mut added = nodes.split_off(first_new);
    let taken: BTreeSet<NodeId> = numbers.values().copied().collect();
    nodes.resize(taken.last().map_or(0, |last| last.index() + 1).max(first_new), StoredNode::default());
    for (&from, &to) in &numbers {
        let new = std::mem::take(&mut added[from.index() - first_new]);
        nodes[to] =
            if successors.get(&to) == Some(&from) { succeeding(std::mem::take(&mut nodes[to]), new) } else { new };
    }
    let unclaimed = going.iter().copied().filter(|old| is_old(old) && !taken.contains(old));
    vacate(character, &unclaimed.collect());
    // A channel of an old node that was added too, such as a lifted mesh's stand-in, follows its successor.
    let followed = successors.iter().map(|(&old, new)| (old, numbers[new]));
    relink(character, &numbers.clone().into_iter().chain(followed).collect());
    numbers
}

/// The new node, with all that the source file says of the old one apart from its place.
fn succeeding(old: StoredNode, new: StoredNode) -> StoredNode {
    let properties = if new.properties.is_null() { old.properties.clone() } else { new.properties };
    StoredNode { name: new.name, placement: new.placement, children: new.children, properties, ..old }
}

fn relink(character: &mut Character, numbers: &HashMap<NodeId, NodeId>) {
    let Character { nodes, scenes, skins, animations, .. } = character;
    let children = nodes.iter_mut().flat_map(|node| &mut node.children).chain(scenes.iter_mut().flatten());
    let joints = skins.iter_mut().flat_map(|skin| skin.joints.iter_mut().chain(&mut skin.top));
    let channels = animations.iter_mut().flat_map(|animation| &mut animation.channels);
    for link in children.chain(joints).chain(channels.filter_map(|channel| channel.node.as_mut())) {
        *link = numbers.get(link).copied().unwrap_or(*link);
    }
}
