//! The rules of VRM's specification: what its text must hold, and how its humanoid and its springs must be built.

use std::collections::HashMap;

use super::checker::Checker;
use super::finding::Finding;
use super::rules::Rule;
use crate::model::{Character, HUMAN_BONES, NodeId, Scene, Spring, VrmFlaw, VrmKind, VrmTopic};

/// VRM 0.x requires these too.
const REQUIRED_IN_0: [&str; 2] = ["chest", "neck"];

/// One finding for each rule, which tells of its first flaw.
pub fn check_text(checker: &mut Checker, flaws: &[VrmFlaw]) {
    let rules = [
        (VrmTopic::Format, Rule::VrmFormat),
        (VrmTopic::Meta, Rule::VrmMeta),
        (VrmTopic::Humanoid, Rule::VrmHumanoid),
        (VrmTopic::Expressions, Rule::VrmExpressions),
        (VrmTopic::Springs, Rule::VrmSprings),
        (VrmTopic::Constraints, Rule::VrmConstraints),
    ];
    for (topic, rule) in rules {
        let own: Vec<&VrmFlaw> = flaws.iter().filter(|flaw| flaw.topic == topic).collect();
        let Some(first) = own.first() else { continue };
        let more = if own.len() > 1 { format!(" (and {} more)", own.len() - 1) } else { String::new() };
        let message = format!("{}: {}{more}", first.pointer.trim_start_matches("/extensions/"), first.cause);
        checker.report(Finding::saying(rule, own.len(), message).in_object(first.pointer.clone()));
    }
}

pub fn report_no_vrm(checker: &mut Checker) {
    let finding = Finding::saying(Rule::VrmFormat, 1, "it is no VRM avatar".to_owned());
    checker.report(Finding {
        fix: "make one with `autorig convert` or `autorig rig`, and an output that ends in .vrm".into(),
        ..finding
    });
}

/// One finding for these nodes, less those that are waived.
pub fn report_nodes(checker: &mut Checker, scene: &Scene, rule: Rule, things: [&str; 2], mut nodes: Vec<NodeId>) {
    nodes.retain(|&node| !checker.is_waived(rule, &scene.nodes[node].name));
    if let Some(&first) = nodes.first() {
        let names = nodes.iter().map(|&node| &scene.nodes[node].name);
        checker.report(Finding::new(rule, nodes.len(), things).on_node(first).with_joints(names));
    }
}

pub fn check_humanoid(checker: &mut Checker, character: &Character, scene: &Scene, kind: VrmKind) {
    let map = character.human_map();
    let mut missing = map.missing();
    let needed =
        map.iter().filter(|(bone, _)| bone.needs_parent).filter_map(|(bone, _)| Some(&*HUMAN_BONES[bone.parent?].name));
    let needed = needed.chain(REQUIRED_IN_0.into_iter().filter(|_| kind == VrmKind::Zero));
    for bone in needed.filter(|bone| map.get(bone).is_none()) {
        missing.extend((!missing.iter().any(|known| known == bone)).then(|| bone.to_owned()));
    }
    checker.report(Finding::saying(
        Rule::VrmHumanoid,
        missing.len(),
        format!("the humanoid map lacks {}", missing.join(", ")),
    ));

    let bone_above = scene.nearest_above(|node| map.iter().any(|(_, own)| own == node));
    let misplaced = map.iter().filter(|&(bone, node)| bone_above[node] != map.above(bone)).map(|(_, node)| node);
    let things = [
        "humanoid bone does not hang from the bone before it",
        "humanoid bones do not hang from the bones before them",
    ];
    report_nodes(checker, scene, Rule::VrmHumanoid, things, misplaced.collect());

    let flipped = map.iter().map(|(_, node)| node).filter(|&node| scene.nodes[node].transform.scale.min() <= 0.0);
    let things = ["humanoid bone has a scale that is not positive", "humanoid bones have a scale that is not positive"];
    report_nodes(checker, scene, Rule::VrmHumanoid, things, flipped.collect());
}

/// For VRM 1.0, where a spring is one chain.
pub fn check_springs(checker: &mut Checker, springs: &[Spring], scene: &Scene) {
    let (mut owners, mut broken, mut shared) = (HashMap::new(), Vec::new(), Vec::new());
    let nodes = |spring: &Spring| Vec::from_iter(spring.joints.iter().map(|joint| NodeId::new(joint.node)));
    for (place, chain) in springs.iter().map(nodes).enumerate() {
        let mut members = chain.clone();
        for pair in chain.windows(2) {
            // The nodes that a chain skips belong to it too.
            let steps = scene.nodes[pair[1]].depth.saturating_sub(scene.nodes[pair[0]].depth);
            let mut between: Vec<NodeId> = scene.ancestors(pair[1]).take(steps).collect();
            if between.pop() == Some(pair[0]) { members.extend(between) } else { broken.push(pair[1]) }
        }
        shared.extend(members.into_iter().filter(|&node| *owners.entry(node).or_insert(place) != place));
    }
    let has_bad_centre = |(place, spring): (usize, &Spring)| {
        let (first, centre) = (*nodes(spring).first()?, NodeId::new(spring.centre?));
        let swings =
            scene.ancestors(centre).chain([centre]).any(|node| owners.get(&node).is_some_and(|&own| own != place));
        (swings || !scene.ancestors(first).chain([first]).any(|node| node == centre)).then_some(first)
    };
    let off_centre = springs.iter().enumerate().filter_map(has_bad_centre).collect();
    let lists = [
        (["spring joint is not below the one before it", "spring joints are not below the ones before them"], broken),
        (["joint is in two springs", "joints are in two springs"], shared),
        (
            [
                "spring has a centre that is not above it, or that swings",
                "springs have a centre that is not above them, or that swings",
            ],
            off_centre,
        ),
    ];
    lists.into_iter().for_each(|(things, nodes)| report_nodes(checker, scene, Rule::VrmSprings, things, nodes));
}
