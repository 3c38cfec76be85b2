//! Notices when a skeleton and its meshes were not made in the same units or with the same up axis.

use nalgebra::Rotation3;

use crate::math::{Aabb, Vec3};
use crate::model::bounds_without_outliers;

/// The factors between common units, and what they are between.
const UNITS: [(f64, &str); 4] = [
    (39.37, "inches and metres"),
    (100.0, "centimetres and metres"),
    (1000.0, "millimetres and metres"),
    (10_000.0, "a centimetre scale applied twice"),
];
/// Sizes that differ by this factor are in different units.
const OTHER_UNITS: f64 = 25.0;
/// A small mesh is worn by the joints, as a ring is, within this mean distance from them, in sizes of the skeleton.
const REMOTE: f64 = 0.15;
/// Beyond this mean distance from the joints, in sizes of the skeleton, a mesh may have another up axis.
const ASKEW: f64 = 0.12;
/// It has one if a quarter turn leaves no more than this share of that distance.
const LEFT_BY_TURN: f64 = 0.45;
/// About this many vertices stand for the mesh, and this many joints for the skeleton.
const SAMPLES: usize = 300;
/// This many samples far from the rest say nothing about the mesh's size.
const STRAYS: usize = 3;

/// A warning, if `points` cannot be meant for `joints`. Both are in the world.
pub fn misfit(points: &[Vec3], joints: &[Vec3]) -> Option<String> {
    let mut points: Vec<Vec3> = points.iter().step_by(points.len() / SAMPLES + 1).copied().collect();
    let core = bounds_without_outliers(&points);
    if points.iter().filter(|point| !core.contains(point)).count() <= STRAYS {
        points.retain(|point| core.contains(point));
    }
    let joints: Vec<Vec3> = joints.iter().step_by(joints.len() / SAMPLES + 1).copied().collect();
    let (mesh, skeleton) = (Aabb::around(&points), Aabb::around(&joints));
    if mesh.diagonal() == 0.0 || skeleton.diagonal() == 0.0 {
        return None;
    }
    // How far the typical vertex is from a joint, in sizes of the skeleton.
    let remoteness = |place: &dyn Fn(&Vec3) -> Vec3| {
        let nearest = |point: Vec3| joints.iter().map(|joint| (joint - point).norm()).fold(f64::INFINITY, f64::min);
        points.iter().map(|point| nearest(place(point))).sum::<f64>() / points.len() as f64 / skeleton.diagonal()
    };
    let as_is = remoteness(&|point| *point);
    let ratio = skeleton.diagonal() / mesh.diagonal();
    let units = |ratio: f64| {
        UNITS
            .iter()
            .min_by(|a, b| (a.0 / ratio).ln().abs().total_cmp(&(b.0 / ratio).ln().abs()))
            .map_or("", |unit| unit.1)
    };
    // A ring is small too, but it is out on a finger, not shrunk toward the origin.
    let shrunk = ratio > OTHER_UNITS && (mesh.centre().norm() < 2.0 * mesh.diagonal() || as_is > REMOTE);
    if shrunk || ratio < 1.0 / OTHER_UNITS {
        let (factor, word) = if shrunk { (ratio, "larger") } else { (1.0 / ratio, "smaller") };
        return Some(format!(
            "the skeleton is about {factor:.0} times {word} than the meshes; their units probably differ ({})",
            units(factor)
        ));
    }
    let turned = [1.0, -1.0].map(|sign| {
        remoteness(&|point| Rotation3::from_axis_angle(&Vec3::x_axis(), sign * std::f64::consts::FRAC_PI_2) * point)
    });
    if as_is > ASKEW && turned[0].min(turned[1]) < LEFT_BY_TURN * as_is {
        return Some("the skeleton lies across the meshes; their up axes probably differ (Y up and Z up)".to_owned());
    }
    (mesh.gap_to(&skeleton) > 0.5 * skeleton.diagonal().max(mesh.diagonal()))
        .then(|| "the skeleton is far from the meshes; their origins, units or up axes probably differ".to_owned())
}
