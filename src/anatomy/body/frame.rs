//! Which way a character stands and faces.

use super::limb::{LimbChain, LimbKind, middle};
use super::mirror::Mirror;
use super::plan::{BodyPlan, LimbPairs, base};
use super::tree::Tree;
use super::trunk::Trunk;
use crate::math::{Vec3, direction, snapped};

/// A humanoid within this cosine (20°) of an axis of the world stands along it, and merely leans.
const LEANS: f64 = 0.94;
/// Legs trail and sprawl, so a creature stands along glTF's up if its legs are within this cosine (65°) of that.
const TRAILS: f64 = 0.42;
/// The votes that the toes have in which way a humanoid faces.
const TOES: f64 = 3.0;
/// The votes of left and right in names: fewer than the toes', since some are given from the viewer's side.
const NAMES: f64 = 2.0;
/// The votes of the knees' bend, and likewise of the elbows'.
const BEND: f64 = 1.0;
/// The votes of glTF's convention that a character faces +Z, which only breaks ties.
const CONVENTION: f64 = 0.5;
/// With a lead of this many votes, the skeleton itself shows which way it faces.
const SURE_LEAD: f64 = 1.0;

/// Unit vectors at right angles, in the world of the bind pose. `left` is `up` × `forward`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BodyFrame {
    pub up: Vec3,
    pub forward: Vec3,
    pub left: Vec3,
    /// A point on the mirror plane, whose normal is `left`.
    pub centre: Vec3,
    /// Whether joints were found on both sides.
    pub has_mirror_plane: bool,
    /// Whether the skeleton shows every axis and sign. If not, glTF's convention stands in.
    pub is_sure: bool,
}

pub fn find(tree: &Tree, mirror: Option<Mirror>, limbs: &LimbPairs, trunk: &Trunk) -> BodyFrame {
    let seat = limbs.legs.first().map(|legs| base(tree, legs));
    let hips = seat.or(trunk.hips.map(|hips| tree.at[hips])).unwrap_or_default();
    let ahead = trunk.head.or(trunk.spine.last().copied()).map_or(hips, |joint| tree.at[joint]);
    let lengthwise = direction(ahead - trunk.tail.last().map_or(hips, |&tip| tree.at[tip]));
    let Some(mirror) = mirror else {
        let level = direction(Vec3::new(lengthwise.x, 0.0, lengthwise.z));
        let is_lying = limbs.plan != BodyPlan::Other && lengthwise.y.abs() < 0.7 && level != Vec3::zeros();
        let forward = if is_lying { snapped(level, 0.7) } else { Vec3::z() };
        let left = Vec3::y().cross(&forward);
        return BodyFrame { up: Vec3::y(), forward, left, centre: hips, has_mirror_plane: false, is_sure: false };
    };
    let (up, knows_up) = up(tree, &mirror, limbs, lengthwise);
    let forward = mirror.normal.cross(&up);
    let mut evidence = NAMES * f64::from(mirror.is_named);
    if limbs.plan == BodyPlan::Humanoid {
        evidence += facing(tree, limbs, &forward);
    } else if trunk.head.is_some() {
        evidence += (5.0 * lengthwise.dot(&forward)).clamp(-TOES, TOES);
    }
    let sign = if evidence + CONVENTION * (forward.z + 0.1 * forward.x) < 0.0 { -1.0 } else { 1.0 };
    BodyFrame {
        up,
        forward: forward * sign,
        left: mirror.normal * sign,
        centre: hips - mirror.normal * mirror.offset(&hips),
        has_mirror_plane: true,
        is_sure: knows_up && evidence.abs() >= SURE_LEAD,
    }
}

/// Up, and whether the skeleton shows it.
fn up(tree: &Tree, mirror: &Mirror, limbs: &LimbPairs, lengthwise: Vec3) -> (Vec3, bool) {
    let in_plane = |way: Vec3| mirror.flatten(way).try_normalize(1e-6 * way.norm());
    let usual = in_plane(Vec3::y()).unwrap_or_else(Vec3::z);
    let feet = |pair| {
        middle(pair, |limb: &LimbChain| if limbs.plan == BodyPlan::Humanoid { limb.tip } else { limb.extremity(tree) })
    };
    let shown = match (limbs.legs.first(), limbs.arms.first()) {
        (Some(legs), Some(arms)) if limbs.plan == BodyPlan::Humanoid => in_plane(base(tree, arms) - feet(legs)),
        (Some(legs), Some(arms)) if arms[0].kind == LimbKind::Leg => {
            let (ground, rise) =
                (direction(feet(arms) - feet(legs)), base(tree, legs) - feet(legs) + base(tree, arms) - feet(arms));
            in_plane(rise - ground * rise.dot(&ground))
        }
        (Some(legs), _) => in_plane(base(tree, legs) - feet(legs)),
        // With the head's end and the left known, up follows.
        (None, _) if mirror.is_named && limbs.plan != BodyPlan::Other => in_plane(lengthwise.cross(&mirror.normal)),
        (None, _) => None,
    };
    // The last joints of a spider's legs may all be above its hips, which does not put it on its back.
    match shown.map(|up| if limbs.legs.len() > 1 && up.dot(&usual) < 0.0 { -up } else { up }) {
        Some(up) if limbs.plan != BodyPlan::Humanoid && up.dot(&usual) > TRAILS => (usual, true),
        Some(up) => (in_plane(snapped(up, LEANS)).unwrap_or(up), true),
        None => (usual, false),
    }
}

/// Positive if a humanoid faces `forward`: toes and knees point ahead, and elbows back.
fn facing(tree: &Tree, limbs: &LimbPairs, forward: &Vec3) -> f64 {
    let bend = |limb: &LimbChain| {
        let (upper, lower) = (tree.at[limb.upper], tree.at[limb.lower]);
        let turn = direction(lower - upper) - direction(limb.tip - lower);
        if limb.end.is_some() { (20.0 * turn.dot(forward)).clamp(-1.0, 1.0) } else { 0.0 }
    };
    let toes = |limb: &LimbChain| {
        let last = limb.end.and_then(|foot| tree.path(foot).take(4).last());
        let tip = last.map_or(limb.tip, |last| tree.skeleton.joints[last].tip.map_or(tree.at[last], |tip| tip.0));
        (2.0 * direction(tip - limb.tip).dot(forward)).clamp(-1.0, 1.0)
    };
    let legs: f64 = limbs.legs.iter().take(1).flatten().map(|leg| TOES * toes(leg) + BEND * bend(leg)).sum();
    let arms: f64 = limbs.arms.iter().take(1).flatten().map(|arm| -BEND * bend(arm)).sum();
    (legs + arms) / 2.0
}
