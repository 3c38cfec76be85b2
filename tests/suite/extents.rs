//! Where bones end. glTF stores no tails, and a wrong guess takes the flesh of other bones.

use crate::generator::field::{self, egg, limb};
use crate::generator::mannequin;
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

/// A trunk with one leg, and a thin arm that hangs beside it and whose thumb ends at `thumb_tip`.
fn standing(thumb_tip: Vec3) -> Model {
    let (shoulder, elbow, wrist) = (v(0.3, 1.9, 0.0), v(0.3, 1.4, 0.0), v(0.3, 0.9, 0.0));
    let mut model = Model::default();
    model.chain(&["hips", "spine", "chest"], "", &[1.1, 1.4, 1.7, 2.0].map(|y| v(0.0, y, 0.0)));
    model.chain(&["thigh", "shin"], "hips", &[1.05, 0.4, -0.2].map(|y| v(0.0, y, 0.0)));
    let thumb = [0.0, 0.35, 0.7, 1.0].map(|share| wrist.lerp(&thumb_tip, share));
    model.chain(&["upper", "fore"], "chest", &[shoulder, elbow, wrist]);
    model.chain(&["thumb1", "thumb2", "thumb3"], "fore", &thumb);
    let finger = Shape::capsule(wrist, thumb_tip, 0.015);
    model.mesh("Leg", &Shape::capsule(v(0.0, -0.1, 0.0), v(0.0, 1.9, 0.0), 0.17).subdivided());
    model.mesh("Arm", &Shape::capsule(shoulder, wrist, 0.04).and(&finger));
    model
}

#[test]
fn a_thumb_that_touches_or_dips_into_a_thigh_does_not_take_it() {
    for tip in [v(0.19, 0.8, 0.0), v(0.15, 0.78, 0.0), v(0.1, 0.75, 0.0)] {
        let glb = bind(&standing(tip));
        let stolen = glb.vertices("Leg").iter().map(|vertex| vertex.weight("thumb")).fold(0.0, f64::max);
        assert_eq!(stolen, 0.0, "{tip:?}");
        let arm = glb.vertices("Arm");
        let at_tip = arm.iter().filter(|vertex| (vertex.position - tip).norm() < 0.02);
        assert!(at_tip.clone().count() > 0 && at_tip.clone().all(|vertex| vertex.weight("thumb") > 0.95), "{tip:?}");
    }
}

#[test]
fn a_joint_that_points_along_the_spine_stops_where_the_spine_begins() {
    let mut model = Model::default();
    model.joint("body", "", v(0.0, 0.3, 0.03), v(0.0, 1.0, 0.03));
    model.chain(&["hips", "spine", "chest", "head"], "body", &[0.25, 0.7, 1.1, 1.5, 2.0].map(|y| v(0.0, y, 0.0)));
    for (name, x) in [("leg.L", 0.1), ("leg.R", -0.1)] {
        model.joint(name, "body", v(x, 0.15, 0.0), v(x, -0.2, 0.0));
    }
    model.mesh("Trunk", &arm_shape());
    let vertices = bind(&model).vertices("Trunk");
    assert!(vertices.iter().filter(|vertex| vertex.position.y > 0.9).all(|vertex| vertex.weight("body") == 0.0));
}

/// Shoulders, a neck, and a skull whose chin juts forward and down.
fn bust() -> Model {
    let field = |p: Vec3| {
        let trunk = limb(p, v(0.0, 0.0, 0.0), 0.35, v(0.0, 0.7, 0.0), 0.35);
        let skull = egg(p, v(0.0, 1.55, 0.02), v(0.17, 0.24, 0.2));
        let jaw = limb(p, v(0.0, 1.4, 0.05), 0.1, v(0.0, 1.3, 0.24), 0.05);
        trunk.min(limb(p, v(0.0, 0.9, 0.0), 0.09, v(0.0, 1.4, 0.0), 0.09)).min(skull).min(jaw)
    };
    let mut model = Model::default();
    model.chain(&["spine", "chest", "neck", "head"], "", &[0.0, 0.5, 1.0, 1.38, 1.7].map(|y| v(0.0, y, 0.0)));
    model.mesh("Bust", &field::mesh(field, v(-0.5, -0.5, -0.5), v(0.5, 1.9, 0.5), 0.02));
    model
}

fn least_head_weight(model: &Model, region: impl Fn(Vec3) -> bool) -> f64 {
    let vertices = bind(model).vertices("Bust");
    let inside = vertices.iter().filter(|vertex| region(vertex.position));
    inside.map(|vertex| vertex.weight("head")).reduce(f64::min).unwrap()
}

#[test]
fn the_chin_turns_with_the_head() {
    let least = least_head_weight(&bust(), |p| p.y > 1.2 && p.z > 0.22);
    assert!(least > 0.9, "{least}");
}

#[test]
fn small_bones_of_the_face_leave_the_skull_to_the_head() {
    let mut model = bust();
    for (name, x) in [("brow.L", 0.06), ("brow.R", -0.06)] {
        model.joint(name, "head", v(x, 1.56, 0.19), v(x, 1.56, 0.3));
    }
    let least = least_head_weight(&model, |p| p.y > 1.72);
    assert!(least > 0.85, "{least}");
}

#[test]
fn a_jaw_takes_the_chin_and_leaves_the_face_to_the_head() {
    let mut model = bust();
    model.joint("jaw", "head", v(0.0, 1.4, 0.06), v(0.0, 1.3, 0.24));
    let least = least_head_weight(&model, |p| p.y > 1.48 && p.z > 0.15);
    assert!(least > 0.85, "{least}");
    let vertices = bind(&model).vertices("Bust");
    assert!(
        vertices
            .iter()
            .filter(|vertex| vertex.position.y > 1.2 && vertex.position.z > 0.25)
            .all(|vertex| vertex.weight("jaw") > 0.9)
    );
}

#[test]
fn toes_deform_in_a_rig_whose_joints_have_no_axes() {
    let (ankle, ball, tip) = (v(0.0, 0.2, 0.0), v(0.0, 0.03, 0.15), v(0.0, 0.03, 0.28));
    let mut model = Model::default();
    for (name, parent, head) in [
        ("thigh", "", v(0.0, 1.0, 0.0)),
        ("shin", "thigh", v(0.0, 0.6, 0.03)),
        ("foot", "shin", ankle),
        ("ball", "foot", ball),
    ] {
        model.joint(name, parent, head, head + Vec3::y());
    }
    let field = |p: Vec3| {
        let leg = limb(p, v(0.0, 1.0, 0.0), 0.08, ankle, 0.08);
        leg.min(limb(p, ankle, 0.08, v(0.0, 0.05, 0.15), 0.04)).min(limb(p, v(0.0, 0.04, 0.15), 0.03, tip, 0.03))
    };
    model.mesh("Leg", &field::mesh(field, v(-0.15, -0.1, -0.15), v(0.15, 1.15, 0.4), 0.012));
    let vertices = bind(&model).vertices("Leg");
    assert!(vertices.iter().filter(|vertex| vertex.position.z > 0.25).all(|vertex| vertex.weight("ball") > 0.9));
}

#[test]
fn a_bone_in_the_belly_does_not_run_on_beside_the_spine() {
    let mut model = Model::default();
    model.chain(&["b0", "b1", "b2", "b3"], "", &[0.0, 0.5, 1.0, 1.5, 2.0].map(|y| v(0.0, y, 0.0)));
    model.joint("belly", "b0", v(0.0, 0.2, 0.15), v(0.0, 0.4, 0.15));
    model.mesh("Body", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.2).subdivided());
    let vertices = bind(&model).vertices("Body");
    assert!(vertices.iter().filter(|vertex| vertex.position.y > 1.0).all(|vertex| vertex.weight("belly") == 0.0));
}

#[test]
fn a_thigh_ends_at_its_socket_and_leaves_a_wide_belly_to_the_trunk() {
    let wide = BODY.clone().map(|p| v(p.x, p.y, p.z * (1.0 + (-((p.y - 1.05) / 0.12).powi(2)).exp())));
    let mut model = mannequin::skeleton();
    model.mesh("Body", &wide);
    let vertices = bind(&model).vertices("Body");
    let most = |heights: std::ops::Range<f64>| {
        let level = vertices.iter().filter(|vertex| heights.contains(&vertex.position.y));
        level.map(|vertex| vertex.weight("thigh")).fold(0.0, f64::max)
    };
    assert!(most(1.03..1.3) < 0.15, "{}", most(1.03..1.3));
    assert!(most(0.65..0.8) > 0.95, "{}", most(0.65..0.8));
}

#[test]
fn of_two_chains_in_one_place_the_first_takes_all() {
    let mut model = Model::default();
    model.chain(&["trunk"], "", &[0.0, 1.0].map(|y| v(0.0, y, 0.0)));
    for names in [["first1", "first2"], ["second1", "second2"]] {
        model.chain(&names, "trunk", &[1.0, 1.5, 2.0].map(|y| v(0.0, y, 0.0)));
    }
    model.mesh("Body", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.1).subdivided());
    let vertices = bind(&model).vertices("Body");
    assert!(vertices.iter().filter(|vertex| vertex.position.y > 1.4).all(|vertex| vertex.weight("first") > 0.99));
}

#[test]
fn a_hood_does_not_run_on_down_the_back() {
    for names in [&["hood"][..], &["hood", "hood_end"]] {
        let mut model = Model::default();
        model.chain(&["b0", "b1", "b2", "b3"], "", &[0.0, 0.5, 1.0, 1.5, 2.0].map(|y| v(0.0, y, 0.0)));
        model.chain(names, "b3", &[1.9, 1.75, 1.6].map(|y| v(0.0, y, -0.22)));
        let hunched = |p: Vec3| v(p.x, p.y, if p.z < 0.0 { 1.5 * p.z } else { p.z });
        model.mesh("Body", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.2).subdivided().map(hunched));
        let vertices = bind(&model).vertices("Body");
        assert!(vertices.iter().any(|vertex| vertex.weight("hood") > 0.8), "{names:?}");
        assert!(vertices.iter().filter(|vertex| vertex.position.y < 0.9).all(|vertex| vertex.weight("hood") == 0.0));
    }
}
