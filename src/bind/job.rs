//! One job from geometry to weights.

use super::plan::Job;
use super::{BindOptions, Stage};
use crate::asset::{Asset, Geometry, Rig};
use crate::error::{Checked, Fault};
use crate::mesh::{Findings, NONE, Shell, Surface, Welded};
use crate::methods::heat;
use crate::skeleton::{Bones, JointRules};
use crate::weights::{Influence, Weights, limit, normalize, prune};

/// Weights below this are dropped, and those below twice this fade.
const PRUNE_BELOW: f32 = 0.025;

/// All that is known before the solve.
pub struct Study {
    pub geometry: Geometry,
    pub welded: Welded,
    pub findings: Findings,
    pub surface: Surface,
    pub bones: Bones,
}

impl Study {
    pub fn new(asset: &Asset, rig: &Rig, job: &Job, rules: &JointRules, options: &BindOptions) -> Checked<Self> {
        options.begin(Stage::Load);
        let geometry = Geometry::read(asset, job.instances.clone())?;
        options.begin(Stage::Weld);
        let welded = Welded::new(&geometry.mesh);
        options.begin(Stage::Surface);
        let shell = Shell::new(&welded.points, &welded.triangles);
        let findings = Findings::new(&geometry.mesh, &welded, &shell.defects, 0);
        let surface = Surface::new(welded.points.clone(), shell);
        options.begin(Stage::Bones);
        let bones = Bones::new(&rig.skeleton, &surface, welded.frame, rules);
        if bones.segments.is_empty() {
            let cause = format!("the joint options leave no joint to move '{}'", job.instances[0].name);
            return Err(Fault::new("", cause, "name fewer joints in --exclude-joint, or more in --joint"));
        }
        Ok(Self { geometry, welded, findings, surface, bones })
    }

    /// A row for each of the geometry's vertices.
    pub fn weights(&self, options: &BindOptions) -> Weights {
        options.begin(Stage::Solve);
        let solved = heat::solve(&self.surface, &self.bones).unwrap();
        options.begin(Stage::Finish);
        let threshold = crate::tune("prune", PRUNE_BELOW.into()) as f32;
        let at_points = Weights::build(self.welded.points.len(), |point, row| {
            let position = &self.welded.points[point];
            if self.welded.island_of[point] != NONE {
                row.extend(solved.row(point));
            } else if let Some(place) = self.surface.closest(position, f64::INFINITY, |_| true) {
                solved.blend_into(row, self.surface.corners_of(&place));
            }
            if row.is_empty() {
                row.push(Influence::whole(self.bones.nearest(position).0));
            }
            prune(row, threshold);
            limit(row, options.max_influences);
            normalize(row, 1.0);
        });
        Weights::build(self.welded.point_of.len(), |vertex, row| {
            row.extend(at_points.row(self.welded.point_of[vertex] as usize))
        })
    }
}
