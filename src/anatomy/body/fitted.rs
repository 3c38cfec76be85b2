//! The limbs of a creature that `rig` fitted, whose names say what each limb is for.

use super::limb::{LimbChain, LimbKind, Pair};
use super::mirror::Mirror;
use super::plan::{self, BodyPlan, LimbPairs};
use super::tree::Tree;
use super::vocabulary::Term;
use crate::anatomy::name_hints::{self, Side};

/// No fitted skeleton has more pairs of limbs than this, which bounds the search for twins.
const MOST_PAIRS: usize = 48;

/// None unless the trunk and every branch to the side are named as `rig` names them, in any of its schemes.
pub fn limbs(tree: &Tree, mirror: &Mirror) -> Option<LimbPairs> {
    let has = |part: &[&str]| tree.bones().any(|joint| part_words(tree, joint) == part);
    if !(has(&["hips"]) && has(&["chest"]) && has(&["head"])) {
        return None;
    }
    let first_joints = |side: Side| {
        let leaves_trunk = move |&joint: &usize| {
            tree.readings[joint].side == Some(side)
                && tree.parents[joint].is_none_or(|parent| tree.readings[parent].side.is_none())
        };
        tree.bones().filter(leaves_trunk).filter(|&joint| !tree.is(joint, Term::Accessory))
    };
    let mut found: Vec<(Vec<String>, LimbKind, Pair)> = Vec::new();
    for left in first_joints(Side::Left).take(MOST_PAIRS) {
        let words = part_words(tree, left);
        let kind = kind_of(&words)?;
        let right = first_joints(Side::Right).find(|&joint| part_words(tree, joint) == words);
        match chain(tree, left).zip(right.and_then(|right| chain(tree, right))) {
            Some(pair) => found.push((words, kind, mirror.ordered(pair.into(), |limb| tree.at[limb.upper]))),
            None if kind == LimbKind::Leg => return None,
            None => {}
        }
    }
    // `rig` letters limbs from the front, and `front` sorts before `hind`.
    found.sort_by(|a, b| (a.1 != LimbKind::Leg, &b.0).cmp(&(b.1 != LimbKind::Leg, &a.0)));
    // What `rig` merely calls a limb is an arm only on a wingless biped, such as a tyrannosaur.
    let count = |kind: LimbKind| found.iter().filter(|limb| limb.1 == kind).count();
    let has_arms = count(LimbKind::Leg) == 1 && count(LimbKind::Wing) == 0;
    found.retain(|limb| limb.1 != LimbKind::Arm || has_arms);
    let (kinds, pairs): (Vec<LimbKind>, Vec<Pair>) = found.into_iter().map(|(_, kind, pair)| (kind, pair)).unzip();
    if pairs.is_empty() {
        return None;
    }
    let plan = Some(plan::plan(tree, &pairs, &kinds)).filter(|&plan| plan != BodyPlan::Humanoid);
    Some(LimbPairs::of_kinds(plan.unwrap_or(BodyPlan::Other), Some(*mirror), pairs, kinds))
}

/// The words of a joint's name, without its side.
fn part_words(tree: &Tree, joint: usize) -> Vec<String> {
    let mut words = name_hints::words(&tree.skeleton.joints[joint].name);
    words.retain(|word| !name_hints::split_side(word).1.is_empty());
    words
}

fn kind_of(words: &[String]) -> Option<LimbKind> {
    let is_serial = |word: &&str| word.len() == 1;
    match words.iter().map(String::as_str).filter(|word| !is_serial(word)).collect::<Vec<_>>()[..] {
        ["front" | "hind", "upper", "leg"] | ["upper", "leg"] => Some(LimbKind::Leg),
        ["leg"] if words.len() == 3 => Some(LimbKind::Leg),
        ["wing"] => Some(LimbKind::Wing),
        ["fin"] => Some(LimbKind::Fin),
        ["limb"] => Some(LimbKind::Arm),
        _ => None,
    }
}

fn chain(tree: &Tree, first: usize) -> Option<LimbChain> {
    let mut path = tree.path(first);
    Some(LimbChain::new(tree, Vec::new(), path.next()?, path.next()?, path.next()))
}
