//! `autorig animate`.

mod creatures;

use crate::generator::Vec3;
use crate::generator::shape::Shape;
use crate::support::{Folder, Glb, figure};

/// Holds the skinned mannequin.
fn folder() -> Folder {
    let folder = Folder::with("bare.glb", figure(&[]).glb());
    folder.ok("bind bare.glb -o man.glb");
    folder
}

/// One clip, with its seconds and its speed.
fn animated(folder: &Folder, flags: &str) -> (Glb, f64, f64) {
    let report = folder.ok(&format!("animate man.glb -o out.glb --format json {flags}")).json();
    let [seconds, speed] = ["seconds", "speed"].map(|key| report["animations"][0][key].as_f64().unwrap());
    (folder.glb("out.glb"), seconds, speed)
}

fn at(glb: &mut Glb, joint: &str, time: f64) -> Vec3 {
    glb.play(time);
    glb.position(joint)
}

#[test]
fn a_walk_plants_its_feet_and_travels_at_the_given_speed() {
    let (mut glb, seconds, speed) = animated(&folder(), "--motion walk --speed 1.1");
    assert!((speed - 1.1).abs() < 1e-6, "{speed}");
    let standing = glb.position("foot.L");
    let [early, late, swinging] = [0.14, 0.28, 0.72].map(|phase| at(&mut glb, "foot.L", phase * seconds));
    assert!((early - late).norm() < 0.003 && (early.y - standing.y).abs() < 0.005, "{early} {late}");
    assert!(swinging.y > standing.y + 0.05, "{swinging}");
    for joint in ["foot.L", "hand.R", "head"] {
        let travel = at(&mut glb, joint, seconds) - at(&mut glb, joint, 0.0);
        assert!((travel - Vec3::z() * 1.1 * seconds).norm() < 0.002, "{joint}: {travel}");
    }
}

#[test]
fn arms_hang_and_swing_against_the_legs() {
    let (mut glb, ..) = animated(&folder(), "--motion walk");
    glb.play(0.0);
    assert!(glb.position("foot.L").z > glb.position("foot.R").z + 0.4);
    assert!(glb.position("hand.R").z > glb.position("hand.L").z + 0.15);
    assert!(glb.position("hand.L").y < glb.position("upper_arm.L").y - 0.35);
}

#[test]
fn a_run_in_place_leaves_the_ground_and_gets_nowhere() {
    let (mut glb, seconds, speed) = animated(&folder(), "--motion Run --in-place");
    assert!((2.5..4.5).contains(&speed), "{speed}");
    let standing = glb.position("foot.L").y;
    assert!(["foot.L", "foot.R"].iter().all(|foot| at(&mut glb, foot, 0.42 * seconds).y > standing + 0.03));
    assert!((at(&mut glb, "head", seconds) - at(&mut glb, "head", 0.0)).norm() < 1e-3);
}

#[test]
fn knees_bend_as_measured_in_people() {
    let walking = [(0.14, 22.0), (0.4, 8.0), (0.6, 39.0), (0.72, 65.0), (0.86, 33.0)];
    let running = [(0.15, 54.0), (0.5, 47.0), (0.7, 103.0), (0.9, 44.0)];
    let folder = Folder::with("bare.glb", include_bytes!("../../fixtures/mannequin.glb"));
    folder.ok("bind bare.glb -o man.glb");
    let bend = |[hip, knee, ankle]: [Vec3; 3]| (knee - hip).angle(&(ankle - knee)).to_degrees();
    // The published angles count from standing, and the mannequin stands with its knees a little bent.
    let (leg, standing) = (["thigh.L", "shin.L", "foot.L"], folder.glb("man.glb"));
    let at_rest = bend(leg.map(|joint| standing.position(joint)));
    for (motion, published) in [("walk", &walking[..]), ("run", &running)] {
        let (mut glb, seconds, _) = animated(&folder, &format!("--motion {motion}"));
        for (phase, degrees) in published {
            let bend = bend(leg.map(|joint| at(&mut glb, joint, phase * seconds))) - at_rest;
            assert!((bend - degrees).abs() < 10.0, "{motion} at {phase}: {bend}");
        }
    }
}

#[test]
fn a_sword_in_the_hand_stays_above_the_floor() {
    let mut model = figure(&[]);
    // In the hand's space, where Y runs along the fingers.
    let blade = model.primitive(&Shape::capsule(Vec3::y() * 0.1, Vec3::y() * 1.1, 0.01));
    let sword = model.mesh_of("Sword", vec![blade], Some(model.find("hand.R")));
    model.node(serde_json::json!({"name": "point", "translation": [0.0, 1.1, 0.0]}), Some(sword));
    let folder = Folder::with("bare.glb", model.glb());
    folder.ok("bind bare.glb -o man.glb");
    let (mut glb, seconds, _) = animated(&folder, "--motion walk");
    assert!((0..10).all(|step| at(&mut glb, "point", 0.1 * f64::from(step) * seconds).y > 0.0));
}

#[test]
fn springs_are_keyed_unless_the_player_swings_them() {
    let folder = Folder::with("bare.glb", include_bytes!("../../fixtures/dancer.glb"));
    folder.ok("rig bare.glb --chains -o man.glb");
    let channels = |flags: &str| {
        let (glb, ..) = animated(&folder, &format!("--motion walk {flags}"));
        glb.json["animations"][0]["channels"].as_array().unwrap().len()
    };
    assert!(channels("") > channels("--no-bake-springs") + 10);
}

#[test]
fn a_vrm_animation_gets_the_new_clip_also_if_that_replaces_one() {
    let folder = folder();
    folder.ok("animate man.glb -o both.glb --motion walk,run");
    folder.ok("animate both.glb -o run.vrma --motion run");
    let glb = folder.glb("run.vrma");
    assert_eq!((glb.count("animations"), glb.json["animations"][0]["name"].as_str()), (1, Some("run")));
}

#[test]
fn a_stored_style_shortens_the_stride_and_leans() {
    let folder = folder();
    folder.write("style.toml", include_str!("../../fixtures/formats/style-1.toml"));
    let [plain, styled] = ["", " --style style.toml"].map(|style| {
        let (mut glb, seconds, _) = animated(&folder, &format!("--motion walk --speed 1.2{style}"));
        (seconds, at(&mut glb, "head", 0.0).z)
    });
    assert!((styled.0 / plain.0 - 0.9).abs() < 1e-3 && styled.1 > plain.1 + 0.05, "{plain:?} {styled:?}");
}

#[test]
fn what_cannot_be_done_is_refused_with_what_can() {
    let folder = folder();
    folder.fails("animate man.glb -o out.glb --motion fly", &["'fly'", "idle, walk, run, jump"]);
    folder.fails("animate man.glb -o out.glb --speed 40", &["--speed", "walk"]);
    folder.write("style.toml", "bounce = 9");
    folder.fails("animate man.glb -o out.glb --style style.toml", &["style.toml", "bounce", "0 to 3"]);
}

#[test]
fn rig_adds_all_motions_when_asked() {
    let folder = Folder::with("bare.glb", include_bytes!("../../fixtures/bare.glb"));
    folder.ok("rig bare.glb --animate -o out.glb");
    let glb = folder.glb("out.glb");
    let names: Vec<_> = (0..glb.count("animations")).map(|clip| &glb.json["animations"][clip]["name"]).collect();
    assert_eq!(names, ["idle", "walk", "run", "jump", "turn-left", "turn-right", "crouch-walk", "wave"]);
}
