//! What a fit does differently when its result is to be a VRM.

use std::borrow::Cow;

use super::options::RigOptions;
use super::report::RigReport;
use crate::anatomy::body::{BodyPlan, Side};
use crate::math::{origin_of, to_f32};
use crate::model::{Character, VrmKind, human_bone, human_bone_name};
use crate::rigging::fit::Fitted;
use crate::rigging::stance::Stance;

/// A new avatar is bound upright in a T-pose. A VRM is a humanoid that stands so already, and is scaled afterwards.
pub fn options_for<'a>(character: &Character, options: &'a RigOptions) -> Cow<'a, RigOptions> {
    let mut changed = options.clone();
    match character.avatar.as_ref().map(|avatar| avatar.kind) {
        None if options.avatar.is_none() => return Cow::Borrowed(options),
        // Springs are kept only where the mesh stays as it is until it is bound.
        None if !character.springs.is_empty() => {
            (changed.stance, changed.upright, changed.height) = (None, false, None)
        }
        None => (changed.stance, changed.upright) = (Some(Stance::T), true),
        Some(kind) => {
            (changed.stance, changed.upright, changed.height) = (None, false, None);
            changed.body.get_or_insert(BodyPlan::Humanoid);
            changed.forward.get_or_insert([0.0, 0.0, if kind == VrmKind::Zero { -1.0 } else { 1.0 }]);
        }
    }
    changed.avatar.get_or_insert_default();
    Cow::Owned(changed)
}

/// The humanoid bone that a fitted joint is, if VRM has it.
pub fn bone_of(fitted: &Fitted, joint: usize) -> Option<String> {
    let joint = &fitted.joints[joint];
    Some(human_bone_name(joint.side.map_or("", Side::name), &joint.part)).filter(|name| human_bone(name).is_some())
}

/// Gives the new skeleton its humanoid map. `names` has the name there of each fitted joint.
pub fn map_fitted(character: &mut Character, fitted: &Fitted, names: &[Option<String>]) {
    for &node in character.skins.iter().flat_map(|skin| &skin.joints) {
        let node = &mut character.nodes[node];
        let joint = names.iter().position(|name| name.is_some() && *name == node.name);
        node.humanoid = joint.and_then(|joint| bone_of(fitted, joint));
    }
}

/// Has the report say where the joints stand in the avatar.
pub fn follow_in_report(character: &Character, report: &mut RigReport) {
    let scene = character.scene();
    for joint in &mut report.joints {
        let mut nodes = scene.skins.iter().flat_map(|skin| &skin.joints).map(|&node| &scene.nodes[node]);
        nodes
            .find(|node| node.name == joint.name)
            .into_iter()
            .for_each(|node| joint.position = to_f32(&origin_of(&node.world)));
    }
    let faces_back = character.is_vrm_zero();
    (report.up, report.forward) = ([0.0, 1.0, 0.0], [0.0, 0.0, if faces_back { -1.0 } else { 1.0 }]);
}
