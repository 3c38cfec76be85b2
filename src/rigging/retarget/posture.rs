//! How a humanoid's trunk is bent at rest, so that a mesh that was modelled crouching can stand up.

use super::figure::Figure;
use crate::math::{Quat, Vec3, direction, ramp, slerp, swing};

/// A trunk that leans by less than this many radians (11°) is upright, and keeps its own curve.
const UPRIGHT_LEAN: f64 = 0.19;
/// A trunk that leans by more than this many radians (17°) is straightened in full.
const STOOPED_LEAN: f64 = 0.3;
/// A bone that is shorter than this share of the trunk shows no direction.
const SHORT_BONE: f64 = 0.03;
/// A bone that points more than this many radians (60°) away from the trunk's line does not run along the spine.
const CROSSWISE: f64 = 1.05;

/// For each joint of the trunk and each that is rigid with one, the turn from standing upright to the rest pose.
pub fn stoop(figure: &Figure) -> Vec<Option<Quat>> {
    let (body, rest) = (&figure.body, &figure.rest);
    let mut turns = vec![None; rest.len()];
    let Some(hips) = body.hips else { return turns };
    let column: Vec<usize> = body.spine.iter().chain(&body.neck).chain(&body.head).copied().collect();
    let seat = figure.seat(rest);
    let line = column.last().map_or_else(Vec3::y, |&top| rest[top] - seat);
    let share = ramp(line.angle(&Vec3::y()), UPRIGHT_LEAN, STOOPED_LEAN);
    let from_upright = |way: Vec3| slerp(&Quat::identity(), &swing(&Vec3::y(), &way), share);
    let shown = |bone: &Vec3| bone.norm() > SHORT_BONE * line.norm() && bone.angle(&line) < CROSSWISE;
    // The first joint of a spine often lies behind the hips, so the pelvis is measured to the second.
    let mut way = column.get(1).map(|&joint| rest[joint] - seat).filter(shown).unwrap_or(line);
    turns[hips] = Some(from_upright(way));
    for (place, &joint) in column.iter().enumerate() {
        way = match column.get(place + 1) {
            Some(&next) => Some(rest[next] - rest[joint]).filter(shown).unwrap_or(way),
            None => nearest_axis(&figure.rotations[joint], &(direction(way) + Vec3::y())),
        };
        turns[joint] = Some(from_upright(way));
    }
    let (pelvis, chest) = (turns[hips], turns[body.spine.last().copied().unwrap_or(hips)]);
    body.tail.iter().for_each(|&joint| turns[joint] = pelvis);
    body.arms.iter().filter_map(|arm| arm.clavicle()).for_each(|joint| turns[joint] = chest);
    turns
}

/// Of a joint's axes and their opposites, the one that is nearest to a direction. One of a head's runs up the skull.
pub fn nearest_axis(rotation: &Quat, way: &Vec3) -> Vec3 {
    let local = rotation.inverse() * way;
    rotation * Vec3::ith(local.iamax(), local[local.iamax()].signum())
}
