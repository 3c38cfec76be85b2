//! Puts a character in a pose, from joint rotations or an animation.

use nalgebra::UnitQuaternion;

use super::deformer::Skinning;
use super::pose::Pose;
use super::sampling::sample_clip;
use crate::model::{CharacterView, Clip, Instance, NodeId, no_weights};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// A pose. The default is the one that the file stores.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PoseOptions {
    /// Joint patterns, each with degrees about the joint's local X, then Y, then Z. They add to the
    /// stored pose, or to the animation's.
    pub rotations: Vec<(String, [f64; 3])>,
    /// An animation's name or index.
    pub animation: Option<String>,
    /// Seconds into the animation. Without it, [`pose`](crate::pose) takes the start and a preview is animated.
    pub time: Option<f64>,
    /// How joints are blended.
    pub skinning: Skinning,
    /// Joint patterns, each with how far it goes from linear blending (0) to dual quaternions (1), whatever `skinning` is.
    pub dual_quaternion: Vec<(String, f64)>,
    /// Patterns for the names of morph targets, each with a weight that replaces the stored or animated one.
    pub morphs: Vec<(String, f64)>,
    /// Joints, each with the point in the scene that inverse kinematics brings it to, after the rotations.
    pub reaches: Vec<(String, [f64; 3])>,
    /// For the first so many of `reaches`, a point that the elbow or knee bends toward.
    pub poles: Vec<[f64; 3]>,
    /// A point in the scene that the head turns to.
    pub look_at: Option<[f64; 3]>,
    /// How far the pose goes toward `reaches` and `look_at`, from 0 to 1. Without it, all the way.
    pub ik_blend: Option<f64>,
}

impl PoseOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.animation.is_some() || !self.morphs.is_empty() || !self.rotations.is_empty() || self.has_goals()
    }

    fn has_goals(&self) -> bool {
        !self.reaches.is_empty() || self.look_at.is_some()
    }
}

/// The poses of one character: a clip, if there is one, with the user's rotations on top.
pub struct Poser<'a> {
    character: &'a CharacterView,
    pub clip: Option<&'a Clip>,
    turns: Vec<(NodeId, UnitQuaternion<f64>)>,
    pub skinning: Skinning,
}

impl<'a> Poser<'a> {
    /// If the options name an animation, it is the character's first clip.
    pub fn new(character: &'a CharacterView, options: &PoseOptions) -> Checked<Self> {
        if !options.rotations.iter().flat_map(|rotation| rotation.1).chain(options.time).all(f64::is_finite) {
            return Err(Fault::new("", "an angle or the time is not finite", "give plain numbers"));
        }
        let mut turns = Vec::new();
        for (pattern, degrees) in &options.rotations {
            let [x, y, z] = degrees.map(f64::to_radians);
            let joints = character.skeleton.named().matching(Setting("rotations"), pattern)?.into_iter();
            turns.extend(
                joints.map(|joint| (character.skeleton.node(joint), UnitQuaternion::from_euler_angles(x, y, z))),
            );
        }
        let follows_joints = |instance: &Instance| instance.has_weights() || instance.holder.is_some();
        if (!turns.is_empty() || options.has_goals()) && !character.geometry.instances.iter().any(follows_joints) {
            return Err(no_weights());
        }
        let clip = character.clips.first().filter(|_| options.animation.is_some());
        Ok(Self { character, clip, turns, skinning: options.skinning })
    }

    pub fn pose_at(&self, time: f64) -> Pose {
        let scene = &self.character.scene;
        let mut pose = self.clip.map(|clip| sample_clip(clip, scene, time)).unwrap_or_default();
        for (node, turn) in &self.turns {
            pose.transform_mut(scene, *node).rotation *= turn;
        }
        pose
    }
}
