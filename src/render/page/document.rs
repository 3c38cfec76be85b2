//! Gathers the data, and puts it into the page.

use serde_json::{Value, json};

use super::difference::{skeleton_notice, worst_place};
use super::findings::{Figure, Findings};
use super::joints::Joints;
use super::markers::EarlierFit;
use super::mesh::{mesh_data, morph_data};
use super::packed;
use super::poses::Poses;
use super::springs::spring_data;
use super::weights::{Skins, weight_data};
use crate::math::{Vec3, to_f32};
use crate::model::{Character, CharacterView, Joint, bounds_without_outliers};
use crate::render::camera::upright;
use crate::support::error::Checked;

const TEMPLATE: &str = include_str!("../../../viewer/dist/page.html");
const PLACEHOLDER: &str = "\"@CHARACTER@\"";

pub struct Page<'a> {
    /// With its appearance, morph targets and clips.
    pub character: &'a CharacterView,
    /// What `character` is a view of.
    pub whole: &'a Character,
    pub fit: EarlierFit<'a>,
    pub figures: Vec<Figure<'a>>,
    /// For two figures: how far apart they put each vertex, in percent of the character's size.
    pub differences: Option<&'a [f64]>,
    pub has_images: bool,
}

pub fn html_of(data: &Value) -> String {
    // Without a `<`, no name can end the script element or open a comment in it.
    TEMPLATE.replacen(PLACEHOLDER, &data.to_string().replace('<', "\\u003c"), 1)
}

impl Page<'_> {
    pub fn data(&self) -> Checked<Value> {
        let character = self.character;
        let (poses, skins, joints) = (Poses::new(character), Skins::new(character)?, Joints::new(&character.skeleton));
        let upright = upright(&character.skeleton);
        let tests = poses.test_clips(&upright);
        let figure_data = |figure: &Figure| {
            let mut data = weight_data(figure.weights);
            data["name"] = figure.name.clone().into();
            data
        };
        let second = self.figures.get(1).zip(self.differences);
        let mut findings = Findings::new(character, &poses, tests.len());
        let worst = second.and_then(|(second, gaps)| worst_place(character, second.weights, gaps));
        let mut finding_data = Vec::from_iter(worst.map(|worst| findings.difference_data(&worst)));
        for (index, figure) in self.figures.iter().enumerate() {
            finding_data.extend(figure.findings.iter().map(|finding| findings.data(index, figure, finding)));
        }
        let heads: Vec<Vec3> = character.skeleton.joints.iter().map(Joint::position).collect();
        let bounds =
            bounds_without_outliers(if character.positions().is_empty() { &heads } else { character.positions() });
        let clips = tests.iter().map(|clip| (clip, true)).chain(character.clips.iter().map(|clip| (clip, false)));
        let mut data = json!({
            "differences": self.differences.map(packed::doubles),
            "notice": second.and_then(|_| skeleton_notice(&self.figures[0], &self.figures[1])),
            "bounds": [to_f32(&bounds.min), to_f32(&bounds.max)],
            "axes": ([0, 1, 2].map(|axis| to_f32(&upright.row(axis).transpose()))),
            "mirrorNormal": joints.mirror_normal(),
            "markers": self.fit.marker_data()?,
            "skins": skins.data(),
        });
        // These are moved in, since `json!` would copy them.
        data["nodes"] = poses.node_data();
        data["joints"] = joints.data(&poses, (self.figures.len() == 1).then_some(&self.fit));
        data["mesh"] = mesh_data(character, &poses, &skins, self.has_images);
        data["figures"] = self.figures.iter().map(figure_data).collect();
        data["morphs"] = morph_data(character, &poses).into();
        data["clips"] = clips.map(|(clip, is_test)| poses.clip_data(clip, is_test)).collect();
        data["springs"] = spring_data(self.whole, &character.scene, &poses);
        data["findings"] = finding_data.into();
        Ok(data)
    }
}
