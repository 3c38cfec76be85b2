//! Clears the way for a new skeleton, and afterwards hangs on it what hung from the old one.

use crate::anatomy::rigs::bind_pose::bind_to_shown;
use crate::editing::hierarchy::{Attachment, attach, unlink};
use crate::editing::unrig::{Loose, Unrigged, remove_skeletons, strip_unused_weights};
use crate::math::{Segment, apply};
use crate::model::{Character, NodeId, Rig, Scene, Skeleton};
use crate::ops::correct::undo::take_off_corrections;
use crate::ops::load;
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
}

/// Removes any skeleton that the character has, or refuses to.
pub fn clear_skeleton(character: &mut Character, may_replace: bool) -> Checked<Replaced> {
    let (layout, replace) = (load::layout(character)?, Setting("replace"));
    let is_real = |rig: &&Rig| !rig.skins.is_empty() || rig.skeleton.len() >= FEWEST_EMPTIES;
    let Some(old) = layout.rigs.iter().find(is_real) else { return Ok(Replaced::default()) };
    if layout.scene.nodes.iter().any(|node| node.humanoid.is_some() || node.is_spring) {
        let fix = "bind to it with `autorig bind`, or export the meshes alone as glTF";
        return Err(Fault::new("", "it has a skeleton that its VRM data refers to, and so must keep it", fix));
    }
    if !may_replace {
        let fix = format!("bind to it with `autorig bind`, or fit a new one in its place with {replace}");
        return Err(Fault::new("", format!("it already has a skeleton, of {} joints", old.skeleton.len()), fix));
    }
    let earlier = take_off_corrections(character)?;
    let layout = if earlier.is_some() { load::layout(character)? } else { layout };
    let sculpts = earlier.iter().flat_map(|earlier| &earlier.sculpts).flat_map(|space| &space.shapes);
    Ok(Replaced {
        unrigged: remove_skeletons(character, &layout, |rig| bind_to_shown(&layout.scene, &rig.skeleton)),
        sculpts: sculpts.map(|shape| shape.name.clone()).collect(),
    })
}

impl Replaced {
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
        Ok(lists.iter().filter_map(|(what, names)| WarningKind::Replaced.listing(what, names)).collect())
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
