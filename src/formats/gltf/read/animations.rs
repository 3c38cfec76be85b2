//! Animations: what each channel drives, and its keys.

use std::sync::Arc;

use serde_json::Value;

use crate::formats::gltf::storage::channels::{VISIBILITY_PATH, channel_target, property_of};
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::json::damaged;
use crate::model::{Animation, Channel, Data, Driven, Interpolation, NodeId, Property, Track};
use crate::support::error::Checked;

pub fn read_animations(document: &Arc<Document>, node_count: usize) -> Vec<Animation> {
    let read = |(animation, object): (usize, &Value)| {
        let channel = |(channel, object): (usize, &Value)| {
            let target = channel_target(object).filter(|target| target.0 < node_count);
            let drives = match target.map(|(node, path)| (NodeId::new(node), path, property_of(path))) {
                Some((node, _, Some(property))) => {
                    let source = document.clone();
                    let keys = Data::in_file(move || read_track(&source, (animation, channel), node, property));
                    Driven::Property(property, keys)
                }
                Some((_, VISIBILITY_PATH, _)) => Driven::Visibility,
                Some((_, path, _)) if path.starts_with("weights") => Driven::OneMorphWeight,
                _ => Driven::Other,
            };
            Channel { origin: Some(channel), node: target.map(|target| NodeId::new(target.0)), drives }
        };
        Animation {
            origin: Some(animation),
            name: json::name(object),
            properties: object["extras"].clone(),
            channels: json::list(object, "channels").iter().enumerate().map(channel).collect(),
        }
    };
    json::list(&document.json, "animations").iter().enumerate().map(read).collect()
}

fn read_track(
    document: &Document,
    (index, channel): (usize, usize),
    node: NodeId,
    property: Property,
) -> Checked<Track> {
    let (animation, place) = (&document.json["animations"][index], &format!("animations[{index}]"));
    let sampler = json::index(&animation["channels"][channel]["sampler"]).unwrap_or(usize::MAX);
    let sampler = json::item(animation, "samplers", sampler, place)?;
    let read = |key: &str| {
        let accessor = json::index(&sampler[key]).ok_or_else(|| damaged(place, format!("a sampler has no {key}")))?;
        document.accessor(accessor, place)
    };
    let widen = |values: Vec<f32>| -> Vec<f64> { values.into_iter().map(f64::from).collect() };
    let times = widen(read("input")?.vectors::<1>()?.into_flattened());
    let (values, width) = match property {
        Property::Rotation => (read("output")?.vectors::<4>()?.into_flattened(), Some(4)),
        Property::MorphWeights => (read("output")?.vectors::<1>()?.into_flattened(), None),
        _ => (read("output")?.vectors::<3>()?.into_flattened(), Some(3)),
    };
    let interpolation = match sampler["interpolation"].as_str() {
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::CubicSpline,
        _ => Interpolation::Linear,
    };
    let slots = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let width = width.unwrap_or(values.len() / slots.max(1));
    if values.is_empty() || values.len() != slots * width || !times.is_sorted() {
        return Err(damaged(place, "a sampler's times are out of order, or do not match its values"));
    }
    Ok(Track { node, property, interpolation, times, values: widen(values), width })
}
