//! Judges a character: faults of topology, rigs and weights, and the distance to another skinning.

pub mod budgets;
pub mod checker;
pub mod clip_stretch;
pub mod compare;
pub mod dead_joints;
pub mod engines;
pub mod evidence;
pub mod finding;
pub mod flesh;
pub mod frames;
pub mod helpers;
pub mod options;
pub mod patches;
pub mod pose_stretch;
pub mod posed_distance;
pub mod reference;
pub mod rig;
pub mod rules;
pub mod skinning;
pub mod strays;
pub mod target;
pub mod topology;
pub mod volume;
pub mod vrm;
pub mod vrm_pose;
pub mod weights;
