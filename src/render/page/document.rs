//! Puts the data into the page.

use serde_json::{Value, json};

use super::mesh::{mesh_data, morph_data};
use super::packed;
use super::poses::Poses;
use super::weights::Movers;
use crate::anatomy::mirror::Mirror;
use crate::anatomy::sides::find_sides;
use crate::checks::finding::Finding;
use crate::math::{Aabb, Vec3, to_f32};
use crate::model::{CharacterView, Joint, Weights, bounds_without_outliers};
use crate::support::error::Checked;

const TEMPLATE: &str = include_str!("../../../viewer/dist/page.html");
const PLACEHOLDER: &str = "\"@CHARACTER@\"";

pub struct Page<'a> {
    /// With its appearance, morph targets and clips.
    pub character: &'a CharacterView,
    pub figures: Vec<Figure<'a>>,
    /// For two figures: how far apart they put each vertex, in percent of the character's size.
    pub differences: Option<&'a [f64]>,
}

/// One file's weights on the character.
pub struct Figure<'a> {
    pub name: String,
    pub weights: &'a Weights,
    pub findings: Vec<Finding>,
}

impl Page<'_> {
    pub fn html(&self) -> Checked<String> {
        // Without a `<`, no name can end the script element or open a comment in it.
        Ok(TEMPLATE.replacen(PLACEHOLDER, &self.data()?.to_string().replace('<', "\\u003c"), 1))
    }

    fn data(&self) -> Checked<Value> {
        let character = self.character;
        let poses = Poses::new(character);
        let mut movers = Movers::new(character, &poses);
        let figures = self.figures.iter().map(|figure| movers.figure_data(&figure.name, figure.weights));
        let figures = figures.collect::<Checked<Vec<_>>>()?;
        let heads: Vec<Vec3> = character.skeleton.joints.iter().map(Joint::position).collect();
        let size = Aabb::around(&heads).diagonal().max(f64::MIN_POSITIVE);
        let mirror = find_sides(&character.skeleton, &heads.iter().map(|head| head / size).collect::<Vec<_>>()).ok();
        // A markers file knows joints by name, and belongs to one file.
        let names = character.skeleton.unique_names();
        let is_marker = |joint: usize| self.figures.len() == 1 && names[joint] == character.skeleton.joints[joint].name;
        let joint = |(index, joint): (usize, &Joint)| {
            let partner = mirror.as_ref().and_then(|mirror| mirror.counterparts[index]).map(|other| other.index());
            json!({
                "name": joint.name,
                "parent": joint.parent,
                "node": poses.place_of(joint.node),
                "isMarker": is_marker(index),
                "mirror": partner.filter(|&other| other != index && is_marker(other)),
            })
        };
        let bounds =
            bounds_without_outliers(if character.positions().is_empty() { &heads } else { character.positions() });
        Ok(json!({
            "nodes": poses.node_data(),
            "joints": character.skeleton.joints.iter().enumerate().map(joint).collect::<Value>(),
            "movers": movers.into_data(),
            "mesh": mesh_data(character),
            "figures": figures,
            "differences": self.differences.map(packed::doubles),
            "morphs": morph_data(character, &poses),
            "clips": poses.clip_data(),
            "findings": self.finding_data(),
            "bounds": [to_f32(&bounds.min), to_f32(&bounds.max)],
            "mirrorPlane": mirror.as_ref().map(|mirror| plane_data(mirror, size)),
        }))
    }

    fn finding_data(&self) -> Value {
        let joints = &self.character.skeleton.joints;
        let data = |figure: usize, finding: &Finding| {
            let joint = finding.joints.first().and_then(|name| joints.iter().position(|joint| joint.name == *name));
            json!({
                "figure": figure,
                "rule": finding.rule,
                "severity": finding.severity,
                "message": finding.message,
                "fix": finding.fix,
                "mesh": finding.mesh,
                "joint": joint,
                "position": finding.position,
            })
        };
        let figures = self.figures.iter().enumerate();
        figures.flat_map(|(index, figure)| figure.findings.iter().map(move |finding| data(index, finding))).collect()
    }
}

/// A point's height over the plane is `normal · point + constant`. The mirror was found in units of `size`.
fn plane_data(mirror: &Mirror, size: f64) -> Value {
    let constant = mirror.height(&Vec3::zeros());
    json!({"normal": ([0, 1, 2].map(|axis| mirror.height(&Vec3::ith(axis, 1.0)) - constant)), "constant": constant * size})
}
