//! From a puppet's frames to the tracks of its nodes.

use rayon::prelude::*;

use super::figure::rotation_of;
use super::puppet::Puppet;
use super::take::{Frame, Take};
use crate::animation::reduction::{rotation_track, translation_track};
use crate::math::{Mat4, Quat, Vec3, invert, linear_part};
use crate::model::{Scene, Skeleton, Track};

/// A rotation key is dropped where interpolation stays within this many radians (0.05°) of every frame.
pub const ANGLE_TOLERANCE: f64 = 0.05 * std::f64::consts::PI / 180.0;
/// A translation key is dropped where interpolation stays within this share of the figure's size.
pub const DISTANCE_TOLERANCE: f64 = 2e-4;

pub fn tracks(puppet: &Puppet, scene: &Scene, skeleton: &Skeleton, take: &Take, size: f64) -> Vec<Track> {
    let times: Vec<f64> = (0..take.frames.len()).map(|frame| frame as f64 * take.step).collect();
    let own = |place: usize| {
        let (joint, id) = (puppet.parts[place].joint, skeleton.node(puppet.parts[place].joint));
        let node = &scene.nodes[id];
        let parent = node.parent.map_or_else(Mat4::identity, |parent| scene.nodes[parent].world);
        let holder = skeleton.parent(joint).and_then(|up| puppet.owner_of[up]);
        // A part's turn away from the stored pose; whatever lies between two parts moves with the upper one.
        let moved = |frame: &Frame, part: usize| frame.turns[part] * puppet.to_rest[puppet.parts[part].joint];
        let undone = |frame: &Frame| holder.map_or_else(Quat::identity, |holder| moved(frame, holder).inverse());
        let axes = puppet.stage * rotation_of(&parent);
        let rotation = |frame| axes.inverse() * undone(frame) * moved(frame, place) * axes * node.transform.rotation;
        let rotations: Vec<Quat> = take.frames.iter().map(rotation).collect();
        let translations = invert(&parent).filter(|_| puppet.parts[place].is_loose).map(|inverse| {
            let to_parent = linear_part(&inverse) * puppet.stage.inverse().to_rotation_matrix();
            let translation = |frame: &Frame| {
                let (from, stored) = holder.map_or_else(Default::default, |holder| {
                    (frame.at[holder], puppet.stored[puppet.parts[holder].joint])
                });
                node.transform.translation
                    + to_parent * (undone(frame) * (frame.at[place] - from) + stored - puppet.stored[joint])
            };
            let points: Vec<Vec3> = take.frames.iter().map(translation).collect();
            translation_track(id, &times, &points, DISTANCE_TOLERANCE * size * to_parent.norm() / 3f64.sqrt())
        });
        translations.into_iter().chain([rotation_track(id, &times, &rotations, ANGLE_TOLERANCE)])
    };
    (0..puppet.parts.len()).into_par_iter().flat_map_iter(own).collect()
}
