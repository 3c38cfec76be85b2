//! What each tool calls the joints of a fitted skeleton.

use super::body::{BodyPlan, Side};

/// A skeleton's convention: its joints' names, and for a humanoid its joints, hierarchy and local axes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NameScheme {
    /// `Hips`, `LeftUpperArm`: Godot's humanoid profile, which Unity maps too.
    #[default]
    Humanoid,
    /// `mixamorig:Hips`, `mixamorig:LeftArm`.
    Mixamo,
    /// `pelvis`, `upperarm_l`: the mannequin of Unreal Engine 5.
    Unreal,
    /// `spine`, `upper_arm.L`: the human metarig of Blender's Rigify.
    Rigify,
}

/// A humanoid's parts in each scheme, in the order of [`NameScheme::ALL`].
const BODY: [[&str; 4]; 16] = [
    ["Hips", "Hips", "pelvis", "spine"],
    ["Spine", "Spine", "spine_01", "spine.001"],
    ["Chest", "Spine1", "spine_02", "spine.002"],
    ["UpperChest", "Spine2", "spine_03", "spine.003"],
    ["Neck", "Neck", "neck_01", "spine.004"],
    ["Head", "Head", "head", "spine.006"],
    ["Jaw", "Jaw", "jaw", "jaw"],
    ["Eye", "Eye", "eye", "eye"],
    ["Shoulder", "Shoulder", "clavicle", "shoulder"],
    ["UpperArm", "Arm", "upperarm", "upper_arm"],
    ["LowerArm", "ForeArm", "lowerarm", "forearm"],
    ["Hand", "Hand", "hand", "hand"],
    ["UpperLeg", "UpLeg", "thigh", "thigh"],
    ["LowerLeg", "Leg", "calf", "shin"],
    ["Foot", "Foot", "foot", "foot"],
    ["Toes", "ToeBase", "ball", "toe"],
];
const FINGERS: [[&str; 4]; 5] = [
    ["Thumb", "HandThumb", "thumb_0", "thumb.0"],
    ["Index", "HandIndex", "index_0", "f_index.0"],
    ["Middle", "HandMiddle", "middle_0", "f_middle.0"],
    ["Ring", "HandRing", "ring_0", "f_ring.0"],
    ["Little", "HandPinky", "pinky_0", "f_pinky.0"],
];

/// From the thumb to the little finger.
pub const FINGER_NAMES: [&str; 5] = [FINGERS[0][0], FINGERS[1][0], FINGERS[2][0], FINGERS[3][0], FINGERS[4][0]];

/// The parts of a finger, from the palm outward.
pub fn finger_parts(finger: &str) -> [String; 3] {
    let bones = match finger {
        "Thumb" => ["Metacarpal", "Proximal", "Distal"],
        _ => ["Proximal", "Intermediate", "Distal"],
    };
    bones.map(|bone| format!("{finger}{bone}"))
}

/// For a part of a finger: the finger's number from the thumb, and the bone's from the palm.
pub fn finger_of(part: &str) -> Option<(usize, usize)> {
    FINGERS
        .iter()
        .enumerate()
        .find_map(|(finger, row)| Some((finger, finger_parts(row[0]).iter().position(|known| known == part)?)))
}

/// The parts of a humanoid, apart from its fingers, each on every side that it has.
pub fn humanoid_parts() -> impl Iterator<Item = (Option<Side>, &'static str)> {
    let (single, paired) = BODY.split_at(7);
    let paired = paired.iter().flat_map(|row| Side::BOTH.map(|side| (Some(side), row[0])));
    single.iter().map(|row| (None, row[0])).chain(paired)
}

impl NameScheme {
    pub(crate) const ALL: [Self; 4] = [Self::Humanoid, Self::Mixamo, Self::Unreal, Self::Rigify];

    /// `part` is a default name without its side. A part that the scheme lacks is spelled in its style.
    pub(crate) fn name(self, plan: BodyPlan, side: Option<Side>, part: &str) -> String {
        let listed = (plan == BodyPlan::Humanoid).then(|| self.listed(part)).flatten();
        let [word, letter] = match side {
            Some(Side::Left) => ["Left", "L"],
            Some(Side::Right) => ["Right", "R"],
            None => ["", ""],
        };
        let suffixed = |separator: &str, letter: &str| {
            let stem = listed.clone().unwrap_or_else(|| snake_case(part));
            if letter.is_empty() { stem } else { format!("{stem}{separator}{letter}") }
        };
        match self {
            Self::Humanoid => format!("{word}{part}"),
            Self::Mixamo => format!("mixamorig:{word}{}", listed.as_deref().unwrap_or(part)),
            Self::Unreal => suffixed("_", &letter.to_lowercase()),
            Self::Rigify => suffixed(".", letter),
        }
    }

    fn listed(self, part: &str) -> Option<String> {
        let of_finger = |(finger, bone): (usize, usize)| format!("{}{}", FINGERS[finger][self as usize], bone + 1);
        let in_body = BODY.iter().find(|row| row[0] == part).map(|row| row[self as usize].to_owned());
        in_body.or_else(|| finger_of(part).map(of_finger))
    }
}

fn snake_case(part: &str) -> String {
    let mut name = String::new();
    for letter in part.chars() {
        let starts_word = letter.is_uppercase() || letter.is_numeric() && !name.ends_with(char::is_numeric);
        name.extend((starts_word && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}
