//! The rules that hold a file to a project's own limits and requirements.

use std::collections::HashSet;

use wildmatch::WildMatch;

use super::checker::Checker;
use super::finding::Finding;
use super::reference::JointTree;
use super::rules::{Rule, Severity};
use super::target::Target;
use crate::model::{Drivers, Instance, Layout, NodeId};

/// The lower of the user's and the engine's limit, and how much it matters to go over it.
pub fn limit(budget: Option<usize>, engine: Option<usize>, portable: usize) -> (usize, Severity) {
    budget.into_iter().chain(engine).min().map_or((portable, Severity::Warning), |most| (most, Severity::Error))
}

fn over(rule: Rule, count: usize, things: &str, most: Option<usize>) -> Option<Finding> {
    let most = most.filter(|&most| count > most)?;
    Some(Finding::saying(rule, count, format!("it has {count} {things}, and the limit is {most}")))
}

pub fn check_sizes(checker: &mut Checker, vertices: usize, triangles: usize) {
    let findings = [
        over(Rule::TooManyVertices, vertices, "vertices", checker.options.max_vertices),
        over(Rule::TooManyTriangles, triangles, "triangles", checker.options.max_triangles),
    ];
    findings.into_iter().flatten().for_each(|finding| checker.report(finding.in_object("/meshes".to_owned())));
}

pub fn check_morph_targets(checker: &mut Checker, instance: &Instance, count: usize) {
    let of_engine = checker.options.target.and_then(Target::most_morph_targets);
    let most = checker.options.max_morph_targets.into_iter().chain(of_engine).min();
    if let Some(finding) = over(Rule::TooManyMorphTargets, count, "morph targets", most) {
        checker.report(finding.in_mesh(instance));
    }
}

pub fn check_requirements(checker: &mut Checker, layout: &Layout, drivers: &Drivers) {
    let lacks_skin = !layout.instances().any(Instance::has_weights);
    checker.report(Finding::saying(Rule::MissingSkin, usize::from(lacks_skin), "no mesh is skinned".to_owned()));
    check_required_joints(checker, layout);
    if let Some(reference) = &checker.options.same_skeleton {
        check_same_skeleton(checker, &JointTree::of(layout, drivers), reference);
    }
}

/// Exporters write a socket that has no weight as a plain node below a joint.
fn check_required_joints(checker: &mut Checker, layout: &Layout) {
    let joints: HashSet<NodeId> = layout.rigs.iter().flat_map(|rig| rig.skeleton.nodes()).collect();
    let above = layout.scene.nearest_above(|node| joints.contains(&node));
    let in_rig = || layout.scene.ids().filter(|&node| joints.contains(&node) || above[node].is_some());
    let is_missing = |pattern: &&String| {
        let glob = WildMatch::new(pattern);
        !checker.is_waived(Rule::MissingJoint, pattern)
            && !in_rig().any(|node| glob.matches(&layout.scene.nodes[node].name))
    };
    let missing: Vec<&String> = checker.options.required_joints.iter().filter(is_missing).collect();
    let things = ["required joint is missing", "required joints are missing"];
    checker.report(Finding::new(Rule::MissingJoint, missing.len(), things).with_joints(missing.into_iter()));
}

fn check_same_skeleton(checker: &mut Checker, own: &JointTree, reference: &JointTree) {
    let differences = [
        (reference.not_in(own), ["joint of the reference is missing", "joints of the reference are missing"]),
        (own.not_in(reference), ["joint is not in the reference", "joints are not in the reference"]),
        (own.moved_in(reference), ["joint has another parent", "joints have another parent"]),
    ];
    for (mut names, things) in differences {
        names.retain(|name| !checker.is_waived(Rule::SkeletonMismatch, name));
        checker.report(Finding::new(Rule::SkeletonMismatch, names.len(), things).with_joints(names.into_iter()));
    }
}
