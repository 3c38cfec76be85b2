//! Each broken input exits 2, names the file, the place, the cause and the fix, and writes nothing.

use serde_json::{Value, json};

use crate::encodings::{Encoding, encoded_arm};
use crate::generator::model::Model;
use crate::outputs::gltf;
use crate::support::*;

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let folder = Folder::with("in.glb", bytes);
    folder.write("out.glb", "earlier work");
    let run = folder.fails("bind in.glb -o out.glb", &[&["error: in.glb: ", "\n  fix: "], words].concat());
    assert_eq!(
        (run.stdout.as_str(), folder.read("out.glb"), folder.list(".").len()),
        ("", b"earlier work".to_vec(), 2)
    );
}

/// The arm with the value at a JSON pointer replaced or added.
fn with(mut model: Model, pointer: &str, value: Value) -> Vec<u8> {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match model.json.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
        object => object[key] = value,
    }
    model.glb()
}

#[test]
fn other_formats_are_named() {
    assert_refused("", &["empty"]);
    assert_refused("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", &["Git LFS", "git lfs pull"]);
    assert_refused(b"Kaydara FBX Binary  \0", &["FBX"]);
    assert_refused("# exported\nv 0 0 0\n", &["OBJ"]);
    assert_refused("<!DOCTYPE html>", &["web page"]);
    assert_refused(r#"{"asset": {"version": "1.0"}, "nodes": {}}"#, &["glTF 1.0"]);
    assert_refused(r#"{"name": "a package"}"#, &["not glTF"]);
    assert_refused(r#"{"asset": {"version": "2.0"}, "x": NaN}"#, &["line 1 column 36"]);
    assert_refused(format!("{{\"x\":{}", "[".repeat(10_000)), &["recursion limit"]);
}

#[test]
fn every_truncation_is_refused() {
    let whole = arm().glb();
    for length in [2, 11, 19, 100, whole.len() / 2, whole.len() - 1] {
        assert_refused(&whole[..length], &["truncated"]);
    }
    assert_refused(&gltf(&arm(), "arm.bin").to_string()[..200], &["truncated"]);
}

#[test]
fn damage_is_refused_with_its_place() {
    let cases = [
        ("/accessors/1/count", json!(4_000_000_000u64), vec!["accessors[1]", "limit"]),
        ("/accessors/1/count", json!(5000), vec!["accessors[1]", "bufferViews[1]"]),
        ("/accessors/1/count", json!(10), vec!["accessors[3]", "out of range"]),
        ("/accessors/1/count", json!("many"), vec!["accessors[1].count"]),
        ("/accessors/1/byteOffset", json!(u64::MAX), vec!["accessors[1]"]),
        ("/accessors/1/type", json!("VEC2"), vec!["accessors[1]", "components"]),
        ("/accessors/1/bufferView", json!(99), vec!["accessors[1]", "bufferViews[99]"]),
        ("/bufferViews/1/byteLength", json!(1 << 30), vec!["bufferViews[1]"]),
        ("/bufferViews/1/byteStride", json!(4), vec!["stride"]),
        ("/nodes/1/children", json!([0]), vec!["nodes[", "cycle"]),
        ("/nodes/2/children", json!([1]), vec!["nodes[2].children", "parent"]),
        ("/nodes/2/mesh", json!(9), vec!["nodes[2]", "meshes[9]"]),
        ("/nodes/2/scale", json!([1, 0, 1]), vec!["nodes[2]", "singular"]),
        ("/nodes/2/translation", json!([1e60, 0, 0]), vec!["nodes[2]", "finite"]),
        ("/skins/0/joints/1", json!(99), vec!["skins[0].joints", "nodes[99]"]),
        ("/meshes/0/primitives/0/mode", json!(9), vec!["meshes[0].primitives[0]", "mode 9"]),
    ];
    for (pointer, value, words) in cases {
        assert_refused(with(arm(), pointer, value), &words);
    }
}

#[test]
fn a_nan_position_is_refused() {
    let mut model = arm();
    let start = model.json["bufferViews"][1]["byteOffset"].as_u64().unwrap() as usize;
    model.bin[start + 60..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(model.glb(), &["accessors[1]", "element 5", "NaN"]);
}

#[test]
fn a_missing_skeleton_or_mesh_says_what_to_do() {
    let mut bare = Model::default();
    bare.mesh("Arm", &arm_shape());
    assert_refused(bare.glb(), &["no skeleton", "--skeleton"]);
    assert_refused(arm_rig().glb(), &["no mesh"]);
}

#[test]
fn an_unknown_required_extension_on_geometry_is_refused() {
    let mut model = arm();
    model.json["extensionsRequired"] = json!(["VENDOR_squeeze"]);
    for place in ["/meshes/0/primitives/0", "/accessors/1", "/bufferViews/1"] {
        assert_refused(
            with(model.clone(), &format!("{place}/extensions"), json!({"VENDOR_squeeze": {}})),
            &["VENDOR_squeeze"],
        );
    }
}

#[test]
fn corrupt_compressed_data_is_refused() {
    let meshopt = encoded_arm(Encoding::Meshopt("EXT_meshopt_compression"));
    for (key, value) in [
        ("byteStride", json!(7)),
        ("count", json!(4_000_000_000u32)),
        ("byteLength", json!(40)),
        ("filter", json!("QUATERNION")),
        ("mode", json!("ZIP")),
    ] {
        assert_refused(
            with(meshopt.clone(), &format!("/bufferViews/3/extensions/EXT_meshopt_compression/{key}"), value),
            &["bufferViews[3]"],
        );
    }
    assert_refused(
        with(encoded_arm(Encoding::Draco), "/bufferViews/3/byteLength", json!(60)),
        &["meshes[0].primitives[0]", "Draco"],
    );
}

#[test]
fn side_files_must_exist_and_be_local() {
    assert_refused(gltf(&arm(), "gone.bin").to_string(), &["buffers[0]", "gone.bin", "missing"]);
    assert_refused(gltf(&arm(), "https://example.com/arm.bin").to_string(), &["network"]);
    assert_refused(gltf(&arm(), "data:application/octet-stream;base64,@@").to_string(), &["base64"]);
    let folder = Folder::with("arm.gltf", gltf(&arm(), "arm.bin").to_string());
    folder.write("arm.bin", "version https://git-lfs.github.com/spec/v1\n");
    folder.fails("bind arm.gltf -o out.glb", &["arm.bin", "Git LFS"]);
}

#[test]
fn a_uri_that_leaves_the_folder_needs_an_allowed_root() {
    let folder = Folder::with("shared/arm.bin", &arm().bin);
    let mut uris = strings(&[
        "../shared/arm.bin",
        "%2E%2E/shared/arm.bin",
        "..\\shared\\arm.bin",
        folder.path("shared/arm.bin").to_str().unwrap(),
    ]);
    #[cfg(unix)]
    {
        folder.write("asset/keep", "");
        std::os::unix::fs::symlink("../shared", folder.path("asset/link")).unwrap();
        uris.push("link/arm.bin".to_owned());
    }
    for uri in uris {
        folder.write("asset/arm.gltf", gltf(&arm(), &uri).to_string());
        folder.fails("bind asset/arm.gltf -o out.glb", &["outside", "--allow-root"]);
        folder.fails("bind asset/arm.gltf -o out.glb --allow-root asset", &["outside"]);
        folder.ok("bind asset/arm.gltf -o out.glb --allow-root .");
    }
}
