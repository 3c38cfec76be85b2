//! A clip's pose at any time, interpolated as glTF 2.0 specifies.

use nalgebra::{Quaternion, UnitQuaternion};

use super::pose::Pose;
use crate::math::Vec3;
use crate::model::{Clip, Interpolation, Property, Scene, Track};

/// Before its first key and after its last, a track holds still.
pub fn sample_clip(clip: &Clip, scene: &Scene, time: f64) -> Pose {
    let mut pose = Pose::default();
    for track in &clip.tracks {
        let values = sample_track(track, time);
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

fn rotation(values: &[f64]) -> UnitQuaternion<f64> {
    UnitQuaternion::try_new(Quaternion::new(values[3], values[0], values[1], values[2]), 0.0).unwrap_or_default()
}

/// A track's value at a time.
pub fn sample_track(track: &Track, time: f64) -> Vec<f64> {
    let slot = |index: usize| &track.values[index * track.width..][..track.width];
    let value = |key: usize| slot(if track.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key });
    // Keys are stored in f32, so a time given as 0.1 must reach the key at 0.1.
    let after = track.times.partition_point(|&key| key <= time.max(f64::from(time as f32)));
    let before = after.saturating_sub(1);
    if after == 0 || after == track.times.len() || track.interpolation == Interpolation::Step {
        return value(before).to_vec();
    }
    let span = track.times[after] - track.times[before];
    let t = ((time - track.times[before]) / span).clamp(0.0, 1.0);
    let mix = |terms: &[(f64, &[f64])]| {
        (0..track.width).map(|k| terms.iter().map(|(share, values)| share * values[k]).sum()).collect()
    };
    match (track.interpolation, track.property) {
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
