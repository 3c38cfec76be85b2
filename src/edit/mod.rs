//! Repeatable corrections to existing weights.

mod exchange;
mod mirror;
mod operations;
mod selection;
mod table;

use std::ops::RangeInclusive;

pub use exchange::{TableFormat, export_weights, import_weights};
use serde::Serialize;

use crate::asset::{Asset, Geometry, Instance, Layout, Rig, SkinUpdate};
use crate::character::no_weights;
use crate::error::{Checked, Error, Fault};
use crate::mesh::Welded;
use crate::patterns::Named;
use crate::weights::{Outcome, Weights, distance};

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

/// Applies an edit. Weights that it does not touch keep their exact values, and meshes keep their format.
pub fn edit_weights(mut asset: Asset, edit: &Edit) -> Result<(Asset, EditReport), Error> {
    match apply(&mut asset, edit) {
        Ok(report) => Ok((asset, report)),
        Err(fault) => Err(asset.blame(fault)),
    }
}

fn apply(asset: &mut Asset, edit: &Edit) -> Checked<EditReport> {
    let layout = Layout::read(asset)?;
    let mut boards = Board::read_all(asset, &layout, |instance| asset.has_weights(instance), &edit.locks)?;
    if boards.is_empty() {
        return Err(no_weights());
    }
    let strengths = selection::strengths(&boards, &edit.selection)?;
    let mut report = EditReport::default();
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
        return Err(missing_joint.unwrap_or_else(|| {
            Fault::new(
                "",
                "the selection holds no vertex",
                "check the sphere against the positions that `autorig inspect --format json` gives",
            )
        }));
    }
    Board::write_all(asset, &layout, &boards)?;
    Ok(report)
}

/// One rig's meshes and weights, while they are being changed.
struct Board<'a> {
    rig: &'a Rig,
    geometry: Geometry,
    welded: Welded,
    weights: Weights,
    /// Vertices whose stored weights are not all usable.
    invalid: Vec<u32>,
    /// For each joint.
    locked: Vec<bool>,
    /// For each submesh: how many joints its attributes hold, so that an edit adds none.
    capacities: Vec<usize>,
    /// For each submesh.
    changed: Vec<bool>,
}

impl<'a> Board<'a> {
    fn read_all(
        asset: &Asset,
        layout: &'a Layout,
        wanted: impl Fn(&Instance) -> bool,
        locks: &[String],
    ) -> Checked<Vec<Self>> {
        let joints = layout.rigs.iter().flat_map(|rig| &rig.skeleton.joints);
        let mut locked =
            Named::new("joint", joints.map(|joint| vec![joint.name.as_str()])).select("--lock", locks)?.into_iter();
        let mut boards = Vec::new();
        for rig in &layout.rigs {
            let locked = locked.by_ref().take(rig.nodes.len()).collect();
            let geometry =
                Geometry::read(asset, rig.instances.iter().filter(|instance| wanted(instance)).cloned().collect())?;
            let stored = asset.read_weights(&rig.nodes, &geometry, |_| true)?;
            let capacities = geometry
                .mesh
                .submeshes
                .iter()
                .map(|submesh| stored.weights.widest(submesh.vertices.clone()).next_multiple_of(4).max(4))
                .collect();
            let (welded, changed) = (Welded::new(&geometry.mesh), vec![false; geometry.instances.len()]);
            if !geometry.instances.is_empty() {
                boards.push(Self {
                    rig,
                    geometry,
                    welded,
                    weights: stored.weights,
                    invalid: stored.invalid,
                    locked,
                    capacities,
                    changed,
                });
            }
        }
        Ok(boards)
    }

    fn locks(&self, vertex: usize) -> crate::weights::Locks<'_> {
        crate::weights::Locks { locked: &self.locked, capacity: self.capacities[self.geometry.mesh.submesh_of(vertex)] }
    }

    /// `outcomes` has one for each vertex that the edit reached.
    fn accept(&mut self, weights: Weights, outcomes: &[Option<Outcome>], report: &mut EditReport) {
        for (vertex, outcome) in outcomes.iter().enumerate().filter_map(|(vertex, outcome)| Some((vertex, (*outcome)?)))
        {
            let (old, new) = (self.weights.row(vertex), weights.row(vertex));
            if old.len() != new.len()
                || distance(old, new) > 0.0
                || self.invalid.binary_search(&(vertex as u32)).is_ok()
            {
                report.changed += 1;
                self.changed[self.geometry.mesh.submesh_of(vertex)] = true;
            }
            report.capped += usize::from(outcome == Outcome::Capped);
            report.stuck += usize::from(outcome == Outcome::Stuck);
        }
        self.weights = weights;
    }

    fn write_all(asset: &mut Asset, layout: &Layout, boards: &[Self]) -> Checked<()> {
        let update = |board: &'_ Self| (0..board.changed.len()).filter(|&submesh| board.changed[submesh]).collect();
        let updates: Vec<SkinUpdate> = boards
            .iter()
            .map(|board| SkinUpdate {
                rig: board.rig,
                geometry: &board.geometry,
                weights: &board.weights,
                submeshes: update(board),
            })
            .collect();
        asset.write_skins(layout, &updates, None)
    }
}
