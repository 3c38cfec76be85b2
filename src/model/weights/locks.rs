//! Changing a row while its locked joints keep their exact weights and the row still sums to one.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::limit::{limit, normalize};
use super::rows::{Influence, Weights, add_scaled, total, weight_of};
use crate::model::ids::JointId;
use crate::support::warning::{Warning, WarningKind};

/// Less than this is rounding, not weight.
const NOTHING: f64 = 1e-7;

#[derive(Clone, Copy)]
pub struct Locks<'a> {
    /// For each joint.
    pub locked: &'a [bool],
    /// The most joints that a row may have.
    pub capacity: usize,
}

/// How an edit of one row went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Locked joints left less room than was asked for.
    Capped,
    /// No unlocked joint could take the rest, so the row is as it was.
    Stuck,
    /// A mirror met a joint that has no counterpart, so the row is as it was.
    Unpaired,
}

/// Has `place` put each vertex's `wanted` row into its `old` one, and counts the rows that got stuck. A vertex
/// without weights must get some, so there each locked joint's share goes to its substitute.
pub fn merge_rows(
    old: &Weights,
    substitutes: &[JointId],
    wanted: impl Fn(usize) -> Vec<Influence> + Sync,
    place: impl Fn(&mut Vec<Influence>, Vec<Influence>) -> Outcome + Sync,
) -> (Weights, usize) {
    let stuck = AtomicUsize::new(0);
    let weights = old.map(|vertex, row| {
        let wanted = if row.is_empty() { pass_on(&wanted(vertex), substitutes) } else { wanted(vertex) };
        stuck.fetch_add(usize::from(place(row, wanted) == Outcome::Stuck), Ordering::Relaxed);
    });
    (weights, stuck.into_inner())
}

fn pass_on(wanted: &[Influence], substitutes: &[JointId]) -> Vec<Influence> {
    let mut row = Vec::new();
    for &influence in wanted {
        add_scaled(&mut row, &[Influence { joint: substitutes[influence.joint], ..influence }], 1.0);
    }
    row
}

impl Locks<'_> {
    pub fn is_locked(&self, influence: &Influence) -> bool {
        self.locked[influence.joint]
    }

    /// Keeps the row's locked joints, and fills what they leave with the unlocked ones of `wanted`, in
    /// proportion. Joints that do not fit fade out, so smooth weights stay smooth.
    pub fn fill(&self, row: &mut Vec<Influence>, wanted: Vec<Influence>) -> Outcome {
        self.fill_around(row, self.held(row), wanted, 1.0)
    }

    /// The same, but the joints that fit keep their proportions.
    pub fn copy(&self, row: &mut Vec<Influence>, wanted: Vec<Influence>) -> Outcome {
        self.fill_around(row, self.held(row), wanted, 0.0)
    }

    fn held(&self, row: &[Influence]) -> Vec<Influence> {
        row.iter().copied().filter(|influence| self.is_locked(influence)).collect()
    }

    fn fill_around(
        &self,
        row: &mut Vec<Influence>,
        mut fixed: Vec<Influence>,
        mut wanted: Vec<Influence>,
        fade: f32,
    ) -> Outcome {
        let room = 1.0 - total(&fixed);
        if room > NOTHING {
            wanted.retain(|influence| influence.weight > 0.0 && !self.is_locked(influence));
            limit(&mut wanted, self.capacity.saturating_sub(fixed.len()), fade);
            if wanted.is_empty() {
                return Outcome::Stuck;
            }
            normalize(&mut wanted, room);
            fixed.extend(wanted);
        }
        if fixed.len() > self.capacity {
            return Outcome::Stuck;
        }
        *row = fixed;
        Outcome::Done
    }

    /// Auto-normalize, as in Blender's weight painting: the joint gets `value`, and the other unlocked
    /// joints give or take the difference in proportion.
    pub fn set(&self, row: &mut Vec<Influence>, joint: JointId, value: f64) -> Outcome {
        let mut fixed = self.held(row);
        let room = (1.0 - total(&fixed)).max(0.0);
        let weight = if value.min(room) > NOTHING { value.min(room) as f32 } else { 0.0 };
        let reached = if value.min(1.0) > room + 10.0 * NOTHING { Outcome::Capped } else { Outcome::Done };
        if weight == weight_of(row, joint) {
            return reached;
        }
        let others = row.iter().copied().filter(|influence| influence.joint != joint).collect();
        fixed.extend((weight > 0.0).then_some(Influence { joint, weight }));
        match self.fill_around(row, fixed, others, 0.0) {
            Outcome::Stuck => Outcome::Stuck,
            _ => reached,
        }
    }
}

pub fn stuck_warning(vertices: usize) -> Option<Warning> {
    (vertices > 0).then(|| {
        WarningKind::WeightsDiffer.saying(format!(
            "no unlocked joint can take the rest on {vertices} of the vertices, which stay as they were"
        ))
    })
}
