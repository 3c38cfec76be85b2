//! Animations: the channels that stay, and the tracks that are new.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::formats::gltf::storage::channels::{channel_target, path_of, retarget_channel};
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Animation, Character, Interpolation, NodeId, Property};
use crate::support::error::Checked;

/// Its number in the source file, unless it is to be written from nothing.
fn origin_of(animation: &Animation, before: &Character) -> Option<usize> {
    animation.origin.filter(|&origin| origin < before.animations.len())
}

/// Lists the animations, each with those of its old channels that stay. Returns whether any keys were let go.
pub fn arrange_animations(document: &mut Document, before: &Character, after: &Character) -> bool {
    if before.animations.is_empty() && after.animations.is_empty() {
        return false;
    }
    let mut old = std::mem::take(json::list_mut(&mut document.json, "animations"));
    let samplers = |animations: &[Value]| animations.iter().map(|own| json::list(own, "samplers").len()).sum::<usize>();
    let samplers_before = samplers(&old);
    let arranged = |animation: &Animation| match origin_of(animation, before) {
        Some(origin) => with_channels(old[origin].take(), animation),
        None => {
            let mut object = json!({});
            json::set(&mut object, "name", json!(animation.name));
            json::set(&mut object, "extras", animation.properties.clone());
            object
        }
    };
    let objects: Vec<Value> = after.animations.iter().map(arranged).collect();
    let has_freed = samplers(&objects) < samplers_before;
    json::set_list(&mut document.json, "animations", objects);
    has_freed
}

/// Keeps the channels that the animation still has, and drops the samplers that only the others used.
fn with_channels(mut object: Value, animation: &Animation) -> Value {
    let old = json::list(&object, "channels");
    let kept = || animation.channels.iter().filter_map(|channel| Some((channel.origin?, channel.node)));
    let target_of = |origin: usize| channel_target(&old[origin]).map(|target| target.0);
    let has_moved = |origin: usize, node: Option<NodeId>| {
        node.map(|node| node.index()).filter(|&node| target_of(origin) != Some(node))
    };
    if kept().map(|entry| entry.0).eq(0..old.len()) && kept().all(|(origin, node)| has_moved(origin, node).is_none()) {
        return object;
    }
    let copy = |(origin, node)| {
        let mut channel = Value::clone(&old[origin]);
        has_moved(origin, node).into_iter().for_each(|node| retarget_channel(&mut channel, node));
        channel
    };
    let mut channels: Vec<Value> = kept().map(copy).collect();
    let samplers_of = |channels: &[Value]| -> BTreeSet<usize> {
        channels.iter().filter_map(|own| json::index(&own["sampler"])).collect()
    };
    let unused = Vec::from_iter(&samplers_of(old) - &samplers_of(&channels));
    for channel in &mut channels {
        if let Some(sampler) = json::index(&channel["sampler"]) {
            channel["sampler"] = (sampler - unused.partition_point(|&gone| gone < sampler)).into();
        }
    }
    let mut numbers = 0..;
    json::list_mut(&mut object, "samplers")
        .retain(|_| numbers.next().is_some_and(|at| unused.binary_search(&at).is_err()));
    object["channels"] = channels.into();
    object
}

/// Tracks with the same times or values share an accessor.
pub fn append_tracks(document: &mut Document, before: &Character, after: &Character) -> Checked<()> {
    let mut stored: HashMap<(Option<Property>, Vec<u32>), usize> = HashMap::new();
    let mut accessor = |document: &mut Document, property: Option<Property>, numbers: &[f64]| {
        let floats: Vec<f32> = numbers.iter().map(|&number| number as f32).collect();
        *stored.entry((property, floats.iter().map(|float| float.to_bits()).collect())).or_insert_with(
            || match property {
                None => document.push_bounded_floats::<1>(floats.as_chunks().0, None),
                Some(Property::MorphWeights) => document.push_floats::<1>(floats.as_chunks().0, None),
                Some(Property::Rotation) => document.push_floats::<4>(floats.as_chunks().0, None),
                Some(_) => document.push_floats::<3>(floats.as_chunks().0, None),
            },
        )
    };
    for (index, animation) in after.animations.iter().enumerate() {
        let is_all_new = origin_of(animation, before).is_none();
        for channel in animation.channels.iter().filter(|channel| is_all_new || channel.origin.is_none()) {
            let Some(track) = channel.track()? else { continue };
            let input = accessor(document, None, &track.times);
            let mut sampler =
                json!({"input": input, "output": accessor(document, Some(track.property), &track.values)});
            match track.interpolation {
                Interpolation::Linear => {}
                Interpolation::Step => sampler["interpolation"] = "STEP".into(),
                Interpolation::CubicSpline => sampler["interpolation"] = "CUBICSPLINE".into(),
            }
            let object = &mut document.json["animations"][index];
            let sampler = json::push(object, "samplers", sampler);
            let target = json!({"node": track.node.index(), "path": path_of(track.property)});
            json::push(object, "channels", json!({"sampler": sampler, "target": target}));
        }
    }
    Ok(())
}
