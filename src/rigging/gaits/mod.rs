//! Makes motion from a body itself: feet follow planned paths, the trunk follows the feet, and IK joins them.
//!
//! All work is in retargeting's body axes: +X is the character's left, +Y up and +Z forward. The floor is at height
//! zero. A *phase* runs from 0 to 1 through a clip.

pub mod action;
mod actor;
pub mod animator;
mod arms;
mod curves;
mod ear_joints;
mod ears;
mod flying;
mod footfalls;
mod jumping;
mod leg;
mod measured;
mod posture;
mod riding;
mod rising;
mod score;
mod sole;
mod standing;
mod striding;
pub mod style;
mod trunk;
mod undulating;
mod wings;
