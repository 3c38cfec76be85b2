//! Judges the branches that hang from a root beside the main one. Those that repeat it or float outside are controls;
//! those that fill a part of the mesh of their own, like IK-driven feet, deform.

use super::leaves::GOES_ON;
use super::rulings::Rulings;
use super::verdict::Role;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::Survey;
use crate::anatomy::tolerances::{ALIKE, FAR, FLESH, NEAR};
use crate::math::BoxTree;

/// A target with its end marker has this many joints. A longer branch is more often a limb.
const TARGET_JOINTS: usize = 2;

pub fn detached_controls(rulings: &mut Rulings) {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let hangs_from_root = |joint| skeleton.parent(joint).is_none_or(|parent| rulings.role(parent) == Some(Role::Root));
    let tops: Vec<usize> =
        (0..skeleton.len()).filter(|&joint| rulings.verdicts[joint].is_none() && hangs_from_root(joint)).collect();
    let standing = |&top: &usize| (buried_below(survey, top), skeleton.subtree(top).len());
    let Some(main) = tops.iter().copied().rev().max_by_key(standing) else { return };
    // Legs may hang from the root beside the spine, and their feet beside both. So long branches go first.
    let (long, short): (Vec<usize>, Vec<usize>) =
        tops.into_iter().filter(|&top| top != main).partition(|&top| skeleton.subtree(top).len() > TARGET_JOINTS);
    let body = BodyBranches::new(survey, &[main]);
    long.iter().for_each(|&top| judge_branch(rulings, top, &body));
    let kept: Vec<usize> = [main].into_iter().chain(long).filter(|&top| !rulings.is_helper(top)).collect();
    let body = BodyBranches::new(survey, &kept);
    short.iter().for_each(|&top| judge_branch(rulings, top, &body));
}

fn judge_branch(rulings: &mut Rulings, top: usize, body: &BodyBranches) {
    let (survey, branch, host) = (rulings.survey, rulings.survey.skeleton.subtree(top), body.host(top));
    let tears = branch.len() <= TARGET_JOINTS && survey.carries_skeleton(body.top) && rulings.would_tear(host, top);
    let by_motion = tears.then_some("it leaves the body in the file's animations");
    let Some(reason) = body.why_control(top).or(by_motion) else { return };
    branch.for_each(|joint| rulings.rule(joint, Role::Control, reason));
    if let Some(verdict) = &mut rulings.verdicts[top] {
        // Only its place in the hierarchy speaks against it.
        verdict.is_close_call =
            survey.hints[top] == Hint::None && survey.along[top].is_deep() && !body.is_repeated_by(top) && !tears;
    }
}

fn buried_below(survey: &Survey, top: usize) -> usize {
    survey.skeleton.subtree(top).filter(|&joint| survey.is_buried(joint)).count()
}

/// The branches that are known to be the body.
struct BodyBranches<'a> {
    survey: &'a Survey<'a>,
    /// The top of the largest.
    top: usize,
    is_in_mesh: bool,
    joints: Vec<usize>,
    bones: BoxTree,
}

impl<'a> BodyBranches<'a> {
    /// The main branch comes first in `tops`.
    fn new(survey: &'a Survey<'a>, tops: &[usize]) -> Self {
        let joints: Vec<usize> = tops.iter().flat_map(|&top| survey.skeleton.subtree(top)).collect();
        let bones = BoxTree::new(joints.iter().map(|&joint| survey.whole_bone(joint).bounds()));
        Self { survey, top: tops[0], is_in_mesh: buried_below(survey, tops[0]) > 0, joints, bones }
    }

    fn why_control(&self, top: usize) -> Option<&'static str> {
        let (survey, mut branch) = (self.survey, self.survey.skeleton.subtree(top));
        let (is_named, is_long) = (survey.hints[top] == Hint::Control, branch.len() > TARGET_JOINTS);
        let is_in_mesh = buried_below(survey, top) > 0;
        let is_limb = !is_named && (is_long && is_in_mesh || !self.is_in_mesh);
        // In a flat rig every bone is a branch of its own.
        if !survey.carries_skeleton(self.top) && !is_named {
            let floats = self.is_in_mesh && !is_in_mesh && branch.all(|joint| survey.gaps[joint] > FAR);
            floats.then_some("it floats outside the mesh")
        } else if branch.clone().skip(usize::from(is_long)).any(|joint| self.is_repeated_by(joint)) {
            Some("it hangs from the root and repeats a joint of the body, as IK targets do")
        } else if is_limb || branch.any(|joint| self.leaves_room_for(joint, top)) {
            None
        } else {
            Some("it hangs from the root and has no part of the mesh to itself")
        }
    }

    fn is_repeated_by(&self, joint: usize) -> bool {
        let survey = self.survey;
        let (other, distance) = self.nearest(joint, |other| (survey.heads[other] - survey.heads[joint]).norm());
        // A foot may start where the leg's last joint only marks the ankle or the heel.
        let goes_on_from_it = || {
            survey.hints[joint] != Hint::Control
                && survey.skeleton.children(other).is_empty()
                && (survey.reach(joint) > ALIKE * survey.reach(other) || self.is_named_as_part(joint, other))
        };
        distance <= survey.same_spot && !goes_on_from_it()
    }

    /// Whether the joint is named as a hand or the like, and is no mere second one.
    fn is_named_as_part(&self, joint: usize, other: usize) -> bool {
        let is_part = |joint: usize| self.survey.is_named_as_part[joint];
        is_part(joint) && (!is_part(other) || (self.survey.heads[joint] - self.survey.heads[other]).norm() > NEAR)
    }

    /// Whether the joint, of the branch below `top`, has a part of the mesh that no bone of the body fills.
    fn leaves_room_for(&self, joint: usize, top: usize) -> bool {
        let (survey, head) = (self.survey, self.survey.heads[joint]);
        // A last bone may run up to or through the very foot that is being judged.
        let (nearest, distance) = self.nearest(joint, |other| match () {
            () if survey.is_marker(other) => f64::INFINITY,
            () if survey.is_last(other) => (survey.heads[other] - head).norm(),
            () => survey.bone(other).distance_to(&head),
        });
        let (next, host) = (survey.aims[nearest].next.unwrap_or(nearest), self.host(joint));
        let is_within_bone = distance < FLESH * survey.along[nearest].radius.max(survey.along[next].radius);
        let goes_on = survey.aims[joint].next.is_some() || survey.reaches[joint] > GOES_ON * survey.along[joint].radius;
        let is_by_skin = survey.hints[top] != Hint::Control && survey.gaps[joint] < NEAR;
        let ends_limb = is_by_skin
            && survey.is_last(host)
            && (survey.is_buried(joint) || survey.reaches[joint] > 0.0 || self.is_named_as_part(joint, host));
        let is_placed = survey.is_buried(joint) || is_by_skin && survey.skeleton.subtree(top).len() > 1;
        ends_limb || goes_on && is_placed && !is_within_bone
    }

    /// The body's joint whose bone passes nearest.
    fn host(&self, joint: usize) -> usize {
        self.nearest(joint, |other| self.survey.whole_bone(other).distance_to(&self.survey.heads[joint])).0
    }

    /// The body's joint with the least `distance` to `joint`, and that distance.
    fn nearest(&self, joint: usize, distance: impl Fn(usize) -> f64) -> (usize, f64) {
        let found = self.bones.nearest(&self.survey.heads[joint], f64::INFINITY, |item| distance(self.joints[item]));
        found.map_or((self.top, f64::INFINITY), |(item, distance)| (self.joints[item], distance))
    }
}
