//! The rules about valid glTF that some engine does not load.

use std::collections::BTreeSet;

use super::checker::Checker;
use super::finding::Finding;
use super::rules::{Rule, Severity};
use super::target::Target;
use crate::model::Layout;

pub fn check_extensions<'a>(checker: &mut Checker, required: impl Iterator<Item = &'a str>) {
    let Some(target) = checker.options.target else { return };
    let refused: Vec<&str> = required.filter(|name| target.refused_extensions().contains(name)).collect();
    let message = format!("the file requires {}, which {target:?} does not read", refused.join(" and "));
    let finding = Finding::saying(Rule::UnsupportedExtension, refused.len(), message);
    checker.report(finding.in_object("/extensionsRequired".to_owned()));
}

pub fn check_draco_weights(checker: &mut Checker, are_outside: bool) {
    let severity = if checker.options.target == Some(Target::Unity) { Severity::Error } else { Severity::Info };
    let message = "weights lie outside the Draco data, where Unity's glTFast does not read them".to_owned();
    let finding = Finding::saying(Rule::WeightsOutsideDraco, usize::from(are_outside), message);
    checker.report(finding.in_object("/meshes".to_owned()).rated(severity));
}

pub fn check_unskinned_nodes(checker: &mut Checker, layout: &Layout) {
    let scene = &layout.scene;
    let skinned: BTreeSet<usize> = scene.nodes.iter().filter_map(|node| node.skin.and(node.mesh)).collect();
    for id in scene.ids().filter(|&id| scene.nodes[id].skin.is_none()) {
        let node = &scene.nodes[id];
        let Some(mesh) = node.mesh.filter(|&mesh| scene.meshes[mesh].weight_format.is_some()) else { continue };
        let (in_bevy, message) = if skinned.contains(&mesh) {
            (Severity::Error, "the node has no skin, and shares a mesh with weights with one that has")
        } else {
            (Severity::Warning, "the mesh has weights, and its node has no skin")
        };
        let severity = if checker.options.target == Some(Target::Bevy) { in_bevy } else { Severity::Info };
        let finding = Finding::saying(Rule::WeightsWithoutSkin, 1, message.to_owned()).on_node(id).rated(severity);
        checker.report(Finding { mesh: Some(node.name.clone()), ..finding });
    }
}
