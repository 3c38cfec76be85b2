//! Finds the joints at the top of the hierarchy that only carry the character.

use std::iter::successors;

use super::rulings::Rulings;
use super::verdict::Role;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::{Enclosure, FAR_OUTSIDE, NEAR_SKIN};
use crate::math::Segment;

/// No rule looks at more of a joint's descendants than this, so that huge skeletons stay linear.
const MOST_BELOW: usize = 500;
/// A bone keeps its length. A child that wanders this far in the clips, in diagonals, ends none.
const WANDERS: f64 = 0.025;
/// A leg starts above this share of the way from a root to the hips.
const HIP_HEIGHT: f64 = 0.8;
/// A leg comes down below this share of the way from a root to the hips.
const FOOT_HEIGHT: f64 = 0.35;
/// No joint lies below this share of that way if the root stands on the floor.
const UNDER_FLOOR: f64 = -0.2;
/// A leg comes down within this many joints.
const LEG_JOINTS: usize = 6;
/// A root starts outside the mesh if that covers less than this share of the rays around its first stretch.
const UNCOVERED: f64 = 0.5;
/// That first stretch is this share of the way to the root's child.
const FIRST_STRETCH: f64 = 0.6;
/// Hips have this many branches: a spine and two legs.
const HIPS_BRANCHES: usize = 3;
/// No more joints than this are looked through for a root below them.
const WRAPPERS: usize = 3;

pub fn roots(rulings: &mut Rulings) {
    let skeleton = rulings.survey.skeleton;
    let mut is_top = vec![true; skeleton.len()];
    for joint in 0..skeleton.len() {
        is_top[joint] = skeleton.parent(joint).is_none_or(|parent| is_top[parent] && rulings.is_helper(parent));
        if !is_top[joint] {
            continue;
        }
        let carried = || carries_root(rulings, joint).then_some("it stands outside the mesh and carries a root");
        if let Some(reason) = why_root(rulings, joint).or_else(carried) {
            rulings.rule(joint, Role::Root, reason);
        }
    }
}

/// The child with the most joints below it.
fn main_child(rulings: &Rulings, joint: usize) -> Option<usize> {
    let skeleton = rulings.survey.skeleton;
    skeleton.children(joint).iter().copied().max_by_key(|&child| skeleton.subtree(child).len())
}

/// Exporters wrap a rig in joints of their own, which must not hide its root.
fn carries_root(rulings: &Rulings, joint: usize) -> bool {
    let may_wrap = |joint: usize| !rulings.survey.is_buried(joint) && rulings.survey.body.hips != Some(joint);
    let below = |&above: &usize| main_child(rulings, above).filter(|_| may_wrap(above));
    successors(Some(joint), below).skip(1).take(WRAPPERS).any(|inner| why_root(rulings, inner).is_some())
}

fn why_root(rulings: &Rulings, joint: usize) -> Option<&'static str> {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let (children, main) = (skeleton.children(joint), main_child(rulings, joint)?);
    let trunk = Segment::new(survey.heads[joint], survey.heads[main]);
    let is_named = survey.hints[joint] == Hint::Root;
    let is_above_hips = survey.body.hips.is_some_and(|hips| skeleton.subtree(main).contains(&hips));
    let has_no_bone = survey.aims[joint].next.is_none();
    let is_marker = |&child: &usize| child == main || skeleton.subtree(child).len() <= 2 && !survey.is_buried(child);
    let is_control = |&child: &usize| {
        let floats = survey.gaps[child] > FAR_OUTSIDE && skeleton.children(child).is_empty() && survey.is_buried(main);
        !survey.is_buried(child) && (floats || survey.hints[child] == Hint::Control)
    };
    let repeats_other_bones = || survey.points_along_another(joint, survey.bone(joint).length());
    let is_in_doubt = has_no_bone || !survey.along[joint].is_deep();

    if skeleton.joints[main].humanoid.as_deref() == Some("hips") {
        Some("it stands above the hips of the VRM humanoid map")
    } else if trunk.length() <= survey.same_spot && (is_named || is_above_hips || children.iter().all(is_marker)) {
        Some("it carries the skeleton and stands on the same spot as its child")
    } else if has_no_bone && !survey.is_buried(joint) && survey.gaps[joint] > FAR_OUTSIDE && survey.is_buried(main) {
        Some("it carries bones from outside the mesh")
    } else if !survey.carries_skeleton(joint) {
        None
    } else if stands_under_legs(rulings, joint, &trunk) {
        Some("it carries the skeleton from the floor")
    } else if children.len() == 1 && skeleton.children(main).len() > 1 && (is_named || has_no_bone) {
        Some("it only carries the joint at which the skeleton branches")
    } else if is_named && (has_no_bone && (is_above_hips || children.len() == 1) || repeats_other_bones()) {
        Some("it is named as a root, and has no bone of its own")
    } else if is_in_doubt && children.iter().any(is_control) {
        Some("it carries controls, and leads to no bone of its own")
    } else if is_in_doubt && rulings.drift.range(joint, main) > WANDERS {
        Some("it carries the skeleton, which moves away from it in the file's animations")
    } else {
        stands_outside(rulings, joint, main, &trunk).then_some("it carries the skeleton from outside the mesh")
    }
}

/// Legs come back down beside a root, even one that a long robe encloses.
fn stands_under_legs(rulings: &Rulings, joint: usize, trunk: &Segment) -> bool {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let below = || skeleton.subtree(joint).skip(1).take(MOST_BELOW);
    let height = |other: usize| trunk.fraction_of(&survey.heads[other]);
    let comes_down = |other: usize| {
        height(other) < FOOT_HEIGHT
            && skeleton.ancestors(other).take(LEG_JOINTS).any(|above| height(above) > HIP_HEIGHT)
    };
    below().any(comes_down) && below().all(|other| height(other) > UNDER_FLOOR) && below().count() > LEG_JOINTS
}

fn stands_outside(rulings: &Rulings, joint: usize, main: usize, trunk: &Segment) -> bool {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    // Hips are outside a lone cape or a pair of gloves, and are no root for that.
    let is_far_from_the_rest = || {
        let below = skeleton.subtree(joint).skip(1).take(MOST_BELOW);
        let nearest = below.map(|other| survey.gaps[other]).fold(f64::INFINITY, f64::min);
        let branches = skeleton.children(joint).iter().filter(|&&child| skeleton.subtree(child).len() > 1);
        branches.count() < HIPS_BRANCHES && survey.gaps[joint] > 2.0 * nearest + NEAR_SKIN / 2.0
    };
    let starts_outside = || {
        let start = Segment::new(trunk.from, trunk.at(FIRST_STRETCH));
        Enclosure::around_point(survey.surface, &trunk.at(0.5)).cover < UNCOVERED
            && Enclosure::around_bone(survey.surface, &start).cover < UNCOVERED
    };
    !survey.at_head[joint].is_inside() && (survey.is_buried(main) || is_far_from_the_rest()) && starts_outside()
}
