//! Meshes, with their faces and the attributes of their vertices.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::decompress::expand_draco;
use super::morphs::{arrange_morphs, follow_in_expressions};
use crate::formats::gltf::codecs::draco;
use crate::formats::gltf::storage::buffers::VERTEX_TARGET;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::primitive::{POINTS, TRIANGLES, is_skin_attribute};
use crate::model::{Character, Data, Primitive, StoredMesh};
use crate::support::error::Checked;

/// The mesh that it was read as, unless it is to be written from nothing.
pub fn source_of<'a>(mesh: &StoredMesh, before: &'a Character) -> Option<&'a StoredMesh> {
    before.meshes.get(mesh.origin?)
}

/// Lists the meshes, and takes out of each what is to be written anew, but for its weights, which are replaced in
/// place. Returns whether anything was let go.
pub fn arrange_meshes(document: &mut Document, before: &Character, after: &Character) -> Checked<bool> {
    for mesh in after.meshes.iter().skip(before.meshes.len()) {
        let object = match mesh.origin.filter(|&origin| origin < before.meshes.len()) {
            Some(origin) => document.json["meshes"][origin].clone(),
            None => {
                json!({"name": mesh.header.name, "primitives": vec![json!({"attributes": {}}); mesh.primitives.len()]})
            }
        };
        json::push(&mut document.json, "meshes", object);
        if mesh.header.name.is_none() {
            json::each_mut(&mut document.json, "meshes").last().map(|object| json::remove(object, "name"));
        }
    }
    let mut has_freed = false;
    for (index, mesh) in after.meshes.iter().enumerate() {
        let source = source_of(mesh, before);
        for (place, primitive) in mesh.primitives.iter().enumerate().filter(|_| source.is_some()) {
            // Draco keeps faces and attributes in one stream, so changing one means storing all of them plainly.
            let changes_stream =
                primitive.positions.is_new() || primitive.influences.is_new() || primitive.colours.is_new();
            if changes_stream
                && document.json["meshes"][index]["primitives"][place]["extensions"].get(draco::NAME).is_some()
            {
                expand_draco(document, index, place)?;
                has_freed = true;
            }
            has_freed |= detach_attributes(&mut document.json["meshes"][index]["primitives"][place], primitive)?;
        }
        has_freed |= arrange_morphs(&mut document.json["meshes"][index], index, source, mesh)?;
    }
    follow_in_expressions(&mut document.json, before, after);
    Ok(has_freed)
}

fn detach_attributes(object: &mut Value, primitive: &Primitive) -> Checked<bool> {
    // Weights are replaced in place, unless there are none any more, or they need more room.
    let loses_weights = primitive.influences.is_new()
        && (primitive.influences.get()?.sets.is_empty() || !primitive.copied_vertices.is_empty());
    let goes = |name: &str| match name {
        "POSITION" => primitive.positions.is_new(),
        "NORMAL" => primitive.normals.is_new(),
        "TANGENT" => primitive.tangents.is_new(),
        "COLOR_0" => primitive.colours.is_new(),
        _ => match name.strip_prefix("TEXCOORD_").and_then(|set| primitive.uv_sets.get(set.parse::<usize>().ok()?)) {
            Some(uvs) => uvs.is_new(),
            None => loses_weights && is_skin_attribute(name),
        },
    };
    let mut has_freed = false;
    if let Some(attributes) = object.get_mut("attributes").and_then(Value::as_object_mut) {
        has_freed = attributes.keys().any(|name| goes(name));
        attributes.retain(|name, _| !goes(name));
    }
    Ok(has_freed | (primitive.faces.is_new() && json::remove(object, "indices").is_some()))
}

pub fn write_vertices(document: &mut Document, before: &Character, after: &Character) -> Checked<()> {
    for (index, mesh) in after.meshes.iter().enumerate() {
        let source = source_of(mesh, before);
        let mut writer = AttributeWriter { document, writes_all: source.is_none(), written: HashMap::new() };
        for (place, primitive) in mesh.primitives.iter().enumerate() {
            let mut object = writer.document.json["meshes"][index]["primitives"][place].take();
            writer.write(&mut object, primitive)?;
            if primitive.material != source.and_then(|source| source.primitives[place].material) {
                json::set(&mut object, "material", json!(primitive.material));
                json::remove_extension(&mut object, "KHR_materials_variants");
            }
            writer.document.json["meshes"][index]["primitives"][place] = object;
        }
    }
    Ok(())
}

/// Writes the primitives of one mesh.
struct AttributeWriter<'a> {
    document: &'a mut Document,
    writes_all: bool,
    /// By block and attribute, so that primitives that shared their vertices go on sharing them.
    written: HashMap<(usize, String), (blake3::Hash, usize)>,
}

impl AttributeWriter<'_> {
    fn write(&mut self, object: &mut Value, primitive: &Primitive) -> Checked<()> {
        self.attribute(object, primitive.block, "POSITION", &primitive.positions)?;
        self.attribute(object, primitive.block, "NORMAL", &primitive.normals)?;
        self.attribute(object, primitive.block, "TANGENT", &primitive.tangents)?;
        for (set, uvs) in primitive.uv_sets.iter().enumerate() {
            self.attribute(object, primitive.block, &format!("TEXCOORD_{set}"), uvs)?;
        }
        self.attribute(object, primitive.block, "COLOR_0", &primitive.colours)?;
        if self.writes_all || primitive.faces.is_new() {
            let faces = primitive.faces.get()?;
            if !faces.triangles.is_empty() {
                object["indices"] = self.document.push_indices(faces.triangles.as_flattened()).into();
                object.get_mut("mode").into_iter().for_each(|mode| *mode = TRIANGLES.into());
            } else if !faces.points_and_lines.is_empty() {
                object["indices"] = self.document.push_indices(&faces.points_and_lines).into();
                object["mode"] = POINTS.into();
            }
        }
        Ok(())
    }

    fn attribute<const N: usize>(
        &mut self,
        object: &mut Value,
        block: usize,
        name: &str,
        data: &Data<Vec<[f32; N]>>,
    ) -> Checked<()> {
        if !self.writes_all && !data.is_new() {
            return Ok(());
        }
        let values = data.get()?;
        if values.is_empty() {
            return Ok(());
        }
        let (key, content) = ((block, name.to_owned()), blake3::hash(bytemuck::cast_slice(values.as_flattened())));
        let accessor = match self.written.get(&key) {
            Some(&(known, accessor)) if known == content => accessor,
            _ if name == "POSITION" => self.document.push_bounded_floats(&values, Some(VERTEX_TARGET)),
            _ => self.document.push_floats(&values, Some(VERTEX_TARGET)),
        };
        self.written.insert(key, (content, accessor));
        object["attributes"][name] = accessor.into();
        Ok(())
    }
}
