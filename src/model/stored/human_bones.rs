//! The bones of VRM's humanoid, by the names of VRM 1.0.

use std::sync::LazyLock;

/// A place in a humanoid map.
#[derive(Debug)]
pub struct HumanBone {
    /// Such as `leftUpperArm`.
    pub name: String,
    /// The name without its side, such as `UpperArm`.
    pub part: String,
    /// `left`, `right`, or empty.
    pub side: &'static str,
    /// Always an earlier bone. Where a map lacks it, its own parent takes its place.
    pub parent: Option<usize>,
    pub is_required: bool,
    /// Whether a map may have it only together with its parent.
    pub needs_parent: bool,
}

const REQUIRED: [&str; 9] = ["Hips", "Spine", "Head", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];

/// Parents come first.
pub static HUMAN_BONES: LazyLock<Vec<HumanBone>> = LazyLock::new(|| {
    let mut bones = Vec::new();
    add_chain(&mut bones, "", "", &["Hips", "Spine", "Chest", "UpperChest", "Neck", "Head", "Jaw"]);
    for side in ["left", "right"] {
        add_chain(&mut bones, side, "head", &["Eye"]);
        add_chain(&mut bones, side, "hips", &["UpperLeg", "LowerLeg", "Foot", "Toes"]);
        add_chain(&mut bones, side, "upperChest", &["Shoulder", "UpperArm", "LowerArm", "Hand"]);
        for finger in ["Thumb", "Index", "Middle", "Ring", "Little"] {
            let rows = if finger == "Thumb" { ["Metacarpal", "Proximal"] } else { ["Proximal", "Intermediate"] };
            let parts = [rows[0], rows[1], "Distal"].map(|row| format!("{finger}{row}"));
            add_chain(&mut bones, side, &format!("{side}Hand"), &parts.each_ref().map(String::as_str));
            bones.iter_mut().rev().take(2).for_each(|bone| bone.needs_parent = true);
        }
    }
    bones
});

fn add_chain(bones: &mut Vec<HumanBone>, side: &'static str, holder: &str, parts: &[&str]) {
    let mut parent = bones.iter().position(|bone| bone.name == holder);
    for &part in parts {
        let (name, is_required) = (human_bone_name(side, part), REQUIRED.contains(&part));
        bones.push(HumanBone {
            name,
            part: part.into(),
            side,
            parent,
            is_required,
            needs_parent: part == "UpperChest",
        });
        parent = Some(bones.len() - 1);
    }
}

/// `leftHand` from `left` and `Hand`, and `upperChest` from no side and `UpperChest`.
pub fn human_bone_name(side: &str, part: &str) -> String {
    let mut name = format!("{side}{part}");
    name.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    name
}

/// A bone's place in [`HUMAN_BONES`].
pub fn human_bone(name: &str) -> Option<usize> {
    HUMAN_BONES.iter().position(|bone| bone.name == name)
}

/// What stands for each of the [`HUMAN_BONES`], such as a node.
#[derive(Debug, Clone, PartialEq)]
pub struct HumanMap<T>(Vec<Option<T>>);

impl<T: Copy> HumanMap<T> {
    /// Names that VRM does not know are left out.
    pub fn new<'a>(entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut map = Self(vec![None; HUMAN_BONES.len()]);
        entries.into_iter().for_each(|(name, item)| map.set(name, item));
        map
    }

    pub fn set(&mut self, name: &str, item: T) {
        human_bone(name).into_iter().for_each(|bone| self.0[bone] = Some(item));
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.0[human_bone(name)?]
    }

    /// The bones that it has, parents first.
    pub fn iter(&self) -> impl Iterator<Item = (&'static HumanBone, T)> {
        HUMAN_BONES.iter().zip(&self.0).filter_map(|(bone, item)| Some((bone, (*item)?)))
    }

    /// What stands for the nearest bone above this one that it has.
    pub fn above(&self, bone: &HumanBone) -> Option<T> {
        std::iter::successors(bone.parent, |&own| HUMAN_BONES[own].parent).find_map(|own| self.0[own])
    }

    /// The names of the required bones that it lacks.
    pub fn missing(&self) -> Vec<String> {
        let lacking = HUMAN_BONES.iter().zip(&self.0).filter(|(bone, item)| bone.is_required && item.is_none());
        lacking.map(|(bone, _)| bone.name.clone()).collect()
    }
}
