//! What an artist made outlasts every command.

use serde_json::{Value, json};

use crate::generator::model::{Model, VERTICES, append, floats};
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

const BENT: &str = "--rotate forearm.L=0,-100,0";

/// The mannequin with weights, as `in.glb`.
fn bound(model: &Model) -> Folder {
    let folder = Folder::with("unbound.glb", model.glb());
    folder.ok("bind unbound.glb -o in.glb");
    folder
}

fn posed(folder: &Folder, name: &str, pose: &str) -> Vec<Vec3> {
    let glb = Glb::parse(folder.ok(&format!("pose {name} {pose} -o -")).bytes);
    glb.vertices("Body").iter().map(|vertex| vertex.position).collect()
}

fn farthest(a: &[Vec3], b: &[Vec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max)
}

/// Writes `sculpt.glb`: the file in a pose, with a bump at the left elbow. Returns its vertices.
fn sculpt(folder: &Folder, name: &str, pose: &str, height: f64) -> Vec<Vec3> {
    let elbow = folder.glb(name).position("forearm.L");
    let bump =
        |(posed, rest): (&Vec3, &Vec3)| posed + Vec3::y() * height * (1.0 - (rest - elbow).norm() / 0.08).max(0.0);
    let shape =
        Shape { positions: posed(folder, name, pose).iter().zip(&BODY.positions).map(bump).collect(), ..BODY.clone() };
    let mut model = Model::default();
    model.mesh("Body", &shape);
    folder.write("sculpt.glb", model.glb());
    shape.positions
}

fn shape_names(glb: &Glb) -> Vec<String> {
    serde_json::from_value(glb.json["meshes"][0]["extras"]["targetNames"].clone()).unwrap_or_default()
}

fn parent_of(glb: &Glb, name: &str) -> String {
    let holds = |node: &&Value| node["children"].as_array().is_some_and(|all| all.contains(&glb.find(name).into()));
    glb.json["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .find(holds)
        .map_or("", |node| node["name"].as_str().unwrap())
        .to_owned()
}

#[test]
fn a_sculpt_outlasts_correcting_again_binding_again_and_another_sculpt() {
    let folder = bound(&figure(&[]));
    let wanted = sculpt(&folder, "in.glb", BENT, 0.03);
    folder.ok(&format!("correct in.glb -o first.glb --sculpt sculpt.glb {BENT}"));
    let again = format!("correct first.glb --sculpt sculpt.glb {BENT}");
    for line in ["correct first.glb", "bind first.glb", &again] {
        folder.ok(&format!("{line} -o out.glb"));
        assert!(farthest(&posed(&folder, "out.glb", BENT), &wanted) < 2e-3, "{line}");
        // Giving the sculpt again may add a shape for what the first one left.
        let sculpts = shape_names(&folder.glb("out.glb")).iter().filter(|name| name.contains("_sculpt")).count();
        assert!(sculpts == 1 || sculpts == 2 && line == again, "{line}: {sculpts}");
    }
    let half = "--rotate forearm.L=0,-55,0";
    let second = sculpt(&folder, "first.glb", half, -0.03);
    folder.ok(&format!("correct first.glb -o out.glb --sculpt sculpt.glb {half}"));
    assert!(farthest(&posed(&folder, "out.glb", half), &second) < 2e-3);
    assert!(farthest(&posed(&folder, "out.glb", BENT), &wanted) < 2e-3);
}

#[test]
fn binding_again_makes_the_corrections_that_were_asked_for_again() {
    let folder = bound(&mannequin::dressed());
    folder.ok("correct in.glb -o first.glb --joint forearm.L --twist 2 --bendy spine=3");
    folder.ok("bind first.glb -o out.glb --falloff 0.8");
    folder.ok("bind in.glb -o tight.glb --falloff 0.8");
    folder.ok("correct tight.glb -o direct.glb --joint forearm.L --twist 2 --bendy spine=3");
    let (out, direct) = (folder.glb("out.glb"), folder.glb("direct.glb"));
    out.assert_valid_skins();
    assert_eq!(out.json["nodes"], direct.json["nodes"]);
    assert!(mean_distance(&out.vertices("Body"), &direct.vertices("Body")) < 1e-6);
    assert!(!shape_names(&out).is_empty());
    assert_eq!(
        out.json["animations"][0]["channels"].as_array().map(Vec::len),
        direct.json["animations"][0]["channels"].as_array().map(Vec::len)
    );
}

#[test]
fn taking_corrections_off_gives_every_weight_back() {
    let folder = bound(&figure(&[]));
    folder.ok("weights smooth in.glb -o full.glb --iterations 20");
    folder.ok("correct full.glb -o corrected.glb --twist 3");
    assert_ne!(folder.glb("corrected.glb").json["extras"]["autorigCorrections"]["sparedWeights"], json!([]));
    folder.ok("correct corrected.glb -o out.glb --twist 0 --shapes 0");
    let (before, after) = (folder.glb("full.glb"), folder.glb("out.glb"));
    assert!(before.vertices("Body").iter().zip(after.vertices("Body")).all(|(a, b)| a.distance(&b) < 1e-5));
    assert!(after.json["extras"].is_null());
}

#[test]
fn a_stored_record_of_version_1_gives_its_weights_back() {
    let mut model = arm_rig();
    model.node(json!({"name": "half"}), Some(0));
    model.json["skins"][0] = json!({"joints": [0, 1, model.find("half")]});
    let card = Shape::sheet(1, 1, |across, up| v(across, up, 0.0));
    let mut model = painted(model, "Card", &card, |_, _| vec![(2, 1.0)]);
    let sample = |text| serde_json::from_str::<Value>(text).unwrap();
    model.json["extras"] = json!({
        "autorigDrivers": sample(include_str!("../../fixtures/formats/drivers-1.json")),
        "autorigCorrections": sample(include_str!("../../fixtures/formats/corrections-1.json")),
    });
    let folder = Folder::with("in.glb", model.glb());
    folder.ok("correct in.glb -o out.glb --twist 0 --shapes 0");
    let weights: Vec<f64> = folder.glb("out.glb").vertices("Card").iter().map(|vertex| vertex.weight("fore")).collect();
    assert_eq!(weights, [0.0, 0.0625, 0.0, 0.03125]);
}

#[test]
fn a_lattice_does_not_replace_a_morph_target() {
    let folder = Folder::with("in.glb", arm().glb());
    folder.write("lattice.json", include_str!("../../fixtures/formats/lattice-1.json"));
    folder.ok("pose in.glb --lattice lattice.json --save-morph fat -o first.glb");
    folder.fails("pose first.glb --lattice lattice.json --save-morph fat -o out.glb", &["first.glb", "'fat' already"]);
}

#[test]
fn a_new_skeleton_takes_over_sockets_and_cameras() {
    let mut model = figure(&[]);
    let [hand, head, root] = ["hand.R", "head", "root"].map(|name| Some(model.find(name)));
    let socket = model.node(json!({"name": "Grip", "translation": [0.0, 0.05, 0.0], "extras": {"slot": 1}}), hand);
    model.node(json!({"name": "Muzzle", "translation": [0.0, 0.3, 0.0]}), Some(socket));
    model.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}]);
    model.node(json!({"name": "View", "camera": 0, "translation": [0.0, 0.1, -2.0]}), head);
    model.node(json!({"name": "Aura"}), root);
    let folder = bound(&model);
    folder.ok("rig in.glb -o out.glb --replace");
    let (before, after) = (folder.glb("in.glb"), folder.glb("out.glb"));
    for (name, parent) in [("Grip", "RightHand"), ("Muzzle", "Grip"), ("View", "Head"), ("Aura", "Hips")] {
        assert_eq!(parent_of(&after, name), parent);
        assert!((after.worlds()[after.find(name)] - before.worlds()[before.find(name)]).amax() < 1e-5, "{name}");
    }
    assert_eq!(after.node("Grip")["extras"], json!({"slot": 1}));
}

#[test]
fn a_new_skeleton_leaves_no_dead_clip_and_no_weights_without_a_skin() {
    let mut model = figure(&[("Tunic", &mannequin::tunic())]);
    let offsets = model.floats::<3>(&floats(&vec![Vec3::z() * 0.01; BODY.positions.len()]), VERTICES);
    model.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": offsets}]);
    for (place, (name, end)) in [("nod", 0.0), ("smile", 1.0)].into_iter().enumerate() {
        model.animation(name, 1.0, 2, &[("head", &|phase| Vec3::x() * phase)]);
        let (times, weights, node) =
            (model.floats(&[[0.0], [1.0]], None), model.floats(&[[0.0], [end]], None), model.find("Body"));
        let clip = &mut model.json["animations"][place];
        let sampler = append(&mut clip["samplers"], json!({"input": times, "output": weights}));
        append(&mut clip["channels"], json!({"sampler": sampler, "target": {"node": node, "path": "weights"}}));
    }
    let folder = bound(&model);
    let warnings = folder.ok("rig in.glb -o out.glb --replace --exclude-mesh Tunic").stderr;
    assert!(["'nod'", "'smile'", "'Tunic'"].iter().all(|name| warnings.contains(name)), "{warnings}");
    let out = folder.glb("out.glb");
    assert_eq!((out.count("animations"), &out.json["animations"][0]["name"]), (1, &json!("smile")));
    assert!(out.node("Tunic")["skin"].is_null() && out.primitives("Tunic")[0]["attributes"]["WEIGHTS_0"].is_null());
}

#[test]
fn morph_names_in_a_primitive_count() {
    let mut model = arm();
    let offsets = model.floats::<3>(&floats(&vec![Vec3::z(); arm_shape().positions.len()]), VERTICES);
    let primitive = &mut model.json["meshes"][0]["primitives"][0];
    (primitive["targets"], primitive["extras"]) = (json!([{"POSITION": offsets}]), json!({"targetNames": ["push"]}));
    let folder = Folder::with("in.glb", model.glb());
    folder.ok("pose in.glb --morph push=1 -o out.glb");
    assert!(folder.glb("out.glb").vertices("Arm").iter().all(|vertex| vertex.position.z > 0.7));
}
