//! Rebuilds a humanoid's T-pose from poses of its clips, by what no pose changes: where each bone lies in its joint's
//! axes, and about which axes the knees and elbows bend.

use std::f64::consts::FRAC_PI_2;

use super::alignment::t_pose;
use super::contacts::ANKLE_HEIGHT;
use super::figure::rotation_of;
use super::hints::humanoid_bone;
use super::pose_samples::{PoseSamples, WorldPose, mean_rotation};
use super::posture::nearest_axis;
use super::take::level;
use crate::anatomy::body::{Body, LimbChain};
use crate::math::{Quat, Vec3, direction, median, swing};
use crate::model::Skeleton;

/// A knee or an elbow shows its hinge if it is bent by this sine (6°) on average.
const SHOWS_HINGE: f64 = 0.1;
/// A joint's own axis that is within this many radians (35°) of where the clips put the body's axis is that axis.
const SAME_AXIS: f64 = 0.61;
/// Clips that start facing within this many radians (60°) of +Z are meant to face that way, as in a boxer's stance.
const FACES_FORWARD: f64 = 1.05;
/// A hand that is turned against its forearm by more than this many radians (65°) on average has other axes.
const MOST_MEAN_WRIST_BEND: f64 = 1.13;
/// A foot whose sole is within this cosine (37°) of level may be bearing weight.
pub const NEARLY_LEVEL: f64 = 0.8;
/// A foot is flat in at least this share of the frames: those in which its ankle is lowest.
pub const FLAT_SHARE: f64 = 0.15;

/// A vector in a joint's axes, and the direction that it has in the T-pose.
type Bearing = (Vec3, Vec3);

/// How a joint is turned from the mean pose into the T-pose.
#[derive(Clone, Copy)]
enum Rule {
    /// The least turn that meets one bearing.
    Swing(Bearing),
    /// The first bearing is met exactly, and the second settles the roll.
    Orient(Bearing, Bearing),
    /// Across the trunk, by the joint's own axes.
    Untwist,
    /// Takes out a joint's mean rotation against its parent.
    Unbend(Quat),
    Head,
    Foot,
}

/// The skeleton in a T-pose that stands where the clips start. `body` reads `posed`, which is in any pose.
pub fn rebuilt(samples: &PoseSamples, posed: &Skeleton, mut body: Body) -> Option<Skeleton> {
    let hips = body.hips.filter(|_| body.legs.len() >= 2 && body.arms.len() >= 2)?;
    if are_sides_swapped(samples, &body) {
        for limbs in [&mut body.legs, &mut body.arms] {
            limbs.chunks_mut(2).for_each(<[LimbChain]>::reverse);
            limbs.iter_mut().for_each(|limb| limb.side = limb.side.opposite());
        }
    }
    let (rules, parents) = (rules(samples, posed, &body, hips), anatomical_parents(posed, &body, hips));
    let adjust = |joint: usize, mean: Quat| rules[joint].map_or(mean, |rule| follow(rule, mean, samples, joint));
    let mut pose = samples.mean_pose(&parents, parents_first(&parents).into_iter(), adjust);
    stand_at_start(&mut pose, samples, &body);
    let mut joints = samples.bound_in(&pose).joints;
    for (joint, label) in joints.iter_mut().zip(body.labels()) {
        joint.humanoid = label.and_then(humanoid_bone).or(joint.humanoid.take());
    }
    Some(Skeleton::new(joints))
}

fn middle(pose: &WorldPose, pair: &[LimbChain]) -> Vec3 {
    (pose.at[pair[0].upper] + pose.at[pair[1].upper]) / 2.0
}

/// From the right limb to the left.
fn across(pose: &WorldPose, pair: &[LimbChain]) -> Vec3 {
    direction(pose.at[pair[0].upper] - pose.at[pair[1].upper])
}

/// Whether both the knees and the toes say that left is right, as when names are given from the viewer's side.
fn are_sides_swapped(samples: &PoseSamples, body: &Body) -> bool {
    let (mut knees, mut toes) = (0.0, 0.0);
    for (pose, leg) in samples.poses.iter().flat_map(|pose| body.legs.iter().map(move |leg| (pose, leg))) {
        let Some(foot) = leg.end else { continue };
        let bone = |from: usize, to: usize| direction(pose.at[to] - pose.at[from]);
        let (shin, left) = (bone(leg.lower, foot), across(pose, &body.legs));
        knees += bone(leg.upper, leg.lower).cross(&shin).dot(&left);
        toes += leg.digits.first().map_or(0.0, |toe| bone(foot, toe[0]).cross(&shin).dot(&left));
    }
    knees < -SHOWS_HINGE * (samples.poses.len() * body.legs.len()) as f64 && toes <= 0.0
}

fn rules(samples: &PoseSamples, posed: &Skeleton, body: &Body, hips: usize) -> Vec<Option<Rule>> {
    let mut rules = vec![None; posed.len()];
    body.spine.iter().chain(&body.neck).for_each(|&joint| rules[joint] = Some(Rule::Untwist));
    body.head.into_iter().for_each(|head| rules[head] = Some(Rule::Head));
    let left = samples.mean_in(hips, |pose| across(pose, &body.legs));
    let top = |pose: &WorldPose| body.neck.first().map_or_else(|| middle(pose, &body.arms), |&neck| pose.at[neck]);
    let up = samples.mean_in(hips, |pose| top(pose) - middle(pose, &body.legs));
    rules[hips] = Some(Rule::Orient((left, Vec3::x()), (up, Vec3::y())));
    for limb in body.limbs() {
        let (way, hinge) = t_pose(limb);
        let lower = &posed.joints[limb.lower];
        let to_tip = rotation_of(&lower.bind).inverse() * (limb.tip - lower.position());
        let bones = |pose: &WorldPose| {
            let second = limb.end.map_or(pose.rotations[limb.lower] * to_tip, |end| pose.at[end] - pose.at[limb.lower]);
            [pose.at[limb.lower] - pose.at[limb.upper], second].map(direction)
        };
        for (place, joint) in [limb.upper, limb.lower].into_iter().enumerate() {
            let along = (samples.mean_in(joint, |pose| bones(pose)[place]), way);
            let bend = samples.mean_in(joint, |pose| bones(pose)[0].cross(&bones(pose)[1]));
            rules[joint] =
                Some(if bend.norm() > SHOWS_HINGE { Rule::Orient(along, (bend, hinge)) } else { Rule::Swing(along) });
        }
    }
    body.legs.iter().filter_map(|leg| leg.end).for_each(|foot| rules[foot] = Some(Rule::Foot));
    body.arms.iter().for_each(|arm| flatten_hand(samples, arm, &mut rules));
    rules
}

/// The palm faces down and the fingers are straight. The thumb stays in its mean pose.
fn flatten_hand(samples: &PoseSamples, arm: &LimbChain, rules: &mut [Option<Rule>]) {
    let (fingers, outward) = (&arm.digits[usize::from(arm.has_thumb)..], t_pose(arm).0);
    let Some(hand) = arm.end else { return };
    let bend =
        mean_rotation(samples.poses.iter().map(|pose| pose.rotations[arm.lower].inverse() * pose.rotations[hand]));
    // Without knuckles to show the palm, a hand whose axes are about its forearm's is taken to have them at rest.
    rules[hand] = (bend.angle() < MOST_MEAN_WRIST_BEND).then_some(Rule::Unbend(bend));
    let (Some(first), Some(last)) = (fingers.first(), fingers.last()) else { return };
    let knuckles = |pose: &WorldPose| fingers.iter().map(|finger| pose.at[finger[0]] - pose.at[hand]).sum();
    let along = (samples.mean_in(hand, knuckles), outward);
    let to_thumb = (samples.mean_in(hand, |pose| pose.at[first[0]] - pose.at[last[0]]), Vec3::z());
    if arm.has_thumb && fingers.len() > 1 {
        rules[hand] = Some(Rule::Orient(along, to_thumb));
    }
    rules[hand].get_or_insert(Rule::Swing(along));
    for ends in fingers.iter().flat_map(|finger| finger.windows(2)) {
        // The last bone has no joint at its end, and is taken to lie in its axes as the one before it does.
        let bone = samples.mean_in(ends[0], |pose| pose.at[ends[1]] - pose.at[ends[0]]);
        ends.iter().for_each(|&joint| rules[joint] = Some(Rule::Swing((bone, outward))));
    }
}

/// A joint's rotation in the T-pose, given the one that it has in the mean pose under its straightened parent.
fn follow(rule: Rule, mean: Quat, samples: &PoseSamples, joint: usize) -> Quat {
    let squared = |rotation: Quat, way: Vec3| {
        let axis = nearest_axis(&rotation, &way);
        if axis.angle(&way) < SAME_AXIS { swing(&axis, &way) * rotation } else { rotation }
    };
    match rule {
        Rule::Orient((first, to_first), (second, to_second)) if first.cross(&second).norm() > 0.0 => {
            Quat::face_towards(&to_first, &to_second) * Quat::face_towards(&first, &second).inverse()
        }
        Rule::Swing((own, way)) | Rule::Orient((own, way), _) => swing(&(mean * own), &way) * mean,
        Rule::Unbend(bend) => mean * bend.inverse(),
        Rule::Untwist => squared(mean, Vec3::x()),
        Rule::Head => squared(squared(mean, Vec3::x()), Vec3::y()),
        Rule::Foot => {
            let up: Vec3 =
                flat_poses(samples, joint, mean).iter().map(|pose| pose.rotations[joint].inverse() * Vec3::y()).sum();
            swing(&(mean * up), &Vec3::y()) * mean
        }
    }
}

/// The poses in which a foot, which has the rotation `rest` when it is about level, is flat on the ground.
fn flat_poses(samples: &PoseSamples, foot: usize, rest: Quat) -> Vec<&WorldPose> {
    let is_level = |pose: &&WorldPose| (pose.rotations[foot] * rest.inverse() * Vec3::y()).y > NEARLY_LEVEL;
    let mut poses: Vec<&WorldPose> = samples.poses.iter().filter(is_level).collect();
    poses.sort_by(|a, b| a.at[foot].y.total_cmp(&b.at[foot].y));
    poses.truncate((FLAT_SHARE * samples.poses.len() as f64).ceil() as usize);
    poses
}

/// The hierarchy's parents, but a joint of the body that hangs from a control or the root gets the joint before it.
fn anatomical_parents(skeleton: &Skeleton, body: &Body, hips: usize) -> Vec<Option<usize>> {
    let mut parents: Vec<Option<usize>> = skeleton.joints.iter().map(|joint| joint.parent).collect();
    parents[hips] = None;
    let chest = body.spine.last().copied().unwrap_or(hips);
    let limb = |trunk: usize, limb: &LimbChain| -> Vec<usize> {
        [trunk].into_iter().chain(limb.clavicle()).chain(limb.long_bones()).chain(limb.end).collect()
    };
    let column = [hips].iter().chain(&body.spine).chain(&body.neck).chain(&body.head).copied().collect();
    let limbs = body.legs.iter().map(|leg| limb(hips, leg)).chain(body.arms.iter().map(|arm| limb(chest, arm)));
    for chain in limbs.chain([column]) {
        for ends in chain.windows(2).filter(|ends| !skeleton.subtree(ends[0]).contains(&ends[1])) {
            parents[ends[1]] = Some(ends[0]);
        }
    }
    parents
}

fn parents_first(parents: &[Option<usize>]) -> Vec<usize> {
    let (mut children, mut pending) = (vec![Vec::new(); parents.len()], Vec::new());
    for (joint, parent) in parents.iter().enumerate() {
        parent.map_or(&mut pending, |parent| &mut children[parent]).push(joint);
    }
    let mut order = Vec::with_capacity(parents.len());
    while let Some(joint) = pending.pop() {
        order.push(joint);
        pending.append(&mut children[joint]);
    }
    order
}

/// Moves the T-pose to where most clips start, with their heading to the nearest quarter turn, and onto their floor.
fn stand_at_start(pose: &mut WorldPose, samples: &PoseSamples, body: &Body) {
    let leg = &body.legs[0];
    let ankle = leg.end.unwrap_or(leg.lower);
    let length = (pose.at[leg.upper] - pose.at[ankle]).norm();
    let flat = flat_poses(samples, ankle, pose.rotations[ankle]);
    let height = median(flat.iter().map(|pose| pose.at[ankle].y).collect()).unwrap_or(ANKLE_HEIGHT * length);
    let start = Vec3::from_fn(|axis, _| {
        median(samples.starts().map(|start| middle(start, &body.legs)[axis]).collect()).unwrap_or_default()
    });
    let left: Vec3 = samples.starts().map(|start| across(start, &body.legs) + across(start, &body.arms)).sum();
    let yaw = -left.z.atan2(left.x);
    let quarters = if yaw.abs() < FACES_FORWARD { 0.0 } else { (yaw / FRAC_PI_2).round() };
    let turn = Quat::from_scaled_axis(Vec3::y() * quarters * FRAC_PI_2);
    let base = level(middle(pose, &body.legs)) + Vec3::y() * pose.at[ankle].y;
    pose.at.iter_mut().for_each(|at| *at = turn * (*at - base) + level(start) + Vec3::y() * height);
    pose.rotations.iter_mut().for_each(|rotation| *rotation = turn * *rotation);
}
