//! `weighted-helper-joint`: weight on a joint that animators do not treat as part of the body.
//! Lengths are in diagonals.

use super::checker::{Checker, Offence, warning_if};
use super::flesh::{Flesh, NOTICEABLE_WEIGHT};
use super::rules::{Rule, Severity};
use crate::anatomy::name_hints::{Hint, hint, own_names};
use crate::model::{JointId, Skeleton, heaviest};

/// A top joint this far from the hips stands on the floor; a nearer one is the pelvis by another name.
const AWAY_FROM_HIPS: f64 = 0.1;
/// A control with its vertices this near, as an IK foot has, is a bone.
const OWN_FLESH: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Helper {
    EndMarker,
    RootOrControl,
}

/// A last joint that is named as the mere end of its parent's bone.
pub fn is_end_marker(skeleton: &Skeleton, joint: usize) -> bool {
    skeleton.children(joint).is_empty() && hint(&skeleton.joints[joint].name) == Hint::End
}

pub fn check_weighted_helpers(checker: &mut Checker, flesh: &Flesh) {
    let (weights, helpers) = (&flesh.character.weights, find_helpers(flesh));
    let island_of = |vertex: usize| flesh.welded.island_of[flesh.welded.point_of[vertex] as usize] as usize;
    // A pedestal is meant to stay with the root. Only a piece that also follows the body is torn.
    let mut follows_body = vec![false; flesh.welded.island_count];
    for vertex in 0..weights.len() {
        if let (Some(island), Some(top)) = (follows_body.get_mut(island_of(vertex)), heaviest(weights.row(vertex))) {
            *island |= helpers[top.joint] != Some(Helper::RootOrControl);
        }
    }
    let offence = |vertex: usize| {
        let is_torn = follows_body.get(island_of(vertex)) == Some(&true);
        let rate = |joint: JointId| -> Option<(Severity, JointId)> {
            Some((warning_if(helpers[joint]? == Helper::RootOrControl && is_torn), joint))
        };
        let noticeable = weights.row(vertex).iter().filter(|influence| influence.weight > NOTICEABLE_WEIGHT);
        let (severity, joint) = noticeable.filter_map(|influence| rate(influence.joint)).max()?;
        Some(Offence { vertex, joint: Some(joint), severity })
    };
    let things = ["vertex follows a helper joint", "vertices follow a helper joint"];
    let offences = (0..weights.len()).filter_map(offence).collect();
    checker.report_vertices(flesh.character, Rule::WeightedHelperJoint, things, offences);
}

fn find_helpers(flesh: &Flesh) -> Vec<Option<Helper>> {
    let (skeleton, weights) = (&flesh.character.skeleton, &flesh.character.weights);
    let mut has_flesh = vec![false; skeleton.len()];
    for vertex in 0..weights.len() {
        for influence in weights.row(vertex).iter().filter(|influence| influence.weight > NOTICEABLE_WEIGHT) {
            has_flesh[influence.joint] |= (flesh.point(vertex) - flesh.heads[influence.joint]).norm() < OWN_FLESH;
        }
    }
    // Without legs there is no floor to stand on, and a top joint may be anywhere along the body.
    let hips = flesh.body.hips.filter(|_| !flesh.body.legs.is_empty());
    let is_floor_root = |joint: usize| {
        hips.is_some_and(|hips| {
            skeleton.subtree(joint).contains(&hips) && (flesh.heads[joint] - flesh.heads[hips]).norm() > AWAY_FROM_HIPS
        })
    };
    let names = own_names(skeleton);
    let classify = |joint: usize| match hint(&names[joint]) {
        _ if is_end_marker(skeleton, joint) => Some(Helper::EndMarker),
        Hint::Root if is_floor_root(joint) => Some(Helper::RootOrControl),
        Hint::Control if !has_flesh[joint] => Some(Helper::RootOrControl),
        _ => (is_floor_root(joint) && !has_flesh[joint]).then_some(Helper::RootOrControl),
    };
    (0..skeleton.len()).map(classify).collect()
}
