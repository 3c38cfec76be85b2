//! Clears the way for a new skeleton, and afterwards hangs on it what hung from the old one.

use std::collections::HashMap;

use super::avatar::bone_of;
use super::heirlooms::{FACE_BONES, Heirlooms};
use crate::anatomy::rigs::bind_pose::bind_to_shown;
use crate::editing::hierarchy::{Attachment, attach, unlink};
use crate::editing::unrig::{Loose, Unrigged, remove_skeletons, strip_unused_weights};
use crate::math::{Quat, Segment, apply};
use crate::model::{Character, Layout, NodeId, Rig, Scene, Skeleton};
use crate::ops::correct::undo::take_off_corrections;
use crate::ops::load;
use crate::rigging::fit::Fitted;
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// Fewer empty nodes than this, in a file without a skin, are locators rather than a skeleton.
const FEWEST_EMPTIES: usize = 6;
/// A last joint's bone is taken to be this share as long as its parent's.
const LAST_BONE: f64 = 0.5;

#[derive(Default)]
pub struct Replaced {
    unrigged: Unrigged,
    /// The morph targets that an artist sculpted for the old joints.
    sculpts: Vec<String>,
    heirlooms: Option<Heirlooms>,
}

/// A skeleton that a new one would have to replace.
pub fn own_skeleton(layout: &Layout) -> Option<&Rig> {
    layout.rigs.iter().find(|rig| !rig.skins.is_empty() || rig.skeleton.len() >= FEWEST_EMPTIES)
}

/// Removes any skeleton that the character has, or refuses to.
pub fn clear_skeleton(character: &mut Character, may_replace: bool) -> Checked<Replaced> {
    let (layout, replace) = (load::layout(character)?, Setting("replace"));
    let Some(old) = own_skeleton(&layout) else { return Ok(Replaced::default()) };
    if !may_replace {
        let fix = format!("bind to it with `autorig bind`, or fit a new one in its place with {replace}");
        return Err(Fault::new("", format!("it already has a skeleton, of {} joints", old.skeleton.len()), fix));
    }
    let earlier = take_off_corrections(character)?;
    let layout = if earlier.is_some() { load::layout(character)? } else { layout };
    let sculpts = earlier.iter().flat_map(|earlier| &earlier.sculpts).flat_map(|space| &space.shapes);
    let sculpts = sculpts.map(|shape| shape.name.clone()).collect();
    let motion = |rig: &Rig| bind_to_shown(&layout.scene, &rig.skeleton);
    let heirlooms = Heirlooms::find(character, motion)?;
    let unrigged = remove_skeletons(character, &layout, motion);
    character.springs.clear();
    character.nodes.iter_mut().for_each(|node| node.humanoid = None);
    Ok(Replaced { unrigged, sculpts, heirlooms })
}

impl Replaced {
    /// For a fit that leaves the meshes where they are, before its joints are added. It loses the eyes and the jaw that the
    /// old skeleton hands down, unless they are `pinned`.
    pub fn keep_heirlooms(&mut self, character: &mut Character, fitted: &mut Fitted, pinned: &[String]) {
        let Some(heirlooms) = &mut self.heirlooms else { return };
        let is_pinned = |bone: &str| pinned.iter().any(|name| name.eq_ignore_ascii_case(bone));
        let face: Vec<&str> =
            FACE_BONES.into_iter().filter(|bone| heirlooms.has_bone(bone) && !is_pinned(bone)).collect();
        for bone in &face {
            let joint = (0..fitted.joints.len()).find(|&joint| bone_of(fitted, joint).as_deref() == Some(bone));
            joint.into_iter().for_each(|joint| fitted.remove(joint));
        }
        heirlooms.reserve(character, &face);
        self.unrigged.attachments.retain(|loose| !heirlooms.keeps(loose.node));
    }

    pub fn axes_of_bones(&self) -> HashMap<String, Quat> {
        self.heirlooms.iter().flat_map(Heirlooms::axes_of_bones).collect()
    }

    /// To be called once the meshes are bound to the new skeleton. Returns the warnings.
    pub fn finish(self, character: &mut Character) -> Checked<Vec<Warning>> {
        let Unrigged { attachments, unskinned, removed_clips, cut_clips } = self.unrigged;
        let left_out = strip_unused_weights(character, &unskinned);
        if !attachments.is_empty() {
            let layout = load::layout(character)?;
            let Some(rig) = layout.rigs.first() else { return Ok(Vec::new()) };
            unlink(character, attachments.iter().map(|loose| loose.node));
            for loose in &attachments {
                let place = Attachment {
                    parent: new_holder(loose, &layout.scene, &rig.skeleton),
                    scenes: layout.scene.scenes_of(loose.node),
                };
                attach(character, &layout.scene, loose.node, &layout.scene.nodes[loose.node].world, place);
            }
        }
        let left_out = left_out.iter().filter_map(|&node| character.nodes[node].name.clone()).collect();
        let lists = [
            ("these animations went with the old skeleton", removed_clips),
            ("these animations no longer move the skeleton, and keep their other tracks", cut_clips),
            ("these meshes were left out, and so follow no skeleton any more", left_out),
            ("these sculpts were made for the old joints, and stay as morph targets that nothing drives", self.sculpts),
        ];
        let lost = self.heirlooms.map(|heirlooms| heirlooms.hand_down(character)).transpose()?.unwrap_or_default();
        Ok(lists.iter().filter_map(|(what, names)| WarningKind::Replaced.listing(what, names)).chain(lost).collect())
    }
}

/// The joint whose bone is nearest to the one that the node hung from.
fn new_holder(loose: &Loose, scene: &Scene, skeleton: &Skeleton) -> Option<NodeId> {
    let anchor = apply(&scene.nodes[loose.node].world, &loose.anchor);
    let position = |joint: usize| skeleton.joints[joint].position();
    let distance = |joint: usize| {
        let beyond = skeleton.parent(joint).map(|parent| position(parent).lerp(&position(joint), 1.0 + LAST_BONE));
        let ends = skeleton.children(joint).iter().map(|&child| position(child));
        let ends = ends.chain(beyond.filter(|_| skeleton.children(joint).is_empty()));
        ends.map(|end| Segment::new(position(joint), end).distance_to(&anchor)).fold(f64::MAX, f64::min)
    };
    // What hung from a root on the floor must not end up on a foot.
    let candidates =
        (0..skeleton.len()).filter(|&joint| !loose.was_on_trunk || 2 * skeleton.subtree(joint).len() > skeleton.len());
    candidates.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).map(|joint| skeleton.node(joint))
}
