//! Joins the parts of a file into a character.

use std::sync::Arc;

use serde_json::Value;

use super::animations::read_animations;
use super::corrections::read_correction_record;
use super::drivers::{has_drivers, read_drivers};
use super::materials::read_materials;
use super::meshes::read_meshes;
use super::nodes::{read_nodes, read_scenes, refuse_cycles};
use super::skins::read_skins;
use super::vrm::{humanoid_bones, read_avatar, read_springs};
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Character, Data};
use crate::support::error::Checked;

/// How the names begin of the extensions that are known to hold no node's number.
const WITHOUT_NODE_LINKS: [&str; 9] = [
    "KHR_material",
    "KHR_texture",
    "EXT_texture",
    "KHR_lights",
    "KHR_draco",
    "KHR_mesh",
    "EXT_mesh",
    "KHR_xmp",
    "GODOT_",
];

/// Faults in the hierarchy are found now, and those in the bulk data once that is used.
pub fn read_character(document: &Arc<Document>) -> Checked<Character> {
    let mut nodes = read_nodes(document)?;
    for (node, bone) in humanoid_bones(document) {
        nodes.get_mut(node).into_iter().for_each(|node| node.humanoid = Some(bone.clone()));
    }
    refuse_cycles(&nodes)?;
    let mut extensions = json::list(&document.json, "extensionsUsed").iter().filter_map(Value::as_str);
    let (for_materials, record) = (document.clone(), read_correction_record(document));
    let mut character = Character {
        name: String::new(),
        scenes: read_scenes(document, nodes.len()),
        default_scene: json::index(&document.json["scene"]).unwrap_or(0),
        skins: read_skins(document, &nodes)?,
        meshes: read_meshes(document),
        materials: Data::in_file(move || Ok(read_materials(&for_materials))),
        animations: read_animations(document, nodes.len()),
        stored_drivers: Data::in_file(|| Ok(Default::default())),
        correction_record: Data::in_file(move || record.clone()),
        springs: read_springs(document, &nodes),
        avatar: read_avatar(document, &nodes),
        has_hidden_links: extensions.any(|name| !WITHOUT_NODE_LINKS.iter().any(|start| name.starts_with(start))),
        nodes,
    };
    if has_drivers(document) {
        let drivers = read_drivers(document, &character.scene());
        character.stored_drivers = Data::in_file(move || drivers.clone());
    }
    Ok(character)
}
