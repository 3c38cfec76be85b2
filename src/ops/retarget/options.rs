//! What to retarget, and how.

use super::map::JointMap;
use crate::rigging::retarget::edits::ClipEdits;

/// Options for [`retarget`](crate::retarget).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RetargetOptions {
    /// Names or patterns of the animations to take. Without any, all are taken.
    pub animations: Vec<String>,
    /// Joints to match otherwise than anatomy suggests.
    pub map: Option<JointMap>,
    /// Takes out the travel over the ground, for an engine that moves the character itself.
    pub in_place: bool,
    /// Moves the travel and the heading from the hips to the topmost joint, for an engine that takes them from there.
    pub root_motion: bool,
    /// Frames a second before keys are reduced, from 1 to 1,000. The default is the source's rate, brought to
    /// between 30 and 120.
    pub fps: Option<f64>,
    /// Cuts, loops, mirrors or speeds up each new animation.
    pub edits: ClipEdits,
    /// Has a new animation take the place of any that has its name. Otherwise the new name gets a number.
    pub replace: bool,
    /// Whether the swing of the character's springs is keyed. By default it is, unless the character is a VRM, whose
    /// players swing the springs themselves.
    pub bake_springs: Option<bool>,
}
