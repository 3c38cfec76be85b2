//! Exact counts for each finding, and the same weights despite it.

use autorig::Topology;

use crate::generator::shape::Shape;
use crate::generator::v;
use crate::support::*;

/// Checks the shape's findings, which `expect` sets, and that it binds like the clean capsule.
#[track_caller]
fn assert_finds(shape: &Shape, expect: impl FnOnce(&mut Topology)) {
    let mut model = arm_rig();
    model.mesh("Arm", shape);
    let (glb, report) = bind_bytes(&model.glb(), &options(|_| {}));
    let mut expected = Topology::default();
    expected.islands = 1;
    expect(&mut expected);
    assert_eq!(report.meshes[0].topology, Some(expected));

    glb.assert_looks_like(&Glb::parse(model.glb()), "Arm");
    let clean = bind(&arm()).vertices("Arm");
    for vertex in glb.vertices("Arm") {
        if let Some(twin) = clean.iter().find(|other| (other.position - vertex.position).norm() < 1e-5) {
            assert!(vertex.distance(twin) < 0.06, "{vertex:?} is not like {twin:?}");
        }
    }
}

fn edited(edit: impl FnOnce(&mut Shape)) -> Shape {
    let mut shape = arm_shape();
    edit(&mut shape);
    shape
}

/// Cut in two at a ring of 16 vertices.
fn cut() -> Shape {
    arm_shape().regroup(|corners| Some(usize::from(corners.iter().any(|p| p.y > 1.01))))
}

#[test]
fn a_clean_mesh_has_one_island_and_nothing_else() {
    assert_finds(&arm_shape(), |_| {});
}

#[test]
fn duplicates_are_told_from_seams() {
    assert_finds(&cut(), |found| found.duplicate_vertices = 16);
    let mut seamed = cut();
    seamed.uvs = (0..seamed.positions.len()).map(|i| [i as f32, 0.0]).collect();
    assert_finds(&seamed, |found| found.seam_vertices = 16);
}

#[test]
fn vertices_a_rounding_error_apart_are_duplicates() {
    let mut shape = cut();
    shape.positions.iter_mut().enumerate().for_each(|(i, position)| position.x += 3e-6 * (i % 3) as f64);
    assert_finds(&shape, |found| found.duplicate_vertices = 16);
}

#[test]
fn a_fin_makes_one_non_manifold_edge() {
    let shape = edited(|shape| {
        let [a, b, _] = shape.triangles[200];
        shape.positions.push(shape.positions[a as usize].component_mul(&v(1.1, 1.0, 1.1)));
        shape.triangles.push([a, b, shape.positions.len() as u32 - 1]);
    });
    assert_finds(&shape, |found| (found.non_manifold_edges, found.open_edges) = (1, 2));
}

#[test]
fn islands_are_counted() {
    assert_finds(
        &arm_shape().and(&Shape::ball(v(0.25, 0.5, 0.0), 0.03, 6)).and(&Shape::ball(v(0.25, 1.5, 0.0), 0.03, 6)),
        |found| found.islands = 3,
    );
}

#[test]
fn a_hole_has_three_open_edges() {
    assert_finds(&edited(|shape| _ = shape.triangles.remove(200)), |found| found.open_edges = 3);
}

#[test]
fn degenerate_triangles_are_counted_by_corner_and_by_area() {
    let shape = edited(|shape| {
        let [a, b, _] = shape.triangles[200];
        shape.positions.push((shape.positions[a as usize] + shape.positions[b as usize]) / 2.0);
        shape.triangles.splice(7..7, [[a, a, b], [a, b, shape.positions.len() as u32 - 1]]);
    });
    assert_finds(&shape, |found| found.degenerate_triangles = 2);
}

#[test]
fn doubled_triangles_are_counted_either_way_round() {
    let shape = edited(|shape| {
        let ([a, b, c], same) = (shape.triangles[200], shape.triangles[300]);
        shape.triangles.extend([[c, b, a], same, same]);
    });
    assert_finds(&shape, |found| found.doubled_triangles = 3);
}

#[test]
fn triangles_wound_against_their_neighbours_are_counted() {
    assert_finds(&edited(|shape| [0, 1, 200, 333].iter().for_each(|&i| shape.triangles[i].swap(0, 1))), |found| {
        found.inconsistent_triangles = 4
    });
}

#[test]
fn a_mesh_that_is_inside_out_is_counted_whole() {
    assert_finds(&arm_shape().inside_out(), |found| found.inverted_triangles = arm_shape().triangles.len());
}

#[test]
fn loose_vertices_are_counted_and_take_the_nearest_weights() {
    let shape = edited(|shape| shape.positions.extend([v(0.3, 0.2, 0.0), v(0.0, 5.0, 0.0)]));
    assert_finds(&shape, |found| found.loose_vertices = 2);
    let mut model = arm_rig();
    model.mesh("Arm", &shape);
    let vertices = bind(&model).vertices("Arm");
    assert_eq!([vertices[vertices.len() - 2].weight("upper"), vertices[vertices.len() - 1].weight("fore")], [1.0, 1.0]);
}
