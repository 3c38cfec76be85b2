//! `rig --replace` on a VRM.

use super::springs::{SWINGING, as_version_0, springs};
use super::*;

fn replaced(bytes: &[u8], flags: &str) -> (Glb, String) {
    let folder = Folder::with("in.vrm", bytes);
    let run = folder.ok(&format!("rig in.vrm --replace -o out.vrm {flags}"));
    (folder.glb("out.vrm"), run.stderr)
}

#[test]
fn a_new_skeleton_takes_over_all_else_of_the_avatar() {
    let mut model = model_of(&SWINGING);
    let (arm, hand) = (model.find("LeftLowerArm"), model.find("LeftHand"));
    let constraint =
        json!({"specVersion": "1.0", "constraint": {"roll": {"source": hand, "rollAxis": "Y", "weight": 0.5}}});
    let twist = model.node(json!({"name": "twist", "extensions": {"VRMC_node_constraint": constraint}}), Some(arm));
    model.json["extensions"]["VRMC_vrm"]["firstPerson"] =
        json!({"meshAnnotations": [{"node": model.find("Body"), "type": "both"}]});
    model.json["extensions"]["VRMC_vrm"]["meta"]["contactInformation"] = "ann@example.com".into();
    let before = Glb::parse(model.glb());
    let (after, warnings) = replaced(&before.bytes, "--names mixamo --no-chains");
    assert!(!warnings.contains("old skeleton") && vrm_findings(&after.bytes).is_empty(), "{warnings}");
    after.assert_valid_skins();
    after.assert_looks_like(&before, "Body");
    assert_eq!(bone(&after, "leftHand"), after.find("mixamorig:LeftHand"));
    assert_eq!(before.json["materials"], after.json["materials"]);
    for key in ["meta", "expressions", "firstPerson"] {
        assert_eq!(vrm(&before)[key], vrm(&after)[key]);
    }
    let source = &after.json["nodes"][twist]["extensions"]["VRMC_node_constraint"]["constraint"]["roll"]["source"];
    assert_eq!(index(source), bone(&after, "leftHand"));
    let axes = |glb: &Glb| glb.worlds()[bone(glb, "leftHand")].fixed_view::<3, 3>(0, 0).into_owned();
    assert!((axes(&before) - axes(&after)).amax() < 1e-4, "a constraint reads its source's axes");

    let in_world = |glb: &Glb, node: usize, point: &Value| {
        (glb.worlds()[node] * Vec3::from(serde_json::from_value::<[f64; 3]>(point.clone()).unwrap()).push(1.0)).xyz()
    };
    let points = |glb: &Glb| -> Vec<Vec3> {
        let read = asset(&glb.bytes);
        let of_spring = |spring: &autorig::Spring| {
            let joints = spring.joints.iter().map(|joint| in_world(glb, joint.node, &json!([0, 0, 0])));
            Vec::from_iter(
                joints.chain(spring.colliders.iter().map(|own| in_world(glb, own.node, &json!(own.ends[1])))),
            )
        };
        let viewpoint = in_world(glb, bone(glb, "head"), &vrm(glb)["lookAt"]["offsetFromHeadBone"]);
        read.springs().iter().flat_map(of_spring).chain([viewpoint]).collect()
    };
    let (old, new) = (points(&before), points(&after));
    assert!(old.len() > 20 && old.len() == new.len() && old.iter().zip(new).all(|(a, b)| (a - b).norm() < 1e-4));

    let joint =
        before.json["nodes"][index(&springs(&before)["springs"][0]["joints"][1]["node"])]["name"].as_str().unwrap();
    let meshes = before.json["nodes"].as_array().unwrap().iter().filter(|node| !node["mesh"].is_null());
    let weights = |glb: &Glb| -> Vec<f64> {
        let vertices = meshes.clone().flat_map(|node| glb.vertices(node["name"].as_str().unwrap()));
        vertices.map(|vertex| vertex.weights.get(joint).copied().unwrap_or(0.0)).collect()
    };
    let (old, new) = (weights(&before), weights(&after));
    assert!(old.iter().any(|&weight| weight > 0.3) && old.iter().zip(new).all(|(a, b)| (a - b).abs() < 0.1));
}

#[test]
fn a_vrm_0_stays_one_and_faces_backward() {
    let before = Glb::parse(as_version_0(&AVATAR));
    let (after, _) = replaced(&before.bytes, "--stance a --upright");
    let [old, new] = [&before, &after].map(|glb| &glb.json["extensions"]["VRM"]);
    assert!(
        vrm(&after).is_null() && old["meta"] == new["meta"] && old["materialProperties"] == new["materialProperties"]
    );
    after.assert_looks_like(&before, "Body");
    let bones = new["humanoid"]["humanBones"].as_array().unwrap();
    let node = |name: &str| index(&bones.iter().find(|own| own["bone"] == name).unwrap()["node"]);
    assert!(node("leftHand") == after.find("LeftHand") && after.position("LeftHand").x < -0.5);
    assert_eq!(node("leftThumbProximal"), after.find("LeftThumbMetacarpal"));
    assert_eq!((node("leftEye"), index(&new["firstPerson"]["firstPersonBone"])), (after.find("eye.L"), node("head")));
    assert!(after.json["nodes"].as_array().unwrap().iter().all(|node| node["rotation"].is_null()));
    assert!(vrm_findings(&after.bytes).is_empty());

    let folder = Folder::with("in.vrm", &before.bytes);
    folder.ok("convert in.vrm -o out.vrm --author Bo --allow violence");
    let meta = &folder.glb("out.vrm").json["extensions"]["VRM"]["meta"];
    let fields =
        ["title", "author", "allowedUserName", "violentUssageName", "licenseName"].map(|key| meta[key].clone());
    assert_eq!(fields, ["Old", "Bo", "OnlyAuthor", "Allow", "CC0"]);
    folder.fails("convert in.vrm -o out.vrm --allow political", &["VRM 0.x has no field"]);
    folder.fails("rig in.vrm -o out.vrm", &["--replace"]);
}
