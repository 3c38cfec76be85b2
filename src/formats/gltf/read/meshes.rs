//! Meshes: what their JSON says of them, and how to decode each attribute.

use std::collections::HashMap;
use std::sync::Arc;

use gltf::json::accessor::ComponentType;
use serde_json::Value;

use crate::formats::gltf::codecs::draco;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::primitive::{PrimitiveReader, is_skin_attribute};
use crate::math::{Aabb, Vec3};
use crate::model::{
    Data, Deltas, Faces, InfluenceSet, Influences, MeshHeader, MorphDeltas, MorphHeader, Primitive, StoredMesh,
    WeightFormat, mix_look,
};
use crate::support::error::Checked;
use crate::support::limits;

pub fn read_meshes(document: &Arc<Document>) -> Vec<StoredMesh> {
    let read = |(mesh, object): (usize, &Value)| {
        let mut blocks = HashMap::new();
        let primitive = |(index, own): (usize, &Value)| {
            // Each Draco stream has its own vertices, whatever the accessors say.
            let key = (own["attributes"].to_string(), own["extensions"].get(draco::NAME).map(|_| index));
            Source { document, mesh, index }.primitive(own, *blocks.entry(key).or_insert(index))
        };
        let primitives = json::list(object, "primitives").iter().enumerate().map(primitive).collect();
        StoredMesh {
            origin: Some(mesh),
            header: read_header(document, mesh),
            primitives,
            morphs: morph_headers(object),
        }
    };
    json::list(&document.json, "meshes").iter().enumerate().map(read).collect()
}

/// Where a primitive is in its file.
struct Source<'a> {
    document: &'a Arc<Document>,
    mesh: usize,
    index: usize,
}

impl Source<'_> {
    fn primitive(&self, object: &Value, block: usize) -> Primitive {
        let (attributes, file) = (&object["attributes"], &self.document.json);
        let declared = json::index(&attributes["POSITION"]).and_then(|at| json::index(&file["accessors"][at]["count"]));
        let uv_names = (0..).map(|set| format!("TEXCOORD_{set}")).take_while(|name| !attributes[name].is_null());
        Primitive {
            block,
            vertex_count: declared.unwrap_or(0),
            material: json::index(&object["material"]).filter(|&at| at < json::list(file, "materials").len()),
            positions: self.data(positions),
            faces: self.data(faces),
            looks: self.data(looks),
            normals: self.data(|own| attribute(own, "NORMAL")),
            tangents: self.data(|own| attribute(own, "TANGENT")),
            uv_sets: uv_names.map(|name| self.data(move |own| attribute(own, &name))).collect(),
            colours: self.data(colours),
            influences: self.data(influences),
            morphs: json::list(object, "targets").iter().enumerate().map(|target| self.morph(target)).collect(),
            copied_vertices: Vec::new(),
        }
    }

    fn morph(&self, (target, object): (usize, &Value)) -> MorphDeltas {
        let of =
            |name: &'static str| json::index(&object[name]).map(|_| self.data(move |own| deltas(own, target, name)));
        MorphDeltas { positions: of("POSITION"), normals: of("NORMAL"), tangents: of("TANGENT") }
    }

    fn data<T>(&self, decode: impl Fn(&PrimitiveReader) -> Checked<T> + Send + Sync + 'static) -> Data<T> {
        let (document, mesh, index) = (self.document.clone(), self.mesh, self.index);
        Data::in_file(move || decode(&PrimitiveReader::new(&document, mesh, index)?))
    }
}

fn attribute<const N: usize>(primitive: &PrimitiveReader, name: &str) -> Checked<Vec<[f32; N]>> {
    primitive.vertex_attribute(name)?.map_or(Ok(Vec::new()), |elements| elements.unchecked_vectors())
}

fn positions(primitive: &PrimitiveReader) -> Checked<Vec<[f32; 3]>> {
    let Some(found) = primitive.attribute("POSITION")? else { return Ok(Vec::new()) };
    limits::check(&found.place, "vertices", found.len() as u64, limits::VERTICES)?;
    found.vectors()
}

fn faces(primitive: &PrimitiveReader) -> Checked<Faces> {
    let points_and_lines = if primitive.has_faces() { Vec::new() } else { primitive.corners()? };
    Ok(Faces { triangles: primitive.triangles()?, points_and_lines })
}

fn colours(primitive: &PrimitiveReader) -> Checked<Vec<[f32; 4]>> {
    let opaque = |colours: Vec<[f32; 3]>| colours.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect();
    attribute(primitive, "COLOR_0").or_else(|_| attribute(primitive, "COLOR_0").map(opaque))
}

/// An attribute that cannot be read is no concern of a bind, so it is passed over.
fn looks(primitive: &PrimitiveReader) -> Checked<Vec<u32>> {
    let mut looks = vec![0; primitive.vertex_count()?];
    let names = primitive.attribute_names().filter(|name| *name != "POSITION" && !is_skin_attribute(name));
    for elements in names.filter_map(|name| primitive.attribute(name).ok().flatten()) {
        for (look, bytes) in looks.iter_mut().zip(elements.raw()) {
            let (words, rest) = bytes.as_chunks();
            let words = words.iter().map(|&word| u32::from_le_bytes(word)).chain(rest.iter().map(|&byte| byte.into()));
            *look = words.fold(*look, mix_look);
        }
    }
    Ok(looks)
}

fn influences(primitive: &PrimitiveReader) -> Checked<Influences> {
    let mut sets = Vec::new();
    while let (Some(slots), Some(weights)) = (
        primitive.vertex_attribute(&format!("JOINTS_{}", sets.len()))?,
        primitive.vertex_attribute(&format!("WEIGHTS_{}", sets.len()))?,
    ) {
        // No skin has the last slot, so one that is too high stays out of range.
        let narrow = |slots: [u32; 4]| slots.map(|slot| u16::try_from(slot).unwrap_or(u16::MAX));
        sets.push(InfluenceSet {
            slots: slots.indices()?.into_iter().map(narrow).collect(),
            weights: weights.unchecked_vectors()?,
        });
    }
    Ok(Influences { sets, is_lossy: primitive.is_compressed() })
}

fn deltas(primitive: &PrimitiveReader, target: usize, name: &str) -> Checked<Deltas> {
    Ok((0..).zip(primitive.morph_attribute(target, name)?).filter(|(_, delta)| *delta != [0.0; 3]).collect())
}

fn morph_headers(mesh: &Value) -> Vec<MorphHeader> {
    let primitives = json::list(mesh, "primitives");
    let count = primitives.iter().map(|primitive| json::list(primitive, "targets").len()).max().unwrap_or(0);
    // UniVRM writes the names into each primitive.
    let mut lists = std::iter::once(mesh).chain(primitives).map(|owner| json::list(&owner["extras"], "targetNames"));
    let names = lists.find(|names| !names.is_empty()).unwrap_or_default();
    let header = |target: usize| MorphHeader {
        origin: Some(target),
        // A name that is only the number was filled in for the sake of the others.
        name: names.get(target).and_then(Value::as_str).filter(|name| *name != target.to_string()).map(str::to_owned),
        weight: mesh["weights"][target].as_f64().unwrap_or(0.0),
    };
    (0..count).map(header).collect()
}

fn read_header(document: &Document, mesh: usize) -> MeshHeader {
    let positions = accessors_of(document, mesh, "POSITION").map(|accessor| &document.json["accessors"][accessor]);
    let more_sets = (1..).take_while(|set| accessors_of(document, mesh, &format!("WEIGHTS_{set}")).next().is_some());
    MeshHeader {
        name: json::name(&document.json["meshes"][mesh]),
        boxes: positions.map(declared_box).collect(),
        weight_format: finest_weight_format(document, mesh),
        influence_room: 4 * (1 + more_sets.count()),
        is_quantized: components_of(document, mesh, "POSITION").next().is_some_and(|found| found != ComponentType::F32),
    }
}

/// The type of an attribute in each primitive that has it. Damage is reported once the mesh is read.
pub fn components_of(document: &Document, mesh: usize, name: &str) -> impl Iterator<Item = ComponentType> {
    accessors_of(document, mesh, name)
        .map(|accessor| document.accessor_shape(accessor, "").map_or(ComponentType::F32, |shape| shape.component))
}

fn accessors_of(document: &Document, mesh: usize, name: &str) -> impl Iterator<Item = usize> {
    let primitives = json::list(&document.json["meshes"][mesh], "primitives").iter();
    primitives.filter_map(move |primitive| json::index(&primitive["attributes"][name]))
}

fn finest_weight_format(document: &Document, mesh: usize) -> Option<WeightFormat> {
    let format = |component| match component {
        ComponentType::U8 => WeightFormat::U8,
        ComponentType::U16 => WeightFormat::U16,
        _ => WeightFormat::F32,
    };
    let formats: Vec<WeightFormat> = components_of(document, mesh, "WEIGHTS_0").map(format).collect();
    [WeightFormat::F32, WeightFormat::U16, WeightFormat::U8].into_iter().find(|format| formats.contains(format))
}

fn declared_box(accessor: &Value) -> Aabb {
    let unit = match json::index(&accessor["componentType"]).filter(|_| accessor["normalized"] == true) {
        Some(5120) => 127.0,
        Some(5121) => 255.0,
        Some(5122) => 32767.0,
        Some(5123) => 65535.0,
        _ => 1.0,
    };
    let corner = |key: &str| Vec3::from_fn(|axis, _| accessor[key][axis].as_f64().unwrap_or(0.0) / unit);
    Aabb { min: corner("min"), max: corner("max") }
}
