//! Stores geometry as plain glTF 2.0: without Draco, meshopt or quantization.

use std::collections::HashMap;

use gltf::json::accessor::ComponentType;
use serde_json::Value;

use super::recycle::Recycler;
use crate::formats::gltf::codecs::{draco, meshopt};
use crate::formats::gltf::storage::buffers::VERTEX_TARGET;
use crate::formats::gltf::storage::claims::withdraw;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::elements::Shape;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::primitive::{PrimitiveReader, TRIANGLES};
use crate::math::{Vec3, to_f32, to_f64};
use crate::support::error::Checked;

const QUANTIZATION: &str = "KHR_mesh_quantization";

pub fn store_plainly(document: &mut Document) -> Checked<()> {
    let before = document.json.clone();
    expand_meshopt(document)?;
    let mut floats = HashMap::new();
    for mesh in 0..json::list(&before, "meshes").len() {
        for index in 0..json::list(&before["meshes"][mesh], "primitives").len() {
            expand_draco(document, mesh, index)?;
            let mut primitive = document.json["meshes"][mesh]["primitives"][index].take();
            dequantize(document, &mut primitive, &mut floats)?;
            document.json["meshes"][mesh]["primitives"][index] = primitive;
        }
    }
    withdraw(&mut document.json, QUANTIZATION);
    if document.json != before {
        Recycler::since(document, &before).finish(document);
    }
    Ok(())
}

/// The Draco primitives, by mesh and place, that have weights which their streams do not hold. The extension allows
/// that, and Unity's glTFast does not read them.
pub fn weights_outside_draco(document: &Document) -> Vec<(usize, usize)> {
    let is_one = |primitive: &Value| {
        let stream = &primitive["extensions"][draco::NAME];
        stream.is_object()
            && !primitive["attributes"]["WEIGHTS_0"].is_null()
            && stream["attributes"]["WEIGHTS_0"].is_null()
    };
    let meshes = json::list(&document.json, "meshes").iter().enumerate();
    let all =
        meshes.flat_map(|(mesh, own)| json::list(own, "primitives").iter().zip((0..).map(move |index| (mesh, index))));
    all.filter(|entry| is_one(entry.0)).map(|entry| entry.1).collect()
}

/// Stores those primitives plainly, so that every engine reads their weights.
pub fn expand_reskinned_draco(document: &mut Document) -> Checked<()> {
    let primitives = weights_outside_draco(document);
    if !primitives.is_empty() {
        let before = document.json.clone();
        primitives.into_iter().try_for_each(|(mesh, index)| expand_draco(document, mesh, index))?;
        Recycler::since(document, &before).finish(document);
    }
    Ok(())
}

fn expand_meshopt(document: &mut Document) -> Checked<()> {
    let views = json::list(&document.json, "bufferViews").iter().enumerate();
    let packed = views.filter(|(_, view)| meshopt::extension_of(view).is_some());
    let decoded = packed.map(|(index, view)| Ok((index, document.view(index, "")?, json::index(&view["target"]))));
    for (index, (bytes, stride), target) in decoded.collect::<Checked<Vec<_>>>()? {
        document.put_view(Some(index), bytes, target.map(|target| target as u32), stride);
    }
    Ok(())
}

pub fn expand_draco(document: &mut Document, mesh: usize, index: usize) -> Checked<()> {
    let primitive = PrimitiveReader::new(document, mesh, index)?;
    let mut plain = primitive.json.clone();
    let Some(stream) = json::remove_extension(&mut plain, draco::NAME) else { return Ok(()) };
    let mut attributes = Vec::new();
    for (name, _) in json::entries(&stream["attributes"]) {
        attributes.extend(primitive.attribute(name)?.map(|elements| (name, elements)));
    }
    let corners = primitive.corners()?;
    for (name, elements) in attributes {
        plain["attributes"][name] = match elements.shape.component {
            ComponentType::F32 if name == "POSITION" => {
                document.push_bounded_floats::<3>(&elements.vectors()?, Some(VERTEX_TARGET))
            }
            _ => {
                document.push_accessor(elements.shape, elements.raw().flatten().copied().collect(), Some(VERTEX_TARGET))
            }
        }
        .into();
    }
    if !corners.is_empty() {
        plain["indices"] = document.push_indices(&corners).into();
        plain.get_mut("mode").into_iter().for_each(|mode| *mode = TRIANGLES.into());
    }
    document.json["meshes"][mesh]["primitives"][index] = plain;
    Ok(())
}

/// `floats` has the new accessor for each old one, which primitives may share.
fn dequantize(document: &mut Document, primitive: &mut Value, floats: &mut HashMap<usize, usize>) -> Checked<()> {
    let mut convert = |table: &mut Value, is_morph: bool| {
        for (name, slot) in table.as_object_mut().into_iter().flatten() {
            let Some(old) = json::index(slot) else { continue };
            if !floats.contains_key(&old) && needs_quantization(name, document.accessor_shape(old, name)?, is_morph) {
                floats.insert(old, as_floats(document, old, name, is_morph)?);
            }
            floats.get(&old).into_iter().for_each(|&new| *slot = new.into());
        }
        Ok(())
    };
    json::each_mut(primitive, "targets").try_for_each(|target| convert(target, true))?;
    convert(&mut primitive["attributes"], false)
}

/// Whether glTF allows this type for the attribute only with the extension.
fn needs_quantization(name: &str, shape: Shape, is_morph: bool) -> bool {
    let is_unsigned = matches!(shape.component, ComponentType::U8 | ComponentType::U16);
    shape.component != ComponentType::F32
        && match name {
            "POSITION" | "NORMAL" | "TANGENT" => true,
            _ => name.starts_with("TEXCOORD_") && !(shape.normalized && (is_unsigned || is_morph)),
        }
}

fn as_floats(document: &mut Document, accessor: usize, name: &str, is_morph: bool) -> Checked<usize> {
    let (elements, target) = (document.accessor(accessor, name)?, Some(VERTEX_TARGET));
    // Rounded directions are a little off the unit length that floats must have.
    let unit = |vector: [f32; 3]| to_f32(&to_f64(vector).try_normalize(0.0).unwrap_or(Vec3::y()));
    let tangent = |[x, y, z, side]: [f32; 4]| {
        let [x, y, z] = unit([x, y, z]);
        [x, y, z, side.signum()]
    };
    Ok(match (name, elements.shape.width()) {
        (_, 2) => document.push_floats::<2>(&elements.vectors()?, target),
        (_, 4) => document.push_floats(&elements.vectors()?.into_iter().map(tangent).collect::<Vec<_>>(), target),
        ("NORMAL", _) if !is_morph => {
            document.push_floats(&elements.vectors()?.into_iter().map(unit).collect::<Vec<_>>(), target)
        }
        _ => document.push_bounded_floats::<3>(&elements.vectors()?, target),
    })
}
