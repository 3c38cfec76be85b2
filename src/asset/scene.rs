//! The node graph, checked to be a forest. Nothing here recurses, so depth is no limit.

use nalgebra::{Quaternion, UnitQuaternion};
use serde_json::Value;

use super::{Asset, json, limits};
use crate::error::{Checked, Fault};
use crate::geometry::{Mat4, Transform, Vec3};

/// The animated properties that move a node.
pub(super) const MOVES: [&str; 3] = ["translation", "rotation", "scale"];

pub struct Node {
    /// The node's name, or `node_7` for want of one.
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The top of the node's tree.
    pub root: usize,
    pub depth: usize,
    pub transform: Transform,
    pub local: Mat4,
    pub world: Mat4,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub has_camera_or_light: bool,
    pub gpu_instanced: bool,
    /// Whether an animation moves, turns or scales it.
    pub animated: bool,
}

pub struct Scene {
    pub nodes: Vec<Node>,
    /// Depth first: each node is followed by all its descendants.
    pub order: Vec<usize>,
    /// For each root node, the scenes that show it.
    scenes_of_root: Vec<Vec<usize>>,
}

impl Scene {
    pub fn read(asset: &Asset) -> Checked<Self> {
        let objects = json::list(&asset.json, "nodes");
        limits::check("nodes", "nodes", objects.len() as u64, limits::NODES)?;
        let mut nodes =
            objects.iter().enumerate().map(|(i, object)| read_node(asset, i, object)).collect::<Checked<Vec<_>>>()?;
        link_parents(&mut nodes)?;
        let order = place_nodes(&mut nodes)?;
        for channel in
            json::list(&asset.json, "animations").iter().flat_map(|animation| json::list(animation, "channels"))
        {
            if let Some(node) = channel_target(channel)
                .filter(|(_, path)| MOVES.contains(path))
                .and_then(|(node, _)| nodes.get_mut(node))
            {
                node.animated = true;
            }
        }
        let scenes = json::list(&asset.json, "scenes");
        // Without scenes, viewers show every node.
        let mut scenes_of_root = vec![if scenes.is_empty() { vec![0] } else { Vec::new() }; nodes.len()];
        for (s, scene) in scenes.iter().enumerate() {
            for node in json::list(scene, "nodes").iter().filter_map(|entry| nodes.get(json::index(entry)?)) {
                if scenes_of_root[node.root].last() != Some(&s) {
                    scenes_of_root[node.root].push(s);
                }
            }
        }
        Ok(Self { nodes, order, scenes_of_root })
    }

    pub fn scenes_of(&self, node: usize) -> &[usize] {
        &self.scenes_of_root[self.nodes[node].root]
    }

    /// The node's parent, its parent, and so on.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |&above| self.nodes[above].parent)
    }

    /// For each node, the nearest one strictly above it that is `wanted`.
    pub fn nearest_above(&self, wanted: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut above = vec![None; self.nodes.len()];
        for &node in &self.order {
            above[node] =
                self.nodes[node].parent.and_then(|parent| if wanted(parent) { Some(parent) } else { above[parent] });
        }
        above
    }
}

/// The node and property that an animation channel drives, by `KHR_animation_pointer` too.
pub(super) fn channel_target(channel: &Value) -> Option<(usize, &str)> {
    let target = &channel["target"];
    if let Some(pointer) = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str() {
        let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
        return Some((node.parse().ok()?, path));
    }
    Some((json::index(&target["node"])?, target["path"].as_str()?))
}

/// Points an animation channel at the same property of another node.
pub(super) fn retarget_channel(channel: &mut Value, node: usize) {
    let Some((_, path)) = channel_target(channel) else { return };
    let pointer = format!("/nodes/{node}/{path}");
    match channel.pointer_mut("/target/extensions/KHR_animation_pointer/pointer") {
        Some(slot) if slot.is_string() => *slot = pointer.into(),
        _ => channel["target"]["node"] = node.into(),
    }
}

fn read_node(asset: &Asset, index: usize, object: &Value) -> Checked<Node> {
    const KEYS: &[&str] = &["children", "matrix", "translation", "rotation", "scale", "mesh", "skin"];
    let place = format!("nodes[{index}]");
    let node: gltf::json::Node = json::typed(object, KEYS, &place)?;
    let vector = |values: [f32; 3]| Vec3::from(values.map(f64::from));
    let [x, y, z, w] = node.rotation.map_or([0.0, 0.0, 0.0, 1.0], |rotation| rotation.0.map(f64::from));
    let mut transform = Transform {
        translation: vector(node.translation.unwrap_or([0.0; 3])),
        rotation: UnitQuaternion::try_new(Quaternion::new(w, x, y, z), 0.0).unwrap_or_default(),
        scale: vector(node.scale.unwrap_or([1.0; 3])),
    };
    let local =
        node.matrix.map_or_else(|| transform.matrix(), |values| Mat4::from_column_slice(&values.map(f64::from)));
    if !local.iter().all(|x| x.is_finite()) {
        return Err(Fault::damaged(place, "its transform is not finite"));
    }
    if node.matrix.is_some() {
        transform = Transform::from_matrix(&local);
    }
    let (mesh, skin) = (node.mesh.map(|mesh| mesh.value()), node.skin.map(|skin| skin.value()));
    for (kind, at) in [("meshes", mesh), ("skins", skin)] {
        at.map(|at| json::item(&asset.json, kind, at, &place)).transpose()?;
    }
    let extensions = &object["extensions"];
    Ok(Node {
        name: object["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map_or_else(|| format!("node_{index}"), str::to_owned),
        parent: None,
        children: node.children.iter().flatten().map(|child| child.value()).collect(),
        root: index,
        depth: 0,
        transform,
        local,
        world: local,
        mesh,
        skin,
        has_camera_or_light: !object["camera"].is_null() || !extensions["KHR_lights_punctual"].is_null(),
        gpu_instanced: !extensions["EXT_mesh_gpu_instancing"].is_null(),
        animated: false,
    })
}

fn link_parents(nodes: &mut [Node]) -> Checked<()> {
    for parent in 0..nodes.len() {
        let place = || format!("nodes[{parent}].children");
        let mut children = Vec::new();
        for child in std::mem::take(&mut nodes[parent].children) {
            let count = nodes.len();
            let node = nodes.get_mut(child).ok_or_else(|| {
                Fault::damaged(place(), format!("it lists nodes[{child}], and the file has {count} nodes"))
            })?;
            match node.parent.replace(parent) {
                None => children.push(child),
                Some(first) if first == parent => {}
                Some(first) => {
                    return Err(Fault::damaged(
                        place(),
                        format!("nodes[{child}] already has the parent nodes[{first}]"),
                    ));
                }
            }
        }
        nodes[parent].children = children;
    }
    Ok(())
}

/// Fills in roots, depths and world matrices, and returns the depth-first order.
fn place_nodes(nodes: &mut [Node]) -> Checked<Vec<usize>> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&i| nodes[i].parent.is_none()).collect();
    while let Some(i) = pending.pop() {
        if let Some(parent) = nodes[i].parent {
            (nodes[i].root, nodes[i].depth) = (nodes[parent].root, nodes[parent].depth + 1);
            nodes[i].world = nodes[parent].world * nodes[i].local;
        }
        order.push(i);
        pending.extend(nodes[i].children.iter().rev());
    }
    // What no root leads to hangs from a cycle; climbing far enough ends on it.
    if let Some(stray) = nodes.iter().position(|node| node.parent.is_some() && node.depth == 0) {
        let on_cycle = (0..nodes.len()).fold(stray, |node, _| nodes[node].parent.unwrap_or(node));
        return Err(Fault::damaged(format!("nodes[{on_cycle}]"), "it is its own ancestor: the nodes form a cycle"));
    }
    Ok(order)
}
