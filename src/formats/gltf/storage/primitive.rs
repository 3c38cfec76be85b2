//! One primitive's attributes and faces, whether plain or Draco-compressed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use super::elements::Elements;
use super::json;
use super::json::damaged;
use crate::formats::gltf::codecs::draco;
use crate::support::error::Checked;
use crate::support::limits;

pub const POINTS: u32 = 0;
pub const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

#[derive(Deserialize)]
struct Fields {
    attributes: BTreeMap<String, usize>,
    indices: Option<usize>,
    mode: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DracoFields {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

pub struct PrimitiveReader<'a> {
    document: &'a Document,
    pub json: &'a Value,
    pub place: String,
    fields: Fields,
    compressed: Option<(Arc<draco::Decoded>, BTreeMap<String, u32>)>,
}

pub fn is_skin_attribute(name: &str) -> bool {
    name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")
}

impl<'a> PrimitiveReader<'a> {
    pub fn new(document: &'a Document, mesh: usize, index: usize) -> Checked<Self> {
        let place = format!("meshes[{mesh}].primitives[{index}]");
        let object = &document.json["meshes"][mesh]["primitives"][index];
        let fields: Fields = json::typed(object, &["attributes", "indices", "mode"], &place)?;
        document.refuse_unknown_required(object, &place)?;
        if let Some(mode) = fields.mode.filter(|&mode| mode > FAN) {
            return Err(damaged(place, format!("mode {mode} is not one that glTF has")));
        }
        let compressed = match object["extensions"].get(draco::NAME) {
            Some(extension) => {
                let extension: DracoFields = json::typed(extension, &["bufferView", "attributes"], &place)?;
                Some((document.draco_stream(extension.buffer_view, &place)?, extension.attributes))
            }
            None => None,
        };
        Ok(Self { document, json: object, place, fields, compressed })
    }

    pub fn is_compressed(&self) -> bool {
        self.compressed.is_some()
    }

    pub fn has_faces(&self) -> bool {
        self.fields.mode.is_none_or(|mode| mode >= TRIANGLES)
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.fields.attributes.keys().map(String::as_str)
    }

    pub fn attribute(&self, name: &str) -> Checked<Option<Elements>> {
        let Some(index) = self.fields.attributes.get(name).copied() else { return Ok(None) };
        let referrer = format!("{}.attributes.{name}", self.place);
        match self.compressed.as_ref().and_then(|(decoded, ids)| Some((decoded, *ids.get(name)?))) {
            Some((decoded, id)) => {
                decoded.attribute(id, self.document.accessor_shape(index, &referrer)?, format!("accessors[{index}]"))
            }
            None => self.document.accessor(index, &referrer),
        }
        .map(Some)
    }

    /// A Draco stream's own count wins over its accessors', as it does in viewers.
    pub fn vertex_count(&self) -> Checked<usize> {
        match (self.fields.attributes.get("POSITION"), &self.compressed) {
            (None, _) => Ok(0),
            (Some(_), Some((decoded, ids))) if ids.contains_key("POSITION") => Ok(decoded.vertex_count()),
            (Some(&accessor), _) => Ok(self.document.accessor_shape(accessor, &self.place)?.count),
        }
    }

    /// An attribute that must have one element for each vertex.
    pub fn vertex_attribute(&self, name: &str) -> Checked<Option<Elements>> {
        self.attribute(name)?.map(|elements| one_each(elements, self.vertex_count()?)).transpose()
    }

    /// Empty if the target lacks it.
    pub fn morph_attribute(&self, target: usize, name: &str) -> Checked<Vec<[f32; 3]>> {
        let Some(index) = json::index(&self.json["targets"][target][name]) else { return Ok(Vec::new()) };
        let elements = self.document.accessor(index, &format!("{}.targets[{target}]", self.place))?;
        one_each(elements, self.vertex_count()?)?.vectors()
    }

    /// The corners in the file's order, each of them a vertex that the primitive has.
    pub fn corners(&self) -> Checked<Vec<u32>> {
        let vertex_count = self.vertex_count()?;
        let corners = match (&self.compressed, self.fields.indices) {
            (Some((decoded, _)), _) => decoded.indices(),
            (None, Some(index)) => {
                self.document.accessor(index, &format!("{}.indices", self.place))?.indices::<1>()?.into_flattened()
            }
            (None, None) => return Ok((0..vertex_count as u32).collect()),
        };
        match corners.iter().max() {
            Some(&index) if index as usize >= vertex_count => {
                let place =
                    self.fields.indices.map_or_else(|| self.place.clone(), |accessor| format!("accessors[{accessor}]"));
                Err(damaged(
                    place,
                    format!("index {index} is out of range: {} has {vertex_count} vertices", self.place),
                ))
            }
            _ => Ok(corners),
        }
    }

    /// The faces as a triangle list; none for points and lines.
    pub fn triangles(&self) -> Checked<Vec<[u32; 3]>> {
        if !self.has_faces() {
            return Ok(Vec::new());
        }
        let mut corners = self.corners()?;
        let mode = self.fields.mode.filter(|_| !self.is_compressed()).unwrap_or(TRIANGLES);
        if mode == TRIANGLES {
            corners.truncate(corners.len() / 3 * 3);
            return Ok(bytemuck::try_cast_vec(corners).unwrap_or_else(|(_, corners)| corners.as_chunks().0.to_vec()));
        }
        let count = limits::check(&self.place, "triangles", corners.len().saturating_sub(2) as u64, limits::TRIANGLES)?;
        let triangle = |i: usize| match mode {
            STRIP => [corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]],
            _ => [corners[i + 1], corners[i + 2], corners[0]],
        };
        // Strips are stitched together by repeating a corner; those are not faces.
        Ok((0..count).map(triangle).filter(|[a, b, c]| a != b && b != c && a != c).collect())
    }
}

fn one_each(elements: Elements, count: usize) -> Checked<Elements> {
    if elements.len() == count {
        return Ok(elements);
    }
    Err(damaged(&elements.place, format!("it has {} elements for {count} vertices", elements.len())))
}
