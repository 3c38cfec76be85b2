//! Makes clips show what they showed, once their nodes have other parents, other spaces and another rest pose.

use std::collections::HashMap;

use nalgebra::Quaternion;
use rayon::prelude::*;

use crate::animation::linear_keys::with_linear_keys;
use crate::animation::reduction::{rotation_track, translation_track};
use crate::animation::sampling::sample_clip;
use crate::math::{Mat4, Transform, Vec3, invert, is_similarity, origin_of};
use crate::model::{Clip, Interpolation, NodeId, Property, Scene, Track, as_stored};

const MOVES: [Property; 3] = [Property::Translation, Property::Rotation, Property::Scale];
/// A clip that has to be keyed anew is looked at so often in a second, besides at its own keys.
const RATE: f64 = 60.0;
/// And at most so often in all, besides those.
const MOST_FRAMES: f64 = 20_000.0;
/// New keys are exact to within this many metres or radians, or this share of a scale.
pub const TOLERANCE: f64 = 2e-4;

/// What becomes of a node's transform L, which is relative to `parent`: it is `before` × L × `after`.
pub struct Change {
    pub parent: Option<NodeId>,
    pub before: Mat4,
    pub after: Mat4,
    /// Its new stored pose.
    pub rest: Transform,
}

impl Change {
    /// Exact if both matrices are similarities. Unlike a product of matrices, it keeps the rotation under a scale of zero.
    pub fn of_transform(&self, local: &Transform) -> Transform {
        let (before, after) = (Transform::from_matrix(&self.before), Transform::from_matrix(&self.after));
        Transform {
            translation: origin_of(&(self.before * local.matrix() * self.after)),
            rotation: before.rotation * local.rotation * after.rotation,
            scale: local.scale * before.scale.x * after.scale.x,
        }
    }

    /// The same for keys, which stay where they are. A spline's tangents are directions.
    fn of_track(&self, track: &Track) -> Track {
        let (before, after) = (Transform::from_matrix(&self.before), Transform::from_matrix(&self.after));
        let mut track = track.clone();
        for (slot, value) in track.values.chunks_mut(track.width).enumerate() {
            let is_tangent = track.interpolation == Interpolation::CubicSpline && slot % 3 != 1;
            match track.property {
                Property::Translation => {
                    let moved = self.before * Vec3::from_column_slice(value).push(f64::from(!is_tangent));
                    value.copy_from_slice(moved.xyz().as_slice());
                }
                Property::Rotation => {
                    let turned =
                        *before.rotation * Quaternion::new(value[3], value[0], value[1], value[2]) * *after.rotation;
                    value.copy_from_slice(turned.coords.as_slice());
                }
                _ => value.iter_mut().for_each(|factor| *factor *= before.scale.x * after.scale.x),
            }
        }
        track
    }
}

/// The tracks that replace the clip's, or join them. `scene` is the old one, and each of its nodes has a change.
/// A node that the clip left in the old rest pose gets keys that hold it there.
pub fn converted_clip(clip: &Clip, scene: &Scene, changes: &[Change]) -> Vec<Track> {
    let moving = clip.tracks.iter().filter(|track| MOVES.contains(&track.property));
    let old: HashMap<(NodeId, Property), &Track> = moving.map(|track| ((track.node, track.property), track)).collect();
    if old.is_empty() {
        return Vec::new();
    }
    let (mut tracks, mut to_sample) = (Vec::new(), Vec::new());
    let ends = if clip.duration() > 0.0 { vec![0.0, clip.duration()] } else { vec![0.0] };
    for (id, change) in scene.ids().zip(changes) {
        let node = &scene.nodes[id];
        let turns_a_scale = Transform::from_matrix(&change.after).rotation.angle() > TOLERANCE
            && (old.contains_key(&(id, Property::Scale)) || !is_similarity(&node.local));
        if change.parent != node.parent
            || !is_similarity(&change.before)
            || !is_similarity(&change.after)
            || turns_a_scale
        {
            to_sample.push(id);
            continue;
        }
        let is_same = change.before.is_identity(1e-6) && change.after.is_identity(1e-6);
        for held in keyed(id, &ends, &vec![change.of_transform(&node.transform); ends.len()]) {
            match old.get(&(id, held.property)) {
                Some(track) => tracks.extend((!is_same).then(|| change.of_track(track))),
                None => tracks.extend((!is_at_rest(&held, &change.rest)).then_some(held)),
            }
        }
    }
    let is_needed = |track: &Track| {
        old.contains_key(&(track.node, track.property)) || !is_at_rest(track, &changes[track.node].rest)
    };
    tracks.extend(sampled(clip, scene, changes, &to_sample).into_iter().filter(is_needed));
    tracks
}

/// The moments that show all of a clip's motion.
pub fn sample_times(clip: &Clip) -> Vec<f64> {
    let frames = (clip.duration() * RATE).ceil().clamp(1.0, MOST_FRAMES);
    let mut times: Vec<f64> = (0..=frames as u32).map(|frame| clip.duration() * f64::from(frame) / frames).collect();
    for track in &clip.tracks {
        let is_step = track.interpolation == Interpolation::Step;
        times.extend(if is_step { with_linear_keys(track.clone()).times } else { track.times.clone() });
    }
    times.iter_mut().for_each(|time| *time = as_stored(time.max(0.0)));
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    times
}

fn sampled(clip: &Clip, scene: &Scene, changes: &[Change], nodes: &[NodeId]) -> Vec<Track> {
    if nodes.is_empty() {
        return Vec::new();
    }
    let times = sample_times(clip);
    let locals_at = |&time: &f64| {
        let pose = sample_clip(clip, scene, time);
        let worlds = pose.worlds(scene);
        let local = |&node: &NodeId| {
            let Change { parent, before, after, rest } = &changes[node];
            let old = match *parent {
                parent if parent == scene.nodes[node].parent => {
                    Some(pose.transforms.get(&node).map_or(scene.nodes[node].local, Transform::matrix))
                }
                Some(parent) => invert(&worlds[parent]).map(|inverse| inverse * worlds[node]),
                None => Some(worlds[node]),
            };
            old.map_or(*rest, |old| Transform::from_matrix(&(before * old * after)))
        };
        nodes.iter().map(local).collect()
    };
    let frames: Vec<Vec<Transform>> = times.par_iter().map(locals_at).collect();
    let of_node = |(place, &node)| keyed(node, &times, &Vec::from_iter(frames.iter().map(|own: &Vec<_>| own[place])));
    nodes.iter().enumerate().flat_map(of_node).collect()
}

/// A track for each of [`MOVES`].
fn keyed(node: NodeId, times: &[f64], samples: &[Transform]) -> [Track; 3] {
    let vectors = |part: fn(&Transform) -> Vec3| {
        translation_track(node, times, &Vec::from_iter(samples.iter().map(part)), TOLERANCE)
    };
    [
        vectors(|own| own.translation),
        rotation_track(node, times, &Vec::from_iter(samples.iter().map(|own| own.rotation)), TOLERANCE),
        Track { property: Property::Scale, ..vectors(|own| own.scale) },
    ]
}

fn is_at_rest(track: &Track, rest: &Transform) -> bool {
    let is_near = |value: &[f64], wanted: &[f64], sign: f64| {
        value.iter().zip(wanted).all(|(own, wanted)| (own - sign * wanted).abs() < TOLERANCE / 2.0)
    };
    track.values.chunks(track.width).all(|value| match track.property {
        Property::Translation => is_near(value, rest.translation.as_slice(), 1.0),
        Property::Rotation => [1.0, -1.0].into_iter().any(|sign| is_near(value, rest.rotation.coords.as_slice(), sign)),
        _ => is_near(value, rest.scale.as_slice(), 1.0),
    })
}
