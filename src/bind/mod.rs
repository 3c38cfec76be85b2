//! The main job: from an asset with meshes and a skeleton to a skinned asset.

mod fit;
mod job;
mod options;
mod plan;
mod report;

pub use options::{BindOptions, Progress};
pub use report::{JointReport, MeshReport, MeshStatus, Report, SkeletonReport, Stage};

use crate::asset::{Asset, Layout, Rig, SkinUpdate};
use crate::error::{Checked, Error, Fault};
use crate::geometry::to_f32;
use crate::mesh::NONE;
use job::Study;
use plan::{Job, Plan};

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
    let mut plan = Plan::new(asset, layout, options)?;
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
    let mut reporter = Reporter::default();
    let mut solved = Vec::new();
    for job in plan.jobs.iter().filter(|job| job.kept.contains(&false)) {
        let rig = &layout.rigs[job.rig];
        let study = Study::new(asset, rig, job, &plan.rules[job.rig], options)?;
        reporter.note(&mut plan.meshes, rig, job, &study);
        let weights = study.weights(options);
        solved.push((job, study.geometry, weights));
    }

    options.begin(Stage::Patch);
    let updates = solved.iter().map(|(job, geometry, weights)| {
        let submeshes =
            (0..job.kept.len()).filter(|&i| !job.kept[i] && !geometry.mesh.submeshes[i].vertices.is_empty()).collect();
        SkinUpdate { rig: &layout.rigs[job.rig], geometry, weights, submeshes }
    });
    asset.write_skins(layout, &updates.collect::<Vec<_>>(), options.weight_format)?;
    Ok(reporter.finish(asset, plan))
}

fn inspect_layout(asset: &Asset, layout: &Layout, options: &BindOptions) -> Checked<Report> {
    let mut plan = Plan::new(asset, layout, options)?;
    let mut reporter = Reporter::default();
    // A skeleton without meshes is still worth showing.
    let bare = (0..layout.rigs.len()).filter(|&rig| plan.jobs.iter().all(|job| job.rig != rig));
    let bare: Vec<Job> = bare.map(|rig| Job { rig, instances: Vec::new(), kept: Vec::new() }).collect();
    for job in plan.jobs.iter().chain(&bare) {
        let rig = &layout.rigs[job.rig];
        reporter.note(&mut plan.meshes, rig, job, &Study::new(asset, rig, job, &plan.rules[job.rig], options)?);
    }
    for instance in layout.unattached.iter().filter(|_| layout.rigs.is_empty()) {
        let geometry = crate::asset::Geometry::read(asset, vec![instance.clone()])?;
        let welded = crate::mesh::Welded::new(&geometry.mesh);
        let findings = crate::mesh::Findings::new(
            &geometry.mesh,
            &welded,
            &crate::mesh::Shell::new(&welded.points, &welded.triangles).defects,
            0,
        );
        plan.meshes.entry(instance.node).and_modify(|mesh| describe(mesh, &geometry, &welded, &findings, 0));
    }
    Ok(reporter.finish(asset, plan))
}

fn describe(
    report: &mut MeshReport,
    geometry: &crate::asset::Geometry,
    welded: &crate::mesh::Welded,
    findings: &crate::mesh::Findings,
    index: usize,
) {
    let submesh = &geometry.mesh.submeshes[index];
    (report.vertices, report.triangles) = (submesh.vertices.len(), submesh.triangles.len());
    report.topology = Some(findings.topology(index));
    report.off_surface_vertices = welded.point_of[submesh.vertices.clone()]
        .iter()
        .filter(|&&point| welded.island_of[point as usize] == NONE)
        .count();
}

#[derive(Default)]
struct Reporter {
    report: Report,
    /// The rig of each reported skeleton.
    rigs: Vec<usize>,
}

impl Reporter {
    fn note(
        &mut self,
        meshes: &mut std::collections::BTreeMap<usize, MeshReport>,
        rig: &Rig,
        job: &Job,
        study: &Study,
    ) {
        let frame = study.welded.frame;
        if self.rigs.last() != Some(&job.rig) {
            self.rigs.push(job.rig);
            let joints =
                rig.skeleton.joints.iter().zip(&rig.nodes).zip(&study.bones.bones).map(|((joint, &node), bone)| {
                    JointReport {
                        name: joint.name.clone(),
                        node,
                        parent: joint.parent,
                        role: bone.role,
                        deforms: bone.role.deforms(),
                        reason: bone.reason.to_owned(),
                        head: to_f32(&joint.position()),
                        tail: bone.segments.first().map(|segment| to_f32(&frame.to_world(&segment.to))),
                    }
                });
            self.report.skeletons.push(SkeletonReport { joints: joints.collect() });
            let joints: Vec<_> = rig.skeleton.joints.iter().map(crate::skeleton::Joint::position).collect();
            self.report.warnings.extend(fit::misfit(&study.geometry.mesh.positions, &joints));
        }
        for (index, instance) in job.instances.iter().enumerate() {
            meshes.entry(instance.node).and_modify(|mesh| {
                mesh.skeleton = Some(self.rigs.len() - 1);
                describe(mesh, &study.geometry, &study.welded, &study.findings, index);
            });
        }
    }

    fn finish(mut self, asset: &Asset, plan: Plan) -> Report {
        self.report.meshes = plan.meshes.into_values().collect();
        let uris = asset.extension_uris().into_iter();
        self.report.warnings.extend(
            uris.map(|uri| format!("an extension refers to '{uri}', which is not copied; keep it beside the output")),
        );
        self.report
    }
}
