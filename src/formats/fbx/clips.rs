//! Takes as clips. The library flattens layers, curves and Euler angles into linear keys.

use std::collections::HashMap;

use ufbx::{BakedVec3, ExtrapolationMode, evaluate_baked_quat, evaluate_baked_vec3};

use super::load::{allocator, fault_of, rotation, vector};
use super::morphs::{channels, shape_weights};
use super::nodes::Nodes;
use crate::model::{Clip, NodeId, Property, Track};
use crate::support::error::{Checked, Fault};
use crate::support::limits;

/// The property by which a blend channel is animated, from 0 to 100.
pub const CHANNEL_PERCENT: &str = "DeformPercent";
/// In frames a second, for a file whose own rate makes no sense.
const USUAL_FRAME_RATE: f64 = 30.0;
/// In frames a second. Some files count in milliseconds, which is finer than any screen shows.
const HIGHEST_FRAME_RATE: f64 = 240.0;
/// Keys this many frames apart, or fewer, are baked already and get no samples between them.
const BAKED_KEY_GAP: f64 = 1.5;
/// The most samples between two keys. Keys that lie farther apart are sampled at every second frame, and so on.
const MOST_SAMPLES_IN_GAP: usize = 1 << 14;
/// About what one frame of one node takes while it is baked and written, in bytes.
const BYTES_PER_POSE: usize = 200;

/// `meshes` are those with their nodes. Takes without curves, which most exporters add, are left out.
pub fn read_clips(scene: &ufbx::Scene, nodes: &Nodes, meshes: &[(&ufbx::Mesh, NodeId)]) -> Checked<Vec<Clip>> {
    let stated_rate = Some(scene.settings.frames_per_second).filter(|&rate| rate >= 1.0);
    let frame_rate = stated_rate.map_or(USUAL_FRAME_RATE, |rate| rate.min(HIGHEST_FRAME_RATE));
    let mut clips = Vec::new();
    for source in (&scene.anim_stacks).into_iter().filter(|take| curved_properties(take).next().is_some()) {
        let in_take = |fault: Fault| fault.with_place(format!("take '{}'", source.element.name));
        let baked = bake(scene, source, frame_rate).map_err(in_take)?;
        let take = Take::new(source, frame_rate, baked.nodes.len() + baked.elements.len()).map_err(in_take)?;
        let mut tracks = Vec::new();
        for moved in baked.nodes.iter() {
            let node = &scene.nodes[moved.typed_id as usize];
            tracks.extend(nodes.id_of(node).into_iter().flat_map(|id| take.node_tracks(id, node, moved)));
        }
        let percents: HashMap<u32, &[BakedVec3]> = (baked.elements.iter())
            .filter_map(|element| {
                let property = element.props.iter().find(|property| property.name == CHANNEL_PERCENT)?;
                Some((element.element_id, &*property.keys)).filter(|(_, keys)| !keys.is_empty())
            })
            .collect();
        tracks.extend(meshes.iter().filter_map(|&(mesh, node)| take.morph_track(node, mesh, &percents)));
        tracks.retain(|track| !track.values.is_empty());
        if !tracks.is_empty() {
            clips.push(Clip { name: source.element.name.to_string(), tracks });
        }
    }
    Ok(clips)
}

/// The properties that a take has keys for.
pub fn curved_properties(take: &ufbx::AnimStack) -> impl Iterator<Item = &ufbx::AnimProp> {
    let has_keys = |property: &&ufbx::AnimProp| {
        property.anim_value.curves.iter().flatten().any(|curve| !curve.keyframes.is_empty())
    };
    (&take.layers).into_iter().flat_map(|layer| layer.anim_props.iter()).filter(has_keys)
}

fn bake(scene: &ufbx::Scene, take: &ufbx::AnimStack, frame_rate: f64) -> Checked<ufbx::BakedAnimRoot> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        resample_rate: frame_rate,
        minimum_sample_rate: frame_rate / BAKED_KEY_GAP,
        max_keyframe_segments: MOST_SAMPLES_IN_GAP,
        ..Default::default()
    };
    ufbx::bake_anim(scene, &take.anim, options).map_err(|error| fault_of(&error))
}

/// Curves may run on past a take, and several takes may be cut from the same ones. Times are the file's, in seconds.
struct Take<'a> {
    anim: &'a ufbx::Anim,
    start: f64,
    end: f64,
    /// The library bakes only between a curve's keys. If some curve cycles or goes on beyond them, this holds every
    /// frame of the take, at which the curves themselves are evaluated.
    frames: Vec<f64>,
}

impl<'a> Take<'a> {
    /// `moved` is the number of nodes and other things that it animates.
    fn new(source: &'a ufbx::AnimStack, frame_rate: f64, moved: usize) -> Checked<Self> {
        let (start, end) = (source.time_begin, source.time_end);
        if end <= start {
            return Ok(Self { anim: &source.anim, start, end: f64::INFINITY, frames: Vec::new() });
        }
        let goes_on = |way: &ufbx::Extrapolation| way.mode != ExtrapolationMode::Constant;
        let mut curves = curved_properties(source).flat_map(|property| property.anim_value.curves.iter().flatten());
        let is_extrapolated = curves.any(|curve| {
            let goes_before = start < curve.min_time && goes_on(&curve.pre_extrapolation);
            curve.keyframes.len() > 1 && (goes_before || (end > curve.max_time && goes_on(&curve.post_extrapolation)))
        });
        let count = if is_extrapolated { ((end - start) * frame_rate).ceil() + 1.0 } else { 0.0 };
        let most = limits::DECODED_BYTES / BYTES_PER_POSE / moved.max(1);
        let count = (limits::check("", "frames", count as u64, most))
            .map_err(|fault| fault.with_fix("shorten the take, and export the file again"))?;
        let frames = (0..count).map(|frame| start + frame as f64 / frame_rate).collect();
        Ok(Self { anim: &source.anim, start, end, frames })
    }

    /// The times of the frames and of the `keys`, held within the take, in order, and still distinct in the 32 bits
    /// that glTF stores.
    fn times(&self, keys: impl Iterator<Item = f64>) -> Vec<f64> {
        let stored = |time: f64| (time - self.start) as f32;
        let times = keys.chain(self.frames.iter().copied()).map(|time| time.clamp(self.start, self.end));
        let mut times: Vec<f64> = times.filter(|&time| stored(time).is_finite()).collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by_key(|time| stored(*time));
        times
    }

    fn track(&self, node: NodeId, property: Property, times: &[f64], values: Vec<f64>) -> Track {
        Track::linear(node, property, times.iter().map(|time| time - self.start).collect(), values)
    }

    fn node_tracks(&self, id: NodeId, node: &ufbx::Node, baked: &ufbx::BakedNode) -> [Track; 3] {
        let evaluated = |time| (!self.frames.is_empty()).then(|| node.evaluate_transform(self.anim, time));
        let vectors = |property, keys: &[BakedVec3], of: fn(ufbx::Transform) -> ufbx::Vec3| {
            let times = self.times(keys.iter().map(|key| key.time));
            let value = |&time: &f64| vector(evaluated(time).map_or_else(|| evaluate_baked_vec3(keys, time), of));
            self.track(id, property, &times, times.iter().map(value).flat_map(<[f64; 3]>::from).collect())
        };
        let times = self.times(baked.rotation_keys.iter().map(|key| key.time));
        let mut turns: Vec<[f64; 4]> = Vec::new();
        for &time in &times {
            let turn =
                evaluated(time).map_or_else(|| evaluate_baked_quat(&baked.rotation_keys, time), |all| all.rotation);
            let turn = rotation(turn).coords;
            // Of the two quaternions for a rotation, the one nearer to the last takes the short way in every player.
            let is_opposite = turns.last().is_some_and(|&last| turn.dot(&nalgebra::Vector4::from(last)) < 0.0);
            turns.push(if is_opposite { -turn } else { turn }.into());
        }
        [
            vectors(Property::Translation, &baked.translation_keys, |all| all.translation),
            self.track(id, Property::Rotation, &times, turns.into_flattened()),
            vectors(Property::Scale, &baked.scale_keys, |all| all.scale),
        ]
    }

    fn morph_track(&self, node: NodeId, mesh: &ufbx::Mesh, percents: &HashMap<u32, &[BakedVec3]>) -> Option<Track> {
        let keys_of = |channel: &ufbx::BlendChannel| percents.get(&channel.element.element_id).copied();
        channels(mesh).find_map(keys_of)?;
        let times = self.times(channels(mesh).filter_map(|own| Some(turning_times(own, keys_of(own)?))).flatten());
        let weights_at = |&time: &f64| {
            channels(mesh).flat_map(move |channel| {
                let value = match keys_of(channel) {
                    None => channel.weight,
                    Some(keys) if self.frames.is_empty() => evaluate_baked_vec3(keys, time).x / 100.0,
                    Some(_) => channel.evaluate_blend_weight(self.anim, time),
                };
                shape_weights(channel, value)
            })
        };
        Some(self.track(node, Property::MorphWeights, &times, times.iter().flat_map(weights_at).collect()))
    }
}

/// The channel's keys, and the moments between them at which it passes an in-between shape.
fn turning_times(channel: &ufbx::BlendChannel, keys: &[BakedVec3]) -> Vec<f64> {
    let passes = keys.windows(2).flat_map(|pair| {
        channel.keyframes.iter().filter_map(|shape| {
            let share = (100.0 * shape.target_weight - pair[0].value.x) / (pair[1].value.x - pair[0].value.x);
            (share > 0.0 && share < 1.0).then(|| pair[0].time + share * (pair[1].time - pair[0].time))
        })
    });
    keys.iter().map(|key| key.time).chain(passes).collect()
}
