//! Repeatable corrections to existing weights.

mod board;
mod exchange;
mod mirror;
mod operations;
mod selection;
mod table;

use std::collections::HashSet;
use std::ops::RangeInclusive;

pub use exchange::{TableFormat, export_weights, import_weights};
use serde::Serialize;

use crate::asset::{Asset, Layout};
use crate::character::no_weights;
use crate::error::{Checked, Error};
use board::Board;

/// What to do to the selected vertices.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Operation {
    /// Gives the named joint this weight. The other joints give or take the difference in proportion.
    Set(String, f64),
    /// Adds to the named joint's weight in the same way; a negative amount subtracts.
    Add(String, f64),
    /// Makes the weights sum to one, and drops invalid ones.
    Normalize,
    /// Keeps at most this many joints.
    Limit(usize),
    /// Drops weights below this.
    Prune(f64),
    /// Blends each vertex with its neighbours, this many times.
    Smooth(usize),
    /// Copies weights across the plane of symmetry, from this side to the other.
    Mirror(Side),
}

/// A side of the character, as the character sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Where its joints are named left; otherwise +X.
    Left,
    /// The other one.
    Right,
}

/// Which vertices an edit applies to: those that meet every condition, and their seam twins. The
/// default is all.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Patterns of node or mesh names.
    pub meshes: Vec<String>,
    /// Vertex numbers in one mesh, counted through its primitives in order.
    pub vertices: Vec<RangeInclusive<usize>>,
    /// An island of one mesh, as [`inspect`](crate::inspect) numbers them.
    pub island: Option<usize>,
    /// A centre in the world's bind pose, and a radius. The effect is whole out to half the radius, and
    /// fades from there.
    pub sphere: Option<([f64; 3], f64)>,
}

/// One correction.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Edit {
    /// What to do.
    pub operation: Operation,
    /// Where to do it.
    pub selection: Selection,
    /// Patterns of the joints whose weights must not change.
    pub locks: Vec<String>,
}

impl Edit {
    /// An edit of every vertex, with no joint locked.
    pub fn new(operation: Operation) -> Self {
        Self { operation, selection: Selection::default(), locks: Vec::new() }
    }
}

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
    /// Those left as they were, because no unlocked joint could take the rest.
    pub stuck: usize,
    /// Anything else worth knowing.
    pub warnings: Vec<String>,
}

impl EditReport {
    /// Where the edit could not do all that was asked, and then [`warnings`](Self::warnings).
    pub fn messages(&self) -> Vec<String> {
        let counts = [
            (self.capped, "capped, because locked joints hold the rest"),
            (self.stuck, "left unchanged, because no unlocked joint can take the rest"),
        ];
        let message = |(count, what): (usize, &str)| {
            format!("{count} {} {what}", if count == 1 { "vertex was" } else { "vertices were" })
        };
        counts.into_iter().filter(|entry| entry.0 > 0).map(message).chain(self.warnings.clone()).collect()
    }
}

/// Applies an edit. Weights that it does not touch keep their exact values, and meshes keep their format.
pub fn edit_weights(mut asset: Asset, edit: &Edit) -> Result<(Asset, EditReport), Error> {
    match apply(&mut asset, edit, None) {
        Ok(report) => Ok((asset, report)),
        Err(fault) => Err(asset.blame(fault)),
    }
}

/// What a bind has just solved. Its edits touch nothing else, or they would pile up with each run.
pub(crate) struct Fresh {
    /// The nodes of the other meshes. A bound mesh may have moved to a new node.
    pub except: HashSet<usize>,
    pub max_influences: usize,
}

pub(crate) fn apply(asset: &mut Asset, edit: &Edit, fresh: Option<&Fresh>) -> Checked<EditReport> {
    let layout = Layout::read(asset)?;
    let mut boards = Board::read_all(asset, &layout, |instance| asset.has_weights(instance), &edit.locks)?;
    if boards.is_empty() {
        return Err(no_weights());
    }
    let mut strengths = selection::strengths(&boards, &edit.selection)?;
    let mut report = EditReport::default();
    let selects_any = |strengths: &[Vec<f64>]| strengths.iter().flatten().any(|&strength| strength > 0.0);
    if let Some(fresh) = fresh.filter(|_| selects_any(&strengths)) {
        boards.iter_mut().zip(&mut strengths).for_each(|(board, strengths)| board.confine(fresh, strengths));
        if !selects_any(&strengths) {
            report.warnings.push("it selects only meshes that were not bound, and was skipped".to_owned());
            return Ok(report);
        }
    }
    let mut missing_joint = None;
    for (board, strengths) in
        boards.iter_mut().zip(&strengths).filter(|(_, strengths)| strengths.iter().any(|&strength| strength > 0.0))
    {
        // In a file with several skeletons, a joint's name picks one of them.
        if let Operation::Set(name, _) | Operation::Add(name, _) = &edit.operation
            && let Err(fault) = board.rig.skeleton.named().matching("--joint", name)
        {
            missing_joint = Some(fault);
            continue;
        }
        let (weights, outcomes) = operations::run(board, &edit.operation, strengths)?;
        report.selected += strengths.iter().filter(|&&strength| strength > 0.0).count();
        board.accept(weights, &outcomes, &mut report);
    }
    if report.selected == 0 {
        return Err(missing_joint.unwrap_or_else(selection::nothing_selected));
    }
    Board::write_all(asset, &layout, &boards)?;
    Ok(report)
}
