//! A skeleton at rest, in body axes.

use nalgebra::Rotation3;

use crate::anatomy::body::{Body, BodyPlan, LimbChain};
use crate::math::{
    Mat4, Quat, Transform, Vec3, angle_about, direction, is_mirrored, linear_part, perpendicular, snapped,
};
use crate::model::{Scene, Skeleton};

/// A character stands along an axis of the world if its up is within this cosine (35°) of it.
const STANDS: f64 = 0.82;
/// A character faces along an axis of the world if its forward is within this cosine (20°) of it.
const FACES: f64 = 0.94;
/// A humanoid crouches if its thighs are bent against its trunk by more than this many radians (20°).
const CROUCH: f64 = 0.35;
/// One that crouches stands along an axis of the world if its shoulders are within this cosine (45°) of it, seen from
/// its feet.
const STANDS_CROUCHED: f64 = 0.707;

pub struct Figure {
    pub skeleton: Skeleton,
    pub body: Body,
    /// From the world of the bind pose to body axes.
    to_body: Quat,
    /// From the units of the bind pose to those of the scene.
    scale: f64,
    /// Each joint's position and rotation in the bind pose.
    pub rest: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    /// Whether its file has a VRM humanoid map, which promises a T-pose at rest.
    pub is_vrm: bool,
}

/// A mirror counts as its negative, which carries rotations into the world alike.
pub fn rotation_of(matrix: &Mat4) -> Quat {
    Transform::from_matrix(&if is_mirrored(matrix) { -matrix } else { *matrix }).rotation
}

/// From the world to the axes of a body that stands and faces so.
fn axes(up: Vec3, forward: Vec3) -> Quat {
    let left = up.cross(&forward).try_normalize(1e-6).unwrap_or_else(|| perpendicular(&up));
    Quat::from_rotation_matrix(&Rotation3::from_basis_unchecked(&[left, up, left.cross(&up)])).inverse()
}

fn crouches(skeleton: &Skeleton, body: &Body) -> bool {
    let (BodyPlan::Humanoid, [leg, ..], [arm, ..]) = (body.plan, &body.legs[..], &body.arms[..]) else { return false };
    let [knee, hip, shoulder] = [leg.lower, leg.upper, arm.upper].map(|joint| skeleton.joints[joint].position());
    angle_about(&body.frame.left, &(hip - knee), &(shoulder - hip)).abs() > CROUCH
}

impl Figure {
    pub fn new(skeleton: Skeleton) -> Self {
        let mut body = Body::as_named(&skeleton);
        if crouches(&skeleton, &body) {
            let up = snapped(body.frame.up, STANDS_CROUCHED);
            (body.frame.up, body.frame.forward) = (up, direction(body.frame.left.cross(&up)));
        }
        Self::with_body(skeleton, body)
    }

    pub fn with_body(skeleton: Skeleton, body: Body) -> Self {
        let to_body = axes(body.frame.up, body.frame.forward);
        let rest = skeleton.joints.iter().map(|joint| to_body * joint.position()).collect();
        let rotations = skeleton.joints.iter().map(|joint| to_body * rotation_of(&joint.bind)).collect();
        Self { skeleton, body, to_body, scale: 1.0, rest, rotations, is_vrm: false }
    }

    /// As its file presents it: at the size that the scene shows, which need not be that of its bind pose.
    pub fn shown_in(mut self, scene: &Scene) -> Self {
        self.is_vrm = self.body.limbs().any(|limb| scene.nodes[self.skeleton.node(limb.upper)].humanoid.is_some());
        let Some(hips) = self.body.hips.map(|hips| &self.skeleton.joints[hips]) else { return self };
        let ratio = linear_part(&scene.nodes[hips.node].world).norm() / linear_part(&hips.bind).norm();
        if ratio.is_normal() {
            self.rest.iter_mut().for_each(|at| *at *= ratio / self.scale);
            self.scale = ratio;
        }
        self
    }

    /// From the world of the bind pose to body axes.
    pub fn place(&self, point: &Vec3) -> Vec3 {
        self.to_body * point * self.scale
    }

    /// From the scene's world to the axes in which the character moves. The bind pose may lie on its back.
    pub fn stage(&self, scene: &Scene) -> Quat {
        let mut to_world = self.to_body.inverse();
        if let Some(hips) = self.body.hips.filter(|_| self.body.frame.up.y < STANDS) {
            let stored = rotation_of(&scene.nodes[self.skeleton.node(hips)].world) * self.rotations[hips].inverse();
            to_world = if (stored * Vec3::y()).y > STANDS { stored } else { to_world };
        }
        let up = snapped(to_world * Vec3::y(), STANDS);
        let forward = to_world * Vec3::z();
        axes(up, snapped(direction(forward - up * forward.dot(&up)), FACES))
    }

    /// The point that carries the body: between the hip joints, or else the hips.
    pub fn seat(&self, at: &[Vec3]) -> Vec3 {
        match &self.body.legs[..] {
            [left, right, ..] => (at[left.upper] + at[right.upper]) / 2.0,
            _ => self.body.hips.map_or_else(Vec3::zeros, |hips| at[hips]),
        }
    }

    pub fn tip(&self, limb: &LimbChain) -> Vec3 {
        self.place(&limb.tip)
    }

    /// From each of a limb's long bones to the next, or to its tip.
    pub fn bones(&self, limb: &LimbChain) -> Vec<Vec3> {
        let points: Vec<Vec3> = limb.long_bones().map(|joint| self.rest[joint]).chain([self.tip(limb)]).collect();
        points.windows(2).map(|ends| ends[1] - ends[0]).collect()
    }

    /// The length of a leg, if there are legs.
    pub fn leg(&self) -> Option<f64> {
        let lengths = self.body.legs.iter().flat_map(|leg| self.bones(leg)).map(|bone| bone.norm());
        Some(lengths.sum::<f64>() / self.body.legs.len() as f64).filter(|&length| length > 0.0)
    }

    /// What other lengths are measured in: a leg, or else the whole length.
    pub fn size(&self) -> f64 {
        self.leg().unwrap_or_else(|| self.length())
    }

    /// From the head to the tip of the tail, along the joints.
    pub fn length(&self) -> f64 {
        let Body { hips, spine, neck, head, tail, .. } = &self.body;
        let joints: Vec<usize> = tail.iter().rev().chain(hips).chain(spine).chain(neck).chain(head).copied().collect();
        joints.windows(2).map(|ends| (self.rest[ends[1]] - self.rest[ends[0]]).norm()).sum::<f64>().max(1e-30)
    }
}
