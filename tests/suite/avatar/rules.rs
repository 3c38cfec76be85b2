//! `check --target vrm`: each rule fires on the damage that it is for.

use autorig::Rule::{self, *};

use super::springs::{SWINGING, as_version_0};
use super::*;

/// A null removes the field.
fn with_field(bytes: &[u8], pointer: &str, value: Value) -> Vec<u8> {
    let (mut model, (owner, key)) = (model_of(bytes), pointer.rsplit_once('/').unwrap());
    match model.json.pointer_mut(owner).unwrap_or_else(|| panic!("no {owner}")) {
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
        Value::Object(fields) if value.is_null() => drop(fields.remove(key)),
        object => object[key] = value,
    }
    model.glb()
}

#[track_caller]
fn assert_fires(bytes: &[u8], rule: Rule, words: &str) {
    let found = vrm_findings(bytes);
    assert!(found.iter().any(|own| own.rule == rule && own.message.contains(words)), "no '{words}' in {found:#?}");
}

#[test]
fn each_fault_of_a_vrm_1_is_found() {
    assert!(vrm_findings(&SWINGING).is_empty());
    let glb = Glb::parse(SWINGING.clone());
    let [hips, hand, arm, foot] = ["hips", "leftHand", "leftUpperArm", "leftFoot"].map(|name| bone(&glb, name));
    let first = &super::springs::springs(&glb)["springs"][0]["joints"][0]["node"];
    let in_avatar = [
        ("specVersion", json!("2"), VrmFormat, "must be 1.0"),
        ("meta/name", Value::Null, VrmMeta, "a name"),
        ("meta/authors", json!([""]), VrmMeta, "a list with a name"),
        ("meta/licenseUrl", json!("https://example.com"), VrmMeta, "vrm.dev"),
        ("meta/commercialUsage", json!("yes"), VrmMeta, "personalNonProfit"),
        ("meta/allowRedistribution", json!("no"), VrmMeta, "true or false"),
        ("meta/thumbnailImage", json!(7), VrmMeta, "images"),
        ("humanoid/humanBones/spine", Value::Null, VrmHumanoid, "lacks spine"),
        ("humanoid/humanBones/chest", Value::Null, VrmHumanoid, "lacks chest"),
        ("humanoid/humanBones/tail", json!({"node": 0}), VrmHumanoid, "no bone 'tail'"),
        ("humanoid/humanBones/neck/node", json!(9999), VrmHumanoid, "names no node"),
        ("humanoid/humanBones/neck/node", json!(hips), VrmHumanoid, "shares its node"),
        ("humanoid/humanBones/leftToes/node", first.clone(), VrmHumanoid, "does not hang"),
        ("expressions/preset/blink/morphTargetBinds/0/index", json!(1), VrmExpressions, "1 targets"),
        ("expressions/preset/blink/morphTargetBinds/0/weight", json!(100), VrmExpressions, "from 0 to 1"),
        ("expressions/preset/blink/materialColorBinds", json!([{"material": 99}]), VrmExpressions, "materials"),
        ("expressions/preset/joy", json!({}), VrmExpressions, "no preset"),
        ("expressions/custom", json!({"aa": {}}), VrmExpressions, "name of a preset"),
        ("lookAt/type", json!("uv"), VrmExpressions, "bone or expression"),
        ("firstPerson", json!({"meshAnnotations": [{"node": -1, "type": "auto"}]}), VrmExpressions, "nodes"),
    ];
    let in_springs = [
        ("springs/0/joints/0/dragForce", json!(2), VrmSprings, "from 0 to 1"),
        ("springs/0/joints/0/node", json!(9999), VrmSprings, "nodes"),
        ("springs/0/joints/1/node", json!(foot), VrmSprings, "not below"),
        ("springs/1/joints/0/node", first.clone(), VrmSprings, "two springs"),
        ("springs/0/center", json!(foot), VrmSprings, "centre"),
        ("springs/0/colliderGroups", json!([99]), VrmSprings, "colliderGroups"),
        ("colliders/0/shape", json!({}), VrmSprings, "a sphere or a capsule"),
    ];
    let constraint = |kinds: Value| json!({"VRMC_node_constraint": {"constraint": kinds}});
    let in_nodes = [
        (hand, "scale", json!([1, 0, 1]), VrmHumanoid, "not positive"),
        (hand, "scale", json!([1, 2, 1]), VrmRestPose, "non-uniform"),
        (arm, "rotation", json!([0.6, 0, 0, 0.8]), VrmRestPose, "T-pose"),
        (hips, "translation", json!([0, 2, 0]), VrmRestPose, "floor"),
        (hips, "translation", json!([1, 1, 0]), VrmRestPose, "vertical"),
        (hips, "scale", json!([100, 100, 100]), VrmRestPose, "metres tall"),
        (hand, "extensions", constraint(json!({"aim": {"source": hand}})), VrmConstraints, "depends on itself"),
        (hand, "extensions", constraint(json!({"aim": {"source": 9999}})), VrmConstraints, "nodes"),
        (hand, "extensions", constraint(json!({})), VrmConstraints, "one of"),
    ];
    let fires =
        |pointer: String, value, rule, words| assert_fires(&with_field(&SWINGING, &pointer, value), rule, words);
    for (path, value, rule, words) in in_avatar {
        fires(format!("/extensions/VRMC_vrm/{path}"), value, rule, words);
    }
    for (path, value, rule, words) in in_springs {
        fires(format!("/extensions/VRMC_springBone/{path}"), value, rule, words);
    }
    for (node, key, value, rule, words) in in_nodes {
        fires(format!("/nodes/{node}/{key}"), value, rule, words);
    }
    fires("/extensionsUsed".into(), json!(["VRMC_vrm"]), VrmFormat, "does not list VRMC_springBone");
    assert_fires(&wrapped(&AVATAR, json!({"rotation": [0, 1, 0, 0]})), VrmRestPose, "faces +Z");
}

#[test]
fn a_vrm_0_has_rules_of_its_own() {
    let old = as_version_0(&AVATAR);
    assert_fires(&old, VrmRestPose, "a rotation or a scale");
    let faults = [
        ("meta/allowedUserName", json!("All"), VrmMeta, "OnlyAuthor"),
        ("humanoid/humanBones", json!([]), VrmHumanoid, "chest, neck"),
        (
            "blendShapeMaster",
            json!({"blendShapeGroups": [{"binds": [{"mesh": 0, "index": 0}]}]}),
            VrmExpressions,
            "targets",
        ),
        ("secondaryAnimation", json!({"boneGroups": [{"bones": [9999]}]}), VrmSprings, "nodes"),
    ];
    for (path, value, rule, words) in faults {
        assert_fires(&with_field(&old, &format!("/extensions/VRM/{path}"), value), rule, words);
    }
}

#[test]
fn only_the_target_vrm_asks_for_an_avatar() {
    let folder = Folder::with("in.glb", &*BOUND);
    folder.write("in.vrm", &*AVATAR);
    folder.ok("check in.glb");
    folder.ok("check in.vrm --target vrm");
    let run = folder.run("check in.glb --target vrm");
    assert!(run.code == 1 && run.stdout.contains("no VRM avatar"));
}

#[test]
fn junk_anywhere_in_the_extensions_is_survived() {
    fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
        match value {
            Value::Array(items) => items.iter().take(1).for_each(|item| pointers(item, format!("{pointer}/0"), all)),
            Value::Object(fields) => {
                fields.iter().take(6).for_each(|(key, own)| pointers(own, format!("{pointer}/{key}"), all))
            }
            _ => {}
        }
        all.push(pointer);
    }
    let mut options = AvatarOptions::default();
    (options.height, options.avatar_name) = (Some(1.0), Some("New".into()));
    for bytes in [SWINGING.clone(), as_version_0(&AVATAR)] {
        let mut all = Vec::new();
        pointers(&model_of(&bytes).json["extensions"], "/extensions".into(), &mut all);
        assert!(all.len() > 15);
        for (pointer, junk) in all.iter().zip([json!("x"), json!(3), json!([[]]), json!(1e300)].iter().cycle()) {
            let damaged = with_field(&bytes, pointer, junk.clone());
            vrm_findings(&damaged);
            if let Ok((scaled, _)) = autorig::make_avatar(asset(&damaged), &options) {
                written(&scaled).assert_valid_skins();
            }
        }
    }
}
