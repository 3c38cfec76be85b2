//! Where bones end, and what skin they reach, on rigs that do not say.

use autorig::JointReport;

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

fn joint(model: &Model, name: &str) -> JointReport {
    inspect(model).skeletons.remove(0).joints.into_iter().find(|joint| joint.name == name).unwrap()
}

fn tail(joint: &JointReport) -> Vec3 {
    joint.tail.unwrap().map(f64::from).into()
}

#[test]
fn a_shin_without_an_axis_points_at_the_foot_that_hangs_from_the_root() {
    let mut model = Model::default();
    let mut add = |name: &str, parent: &str, head: Vec3| model.joint(name, parent, head, head + Vec3::y());
    add("root", "", Vec3::zeros());
    for (name, parent, height) in [("hips", "root", 1.0), ("chest", "hips", 1.3), ("head", "chest", 1.6)] {
        add(name, parent, v(0.0, height, 0.0));
    }
    let mut body = Shape::capsule(v(0.0, 1.0, 0.0), v(0.0, 1.75, 0.0), 0.12);
    for (side, x) in [("L", 1.0), ("R", -1.0)] {
        let arm = [0.15, 0.4, 0.65, 0.75].map(|out| v(x * out, 1.45, 0.0));
        let leg = [(0.95, 0.0), (0.55, 0.25), (0.1, 0.0), (0.05, 0.2)].map(|(y, z)| v(x * 0.1, y, z));
        let named = |name: &str| format!("{name}.{side}");
        add(&named("upper_arm"), "chest", arm[0]);
        add(&named("forearm"), &named("upper_arm"), arm[1]);
        add(&named("hand"), &named("forearm"), arm[2]);
        add(&named("thigh"), "hips", leg[0]);
        add(&named("shin"), &named("thigh"), leg[1]);
        add(&named("foot"), "root", leg[2]);
        body = leg.windows(2).chain([&[arm[0], arm[3]][..]]).fold(body, |all, ends| {
            all.and(&Shape::capsule(ends[0].lerp(&ends[1], -0.1), ends[0].lerp(&ends[1], 1.1), 0.05))
        });
    }
    model.skin();
    model.mesh("Body", &body);
    let end = tail(&joint(&model, "shin.L"));
    assert!((end - v(0.1, 0.1, 0.0)).norm() < 0.06, "{end:?}");
}

#[test]
fn a_head_without_an_axis_does_not_end_at_one_of_its_ears() {
    let mut model = Model::default();
    for (name, parent, head, _) in mannequin_joints().into_iter().filter(|joint| joint.1 != "head") {
        model.joint(&name, &parent, head, head + Vec3::y());
    }
    for (name, x) in [("a", 0.05), ("b", -0.05)] {
        model.joint(name, "head", v(x, 1.7, 0.0), v(x, 2.7, 0.0));
    }
    model.skin();
    model.mesh("Body", &BODY);
    assert!(tail(&joint(&model, "head")).x.abs() < 1e-3);
}

#[test]
fn ears_that_start_inside_the_skull_leave_it_to_the_head() {
    let mut model = mannequin::skeleton();
    for (name, x) in [("ear.L", 1.0), ("ear.R", -1.0)] {
        model.joint(name, "head", v(x * 0.03, 1.68, 0.0), v(x * 0.15, 1.68, 0.0));
    }
    // The ears are drawn out of the head's own skin.
    let from_ear = |point: &Vec3| (point.y - 1.68).hypot(point.z);
    let drawn_out = |point: Vec3| v(point.x * (2.0 - from_ear(&point) / 0.025).max(1.0), point.y, point.z);
    model.mesh("Body", &BODY.clone().map(drawn_out));
    let vertices = bind(&model).vertices("Body");
    let mean = |joint: &str, is_counted: &dyn Fn(&Vec3) -> bool| {
        let weights: Vec<f64> =
            vertices.iter().filter(|vertex| is_counted(&vertex.position)).map(|vertex| vertex.weight(joint)).collect();
        weights.iter().sum::<f64>() / weights.len() as f64
    };
    let skull = mean("head", &|point| point.y > 1.63 && from_ear(point) > 0.04);
    let ear = mean("ear.L", &|point| point.y > 1.63 && point.x > 0.1);
    assert!(skull > 0.8 && ear > 0.8, "{skull} {ear}");
}

#[test]
fn a_fingertip_does_not_run_on_through_the_limb_that_it_touches() {
    let mut model = mannequin::skeleton();
    let (_, _, head, ahead) = mannequin_joints().into_iter().find(|joint| joint.0 == "middle_3.L").unwrap();
    let middle = head.lerp(&ahead, 0.13);
    model.chain(&["a", "b"], "hips", &[0.3, -0.2, -0.3].map(|up| middle + Vec3::y() * up));
    model.mesh("Body", &BODY);
    model.mesh("Limb", &Shape::capsule(middle + Vec3::y() * 0.45, middle - Vec3::y() * 0.45, 0.12));
    let length = (tail(&joint(&model, "middle_3.L")) - head).norm();
    assert!((0.01..0.1).contains(&length), "{length}");
    assert!(bind(&model).vertices("Limb").iter().all(|vertex| vertex.weight("middle") == 0.0));
}

/// A trunk, and a neck and head that hang from the root, as in a Rigify export of only the deforming joints.
fn with_detached_neck(on_chest: &str, head: Vec3) -> Model {
    let mut model = Model::default();
    let up = |y: f64| v(0.0, y, 0.0);
    model.chain(&["hips", "waist", "belly", "chest"], "", &[0.0, 0.2, 0.4, 0.6, 0.75].map(up));
    model.joint(on_chest, "chest", head, 2.0 * head - up(0.6));
    model.chain(&["neck", "head", "head_end"], "", &[up(0.75), v(0.0, 0.85, 0.1), v(0.0, 1.6, 0.1), v(0.0, 1.7, 0.1)]);
    model.skin();
    model.mesh("Body", &Shape::capsule(up(0.0), up(1.6), 0.15));
    model
}

#[test]
fn a_chest_leaves_the_head_to_a_neck_that_hangs_from_the_root() {
    for (child, head) in [("chest_end", v(0.0, 0.75, 0.0)), ("clavicle", v(0.07, 0.72, 0.0))] {
        let model = with_detached_neck(child, head);
        let vertices = bind(&model).vertices("Body");
        let mut skull = vertices.iter().filter(|vertex| vertex.position.y > 1.15);
        assert!(skull.all(|vertex| vertex.weight("head") > 0.9), "with {child}");
    }
}

#[test]
fn a_last_bone_crosses_the_gap_between_the_pieces_of_a_robot() {
    let mut model = Model::default();
    let up = |y: f64| v(0.0, y, 0.0);
    model.chain(&["b0", "b1", "b2"], "", &[0.0, 0.5, 1.0, 1.5].map(up));
    model.skin();
    model.mesh("Upper", &Shape::capsule(up(0.0), up(0.96), 0.06));
    model.mesh("Lower", &Shape::capsule(up(1.11), up(1.5), 0.06));
    assert!(bind(&model).vertices("Lower").iter().all(|vertex| vertex.weight("b2") > 0.99));
}
