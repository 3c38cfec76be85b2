//! Two arms and two legs from a humanoid map or from names, however the joints are parented.

use super::branches::loose_end;
use super::limb::{LimbChain, Pair};
use super::mirror::Mirror;
use super::tree::Tree;
use super::vocabulary::Term;
use crate::anatomy::name_hints::Side;

/// No long bone is this many times as long as the other of its limb.
const LOPSIDED: f64 = 6.0;

/// The spellings of each joint of a limb, the surest first.
struct Spellings {
    upper: &'static [Term],
    lower: &'static [Term],
    end: Term,
}

const LEG: Spellings =
    Spellings { upper: &[Term::UpperLeg, Term::Hip, Term::Leg], lower: &[Term::LowerLeg, Term::Leg], end: Term::Foot };
const ARM: Spellings =
    Spellings { upper: &[Term::UpperArm, Term::Arm, Term::Shoulder], lower: &[Term::LowerArm], end: Term::Hand };

/// The legs, then the arms.
pub fn pairs(tree: &Tree, mirror: &Mirror) -> Option<Vec<Pair>> {
    let pair = |spellings: &Spellings| {
        let [left, right] = Side::BOTH.map(|side| limb(tree, mirror, spellings, side));
        Some(mirror.ordered([left?, right?], |limb| tree.at[limb.upper]))
    };
    Some(vec![pair(&LEG)?, pair(&ARM)?])
}

/// The plane between the hip joints, which no pose bends.
pub fn plane_of_hips(tree: &Tree) -> Option<Mirror> {
    let hip = |side| LEG.upper.iter().find_map(|&term| tree.named(term, Some(side))).map(|joint| tree.at[joint]);
    let (left, right) = (hip(Side::Left)?, hip(Side::Right)?);
    Some(Mirror { normal: (left - right).try_normalize(0.0)?, centre: (left + right) / 2.0, is_named: true })
}

fn limb(tree: &Tree, mirror: &Mirror, spellings: &Spellings, side: Side) -> Option<LimbChain> {
    let first = |terms: &[Term]| terms.iter().find_map(|&term| tree.named(term, Some(side)));
    let (upper, lower) = (first(spellings.upper)?, first(spellings.lower)?);
    let mut below = tree.path(lower).filter(|&joint| !tree.coincide(joint, lower));
    let end = first(&[spellings.end]).or_else(|| below.next()).or_else(|| loose_end(tree, mirror, upper, lower, upper));
    let mut girdle: Vec<usize> =
        tree.lineage(upper).skip(1).take_while(|&joint| tree.readings[joint].side == Some(side)).collect();
    girdle.reverse();
    if girdle.is_empty() && spellings.end == Term::Hand {
        girdle.extend(first(&[Term::Clavicle, Term::Shoulder]).filter(|&joint| !tree.holds(upper, joint)));
    }
    let limb = LimbChain::new(tree, girdle, upper, lower, end);
    let ratio = tree.distance(upper, lower) / (limb.tip - tree.at[lower]).norm();
    let is_in_order = !tree.holds(lower, upper) && end.is_none_or(|end| !tree.holds(end, lower));
    (is_in_order && (1.0 / LOPSIDED..LOPSIDED).contains(&ratio)).then_some(limb)
}
