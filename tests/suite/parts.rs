//! Garments, hair and hard pieces on a body.

use std::f64::consts::PI;

use autorig::{PartKind, RigidMesh};

use crate::generator::mannequin::{self, EYE};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

fn nearest<'a>(vertices: &'a [Vertex], point: &Vec3) -> &'a Vertex {
    vertices.iter().min_by(|a, b| (a.position - point).norm().total_cmp(&(b.position - point).norm())).unwrap()
}

fn is_uniform(vertices: &[Vertex]) -> bool {
    vertices.iter().all(|vertex| vertex.weights == vertices[0].weights)
}

fn kinds(model: &Model, mesh: &str) -> Vec<PartKind> {
    inspect(model).meshes.iter().find(|found| found.name == mesh).unwrap().parts.iter().map(|part| part.kind).collect()
}

/// A skin-tight suit from the knees to the chest, a few millimetres off the body.
fn suit() -> Shape {
    let mut shape = BODY.filter(|corners| corners.iter().all(|p| (0.35..1.44).contains(&p.y) && p.x.abs() < 0.55));
    shape.positions.iter_mut().zip(&shape.normals).for_each(|(position, normal)| *position += normal * 0.004);
    shape
}

#[test]
fn a_garment_moves_with_the_body_so_that_nothing_pokes_through() {
    let suit = suit();
    let model = figure(&[("Suit", &suit)]);
    assert_eq!(kinds(&model, "Suit"), [PartKind::Garment]);
    let mut glb = bind(&model);
    let (body, cloth) = (glb.vertices("Body"), glb.vertices("Suit"));
    assert_eq!(
        mean_distance(&body, &bind(&figure(&[])).vertices("Body")).max(1e-3),
        1e-3,
        "the garment changed the body"
    );
    let under: Vec<(usize, usize)> = (0..cloth.len())
        .step_by(5)
        .map(|i| {
            let skin = cloth[i].position - suit.normals[i] * 0.004;
            (i, body.iter().position(|vertex| (vertex.position - skin).norm() < 1e-5).unwrap())
        })
        .collect();

    for joint in ["thigh.L", "shin.R", "upper_arm.L", "forearm.R", "spine"] {
        let node = glb.find(joint);
        let rest: [f64; 4] = serde_json::from_value(glb.json["nodes"][node]["rotation"].clone()).unwrap();
        let bent = nalgebra::UnitQuaternion::from_quaternion(rest.into())
            * nalgebra::UnitQuaternion::from_euler_angles(0.8, 0.0, 0.0);
        glb.json["nodes"][node]["rotation"] = bent.coords.as_slice().into();
    }
    let (body, cloth) = (glb.vertices("Body"), glb.vertices("Suit"));
    let normals = Shape { positions: body.iter().map(|vertex| vertex.position).collect(), ..BODY.clone() }
        .with_smooth_normals()
        .normals;
    let poking = under.iter().filter(|&&(i, k)| (cloth[i].position - body[k].position).dot(&normals[k]) < 0.0).count();
    assert!(poking * 100 <= under.len(), "the body pokes through at {poking} of {} places", under.len());
}

#[test]
fn a_skirt_and_a_cape_blend_between_the_legs() {
    let skirt = |flare: f64| {
        Shape::lathe(v(0.0, 1.0, 0.0), v(0.0, 0.55, 0.0), 64, 20, move |t| (t, 0.175 + flare * t))
            .map(|p| v(p.x, p.y, p.z * 0.62))
    };
    let cape = Shape::sheet(30, 50, |u, t| {
        let angle = (u - 0.5) * 0.7 * PI;
        v((0.13 + 0.14 * t) * angle.sin(), 1.44 - 1.0 * t, -0.02 - (0.075 + 0.1 * t.sqrt()) * angle.cos())
    });
    for (name, shape) in [("tight skirt", skirt(0.01)), ("wide skirt", skirt(0.15)), ("cape", cape)] {
        let cloth = bind(&figure(&[("Cloth", &shape)])).vertices("Cloth");
        let middle = nearest(&cloth, &v(0.0, 0.62, -0.15));
        assert!(middle.weight(".L") > 0.25 && middle.weight(".R") > 0.25, "{name}: {middle:?}");
        assert!(nearest(&cloth, &v(0.25, 0.62, -0.1)).weight(".L") > 0.7, "{name}");
        // Across the middle, one leg gives way to the other over at least 11 cm.
        for &[a, b, _] in &shape.triangles {
            let (a, b) = (&cloth[a as usize], &cloth[b as usize]);
            let slope = (a.weight(".L") - b.weight(".L")).abs() / (a.position - b.position).norm();
            assert!(slope < 1.0 / 0.11 || a.position.y > 0.8, "{name} splits at {a:?}: {slope}");
        }
    }
}

#[test]
fn small_hard_pieces_stay_rigid() {
    let buckle = Shape::ball(v(0.02, 1.05, 0.095), 0.03, 8).map(|p| v(p.x, p.y, 0.095 + (p.z - 0.095) * 0.3));
    let teeth = Shape::capsule(v(-0.02, 1.575, 0.07), v(0.02, 1.575, 0.07), 0.005);
    let helmet = Shape::ball(v(0.0, 1.64, 0.0), 0.125, 24).filter(|corners| corners.iter().all(|p| p.y > 1.55));
    let model = figure(&[("Buckle", &buckle), ("Teeth", &teeth), ("Helmet", &helmet)]);
    let glb = bind(&model);
    for name in ["Buckle", "Teeth", "Helmet"] {
        assert!(is_uniform(&glb.vertices(name)), "{name} bends");
    }
    assert_eq!(glb.vertices("Helmet")[0].weight("head"), 1.0);
    assert!(glb.vertices("Teeth")[0].weight("head") > 0.8);
    let buckle = &glb.vertices("Buckle")[0];
    assert!(buckle.distance(nearest(&glb.vertices("Body"), &v(0.02, 1.05, 0.095))) < 0.25, "{buckle:?}");
    assert_eq!(kinds(&model, "Buckle"), [PartKind::Rigid]);

    assert!(!is_uniform(&bind_with(&model, |options| options.soft_meshes = strings(&["Buckle"])).vertices("Buckle")));
}

#[test]
fn the_limb_segments_of_a_robot_each_follow_one_joint() {
    for overlap in [0.0, 0.1] {
        let mut model = arm_rig();
        model.mesh("Upper", &Shape::capsule(v(0.0, 0.1, 0.0), v(0.0, 0.84 + overlap, 0.0), 0.15));
        model.mesh("Fore", &Shape::capsule(v(0.0, 1.14 - overlap, 0.0), v(0.0, 1.9, 0.0), 0.13));
        let glb = bind(&model);
        assert!(glb.vertices("Upper").iter().all(|vertex| vertex.weight("upper") == 1.0), "overlap {overlap}");
        assert!(glb.vertices("Fore").iter().all(|vertex| vertex.weight("fore") == 1.0), "overlap {overlap}");
    }
}

#[test]
fn a_missing_triangle_does_not_make_a_hard_piece_soft() {
    let (mut model, mut holed) = (arm_rig(), Shape::capsule(v(0.0, 0.1, 0.0), v(0.0, 0.94, 0.0), 0.15));
    [400, 300, 100].into_iter().for_each(|triangle| _ = holed.triangles.remove(triangle));
    model.mesh("Upper", &holed);
    model.mesh("Fore", &Shape::capsule(v(0.0, 1.14, 0.0), v(0.0, 1.9, 0.0), 0.13));
    assert_eq!(kinds(&model, "Upper"), [PartKind::Rigid]);
}

#[test]
fn an_eye_joint_takes_the_eyeball_and_not_the_face() {
    for named in [true, false] {
        let mut model =
            figure(&[("Eye", &Shape::ball(EYE, 0.014, 12)), ("Iris", &Shape::ball(EYE + v(0.0, 0.0, 0.01), 0.005, 8))]);
        let (node, name) = (model.find("eye.L"), if named { "eye.L" } else { "b7" });
        model.json["nodes"][node]["name"] = name.into();
        let glb = bind(&model);
        assert!(glb.vertices("Eye").iter().chain(&glb.vertices("Iris")).all(|vertex| vertex.weight(name) == 1.0));
        assert!(glb.vertices("Body").iter().all(|vertex| vertex.weight(name) == 0.0 && vertex.weight("eye") == 0.0));
    }
}

#[test]
fn hair_cards_follow_the_head_and_not_the_shoulders_they_lie_on() {
    let card = |z: f64| {
        let path = [v(0.03, 1.75, z), v(0.088, 1.68, z), v(0.095, 1.56, z), v(0.11, 1.485, z), v(0.2, 1.465, z)];
        Shape::sheet(2, 24, move |u, t| {
            path[(t * 3.999) as usize].lerp(&path[(t * 3.999) as usize + 1], (t * 3.999).fract())
                + v(0.0, 0.0, 0.02 * u)
        })
    };
    let mut model = figure(&[("Hair", &card(-0.04).and(&card(-0.015)).and(&card(0.01)))]);
    for name in ["head", "b5"] {
        let node = model.joints[5].0;
        model.json["nodes"][node]["name"] = name.into();
        assert_eq!(kinds(&model, "Hair"), [PartKind::Hair; 3]);
        assert!(bind(&model).vertices("Hair").iter().all(|vertex| vertex.weight(name) == 1.0));
    }
}

#[test]
fn hair_with_bones_of_its_own_follows_them_and_leaves_the_back_alone() {
    let mut model = mannequin::skeleton();
    model.chain(&["braid1", "braid2"], "head", &[v(0.0, 1.62, -0.125), v(0.0, 1.42, -0.125), v(0.0, 1.2, -0.135)]);
    model.mesh("Body", &BODY);
    model.mesh("Braid", &Shape::sheet(2, 24, |u, t| v(0.06 * (u - 0.5), 1.68 - 0.5 * t, -0.118 - 0.01 * t)));
    let glb = bind(&model);
    let end = nearest(&glb.vertices("Braid"), &v(0.0, 1.25, -0.13)).clone();
    assert!(end.weight("braid2") > 0.9, "{end:?}");
    for vertex in glb.vertices("Body") {
        assert_eq!(vertex.weight("braid"), 0.0, "{vertex:?}");
    }
}

#[test]
fn rigid_mesh_overrides_the_guess() {
    let mut model = arm();
    model.mesh("Cuff", &Shape::tube(v(0.0, 0.9, 0.0), v(0.0, 1.5, 0.0), 0.21, 16, 8));
    assert!(!is_uniform(&bind(&model).vertices("Cuff")));
    for (joint, expected) in [(None, "fore"), (Some("upper"), "upper")] {
        let glb = bind_with(&model, |options| options.rigid_meshes = vec![RigidMesh::new("Cu*", joint)]);
        assert!(glb.vertices("Cuff").iter().all(|vertex| vertex.weight(expected) == 1.0));
    }
}

#[test]
fn a_separate_mesh_is_bound_as_if_it_were_alone() {
    let coarse = Shape::tube(v(0.0, 0.2, 0.0), v(0.0, 1.8, 0.0), 0.21, 6, 8);
    let (mut together, mut alone) = (arm(), arm_rig());
    together.mesh("Lod", &coarse);
    alone.mesh("Lod", &coarse);
    let expected = bind(&alone).vertices("Lod");
    assert!(mean_distance(&bind(&together).vertices("Lod"), &expected) > 1e-3);
    assert!(
        mean_distance(
            &bind_with(&together, |options| options.separate_meshes = strings(&["Lod"])).vertices("Lod"),
            &expected
        ) < 1e-6
    );
}

#[test]
fn a_staff_in_the_hand_stays_straight_and_follows_the_hand() {
    let glb = bind(&figure(&[]));
    let body = glb.vertices("Body");
    let on_finger = body.iter().filter(|vertex| vertex.weight("middle") > 0.9 && vertex.position.x > 0.0);
    let grip = on_finger.map(|vertex| vertex.position).min_by(|a, b| a.y.total_cmp(&b.y)).unwrap() - Vec3::y() * 0.012;
    let staff = Shape::capsule(grip - v(0.0, 0.0, 0.7), grip + v(0.0, 0.0, 0.7), 0.01).subdivided();
    let vertices = bind(&figure(&[("Staff", &staff)])).vertices("Staff");
    assert!(vertices.iter().all(|vertex| vertex.weight("hand.L") == 1.0), "{:?}", vertices[0]);
}

#[test]
fn an_eyelid_joint_in_the_eyeball_does_not_take_it() {
    let mut model = mannequin::skeleton();
    model.joint("lid.L", "head", EYE, EYE + v(0.0, 0.01, 0.01));
    model.mesh("Body", &BODY);
    model.mesh("Eye", &Shape::ball(EYE, 0.014, 12));
    assert!(bind(&model).vertices("Eye").iter().all(|vertex| vertex.weight("eye.L") == 1.0));
}
