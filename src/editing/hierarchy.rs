//! Moves nodes within the hierarchy, and leaves all else where it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::visibility::{Switches, Visibility};
use crate::math::{Mat4, invert};
use crate::model::{Character, Driven, Layout, NodeId, Placement, Property, Scene, StoredNode};

/// Puts the nodes' meshes at the top of their scenes, untransformed. Returns the node that holds each.
pub fn lift_to_root(character: &mut Character, layout: &Layout, nodes: &[NodeId]) -> Vec<NodeId> {
    let scene = &layout.scene;
    let joints: BTreeSet<NodeId> = layout.rigs.iter().flat_map(|rig| rig.skeleton.nodes()).collect();
    let switches = Switches::find(character);
    let switch_above = scene.nearest_above(|node| character.nodes[node].is_visible.is_some());
    let (mut holders, mut inherited) = (Vec::new(), Vec::new());
    for &id in nodes {
        let node = &scene.nodes[id];
        // A node's own switch would overrule what it inherits.
        let has_two_switches = switches.drives(id) && switch_above[id].is_some();
        let has_another_job = joints.contains(&id) || node.animated || node.has_camera_or_light || has_two_switches;
        let holder = if has_another_job { move_mesh_to_new_node(character, id) } else { id };
        let deciders = std::iter::successors(Some(id), |&above| switch_above[above]);
        inherited.push((holder, Visibility::of(character, deciders, &switches)));
        holders.push(holder);
    }
    // A new node takes each lifted one's place among its parent's children, if it has children of its own to hold.
    let mut successors = HashMap::new();
    for &id in holders.iter().filter(|holder| holder.index() < scene.nodes.len()) {
        let node = &mut character.nodes[id];
        let (placement, children) = (std::mem::take(&mut node.placement), std::mem::take(&mut node.children));
        let successor = StoredNode { placement, children, ..StoredNode::default() };
        let successor = (!successor.children.is_empty()).then(|| character.add_node(successor));
        inherited.extend(successor.map(|successor| (successor, Visibility::of(character, [id], &switches))));
        successors.insert(id, successor);
    }
    inherited.into_iter().for_each(|(node, visibility)| visibility.give_to(character, node, &switches));
    replace_links(character, &successors);
    holders.iter().zip(nodes).for_each(|(&holder, &node)| show_in(character, scene.scenes_of(node), holder));
    holders
}

fn move_mesh_to_new_node(character: &mut Character, node: NodeId) -> NodeId {
    let old = &mut character.nodes[node];
    let new = StoredNode {
        name: old.name.as_ref().map(|name| format!("{name}_skinned")),
        mesh: old.mesh.take(),
        skin: old.skin.take(),
        morph_weights: std::mem::take(&mut old.morph_weights),
        ..StoredNode::default()
    };
    let holder = character.add_node(new);
    for channel in character.animations.iter_mut().flat_map(|animation| &mut animation.channels) {
        let morphs = matches!(channel.drives, Driven::Property(Property::MorphWeights, _) | Driven::OneMorphWeight);
        if morphs && channel.node == Some(node) {
            channel.node = Some(holder);
        }
    }
    holder
}

/// Replaces or drops nodes wherever a parent, a scene or a skin's top lists them.
pub fn replace_links(character: &mut Character, successors: &HashMap<NodeId, Option<NodeId>>) {
    let lists = character.nodes.iter_mut().map(|node| &mut node.children).chain(&mut character.scenes);
    for links in lists.filter(|links| links.iter().any(|link| successors.contains_key(link))) {
        let mut seen = BTreeSet::new();
        let replaced = links.iter().filter_map(|link| successors.get(link).copied().unwrap_or(Some(*link)));
        *links = replaced.filter(|&node| seen.insert(node)).collect();
    }
    for top in character.skins.iter_mut().filter_map(|skin| skin.top.as_mut()) {
        *top = successors.get(top).copied().flatten().unwrap_or(*top);
    }
}

/// Takes nodes out of their parents and their scenes.
pub fn unlink(character: &mut Character, nodes: impl IntoIterator<Item = NodeId>) {
    replace_links(character, &nodes.into_iter().map(|node| (node, None)).collect());
}

pub fn show_in(character: &mut Character, scenes: &[usize], node: NodeId) {
    for &scene in scenes {
        character.scenes.get_mut(scene).into_iter().for_each(|roots| roots.push(node));
    }
}

/// The scenes that show a mesh.
pub fn scenes_with_meshes(scene: &Scene) -> Vec<usize> {
    let with_mesh = scene.ids().filter(|&node| scene.nodes[node].mesh.is_some());
    Vec::from_iter(with_mesh.flat_map(|node| scene.scenes_of(node)).copied().collect::<BTreeSet<_>>())
}

/// Hangs a node that has no parent from `parent`, or else from the top of `scenes`, with this matrix in the world.
pub fn attach(character: &mut Character, scene: &Scene, node: NodeId, world: &Mat4, place: Attachment) {
    let parent = place.parent.and_then(|parent| Some((parent, invert(&scene.nodes[parent].world)?)));
    character.nodes[node].placement = Placement::of_matrix(&parent.map_or(*world, |parent| parent.1 * world));
    match parent {
        Some((parent, _)) => character.nodes[parent].children.push(node),
        None => show_in(character, place.scenes, node),
    }
}

/// Where a node is to hang.
pub struct Attachment<'a> {
    pub parent: Option<NodeId>,
    /// For want of a parent that can hold it.
    pub scenes: &'a [usize],
}

/// Removes nodes that nothing links to. Only the last ones can go altogether, since none is ever renumbered.
pub fn vacate(character: &mut Character, nodes: &BTreeSet<NodeId>) {
    for &node in nodes.iter().rev() {
        character.nodes[node] = StoredNode::default();
        if node.index() + 1 == character.nodes.len() {
            character.nodes.pop();
        }
    }
}

/// Applies a similarity to whole trees of nodes. A root that `is_driven`, by a clip or as a joint, gets a new parent
/// to hold it.
pub fn move_trees(
    character: &mut Character,
    scene: &Scene,
    roots: &[NodeId],
    motion: &Mat4,
    is_driven: impl Fn(NodeId) -> bool,
) {
    let mut driven: BTreeMap<&[usize], BTreeSet<NodeId>> = BTreeMap::new();
    for &root in roots {
        if is_driven(root) {
            driven.entry(scene.scenes_of(root)).or_default().insert(root);
        } else {
            character.nodes[root].placement = Placement::of_matrix(&(motion * scene.nodes[root].local));
        }
    }
    for (scenes, children) in driven {
        unlink(character, children.iter().copied());
        let (children, placement) = (Vec::from_iter(children), Placement::of_matrix(motion));
        let parent = character.add_node(StoredNode { children, placement, ..StoredNode::named("Armature") });
        show_in(character, scenes, parent);
    }
}

/// Applies a similarity to all that any scene shows.
pub fn move_scenes(character: &mut Character, motion: &Mat4) {
    let scene = character.scene();
    let is_top = |&node: &NodeId| scene.nodes[node].parent.is_none() && !scene.scenes_of(node).is_empty();
    let roots: Vec<NodeId> = scene.ids().filter(is_top).collect();
    move_trees(character, &scene, &roots, motion, |root| scene.nodes[root].animated);
}
