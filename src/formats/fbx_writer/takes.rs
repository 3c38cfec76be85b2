//! One take for each clip, with a linear curve for each component of a track.

use std::collections::HashMap;

use nalgebra::Quaternion;

use super::container::Record;
use super::euler::curves_of;
use super::nodes::Models;
use super::objects::{Id, Objects, Properties, UNITS};
use super::shapes::FULL_WEIGHT;
use crate::math::{Quat, Vec3};
use crate::model::{Clip, NodeId, Property, Scene, Track};

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
/// Frame rates with their `TimeMode`, the likeliest first.
const FRAME_RATES: [(f64, i32); 5] = [(30.0, 6), (24.0, 11), (25.0, 10), (60.0, 3), (120.0, 1)];
/// For keys that lie on the frames of none of those.
const FALLBACK_RATE: (f64, i32) = FRAME_RATES[3];
/// A key within this share of a frame is on it.
const ON_FRAME: f64 = 0.02;
/// The flags of a linear key.
const LINEAR_KEY: i32 = 0x104;
/// A key's two tangent weights of a third each, which are two 16-bit numbers in the bits of a float.
const DEFAULT_WEIGHTS: f32 = f32::from_bits(0x0D05_0D05);

/// The frame rate and its `TimeMode`. Engines sample the curves at it, so it is one on whose frames the keys lie.
pub fn frame_rate(clips: &[Clip]) -> (f64, i32) {
    let times = || clips.iter().flat_map(|clip| &clip.tracks).flat_map(|track| &track.times);
    let fits = |&(rate, _): &(f64, i32)| times().all(|time| (time * rate - (time * rate).round()).abs() < ON_FRAME);
    FRAME_RATES.into_iter().find(fits).unwrap_or(FALLBACK_RATE)
}

pub struct TakeWriter<'a> {
    pub scene: &'a Scene,
    pub models: &'a Models,
    /// The blend-shape channels of each node's mesh.
    pub channels: HashMap<NodeId, Vec<Id>>,
    /// Frames in a second.
    pub rate: f64,
}

impl TakeWriter<'_> {
    /// Keys that 32-bit floats have rounded go back onto their frames.
    pub fn ticks(&self, seconds: f64) -> i64 {
        let (frame, whole) = (seconds * self.rate, (seconds * self.rate).round());
        (if (frame - whole).abs() < ON_FRAME { whole } else { frame } / self.rate * TICKS_PER_SECOND).round() as i64
    }

    /// Adds a clip whose tracks are all linear. Returns its entry in the section `Takes`.
    pub fn add(&self, objects: &mut Objects, clip: &Clip) -> Record {
        let end = self.ticks(clip.duration());
        let span = Properties::default()
            .time("LocalStart", 0)
            .time("LocalStop", end)
            .time("ReferenceStart", 0)
            .time("ReferenceStop", end);
        let stack = objects.add(["AnimationStack", "AnimStack", ""], &clip.name, vec![span.record()]);
        // Autodesk's library takes a layer without any content for a broken one.
        let weight = Properties::default().number("Weight", FULL_WEIGHT).record();
        let layer = objects.add_to(stack, ["AnimationLayer", "AnimLayer", ""], "Base", vec![weight]);
        clip.tracks.iter().for_each(|track| self.add_track(objects, layer, track));
        let time = |name| Record { name, fields: vec![0i64.into(), end.into()], children: Vec::new() };
        Record::leaf("Take", clip.name.as_str()).holding(vec![
            Record::leaf("FileName", "take.tak"),
            time("LocalTime"),
            time("ReferenceTime"),
        ])
    }

    fn add_track(&self, objects: &mut Objects, layer: Id, track: &Track) {
        let keys = track.times.iter().copied().zip(track.values.chunks(track.width));
        let vectors =
            |factor: f64| keys.clone().map(|(time, value)| (time, Vec3::from_column_slice(value) * factor)).collect();
        let (name, property, keys): (_, _, Vec<(f64, Vec3)>) = match track.property {
            Property::Translation => ("T", "Lcl Translation", vectors(UNITS)),
            Property::Scale => ("S", "Lcl Scaling", vectors(1.0)),
            Property::Rotation => {
                let rotation = |own: &[f64]| {
                    Quat::try_new(Quaternion::new(own[3], own[0], own[1], own[2]), 0.0).unwrap_or_default()
                };
                (
                    "R",
                    "Lcl Rotation",
                    curves_of(
                        keys.map(|(time, value)| (time, rotation(value))),
                        &self.scene.nodes[track.node].transform.rotation,
                    ),
                )
            }
            Property::MorphWeights => {
                for (target, &channel) in
                    self.channels.get(&track.node).into_iter().flatten().enumerate().take(track.width)
                {
                    let curve = keys.clone().map(|(time, weights)| (time, weights[target] * FULL_WEIGHT)).collect();
                    self.add_curves(objects, layer, (channel, ["DeformPercent"; 2]), vec![("d|DeformPercent", curve)]);
                }
                return;
            }
        };
        let Some(model) = self.models.of_node[track.node] else { return };
        let curve = |(axis, name)| {
            (name, keys.iter().map(|(time, value): &(f64, Vec3)| (*time, value[axis as usize])).collect())
        };
        self.add_curves(
            objects,
            layer,
            (model, [name, property]),
            [(0u8, "d|X"), (1, "d|Y"), (2, "d|Z")].map(curve).into(),
        );
    }

    fn add_curves(
        &self,
        objects: &mut Objects,
        layer: Id,
        (target, [name, property]): (Id, [&str; 2]),
        curves: Vec<(&str, Vec<(f64, f64)>)>,
    ) {
        let defaults =
            curves.iter().fold(Properties::default(), |all, (component, keys)| all.number(component, keys[0].1));
        let node = objects.add_to(layer, ["AnimationCurveNode", "AnimCurveNode", ""], name, vec![defaults.record()]);
        objects.connect_to_property(node, target, property);
        for (component, keys) in curves {
            // A key that is the same as both its neighbours says nothing.
            let is_needed = |&at: &usize| {
                at == 0 || at + 1 == keys.len() || keys[at - 1].1 != keys[at].1 || keys[at].1 != keys[at + 1].1
            };
            let (mut times, values): (Vec<i64>, Vec<f32>) =
                (0..keys.len()).filter(is_needed).map(|at| (self.ticks(keys[at].0), keys[at].1 as f32)).unzip();
            (1..times.len()).for_each(|at| times[at] = times[at].max(times[at - 1].saturating_add(1)));
            let content = vec![
                Record::leaf("Default", keys[0].1),
                Record::leaf("KeyVer", 4008),
                Record::leaf("KeyTime", times),
                Record::leaf("KeyValueFloat", values.clone()),
                Record::leaf("KeyAttrFlags", vec![LINEAR_KEY]),
                Record::leaf("KeyAttrDataFloat", vec![0.0, 0.0, DEFAULT_WEIGHTS, 0.0]),
                Record::leaf("KeyAttrRefCount", vec![values.len() as i32]),
            ];
            let curve = objects.add(["AnimationCurve", "AnimCurve", ""], "", content);
            objects.connect_to_property(curve, node, component);
        }
    }
}
