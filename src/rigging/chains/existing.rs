//! Chains that a skeleton has already, for hair, a skirt or a tail, and that only lack springs.

use super::chain::{Chain, ChainKind};
use crate::anatomy::body::{Body, BodyPart, BodyPlan};
use crate::anatomy::name_hints::has_word;
use crate::math::Vec3;
use crate::model::CharacterView;

/// A chain that is shorter than this share of the body's size, such as a person's ear, does not swing.
const SHORTEST: f64 = 0.04;

/// For each joint, what it is by its name or its place, unless it is part of the body proper.
pub fn kinds_of_joints(view: &CharacterView, body: &Body) -> Vec<Option<ChainKind>> {
    let (skeleton, labels) = (&view.skeleton, body.labels());
    // A fish or a snake swims with its tail.
    let has_loose_tail = !matches!(body.plan, BodyPlan::Fish | BodyPlan::Snake);
    let is_body = |joint: usize| labels[joint].is_some_and(|label| !matches!(label.part, BodyPart::Tail(_)));
    let mut carries_body = vec![false; skeleton.len()];
    for joint in (0..skeleton.len()).rev() {
        carries_body[joint] = is_body(joint) || skeleton.children(joint).iter().any(|&child| carries_body[child]);
    }
    let mut kinds: Vec<Option<ChainKind>> = Vec::new();
    for (joint, own) in skeleton.joints.iter().enumerate() {
        let kind = own.parent.and_then(|parent| kinds[parent]).or_else(|| ChainKind::in_name(&own.name));
        let is_free = own.parent.is_some() && !carries_body[joint] && own.humanoid.is_none() && !own.is_constrained;
        kinds.push(kind.filter(|&kind| is_free && (kind != ChainKind::Tail || has_loose_tail)));
    }
    kinds
}

/// Whether a joint's vertices are spoken for, and get no new chain.
pub fn is_taken(view: &CharacterView, kinds: &[Option<ChainKind>], joint: usize) -> bool {
    let own = &view.skeleton.joints[joint];
    own.is_spring || kinds[joint].is_some() || has_word(&own.name, &["wing"])
}

/// Each row of such joints that moves some surface and has no spring. A joint with several children ends its row.
pub fn existing_chains(view: &CharacterView, kinds: &[Option<ChainKind>], size: f64) -> Vec<Chain> {
    let skeleton = &view.skeleton;
    let at = |joint: usize| skeleton.joints[joint].position();
    let middles = middles_of_flesh(view);
    let is_open = |joint: usize| kinds[joint].is_some() && !skeleton.joints[joint].is_spring;
    let is_link = |joint: usize| is_open(joint) && skeleton.children(joint).len() <= 1;
    let chain = |first: usize| {
        let parent = skeleton.parent(first).filter(|&parent| !is_link(parent) && !skeleton.joints[parent].is_spring)?;
        let next = |&joint: &usize| skeleton.children(joint).first().copied().filter(|_| is_link(joint));
        let mut joints: Vec<usize> = std::iter::successors(Some(first), next).take_while(|&own| is_open(own)).collect();
        joints.dedup_by(|a, b| (at(*a) - at(*b)).norm() < 1e-4 * size);
        let (last, mut points) = (*joints.last()?, joints.iter().map(|&joint| at(joint)).collect::<Vec<_>>());
        // A last joint with flesh needs one more to point at.
        let end = middles[last].filter(|_| is_link(last)).map(|middle| at(last).lerp(&middle, 2.0));
        points.extend(end.filter(|end| (end - at(last)).norm() > 1e-3 * size));
        let length: f64 = points.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
        let moves = skeleton.subtree(first).any(|joint| middles[joint].is_some());
        let name = skeleton.joints[first].name.clone();
        (moves && length > SHORTEST * size).then_some(Chain { name, kind: kinds[first]?, parent, points, joints })
    };
    (0..skeleton.len()).filter(|&joint| is_link(joint)).filter_map(chain).collect()
}

/// The middle of the vertices that follow each joint, if any do.
fn middles_of_flesh(view: &CharacterView) -> Vec<Option<Vec3>> {
    let mut sums = vec![(Vec3::zeros(), 0.0); view.skeleton.len()];
    for (vertex, position) in view.positions().iter().enumerate() {
        for influence in view.weights.row(vertex) {
            let (sum, weight) = (&mut sums[influence.joint], f64::from(influence.weight).powi(2));
            *sum = (sum.0 + position * weight, sum.1 + weight);
        }
    }
    sums.into_iter().map(|(sum, weight)| (weight > 0.1).then(|| sum / weight)).collect()
}
