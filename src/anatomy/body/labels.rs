//! A name for what each joint is.

use std::fmt;

use super::limb::LimbChain;
use crate::anatomy::name_hints::Side;

/// Front legs, wings and fins have the parts of arms. Indices count from 0, from the hips outward.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BodyPart {
    Hips,
    Spine(usize),
    Neck(usize),
    Head,
    Tail(usize),
    Clavicle,
    UpperArm,
    LowerArm,
    Hand,
    /// The thumb is digit 0, and the index finger digit 1.
    Finger {
        digit: usize,
        bone: usize,
    },
    UpperLeg,
    LowerLeg,
    Foot,
    Toe {
        digit: usize,
        bone: usize,
    },
    Twist,
    /// In a limb, but none of the above.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Label {
    pub part: BodyPart,
    pub side: Option<Side>,
}

/// The trunk's joints with their labels. Of two entries for one joint, the later holds.
pub fn of_trunk(hips: Option<usize>, [tail, spine, neck]: [&[usize]; 3], head: Option<usize>) -> Vec<(usize, Label)> {
    let numbered = |joints: &[usize], part: fn(usize) -> BodyPart| {
        joints.iter().enumerate().map(|(place, &joint)| (joint, part(place))).collect::<Vec<_>>()
    };
    let chains = [numbered(tail, BodyPart::Tail), numbered(spine, BodyPart::Spine), numbered(neck, BodyPart::Neck)];
    let singles =
        [(head, BodyPart::Head), (hips, BodyPart::Hips)].into_iter().filter_map(|(joint, part)| Some((joint?, part)));
    chains.into_iter().flatten().chain(singles).map(|(joint, part)| (joint, Label { part, side: None })).collect()
}

/// A limb's joints with their labels. Of two entries for one joint, the later holds.
pub fn of_limb(limb: &LimbChain, is_arm: bool) -> Vec<(usize, Label)> {
    let [upper, lower, end] = if is_arm {
        [BodyPart::UpperArm, BodyPart::LowerArm, BodyPart::Hand]
    } else {
        [BodyPart::UpperLeg, BodyPart::LowerLeg, BodyPart::Foot]
    };
    let mut parts: Vec<_> = limb.girdle.iter().chain(&limb.extra).map(|&joint| (joint, BodyPart::Other)).collect();
    parts.extend(limb.twists.iter().map(|twist| (twist.joint, BodyPart::Twist)));
    parts.extend(limb.clavicle().filter(|_| is_arm).map(|joint| (joint, BodyPart::Clavicle)));
    parts.extend([(limb.upper, upper), (limb.lower, lower)].into_iter().chain(limb.end.map(|joint| (joint, end))));
    for (place, joints) in limb.digits.iter().enumerate() {
        let digit = place + usize::from(is_arm && !limb.has_thumb);
        let part = |bone| if is_arm { BodyPart::Finger { digit, bone } } else { BodyPart::Toe { digit, bone } };
        parts.extend(joints.iter().enumerate().map(|(bone, &joint)| (joint, part(bone))));
    }
    parts.into_iter().map(|(joint, part)| (joint, Label { part, side: Some(limb.side) })).collect()
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FINGERS: [&str; 5] = ["thumb", "index finger", "middle finger", "ring finger", "little finger"];
        let (name, number) = match self.part {
            BodyPart::Hips => ("hips", None),
            BodyPart::Spine(place) => ("spine", Some(place)),
            BodyPart::Neck(place) => ("neck", Some(place)),
            BodyPart::Head => ("head", None),
            BodyPart::Tail(place) => ("tail", Some(place)),
            BodyPart::Clavicle => ("clavicle", None),
            BodyPart::UpperArm => ("upper arm", None),
            BodyPart::LowerArm => ("lower arm", None),
            BodyPart::Hand => ("hand", None),
            BodyPart::Finger { digit, bone } => (FINGERS.get(digit).copied().unwrap_or("finger"), Some(bone)),
            BodyPart::UpperLeg => ("upper leg", None),
            BodyPart::LowerLeg => ("lower leg", None),
            BodyPart::Foot => ("foot", None),
            BodyPart::Toe { bone, .. } => ("toe", Some(bone)),
            BodyPart::Twist => ("twist joint", None),
            BodyPart::Other => ("limb joint", None),
        };
        if let Some(side) = self.side {
            write!(formatter, "{} ", side.name())?;
        }
        formatter.write_str(name)?;
        number.map_or(Ok(()), |place| write!(formatter, " {}", place + 1))
    }
}
