//! Binding folders, and `autorig.toml`.

use crate::outputs::gltf;
use crate::support::*;

fn assets() -> Folder {
    let folder = Folder::with("in/a.glb", arm().glb());
    folder.write("in/deep/er/b.vrm", arm().glb());
    folder.write("in/deep/c.gltf", gltf(&arm(), "c.bin").to_string());
    folder.write("in/deep/c.bin", arm().bin);
    folder.write("in/.git/hidden.glb", "not a model");
    folder
}

fn statuses(folder: &Folder, line: &str) -> Vec<String> {
    let files = folder.run(&format!("{line} --format json")).json()["files"].clone();
    files.as_array().unwrap().iter().map(|file| file["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_folder_is_mirrored_past_a_bad_file() {
    let folder = assets();
    folder.write("in/bad.glb", "broken");
    let run = folder.fails("bind in --out-dir out --max-memory 1", &["in/bad.glb"]);
    assert_eq!(run.stdout, "Bound 3 of 4 files into out, 1 failed: in/bad.glb\n");
    assert_eq!(folder.list("out"), ["a.glb", "deep/c.bin", "deep/c.gltf", "deep/er/b.vrm"]);
    assert_eq!(folder.read("out/deep/er/b.vrm"), bind(&arm()).bytes);
}

#[test]
fn outputs_never_collide_or_become_inputs() {
    let folder = assets();
    for _ in 0..2 {
        assert!(folder.ok("bind in --out-dir in/bound").stdout.starts_with("Bound 3 of 3"));
    }
    assert!(folder.ok("bind in/a.glb in/bound/a.glb --out-dir in/bound").stdout.starts_with("Bound 1 of 1"));
    folder.fails("bind in --out-dir in", &["among the inputs"]);
    folder.fails("bind in/a.glb --out-dir in", &["among the inputs"]);
    folder.write("more/A.glb", arm().glb());
    folder.fails("bind in more --out-dir out", &["in/a.glb", "more/A.glb", "both"]);
    folder.fails("bind in -o out.glb", &["--out-dir"]);
    assert!(folder.list("out").is_empty());
}

#[test]
fn a_rig_in_the_folder_serves_the_meshes_and_is_not_bound() {
    let mut bare = crate::generator::model::Model::default();
    bare.mesh("Arm", &arm_shape());
    let folder = Folder::with("in/mesh.glb", bare.glb());
    folder.write("in/rig.glb", arm_rig().glb());
    folder.ok("bind in --out-dir out --skeleton in/rig.glb --preview");
    assert_eq!(folder.list("out"), ["mesh.glb", "mesh.preview.png"]);
}

#[test]
fn incremental_runs_follow_content_options_and_outputs() {
    let folder = assets();
    let line = "bind in --out-dir out --incremental";
    assert_eq!(statuses(&folder, &format!("{line} --dry-run")), ["would-bind"; 3]);
    assert!(!folder.path("out").exists());
    assert_eq!(statuses(&folder, line), ["bound"; 3]);
    folder.write("in/a.glb", arm().glb());
    assert_eq!(statuses(&folder, line), ["up-to-date"; 3]);

    let mut bin = arm().bin;
    bin[200] ^= 1;
    folder.write("in/deep/c.bin", bin);
    folder.write("out/a.glb", arm().glb());
    assert_eq!(statuses(&folder, line), ["bound", "bound", "up-to-date"]);
    folder.write("autorig.toml", "[[override]]\npaths = '*.vrm'\nbind.falloff = 'soft'");
    assert_eq!(statuses(&folder, line), ["up-to-date", "up-to-date", "bound"]);
    assert_eq!(statuses(&folder, &format!("{line} --max-influences 2")), ["bound"; 3]);
}

#[test]
fn shards_cover_each_file_once() {
    let folder = assets();
    for command in ["bind in --out-dir out", "check in"] {
        let files = |shard: usize| {
            folder.ok(&format!("{command} --shard {shard}/2 --format json")).json()["files"].as_array().unwrap().clone()
        };
        let names: Vec<String> = [files(1), files(2)]
            .concat()
            .iter()
            .map(|file| file["input"].as_str().or(file["path"].as_str()).unwrap().to_owned())
            .collect();
        assert_eq!(names, ["in/a.glb", "in/deep/er/b.vrm", "in/deep/c.gltf"]);
        folder.ok(&format!("{command} --shard 9/9"));
        folder.fails(&format!("{command} --shard 0/2"), &["K/N"]);
    }
}

#[test]
fn the_config_is_found_upward_overridden_by_path_and_beaten_by_flags() {
    let folder = assets();
    folder.write("autorig.toml", "\u{FEFF}version = 1\r\n[bind]\r\nfalloff = 0.25\r\n\r\n[[override]]\r\npaths = ['in/deep']\r\n[override.bind]\r\nfalloff = 'tight'\r\n");
    let with_falloff = |falloff: f64| bind_with(&arm(), |options| options.falloff = falloff).bytes;
    let from_inside = |line: &str| {
        let mut command = folder.command(line);
        command.current_dir(folder.path("in/deep"));
        Folder::finish(command, &[]).bytes
    };
    assert_eq!(from_inside("bind ../a.glb -o -"), with_falloff(0.25));
    assert_eq!(from_inside("bind er/b.vrm -o -"), with_falloff(0.75));
    assert_eq!(from_inside("bind er/b.vrm -o - --falloff 0.1"), with_falloff(0.1));
    assert_eq!(from_inside("bind er/b.vrm -o - --no-config"), with_falloff(0.5));
    folder.write("other.toml", "bind.falloff = 1");
    assert_eq!(folder.ok("bind in/a.glb -o - --config other.toml").bytes, with_falloff(1.0));
}

#[test]
fn the_config_sets_rule_levels() {
    let mut open = arm_rig();
    open.mesh("Arm", &arm_shape().filter(|corners| corners[0].y < 2.1));
    let folder = Folder::with("hero/a.glb", open.glb());
    folder.write("props/b.glb", open.glb());
    folder.write(
        "autorig.toml",
        "[rules]\nopen-edges = 'error'\n[[override]]\npaths = ['props/**']\nrules.open-edges = 'off'",
    );
    assert!(folder.run("check .").stdout.ends_with("Checked 2 files, 1 failed: hero/a.glb\n"));
    folder.ok("check . --ignore open-edges");
    assert!(folder.ok("check props --select open-edges -v").stdout.contains("info[open-edges]"));
}

#[test]
fn a_mistake_in_the_config_names_the_line_and_suggests() {
    let folder = assets();
    let cases = [
        ("[bind]\nmax_influence = 2", vec!["line 2", "`max_influence`", "did you mean `max-influences`"]),
        ("[rule]", vec!["did you mean `rules`"]),
        ("[rules]\nopen-edge = 'off'", vec!["did you mean `open-edges`"]),
        ("[rules]\nopen-edges = 'warn'", vec!["did you mean `warning`"]),
        ("[check]\nignore = ['sean-mismatch']", vec!["did you mean `seam-mismatch`"]),
        ("[[bind.edit]]\noperation = 'smooth'\nspere = [0, 0, 0, 1]", vec!["did you mean `sphere`"]),
        ("[[bind.edit]]\noperation = 'smooth'\nvertices = '3'", vec!["cannot select by vertices"]),
        ("[bind]\nfalloff = 7", vec!["line 2", "from 0 to 1"]),
        ("version = 2\nnew-key = 1", vec!["version is 2", "upgrade"]),
        ("[bind", vec!["line 1"]),
    ];
    for (text, words) in cases {
        folder.write("autorig.toml", text);
        folder.fails("bind in/a.glb -o out.glb", &[&["autorig.toml"], words.as_slice()].concat());
    }
}

/// A file as version 1 was released. It must go on working unchanged.
#[test]
fn a_config_of_format_1_with_every_key_is_read() {
    let folder = Folder::with("autorig.toml", include_str!("../../fixtures/formats/config-1.toml"));
    folder.write("characters/hero.glb", include_bytes!("../../fixtures/mannequin.glb"));
    folder.ok("bind characters --out-dir build");
    let glb = folder.glb("build/hero.glb");
    assert!(glb.vertices("Eyes").iter().all(|vertex| vertex.weight("head") == 1.0));
    let hem: Vec<_> = glb
        .vertices("Tunic")
        .into_iter()
        .filter(|vertex| (vertex.position - crate::generator::v(0.0, 0.75, 0.13)).norm() < 0.04)
        .collect();
    assert!(!hem.is_empty() && hem.iter().all(|vertex| (vertex.weight("hips") - 0.6).abs() < 1e-4), "{hem:?}");
    folder.ok("check build");
}
