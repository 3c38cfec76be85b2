//! Things that a user should know of a job that succeeded.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

/// It reads, prints and serializes as its message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about, for a program to act on.
    pub kind: WarningKind,
    /// For a person. It names an option as a [`Setting`](crate::Setting) prints.
    pub message: String,
}

/// What a [`Warning`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// Part of an input was missing, damaged or has no place in the result.
    IncompleteInput,
    /// A fitted skeleton may be wrong.
    DoubtfulFit,
    /// A skeleton does not seem to suit its mesh, or lacks joints that the job needs.
    DoubtfulSkeleton,
    /// Some vertices follow their nearest bone, because no surface could be solved there.
    UnsolvedVertices,
    /// Some weights are not what was asked for, because of locks, limits or their sums.
    WeightsDiffer,
    /// Something that the character had is removed, replaced, or no longer follows its skeleton.
    Replaced,
    /// Something that the character had stays, so that its new namesake is left out or renamed.
    NameTaken,
    /// A part of the job had nothing to act on.
    NothingToDo,
    /// A limb cannot reach its goal.
    OutOfReach,
}

impl WarningKind {
    pub(crate) fn saying(self, message: impl Into<String>) -> Warning {
        Warning { kind: self, message: message.into() }
    }

    /// `what`, followed by the names; nothing if there are none.
    pub(crate) fn listing(self, what: &str, names: &[String]) -> Option<Warning> {
        (!names.is_empty()).then(|| self.saying(format!("{what}: '{}'", names.join("', '"))))
    }

    /// Gives each of the messages this kind.
    pub(crate) fn each(self, messages: impl IntoIterator<Item = String>) -> impl Iterator<Item = Warning> {
        messages.into_iter().map(move |message| self.saying(message))
    }
}

impl Warning {
    /// The same, about one of several files or steps.
    pub(crate) fn within(&self, context: impl fmt::Display) -> Self {
        self.kind.saying(format!("{context}: {self}"))
    }
}

impl Deref for Warning {
    type Target = str;

    fn deref(&self) -> &str {
        &self.message
    }
}

impl Borrow<str> for Warning {
    fn borrow(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl serde::Serialize for Warning {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.message)
    }
}
