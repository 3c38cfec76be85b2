//! A body's bones in the space where chains are found: X is left, Y up and Z forward, from between the hips, in heights.

use nalgebra::Matrix3;

use crate::anatomy::body::{Body, BodyPlan, LimbChain};
use crate::math::{Aabb, Segment, Vec3, direction};
use crate::model::{CharacterView, Skeleton};

/// Whatever reaches farther than this many times the skeleton's height is no part of the figure's.
const TALLEST: f64 = 2.2;
/// The trunk's flesh goes on below the hip joints by this share of a thigh.
const SEAT: f64 = 0.12;

#[derive(Clone, Copy)]
pub struct Space {
    axes: Matrix3<f64>,
    origin: Vec3,
    pub height: f64,
}

impl Space {
    pub fn of(body: &Body, view: &CharacterView) -> Self {
        let at = |joint: usize| view.skeleton.joints[joint].position();
        let origin = match &body.legs[..] {
            [left, right, ..] => (at(left.upper) + at(right.upper)) / 2.0,
            _ => body.frame.centre,
        };
        let axes = Matrix3::from_columns(&[body.frame.left, body.frame.up, body.frame.forward]);
        let unscaled = Self { axes, origin, height: 1.0 };
        let size = |points: &mut dyn Iterator<Item = Vec3>| {
            let size = Aabb::around(&points.map(|point| unscaled.to_body(&point)).collect::<Vec<_>>()).size();
            if body.plan == BodyPlan::Humanoid { size.y } else { size.max() }
        };
        let skeleton = size(&mut (0..view.skeleton.len()).map(at));
        let height = size(&mut view.positions().iter().copied()).min(TALLEST * skeleton);
        Self { height: if height.is_normal() && height > 0.0 { height } else { view.diagonal() }, ..unscaled }
    }

    pub fn to_body(self, world: &Vec3) -> Vec3 {
        self.axes.tr_mul(&(world - self.origin)) / self.height
    }

    pub fn to_world(self, point: &Vec3) -> Vec3 {
        self.axes * point * self.height + self.origin
    }
}

/// A humanoid.
pub struct Figure {
    /// From the seat to the base of the neck.
    pub trunk: Segment,
    pub neck: Segment,
    /// Each leg's thigh and shin.
    pub legs: [[Segment; 2]; 2],
    /// The bones of the arms, hands and feet.
    pub others: Vec<Segment>,
    pub thigh: f64,
    /// The distance between the shoulder joints.
    pub shoulders: f64,
    pub hips: usize,
    pub head: usize,
    /// The hips and the spine's joints, with their heights.
    pub spine: Vec<(usize, f64)>,
}

impl Figure {
    pub fn of(body: &Body, skeleton: &Skeleton, space: Space) -> Option<Self> {
        let (BodyPlan::Humanoid, [left, right], [left_arm, right_arm, ..]) =
            (body.plan, &body.legs[..], &body.arms[..])
        else {
            return None;
        };
        let (hips, head) = (body.hips?, body.head?);
        let at = |joint: usize| space.to_body(&skeleton.joints[joint].position());
        let bones = |limb: &LimbChain| {
            [Segment::new(at(limb.upper), at(limb.lower)), Segment::new(at(limb.lower), space.to_body(&limb.tip))]
        };
        let legs = [left, right].map(bones);
        let thigh = (legs[0][0].length() + legs[1][0].length()) / 2.0;
        let collar = (at(left_arm.upper) + at(right_arm.upper)) / 2.0;
        let nape = body.neck.first().map_or(collar.lerp(&at(head), 0.5), |&neck| at(neck));
        let hand = |[_, forearm]: [Segment; 2]| Segment::new(forearm.to, forearm.at(1.7));
        let foot = |[_, shin]: [Segment; 2]| {
            let reach = Vec3::z() * 0.4 * shin.length();
            Segment::new(shin.to - 0.4 * reach, shin.to + reach)
        };
        let arms = body.arms.iter().map(bones).flat_map(|arm| [arm[0], arm[1], hand(arm)]);
        let figure = Self {
            trunk: Segment::new(-direction(nape) * SEAT * thigh, nape),
            neck: Segment::new(nape, at(head)),
            legs,
            others: arms.chain(legs.map(foot)).collect(),
            thigh,
            shoulders: (at(left_arm.upper) - at(right_arm.upper)).norm(),
            hips,
            head,
            spine: [hips].iter().chain(&body.spine).map(|&joint| (joint, at(joint).y)).collect(),
        };
        (thigh > 0.0 && nape.y > 0.0).then_some(figure)
    }

    /// The distance between the hip joints.
    pub fn pelvis(&self) -> f64 {
        (self.legs[0][0].from - self.legs[1][0].from).norm()
    }

    /// The joint of the trunk that carries what is fastened at a height.
    pub fn carrier_at(&self, height: f64) -> usize {
        self.spine.iter().rfind(|joint| joint.1 <= height).map_or(self.hips, |joint| joint.0)
    }

    pub fn distance_to_leg(&self, leg: usize, point: &Vec3) -> f64 {
        self.legs[leg][0].distance_to(point).min(self.legs[leg][1].distance_to(point))
    }
}
