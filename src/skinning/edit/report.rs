//! What an edit did.

use serde::Serialize;

use crate::support::warning::{Warning, WarningKind};

/// What an edit did, in numbers of vertices.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct EditReport {
    /// Those in the selection.
    pub selected: usize,
    /// Those whose weights changed.
    pub changed: usize,
    /// Those where locked joints left less room than was asked for.
    pub capped: usize,
    /// Those left as they were, because no joint could take the rest.
    pub stuck: usize,
    /// Anything else worth knowing.
    pub warnings: Vec<Warning>,
    /// Of the stuck ones: those without any weight, and those with a locked joint.
    #[serde(skip)]
    pub(crate) unweighted: usize,
    #[serde(skip)]
    pub(crate) locked_in: usize,
}

impl EditReport {
    pub(crate) fn add(&mut self, other: Self) {
        self.selected += other.selected;
        self.changed += other.changed;
        self.capped += other.capped;
        self.stuck += other.stuck;
        self.unweighted += other.unweighted;
        self.locked_in += other.locked_in;
        self.warnings.extend(other.warnings);
    }

    /// Where the edit could not do all that was asked, and then [`warnings`](Self::warnings).
    pub fn messages(&self) -> Vec<Warning> {
        let why_stuck = match self.stuck {
            all if self.unweighted == all => "left unchanged, for want of any weight; set some, or bind the mesh",
            _ if self.locked_in > 0 => "left unchanged, because no unlocked joint can take the rest",
            _ => {
                "left unchanged, because no other joint can take the rest; move the weight to a named joint, or remove the joint"
            }
        };
        let counts = [(self.capped, "capped, because locked joints hold the rest"), (self.stuck, why_stuck)];
        let message = |(count, what): (usize, &str)| {
            format!("{count} {} {what}", if count == 1 { "vertex was" } else { "vertices were" })
        };
        WarningKind::WeightsDiffer
            .each(counts.into_iter().filter(|entry| entry.0 > 0).map(message))
            .chain(self.warnings.clone())
            .collect()
    }
}
