//! `rig` on figures that are posed, hold things or stand on a base, and what the user can tell it about them.

use autorig::{BodyPlan, Markers, RigOptions, RigReport};
use nalgebra::{Rotation3, Unit};

use super::{assert_fits, assert_near, at, dog, egg, fish, names, paired, tubes};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

fn glb_of(shape: &Shape) -> Vec<u8> {
    let mut model = Model::default();
    model.mesh("Body", shape);
    model.glb()
}

fn try_with(shape: &Shape, choose: impl FnOnce(&mut RigOptions)) -> Result<RigReport, autorig::Error> {
    let mut options = RigOptions::default();
    options.bind.method = autorig::Method::Empty;
    choose(&mut options);
    autorig::rig(asset(&glb_of(shape)), &options).map(|(_, report)| report)
}

fn try_marked(shape: &Shape, pins: &[(&str, Vec3)], remove: &[&str]) -> Result<RigReport, autorig::Error> {
    let mut markers = Markers::default();
    markers.joints = pins.iter().map(|&(name, at)| (name.to_owned(), at.into())).collect();
    markers.remove = remove.iter().map(|&name| name.to_owned()).collect();
    try_with(shape, |options| options.markers = Some(markers))
}

/// The mannequin in mid-stride, waving its left arm.
fn striding(rest: Vec3) -> Vec3 {
    let past = |value: f64| (value / 0.08 + 0.5).clamp(0.0, 1.0);
    let (arm, leg) = (f64::from(rest.y > 1.28), f64::from(rest.x.abs() < 0.3));
    let (left, right) = (f64::from(rest.x > 0.0), f64::from(rest.x < 0.0));
    // Each limb's outer joint turns first.
    let turns = [
        (v(0.45, 1.4, -0.02), Vec3::z(), 75.0 * arm * past(rest.x - 0.45)),
        (v(-0.45, 1.4, -0.02), Vec3::y(), 70.0 * arm * past(-rest.x - 0.45)),
        (v(-0.185, 1.4, -0.01), Vec3::z(), 60.0 * arm * past(-rest.x - 0.19)),
        (v(0.0, 0.5, 0.012), Vec3::x(), (55.0 * left + 25.0 * right) * leg * past(0.5 - rest.y)),
        (v(0.0, 0.9, 0.0), Vec3::x(), (20.0 * right - 45.0 * left) * leg * past(0.86 - rest.y)),
    ];
    turns.into_iter().fold(rest, |point, (pivot, axis, degrees)| {
        pivot + Rotation3::from_axis_angle(&Unit::new_unchecked(axis), degrees.to_radians()) * (point - pivot)
    })
}

#[test]
fn a_posed_figure_is_fitted_at_any_heading_and_quietly() {
    for degrees in [0.0, 125.0_f64] {
        let place = |point: Vec3| Rotation3::from_axis_angle(&Vec3::y_axis(), degrees.to_radians()) * striding(point);
        let report = assert_fits(&BODY.clone().map(place), place, 0.09);
        assert_eq!(report.bind.warnings, []);
    }
}

#[test]
fn a_bent_limb_hinges_as_it_is_bent() {
    let folder = Folder::with("in.glb", glb_of(&BODY.clone().map(striding)));
    folder.ok("rig in.glb -o out.glb --method empty");
    let glb = folder.glb("out.glb");
    for (name, hinge) in [("LeftUpperArm", Vec3::z()), ("LeftLowerArm", Vec3::z()), ("LeftLowerLeg", Vec3::x())] {
        let axes = crate::rigging::world(&glb, name);
        assert!(axes.column(0).xyz().dot(&hinge) > 0.9, "{name}: {axes}");
    }
}

#[test]
fn a_base_stays_still_and_a_sword_follows_its_hand() {
    let base = Shape::lathe(v(0.0, -0.25, 0.0), v(0.0, 0.0, 0.0), 32, 3, |t| {
        if t < 0.5 { (0.0, 1.5 * t) } else { (1.0, 1.5 * (1.0 - t)) }
    });
    let sword = Shape::capsule(v(-0.77, 1.37, -0.12), v(-0.77, 1.37, 0.9), 0.02);
    let shape = base.and(&sword).and(&BODY);
    assert_fits(&shape, |joint| joint, 0.08);
    let folder = Folder::with("in.glb", glb_of(&shape));
    let report = folder.ok("rig in.glb -o out.glb --format json").json();
    let joints = report["joints"].as_array().unwrap();
    assert!(joints.iter().any(|joint| joint["name"] == "Base" && joint["parent"].is_null()));
    folder.glb("out.glb").assert_valid_skins();
    for vertex in folder.glb("out.glb").vertices("Body") {
        let at = vertex.position;
        let is_base = at.y < -0.1 || at.y < 0.01 && at.xz().norm() > 0.4;
        assert!(!is_base || vertex.weight("Base") > 0.999, "{at:?}");
        assert!(at.y < 0.02 || vertex.weight("Base") == 0.0, "{at:?}");
        assert!(at.y < 1.0 || at.z < 0.3 || vertex.weight("RightHand") > 0.999, "{at:?}");
    }
}

#[test]
fn forward_and_a_head_pin_turn_a_creature_round() {
    let turned = try_with(&dog(), |options| options.forward = Some([0.0, 0.0, -1.0])).unwrap();
    let pinned = try_marked(&dog(), &[("Head", v(0.0, 0.62, -0.6))], &[]).unwrap();
    for report in [turned, pinned] {
        assert_eq!(report.forward, [0.0, 0.0, -1.0]);
        assert_near(&report, "LeftFrontFoot", v(-0.1, 0.15, -0.3), 0.15);
        assert!(at(&report, "Head").z < -0.3);
    }
    let error = try_with(&dog(), |options| options.forward = Some([0.0; 3])).unwrap_err().to_string();
    assert!(error.contains("direction"), "{error}");
}

#[test]
fn markers_imply_the_body_and_do_not_silence_a_bad_fit() {
    let report = try_marked(&fish(), &[("LeftHand", v(0.2, -0.07, 0.12))], &[]).unwrap();
    assert_eq!(report.body, BodyPlan::Humanoid);
    assert!(report.confidence < 0.5 && !report.bind.warnings.is_empty());
}

#[test]
fn a_pin_moves_its_twin_only_where_the_mesh_is_symmetric() {
    let report = try_marked(&BODY.clone().map(striding), &[("LeftHand", striding(v(0.67, 1.4, 0.0)))], &[]).unwrap();
    assert_near(&report, "RightHand", striding(v(-0.69, 1.4, 0.0)), 0.08);
    let report = try_marked(&dog(), &[("LeftHindFoot", v(0.1, 0.22, -0.27))], &[]).unwrap();
    assert_near(&report, "RightHindFoot", v(-0.1, 0.22, -0.27), 0.005);
}

#[test]
fn markers_add_and_remove_chains() {
    let pins = [("Tail3", v(0.0, 0.9, -0.3)), ("LeftLegC1", v(0.1, 1.1, 0.0)), ("LeftLegC2", v(0.3, 1.0, 0.0))];
    let report = try_marked(&BODY, &pins, &["pinky_01_l", "RightLowerLeg", "RightFoot"]).unwrap();
    pins.into_iter().for_each(|(name, place)| assert_near(&report, name, place, 1e-5));
    let parent_of = |name: &str| {
        let joint = report.joints.iter().find(|joint| joint.name == name)?;
        Some(report.joints[joint.parent?].name.as_str())
    };
    assert_eq!(["Tail1", "Tail3", "LeftLegC2"].map(parent_of), ["Hips", "Tail2", "LeftLegC1"].map(Some));
    assert_eq!(["LeftLittleDistal", "RightToes", "LeftToes"].map(parent_of), [None, None, Some("LeftFoot")]);
    for (name, words) in [("Hips", "whole skeleton"), ("LeftHnad", "'LeftHand'")] {
        let error = try_marked(&BODY, &[], &[name]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(Markers::open("fixtures/formats/markers-1-remove.toml").unwrap().remove, ["LeftLittleProximal"]);
}

#[test]
fn each_hand_gets_the_fingers_asked_for() {
    let arms = BODY.filter(|corners| corners.iter().all(|corner| corner.x.abs() < 0.72));
    let mittens = paired(&egg(v(0.78, 1.4, 0.0), v(0.1, 0.025, 0.05))).and(&arms);
    for (shape, count) in [(&*BODY, 0), (&*BODY, 1), (&*BODY, 3), (&mittens, 2), (&mittens, 5)] {
        let report = try_with(shape, |options| options.fingers = Some(count)).unwrap();
        let tips = names(&report).into_iter().filter(|name| name.starts_with("Right") && name.ends_with("Distal"));
        let tips: Vec<Vec3> = tips.map(|name| at(&report, name)).collect();
        assert_eq!(tips.len(), usize::from(count));
        assert!(tips.iter().all(|tip| (tip - v(-0.8, 1.4, 0.0)).norm() < 0.12), "{tips:?}");
        assert!(tips.iter().skip(1).is_sorted_by(|a, b| a.z > b.z + 0.003), "{tips:?}");
    }
    assert!(try_with(&BODY, |options| options.fingers = Some(6)).unwrap_err().to_string().contains("0 to 5"));
}

#[test]
fn a_quadruped_in_mid_stride_has_four_legs_and_its_head_in_front() {
    let swung = |point: Vec3| point + Vec3::z() * (0.4 * (0.45 - point.y).max(0.0) * (point.x * point.z).signum());
    let tusks = paired(&tubes(&[v(0.05, 0.8, 0.66), v(0.09, 0.55, 0.8), v(0.1, 0.5, 0.95)], 0.015));
    let report = try_with(&dog().map(swung).and(&tusks), |_| ()).unwrap();
    assert_eq!(report.body, BodyPlan::Quadruped);
    assert_near(&report, "Head", v(0.0, 0.82, 0.55), 0.12);
    for (name, x, z) in
        [("LeftFront", 0.1, 0.3), ("RightFront", -0.1, 0.3), ("LeftHind", 0.1, -0.3), ("RightHind", -0.1, -0.3)]
    {
        assert_near(&report, &format!("{name}Toes"), swung(v(x, 0.06, z)), 0.09);
    }
}

#[test]
fn forward_and_fingers_are_flags_and_settings() {
    let folder = Folder::with("in.glb", glb_of(&BODY));
    folder.write("autorig.toml", "[rig]\nforward = '-z'\nfingers = 0");
    for (flags, forward, joints) in [("", -1.0, 0), ("--forward +Z --fingers 2", 1.0, 4)] {
        let report = folder.ok(&format!("rig in.glb -o out.glb --method empty --format json {flags}")).json();
        assert_eq!(report["forward"][2].as_f64(), Some(forward));
        assert_eq!(report["joints"].to_string().matches("Distal").count(), joints);
    }
    folder.fails("rig in.glb -o out.glb --fingers 7", &["--fingers", "0 to 5"]);
}
