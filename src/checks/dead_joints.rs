//! `dead-joint`: a bone without weight, inside a surface that follows the joints above it. Spare chains, IK
//! controls and bones whose twist joints do the work have no such surface. Lengths are in diagonals.

use std::cell::LazyCell;
use std::f64::consts::TAU;

use nalgebra::UnitQuaternion;

use super::checker::{Checker, warning_if};
use super::flesh::Flesh;
use super::rules::{Rule, Severity};
use crate::math::{Aabb, BoxTree, Ray, Segment, Triangle, Vec3};

/// A shorter bone is a second joint on one spot.
const SHORTEST_BONE: f64 = 0.004;
/// Where along the bone we look around: past the blend at its joint, and before a twist joint's flesh.
const ALONG: f64 = 0.35;
const RAYS: usize = 8;
/// This many of the rays must meet the surface. A cape or a hat lies to one side.
const SURROUNDING: usize = 6;
/// A limb's surface is within the bone's own length, or this for a short one.
const LIMB_RADIUS: f64 = 0.06;
/// A mitten is thicker than this, and has no fingers to move.
const FINGER_RADIUS: f64 = 0.015;
/// A head can be half of a cartoon character.
const HEAD_RADIUS: f64 = 0.3;
/// No ray looks at more triangles, so that a heap of them takes no quadratic time.
const RAY_BUDGET: usize = 2000;
/// With this many long bones dead in a mostly dead skeleton, as two whole limbs have, the skinning is lost.
const GROSS_LONG_BONES: usize = 4;

pub fn check_dead_joints(checker: &mut Checker, flesh: &Flesh) {
    if !checker.wants(&[Rule::DeadJoint]) {
        return;
    }
    let (skeleton, body) = (&flesh.character.skeleton, &flesh.body);
    let is_dead = find_dead(flesh);
    let is_mostly_dead = is_mostly_dead(flesh, &is_dead);
    let mut matters = vec![is_mostly_dead; skeleton.len()];
    body.limbs().flat_map(|limb| limb.long_bones()).chain(body.head).for_each(|joint| matters[joint] = true);
    for arm in body.arms.iter().filter(|arm| arm.digits.iter().flatten().all(|&joint| !flesh.is_used[joint])) {
        arm.digits.iter().flatten().for_each(|&joint| matters[joint] = true);
    }
    let (serious, harmless): (Vec<_>, _) =
        (0..skeleton.len()).filter(|&joint| is_dead[joint]).partition(|&joint| matters[joint]);
    let things = ["joint moves none of the flesh around it", "joints move none of the flesh around them"];
    for (joints, matters) in [(serious, true), (harmless, false)] {
        checker.report_joints(skeleton, Rule::DeadJoint, things, joints, |dead| {
            let long_bones = body.limbs().flat_map(|limb| limb.long_bones()).filter(|joint| dead.contains(joint));
            if is_mostly_dead && long_bones.count() >= GROSS_LONG_BONES { Severity::Error } else { warning_if(matters) }
        });
    }
}

/// This needs no limbs to be recognized, so it also holds for a snake or a tree.
fn is_mostly_dead(flesh: &Flesh, is_dead: &[bool]) -> bool {
    let length_of = |chosen: &[bool]| -> f64 {
        (0..chosen.len())
            .filter(|&joint| chosen[joint])
            .filter_map(|joint| bone(flesh, joint))
            .map(|bone| bone.length())
            .sum()
    };
    length_of(is_dead) > length_of(&flesh.is_used)
}

fn find_dead(flesh: &Flesh) -> Vec<bool> {
    let mesh = &flesh.character.geometry.mesh;
    let bounds = |triangle: usize| Aabb::around(&triangle_of(flesh, triangle).0);
    let tree = LazyCell::new(|| BoxTree::new((0..mesh.triangles.len()).map(bounds)));
    let mut is_finger = vec![false; flesh.heads.len()];
    flesh.body.arms.iter().flat_map(|arm| arm.digits.iter().flatten()).for_each(|&joint| is_finger[joint] = true);
    let is_dead = |joint: usize| {
        let is_idle = flesh.is_carried[joint] && !flesh.is_used[joint];
        let Some(bone) = bone(flesh, joint).filter(|_| is_idle) else { return false };
        let radius = match () {
            () if flesh.body.head == Some(joint) => HEAD_RADIUS,
            () if is_finger[joint] => FINGER_RADIUS,
            () => bone.length().max(LIMB_RADIUS),
        };
        let around: Vec<usize> = rays_around(&bone).filter_map(|ray| first_hit(flesh, &tree, &ray, radius)).collect();
        let held: f32 = around.iter().map(|&triangle| share_above(flesh, joint, triangle)).sum();
        around.len() >= SURROUNDING && 2.0 * held > around.len() as f32
    };
    (0..flesh.heads.len()).map(is_dead).collect()
}

/// From a joint to the child that carries most. A head or a limb that ends there goes on as it came.
fn bone(flesh: &Flesh, joint: usize) -> Option<Segment> {
    let (skeleton, head) = (&flesh.character.skeleton, flesh.heads[joint]);
    let is_apart = |other: &usize| (flesh.heads[*other] - head).norm() > SHORTEST_BONE;
    let onward = || {
        let is_main = flesh.body.head == Some(joint) || flesh.body.limbs().any(|limb| limb.lower == joint);
        skeleton
            .parent(joint)
            .filter(|parent| is_main && is_apart(parent))
            .map(|parent| 2.0 * head - flesh.heads[parent])
    };
    let children = skeleton.children(joint).iter().copied().filter(is_apart);
    let next = children.max_by_key(|&child| skeleton.subtree(child).len()).map(|child| flesh.heads[child]);
    next.or_else(onward).map(|tail| Segment::new(head, tail))
}

fn rays_around(bone: &Segment) -> impl Iterator<Item = Ray> {
    let axis = bone.vector().normalize();
    let across = axis.cross(&Vec3::ith(axis.iamin(), 1.0)).normalize();
    (0..RAYS).map(move |step| Ray {
        origin: bone.at(ALONG),
        direction: UnitQuaternion::from_scaled_axis(axis * TAU * step as f64 / RAYS as f64) * across,
    })
}

fn triangle_of(flesh: &Flesh, triangle: usize) -> Triangle {
    Triangle(flesh.character.geometry.mesh.triangles[triangle].map(|vertex| flesh.point(vertex as usize)))
}

fn first_hit(flesh: &Flesh, tree: &BoxTree, ray: &Ray, reach: f64) -> Option<usize> {
    let (mut first, mut least, mut budget) = (None, reach, RAY_BUDGET);
    tree.any_along(ray, reach, |triangle| {
        if let Some((distance, _)) =
            triangle_of(flesh, triangle).crossing(ray).filter(|hit| (0.0..least).contains(&hit.0))
        {
            (first, least) = (Some(triangle), distance);
        }
        budget -= 1;
        budget == 0
    });
    first
}

/// How much of a triangle's weight is on the joints above `joint`.
fn share_above(flesh: &Flesh, joint: usize, triangle: usize) -> f32 {
    let character = flesh.character;
    let share = |vertex: u32| -> f32 {
        let row = character.weights.row(vertex as usize).iter();
        let above = row.filter(|influence| character.skeleton.subtree(influence.joint.index()).contains(&joint));
        above.map(|influence| influence.weight).sum()
    };
    character.geometry.mesh.triangles[triangle].map(share).iter().sum::<f32>() / 3.0
}
