//! What characters carry and wear: weapons, packs, teeth, and cloth with bones of its own.

use crate::generator::mannequin;
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

#[track_caller]
fn assert_rigid_on(shape: &Shape, joints: &[&str]) {
    let vertices = bind(&figure(&[("Gear", shape)])).vertices("Gear");
    let is_all_on = |joint: &&str| vertices.iter().all(|vertex| vertex.weight(joint) == 1.0);
    assert!(joints.iter().any(is_all_on), "{:?} to {:?}", vertices[0], vertices[vertices.len() - 1]);
}

#[test]
fn a_sword_on_the_back_is_rigid_on_the_trunk_even_if_it_reaches_the_head() {
    let sword = Shape::capsule(v(-0.3, 0.9, -0.14), v(0.25, 1.75, -0.14), 0.012).subdivided();
    assert_rigid_on(&sword, &["chest", "spine"]);
}

#[test]
fn a_backpack_is_rigid_on_the_trunk() {
    assert_rigid_on(&Shape::capsule(v(0.0, 1.05, -0.24), v(0.0, 1.3, -0.24), 0.13), &["chest", "spine"]);
}

#[test]
fn a_staff_through_the_palm_goes_with_the_hand() {
    let grip = v(0.75, mannequin::ARM_HEIGHT, 0.0);
    assert_rigid_on(&Shape::capsule(grip - Vec3::y() * 0.7, grip + Vec3::y() * 0.3, 0.03).subdivided(), &["hand.L"]);
}

#[test]
fn teeth_are_rigid_on_the_head() {
    let arch = Shape::sheet(16, 2, |u, w| {
        v(0.045 * (3.0 * u - 1.5).sin(), 1.595 + 0.01 * w, 0.02 + 0.05 * (3.0 * u - 1.5).cos())
    });
    assert_rigid_on(&arch, &["head"]);
}

#[test]
fn a_thick_cape_stays_soft_and_hangs_from_the_shoulders() {
    let slab = Shape::capsule(v(0.0, 0.6, 0.0), v(0.0, 1.25, 0.0), 0.2).subdivided();
    let cape = slab.map(|p| v(p.x, p.y, 0.03 * p.z - 0.12 - 0.03 * (1.45 - p.y)));
    let vertices = bind(&figure(&[("Cape", &cape)])).vertices("Cape");
    let on_legs = |vertex: &Vertex| vertex.weight("thigh") + vertex.weight("shin");
    assert!(vertices.iter().filter(|vertex| vertex.position.y > 1.3).all(|vertex| on_legs(vertex) == 0.0));
    assert!(vertices.iter().filter(|vertex| vertex.position.y < 0.6).all(|vertex| on_legs(vertex) > 0.5));
}

#[test]
fn a_hair_chain_that_grazes_the_skull_moves_its_card_and_no_skin() {
    let skull = Shape::ball(v(0.0, 1.5, 0.0), 0.2, 32);
    let on_card = |u: f64, t: f64| {
        let (down, around) = (0.2 + 1.5 * t, 0.4 * (u - 0.5));
        v(0.0, 1.5, 0.0) + v(down.sin() * around.sin(), down.cos(), down.sin() * around.cos()) * 0.203
    };
    let mut model = Model::default();
    model.chain(&["spine", "neck", "head"], "", &[0.0, 1.0, 1.33, 1.7].map(|y| v(0.0, y, 0.0)));
    model.chain(&["lock1", "lock2", "lock3"], "head", &[0.1, 0.4, 0.7, 1.0].map(|t| on_card(0.5, t)));
    model.mesh("Skin", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 1.25, 0.0), 0.1).and(&skull));
    model.mesh("Card", &Shape::sheet(2, 18, on_card));
    let glb = bind(&model);
    assert!(glb.vertices("Skin").iter().all(|vertex| vertex.weight("lock") == 0.0));
    assert!(
        glb.vertices("Card").iter().filter(|vertex| vertex.position.y < 1.6).all(|vertex| vertex.weight("lock") > 0.95)
    );
}

#[test]
fn wings_without_bones_follow_the_back_and_not_the_arms_before_them() {
    let wing = Shape::sheet(30, 10, |u, t| v(0.03 + 0.7 * u, 1.25 + 0.3 * t, -0.115 - 0.06 * u));
    let vertices = bind(&figure(&[("Wing", &wing)])).vertices("Wing");
    let most = vertices.iter().map(|vertex| vertex.weight("forearm") + vertex.weight("hand")).fold(0.0, f64::max);
    assert!(most < 0.15, "{most}");
}

#[test]
fn a_hem_on_the_floor_does_not_follow_the_toes() {
    let gown = Shape::lathe(v(0.0, 1.0, 0.0), v(0.0, 0.0, 0.0), 48, 30, |t| (t, 0.19 + 0.08 * t));
    let vertices = bind(&figure(&[("Gown", &gown)])).vertices("Gown");
    assert!(vertices.iter().all(|vertex| vertex.weight("toe") + vertex.weight("foot") == 0.0));
    assert!(vertices.iter().filter(|vertex| vertex.position.y < 0.1).all(|vertex| vertex.weight("shin") > 0.9));
}

#[test]
fn arms_that_hang_inside_a_dress_do_not_drag_it() {
    let mut model = Model::default();
    model.chain(
        &["hips", "spine", "chest", "neck", "head"],
        "",
        &[0.95, 1.1, 1.3, 1.5, 1.6, 1.8].map(|y| v(0.0, y, 0.0)),
    );
    let mut body = Shape::capsule(v(0.0, 0.95, 0.0), v(0.0, 1.7, 0.0), 0.11);
    for (side, x) in [("L", 1.0), ("R", -1.0)] {
        let arm = [(0.17, 1.42), (0.2, 1.15), (0.22, 0.9), (0.23, 0.78)].map(|(out, y)| v(out * x, y, 0.0));
        let leg = [(0.9, 0.0), (0.5, 0.01), (0.08, 0.0), (0.04, 0.15)].map(|(y, z)| v(0.08 * x, y, z));
        model.chain(&["upper_arm", "forearm", "hand"].map(|name| format!("{name}.{side}")), "chest", &arm);
        model.chain(&["thigh", "shin", "foot"].map(|name| format!("{name}.{side}")), "hips", &leg);
        body = body.and(&Shape::capsule(arm[0], arm[3], 0.035)).and(&Shape::capsule(leg[0], leg[2], 0.06));
    }
    model.mesh("Body", &body);
    model.mesh("Dress", &Shape::lathe(v(0.0, 1.5, 0.0), v(0.0, 0.5, 0.0), 32, 20, |t| (t, 0.24 + 0.1 * t)));
    assert!(bind(&model).vertices("Dress").iter().all(|vertex| vertex.weight("arm") + vertex.weight("hand") == 0.0));
}

#[test]
fn a_bunch_of_hair_with_its_own_joint_leaves_the_skull_alone() {
    let mut model = mannequin::skeleton();
    model.joint("bun", "head", v(0.0, 1.66, -0.08), v(0.0, 1.66, -0.2));
    model.mesh("Body", &BODY);
    model.mesh("Bun", &Shape::ball(v(0.0, 1.66, -0.14), 0.07, 12));
    let glb = bind(&model);
    assert!(glb.vertices("Body").iter().all(|vertex| vertex.weight("bun") == 0.0));
    assert!(glb.vertices("Bun").iter().any(|vertex| vertex.weight("bun") > 0.9));
}

/// Two sheets with a rim between them.
fn slab(front: impl Fn(f64, f64) -> Vec3, back: impl Fn(f64, f64) -> Vec3) -> Shape {
    let rim = |edge: fn(f64) -> (f64, f64)| {
        Shape::sheet(12, 1, |t, side| front(edge(t).0, edge(t).1).lerp(&back(edge(t).0, edge(t).1), side))
    };
    let edges: [fn(f64) -> (f64, f64); 4] = [|t| (t, 0.0), |t| (t, 1.0), |t| (0.0, t), |t| (1.0, t)];
    edges
        .into_iter()
        .fold(Shape::sheet(12, 12, &front).and(&Shape::sheet(12, 12, &back)), |all, edge| all.and(&rim(edge)))
}

#[test]
fn a_pauldron_does_not_bend() {
    let shell = |radius: f64| {
        move |u: f64, t: f64| {
            let (radius, angle) = (radius * (1.2 - 0.4 * u), 2.4 * t - 1.2);
            v(0.16 + 0.19 * u, mannequin::ARM_HEIGHT + radius * angle.cos(), radius * angle.sin() - 0.01)
        }
    };
    assert_rigid_on(&slab(shell(0.085), shell(0.075)), &["upper_arm.L"]);
}

#[test]
fn a_large_eye_without_a_joint_is_rigid_and_no_hair() {
    let model = figure(&[("Eye", &Shape::ball(v(0.09, 1.6, 0.08), 0.07, 16))]);
    assert_eq!(inspect(&model).meshes[1].parts[0].kind, autorig::PartKind::Rigid);
}

#[test]
fn of_two_rows_of_teeth_the_upper_stays_with_the_head_wherever_the_jaw_runs() {
    let row = |y: f64| {
        Shape::sheet(16, 2, |u, t| v(0.035 * (3.0 * u - 1.5).sin(), y + 0.01 * t, 0.03 + 0.04 * (3.0 * u - 1.5).cos()))
    };
    for y in [1.57, 1.58, 1.595] {
        let mut model = mannequin::skeleton();
        model.joint("jaw", "head", v(0.0, 1.6, 0.01), v(0.0, 1.56, 0.07));
        for (name, shape) in [("Body", &*BODY), ("Upper", &row(y + 0.012)), ("Lower", &row(y))] {
            model.mesh(name, shape);
        }
        let glb = bind(&model);
        assert!(glb.vertices("Upper").iter().all(|vertex| vertex.weight("head") == 1.0), "at {y}");
        assert!(glb.vertices("Lower").iter().all(|vertex| vertex.weight("jaw") == 1.0), "at {y}");
    }
}

fn largest_difference(a: &[Vertex], b: &[Vertex]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(b)).fold(0.0, f64::max)
}

#[test]
fn cards_that_overlap_move_together_there() {
    // Each of the two reaches a sixth of a turn to its own side, and they share two of their six columns.
    let card = |from: f64, lift: f64| {
        Shape::sheet(6, 10, move |u, t| {
            let (angle, radius) = (from + 1.2 * u, 0.13 + 0.15 * t + lift);
            v(radius * angle.sin(), 1.0 - 0.5 * t, radius * angle.cos())
        })
    };
    let glb = bind(&figure(&[("Right", &card(-1.0, 0.0)), ("Left", &card(-0.2, 0.002))]));
    let shared = |name: &str| -> Vec<Vertex> {
        let angle = |vertex: &Vertex| vertex.position.x.atan2(vertex.position.z);
        let mut shared: Vec<Vertex> =
            glb.vertices(name).into_iter().filter(|vertex| angle(vertex).abs() < 0.21).collect();
        shared.sort_by_key(|vertex| [vertex.position.y, angle(vertex)].map(|x| (100.0 * x).round() as i32));
        shared
    };
    let (right, left) = (shared("Right"), shared("Left"));
    assert!(right.len() == 33 && left.len() == 33);
    assert!(largest_difference(&right, &left) < 0.05, "{}", largest_difference(&right, &left));
}

#[test]
fn both_faces_of_a_thin_wing_move_together() {
    let face = |z: f64| move |u: f64, t: f64| v(0.05 + 0.8 * u, 1.55 - 0.5 * t, z);
    let mut model = mannequin::skeleton();
    model.chain(&["wing1", "wing2", "wing3"], "chest", &[0.05, 0.35, 0.62, 0.8].map(|x| v(x, 1.5, -0.192)));
    model.mesh("Body", &BODY);
    model.mesh("Wing", &slab(face(-0.2), face(-0.204)));
    let vertices = bind(&model).vertices("Wing");
    let inner = |face: &[Vertex]| -> Vec<Vertex> {
        let is_inner = |place: Vec3| (0.06..0.84).contains(&place.x) && (1.06..1.54).contains(&place.y);
        face.iter().filter(|vertex| is_inner(vertex.position)).cloned().collect()
    };
    let most = largest_difference(&inner(&vertices[..169]), &inner(&vertices[169..338]));
    assert!(most < 0.02, "{most}");
}

/// A ball for a head, on a neck.
fn bald_head() -> Model {
    let mut model = Model::default();
    model.chain(&["spine", "neck", "head"], "", &[0.0, 1.0, 1.33, 1.7].map(|y| v(0.0, y, 0.0)));
    let skull = Shape::ball(v(0.0, 1.5, 0.0), 0.2, 32);
    model.mesh("Skin", &Shape::capsule(v(0.0, 0.0, 0.0), v(0.0, 1.25, 0.0), 0.1).and(&skull));
    model
}

/// That head under a cap of hair that is a piece of its own.
fn head_with_hair(radius: f64, lowest: f64) -> Model {
    let (mut model, centre) = (bald_head(), v(0.0, 1.5, 0.0));
    model.mesh(
        "Hair",
        &Shape::ball(centre, radius, 32).filter(|corners| corners.iter().all(|corner| corner.y > lowest)),
    );
    model
}

#[test]
fn hair_on_springs_does_not_move_the_face_that_it_starts_in() {
    let most_on_lock = |is_spring: bool, mesh: &str| {
        let mut model = head_with_hair(0.26, 1.32);
        let points = [v(0.0, 1.62, 0.1), v(0.0, 1.54, 0.18), v(0.0, 1.48, 0.25), v(0.0, 1.42, 0.245)];
        model.chain(&["lock1", "lock2", "lock3"], "head", &points);
        let joints = ["lock1", "lock2", "lock3"].map(|name| serde_json::json!({"node": model.find(name)}));
        if is_spring {
            model.json["extensionsUsed"] = serde_json::json!(["VRMC_springBone"]);
            model.json["extensions"]["VRMC_springBone"] =
                serde_json::json!({"specVersion": "1.0", "springs": [{"joints": joints}]});
        }
        bind(&model).vertices(mesh).iter().map(|vertex| vertex.weight("lock")).fold(0.0, f64::max)
    };
    assert!(most_on_lock(false, "Skin") > 0.3);
    assert_eq!(most_on_lock(true, "Skin"), 0.0);
    assert!(most_on_lock(true, "Hair") > 0.5);
}

#[test]
fn a_jaw_does_not_drag_the_hair_beside_it() {
    let mut model = head_with_hair(0.21, 1.4);
    model.joint("jaw", "head", v(0.0, 1.42, 0.02), v(0.0, 1.37, 0.14));
    let glb = bind(&model);
    assert!(glb.vertices("Skin").iter().any(|vertex| vertex.weight("jaw") > 0.8));
    assert!(glb.vertices("Hair").iter().all(|vertex| vertex.weight("jaw") == 0.0));
}

#[test]
fn a_helmet_that_stands_off_from_the_head_is_not_dragged_by_the_jaw() {
    for radius in [0.21, 0.27] {
        let mut model = head_with_hair(radius, 1.29);
        model.joint("jaw", "head", v(0.0, 1.42, 0.02), v(0.0, 1.37, 0.14));
        let glb = bind(&model);
        assert!(glb.vertices("Skin").iter().any(|vertex| vertex.weight("jaw") > 0.8));
        assert!(glb.vertices("Hair").iter().all(|vertex| vertex.weight("head") == 1.0), "{radius}");
    }
}

#[test]
fn a_wide_brim_does_not_bend_with_the_shoulders_under_it() {
    let profile = |t: f64| if t < 0.4 { (2.0 * t, 0.21 * t) } else { (0.8 + (t - 0.4) / 3.0, 0.084 + 0.8 * (t - 0.4)) };
    assert_rigid_on(&Shape::lathe(v(0.0, 2.1, 0.0), v(0.0, 1.6, 0.0), 32, 20, profile), &["head"]);
}

#[test]
fn a_ponytail_that_is_one_piece_with_a_cap_of_hair_follows_its_chain() {
    let mut model = bald_head();
    model.chain(&["lock1", "lock2", "lock3"], "head", &[0.22, 0.28, 0.34, 0.42].map(|back| v(0.0, 1.5, -back)));
    let profile = |t: f64| if t < 0.5 { (0.3 * (2.7 * t).sin(), 0.21 * (2.7 * t).cos()) } else { (0.6 * t, 0.04) };
    model.mesh("Ponytail", &Shape::lathe(v(0.0, 1.5, 0.0), v(0.0, 1.5, -0.7), 16, 24, profile));
    let vertices = bind(&model).vertices("Ponytail");
    assert_eq!(inspect(&model).meshes[1].parts[0].kind, autorig::PartKind::Hair);
    let least = |joint: &str, depths: std::ops::Range<f64>| {
        let within = vertices.iter().filter(|vertex| depths.contains(&-vertex.position.z));
        within.map(|vertex| vertex.weight(joint)).reduce(f64::min).unwrap()
    };
    assert!(least("lock3", 0.39..0.5) > 0.9 && least("head", -0.1..0.05) > 0.9);
}

#[test]
fn an_axe_of_two_open_pieces_goes_whole_with_the_hand() {
    let grip = v(0.7, mannequin::ARM_HEIGHT - 0.035, 0.0);
    let shaft = Shape::tube(grip - Vec3::z() * 0.4, grip + Vec3::z() * 0.7, 0.012, 6, 1);
    let blade = Shape::sheet(4, 4, |u, t| grip + v(-0.3 * u, 0.0, 0.45 + 0.25 * t));
    assert_rigid_on(&shaft.and(&blade), &["hand.L"]);
}
