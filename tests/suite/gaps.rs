//! Weight must not cross a gap, and must still reach surfaces that a bone only runs beside.

use crate::generator::field::{self, limb};
use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, v};
use crate::support::*;

/// Two prongs of the given radii hang from a bar, `gap` apart, in one connected surface 2 high.
fn fork(left_radius: f64, right_radius: f64, gap: f64) -> Model {
    let mut model = Model::default();
    let (left, right) = (left_radius + gap / 2.0, -right_radius - gap / 2.0);
    model.joint("trunk", "", v(0.0, 1.7, 0.0), v(0.0, 2.0, 0.0));
    model.chain(&["upper.L", "lower.L"], "trunk", &[v(left, 1.6, 0.0), v(left, 0.8, 0.0), v(left, 0.1, 0.0)]);
    model.chain(&["upper.R", "lower.R"], "trunk", &[v(right, 1.6, 0.0), v(right, 0.8, 0.0), v(right, 0.1, 0.0)]);
    // Meshed far apart and then pushed together, so that the gap can be narrower than a cell.
    let spread = 0.06;
    let field = |p: Vec3| {
        let prong = |x: f64, radius: f64| limb(p, v(x, 1.7, 0.0), radius, v(x, 0.2, 0.0), radius);
        prong(left + spread, left_radius).min(prong(right - spread, right_radius)).min(limb(
            p,
            v(-0.1, 1.8, 0.0),
            0.2,
            v(0.1, 1.8, 0.0),
            0.2,
        ))
    };
    let shape = field::mesh(field, v(-0.7, -0.2, -0.4), v(0.7, 2.2, 0.4), 0.025);
    let pushed = |p: Vec3| {
        p - v(spread * (p.x / (spread * 0.999)).clamp(-1.0, 1.0) * ((1.6 - p.y) / 0.1).clamp(0.0, 1.0), 0.0, 0.0)
    };
    model.mesh("Fork", &Shape { normals: Vec::new(), ..shape.map(pushed) });
    model
}

#[track_caller]
fn assert_no_bleed(model: &Model, below: f64) {
    let vertices = bind(model).vertices("Fork");
    let low: Vec<_> = vertices.iter().filter(|vertex| vertex.position.y < below).collect();
    assert!(low.len() > 500);
    for vertex in low {
        assert_eq!(vertex.weight(if vertex.position.x > 0.0 { ".R" } else { ".L" }), 0.0, "{vertex:?}");
    }
}

#[test]
fn thighs_do_not_bleed_into_each_other() {
    assert_no_bleed(&fork(0.16, 0.16, 0.01), 1.2);
}

#[test]
fn fingers_a_thousandth_of_the_height_apart_do_not_bleed() {
    assert_no_bleed(&fork(0.05, 0.05, 0.002), 1.35);
}

/// The thin limb's bone is much closer to the thick one's skin than that skin's own bone is.
#[test]
fn an_arm_by_the_ribs_and_a_hand_by_the_hip_do_not_bleed() {
    assert_no_bleed(&fork(0.25, 0.04, 0.004), 1.15);
}

#[test]
fn a_hand_resting_on_a_garment_does_not_drag_it() {
    let mut model = fork(0.2, 0.04, 0.03);
    model.mesh("Wrap", &Shape::tube(v(0.215, 0.3, 0.0), v(0.215, 1.1, 0.0), 0.222, 48, 20));
    model.mesh("Pouch", &Shape::capsule(v(0.05, 0.4, 0.17), v(0.05, 0.7, 0.17), 0.025));
    let glb = bind(&model);
    assert!(glb.vertices("Wrap").iter().chain(&glb.vertices("Pouch")).all(|vertex| vertex.weight(".R") == 0.0));
}

#[test]
fn the_lining_of_a_thick_boot_follows_its_own_leg() {
    let mut model = fork(0.1, 0.1, 0.08);
    let profile = |t: f64| [(0.0, 0.125), (1.0, 0.125), (1.0, 0.11), (0.0, 0.11), (0.0, 0.125)][(t * 4.0) as usize];
    model.mesh("Boot", &Shape::lathe(v(0.14, 0.15, 0.0), v(0.14, 0.55, 0.0), 24, 4, profile).subdivided());
    assert!(bind(&model).vertices("Boot").iter().all(|vertex| vertex.weight("lower.L") > 0.99));
}

#[test]
fn a_bone_just_outside_a_thin_surface_drives_it() {
    let sheet = Shape::sheet(30, 8, |u, w| v(0.15 + 1.5 * u, 0.8 + 0.4 * w, 0.0));
    let slab = Shape::capsule(v(0.3, 1.0, 0.0), v(1.5, 1.0, 0.0), 0.2).map(|p| v(p.x, p.y, p.z * 0.04));
    let joined = field::mesh(
        |p| {
            limb(p, v(0.0, 0.0, 0.0), 0.2, v(0.0, 2.0, 0.0), 0.2)
                .min(limb(v(p.x, p.y, p.z * 8.0), v(0.0, 1.0, 0.0), 0.2, v(1.5, 1.0, 0.0), 0.2) / 4.0)
        },
        v(-0.3, -0.3, -0.3),
        v(1.8, 2.3, 0.3),
        0.02,
    );
    for (wing, side) in [(&sheet, 1.0), (&sheet, -1.0), (&slab, 1.0), (&joined, 1.0)] {
        let mut model = Model::default();
        model.chain(&["hips", "chest"], "", &[v(0.0, 0.0, 0.0), v(0.0, 0.9, 0.0), v(0.0, 2.0, 0.0)]);
        model.chain(&["wing1", "wing2"], "chest", &[0.25, 0.9, 1.6].map(|x| v(x, 1.0, 0.05 * side)));
        model.mesh("Wing", wing);
        if wing.positions.len() != joined.positions.len() {
            model.mesh("Body", &arm_shape());
        }
        for vertex in bind(&model).vertices("Wing") {
            match vertex.position.x {
                1.25.. => assert!(vertex.weight("wing2") > 0.9, "{vertex:?}"),
                0.5..0.65 => assert!(vertex.weight("wing1") > 0.8, "{vertex:?}"),
                _ => {}
            }
        }
    }
}

#[test]
fn stray_specks_change_nothing_for_the_rest() {
    let specks = [v(3.0, 1.0, 0.0), v(0.0, -40.0, 9.0), v(2e4, 0.0, 0.0)]
        .iter()
        .fold(Shape::default(), |all, &place| all.and(&Shape::ball(place, 0.01, 4)));
    let (plain, specked) =
        (bind(&figure(&[])).vertices("Body"), bind(&figure(&[("Specks", &specks)])).vertices("Body"));
    let worst = plain.iter().zip(&specked).map(|(a, b)| a.distance(b)).fold(0.0, f64::max);
    assert!(worst < 1e-4, "{worst}");
}

#[test]
fn a_small_part_with_nearly_all_the_vertices_changes_nothing_for_the_rest() {
    let mut model = arm();
    model.mesh("Jewel", &Shape::ball(v(0.0, 2.2, 0.0), 0.03, 200));
    assert!(mean_distance(&bind(&model).vertices("Arm"), &bind(&arm()).vertices("Arm")) < 1e-3);
}

#[test]
fn a_forearm_that_hangs_close_by_the_hip_of_one_skin_does_not_take_it() {
    let arm = [v(0.2, 1.5, 0.0), v(0.245, 1.1, 0.0), v(0.245, 0.7, 0.0)];
    let skin = |p: Vec3| {
        let limbs = [(v(0.0, 1.5, 0.0), arm[0]), (arm[0], arm[1]), (arm[1], arm[2])];
        let trunk = limb(p, v(0.0, 0.4, 0.0), 0.18, v(0.0, 1.4, 0.0), 0.18);
        limbs.into_iter().fold(trunk, |all, (from, to)| all.min(limb(p, from, 0.03, to, 0.03)))
    };
    let mut model = Model::default();
    model.chain(&["hips", "chest"], "", &[0.4, 1.0, 1.5].map(|y| v(0.0, y, 0.0)));
    model.chain(&["upper", "fore"], "chest", &arm);
    model.mesh("Skin", &field::mesh(skin, v(-0.3, 0.1, -0.3), v(0.4, 1.7, 0.3), 0.012));
    let vertices = bind(&model).vertices("Skin");
    let hip = vertices.iter().filter(|vertex| vertex.position.x < 0.19 && vertex.position.y < 1.0);
    assert_eq!(hip.map(|vertex| vertex.weight("fore")).reduce(f64::max), Some(0.0));
}
