//! A name for what each joint is.

use std::fmt;

use super::chains::Body;
use super::limb::LimbChain;
use crate::anatomy::name_hints::Side;

/// Front legs, wings and fins have the parts of arms. Indices count from 0, from the hips outward.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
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
    pub part: Part,
    pub side: Option<Side>,
}

impl Body {
    /// One for each joint.
    pub fn labels(&self) -> Vec<Option<Label>> {
        let mut labels = vec![None; self.joint_count];
        let numbered = |joints: &[usize], part: fn(usize) -> Part| {
            joints.iter().enumerate().map(|(place, &joint)| (joint, part(place))).collect::<Vec<_>>()
        };
        let chains =
            [numbered(&self.tail, Part::Tail), numbered(&self.spine, Part::Spine), numbered(&self.neck, Part::Neck)];
        let singles = [(self.head, Part::Head), (self.hips, Part::Hips)];
        let singles = singles.into_iter().filter_map(|(joint, part)| Some((joint?, part)));
        for (joint, part) in chains.into_iter().flatten().chain(singles) {
            labels[joint] = Some(Label { part, side: None });
        }
        for (limbs, is_arm) in [(&self.legs, false), (&self.arms, true)] {
            for limb in limbs {
                for (joint, part) in parts(limb, is_arm) {
                    labels[joint] = Some(Label { part, side: Some(limb.side) });
                }
            }
        }
        labels
    }
}

/// Of two entries for one joint, the later holds.
fn parts(limb: &LimbChain, is_arm: bool) -> Vec<(usize, Part)> {
    let [upper, lower, end] = if is_arm {
        [Part::UpperArm, Part::LowerArm, Part::Hand]
    } else {
        [Part::UpperLeg, Part::LowerLeg, Part::Foot]
    };
    let mut parts: Vec<_> = limb.girdle.iter().chain(&limb.extra).map(|&joint| (joint, Part::Other)).collect();
    parts.extend(limb.twists.iter().map(|twist| (twist.joint, Part::Twist)));
    parts.extend(limb.clavicle().filter(|_| is_arm).map(|joint| (joint, Part::Clavicle)));
    parts.extend([(limb.upper, upper), (limb.lower, lower)].into_iter().chain(limb.end.map(|joint| (joint, end))));
    for (place, joints) in limb.digits.iter().enumerate() {
        let digit = place + usize::from(is_arm && !limb.has_thumb);
        let part = |bone| if is_arm { Part::Finger { digit, bone } } else { Part::Toe { digit, bone } };
        parts.extend(joints.iter().enumerate().map(|(bone, &joint)| (joint, part(bone))));
    }
    parts
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FINGERS: [&str; 5] = ["thumb", "index finger", "middle finger", "ring finger", "little finger"];
        let (name, number) = match self.part {
            Part::Hips => ("hips", None),
            Part::Spine(place) => ("spine", Some(place)),
            Part::Neck(place) => ("neck", Some(place)),
            Part::Head => ("head", None),
            Part::Tail(place) => ("tail", Some(place)),
            Part::Clavicle => ("clavicle", None),
            Part::UpperArm => ("upper arm", None),
            Part::LowerArm => ("lower arm", None),
            Part::Hand => ("hand", None),
            Part::Finger { digit, bone } => (FINGERS.get(digit).copied().unwrap_or("finger"), Some(bone)),
            Part::UpperLeg => ("upper leg", None),
            Part::LowerLeg => ("lower leg", None),
            Part::Foot => ("foot", None),
            Part::Toe { bone, .. } => ("toe", Some(bone)),
            Part::Twist => ("twist joint", None),
            Part::Other => ("limb joint", None),
        };
        if let Some(side) = self.side {
            write!(formatter, "{} ", side.name())?;
        }
        formatter.write_str(name)?;
        number.map_or(Ok(()), |place| write!(formatter, " {}", place + 1))
    }
}
