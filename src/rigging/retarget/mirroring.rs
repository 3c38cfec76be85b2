//! Swaps the left and the right of a motion.

use nalgebra::Quaternion;

use super::figure::Figure;
use super::take::Take;
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::{Quat, Vec3, swing};

pub fn reflected(point: &Vec3) -> Vec3 {
    Vec3::new(-point.x, point.y, point.z)
}

pub fn reflected_turn(turn: &Quat) -> Quat {
    Quat::new_unchecked(Quaternion::new(turn.w, turn.i, -turn.j, -turn.k))
}

/// For each joint, the same one of the other side's limb, or else itself.
pub fn twins(figure: &Figure) -> Vec<usize> {
    let mut twins: Vec<usize> = (0..figure.skeleton.len()).collect();
    for [left, right] in pairs(figure) {
        let singles = [(left.clavicle(), right.clavicle()), (left.end, right.end)];
        let digits = left.digits.iter().zip(&right.digits).flat_map(|(a, b)| a.iter().copied().zip(b.iter().copied()));
        let bones = left.long_bones().zip(right.long_bones());
        for (a, b) in singles.into_iter().filter_map(|(a, b)| a.zip(b)).chain(bones).chain(digits) {
            (twins[a], twins[b]) = (b, a);
        }
    }
    twins
}

fn pairs(figure: &Figure) -> impl Iterator<Item = &[LimbChain; 2]> {
    [&figure.body.legs, &figure.body.arms].into_iter().flat_map(|limbs| limbs.as_chunks().0)
}

/// Mirrors a take of all the figure's joints in the body's middle.
pub fn mirror(figure: &Figure, take: &mut Take) {
    // The two sides may rest differently, so each bone is first turned to lie as its twin's image does.
    let (twins, mut evened) = (twins(figure), vec![Quat::identity(); figure.skeleton.len()]);
    for (own, other) in pairs(figure).flat_map(|[left, right]| [(left, right), (right, left)]) {
        let mut last = Quat::identity();
        for ((joint, bone), image) in own.long_bones().zip(figure.bones(own)).zip(figure.bones(other)) {
            last = swing(&bone, &reflected(&image));
            evened[joint] = last;
        }
        let hand = own.end.iter().chain(own.digits.iter().flatten()).filter(|_| own.kind != LimbKind::Leg);
        hand.for_each(|&joint| evened[joint] = last);
    }
    let across = Vec3::x() * 2.0 * figure.seat(&figure.rest).x;
    for frame in &mut take.frames {
        frame.turns =
            twins.iter().zip(&evened).map(|(&twin, even)| reflected_turn(&frame.turns[twin]) * even).collect();
        frame.at = twins.iter().map(|&twin| reflected(&frame.at[twin]) + across).collect();
    }
}
