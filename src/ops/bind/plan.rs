//! Turns the options' patterns into jobs: which meshes are solved together, how, and on which joints.

use std::collections::BTreeMap;

use super::options::{BindOptions, RigidMesh};
use super::report::{MeshReport, MeshStatus};
use crate::anatomy::bones::JointRules;
use crate::anatomy::parts::PartRule;
use crate::model::{InWorld, Instance, Layout, NodeId, check_influence_limit};
use crate::ops::targets::{Decision, Group, MeshChoice, Targets};
use crate::skinning::request::{Method, Treatment};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// Meshes that are solved as one surface.
pub struct Job {
    pub rig: usize,
    pub instances: Vec<Instance>,
    /// One for each instance.
    pub treatments: Vec<Treatment>,
}

pub struct Plan<'a> {
    pub targets: Targets<'a>,
    pub jobs: Vec<Job>,
    /// For each rig.
    pub rules: Vec<JointRules>,
}

impl<'a> Plan<'a> {
    pub fn new(layout: &'a Layout, options: &BindOptions) -> Checked<Self> {
        check_influence_limit(options.max_influences)?;
        if !(0.0..=1.0).contains(&options.falloff) {
            let fix = "give a number from 0 (soft) to 1 (tight)";
            return Err(Fault::of(Setting("falloff"), format!("is {}", options.falloff), fix));
        }
        let choice = MeshChoice {
            meshes: &options.meshes,
            exclude_meshes: &options.exclude_meshes,
            separate_meshes: &options.separate_meshes,
            locks: &options.locks,
            keep_weights: options.keep_weights,
        };
        let targets = Targets::choose(layout, &choice)?;
        let (jobs, rules) = (jobs(layout, &targets, options)?, joint_rules(layout, &targets, options)?);
        let has_weights = |job: &Job| job.instances.iter().any(Instance::has_weights);
        if options.keep_joints && !jobs.is_empty() && !jobs.iter().any(has_weights) {
            let fix = format!("drop it, or name the joints in {}", Setting("joints"));
            return Err(Fault::of(Setting("keep_joints"), "needs weights to go by, and no mesh to bind has any", fix));
        }
        protect_kept_weights(&jobs, options)?;
        Ok(Self { targets, jobs, rules })
    }

    /// What only reading a mesh can tell is not filled in.
    pub fn blank_reports(&self) -> BTreeMap<NodeId, MeshReport> {
        let decided = self.targets.instances.iter().zip(&self.targets.decisions);
        decided.map(|(instance, decision)| (instance.node, blank_report(instance, decision))).collect()
    }
}

fn jobs(layout: &Layout, targets: &Targets, options: &BindOptions) -> Checked<Vec<Job>> {
    let (named, rigid_meshes) = (&targets.named, Setting("rigid_meshes"));
    let mut soft = named.select(Setting("soft_meshes"), &options.soft_meshes)?;
    let rigid_patterns: Vec<String> = options.rigid_meshes.iter().map(|order| order.pattern.clone()).collect();
    named.overrule(&mut soft, &options.soft_meshes, &rigid_patterns);
    let mut rigid = RigidMesh::of_each(&options.rigid_meshes, named, soft.len())?;
    named.overrule(&mut rigid, &rigid_patterns, &options.soft_meshes);

    let treatment = |rig: usize, i: usize| {
        Ok(match rigid[i] {
            _ if targets.decisions[i] == Decision::Keep => Treatment::Keep,
            Some(_) if soft[i] => {
                let cause = format!("and {} both name '{}'", Setting("soft_meshes"), targets.instances[i].name);
                return Err(Fault::of(rigid_meshes, cause, "make one of the patterns narrower"));
            }
            Some(order) => Treatment::Bind(order.rule(&layout.rigs[rig].skeleton)?),
            None if soft[i] => Treatment::Bind(PartRule::Soft),
            None if options.method != Method::Rigid => Treatment::default(),
            _ => Treatment::Bind(PartRule::Rigid(None)),
        })
    };
    let job = |group: &Group| {
        let treatments = group.members.iter().map(|&i| treatment(group.rig, i)).collect::<Checked<_>>()?;
        Ok(Job { rig: group.rig, instances: targets.instances_of(group), treatments })
    };
    targets.groups.iter().map(job).collect()
}

/// Refuses to move a mesh from its own skeleton to a donor's if that loses weights which were to be kept.
fn protect_kept_weights(jobs: &[Job], options: &BindOptions) -> Checked<()> {
    let Some(moved) = jobs.iter().flat_map(|job| &job.instances).find(|instance| instance.leaves_skin) else {
        return Ok(());
    };
    let skeleton = Setting("skeleton");
    let cause = format!("'{}' is skinned to a skeleton that differs from the one in {skeleton}", moved.name);
    if options.keep_weights || !options.locks.is_empty() {
        let fix = format!(
            "drop {skeleton} to stay on the file's own, or bind without {} and {} and bring the old weights back with \
             `autorig transfer`",
            Setting("keep_weights"),
            Setting("locks")
        );
        return Err(Fault::new("", format!("{cause}, so its weights cannot be kept"), fix));
    }
    Ok(())
}

fn joint_rules(layout: &Layout, targets: &Targets, options: &BindOptions) -> Checked<Vec<JointRules>> {
    let named = layout.named_joints();
    let only = named.select(Setting("joints"), &options.joints)?;
    let mut exclude = named.select(Setting("exclude_joints"), &options.exclude_joints)?;
    named.overrule(&mut exclude, &options.exclude_joints, &[&options.deform_joints[..], &options.joints].concat());
    let deform = named.select(Setting("deform_joints"), &options.deform_joints)?;
    let (mut radii, envelope_radii) = (vec![None; only.len()], Setting("envelope_radii"));
    for (pattern, radius) in &options.envelope_radii {
        if !(radius.is_finite() && *radius > 0.0) {
            return Err(Fault::of(envelope_radii, format!("of '{pattern}' is {radius}"), "give a number above zero"));
        }
        named.matching(envelope_radii, pattern)?.into_iter().for_each(|joint| radii[joint] = Some(InWorld(*radius)));
    }
    let [only, exclude, deform] = [only, exclude, deform].map(|list| layout.by_rig(&list));
    let rules = layout.by_rig(&radii).into_iter().enumerate().map(|(rig, radii)| JointRules {
        only: if options.joints.is_empty() { Vec::new() } else { only[rig].clone() },
        exclude: exclude[rig].clone(),
        deform: deform[rig].clone(),
        locked: targets.locked[rig].clone(),
        keep_to_weighted: options.keep_joints,
        radii,
    });
    Ok(rules.collect())
}

fn blank_report(instance: &Instance, decision: &Decision) -> MeshReport {
    let (status, reason) = match decision {
        Decision::Weigh if instance.has_weights() || instance.leaves_skin => (MeshStatus::Rebound, None),
        Decision::Weigh => (MeshStatus::Bound, None),
        Decision::Keep => (MeshStatus::Kept, Some(Setting("keep_weights").to_string())),
        Decision::Skip(reason) => (MeshStatus::Skipped, Some(reason.to_string())),
    };
    MeshReport {
        name: instance.name.clone(),
        node: instance.node.index(),
        mesh_name: instance.mesh_name.clone(),
        status,
        reason,
        skeleton: None,
        vertices: 0,
        triangles: 0,
        topology: None,
        off_surface_vertices: 0,
        parts: Vec::new(),
    }
}
