//! How far joints wander from one another in a character's own clips. Two bones that share a skin must stay together,
//! or the mesh tears; a root or a control need not.

use crate::anatomy::tolerances::{ALIGNED, FAR};
use crate::animation::sampling::sample_clip;
use crate::math::{Aabb, Mat4, Vec3, apply, direction, invert, median, origin_of};
use crate::model::{CharacterView, Clip, Frame, InWorld};

/// The shares of each clip's duration at which it is sampled.
const MOMENTS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];

pub struct Drift {
    /// For each sampled moment, from each joint's space to the world.
    poses: Vec<Vec<Mat4>>,
    binds: Vec<Mat4>,
    frame: Frame,
}

impl Drift {
    pub fn new(character: &CharacterView, frame: Frame) -> Self {
        let CharacterView { scene, skeleton, clips, .. } = character;
        let pose = |clip: &Clip, share: f64| {
            let worlds = sample_clip(clip, scene, share * clip.duration()).worlds(scene);
            skeleton.nodes().map(|node| worlds[node]).collect()
        };
        Self {
            poses: clips.iter().flat_map(|clip| MOMENTS.map(|share| pose(clip, share))).collect(),
            binds: skeleton.joints.iter().map(|joint| joint.bind).collect(),
            frame,
        }
    }

    /// The extent of the path that `joint` takes as seen from `bone`, in diagonals. Zero without clips.
    pub fn range(&self, bone: usize, joint: usize) -> f64 {
        let path = self.path(bone, joint);
        if path.is_empty() { 0.0 } else { Aabb::around(&path).diagonal() }
    }

    /// Whether `joint` is mostly far from where `bone` would carry it. Animators may stretch a limb now and then.
    pub fn tears(&self, bone: usize, joint: usize) -> bool {
        let home = self.frame.to_unit(InWorld(origin_of(&self.binds[joint])));
        median(self.path(bone, joint).iter().map(|place| (place - home).norm()).collect()).is_some_and(|gap| gap > FAR)
    }

    /// Whether `joint` turns against `bone`. Nobody animates a mere marker.
    pub fn turns(&self, bone: usize, joint: usize) -> bool {
        let axes = |pose: &Vec<Mat4>| {
            let local = invert(&pose[bone])? * pose[joint];
            Some([0, 1, 2].map(|axis| direction(local.column(axis).xyz())))
        };
        let mut moments = self.poses.iter().filter_map(axes);
        moments.next().is_some_and(|first| moments.any(|axes| first.iter().zip(&axes).any(|(a, b)| a.dot(b) < ALIGNED)))
    }

    /// In the unit frame, with `bone` held in its bind pose.
    fn path(&self, bone: usize, joint: usize) -> Vec<Vec3> {
        let seen = |pose: &Vec<Mat4>| Some(apply(&(self.binds[bone] * invert(&pose[bone])?), &origin_of(&pose[joint])));
        self.poses.iter().filter_map(seen).map(|place| self.frame.to_unit(InWorld(place))).collect()
    }
}
