//! What engines' loaders ask of a file beyond the validator.

use serde_json::json;

use crate::encodings::{Encoding, encoded_arm};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{mannequin, v};
use crate::support::*;

/// Bevy loads files through this crate.
#[track_caller]
fn assert_imports(folder: &Folder, name: &str, line: &str) {
    if let Err(error) = gltf::import(folder.path(name)) {
        panic!("after `{line}`: {error}");
    }
}

#[test]
fn the_gltf_crate_opens_what_each_command_writes() {
    let folder = Folder::with("in.glb", mannequin::dressed().glb());
    let mut bare = Model::default();
    bare.mesh("Body", &BODY);
    folder.write("bare.glb", bare.glb());
    folder.write("other.glb", bind(&arm()).bytes);
    folder.ok("bind in.glb -o eight.glb --max-influences 8 --falloff 0");
    assert!(folder.glb("eight.glb").primitives("Body")[0]["attributes"]["WEIGHTS_1"].is_number());
    // An animation after the weights keeps their accessors from being the last.
    folder.ok("preview eight.glb -o eight-2.glb");
    folder.ok("weights export eight.glb -o table.csv");
    folder.ok("correct eight-2.glb --shapes 2 -o corrected.glb");
    let lines = [
        "bind eight-2.glb",
        "bind eight-2.glb --decompress",
        "bind bare.glb --skeleton in.glb",
        "bind other.glb --skeleton in.glb",
        "pose eight-2.glb",
        "pose eight-2.glb --animation 1 --time 0.3",
        "preview eight-2.glb --rotate head=0,30,0",
        "transfer bare.glb --from eight.glb",
        "transfer eight-2.glb --from eight.glb --max-influences 4",
        "weights limit eight-2.glb",
        "convert eight-2.glb",
        "correct eight-2.glb --shapes 2",
        "rig corrected.glb --replace",
        "retarget eight-2.glb --from in.glb",
        "rig bare.glb",
        "weights import in.glb --from table.csv",
    ];
    for (line, output) in lines.into_iter().zip(["out.glb", "out.gltf"].into_iter().cycle()) {
        folder.ok(&format!("{line} -o {output}"));
        assert_imports(&folder, output, line);
    }
}

#[test]
fn alternating_between_four_and_eight_influences_does_not_grow_a_file() {
    let mut model = chain_rig(12);
    model.mesh("Arm", &arm_shape());
    let folder = Folder::with("a.glb", model.glb());
    folder.ok("bind a.glb -o a.glb --max-influences 8 --falloff 0");
    folder.ok("preview a.glb -o b.glb");
    let sizes = [0; 3].map(|_| {
        folder.ok("bind b.glb -o b.glb --max-influences 4 --falloff 0");
        assert_imports(&folder, "b.glb", "bind");
        folder.ok("bind b.glb -o b.glb --max-influences 8 --falloff 0");
        ["accessors", "bufferViews"].map(|kind| folder.glb("b.glb").count(kind))
    });
    assert_eq!(sizes[1..], [sizes[0]; 2]);
}

#[test]
fn decompressed_files_need_no_extension_and_keep_their_shape_and_weights() {
    let plain = bind(&arm());
    let meshopt = ["EXT_meshopt_compression", "KHR_meshopt_compression"].map(Encoding::Meshopt);
    for encoding in [Encoding::Draco, Encoding::Quantized, Encoding::Normalized].into_iter().chain(meshopt) {
        let mut model = encoded_arm(encoding);
        if model.json["extensionsRequired"].is_null() {
            model.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        }
        let folder = Folder::with("in.glb", model.glb());
        let is_draco = matches!(encoding, Encoding::Draco);
        assert_eq!(folder.ok("bind in.glb -o packed.glb").stderr, "");
        for line in ["bind in.glb", "weights normalize packed.glb", "transfer in.glb --from packed.glb"] {
            assert_eq!(folder.ok(&format!("{line} -o out.glb --decompress")).stderr, "");
            assert_imports(&folder, "out.glb", line);
            let glb = folder.glb("out.glb");
            assert!(!glb.json.to_string().contains("KHR_") && !glb.json.to_string().contains("EXT_"), "{encoding:?}");
            let vertices = glb.vertices("Arm").into_iter().zip(plain.vertices("Arm"));
            assert!(vertices.clone().all(|(a, b)| (a.position - b.position).norm() < 1e-3 && a.distance(&b) < 0.02));
        }
        if is_draco {
            folder.ok("pose packed.glb -o posed.glb");
            assert_imports(&folder, "posed.glb", "pose");
        }
    }
}

#[test]
fn a_file_claims_a_single_root_only_while_it_has_one() {
    let mut model = Model::default();
    let root = model.node(json!({"name": "Scene"}), None);
    model.chain(&["upper", "fore"], "", &[0.0, 1.0, 2.0].map(|y| v(0.0, y, 0.0)));
    model.skin();
    let mut skinned = painted(model.clone(), "Arm", &arm_shape(), |_, position| elbow(position));
    model.mesh("Arm", &arm_shape());
    for model in [&mut model, &mut skinned] {
        model.json["nodes"][root]["children"] = json!([model.find("upper"), model.find("Arm")]);
        (model.json["scenes"][0]["nodes"], model.json["extensionsUsed"]) =
            (json!([root]), json!(["GODOT_single_root"]));
    }
    let folder = Folder::with("bare.glb", model.glb());
    folder.write("skinned.glb", skinned.glb());
    for (line, stays) in [("bind skinned.glb", true), ("bind bare.glb", false), ("pose skinned.glb", false)] {
        let glb = Glb::parse(folder.ok(&format!("{line} -o -")).bytes);
        assert_eq!(
            (glb.json["scenes"][0]["nodes"] == json!([root]), glb.count("extensionsUsed")),
            (stays, stays.into())
        );
    }
}

#[test]
fn a_pose_leaves_no_binding_to_a_morph_target() {
    let mut model = painted(arm_rig(), "Arm", &arm_shape(), |_, position| elbow(position));
    let offsets = model.floats(&vec![[0.1, 0.0, 0.0]; arm_shape().positions.len()], Some(34962));
    model.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": offsets}]);
    model.json["meshes"][0]["extras"] = json!({"targetNames": ["smile"], "note": 1});
    model.json["extensions"] = json!({
        "VRM": {"blendShapeMaster": {"blendShapeGroups": [{"name": "Joy", "binds": [{"mesh": 0, "index": 0}]}]}},
        "VRMC_vrm": {"expressions": {"preset": {"happy": {"isBinary": true, "morphTargetBinds": [{"node": 2, "index": 0}]}}}},
    });
    let glb = written(&autorig::pose(asset(&model.glb()), &Default::default()).unwrap().0);
    let expected = json!({
        "VRM": {"blendShapeMaster": {"blendShapeGroups": [{"name": "Joy", "binds": []}]}},
        "VRMC_vrm": {"expressions": {"preset": {"happy": {"isBinary": true}}}},
    });
    assert_eq!((&glb.json["extensions"], &glb.json["meshes"][0]["extras"]), (&expected, &json!({"note": 1})));
}

#[test]
fn each_level_of_detail_is_skinned_where_it_is_shown_and_stays_a_level() {
    for is_group in [false, true] {
        let mut model = arm_rig();
        let holder = model.node(json!({"name": "Holder", "translation": [0, 1, 0]}), None);
        let lowered = |sides: usize| Shape::tube(v(0.0, -1.0, 0.0), v(0.0, 1.0, 0.0), 0.2, sides, 10);
        let [fine, coarse] = [("Fine", 16), ("Coarse", 5)].map(|(name, sides)| {
            let (primitive, group) = (model.primitive(&lowered(sides)), is_group.then(|| model.node(json!({}), None)));
            let mesh = model.mesh_of(name, vec![primitive], group);
            group.unwrap_or(mesh)
        });
        model.json["scenes"][0]["nodes"] = json!([0, holder]);
        model.json["nodes"][holder]["children"] = json!([fine]);
        model.json["nodes"][fine]["extensions"] = json!({"MSFT_lod": {"ids": [coarse]}});
        let glb = bind(&model);
        for vertex in glb.vertices("Fine").iter().chain(&glb.vertices("Coarse")) {
            assert!((-0.01..2.01).contains(&vertex.position.y), "{vertex:?}");
            assert!(
                (vertex.position.y - 1.0).abs() < 0.7 || vertex.weight("fore") == f64::from(vertex.position.y > 1.0)
            );
        }
        let roots = glb.json["scenes"][0]["nodes"].as_array().unwrap();
        assert_eq!(roots.len(), if is_group { 2 } else { 3 });
        assert_eq!(glb.json["nodes"][coarse]["children"], model.json["nodes"][coarse]["children"]);
    }
}

#[test]
fn a_joint_that_a_vrm_constraint_drives_deforms() {
    let deforms = |is_driven: bool| {
        let mut model = arm();
        let joint = model.joint("aim_target", "upper", v(0.9, 0.5, 0.0), v(0.9, 0.8, 0.0));
        model.json["skins"] = json!([]);
        model.skin();
        if is_driven {
            let constraint = json!({"specVersion": "1.0", "constraint": {"roll": {"source": 1, "rollAxis": "Y"}}});
            model.json["nodes"][joint]["extensions"] = json!({"VRMC_node_constraint": constraint});
        }
        inspect(&model).skeletons[0].joints.iter().any(|joint| joint.name == "aim_target" && joint.deforms)
    };
    assert_eq!([true, false].map(deforms), [true, false]);
}
