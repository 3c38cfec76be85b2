//! No command destroys a file of the user's.

use serde_json::json;

use super::gltf;
use crate::generator::model::Model;
use crate::generator::{v, walk};
use crate::support::*;

const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n a texture";
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n";

fn contents(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    folder.list(".").into_iter().map(|name| (name.clone(), folder.read(&name))).collect()
}

/// Expects a refusal that names `word`, and that no file is changed or added.
#[track_caller]
fn refused(folder: &Folder, line: &str, word: &str) {
    let before = contents(folder);
    folder.fails(line, &[word]);
    assert!(contents(folder) == before, "autorig {line} left {:?}", folder.list("."));
}

fn skinned_arm() -> Model {
    painted(arm_rig(), "Arm", &arm_shape(), |_, position| elbow(position))
}

fn textured(texture: &str) -> String {
    let mut json = gltf(&skinned_arm(), "data.json");
    json["images"] = json!([{"uri": texture}]);
    json.to_string()
}

fn with_walker() -> Folder {
    let folder = Folder::with("man.glb", bind(&figure(&[])).bytes);
    folder.write("walk.bvh", walk::bvh(1, 8));
    folder
}

#[test]
fn no_output_replaces_a_texture_a_buffer_or_a_donor() {
    let folder = Folder::with("hero.obj", format!("mtllib hero.mtl\n{SQUARE}"));
    folder.write("hero.mtl", "newmtl skin\nmap_Kd hero.png\n");
    folder.write("hero.png", PICTURE);
    folder.write("arm.gltf", textured("out.preview.png"));
    folder.write("out.preview.png", PICTURE);
    folder.write("data.json", skinned_arm().bin);
    folder.write("other.glb", skinned_arm().glb());
    for line in [
        "preview hero.obj -o hero.png --size 64",
        "preview arm.gltf -o out.preview.png --size 64",
        "preview other.glb --on arm.gltf -o out.preview.png --size 64",
        "bind arm.gltf -o out.glb --preview",
        "weights export arm.gltf -o data.json",
        "bind arm.gltf --skeleton other.glb -o other.glb",
        "transfer arm.gltf --from other.glb -o other.glb",
        "pose other.glb -o ./other.glb",
    ] {
        refused(&folder, line, "made from");
    }
}

#[cfg(unix)]
#[test]
fn links_of_both_kinds_and_a_redirected_stdin_hide_no_input() {
    let folder = Folder::with("in.glb", skinned_arm().glb());
    folder.write("hero.obj", SQUARE);
    folder.write("other.glb", arm().glb());
    std::fs::hard_link(folder.path("in.glb"), folder.path("hard.glb")).unwrap();
    for (target, link) in [("in.glb", "soft.glb"), ("other.glb", "picture.png"), ("hero.obj", "hero.glb")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    refused(&folder, "pose in.glb -o hard.glb", "made from");
    refused(&folder, "pose in.glb -o soft.glb", "made from");
    refused(&folder, "preview in.glb -o picture.png --size 64", "names a model");
    refused(&folder, "convert hero.obj -o hero.glb", "another format");
    let stdin = std::fs::File::open(folder.path("in.glb")).unwrap();
    assert_eq!(folder.command("pose - -o in.glb").stdin(stdin).output().unwrap().status.code(), Some(2));
}

#[test]
fn a_map_or_a_baseline_replaces_no_file_of_another_kind() {
    let folder = with_walker();
    folder.write("other.glb", arm().glb());
    folder.write("notes.toml", "[package]");
    for (name, word) in
        [("other.glb", "a model"), ("out.glb", "a model"), ("walk.bvh", "a motion"), ("notes.toml", "a joint map")]
    {
        refused(&folder, &format!("retarget man.glb --from walk.bvh -o out.glb --write-map {name}"), word);
    }
    refused(&folder, "check other.glb --write-baseline new.glb", "a model");
}

#[test]
fn a_run_that_fails_on_one_output_writes_none() {
    let folder = with_walker();
    folder.write("file", "");
    let line = "retarget man.glb --from walk.bvh";
    refused(&folder, &format!("{line} -o out.xyz --write-map map.toml"), "out.xyz");
    refused(&folder, &format!("{line} -o out.glb --write-map file/map.toml"), "map.toml");
    folder.ok(&format!("{line} -o out.glb --write-map map.toml"));
    folder.write("walk.bvh", walk::bvh(1, 8).replace("Head", "Skull"));
    refused(&folder, &format!("{line} -o file/out.glb --write-map map.toml"), "out.glb");
}

#[test]
fn an_edited_map_is_kept_and_an_unedited_one_is_renewed() {
    let (folder, line) = (with_walker(), "retarget man.glb --from walk.bvh -o out.glb --write-map map.toml");
    let text = |name: &str| String::from_utf8(folder.read(name)).unwrap();
    folder.ok(line);
    folder.write("map.toml", text("map.toml").replace('\n', "\r\n"));
    folder.write("walk.bvh", walk::bvh(1, 8).replace("Head", "head"));
    assert!(folder.ok(line).stderr.is_empty() && !text("map.toml").contains("Head"));

    let edited = text("map.toml").replace("= \"head\"", "= \"\"");
    folder.write("map.toml", &edited);
    for more in ["", "--map map.toml"] {
        assert!(folder.ok(&format!("{line} {more}")).stderr.contains("the new one is map.new.toml"));
        assert_eq!(text("map.toml"), edited);
    }
    assert_eq!(folder.list("."), ["man.glb", "map.new.toml", "map.toml", "out.glb", "walk.bvh"]);
}

#[test]
fn markers_replace_neither_the_config_nor_the_users_own() {
    let mut bare = Model::default();
    bare.mesh("Body", &BODY);
    let folder = Folder::with("in.glb", bare.glb());
    folder.write("autorig.toml", "");
    refused(&folder, "rig in.glb -o out.glb --write-markers autorig.toml", "made from");
    let own = include_bytes!("../../../fixtures/formats/markers-1.toml");
    folder.write("hero.toml", own);
    folder.ok("rig in.glb -o out.glb --write-markers hero.toml");
    assert!(folder.read("hero.toml") == own && autorig::Markers::open(folder.path("hero.new.toml")).is_ok());
}

#[test]
fn a_refused_retarget_gives_a_map_that_is_then_accepted_and_inspect_lists_the_names() {
    let (folder, mut fish) = (with_walker(), chain_rig(9));
    fish.animation("swim", 1.0, 4, &[("j0", &|phase| v(phase, 0.0, 0.0))]);
    folder.write("fish.glb", fish.glb());
    refused(&folder, "retarget man.glb --from fish.glb -o out.glb", "--write-map");
    folder.fails("retarget man.glb --from fish.glb -o out.glb --write-map map.toml", &["map.toml holds"]);
    assert!(!folder.path("out.glb").exists());
    folder.ok("retarget man.glb --from fish.glb -o out.glb --map map.toml");
    let listing = folder.ok("inspect walk.bvh").stdout;
    assert!(listing.contains("  Head\n") && listing.ends_with("  walk\n"), "{listing}");
}

#[test]
fn a_batch_replaces_its_earlier_outputs_and_nothing_else() {
    let (folder, beside) = (Folder::with("art/hero.obj", SQUARE), "convert art/hero.obj --out-dir art");
    for place in ["art", "out"] {
        folder.write(&format!("{place}/hero.glb"), arm().glb());
        refused(&folder, &format!("convert art/hero.obj --out-dir {place}"), "no earlier output");
        std::fs::remove_file(folder.path(&format!("{place}/hero.glb"))).unwrap();
    }
    for source in [SQUARE.to_owned(), SQUARE.replace("v 1", "v 2")] {
        folder.write("art/hero.obj", source);
        folder.ok(beside);
        folder.ok("convert art/hero.obj --out-dir out");
        assert_eq!(folder.read("art/hero.glb"), folder.ok("convert art/hero.obj -o -").bytes);
        assert_eq!(folder.read("out/hero.glb"), folder.read("art/hero.glb"));
    }
    folder.ok("convert art/hero.obj -o art/hero.glb --scale 3");
    refused(&folder, beside, "no earlier output");
}

#[test]
fn a_sheet_of_a_batch_replaces_no_texture_of_a_later_input() {
    let folder = Folder::with("a.glb", arm().glb());
    folder.write("out/a.glb", arm().glb());
    folder.write("out/a.preview.png", PICTURE);
    folder.write("z.gltf", textured("out/a.preview.png"));
    folder.write("data.json", skinned_arm().bin);
    folder.fails("bind a.glb z.gltf --out-dir out --preview --threads 1", &["a.preview.png", "made from"]);
    assert_eq!((folder.read("out/a.preview.png"), folder.read("out/a.glb")), (PICTURE.to_vec(), arm().glb()));
}

#[test]
fn a_search_says_which_models_it_skips() {
    let folder = Folder::with("in/a.glb", skinned_arm().glb());
    folder.write("in/b.obj", SQUARE);
    for line in ["convert in --out-dir out", "check in", "compare in in"] {
        assert!(folder.run(line).stderr.contains("in/b.obj: skipped; add --formats obj"), "{line}");
        let run = folder.run(&format!("{line} --formats obj"));
        assert!(
            run.code < 2 && !run.stderr.contains("skipped") && run.stdout.contains("2 files"),
            "{line}: {}",
            run.stdout
        );
    }
}

#[test]
fn only_a_vrm_is_written_as_one() {
    let mut model = skinned_arm();
    let folder = Folder::with("in.glb", model.glb());
    for line in ["bind", "pose", "weights normalize"] {
        refused(&folder, &format!("{line} in.glb -o out.VRM"), "no VRM");
    }
    refused(&folder, "convert in.glb -o out.VRM", "must be a humanoid");
    model.json["extensions"] = json!({"VRMC_vrm": {"humanoid": {"humanBones": {"leftLowerArm": {"node": 1}}}}});
    folder.write("in.glb", model.glb());
    folder.ok("bind in.glb -o out.vrm");
}

#[test]
fn preview_ignores_no_pose_flag_and_takes_the_clip_names_of_retarget() {
    let mut model = skinned_arm();
    model.animation("Armature|wave", 1.0, 2, &[("fore", &|phase| v(phase, 0.0, 0.0))]);
    let folder = Folder::with("in.glb", model.glb());
    for flag in ["--reach fore=1,1,0", "--look-at 1,1,1", "--morph a=1", "--dual-quaternion fore", "--ik-blend 1"] {
        refused(&folder, &format!("preview in.glb -o out.html {flag}"), "does not apply");
    }
    let picture = |name: &str| folder.ok(&format!("preview in.glb -o - --size 64 --time 1 --animation {name}")).bytes;
    assert!(picture("wave") == picture("0") && picture("in") == picture("0"));
}
