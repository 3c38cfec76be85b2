//! Which joint is which bone of VRM's humanoid.

use crate::anatomy::body::{Body, LimbChain, Side};
use crate::anatomy::name_hints::{Hint, has_word, hint};
use crate::anatomy::naming::{FINGER_NAMES, finger_parts};
use crate::math::Vec3;
use crate::model::{HumanMap, Skeleton, human_bone_name};

/// A missing spine starts this far along the way from the hips to the shoulders.
const SPINE_START: f64 = 0.2;
/// A missing head starts this far along that way.
const HEAD_START: f64 = 1.15;

/// `body` is a humanoid. `moves_flesh` says of each joint whether anything visible follows it.
pub fn map_body(skeleton: &Skeleton, body: &Body, moves_flesh: &[bool]) -> HumanMap<usize> {
    let mut mapper = Mapper { skeleton, moves_flesh, map: HumanMap::new([]) };
    mapper.give("", "Hips", body.hips);
    for (limbs, parts) in
        [(&body.legs, ["UpperLeg", "LowerLeg", "Foot"]), (&body.arms, ["UpperArm", "LowerArm", "Hand"])]
    {
        for limb in limbs.iter().take(2) {
            for (part, joint) in parts.into_iter().zip([Some(limb.upper), Some(limb.lower), limb.end]) {
                mapper.give(limb.side.name(), part, joint);
            }
        }
    }
    mapper.give("", "Head", body.head.or(body.neck.last().copied()));
    let spine: Vec<usize> = body.spine.iter().copied().filter(|&joint| mapper.is_free(joint)).collect();
    mapper.give("", "Spine", spine.first().copied());
    mapper.give("", "Chest", spine.get(spine.len() / 2).copied());
    mapper.give("", "UpperChest", spine.last().copied());
    mapper.give("", "Neck", body.neck.first().copied());
    for leg in body.legs.iter().take(2) {
        let toes = leg.digits.first().map(|digit| digit[0]);
        mapper.give(leg.side.name(), "Toes", toes.filter(|&joint| mapper.is_flesh(joint)));
    }
    for arm in body.arms.iter().take(2) {
        mapper.give(arm.side.name(), "Shoulder", arm.clavicle());
        mapper.map_fingers(arm);
    }
    mapper.map_face(&body.frame.left);
    mapper.map
}

struct Mapper<'a> {
    skeleton: &'a Skeleton,
    moves_flesh: &'a [bool],
    map: HumanMap<usize>,
}

impl Mapper<'_> {
    fn is_free(&self, joint: usize) -> bool {
        self.map.iter().all(|(_, known)| known != joint)
    }

    /// No joint gets two bones: the first holds.
    fn give(&mut self, side: &str, part: &str, joint: Option<usize>) {
        if let Some(joint) = joint.filter(|&joint| self.is_free(joint)) {
            self.map.set(&human_bone_name(side, part), joint);
        }
    }

    /// Whether it is a part of the body, unlike a socket or a control.
    fn is_flesh(&self, joint: usize) -> bool {
        let is_helper = matches!(hint(&self.skeleton.joints[joint].name), Hint::Socket | Hint::Control);
        !is_helper && self.moves_flesh[self.skeleton.subtree(joint)].contains(&true)
    }

    fn map_fingers(&mut self, arm: &LimbChain) {
        let (thumb, fingers) = arm.digits.split_at(usize::from(arm.has_thumb));
        let is_finger = |digit: &&Vec<usize>| self.is_flesh(digit[0]);
        let fingers = fingers.iter().filter(is_finger).zip(&FINGER_NAMES[1..]);
        let digits: Vec<_> = thumb.iter().filter(is_finger).zip(&FINGER_NAMES[..1]).chain(fingers).collect();
        for (joints, name) in digits {
            for (part, &joint) in finger_parts(name).iter().zip(joints) {
                self.give(arm.side.name(), part, Some(joint));
            }
        }
    }

    /// Of several joints with a fitting name, the first in the hierarchy carries the others.
    fn map_face(&mut self, left: &Vec3) -> Option<()> {
        let (joints, head) = (&self.skeleton.joints, self.map.get("head")?);
        let named = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..joints.len()).filter(|&joint| is_it(&joints[joint].name) && self.is_flesh(joint)).collect()
        };
        let is_jaw = |name: &str| has_word(name, &["jaw"]) && !has_word(name, &["upper", "l", "r", "left", "right"]);
        let (jaws, eyes) = (named(&is_jaw), named(&|name| hint(name) == Hint::Eye));
        let aside = |joint: usize| (joints[joint].position() - joints[head].position()).dot(left);
        let widest = eyes.iter().map(|&eye| aside(eye).abs()).fold(0.0, f64::max);
        let pair = [1.0, -1.0].map(|sign| eyes.iter().copied().find(|&eye| sign * aside(eye) > widest / 4.0));
        self.give("", "Jaw", jaws.first().copied());
        if pair.iter().all(Option::is_some) {
            Side::BOTH.into_iter().zip(pair).for_each(|(side, eye)| self.give(side.name(), "Eye", eye));
        }
        Some(())
    }
}

/// Where a required bone would start that the skeleton lacks, in the world of its bind pose.
pub fn place_for(bone: &str, skeleton: &Skeleton, body: &Body) -> Option<Vec3> {
    let at = |joint: usize| skeleton.joints[joint].position();
    let (hips, shoulders) = (at(body.hips?), (at(body.arms.first()?.upper) + at(body.arms.get(1)?.upper)) / 2.0);
    let tip = |limbs: &[LimbChain]| {
        let limb = limbs.iter().find(|limb| bone.starts_with(limb.side.name()))?;
        Some(skeleton.joints[limb.lower].tip.map_or(limb.tip, |tip| tip.0))
    };
    match bone {
        "spine" => Some(hips.lerp(&shoulders, SPINE_START)),
        "head" => Some(hips.lerp(&shoulders, HEAD_START)),
        "leftHand" | "rightHand" => tip(&body.arms),
        "leftFoot" | "rightFoot" => tip(&body.legs),
        _ => None,
    }
}
