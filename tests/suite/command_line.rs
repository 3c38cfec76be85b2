//! The program as a user runs it.

use serde_json::json;

use crate::generator::mannequin;
use crate::support::*;

fn with_mannequin() -> Folder {
    Folder::with("in.glb", include_bytes!("../../fixtures/mannequin.glb"))
}

#[test]
fn the_example_binds_with_a_short_summary() {
    let folder = with_mannequin();
    let run = folder.ok("bind in.glb -o out.glb");
    assert!(
        run.stdout.starts_with("Bound 3 meshes (")
            && run.stdout.contains(") to 53 of 55 joints: out.glb\n  topology: 6 islands, "),
        "{}",
        run.stdout
    );
    assert_eq!((run.stderr.as_str(), run.stdout.lines().count()), ("", 2));
    let (before, after) = (folder.glb("in.glb"), folder.glb("out.glb"));
    after.assert_valid_skins();
    after.assert_looks_like(&before, "Tunic");
    assert_eq!(after.json["animations"], before.json["animations"]);
    assert!(
        folder.ok("bind out.glb -o out.glb").stdout.contains("already skinned, and bound again: Body, Tunic, Eyes")
    );
}

#[test]
fn the_example_is_small_and_is_what_the_generator_makes() {
    let stored = with_mannequin().glb("in.glb");
    assert!(stored.bytes.len() < 1_000_000);
    ["Body", "Tunic", "Eyes"]
        .iter()
        .for_each(|name| stored.assert_looks_like(&Glb::parse(mannequin::dressed().glb()), name));
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let mut dense = mannequin::dressed();
    dense.mesh("Coat", &mannequin::tunic().subdivided().subdivided().map(|p| p * 1.01));
    for folder in [with_mannequin(), Folder::with("in.glb", dense.glb())] {
        let outputs = [1, 2, 7].map(|threads| folder.ok(&format!("bind in.glb -o - --threads {threads}")).bytes);
        assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
    }
}

#[test]
fn quiet_verbose_and_json_go_to_the_right_streams() {
    let folder = Folder::with("in.glb", arm().glb());
    let quiet = folder.ok("bind in.glb -o out.glb -q");
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    let run = folder.ok("bind in.glb -o out.glb -v --format json");
    assert!(run.stderr.contains("solve") && run.stderr.contains("total"));
    let summary = run.json();
    assert_eq!(
        (&summary["version"], &summary["output"], &summary["meshes"][0]["status"]),
        (&json!(1), &json!("out.glb"), &json!("bound"))
    );
    assert_eq!(summary["meshes"][0]["topology"]["islands"], 1);
}

#[test]
fn inspect_shows_the_tree_with_roles_and_reasons() {
    let folder = with_mannequin();
    let text = folder.ok("inspect in.glb --exclude-joint toe.L --rigid-mesh Tunic=hips").stdout;
    let line = |start: &str| {
        text.lines()
            .find(|line| line.starts_with(start))
            .unwrap_or_else(|| panic!("no '{start}' in {text}"))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(line("  root"), "root root it carries the skeleton from the floor");
    assert_eq!(line("    hips"), "hips deform its bone lies inside the mesh");
    assert_eq!(line("            toe.L"), "toe.L excluded --exclude-joint names it");
    assert!(text.contains("island 0: rigid on hips  --rigid-mesh names it") && text.contains("rigid on eye.L"));
    let joint = &folder.ok("inspect in.glb --format json").json()["skeletons"][0]["joints"][6];
    assert_eq!(
        (&joint["name"], &joint["role"], &joint["deforms"], &joint["parent"]),
        (&json!("head_end"), &json!("end"), &json!(false), &json!(5))
    );
}

#[test]
fn inspect_takes_a_bare_mesh_and_a_bare_rig() {
    let mut bare = crate::generator::model::Model::default();
    bare.mesh("Arm", &arm_shape());
    let text = Folder::with("in.glb", bare.glb()).ok("inspect in.glb").stdout;
    assert!(text.contains("1 island") && text.contains("--skeleton"));
    assert!(Folder::with("in.glb", arm_rig().glb()).ok("inspect in.glb").stdout.contains("2 joints"));
}

#[test]
fn meshes_are_chosen_by_node_or_mesh_name() {
    let folder = with_mannequin();
    folder.ok("bind in.glb -o out.glb --mesh *y* --exclude-mesh Eyes");
    assert_eq!(
        ["Body", "Tunic", "Eyes"].map(|name| folder.glb("out.glb").node(name)["skin"].is_null()),
        [false, true, true]
    );
}

#[test]
fn a_pattern_that_matches_nothing_lists_near_names() {
    let folder = with_mannequin();
    for flag in ["--joint", "--exclude-joint", "--deform-joint"] {
        folder.fails(
            &format!("bind in.glb -o out.glb {flag} Forarm*"),
            &["in.glb", flag, "near names are 'forearm.L', 'forearm.R'"],
        );
    }
    for flag in ["--mesh", "--exclude-mesh", "--rigid-mesh", "--soft-mesh", "--separate-mesh"] {
        folder.fails(&format!("bind in.glb -o out.glb {flag} tunik"), &[flag, "near names are 'Tunic'"]);
    }
    folder.fails("bind in.glb -o out.glb --rigid-mesh Eyes=haed", &["'head'"]);
    assert_eq!(folder.list("."), ["in.glb"]);
}

#[test]
fn bad_usage_exits_2() {
    let folder = with_mannequin();
    folder.fails("bind in.glb", &["--output"]);
    folder.fails("bind in.glb -o out.glb --max-influences 9", &["1..=8"]);
    folder.fails("bind in.glb -o out.glb --falloff 2", &["from 0 to 1"]);
    folder.fails("bind in.glb -o out.glb --threads 0", &["--threads"]);
    folder.fails("bind in.glb -o out.glb --exclude-joint *", &["no joint"]);
    folder.fails("bind in.glb -o out.glb --exclude-mesh *", &["no mesh is left"]);
    folder.fails("bind nowhere.glb -o out.glb", &["nowhere.glb", "cannot read"]);
    folder.fails("bind in.glb -o .", &["folder"]);
}

#[test]
fn colour_honours_no_color_and_names_cannot_drive_the_terminal() {
    let mut model = arm();
    model.json["nodes"][2]["name"] = "\u{1b}[2J\nfake".into();
    let folder = Folder::with("in.glb", model.glb());
    let run = |variables: &[&str]| {
        let mut command = folder.command("inspect in.glb");
        command.envs(variables.iter().map(|name| (name, "1")));
        Folder::finish(command, &[]).stdout
    };
    let coloured = run(&["CLICOLOR_FORCE"]);
    assert!(coloured.contains("\u{1b}[1m") && !coloured.contains("\u{1b}[2J") && !coloured.contains("\nfake"));
    assert!(!run(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\u{1b}'));
}
