//! Which limbs are the front ones, what they are for, and so what kind of body this is.

use super::limb::{LimbChain, LimbKind, Pair, middle};
use super::mirror::Mirror;
use super::tree::Tree;
use super::vocabulary::Term;
use super::{digits, long_limbs};
use crate::anatomy::name_hints::{self, Side};
use crate::math::{Vec3, direction};

/// The cosine within which a humanoid's legs continue its trunk.
const UPRIGHT: f64 = 0.8;
/// A limb that spreads by more than this share of its span does not carry the body.
const SPREAD: f64 = 0.72;
/// A snake has at least this many joints in a row.
const SNAKE_JOINTS: usize = 8;

/// A kind of body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BodyPlan {
    /// Upright, with two legs and two arms.
    Humanoid,
    /// On four legs.
    Quadruped,
    /// With wings, and at most two legs.
    Bird,
    /// With fins, and no legs.
    Fish,
    /// Long, and without limbs.
    Snake,
    /// Anything else, such as a spider or a dragon.
    Other,
}

impl BodyPlan {
    /// Its name in lower case, as reports give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Humanoid => "humanoid",
            Self::Quadruped => "quadruped",
            Self::Bird => "bird",
            Self::Fish => "fish",
            Self::Snake => "snake",
            Self::Other => "other",
        }
    }
}

/// The limbs of a body, as hind legs and all others.
pub struct LimbPairs {
    pub plan: BodyPlan,
    pub legs: Vec<Pair>,
    pub arms: Vec<Pair>,
    mirror: Option<Mirror>,
}

impl LimbPairs {
    pub fn new(tree: &Tree, mirror: Option<Mirror>, mut pairs: Vec<Pair>) -> Self {
        let Some(plane) = mirror.filter(|_| !pairs.is_empty()) else {
            return Self { plan: limbless_plan(tree), legs: Vec::new(), arms: Vec::new(), mirror };
        };
        sort_from_behind(tree, &mut pairs);
        let kinds = kinds(tree, &plane, &pairs);
        Self::of_kinds(plan(tree, &pairs, &kinds), mirror, pairs, kinds)
    }

    /// `pairs` are in order from behind, and each has its kind in `kinds`.
    pub fn of_kinds(plan: BodyPlan, mirror: Option<Mirror>, pairs: Vec<Pair>, kinds: Vec<LimbKind>) -> Self {
        let mut limbs = Self { plan, legs: Vec::new(), arms: Vec::new(), mirror };
        let leg_pairs = kinds.iter().filter(|&&kind| kind == LimbKind::Leg).count();
        for (mut pair, kind) in pairs.into_iter().zip(kinds) {
            pair.iter_mut().for_each(|limb| limb.kind = kind);
            let is_hind = kind == LimbKind::Leg && limbs.legs.len() < leg_pairs.saturating_sub(1).max(1);
            if is_hind { &mut limbs.legs } else { &mut limbs.arms }.push(pair);
        }
        limbs.arms.reverse();
        limbs.arms.sort_by_key(|pair| pair[0].kind == LimbKind::Wing);
        limbs
    }

    /// Fills in what depends on the frame.
    pub fn finish(&mut self, tree: &Tree, up: &Vec3, forward: &Vec3) {
        let Some(mirror) = self.mirror else { return };
        for pair in self.legs.iter_mut().chain(&mut self.arms) {
            if mirror.normal.dot(&up.cross(forward)) < 0.0 {
                pair.reverse();
            }
            for (limb, side) in pair.iter_mut().zip(Side::BOTH) {
                limb.side = side;
                match limb.kind {
                    _ if self.plan == BodyPlan::Humanoid => {}
                    LimbKind::Leg => long_limbs::extend_leg(tree, &mirror, limb, up),
                    LimbKind::Wing => long_limbs::extend_wing(tree, &mirror, limb),
                    LimbKind::Arm | LimbKind::Fin => {}
                }
                digits::find(tree, limb, forward);
                limb.find_twists(tree);
            }
        }
    }
}

pub fn base(tree: &Tree, pair: &Pair) -> Vec3 {
    middle(pair, |limb| tree.at[limb.upper])
}

fn span(tree: &Tree, limb: &LimbChain) -> Vec3 {
    limb.extremity(tree) - tree.at[limb.upper]
}

/// Where the limbs point, less their spread: shorter than a unit if they spread.
fn heading(tree: &Tree, pair: &Pair) -> Vec3 {
    middle(pair, |limb| direction(span(tree, limb)))
}

fn is_named(tree: &Tree, pair: &Pair, terms: &[Term]) -> bool {
    pair[0].long_bones().any(|joint| terms.iter().any(|&term| tree.is(joint, term)))
}

/// Orders the pairs along the trunk, from its hind end.
fn sort_from_behind(tree: &Tree, pairs: &mut [Pair]) {
    let [first, second, ..] = &*pairs else { return };
    let (from, to) = (base(tree, first), base(tree, second));
    let way = direction(to - from);
    let hangs_from = |pair: &Pair| tree.common_ancestor(pair[0].upper, pair[1].upper);
    // Evidence that `front` is ahead of `hind`, which it lies `way` from.
    let evidence = |hind: &Pair, front: &Pair, way: Vec3| {
        let is_ahead =
            |term| tree.named(term, None).is_some_and(|at| (tree.at[at] - (from + to) / 2.0).dot(&way) > 0.0);
        let is_below = hangs_from(hind).zip(hangs_from(front)).is_some_and(|(hips, chest)| tree.holds(hips, chest));
        let says = |pair: &Pair, words| name_hints::has_word(&tree.skeleton.joints[pair[0].upper].name, words);
        let is_front = is_named(tree, front, &[Term::LowerArm, Term::Wing]) || says(front, &["front", "fore"]);
        let named = f64::from(is_front) + f64::from(is_ahead(Term::Head)) - f64::from(is_ahead(Term::Tail));
        let trails = (-heading(tree, hind).dot(&way)).max(0.0);
        4.0 * named + 3.0 * trails + 1.5 * f64::from(is_below) + 0.5 * way.y + way.z
    };
    let way = if evidence(first, second, way) >= evidence(second, first, -way) { way } else { -way };
    pairs.sort_by(|a, b| base(tree, a).dot(&way).total_cmp(&base(tree, b).dot(&way)));
}

fn kinds(tree: &Tree, mirror: &Mirror, pairs: &[Pair]) -> Vec<LimbKind> {
    let length = |pair: &Pair| span(tree, &pair[0]).norm();
    let spreads = |pair: &Pair| direction(span(tree, &pair[0])).dot(&mirror.normal) > SPREAD;
    let hind = &pairs[0];
    let is_above = |pair: &Pair| -heading(tree, hind).dot(&direction(base(tree, pair) - base(tree, hind))) > UPRIGHT;
    let is_upright = (2..=3).contains(&pairs.len()) && pairs[1..].iter().all(is_above);
    let is_stub = |pair: &Pair| pair[0].end.is_none() && length(pair) < 0.2 * tree.size;
    let swims =
        pairs.iter().all(is_stub) || pairs.len() <= 2 && pairs.iter().all(spreads) && length(hind) < 0.3 * tree.size;
    let kind = |(place, pair): (usize, &Pair)| {
        let drop = |pair: &Pair| middle(pair, |limb| span(tree, limb)).dot(&heading(tree, hind));
        let down = heading(tree, hind) + heading(tree, pair);
        let depth = |pair: &Pair| (middle(pair, |limb| limb.extremity(tree)) - base(tree, hind)).dot(&down);
        let reaches_ground = drop(pair) > 0.55 * drop(hind) || !spreads(pair) && depth(pair) > 0.8 * depth(hind);
        match () {
            () if is_named(tree, pair, &[Term::Wing]) => LimbKind::Wing,
            () if is_named(tree, pair, &[Term::Fin]) => LimbKind::Fin,
            () if swims && !is_named(tree, hind, &[Term::UpperLeg, Term::LowerLeg]) => LimbKind::Fin,
            () if pairs.len() == 1 && is_named(tree, pair, &[Term::LowerArm]) => LimbKind::Arm,
            () if pairs.len() == 1 && spreads(pair) => LimbKind::Wing,
            () if place == 0 => LimbKind::Leg,
            () if is_upright => LimbKind::Arm,
            () if spreads(pair) && length(pair) > 1.5 * length(hind) => LimbKind::Wing,
            () if reaches_ground || pairs.len() > 3 => LimbKind::Leg,
            () => LimbKind::Arm,
        }
    };
    pairs.iter().enumerate().map(kind).collect()
}

pub fn plan(tree: &Tree, pairs: &[Pair], kinds: &[LimbKind]) -> BodyPlan {
    let count = |wanted: LimbKind| kinds.iter().filter(|&&kind| kind == wanted).count();
    match (count(LimbKind::Leg), count(LimbKind::Arm), count(LimbKind::Wing)) {
        (1, 1.., _) => {
            let trunk = direction(base(tree, &pairs[pairs.len() - 1]) - base(tree, &pairs[0]));
            // A person may crouch or sit, but a dinosaur's trunk is level and its tail is long.
            let is_upright = -heading(tree, &pairs[0]).dot(&trunk) > UPRIGHT;
            let is_person = is_named(tree, &pairs[0], &[Term::UpperLeg]) && tree.named(Term::Tail, None).is_none();
            if is_upright || is_person { BodyPlan::Humanoid } else { BodyPlan::Other }
        }
        (2, 0, _) => BodyPlan::Quadruped,
        (0 | 1, 0, 1..) => BodyPlan::Bird,
        (0, 0, 0) => BodyPlan::Fish,
        _ => BodyPlan::Other,
    }
}

fn limbless_plan(tree: &Tree) -> BodyPlan {
    let count = tree.bones().count();
    let in_rows = tree.bones().filter(|&joint| tree.children[joint].len() == 1).count();
    let ends = tree.bones().filter(|&joint| tree.children[joint].is_empty()).count();
    match () {
        () if tree.bones().any(|joint| tree.is(joint, Term::Fin)) => BodyPlan::Fish,
        () if count >= SNAKE_JOINTS && in_rows >= 2 * ends && (ends <= 4 || tree.named(Term::Head, None).is_some()) => {
            BodyPlan::Snake
        }
        () => BodyPlan::Other,
    }
}
