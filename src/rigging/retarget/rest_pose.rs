//! The pose to measure a motion from, where no skin says what it is.

use super::figure::Figure;
use super::pose_samples::{PoseSamples, at_start};
use super::t_pose;
use super::take::level;
use crate::anatomy::body::{Body, BodyPlan, LimbChain};
use crate::anatomy::name_hints::has_word;
use crate::math::{Vec3, direction};
use crate::model::{Clip, Scene, Skeleton};

/// In a BVH's zero pose that is a stance, each bone of the legs and trunk is within this cosine (37°) of upright.
const ZERO_POSE_UPRIGHT: f64 = 0.8;
/// In a stored pose that is a stance, they are within this cosine (26°).
const STORED_POSE_UPRIGHT: f64 = 0.9;
/// In a T-pose that opens a capture, they are within this cosine (14°), and the arms are as near to level.
const T_POSE_UPRIGHT: f64 = 0.97;
/// In a frame that shows the limbs of a humanoid without names, they are within this cosine (60°).
const READABLE_UPRIGHT: f64 = 0.5;
/// At rest, no joint is farther than this share of the figure's size from its twin's mirror image.
const SYMMETRIC: f64 = 0.05;
/// The hips of someone who lies on the floor are higher than this many legs. Those of a Z-up rest pose are not.
const LYING_HIPS: f64 = 0.07;
/// Of the sampled poses, every so many are read as a body, in search of an upright one.
const READ_EVERY: usize = 3;

/// For a capture: a T-pose in the first frame, or else the zero pose if that is a stance.
pub fn of_capture(scene: &Scene, skeleton: &Skeleton, clip: &Clip) -> Option<Figure> {
    let first = Figure::new(at_start(scene, skeleton, clip));
    let is_spread = |arm: &LimbChain| first.bones(arm).into_iter().all(|bone| direction(bone).x.abs() > T_POSE_UPRIGHT);
    if uprightness(&first) > T_POSE_UPRIGHT && first.body.arms.iter().all(is_spread) {
        return Some(first);
    }
    let zero = Figure::new(skeleton.clone());
    let is_creature = zero.body.plan == BodyPlan::Quadruped && has_named_tail(&zero.skeleton, &zero.body);
    (uprightness(&zero) > ZERO_POSE_UPRIGHT || is_creature).then_some(zero)
}

/// For nodes without a skin: their stored pose, unless it is merely the frame that the exporter was on.
pub fn stored(scene: &Scene, skeleton: &Skeleton, target: BodyPlan) -> Option<Figure> {
    let figure = Figure::new(skeleton.clone()).shown_in(scene);
    let is_stance = match figure.body.plan {
        BodyPlan::Humanoid => {
            let hips = skeleton.joints[figure.body.legs[0].upper].position().y;
            let lies = figure.body.frame.up.y < STORED_POSE_UPRIGHT && hips.abs() > LYING_HIPS * figure.size();
            uprightness(&figure) > STORED_POSE_UPRIGHT && !lies
        }
        // It may be a person who sits or crawls.
        _ => has_named_tail(skeleton, &figure.body) || Body::posed_humanoid(skeleton).is_none(),
    };
    // In a bound, a quadruped is as symmetric as at rest, and may pass for a biped.
    let may_leap = target == BodyPlan::Quadruped && figure.body.plan != target;
    (figure.is_vrm || is_stance && !may_leap && asymmetry(&figure) < SYMMETRIC).then_some(figure)
}

/// A humanoid in a T-pose that is rebuilt from the clips, or a creature in their mean pose. A body that has a
/// person's names and never stands is taken for a person if the `target` is one, and one with a tail for a quadruped
/// likewise.
pub fn inferred(scene: &Scene, skeleton: &Skeleton, clips: &[Clip], target: BodyPlan) -> Figure {
    let is_for_humanoid = target == BodyPlan::Humanoid;
    let samples = PoseSamples::new(scene, skeleton, clips);
    let parents: Vec<Option<usize>> = skeleton.joints.iter().map(|joint| joint.parent).collect();
    let mut mean_pose = samples.mean_pose(&parents, 0..parents.len(), |_, mean| mean);
    let mean = Figure::new(samples.bound_in(&mean_pose));
    let is_on_four = target == BodyPlan::Quadruped && mean.body.plan != target && has_named_tail(skeleton, &mean.body);
    let on_four = is_on_four.then(|| Body::on_four_legs(&mean.skeleton)).flatten();
    let is_humanoid = mean.body.plan == BodyPlan::Humanoid && on_four.is_none();

    let by_names = || {
        let body = Body::posed_humanoid(&mean.skeleton)
            .filter(|body| is_humanoid || is_for_humanoid && !has_named_tail(skeleton, body))?;
        t_pose::rebuilt(&samples, &mean.skeleton, body)
    };
    let by_shape = || {
        let poses =
            samples.poses.iter().step_by(READ_EVERY).chain([&mean_pose]).filter(|_| is_humanoid || is_for_humanoid);
        let score = |figure: &Figure| uprightness(figure) - asymmetry(figure);
        let figures = poses.map(|pose| Figure::new(samples.bound_in(pose)));
        let upright = figures.filter(|figure| uprightness(figure) > READABLE_UPRIGHT);
        let best = upright.max_by(|a, b| score(a).total_cmp(&score(b)));
        let best = best.as_ref().or(is_humanoid.then_some(&mean))?;
        t_pose::rebuilt(&samples, &best.skeleton, best.body.clone())
    };
    if let Some(rebuilt) = by_names().or_else(by_shape) {
        return Figure::new(rebuilt);
    }
    let stored = Figure::new(skeleton.clone());
    let is_better = on_four.is_some()
        || stored.body.plan != mean.body.plan
        || stored.body.limbs().count() < mean.body.limbs().count()
        || asymmetry(&mean) < asymmetry(&stored);
    let Some(hips) = mean.body.hips.filter(|_| is_better) else { return stored };
    let to_start = level(samples.poses[0].at[hips] - mean_pose.at[hips]);
    mean_pose.at.iter_mut().for_each(|at| *at += to_start);
    let placed = samples.bound_in(&mean_pose);
    match on_four.and_then(|_| Body::on_four_legs(&placed)) {
        Some(body) => Figure::with_body(placed, body),
        None => Figure::new(placed),
    }
}

fn has_named_tail(skeleton: &Skeleton, body: &Body) -> bool {
    body.tail.first().is_some_and(|&base| has_word(&skeleton.joints[base].name, &["tail"]))
}

/// 1 for a humanoid that stands straight and square, less as it bends, and 0 for anything else.
fn uprightness(figure: &Figure) -> f64 {
    let (body, rest) = (&figure.body, &figure.rest);
    let (BodyPlan::Humanoid, [left, right, ..], [left_arm, right_arm, ..]) =
        (body.plan, &body.legs[..], &body.arms[..])
    else {
        return 0.0;
    };
    let shoulders = (rest[left_arm.upper] + rest[right_arm.upper]) / 2.0;
    let legs = [left, right].into_iter().flat_map(|leg| figure.bones(leg)).map(|bone| -direction(bone).y);
    let across = [(left, right), (left_arm, right_arm)].map(|(a, b)| direction(rest[a.upper] - rest[b.upper]).x);
    let head = body.head.map(|head| direction(rest[head] - figure.seat(rest)).y);
    legs.chain(across).chain(head).fold(direction(shoulders - figure.seat(rest)).y, f64::min)
}

/// How far the worst joint is from its twin's mirror image, or from the mirror plane, as a share of the figure's size.
fn asymmetry(figure: &Figure) -> f64 {
    let (body, rest) = (&figure.body, &figure.rest);
    let centre = figure.seat(rest).x;
    let apart = |a: usize, b: usize| (rest[a] - Vec3::new(2.0 * centre - rest[b].x, rest[b].y, rest[b].z)).norm();
    let joints = |limb: &LimbChain| limb.long_bones().chain(limb.end).collect::<Vec<_>>();
    let twins = body
        .legs
        .chunks(2)
        .chain(body.arms.chunks(2))
        .flat_map(|pair| joints(&pair[0]).into_iter().zip(joints(&pair[1])));
    // A tail may be modelled curled, but it is all that a snake has.
    let tail = body.tail.iter().filter(|_| body.legs.is_empty());
    let axis = body.spine.iter().chain(&body.head).chain(tail).map(|&joint| (joint, joint));
    twins.chain(axis).map(|(a, b)| apart(a, b)).fold(0.0, f64::max) / figure.size()
}
