//! Binding folders.

use crate::outputs::gltf;
use crate::support::*;

pub fn assets() -> Folder {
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
fn a_named_character_or_a_rig_in_the_output_folder_is_never_replaced() {
    let (folder, other) = (Folder::with("in/a.glb", arm().glb()), figure(&[]).glb());
    folder.write("out/a.glb", &other);
    folder.fails("bind in/a.glb out/a.glb --out-dir out", &["among the inputs"]);
    folder.fails("bind in --out-dir out --skeleton out/a.glb", &["among the inputs"]);
    assert_eq!(folder.read("out/a.glb"), other);
    folder.write("out/a.glb", arm().glb());
    folder.fails("bind in/a.glb out/a.glb --out-dir out", &["among the inputs"]);
    assert_eq!(folder.read("out/a.glb"), arm().glb());
}

#[test]
fn a_stamped_output_among_the_inputs_is_replaced_until_someone_changes_it() {
    let (folder, line) = (Folder::with("in/a.glb", arm().glb()), "bind in/a.glb out/a.glb --out-dir out --incremental");
    folder.ok("bind in/a.glb --out-dir out --incremental --falloff soft");
    assert!(folder.ok(line).stdout.starts_with("Bound 1 of 1"));
    folder.ok("weights set out/a.glb -o out/a.glb --joint fore --value 1");
    folder.fails(line, &["among the inputs"]);
}

#[test]
fn a_run_writes_nothing_while_another_is_between_its_output_and_its_stamp() {
    let folder = Folder::with("in/a.glb", arm().glb());
    folder.write("out/.autorig/lock", "");
    let lock = std::fs::File::open(folder.path("out/.autorig/lock")).unwrap();
    lock.lock().unwrap();
    let mut waiting = folder.command("bind in --out-dir out --incremental -q").spawn().unwrap();
    // The same work elsewhere, several times over, gives it every chance to get ahead.
    (0..5).for_each(|_| _ = folder.ok("bind in --out-dir other"));
    let was_early = folder.path("out/a.glb").exists();
    drop(lock);
    assert!(waiting.wait().unwrap().success() && !was_early);
    assert_eq!(statuses(&folder, "bind in --out-dir out --incremental"), ["up-to-date"]);
}

#[test]
fn a_shell_pattern_may_list_a_file_twice_and_a_bare_rig() {
    let folder = Folder::with("in/a.glb", arm().glb());
    folder.write("in/rig.glb", arm_rig().glb());
    let run = folder.ok("bind in/a.glb ./in/a.glb in/rig.glb --skeleton in/rig.glb --out-dir out");
    assert!(run.stdout.starts_with("Bound 1 of 1"), "{}", run.stdout);
}

#[test]
fn a_batch_prints_the_doubts_of_a_single_run() {
    let mut bare = crate::generator::model::Model::default();
    bare.mesh("Blob", &arm_shape());
    let folder = Folder::with("in/blob.glb", bare.glb());
    let single = folder.ok("rig in/blob.glb -o out.glb --body humanoid").stdout;
    let doubts = single.lines().find(|line| line.contains("doubtful:")).unwrap().trim();
    assert!(folder.ok("rig in --out-dir out --body humanoid").stderr.contains(&format!("in/blob.glb: {doubts}")));
}
