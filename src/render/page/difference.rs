//! How two files differ: where their weights do most, and in what their skeletons do.

use std::collections::HashMap;

use super::findings::Figure;
use crate::anatomy::matching::{Counterpart, match_by_name};
use crate::checks::evidence::Evidence;
use crate::checks::posed_distance::TestPoses;
use crate::math::{Aabb, Mat4, apply, invert};
use crate::model::{CharacterView, Influence, Joint, Skeleton, Weights, weight_of};

/// Joints that are nearer than this share of the skeleton's size are in one place.
const SAME_PLACE: f64 = 0.005;
const MOST_NAMES: usize = 3;

/// The vertex with the largest of the `gaps`, in the test pose that parts it most from its twin.
pub fn worst_place(character: &CharacterView, other: &Weights, gaps: &[f64]) -> Option<Evidence> {
    let vertex = (0..gaps.len()).filter(|&vertex| gaps[vertex] > 0.0).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))?;
    let tests = TestPoses::new(character, other);
    let pose = tests.poses.iter().max_by(|a, b| tests.gap(a, vertex).total_cmp(&tests.gap(b, vertex)))?;
    let [ours, theirs] = [&character.weights, other].map(|weights| weights.row(vertex));
    let apart = |own: &&Influence| (weight_of(ours, own.joint) - weight_of(theirs, own.joint)).abs();
    let joint = ours.iter().chain(theirs).max_by(|a, b| apart(a).total_cmp(&apart(b))).map(|own| own.joint.index());
    Some(Evidence::of_vertices(character, vertex, &[], joint).in_pose(&character.skeleton, pose))
}

pub fn skeleton_notice(first: &Figure, second: &Figure) -> Option<String> {
    let only_in = |own: &Figure, other: &Figure| {
        let joints = own.skeleton.joints.iter().zip(match_by_name(own.skeleton, other.skeleton));
        let alone = joints.filter(|(_, counterpart)| !matches!(counterpart, Counterpart::Same(_)));
        listed(alone.map(|(joint, _)| joint).collect(), &format!("only in {}", own.name))
    };
    let pairs = same_joints(first.skeleton, second.skeleton);
    let pair_of = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).zip(0..).collect::<HashMap<usize, usize>>());
    let parent_of = |skeleton: &Skeleton, joint: usize, side: usize| {
        skeleton.ancestors(joint).find_map(|above| pair_of[side].get(&above))
    };
    let rehung = pairs.iter().filter(|&&[a, b]| parent_of(first.skeleton, a, 0) != parent_of(second.skeleton, b, 1));
    let differences = [
        only_in(first, second),
        only_in(second, first),
        listed(moved_joints(first.skeleton, second.skeleton, &pairs), "in another place"),
        listed(rehung.map(|pair| &first.skeleton.joints[pair[0]]).collect(), "under another parent"),
    ];
    let all = differences.into_iter().flatten().collect::<Vec<_>>().join("; ");
    (!all.is_empty()).then(|| format!("The skeletons differ: {all}. Both are shown on that of {}.", first.name))
}

fn same_joints(first: &Skeleton, second: &Skeleton) -> Vec<[usize; 2]> {
    let pair = |(joint, counterpart)| match counterpart {
        Counterpart::Same(other) => Some([joint, other.index()]),
        _ => None,
    };
    match_by_name(first, second).into_iter().enumerate().filter_map(pair).collect()
}

/// A skeleton that is moved as a whole, as by a posed root, has none.
fn moved_joints<'a>(first: &'a Skeleton, second: &Skeleton, pairs: &[[usize; 2]]) -> Vec<&'a Joint> {
    let size = Aabb::around(&first.joints.iter().map(Joint::position).collect::<Vec<_>>()).diagonal();
    let through_top = pairs.first().and_then(|&[a, b]| Some(first.joints[a].bind * invert(&second.joints[b].bind)?));
    let moved = |whole: Mat4| -> Vec<&Joint> {
        let gap =
            |[a, b]: [usize; 2]| (first.joints[a].position() - apply(&whole, &second.joints[b].position())).norm();
        pairs.iter().filter(|&&pair| gap(pair) > SAME_PLACE * size).map(|pair| &first.joints[pair[0]]).collect()
    };
    [Mat4::identity()].into_iter().chain(through_top).map(moved).min_by_key(Vec::len).unwrap_or_default()
}

fn listed(joints: Vec<&Joint>, what: &str) -> Option<String> {
    let mut names: Vec<&str> = joints.iter().take(MOST_NAMES).map(|joint| joint.name.as_str()).collect();
    names.extend((joints.len() > MOST_NAMES).then_some("…"));
    let subject = if joints.len() == 1 { "1 joint is".to_owned() } else { format!("{} joints are", joints.len()) };
    (!joints.is_empty()).then(|| format!("{subject} {what} ({})", names.join(", ")))
}
