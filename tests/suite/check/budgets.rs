//! A project's own limits and requirements, and each engine's.

use serde_json::json;

use crate::encodings::{Encoding, encoded_arm};
use crate::generator::model::Model;
use crate::generator::model::VERTICES;
use crate::support::*;

fn skinned_arm() -> Model {
    painted(arm_rig(), "Arm", &arm_shape(), |_, position| elbow(position))
}

/// Each warning and error as `severity rule count`.
fn found(folder: &Folder, line: &str) -> Vec<String> {
    let report = folder.run(&format!("check {line} --format json")).json();
    let findings =
        report["files"][0]["findings"].as_array().unwrap().iter().filter(|found| found["severity"] != "info");
    findings
        .map(|found| format!("{} {} {}", found["severity"], found["rule"], found["count"]).replace('"', ""))
        .collect()
}

#[test]
fn each_budget_passes_at_its_limit_and_fails_below_it() {
    let mut model = skinned_arm();
    let offsets = model.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"].clone();
    model.json["meshes"][0]["primitives"][0]["targets"] = json!(vec![json!({"POSITION": offsets}); 257]);
    let (folder, shape) = (Folder::with("in.glb", model.glb()), arm_shape());
    let blended = shape.positions.iter().filter(|position| elbow(**position).len() == 2).count();
    let (vertices, triangles) = (shape.positions.len(), shape.triangles.len());
    let budgets = [
        ("influences", 2, blended),
        ("joints", 2, 2),
        ("vertices", vertices, vertices),
        ("triangles", triangles, triangles),
        ("morph-targets", 257, 257),
    ];
    for (name, limit, count) in budgets {
        folder.write("autorig.toml", format!("[check]\nmax-{name} = {}", limit - 1));
        assert_eq!(found(&folder, "in.glb"), [format!("error too-many-{name} {count}")]);
        assert_eq!(found(&folder, &format!("in.glb --max-{name} {limit}")), [""; 0]);
    }
    assert_eq!(found(&folder, "in.glb --max-morph-targets 999 --target bevy"), ["error too-many-morph-targets 257"]);
}

#[test]
fn a_skin_and_joints_can_be_required() {
    let folder = Folder::with("bare.glb", arm().glb());
    let mut model = skinned_arm();
    model.node(json!({"name": "grip"}), Some(1));
    folder.write("in.glb", model.glb());
    assert_eq!([found(&folder, "bare.glb"), found(&folder, "in.glb --require-skin")], [[""; 0]; 2]);
    for flags in ["--require-skin", "--select missing-skin"] {
        assert_eq!(found(&folder, &format!("{flags} bare.glb")), ["error missing-skin 1"]);
    }
    folder
        .write("autorig.toml", "check.require-skin = true\n[[override]]\npaths = 'bare*'\ncheck.require-skin = false");
    folder.ok("check bare.glb");

    folder.ok("check in.glb --require-joint up* --require-joint grip");
    assert_eq!(found(&folder, "in.glb --require-joint fore --require-joint Arm"), ["error missing-joint 1"]);
}

#[test]
fn a_skeleton_is_held_to_a_reference_by_names_and_parents() {
    let folder = Folder::with("rigs/reference.glb", chain_rig(3).glb());
    folder.write("rigs/autorig.toml", "[check]\nsame-skeleton = 'reference.glb'\nselect = 'skeleton-mismatch'");
    let differences = |model: Model| -> Vec<String> {
        folder.write("in.glb", model.glb());
        let report = folder.run("check in.glb --config rigs/autorig.toml --format json").json();
        let findings = report["files"][0]["findings"].as_array().unwrap().iter();
        findings.map(|found| format!("{} {}", found["message"], found["joints"]).replace('"', "")).collect()
    };
    assert_eq!(differences(chain_rig(3)), [""; 0]);
    assert_eq!(differences(chain_rig(2)), ["1 joint of the reference is missing [j2]"]);
    assert_eq!(differences(chain_rig(4)), ["1 joint is not in the reference [j3]"]);
    let mut swapped = chain_rig(3);
    (swapped.json["nodes"][1]["name"], swapped.json["nodes"][2]["name"]) = ("j2".into(), "j1".into());
    assert_eq!(differences(swapped), ["2 joints have another parent [j1,j2]"]);
    folder.fails("check in.glb --same-skeleton gone.glb", &["gone.glb"]);
}

#[test]
fn each_target_fails_the_compressions_that_it_does_not_read() {
    let folder = Folder::new();
    let cases = [
        (Encoding::Draco, "bevy godot"),
        (Encoding::Meshopt("EXT_meshopt_compression"), "bevy godot unreal"),
        (Encoding::Quantized, "bevy godot"),
    ];
    for (encoding, refusing) in cases {
        let mut model = encoded_arm(encoding);
        if matches!(encoding, Encoding::Quantized) {
            model.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        }
        folder.write("in.glb", model.glb());
        for target in ["three", "godot", "bevy", "unity", "unreal"] {
            let expected = Vec::from_iter(refusing.contains(target).then_some("error unsupported-extension 1"));
            assert_eq!(found(&folder, &format!("in.glb --target {target}")), expected, "{target}");
        }
    }
}

#[test]
fn unity_fails_weights_outside_the_draco_data() {
    let (mut model, points) = (encoded_arm(Encoding::Draco), arm_shape().positions);
    let shares: Vec<[f32; 4]> =
        points.iter().map(|at| (at.y as f32 - 0.5).clamp(0.0, 1.0)).map(|x| [1.0 - x, x, 0.0, 0.0]).collect();
    let weights = model.floats(&shares, VERTICES);
    let joints = model.accessor(&[0, 1, 0, 0].repeat(points.len()), 5121, "VEC4", points.len(), VERTICES);
    let (node, attributes) = (model.find("Arm"), &mut model.json["meshes"][0]["primitives"][0]["attributes"]);
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    model.json["nodes"][node]["skin"] = 0.into();
    let folder = Folder::with("in.glb", model.glb());
    assert_eq!(found(&folder, "in.glb --target unity"), ["error weights-outside-draco 1"]);
    assert_eq!(found(&folder, "in.glb --target three"), [""; 0]);
    folder.ok("bind in.glb -o plain.glb");
    assert_eq!(["unity", "bevy"].map(|target| found(&folder, &format!("plain.glb --target {target}"))), [[""; 0]; 2]);
}

#[test]
fn bevy_fails_a_skinned_mesh_that_a_node_also_shows_without_a_skin() {
    let mut model = skinned_arm();
    model.node(json!({"name": "Statue", "mesh": 0}), None);
    let folder = Folder::with("shared.glb", model.glb());
    assert_eq!(found(&folder, "shared.glb --target bevy"), ["error weights-without-skin 1"]);
    assert_eq!(found(&folder, "shared.glb"), [""; 0]);
    let mut model = skinned_arm();
    model.json["nodes"][2].as_object_mut().unwrap().remove("skin");
    folder.write("alone.glb", model.glb());
    assert_eq!(found(&folder, "alone.glb --target bevy"), ["warning weights-without-skin 1"]);
}
