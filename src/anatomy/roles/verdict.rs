//! What a joint can be for, and the verdict on one.

use std::borrow::Cow;

use serde::Serialize;

/// What a joint is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// An ordinary bone.
    Deform,
    /// Shares a limb with the bone that it lies on.
    Twist,
    /// Moves an eyeball and nothing else.
    Eye,
    /// Carries the character from the floor or from outside it.
    Root,
    /// Marks where its parent's bone ends.
    End,
    /// An IK target, a pole or other machinery.
    Control,
    /// A place to hang props from.
    Socket,
    /// Ruled out by the user.
    Excluded,
}

impl Role {
    /// Whether joints of this role take weight.
    pub fn deforms(self) -> bool {
        matches!(self, Self::Deform | Self::Twist | Self::Eye)
    }
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub role: Role,
    pub reason: Cow<'static, str>,
    /// For a twist joint, the joint whose bone it shares.
    pub limb: Option<usize>,
    /// For an eye, its islands.
    pub eyeball: Vec<usize>,
    /// Whether a helper might as well deform.
    pub is_close_call: bool,
}

impl Verdict {
    pub fn new(role: Role, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { role, reason: reason.into(), limb: None, eyeball: Vec::new(), is_close_call: false }
    }
}
