//! The weights of plain shapes.

use std::f64::consts::TAU;

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{mannequin, v};
use crate::support::*;

fn tube(radius: f64) -> Model {
    let mut model = arm_rig();
    model.mesh("Tube", &Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), radius, 48, 400));
    model
}

/// Along a tube of radius r, bone heat is `w'' = (c / r²)(w - p)`, so the far bone's weight is
/// `exp(-√c x / r) / 2` at a distance x from the joint.
#[test]
fn a_tube_has_the_profile_that_the_heat_equation_predicts() {
    for (falloff, c) in [(0.5, 4.0f64), (0.25, 1.0), (0.75, 16.0)] {
        let vertices = bind_with(&tube(0.1), |options| options.falloff = falloff).vertices("Tube");
        for vertex in &vertices {
            let far = 0.5 * (-c.sqrt() * (vertex.position.y - 1.0).abs() / 0.1).exp();
            let found = vertex.weight(if vertex.position.y > 1.0 { "upper" } else { "fore" });
            match far {
                0.05.. => {
                    assert!((found - far).abs() < 0.012, "c = {c}, y = {}: {found}, not {far}", vertex.position.y)
                }
                ..0.02 => assert_eq!(found, 0.0),
                _ => {}
            }
        }
    }
}

#[test]
fn the_limit_on_influences_leaves_no_steps() {
    // Ten bones meet in a ball, so many of them trade places in the top few.
    let mut model = Model::default();
    model.joint("hub", "", v(0.0, 0.0, 0.0), v(0.0, 0.01, 0.0));
    for k in 0..9 {
        let way = v((TAU * f64::from(k) / 9.0).cos(), 0.0, (TAU * f64::from(k) / 9.0).sin());
        model.chain(&[format!("spoke{k}"), format!("rim{k}_end")], "hub", &[way * 0.1, way * 0.5, way * 0.6]);
    }
    let ball = Shape::ball(v(0.0, 0.0, 0.0), 1.0, 160);
    model.mesh("Ball", &ball);
    let limited =
        |most| bind_with(&model, |options| (options.max_influences, options.falloff) = (most, 0.2)).vertices("Ball");
    let (four, mut cut_off) = (limited(4), limited(8));
    assert_eq!(
        [&four, &cut_off].map(|vertices| vertices.iter().map(|vertex| vertex.weights.len()).max()),
        [Some(4), Some(8)]
    );
    for vertex in &mut cut_off {
        let mut heaviest: Vec<_> = std::mem::take(&mut vertex.weights).into_iter().collect();
        heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = heaviest.iter().take(4).map(|entry| entry.1).sum();
        vertex.weights = heaviest.into_iter().take(4).map(|(name, weight)| (name, weight / total)).collect();
    }
    let belt: Vec<_> =
        ball.triangles.iter().copied().filter(|corners| ball.positions[corners[0] as usize].y.abs() < 0.5).collect();
    let (ours, plain) = (largest_step(&four, &belt), largest_step(&cut_off, &belt));
    assert!(ours < 0.6 * plain, "a step of {ours}, against {plain} from cutting the fifth weight off");
}

#[test]
fn coincident_vertices_get_the_same_weights() {
    let glb = bind(&mannequin::dressed());
    let mut first_at = std::collections::HashMap::new();
    let mut twins = 0;
    for vertex in
        glb.vertices("Body").into_iter().zip(glb.accessor(&glb.primitives("Body")[0]["attributes"]["POSITION"]))
    {
        if let Some(earlier) = first_at.insert(format!("{:?}", vertex.1), vertex.0.weights.clone()) {
            assert_eq!(earlier, vertex.0.weights);
            twins += 1;
        }
    }
    assert!(twins > 500);
}

#[test]
fn a_symmetric_character_gets_symmetric_weights() {
    let vertices = bind(&figure(&[])).vertices("Body");
    let key = |x: f64, p: &crate::generator::Vec3| [x, p.y, p.z].map(|x| (x * 2e4).round() as i64);
    let by_place: std::collections::HashMap<_, _> =
        BODY.positions.iter().zip(&vertices).map(|(p, vertex)| (key(p.x, p), vertex)).collect();
    let mut pairs = 0;
    for (image, vertex) in
        BODY.positions.iter().zip(&vertices).filter_map(|(p, vertex)| Some((by_place.get(&key(-p.x, p))?, vertex)))
    {
        let weights = image
            .weights
            .iter()
            .map(|(name, &weight)| (name.replace(".L", ".x").replace(".R", ".L").replace(".x", ".R"), weight))
            .collect();
        assert!(vertex.distance(&Vertex { weights, ..vertex.clone() }) < 1e-4, "{vertex:?} and {image:?}");
        pairs += 1;
    }
    assert!(pairs > vertices.len() * 9 / 10);
}

#[test]
fn a_dense_mesh_deforms_as_the_coarse_one_does() {
    let mut model = mannequin::skeleton();
    model.mesh("Body", &BODY.subdivided().subdivided());
    let (dense, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert!(report.meshes[0].vertices > 150_000 && report.warnings.is_empty());
    let (dense, coarse) = (dense.vertices("Body"), bind(&figure(&[])).vertices("Body"));
    assert!(mean_distance(&dense, &coarse) < 0.05, "{}", mean_distance(&dense, &coarse));
    assert!(dense.iter().zip(&coarse).all(|(a, b)| a.distance(b) < 0.7));
}

#[test]
fn thin_pieces_of_a_dense_mesh_keep_their_own_surface() {
    let mut model = arm_rig();
    model.mesh("Arm", &Shape::tube(v(0.0, 0.0, 0.0), v(0.0, 2.0, 0.0), 0.2, 200, 300));
    model.mesh("Thread", &Shape::tube(v(0.203, 0.5, 0.0), v(0.203, 1.5, 0.0), 0.0005, 3, 500));
    model.mesh("Bead", &Shape::ball(v(0.0, 1.8, 0.202), 0.001, 6));
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert_eq!(report.meshes[2].parts[0].kind, autorig::PartKind::Rigid);
    for vertex in glb.vertices("Thread").iter().filter(|vertex| (vertex.position.y - 1.0).abs() > 0.35) {
        assert!(vertex.weight(if vertex.position.y < 1.0 { "upper" } else { "fore" }) > 0.97, "{vertex:?}");
    }
}

#[test]
fn a_mesh_without_any_area_falls_back_to_the_nearest_bone_and_says_so() {
    let mut model = arm_rig();
    model.mesh(
        "Line",
        &Shape {
            positions: vec![v(0.1, 0.2, 0.0), v(0.1, 0.5, 0.0), v(0.1, 1.4, 0.0)],
            triangles: vec![[0, 1, 2]],
            ..Shape::default()
        },
    );
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    assert_eq!(glb.vertices("Line").iter().map(|vertex| vertex.weight("upper")).collect::<Vec<_>>(), [1.0, 1.0, 0.0]);
    assert!(report.warnings[0].contains("3 vertices") && report.warnings[0].contains("nearest bone"));
}
