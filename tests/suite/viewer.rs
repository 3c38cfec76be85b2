//! What `preview -o PAGE.html` writes. What the page does is tested in a browser, in `viewer/tests`.

use nalgebra::{Matrix4, Point3};
use serde_json::{Value, json};

use crate::generator::Vec3;
use crate::generator::viewer::{STRANGE_NAME, strange_arm};
use crate::support::{BARE, Folder, arm, arm_rig, bind, figure};

fn data_of(folder: &Folder) -> Value {
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    assert!(!data.contains('<') && page.contains("three.js authors"));
    serde_json::from_str(data).unwrap()
}

#[test]
#[ignore = "needs Node, Chromium and `npm ci` in viewer/; .ci/run runs it"]
fn the_page_works_in_a_browser() {
    let model = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("strange-arm.glb");
    std::fs::write(&model, strange_arm().glb()).unwrap();
    let mut npm = std::process::Command::new("npm");
    npm.arg("test").current_dir("viewer").env("AUTORIG", env!("CARGO_BIN_EXE_autorig")).env("STRANGE_ARM", model);
    assert!(npm.status().unwrap().success());
}

#[test]
fn the_page_holds_names_as_they_are_and_no_folder() {
    let folder = Folder::with("secret/arm.glb", bind(&strange_arm()).bytes);
    folder.ok("preview secret/arm.glb -o page.html");
    let data = data_of(&folder);
    assert_eq!((&data["joints"][2]["name"], &data["figures"][0]["name"]), (&STRANGE_NAME.into(), &"arm.glb".into()));
    assert_eq!((&data["morphs"][0]["name"], &data["clips"][4]["name"]), (&"thick".into(), &"bend".into()));
}

#[test]
fn a_skeleton_alone_and_a_mesh_alone_each_get_a_page() {
    let folder = Folder::with("rig.glb", arm_rig().glb());
    folder.ok("preview rig.glb -o page.html");
    assert_eq!(data_of(&folder)["bounds"][1][1], 1.0);
    folder.write("wedge.obj", include_str!("../../fixtures/formats/wedge.obj"));
    folder.ok("preview wedge.obj -o page.html");
    assert_eq!(data_of(&folder)["mesh"]["primitives"][0]["triangleCount"], 8);
}

#[test]
fn data_alone_leaves_out_what_is_not_asked_for_and_the_weights_are_its_own() {
    let asset = crate::support::asset(&bind(&strange_arm()).bytes);
    let parsed = |text: Result<String, _>| serde_json::from_str::<Value>(&text.unwrap()).unwrap();
    let mut options = autorig::PageOptions::default();
    let plain = parsed(autorig::page_data(&asset, &options));
    assert!(plain["mesh"]["images"][0].is_string() && plain["findings"] == json!([]));
    (options.images, options.check) = (false, Some(Default::default()));
    let checked = parsed(autorig::page_data(&asset, &options));
    assert!(checked["mesh"]["images"].is_null() && checked["findings"][0]["mesh"] == "Stud");
    let mut weights = parsed(autorig::page_weights(&asset));
    weights["name"] = plain["figures"][0]["name"].clone();
    assert_eq!(weights, plain["figures"][0]);
}

/// Where a rigged file has a joint, and where the page takes a place back to that is moved along with it.
fn joint_and_way_back(folder: &Folder, file: &str, name: &str) -> (Vec3, impl Fn(Vec3) -> Vec3 + use<>) {
    folder.ok(&format!("preview {file} -o page.html"));
    let (data, glb) = (data_of(folder), folder.glb(file));
    let joint = data["joints"].as_array().unwrap().iter().find(|joint| joint["name"] == name).unwrap();
    let numbers: Option<Vec<f64>> = serde_json::from_value(joint["toInput"].clone()).unwrap();
    let to_input = numbers.map_or(Matrix4::identity(), |numbers| Matrix4::from_column_slice(&numbers));
    (glb.worlds()[glb.find(name)].column(3).xyz(), move |place| to_input.transform_point(&Point3::from(place)).coords)
}

#[test]
fn markers_go_back_to_the_pose_and_the_units_of_the_input() {
    let folder = Folder::with("statue.glb", include_bytes!("../../fixtures/statue.glb"));
    folder.ok("rig statue.glb -o plain.glb");
    assert!(folder.glb("plain.glb").json["skins"][0]["extras"].is_null());
    let [elbow, wrist] = ["LeftLowerArm", "LeftHand"].map(|name| joint_and_way_back(&folder, "plain.glb", name).0);
    for (flags, file) in [("--stance t --height 170 --upright", "posed.glb"), ("--no-chains", "avatar.vrm")] {
        folder.ok(&format!("rig statue.glb -o {file} {flags}"));
        let ((moved_elbow, back), (moved_wrist, _)) =
            (joint_and_way_back(&folder, file, "LeftLowerArm"), joint_and_way_back(&folder, file, "LeftHand"));
        assert!((moved_wrist - wrist).norm() > 0.1, "{file}");
        assert!((back(moved_elbow) - elbow).norm() < 1e-3 && (back(moved_wrist) - wrist).norm() < 5e-3, "{file}");
    }
}

#[test]
fn the_page_gets_all_of_the_earlier_markers_under_the_names_of_the_output() {
    let folder = Folder::with("bare.glb", BARE);
    folder.write(
        "first.toml",
        "version = 1\n[joints]\n\"hand.L\" = [0.69, 1.4, 0.0]\n[chains]\nCord1 = [[0, 0.9, -0.1], [0, 0.7, -0.15]]\n",
    );
    folder.ok("rig bare.glb -o out.glb --markers first.toml --body humanoid --names mixamo");
    folder.ok("preview out.glb -o page.html");
    let markers = &data_of(&folder)["markers"];
    assert_eq!(markers["pins"], json!([["mixamorig:LeftHand", [0.69, 1.4, 0.0]]]));
    let rest = markers["rest"].as_str().unwrap();
    assert!(rest.contains("body = \"humanoid\"") && rest.contains("[chains]\nCord1 = [[0.0, 0.9, -0.1],"), "{rest}");
}

#[test]
fn the_record_of_a_fit_opens_in_its_first_version_and_a_later_one_is_refused() {
    let mut model = arm();
    model.json["skins"][0]["extras"]["autorigFit"] =
        serde_json::from_str(include_str!("../../fixtures/formats/fit-1.json")).unwrap();
    let folder = Folder::with("a.glb", model.glb());
    let (elbow, back) = joint_and_way_back(&folder, "a.glb", "fore");
    assert!((back(elbow + Vec3::y() * 0.5) - Vec3::new(0.0, 0.0, 150.0)).norm() < 1e-4);
    assert_eq!(data_of(&folder)["markers"]["pins"], json!([["fore", [0.0, 0.0, 100.0]]]));
    model.json["skins"][0]["extras"]["autorigFit"]["version"] = 2.into();
    folder.write("b.glb", model.glb());
    folder.fails("preview b.glb -o later.html", &["b.glb", "autorigFit", "update autorig"]);
}

#[test]
fn what_a_page_cannot_do_is_refused() {
    let folder = Folder::with("a.glb", bind(&arm()).bytes);
    folder.write("b.glb", bind(&figure(&[])).bytes);
    folder.fails("preview a.glb b.glb -o page.html", &["b.glb", "joints"]);
    folder.fails("preview a.glb a.glb -o sheet.png", &["two files", ".html"]);
    folder.fails("preview a.glb -o page.html --joint fore", &["--joint", "in the page"]);
    assert_eq!(folder.list(""), ["a.glb", "b.glb"]);
}

#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_page_to_the_desktop_or_says_why_not() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with("a.glb", arm().glb());
    let run = || {
        let mut command = folder.command("preview a.glb -o page.html --open");
        command.env("PATH", folder.path("bin"));
        Folder::finish(command, &[])
    };
    let without = run();
    assert!(without.code == 0 && without.stderr.contains("cannot start xdg-open"), "{}", without.stderr);
    // Reading a pipe waits for the opener, which the program does not.
    assert!(std::process::Command::new("mkfifo").arg(folder.path("opened")).status().unwrap().success());
    folder.write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" > opened\n");
    std::fs::set_permissions(folder.path("bin/xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(run().stderr, "");
    assert!(folder.read("opened").ends_with(b"/page.html"));
}
