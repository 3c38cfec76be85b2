//! Buffers and their views: loading, reading, replacing, and joining them for output.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, PoisonError};

use bytes::Bytes;
use serde_json::{Value, json};

use super::document::Document;
use super::json::damaged;
use super::{container, json, uri};
use crate::formats::gltf::codecs::{draco, meshopt};
use crate::formats::side_files::{SideFile, is_data};
use crate::support::error::{Checked, Fault};

pub const VERTEX_TARGET: u32 = 34962;
pub const INDEX_TARGET: u32 = 34963;

/// The bytes that a view, or its compression extension, points at.
pub fn span(object: &Value) -> Option<(usize, Range<usize>)> {
    let start = if object["byteOffset"].is_null() { 0 } else { json::index(&object["byteOffset"])? };
    Some((json::index(&object["buffer"])?, start..start.checked_add(json::index(&object["byteLength"])?)?))
}

/// A view's own span and those of its extensions.
fn spans(view: &Value) -> impl Iterator<Item = (usize, Range<usize>)> {
    std::iter::once(view).chain(json::entries(&view["extensions"]).map(|(_, extension)| extension)).filter_map(span)
}

/// Calls `visit` with each object of the view that [`spans`] lists.
pub fn each_span_mut(view: &mut Value, mut visit: impl FnMut(&mut Value, usize, Range<usize>)) {
    if let Some((buffer, range)) = span(view) {
        visit(view, buffer, range);
    }
    for extension in
        view.get_mut("extensions").and_then(Value::as_object_mut).into_iter().flat_map(|map| map.values_mut())
    {
        if let Some((buffer, range)) = span(extension) {
            visit(extension, buffer, range);
        }
    }
}

impl Document {
    pub(crate) fn load_buffers(
        &mut self,
        mut bin: Option<Bytes>,
        read_side_file: &mut impl FnMut(&str, &str) -> Checked<SideFile>,
    ) -> Checked<()> {
        let buffers = json::list(&self.json, "buffers");
        self.embedded = buffers.iter().any(|buffer| buffer["uri"].as_str().is_some_and(is_data));
        for (i, buffer) in buffers.iter().enumerate() {
            let place = format!("buffers[{i}]");
            let length = json::index(&buffer["byteLength"])
                .ok_or_else(|| damaged(&place, "byteLength is not a whole number"))?;
            let data = match buffer["uri"].as_str() {
                Some(text) if is_data(text) => Some(uri::decode_data(&place, text)?),
                Some(text) => Some(read_side_file(&place, text)?.data),
                None if i == 0 => bin.take(),
                None => None,
            };
            if let Some(data) = data.as_ref().filter(|data| data.len() < length) {
                let fault = container::truncated(&place, length, data.len());
                return Err(match buffer["uri"].as_str().filter(|text| !is_data(text)) {
                    Some(text) => fault.with_place(format!("{place} '{text}'")),
                    None => fault,
                });
            }
            self.buffers.push(data);
        }
        // An exporter that understates a buffer's length still means its views to be whole.
        let mut needed: Vec<usize> =
            buffers.iter().map(|buffer| json::index(&buffer["byteLength"]).unwrap_or(0)).collect();
        for (i, view) in json::list(&self.json, "bufferViews").iter().enumerate() {
            for (buffer, range) in spans(view) {
                let place = format!("bufferViews[{i}]");
                json::item(&self.json, "buffers", buffer, &place)?;
                if self.buffers[buffer].is_some() {
                    self.bytes_in(&place, buffer, range.clone())?;
                }
                needed[buffer] = needed[buffer].max(range.end);
            }
        }
        for (data, length) in self.buffers.iter_mut().zip(needed) {
            data.iter_mut().for_each(|data| data.truncate(length));
        }
        Ok(())
    }

    pub(crate) fn bytes_in(&self, place: &str, buffer: usize, range: Range<usize>) -> Checked<Bytes> {
        match self.buffers.get(buffer) {
            Some(Some(data)) if range.end <= data.len() => Ok(data.slice(range)),
            Some(Some(data)) => Err(damaged(
                place,
                format!("it ends at byte {}, and buffers[{buffer}] holds {}", range.end, data.len()),
            )),
            _ => Err(damaged(place, format!("buffers[{buffer}] has no data: no URI and no BIN chunk"))),
        }
    }

    /// A view's bytes, decompressed, and its stride if it has one.
    pub(crate) fn view(&self, index: usize, referrer: &str) -> Checked<(Bytes, Option<usize>)> {
        let place = format!("bufferViews[{index}]");
        let object = json::item(&self.json, "bufferViews", index, referrer)?;
        let view: gltf::json::buffer::View =
            json::typed(object, &["buffer", "byteLength", "byteOffset", "byteStride"], &place)?;
        self.refuse_unknown_required(object, &place)?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let bytes_of = |object: &Value| {
            let (buffer, range) =
                span(object).ok_or_else(|| damaged(&place, "its buffer, offset or length is invalid"))?;
            self.bytes_in(&place, buffer, range)
        };
        let Some(extension) = meshopt::extension_of(object) else {
            return Ok((bytes_of(object)?, stride));
        };
        let mut decoded = self.decoded_views.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if !decoded.contains_key(&index) {
            let already: usize = decoded.values().map(Bytes::len).sum();
            decoded.insert(index, meshopt::decode(extension, &bytes_of(extension)?, already, &place)?.into());
        }
        Ok((decoded[&index].clone(), stride))
    }

    /// The Draco stream in a view, decoded.
    pub(crate) fn draco_stream(&self, view: usize, referrer: &str) -> Checked<Arc<draco::Decoded>> {
        let mut last = self.last_stream.lock().unwrap_or_else(PoisonError::into_inner);
        let decoded = match last.take().filter(|last| last.0 == view) {
            Some((_, decoded)) => decoded,
            None => Arc::new(draco::decode(&self.view(view, referrer)?.0, referrer)?),
        };
        *last = Some((view, decoded.clone()));
        Ok(decoded)
    }

    /// A required extension on geometry may change what its bytes mean, so we must know it.
    pub(crate) fn refuse_unknown_required(&self, object: &Value, place: &str) -> Checked<()> {
        const UNDERSTOOD: [&str; 3] =
            ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
        let harmless = |name: &str| {
            UNDERSTOOD.contains(&name)
                || name.contains("_material")
                || name.contains("_texture")
                || name.starts_with("KHR_xmp")
        };
        let required = json::list(&self.json, "extensionsRequired");
        match json::entries(&object["extensions"])
            .find(|(name, _)| !harmless(name) && required.iter().any(|entry| entry == *name))
        {
            Some((name, _)) => Err(Fault::at(
                place,
                format!("its geometry needs the unknown extension {name}"),
                "export the file without that extension",
            )),
            None => Ok(()),
        }
    }

    /// Stores `data` as a view: in place of the view `reused`, or as a new one.
    pub(crate) fn put_view(
        &mut self,
        reused: Option<usize>,
        data: Bytes,
        target: Option<u32>,
        stride: Option<usize>,
    ) -> usize {
        let mut view = json!({"buffer": self.buffers.len(), "byteLength": data.len()});
        if let Some(stride) = stride {
            view["byteStride"] = stride.into();
        }
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.buffers.push(Some(data));
        let Some(index) = reused else {
            return json::push(&mut self.json, "bufferViews", view);
        };
        let old = &mut self.json["bufferViews"][index];
        self.released.extend(spans(old));
        for key in ["name", "extras"] {
            if let Some(value) = old.get_mut(key) {
                view[key] = value.take();
            }
        }
        *old = view;
        (self.decoded_views, self.last_stream) = Default::default();
        index
    }

    /// Joins the stored buffers into buffer 0, less the released bytes. Returns the JSON, and that
    /// buffer in pieces.
    pub(crate) fn into_joined(mut self) -> (Value, Vec<Bytes>) {
        let cuts = self.cuts();
        let mut pieces = Vec::new();
        let mut length = 0;
        let mut starts = Vec::new();
        for (data, cuts) in self.buffers.iter().zip(&cuts) {
            let padding = usize::next_multiple_of(length, 4) - length;
            starts.push(length + padding);
            let Some(data) = data else { continue };
            pieces.push(Bytes::from_static(&[0; 3]).slice(..padding));
            let mut from = 0;
            for cut in cuts.iter().chain([&(data.len()..data.len())]) {
                pieces.push(data.slice(from..cut.start));
                from = cut.end;
            }
            length += padding + data.len() - cuts.iter().map(Range::len).sum::<usize>();
        }

        let old = json::list(&self.json, "buffers");
        let is_plain = |i: &usize| self.buffers[*i].is_some() && meshopt::extension_of(&old[*i]).is_none();
        let mut joined = (0..old.len()).find(is_plain).map_or_else(|| json!({}), |i| old[i].clone());
        json::remove(&mut joined, "uri");
        joined["byteLength"] = length.into();
        let mut buffers = if length > 0 { vec![joined] } else { Vec::new() };
        let mut new_index = vec![0; self.buffers.len()];
        let views = json::list(&self.json, "bufferViews").iter();
        let in_use: HashSet<usize> = views.flat_map(spans).map(|span| span.0).collect();
        for i in (0..old.len()).filter(|&i| self.buffers[i].is_none() && in_use.contains(&i)) {
            new_index[i] = buffers.len();
            buffers.push(old[i].clone());
        }
        if !buffers.is_empty() {
            self.json["buffers"] = buffers.into();
        }
        let running_total = |cuts: &Vec<Range<usize>>| {
            cuts.iter().fold(vec![0], |mut totals, cut| {
                totals.push(totals[totals.len() - 1] + cut.len());
                totals
            })
        };
        let removed_before: Vec<Vec<usize>> = cuts.iter().map(running_total).collect();
        for view in json::each_mut(&mut self.json, "bufferViews") {
            each_span_mut(view, |object, buffer, range| {
                object["buffer"] = new_index[buffer].into();
                if self.buffers[buffer].is_some() {
                    let removed = removed_before[buffer][cuts[buffer].partition_point(|cut| cut.end <= range.start)];
                    let offset = starts[buffer] + range.start - removed;
                    if offset != range.start {
                        object["byteOffset"] = offset.into();
                    }
                }
            });
        }
        pieces.retain(|piece| !piece.is_empty());
        (self.json, pieces)
    }

    /// For each buffer, the released ranges that no view touches, sorted and in whole words so that
    /// what follows them stays aligned.
    fn cuts(&self) -> Vec<Vec<Range<usize>>> {
        let mut cuts = vec![Vec::new(); self.buffers.len()];
        if self.released.is_empty() {
            return cuts;
        }
        let mut live: Vec<(usize, usize, usize)> = json::list(&self.json, "bufferViews")
            .iter()
            .flat_map(spans)
            .map(|(buffer, range)| (buffer, range.start, range.end))
            .collect();
        live.sort_unstable();
        for i in 1..live.len() {
            if live[i].0 == live[i - 1].0 {
                live[i].2 = live[i].2.max(live[i - 1].2);
            }
        }
        let mut released = self.released.clone();
        released.sort_by_key(|(buffer, range)| (*buffer, range.start));
        for (buffer, range) in released {
            let before = live.partition_point(|&(other, start, _)| (other, start) < (buffer, range.end));
            let touched = live[..before].last().is_some_and(|&(other, _, end)| other == buffer && end > range.start);
            let overlaps = cuts[buffer].last().is_some_and(|cut: &Range<usize>| cut.end > range.start);
            if !touched && !overlaps && self.buffers[buffer].is_some() {
                cuts[buffer].push(range.start..range.end - range.len() % 4);
            }
        }
        cuts
    }
}
