//! What common naming conventions say about a joint. Names are hints: geometry has the last word.

use std::collections::{BTreeSet, HashMap};

use crate::anatomy::tolerances::MOST;
use crate::model::Skeleton;

/// Fewer names than this may share a word by chance.
pub const FEWEST_SHARING: usize = 4;

/// What a name suggests that a joint is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    None,
    /// `head_end`, `Toe0Nub`, `index_04_leaf_l`.
    End,
    /// `IndexTip`: often an end marker, sometimes a real last bone.
    Tip,
    Root,
    Control,
    Socket,
    Twist,
    Eye,
}

/// `mixamorig:Hips` and `Armature|Hips` are `Hips`.
pub fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// The lower-case words of a name: `mixamorig:LeftHandIndex4` has `left`, `hand`, `index` and `4`.
pub fn words(name: &str) -> Vec<String> {
    let name = without_namespace(name);
    word_spans(name).into_iter().map(|span| name[span].to_lowercase()).collect()
}

fn word_spans(name: &str) -> Vec<std::ops::Range<usize>> {
    let letters: Vec<(usize, char)> = name.char_indices().collect();
    let mut spans: Vec<std::ops::Range<usize>> = Vec::new();
    for (i, &(at, letter)) in letters.iter().enumerate().filter(|(_, (_, letter))| letter.is_alphanumeric()) {
        let continues = i.checked_sub(1).map(|before| letters[before].1).is_some_and(|before| {
            let starts_word = letter.is_uppercase()
                && (before.is_lowercase() || letters.get(i + 1).is_some_and(|after| after.1.is_lowercase()));
            before.is_alphanumeric() && before.is_numeric() == letter.is_numeric() && !starts_word
        });
        match spans.last_mut().filter(|_| continues) {
            Some(span) => span.end = at + letter.len_utf8(),
            None => spans.push(at..at + letter.len_utf8()),
        }
    }
    spans
}

/// Each joint's name without what exporters add to all of them: the name of the model or its armature, and a serial
/// number at the end. `pelvis_Armature` names no root, and `Head_06` no sixth head.
pub fn own_names(skeleton: &Skeleton) -> Vec<String> {
    without_shared(skeleton.joints.iter().map(|joint| words(&joint.name)).collect())
}

fn without_shared(mut names: Vec<Vec<String>>) -> Vec<String> {
    let least = ((MOST * names.len() as f64) as usize + 1).max(FEWEST_SHARING);
    let is_number = |word: &String| word.chars().all(char::is_numeric);
    let serials: BTreeSet<&String> =
        names.iter().filter_map(|words| words.last().filter(|word| is_number(word))).collect();
    if serials.len() >= least {
        names.iter_mut().for_each(|words| _ = words.pop_if(|word| is_number(word)));
    }
    let mut counts: HashMap<&String, usize> = HashMap::new();
    names.iter().flat_map(BTreeSet::from_iter).for_each(|word| *counts.entry(word).or_default() += 1);
    let own = |words: &Vec<String>| {
        words.iter().filter(|word| counts[word] < least).map(String::as_str).collect::<Vec<_>>().join("_")
    };
    names.iter().map(own).collect()
}

pub fn hint(name: &str) -> Hint {
    let words = words(name);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let ends_with = |endings: &[&str]| words.iter().any(|word| endings.iter().any(|ending| word.ends_with(ending)));
    match () {
        () if has(&["end", "nub"]) || (has(&["leaf"]) && words[0] != "leaf") => Hint::End,
        () if has(&["ik", "fk", "pole", "ctl", "mch", "aim", "lookat", "effector", "pv"])
            || ends_with(&["ctrl", "control", "controller", "target", "orient"]) =>
        {
            Hint::Control
        }
        () if has(&[
            "attach",
            "attachment",
            "weapon",
            "prop",
            "mount",
            "holder",
            "grip",
            "camera",
            "holster",
            "sheath",
            "item",
            "heel",
        ]) || ends_with(&["socket", "slot"]) =>
        {
            Hint::Socket
        }
        () if has(&["twist", "roll"]) => Hint::Twist,
        () if has(&["eye", "eyeball"])
            && !has(&["lid", "lids", "brow", "lash", "lashes", "stalk", "bag", "corner", "blink"]) =>
        {
            Hint::Eye
        }
        () if has(&["tip", "top"]) => Hint::Tip,
        () if has(&["root", "master", "armature", "origin", "reference", "global", "world", "trajectory"]) => {
            Hint::Root
        }
        () => Hint::None,
    }
}

/// Whether the name is that of a body part which no rig uses as a mere marker: `Head`, `hand.L`, `LeftLowerLeg`.
pub fn is_body_part(name: &str) -> bool {
    const PARTS: [&str; 9] = ["head", "neck", "jaw", "arm", "forearm", "hand", "leg", "shin", "foot"];
    let is_side = |word: &String| ["l", "r", "left", "right"].contains(&word.as_str());
    words(name).iter().rfind(|word| !is_side(word)).is_some_and(|word| PARTS.contains(&word.as_str()))
}

pub fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.contains(&word.as_str()))
}

/// Rigify and rigs like it mark the joints that deform, and export the machinery beside them.
pub fn is_marked_deforming(name: &str) -> bool {
    words(name).first().is_some_and(|first| first == "def")
}

/// The name of the right-hand counterpart, if this names something on the left.
pub fn right_of(name: &str) -> Option<String> {
    const SIDES: [(&str, &str); 5] = [("L", "R"), ("l", "r"), ("Left", "Right"), ("left", "right"), ("LEFT", "RIGHT")];
    let swap = |span: std::ops::Range<usize>| {
        let (word, lower) = (&name[span.clone()], name[span.clone()].to_ascii_lowercase());
        let (Some(Side::Left), rest) = split_side(&lower) else { return None };
        let length = word.len() - rest.len();
        let start = span.start + if lower.starts_with(&"left"[..length]) { 0 } else { rest.len() };
        let (_, right) = SIDES.iter().find(|side| side.0 == &name[start..start + length])?;
        Some(format!("{}{right}{}", &name[..start], &name[start + length..]))
    };
    word_spans(name).into_iter().find_map(swap)
}

/// The character's own left or right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn opposite(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}

/// The side in a lower-case word, and the rest of the word.
pub fn split_side(word: &str) -> (Option<Side>, &str) {
    let split = |side: Side| {
        let name = side.name();
        // Not `cleft`, `bright` or `upright`.
        let before = word.strip_suffix(name).filter(|rest| rest.len() > 2);
        let rest = if word == &name[..1] { Some("") } else { word.strip_prefix(name).or(before) };
        rest.map(|rest| (Some(side), rest))
    };
    Side::BOTH.into_iter().find_map(split).unwrap_or((None, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_come_from_whole_words() {
        let cases = [
            ("mixamorig:HeadTop_End", Hint::End),
            ("Bip01 R Toe0Nub", Hint::End),
            ("IKBackLeg.L", Hint::Control),
            ("handslot.l", Hint::Socket),
            ("LeftEye", Hint::Eye),
            ("eye_lid.L", Hint::None),
            ("Tendril", Hint::None),
            ("spike_3", Hint::None),
            ("leaf_2", Hint::None),
        ];
        cases.iter().for_each(|&(name, expected)| assert_eq!(hint(name), expected, "{name}"));
    }

    #[test]
    fn what_all_names_share_says_nothing_of_one() {
        let own = |names: &[&str]| without_shared(names.iter().map(|name| words(name)).collect());
        assert_eq!(
            own(&["Armature_rootJoint", "pelvis_Armature", "chest_Armature", "IK_Armature"]),
            ["root_joint", "pelvis", "chest", "ik"]
        );
        assert_eq!(own(&["Hips_01", "Spine1_02", "Head_03", "Toe_End_04"]), ["hips", "spine_1", "head", "toe_end"]);
        assert_eq!(own(&["arm_1", "arm_2", "leg_1", "leg_2"]), ["arm_1", "arm_2", "leg_1", "leg_2"]);
        assert_eq!(own(&["root"]), ["root"]);
    }

    #[test]
    fn sides_are_swapped_only_as_words() {
        for (left, right) in [
            ("thigh.L.001", "thigh.R.001"),
            ("mixamorig:LeftLeg", "mixamorig:RightLeg"),
            ("calf_l", "calf_r"),
            ("L_Hand", "R_Hand"),
            ("lefthand", "righthand"),
            ("Armleft", "Armright"),
        ] {
            assert_eq!(right_of(left).as_deref(), Some(right));
        }
        assert_eq!(["LowerLeg", "cleft", "tail"].map(right_of), [None, None, None]);
    }
}
