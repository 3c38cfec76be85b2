//! Fills in a [`Report`] job by job.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::report::{JointReport, MeshReport, PartReport, Report, SkeletonReport};
use crate::anatomy::misfit::misfit;
use crate::math::{Aabb, to_f32};
use crate::model::{CharacterView, Findings, Geometry, Joint, NodeId, Welded, stuck_warning};
use crate::skinning::study::Study;
use crate::support::sets::NONE;
use crate::support::warning::WarningKind;

pub struct Reporter {
    report: Report,

    meshes: BTreeMap<NodeId, MeshReport>,
    /// The rig of the last reported skeleton. Jobs come in the order of their rigs.
    last_rig: Option<usize>,
}

impl Reporter {
    pub fn new(plan: &Plan) -> Self {
        Self { report: Report::default(), meshes: plan.blank_reports(), last_rig: None }
    }

    pub fn note_job(&mut self, rig: usize, character: &CharacterView, study: &Study) {
        if self.last_rig.replace(rig) != Some(rig) {
            self.note_skeleton(character, study);
        }
        self.note_topology(&character.geometry, &study.welded, &study.findings);
        for (index, instance) in character.geometry.instances.iter().enumerate() {
            self.meshes.entry(instance.node).and_modify(|mesh| {
                mesh.skeleton = Some(self.report.skeletons.len() - 1);
                mesh.parts = parts(character, study, index);
            });
        }
        self.report.warnings.extend(stuck_warning(study.stuck_vertices));
        if !study.starved_joints.is_empty() {
            let names: Vec<&str> =
                study.starved_joints.iter().map(|&joint| character.skeleton.joints[joint].name.as_str()).collect();
            self.report.warnings.push(WarningKind::WeightsDiffer.saying(format!(
                "these joints are locked without any weight, and so move nothing: '{}'",
                names.join("', '")
            )));
        }
        if study.unsolved_vertices > 0 {
            self.report.warnings.push(WarningKind::UnsolvedVertices.saying(format!(
                "{} vertices could not be solved on a surface, and follow their nearest bone",
                study.unsolved_vertices
            )));
        }
    }

    fn note_skeleton(&mut self, character: &CharacterView, study: &Study) {
        let joints = character.skeleton.joints.iter().zip(&study.bones.bones).map(|(joint, bone)| JointReport {
            name: joint.name.clone(),
            node: joint.node.index(),
            parent: joint.parent,
            role: bone.role,
            deforms: bone.role.deforms(),
            reason: bone.reason.to_string(),
            head: to_f32(&joint.position()),
            tail: bone.segments.first().map(|segment| to_f32(&study.welded.frame.to_world(&segment.to).0)),
        });
        self.report.skeletons.push(SkeletonReport { joints: joints.collect() });
        let joints: Vec<_> = character.skeleton.joints.iter().map(Joint::position).collect();
        // A skeleton that does not fit at all is the cause of any other doubt.
        let misfit = misfit(&character.geometry.mesh.positions, &joints);
        let doubts = misfit.map_or_else(|| study.doubts.clone(), |misfit| vec![misfit]);
        self.report.warnings.extend(WarningKind::DoubtfulSkeleton.each(doubts));
    }

    pub fn note_topology(&mut self, geometry: &Geometry, welded: &Welded, findings: &Findings) {
        for (index, (instance, submesh)) in geometry.instances.iter().zip(&geometry.mesh.submeshes).enumerate() {
            self.meshes.entry(instance.node).and_modify(|mesh| {
                (mesh.vertices, mesh.triangles) = (submesh.vertices.len(), submesh.triangles.len());
                mesh.topology = Some(findings.topology(index));
                mesh.off_surface_vertices = welded.point_of[submesh.vertices.clone()]
                    .iter()
                    .filter(|&&point| welded.island_of[point as usize] == NONE)
                    .count();
            });
        }
    }

    pub fn finish(mut self) -> Report {
        self.report.meshes = self.meshes.into_values().collect();
        self.report
    }
}

fn parts(character: &CharacterView, study: &Study, submesh: usize) -> Vec<PartReport> {
    let mesh = &character.geometry.mesh;
    let vertices = mesh.submeshes[submesh].vertices.clone();
    let (numbers, islands) = study.welded.number_islands(vertices.clone());
    let mut extents = vec![(0, Aabb::EMPTY); islands.len()];
    for (position, &number) in mesh.positions[vertices].iter().zip(&numbers).filter(|(_, number)| **number != NONE) {
        extents[number as usize].0 += 1;
        extents[number as usize].1.include(position);
    }
    let report = |(island, (&index, (vertices, bounds))): (usize, (&u32, (usize, Aabb)))| {
        let part = &study.parts[index as usize];
        let joint = part.joint.map(|joint| character.skeleton.joints[joint].name.clone());
        PartReport {
            island,
            vertices,
            centre: to_f32(&bounds.centre()),
            kind: part.kind,
            joint,
            reason: part.reason.to_string(),
        }
    };
    islands.iter().zip(extents).enumerate().map(report).collect()
}
