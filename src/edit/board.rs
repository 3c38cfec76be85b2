//! The meshes and weights that an edit works on.

use super::{EditReport, Fresh};
use crate::asset::{Asset, Geometry, Instance, Layout, Rig, SkinUpdate, WeightFormat};
use crate::error::Checked;
use crate::mesh::Welded;
use crate::patterns::Named;
use crate::weights::{Outcome, Weights, total, weight_of};

/// One rig's meshes and weights, while they are being changed.
pub struct Board<'a> {
    pub rig: &'a Rig,
    pub geometry: Geometry,
    pub welded: Welded,
    pub weights: Weights,
    /// Vertices whose stored weights are not all usable.
    pub invalid: Vec<u32>,
    /// For each joint.
    pub locked: Vec<bool>,
    /// For each submesh: how many joints its attributes hold, so that an edit adds none.
    pub capacities: Vec<usize>,
    /// For each submesh.
    pub formats: Vec<WeightFormat>,
    /// For each submesh.
    pub changed: Vec<bool>,
}

impl<'a> Board<'a> {
    pub fn read_all(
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
            let meshes = || geometry.instances.iter().map(|instance| instance.mesh);
            let capacities = meshes().map(|mesh| asset.influence_room(mesh)).collect();
            let formats = meshes().map(|mesh| asset.weight_format(mesh)).collect();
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
                    formats,
                    changed,
                });
            }
        }
        Ok(boards)
    }

    pub fn locks(&self, vertex: usize) -> crate::weights::Locks<'_> {
        crate::weights::Locks { locked: &self.locked, capacity: self.capacities[self.geometry.mesh.submesh_of(vertex)] }
    }

    /// Takes the meshes that are not fresh, and the seams that they share, out of a selection.
    pub fn confine(&mut self, fresh: &Fresh, strengths: &mut [f64]) {
        let mut is_frozen = vec![false; self.welded.points.len()];
        for (instance, submesh) in self.geometry.instances.iter().zip(&self.geometry.mesh.submeshes) {
            if fresh.except.contains(&instance.node) {
                for &point in &self.welded.point_of[submesh.vertices.clone()] {
                    is_frozen[point as usize] = true;
                }
            }
        }
        for (strength, &point) in strengths.iter_mut().zip(&self.welded.point_of) {
            *strength = if is_frozen[point as usize] { 0.0 } else { *strength };
        }
        self.capacities.fill(fresh.max_influences);
    }

    /// `outcomes` has one for each vertex that the edit reached.
    pub fn accept(&mut self, weights: Weights, outcomes: &[Option<Outcome>], report: &mut EditReport) {
        for (vertex, outcome) in outcomes.iter().enumerate().filter_map(|(vertex, outcome)| Some((vertex, (*outcome)?)))
        {
            let (old, new, submesh) =
                (self.weights.row(vertex), weights.row(vertex), self.geometry.mesh.submesh_of(vertex));
            // A change of under half a step is lost in an integer format.
            let least = self.formats[submesh].steps().map_or(0.0, |steps| 0.5 / steps as f32);
            let moves = |joint: u32| (weight_of(old, joint) - weight_of(new, joint)).abs() > least;
            if old.iter().chain(new).any(|influence| moves(influence.joint))
                || (total(old) - total(new)).abs() > f64::from(least.max(1e-6))
                || self.invalid.binary_search(&(vertex as u32)).is_ok()
            {
                report.changed += 1;
                self.changed[submesh] = true;
            }
            report.capped += usize::from(outcome == Outcome::Capped);
            report.stuck += usize::from(outcome == Outcome::Stuck);
        }
        let unpaired = outcomes.iter().filter(|&&outcome| outcome == Some(Outcome::Unpaired)).count();
        report.warnings.extend((unpaired > 0).then(|| {
            format!("joints without a counterpart have weight on {unpaired} of the vertices or their images, which stay as they were")
        }));
        self.weights = weights;
    }

    pub fn write_all(asset: &mut Asset, layout: &Layout, boards: &[Self]) -> Checked<()> {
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
