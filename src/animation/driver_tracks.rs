//! Bakes drivers into tracks. Engines interpolate keys linearly, so keys are added until that is close enough.

use std::collections::BTreeSet;

use super::driving::{drive, drive_wound, hinge_nodes};
use super::sampling::sample_clip;
use super::winding::Winding;
use crate::model::{Clip, Drivers, Interpolation, NodeId, Property, Scene, Track};

/// How far a line between two keys may stray: in morph weight, in a quaternion's components or in a bone's lengths.
const TOLERANCE: f64 = 0.02;
/// A span between two keys is halved at most this often.
const MOST_HALVINGS: usize = 5;
/// No viewer shows a shorter span, in seconds. A step becomes a ramp of this length.
const SHORTEST_SPAN: f64 = 1e-3;
/// Numbers this close are the same to a file.
const SAME: f64 = 1e-6;

/// The tracks that play the drivers in a clip. They take the place of any for the same node and property.
pub fn driver_tracks(drivers: &Drivers, scene: &Scene, clip: &Clip) -> Vec<Track> {
    let inputs: BTreeSet<NodeId> = drivers.hinges().flat_map(|hinge| hinge_nodes(scene, hinge)).collect();
    let moves = |track: &&Track| track.property != Property::MorphWeights && inputs.contains(&track.node);
    let mut read = Clip { name: String::new(), tracks: clip.tracks.iter().filter(moves).cloned().collect() };
    let channels = driven_channels(drivers, scene, &read);
    let is_morphed = |track: &&Track| {
        track.property == Property::MorphWeights && channels.contains(&(track.node, Property::MorphWeights))
    };
    read.tracks.extend(clip.tracks.iter().filter(is_morphed).cloned());
    if channels.is_empty() {
        return Vec::new();
    }
    let times = key_times(&read);
    let baker = Baker { drivers, scene, clip: &read, channels, winding: Winding::of(drivers, scene, &read, &times) };
    let mut keys: Vec<Key> = Vec::new();
    for time in times {
        let next = baker.key(time, keys.last());
        baker.approach(&mut keys, next, MOST_HALVINGS);
    }
    let keys = baker.thinned(keys);
    baker
        .channels
        .iter()
        .enumerate()
        .map(|(channel, &(node, property))| track(node, property, &keys, channel))
        .collect()
}

fn driven_channels(drivers: &Drivers, scene: &Scene, clip: &Clip) -> Vec<(NodeId, Property)> {
    let mut pose = sample_clip(clip, scene, 0.0);
    drive(drivers, scene, &mut pose);
    let mut channels = Vec::new();
    for sub_joint in drivers.sub_joints.iter().filter(|sub_joint| pose.transforms.contains_key(&sub_joint.node)) {
        channels.push((sub_joint.node, Property::Rotation));
        let shifts = sub_joint.follows.iter().any(|follow| follow.shift != 0.0);
        channels.extend(shifts.then_some((sub_joint.node, Property::Translation)));
    }
    channels.extend(pose.morph_weights.keys().map(|&node| (node, Property::MorphWeights)));
    channels
}

/// In order, and distinct as f32.
fn key_times(clip: &Clip) -> Vec<f64> {
    let mut times = Vec::new();
    for track in &clip.tracks {
        times.extend(&track.times);
        let steps = (1..track.times.len()).filter(|_| track.interpolation == Interpolation::Step);
        let value = |key: usize| &track.values[key * track.width..][..track.width];
        let jumps = steps.filter(|&key| value(key) != value(key - 1));
        times.extend(jumps.map(|key| (track.times[key] - SHORTEST_SPAN).max(track.times[key - 1])));
    }
    times.iter_mut().for_each(|time| *time = f64::from(*time as f32));
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

fn track(node: NodeId, property: Property, keys: &[Key], channel: usize) -> Track {
    let first = &keys[0].values[channel];
    let is_still = keys.iter().all(|key| key.values[channel].iter().zip(first).all(|(a, b)| (a - b).abs() < SAME));
    let keys = if is_still { &keys[..1] } else { keys };
    let values = keys.iter().flat_map(|key| key.values[channel].iter().copied()).collect();
    Track::linear(node, property, keys.iter().map(|key| key.time).collect(), values)
}

struct Key {
    time: f64,
    /// For each channel.
    values: Vec<Vec<f64>>,
}

struct Baker<'a> {
    drivers: &'a Drivers,
    scene: &'a Scene,
    clip: &'a Clip,
    channels: Vec<(NodeId, Property)>,
    winding: Winding,
}

impl Baker<'_> {
    /// Its quaternions are on the side of those `before`, as some engines need.
    fn key(&self, time: f64, before: Option<&Key>) -> Key {
        let mut pose = sample_clip(self.clip, self.scene, time);
        drive_wound(self.drivers, self.scene, &mut pose, Some(&self.winding.at(time)));
        let value = |(channel, &(node, property)): (usize, &(NodeId, Property))| match property {
            Property::MorphWeights => pose.morph_weights[&node].clone(),
            Property::Rotation => {
                let coordinates = pose.transforms[&node].rotation.coords;
                let alignment = |key: &Key| key.values[channel].iter().zip(&coordinates).map(|(a, b)| a * b).sum();
                (coordinates * before.map_or(1.0f64, alignment).signum()).as_slice().to_vec()
            }
            _ => pose.transforms[&node].translation.as_slice().to_vec(),
        };
        Key { time, values: self.channels.iter().enumerate().map(value).collect() }
    }

    /// Appends `next`, after the keys that are needed on the way there.
    fn approach(&self, keys: &mut Vec<Key>, next: Key, halvings: usize) {
        if let Some(last) = keys.last().filter(|last| halvings > 0 && next.time - last.time > 4.0 * SHORTEST_SPAN) {
            let middle = self.key(f64::from(((last.time + next.time) / 2.0) as f32), Some(last));
            // A curve can pass through the middle of its chord, so a first look is taken beside it too.
            let early = (halvings == MOST_HALVINGS).then(|| self.key((last.time + middle.time) / 2.0, Some(last)));
            let is_between = last.time < middle.time && middle.time < next.time;
            if is_between && early.iter().chain([&middle]).any(|key| self.strays(last, key, &next, TOLERANCE)) {
                self.approach(keys, middle, halvings - 1);
                return self.approach(keys, next, halvings - 1);
            }
        }
        keys.push(next);
    }

    /// Drops every key that lies on the line between its neighbours, but never two in a row.
    fn thinned(&self, keys: Vec<Key>) -> Vec<Key> {
        let mut is_kept = vec![true; keys.len()];
        for (index, trio) in keys.windows(3).enumerate() {
            is_kept[index + 1] = !is_kept[index] || self.strays(&trio[0], &trio[1], &trio[2], TOLERANCE / 20.0);
        }
        keys.into_iter().zip(is_kept).filter_map(|(key, is_kept)| is_kept.then_some(key)).collect()
    }

    fn strays(&self, from: &Key, key: &Key, to: &Key, tolerance: f64) -> bool {
        let share = (key.time - from.time) / (to.time - from.time);
        self.channels.iter().enumerate().any(|(channel, &(node, property))| {
            let reach = self.scene.nodes[node].transform.translation.norm();
            let allowed = tolerance * if property == Property::Translation { reach } else { 1.0 };
            let ends = from.values[channel].iter().zip(&to.values[channel]);
            ends.zip(&key.values[channel]).any(|((a, b), value)| (a + (b - a) * share - value).abs() > allowed)
        })
    }
}
