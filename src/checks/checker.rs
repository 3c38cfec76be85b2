//! Collects the findings of the rules that are switched on, less what is waived.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wildmatch::WildMatch;

use super::evidence::Evidence;
use super::finding::Finding;
use super::options::CheckOptions;
use super::rules::{Rule, Severity};
use crate::model::{CharacterView, JointId, Skeleton, Weights, heaviest, weight_of};

/// A vertex that breaks a rule.
#[derive(Clone, Copy)]
pub struct Offence {
    pub vertex: usize,
    /// The joint at fault.
    pub joint: Option<JointId>,
    pub severity: Severity,
}

impl Offence {
    pub fn of_heaviest(weights: &Weights, vertex: usize, severity: Severity) -> Self {
        Self { vertex, joint: heaviest(weights.row(vertex)).map(|top| top.joint), severity }
    }
}

pub fn evidence_of(character: &CharacterView, clearest: &Offence, all: &[Offence]) -> Evidence {
    let vertices: Vec<usize> = all.iter().map(|offence| offence.vertex).collect();
    Evidence::of_vertices(character, clearest.vertex, &vertices, clearest.joint.map(JointId::index))
}

pub fn warning_if(matters: bool) -> Severity {
    if matters { Severity::Warning } else { Severity::Info }
}

pub struct Checker<'a> {
    pub options: &'a CheckOptions,
    pub findings: Vec<Finding>,
}

impl<'a> Checker<'a> {
    pub fn new(options: &'a CheckOptions) -> Self {
        Self { options, findings: Vec::new() }
    }

    pub fn wants(&self, rules: &[Rule]) -> bool {
        rules.iter().any(|&rule| self.options.is_on(rule))
    }

    pub fn is_waived(&self, rule: Rule, joint: &str) -> bool {
        self.options.waivers.iter().any(|(waived, pattern)| *waived == rule && WildMatch::new(pattern).matches(joint))
    }

    /// Whether the rule is waived, for each joint.
    pub fn waived(&self, rule: Rule, skeleton: &Skeleton) -> Vec<bool> {
        skeleton.joints.iter().map(|joint| self.is_waived(rule, &joint.name)).collect()
    }

    pub fn report(&mut self, finding: Finding) {
        self.findings.extend((finding.count > 0).then_some(finding));
    }

    /// One finding for the skeleton. `severity` rates the joints that are not waived.
    pub fn report_joints(
        &mut self,
        skeleton: &Skeleton,
        rule: Rule,
        things: [&str; 2],
        mut joints: Vec<usize>,
        severity: impl Fn(&[usize]) -> Severity,
    ) {
        joints.retain(|&joint| !self.is_waived(rule, &skeleton.joints[joint].name));
        let Some(first) = joints.first().map(|&joint| &skeleton.joints[joint]) else { return };
        let finding = Finding::new(rule, joints.len(), things).on_node(first.node).at(Some(&first.position()));
        let names = joints.iter().map(|&joint| &skeleton.joints[joint].name);
        let evidence = Evidence::of_joints(joints.iter().map(|&joint| skeleton.node(joint)));
        self.report(finding.with_joints(names).rated(severity(&joints)).shown_by(evidence));
    }

    /// One finding for each mesh, of its most severe offences.
    pub fn report_vertices(
        &mut self,
        character: &CharacterView,
        rule: Rule,
        things: [&str; 2],
        offences: Vec<Offence>,
    ) {
        // The clearest place is where the joint that is most involved has most weight.
        let show = |offences: &[Offence], joint: Option<JointId>| {
            let weight =
                |own: &&Offence| joint.map_or(0.0, |joint| weight_of(character.weights.row(own.vertex), joint));
            let of_joint = offences.iter().filter(|offence| offence.joint == joint).rev();
            evidence_of(
                character,
                of_joint.max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap_or(&offences[0]),
                offences,
            )
        };
        self.report_shown_vertices(character, rule, things, offences, show);
    }

    /// The same, where `show` is given a finding's offences and the joint that is most involved.
    pub fn report_shown_vertices(
        &mut self,
        character: &CharacterView,
        rule: Rule,
        things: [&str; 2],
        mut offences: Vec<Offence>,
        show: impl Fn(&[Offence], Option<JointId>) -> Evidence,
    ) {
        let (mesh, skeleton) = (&character.geometry.mesh, &character.skeleton);
        let waived = self.waived(rule, skeleton);
        offences.retain(|offence| offence.joint.is_none_or(|joint| !waived[joint]));
        offences.sort_by_key(|offence| (mesh.submesh_of(offence.vertex), Reverse(offence.severity), offence.vertex));
        for group in offences.chunk_by(|a, b| mesh.submesh_of(a.vertex) == mesh.submesh_of(b.vertex)) {
            let Offence { vertex, severity, .. } = group[0];
            let worst = &group[..group.partition_point(|offence| offence.severity == severity)];
            let mut counts: BTreeMap<JointId, usize> = BTreeMap::new();
            worst.iter().filter_map(|offence| offence.joint).for_each(|joint| *counts.entry(joint).or_default() += 1);
            let mut joints: Vec<JointId> = counts.keys().copied().collect();
            joints.sort_by_key(|joint| Reverse(counts[joint]));
            let first = mesh.submeshes[mesh.submesh_of(vertex)].vertices.start;
            let finding = Finding::new(rule, worst.len(), things)
                .in_mesh(character.geometry.instance_of(vertex))
                .at(Some(&mesh.positions[vertex]))
                .with_vertices(worst.iter().map(|offence| offence.vertex - first))
                .with_joints(joints.iter().map(|&joint| &skeleton.joints[joint].name));
            self.report(finding.rated(severity).shown_by(show(worst, joints.first().copied())));
        }
    }
}
