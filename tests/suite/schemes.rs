//! Skeletons that are what their name scheme promises, and ready for a game.

use serde_json::Value;

use crate::generator::{Vec3, mannequin, v, walk};
use crate::rigging::world;
use crate::support::*;

const LEFT: Vec3 = v(1.0, 0.0, 0.0);
const UP: Vec3 = v(0.0, 1.0, 0.0);
const FORWARD: Vec3 = v(0.0, 0.0, 1.0);

/// The bare mannequin, which stands in a T, as `out.glb`; and the report.
fn rigged(flags: &str) -> (Folder, Value) {
    let folder = Folder::with("in.glb", BARE);
    folder.write("walk.bvh", walk::bvh(3, 33));
    let report = folder.ok(&format!("rig in.glb -o out.glb --format json {flags}")).json();
    folder.glb("out.glb").assert_valid_skins();
    (folder, report)
}

/// The joint and those above it, from the top down.
fn line(report: &Value, name: &str) -> String {
    let joints = report["joints"].as_array().unwrap();
    let last = joints.iter().find(|joint| joint["name"] == name).unwrap_or_else(|| panic!("no {name}"));
    let above = std::iter::successors(Some(last), |joint| Some(&joints[joint["parent"].as_u64()? as usize]));
    above.fold(String::new(), |below, joint| format!("{} {below}", joint["name"].as_str().unwrap())).trim().to_owned()
}

/// Each joint has these two of its axes, by their numbers, within 30° of these directions.
#[track_caller]
fn assert_axes(glb: &Glb, columns: [usize; 2], joints: &[(&str, Vec3, Vec3)]) {
    for &(name, first, second) in joints {
        for (column, way) in columns.into_iter().zip([first, second]) {
            let axis = world(glb, name).column(column).xyz();
            assert!(axis.angle(&way).to_degrees() < 30.0, "{name}: axis {column} is {axis:?}");
        }
    }
}

fn assert_idle(glb: &Glb, names: &[&str]) {
    assert!(glb.vertices("Body").iter().all(|vertex| names.iter().all(|name| vertex.weight(name) == 0.0)));
}

#[test]
fn mixamo_has_its_axes_and_end_joints() {
    let (folder, report) = rigged("--names mixamo");
    let glb = folder.glb("out.glb");
    let joints = [
        ("mixamorig:Hips", UP, FORWARD),
        ("mixamorig:LeftUpLeg", -UP, FORWARD),
        ("mixamorig:RightLeg", -UP, FORWARD),
        ("mixamorig:LeftToeBase", FORWARD, UP),
        ("mixamorig:LeftForeArm", LEFT, -UP),
        ("mixamorig:RightHand", -LEFT, -UP),
    ];
    assert_axes(&glb, [1, 2], &joints);
    assert!(line(&report, "mixamorig:RightHandPinky4").ends_with("RightHandPinky3 mixamorig:RightHandPinky4"));
    assert!((glb.position("mixamorig:HeadTop_End").y - 1.75).abs() < 0.05);
    assert_idle(&glb, &["HeadTop_End", "Toe_End", "Index4"]);
}

#[test]
fn unreal_has_the_mannequins_hierarchy_and_axes() {
    let (folder, report) = rigged("--names unreal");
    let (glb, spine) = (folder.glb("out.glb"), "root pelvis spine_01 spine_02 spine_03 spine_04 spine_05");
    assert_eq!(line(&report, "head"), format!("{spine} neck_01 neck_02 head"));
    assert_eq!(
        line(&report, "ring_01_r"),
        format!("{spine} clavicle_r upperarm_r lowerarm_r hand_r ring_metacarpal_r ring_01_r")
    );
    assert_eq!(line(&report, "ik_hand_l"), "root ik_hand_root ik_hand_gun ik_hand_l");
    assert!(glb.json["scenes"][0]["nodes"].as_array().unwrap().contains(&glb.find("root").into()));
    let joints = [
        ("root", LEFT, -FORWARD),
        ("spine_04", UP, -FORWARD),
        ("upperarm_l", LEFT, -FORWARD),
        ("upperarm_r", LEFT, FORWARD),
        ("hand_l", LEFT, -UP),
        ("calf_l", UP, -FORWARD),
        ("foot_r", -UP, FORWARD),
        ("ball_l", FORWARD, UP),
    ];
    assert_axes(&glb, [0, 1], &joints);
    assert_idle(&glb, &["root", "ik_"]);
}

#[test]
fn rigify_has_heels_and_palms() {
    let (folder, report) = rigged("--names rigify");
    let glb = folder.glb("out.glb");
    assert!(line(&report, "f_pinky.01.L").ends_with("hand.L palm.04.L f_pinky.01.L"));
    assert!(line(&report, "spine.006").ends_with("spine.004 spine.005 spine.006"));
    assert_axes(&glb, [1, 2], &[("heel.02.R", -LEFT, UP), ("shin.L", -UP, -FORWARD), ("hand.L", LEFT, FORWARD)]);
    let (heel, ankle) = (glb.position("heel.02.R"), glb.position("foot.R"));
    assert!(heel.y < 0.05 && heel.z < ankle.z, "{heel:?}");
}

#[test]
fn a_posed_mesh_gets_the_axes_of_its_t_pose() {
    let mut statue = crate::generator::model::Model::default();
    statue.mesh("Body", &mannequin::statue());
    let folder = Folder::with("in.glb", statue.glb());
    folder.ok("rig in.glb -o out.glb --names unreal --method empty");
    // The right elbow bends upward, and Unreal's elbows bend about Z.
    assert_axes(&folder.glb("out.glb"), [0, 1], &[("lowerarm_r", v(0.4, -0.9, 0.0), v(0.9, 0.4, 0.0))]);
}

#[test]
fn root_motion_moves_the_travel_and_nothing_that_shows() {
    let (folder, _) = rigged("--names unreal");
    let [mut plain, mut rooted] = ["", "--root-motion"].map(|flag| {
        folder.ok(&format!("retarget out.glb --from walk.bvh -o walking.glb {flag}"));
        folder.glb("walking.glb")
    });
    for time in [0.0, 0.4, 0.9] {
        plain.play(time);
        rooted.play(time);
        let (root, pelvis) = (rooted.position("root"), rooted.position("pelvis"));
        assert!(root.y.abs() < 0.01 && (root - pelvis).xz().norm() < 0.01 && plain.position("root").xz().norm() < 0.05);
        assert!(
            ["head", "foot_l", "hand_r"]
                .iter()
                .all(|name| (plain.position(name) - rooted.position(name)).norm() < 0.003)
        );
        for (glb, name) in [(&plain, "foot_r"), (&rooted, "foot_l"), (&rooted, "hand_l")] {
            assert!((glb.position(name) - glb.position(&format!("ik_{name}"))).norm() < 0.01, "{name} at {time}");
        }
    }
    assert!(rooted.position("root").z > 0.3);
    rigged("").0.fails("retarget out.glb --from walk.bvh -o a.glb --root-motion", &["--root-motion", "with --root"]);
}

#[test]
fn a_height_is_in_metres_and_leaves_the_joints_unscaled() {
    let (folder, report) = rigged("--root --height 0.7");
    let glb = folder.glb("out.glb");
    let heights = || glb.vertices("Body").into_iter().map(|vertex| vertex.position.y);
    assert!((heights().fold(0.0, f64::max) - 0.7).abs() < 0.01 && heights().fold(1.0, f64::min).abs() < 0.01);
    assert!((world(&glb, "Head").determinant() - 1.0).abs() < 1e-5 && (0.6..0.66).contains(&glb.position("Head").y));
    assert_eq!(line(&report, "Hips"), "Root Hips");
    folder.fails("rig in.glb -o a.glb --height 0", &["--height", "metres"]);
}

#[test]
fn a_target_gives_defaults_that_flags_overrule_and_its_check_passes() {
    for (target, hips, stance) in
        [("unreal", "root pelvis", "a"), ("unity", "mixamorig:Hips", "t"), ("godot", "Root Hips", "t")]
    {
        let (folder, report) = rigged(&format!("--target {target}"));
        assert_eq!(
            (line(&report, hips.rsplit(' ').next().unwrap()).as_str(), &report["stance"]),
            (hips, &stance.into())
        );
        folder.ok(&format!("check out.glb --target {target} --fail-on warning"));
    }
    assert_eq!(line(&rigged("--target godot --root=false --method empty").1, "Hips"), "Hips");
}

#[test]
fn twist_joints_are_no_other_skeleton() {
    let (folder, _) = rigged("");
    folder.ok("correct out.glb -o corrected.glb --shapes 0");
    assert!(folder.glb("corrected.glb").count("nodes") > folder.glb("out.glb").count("nodes"));
    folder.ok("check corrected.glb --same-skeleton out.glb");
    folder.ok("check out.glb --same-skeleton corrected.glb");
}
