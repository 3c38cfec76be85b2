//! Springs in each kind of file.

use super::*;

const DANCER: &[u8] = include_bytes!("../../../fixtures/dancer.glb");

/// The dancer as an avatar with chains and a blink.
pub static SWINGING: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut options = autorig::RigOptions::default();
    options.avatar = Some(AvatarOptions::default());
    written(&autorig::rig(asset(&with_morphs(DANCER, &["blink"])), &options).unwrap().0).bytes
});
static RIGGED: LazyLock<Vec<u8>> =
    LazyLock::new(|| written(&autorig::rig(asset(DANCER), &Default::default()).unwrap().0).bytes);

pub fn springs(glb: &Glb) -> &Value {
    &glb.json["extensions"]["VRMC_springBone"]
}

/// The same avatar with the extension of VRM 0.x, turned to face -Z, and without springs.
pub fn as_version_0(bytes: &[u8]) -> Vec<u8> {
    let mut model = model_of(&wrapped(bytes, json!({"rotation": [0, 1, 0, 0]})));
    let bones = model.json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].as_object().unwrap().clone();
    let old_name =
        |name: &str| name.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal");
    let listed: Vec<Value> =
        bones.iter().map(|(name, own)| json!({"bone": old_name(name), "node": own["node"]})).collect();
    model.json["extensionsUsed"] = json!(["VRM"]);
    model.json["extensions"] = json!({"VRM": {
        "specVersion": "0.0",
        "meta": {"title": "Old", "author": "Ann", "licenseName": "CC0", "allowedUserName": "Everyone"},
        "humanoid": {"humanBones": listed},
        "firstPerson": {"firstPersonBone": bones["head"]["node"], "firstPersonBoneOffset": {"x": 0, "y": 0.06, "z": 0}},
        "materialProperties": [{"name": "skin", "shader": "VRM/MToon"}],
    }});
    model.glb()
}

#[test]
fn a_plain_glb_holds_springs_and_gives_them_back() {
    let (swinging, _) = autorig::add_chains(asset(&RIGGED), &Default::default()).unwrap();
    let (glb, made) = (written(&swinging), swinging.springs());
    assert!(vrm(&glb).is_null() && glb.json["extensionsUsed"].as_array().unwrap().contains(&"VRMC_springBone".into()));
    let read = asset(&glb.bytes);
    assert!(made.len() > 3 && read.springs().len() == made.len());
    let numbers = |spring: &autorig::Spring| -> Vec<f64> {
        let joints =
            spring.joints.iter().flat_map(|own| [own.node as f64, own.radius, own.stiffness, own.drag, own.gravity[1]]);
        let colliders =
            spring.colliders.iter().flat_map(|own| own.ends.concat().into_iter().chain([own.node as f64, own.radius]));
        joints.chain(colliders).map(|number| (number * 1e9).round()).collect()
    };
    assert!(
        made.iter()
            .zip(read.springs())
            .all(|(a, b)| (&a.name, a.centre, numbers(a)) == (&b.name, b.centre, numbers(b)))
    );
    for list in ["colliders", "colliderGroups"] {
        let items = springs(&glb)[list].as_array().unwrap();
        assert!(items.iter().enumerate().all(|(at, item)| !items[..at].contains(item)), "{list} repeat");
    }
    assert!(springs(&glb)["colliderGroups"].as_array().unwrap().len() < made.len());
}

#[test]
fn springs_that_were_there_keep_their_text_beside_new_ones() {
    let mut model = model_of(&RIGGED);
    let (hand, head) = (model.find("LeftHand"), model.find("Head"));
    let charm = model.node(json!({"name": "charm", "translation": [0, 0.05, 0]}), Some(hand));
    let end = model.node(json!({"name": "charm_end", "translation": [0, 0.05, 0]}), Some(charm));
    let old = json!({
        "specVersion": "1.0",
        "colliders": [{"node": head, "shape": {"sphere": {"radius": 1e-1}}, "extras": {"mine": true}}],
        "colliderGroups": [{"name": "skull", "colliders": [0]}],
        "springs": [{"joints": [{"node": charm, "extensions": {"X_limit": {"angle": 1}}}, {"node": end}], "colliderGroups": [0]}],
    });
    (model.json["extensionsUsed"], model.json["extensions"]) =
        (json!(["VRMC_springBone"]), json!({"VRMC_springBone": old}));
    let folder = Folder::with("in.glb", model.glb());
    folder.ok("weights normalize in.glb -o same.glb");
    assert_eq!(springs(&folder.glb("same.glb")).to_string(), old.to_string());
    folder.ok("convert in.glb -o more.glb --chains");
    let more = folder.glb("more.glb");
    for list in ["colliders", "colliderGroups", "springs"] {
        assert_eq!(springs(&more)[list][0].to_string(), old[list][0].to_string());
        assert!(!springs(&more)[list][1].is_null());
    }
}

#[test]
fn chains_are_on_for_a_new_avatar_and_otherwise_on_request() {
    let folder = Folder::with("in.glb", &*RIGGED);
    let chains = |line: &str| {
        folder.ok(&format!("convert {line} --format json")).json()["chains"].as_array().map_or(0, Vec::len)
    };
    assert!(chains("in.glb -o full.vrm") > 3);
    assert_is_avatar(&folder.glb("full.vrm"));
    assert_eq!(
        [chains("in.glb -o out.glb"), chains("in.glb -o bare.vrm --no-chains"), chains("bare.vrm -o out.vrm")],
        [0; 3]
    );
    assert!(springs(&folder.glb("out.vrm")).is_null() && chains("bare.vrm -o out.vrm --chains") > 3);
    assert!(folder.ok("convert full.vrm -o out.vrm --chains").stderr.contains("springs already"));
    folder.write("drawn.toml", "version = 1\n[chains]\nStrap = [[0.0, 1.3, 0.12], [0.0, 1.1, 0.12]]\n");
    folder.ok("convert in.glb -o out.glb --markers drawn.toml");
    assert!(
        springs(&folder.glb("out.glb"))["springs"].as_array().unwrap().iter().any(|spring| spring["name"] == "Strap")
    );
}

#[test]
fn a_vrm_0_gets_bone_groups_and_rows_of_spheres() {
    let (swinging, _) =
        autorig::add_chains(asset(&as_version_0(&avatar_of(&RIGGED).0.bytes)), &Default::default()).unwrap();
    let glb = written(&swinging);
    assert_eq!(glb.json["extensionsUsed"], json!(["VRM"]));
    let read = asset(&glb.bytes);
    assert!(read.springs().len() > 3 && read.springs().len() == swinging.springs().len());
    for (made, read) in swinging.springs().iter().zip(read.springs()) {
        assert!(made.joints.iter().map(|own| own.node).eq(read.joints.iter().map(|own| own.node)));
        for (collider, end) in made.colliders.iter().flat_map(|own| own.ends.map(|end| (own, Vec3::from(end)))) {
            let is_there =
                |own: &autorig::Collider| own.node == collider.node && (Vec3::from(own.ends[0]) - end).norm() < 1e-9;
            assert!(read.colliders.iter().any(is_there));
        }
    }
}

#[test]
fn an_expression_follows_its_mesh_to_another_node() {
    let mut model = model_of(&avatar_of(&with_morphs(&BOUND, &["blink"])).0.bytes);
    let body = model.find("Body");
    // A node with a camera keeps its place, so its mesh gets a node of its own when it is skinned.
    model.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]);
    model.json["nodes"][body]["camera"] = 0.into();
    model.json["nodes"][body].as_object_mut().unwrap().remove("skin");
    let glb = bind(&model);
    assert_eq!(vrm(&glb)["expressions"]["preset"]["blink"]["morphTargetBinds"][0]["node"], glb.find("Body_skinned"));
}
