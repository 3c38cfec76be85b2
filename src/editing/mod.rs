//! Changes to a whole character that keep it consistent: what a verb does once an algorithm has given its result.

pub mod bend;
pub mod copy_rig;
pub mod freeze;
pub mod hierarchy;
pub mod morphs;
pub mod paint;
pub mod retire;
pub mod skeleton;
mod skins;
pub mod sub_joints;
pub mod surgery;
pub mod tracks;
pub mod unrig;
mod vertices;
mod visibility;
pub mod weights;
