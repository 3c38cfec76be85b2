//! The studio, through its server. What its page does is tested in a browser, in `viewer/tests/studio.test.js`.
// The shown command is for a POSIX shell.
#![cfg(unix)]

mod client;
mod guards;
mod strokes;

use client::{Answer, Studio};
use serde_json::{Value, json};

use crate::support::{BARE, BODY, Folder, Glb};

const WALK: &[u8] = include_bytes!("../../fixtures/walk.bvh");
const ON_ARM: [f64; 3] = [0.3, 1.44, 0.0];

fn bare_obj() -> String {
    let vertices = BODY.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    vertices.chain(BODY.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1))).collect()
}

fn has_joint(answer: &Answer, name: &str) -> bool {
    answer.project()["fit"]["movable"].as_array().unwrap().contains(&name.into())
}

fn clip_names(glb: &Glb) -> Vec<&str> {
    glb.json["animations"].as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs Node, Chromium and `npm ci` in viewer/; .ci/run runs it"]
fn the_studio_works_in_a_browser() {
    let mut node = std::process::Command::new("node");
    node.args(["--test", "tests/studio.test.js"]).current_dir("viewer").env("AUTORIG", env!("CARGO_BIN_EXE_autorig"));
    assert!(node.status().unwrap().success());
}

#[test]
fn the_shown_command_gives_the_download_in_every_format() {
    let (studio, given) = (Studio::empty(), [("hero.glb", BARE), ("steps.bvh", WALK)]);
    studio.drop_files(&given[..1]).ok();
    studio.change(json!({"kind": "pin", "joints": [["LeftLowerArm", [0.47, 1.4, 0.0]]]}));
    studio.paint("LeftHand", ON_ARM).ok();
    studio.drop_files(&given[1..]).ok();
    let glb = studio.assert_command_gives_download("glb", &given).glb("hero-rigged.glb");
    assert_eq!(glb.worlds()[glb.find("LeftLowerArm")].column(3).x as f32, 0.47);
    let body = glb.vertices("Body");
    assert!((body[strokes::vertex_near(&body, [-0.3, 1.44, 0.0])].weight("RightHand") - 0.8).abs() < 1e-3);
    assert!(["idle", "steps"].iter().all(|name| clip_names(&glb).contains(name)));
    studio.assert_command_gives_download("fbx", &given);
    assert!(
        studio.assert_command_gives_download("vrm", &given).glb("hero-rigged.vrm").json["extensions"]["VRMC_vrm"]
            .is_object()
    );
}

#[test]
fn undo_and_redo_cover_every_kind_of_change() {
    let studio = Studio::empty();
    let state = |answer: Answer| (answer.project()["files"].clone(), answer.project()["clips"].clone(), answer.content);
    let tail = json!({"kind": "tail", "from": [0.0, 0.95, -0.08], "to": [0.0, 0.7, -0.3], "mirrored": true});
    let states = [
        studio.drop_files(&[("hero.glb", BARE)]).ok(),
        studio.change(json!({"kind": "addLimb", "limb": tail})),
        studio.paint("Tail1", ON_ARM).ok(),
        studio.set("target", json!("godot")),
        studio.drop_files(&[("steps.bvh", WALK)]).ok(),
        studio.drop_files(&[("other.obj", bare_obj().as_bytes())]).ok(),
    ]
    .map(state);
    assert!(states.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(states[..5].iter().rev().all(|before| state(studio.ask(json!("undo")).ok()) == *before));
    assert!(states[1..].iter().all(|after| state(studio.ask(json!("redo")).ok()) == *after));
    studio.ask(json!("undo")).ok();
    assert_eq!(studio.set("fingers", json!(0)).summary["status"]["canRedo"], false);
}

#[test]
fn limbs_come_and_go_and_the_body_turns() {
    let studio = Studio::empty();
    studio.drop_files(&[("hero.glb", BARE)]).ok();
    let add = |kind: &str, mirrored: bool| {
        let limb = json!({"kind": kind, "from": [0.1, 1.2, 0.0], "to": [0.5, 1.0, 0.0], "mirrored": mirrored});
        studio.change(json!({"kind": "addLimb", "limb": limb}))
    };
    let answer = add("limb", false);
    assert!(has_joint(&answer, "LeftLimbA3") && !has_joint(&answer, "RightLimbA1"));
    assert!(has_joint(&add("limb", true), "RightLimbB3"));
    let answer = studio.change(json!({"kind": "remove", "joint": "LeftLimbB1", "mirrored": true}));
    assert!(!has_joint(&answer, "LeftLimbB2") && !has_joint(&answer, "RightLimbB1"));
    assert!(has_joint(&studio.change(json!({"kind": "restore", "joint": "LeftLimbB1"})), "LeftLimbB2"));
    studio.ask(json!({"change": {"kind": "remove", "joint": "Hips", "mirrored": true}})).fails(&["whole skeleton"]);

    let turned = studio.change(json!({"kind": "turn", "quarters": 2}));
    assert!(
        turned.project()["settings"]["rig"]["forward"] == "-z" && turned.summary["notes"].to_string().contains("Undo")
    );
    let glb = Glb::parse(studio.download("glb"));
    assert!(glb.worlds()[glb.find("LeftHand")].column(3).x < -0.5);
    assert_eq!(studio.set("body", json!("quadruped")).project()["fit"]["body"], "quadruped");
}

#[test]
fn what_is_done_in_one_stance_and_scheme_holds_in_another() {
    let studio = Studio::empty();
    let markers = include_bytes!("../../fixtures/formats/markers-1.toml");
    studio.drop_files(&[("hero.glb", BARE), ("pins.toml", markers)]).ok();
    let before = Glb::parse(studio.download("glb")).vertices("Body");
    let vertex = strokes::vertex_near(&before, ON_ARM);
    studio.set("target", json!("unreal"));
    // The file calls this joint shin.R.
    studio.change(json!({"kind": "pin", "joints": [["calf_r", [-0.1, 0.52, 0.01]]]}));
    let lowered = Glb::parse(studio.download("glb")).vertices("Body")[vertex].position;
    assert!(lowered.y < before[vertex].position.y - 0.03);
    studio.paint("hand_l", lowered.into()).ok();
    studio.set("target", Value::Null);
    let glb = Glb::parse(studio.download("glb"));
    assert!((glb.vertices("Body")[vertex].weight("LeftHand") - 0.8).abs() < 1e-3);
    assert!((glb.worlds()[glb.find("RightLowerLeg")].column(3).y - 0.52).abs() < 1e-5);
    let missed = studio.paint("LeftHand", [5.0, 5.0, 5.0]).ok();
    assert!(missed.project()["edits"] == 1 && missed.summary["notes"].to_string().contains("no vertex"));
}

#[test]
fn saved_work_opens_again_beside_the_model_and_by_drop() {
    let folder = Folder::with("cast/hero.glb", BARE);
    let shared = "[rig]\nfingers = 1\n[[override]]\npaths = 'cast/*'\nrig.root = true\n[[override]]\npaths = 'props/*'\nrig.body = 'fish'";
    folder.write("autorig.toml", shared);
    let first = Studio::start(folder, "cast/hero.glb --no-open");
    let settings =
        first.change(json!({"kind": "pin", "joints": [["Head", [0.0, 1.6, 0.0]]]})).project()["settings"].clone();
    assert_eq!(settings, json!({"rig": {"fingers": 1, "root": true, "animate": true}}));
    first.paint("LeftHand", ON_ARM).ok();
    first.ask(json!({"save": {"mayReplace": false}})).ok();
    let [config, markers] = ["autorig", "markers"].map(|kind| first.folder.read(&format!("cast/hero.{kind}.toml")));
    let download = first.download("glb");

    let again = Studio::start(Folder::new(), &format!("{} --no-open", first.folder.path("cast/hero.glb").display()));
    assert!(again.download("glb") == download);
    let dropped = Studio::empty();
    dropped.drop_files(&[("cast/hero.glb", BARE)]).ok();
    dropped.drop_files(&[("hero.markers (1).toml", &markers)]).ok();
    dropped.drop_files(&[("autorig.toml", &config)]).ok();
    assert!(dropped.download("glb") == download);
}

#[test]
fn a_rigged_file_keeps_its_skeleton_until_another_is_asked_for() {
    let folder = Folder::with("unbound.glb", include_bytes!("../../fixtures/mannequin.glb"));
    folder.ok("bind unbound.glb -o bound.glb");
    let studio = Studio::empty();
    for (name, job) in [("unbound.glb", "bind"), ("bound.glb", "keep")] {
        let given = [(name, &folder.read(name)[..])];
        assert_eq!(studio.drop_files(&given).ok().project()["job"], job);
        studio.paint("hand.L", ON_ARM).ok();
        for format in ["fbx", "vrm", "glb"] {
            studio.assert_command_gives_download(format, &given);
        }
        let body = Glb::parse(studio.download("glb")).vertices("Body");
        assert!((body[strokes::vertex_near(&body, ON_ARM)].weight("hand.L") - 0.8).abs() < 1e-3);
    }
    assert!(has_joint(&studio.set("replace", json!(true)), "LeftHand"));
}

#[test]
fn a_side_file_may_come_in_a_later_drop() {
    let folder = Folder::with("bare.glb", BARE);
    folder.ok("convert bare.glb -o hero.gltf");
    let gltf = String::from_utf8(folder.read("hero.gltf")).unwrap().replace("hero.bin", "my%20data/hero.bin");
    let (studio, buffer) = (Studio::empty(), folder.read("hero.bin"));
    studio.drop_files(&[("hero.gltf", gltf.as_bytes())]).fails(&["hero.bin", "missing"]);
    assert_eq!(studio.drop_files(&[("hero.bin", &buffer)]).ok().project()["name"], "hero.gltf");
    studio.assert_command_gives_download("glb", &[("hero.gltf", gltf.as_bytes()), ("my data/hero.bin", &buffer)]);
}

#[test]
fn a_folder_gives_only_its_characters_own_settings() {
    let answer = Studio::empty().drop_files(&[
        ("cast/hero.glb", BARE),
        ("cast/autorig.toml", b"[rig]\nfingers = 1"),
        ("cast/hero.markers.toml", b"remove = ['LeftToes']"),
        ("cast/villain.autorig.toml", b"[rig]\nbody = 'snake'"),
        ("cast/tools/pyproject.toml", b"[project]"),
    ]);
    let answer = answer.ok();
    assert_eq!(answer.project()["settings"], json!({"rig": {"fingers": 1, "animate": true}}));
    assert!(has_joint(&answer, "RightToes") && !has_joint(&answer, "LeftToes"));
}

/// The page's character comes from kept steps, and a download's from none.
#[test]
fn the_page_shows_the_weights_that_are_downloaded() {
    let studio = Studio::empty();
    studio.drop_files(&[("hero.glb", BARE)]).ok();
    studio.paint("LeftHand", ON_ARM).ok();
    studio.set("stance", json!("a"));
    let pinned = studio.change(json!({"kind": "pin", "joints": [["LeftLowerArm", [0.47, 1.4, 0.0]]]}));
    let shown: Value = serde_json::from_slice(&pinned.content).unwrap();
    let downloaded = autorig::page_data(&crate::support::asset(&studio.download("glb")), &Default::default()).unwrap();
    let downloaded: Value = serde_json::from_str(&downloaded).unwrap();
    assert!(shown["figures"][0]["weights"] != Value::Null);
    assert!(shown["figures"][0]["weights"] == downloaded["figures"][0]["weights"]);
}

#[test]
fn a_model_that_is_exported_again_is_read_again() {
    let studio = Studio::start(Folder::with("hero.obj", bare_obj()), "hero.obj --no-open");
    let before = studio.paint("LeftHand", ON_ARM).ok().content;
    studio.folder.write("hero.obj", bare_obj() + "v 0 1 0\nv 0 1 0.01\nv 0.01 1 0\nf -1 -2 -3\n");
    let file = std::fs::File::options().write(true).open(studio.folder.path("hero.obj")).unwrap();
    file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    let after = studio.ask(json!("show")).ok();
    assert!(after.summary["notes"][0] == "hero.obj has changed, and was read again." && after.content != before);
    assert_eq!(after.project()["edits"], 1);
}

#[test]
fn a_file_that_does_not_open_or_a_port_that_is_taken_ends_the_command() {
    Folder::with("cut.glb", &BARE[..100]).fails("studio cut.glb --no-open", &["cut.glb"]);
    let studio = Studio::empty();
    let port = studio.host.rsplit(':').next().unwrap();
    studio.folder.fails(&format!("studio --no-open --port {port}"), &[port, "--port"]);
}
