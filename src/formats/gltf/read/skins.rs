//! Skins: their joints and inverse bind matrices.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::json::damaged;
use crate::math::Mat4;
use crate::model::{Data, NodeId, StoredNode, StoredSkin, affine};
use crate::support::error::Checked;

pub fn read_skins(document: &Arc<Document>, nodes: &[StoredNode]) -> Checked<Vec<StoredSkin>> {
    let in_use: HashSet<usize> = nodes.iter().filter_map(|node| node.skin).collect();
    let read = |(skin, object): (usize, &Value)| {
        // An empty skin that nothing uses says nothing about the skeleton.
        let is_void = !in_use.contains(&skin) && json::list(object, "joints").is_empty();
        let joints = if is_void { Vec::new() } else { skin_joints(document, skin)? };
        let (source, count) = (document.clone(), joints.len());
        let has_matrices = !object["inverseBindMatrices"].is_null();
        Ok(StoredSkin {
            origin: Some(skin),
            name: json::name(object),
            properties: object["extras"].clone(),
            joints,
            top: json::index(&object["skeleton"]).filter(|&top| top < nodes.len()).map(NodeId::new),
            matrices: has_matrices.then(|| Data::in_file(move || inverse_binds(&source, skin, count))),
        })
    };
    json::list(&document.json, "skins").iter().enumerate().map(read).collect()
}

fn skin_joints(document: &Document, skin: usize) -> Checked<Vec<NodeId>> {
    let place = format!("skins[{skin}]");
    let parsed: gltf::json::Skin = json::typed(&document.json["skins"][skin], &["joints"], &place)?;
    let place = format!("{place}.joints");
    if parsed.joints.is_empty() {
        return Err(damaged(place, "the skin has no joints"));
    }
    let node = |joint: usize| json::item(&document.json, "nodes", joint, &place).map(|_| NodeId::new(joint));
    parsed.joints.iter().map(|joint| node(joint.value())).collect()
}

/// One matrix for each of the skin's `count` joints.
fn inverse_binds(document: &Document, skin: usize, count: usize) -> Checked<Vec<Mat4>> {
    let place = format!("skins[{skin}].inverseBindMatrices");
    let field = &document.json["skins"][skin]["inverseBindMatrices"];
    let index = json::index(field).ok_or_else(|| damaged(&place, "it is not an index"))?;
    let stored = document.accessor(index, &place)?.vectors::<16>()?;
    if stored.len() < count {
        let cause = format!("it has {} matrices for the {count} joints of skins[{skin}]", stored.len());
        return Err(damaged(format!("accessors[{index}]"), cause));
    }
    Ok(stored[..count].iter().map(|values| affine(Mat4::from_column_slice(&values.map(f64::from)))).collect())
}
