//! The rules about transforms and the joint hierarchy.

use std::collections::BTreeSet;

use super::budgets::limit;
use super::checker::Checker;
use super::finding::Finding;
use super::rules::{Rule, Severity};
use super::target::Target;
use crate::math::{is_similarity, linear_part, origin_of};
use crate::model::{Layout, NodeId, Rig, Scene};

/// Every engine takes a skin of this many joints.
const PORTABLE_JOINTS: usize = 256;

pub fn check_transforms(checker: &mut Checker, layout: &Layout) {
    let nodes = &layout.scene.nodes;
    // The scale that undoes quantization is the file format's, not the artist's.
    let is_artists =
        |mesh: usize, node: NodeId| !layout.scene.meshes[mesh].is_quantized || !is_similarity(&nodes[node].world);
    let meshes = layout
        .instances()
        .filter(|instance| instance.holder.is_none() && is_artists(instance.mesh, instance.node))
        .map(|instance| (instance.node, Some(instance.name.clone())));
    let armatures: BTreeSet<NodeId> = layout
        .rigs
        .iter()
        .filter_map(|rig| nodes[rig.skeleton.node(0)].parent)
        .filter(|&node| nodes[node].mesh.is_none())
        .collect();
    for (node, mesh) in meshes.chain(armatures.into_iter().map(|node| (node, None))).collect::<Vec<_>>() {
        let world = &nodes[node].world;
        if !linear_part(world).is_identity(1e-4) {
            let (severity, kind) = if is_similarity(world) {
                (Severity::Info, "a uniform scale or a rotation")
            } else {
                (Severity::Warning, "a mirrored or non-uniform scale")
            };
            let finding = Finding::new(Rule::UnappliedTransform, 1, ["", ""])
                .on_node(node)
                .at(Some(&origin_of(world)))
                .rated(severity);
            let subject = if mesh.is_some() {
                "the mesh".to_owned()
            } else {
                format!("the skeleton, at '{}',", nodes[node].name)
            };
            checker.report(Finding { message: format!("{subject} is under {kind}"), mesh, ..finding });
        }
    }
}

pub fn check_hierarchy(checker: &mut Checker, scene: &Scene, rig: &Rig) {
    let joints = &rig.skeleton.joints;
    let mut names = BTreeSet::new();
    let repeats: Vec<usize> = (0..joints.len()).filter(|&joint| !names.insert(&joints[joint].name)).collect();
    let things = ["joint repeats the name of another", "joints repeat the name of another"];
    checker.report_joints(&rig.skeleton, Rule::DuplicateJointNames, things, repeats, |_| Severity::Warning);

    let roots: Vec<usize> = (0..joints.len()).filter(|&joint| joints[joint].parent.is_none()).collect();
    if roots.len() > 1 {
        let holders: BTreeSet<_> = roots.iter().map(|&root| scene.nodes[joints[root].node].parent).collect();
        let stay_apart = checker.options.target == Some(Target::Unreal) && holders.len() > 1;
        let severity = if stay_apart { Severity::Warning } else { Severity::Info };
        let things = ["joint has no parent joint", "joints have no parent joint"];
        checker.report_joints(&rig.skeleton, Rule::MultipleRoots, things, roots, |_| severity);
    }

    let (most, severity) =
        limit(checker.options.max_joints, checker.options.target.map(Target::most_joints), PORTABLE_JOINTS);
    let mut sizes =
        rig.skins.iter().map(|&skin| (format!("/skins/{skin}"), scene.skins[skin].joints.len())).collect::<Vec<_>>();
    sizes.extend(rig.skins.is_empty().then(|| (format!("/nodes/{}", rig.skeleton.node(0)), joints.len())));
    for (pointer, count) in sizes.into_iter().filter(|size| size.1 > most) {
        let finding = Finding::new(Rule::TooManyJoints, count, ["", &format!("joints are over the limit of {most}")]);
        checker.report(Finding { pointer, ..finding.rated(severity).at(Some(&joints[0].position())) });
    }
}
