//! The nodes, checked to be a forest, and the scenes that show them.

use serde::Deserialize;
use serde_json::Value;

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::json::damaged;
use crate::model::{NodeId, Placement, StoredNode};
use crate::support::error::Checked;
use crate::support::limits;

#[derive(Deserialize)]
struct Fields {
    #[serde(default)]
    children: Vec<u32>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    mesh: Option<usize>,
    skin: Option<usize>,
}

pub fn read_nodes(document: &Document) -> Checked<Vec<StoredNode>> {
    let count = limits::check("nodes", "nodes", json::list(&document.json, "nodes").len() as u64, limits::NODES)?;
    let mut nodes = (0..count).map(|index| read_node(document, index, count)).collect::<Checked<Vec<_>>>()?;
    check_parents(&mut nodes)?;
    Ok(nodes)
}

/// The nodes that each scene lists.
pub fn read_scenes(document: &Document, node_count: usize) -> Vec<Vec<NodeId>> {
    json::list(&document.json, "scenes").iter().map(|scene| links(scene, "nodes", node_count)).collect()
}

/// The nodes in a list, but for those that the file does not have.
fn links(object: &Value, key: &str, node_count: usize) -> Vec<NodeId> {
    json::list(object, key).iter().filter_map(json::index).filter(|&node| node < node_count).map(NodeId::new).collect()
}

fn read_node(document: &Document, index: usize, count: usize) -> Checked<StoredNode> {
    const KEYS: &[&str] = &["children", "matrix", "translation", "rotation", "scale", "mesh", "skin"];
    let (object, place) = (&document.json["nodes"][index], format!("nodes[{index}]"));
    let Fields { children, matrix, translation, rotation, scale, mesh, skin } = json::typed(object, KEYS, &place)?;
    let placement = Placement { matrix, translation, rotation, scale };
    if !placement.resolve().1.iter().all(|x| x.is_finite()) {
        return Err(damaged(place, "its transform is not finite"));
    }
    for (kind, at) in [("meshes", mesh), ("skins", skin)] {
        at.map(|at| json::item(&document.json, kind, at, &place)).transpose()?;
    }
    let extensions = &object["extensions"];
    let extension = |name: &str| Some(&extensions[name]).filter(|extension| extension.is_object());
    Ok(StoredNode {
        is_original: true,
        name: json::name(object),
        placement,
        children: children.into_iter().map(NodeId).collect(),
        mesh,
        skin,
        morph_weights: json::list(object, "weights").iter().map(|weight| weight.as_f64().unwrap_or(0.0)).collect(),
        properties: object["extras"].clone(),
        is_visible: extension("KHR_node_visibility").map(|switch| switch["visible"] != false),
        coarser_levels: extension("MSFT_lod").map(|levels| links(levels, "ids", count)),
        humanoid: None,
        is_constrained: extension("VRMC_node_constraint").is_some(),
        has_camera_or_light: !object["camera"].is_null() || !extensions["KHR_lights_punctual"].is_null(),
        gpu_instanced: !extensions["EXT_mesh_gpu_instancing"].is_null(),
    })
}

/// A child that one parent lists twice is kept once.
fn check_parents(nodes: &mut [StoredNode]) -> Checked<()> {
    let count = nodes.len();
    let mut parents: Vec<Option<usize>> = vec![None; count];
    for (parent, node) in nodes.iter_mut().enumerate() {
        let fault = |cause: String| damaged(format!("nodes[{parent}].children"), cause);
        for child in std::mem::take(&mut node.children) {
            let known = parents
                .get_mut(child.index())
                .ok_or_else(|| fault(format!("it lists nodes[{child}], and the file has {count} nodes")))?;
            match known.replace(parent) {
                None => node.children.push(child),
                Some(first) if first == parent => {}
                Some(first) => return Err(fault(format!("nodes[{child}] already has the parent nodes[{first}]"))),
            }
        }
    }
    Ok(())
}

/// What no root leads to hangs from a cycle; climbing far enough ends on it.
pub fn refuse_cycles(nodes: &[StoredNode]) -> Checked<()> {
    let mut parents: Vec<Option<usize>> = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        node.children.iter().for_each(|&child| parents[child] = Some(parent));
    }
    let mut pending: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
    while let Some(node) = pending.pop() {
        parents[node] = None;
        pending.extend(nodes[node].children.iter().map(|child| child.index()));
    }
    let Some(unreached) = parents.iter().position(Option::is_some) else { return Ok(()) };
    let on_cycle = (0..nodes.len()).fold(unreached, |node, _| parents[node].unwrap_or(node));
    Err(damaged(format!("nodes[{on_cycle}]"), "it is its own ancestor: the nodes form a cycle"))
}
