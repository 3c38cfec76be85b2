//! Arms that hang clear of the body, with relaxed hands.

use super::actor::{Actor, side_of};
use super::curves::{pitch, roll, yaw};
use super::posture::Posture;
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::{Quat, Vec3, direction, median, ramp, slerp, swing};

/// A hanging arm is between these many radians (8° and 50°) from plumb.
const SPREADS: [f64; 2] = [0.14, 0.87];
/// The body above this share of the arm's length below the shoulder is the armpit, which the arm may touch.
const ARMPIT: f64 = 0.4;
/// Each joint of a relaxed finger is bent by this many radians (17°).
const RELAXED: f64 = 0.3;

/// Angles are in radians.
#[derive(Clone, Copy, Default)]
pub struct ArmPose {
    pub forward: f64,
    /// Away from the body, beyond where it hangs clear.
    pub outward: f64,
    /// About the upper arm, which turns a bent forearm outward.
    pub twist: f64,
    pub elbow: f64,
    /// From -1 for an open hand, through 0 for a relaxed one, to 2 for a loose fist.
    pub grip: f64,
}

pub struct Arm<'a> {
    limb: &'a LimbChain,
    /// 1 on the left, -1 on the right.
    pub side: f64,
    /// The angle from plumb at which it hangs clear of the body.
    pub spread: f64,
}

impl<'a> Arm<'a> {
    pub fn all(actor: &Actor<'a>) -> Vec<Self> {
        actor.limbs(LimbKind::Arm).map(|limb| Self { limb, side: side_of(limb), spread: spread(actor, limb) }).collect()
    }

    pub fn pose(&self, actor: &Actor, posture: &mut Posture, pose: ArmPose) {
        let (limb, side) = (self.limb, self.side);
        if !actor.is_human() {
            // A dinosaur keeps its arms as they were modelled, unless they are spread out.
            let way = direction(actor.figure.bones(limb).iter().sum());
            let drawn_in = ramp(way.x.abs(), 0.6, 0.9);
            posture.bend(limb.lower, yaw(-side * 0.9 * drawn_in));
            return posture.bend(limb.upper, pitch(-0.3 * pose.forward) * roll(-side * 0.9 * drawn_in));
        }
        let lowered = std::f64::consts::FRAC_PI_2 - self.spread - pose.outward;
        let girdle = yaw(-side * 0.12 * pose.forward) * roll(-side * 0.1 * (lowered - 0.5));
        let carried = limb.clavicle().map(|clavicle| posture.bend(clavicle, girdle)).map(|()| girdle);
        let turn = pitch(-pose.forward) * roll(-side * lowered) * pitch(-pose.twist);
        posture.bend(limb.upper, carried.unwrap_or_default().inverse() * turn);
        posture.bend(limb.lower, yaw(-side * pose.elbow));
        for (place, finger) in limb.digits.iter().skip(usize::from(limb.has_thumb)).enumerate() {
            // Fingers that were modelled bent, or around a hilt, stay so. The outer ones curl more.
            let way = actor.at(finger[finger.len() - 1]) - actor.at(finger[0]);
            let straight = if finger.len() > 1 { ramp(way.angle(&(Vec3::x() * side)), 0.9, 0.4) } else { 1.0 };
            let curl = RELAXED * (1.0 + pose.grip) * (0.8 + 0.12 * place as f64) * straight;
            // A finger of four joints starts in the palm.
            let in_palm = usize::from(finger.len() > 3);
            finger[in_palm..].iter().for_each(|&joint| posture.bend(joint, roll(-side * curl)));
        }
        if let Some([base, .., tip]) = limb.digits.first().filter(|_| limb.has_thumb).map(Vec::as_slice) {
            // The thumb comes to lie along the first finger, a little toward the palm.
            let tucked = swing(&(actor.at(*tip) - actor.at(*base)), &Vec3::new(side, -0.5, 0.35));
            let share = 0.25 * (1.0 + pose.grip);
            posture.bend(*base, slerp(&Quat::identity(), &tucked, share));
            limb.digits[0][1..].iter().for_each(|&joint| posture.bend(joint, yaw(side * 0.5 * share)));
        }
    }
}

fn spread(actor: &Actor, arm: &LimbChain) -> f64 {
    let (body, shoulder, elbow) = (&actor.figure.body, actor.at(arm.upper), actor.at(arm.lower));
    let length = 1.2 * actor.figure.bones(arm).iter().map(Vec3::norm).sum::<f64>();
    let radius = median(actor.surface(arm.lower).map(|point| (point - elbow).yz().norm()).collect()).unwrap_or(0.0);
    let trunk = body.hips.iter().chain(&body.spine).chain(body.legs.iter().map(|leg| &leg.upper));
    let clearing = trunk.flat_map(|&joint| actor.surface(joint)).filter_map(|point| {
        let (out, down) = ((point.x - shoulder.x) * side_of(arm) + radius, shoulder.y - point.y);
        (ARMPIT * length..length).contains(&down).then(|| out.atan2(down))
    });
    clearing.fold(SPREADS[0], f64::max).min(SPREADS[1]) + actor.style.arm_spread.to_radians()
}
