//! Takes the skeletons out of a character, so that a new one can be fitted, and keeps what hung from them.

use std::collections::{BTreeMap, BTreeSet};

use super::hierarchy::{Attachment, attach, lift_to_root, unlink, vacate};
use super::tracks::drop_channels;
use crate::math::{Mat4, Vec3, apply, invert};
use crate::model::{Animation, Channel, Character, Driven, Instance, Layout, NodeId, Placement, Rig, Scene};

/// How exporters end the names of the empties that only mark where a bone ends.
const END_MARKER_SUFFIXES: [&str; 4] = ["end", "tip", "nub", "endsite"];

/// What became of the parts that depended on the skeletons.
#[derive(Default)]
pub struct Unrigged {
    /// Sockets, cameras and lights. Each is at the top of its scenes now, where it stood beside the bind pose.
    pub attachments: Vec<Loose>,
    /// The nodes of the meshes that were skinned. They still have their weights, which tell their format.
    pub unskinned: Vec<NodeId>,
    /// Animations that had nothing left to show.
    pub removed_clips: Vec<String>,
    /// Animations that keep their other tracks, such as those of a face's morph targets.
    pub cut_clips: Vec<String>,
}

/// A node that hung from a joint.
pub struct Loose {
    pub node: NodeId,
    /// A point on the joint's bone, in the node's own space.
    pub anchor: Vec3,
    /// Whether the joint carried most of the skeleton, as a root or the hips do.
    pub was_on_trunk: bool,
}

/// Leaves each rig's meshes in its bind pose, moved by `motion_of` it. Removes the skins, the joints and what animates
/// those. Other nodes keep their numbers.
pub fn remove_skeletons(character: &mut Character, layout: &Layout, motion_of: impl Fn(&Rig) -> Mat4) -> Unrigged {
    let motions: Vec<Mat4> = layout.rigs.iter().map(motion_of).collect();
    let mut unrigged = Unrigged { unskinned: free_meshes(character, layout, &motions), ..Unrigged::default() };
    character.nodes.iter_mut().for_each(|node| node.skin = None);
    character.skins.clear();

    let scene = character.scene();
    let joints = layout
        .rigs
        .iter()
        .enumerate()
        .flat_map(|(index, rig)| rig.skeleton.nodes().enumerate().map(move |(joint, node)| (node, (index, joint))));
    let joints: BTreeMap<NodeId, (usize, usize)> = joints.collect();
    let joint_above = scene.nearest_above(|node| joints.contains_key(&node));
    let (skeletal, removed) = sort_nodes(character, &scene, &joints.keys().copied().collect());
    let is_loose = |id: &NodeId| {
        let was_held =
            skeletal.contains(id) || scene.nodes[*id].parent.is_some_and(|parent| skeletal.contains(&parent));
        was_held && !removed.contains(id)
    };
    let loose: Vec<NodeId> = scene.ids().filter(is_loose).collect();
    unlink(character, removed.iter().chain(&loose).copied());
    for &node in &loose {
        let Some(&(rig, joint)) = joints.get(&node).or(joint_above[node].map(|above| &joints[&above])) else {
            continue;
        };
        let (skeleton, motion) = (&layout.rigs[rig].skeleton, motions[rig]);
        let unposed = invert(&scene.nodes[skeleton.node(joint)].world).unwrap_or_else(Mat4::identity);
        let world = motion * skeleton.joints[joint].bind * unposed * scene.nodes[node].world;
        attach(character, &scene, node, &world, Attachment { parent: None, scenes: scene.scenes_of(node) });
        let anchor = apply(&(invert(&world).unwrap_or_default() * motion), &point_on_bone(&layout.rigs[rig], joint));
        unrigged.attachments.push(Loose {
            node,
            anchor,
            was_on_trunk: 2 * skeleton.subtree(joint).len() > skeleton.len(),
        });
    }
    settle_animations(character, &removed, &loose.into_iter().collect(), &mut unrigged);
    vacate(character, &removed);
    unrigged
}

/// Puts skinned meshes and props at the top of their scenes, and returns the nodes of the skinned ones.
fn free_meshes(character: &mut Character, layout: &Layout, motions: &[Mat4]) -> Vec<NodeId> {
    let all =
        layout.rigs.iter().zip(motions).flat_map(|(rig, motion)| rig.instances.iter().zip(std::iter::repeat(motion)));
    let attached: Vec<(&Instance, &Mat4)> = all.filter(|(own, _)| own.skin.is_some() || own.holder.is_some()).collect();
    let holders = lift_to_root(character, layout, &attached.iter().map(|(own, _)| own.node).collect::<Vec<_>>());
    for (&node, (instance, motion)) in holders.iter().zip(&attached) {
        let to_world = *motion * instance.to_world;
        if !to_world.is_identity(1e-6) {
            character.nodes[node].placement = Placement::of_matrix(&to_world);
        }
    }
    holders.into_iter().zip(attached).filter(|(_, (own, _))| own.skin.is_some()).map(|entry| entry.0).collect()
}

/// The joints with the nodes between them; and the nodes that go: those, the end markers, and the empties above them
/// that hold nothing else.
fn sort_nodes(character: &Character, scene: &Scene, joints: &BTreeSet<NodeId>) -> (BTreeSet<NodeId>, BTreeSet<NodeId>) {
    let joint_above = scene.nearest_above(|node| joints.contains(&node));
    let (mut skeletal, mut removed) = (BTreeSet::new(), BTreeSet::new());
    for &id in scene.order.iter().rev() {
        let (node, is_held) = (&scene.nodes[id], joint_above[id].is_some());
        if joints.contains(&id) || is_held && node.children.iter().any(|child| skeletal.contains(child)) {
            skeletal.insert(id);
        }
        let is_plain = character.nodes[id].properties.is_null();
        let is_marker = is_held && node.children.is_empty() && (node.is_nameless || is_end_marker(&node.name));
        let is_emptied = !node.children.is_empty() && node.children.iter().all(|child| removed.contains(child));
        if node.is_empty() && (skeletal.contains(&id) || is_plain && is_marker || is_emptied && (is_plain || !is_held))
        {
            removed.insert(id);
        }
    }
    (skeletal, removed)
}

fn is_end_marker(name: &str) -> bool {
    // Converters number nodes, as in `Head_end_042`.
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    END_MARKER_SUFFIXES.iter().any(|suffix| letters.to_ascii_lowercase().ends_with(suffix))
}

/// Halfway to the joint's children. A last joint's bone is taken to go on as its parent's does.
fn point_on_bone(rig: &Rig, joint: usize) -> Vec3 {
    let (skeleton, position) = (&rig.skeleton, |joint: usize| rig.skeleton.joints[joint].position());
    match skeleton.children(joint) {
        [] => skeleton.parent(joint).map_or(position(joint), |parent| position(parent).lerp(&position(joint), 1.2)),
        children => position(joint)
            .lerp(&(children.iter().map(|&child| position(child)).sum::<Vec3>() / children.len() as f64), 0.5),
    }
}

/// Drops the channels of the `removed` nodes and those that moved the `loose` ones, and the animations in which
/// nothing changes any more.
fn settle_animations(
    character: &mut Character,
    removed: &BTreeSet<NodeId>,
    loose: &BTreeSet<NodeId>,
    unrigged: &mut Unrigged,
) {
    let is_lost = |channel: &Channel| {
        channel.node.is_some_and(|node| removed.contains(&node))
            || channel.moved_node().is_some_and(|node| loose.contains(&node))
    };
    let shows_something = |animation: &Animation| {
        animation.channels.iter().filter(|channel| !is_lost(channel)).any(|channel| match &channel.drives {
            Driven::Property(_, keys) => !keys.get().is_ok_and(|track| track.is_still()),
            _ => true,
        })
    };
    let mut is_dead = vec![false; character.animations.len()];
    for (place, animation) in
        character.animations.iter().enumerate().filter(|(_, own)| own.channels.iter().any(is_lost))
    {
        is_dead[place] = !shows_something(animation);
        if is_dead[place] { &mut unrigged.removed_clips } else { &mut unrigged.cut_clips }.push(animation.title(place));
    }
    drop_channels(character, |place, channel| is_dead[place] || is_lost(channel));
}

/// Takes the weights off those of the meshes that no skinned node shows, and returns the nodes of those.
pub fn strip_unused_weights(character: &mut Character, unskinned: &[NodeId]) -> Vec<NodeId> {
    let skinned: BTreeSet<usize> = character.nodes.iter().filter_map(|node| node.skin.and(node.mesh)).collect();
    let is_static = |node: &NodeId| character.nodes[*node].mesh.is_some_and(|mesh| !skinned.contains(&mesh));
    let left: Vec<NodeId> = unskinned.iter().copied().filter(is_static).collect();
    for mesh in left.iter().filter_map(|&node| character.nodes[node].mesh) {
        character.meshes[mesh].remove_influences();
    }
    left
}
