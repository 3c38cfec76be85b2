//! The main job: from an asset with meshes and a skeleton to a skinned asset.

use super::holds::Holds;
use super::options::BindOptions;
use super::plan::{Job, Plan};
use super::report::Report;
use super::reporter::Reporter;
use crate::editing::weights::{SkinUpdate, set_weights};
use crate::model::{Character, gather_geometry};
use crate::model::{CharacterView, Clip, Findings, Layout, NodeId, Welded};
use crate::ops::adopt::{adopt_skeleton, retire_skeletons};
use crate::ops::asset::Asset;
use crate::ops::correct::run::put_back_corrections;
use crate::ops::correct::undo::take_off_corrections;
use crate::ops::load;
use crate::ops::retouch::Retouch;
use crate::skinning::request::{Request, Stage, Treatment};
use crate::skinning::study::{Study, study};
use crate::support::error::{Checked, Error};
use crate::support::warning::Warning;

/// More clips than this take longer to decode than the mesh, and seldom show more.
const MOST_CLIPS: usize = 4;

/// Computes weights for the asset's meshes. Corrections are made again for the new weights, and all else stays as it is.
///
/// The work runs on the current rayon pool, and its result does not depend on the number of threads.
///
/// ```
/// let mut options = autorig::BindOptions::default();
/// options.exclude_meshes = vec!["Tunic".to_owned()];
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (_, report) = autorig::bind(asset, &options)?;
/// let tunic = report.meshes.iter().find(|mesh| mesh.name == "Tunic").unwrap();
/// assert_eq!(tunic.status, autorig::MeshStatus::Skipped);
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn bind(asset: Asset, options: &BindOptions) -> Result<(Asset, Report), Error> {
    let (asset, mut report) = asset.change(|character| bind_character(character, options))?;
    report.warnings.extend(asset.losses());
    Ok((asset, report))
}

pub fn bind_character(character: &mut Character, options: &BindOptions) -> Checked<Report> {
    bind_with_holds(character, options, &Holds::default())
}

pub fn bind_with_holds(character: &mut Character, options: &BindOptions, holds: &Holds) -> Checked<Report> {
    let corrections = take_off_corrections(character)?;
    let before = options.skeleton.as_ref().map(|_| load::layout(character)).transpose()?;
    let (layout, warnings) = lay_out(character, options)?;
    let mut report = bind_layout(character, &layout, options, holds)?;
    report.warnings.extend(warnings);
    let replaced = before.filter(|_| layout.instances().any(|instance| instance.leaves_skin));
    if let Some(before) = &replaced {
        let renumbered = retire_skeletons(character, before, &layout, &mut report.warnings);
        for joint in report.skeletons.iter_mut().flat_map(|skeleton| &mut skeleton.joints) {
            joint.node = renumbered.get(&NodeId::new(joint.node)).map_or(joint.node, |node| node.index());
        }
    }
    report.warnings.extend(Retouch::after_bind(options, &report).apply(character, &options.edits, 1)?);
    if let Some(corrections) = corrections {
        put_back_corrections(character, corrections, replaced.is_some(), &mut report.warnings)?;
    }
    Ok(report)
}

/// Reports what [`bind`] would work with and decide, without solving anything.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let report = autorig::inspect(&asset, &Default::default())?;
/// assert!(report.skeletons[0].joints.iter().any(|joint| joint.name == "head" && joint.deforms));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn inspect(asset: &Asset, options: &BindOptions) -> Result<Report, Error> {
    let study = |character: &mut Character| {
        let (layout, warnings) = lay_out(character, options)?;
        Ok((inspect_layout(character, &layout, options)?, warnings))
    };
    let (mut report, warnings) = asset.clone().change(study)?.1;
    report.warnings.extend(warnings.into_iter().chain(asset.losses()));
    Ok(report)
}

/// Brings in the skeleton of another file if there is one, with warnings about its animations.
fn lay_out(character: &mut Character, options: &BindOptions) -> Checked<(Layout, Vec<Warning>)> {
    options.begin(Stage::Load);
    let mut warnings = Vec::new();
    let layout = match &options.skeleton {
        Some(donor) => adopt_skeleton(character, donor, &mut warnings)?,
        None => load::layout(character)?,
    };
    Ok((layout, warnings))
}

/// Reads a job's meshes and studies them.
fn run_job(character: &Character, layout: &Layout, job: &Job, request: &Request) -> Checked<(CharacterView, Study)> {
    request.begin(Stage::Load);
    let needs_weights = |submesh: usize| request.joints.keep_to_weighted || request.needs_weights_of(submesh);
    let mut view = load::view(character, layout, &layout.rigs[job.rig], job.instances.clone(), needs_weights)?;
    view.clips = some_clips(character);
    let study = study(&view, request)?;
    Ok((view, study))
}

/// A few clips from all over the file. They are only evidence, so one that cannot be read is passed over.
fn some_clips(character: &Character) -> Vec<Clip> {
    let count = character.animations.len();
    (0..count).step_by(count.div_ceil(MOST_CLIPS).max(1)).filter_map(|place| character.clip(place).ok()).collect()
}

fn request<'a>(plan: &'a Plan, job: &'a Job, options: &'a BindOptions, solve: bool) -> Request<'a> {
    Request {
        method: options.method,
        falloff: options.falloff,
        max_influences: options.max_influences,
        joints: &plan.rules[job.rig],
        treatments: &job.treatments,
        progress: options.progress.as_ref(),
        solve,
    }
}

fn bind_layout(character: &mut Character, layout: &Layout, options: &BindOptions, holds: &Holds) -> Checked<Report> {
    let plan = Plan::new(layout, options)?;
    plan.targets.require_work()?;
    let mut reporter = Reporter::new(&plan);
    let mut solved = Vec::new();
    for job in plan.jobs.iter().filter(|job| job.treatments.iter().any(|treatment| *treatment != Treatment::Keep)) {
        let (view, study) = run_job(character, layout, job, &request(&plan, job, options, true))?;
        reporter.note_job(job.rig, &view, &study);
        let weights = holds.apply(job, &view, study.weights, options.max_influences);
        solved.push((job, view.geometry, weights));
    }

    options.begin(Stage::Patch);
    let updates = solved.iter().map(|(job, geometry, weights)| {
        let is_bound = |&i: &usize| job.treatments[i] != Treatment::Keep;
        let submeshes = (0..job.instances.len()).filter(is_bound).collect();
        SkinUpdate { rig: &layout.rigs[job.rig], geometry, weights, submeshes }
    });
    set_weights(character, layout, &updates.collect::<Vec<_>>(), options.weight_format)?;
    Ok(reporter.finish())
}

fn inspect_layout(character: &Character, layout: &Layout, options: &BindOptions) -> Checked<Report> {
    let plan = Plan::new(layout, options)?;
    let mut reporter = Reporter::new(&plan);
    // A skeleton without meshes is still worth showing, and so are meshes without a skeleton.
    let bare = (0..layout.rigs.len()).filter(|&rig| plan.jobs.iter().all(|job| job.rig != rig));
    let bare: Vec<Job> = bare.map(|rig| Job { rig, instances: Vec::new(), treatments: Vec::new() }).collect();
    for job in plan.jobs.iter().chain(&bare) {
        let (view, study) = run_job(character, layout, job, &request(&plan, job, options, false))?;
        reporter.note_job(job.rig, &view, &study);
    }
    if layout.rigs.is_empty() {
        let geometry = gather_geometry(character, layout.unattached.clone())?;
        let welded = Welded::new(&geometry.mesh);
        reporter.note_topology(&geometry, &welded, &Findings::of(&geometry.mesh, &welded, 0));
    }
    Ok(reporter.finish())
}
