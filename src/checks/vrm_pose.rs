//! The rule about a VRM's rest pose, from which applications measure all motion.

use std::ops::RangeInclusive;

use super::checker::Checker;
use super::finding::Finding;
use super::rules::Rule;
use super::vrm::report_nodes;
use crate::animation::deformer::Skinning;
use crate::animation::pose::Pose;
use crate::animation::posed::Posed;
use crate::math::{Vec3, origin_of};
use crate::model::{CharacterView, HumanMap, NodeId, Scene, VrmKind, heaviest};
use crate::support::error::Checked;

/// A long bone within this many degrees of its direction looks right in some shape of limb.
const LIMB_ANGLE: f64 = 15.0;
/// The floor is within this share of the height of the origin.
const FLOOR: f64 = 0.03;
/// The hips are within this share of the height of the vertical axis.
const CENTRE: f64 = 0.1;
/// In metres. Beyond these, the unit is most likely another.
const HEIGHTS: RangeInclusive<f64> = 0.1..=10.0;
const ROUNDING: f64 = 1e-3;
const LONG_BONES: [[&str; 2]; 4] =
    [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]];

/// `view` has all meshes and joints.
pub fn check_rest_pose(
    checker: &mut Checker,
    view: &CharacterView,
    map: &HumanMap<NodeId>,
    kind: VrmKind,
) -> Checked<()> {
    let scene = &*view.scene;
    check_limbs(checker, scene, map, kind);
    check_place(checker, view, map)?;
    let is_uneven = |scale: Vec3| scale.min() < 0.0 || scale.max() - scale.min() > ROUNDING * scale.max();
    let (things, nodes): (_, Vec<NodeId>) = if kind == VrmKind::Zero {
        let is_plain = |node: NodeId| {
            let own = &scene.nodes[node].transform;
            own.rotation.angle() < ROUNDING && (own.scale - Vec3::repeat(1.0)).amax() < ROUNDING
        };
        let things = ["bone of a VRM 0.x has a rotation or a scale", "bones of a VRM 0.x have a rotation or a scale"];
        (things, map.iter().map(|(_, node)| node).filter(|&node| !is_plain(node)).collect())
    } else {
        let things = ["node has a mirrored or non-uniform scale", "nodes have a mirrored or non-uniform scale"];
        (things, scene.ids().filter(|&node| is_uneven(scene.nodes[node].transform.scale)).collect())
    };
    report_nodes(checker, scene, Rule::VrmRestPose, things, nodes);
    Ok(())
}

fn check_limbs(checker: &mut Checker, scene: &Scene, map: &HumanMap<NodeId>, kind: VrmKind) {
    let (left, front) = if kind == VrmKind::Zero { (-Vec3::x(), "-Z") } else { (Vec3::x(), "+Z") };
    let is_off = |side: &str, [first, second]: [&str; 2]| {
        let (from, to) = (map.get(&format!("{side}{first}"))?, map.get(&format!("{side}{second}"))?);
        let wanted = if first.ends_with("Leg") { -Vec3::y() } else { left * if side == "left" { 1.0 } else { -1.0 } };
        let along = origin_of(&scene.nodes[to].world) - origin_of(&scene.nodes[from].world);
        (along.angle(&wanted).to_degrees() > LIMB_ANGLE).then_some(from)
    };
    let off = ["left", "right"].into_iter().flat_map(|side| LONG_BONES.map(|ends| is_off(side, ends))).flatten();
    let things = ["bone of a limb is", "bones of limbs are"]
        .map(|subject| format!("{subject} over {LIMB_ANGLE} degrees from a T-pose that faces {front}"));
    report_nodes(checker, scene, Rule::VrmRestPose, [&things[0], &things[1]], off.collect());
}

/// It stands on its soles, or on a hem or a base below those. What its hands hold may be lower.
fn check_place(checker: &mut Checker, view: &CharacterView, map: &HumanMap<NodeId>) -> Checked<()> {
    let (scene, points) = (&view.scene, Posed::new(view, &Pose::default(), Skinning::Linear).positions()?);
    let is_below = |part: &str| -> Vec<bool> {
        let tops: Vec<NodeId> = map.iter().filter(|(bone, _)| bone.part == part).map(|(_, node)| node).collect();
        let above = scene.nearest_above(|node| tops.contains(&node));
        view.skeleton.nodes().map(|node| tops.contains(&node) || above[node].is_some()).collect()
    };
    let (of_arms, of_legs) = (is_below("UpperArm"), is_below("UpperLeg"));
    let heights = |counts: &dyn Fn(usize) -> bool| -> Vec<f64> {
        let is_counted =
            |&vertex: &usize| heaviest(view.weights.row(vertex)).is_some_and(|top| counts(top.joint.index()));
        (0..points.len()).filter(is_counted).map(|vertex| points[vertex].y).collect()
    };
    let (body, legs) = (heights(&|joint| !of_arms[joint]), heights(&|joint| of_legs[joint]));
    let [lowest, soles] = [&body, &legs].map(|own| own.iter().copied().fold(f64::INFINITY, f64::min));
    let height = body.iter().copied().fold(f64::NEG_INFINITY, f64::max) - lowest;
    let Some(hips) = map.get("hips").filter(|_| height > 0.0) else { return Ok(()) };
    let aside = origin_of(&scene.nodes[hips].world).xz().norm();
    let faults = [
        (!HEIGHTS.contains(&height), format!("it is {height:.2} metres tall")),
        (
            lowest.abs().min(soles.abs()) > FLOOR * height,
            format!("it stands at a height of {lowest:.2}, not on the floor"),
        ),
        (aside > CENTRE * height, format!("its hips are {aside:.2} from the vertical through the origin")),
    ];
    for (_, message) in faults.into_iter().filter(|fault| fault.0) {
        checker.report(Finding::saying(Rule::VrmRestPose, 1, message).on_node(hips));
    }
    Ok(())
}
