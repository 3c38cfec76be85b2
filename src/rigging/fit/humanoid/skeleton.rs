//! A humanoid's whole skeleton from its landmarks.

use super::{face, hands};
use crate::anatomy::body::Side;
use crate::math::{Segment, Vec3, direction, swing};
use crate::rigging::fit::appendages::{add_tail, add_wings, tail_line};
use crate::rigging::fit::draft::{Chain, Draft, sign_of};
use crate::rigging::fit::guides::{ARM, LEG, LimbPlan};
use crate::rigging::fit::limbs::Landmarks;
use crate::rigging::fit::network::{HEAD, HEAD_TIP, HIPS, NECK, SPINE, arm, leg};
use crate::rigging::fit::paths::limb_paths;
use crate::rigging::fit::shape::{Curve, Extremity, Surface, cheapest, mirrored};

/// A limb that is straighter than this, as a share of its length, shows no direction to bend in.
const LEAST_BEND: f64 = 0.012;
/// One that is bent more than this shows its hinge, unless that would bend it backward.
const CLEAR_BEND: f64 = 0.1;
/// A head that leans less than this, as a cosine, is upright.
const UPRIGHT_HEAD: f64 = 0.94;

/// With a number of `fingers`, each hand gets so many.
pub fn draft(found: &Landmarks, surface: &Surface, extremities: &[Extremity], fingers: Option<usize>) -> Draft {
    let (mut draft, at) = (Draft::default(), &found.at);
    let [hips, shoulders] = [leg, arm].map(|limb| Segment::new(at[limb(Side::Right)[0]], at[limb(Side::Left)[0]]));
    let pelvis = hips.at(0.5);
    // The neck is placed between its neighbours too, so that it follows their pins.
    let neck = shoulders.at(0.5).lerp(&at[HEAD], 0.45).lerp(&at[NECK], 0.5);
    let bow =
        (at[SPINE] - Segment::new(pelvis, neck).closest_to(&at[SPINE])).cap_magnitude(0.15 * (neck - pelvis).norm());
    let back = |share: f64| pelvis.lerp(&neck, share) + bow * (4.0 * share * (1.0 - share));
    let facing = |across: &Segment| direction(across.vector().cross(&(neck - pelvis)));
    let lower = Chain { side: None, parent: None, flexes_toward: facing(&hips), confidence: found.confidence(HIPS) };
    let root = draft.add(lower, ["Hips"], &[back(0.07), back(0.25)]);
    let upper = Chain { parent: Some(root), flexes_toward: facing(&shoulders), ..lower };
    let chest = draft.add(upper, ["Spine", "Chest", "UpperChest"], &[back(0.25), back(0.46), back(0.68), neck]);
    let trunk = Chain { parent: Some(chest), ..upper };
    let skull = at[HEAD_TIP] - at[HEAD];
    let crown = if direction(skull).y > UPRIGHT_HEAD { at[HEAD] + Vec3::y() * skull.y } else { at[HEAD_TIP] };
    let head =
        draft.add(Chain { confidence: found.confidence(HEAD), ..trunk }, ["Neck", "Head"], &[neck, at[HEAD], crown]);
    face::add(&mut draft, found.view, surface, head);

    // Arms that mirror each other get the same fingers.
    let is_mirrored = |(left, right): (usize, usize)| (mirrored(&at[left]) - at[right]).norm() < 0.5;
    let (are_alike, first) = (arm(Side::Left).into_iter().zip(arm(Side::Right)).all(is_mirrored), draft.joints.len());
    for side in Side::BOTH.into_iter().take(if are_alike { 1 } else { 2 }) {
        let hand = add_arm(
            &mut draft,
            found,
            extremities,
            Chain { side: Some(side), ..trunk },
            shoulders.at(0.5).lerp(&neck, 0.4),
        );
        hands::add_fingers(&mut draft, found.view, surface, hand, fingers);
    }
    if are_alike {
        draft.mirror_from(first);
    }
    for side in Side::BOTH {
        add_leg(&mut draft, found, Chain { side: Some(side), parent: Some(root), ..lower });
    }
    tail_line(found, extremities).iter().for_each(|line| add_tail(&mut draft, found, line, root));
    let spine = Curve::new(vec![pelvis, neck, crown]);
    add_wings(&mut draft, found, &limb_paths(found.view, &spine.part(0.0, spine.length()), extremities), chest);
    draft
}

/// The clavicle starts near the `sternum`. Returns the hand.
fn add_arm(draft: &mut Draft, found: &Landmarks, extremities: &[Extremity], trunk: Chain, sternum: Vec3) -> usize {
    let side = trunk.side.unwrap_or(Side::Left);
    let [shoulder, _, wrist, _, seen] = arm(side).map(|landmark| found.at[landmark]);
    let chain = Chain { confidence: found.confidence(arm(side)[0]), ..trunk };
    let clavicle = draft.add(chain, ["Shoulder"], &[sternum.lerp(&shoulder, 0.22), shoulder]);
    // The solid shows where the fingers end better than the network does.
    let (along, length) = (direction(seen - wrist), (seen - wrist).norm());
    let tips =
        extremities.iter().map(|extremity| extremity.path.start()).filter(|tip| (tip - seen).norm() < 0.6 * length);
    let reach = cheapest(tips.map(|tip| (tip - wrist).dot(&along)), |reach| -reach).unwrap_or(1.05 * length);
    let carried = swing(&(Vec3::x() * sign_of(side)), &direction(wrist - shoulder)) * Vec3::z();
    let chain = Chain { parent: Some(clavicle), flexes_toward: carried, ..chain };
    add_limb(draft, found, chain, &ARM, wrist + along * reach.max(0.9 * length))
}

fn add_leg(draft: &mut Draft, found: &Landmarks, pelvis: Chain) {
    let landmarks = leg(pelvis.side.unwrap_or(Side::Left));
    let [hip, _, ankle, mut ball, mut toe] = landmarks.map(|landmark| found.at[landmark]);
    // The feet of a figure that stands point forward, whatever the network saw before the user turned it round.
    if toe.z < ankle.z && direction(hip - ankle).y > 0.97 {
        [&mut ball, &mut toe].into_iter().for_each(|point| point.z = 2.0 * ankle.z - point.z);
    }
    let carried = swing(&-Vec3::y(), &direction(ankle - hip)) * -Vec3::z();
    let foot = add_limb(draft, found, Chain { flexes_toward: carried, ..pelvis }, &LEG, ball);
    // Toes that are nearly level lie flat.
    let ahead = if direction(toe - ball).y.abs() < 0.4 { Vec3::new(toe.x, ball.y, toe.z) } else { toe };
    let hinge = direction(ankle - draft.joints[foot - 1].position).cross(&direction(ankle - ahead));
    let hinge = if hinge.norm() > 0.3 { hinge } else { Vec3::x() };
    draft.joints[foot].flexes_toward = hinge.cross(&(ball - ankle));
    let (flexes_toward, confidence) = (hinge.cross(&(ahead - ball)), found.confidence(landmarks[3]));
    draft.add(Chain { parent: Some(foot), flexes_toward, confidence, ..pelvis }, ["Toes"], &[ball, ahead]);
}

/// Adds a limb's first three joints. It hinges as it is bent, or else as the chain says. A straight limb gets a slight
/// bend, from which inverse kinematics can tell which way the joint goes.
fn add_limb(draft: &mut Draft, found: &Landmarks, chain: Chain, limb: &LimbPlan, end: Vec3) -> usize {
    let landmarks = (limb.landmarks)(chain.side.unwrap_or(Side::Left));
    let [upper, mut middle, lower, ..] = landmarks.map(|landmark| found.at[landmark]);
    let line = Segment::new(upper, lower);
    let along = direction(line.vector());
    let usual = direction(chain.flexes_toward - along * along.dot(&chain.flexes_toward));
    let bend = line.closest_to(&middle) - middle;
    let is_backward = bend.dot(&usual) < -0.3 * bend.norm();
    let is_bent = bend.norm() > CLEAR_BEND * line.length() * if is_backward { 2.5 } else { 1.0 };
    let bent = middle - usual * (LEAST_BEND * line.length() - bend.dot(&usual)).max(0.0);
    if !is_bent && found.view.contains(&bent) {
        middle = bent;
    }
    let hinge = along.cross(&if is_bent { bend } else { usual });
    let last = draft.add(chain, limb.parts.iter().copied(), &[upper, middle, lower, end]);
    for (joint, landmark) in draft.joints[last - 2..].iter_mut().zip(landmarks) {
        joint.confidence = found.confidence(landmark);
        joint.flexes_toward = direction(hinge.cross(&(joint.end - joint.position)));
    }
    last
}
