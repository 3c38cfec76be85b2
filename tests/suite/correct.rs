//! `correct`, and what other commands make of a corrected file.

use serde_json::{Value, json};

use crate::generator::model::{Model, VERTICES, floats};
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

const RADIUS: f64 = 0.15;

/// `j0`, `j1` and `j2`, one apart, in a tube. The clip `twist` turns the last, and `bend` the middle one.
fn limb() -> Model {
    let mut model = Model::default();
    model.chain(&["j0", "j1", "j2"], "", &[0.0, 1.0, 2.0, 3.0].map(|y| v(0.0, y, 0.0)));
    model.skin();
    model.animation("twist", 1.0, 2, &[("j2", &|t| Vec3::y() * t * 150f64.to_radians())]);
    model.animation("bend", 1.0, 2, &[("j1", &|t| Vec3::x() * t * 110f64.to_radians())]);
    painted(model, "Limb", &tube(), |_, position| {
        let [fore, hand] = [1.0, 2.0].map(|joint| ((position.y - joint) / 0.4 + 0.5).clamp(0.0, 1.0) as f32);
        let mut row = vec![(0, 1.0 - fore), (1, fore - hand), (2, hand)];
        row.sort_by(|a, b| b.1.total_cmp(&a.1));
        row.retain(|slot| slot.1 > 0.0);
        row
    })
}

fn tube() -> Shape {
    Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 3.0, 0.0), RADIUS, 16, 60).with_smooth_normals()
}

/// The limb with a morph target `swell`, which the clip `bend` raises from 0 to 1.
fn limb_with_morph() -> Model {
    let mut model = limb();
    let offsets = model.floats::<3>(&floats(&vec![Vec3::z(); tube().positions.len()]), VERTICES);
    model.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": offsets}]);
    model.json["meshes"][0]["extras"] = json!({"targetNames": ["swell"]});
    let (ramp, node) = (model.floats(&[[0.0], [1.0]], None), model.find("Limb"));
    let bend = &mut model.json["animations"][1];
    bend["samplers"].as_array_mut().unwrap().push(json!({"input": ramp, "output": ramp}));
    bend["channels"].as_array_mut().unwrap().push(json!({"sampler": 1, "target": {"node": node, "path": "weights"}}));
    model
}

fn corrected(model: &Model, flags: &str) -> Folder {
    let folder = Folder::with("in.glb", model.glb());
    folder.ok(&format!("correct in.glb -o out.glb {flags}"));
    folder.glb("out.glb").assert_valid_skins();
    folder
}

fn posed(folder: &Folder, arguments: &str) -> Vec<Vec3> {
    let glb = Glb::parse(folder.ok(&format!("pose {arguments} -o -")).bytes);
    glb.vertices("Limb").iter().map(|vertex| vertex.position).collect()
}

/// Writes `viewer.glb`, in which only the baked tracks are left, as a viewer sees it.
fn hide_drivers(folder: &Folder, name: &str) {
    let mut bytes = folder.read(name);
    let at = bytes.windows(14).position(|window| window == b"autorigDrivers").unwrap();
    bytes[at] = b'x';
    folder.write("viewer.glb", bytes);
}

fn farthest(a: &[Vec3], b: &[Vec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max)
}

/// The least and the greatest distance from the Y axis, in radii.
fn girths(points: &[Vec3]) -> (f64, f64) {
    points.iter().map(|point| point.xz().norm() / RADIUS).fold((f64::MAX, 0.0), |(a, b), r| (a.min(r), b.max(r)))
}

#[test]
fn a_twisted_wrist_keeps_its_girth_in_a_viewer_and_between_keys() {
    let folder = corrected(&limb(), "");
    hide_drivers(&folder, "out.glb");
    assert!(girths(&posed(&folder, "in.glb --animation twist --time 1")).0 < 0.27);
    for time in [0.37, 0.7, 1.0] {
        let (least, most) = girths(&posed(&folder, &format!("viewer.glb --animation twist --time {time}")));
        assert!(least > 0.95 && most < 1.05, "{least} to {most} at {time}");
    }
}

#[test]
fn a_bent_elbow_stays_round_whether_baked_or_driven() {
    let folder = corrected(&limb(), "--twist 0");
    hide_drivers(&folder, "out.glb");
    let thinnest = |arguments: &str| {
        let ring =
            posed(&folder, arguments).into_iter().zip(tube().positions).filter(|pair| (pair.1.y - 1.0).abs() < 1e-4);
        ring.map(|pair| (pair.0 - Vec3::y()).norm() / RADIUS).reduce(f64::min).unwrap()
    };
    assert!((thinnest("in.glb --rotate j1=110,0,0") - 55f64.to_radians().cos()).abs() < 1e-4);
    for arguments in ["viewer.glb --animation bend --time 0.8", "out.glb --rotate j1=110,0,0"] {
        assert!((thinnest(arguments) - 1.0).abs() < 0.08, "{arguments}: {}", thinnest(arguments));
    }
    // The clips' poses come first: a bend across them keeps about half of its collapse.
    let [before, after] = ["in", "out"].map(|file| 1.0 - thinnest(&format!("{file}.glb --rotate j1=0,0,-70")));
    assert!((0.0..0.6 * before).contains(&after), "{before} to {after}");
    assert!(folder.glb("out.glb").json["meshes"][0]["primitives"][0]["targets"][0]["NORMAL"].is_u64());
}

#[test]
fn the_rest_pose_and_the_own_morph_stay() {
    let folder = corrected(&limb_with_morph(), "--bendy j0=3");
    let glb = folder.glb("out.glb");
    glb.assert_looks_like(&folder.glb("in.glb"), "Limb");
    assert_eq!(glb.json["meshes"][0]["extras"]["targetNames"][0], "swell");
    assert!(farthest(&posed(&folder, "out.glb --rotate j*=0,0,0"), &tube().positions) < 1e-4);
    hide_drivers(&folder, "out.glb");
    let tip = tube().positions.iter().position(|position| position.y > 2.999).unwrap();
    let [before, after] =
        ["in", "viewer"].map(|name| posed(&folder, &format!("{name}.glb --animation bend --time 0.6"))[tip]);
    assert!((before - after).norm() < 1e-4, "{before:?} {after:?}");
}

#[test]
fn running_again_replaces_and_does_not_grow() {
    let folder = corrected(&limb_with_morph(), "--twist 5");
    assert_eq!(folder.ok("correct out.glb -o again.glb --twist 5 --format json").json()["replaced"], true);
    let [once, twice] = ["out.glb", "again.glb"].map(|name| folder.glb(name));
    for key in ["nodes", "skins"] {
        assert_eq!(once.count(key), twice.count(key));
    }
    assert_eq!(once.json["meshes"][0]["extras"], twice.json["meshes"][0]["extras"]);
    assert!(twice.bytes.len() < once.bytes.len() + once.bytes.len() / 50);

    folder.ok("correct again.glb -o undone.glb --twist 0 --shapes 0");
    let [original, undone] = ["in.glb", "undone.glb"].map(|name| folder.glb(name));
    assert_eq!((&undone.json["nodes"], &undone.json["extras"]), (&original.json["nodes"], &Value::Null));
    assert!(mean_distance(&undone.vertices("Limb"), &original.vertices("Limb")) < 1e-6);
    let [before, after] =
        ["in", "undone"].map(|name| posed(&folder, &format!("{name}.glb --animation bend --time 0.6")));
    assert!(farthest(&before, &after) < 1e-4);
}

#[test]
fn the_named_bone_is_split_and_shares_the_twist_evenly() {
    let folder = corrected(&limb(), "--joint j1 --twist 2 --shapes 0");
    let glb = Glb::parse(folder.ok("pose out.glb --rotate j2=0,120,0 -o -").bytes);
    assert_eq!(glb.count("nodes"), folder.glb("in.glb").count("nodes") + 2);
    for (name, degrees) in [("j1_twist1", 60f64), ("j1_twist2", 120.0)] {
        let sine = glb.node(name)["rotation"][1].as_f64().unwrap();
        assert!((sine - (degrees / 2.0).to_radians().sin()).abs() < 1e-5, "{name}");
    }
}

#[test]
fn a_bendy_bone_bows_outward_between_its_neighbours() {
    let folder = corrected(&limb(), "--bendy j1=5 --twist 0 --shapes 0");
    let middle = |name: &str| {
        let glb = Glb::parse(folder.ok(&format!("pose {name} --rotate j1=40,0,0 --rotate j2=40,0,0 -o -")).bytes);
        let ring: Vec<Vec3> = (glb.vertices("Limb").iter().zip(tube().positions))
            .filter_map(|(vertex, rest)| ((rest.y - 1.5).abs() < 1e-4).then_some(vertex.position))
            .collect();
        ring.iter().sum::<Vec3>() / ring.len() as f64
    };
    // A Hermite curve whose ends are each tilted by `a` bows by a quarter of `a`.
    let (sine, cosine) = 40f64.to_radians().sin_cos();
    let expected = v(0.0, sine, -cosine) * 20f64.to_radians() / 4.0;
    assert!((middle("out.glb") - middle("in.glb") - expected).norm() < 1e-3);
}

/// The limb as `pose` writes it with a bent elbow, and with a bump.
fn sculpt(folder: &Folder) -> Shape {
    let mut shape = tube();
    let bump = |rest: &Vec3| Vec3::z() * (0.1 - (rest.y - 0.8).abs()).max(0.0);
    shape.positions = posed(folder, "in.glb --rotate j1=90,0,0")
        .iter()
        .zip(&shape.positions)
        .map(|(to, rest)| to + bump(rest))
        .collect();
    shape
}

#[test]
fn a_sculpt_comes_back_in_its_pose_and_not_in_the_opposite_one() {
    let folder = corrected(&limb(), "");
    let (shape, mut bare, mut with_joints) = (sculpt(&folder), Model::default(), Model::default());
    bare.mesh("Renamed", &shape);
    with_joints.chain(&["j0", "j1"], "", &[v(0.0, 0.0, 0.0), v(0.0, 1.0, 0.0), v(0.0, 2.0, 0.0)]);
    with_joints.json["nodes"][1]["rotation"] = json!([0.5f64.sqrt(), 0.0, 0.0, 0.5f64.sqrt()]);
    with_joints.mesh("Limb", &shape);
    for (model, flags) in [(bare, "--rotate j1=90,0,0"), (with_joints, "")] {
        folder.write("sculpt.glb", model.glb());
        folder.ok(&format!("correct in.glb -o sculpted.glb --sculpt sculpt.glb {flags}"));
        assert!(farthest(&posed(&folder, "sculpted.glb --rotate j1=90,0,0"), &shape.positions) < 1e-3);
        let [with, without] =
            ["sculpted", "out"].map(|name| posed(&folder, &format!("{name}.glb --rotate j1=-90,0,0")));
        assert!(farthest(&with, &without) < 1e-4);
    }
}

#[test]
fn what_cannot_be_done_is_refused_without_output() {
    let folder = Folder::with("in.glb", limb().glb());
    folder.write("unbound.glb", arm().glb());
    folder.fails("correct unbound.glb -o out.glb", &["unbound.glb", "no mesh with weights"]);
    folder.fails("correct in.glb -o out.glb --joint elbow", &["--joint", "elbow"]);
    folder.fails("correct in.glb -o out.glb --bendy tail=3", &["--bendy", "tail"]);
    folder.fails("correct in.glb -o out.glb --twist 99", &["--twist", "0 to 16"]);
    folder.fails("correct in.glb -o out.glb --sculpt unbound.glb", &["unbound.glb", "other topology"]);
    folder.write("long.glb", painted(chain_rig(20), "Arm", &arm_shape(), |_, position| elbow(position)).glb());
    folder.fails("correct long.glb -o out.glb --bendy j*=16 --target bevy", &["--target", "256 joints", "Arm"]);
    assert!(!folder.path("out.glb").exists());
}

#[test]
fn stored_drivers_of_version_1_are_evaluated_as_documented() {
    let mut model = arm_rig();
    model.node(json!({"name": "half"}), Some(0));
    let mut model = painted(model, "Limb", &tube(), |_, _| vec![(0, 1.0)]);
    let offsets = model.floats::<3>(&floats(&vec![Vec3::y(); tube().positions.len()]), VERTICES);
    model.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": offsets}]);
    model.json["meshes"][0]["extras"] = json!({"targetNames": ["lift"]});
    let drivers: Value = serde_json::from_str(include_str!("../../fixtures/formats/drivers-1.json")).unwrap();
    model.json["extras"] = json!({"autorigDrivers": drivers});
    // As after a tool has renumbered the nodes.
    model.json["extras"]["autorigDrivers"]["subJoints"][0]["node"]["index"] = 0.into();
    let folder = Folder::with("in.glb", model.glb());
    let glb = Glb::parse(folder.ok("pose in.glb --rotate fore=0,90,0 -o -").bytes);
    assert!((glb.node("half")["rotation"][1].as_f64().unwrap() - 22.5f64.to_radians().sin()).abs() < 1e-6);
    assert!((glb.vertices("Limb")[0].position.y - tube().positions[0].y - 3.0 * (-1f64).exp()).abs() < 1e-5);

    model.json["extras"]["autorigDrivers"]["version"] = 2.into();
    folder.write("in.glb", model.glb());
    folder.fails("pose in.glb -o -", &["extras.autorigDrivers", "version 2"]);
}

#[test]
fn each_joint_can_have_its_own_blend() {
    let folder = Folder::with("in.glb", limb().glb());
    let waists = |flags: &str| {
        let points = posed(&folder, &format!("in.glb --rotate j1=0,120,0 --rotate j2=0,120,0 {flags}"));
        [1.0, 2.0].map(|y| points.iter().find(|point| (point.y - y).abs() < 1e-4).unwrap().xz().norm() / RADIUS)
    };
    for (flags, expected) in [
        ("--dual-quaternion j1 --dual-quaternion j2", [0.75, 1.0]),
        ("--dual-quaternion j2=0.5", [0.5, 0.625]),
        ("--skinning dual-quaternion --dual-quaternion j0=0", [0.75, 1.0]),
    ] {
        assert!(waists(flags).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{flags}: {:?}", waists(flags));
    }
}

#[test]
fn the_volume_rule_names_the_joints_until_they_are_corrected() {
    let folder = corrected(&limb(), "");
    assert!(!folder.run("check in.glb").stdout.contains("volume-loss"));
    let found = folder.run("check in.glb --select volume-loss -v").stdout;
    for words in ["2 joints", "'j2' loses", "'twist'", "autorig correct"] {
        assert!(found.contains(words), "{found}");
    }
    assert!(!folder.ok("check out.glb --select volume-loss").stdout.contains("volume-loss"));
}

#[test]
fn shapes_have_weights_from_0_to_1_and_names_that_godot_can_animate() {
    let mut model = limb();
    model.json["nodes"][1]["name"] = "rig:arm/j1".into();
    let drivers = corrected(&model, "--shapes 12").glb("out.glb").json["extras"]["autorigDrivers"].clone();
    let spaces = drivers["poseSpaces"].as_array().unwrap();
    let shapes: Vec<&Value> = spaces.iter().flat_map(|space| space["shapes"].as_array().unwrap()).collect();
    assert!(shapes.len() <= 12 && shapes.iter().all(|shape| shape["range"] == json!([0.0, 1.0])));
    assert_eq!((&drivers["version"], &shapes[0]["name"]), (&json!(1), &json!("rig_arm_j1_corrective1")));
}

#[test]
fn a_twist_past_half_a_turn_does_not_jump_whether_baked_or_driven() {
    let mut model = limb();
    model.animation("wring", 1.0, 5, &[("j2", &|t| Vec3::y() * t * 220f64.to_radians())]);
    model.animation("unwring", 1.0, 5, &[("j2", &|t| Vec3::y() * (1.0 - t) * 220f64.to_radians())]);
    let folder = corrected(&model, "");
    hide_drivers(&folder, "out.glb");
    for (file, clip, half_turn) in [("viewer", "wring", 0.818), ("out", "wring", 0.818), ("viewer", "unwring", 0.182)] {
        let at = |time: f64| posed(&folder, &format!("{file}.glb --animation {clip} --time {time}"));
        // The skin travels 0.15 radii in this time.
        let step = farthest(&at(half_turn - 0.02), &at(half_turn + 0.02)) / RADIUS;
        assert!(step < 0.25, "{file} {clip}: {step}");
    }
    assert!(farthest(&posed(&folder, "viewer.glb --animation unwring --time 1"), &tube().positions) < 1e-3);
}
