//! The main job: from an asset with meshes and a skeleton to a skinned asset.

mod fit;
mod job;
mod options;
mod plan;
mod report;
mod reporter;
mod solver;
mod symmetry;

pub(crate) use fit::misfit;
pub(crate) use job::Study;
pub use options::{BindOptions, Method, Progress, RigidMesh};
pub(crate) use plan::{MOST_INFLUENCES, Plan};
pub use report::{JointReport, MeshReport, MeshStatus, PartReport, Report, SkeletonReport, Stage};
pub(crate) use reporter::stuck_warning;

use crate::asset::{Asset, Geometry, Instance, Layout, Rig, SkinUpdate};
use crate::edit::{self, Fresh};
use crate::error::{Checked, Error, Fault};
use crate::mesh::{Findings, Welded};
use job::Task;
use plan::{Job, Treatment};
use reporter::Reporter;

/// Computes weights for the asset's meshes and patches them in. All else in the asset stays as it is.
///
/// The work runs on the current rayon pool, and its result does not depend on the number of threads.
pub fn bind(mut asset: Asset, options: &BindOptions) -> Result<(Asset, Report), Error> {
    let (layout, warnings) = lay_out(&mut asset, options)?;
    let mut report = bind_layout(&mut asset, &layout, options).map_err(|fault| asset.blame(fault))?;
    report.warnings.extend(warnings);
    apply_edits(&mut asset, options, &mut report).map_err(|fault| asset.blame(fault))?;
    Ok((asset, report))
}

fn apply_edits(asset: &mut Asset, options: &BindOptions, report: &mut Report) -> Checked<()> {
    let others = report.meshes.iter().filter(|mesh| !matches!(mesh.status, MeshStatus::Bound | MeshStatus::Rebound));
    let fresh = Fresh { except: others.map(|mesh| mesh.node).collect(), max_influences: options.max_influences };
    for (number, edit) in (1..).zip(&options.edits) {
        let mut edit = edit.clone();
        edit.locks.extend(options.locks.iter().cloned());
        let numbered = |text: &str| format!("edit {number}: {text}");
        let done = edit::apply(asset, &edit, Some(&fresh))
            .map_err(|fault| Fault { cause: numbered(&fault.cause), ..fault })?;
        report.warnings.extend(done.messages().iter().map(|message| numbered(message)));
    }
    Ok(())
}

/// Reports what [`bind`] would work with and decide, without solving anything.
pub fn inspect(asset: &Asset, options: &BindOptions) -> Result<Report, Error> {
    let mut asset = asset.clone();
    let (layout, warnings) = lay_out(&mut asset, options)?;
    let mut report = inspect_layout(&asset, &layout, options).map_err(|fault| asset.blame(fault))?;
    report.warnings.extend(warnings);
    Ok(report)
}

/// What a bind would decide about some meshes of a rig and, with `solve`, the weights that it would give.
pub(crate) fn study(
    asset: &Asset,
    rig: &Rig,
    instances: Vec<Instance>,
    options: &BindOptions,
    solve: bool,
) -> Checked<Study> {
    let job = Job { rig: 0, treatments: vec![Treatment::default(); instances.len()], instances };
    Task { asset, rig, job: &job, rules: &Default::default(), options, solve }.run()
}

/// Brings in the skeleton of another file if there is one, with warnings about its animations.
fn lay_out(asset: &mut Asset, options: &BindOptions) -> Result<(Layout, Vec<String>), Error> {
    options.begin(Stage::Load);
    let mut warnings = Vec::new();
    let skin = options.skeleton.as_ref().map(|donor| asset.adopt_skeleton(donor, &mut warnings)).transpose()?;
    let layout = Layout::read_onto(asset, skin).map_err(|fault| asset.blame(fault))?;
    Ok((layout, warnings))
}

fn bind_layout(asset: &mut Asset, layout: &Layout, options: &BindOptions) -> Checked<Report> {
    let plan = Plan::new(asset, layout, options)?.with_work(layout)?;
    let mut reporter = Reporter::new(plan.meshes, plan.warnings);
    let mut solved = Vec::new();
    for job in plan.jobs.iter().filter(|job| job.treatments.iter().any(|treatment| *treatment != Treatment::Keep)) {
        let rig = &layout.rigs[job.rig];
        let study = Task { asset, rig, job, rules: &plan.rules[job.rig], options, solve: true }.run()?;
        reporter.note_job(rig, job, &study);
        solved.push((job, study.geometry, study.weights));
    }

    options.begin(Stage::Patch);
    let updates = solved.iter().map(|(job, geometry, weights)| {
        let is_bound = |&i: &usize| job.treatments[i] != Treatment::Keep;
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
    let mut reporter = Reporter::new(plan.meshes, plan.warnings);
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
        let findings = Findings::of(&geometry.mesh, &welded, 0);
        reporter.note_topology(&geometry, &welded, &findings);
    }
    Ok(reporter.finish(asset))
}
