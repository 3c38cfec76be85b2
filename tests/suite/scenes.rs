//! Node transforms, skins, props and skeletons from other files.

use autorig::MeshStatus;
use serde_json::json;

use crate::generator::model::{Model, VERTICES, append, floats};
use crate::generator::shape::Shape;
use crate::generator::{mannequin, v};
use crate::support::*;

fn statuses(model: &Model) -> Vec<(String, MeshStatus)> {
    inspect(model).meshes.into_iter().map(|mesh| (mesh.name, mesh.status)).collect()
}

/// A bound file as a model that more can be added to.
pub fn reopened(glb: &Glb, joints_of: &Model) -> Model {
    let length = glb.json["buffers"][0]["byteLength"].as_u64().unwrap() as usize;
    let mut bin = glb.span(&json!({"byteLength": length})).to_vec();
    bin.resize(length.next_multiple_of(4), 0);
    Model { json: glb.json.clone(), bin, joints: joints_of.joints.clone() }
}

#[test]
fn any_node_transform_leaves_the_mesh_where_it_was() {
    let expected = bind(&arm()).vertices("Arm");
    for scale in [[2.0, 2.0, 2.0], [-1.0, 1.0, 1.0], [0.01, 0.03, 0.02]] {
        let mut model = arm_rig();
        let wrapper = model.node(json!({"name": "Wrapper", "translation": [3, 0, 0], "scale": scale}), None);
        let local = arm_shape().map(|p| (p - v(3.0, 0.0, 0.0)).component_div(&crate::generator::Vec3::from(scale)));
        let primitive = model.primitive(&if scale[0] < 0.0 { local.inside_out() } else { local }.with_smooth_normals());
        let node = model.mesh_of("Arm", vec![primitive], Some(wrapper));
        model.node(json!({"name": "Lamp", "camera": 0, "translation": [1, 2, 3]}), Some(node));

        let (before, after) = (Glb::parse(model.glb()), bind(&model));
        after.assert_looks_like(&before, "Arm");
        assert!((after.volume("Arm") / before.volume("Arm") - 1.0).abs() < 1e-4 && after.volume("Arm") > 0.0);
        assert!(mean_distance(&after.vertices("Arm"), &expected) < 1e-3);
        assert!(after.json["scenes"][0]["nodes"].as_array().unwrap().contains(&node.into()));
        assert_eq!(after.worlds()[after.find("Lamp")], before.worlds()[before.find("Lamp")]);
    }
}

#[test]
fn a_baked_mirror_carries_normals_tangents_and_morph_targets() {
    let mut model = arm_rig();
    let shape = arm_shape().with_smooth_normals();
    let mut primitive = model.primitive(&shape);
    primitive["attributes"]["TANGENT"] =
        model.floats::<4>(&floats(&vec![v(0.6, 0.8, 0.0); shape.positions.len()]), VERTICES).into();
    primitive["targets"] =
        json!([{"POSITION": model.floats::<3>(&floats(&vec![v(0.1, 0.2, 0.0); shape.positions.len()]), VERTICES)}]);
    let node = model.mesh_of("Arm", vec![primitive], None);
    model.json["nodes"][node]["scale"] = json!([-2, 1, 1]);

    let glb = bind(&model);
    let primitive = &glb.primitives("Arm")[0];
    let close = |found: &[f64], expected: &[f64]| found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    let length = (1.2f64 * 1.2 + 0.64).sqrt();
    assert!(close(&glb.accessor(&primitive["attributes"]["TANGENT"])[0], &[-1.2 / length, 0.8 / length, 0.0, -1.0]));
    assert!(close(&glb.accessor(&primitive["targets"][0]["POSITION"])[0], &[-0.2, 0.2, 0.0]));
    for (found, old) in glb.accessor(&primitive["attributes"]["NORMAL"]).iter().zip(&shape.normals) {
        assert!(close(found, v(old.x / -2.0, old.y, old.z).normalize().as_slice()));
    }
}

#[test]
fn without_a_skin_the_empties_are_the_skeleton_and_props_stay() {
    let mut model = Model::default();
    let armature = model.node(json!({"name": "Armature"}), None);
    model.joints.push((armature, Default::default()));
    model.chain(&["upper", "fore"], "Armature", &[v(0.0, 0.0, 0.0), v(0.0, 1.0, 0.0), v(0.0, 2.0, 0.0)]);
    let group = model.node(json!({"name": "Clothes"}), Some(armature));
    let shapes = [
        arm_shape(),
        Shape::tube(v(0.0, 0.5, 0.0), v(0.0, 1.5, 0.0), 0.21, 12, 6),
        Shape::ball(v(0.0, 1.3, 0.0), 0.1, 6),
    ];
    for ((name, parent), shape) in
        [("Arm", armature), ("Sleeve", group), ("Ring", model.find("fore"))].into_iter().zip(&shapes)
    {
        let primitive = model.primitive(shape);
        model.mesh_of(name, vec![primitive], Some(parent));
    }
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert_eq!(
        report.skeletons[0].joints.iter().map(|joint| joint.name.as_str()).collect::<Vec<_>>(),
        ["upper", "fore"]
    );
    assert_eq!(
        report.meshes.iter().map(|mesh| mesh.status).collect::<Vec<_>>(),
        [MeshStatus::Bound, MeshStatus::Bound, MeshStatus::Skipped]
    );
    assert_eq!(glb.node("Ring"), &model.json["nodes"][model.find("Ring")]);

    assert!(bind_with(&model, |options| options.meshes = strings(&["*"])).node("Ring")["skin"].is_null());
    let forced = bind_with(&model, |options| options.meshes = strings(&["Ring"]));
    assert!(forced.node("Arm")["skin"].is_null() && forced.vertices("Ring")[0].weight("fore") == 1.0);
    forced.assert_looks_like(&Glb::parse(model.glb()), "Ring");
}

#[test]
fn joints_without_a_common_root_are_given_one() {
    let mut model = Model::default();
    model.chain(&["a1", "a2"], "", &[0.0, 0.5, 1.0].map(|y| v(0.0, y, 0.0)));
    model.chain(&["b1", "b2"], "", &[1.0, 1.5, 2.0].map(|y| v(0.0, y, 0.0)));
    model.mesh("Arm", &arm_shape());
    let glb = bind(&model);
    glb.assert_looks_like(&Glb::parse(model.glb()), "Arm");
    assert_eq!(glb.json["scenes"][0]["nodes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_mesh_with_an_animation_of_its_own_is_left_alone() {
    let mut model = arm();
    let node = model.mesh("Drone", &Shape::ball(v(1.0, 1.0, 0.0), 0.1, 6));
    model.json["animations"] =
        json!([{"channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}], "samplers": []}]);
    assert_eq!(statuses(&model)[1], ("Drone".to_owned(), MeshStatus::Skipped));
}

#[test]
fn each_mesh_is_bound_to_its_own_skeleton() {
    let mut model = arm();
    model.joints.clear();
    model.chain(&["left", "right"], "", &[5.0, 6.0, 7.0].map(|x| v(x, 0.0, 0.0)));
    model.skin();
    model.mesh("Other", &Shape::capsule(v(5.0, 0.0, 0.0), v(7.0, 0.0, 0.0), 0.2));
    let glb = bind(&model);
    assert!(glb.vertices("Arm").iter().all(|vertex| vertex.weight("upper") + vertex.weight("fore") > 0.999));
    assert!(glb.vertices("Other").iter().all(|vertex| vertex.weight("left") + vertex.weight("right") > 0.999));
}

#[test]
fn a_mesh_that_two_nodes_place_differently_is_copied() {
    let mut model = arm();
    let first = model.mesh("Bead1", &Shape::ball(v(0.22, 0.3, 0.0), 0.03, 6));
    let mesh = model.json["nodes"][first]["mesh"].clone();
    model.node(json!({"name": "Bead2", "mesh": mesh, "translation": [0, 1.4, 0]}), None);
    model.node(json!({"name": "Prop", "mesh": mesh}), Some(model.find("fore")));
    let (before, glb) = (Glb::parse(model.glb()), bind(&model));
    assert_eq!([glb.vertices("Bead1")[0].weight("upper"), glb.vertices("Bead2")[0].weight("fore")], [1.0, 1.0]);
    assert_eq!(glb.primitives("Prop"), before.primitives("Prop"));
    ["Bead1", "Bead2", "Prop"].iter().for_each(|name| glb.assert_looks_like(&before, name));
}

#[test]
fn meshes_of_other_scenes_are_bound_apart_and_stay_in_their_scenes() {
    let mut model = arm();
    let outfit = model.mesh("Outfit", &Shape::tube(v(0.0, 0.5, 0.0), v(0.0, 1.5, 0.0), 0.21, 12, 6));
    let alone = model.mesh("Alone", &arm_shape());
    model.json["scenes"] = json!([{"nodes": [0, 2]}, {"nodes": [0, outfit]}, {"nodes": [alone]}]);
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert_eq!(glb.json["scenes"], model.json["scenes"]);
    assert_eq!(report.meshes[1].parts[0].kind, autorig::PartKind::Body);
    assert_eq!(report.meshes[2].status, MeshStatus::Skipped);
}

#[test]
fn a_posed_skeleton_is_bound_in_the_pose_of_its_matrices() {
    let mut unbound = Model::default();
    unbound.chain(&["upper", "fore", "hand"], "", &[0.0, 0.8, 1.6, 2.0].map(|y| v(0.0, y, 0.0)));
    unbound.skin();
    unbound.mesh("Arm", &arm_shape());
    let expected = bind(&unbound);
    for mut model in [reopened(&expected, &unbound), unbound] {
        model.json["nodes"][1]["rotation"] = json!([0.8, 0.0, 0.0, 0.6]);
        let glb = bind(&model);
        assert!(mean_distance(&glb.vertices("Arm"), &expected.vertices("Arm")) < 1e-4);
        assert_eq!((&glb.json["nodes"][1], &glb.json["skins"]), (&model.json["nodes"][1], &model.json["skins"]));
    }
}

#[test]
fn old_weights_are_no_input_and_a_skin_gains_the_joints_that_it_needs() {
    let mut model = arm();
    model.joints.truncate(1);
    let skin = model.skin();
    let count = arm_shape().positions.len();
    let joints = model.accessor(&vec![0; 4 * count], 5121, "VEC4", count, VERTICES);
    let weights = model.floats(&vec![[1.0, 0.0, 0.0, 0.0]; count], VERTICES);
    model.json["meshes"][0]["primitives"][0]["attributes"]
        .as_object_mut()
        .unwrap()
        .extend([("JOINTS_0".to_owned(), joints.into()), ("WEIGHTS_0".to_owned(), weights.into())]);
    model.json["nodes"][2]["skin"] = skin.into();
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert_eq!(report.meshes[0].status, MeshStatus::Rebound);
    assert!(mean_distance(&glb.vertices("Arm"), &bind(&arm()).vertices("Arm")) < 1e-6);
    glb.assert_looks_like(&Glb::parse(model.glb()), "Arm");
}

#[test]
fn keep_weights_leaves_a_painted_body_and_gives_a_seam_its_weights() {
    let half = |upper: bool| arm_shape().filter(|corners| corners.iter().any(|p| p.y > 1.21) == upper);
    let mut model = arm_rig();
    model.mesh("Painted", &half(false));
    // Painted, in effect: far softer than a default bind.
    let painted = bind_with(&model, |options| (options.falloff, options.deform_joints) = (0.0, strings(&["fore"])));
    let mut model = reopened(&painted, &model);
    model.mesh("Swapped", &half(true));
    model.mesh("Band", &Shape::tube(v(0.0, 0.55, 0.0), v(0.0, 0.65, 0.0), 0.205, 16, 1));

    let glb = bind_with(&model, |options| options.keep_weights = true);
    let (kept, new) = (glb.vertices("Painted"), glb.vertices("Swapped"));
    assert!(kept.iter().zip(painted.vertices("Painted")).all(|(a, b)| a.weights == b.weights));
    let seam: Vec<_> = new
        .iter()
        .filter_map(|vertex| {
            Some((vertex, kept.iter().find(|other| (other.position - vertex.position).norm() < 1e-5)?))
        })
        .collect();
    assert_eq!(seam.len(), 16);
    assert!(seam.iter().all(|(a, b)| a.weights == b.weights && a.weight("upper") > 0.3));
    assert!(
        new.iter().filter(|vertex| (vertex.position.y - 1.3).abs() < 0.01).all(|vertex| vertex.weight("upper") > 0.1)
    );
    let under_band = kept.iter().find(|vertex| (vertex.position.y - 0.6).abs() < 0.01).unwrap();
    assert!(under_band.weight("fore") > 0.1, "{under_band:?}");
    for vertex in glb.vertices("Band") {
        assert!(vertex.distance(under_band) < 0.1, "{vertex:?} is not like {under_band:?}");
    }
}

#[test]
fn a_chain_of_ten_thousand_nameless_joints_binds() {
    let mut model = Model::default();
    for node in 0..10_000usize {
        model.node(json!({"translation": [0, 0.0002, 0]}), node.checked_sub(1));
    }
    model.mesh("Tube", &Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.05, 6, 400));
    append(&mut model.json["skins"], json!({"joints": (0..10_000).collect::<Vec<_>>()}));
    for vertex in bind(&model).vertices("Tube") {
        let middle: f64 =
            vertex.weights.iter().map(|(node, weight)| node.parse::<f64>().unwrap() * 0.0002 * weight).sum();
        assert!((middle - vertex.position.y).abs() < 0.06, "{vertex:?}");
    }
}

#[test]
fn a_prop_larger_than_the_body_does_not_break_a_skeleton_of_empties() {
    let mut model = mannequin::skeleton();
    model.mesh("Body", &BODY);
    let spear = model.primitive(&Shape::capsule(v(-1.0, -1.0, -1.0), v(1.0, 1.0, 1.0), 0.015));
    model.mesh_of("Spear", vec![spear], Some(model.find("hand.R")));
    let report = inspect(&model);
    assert_eq!(report.skeletons.iter().map(|found| found.joints.len()).collect::<Vec<_>>(), [model.joints.len()]);
    assert_eq!(statuses(&model)[1], ("Spear".to_owned(), MeshStatus::Skipped));
}

#[test]
fn a_mesh_below_a_hidden_group_stays_hidden_and_switches_with_it() {
    let mut model = arm();
    let group = model.node(json!({"name": "Outfit", "extensions": {"KHR_node_visibility": {"visible": false}}}), None);
    let sleeve = model.primitive(&Shape::tube(v(0.0, 0.5, 0.0), v(0.0, 1.5, 0.0), 0.21, 12, 6));
    let node = model.mesh_of("Sleeve", vec![sleeve], Some(group));
    let switch = |node: usize| {
        let pointer = format!("/nodes/{node}/extensions/KHR_node_visibility/visible");
        json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}})
    };
    let (input, output) = (model.floats(&[[0.0], [1.0]], None), model.accessor(&[0, 1, 0, 0], 5121, "SCALAR", 2, None));
    let sampler = json!({"input": input, "output": output, "interpolation": "STEP"});
    model.push("animations", json!({"samplers": [sampler], "channels": [switch(group)]}));
    let glb = bind(&model);
    assert_eq!(glb.node("Sleeve")["extensions"], json!({"KHR_node_visibility": {"visible": false}}));
    assert_eq!(glb.json["animations"][0]["channels"], json!([switch(group), switch(node)]));
    assert!(glb.node("Arm")["extensions"].is_null());

    model.json["nodes"][node]["extensions"] = json!({"KHR_node_visibility": {"visible": true}});
    model.json["animations"][0]["channels"] = json!([switch(node)]);
    let glb = bind(&model);
    assert_eq!(glb.node("Sleeve_skinned")["extensions"], json!({"KHR_node_visibility": {"visible": false}}));
    assert_eq!(glb.json["animations"][0]["channels"], json!([switch(node)]));
}

#[test]
fn an_unused_empty_skin_and_a_far_triangle_change_nothing() {
    let mut model = arm_rig();
    let far = Shape {
        positions: vec![v(1e6, 0.0, 0.0), v(1e6, 1e5, 0.0), v(1e6, 0.0, 1e5)],
        triangles: vec![[0, 1, 2]],
        ..Shape::default()
    };
    model.mesh("Arm", &arm_shape().and(&far));
    model.push("skins", json!({"joints": []}));
    let (bound, report) = autorig::bind(asset(&model.glb()), &options(|_| {})).unwrap();
    assert_eq!(report.warnings, []);
    let plain = bind(&arm()).vertices("Arm");
    assert!(mean_distance(&written(&bound).vertices("Arm")[..plain.len()], &plain) < 1e-4);
}
