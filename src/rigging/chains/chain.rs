//! A row of joints through something that hangs.

use crate::anatomy::name_hints::words;
use crate::math::Vec3;

/// What a chain runs through. It decides how the chain swings, and what it collides with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChainKind {
    /// Long hair, a ponytail, a beard or a ribbon.
    Hair,
    /// A long ear.
    Ear,
    /// A skirt, or the part of a coat below the hips.
    Skirt,
    /// Cloth that hangs from the shoulders.
    Cape,
    /// A tail.
    Tail,
}

/// The words of joints' names for each kind.
const WORDS: [(ChainKind, &[&str]); 5] = [
    (ChainKind::Hair, &["hair", "ponytail", "pigtail", "twintail", "pony", "twin", "braid", "ribbon"]),
    (ChainKind::Ear, &["ear", "ears"]),
    (ChainKind::Skirt, &["skirt", "dress", "coat", "coattail", "robe", "apron"]),
    (ChainKind::Cape, &["cape", "cloak", "mantle", "scarf"]),
    (ChainKind::Tail, &["tail"]),
];

impl ChainKind {
    /// Its name as joints have it, such as `Skirt`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hair => "Hair",
            Self::Ear => "Ear",
            Self::Skirt => "Skirt",
            Self::Cape => "Cape",
            Self::Tail => "Tail",
        }
    }

    pub(crate) fn in_name(name: &str) -> Option<Self> {
        let words = words(name);
        WORDS.iter().find(|(_, own)| words.iter().any(|word| own.contains(&word.as_str()))).map(|entry| entry.0)
    }
}

#[derive(Debug, Clone)]
pub struct Chain {
    pub name: String,
    pub kind: ChainKind,
    /// The joint of the skeleton that it hangs from.
    pub parent: usize,
    /// Where each joint stands in the world, and then where the last bone ends.
    pub points: Vec<Vec3>,
    /// The joints that the skeleton has for the first of those points. The rest are to be added.
    pub joints: Vec<usize>,
}

impl Chain {
    pub fn new(kind: ChainKind, parent: usize, points: Vec<Vec3>) -> Self {
        Self { name: String::new(), kind, parent, points, joints: Vec::new() }
    }

    pub fn bones(&self) -> usize {
        self.points.len() - 1
    }
}

/// How much a place on the surface follows a chain.
#[derive(Debug, Clone, Copy)]
pub struct Pull {
    pub chain: usize,
    /// From 0 at the chain's top to 1 at its end.
    pub along: f64,
    pub weight: f64,
}
