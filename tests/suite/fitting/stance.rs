//! `rig --stance` and `--free-limbs`, on a figure that is one shell with a hand fused to its hip.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::json;

use super::dog;
use crate::generator::model::{Model, VERTICES};
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::rigging::world;
use crate::support::*;

static STATUE: LazyLock<Shape> = LazyLock::new(mannequin::statue);

/// With UVs, a morph target, and an attribute of the file's own that tells each vertex's first height.
fn folder_with(shape: &Shape) -> Folder {
    let mut model = Model::default();
    let mut primitive = model.primitive(shape);
    let of_each = |value: fn(&Vec3) -> [f32; 2]| shape.positions.iter().map(value).collect::<Vec<_>>();
    primitive["attributes"]["TEXCOORD_0"] = model.floats(&of_each(|at| [at.x as f32, at.y as f32]), VERTICES).into();
    primitive["attributes"]["_HEIGHT"] = model.floats(&of_each(|at| [at.y as f32; 2]), VERTICES).into();
    primitive["targets"] =
        json!([{"POSITION": model.floats(&vec![[0.0, 0.01, 0.0]; shape.positions.len()], VERTICES)}]);
    model.mesh_of("Body", vec![primitive], None);
    Folder::with("in.glb", model.glb())
}

/// The sides of the triangles, by their ends' positions, and how often each occurs.
fn edges(glb: &Glb) -> HashMap<[[u64; 3]; 2], usize> {
    let primitive = &glb.primitives("Body")[0];
    let points = glb.accessor(&primitive["attributes"]["POSITION"]);
    let mut edges = HashMap::new();
    for corners in glb.accessor(&primitive["indices"]).chunks(3) {
        let point = |corner: usize| [0, 1, 2].map(|axis| points[corners[corner % 3][0] as usize][axis].to_bits());
        (0..3).for_each(|corner| *edges.entry([point(corner), point(corner + 1)]).or_default() += 1);
    }
    edges
}

#[test]
fn a_fused_figure_stands_in_a_t_or_an_a_without_webs() {
    let folder = folder_with(&STATUE);
    for (stance, drop) in [("t", 0.0_f64), ("A", 45.0)] {
        let report = folder.ok(&format!("rig in.glb -o {stance}.glb --stance {stance} --format json")).json();
        assert_eq!((&report["freed_limbs"][0], &report["fused_limbs"]), (&json!("LeftUpperArm"), &json!([])));
        let glb = folder.glb(&format!("{stance}.glb"));
        glb.assert_valid_skins();
        for (side, out) in [("Left", 1.0), ("Right", -1.0)] {
            let at = |part: &str| world(&glb, &format!("{side}{part}")).column(3).xyz();
            let way = v(out * drop.to_radians().cos(), -drop.to_radians().sin(), 0.0);
            for (from, to) in [("UpperArm", "LowerArm"), ("LowerArm", "Hand")] {
                assert!((at(to) - at(from)).angle(&way).to_degrees() < 5.0, "{stance}: {side}{from}");
            }
        }
        let length =
            |[a, b]: &[[u64; 3]; 2]| (Vec3::from(a.map(f64::from_bits)) - Vec3::from(b.map(f64::from_bits))).norm();
        let longest = edges(&glb).keys().map(length).fold(0.0, f64::max);
        let lowest = glb.vertices("Body").iter().map(|vertex| vertex.position.y).fold(f64::MAX, f64::min);
        assert!(longest < 0.15 && lowest.abs() < 0.01, "{stance}: {longest} {lowest}");
    }
}

#[test]
fn a_freed_limb_leaves_a_closed_surface_with_all_its_attributes() {
    let folder = folder_with(&STATUE);
    folder.ok("rig in.glb -o out.glb --free-limbs");
    let glb = folder.glb("out.glb");
    let edges = edges(&glb);
    assert!(edges.iter().all(|(&[a, b], count)| edges.get(&[b, a]) == Some(count)));
    let primitive = &glb.primitives("Body")[0];
    let [points, uvs, heights] =
        ["POSITION", "TEXCOORD_0", "_HEIGHT"].map(|name| glb.accessor(&primitive["attributes"][name]));
    assert!(points.len() > STATUE.positions.len());
    assert_eq!([uvs.len(), heights.len()], [points.len(); 2]);
    assert!((0..points.len()).all(|at| (points[at][1] - heights[at][0]).abs() < 0.002 && uvs[at][1] == heights[at][0]));
    assert_eq!(
        glb.accessor(&primitive["targets"][0]["POSITION"]),
        vec![vec![0.0, f64::from(0.01_f32), 0.0]; points.len()]
    );
    assert!(glb.vertices("Body").iter().all(|vertex| vertex.weight("LeftHand").min(vertex.weight("Hips")) < 0.1));
}

#[test]
fn by_default_the_mesh_stays_and_a_fused_limb_is_named() {
    let folder = folder_with(&STATUE);
    let said = folder.ok("rig in.glb -o out.glb").stdout;
    assert!(said.contains("LeftUpperArm") && said.contains("--free-limbs"), "{said}");
    folder.glb("out.glb").assert_looks_like(&folder.glb("in.glb"), "Body");
    assert!(!Folder::with("in.glb", BARE).ok("rig in.glb -o out.glb").stdout.contains("--free-limbs"));
}

#[test]
fn markers_stay_in_the_pose_of_the_input() {
    let folder = folder_with(&STATUE);
    folder.write("autorig.toml", "[rig]\nstance = 't'");
    let report = folder.ok("rig in.glb -o out.glb --write-markers pins.toml --method empty --format json").json();
    let hand = report["joints"].as_array().unwrap().iter().find(|joint| joint["name"] == "LeftHand").unwrap();
    let markers = autorig::Markers::open(folder.path("pins.toml")).unwrap();
    let pinned = markers.joints.iter().find(|marker| marker.0 == "LeftHand").unwrap().1;
    assert!(hand["position"][1].as_f64().unwrap() > 1.3 && pinned[1] < 1.15, "{hand} {pinned:?}");
}

#[test]
fn a_creature_keeps_its_pose() {
    let folder = folder_with(&dog());
    assert!(folder.ok("rig in.glb -o out.glb --stance t --format json").json()["stance"].is_null());
    folder.glb("out.glb").assert_looks_like(&folder.glb("in.glb"), "Body");
}
