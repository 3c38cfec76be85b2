//! Carries one skeleton's motion over to another.
//!
//! All work is in body axes: +X is the character's left, +Y up and +Z forward. A joint's *turn* is its rotation in the
//! world away from the rest pose, so that bone axes and rolls never matter.

pub mod alignment;
pub mod attachment;
mod calibration;
mod contacts;
mod engine_joints;
pub mod figure;
pub mod hints;
mod hull;
mod ik_limb;
pub mod matching;
mod noise;
mod planting;
mod pose_samples;
mod posture;
mod puppet;
mod rest_pose;
pub mod solver;
pub mod source;
mod t_pose;
mod tail;
mod take;
pub mod target;
mod tracks;
