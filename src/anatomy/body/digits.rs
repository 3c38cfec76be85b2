//! Fingers and toes.

use super::limb::{LimbChain, LimbKind};
use super::tree::{Tree, greatest};
use super::vocabulary::Term;
use crate::math::Vec3;

/// A hand with more joints than this is something else.
const MOST_JOINTS: usize = 256;
/// A finger has this many bones. Any further joint marks its end.
const PHALANGES: usize = 3;
/// A thumb starts nearer to the wrist than this share of the way to the knuckles.
const THUMB_BASE: f64 = 0.85;

pub fn find(tree: &Tree, limb: &mut LimbChain, forward: &Vec3) {
    let Some(end) = limb.end.filter(|&end| tree.skeleton.subtree(end).len() <= MOST_JOINTS) else { return };
    let is_leaf = |&joint: &usize| joint != end && tree.is_bone[joint] && tree.children[joint].is_empty();
    let digit = |leaf: usize| {
        let is_own = |&joint: &usize| joint != end && tree.holds(end, joint) && tree.children[joint].len() <= 1;
        let mut joints: Vec<usize> = tree.lineage(leaf).take_while(is_own).collect();
        joints.reverse();
        joints
    };
    let mut digits: Vec<Vec<usize>> = tree.skeleton.subtree(end).filter(is_leaf).map(digit).collect();
    if limb.kind == LimbKind::Arm {
        digits.iter_mut().for_each(|digit| trim_finger(tree, end, digit));
    } else if let [ball] = tree.children[end][..]
        && digits.len() > 1
    {
        // The toes all bend with the ball of the foot.
        digits = vec![vec![ball]];
    }
    digits.retain(|digit| !digit.is_empty() && !tree.is(digit[0], Term::Accessory));
    let thumb = thumb(tree, end, &digits).filter(|_| limb.kind == LimbKind::Arm).map(|place| digits.remove(place));
    let rank = |digit: &Vec<usize>| match &thumb {
        _ if limb.kind == LimbKind::Leg => -(tree.at[digit[digit.len() - 1]] - tree.at[end]).dot(forward),
        Some(thumb) => tree.distance(thumb[thumb.len() / 2], digit[0]),
        None => -tree.at[digit[0]].dot(forward),
    };
    digits.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    limb.has_thumb = thumb.is_some();
    limb.digits = thumb.into_iter().chain(digits).collect();
}

/// Drops the joints in the palm and the end marker.
fn trim_finger(tree: &Tree, wrist: usize, joints: &mut Vec<usize>) {
    if !joints.iter().any(|&joint| tree.is(joint, Term::Thumb)) {
        joints.retain(|&joint| {
            !tree.is(joint, Term::Hand) && !tree.is(joint, Term::Metacarpal) && !tree.coincide(joint, wrist)
        });
        if let [first, second, third, _, ..] = joints[..]
            && tree.distance(first, second) > tree.distance(wrist, first).max(1.4 * tree.distance(second, third))
        {
            joints.remove(0);
        }
    }
    joints.truncate(PHALANGES);
}

fn thumb(tree: &Tree, wrist: usize, digits: &[Vec<usize>]) -> Option<usize> {
    let base = |place: usize| tree.distance(wrist, digits[place][0]);
    digits.iter().position(|digit| tree.is(digit[0], Term::Thumb)).or_else(|| {
        let nearest = greatest(0..digits.len(), |place| -base(place)).filter(|_| digits.len() > 1)?;
        let others = (0..digits.len()).filter(|&place| place != nearest).map(base).sum::<f64>();
        (base(nearest) < THUMB_BASE * others / (digits.len() - 1) as f64).then_some(nearest)
    })
}
