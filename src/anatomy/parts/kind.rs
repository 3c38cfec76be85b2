//! The kinds of island, and the verdict on one.

use std::borrow::Cow;

use serde::Serialize;

/// How a connected piece of a mesh gets its weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PartKind {
    /// From the bones inside or beside it.
    Body,
    /// From the surface under it, and smoothly where it hangs free.
    Garment,
    /// From the head, whatever else it lies on.
    Hair,
    /// The same for all its vertices.
    Rigid,
}

/// The user's say on an island.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum PartRule {
    #[default]
    Automatic,
    Soft,
    Rigid(Option<usize>),
    /// It has weights that stay.
    Painted,
}

impl PartRule {
    /// The rule for an island that two meshes with these rules share.
    pub fn shared_with(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Soft, _) | (_, Self::Soft) => Self::Soft,
            _ => Self::Automatic,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Part {
    pub kind: PartKind,
    pub reason: Cow<'static, str>,
    /// The one joint of a rigid piece, if it is known before the solve.
    pub joint: Option<usize>,
    /// It is solved after all that it follows.
    pub layer: usize,
    /// Whether a rigid piece may share its weight between joints, as the surface under it does.
    pub may_blend: bool,
    /// Whether hair grows on the jaw. Other hair, and a helmet, stay with the skull when the mouth opens.
    pub is_beard: bool,
}

impl Part {
    pub const TOO_SMALL: Self =
        Self::new(PartKind::Garment, "it is too small to solve on, so it follows the nearest surface");

    pub const fn new(kind: PartKind, reason: &'static str) -> Self {
        Self { kind, reason: Cow::Borrowed(reason), joint: None, layer: 0, may_blend: false, is_beard: false }
    }

    /// A part that is what the user asked for.
    pub fn ordered(kind: PartKind, joint: Option<usize>, reason: String) -> Self {
        Self { joint, reason: reason.into(), ..Self::new(kind, "") }
    }

    pub fn rigid(joint: Option<usize>, reason: &'static str) -> Self {
        Self { joint, ..Self::new(PartKind::Rigid, reason) }
    }
}
