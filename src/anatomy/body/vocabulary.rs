//! The body parts that joints are named after, in the common rigs and capture formats.

use std::collections::HashMap;

use crate::anatomy::name_hints::{self, Side};
use crate::model::{Joint, Skeleton};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Hips,
    Neck,
    Head,
    Tail,
    Clavicle,
    /// The clavicle in most rigs, and the upper arm in those that also have an elbow.
    Shoulder,
    UpperArm,
    /// The upper arm, unless there is one.
    Arm,
    LowerArm,
    Hand,
    Thumb,
    Metacarpal,
    UpperLeg,
    /// The thigh, unless there is one.
    Hip,
    LowerLeg,
    /// The shin, unless there is one.
    Leg,
    Foot,
    Wing,
    Fin,
    /// Hair, clothes and the like, which may be as long as limbs.
    Accessory,
}

/// Whole names, once sides, numbers and the rig's prefix are gone.
const NAMES: [(Term, &[&str]); 14] = [
    (Term::Hips, &["hips", "pelvis"]),
    (Term::Neck, &["neck", "lowerneck", "necklower"]),
    (Term::Head, &["head"]),
    (Term::Clavicle, &["clavicle", "collar", "collarbone", "scapula"]),
    (Term::Shoulder, &["shoulder"]),
    (Term::UpperArm, &["upperarm", "uparm", "armupper", "shldr", "humerus", "bicep"]),
    (Term::Arm, &["arm"]),
    (Term::LowerArm, &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"]),
    (Term::Hand, &["hand", "wrist", "fist"]),
    (Term::UpperLeg, &["upleg", "upperleg", "legupper", "thigh", "femur"]),
    (Term::Hip, &["hip"]),
    (Term::LowerLeg, &["lowerleg", "lowleg", "leglower", "calf", "shin", "knee", "tibia"]),
    (Term::Leg, &["leg"]),
    (Term::Foot, &["foot", "ankle"]),
];

/// Words that count anywhere in a name.
const WORDS: [(Term, &[&str]); 6] = [
    (
        Term::Accessory,
        &["hair", "ponytail", "twintail", "braid", "ear", "horn", "skirt", "cape", "cloak", "coat", "sleeve"],
    ),
    (Term::Thumb, &["thumb"]),
    (Term::Metacarpal, &["metacarpal", "carpal", "palm"]),
    (Term::Tail, &["tail"]),
    (Term::Wing, &["wing"]),
    (Term::Fin, &["fin", "flipper"]),
];

/// Words that rigs add to names and that say nothing of the body part.
const FILLERS: [&str; 14] =
    ["mixamorig", "def", "j", "b", "c", "m", "bip", "cc", "base", "bone", "jnt", "joint", "bind", "bend"];

#[derive(Debug, Clone, Copy, Default)]
pub struct Reading {
    pub term: Option<Term>,
    pub side: Option<Side>,
    /// Whether a humanoid map says so, which outranks any name.
    pub is_mapped: bool,
}

pub fn read(skeleton: &Skeleton) -> Vec<Reading> {
    let all: Vec<Vec<String>> = skeleton.joints.iter().map(|joint| name_hints::words(&joint.name)).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    all.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
    // What nearly every name has is the character's or the armature's name.
    let is_prefix = |word: &str| all.len() > 8 && 5 * counts[word] > 4 * all.len();
    let reading = |(joint, words): (&Joint, &Vec<String>)| match &joint.humanoid {
        Some(bone) => Reading { is_mapped: true, ..read_words(&name_hints::words(bone), |_| false) },
        None => read_words(words, is_prefix),
    };
    skeleton.joints.iter().zip(&all).map(reading).collect()
}

fn read_words(words: &[String], is_prefix: impl Fn(&str) -> bool) -> Reading {
    let (mut side, mut stem, mut anywhere) = (None, String::new(), None);
    for word in words.iter().filter(|word| !word.starts_with(char::is_numeric)) {
        let (own, rest) = name_hints::split_side(word);
        side = side.or(own);
        anywhere = anywhere.or_else(|| look_up(&WORDS, rest));
        if !FILLERS.contains(&rest) && !is_prefix(word) {
            stem.push_str(rest);
        }
    }
    let mut term = anywhere.or_else(|| look_up(&NAMES, &stem));
    if term.is_none() && side.is_none() {
        // As in `lfemur`.
        let (initial, rest) = stem.split_at_checked(1).unwrap_or_default();
        if let (Some(own), Some(part)) = (name_hints::split_side(initial).0, look_up(&NAMES, rest)) {
            (side, term) = (Some(own), Some(part));
        }
    }
    let term = if term == Some(Term::Hip) && side.is_none() { Some(Term::Hips) } else { term };
    Reading { term, side, is_mapped: false }
}

fn look_up(table: &[(Term, &[&str])], word: &str) -> Option<Term> {
    table.iter().find(|(_, spellings)| spellings.contains(&word)).map(|&(term, _)| term)
}
