//! Carries one skeleton's motion over to another.
//!
//! All work is in body axes: +X is the character's left, +Y up and +Z forward. A joint's *turn* is its rotation in the
//! world away from the rest pose, so that bone axes and rolls never matter.

pub mod alignment;
pub mod attachment;
mod calibration;
pub(super) mod clearance;
mod contacts;
mod cycles;
pub mod edits;
mod engine_joints;
pub mod figure;
pub mod hints;
pub(super) mod hull;
pub(super) mod ik_limb;
pub mod matching;
pub(super) mod mirroring;
mod noise;
mod planting;
mod pose_samples;
pub(super) mod posture;
pub(super) mod puppet;
mod rest_pose;
pub mod solver;
pub mod source;
mod t_pose;
pub(super) mod tail;
pub(super) mod take;
pub mod target;
mod tracks;
pub mod travel;
