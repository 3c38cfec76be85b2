//! One job, from geometry to weights.

use super::plan::{Job, Treatment};
use super::solver::{Solution, Solver};
use super::{BindOptions, Stage};
use crate::asset::{Asset, Geometry, Rig};
use crate::error::Checked;
use crate::mesh::{Findings, Proxy, Shell, Surface, Welded};
use crate::methods::heat::Part;
use crate::skeleton::{Bones, JointRules};
use crate::weights::{Influence, Locks, Weights, merge_rows};

/// A job's meshes, and what was decided about them.
pub struct Study {
    pub geometry: Geometry,
    pub welded: Welded,
    pub findings: Findings,
    pub bones: Bones,
    /// For each of the welded mesh's islands.
    pub parts: Vec<Part>,
    /// A row for each of the geometry's vertices, if a solve was asked for.
    pub weights: Weights,
    /// Vertices that the solve did not reach, and that went to the nearest bone.
    pub unsolved_vertices: usize,
    /// Vertices that stay as they were, because all their new joints are locked.
    pub stuck_vertices: usize,
}

pub struct Task<'a> {
    pub asset: &'a Asset,
    pub rig: &'a Rig,
    pub job: &'a Job,
    pub rules: &'a JointRules,
    pub options: &'a BindOptions,
    pub solve: bool,
}

impl Task<'_> {
    pub fn run(&self) -> Checked<Study> {
        self.options.begin(Stage::Load);
        let geometry = Geometry::read(self.asset, self.job.instances.clone())?;
        let is_kept = |submesh: usize| self.job.treatments[submesh] == Treatment::Keep;
        let painted = self
            .job
            .treatments
            .contains(&Treatment::Keep)
            .then(|| self.asset.read_weights(&self.rig.nodes, &geometry, is_kept))
            .transpose()?;
        self.options.begin(Stage::Weld);
        let welded = Welded::new(&geometry.mesh);
        let pinned = painted.map(|painted| welded.first_rows(&painted.weights));

        self.options.begin(Stage::Surface);
        let solve_on = |surface: Surface, proxy: Option<&Proxy>| {
            Solver { task: self, geometry: &geometry, welded: &welded, pinned: pinned.as_ref(), surface, proxy }.run()
        };
        let (findings, solution) = if Proxy::is_worthwhile(&welded) {
            let coarse = || {
                let proxy = Proxy::new(&welded);
                solve_on(Surface::of(&proxy.points, &proxy.triangles), Some(&proxy))
            };
            let (solution, findings) = rayon::join(coarse, || Findings::of(&geometry.mesh, &welded, 0));
            (findings, solution)
        } else {
            let shell = Shell::new(&welded.points, &welded.triangles);
            (
                Findings::new(&geometry.mesh, &welded, &shell.defects, 0),
                solve_on(Surface::new(welded.points.clone(), shell), None),
            )
        };
        let Solution { bones, parts, mut weights, unsolved_vertices } = solution?;
        let mut stuck_vertices = 0;
        if self.solve && self.rules.locked.contains(&true) {
            (weights, stuck_vertices) = self.around_locks(&geometry, &weights)?;
        }
        Ok(Study { geometry, welded, findings, bones, parts, weights, unsolved_vertices, stuck_vertices })
    }

    /// The locked joints' old weights, with the solved ones in what they leave; and how many rows had none to give.
    fn around_locks(&self, geometry: &Geometry, solved: &Weights) -> Checked<(Weights, usize)> {
        let locked = &self.rules.locked;
        let old = self.asset.read_weights(&self.rig.nodes, geometry, |_| true)?.weights;
        let fill = |row: &mut Vec<Influence>, wanted| {
            // Locked joints are never dropped, even if they fill the limit by themselves.
            let held = row.iter().filter(|influence| locked[influence.joint as usize]).count();
            Locks { locked, capacity: self.options.max_influences.max(held + 1) }.fill(row, wanted)
        };
        Ok(merge_rows(&old, &self.rig.skeleton.heirs(locked), |vertex| solved.row(vertex).to_vec(), fill))
    }
}
