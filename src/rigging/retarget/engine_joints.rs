//! Keys the joints that an engine reads and no mesh follows: a root that takes the travel, and Unreal's IK goals.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::figure::rotation_of;
use super::tracks::{ANGLE_TOLERANCE, DISTANCE_TOLERANCE};
use crate::animation::driving::wound_toward;
use crate::animation::reduction::{rotation_track, translation_track};
use crate::animation::sampling::sample_clip;
use crate::math::{Mat4, Quat, Transform, Vec3, angle_about, invert, linear_part, origin_of};
use crate::model::{Clip, NodeId, Property, Scene, Skeleton, Track};

/// The hips swing to and fro with each step, so the heading is their mean over this many seconds.
const HEADING_SECONDS: f64 = 1.0;
/// Each IK goal of Unreal's mannequin, with the joint that it stays on.
const IK_GOALS: [(&str, &str); 5] = [
    ("ik_foot_l", "foot_l"),
    ("ik_foot_r", "foot_r"),
    ("ik_hand_gun", "hand_r"),
    ("ik_hand_l", "hand_l"),
    ("ik_hand_r", "hand_r"),
];

/// A finished clip, to be keyed again in part.
pub struct Keying<'a> {
    pub scene: &'a Scene,
    pub clip: Clip,
    pub times: Vec<f64>,
    /// The figure's size in the world.
    pub size: f64,
}

impl Keying<'_> {
    /// Gives `root` the hips' travel over the floor and their heading. No joint that has keys moves in the world.
    /// `stage` takes the world to axes with Y up.
    pub fn move_travel_to(&mut self, root: NodeId, hips: NodeId, stage: &Quat, loops: bool) {
        let (nodes, up, forward) = (&self.scene.nodes, stage.inverse() * Vec3::y(), stage.inverse() * Vec3::z());
        let path: Vec<Mat4> = self.times.par_iter().map(|&time| self.worlds_at(time)[hips]).collect();
        let unturned = rotation_of(&nodes[hips].world).inverse();
        // The line of the hips tells the heading also while the body bends over.
        let left = up.cross(&forward);
        let heading = |last: &mut f64, world: &Mat4| {
            *last = wound_toward(angle_about(&up, &left, &(rotation_of(world) * unturned * left)), *last);
            Some(*last)
        };
        let headings = self.steadied(&path.iter().scan(0.0, heading).collect::<Vec<_>>(), loops);
        let home = origin_of(&nodes[hips].world);
        let root_at = |frame: usize| {
            let (way, turn) = (origin_of(&path[frame]) - home, Quat::from_scaled_axis(up * headings[frame]));
            turn.to_homogeneous().append_translation(&(home - turn * home + way - up * way.dot(&up)))
                * nodes[root].world
        };
        let keyed: BTreeSet<NodeId> = self.clip.tracks.iter().map(|track| track.node).collect();
        let holders = self.scene.nearest_above(|node| node == root || keyed.contains(&node));
        let changed: Vec<NodeId> =
            keyed.iter().copied().filter(|&node| node != root && holders[node] == Some(root)).chain([root]).collect();
        self.key(&changed, |frame, worlds, node| if node == root { root_at(frame) } else { worlds[node] });
    }

    /// Keeps each IK goal without keys where it is on its hand or foot. Unreal's foot placement pulls the legs to them.
    pub fn carry_ik_goals(&mut self, skeleton: &Skeleton) {
        let named = |name: &str| skeleton.joints.iter().find(|joint| joint.name == name).map(|joint| joint.node);
        let pairs = IK_GOALS.iter().filter_map(|(goal, end)| named(goal).zip(named(end)));
        let grip = |(goal, end): (NodeId, NodeId)| {
            Some((goal, end, invert(&self.scene.nodes[end].world)? * self.scene.nodes[goal].world))
        };
        let grips: Vec<_> =
            pairs.filter(|pair| self.clip.tracks.iter().all(|track| track.node != pair.0)).filter_map(grip).collect();
        if !grips.is_empty() {
            let wanted = |_, worlds: &[Mat4], node| {
                grips.iter().find(|own| own.0 == node).map_or(worlds[node], |own| worlds[own.1] * own.2)
            };
            self.key(&grips.iter().map(|own| own.0).collect::<Vec<_>>(), wanted);
        }
    }

    fn worlds_at(&self, time: f64) -> Vec<Mat4> {
        sample_clip(&self.clip, self.scene, time).worlds(self.scene)
    }

    /// A loop turns evenly, so that its ends meet.
    fn steadied(&self, headings: &[f64], loops: bool) -> Vec<f64> {
        let last = headings.len() - 1;
        let reach = self.times.partition_point(|&time| time < HEADING_SECONDS / 2.0);
        let steady = |frame: usize| {
            let near = &headings[frame.saturating_sub(reach)..=last.min(frame + reach)];
            if loops {
                (headings[last] - headings[0]) * frame as f64 / last.max(1) as f64
            } else {
                near.iter().sum::<f64>() / near.len() as f64
            }
        };
        (0..=last).map(steady).collect()
    }

    /// Replaces the keys of `changed`. `wanted` gives such a node's matrix in the world, from a frame and its matrices.
    fn key(&mut self, changed: &[NodeId], wanted: impl Fn(usize, &[Mat4], NodeId) -> Mat4 + Sync) {
        let scene = self.scene;
        let locals_at = |(frame, &time): (usize, &f64)| {
            let pose = sample_clip(&self.clip, scene, time);
            let (old, mut new) = (pose.worlds(scene), vec![Mat4::identity(); scene.nodes.len()]);
            let above =
                |new: &[Mat4], node: NodeId| scene.nodes[node].parent.map_or(Mat4::identity(), |parent| new[parent]);
            for &node in &scene.order {
                let local = || pose.transforms.get(&node).map_or(scene.nodes[node].local, Transform::matrix);
                new[node] =
                    if changed.contains(&node) { wanted(frame, &old, node) } else { above(&new, node) * local() };
            }
            let local =
                |&node: &NodeId| Transform::from_matrix(&(invert(&above(&new, node)).unwrap_or_default() * new[node]));
            changed.iter().map(local).collect()
        };
        let frames: Vec<Vec<Transform>> = self.times.par_iter().enumerate().map(locals_at).collect();
        self.clip.tracks.retain(|track| {
            !changed.contains(&track.node) || matches!(track.property, Property::Scale | Property::MorphWeights)
        });
        for (place, &node) in changed.iter().enumerate() {
            let (points, turns): (Vec<Vec3>, Vec<Quat>) =
                frames.iter().map(|own| (own[place].translation, own[place].rotation)).unzip();
            let scale = scene.nodes[node]
                .parent
                .map_or(1.0, |parent| linear_part(&scene.nodes[parent].world).norm() / 3f64.sqrt());
            let tracks: [Track; 2] = [
                translation_track(node, &self.times, &points, DISTANCE_TOLERANCE * self.size / scale),
                rotation_track(node, &self.times, &turns, ANGLE_TOLERANCE),
            ];
            self.clip.tracks.extend(tracks);
        }
    }
}
