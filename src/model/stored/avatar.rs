//! What makes a character a VRM avatar, besides its humanoid map and its springs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::ids::NodeId;

/// The expressions that VRM 1.0 names. Any other is a custom one.
pub const PRESET_EXPRESSIONS: [&str; 18] = [
    "happy",
    "angry",
    "sad",
    "relaxed",
    "surprised",
    "aa",
    "ih",
    "ou",
    "ee",
    "oh",
    "blink",
    "blinkLeft",
    "blinkRight",
    "lookUp",
    "lookDown",
    "lookLeft",
    "lookRight",
    "neutral",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Avatar {
    pub kind: VrmKind,
    pub meta: Meta,
    /// Those that a verb has made. The source file's stay in it.
    pub new_expressions: Vec<Expression>,
    /// The point between the eyes, in the head's space.
    pub viewpoint: Option<[f64; 3]>,
    /// Whether expressions move the eyes, where otherwise their bones do.
    pub looks_by_expressions: bool,
}

impl Avatar {
    pub fn new(kind: VrmKind) -> Self {
        Self { kind, meta: Meta::default(), new_expressions: Vec::new(), viewpoint: None, looks_by_expressions: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VrmKind {
    /// VRM 0.x, which faces -Z and has no rotations at rest.
    Zero,
    One,
    /// A `.vrma`: a humanoid's motion without a mesh.
    Animation,
}

/// Who made an avatar, and what others may do with it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Meta {
    pub name: String,
    pub authors: Vec<String>,
    /// The address of terms that apply besides VRM's own.
    pub licence: Option<String>,
    /// `None` leaves what the source file says.
    pub permissions: Option<BTreeSet<Permission>>,
}

/// Something that an avatar's licence allows. VRM forbids each unless it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Permission {
    /// People with a separate licence may wear it, besides its author.
    LicensedUsers,
    /// Anyone may wear it.
    Everyone,
    /// People may make a profit with it.
    PersonalProfit,
    /// Companies may use it too.
    Corporate,
    /// It may appear in excessively violent content.
    Violence,
    /// It may appear in excessively sexual content.
    Sexual,
    /// It may be used for political or religious ends.
    Political,
    /// It may appear in antisocial content or hate speech.
    Antisocial,
    /// Its users need not credit its authors.
    NoCredit,
    /// It may be passed on.
    Redistribution,
    /// It may be changed.
    Modification,
    /// It may be changed, and passed on so.
    ModifiedRedistribution,
}

/// A face that applications show by its name.
#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    pub name: String,
    pub binds: Vec<MorphBind>,
    /// Whether it shapes the eyes and the mouth, so that blinking and lip sync must fade under it.
    pub takes_whole_face: bool,
}

/// A morph target of a node's mesh, with its weight in the full expression.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MorphBind {
    pub node: NodeId,
    pub target: usize,
    pub weight: f64,
}

/// A place where a file's text breaks VRM's specification. A character holds only what could be read, and so cannot tell.
#[derive(Debug, Clone)]
pub struct VrmFlaw {
    pub topic: VrmTopic,
    /// As a JSON pointer.
    pub pointer: String,
    pub cause: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VrmTopic {
    Format,
    Meta,
    Humanoid,
    Expressions,
    Springs,
    Constraints,
}
