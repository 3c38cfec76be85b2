//! The library as another program uses it: from arrays and bytes, with verbs chained in memory.

use std::collections::BTreeMap;

use autorig::{Asset, Edit, Motion, Operation, Property, WarningKind, WeightFormat};
use serde_json::json;

use crate::generator::{mannequin, walk};
use crate::support::*;

type Step = fn(Asset) -> Asset;

fn walking(asset: Asset) -> Asset {
    let capture = Motion::from_bvh("walk.bvh", walk::bvh(1, 12).as_bytes()).unwrap();
    autorig::retarget(asset, &[capture], &Default::default()).unwrap().0
}

#[test]
fn verbs_give_the_same_in_memory_as_through_files() {
    let steps: [Step; 5] = [
        |asset| autorig::rig(asset, &Default::default()).unwrap().0,
        |asset| autorig::bind(asset, &options(|own| own.weight_format = Some(WeightFormat::U8))).unwrap().0,
        |asset| autorig::edit_weights(asset, &Edit::new(Operation::Limit(3))).unwrap().0,
        |asset| autorig::correct(asset, &Default::default()).unwrap().0,
        walking,
    ];
    let bare = asset(&mannequin::bare().glb());
    let in_memory = steps.iter().fold(bare.clone(), |asset, step| step(asset));
    let through_files = steps.iter().fold(bare, |before, step| asset(&written(&step(before)).bytes));
    assert!(in_memory.skin().unwrap() == through_files.skin().unwrap());
    // A file holds its drivers to six digits.
    let numbers = |asset: &Asset| -> Vec<f64> {
        asset.clips().unwrap().into_iter().flat_map(|clip| clip.tracks).flat_map(|track| track.values).collect()
    };
    let (ours, theirs) = (numbers(&in_memory), numbers(&through_files));
    assert!(ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-3));
    written(&in_memory).assert_valid_skins();
}

#[test]
fn arrays_go_in_and_joints_weights_and_tracks_come_out() {
    let positions: Vec<[f32; 3]> = BODY.positions.iter().map(|position| position.cast::<f32>().into()).collect();
    let bare = Asset::from_arrays("hero", &positions, &BODY.triangles).unwrap();
    let hero = walking(autorig::rig(bare, &Default::default()).unwrap().0);
    let skin = hero.skin().unwrap();
    assert!(skin.positions.iter().zip(&positions).all(|(a, b)| (0..3).all(|axis| (a[axis] - b[axis]).abs() < 1e-5)));
    assert!(skin.weights.iter().all(|row| (row.iter().map(|entry| entry.1).sum::<f32>() - 1.0).abs() < 1e-5));
    let crown = (0..positions.len()).max_by(|&a, &b| positions[a][1].total_cmp(&positions[b][1])).unwrap();
    assert_eq!(skin.joints[skin.weights[crown][0].0].name, "Head");
    let thigh = skin.joints.iter().find(|joint| joint.name == "LeftUpperLeg").unwrap();
    let tracks = &hero.clips().unwrap()[0].tracks;
    assert!(
        tracks
            .iter()
            .any(|track| track.node.index() == thigh.node && track.property == Property::Rotation && !track.is_still())
    );
    written(&hero).assert_valid_skins();
}

#[test]
fn wrong_arrays_are_named() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let problem = |result: Result<Asset, autorig::Error>| result.unwrap_err().problem();
    assert_eq!(
        problem(Asset::from_arrays("card", &corners, &[[0, 1, 3]])),
        "card: triangle 0: it has vertex 3, and there are 3"
    );
    assert!(problem(Asset::from_arrays("card", &[[f32::NAN; 3]], &[[0; 3]])).contains("vertex 0"));
    let card = Asset::from_arrays("card", &corners, &[[0, 1, 2]]).unwrap();
    assert!(problem(card.with_skeleton(&[("loop", Some(0), [0.0; 3])])).contains("'loop'"));
}

#[test]
fn springs_are_read_from_both_versions_of_vrm() {
    let current = json!({"VRMC_springBone": {
        "colliders": [{"node": 0, "shape": {"sphere": {"offset": [0.0, 0.0, 0.5], "radius": 0.25}}}],
        "colliderGroups": [{"colliders": [0]}],
        "springs": [{"joints": [{"node": 1, "stiffness": 2.0, "gravityPower": 0.5}], "colliderGroups": [0]}],
    }});
    let older = json!({"VRM": {"secondaryAnimation": {
        "colliderGroups": [{"node": 0, "colliders": [{"offset": {"x": 0.0, "y": 0.0, "z": -0.5}, "radius": 0.25}]}],
        "boneGroups": [{"bones": [1], "stiffiness": 2.0, "gravityPower": 0.5, "gravityDir": {"x": 0, "y": -1, "z": 0}, "colliderGroups": [0]}],
    }}});
    for extensions in [current, older] {
        let mut model = arm();
        model.json["extensions"] = extensions;
        let avatar = asset(&model.glb());
        let (joint, collider) = (&avatar.springs()[0].joints[0], &avatar.springs()[0].colliders[0]);
        assert_eq!((joint.node, joint.stiffness, joint.gravity), (1, 2.0, [0.0, -0.5, 0.0]));
        assert_eq!((collider.node, collider.ends, collider.radius), (0, [[0.0, 0.0, 0.5]; 2], 0.25));
    }
}

#[test]
fn every_format_opens_from_bytes_with_its_side_files() {
    let folder = Folder::with("in.glb", mannequin::bare().glb());
    folder.ok("convert in.glb -o hero.gltf");
    let none = BTreeMap::new();
    let open = |name: &str, files: &BTreeMap<String, Vec<u8>>| {
        Asset::from_bytes(name, folder.read(name), files, &Default::default())
    };
    assert!(open("hero.gltf", &none).unwrap_err().problem().contains("'hero.bin' is missing"));
    let uploaded = BTreeMap::from([("some/where/HERO.BIN".to_owned(), folder.read("hero.bin"))]);
    assert!(open("hero.gltf", &uploaded).unwrap().skin().unwrap() == open("in.glb", &none).unwrap().skin().unwrap());

    folder.write("card.obj", "mtllib C:\\art\\card.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n");
    assert_eq!(open("card.obj", &none).unwrap().warnings()[0].kind, WarningKind::IncompleteInput);
    let card = open("card.obj", &BTreeMap::from([("card.mtl".to_owned(), b"newmtl red\nKd 1 0 0".to_vec())])).unwrap();
    assert_eq!(
        written(&card).json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"],
        json!([1.0, 0.0, 0.0, 1.0])
    );
}

#[test]
fn the_library_names_an_option_by_its_field_whatever_the_program_does() {
    let error = autorig::bind(asset(&arm().glb()), &options(|own| own.exclude_meshes = strings(&["Leg"]))).unwrap_err();
    assert!(error.problem().contains("`options.exclude_meshes`"), "{error}");
    assert_eq!(error.setting().map(autorig::Setting::name), Some("exclude_meshes"));
    Folder::with("in.glb", arm().glb()).fails("bind in.glb -o out.glb --exclude-mesh Leg", &["--exclude-mesh 'Leg'"]);
}
