//! The motions that take a fitted humanoid from any pose to a T or an A.

use nalgebra::Matrix3;

use super::fit::Fitted;
use crate::anatomy::body::Side;
use crate::math::{Mat4, Quat, Vec3, angle_about, apply, direction, ramp, slerp, swing};

/// How far the arms of an A hang below the horizontal, in degrees.
const A_ARM_DROP: f64 = 45.0;
/// How far each leg of an A stands out from the vertical, in degrees.
const A_LEG_SPREAD: f64 = 4.0;
/// A bend of an elbow or a knee shows which way its limb is rolled: not at all below the first angle, in degrees, and
/// fully above the second.
const TELLING_BEND: [f64; 2] = [15.0, 35.0];
/// A neck and a head lean by up to this many degrees in a natural stance, and that much is left.
const NATURAL_LEAN: f64 = 15.0;
/// A foot points outward by up to this many degrees in a natural stance.
const NATURAL_TOE_OUT: f64 = 12.0;
/// An ankle within this share of a leg's length above the lower one belongs to a foot that is flat on the floor.
const PLANTED: f64 = 0.04;

/// A rest pose to bind in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stance {
    /// Upright, with the arms straight out to the sides.
    T,
    /// Upright, with the arms halfway down.
    A,
}

/// For each joint, its rigid motion in the world. The hips stay where they are, and so does a base.
pub fn stance_motions(fitted: &Fitted, stance: Stance) -> Vec<Mat4> {
    let mut poser = Straightener { fitted, turns: vec![None; fitted.joints.len()] };
    poser.straighten_trunk();
    for side in Side::BOTH {
        let [left, up, forward] = poser.axes();
        let out = if side == Side::Left { left } else { -left };
        let [drop, spread] =
            if stance == Stance::A { [A_ARM_DROP, A_LEG_SPREAD] } else { [0.0; 2] }.map(f64::to_radians);
        poser.straighten_limb(side, ["UpperArm", "LowerArm", "Hand"], out * drop.cos() - up * drop.sin(), forward);
        poser.straighten_limb(side, ["UpperLeg", "LowerLeg", "Foot"], out * spread.sin() - up * spread.cos(), -forward);
        poser.straighten_hand(side);
        poser.level_foot(side);
    }
    let mut motions: Vec<Mat4> = Vec::new();
    for (index, joint) in fitted.joints.iter().enumerate() {
        let place = joint.parent.map_or(joint.position, |parent| apply(&motions[parent], &joint.position));
        let turn = poser.turn_of(index);
        motions.push(turn.to_homogeneous().append_translation(&(place - turn * joint.position)));
    }
    motions
}

struct Straightener<'a> {
    fitted: &'a Fitted,
    /// For each joint, its turn in the world. One without a turn follows its parent.
    turns: Vec<Option<Quat>>,
}

impl Straightener<'_> {
    /// Left, up and forward.
    fn axes(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|axis| self.fitted.axes.column(axis).into_owned())
    }

    fn at(&self, joint: usize) -> Vec3 {
        self.fitted.joints[joint].position
    }

    fn turn_of(&self, joint: usize) -> Quat {
        let mut line = std::iter::successors(Some(joint), |&own| self.fitted.joints[own].parent);
        line.find_map(|own| self.turns[own]).unwrap_or_default()
    }

    /// Turns the joint by the least that makes `from`, a direction of the mesh as it is, point along `to`.
    fn aim(&mut self, joint: usize, from: Vec3, to: Vec3) {
        let turn = self.turn_of(joint);
        self.turns[joint] = Some(swing(&(turn * from), &to) * turn);
    }

    /// Stands the trunk up, with the line of the hips and that of the shoulders square to the front.
    fn straighten_trunk(&mut self) -> Option<()> {
        let (hips, neck) = (self.fitted.find(None, "Hips")?, self.fitted.find(None, "Neck")?);
        let along = direction(self.at(neck) - self.at(hips));
        let squared = |part: &str| {
            let across = self.at(self.fitted.find(Some(Side::Left), part)?)
                - self.at(self.fitted.find(Some(Side::Right), part)?);
            let forward = across.cross(&along).try_normalize(0.0)?;
            let frame = Matrix3::from_columns(&[along.cross(&forward), along, forward]);
            Some(Quat::from_matrix(&(self.fitted.axes * frame.transpose())))
        };
        let (low, high) = (squared("UpperLeg")?, squared("UpperArm").or(squared("UpperLeg"))?);
        let spine: Vec<usize> =
            std::iter::successors(Some(neck), |&own| self.fitted.joints[own].parent).skip(1).collect();
        for (step, &joint) in spine.iter().enumerate() {
            self.turns[joint] = Some(slerp(&high, &low, step as f64 / (spine.len() - 1).max(1) as f64));
        }
        for joint in [Some(neck), self.fitted.find(None, "Head")].into_iter().flatten() {
            let (bone, up) = (self.fitted.joints[joint].end - self.at(joint), self.axes()[1]);
            let upright = swing(&(self.turn_of(joint) * bone), &up);
            let excess = 1.0 - NATURAL_LEAN.to_radians() / upright.angle().max(NATURAL_LEAN.to_radians());
            self.turns[joint] = Some(upright.powf(excess) * self.turn_of(joint));
        }
        Some(())
    }

    /// Lays both long bones along `way`, rolled so that the joint between them bends toward `flexion`.
    fn straighten_limb(&mut self, side: Side, parts: [&str; 3], way: Vec3, flexion: Vec3) -> Option<()> {
        let [upper, lower, end] = parts.map(|part| self.fitted.find(Some(side), part));
        let (upper, lower, end) = (upper?, lower?, end?);
        let bones = [self.at(lower) - self.at(upper), self.at(end) - self.at(lower)];
        self.aim(upper, bones[0], way);
        let is_telling = ramp(bones[0].angle(&bones[1]).to_degrees(), TELLING_BEND[0], TELLING_BEND[1]);
        let roll = angle_about(&way, &(self.turn_of(upper) * bones[1]), &flexion) * is_telling;
        self.turns[upper] = Some(Quat::from_scaled_axis(way * roll) * self.turn_of(upper));
        self.aim(lower, bones[1], way);
        Some(())
    }

    fn straighten_hand(&mut self, side: Side) -> Option<()> {
        let (forearm, hand) = (self.fitted.find(Some(side), "LowerArm")?, self.fitted.find(Some(side), "Hand")?);
        let way = self.turn_of(forearm) * (self.at(hand) - self.at(forearm));
        self.aim(hand, self.fitted.joints[hand].end - self.at(hand), way);
        Some(())
    }

    /// A foot on the floor stays flat, and any other follows its shin. Both turn to point ahead.
    fn level_foot(&mut self, side: Side) -> Option<()> {
        let ([_, up, forward], foot) = (self.axes(), self.fitted.find(Some(side), "Foot")?);
        let (hip, other) = (
            self.fitted.find(Some(side), "UpperLeg")?,
            self.fitted.find(Some(side.opposite()), "Foot").unwrap_or(foot),
        );
        let (leg, toes) = (self.at(hip) - self.at(foot), self.fitted.joints[foot].end - self.at(foot));
        let is_planted = (self.at(foot) - self.at(other)).dot(&up) < PLANTED * leg.norm()
            && toes.dot(&up) < 0.0
            && leg.dot(&up) > 0.0;
        let turn = if is_planted { Quat::identity() } else { self.turn_of(foot) };
        let (heading, natural) = (angle_about(&up, &forward, &(turn * toes)), NATURAL_TOE_OUT.to_radians());
        self.turns[foot] = Some(Quat::from_scaled_axis(up * (heading.clamp(-natural, natural) - heading)) * turn);
        Some(())
    }
}
