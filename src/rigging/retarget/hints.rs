//! A user's map also says what joints are: the joint that copies an elbow is an elbow.

use super::figure::Figure;
use crate::anatomy::body::{BodyPart, BodyPlan, Label};
use crate::model::Skeleton;

/// The skeleton that `figure` was read from, with the parts that its joints' partners in `other` have,
/// if only `other` is a humanoid.
pub fn informed(
    skeleton: &Skeleton,
    figure: &Figure,
    other: &Figure,
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Option<Skeleton> {
    if figure.body.plan == BodyPlan::Humanoid || other.body.plan != BodyPlan::Humanoid {
        return None;
    }
    let (labels, mut joints) = (other.body.labels(), skeleton.joints.clone());
    for (joint, partner) in pairs {
        joints[joint].humanoid = labels[partner].and_then(humanoid_bone);
    }
    Some(Skeleton::new(joints))
}

/// As VRM names it.
pub(super) fn humanoid_bone(label: Label) -> Option<String> {
    let part = match label.part {
        BodyPart::Hips => "Hips",
        BodyPart::Head => "Head",
        BodyPart::UpperArm => "UpperArm",
        BodyPart::LowerArm => "LowerArm",
        BodyPart::Hand => "Hand",
        BodyPart::UpperLeg => "UpperLeg",
        BodyPart::LowerLeg => "LowerLeg",
        BodyPart::Foot => "Foot",
        _ => return None,
    };
    Some(format!("{}{part}", label.side.map_or("", |side| side.name())))
}
