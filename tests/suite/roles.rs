//! Which joints deform, with their names and without.

use std::collections::BTreeMap;

use autorig::Role;
use serde_json::json;

use crate::generator::mannequin::{self, ARM_HEIGHT};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::v;
use crate::support::*;

/// The roles by name. With `numbered`, the file has numbers for names.
fn roles(model: &Model, numbered: bool) -> BTreeMap<String, Role> {
    let mut given = model.clone();
    for &(node, _) in model.joints.iter().filter(|_| numbered) {
        given.json["nodes"][node]["name"] = node.to_string().into();
    }
    let name = |node: usize| model.json["nodes"][node]["name"].as_str().unwrap().to_owned();
    inspect(&given).skeletons[0].joints.iter().map(|joint| (name(joint.node), joint.role)).collect()
}

fn control_rig() -> Model {
    let mut model = mannequin::skeleton();
    let up = v(0.0, 0.1, 0.0);
    for (name, parent, head) in [
        ("hand_ik.L", "root", v(0.69, ARM_HEIGHT, 0.0)),
        ("foot_ik.L", "", v(0.115, 0.085, -0.02)),
        ("knee_pole.L", "root", v(0.105, 0.5, 0.5)),
        ("elbow_pole.L", "chest", v(0.45, ARM_HEIGHT, -0.4)),
        ("weapon_socket.R", "hand.R", v(-0.75, ARM_HEIGHT - 0.008, 0.0)),
    ] {
        model.joint(name, parent, head, head - up);
    }
    model.chain(
        &["toe_end.L", "toe_end_end.L"],
        "toe.L",
        &[v(0.13, 0.024, 0.175), v(0.132, 0.02, 0.26), v(0.134, 0.016, 0.3)],
    );
    model.joint("forearm_twist.L", "forearm.L", v(0.57, ARM_HEIGHT, -0.01), v(0.69, ARM_HEIGHT, 0.0));
    model.skin();
    model.mesh("Body", &BODY);
    let (sword, socket) =
        (model.primitive(&Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 0.8, 0.0), 0.02)), model.find("weapon_socket.R"));
    model.mesh_of("Sword", vec![sword], Some(socket));
    model
}

#[test]
fn helpers_are_told_from_bones_with_and_without_names() {
    let model = control_rig();
    let expected = BTreeMap::from([
        ("root", Role::Root),
        ("head_end", Role::End),
        ("toe_end.L", Role::End),
        ("toe_end_end.L", Role::End),
        ("hand_ik.L", Role::Control),
        ("foot_ik.L", Role::Control),
        ("knee_pole.L", Role::Control),
        ("elbow_pole.L", Role::Control),
        ("weapon_socket.R", Role::Socket),
        ("forearm_twist.L", Role::Twist),
    ]);
    for numbered in [false, true] {
        for (name, role) in roles(&model, numbered).into_iter().filter(|(name, _)| !name.starts_with("eye")) {
            assert_eq!(
                role,
                expected.get(name.as_str()).copied().unwrap_or(Role::Deform),
                "{name}, numbered: {numbered}"
            );
        }
    }
    let vertices = bind(&model).vertices("Body");
    for (name, role) in expected {
        assert_eq!(vertices.iter().any(|vertex| vertex.weights.contains_key(name)), role.deforms(), "{name}");
    }
}

#[test]
fn a_twist_joint_shares_its_limb() {
    for vertex in bind(&control_rig()).vertices("Body") {
        match vertex.position.x {
            0.50..0.53 => assert!(vertex.weight("forearm.L") > 0.8, "{vertex:?}"),
            0.61..0.65 => assert!(vertex.weight("forearm_twist.L") > 0.8, "{vertex:?}"),
            _ => {}
        }
    }
}

#[test]
fn a_foot_that_hangs_from_the_root_under_an_ik_name_still_deforms() {
    let mut model = Model::default();
    model.chain(&["hips", "thigh", "shin"], "", &[2.0, 1.6, 1.0, 0.4].map(|y| v(0.0, y, 0.0)));
    model.chain(&["IK_foot", "toe"], "", &[0.4, 0.15, 0.0].map(|y| v(0.0, y, 0.0)));
    model.skin();
    model.mesh("Leg", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.06));
    for vertex in bind(&model).vertices("Leg").iter().filter(|vertex| (0.24..0.31).contains(&vertex.position.y)) {
        assert!(vertex.weight("IK_foot") > 0.9, "{vertex:?}");
    }
}

#[test]
fn a_tip_that_reaches_past_the_last_joint_follows_it() {
    // The tail curls back, so that its tip is closer to the first bone than to the last.
    let path = |t: f64| v(0.5 * (4.6 * t).cos(), 0.5 * (4.6 * t).sin(), 0.0);
    let mut model = Model::default();
    model.chain(&["tail1", "tail2", "tail3", "tail4"], "", &[0.0, 0.12, 0.24, 0.36, 0.48].map(path));
    let ring = |u: f64, t: f64| {
        let (angle, radius) = (std::f64::consts::TAU * u.fract(), if t % 1.0 == 0.0 { 0.0 } else { 0.05 });
        path(t) * (1.0 + 2.0 * radius * angle.cos()) + v(0.0, 0.0, radius * angle.sin())
    };
    model.mesh("Tail", &Shape::sheet(12, 80, ring));
    let vertices = bind(&model).vertices("Tail");
    assert!(vertices[vertices.len() / 2..].iter().all(|vertex| vertex.weight("tail4") > 0.99), "{:?}", vertices.last());
}

#[test]
fn a_bone_named_root_inside_a_limb_deforms() {
    let mut model = Model::default();
    model.chain(&["root", "mid", "tip"], "", &[0.0, 0.7, 1.4, 2.0].map(|y| v(0.0, y, 0.0)));
    model.mesh("Tube", &Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.1, 12, 30));
    assert!(roles(&model, false).values().all(|&role| role == Role::Deform));
}

#[test]
fn the_trunk_still_deforms_when_only_a_cape_is_bound() {
    let mut model = mannequin::skeleton();
    model.mesh("Cape", &Shape::sheet(10, 20, |u, t| v(0.5 * (u - 0.5), 1.45 - t, -0.06 - 0.25 * t)));
    let roles = roles(&model, false);
    assert_eq!(
        ["root", "hips", "spine", "chest", "thigh.L"].map(|name| roles[name].deforms()),
        [false, true, true, true, true]
    );
}

#[test]
fn a_wrist_just_outside_its_hand_deforms() {
    let mut model = Model::default();
    model.joint("wrist", "", v(0.0, -0.01, 0.0), v(0.0, 0.2, 0.0));
    for (k, x) in [-0.2, -0.07, 0.07, 0.2].into_iter().enumerate() {
        model.chain(
            &[format!("palm{k}"), format!("finger{k}")],
            "wrist",
            &[v(x * 0.7, 0.15, 0.0), v(x, 0.55, 0.0), v(x, 0.9, 0.0)],
        );
    }
    model.mesh(
        "Mitten",
        &Shape::lathe(v(0.0, 0.0, 0.0), v(0.0, 1.0, 0.0), 24, 22, |t| {
            ((t * 1.1 - 0.05).clamp(0.0, 1.0), if t % 1.0 == 0.0 { 0.0 } else { 0.3 })
        })
        .map(|p| v(p.x, p.y, p.z * 0.4)),
    );
    assert_eq!(roles(&model, false)["wrist"], Role::Deform);
}

#[test]
fn a_vrm_humanoid_map_overrules_the_names() {
    let mut model = figure(&[]);
    let node = model.find("toe.L");
    model.json["nodes"][node]["name"] = "toe_end".into();
    assert_eq!(roles(&model, false)["toe_end"], Role::End);
    for extension in [
        json!({"VRM": {"humanoid": {"humanBones": [{"bone": "leftToes", "node": node}]}}}),
        json!({"VRMC_vrm": {"humanoid": {"humanBones": {"leftToes": {"node": node}}}}}),
    ] {
        model.json["extensions"] = extension;
        assert_eq!(roles(&model, false)["toe_end"], Role::Deform);
    }
}

#[test]
fn the_joint_options_override_the_roles() {
    let model = figure(&[]);
    let used = |glb: &Glb| {
        glb.vertices("Body")
            .into_iter()
            .flat_map(|vertex| vertex.weights.into_keys())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        used(&bind_with(&model, |options| options.joints = strings(&["hips", "thigh.?"]))),
        ["hips", "thigh.L", "thigh.R"].map(String::from).into()
    );
    assert!(used(&bind_with(&model, |options| options.deform_joints = strings(&["eye.L"]))).contains("eye.L"));

    let mitten = bind_with(&model, |options| options.exclude_joints = strings(&["*_?.L"])).vertices("Body");
    assert!(mitten.iter().filter(|vertex| vertex.position.x > 0.76).all(|vertex| vertex.weight("hand.L") > 0.99));
    assert!(mitten.iter().any(|vertex| vertex.weight("index_3.R") > 0.9));
}

#[test]
fn an_ik_copy_of_a_limb_takes_no_weight_with_and_without_names() {
    let mut model = mannequin::skeleton();
    let head = |name: &str| model.joints.iter().find(|joint| joint.0 == model.find(name)).unwrap().1;
    let [upper, fore, hand] = ["upper_arm.L", "forearm.L", "hand.L"].map(head);
    let points = [upper, fore, hand].map(|joint| joint.translation.vector);
    let tip = (hand * nalgebra::Point3::new(0.0, 0.1, 0.0)).coords;
    let copies = ["upper_ik.L", "fore_ik.L", "hand_ik.L"];
    model.chain(&copies, "chest", &[points[0], points[1], points[2], tip]);
    model.mesh("Body", &BODY);
    for numbered in [false, true] {
        let roles = roles(&model, numbered);
        assert_eq!(copies.map(|name| roles[name]), [Role::Control; 3], "numbered: {numbered}");
        assert_eq!(["upper_arm.L", "forearm.L", "hand.L"].map(|name| roles[name]), [Role::Deform; 3]);
    }
}

#[test]
fn a_biped_root_with_a_footstep_marker_is_a_root() {
    let mut model = Model::default();
    model.joint("Bip01", "", v(0.0, 0.5, 0.0), v(0.0, 0.5, 1.0));
    model.joint("Bip01 Footsteps", "Bip01", v(0.0, -0.6, 0.0), v(0.0, -0.6, 1.0));
    model.chain(&["Pelvis", "Spine", "Chest"], "Bip01", &[0.5, 1.0, 1.5, 2.0].map(|y| v(0.0, y, 0.0)));
    model.mesh("Body", &arm_shape());
    assert_eq!(roles(&model, false)["Bip01"], Role::Root);
}

#[test]
fn a_joint_on_the_spot_of_the_hips_is_a_root_even_if_it_holds_a_staff() {
    let mut model = Model::default();
    model.joint("mass", "", v(0.0, 0.93, -0.005), v(0.0, 0.93, 1.0));
    model.joint("staff", "mass", v(0.5, 0.9, 0.3), v(0.5, 1.5, 0.3));
    for (name, parent, head, tail) in mannequin_joints().into_iter().skip(1) {
        model.joint(&name, if name == "hips" { "mass" } else { &parent }, head, tail);
    }
    model.mesh("Body", &BODY);
    model.mesh("Staff", &Shape::capsule(v(0.5, 0.2, 0.3), v(0.5, 1.6, 0.3), 0.02));
    let roles = roles(&model, true);
    assert_eq!([roles["mass"], roles["hips"], roles["staff"]], [Role::Root, Role::Deform, Role::Deform]);
}

#[test]
fn a_control_that_floats_beside_the_body_and_carries_a_part_of_it_takes_no_weight() {
    let mut model = Model::default();
    let along = |z: f64| v(0.0, 0.1, z);
    model.joint("base", "", v(0.0, -0.3, 0.0), v(0.0, 0.0, 0.0));
    model.chain(&["a", "b", "c", "d", "e", "f"], "base", &[0.0, -0.2, -0.4, -0.6, -0.8, -1.0, -1.2].map(along));
    model.joint("carrier", "base", v(0.0, 0.5, 0.0), v(0.0, 0.5, -0.3));
    model.chain(&["g", "h"], "carrier", &[0.05, 0.3, 0.6].map(along));
    model.mesh("Body", &Shape::capsule(along(-1.2), along(0.6), 0.08));
    let roles = roles(&model, false);
    assert_eq!([roles["carrier"], roles["g"], roles["h"]], [Role::Root, Role::Deform, Role::Deform]);
}

#[test]
fn joints_that_wrap_a_rig_hide_none_of_its_roots() {
    let mut model = Model::default();
    let along = |z: f64| v(0.0, 0.6, z);
    model.joint("scene", "", v(0.0, 0.0, 0.0), v(0.0, 0.0, 1.0));
    model.joint("rig", "scene", v(0.0, 0.0, 0.0), v(0.0, 0.0, 1.0));
    model.joint("carrier", "rig", v(0.0, 0.15, 0.0), v(0.0, 0.15, 1.0));
    model.chain(&["a", "b", "c", "d"], "carrier", &[-0.5, -0.2, 0.1, 0.4, 0.6].map(along));
    let mut body = Shape::capsule(along(-0.5), along(0.6), 0.15);
    for (foot, x) in [(["l1", "l2"], 0.1), (["r1", "r2"], -0.1)] {
        let points = [0.3, 0.4, 0.5].map(|z| v(x, 0.05, z));
        model.chain(&foot, "rig", &points);
        body = body.and(&Shape::capsule(points[0], points[2], 0.04));
    }
    model.mesh("Body", &body);
    let roles = roles(&model, true);
    assert_eq!(["scene", "rig", "carrier"].map(|joint| roles[joint]), [Role::Root; 3]);
    assert!(roles["a"].deforms() && roles["l1"].deforms());
}

#[test]
fn a_root_in_the_middle_of_a_fish_takes_no_weight() {
    let along = |z: f64| v(0.0, 0.0, z);
    for aim in [along(1.0), v(0.0, 1.0, 0.0)] {
        let mut model = Model::default();
        model.joint("Armature", "", along(0.0), aim);
        model.chain(&["a", "b", "c", "d"], "Armature", &[0.5, 0.2, -0.1, -0.4, -0.6].map(along));
        model.mesh("Body", &Shape::capsule(along(-0.6), along(0.5), 0.15));
        assert_eq!(roles(&model, false)["Armature"], Role::Root, "aimed at {aim:?}");
    }
}

#[test]
fn end_markers_do_not_make_a_control_of_a_foot_that_hangs_from_the_root() {
    let mut model = Model::default();
    let leg = ["hips", "thigh", "shin", "shin_end"];
    model.chain(&leg, "", &[2.0, 1.6, 1.0, 0.4, 0.3].map(|y| v(0.0, y, 0.0)));
    model.chain(&["IK_foot", "toe", "toe_end"], "", &[0.4, 0.33, 0.0, -0.1].map(|y| v(0.0, y, 0.0)));
    model.skin();
    model.mesh("Leg", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.06));
    let vertices = bind(&model).vertices("Leg");
    assert!(vertices.iter().filter(|vertex| vertex.position.y < 0.2).all(|vertex| vertex.weight("toe") > 0.9));
}

#[test]
fn a_word_in_every_name_changes_no_role() {
    // A pelvis that points down from the spot where the spine starts.
    let model = |suffix: &str| {
        let (mut model, named) = (Model::default(), |name: &str| format!("{name}{suffix}"));
        model.joint(&named("pelvis"), "", v(0.0, 1.05, 0.0), v(0.0, 0.9, 0.0));
        for (name, parent, head, tail) in mannequin_joints().into_iter().skip(2) {
            model.joint(&named(&name), &named(if parent == "hips" { "pelvis" } else { &parent }), head, tail);
        }
        model.mesh("Body", &BODY);
        model
    };
    let found = |suffix| inspect(&model(suffix)).skeletons[0].joints.iter().map(|joint| joint.role).collect::<Vec<_>>();
    assert_eq!(found("")[0], Role::Deform);
    for suffix in ["_Armature", "_Target", "_Prop"] {
        assert_eq!(found(suffix), found(""), "{suffix}");
    }
}

#[test]
fn a_tail_that_is_added_to_a_def_rig_deforms() {
    let mut model = Model::default();
    let names = ["DEF-a", "DEF-b", "DEF-c", "DEF-d", "DEF-e"];
    model.chain(&names, "", &[0.0, 0.4, 0.8, 1.2, 1.6, 2.0].map(|y| v(0.0, y, 0.0)));
    model.chain(&["tail1", "tail2"], "DEF-b", &[0.2, 0.6, 1.0].map(|z| v(0.0, 0.5, -z)));
    model.joint("ORG-b", "DEF-a", v(0.05, 0.4, 0.0), v(0.3, 0.8, 0.0));
    model.mesh("Body", &arm_shape().and(&Shape::capsule(v(0.0, 0.5, -0.2), v(0.0, 0.5, -1.0), 0.04)));
    let roles = roles(&model, false);
    assert_eq!(["tail1", "tail2", "ORG-b"].map(|name| roles[name]), [Role::Deform, Role::Deform, Role::Control]);
}

#[test]
fn five_fingertips_named_def_are_no_convention() {
    let mut model = figure(&[]);
    let deforming = |model: &Model| roles(model, false).values().filter(|role| role.deforms()).count();
    let before = deforming(&model);
    for name in ["index_3.L", "middle_3.L", "index_3.R", "middle_3.R", "toe.L"] {
        let node = model.find(name);
        model.json["nodes"][node]["name"] = format!("DEF-{name}").into();
    }
    assert_eq!(deforming(&model), before);
}

#[test]
fn a_joint_with_a_placeholder_matrix_stands_where_its_node_does_and_takes_no_weight() {
    let mut model = Model::default();
    model.chain(&["upper", "fore", "b3"], "", &[0.1, 1.0, 1.6, 2.0].map(|y| v(0.0, y, 0.0)));
    model.joints[2].1 = nalgebra::Isometry3::identity();
    model.skin();
    let model = painted(model, "Arm", &arm_shape(), |_, _| vec![(0, 1.0)]);
    let marker = &inspect(&model).skeletons[0].joints[2];
    assert_eq!((marker.role, marker.head), (Role::End, [0.0, 1.6, 0.0]));
    let vertices = bind(&model).vertices("Arm");
    assert!(vertices.iter().filter(|vertex| vertex.position.y > 1.5).all(|vertex| vertex.weight("fore") == 1.0));
}

#[test]
fn a_coiled_snake_has_no_root_and_no_controls() {
    let path = |t: f64| v((5.5 * t).cos(), 0.3 * t, (5.5 * t).sin());
    let points: Vec<_> = [0.0, 0.3, 0.37, 0.44, 0.51, 0.58, 0.65, 0.72, 0.8, 0.9].into_iter().map(path).collect();
    let mut model = Model::default();
    model.chain(&(0..9).map(|k| format!("b{k}")).collect::<Vec<_>>(), "", &points);
    let pieces = points.windows(2).map(|ends| Shape::capsule(ends[0], ends[1], 0.08));
    model.mesh("Snake", &pieces.reduce(|all, piece| all.and(&piece)).unwrap());
    assert_eq!(roles(&model, false).into_values().collect::<Vec<_>>(), [Role::Deform; 9]);
}

/// Moves a joint by `from` at the start of a new clip, and by `to` at its end, in its parent's axes.
fn slide(model: &mut Model, joint: &str, from: [f32; 3], to: [f32; 3]) {
    let node = model.find(joint);
    let rest: [f32; 3] = serde_json::from_value(model.json["nodes"][node]["translation"].clone()).unwrap();
    let places = [from, to].map(|offset| [0, 1, 2].map(|axis| rest[axis] + offset[axis]));
    let sampler = json!({"input": model.floats(&[[0.0], [1.0]], None), "output": model.floats(&places, None)});
    let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    model.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
}

#[test]
fn joints_that_part_from_the_body_in_a_clip_take_no_weight() {
    let mut model = Model::default();
    model.joint("b0", "", v(0.0, 0.3, 0.05), v(0.0, 0.3, 1.0));
    model.chain(&["b1", "b2", "b5", "b6", "b3"], "b0", &[0.1, 0.4, 0.7, 1.0, 1.3, 2.0].map(|y| v(0.0, y, 0.0)));
    model.joint("b4", "b3", v(0.08, 1.4, 0.0), v(1.0, 1.4, 0.0));
    model.mesh("Arm", &arm_shape());
    assert_eq!(["b0", "b4"].map(|name| roles(&model, false)[name]), [Role::Deform; 2]);
    slide(&mut model, "b1", [0.0; 3], [0.5, 0.0, 0.0]);
    (0..2).for_each(|_| slide(&mut model, "b4", [0.5, 0.0, 0.0], [0.7, 0.0, 0.0]));
    assert_eq!(["b0", "b1", "b4"].map(|name| roles(&model, false)[name]), [Role::Root, Role::Deform, Role::Socket]);
}

#[test]
fn a_foot_that_hangs_from_the_hips_deforms_however_far_it_steps() {
    let mut model = Model::default();
    model.chain(&["b0", "b1", "b2", "b3"], "", &[2.0, 1.6, 1.2, 0.8, 0.4].map(|y| v(0.0, y, 0.0)));
    model.joint("b4", "b0", v(0.0, 0.4, 0.0), v(0.0, 0.4, 1.0));
    model.mesh("Leg", &Shape::capsule(v(0.0, 0.3, 0.0), v(0.0, 2.0, 0.0), 0.1));
    slide(&mut model, "b4", [0.5, 0.0, 0.0], [0.7, 0.0, 0.0]);
    assert!(roles(&model, false)["b4"].deforms());
}

#[test]
fn keep_joints_stays_on_the_joints_that_had_weight() {
    let model = painted(chain_rig(3), "Arm", &arm_shape(), |_, place| vec![(if place.y < 1.0 { 0 } else { 2 }, 1.0)]);
    let on_middle = |keep| {
        let vertices = bind_with(&model, |options| options.keep_joints = keep).vertices("Arm");
        vertices.iter().map(|vertex| vertex.weight("j1")).fold(0.0, f64::max)
    };
    assert!(on_middle(false) > 0.8 && on_middle(true) == 0.0);
    Folder::with("in.glb", arm().glb()).fails("bind in.glb -o out.glb --keep-joints", &["in.glb", "--keep-joints"]);
}

#[test]
fn a_surface_far_from_every_bone_is_warned_of_with_the_joint_that_would_settle_it() {
    let mut model = mannequin::skeleton();
    model.joint("prop_ik", "root", v(2.0, 1.0, 0.0), v(2.0, 1.1, 0.0));
    model.mesh("Body", &BODY);
    assert_eq!(inspect(&model).warnings, []);
    model.mesh("Banner", &Shape::sheet(30, 30, |u, t| v(1.6 + 0.8 * u, 0.4 + 1.2 * t, 0.2)));
    let warnings = inspect(&model).warnings;
    assert!(warnings[0].contains("far from every deforming bone") && warnings[0].contains("'prop_ik'"), "{warnings:?}");
}

#[test]
fn a_close_call_is_warned_of_until_an_option_settles_it() {
    let mut model = mannequin::skeleton();
    model.joint("belly", "root", v(0.0, 1.1, 0.02), v(0.0, 1.1, 0.1));
    model.mesh("Body", &BODY);
    let warnings = inspect(&model).warnings;
    assert!(warnings[0].contains("'belly'") && warnings[0].contains("taken for a helper"), "{warnings:?}");
    let (_, report) = bind_bytes(&model.glb(), &options(|options| options.exclude_joints = strings(&["belly"])));
    assert_eq!(report.warnings, []);
}

#[test]
fn keep_joints_gives_no_bone_to_a_root_that_had_a_trace_of_weight() {
    let mut model = mannequin::skeleton();
    model.skin();
    let model = painted(model, "Body", &BODY, |_, _| vec![(0, 0.02), (1, 0.98)]);
    let vertices = bind_with(&model, |options| options.keep_joints = true).vertices("Body");
    assert!(vertices.iter().all(|vertex| vertex.weight("hips") == 1.0));
}

#[test]
fn a_foot_under_a_fat_trunk_deforms_though_it_hangs_from_the_spine_and_steps_away() {
    let mut model = Model::default();
    model.chain(&["b0", "b1", "b2"], "", &[-0.6, -0.2, 0.3, 0.7].map(|z| v(0.0, 0.6, z)));
    model.chain(&["b3", "b4"], "b1", &[0.45, 0.2, 0.08].map(|y| v(0.0, y, 0.0)));
    model.joint("b5", "b1", v(0.0, 0.08, 0.0), v(0.0, 0.08, 0.2));
    let leg = Shape::capsule(v(0.0, 0.05, 0.0), v(0.0, 0.4, 0.0), 0.08);
    model.mesh("Trunk", &Shape::capsule(v(0.0, 0.6, -0.6), v(0.0, 0.6, 0.6), 0.4).and(&leg));
    slide(&mut model, "b5", [0.0, 0.3, 0.0], [0.0, 0.4, 0.0]);
    assert!(roles(&model, false)["b5"].deforms());
}

#[test]
fn a_last_joint_that_the_clips_turn_is_no_end_marker() {
    let mut model = Model::default();
    model.chain(&["b0", "b1", "b2"], "", &[0.0, 1.0, 2.12, 2.5].map(|y| v(0.0, y, 0.0)));
    model.mesh("Arm", &arm_shape());
    assert_eq!(roles(&model, false)["b2"], Role::End);
    model.animation("Wiggle", 1.0, 3, &[("b2", &|phase| v(phase, 0.0, 0.0))]);
    assert_eq!(roles(&model, false)["b2"], Role::Deform);
}
