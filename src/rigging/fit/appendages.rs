//! Tails, wings, fins and further limbs. The network says what each is, and the solid says where it runs.

use super::draft::{Chain, Draft, numbered};
use super::limbs::Landmarks;
use super::network::{CHEST, HIPS, Kind, Region, TAIL, arm, wing};
use super::paths::LimbPath;
use super::shape::{Curve, Extremity, View, cheapest};
use crate::anatomy::body::Side;
use crate::math::Vec3;

/// A bone of a spine or a tail is about this share of the creature's size.
const BONE: f64 = 0.085;
/// Where along a leg or a wing its last bone starts.
const TIP: f64 = 0.87;
/// Of a joint that a path through the solid places.
pub const TRACED_CONFIDENCE: f64 = 0.75;

pub fn bones_in(view: &View, length: f64, least: usize, most: usize) -> usize {
    ((length / (BONE * view.size())).round() as usize).clamp(least, most)
}

/// From the tail's base to its tip, if there is one.
pub fn tail_line(found: &Landmarks, extremities: &[Extremity]) -> Option<Curve> {
    let (seen, has_tail) = (Curve::new(TAIL.map(|landmark| found.at[landmark]).into()), found.figure.has.tail);
    let traced = |extremity: &Extremity| {
        let (length, miss) = extremity.path.nearest(&seen.start());
        let line = Curve::new(vec![seen.start()]).then(&extremity.path.part((length - miss).max(0.0), 0.0));
        let is_tail = found.regions_along(&line).of(Region::Tail) + 0.5 * has_tail > 0.8;
        (is_tail && miss < 0.1 * found.unit && line.length() > 0.6 * seen.length()).then_some(line)
    };
    let best =
        cheapest(extremities.iter().filter_map(traced), |line| (line.end() - seen.end()).norm() - line.length() / 2.0);
    // A fan or a fork has its extremities at its corners, and its bones down its middle.
    let is_straight = seen.points.iter().all(|point| point.x == 0.0);
    let line = match best.filter(|_| found.figure.kind != Kind::Fish) {
        Some(line) if is_straight => line.map(|point| Vec3::new(0.0, point.y, point.z)),
        Some(line) => line,
        None if has_tail > 0.5 && found.figure.kind != Kind::Humanoid => seen,
        None => return None,
    };
    let shortest = if found.figure.kind == Kind::Humanoid { 0.15 } else { 0.04 };
    (line.length() > shortest * found.view.size()).then_some(line)
}

pub fn add_tail(draft: &mut Draft, found: &Landmarks, line: &Curve, hips: usize) {
    let flexes_toward = Vec3::z() * 0.3 - Vec3::y();
    let chain = Chain { side: None, parent: Some(hips), flexes_toward, confidence: TRACED_CONFIDENCE };
    // A fish swims with its tail, however short that is.
    let least = if found.figure.kind == Kind::Fish { 3 } else { 1 };
    draft.add(chain, numbered("Tail"), &line.chain(bones_in(found.view, line.length(), least, 12)));
}

/// Each wing follows the longest path that the network calls a wing. A bird's folded wings have no path, and follow
/// their landmarks.
pub fn add_wings(draft: &mut Draft, found: &Landmarks, paths: &[LimbPath], parent: usize) {
    let is_wing = |path: &&LimbPath| {
        let is_long = path.line.length() > 0.12 * found.unit;
        let (regions, tip) = (found.regions_along(&path.line), path.line.end());
        // The network often takes a humanoid's wings for a pack or a cape, but those do not spread far to both sides.
        let is_spread = found.figure.kind == Kind::Humanoid
            && path.is_mirrored
            && !matches!(regions.likeliest(), Region::Head | Region::LeftLeg | Region::RightLeg)
            && tip.x > 0.25 * found.unit
            && tip.y > found.at[HIPS].y
            && tip.z < found.at[CHEST].z - 0.1 * found.unit
            && arm(Side::Left).iter().all(|&landmark| (tip - found.at[landmark]).norm() > 0.2 * found.unit);
        is_spread || is_long && regions.of(Region::Wing) + 0.5 * found.figure.has.wings > 0.8
    };
    for side in Side::BOTH {
        let (first, seen) = (draft.joints.len(), wing(side).map(|landmark| found.at[landmark]));
        let on_side = paths.iter().filter(is_wing).filter(|path| path.side == Some(side));
        let chain =
            Chain { side: Some(side), parent: Some(parent), flexes_toward: -Vec3::y(), confidence: TRACED_CONFIDENCE };
        if let Some(path) = cheapest(on_side, |path| -path.line.length()) {
            let (length, miss) = path.line.nearest(&seen[0]);
            let outer = path.line.part((length + miss).min(0.3 * path.line.length()), path.line.length());
            draft.add(chain, numbered("Wing"), &tipped(&Curve::new(vec![seen[0]]).then(&outer), 3));
            add_branches(draft, found.view, path, "Wing", first);
            if path.is_mirrored {
                return draft.mirror_from(first);
            }
        } else if found.figure.kind == Kind::Bird {
            let chain = Chain { confidence: found.confidence(wing(side)[1]), ..chain };
            draft.add(chain, numbered("Wing"), &tipped(&Curve::new(seen.into()), 3));
        }
    }
}

/// A chain of so many bones and a short last one, as toes, claws and wing tips are.
pub fn tipped(line: &Curve, bones: usize) -> Vec<Vec3> {
    [line.part(0.0, TIP * line.length()).chain(bones), vec![line.end()]].concat()
}

/// Gives chains to the branches of the limb whose joints are the last ones, from `first` on.
pub fn add_branches(draft: &mut Draft, view: &View, path: &LimbPath, name: &str, first: usize) {
    let (own, root) = (first..draft.joints.len(), draft.joints[first].clone());
    for (branch, letter) in path.branches.iter().zip('A'..) {
        let parent = Some(draft.nearest_bone(own.clone(), &branch.start()));
        let chain = Chain { side: root.side, parent, flexes_toward: root.flexes_toward, confidence: root.confidence };
        let outer = branch.part(0.1 * branch.length(), branch.length());
        let points = outer.chain(bones_in(view, outer.length(), 1, 3));
        draft.add(chain, numbered(&format!("{name}Branch{letter}")), &points);
    }
}
