//! Containers and side files, in and out.

mod guard;

use base64::Engine;
use serde_json::{Value, json};

use crate::generator::model::Model;
use crate::support::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n not really";

/// The model's JSON, with its buffer at `uri`.
pub fn gltf(model: &Model, uri: &str) -> Value {
    let mut json = model.json.clone();
    json["buffers"] = json!([{"uri": uri, "byteLength": model.bin.len()}]);
    json
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// `in/arm.gltf`, with a byte-order mark and awkwardly named side files.
fn with_side_files() -> Folder {
    let mut json = gltf(&arm(), "arm%20d%C3%A4ta.bin");
    json["images"] =
        json!([{"uri": "my textures/häut 100%.png", "name": "skin"}, {"uri": "https://example.com/remote.png"}]);
    let folder = Folder::with("in/arm.gltf", format!("\u{FEFF}{json:#}"));
    folder.write("in/arm däta.bin", &arm().bin);
    folder.write("in/my textures/häut 100%.png", PNG);
    folder
}

#[test]
fn side_files_are_embedded_in_a_glb() {
    let folder = with_side_files();
    folder.ok("bind in/arm.gltf -o out/arm.glb");
    let glb = folder.glb("out/arm.glb");
    assert_eq!(folder.list("out"), ["arm.glb"]);
    assert_eq!(
        glb.json["images"],
        json!([{"name": "skin", "bufferView": 6, "mimeType": "image/png"}, {"uri": "https://example.com/remote.png"}])
    );
    assert_eq!(glb.span(&glb.json["bufferViews"][6]), PNG);
    assert!(mean_distance(&glb.vertices("Arm"), &bind(&arm()).vertices("Arm")) < 1e-6);
}

#[test]
fn side_files_are_copied_beside_a_gltf() {
    let folder = with_side_files();
    folder.ok("bind in/arm.gltf -o out/bound.gltf");
    assert_eq!(folder.list("out"), ["bound.bin", "bound.gltf", "my textures/häut 100%.png"]);
    folder.ok("bind in/arm.gltf -o direct.glb");
    std::fs::remove_dir_all(folder.path("in")).unwrap();
    std::fs::rename(folder.path("out"), folder.path("moved")).unwrap();
    folder.ok("bind moved/bound.gltf -o again.glb");
    assert_eq!(folder.glb("again.glb").bytes.len(), folder.glb("direct.glb").bytes.len());
}

#[test]
fn writing_a_gltf_never_overwrites_or_removes_another_file() {
    let folder = Folder::with("arm.gltf", gltf(&arm(), "arm.bin").to_string());
    folder.write("arm.bin", &arm().bin);
    for (falloff, files) in [("soft", 3), ("tight", 4), ("tight", 4)] {
        folder.ok(&format!("bind arm.gltf -o arm.gltf --falloff {falloff}"));
        assert_eq!((folder.read("arm.bin"), folder.list(".").len()), (arm().bin, files));
    }
    folder.ok("bind arm.gltf -o kept.glb --keep-weights");
    assert!(
        mean_distance(
            &folder.glb("kept.glb").vertices("Arm"),
            &bind_with(&arm(), |options| options.falloff = 0.75).vertices("Arm")
        ) < 1e-6
    );
}

#[test]
fn an_embedded_gltf_stays_one_file_and_formats_are_told_by_content() {
    let folder = Folder::with("really-gltf.glb", gltf(&arm(), &data_uri(&arm().bin)).to_string());
    folder.ok("bind really-gltf.glb -o out/a.gltf");
    folder.ok("bind out/a.gltf -o out/b.GLB");
    assert_eq!(folder.list("out"), ["a.gltf", "b.GLB"]);
    folder.glb("out/b.GLB").assert_valid_skins();
    folder.fails("bind out/a.gltf -o out/c.obj", &["c.obj", ".glb", ".fbx"]);
}

#[test]
fn several_buffers_are_joined() {
    let model = arm();
    let mut json = gltf(&model, &data_uri(&model.bin));
    json["buffers"] = json!([{"uri": data_uri(b"odd"), "byteLength": 3}, json["buffers"][0]]);
    json["bufferViews"].as_array_mut().unwrap().iter_mut().for_each(|view| view["buffer"] = 1.into());
    bind_bytes(json.to_string().as_bytes(), &options(|_| {})).0.assert_looks_like(&Glb::parse(model.glb()), "Arm");
}

#[test]
fn what_we_do_not_understand_survives() {
    let mut model = arm();
    let secret = model.view(b"vendor bytes", None);
    model.json["extensions"] =
        json!({"VENDOR_x": {"bufferView": secret, "node": 2, "tiny": 1e-300, "big": u64::MAX, "long": 0.1 + 0.2}});
    model.json["nodes"][2]["extras"] = json!({"z": 1, "a": [null]});
    let mut bytes = model.glb();
    bytes.extend(b"\x04\0\0\0MINEdata");
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());

    let once = bind_bytes(&bytes, &options(|_| {})).0;
    let glb = bind_bytes(&once.bytes, &options(|_| {})).0;
    assert_eq!(glb.json["extensions"].to_string(), model.json["extensions"].to_string());
    assert_eq!(glb.json["nodes"][2]["extras"].to_string(), r#"{"z":1,"a":[null]}"#);
    assert_eq!(glb.span(&glb.json["bufferViews"][secret]), b"vendor bytes");
    assert!(glb.bytes.ends_with(b"MINEdata"));
    assert_eq!(glb.bytes, once.bytes);
}

#[test]
fn a_dash_is_stdin_or_stdout() {
    let folder = Folder::new();
    let run = Folder::finish(folder.command("bind - -o -"), &arm().glb());
    assert_eq!((run.code, &run.bytes), (0, &bind(&arm()).bytes));
    assert!(run.stderr.starts_with("Bound 1 mesh"));
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = Folder::with("arm.glb", arm().glb());
    // A limit on file size fails a write partway, as a full disk does.
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" bind arm.glb -o arm.glb", env!("CARGO_BIN_EXE_autorig")])
        .current_dir(folder.path(""));
    let run = Folder::finish(command, &[]);
    assert!(run.code == 2 && run.stderr.contains("arm.glb: cannot write"), "{}", run.stderr);
    assert_eq!((folder.list("."), folder.read("arm.glb")), (strings(&["arm.glb"]), arm().glb()));
}

#[cfg(unix)]
#[test]
fn writing_over_a_link_keeps_the_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with("real.glb", arm().glb());
    std::fs::set_permissions(folder.path("real.glb"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.glb", folder.path("link.glb")).unwrap();
    folder.ok("bind link.glb -o link.glb");
    assert!(folder.path("link.glb").is_symlink());
    assert_eq!(
        (folder.read("real.glb"), folder.path("real.glb").metadata().unwrap().permissions().mode() & 0o777),
        (bind(&arm()).bytes, 0o640)
    );
}

#[test]
fn a_copy_of_a_gltf_keeps_its_buffer_when_the_original_is_written_again() {
    let folder = Folder::with("arm.gltf", gltf(&arm(), "arm.bin").to_string());
    folder.write("arm.bin", &arm().bin);
    folder.ok("bind arm.gltf -o arm.gltf --falloff soft");
    folder.write("approved.gltf", [folder.read("arm.gltf"), b"\n".to_vec()].concat());
    folder.ok("bind arm.gltf -o arm.gltf --falloff tight");
    folder.ok("compare approved.gltf arm.gltf");
}

#[test]
fn a_file_that_any_extension_names_gets_a_warning() {
    let mut model = arm();
    model.json["nodes"][0]["extensions"] = json!({"VENDOR_sound": {"uri": "step.ogg"}});
    assert!(Folder::with("in.glb", model.glb()).ok("bind in.glb -o out.glb").stderr.contains("'step.ogg'"));
}

#[cfg(unix)]
#[test]
fn writing_goes_through_a_dangling_link_and_refuses_a_loop() {
    let folder = Folder::with("in.glb", arm().glb());
    for (target, link) in [("deep/real.glb", "link.glb"), ("loop.glb", "loop.glb")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.ok("bind in.glb -o link.glb");
    assert!(folder.path("link.glb").is_symlink() && folder.read("deep/real.glb") == bind(&arm()).bytes);
    folder.fails("bind in.glb -o loop.glb", &["loop.glb", "form a loop"]);
}

#[test]
fn only_commands_that_write_a_model_need_its_textures() {
    let mut model = painted(arm_rig(), "Arm", &arm_shape(), |_, position| elbow(position));
    model.json["images"] = json!([{"uri": "gone.png"}]);
    let folder = Folder::with("in.glb", model.glb());
    for line in ["inspect", "check", "compare in.glb", "preview -o a.png --size 64", "weights export -o a.csv"] {
        folder.ok(&format!("{line} in.glb"));
    }
    folder.fails("bind in.glb -o out.glb", &["gone.png"]);
}

#[test]
fn a_file_that_needs_a_later_gltf_or_too_much_memory_is_refused_and_the_batch_goes_on() {
    let (mut later, mut compatible) = (arm(), arm());
    later.json["asset"] = json!({"version": "2.1", "minVersion": "2.1"});
    compatible.json["asset"] = json!({"version": "2.1", "minVersion": "2.0"});
    let folder = Folder::with("in/later.glb", later.glb());
    folder.write("in/compatible.glb", compatible.glb());
    folder.write(
        "in/numbers.gltf",
        format!(r#"{{"asset": {{"version": "2.0"}}, "extras": [{}0]}}"#, "0,".repeat(10_000_000)),
    );
    folder.fails("bind in --out-dir out", &["later.glb: asset.minVersion", "numbers.gltf", "JSON values"]);
    assert_eq!(folder.list("out"), ["compatible.glb"]);
}
