//! The main job: from an asset with meshes and a skeleton to a skinned asset.

mod fit;
mod job;
mod options;
mod plan;
mod report;
mod reporter;
mod symmetry;

pub use options::{BindOptions, Progress, RigidMesh};
pub use report::{JointReport, MeshReport, MeshStatus, PartReport, Report, SkeletonReport, Stage};

use crate::asset::{Asset, Geometry, Layout, SkinUpdate};
use crate::error::{Checked, Error, Fault};
use crate::mesh::{Findings, Shell, Welded};
use job::Task;
use plan::{Job, Plan, Treatment};
use reporter::Reporter;

/// Computes weights for the asset's meshes and patches them in. All else in the asset stays as it is.
///
/// The work runs on the current rayon pool, and its result does not depend on the number of threads.
pub fn bind(mut asset: Asset, options: &BindOptions) -> Result<(Asset, Report), Error> {
    let layout = lay_out(&mut asset, options)?;
    match bind_layout(&mut asset, &layout, options) {
        Ok(report) => Ok((asset, report)),
        Err(fault) => Err(asset.blame(fault)),
    }
}

/// Reports what [`bind`] would work with and decide, without solving anything.
pub fn inspect(asset: &Asset, options: &BindOptions) -> Result<Report, Error> {
    let mut asset = asset.clone();
    let layout = lay_out(&mut asset, options)?;
    inspect_layout(&asset, &layout, options).map_err(|fault| asset.blame(fault))
}

fn lay_out(asset: &mut Asset, options: &BindOptions) -> Result<Layout, Error> {
    options.begin(Stage::Load);
    let skin = options.skeleton.as_ref().map(|donor| asset.adopt_skeleton(donor)).transpose()?;
    Layout::read_onto(asset, skin).map_err(|fault| asset.blame(fault))
}

fn bind_layout(asset: &mut Asset, layout: &Layout, options: &BindOptions) -> Checked<Report> {
    if layout.instances().next().is_none() {
        return Err(Fault::new(
            "",
            "it has no mesh to bind",
            "give the file with the mesh as the input, and a bare rig as --skeleton",
        ));
    }
    if layout.rigs.is_empty() {
        return Err(Fault::new(
            "",
            "it has no skeleton: no skin, and no tree of empty nodes",
            "export the armature with the mesh, or take one from another file with --skeleton RIG",
        ));
    }
    let plan = Plan::new(asset, layout, options)?;
    if plan.jobs.is_empty() {
        let first = plan
            .meshes
            .values()
            .next()
            .map(|mesh| format!(" ('{}': {})", mesh.name, mesh.reason.as_deref().unwrap_or_default()));
        return Err(Fault::new(
            "",
            format!("no mesh is left to bind{}", first.unwrap_or_default()),
            "name the meshes to bind with --mesh; `autorig inspect` says why each is left out",
        ));
    }
    let mut reporter = Reporter::new(plan.meshes);
    let mut solved = Vec::new();
    for job in plan.jobs.iter().filter(|job| job.treatments.iter().any(|treatment| *treatment != Treatment::Keep)) {
        let rig = &layout.rigs[job.rig];
        let study = Task { asset, rig, job, rules: &plan.rules[job.rig], options, solve: true }.run()?;
        reporter.note_job(rig, job, &study);
        solved.push((job, study.geometry, study.weights));
    }

    options.begin(Stage::Patch);
    let updates = solved.iter().map(|(job, geometry, weights)| {
        let is_bound =
            |&i: &usize| job.treatments[i] != Treatment::Keep && !geometry.mesh.submeshes[i].vertices.is_empty();
        SkinUpdate {
            rig: &layout.rigs[job.rig],
            geometry,
            weights,
            submeshes: (0..job.instances.len()).filter(is_bound).collect(),
        }
    });
    asset.write_skins(layout, &updates.collect::<Vec<_>>(), options.weight_format)?;
    Ok(reporter.finish(asset))
}

fn inspect_layout(asset: &Asset, layout: &Layout, options: &BindOptions) -> Checked<Report> {
    let plan = Plan::new(asset, layout, options)?;
    let mut reporter = Reporter::new(plan.meshes);
    // A skeleton without meshes is still worth showing, and so are meshes without a skeleton.
    let bare: Vec<Job> =
        (0..layout.rigs.len()).filter(|&rig| plan.jobs.iter().all(|job| job.rig != rig)).map(Job::new).collect();
    for job in plan.jobs.iter().chain(&bare) {
        let rig = &layout.rigs[job.rig];
        reporter.note_job(
            rig,
            job,
            &Task { asset, rig, job, rules: &plan.rules[job.rig], options, solve: false }.run()?,
        );
    }
    if layout.rigs.is_empty() {
        let geometry = Geometry::read(asset, layout.unattached.clone())?;
        let welded = Welded::new(&geometry.mesh);
        let findings =
            Findings::new(&geometry.mesh, &welded, &Shell::new(&welded.points, &welded.triangles).defects, 0);
        reporter.note_topology(&geometry, &welded, &findings);
    }
    Ok(reporter.finish(asset))
}
