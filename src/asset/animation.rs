//! Node poses: the stored one, one sampled from an animation, and new animations.

use std::collections::HashMap;

use nalgebra::{Quaternion, UnitQuaternion};
use serde_json::{Value, json};

use super::scene::channel_target;
use super::{Asset, Scene, json};
use crate::error::{Checked, Fault};
use crate::geometry::{Mat4, Transform, Vec3};
use crate::patterns::Named;

/// Times in seconds, each with a rotation.
pub type RotationKeys = Vec<(f32, UnitQuaternion<f64>)>;

/// What differs from the pose that the file stores.
#[derive(Debug, Clone, Default)]
pub struct NodePose {
    pub transforms: HashMap<usize, Transform>,
    pub morph_weights: HashMap<usize, Vec<f64>>,
}

impl NodePose {
    pub fn transform_mut(&mut self, scene: &Scene, node: usize) -> &mut Transform {
        self.transforms.entry(node).or_insert(scene.nodes[node].transform)
    }

    pub fn worlds(&self, scene: &Scene) -> Vec<Mat4> {
        let mut worlds = vec![Mat4::identity(); scene.nodes.len()];
        for &node in &scene.order {
            let local = self.transforms.get(&node).map_or(scene.nodes[node].local, Transform::matrix);
            worlds[node] = scene.nodes[node].parent.map_or(local, |parent| worlds[parent] * local);
        }
        worlds
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

struct Track {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f64>,
    /// `width` numbers for each key; for a spline, an in-tangent, a value and an out-tangent.
    values: Vec<f64>,
    width: usize,
}

pub struct Clip {
    pub name: String,
    tracks: Vec<Track>,
}

impl Asset {
    /// The animation with this name; one without a name goes by its index.
    pub(crate) fn clip(&self, scene: &Scene, name: &str) -> Checked<Clip> {
        let animations = json::list(&self.json, "animations");
        if animations.is_empty() {
            return Err(Fault::new(
                "",
                format!("--animation '{name}' cannot be played: the file has no animation"),
                "turn joints with --rotate instead",
            ));
        }
        let names: Vec<String> = animations
            .iter()
            .enumerate()
            .map(|(index, animation)| {
                animation["name"].as_str().filter(|name| !name.is_empty()).map_or(index.to_string(), str::to_owned)
            })
            .collect();
        let by_index = || name.parse().ok().filter(|&index: &usize| index < names.len());
        let index = match names.iter().position(|known| known == name).or_else(by_index) {
            Some(index) => index,
            None => Named::new("animation", names.iter().map(|name| vec![name.as_str()]))
                .exactly_one("--animation", name)
                .map_err(|fault| Fault {
                    fix: format!("give one of '{}', or its index", names.join("', '")),
                    ..fault
                })?,
        };
        let place = format!("animations[{index}]");
        let tracks = json::list(&animations[index], "channels")
            .iter()
            .filter_map(|channel| self.track(scene, &animations[index], channel, &place).transpose());
        Ok(Clip { name: names[index].clone(), tracks: tracks.collect::<Checked<_>>()? })
    }

    /// `None` for a channel that moves no node.
    fn track(&self, scene: &Scene, animation: &Value, channel: &Value, place: &str) -> Checked<Option<Track>> {
        let (node, property) = match channel_target(channel).filter(|target| target.0 < scene.nodes.len()) {
            Some((node, "translation")) => (node, Property::Translation),
            Some((node, "rotation")) => (node, Property::Rotation),
            Some((node, "scale")) => (node, Property::Scale),
            Some((node, "weights")) => (node, Property::MorphWeights),
            _ => return Ok(None),
        };
        let sampler = json::item(animation, "samplers", json::index(&channel["sampler"]).unwrap_or(usize::MAX), place)?;
        let read = |key: &str| {
            self.accessor(
                json::index(&sampler[key]).ok_or_else(|| Fault::damaged(place, format!("a sampler has no {key}")))?,
                place,
            )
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
            return Err(Fault::damaged(place, "a sampler's times are out of order, or do not match its values"));
        }
        Ok(Some(Track { node, property, interpolation, times, values: widen(values), width }))
    }

    /// Puts an animation of rotations first, where viewers play it. Each track has a node and its keys.
    pub(crate) fn prepend_animation(&mut self, scene: &Scene, name: &str, tracks: &[(usize, RotationKeys)]) {
        let mut animation = json!({"name": name});
        for (node, keys) in tracks {
            // An animated node may not have a matrix.
            if !self.json["nodes"][node]["matrix"].is_null() {
                self.set_transform(*node, &scene.nodes[*node].transform);
            }
            let input = self.push_bounded_floats(&keys.iter().map(|key| [key.0]).collect::<Vec<_>>(), None);
            let output = self.push_floats::<4>(
                &keys.iter().map(|key| key.1.coords.map(|x| x as f32).into()).collect::<Vec<_>>(),
                None,
            );
            let sampler = json::push(&mut animation, "samplers", json!({"input": input, "output": output}));
            json::push(
                &mut animation,
                "channels",
                json!({"sampler": sampler, "target": {"node": node, "path": "rotation"}}),
            );
        }
        if !tracks.is_empty() {
            json::list_mut(&mut self.json, "animations").insert(0, animation);
        }
    }

    pub(super) fn set_transform(&mut self, node: usize, transform: &Transform) {
        let object = &mut self.json["nodes"][node];
        json::remove(object, "matrix");
        object["translation"] = transform.translation.as_slice().into();
        object["rotation"] = transform.rotation.coords.as_slice().into();
        object["scale"] = transform.scale.as_slice().into();
    }
}

impl Clip {
    /// The time of the last key.
    pub fn duration(&self) -> f64 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f64::max)
    }

    /// Before its first key and after its last, a track holds still.
    pub fn sample(&self, scene: &Scene, time: f64) -> NodePose {
        let mut pose = NodePose::default();
        for track in &self.tracks {
            let values = track.sample(time);
            match track.property {
                Property::Translation => {
                    pose.transform_mut(scene, track.node).translation = Vec3::from_column_slice(&values)
                }
                Property::Scale => pose.transform_mut(scene, track.node).scale = Vec3::from_column_slice(&values),
                Property::Rotation => pose.transform_mut(scene, track.node).rotation = rotation(&values),
                Property::MorphWeights => drop(pose.morph_weights.insert(track.node, values)),
            }
        }
        pose
    }
}

fn rotation(values: &[f64]) -> UnitQuaternion<f64> {
    UnitQuaternion::try_new(Quaternion::new(values[3], values[0], values[1], values[2]), 0.0).unwrap_or_default()
}

impl Track {
    fn sample(&self, time: f64) -> Vec<f64> {
        let slot = |index: usize| &self.values[index * self.width..][..self.width];
        let value = |key: usize| slot(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key });
        // Keys are stored in f32, so a time given as 0.1 must reach the key at 0.1.
        let after = self.times.partition_point(|&key| key <= time.max(f64::from(time as f32)));
        let before = after.saturating_sub(1);
        if after == 0 || after == self.times.len() || self.interpolation == Interpolation::Step {
            return value(before).to_vec();
        }
        let span = self.times[after] - self.times[before];
        let t = ((time - self.times[before]) / span).clamp(0.0, 1.0);
        let mix = |terms: &[(f64, &[f64])]| {
            (0..self.width).map(|k| terms.iter().map(|(share, values)| share * values[k]).sum()).collect()
        };
        match (self.interpolation, self.property) {
            (Interpolation::CubicSpline, _) => {
                let (ease, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
                mix(&[
                    (1.0 - ease, value(before)),
                    (span * t * rest * rest, slot(3 * before + 2)),
                    (ease, value(after)),
                    (-span * t * t * rest, slot(3 * after)),
                ])
            }
            (_, Property::Rotation) => {
                let (from, to) = (rotation(value(before)), rotation(value(after)));
                from.try_slerp(&to, t, 1e-9).unwrap_or(from).coords.as_slice().to_vec()
            }
            _ => mix(&[(1.0 - t, value(before)), (t, value(after))]),
        }
    }
}
