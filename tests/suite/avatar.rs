//! VRM avatars: the pose, the map, the face, the licence, and clips that go on playing.

mod animation;
mod replacing;
mod rules;
mod springs;

use std::sync::LazyLock;

use autorig::{AvatarOptions, AvatarReport};
use serde_json::{Value, json};

use crate::generator::model::{Model, VERTICES, append};
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

/// The mannequin with weights, in an A-pose, with eyes and a clip.
static BOUND: LazyLock<Vec<u8>> = LazyLock::new(|| bind(&mannequin::dressed()).bytes);
static AVATAR: LazyLock<Vec<u8>> = LazyLock::new(|| avatar_of(&BOUND).0.bytes);

/// A written file as a model again, to be changed.
fn model_of(bytes: &[u8]) -> Model {
    let glb = Glb::parse(bytes.to_vec());
    let bin = glb.span(&json!({"buffer": 0, "byteLength": glb.json["buffers"][0]["byteLength"]})).to_vec();
    Model { json: glb.json, bin, joints: Vec::new() }
}

fn avatar_of(bytes: &[u8]) -> (Glb, AvatarReport) {
    let (avatar, report) = autorig::make_avatar(asset(bytes), &AvatarOptions::default()).unwrap();
    (written(&avatar), report)
}

fn vrm(glb: &Glb) -> &Value {
    &glb.json["extensions"]["VRMC_vrm"]
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no index")) as usize
}

fn bone(glb: &Glb, name: &str) -> usize {
    index(&vrm(glb)["humanoid"]["humanBones"][name]["node"])
}

fn place(glb: &Glb, name: &str) -> Vec3 {
    glb.worlds()[bone(glb, name)].column(3).xyz()
}

fn heights(glb: &Glb) -> [f64; 2] {
    glb.vertices("Body")
        .iter()
        .fold([f64::MAX, f64::MIN], |[low, high], own| [low.min(own.position.y), high.max(own.position.y)])
}

fn vrm_findings(bytes: &[u8]) -> Vec<autorig::Finding> {
    let mut options = autorig::CheckOptions::default();
    options.target = Some(autorig::Target::Vrm);
    options.levels = autorig::Rule::ALL[1..]
        .iter()
        .filter(|rule| !rule.name().starts_with("vrm"))
        .map(|&rule| (rule, None))
        .collect();
    autorig::check(&asset(bytes), &options)
}

#[track_caller]
fn assert_is_avatar(glb: &Glb) {
    glb.assert_valid_skins();
    for (side, out) in [("left", Vec3::x()), ("right", -Vec3::x())] {
        for (chain, way) in [(["UpperArm", "LowerArm", "Hand"], out), (["UpperLeg", "LowerLeg", "Foot"], -Vec3::y())] {
            let points = chain.map(|part| place(glb, &format!("{side}{part}")));
            assert!(
                points.windows(2).all(|ends| (ends[1] - ends[0]).angle(&way).to_degrees() < 7.0),
                "{side}: {points:?}"
            );
        }
    }
    assert!(heights(glb)[0].abs() < 1e-3);
    assert!(glb.worlds().iter().all(|world| (world.fixed_view::<3, 3>(0, 0).determinant() - 1.0).abs() < 1e-4));
    assert_eq!(Vec::from_iter(vrm_findings(&glb.bytes).into_iter().map(|found| found.message)), [""; 0]);
}

/// The farthest that a vertex of the body is from where the clip has it in `before`, moved by `motion`.
fn clip_error(before: &[u8], after: &[u8], motion: impl Fn(Vec3) -> Vec3) -> f64 {
    let at = |time: f64| {
        let [before, after] = [before, after].map(|bytes| {
            let mut glb = Glb::parse(bytes.to_vec());
            glb.play(time);
            glb.vertices("Body")
        });
        before.iter().zip(after).map(|(a, b)| (motion(a.position) - b.position).norm()).fold(0.0, f64::max)
    };
    [0.0, 0.33, 1.7].into_iter().map(at).fold(0.0, f64::max)
}

/// Puts all that the scene shows under one node.
fn wrapped(bytes: &[u8], mut wrapper: Value) -> Vec<u8> {
    let mut model = model_of(bytes);
    wrapper["children"] = model.json["scenes"][0]["nodes"].take();
    model.node(wrapper, None);
    model.glb()
}

/// The body gets targets of these names, each of which lifts it.
fn with_morphs(bytes: &[u8], names: &[&str]) -> Vec<u8> {
    let mut model = model_of(bytes);
    let mesh = index(&model.json["nodes"][model.find("Body")]["mesh"]);
    let positions = index(&model.json["meshes"][mesh]["primitives"][0]["attributes"]["POSITION"]);
    let lift = model.floats(&vec![[0.0, 0.01, 0.0]; index(&model.json["accessors"][positions]["count"])], VERTICES);
    model.json["meshes"][mesh]["primitives"][0]["targets"] = names.iter().map(|_| json!({"POSITION": lift})).collect();
    model.json["meshes"][mesh]["extras"] = json!({"targetNames": names});
    model.glb()
}

/// Gives a node another parent, and leaves it where it is.
fn reparent(model: &mut Model, name: &str, parent: &str) {
    let (node, parent, worlds) = (model.find(name), model.find(parent), Glb::parse(model.glb()).worlds());
    let lists = model.json["nodes"].as_array_mut().unwrap().iter_mut().filter_map(|own| own.get_mut("children"));
    lists.for_each(|children| children.as_array_mut().unwrap().retain(|child| *child != node));
    append(&mut model.json["nodes"][parent]["children"], node.into());
    let local = worlds[parent].try_inverse().unwrap() * worlds[node];
    let rotation = nalgebra::UnitQuaternion::from_matrix(&local.fixed_view::<3, 3>(0, 0).into_owned());
    model.json["nodes"][node]["translation"] = local.column(3).xyz().as_slice().into();
    model.json["nodes"][node]["rotation"] = rotation.coords.as_slice().into();
}

#[test]
fn a_rigged_humanoid_becomes_an_avatar_whose_clip_still_plays() {
    let (glb, report) = avatar_of(&BOUND);
    assert_is_avatar(&glb);
    let expected = [
        ("hips", "hips"),
        ("chest", "chest"),
        ("leftEye", "eye.L"),
        ("rightToes", "toe.R"),
        ("leftThumbMetacarpal", "thumb_1.L"),
    ];
    for (name, joint) in expected {
        assert_eq!((bone(&glb, name), report.bones[name].as_str()), (glb.find(joint), joint));
    }
    let fingers = place(&glb, "leftIndexProximal") - place(&glb, "leftLittleProximal");
    assert!(fingers.z > 3.0 * fingers.y.abs(), "the palm does not face down: {fingers:?}");
    assert!(clip_error(&BOUND, &glb.bytes, |point| point) < 0.012);

    let offset: [f64; 3] = serde_json::from_value(vrm(&glb)["lookAt"]["offsetFromHeadBone"].clone()).unwrap();
    let viewpoint = (glb.worlds()[bone(&glb, "head")] * Vec3::from(offset).push(1.0)).xyz();
    assert!((viewpoint - (place(&glb, "leftEye") + place(&glb, "rightEye")) / 2.0).norm() < 1e-5);
    assert_eq!(vrm(&glb)["lookAt"]["type"], "bone");
    assert!(avatar_of(&glb.bytes).0.bytes == glb.bytes, "an avatar must stay as it is");
}

#[test]
fn units_axes_and_mirrors_of_the_scene_are_taken_out() {
    let (plain, half) = (Glb::parse(AVATAR.clone()), std::f64::consts::FRAC_1_SQRT_2);
    let wrappers = [
        json!({"scale": [100, 100, 100], "rotation": [0, 1, 0, 0], "translation": [300, -90, 0]}),
        json!({"rotation": [half, 0, 0, half]}),
        json!({"scale": [-1, 1, 1]}),
    ];
    for wrapper in wrappers {
        let (glb, report) = avatar_of(&wrapped(&BOUND, wrapper.clone()));
        assert_is_avatar(&glb);
        assert!((place(&glb, "leftHand") - place(&plain, "leftHand")).norm() < 0.01, "{wrapper}");
        assert!((glb.volume("Body") / plain.volume("Body") - 1.0).abs() < 0.01, "{wrapper}");
        let mirror = if wrapper["scale"][0] == -1 { -1.0 } else { 1.0 };
        assert!(clip_error(&BOUND, &glb.bytes, |point| v(point.x * mirror, point.y, point.z)) < 0.02, "{wrapper}");
        assert_eq!(report.warnings.iter().any(|warning| warning.contains("units tall")), wrapper["scale"][0] == 100);
    }
}

#[test]
fn joints_that_hang_elsewhere_are_moved_under_their_bones() {
    let mut model = model_of(&BOUND);
    for (name, parent) in [("foot.L", "root"), ("shoulder.L", "neck"), ("eye.R", "root")] {
        reparent(&mut model, name, parent);
    }
    let channels = model.json["animations"][0]["channels"].as_array().unwrap().clone();
    let is_kept = |channel: &Value| channel["target"]["node"] != model.find("shoulder.L");
    model.json["animations"][0]["channels"] = channels.into_iter().filter(is_kept).collect();
    let (glb, report) = avatar_of(&model.glb());
    assert_is_avatar(&glb);
    assert_eq!(report.moved_joints, ["shoulder.L", "foot.L", "eye.R"]);
    assert!(glb.node("shin.L")["children"].as_array().unwrap().contains(&glb.find("foot.L").into()));
    assert!(clip_error(&model.glb(), &glb.bytes, |point| point) < 0.012);
}

#[test]
fn missing_hands_and_a_missing_spine_are_added() {
    let mut model = Model::default();
    let kept = ["hips", "head", "upper_arm", "forearm", "thigh", "shin", "foot", "toe"];
    for (name, parent, head, tail) in mannequin_joints() {
        let is_kept = |name: &str| kept.contains(&name.split('.').next().unwrap());
        if is_kept(&name) {
            model.joint(
                &name,
                if name == "hips" {
                    ""
                } else if is_kept(&parent) {
                    &parent
                } else {
                    "hips"
                },
                head,
                tail,
            );
        }
    }
    model.skin();
    model.mesh("Body", &BODY);
    let (glb, report) = avatar_of(&bind(&model).bytes);
    assert_is_avatar(&glb);
    assert_eq!(report.added_bones, ["spine", "leftHand", "rightHand"]);
}

#[test]
fn morph_targets_with_usual_names_become_expressions() {
    let binds = |glb: &Glb, group: &str, name: &str| -> Vec<(usize, f64)> {
        let binds = vrm(glb)["expressions"][group][name]["morphTargetBinds"].as_array().cloned().unwrap_or_default();
        assert!(binds.iter().all(|bind| bind["node"] == glb.find("Body")));
        binds.iter().map(|bind| (index(&bind["index"]), bind["weight"].as_f64().unwrap())).collect()
    };
    let names = ["belly", "Face.M_F00_000_Fcl_ALL_Joy", "vrc.v_aa", "BLINK", "う", "Blink_L", "muscle.A", "jawOpen"];
    let (glb, _) = avatar_of(&with_morphs(&BOUND, &names));
    for (name, target) in [("happy", 1), ("aa", 2), ("blink", 3), ("ou", 4), ("blinkLeft", 5)] {
        assert_eq!(binds(&glb, "preset", name), [(target, 1.0)], "{name}");
    }
    assert_eq!(vrm(&glb)["expressions"]["preset"].as_object().unwrap().len(), 5);
    assert_eq!(vrm(&glb)["expressions"]["preset"]["happy"]["overrideBlink"], "blend");

    let (glb, _) =
        avatar_of(&with_morphs(&BOUND, &["eyeBlink_L", "eyeBlink_R", "blendShape1.JawOpen", "eyeLookUpLeft"]));
    assert_eq!(binds(&glb, "preset", "blink"), [(0, 1.0), (1, 1.0)]);
    assert_eq!(binds(&glb, "preset", "aa"), [(2, 0.7)]);
    assert_eq!(binds(&glb, "custom", "eyeBlinkRight"), [(1, 1.0)]);
    assert_eq!(binds(&glb, "preset", "lookUp"), [], "its eyes have bones");
    assert!(vrm_findings(&glb.bytes).is_empty());

    let mut eyeless = model_of(&with_morphs(&BOUND, &["lookUp", "blink"]));
    for (old, new) in [("eye.L", "jaw"), ("eye.R", "wart")] {
        let node = eyeless.find(old);
        eyeless.json["nodes"][node]["name"] = new.into();
    }
    let (glb, report) = avatar_of(&eyeless.glb());
    assert_eq!((&vrm(&glb)["lookAt"]["type"], binds(&glb, "preset", "lookUp")), (&json!("expression"), vec![(0, 1.0)]));
    assert!(report.warnings[0].contains("no morph targets for aa, ih, ou, ee, oh;"), "{:?}", report.warnings);
}

#[test]
fn the_licence_allows_nothing_unless_flags_or_the_config_say_so() {
    let folder = Folder::with("in.glb", &*BOUND);
    let meta = |line: &str| {
        folder.ok(&format!("convert {line} -o out.vrm --no-chains"));
        vrm(&folder.glb("out.vrm"))["meta"].clone()
    };
    let mut expected = json!({
        "name": "in", "authors": ["unknown"], "licenseUrl": "https://vrm.dev/licenses/1.0/",
        "avatarPermission": "onlyAuthor", "commercialUsage": "personalNonProfit", "creditNotation": "required",
        "modification": "prohibited", "allowRedistribution": false, "allowExcessivelyViolentUsage": false,
        "allowExcessivelySexualUsage": false, "allowPoliticalOrReligiousUsage": false, "allowAntisocialOrHateUsage": false,
    });
    assert_eq!(meta("in.glb"), expected);
    expected["authors"] = json!(["A\"nn", "Bo"]);
    assert_eq!(meta("out.vrm --author A\"nn --author Bo"), expected);

    folder.write("autorig.toml", include_str!("../../fixtures/formats/config-1-avatar.toml"));
    let configured = meta("in.glb");
    let fields = ["name", "otherLicenseUrl", "avatarPermission", "commercialUsage"];
    assert_eq!(
        fields.map(|key| configured[key].clone()),
        ["Mira", "https://example.com/terms", "everyone", "corporation"]
    );
    let narrowed = meta("in.glb --allow redistribution");
    assert_eq!((&narrowed["avatarPermission"], &narrowed["allowRedistribution"]), (&json!("onlyAuthor"), &json!(true)));
    folder.ok("convert in.glb -o plain.glb");
    folder.fails("convert in.glb -o plain.glb --author Bo", &["describe a VRM"]);
    folder.fails("convert in.glb -o bad.vrm --licence CC-BY", &["--licence", "web address"]);
    folder.fails("convert in.glb -o bad.vrm --height 0", &["--height"]);
}

#[test]
fn a_bare_mesh_becomes_an_avatar_in_one_run() {
    let folder = Folder::with("in.glb", wrapped(BARE, json!({"rotation": [0, 1, 0, 0], "scale": [9, 9, 9]})));
    let report = folder.ok("rig in.glb -o out.vrm --height 1.5 --names mixamo --format json").json();
    let glb = folder.glb("out.vrm");
    assert_is_avatar(&glb);
    assert!((heights(&glb)[1] - 1.5).abs() < 1e-3);
    assert_eq!(report["avatar"]["bones"]["leftLowerArm"], "mixamorig:LeftForeArm");
    let reported: [f64; 3] = serde_json::from_value(report["joints"][0]["position"].clone()).unwrap();
    assert!((Vec3::from(reported) - place(&glb, "hips")).norm() < 1e-5);
}

#[test]
fn saving_by_the_name_makes_the_avatar() {
    let folder = Folder::new();
    asset(&BOUND).save(folder.path("hero.VRM")).unwrap();
    assert_is_avatar(&folder.glb("hero.VRM"));
}

#[test]
fn what_cannot_be_an_avatar_is_refused_with_the_reason() {
    let folder = Folder::with("bare.glb", BARE);
    folder.write("unbound.glb", mannequin::dressed().glb());
    folder.write("arm.glb", bind(&arm()).bytes);
    folder.fails("rig bare.glb --body quadruped -o out.vrm", &["must be a humanoid", "quadruped", "--body"]);
    folder.fails("convert arm.glb -o out.vrm", &["arm.glb", "must be a humanoid"]);
    folder.fails("convert bare.glb -o out.vrm", &["no skeleton", "autorig rig"]);
    folder.fails("convert unbound.glb -o out.vrm", &["autorig bind"]);
    assert!(!folder.path("out.vrm").exists());
}
