//! The rules that judge weights: loud on damage, and quiet on its sound look-alikes.

use std::sync::LazyLock;

use autorig::{CheckOptions, Finding, Rule, Severity};

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

static SOUND: LazyLock<Vec<Vertex>> = LazyLock::new(|| bind(&figure(&[])).vertices("Body"));

/// The bound mannequin, with each weight moved to the joint that `moved` names for its joint and position.
pub fn repainted(moved: impl Fn(&str, Vec3) -> Option<&'static str>) -> Model {
    let mut rig = mannequin::skeleton();
    rig.skin();
    let row = |vertex: usize, position| {
        let mut row = std::collections::BTreeMap::new();
        for (name, &weight) in &SOUND[vertex].weights {
            *row.entry(rig.find(moved(name, position).unwrap_or(name)) as u16).or_default() += weight as f32;
        }
        row.into_iter().collect()
    };
    painted(rig.clone(), "Body", &BODY, row)
}

pub fn dead(joint: &'static str, heir: &'static str) -> Model {
    repainted(|name, _| (name == joint).then_some(heir))
}

fn findings(model: &Model) -> Vec<Finding> {
    autorig::check(&asset(&model.glb()), &CheckOptions::default())
}

/// The joints that a rule warns of, sorted.
fn blamed(model: &Model, rule: Rule) -> Vec<String> {
    let warnings = findings(model).into_iter().filter(|found| found.rule == rule && found.severity > Severity::Info);
    let mut joints: Vec<String> = warnings.flat_map(|found| found.joints).collect();
    joints.sort();
    joints
}

fn assert_quiet(model: &Model) {
    let findings = findings(model);
    assert!(findings.iter().all(|finding| finding.severity == Severity::Info), "{findings:#?}");
}

fn is_left_finger(name: &str) -> bool {
    name.ends_with(".L") && ["_1", "_2", "_3"].iter().any(|bone| name.contains(bone))
}

#[test]
fn a_dead_elbow_head_or_set_of_fingers_is_a_warning() {
    assert_eq!(blamed(&dead("forearm.L", "upper_arm.L"), Rule::DeadJoint), ["forearm.L"]);
    let headless = repainted(|name, _| (name == "head" || name.starts_with("eye")).then_some("neck"));
    assert_eq!(blamed(&headless, Rule::DeadJoint), ["head"]);
    let fingers = blamed(&repainted(|name, _| is_left_finger(name).then_some("hand.L")), Rule::DeadJoint);
    assert!(fingers.len() >= 5 && fingers.iter().all(|name| is_left_finger(name)), "{fingers:?}");
}

#[test]
fn a_body_on_one_joint_is_found_with_or_without_limbs() {
    assert!(!blamed(&repainted(|_, _| Some("hips")), Rule::DeadJoint).is_empty());
    let stiff_worm = painted(chain_rig(5), "Worm", &arm_shape(), |_, _| vec![(0, 1.0)]);
    assert_eq!(blamed(&stiff_worm, Rule::DeadJoint), ["j1", "j2", "j3"]);
}

#[test]
fn a_spare_spine_joint_and_a_garment_on_a_whole_skeleton_are_no_damage() {
    let spare = dead("spine", "hips");
    assert_quiet(&spare);
    assert!(findings(&spare).iter().any(|found| found.rule == Rule::DeadJoint && found.joints == ["spine"]));

    let mut rig = mannequin::skeleton();
    rig.skin();
    let chest = rig.find("chest") as u16;
    let cape = Shape::sheet(6, 12, |across, down| v(0.5 * across - 0.25, 1.4 - 1.1 * down, -0.09));
    assert_eq!(blamed(&painted(rig, "Cape", &cape, |_, _| vec![(chest, 1.0)]), Rule::DeadJoint), [""; 0]);
}

#[test]
fn flesh_on_a_far_joint_is_found_with_its_joint_and_count() {
    assert_eq!(blamed(&dead("forearm.L", "forearm.R"), Rule::FarJoint), ["forearm.R"]);
    let on_knee = |position: Vec3| position.x > 0.0 && (0.5..0.55).contains(&position.y);
    let found = findings(&repainted(|_, position| on_knee(position).then_some("hand.R")));
    let far: Vec<_> = found.iter().filter(|found| found.rule == Rule::FarJoint).map(|found| found.count).collect();
    assert_eq!(far, [BODY.positions.iter().filter(|position| on_knee(**position)).count()]);
}

#[test]
fn a_braid_of_loose_beads_may_follow_the_head_down_the_back_but_one_bead_alone_may_not() {
    let with_beads = |beads: std::ops::Range<i32>| {
        let bead = |step: i32| Shape::ball(v(0.0, 1.65 - 0.07 * f64::from(step), -0.14), 0.025, 6);
        let braid = beads.map(bead).reduce(|all, bead| all.and(&bead)).unwrap();
        let body = repainted(|_, _| None);
        let head = body.find("head") as u16;
        painted(body, "Braid", &braid, |_, _| vec![(head, 1.0)])
    };
    assert_quiet(&with_beads(0..11));
    assert_eq!(blamed(&with_beads(10..11), Rule::FarJoint), ["head"]);
}

#[test]
fn a_skirt_may_follow_both_thighs_and_a_pedestal_the_root() {
    let body = repainted(|_, _| None);
    let [left, right, root] = ["thigh.L", "thigh.R", "root"].map(|name| body.find(name) as u16);
    let skirt = Shape::tube(v(0.0, 0.9, 0.0), v(0.0, 0.5, 0.0), 0.22, 24, 8);
    let blend = |_, position: Vec3| vec![(left, 0.5 + 1.5 * position.x as f32), (right, 0.5 - 1.5 * position.x as f32)];
    let pedestal = Shape::ball(v(0.0, -0.1, 0.0), 0.09, 8);
    assert_quiet(&painted(painted(body, "Skirt", &skirt, blend), "Pedestal", &pedestal, |_, _| vec![(root, 1.0)]));
}

#[test]
fn the_worst_frame_of_the_clips_is_named_and_preview_shows_it() {
    let spike = BODY.positions.iter().copied().find(|p| p.x > 0.0 && (0.5..0.6).contains(&p.y)).unwrap();
    let animated = |mut model: Model| {
        model.animation("nod", 1.0, 3, &[("head", &|phase| v(0.3 * phase, 0.0, 0.0))]);
        let raise = |phase: f64| v(0.0, 0.0, -1.2 * (1.0 - (2.0 * phase - 1.0).abs()));
        model.animation("raise", 3.0, 7, &[("upper_arm.R", &raise)]);
        model
    };
    assert_quiet(&animated(repainted(|_, _| None)));
    let folder = Folder::with("in.glb", animated(repainted(|_, at| (at == spike).then_some("hand.R"))).glb());
    let found = folder.ok("check in.glb --select clip-stretch --format json").json()["files"][0]["findings"][0].clone();
    assert!(found["severity"] == "warning" && found["clip"] == "raise" && found["time"] == 1.5, "{found}");
    assert!(found["joints"].as_array().unwrap().contains(&"hand.R".into()), "{found}");
    let command = found["fix"].as_str().unwrap().split('`').nth(1).unwrap();
    assert_eq!(command, "autorig preview FILE --animation 1 --time 1.5 -o frame.png");
    folder.ok(&command.replace("autorig ", "").replace("FILE", "in.glb --size 64"));
    folder.ok("check in.glb --select clip-stretch --fail-on warning --waive clip-stretch=hand.R");

    let clips = folder.ok("inspect in.glb --format json").json()["clips"].clone();
    assert_eq!(clips[1], serde_json::json!({"name": "raise", "seconds": 3.0, "tracks": 1}));
    assert!(folder.ok("inspect in.glb").stdout.lines().any(|line| line.contains("raise") && line.contains("3.00 s")));
}

#[test]
fn a_clip_that_scales_the_character_stretches_nothing_and_a_damaged_one_is_a_warning() {
    let mut model = painted(arm_rig(), "Arm", &arm_shape(), |_, position| elbow(position));
    let (input, output) = (model.floats(&[[0.0], [1.0]], None), model.floats(&[[1.0; 3], [20.0; 3]], None));
    model.json["animations"] = serde_json::json!([{
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
    }]);
    assert!(findings(&model).is_empty());
    model.json["animations"][0]["channels"][0]["sampler"] = 9.into();
    let found: Vec<_> = findings(&model).iter().map(|found| (found.rule, found.severity)).collect();
    assert_eq!(found, [(Rule::Unreadable, Severity::Warning)]);
    assert!(Folder::with("in.glb", model.glb()).ok("inspect in.glb").stderr.contains("clips are not listed"));
}

#[test]
fn gross_damage_fails_a_plain_check_unless_an_earlier_baseline_has_it_as_a_warning() {
    let folder = Folder::with("stiff.glb", dead("forearm.L", "upper_arm.L").glb());
    folder.write("crossed.glb", dead("forearm.L", "forearm.R").glb());
    folder.write("frozen.glb", repainted(|_, _| Some("hips")).glb());
    let body = repainted(|_, _| None);
    let hand = body.find("hand.R") as u16;
    folder
        .write("orb.glb", painted(body, "Orb", &Shape::ball(v(0.3, 0.2, 0.0), 0.1, 8), |_, _| vec![(hand, 1.0)]).glb());
    assert!(folder.run("check .").stdout.ends_with("2 failed: crossed.glb, frozen.glb\n"));

    folder.ok("check . --write-baseline old.json");
    let old = String::from_utf8(folder.read("old.json")).unwrap();
    folder.write("old.json", old.replace("\"error\"", "\"warning\""));
    folder.ok("check . --baseline old.json");
}
