//! `autorig rig` as a command: its file, its options and its messages.

use nalgebra::{Matrix4, Rotation3};

use crate::generator::model::Model;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

const RIGGED: &[u8] = include_bytes!("../../fixtures/mannequin.glb");

fn with_bare() -> Folder {
    Folder::with("in.glb", BARE)
}

pub fn world(glb: &Glb, name: &str) -> Matrix4<f64> {
    glb.worlds()[glb.find(name)]
}

fn place(glb: &Glb, name: &str) -> Vec3 {
    world(glb, name).column(3).xyz()
}

#[track_caller]
fn assert_at(glb: &Glb, name: &str, wanted: Vec3, tolerance: f64) {
    assert!((place(glb, name) - wanted).norm() < tolerance, "{name} is at {:?}, not {wanted:?}", place(glb, name));
}

fn body_moved_by(moved: impl Fn(Vec3) -> Vec3) -> Vec<u8> {
    let mut model = Model::default();
    model.mesh("Body", &BODY.clone().map(moved));
    model.glb()
}

#[test]
fn the_example_is_rigged_in_place_and_the_same_on_any_thread_count() {
    let folder = with_bare();
    let run = folder.ok("rig in.glb -o out.glb");
    assert!(run.stdout.starts_with("Fitted a humanoid of 54 joints, with +Y up, facing +Z"), "{}", run.stdout);
    assert_eq!(run.stderr, "");
    let (before, after) = (folder.glb("in.glb"), folder.glb("out.glb"));
    after.assert_valid_skins();
    ["Body", "Tunic", "Eyes"].into_iter().for_each(|mesh| after.assert_looks_like(&before, mesh));
    assert_eq!(after.json["materials"], before.json["materials"]);
    let body = after.vertices("Body");
    let shin: Vec<_> =
        body.iter().filter(|vertex| vertex.position.x > 0.0 && (0.2..0.35).contains(&vertex.position.y)).collect();
    assert!(!shin.is_empty() && shin.iter().all(|vertex| vertex.weight("LeftLowerLeg") > 0.8));
    folder.ok("rig in.glb -o one.glb --threads 1");
    assert!(folder.read("one.glb") == after.bytes);
    folder.fails("bind in.glb -o bound.glb", &["autorig rig"]);

    // Y runs along the bone, and Z is where it goes when the joint flexes.
    for (name, along, flexes) in [
        ("LeftLowerLeg", -Vec3::y(), -Vec3::z()),
        ("RightLowerArm", -Vec3::x(), Vec3::z()),
        ("LeftIndexIntermediate", Vec3::x(), -Vec3::y()),
    ] {
        let axes = world(&after, name);
        assert!(axes.column(1).xyz().dot(&along) > 0.9 && axes.column(2).xyz().dot(&flexes) > 0.9, "{name}: {axes}");
    }
}

#[test]
fn each_scheme_names_the_joints_so_that_they_bind_alike() {
    let folder = with_bare();
    for (scheme, [head, forearm, finger]) in [
        ("mixamo", ["mixamorig:Head", "mixamorig:LeftForeArm", "mixamorig:RightHandPinky3"]),
        ("unreal", ["head", "lowerarm_l", "pinky_03_r"]),
        ("rigify", ["spine.006", "forearm.L", "f_pinky.03.R"]),
    ] {
        folder.ok(&format!("rig in.glb -o out.glb --names {scheme}"));
        let glb = folder.glb("out.glb");
        assert_at(&glb, forearm, v(0.45, 1.4, -0.02), 0.06);
        assert_at(&glb, finger, v(-0.825, 1.4, -0.054), 0.02);
        assert!(
            glb.vertices("Body")
                .iter()
                .filter(|vertex| vertex.position.y > 1.7)
                .all(|vertex| vertex.weight(head) > 0.9)
        );
    }
}

#[test]
fn markers_pin_joints_and_their_twins_follow() {
    let folder = with_bare();
    folder.write("pins.toml", include_str!("../../fixtures/formats/markers-1.toml"));
    let report = folder.ok("rig in.glb -o out.glb --markers pins.toml --format json").json();
    let glb = folder.glb("out.glb");
    assert_at(&glb, "LeftHand", v(0.69, 1.4, 0.0), 1e-5);
    assert_at(&glb, "LeftUpperLeg", v(0.088, 0.9, 0.0), 1e-5);
    assert_at(&glb, "RightLowerLeg", v(-0.105, 0.5, 0.012), 1e-5);
    assert_at(&glb, "RightHand", v(-0.69, 1.4, 0.0), 1e-3);
    let head = report["joints"].as_array().unwrap().iter().find(|joint| joint["name"] == "Head").unwrap();
    assert_eq!((report["body"].as_str(), head["confidence"].as_f64()), (Some("humanoid"), Some(1.0)));

    folder.write("pins.toml", "\u{feff}[joints]\r\nlefthand = [0.55, 1.4, 0]\r\n\r\nChest = [0, 1.1, 0.02]\r\n");
    folder.ok("rig in.glb -o short.glb --markers pins.toml");
    let short = folder.glb("short.glb");
    assert_at(&short, "Chest", v(0.0, 1.1, 0.02), 1e-5);
    assert!(place(&short, "LeftLowerArm").x < place(&glb, "LeftLowerArm").x - 0.04);
}

#[test]
fn written_markers_give_the_same_skeleton_again() {
    let folder = with_bare();
    let first = folder.ok("rig in.glb -o a.glb --names rigify --write-markers m.toml --format json").json();
    assert_eq!(autorig::Markers::open(folder.path("m.toml")).unwrap().joints.len(), 13);
    folder.ok("rig in.glb -o b.glb --names rigify --markers m.toml");
    let (a, b) = (folder.glb("a.glb"), folder.glb("b.glb"));
    for name in first["joints"].as_array().unwrap().iter().map(|joint| joint["name"].as_str().unwrap()) {
        assert_at(&b, name, place(&a, name), 0.015);
    }
}

#[test]
fn bad_markers_are_explained() {
    let folder = with_bare();
    for (text, words) in [
        ("[joints]\nLeftHnad = [0.7, 1.4, 0]", &["LeftHnad", "'LeftHand'"][..]),
        ("[joints]\nLeftHand = [70, 140, 0]", &["far outside", "units"]),
        ("[joints]\nLeftHand = [nan, 1, 0]", &["far outside"]),
        ("[joints]\nLeftHand = [0,7, 1,4, 0]", &["m.toml", "5 numbers"]),
        ("[joints]\nLeftHand = [0.7, 1.4, 0]\nhand_l = [0.7, 1.4, 0]", &["twice"]),
        ("\nLeftHand = [0.7, 1.4, 0]", &["m.toml: line 2", "[joints]"]),
        ("version = 2\nother = 1", &["version is 2"]),
        ("", &["no joint"]),
    ] {
        folder.write("m.toml", text);
        folder.fails("rig in.glb -o out.glb --markers m.toml", words);
    }
    folder.fails("rig in.glb -o out.glb --write-markers in.glb", &[".toml"]);
    assert_eq!(folder.list(""), ["in.glb", "m.toml"]);
}

#[test]
fn upright_stands_the_character_on_the_origin() {
    let turn = Rotation3::from_euler_angles(std::f64::consts::FRAC_PI_2, 0.0, 0.6);
    let folder = Folder::with("in.glb", body_moved_by(|point| turn * point + v(3.0, -2.0, 5.0)));
    folder.ok("rig in.glb -o out.glb --upright");
    let glb = folder.glb("out.glb");
    let off = glb.vertices("Body").into_iter().zip(&BODY.positions).map(|(vertex, was)| (vertex.position - was).norm());
    assert!(off.fold(0.0, f64::max) < 0.02);
    assert_at(&glb, "LeftHand", v(0.69, 1.4, 0.0), 0.06);
}

#[test]
fn a_skeleton_is_replaced_only_on_request_and_leaves_nothing_behind() {
    let folder = Folder::with("unbound.glb", RIGGED);
    folder.ok("bind unbound.glb -o in.glb");
    folder.fails("rig in.glb -o out.glb", &["in.glb", "already has a skeleton", "--replace"]);
    assert!(folder.ok("rig in.glb -o out.glb --replace").stderr.contains("went with the old skeleton: 'wave'"));
    folder.ok("rig out.glb -o again.glb --replace");
    let (out, again) = (folder.glb("out.glb"), folder.glb("again.glb"));
    again.assert_valid_skins();
    again.assert_looks_like(&folder.glb("in.glb"), "Body");
    assert_eq!((again.count("skins"), again.count("animations"), again.count("nodes")), (1, 0, out.count("nodes")));
    assert!(!out.json["nodes"].to_string().contains("forearm.L"));
}

#[test]
fn a_template_keeps_its_names_hierarchy_and_axes() {
    // Twice as large, wider still, and facing the other way.
    let moved = |point: Vec3| v(-2.3 * point.x, 2.0 * point.y, -2.0 * point.z);
    let folder = Folder::with("in.glb", body_moved_by(moved));
    folder.write("studio.glb", mannequin::dressed().glb());
    folder.write("m.toml", "[joints]\n\"shin.L\" = [-0.24, 0.9, 0]");
    folder.ok("rig in.glb -o out.glb --template studio.glb --markers m.toml");
    let (studio, out) = (folder.glb("studio.glb"), folder.glb("out.glb"));
    out.assert_valid_skins();
    out.assert_looks_like(&folder.glb("in.glb"), "Body");
    assert_at(&out, "shin.L", v(-0.24, 0.9, 0.0), 1e-4);
    for name in ["root", "hips", "head", "forearm.L", "hand.R", "index_2.L", "thigh.R", "foot.L", "toe.R"] {
        assert_at(&out, name, moved(place(&studio, name)), 0.16);
        for axis in 0..3 {
            let [was, is] = [&studio, &out].map(|glb| world(glb, name).column(axis).xyz().normalize());
            assert!(v(-was.x, was.y, -was.z).dot(&is) > 0.95, "{name}");
        }
        let children = |glb: &Glb| -> Vec<String> {
            let children = glb.node(name)["children"].as_array().into_iter().flatten();
            children.map(|child| glb.json["nodes"][child.as_u64().unwrap() as usize]["name"].to_string()).collect()
        };
        assert_eq!(children(&out), children(&studio));
    }
    folder.fails("rig studio.glb -o x.glb --replace --template in.glb", &["in.glb", "no skeleton"]);
}

#[test]
fn a_batch_follows_the_config_and_sees_changed_markers() {
    let folder = Folder::with("cast/hero.glb", BARE);
    folder.write("autorig.toml", "[bind]\nkeep-weights = true\n[rig]\nnames = 'unreal'\n[[override]]\npaths = 'hero.glb'\nrig.markers = 'hero.toml'");
    for height in [1.55, 1.6] {
        folder.write("hero.toml", format!("[joints]\nhead = [0, {height}, 0]"));
        folder.ok("rig cast --out-dir out --incremental");
        assert_at(&folder.glb("out/hero.glb"), "head", v(0.0, height, 0.0), 1e-5);
    }
}
