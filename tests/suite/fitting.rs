//! Where `rig` puts joints, on generated figures whose true joints are known.

mod posed;
mod stance;
mod template;

use std::f64::consts::FRAC_PI_2;

use autorig::{BodyPlan, RigOptions, RigReport};
use nalgebra::Rotation3;

use crate::generator::model::Model;
use crate::generator::shape::Shape;
use crate::generator::{Vec3, mannequin, v};
use crate::support::*;

/// The mannequin's left joints, and its head.
const MAIN_JOINTS: [(&str, Vec3); 7] = [
    ("Head", v(0.0, 1.565, -0.005)),
    ("LeftUpperArm", v(0.185, 1.4, -0.01)),
    ("LeftLowerArm", v(0.45, 1.4, -0.02)),
    ("LeftHand", v(0.69, 1.4, 0.0)),
    ("LeftUpperLeg", v(0.088, 0.9, 0.0)),
    ("LeftLowerLeg", v(0.105, 0.5, 0.012)),
    ("LeftFoot", v(0.115, 0.085, -0.02)),
];

fn try_fit(shape: &Shape, body: Option<BodyPlan>) -> Result<RigReport, autorig::Error> {
    let (mut model, mut options) = (Model::default(), RigOptions::default());
    model.mesh("Body", shape);
    (options.body, options.bind.method) = (body, autorig::Method::Empty);
    autorig::rig(asset(&model.glb()), &options).map(|(_, report)| report)
}

fn fit(shape: &Shape) -> RigReport {
    try_fit(shape, None).unwrap_or_else(|error| panic!("{error}"))
}

fn names(report: &RigReport) -> Vec<&str> {
    report.joints.iter().map(|joint| joint.name.as_str()).collect()
}

#[track_caller]
fn at(report: &RigReport, name: &str) -> Vec3 {
    let joint = report.joints.iter().find(|joint| joint.name == name);
    joint.unwrap_or_else(|| panic!("no {name} in {:?}", names(report))).position.map(f64::from).into()
}

#[track_caller]
fn assert_near(report: &RigReport, name: &str, wanted: Vec3, tolerance: f64) {
    assert!((at(report, name) - wanted).norm() < tolerance, "{name} is at {:?}, not {wanted:?}", at(report, name));
}

/// `place` takes the mannequin's joints to where they are in this figure.
#[track_caller]
fn assert_fits(shape: &Shape, place: impl Fn(Vec3) -> Vec3, tolerance: f64) -> RigReport {
    let report = fit(shape);
    assert_eq!(report.body, BodyPlan::Humanoid);
    for (name, joint) in MAIN_JOINTS {
        assert_near(&report, name, place(joint), tolerance);
        assert_near(&report, &name.replace("Left", "Right"), place(flipped(joint)), tolerance);
    }
    report
}

fn flipped(point: Vec3) -> Vec3 {
    v(-point.x, point.y, point.z)
}

fn paired(left: &Shape) -> Shape {
    left.clone().map(flipped).inside_out().and(left)
}

fn tubes(points: &[Vec3], radius: f64) -> Shape {
    points.windows(2).fold(Shape::default(), |all, bone| all.and(&Shape::capsule(bone[0], bone[1], radius)))
}

fn egg(centre: Vec3, radii: Vec3) -> Shape {
    Shape::ball(Vec3::zeros(), 1.0, 24).map(|point| centre + point.component_mul(&radii))
}

/// Lowers the mannequin's left and right arm by these degrees.
fn lowered(degrees: [f64; 2]) -> impl Fn(Vec3) -> Vec3 + Copy {
    move |point| {
        let (side, shoulder) = (point.x.signum(), v(0.185 * point.x.signum(), 1.4, 0.0));
        let share = if point.y > 1.28 { ((point.x.abs() - 0.15) / 0.08).clamp(0.0, 1.0) } else { 0.0 };
        let angle = -side * degrees[usize::from(side < 0.0)].to_radians() * share;
        shoulder + Rotation3::from_axis_angle(&Vec3::z_axis(), angle) * (point - shoulder)
    }
}

#[test]
fn a_plain_figure_gets_mirrored_joints_with_fingers_and_bent_limbs() {
    let report = assert_fits(&BODY, |joint| joint, 0.055);
    assert!(report.bind.warnings.is_empty() && report.doubtful.is_empty(), "{report:?}");
    for name in names(&report).into_iter().filter(|name| name.starts_with("Left")) {
        assert_near(&report, &name.replace("Left", "Right"), flipped(at(&report, name)), 1e-3);
    }
    let tips =
        ["Thumb", "Index", "Middle", "Ring", "Little"].map(|finger| at(&report, &format!("Left{finger}Distal")).z);
    assert!(tips.is_sorted_by(|a, b| a > b), "{tips:?}");
    assert_near(&report, "LeftMiddleProximal", v(0.79, 1.4, 0.008), 0.02);
    let bend =
        |[upper, middle, lower]: [&str; 3]| at(&report, middle).z - (at(&report, upper).z + at(&report, lower).z) / 2.0;
    assert!(bend(["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"]) > 0.0);
    assert!(bend(["LeftUpperArm", "LeftLowerArm", "LeftHand"]) < 0.0);
    assert!(!names(&report).iter().any(|name| ["Jaw", "Eye", "Tail", "Wing"].iter().any(|part| name.contains(part))));
}

#[test]
fn arms_may_hang_and_differ() {
    for degrees in [[45.0, 45.0], [82.0, 82.0], [30.0, 55.0]] {
        assert_fits(&BODY.clone().map(lowered(degrees)), lowered(degrees), 0.08);
    }
}

#[test]
fn any_axes_units_and_origin_give_the_same_joints() {
    for angles in [[FRAC_PI_2, 0.0, 0.0], [0.0, 2.6, 0.0], [0.7, 1.9, -0.5]] {
        let place = |point: Vec3| {
            Rotation3::from_euler_angles(angles[0], angles[1], angles[2]) * point * 100.0 + v(900.0, 0.0, -40.0)
        };
        assert_fits(&BODY.clone().map(place), place, 6.0);
    }
}

#[test]
fn a_robe_a_cape_a_hat_a_staff_and_a_floor_do_not_mislead() {
    let robe = Shape::lathe(v(0.0, 0.03, 0.0), v(0.0, 1.1, 0.0), 24, 8, |t| (t, 0.3 - 0.16 * t));
    let cape = Shape::sheet(8, 8, |u, t| v((u - 0.5) * (0.3 + 0.4 * t), 1.45 - 1.1 * t, -0.08 - 0.25 * t));
    let hat = Shape::lathe(v(0.0, 1.7, 0.0), v(0.0, 2.1, 0.0), 24, 8, |t| (t, 0.28 * (1.0 - t).powi(3)));
    let staff = Shape::capsule(v(0.8, 0.0, 0.0), v(0.8, 2.0, 0.0), 0.02);
    let floor = Shape::sheet(1, 1, |u, t| v(6.0 * u - 3.0, 0.0, 6.0 * t - 3.0));
    for gear in [robe, cape.and(&hat), staff, floor] {
        let report = assert_fits(&gear.and(&BODY), |joint| joint, 0.1);
        assert!(!names(&report).iter().any(|name| name.contains("Tail") || name.contains("Wing")));
    }
}

#[test]
fn a_big_head_leaves_the_body_alone() {
    assert_fits(&Shape::ball(v(0.0, 1.95, 0.0), 0.4, 24).and(&BODY), |joint| joint, 0.07);
}

#[test]
fn a_tail_wings_eyeballs_and_a_mouth_get_joints() {
    let tail = tubes(&[v(0.0, 0.95, -0.05), v(0.0, 0.8, -0.35), v(0.0, 0.9, -0.7)], 0.035);
    let wing = Shape::sheet(8, 4, |u, t| v(0.04 + 0.7 * u, 1.3 + 0.45 * u - 0.35 * t * u * (1.2 - u), -0.08 - 0.4 * u));
    let mouth = egg(v(0.0, 1.575, 0.045), v(0.025, 0.012, 0.035));
    let extras = paired(&wing.and(&Shape::ball(mannequin::EYE, 0.0155, 14))).and(&tail).and(&mouth);
    let report = assert_fits(&extras.and(&BODY), |joint| joint, 0.07);
    assert_near(&report, "RightEye", flipped(mannequin::EYE), 0.003);
    assert_near(&report, "Jaw", v(0.0, 1.59, 0.02), 0.03);
    assert!(at(&report, "Tail3").z < -0.2 && at(&report, "RightWing3").x < -0.3);
}

#[test]
fn a_mitten_gets_one_chain() {
    let arms = BODY.filter(|corners| corners.iter().all(|corner| corner.x.abs() < 0.72));
    let report = fit(&paired(&egg(v(0.78, 1.4, 0.0), v(0.1, 0.025, 0.05))).and(&arms));
    let fingers: Vec<&str> =
        names(&report).into_iter().filter(|name| name.starts_with("Left") && name.ends_with("Distal")).collect();
    assert_eq!(fingers, ["LeftMiddleDistal"]);
}

fn dog() -> Shape {
    let leg = |z: f64| tubes(&[v(0.09, 0.55, z), v(0.1, 0.28, z + 0.05), v(0.1, 0.04, z)], 0.04);
    (paired(&leg(0.3).and(&leg(-0.3))).and(&tubes(&[v(0.0, 0.6, -0.3), v(0.0, 0.6, 0.3)], 0.14)))
        .and(&tubes(&[v(0.0, 0.65, 0.35), v(0.0, 0.8, 0.52)], 0.06))
        .and(&egg(v(0.0, 0.83, 0.6), v(0.08, 0.08, 0.14)))
        .and(&tubes(&[v(0.0, 0.65, -0.4), v(0.0, 0.6, -0.8)], 0.025))
}

fn fish() -> Shape {
    let fin = Shape::sheet(4, 4, |u, t| v(0.05 + 0.18 * u, -0.03 - 0.05 * u, 0.25 - 0.08 * u - 0.1 * t));
    let tail = Shape::sheet(4, 4, |u, t| v(0.0, (t - 0.5) * (0.05 + 0.3 * u), -0.45 - 0.2 * u));
    paired(&fin).and(&tail).and(&egg(Vec3::zeros(), v(0.09, 0.16, 0.5)))
}

#[test]
fn a_quadruped_is_found_whichever_way_it_stands() {
    for angles in [[0.0, 0.0, 0.0], [FRAC_PI_2, 0.0, 0.0], [0.0, 2.0 * FRAC_PI_2, 0.0]] {
        let place = |point: Vec3| Rotation3::from_euler_angles(angles[0], angles[1], angles[2]) * point;
        let report = fit(&dog().map(place));
        assert_eq!(report.body, BodyPlan::Quadruped, "{angles:?}");
        assert_near(&report, "Head", place(v(0.0, 0.82, 0.55)), 0.1);
        assert_near(&report, "LeftFrontUpperLeg", place(v(0.09, 0.55, 0.3)), 0.1);
        assert_near(&report, "RightHindToes", place(v(-0.1, 0.05, -0.3)), 0.07);
        assert_near(&report, "Tail1", place(v(0.0, 0.63, -0.4)), 0.12);
    }
}

#[test]
fn birds_fish_and_snakes_get_their_skeletons() {
    let wing = Shape::sheet(8, 4, |u, t| v(0.05 + 0.6 * u, 0.35, 0.12 - 0.25 * t * (1.0 - 0.7 * u)));
    let leg = tubes(&[v(0.04, 0.25, -0.05), v(0.05, 0.0, -0.02)], 0.012);
    let bird = paired(&wing.and(&leg)).and(&egg(v(0.0, 0.3, 0.0), v(0.09, 0.09, 0.28)));
    let bird = fit(&bird.and(&Shape::ball(v(0.0, 0.36, 0.3), 0.06, 16)));
    assert_eq!(bird.body, BodyPlan::Bird);
    assert!(at(&bird, "LeftWing4").x > 0.5 && at(&bird, "RightToes").y < 0.08 && at(&bird, "Head").z > 0.15);

    let fish = fit(&fish());
    assert_eq!(fish.body, BodyPlan::Fish);
    assert!(at(&fish, "Head").z > 0.15 && at(&fish, "Tail3").z < -0.15);

    let winding = |z: f64| v(0.15 * (7.0 * z).sin(), 0.03, z);
    let snake = fit(&tubes(&(0..=30).map(|step| winding(f64::from(step) / 15.0)).collect::<Vec<_>>(), 0.03));
    assert_eq!(snake.body, BodyPlan::Snake);
    assert!(snake.joints.len() >= 12);
    names(&snake).into_iter().for_each(|name| assert_near(&snake, name, winding(at(&snake, name).z), 0.04));
}

#[test]
fn a_spider_gets_a_joint_at_every_knee() {
    let knees = [-0.9, -0.3, 0.3, 0.9_f64].map(|angle| v(0.4 * angle.cos(), 0.42, 0.4 * angle.sin()));
    let leg = |knee: &Vec3| tubes(&[v(0.0, 0.2, 0.2 * knee.z), *knee, v(1.8 * knee.x, 0.0, 1.8 * knee.z)], 0.018);
    let legs = knees.iter().fold(Shape::default(), |all, knee| all.and(&leg(knee)));
    let report = fit(&paired(&legs).and(&egg(v(0.0, 0.2, 0.0), v(0.1, 0.08, 0.22))));
    assert_eq!(report.body, BodyPlan::Other);
    for knee in knees.into_iter().flat_map(|knee| [knee, flipped(knee)]) {
        assert!(names(&report).into_iter().any(|name| (at(&report, name) - knee).norm() < 0.05), "{knee:?}");
    }
}

#[test]
fn what_is_no_character_is_refused() {
    let face =
        |axis: usize, side: f64| Shape::sheet(1, 1, move |u, t| Vec3::from_fn(|i, _| [side, u, t][(i + axis) % 3]));
    let faces = |count: usize| (0..count).fold(Shape::default(), |all, i| all.and(&face(i % 3, (i / 3) as f64)));
    let room = faces(5).map(|point| point.component_mul(&v(5.0, 2.5, 4.0)));
    for shape in [faces(6), faces(1), faces(3), room, Shape::ball(Vec3::zeros(), 1.0, 24)] {
        let error = try_fit(&shape, None).expect_err("no character").to_string();
        assert!(error.contains("no character"), "{error}");
    }
}

#[test]
fn the_wrong_body_is_never_fitted_silently() {
    for (shape, body) in [(fish(), BodyPlan::Humanoid), (dog(), BodyPlan::Snake), (BODY.clone(), BodyPlan::Quadruped)] {
        let message =
            try_fit(&shape, Some(body)).map_or_else(|error| error.to_string(), |report| report.bind.warnings.concat());
        assert!(message.contains(body.name()), "{body:?}: {message}");
    }
}

#[test]
fn random_heaps_of_shapes_never_break_it() {
    let mut random = fastrand::Rng::with_seed(13);
    for round in 0..12 {
        let mut point = || Vec3::from_fn(|_, _| random.f64());
        let heap = (0..=round)
            .fold(Shape::default(), |all, _| all.and(&Shape::capsule(point(), point(), 0.002 + 0.1 * point().x)));
        let heap = if round % 2 == 0 { paired(&heap) } else { heap };
        let Ok(report) = try_fit(&heap, (round % 3 == 0).then_some(BodyPlan::Humanoid)) else { continue };
        let distinct: std::collections::BTreeSet<&str> = names(&report).into_iter().collect();
        assert_eq!(distinct.len(), report.joints.len(), "{:?}", names(&report));
        assert!(report.joints.iter().all(|joint| joint.position.iter().all(|x| x.abs() < 2.0)), "{round}");
    }
}
