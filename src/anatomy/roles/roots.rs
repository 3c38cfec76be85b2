//! Finds the joints at the top of the hierarchy that only carry the character.

use std::iter::successors;

use super::rulings::Rulings;
use super::verdict::Role;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::Enclosure;
use crate::anatomy::tolerances::{FAR, FEW_JOINTS, MOST, MOST_SEARCHED, NEAR};
use crate::math::Segment;

/// A joint is level with a root or with the hips within this share of the way from one to the other.
const LEVEL: f64 = 0.3;
/// A root starts outside the mesh if that covers less than this share of the rays around it.
const UNCOVERED: f64 = 0.5;
/// Hips have this many branches: a spine and two legs.
const HIPS_BRANCHES: usize = 3;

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
    successors(Some(joint), below).skip(1).take(FEW_JOINTS).any(|inner| why_root(rulings, inner).is_some())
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
        let floats = survey.gaps[child] > FAR && skeleton.children(child).is_empty() && survey.is_buried(main);
        !survey.is_buried(child) && (floats || survey.hints[child] == Hint::Control)
    };
    let repeats_other_bones = || survey.points_along_another(joint, survey.bone(joint).length());
    let is_in_doubt = has_no_bone || !survey.along[joint].is_deep();

    if skeleton.joints[main].humanoid.as_deref() == Some("hips") {
        Some("it stands above the hips of the VRM humanoid map")
    } else if trunk.length() <= survey.same_spot && (is_named || is_above_hips || children.iter().all(is_marker)) {
        Some("it carries the skeleton and stands on the same spot as its child")
    } else if has_no_bone && !survey.is_buried(joint) && survey.gaps[joint] > FAR && survey.is_buried(main) {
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
    } else if is_in_doubt && rulings.drift.range(joint, main) > NEAR {
        Some("it carries the skeleton, which moves away from it in the file's animations")
    } else {
        stands_outside(rulings, joint, main, &trunk).then_some("it carries the skeleton from outside the mesh")
    }
}

/// Legs come back down beside a root, even one that a long robe encloses.
fn stands_under_legs(rulings: &Rulings, joint: usize, trunk: &Segment) -> bool {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let below = || skeleton.subtree(joint).skip(1).take(MOST_SEARCHED);
    let height = |other: usize| trunk.fraction_of(&survey.heads[other]);
    let comes_down = |other: usize| {
        height(other) < LEVEL && skeleton.ancestors(other).take(FEW_JOINTS).any(|above| height(above) > 1.0 - LEVEL)
    };
    below().any(comes_down) && below().all(|other| height(other) > -LEVEL) && below().count() > FEW_JOINTS
}

fn stands_outside(rulings: &Rulings, joint: usize, main: usize, trunk: &Segment) -> bool {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    // Hips are outside a lone cape or a pair of gloves, and are no root for that.
    let is_far_from_the_rest = || {
        let below = skeleton.subtree(joint).skip(1).take(MOST_SEARCHED);
        let nearest = below.map(|other| survey.gaps[other]).fold(f64::INFINITY, f64::min);
        let branches = skeleton.children(joint).iter().filter(|&&child| skeleton.subtree(child).len() > 1);
        branches.count() < HIPS_BRANCHES && survey.gaps[joint] > 2.0 * nearest + NEAR / 2.0
    };
    let starts_outside = || {
        let start = Segment::new(trunk.from, trunk.at(MOST));
        let around =
            [Enclosure::around_point(survey.surface, &trunk.at(0.5)), Enclosure::around_bone(survey.surface, &start)];
        around.iter().all(|enclosure| enclosure.cover < UNCOVERED)
    };
    !survey.at_head[joint].is_inside() && (survey.is_buried(main) || is_far_from_the_rest()) && starts_outside()
}
