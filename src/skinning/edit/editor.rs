//! The meshes and weights that an edit works on.

use std::collections::HashSet;

use super::report::EditReport;
use crate::model::MaterialUse;
use crate::model::{
    CharacterView, Influence, JointId, Locks, NodeId, Outcome, WeightFormat, Weights, Welded, distance, total,
    weight_of,
};
use crate::support::warning::WarningKind;

/// What a bind has just solved. Its edits touch nothing else, or they would pile up with each run.
pub struct Fresh {
    /// The nodes of the other meshes. A bound mesh may have moved to a new node.
    pub except: HashSet<NodeId>,
    pub max_influences: usize,
}

/// The new weights, and an outcome for each selected vertex.
pub type Edited = (Weights, Vec<Option<Outcome>>);

/// One rig's meshes and weights, while they are being changed.
pub struct Editor {
    /// The rig's place in the layout.
    pub rig: usize,
    pub character: CharacterView,
    pub welded: Welded,
    /// For each joint.
    pub locked: Vec<bool>,
    /// For each submesh: how many joints its attributes hold, so that an edit adds none.
    pub capacities: Vec<usize>,
    /// For each submesh.
    pub formats: Vec<WeightFormat>,
    /// For each submesh.
    pub changed: Vec<bool>,
    /// Empty unless the selection names materials.
    pub materials: Vec<MaterialUse>,
}

impl Editor {
    pub fn new(rig: usize, character: CharacterView, locked: Vec<bool>) -> Self {
        let headers = || character.geometry.instances.iter().map(|instance| &character.scene.meshes[instance.mesh]);
        Self {
            rig,
            welded: Welded::keeping_apart(&character.geometry.mesh, Some(&character.weights), |_| true),
            locked,
            capacities: headers().map(|header| header.influence_room).collect(),
            formats: headers().map(|header| header.weight_format.unwrap_or(WeightFormat::F32)).collect(),
            changed: vec![false; character.geometry.instances.len()],
            materials: Vec::new(),
            character,
        }
    }

    pub fn locks(&self, vertex: usize) -> Locks<'_> {
        Locks { locked: &self.locked, capacity: self.capacities[self.character.geometry.mesh.submesh_of(vertex)] }
    }

    /// The most joints that a vertex follows now, unless every one is rigid and so shows no limit.
    pub fn influence_limit(&self) -> Option<usize> {
        Some(self.character.weights.widest(0..self.character.weights.len())).filter(|&widest| widest > 1)
    }

    /// Takes the meshes that are not fresh, and the seams that they share, out of a selection.
    pub fn confine(&self, fresh: &Fresh, strengths: &mut [f64]) {
        let mut is_frozen = vec![false; self.welded.points.len()];
        for (instance, submesh) in self.character.geometry.instances.iter().zip(&self.character.geometry.mesh.submeshes)
        {
            if fresh.except.contains(&instance.node) {
                for &point in &self.welded.point_of[submesh.vertices.clone()] {
                    is_frozen[point as usize] = true;
                }
            }
        }
        for (strength, &point) in strengths.iter_mut().zip(&self.welded.point_of) {
            *strength = if is_frozen[point as usize] { 0.0 } else { *strength };
        }
    }

    /// `outcomes` has one for each vertex that the edit reached.
    pub fn accept(&mut self, weights: Weights, outcomes: &[Option<Outcome>], report: &mut EditReport) {
        for (vertex, outcome) in outcomes.iter().enumerate().filter_map(|(vertex, outcome)| Some((vertex, (*outcome)?)))
        {
            let (old, new, submesh) = (
                self.character.weights.row(vertex),
                weights.row(vertex),
                self.character.geometry.mesh.submesh_of(vertex),
            );
            // A change of under half a step is lost in an integer format.
            let least = self.formats[submesh].steps().map_or(0.0, |steps| 0.5 / steps as f32);
            let moves = |joint: JointId| (weight_of(old, joint) - weight_of(new, joint)).abs() > least;
            let has_moved = old.iter().chain(new).any(|influence| moves(influence.joint))
                || (total(old) - total(new)).abs() > f64::from(least.max(1e-6));
            // What was invalid is dropped on writing, which is no repair if nothing is left.
            let is_repaired = !self.character.has_valid_weights(vertex) && outcome != Outcome::Stuck;
            if has_moved || is_repaired {
                report.changed += 1;
                self.changed[submesh] = true;
            }
            if outcome == Outcome::Stuck {
                report.stuck += 1;
                report.unweighted += usize::from(old.is_empty());
                report.locked_in += usize::from(old.iter().any(|influence| self.locked[influence.joint]));
            }
            report.capped += usize::from(outcome == Outcome::Capped);
        }
        let unpaired = outcomes.iter().filter(|&&outcome| outcome == Some(Outcome::Unpaired)).count();
        report.warnings.extend((unpaired > 0).then(|| {
            WarningKind::WeightsDiffer.saying(format!("joints without a counterpart have weight on {unpaired} of the vertices or their images, which stay as they were"))
        }));
        self.character.weights = weights;
    }
}

/// Has `change` edit a copy of each row. One that moves by no more than rounding stays exactly as it was.
pub fn each_row(editor: &Editor, change: impl Fn(usize, &mut Vec<Influence>) -> Option<Outcome>) -> Edited {
    let (mut weights, mut row) = (Weights::default(), Vec::new());
    let outcomes = (0..editor.character.weights.len()).map(|vertex| {
        let old = editor.character.weights.row(vertex);
        old.clone_into(&mut row);
        let outcome = change(vertex, &mut row);
        let is_same = row == old || row.len() == old.len() && distance(old, &row) < 1e-7;
        weights.push_row(if is_same { old } else { &row });
        outcome
    });
    let outcomes = outcomes.collect();
    (weights, outcomes)
}
