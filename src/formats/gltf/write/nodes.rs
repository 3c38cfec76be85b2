//! Nodes, and the scenes that list them.

use serde_json::{Value, json};

use crate::formats::gltf::storage::claims::declare;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Character, NodeId, StoredNode};

const VISIBILITY: &str = "KHR_node_visibility";

pub fn write_nodes(document: &mut Document, before: &Character, after: &Character) {
    if after.nodes != before.nodes {
        let (objects, blank) = (json::list_mut(&mut document.json, "nodes"), StoredNode::default());
        objects.resize(after.nodes.len(), json!({}));
        for (index, (object, new)) in objects.iter_mut().zip(&after.nodes).enumerate() {
            let old = before.nodes.get(index).filter(|_| new.is_original).unwrap_or_else(|| {
                *object = json!({});
                &blank
            });
            write_node(object, old, new);
        }
        if after.nodes.iter().any(|node| node.is_visible.is_some()) {
            declare(&mut document.json, VISIBILITY);
        }
    }
    for (index, roots) in
        after.scenes.iter().enumerate().filter(|(index, roots)| before.scenes.get(*index) != Some(roots))
    {
        let scenes = json::list_mut(&mut document.json, "scenes");
        scenes.resize(scenes.len().max(index + 1), json!({}));
        json::set(&mut scenes[index], "nodes", numbers(roots));
    }
}

/// Null for none, since glTF allows no empty list.
pub fn numbers(nodes: &[NodeId]) -> Value {
    if nodes.is_empty() { Value::Null } else { nodes.iter().map(|node| node.index()).collect() }
}

fn write_node(object: &mut Value, old: &StoredNode, new: &StoredNode) {
    let mut update = |key: &str, field: &dyn Fn(&StoredNode) -> Value| {
        if field(old) != field(new) {
            json::set(object, key, field(new));
        }
    };
    if old == new {
        return;
    }
    update("name", &|node| json!(node.name));
    update("children", &|node| numbers(&node.children));
    update("matrix", &|node| json!(node.placement.matrix));
    update("translation", &|node| json!(node.placement.translation));
    update("rotation", &|node| json!(node.placement.rotation));
    update("scale", &|node| json!(node.placement.scale));
    update("mesh", &|node| json!(node.mesh));
    update("skin", &|node| json!(node.skin));
    update("weights", &|node| json!((!node.morph_weights.is_empty()).then_some(&node.morph_weights)));
    update("extras", &|node| node.properties.clone());
    if let Some(is_visible) = new.is_visible.filter(|_| new.is_visible != old.is_visible) {
        json::set(json::child_mut(json::child_mut(object, "extensions"), VISIBILITY), "visible", is_visible.into());
    }
}
