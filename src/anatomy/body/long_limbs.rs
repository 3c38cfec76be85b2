//! Legs and wings of more than two long bones.

use super::branches::loose_end;
use super::limb::LimbChain;
use super::mirror::Mirror;
use super::tree::Tree;
use super::vocabulary::Term;
use crate::math::{Vec3, direction};

/// The cosine within which a leg's bone points down.
const STEEP: f64 = 0.6;
/// A bone of the girdle starts nearer to the spine than this share of where it ends.
const INBOARD: f64 = 0.6;
/// An ankle is lower than this share of the hip's height.
const ANKLE: f64 = 0.25;
/// A leg goes on below its first three joints for at most this many more.
const MOST_BONES: usize = 8;

/// Makes a leg run from the hip down to the ground.
pub fn extend_leg(tree: &Tree, mirror: &Mirror, leg: &mut LimbChain, up: &Vec3) {
    let Some(end) = leg.end else { return };
    let way = |from: usize, to: usize| direction(tree.at[to] - tree.at[from]);
    let is_girdle = |joint: usize, next: usize| {
        let is_inboard = mirror.offset(&tree.at[joint]).abs() < INBOARD * mirror.offset(&tree.at[next]).abs();
        is_inboard || tree.is(joint, Term::Clavicle) || tree.is(joint, Term::Shoulder)
    };
    let mut joints = vec![leg.upper, leg.lower, end];
    let mut below: Vec<usize> = tree.path(end).skip(1).take(MOST_BONES).collect();
    if below.is_empty() && !leg.is_end_detached {
        below.extend(loose_end(tree, mirror, leg.lower, end, leg.upper));
    }
    let first = way(leg.upper, leg.lower);
    // A spider's leg starts outward, and a pelvis or a shoulder blade lengthwise.
    if !below.is_empty()
        && is_girdle(leg.upper, leg.lower)
        && -first.dot(up) < STEEP
        && first.dot(&mirror.normal).abs() < 0.5
    {
        leg.girdle.push(joints.remove(0));
        joints.push(below.remove(0));
    }
    while let Some(above) = leg.clavicle()
        && tree.distance(above, joints[0]) > 0.4 * tree.distance(joints[0], joints[1])
        && -way(above, joints[0]).dot(up) > STEEP
        && !is_girdle(above, joints[0])
    {
        joints.insert(0, above);
        leg.girdle.pop();
    }
    let height = |joint: usize| tree.at[joint].dot(up);
    let ground = below.iter().chain(&joints).map(|&joint| height(joint)).fold(f64::INFINITY, f64::min);
    let ankle = ground + ANKLE * (height(joints[0]) - ground);
    for joint in below {
        if height(joints[joints.len() - 1]) > ankle {
            joints.push(joint);
        }
    }
    rebuild(tree, leg, &joints);
}

/// Makes a wing start at the shoulder, though its longest bones are the outer ones.
pub fn extend_wing(tree: &Tree, mirror: &Mirror, wing: &mut LimbChain) {
    let Some(end) = wing.end else { return };
    let mut joints = vec![wing.upper, wing.lower, end];
    let shortest = 0.3 * tree.distance(wing.upper, wing.lower);
    while let Some(above) = wing.clavicle()
        && tree.distance(above, joints[0]) > shortest
        && mirror.offset(&tree.at[above]).abs() > 0.15 * mirror.offset(&tree.at[joints[0]]).abs()
    {
        joints.insert(0, above);
        wing.girdle.pop();
    }
    rebuild(tree, wing, &joints[..3]);
}

fn rebuild(tree: &Tree, limb: &mut LimbChain, joints: &[usize]) {
    let &[upper, lower, ref extra @ .., end] = joints else { return };
    let is_end_detached = !tree.holds(extra.last().copied().unwrap_or(lower), end);
    let whole = LimbChain::new(tree, std::mem::take(&mut limb.girdle), upper, lower, Some(end));
    *limb = LimbChain { kind: limb.kind, side: limb.side, extra: extra.to_vec(), is_end_detached, ..whole };
}
