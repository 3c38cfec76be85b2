//! Findings, with their marks on the page's vertices and their joints among the page's.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::packed;
use super::poses::Poses;
use crate::anatomy::matching::match_by_name;
use crate::checks::evidence::{Evidence, Mark};
use crate::checks::finding::Finding;
use crate::math::{BoxTree, Mat4};
use crate::model::{CharacterView, NodeId, Skeleton, Weights};

/// One file's weights on the character.
pub struct Figure<'a> {
    pub name: String,
    pub weights: &'a Weights,
    /// Its own, which its findings speak of.
    pub skeleton: &'a Skeleton,
    pub findings: Vec<Finding>,
}

pub struct Findings<'a> {
    character: &'a CharacterView,
    poses: &'a Poses<'a>,
    /// The place of the file's first clip among the page's.
    first_clip: usize,
    /// Of a submesh's vertices, or of all.
    trees: HashMap<Option<usize>, BoxTree>,
}

impl<'a> Findings<'a> {
    pub fn new(character: &'a CharacterView, poses: &'a Poses<'a>, first_clip: usize) -> Self {
        Self { character, poses, first_clip, trees: HashMap::new() }
    }

    /// `index` is the figure's.
    pub fn data(&mut self, index: usize, figure: &Figure, finding: &Finding) -> Value {
        let mut data = self.evidence_data(&finding.evidence, index == 0, figure.skeleton, finding.rule.name());
        // A second file's clips are not on the page, but the first may have one of the same name.
        let named = || self.character.clips.iter().position(|clip| Some(&clip.name) == finding.clip.as_ref());
        let moment =
            finding.evidence.moment.and_then(|(clip, time)| Some((if index == 0 { clip } else { named()? }, time)));
        data["moment"] = json!(moment.map(|(clip, time)| json!({"clip": self.first_clip + clip, "time": time})));
        data["figure"] = index.into();
        data["severity"] = json!(finding.severity);
        data["message"] = json!(finding.message);
        data["fix"] = json!(finding.fix);
        data["explanation"] = format!("{} {}", finding.rule.summary(), finding.rule.explanation()).into();
        data["mesh"] = json!(finding.mesh);
        data
    }

    /// The place where two files differ most, listed as a finding.
    pub fn difference_data(&mut self, worst: &Evidence) -> Value {
        let mut data = self.evidence_data(worst, true, &self.character.skeleton, "difference");
        data["severity"] = "difference".into();
        data["message"] = "Where the two differ most".into();
        data["explanation"] = "Of the 12 test poses of `autorig compare`, this one parts them most there.".into();
        data
    }

    fn evidence_data(&mut self, evidence: &Evidence, is_first: bool, own: &Skeleton, rule: &str) -> Value {
        let skeleton = &self.character.skeleton;
        let counterparts = own.nodes().zip(match_by_name(own, skeleton));
        let joint_of: HashMap<NodeId, usize> =
            counterparts.filter_map(|(node, counterpart)| Some((node, counterpart.joint()?.index()))).collect();
        let joints: Vec<usize> = evidence.joints.iter().filter_map(|node| joint_of.get(node).copied()).collect();
        let placed = |mark: &Mark| Some((mark.place, self.vertex_at(mark, is_first)? as u32));
        let (places, vertices): (Vec<_>, Vec<_>) = evidence.marks.iter().filter_map(placed).unzip();
        let mut moves = vec![Mat4::identity(); skeleton.len()];
        // Backwards, so that a joint's own move replaces that of one below it which it stands in for.
        for (node, motion) in evidence.pose.iter().rev() {
            joint_of.get(node).into_iter().for_each(|&joint| moves[joint] = *motion);
        }
        let pose = (!evidence.pose.is_empty()).then(|| self.poses.test_clip("the finding's pose", &moves));
        json!({
            "figure": 0,
            "rule": rule,
            "fix": "",
            "mesh": null,
            "joint": joints.first(),
            "joints": if evidence.marks.is_empty() { &joints[..] } else { &[] },
            "marks": {"places": packed::vectors(&places), "vertices": packed::integers(vertices)},
            "moment": null,
            "pose": pose.map(|pose| self.poses.clip_data(&pose, true)),
        })
    }

    /// A second file numbers its nodes and vertices in its own way, so its marks go by their places.
    fn vertex_at(&mut self, mark: &Mark, is_first: bool) -> Option<usize> {
        let geometry = &self.character.geometry;
        let submesh = geometry.instances.iter().position(|instance| instance.node == mark.node).filter(|_| is_first);
        let vertices = match submesh {
            Some(submesh) => geometry.mesh.submeshes[submesh].vertices.clone(),
            None if is_first => return None,
            None => 0..geometry.mesh.positions.len(),
        };
        if let Some(vertex) = mark.vertex.filter(|_| is_first) {
            return Some(vertices.start + vertex);
        }
        let points = &geometry.mesh.positions[vertices.clone()];
        let tree = self.trees.entry(submesh).or_insert_with(|| BoxTree::of_points(points));
        let (nearest, _) = tree.nearest(&mark.place, f64::INFINITY, |vertex| (points[vertex] - mark.place).norm())?;
        Some(vertices.start + nearest)
    }
}
