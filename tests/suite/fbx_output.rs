//! FBX as an output, read back through ufbx, which shares no code with the writer.

use serde_json::json;

use crate::generator::model::{Model, VERTICES, append, floats};
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

/// How far any vertex of one mesh is from the nearest of the other, since FBX numbers them anew.
fn apart(a: &[Vertex], b: &[Vertex]) -> f64 {
    let gap = |own: &Vertex, others: &[Vertex]| {
        others.iter().map(|other| (other.position - own.position).norm()).fold(f64::MAX, f64::min)
    };
    a.iter().step_by(7).map(|own| gap(own, b)).chain(b.iter().step_by(7).map(|own| gap(own, a))).fold(0.0, f64::max)
}

/// An arm that rolls through the poles of Euler angles and swells, with a ball on its end.
fn performer() -> Model {
    let mut model = painted(arm_rig(), "Arm", &arm_shape().with_smooth_normals(), |_, at| elbow(at));
    let primitive = model.primitive(&Shape::ball(v(0.1, 1.0, 0.0), 0.1, 6));
    model.mesh_of("Ball", vec![primitive], Some(model.find("fore")));
    let offsets = model.floats::<3>(&floats(&vec![Vec3::z() * 0.3; arm_shape().positions.len()]), VERTICES);
    model.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": offsets}]);
    model.json["meshes"][0]["extras"] = json!({"targetNames": ["swell"]});
    model.animation("roll", 1.0, 4, &[("fore", &|phase| v(0.1, 1.0, 0.3) * 4.0 * phase)]);
    let (ramp, node) = (model.floats(&[[0.0], [1.0]], None), model.find("Arm"));
    let clip = &mut model.json["animations"][0];
    let sampler = append(&mut clip["samplers"], json!({"input": ramp, "output": ramp}));
    append(&mut clip["channels"], json!({"sampler": sampler, "target": {"node": node, "path": "weights"}}));
    model
}

#[test]
fn skins_props_and_shapes_play_as_in_the_gltf() {
    let folder = Folder::with("in.glb", performer().glb());
    assert_eq!(folder.ok("convert in.glb -o out.fbx").stderr, "");
    for time in [0.0, 0.4, 0.9] {
        let [ours, theirs] = ["in.glb", "out.fbx"]
            .map(|name| Glb::parse(folder.ok(&format!("pose {name} --animation roll --time {time} -o -")).bytes));
        for mesh in ["Arm", "Ball"] {
            assert!(apart(&ours.vertices(mesh), &theirs.vertices(mesh)) < 2e-3, "{mesh} at {time}");
        }
    }
    folder.ok("convert out.fbx -o back.glb");
    assert_eq!(folder.glb("back.glb").json["meshes"].to_string().matches("swell").count(), 1);
}

#[test]
fn the_bytes_depend_on_the_input_alone_and_the_root_has_no_scale_or_turn() {
    let folder = Folder::with("in.glb", mannequin::dressed().glb());
    folder.ok("bind in.glb -o one.fbx --threads 1");
    folder.ok("bind in.glb --out-dir build --out-format FBX");
    assert!(folder.read("one.fbx") == folder.read("build/in.fbx"));
    folder.ok("bind in.glb -o bound.glb");
    folder.ok("convert one.fbx -o back.glb");
    let (bound, back) = (folder.glb("bound.glb"), folder.glb("back.glb"));
    for joint in ["root", "hand.L"] {
        assert!((bound.worlds()[bound.find(joint)] - back.worlds()[back.find(joint)]).amax() < 1e-5, "{joint}");
    }
    assert!((bound.volume("Body") / back.volume("Body") - 1.0).abs() < 1e-5);
}

#[test]
fn what_fbx_cannot_hold_is_named_and_an_fbx_input_is_not_replaced() {
    let mut model = arm();
    model.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}]);
    model.node(json!({"name": "View", "camera": 0}), None);
    let folder = Folder::with("in.glb", model.glb());
    assert_eq!(
        folder.ok("bind in.glb -o out.fbx --format json").json()["warnings"],
        json!(["the FBX leaves out cameras and lights"])
    );
    assert!(folder.ok("pose in.glb -o posed.fbx").stderr.contains("cameras"));
    folder.fails("bind out.fbx -o out.fbx", &["out.fbx", "made from"]);
}
