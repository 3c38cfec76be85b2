//! Finds chains that lie on top of another, as the IK and FK copies of a limb do.

use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::Survey;
use crate::anatomy::tolerances::{ALIGNED, MOST_COMPARED};
use crate::math::BoxTree;

/// Copies are placed by hand, so they may be this many times as far apart as joints on one spot.
const BY_HAND: f64 = 4.0;

/// For each joint, whether it copies another of those that `may_deform`. Of two alike, the original is the one
/// that is not named as a control, then the one that carries more joints, and then the first.
pub fn copies(survey: &Survey, may_deform: impl Fn(usize) -> bool) -> Vec<bool> {
    let (skeleton, near) = (survey.skeleton, BY_HAND * survey.same_spot);
    let heads = BoxTree::of_points(&survey.heads);
    let is_named = |joint: usize| survey.hints[joint] == Hint::Control;
    let standing = |joint: usize| (!is_named(joint), skeleton.subtree(joint).len());
    let mut is_copy = vec![false; skeleton.len()];
    for joint in (0..skeleton.len()).filter(|&joint| may_deform(joint)) {
        let goes_on_a_copy = skeleton.parent(joint).is_some_and(|parent| is_copy[parent]);
        let is_original = |other: usize| {
            let is_kin = skeleton.subtree(joint).contains(&other) || skeleton.subtree(other).contains(&joint);
            let ends_alike = survey.aims[joint].next.is_some()
                && survey.aims[other].next.is_some()
                && (survey.bone(joint).to - survey.bone(other).to).norm() <= near;
            let outranks = standing(other) > standing(joint) && (ends_alike || is_named(joint) && !is_named(other));
            // Of two that are alike in every way, the first stands for both, or they would share their part.
            let are_last = survey.aims[joint].next.is_none() && survey.aims[other].next.is_none();
            let is_first = other < joint
                && standing(other) == standing(joint)
                && (ends_alike || are_last)
                && survey.hints[joint] == survey.hints[other];
            !is_kin
                && may_deform(other)
                && !is_copy[other]
                && !matches!(survey.hints[other], Hint::End | Hint::Socket)
                && survey.aims[joint].way.dot(&survey.aims[other].way) > ALIGNED
                && (outranks || is_first || goes_on_a_copy)
        };
        is_copy[joint] = survey.hints[joint] != Hint::Twist
            && heads.any_within(&survey.heads[joint], near, MOST_COMPARED, is_original);
    }
    is_copy
}
