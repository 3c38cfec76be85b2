//! Gives new weights the accessors, views and bytes of the old ones, so that files do not grow.
//! Nothing is ever renumbered, because extensions that we do not know may hold indices.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bytes::Bytes;
use serde_json::{Value, json};

use super::weight_attributes::Attribute;
use crate::formats::gltf::storage::buffers::VERTEX_TARGET;
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;

const PLACEHOLDER_NAME: &str = "unused";
const PLACEHOLDER_BYTES: &[u8] = &[0; 4];

/// Accessors that nothing refers to any more, and the views that only they use.
pub struct Recycler {
    accessors: BTreeSet<usize>,
    views: BTreeSet<usize>,
    /// The accessors in each view.
    tenants: HashMap<usize, Vec<usize>>,
    /// New bytes for accessors that stay where they are, by view.
    overwrites: BTreeMap<usize, Vec<(usize, Attribute)>>,
}

impl Recycler {
    /// `detached` are accessors that primitives have just stopped using.
    pub fn new(document: &Document, detached: BTreeSet<usize>) -> Self {
        Self::with_views(document, detached, BTreeSet::new())
    }

    /// For all that the meshes, skins and animations of `before` used. Any other accessor may belong to an extension.
    pub fn since(document: &Document, before: &Value) -> Self {
        let all: BTreeSet<usize> = (0..json::list(before, "accessors").len()).collect();
        let (mut unused, mut views) = (all.clone(), BTreeSet::new());
        for key in ["meshes", "skins", "animations"] {
            note_references(&before[key], &mut unused, &mut views);
        }
        Self::with_views(document, &all - &unused, views)
    }

    fn with_views(document: &Document, mut detached: BTreeSet<usize>, views: BTreeSet<usize>) -> Self {
        let accessors = json::list(&document.json, "accessors");
        let placeholders = (0..accessors.len()).filter(|&accessor| is_placeholder(&accessors[accessor]));
        detached.extend(placeholders);
        detached.retain(|&accessor| accessors.get(accessor).is_some_and(Value::is_object));
        let mut recycler = Self { accessors: detached, views, tenants: HashMap::new(), overwrites: BTreeMap::new() };
        if recycler.accessors.is_empty() && recycler.views.is_empty() {
            return recycler;
        }
        let mut kept_views = BTreeSet::new();
        for (_, section) in
            json::entries(&document.json).filter(|(key, _)| !matches!(key.as_str(), "accessors" | "bufferViews"))
        {
            note_references(section, &mut recycler.accessors, &mut kept_views);
        }
        for (index, accessor) in accessors.iter().enumerate() {
            let views = [accessor, &accessor["sparse"]["indices"], &accessor["sparse"]["values"]]
                .map(|user| json::index(&user["bufferView"]));
            for view in views.into_iter().flatten() {
                recycler.tenants.entry(view).or_default().push(index);
                if recycler.accessors.contains(&index) { &mut recycler.views } else { &mut kept_views }.insert(view);
            }
        }
        recycler.views.retain(|view| !kept_views.contains(view) && document.json["bufferViews"][view].is_object());
        recycler
    }

    /// Stores an attribute, in the place of `previous` if that is free, and returns its accessor.
    pub fn store(&mut self, document: &mut Document, attribute: &Attribute, previous: Option<usize>) -> usize {
        let spare = || self.accessors.iter().copied().find(|&index| is_placeholder(&document.json["accessors"][index]));
        let Some(index) = previous.or_else(spare).filter(|index| self.accessors.remove(index)) else {
            let view = document.put_view(self.views.pop_last(), attribute.bytes.clone(), Some(VERTEX_TARGET), None);
            return json::push(&mut document.json, "accessors", attribute.shape.to_json(view));
        };
        let old_view = json::index(&document.json["accessors"][index]["bufferView"]);
        let (view, offset) = match old_view.filter(|view| self.fits_in_place(document, index, *view, attribute)) {
            Some(view) => {
                let offset = offset_of(&document.json["accessors"][index]);
                self.overwrites.entry(view).or_default().push((offset, attribute.clone()));
                (view, offset)
            }
            None => {
                let reused = old_view.filter(|view| self.views.remove(view));
                let is_spare = is_placeholder(&document.json["accessors"][index]);
                let reused = reused.or_else(|| is_spare.then(|| self.spare_view(document))?);
                if is_spare {
                    json::remove(&mut document.json["accessors"][index], "name");
                }
                (document.put_view(reused, attribute.bytes.clone(), Some(VERTEX_TARGET), None), 0)
            }
        };
        let (old, mut new) = (&mut document.json["accessors"][index], attribute.shape.to_json(view));
        if offset > 0 {
            new["byteOffset"] = offset.into();
        }
        for key in ["name", "extras"] {
            if let Some(value) = old.get_mut(key) {
                new[key] = value.take();
            }
        }
        *old = new;
        index
    }

    /// A view that an earlier run shrank.
    fn spare_view(&mut self, document: &Document) -> Option<usize> {
        let is_shrunk = |view: &usize| document.json["bufferViews"][view]["byteLength"] == PLACEHOLDER_BYTES.len();
        self.views.iter().copied().find(is_shrunk).inspect(|view| _ = self.views.remove(view))
    }

    /// Whether the attribute can overwrite the old one inside a view that it shares with others.
    fn fits_in_place(&self, document: &Document, index: usize, view: usize, attribute: &Attribute) -> bool {
        let accessors = &document.json["accessors"];
        let plain = document.json["bufferViews"][view]["extensions"].is_null() && accessors[index]["sparse"].is_null();
        let lives_here = |accessor: usize| json::index(&accessors[accessor]["bufferView"]) == Some(view);
        let shared = self.tenants[&view]
            .iter()
            .any(|&other| other != index && !self.accessors.contains(&other) && lives_here(other));
        if !plain
            || !shared
            || self.views.contains(&view)
            || !document.accessor(index, "").is_ok_and(|old| old.shape == attribute.shape)
        {
            return false;
        }
        let stride = json::index(&document.json["bufferViews"][view]["byteStride"]).filter(|&stride| stride > 0);
        let footprint = |accessor: usize| {
            let shape = document.accessor_shape(accessor, "").ok().filter(|_| lives_here(accessor))?;
            let (start, size) = (offset_of(&accessors[accessor]), shape.element_bytes());
            let lane = stride.map_or(0..usize::MAX, |stride| start % stride..start % stride + size);
            Some((
                start
                    ..start
                        .saturating_add(shape.count.saturating_sub(1).saturating_mul(stride.unwrap_or(size)))
                        .saturating_add(size),
                lane,
            ))
        };
        let apart = |a: &std::ops::Range<usize>, b: &std::ops::Range<usize>| a.end <= b.start || b.end <= a.start;
        let Some((bytes, lane)) = footprint(index) else { return false };
        let clear_of = |other: usize| {
            footprint(other)
                .is_some_and(|(other_bytes, other_lane)| apart(&bytes, &other_bytes) || apart(&lane, &other_lane))
        };
        self.tenants[&view].iter().all(|&other| other == index || clear_of(other))
    }

    /// Applies the overwrites, and shrinks what found no new use to placeholders.
    pub fn finish(mut self, document: &mut Document) {
        for (view, attributes) in self.overwrites {
            let Ok((old, stride)) = document.view(view, "") else { continue };
            let mut bytes = old.to_vec();
            for (offset, attribute) in attributes {
                let size = attribute.shape.element_bytes();
                for (i, element) in attribute.bytes.chunks(size).enumerate() {
                    bytes[offset + i * stride.unwrap_or(size)..][..size].copy_from_slice(element);
                }
            }
            let target = json::index(&document.json["bufferViews"][view]["target"]).map(|target| target as u32);
            document.put_view(Some(view), bytes.into(), target, stride);
        }
        while self.accessors.last().is_some_and(|last| last + 1 == json::list(&document.json, "accessors").len()) {
            self.accessors.pop_last();
            json::list_mut(&mut document.json, "accessors").pop();
        }
        // The `gltf` crate, and so Bevy, refuses an accessor without data, even one that nothing uses.
        if !self.accessors.is_empty() {
            let view = document.put_view(self.views.pop_first(), Bytes::from_static(PLACEHOLDER_BYTES), None, None);
            for accessor in self.accessors {
                document.json["accessors"][accessor] = placeholder(view);
            }
        }
        for &view in self.views.iter().rev() {
            document.put_view(Some(view), Bytes::from_static(PLACEHOLDER_BYTES), None, None);
            let all = json::list_mut(&mut document.json, "bufferViews");
            if view + 1 == all.len() {
                all.pop();
                document.released.push((document.buffers.len() - 1, 0..PLACEHOLDER_BYTES.len()));
            }
        }
    }
}

fn placeholder(view: usize) -> Value {
    json!({"bufferView": view, "componentType": 5121, "count": 1, "type": "SCALAR", "name": PLACEHOLDER_NAME})
}

fn is_placeholder(accessor: &Value) -> bool {
    accessor["count"] == 1
        && accessor["componentType"] == 5121
        && accessor["type"] == "SCALAR"
        && accessor["name"] == PLACEHOLDER_NAME
}

fn offset_of(accessor: &Value) -> usize {
    json::index(&accessor["byteOffset"]).unwrap_or(0)
}

/// Takes the accessors that `value` refers to out of `free`, and adds its views to `kept_views`.
fn note_references(value: &Value, free: &mut BTreeSet<usize>, kept_views: &mut BTreeSet<usize>) {
    for (key, field) in json::entries(value) {
        let accessors: Vec<&Value> = match key.as_str() {
            // Beside a `bufferView`, these are Draco's own ids.
            "attributes" if value["bufferView"].is_null() => json::entries(field).map(|entry| entry.1).collect(),
            "targets" => json::list(value, key).iter().flat_map(json::entries).map(|entry| entry.1).collect(),
            "indices" | "input" | "output" | "inverseBindMatrices" | "accessor" => vec![field],
            _ => Vec::new(),
        };
        for accessor in accessors.into_iter().filter_map(json::index) {
            free.remove(&accessor);
        }
        kept_views.extend(json::index(field).filter(|_| key == "bufferView"));
        note_references(field, free, kept_views);
    }
    value.as_array().into_iter().flatten().for_each(|item| note_references(item, free, kept_views));
}
