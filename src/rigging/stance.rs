//! The motions that take a humanoid from any pose to a T or an A.

use nalgebra::Matrix3;

use super::fit::{Fitted, FittedJoint};
use crate::anatomy::body::Side;
use crate::anatomy::naming::{FINGER_NAMES, finger_parts};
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
/// An avatar's arm stays as it is within this many degrees of straight out.
const ARM_LEEWAY: f64 = 3.0;
/// Its leg does within this many of straight down.
const LEG_LEEWAY: f64 = 6.0;
/// Its trunk, its hands and its fingers do within this many of their places, since their bones only roughly show how
/// they look.
const LEEWAY: f64 = 10.0;
/// Its thumbs do within this many, since their first bone lies deep in the palm.
const THUMB_LEEWAY: f64 = 20.0;
/// Its feet point outward by at most this many degrees.
const AVATAR_TOE_OUT: f64 = 5.0;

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

/// A humanoid's joints, as far as straightening needs them.
pub struct StickFigure {
    /// Its left, up and forward, as columns.
    pub axes: Matrix3<f64>,
    /// Parents come first.
    pub joints: Vec<Stick>,
}

pub struct Stick {
    pub side: Option<Side>,
    /// Its default name without the side, such as `UpperArm`.
    pub part: String,
    pub parent: Option<usize>,
    pub position: Vec3,
    /// The far end of its bone.
    pub end: Vec3,
}

impl StickFigure {
    fn find(&self, side: Option<Side>, part: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.side == side && joint.part == part)
    }
}

/// For each joint, its rigid motion in the world. The hips stay where they are, and so does a base.
pub fn stance_motions(fitted: &Fitted, stance: Stance) -> Vec<Mat4> {
    let stick = |joint: &FittedJoint| Stick {
        side: joint.side,
        part: joint.part.clone(),
        parent: joint.parent,
        position: joint.position,
        end: joint.end,
    };
    straighten(&StickFigure { axes: fitted.axes, joints: fitted.joints.iter().map(stick).collect() }, stance, false)
}

/// The same for VRM's T-pose, which also has the palms down, the fingers straight and the feet parallel. A trunk, a leg
/// or a finger that is nearly right stays as it was modelled.
pub fn avatar_motions(figure: &StickFigure) -> Vec<Mat4> {
    straighten(figure, Stance::T, true)
}

fn straighten(figure: &StickFigure, stance: Stance, is_avatar: bool) -> Vec<Mat4> {
    let mut poser = Straightener { figure, is_avatar, turns: vec![None; figure.joints.len()] };
    poser.straighten_trunk();
    for side in Side::BOTH {
        let [left, up, forward] = poser.axes();
        let out = if side == Side::Left { left } else { -left };
        let [drop, spread] =
            if stance == Stance::A { [A_ARM_DROP, A_LEG_SPREAD] } else { [0.0; 2] }.map(f64::to_radians);
        let (arm, leg) = (out * drop.cos() - up * drop.sin(), out * spread.sin() - up * spread.cos());
        poser.straighten_limb(side, ["UpperArm", "LowerArm", "Hand"], [arm, forward], ARM_LEEWAY);
        poser.straighten_limb(side, ["UpperLeg", "LowerLeg", "Foot"], [leg, -forward], LEG_LEEWAY);
        poser.straighten_hand(side);
        if is_avatar {
            poser.turn_palm_down(side, out);
            poser.straighten_fingers(side, out);
        }
        poser.level_foot(side);
    }
    let mut motions: Vec<Mat4> = Vec::new();
    for (index, joint) in figure.joints.iter().enumerate() {
        let place = joint.parent.map_or(joint.position, |parent| apply(&motions[parent], &joint.position));
        let turn = poser.turn_of(index);
        motions.push(turn.to_homogeneous().append_translation(&(place - turn * joint.position)));
    }
    motions
}

struct Straightener<'a> {
    figure: &'a StickFigure,
    is_avatar: bool,
    /// For each joint, its turn in the world. One without a turn follows its parent.
    turns: Vec<Option<Quat>>,
}

impl Straightener<'_> {
    /// Left, up and forward.
    fn axes(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|axis| self.figure.axes.column(axis).into_owned())
    }

    fn at(&self, joint: usize) -> Vec3 {
        self.figure.joints[joint].position
    }

    fn turn_of(&self, joint: usize) -> Quat {
        let mut line = std::iter::successors(Some(joint), |&own| self.figure.joints[own].parent);
        line.find_map(|own| self.turns[own]).unwrap_or_default()
    }

    /// Turns the joint by the least that makes `from`, a direction of the mesh as it is, point along `to`.
    fn aim(&mut self, joint: usize, from: Vec3, to: Vec3, leeway: f64) {
        let turn = self.turn_of(joint);
        self.turns[joint] = Some(self.beyond(leeway, swing(&(turn * from), &to)) * turn);
    }

    /// For an avatar, nothing of a turn within `leeway` degrees, and all of one that is half as large again.
    fn beyond(&self, leeway: f64, turn: Quat) -> Quat {
        if self.is_avatar { turn.powf(ramp(turn.angle().to_degrees(), leeway, 1.5 * leeway)) } else { turn }
    }

    /// Stands the trunk up, with the line of the hips and that of the shoulders square to the front.
    fn straighten_trunk(&mut self) -> Option<()> {
        let (hips, head) = (self.figure.find(None, "Hips")?, self.figure.find(None, "Head"));
        let neck = self.figure.find(None, "Neck").or(head)?;
        let along = direction(self.at(neck) - self.at(hips));
        let squared = |part: &str| {
            let across = self.at(self.figure.find(Some(Side::Left), part)?)
                - self.at(self.figure.find(Some(Side::Right), part)?);
            let forward = across.cross(&along).try_normalize(0.0)?;
            let frame = Matrix3::from_columns(&[along.cross(&forward), along, forward]);
            Some(self.beyond(LEEWAY, Quat::from_matrix(&(self.figure.axes * frame.transpose()))))
        };
        let (low, high) = (squared("UpperLeg")?, squared("UpperArm").or(squared("UpperLeg"))?);
        let spine: Vec<usize> =
            std::iter::successors(Some(neck), |&own| self.figure.joints[own].parent).skip(1).collect();
        for (step, &joint) in spine.iter().enumerate() {
            self.turns[joint] = Some(slerp(&high, &low, step as f64 / (spine.len() - 1).max(1) as f64));
        }
        for joint in [Some(neck), head].into_iter().flatten() {
            let (bone, up) = (self.figure.joints[joint].end - self.at(joint), self.axes()[1]);
            let upright = swing(&(self.turn_of(joint) * bone), &up);
            let excess = 1.0 - NATURAL_LEAN.to_radians() / upright.angle().max(NATURAL_LEAN.to_radians());
            self.turns[joint] = Some(upright.powf(excess) * self.turn_of(joint));
        }
        Some(())
    }

    /// Lays both long bones along `way`, rolled so that the joint between them bends toward `flexion`.
    fn straighten_limb(&mut self, side: Side, parts: [&str; 3], [way, flexion]: [Vec3; 2], leeway: f64) -> Option<()> {
        let [upper, lower, end] = parts.map(|part| self.figure.find(Some(side), part));
        let (upper, lower, end) = (upper?, lower?, end?);
        let bones = [self.at(lower) - self.at(upper), self.at(end) - self.at(lower)];
        self.aim(upper, bones[0], way, leeway);
        let is_telling = ramp(bones[0].angle(&bones[1]).to_degrees(), TELLING_BEND[0], TELLING_BEND[1]);
        let roll = angle_about(&way, &(self.turn_of(upper) * bones[1]), &flexion) * is_telling;
        self.turns[upper] = Some(Quat::from_scaled_axis(way * roll) * self.turn_of(upper));
        self.aim(lower, bones[1], way, leeway);
        Some(())
    }

    fn straighten_hand(&mut self, side: Side) -> Option<()> {
        let (forearm, hand) = (self.figure.find(Some(side), "LowerArm")?, self.figure.find(Some(side), "Hand")?);
        let way = self.turn_of(forearm) * (self.at(hand) - self.at(forearm));
        self.aim(hand, self.figure.joints[hand].end - self.at(hand), way, LEEWAY);
        Some(())
    }

    /// Rolls the hand until its knuckles are level, with the thumb's side ahead. The forearm takes half of that.
    fn turn_palm_down(&mut self, side: Side, out: Vec3) -> Option<()> {
        let (forearm, hand) = (self.figure.find(Some(side), "LowerArm")?, self.figure.find(Some(side), "Hand")?);
        let knuckle = |finger: &&str| self.figure.find(Some(side), &finger_parts(finger)[0]);
        let knuckles: Vec<usize> = FINGER_NAMES[1..].iter().filter_map(knuckle).collect();
        let [first, .., last] = knuckles[..] else { return None };
        let (across, turn) = (self.at(first) - self.at(last), self.turn_of(hand));
        let roll = Quat::from_scaled_axis(out * angle_about(&out, &(turn * across), &self.axes()[2]));
        let roll = self.beyond(LEEWAY, roll);
        self.turns[forearm] = Some(roll.powf(0.5) * self.turn_of(forearm));
        self.turns[hand] = Some(roll * turn);
        Some(())
    }

    /// The fingers point outward, and the thumb halfway between that and ahead.
    fn straighten_fingers(&mut self, side: Side, out: Vec3) {
        for (finger, name) in FINGER_NAMES.into_iter().enumerate() {
            let (way, leeway) = if finger == 0 { (out + self.axes()[2], THUMB_LEEWAY) } else { (out, LEEWAY) };
            for joint in finger_parts(name).map(|part| self.figure.find(Some(side), &part)).into_iter().flatten() {
                self.aim(joint, self.figure.joints[joint].end - self.at(joint), way, leeway);
            }
        }
    }

    /// A foot on the floor stays flat, and any other follows its shin. Both turn to point ahead.
    fn level_foot(&mut self, side: Side) -> Option<()> {
        let ([_, up, forward], foot) = (self.axes(), self.figure.find(Some(side), "Foot")?);
        let (hip, other) = (
            self.figure.find(Some(side), "UpperLeg")?,
            self.figure.find(Some(side.opposite()), "Foot").unwrap_or(foot),
        );
        let (leg, toes) = (self.at(hip) - self.at(foot), self.figure.joints[foot].end - self.at(foot));
        let is_planted = (self.at(foot) - self.at(other)).dot(&up) < PLANTED * leg.norm()
            && toes.dot(&up) < 0.0
            && leg.dot(&up) > 0.0;
        let turn = if is_planted { Quat::identity() } else { self.turn_of(foot) };
        let natural = if self.is_avatar { AVATAR_TOE_OUT } else { NATURAL_TOE_OUT }.to_radians();
        let heading = angle_about(&up, &forward, &(turn * toes));
        self.turns[foot] = Some(Quat::from_scaled_axis(up * (heading.clamp(-natural, natural) - heading)) * turn);
        Some(())
    }
}
