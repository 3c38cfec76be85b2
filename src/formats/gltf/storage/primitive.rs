//! One primitive's attributes and faces, whether plain or Draco-compressed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::accessor::Elements;
use super::asset::Asset;
use super::json;
use super::json::damaged;
use crate::formats::gltf::codecs::draco;
use crate::support::error::Checked;
use crate::support::limits;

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

pub struct Primitive<'a> {
    asset: &'a Asset,
    pub json: &'a Value,
    pub place: String,
    fields: Fields,
    compressed: Option<(draco::Decoded, BTreeMap<String, u32>)>,
}

pub fn is_skin_attribute(name: &str) -> bool {
    name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")
}

impl Asset {
    pub(crate) fn primitive_count(&self, mesh: usize) -> usize {
        json::list(&self.json["meshes"][mesh], "primitives").len()
    }

    pub(crate) fn primitive(&self, mesh: usize, index: usize) -> Checked<Primitive<'_>> {
        let place = format!("meshes[{mesh}].primitives[{index}]");
        let object = &self.json["meshes"][mesh]["primitives"][index];
        let fields: Fields = json::typed(object, &["attributes", "indices", "mode"], &place)?;
        self.refuse_unknown_required(object, &place)?;
        if let Some(mode) = fields.mode.filter(|&mode| mode > FAN) {
            return Err(damaged(place, format!("mode {mode} is not one that glTF has")));
        }
        let compressed = match object["extensions"].get(draco::NAME) {
            Some(extension) => {
                let extension: DracoFields = json::typed(extension, &["bufferView", "attributes"], &place)?;
                Some((draco::decode(&self.view(extension.buffer_view, &place)?.0, &place)?, extension.attributes))
            }
            None => None,
        };
        Ok(Primitive { asset: self, json: object, place, fields, compressed })
    }
}

impl Primitive<'_> {
    pub fn is_compressed(&self) -> bool {
        self.compressed.is_some()
    }

    pub fn has_faces(&self) -> bool {
        self.fields.mode.is_none_or(|mode| mode >= TRIANGLES)
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.fields.attributes.keys().map(String::as_str)
    }

    pub fn accessor_of(&self, name: &str) -> Option<usize> {
        self.fields.attributes.get(name).copied()
    }

    pub fn attribute(&self, name: &str) -> Checked<Option<Elements>> {
        let Some(index) = self.accessor_of(name) else { return Ok(None) };
        let referrer = format!("{}.attributes.{name}", self.place);
        match self.compressed.as_ref().and_then(|(decoded, ids)| Some((decoded, *ids.get(name)?))) {
            Some((decoded, id)) => {
                decoded.attribute(id, self.asset.accessor_shape(index, &referrer)?, format!("accessors[{index}]"))
            }
            None => self.asset.accessor(index, &referrer),
        }
        .map(Some)
    }

    /// An attribute that must have one element for each of `count` vertices.
    pub fn vertex_attribute(&self, name: &str, count: usize) -> Checked<Option<Elements>> {
        self.attribute(name)?.map(|elements| one_each(elements, count)).transpose()
    }

    pub fn morph_target_count(&self) -> usize {
        json::list(self.json, "targets").len()
    }

    pub fn morph_attribute(&self, target: usize, name: &str, count: usize) -> Checked<Option<Vec<[f32; 3]>>> {
        let Some(index) = json::index(&self.json["targets"][target][name]) else { return Ok(None) };
        let elements = self.asset.accessor(index, &format!("{}.targets[{target}]", self.place))?;
        one_each(elements, count)?.vectors().map(Some)
    }

    /// The corners in the file's order, each below `vertex_count`.
    pub fn corners(&self, vertex_count: usize) -> Checked<Vec<u32>> {
        let corners = match (&self.compressed, self.fields.indices) {
            (Some((decoded, _)), _) => decoded.indices(),
            (None, Some(index)) => {
                self.asset.accessor(index, &format!("{}.indices", self.place))?.indices::<1>()?.into_flattened()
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
    pub fn triangles(&self, vertex_count: usize) -> Checked<Vec<[u32; 3]>> {
        if !self.has_faces() {
            return Ok(Vec::new());
        }
        let mut corners = self.corners(vertex_count)?;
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
