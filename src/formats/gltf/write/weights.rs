//! Stores new weights, where it can in the place of the old ones.

use std::collections::HashMap;
use std::sync::Arc;

use gltf::json::accessor::ComponentType;
use serde_json::Value;

use super::meshes::source_of;
use super::recycle::Recycler;
use super::weight_attributes::{Attribute, encode};
use crate::formats::gltf::read::meshes::components_of;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::primitive::is_skin_attribute;
use crate::model::{Character, Influences, StoredMesh};
use crate::support::error::Checked;

/// The skin attributes of each of a mesh's primitives.
type MeshAttributes = Vec<Vec<Attribute>>;

pub fn write_weights(document: &mut Document, before: &Character, after: &Character) -> Checked<()> {
    let mut rewrites = Vec::new();
    for (index, mesh) in after.meshes.iter().enumerate() {
        if source_of(mesh, before).is_none() || mesh.primitives.iter().any(|primitive| primitive.influences.is_new()) {
            rewrites.extend(encode_mesh(document, index, mesh)?.map(|attributes| (index, attributes)));
        }
    }
    if !rewrites.is_empty() {
        replace_attributes(document, &rewrites);
    }
    Ok(())
}

/// `None` for a mesh without weights.
fn encode_mesh(document: &Document, index: usize, mesh: &StoredMesh) -> Checked<Option<MeshAttributes>> {
    let Some(format) = mesh.header.weight_format else { return Ok(None) };
    let all: Vec<Arc<Influences>> = mesh.primitives.iter().map(|own| own.influences.get()).collect::<Checked<_>>()?;
    let highest = all.iter().flat_map(|own| &own.sets).filter_map(|set| set.slots.as_flattened().iter().max()).max();
    let was_wide = components_of(document, index, "JOINTS_0").next() == Some(ComponentType::U16);
    let wide = was_wide || highest.is_some_and(|&slot| slot > u16::from(u8::MAX));
    let mut encoded: MeshAttributes = Vec::new();
    for (primitive, influences) in mesh.primitives.iter().zip(&all) {
        encoded.push(encoded.get(primitive.block).cloned().unwrap_or_else(|| encode(influences, wide, format)));
    }
    Ok(Some(encoded))
}

fn replace_attributes(document: &mut Document, rewrites: &[(usize, MeshAttributes)]) {
    let mut previous: HashMap<(usize, usize, String), usize> = HashMap::new();
    for &(mesh, _) in rewrites {
        for (index, primitive) in json::each_mut(&mut document.json["meshes"][mesh], "primitives").enumerate() {
            previous.extend(detach_skin_attributes(primitive).into_iter().map(|(name, at)| ((mesh, index, name), at)));
        }
    }
    let mut recycler = Recycler::new(document, previous.values().copied().collect());
    // Primitives that share positions and weights share the accessors too.
    let mut stored: HashMap<Option<usize>, Vec<(&Attribute, usize)>> = HashMap::new();
    for (mesh, primitives) in rewrites {
        for (index, attributes) in primitives.iter().enumerate() {
            let positions = json::index(&document.json["meshes"][mesh]["primitives"][index]["attributes"]["POSITION"]);
            let known = stored.entry(positions).or_default();
            for attribute in attributes {
                let accessor =
                    known.iter().find(|entry| entry.0 == attribute).map(|entry| entry.1).unwrap_or_else(|| {
                        let old = previous.get(&(*mesh, index, attribute.name.clone())).copied();
                        let accessor = recycler.store(document, attribute, old);
                        known.push((attribute, accessor));
                        accessor
                    });
                document.json["meshes"][mesh]["primitives"][index]["attributes"][&attribute.name] = accessor.into();
            }
        }
    }
    recycler.finish(document);
}

/// Removes the primitive's joints and weights, and returns the accessors that they had.
fn detach_skin_attributes(primitive: &mut Value) -> Vec<(String, usize)> {
    let detached = json::entries(&primitive["attributes"]).filter(|(name, _)| is_skin_attribute(name));
    let detached = detached.filter_map(|(name, accessor)| Some((name.clone(), json::index(accessor)?))).collect();
    if let Some(attributes) = primitive.get_mut("attributes").and_then(Value::as_object_mut) {
        attributes.retain(|name, _| !is_skin_attribute(name));
    }
    detached
}
