//! A few poses from all of a file's clips, from which to infer a rest pose that the file lacks.

use nalgebra::Quaternion;

use super::figure::rotation_of;
use crate::animation::sampling::sample_clip;
use crate::math::{Mat4, Quat, Vec3, apply, invert, origin_of};
use crate::model::{Clip, InWorld, Joint, Scene, Skeleton};

/// How many poses are taken from a file, unless it has more clips than that.
const POSES: usize = 96;

/// Each joint's rotation and position in the world.
#[derive(Clone)]
pub struct WorldPose {
    pub rotations: Vec<Quat>,
    pub at: Vec<Vec3>,
}

pub struct PoseSamples {
    /// The skeleton at the start of the first clip.
    pub first: Skeleton,
    /// Clip by clip, with as many from each.
    pub poses: Vec<WorldPose>,
    per_clip: usize,
}

impl PoseSamples {
    /// There is at least one clip.
    pub fn new(scene: &Scene, skeleton: &Skeleton, clips: &[Clip]) -> Self {
        let per_clip = (POSES / clips.len()).max(2);
        let pose = |clip: &Clip, place: usize| {
            let worlds = sample_clip(clip, scene, clip.duration() * place as f64 / per_clip as f64).worlds(scene);
            let (rotations, at) =
                skeleton.nodes().map(|node| (rotation_of(&worlds[node]), origin_of(&worlds[node]))).unzip();
            WorldPose { rotations, at }
        };
        let poses = clips.iter().take(POSES).flat_map(|clip| (0..per_clip).map(move |place| pose(clip, place)));
        Self { first: at_start(scene, skeleton, &clips[0]), poses: poses.collect(), per_clip }
    }

    /// The first pose of each clip.
    pub fn starts(&self) -> impl Iterator<Item = &WorldPose> {
        self.poses.iter().step_by(self.per_clip)
    }

    /// The mean of a vector of the world, in the axes of a joint.
    pub fn mean_in(&self, joint: usize, vector: impl Fn(&WorldPose) -> Vec3) -> Vec3 {
        let local = |pose: &WorldPose| pose.rotations[joint].inverse() * vector(pose);
        self.poses.iter().map(local).sum::<Vec3>() / self.poses.len() as f64
    }

    /// Each joint in its mean rotation and place relative to its parent, and then turned as `adjust` says. `order`
    /// has parents first. Joints without a parent stay as in the first pose.
    pub fn mean_pose(
        &self,
        parents: &[Option<usize>],
        order: impl Iterator<Item = usize>,
        adjust: impl Fn(usize, Quat) -> Quat,
    ) -> WorldPose {
        let mut mean = self.poses[0].clone();
        for joint in order {
            if let Some(parent) = parents[joint] {
                let relative = self.poses.iter().map(|pose| pose.rotations[parent].inverse() * pose.rotations[joint]);
                let offset = self.mean_in(parent, |pose| pose.at[joint] - pose.at[parent]);
                mean.at[joint] = mean.at[parent] + mean.rotations[parent] * offset;
                mean.rotations[joint] = mean.rotations[parent] * mean_rotation(relative);
            }
            mean.rotations[joint] = adjust(joint, mean.rotations[joint]);
        }
        mean
    }

    /// The skeleton with a pose as its bind pose.
    pub fn bound_in(&self, pose: &WorldPose) -> Skeleton {
        let first = &self.poses[0];
        rebound(&self.first, |joint, own| {
            let turn = pose.rotations[joint] * first.rotations[joint].inverse();
            (turn.to_homogeneous() * own.bind.append_translation(&-first.at[joint])).append_translation(&pose.at[joint])
        })
    }
}

/// The skeleton with a clip's first frame as its bind pose.
pub fn at_start(scene: &Scene, skeleton: &Skeleton, clip: &Clip) -> Skeleton {
    let worlds = sample_clip(clip, scene, 0.0).worlds(scene);
    rebound(skeleton, |_, joint| worlds[joint.node])
}

fn rebound(skeleton: &Skeleton, bind: impl Fn(usize, &Joint) -> Mat4) -> Skeleton {
    let moved = |(index, joint): (usize, &Joint)| {
        let bind = bind(index, joint);
        let tip = joint.tip.zip(invert(&joint.bind)).map(|(tip, from)| InWorld(apply(&(bind * from), &tip.0)));
        Joint { bind, tip, ..joint.clone() }
    };
    Skeleton::new(skeleton.joints.iter().enumerate().map(moved).collect())
}

/// The normalized sum of the quaternions, each with the sign that agrees with those before it.
pub fn mean_rotation(rotations: impl Iterator<Item = Quat>) -> Quat {
    let add = |sum: Quaternion<f64>, next: Quat| if sum.dot(&next) < 0.0 { sum - *next } else { sum + *next };
    Quat::try_new(rotations.fold(Quaternion::new(0.0, 0.0, 0.0, 0.0), add), 0.0).unwrap_or_default()
}
