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
