//! Lengthens the attributes that only the file knows, such as a second colour, where a primitive has gained vertices.

use serde_json::Value;

use crate::formats::gltf::storage::buffers::VERTEX_TARGET;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::elements::Shape;
use crate::formats::gltf::storage::json::{self, damaged};
use crate::model::Character;
use crate::support::error::Checked;

/// To be called when the attributes that the character holds are detached, and not yet written.
pub fn lengthen_foreign_attributes(document: &mut Document, character: &Character) -> Checked<()> {
    for (index, mesh) in character.meshes.iter().enumerate() {
        for (place, primitive) in mesh.primitives.iter().enumerate().filter(|own| !own.1.copied_vertices.is_empty()) {
            let mut object = document.json["meshes"][index]["primitives"][place].take();
            let (copied, place_name) = (&primitive.copied_vertices, format!("meshes[{index}].primitives[{place}]"));
            lengthen(document, &mut object["attributes"], copied, &place_name)?;
            for target in json::each_mut(&mut object, "targets") {
                lengthen(document, target, copied, &place_name)?;
            }
            document.json["meshes"][index]["primitives"][place] = object;
        }
    }
    Ok(())
}

fn lengthen(document: &mut Document, attributes: &mut Value, copied: &[u32], place: &str) -> Checked<()> {
    for (name, accessor) in attributes.as_object_mut().into_iter().flatten() {
        let Some(index) = json::index(accessor) else { continue };
        let elements = document.accessor(index, place)?;
        let mut rows: Vec<&[u8]> = elements.raw().collect();
        for &vertex in copied {
            let row = rows.get(vertex as usize).copied();
            rows.push(row.ok_or_else(|| damaged(place, format!("its {name} has fewer elements than its POSITION")))?);
        }
        let shape = Shape { count: rows.len(), ..elements.shape };
        *accessor = document.push_accessor(shape, rows.concat(), Some(VERTEX_TARGET)).into();
    }
    Ok(())
}
