//! A creature's joints: a chain along its spine, and one along each limb.

use super::appendages::{TRACED_CONFIDENCE, add_branches, add_tail, add_wings, bones_in, tail_line, tipped};
use super::draft::{Chain, Draft, numbered};
use super::guides::{ARM, FRONT_LEG, HIND_LEG, LEG, LimbPlan};
use super::limbs::Landmarks;
use super::network::{CHEST, HEAD, HEAD_TIP, HIPS, Kind, NECK, Region, SPINE, arm};
use super::paths::{LimbPath, joining, limb_paths};
use super::shape::{Curve, Extremity, cheapest, mean, steps};
use crate::anatomy::body::Side;
use crate::math::{Segment, Vec3};

/// Engines and animators cope with no more.
const MOST_JOINTS: usize = 96;
/// A snake has this many bones from its middle to its chest, and twice as many in its tail.
const SNAKE_BONES: usize = 6;
/// A trunk or a long snout reaches this many units past the face.
const SHORTEST_NOSE: f64 = 0.14;

/// What a path that leaves the trunk is named for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Appendage {
    Leg,
    Fin,
    Ear,
    Jaw,
    Nose,
    Limb,
}

pub fn draft(found: &Landmarks, extremities: &[Extremity]) -> Draft {
    let (mut draft, kind) = (Draft::default(), found.figure.kind);
    if let (Kind::Snake, Some(line)) = (kind, snake_line(found, extremities)) {
        add_snake(&mut draft, &line);
        return draft;
    }
    let (chest, head) = add_spine(&mut draft, found);
    let tail = tail_line(found, extremities);
    tail.iter().for_each(|line| add_tail(&mut draft, found, line, 0));
    let axial = draft.joints.len();
    let is_hand = |extremity: &Extremity| {
        Side::BOTH.iter().any(|&side| (extremity.path.start() - found.at[arm(side)[4]]).norm() < 0.08 * found.unit)
    };
    let limbs: &[(LimbPlan, usize)] = match kind {
        Kind::Quadruped => &[(FRONT_LEG, chest), (HIND_LEG, 0)],
        Kind::Biped if found.figure.has.arms > 0.5 && extremities.iter().any(is_hand) => &[(ARM, chest), (LEG, 0)],
        Kind::Biped | Kind::Bird => &[(LEG, 0)],
        _ => &[],
    };
    for (limb, parent) in limbs {
        Side::BOTH.into_iter().for_each(|side| add_planned(&mut draft, found, limb, side, *parent));
    }
    let back = Curve::new(found.at[HIPS..=HEAD_TIP].into());
    let spine = tail.map_or(back.clone(), |tail| tail.reversed().then(&back));
    let paths = limb_paths(found.view, &spine.part(0.0, spine.length()), extremities);
    add_wings(&mut draft, found, &paths, chest);
    add_traced(&mut draft, found, &paths, axial, head);
    draft
}

/// Returns the chest and the head.
fn add_spine(draft: &mut Draft, found: &Landmarks) -> (usize, usize) {
    let mut add = |landmarks: [usize; 3], parts: [&str; 2], parent: Option<usize>| {
        let line = Curve::new(landmarks.map(|landmark| found.at[landmark]).into());
        let chain = Chain { side: None, parent, flexes_toward: -Vec3::y(), confidence: found.confidence(landmarks[0]) };
        let parts = parts.map(str::to_owned).into_iter().chain(numbered(parts[1]).skip(1));
        draft.add(chain, parts, &line.chain(bones_in(found.view, line.length(), 2, 5)))
    };
    let back = add([HIPS, SPINE, CHEST], ["Hips", "Spine"], None);
    let neck = add([CHEST, NECK, HEAD], ["Chest", "Neck"], Some(back));
    let chain = Chain { side: None, parent: Some(neck), flexes_toward: -Vec3::y(), confidence: found.confidence(HEAD) };
    (back + 1, draft.add(chain, ["Head"], &found.at[HEAD..=HEAD_TIP]))
}

/// From the tip of the tail to the nose.
fn snake_line(found: &Landmarks, extremities: &[Extremity]) -> Option<Curve> {
    let line = match extremities {
        [] => return None,
        [only] => only.path.clone(),
        [first, second, ..] => joining(&first.path, &second.path),
    };
    let [from_start, from_end] = [line.start(), line.end()].map(|end| (end - found.at[HEAD]).norm());
    Some(if from_start < from_end { line.reversed() } else { line })
}

fn add_snake(draft: &mut Draft, line: &Curve) {
    let bones = |from: f64, to: f64, count: usize| line.part(from * line.length(), to * line.length()).chain(count);
    let chain = Chain { side: None, parent: None, flexes_toward: -Vec3::y(), confidence: TRACED_CONFIDENCE };
    let parts = ["Hips", "Spine"].map(str::to_owned).into_iter().chain(numbered("Spine").skip(1));
    let back = draft.add(chain, parts, &bones(0.55, 0.84, SNAKE_BONES));
    draft.add(Chain { parent: Some(back), ..chain }, ["Chest", "Neck", "Head"], &bones(0.84, 1.0, 3));
    draft.add(Chain { parent: Some(0), ..chain }, numbered("Tail"), &bones(0.51, 0.0, 2 * SNAKE_BONES));
}

fn add_planned(draft: &mut Draft, found: &Landmarks, limb: &LimbPlan, side: Side, parent: usize) {
    let landmarks = (limb.landmarks)(side);
    let mut points = landmarks.map(|landmark| found.at[landmark]).to_vec();
    points.drain(limb.parts.len()..4);
    let chain = Chain { side: Some(side), parent: Some(parent), flexes_toward: bend_of(&points), confidence: 1.0 };
    let first = draft.joints.len();
    draft.add(chain, limb.parts.iter().copied(), &points);
    for (joint, landmark) in draft.joints[first..].iter_mut().zip(landmarks) {
        joint.confidence = found.confidence(landmark);
    }
}

/// Where a leg's first bend points away from; backward for a straight one.
fn bend_of(points: &[Vec3]) -> Vec3 {
    let chord = Segment::new(points[0], points[2]);
    let bend = chord.closest_to(&points[1]) - points[1];
    if bend.norm() > 0.08 * chord.length() { bend } else { -Vec3::z() }
}

/// What a path is, unless it needs no joints or has them already.
fn appendage_of(draft: &Draft, found: &Landmarks, path: &LimbPath) -> Option<Appendage> {
    let (line, view, kind) = (&path.line, found.view, found.figure.kind);
    let gap = |point: Vec3| draft.bone(draft.nearest_bone(0..draft.joints.len(), &point)).distance_to(&point);
    let gap = mean(steps(0.5, 1.0, 4).map(|share| line.at_share(share)).map(|point| gap(point) - view.depth(&point)));
    let (is_long, is_lateral) = (line.length() > 0.2 * found.unit, path.side.is_some());
    let (face, region) = (Segment::new(found.at[HEAD], found.at[HEAD_TIP]), found.regions_along(line).likeliest());
    let below_face = face.closest_to(&line.end()).y - line.end().y;
    // A beak runs on past the face, and a jaw ends under it.
    let reach = (line.end() - face.from).dot(&face.vector()) / face.vector().norm_squared();
    let is_jaw = !is_lateral && below_face > 0.0 && line.end().z > line.start().z && (0.3..1.3).contains(&reach);
    match region {
        Region::Prop | Region::Base | Region::Wing => None,
        _ if gap < 0.015 * found.unit => None,
        Region::Head if is_lateral && kind == Kind::Crawler => Some(Appendage::Limb),
        // What is paired, low and far forward is a tusk or a fang.
        Region::Head if is_lateral => {
            (kind.has_legs() && face.fraction_of(&line.start()) < 0.6 && face.fraction_of(&line.end()) < 1.0)
                .then_some(Appendage::Ear)
        }
        Region::Head if (line.end() - face.at(1.0)).norm() > SHORTEST_NOSE * found.unit && below_face > 0.0 => {
            is_long.then_some(Appendage::Nose)
        }
        _ if is_jaw => Some(Appendage::Jaw),
        Region::Head => None,
        _ if kind == Kind::Fish => (path.flatness > 1.6 || is_long).then_some(Appendage::Fin),
        _ if kind == Kind::Crawler && is_lateral && path.reaches_floor(view) => Some(Appendage::Leg),
        _ if kind == Kind::Crawler => Some(Appendage::Limb),
        _ => (is_long && gap > 0.07 * found.unit).then_some(Appendage::Limb),
    }
}

/// The first `axial` joints are the spine's and the tail's.
fn add_traced(draft: &mut Draft, found: &Landmarks, paths: &[LimbPath], axial: usize, head: usize) {
    let mut kept: Vec<(&LimbPath, Appendage)> = Vec::new();
    let mut longest_first: Vec<&LimbPath> = paths.iter().collect();
    longest_first.sort_by(|a, b| b.line.length().total_cmp(&a.line.length()));
    let shares_side = |a: &LimbPath, b: &LimbPath| match (a.side, b.side) {
        (Some(own), Some(theirs)) => own == theirs || a.is_mirrored || b.is_mirrored,
        (own, theirs) => own == theirs,
    };
    for path in longest_first {
        let Some(what) = appendage_of(draft, found, path) else { continue };
        let is_single = matches!(what, Appendage::Jaw | Appendage::Nose | Appendage::Ear);
        if !is_single || !kept.iter().any(|(other, theirs)| *theirs == what && shares_side(path, other)) {
            kept.push((path, what));
        }
    }
    for (index, &(path, what)) in kept.iter().enumerate() {
        // Several of one kind are lettered from the front.
        let mut alike: Vec<usize> =
            (0..kept.len()).filter(|&i| kept[i].1 == what && shares_side(path, kept[i].0)).collect();
        alike.sort_by(|&a, &b| kept[b].0.line.at_share(0.4).z.total_cmp(&kept[a].0.line.at_share(0.4).z));
        let rank = alike.iter().position(|&other| other == index).unwrap_or(0);
        let is_taken = |name: &String| {
            let is_rival = |side: Option<Side>| side == path.side || path.is_mirrored && side.is_some();
            draft
                .joints
                .iter()
                .any(|joint| is_rival(joint.side) && joint.part.trim_end_matches(char::is_numeric) == name)
        };
        let lettered = ('A'..='Z').cycle().skip(rank).take(26).map(|letter| format!("{what:?}{letter}"));
        let plain = (alike.len() == 1 && what != Appendage::Leg).then(|| format!("{what:?}"));
        let Some(name) = plain.into_iter().chain(lettered).find(|name| !is_taken(name)) else { continue };
        let (first, nearest) = (draft.joints.len(), draft.nearest_bone(0..axial, &path.line.start()));
        let parent = if matches!(what, Appendage::Jaw | Appendage::Nose | Appendage::Ear) { head } else { nearest };
        add_appendage(draft, found, path, (what, &name), parent);
        if path.is_mirrored {
            draft.mirror_from(first);
        }
        if draft.joints.len() > MOST_JOINTS {
            draft.joints.truncate(first);
        }
    }
}

fn add_appendage(
    draft: &mut Draft,
    found: &Landmarks,
    path: &LimbPath,
    (what, name): (Appendage, &str),
    parent: usize,
) {
    let (view, first, exit) = (found.view, draft.joints.len(), path.line.start());
    // The first joint lies a little inside the trunk.
    let inward = steps(0.0, 0.35, 4).map(|share| exit.lerp(&draft.bone(parent).closest_to(&exit), share));
    let line = Curve::new(vec![cheapest(inward, |point| -view.depth(point)).unwrap_or(exit)]).then(&path.line);
    let points = match what {
        Appendage::Leg => tipped(&line, 4),
        Appendage::Jaw => line.chain(1),
        Appendage::Fin if path.side.is_none() => line.chain(1),
        Appendage::Fin | Appendage::Ear => line.chain(bones_in(view, line.length(), 1, 3)),
        Appendage::Nose | Appendage::Limb => line.chain(bones_in(view, 1.4 * line.length(), 1, 5)),
    };
    let flexes_toward = match what {
        Appendage::Leg => bend_of(&points),
        Appendage::Nose => -Vec3::y() - Vec3::z(),
        _ => -Vec3::y(),
    };
    let chain = Chain { side: path.side, parent: Some(parent), flexes_toward, confidence: TRACED_CONFIDENCE };
    match points.len() {
        2 => draft.add(chain, [name], &points),
        _ => draft.add(chain, numbered(name), &points),
    };
    if matches!(what, Appendage::Leg | Appendage::Limb) {
        add_branches(draft, view, path, name, first);
    }
}
