//! Which way a body stands and faces. The network looks from several sides, so that its own bias cancels out.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Matrix3, Rotation3};
use rayon::prelude::*;

use super::figure::likeliest_kind;
use super::guides::Guides;
use super::network::{CHEST, Cloud, HEAD, HIPS, Kind, Look, Sight, TAIL, arm, leg};
use super::shape::{Mirror, Surface, cheapest, mean};
use crate::anatomy::body::Side;
use crate::math::{Vec3, direction, ramp, snapped};

/// With a lower chance than this that the usual axis is up, the five others are tried.
const SURELY_UP: f64 = 0.9;
/// With this much of its surface mirrored, a body faces along its mirror plane.
const SYMMETRIC: f64 = 0.5;
/// What a perfect mirror plane says for a way to stand, as a logarithm of odds.
const MIRROR_EVIDENCE: f64 = 5.0;
/// The cosine within which the mirror plane's normal must be of the left that the network sees.
const SAME_LEFT: f64 = 0.88;
/// The cosine within which a posed body is taken to face along an axis.
const ON_AXIS: f64 = 0.985;

pub struct Standing {
    /// Left, up and forward, as columns.
    pub axes: Matrix3<f64>,
    /// Whether the mirror plane lies between its left and its right.
    pub is_symmetric: bool,
    /// The chance that up and forward are right.
    pub chance: f64,
}

/// `None` if the surface encloses nothing. One of the axes of `basis` is up.
pub fn standing(
    cloud: &Cloud,
    surface: &Surface,
    mirror: &Mirror,
    basis: &Matrix3<f64>,
    guides: &Guides,
) -> Option<Standing> {
    let around = |axes: Matrix3<f64>, is_close: bool| -> Option<Vec<Look>> {
        let sight = |quarter: usize| Sight { axes: quartered(&axes, quarter as f64), is_close, variant: quarter };
        (0..4).into_par_iter().map(|quarter| cloud.look(sight(quarter))).collect()
    };
    let [x, y, z] = [0, 1, 2].map(|axis| basis.column(axis).into_owned());
    let frames = [(y, z), (z, -y), (-y, z), (-z, y), (x, z), (-x, z)].map(|(up, forward)| axes_of(up, forward));
    let mut glances = vec![around(frames[0], false)?];
    let kind = likeliest_kind(glances[0].iter(), guides).0;
    let guided = |axes: &Matrix3<f64>| guides.evidence(axes, kind, &surface.bounds);
    let guided_up =
        |axes: &Matrix3<f64>| (0..4).map(|turn| guided(&quartered(axes, turn.into()))).fold(f64::MIN, f64::max);
    let is_sure = mean(glances[0].iter().map(|glance| glance.ups[1])) > SURELY_UP.ln();
    if !is_sure || guides.forward.is_some_and(|forward| forward.dot(&y).abs() > 0.7) {
        glances.extend(frames[1..].par_iter().map(|&axes| around(axes, false)).collect::<Option<Vec<_>>>()?);
    }
    // The mirror plane lies between the sides, so its normal is neither up nor forward.
    let mirrored =
        |axis: &Vec3| MIRROR_EVIDENCE * ramp(mirror.symmetry, SYMMETRIC, 1.0) * mirror.normal.dot(axis).powi(2);
    let for_up = |axes: &Matrix3<f64>| {
        let up = axes.column(1).into_owned();
        let seen = frames.iter().zip(&glances).flat_map(|(frame, looks)| {
            looks.iter().zip(0..).map(move |(look, quarter)| {
                let local = quartered(frame, quarter.into()).tr_mul(&up);
                look.ups[local.iamax() + 3 * usize::from(local.sum() < 0.0)]
            })
        });
        mean(seen) + usualness_of_up(&up) - mirrored(&up) + guided_up(axes)
    };
    let (upright, chance_of_up) = choice(&frames[..glances.len()].iter().map(for_up).collect::<Vec<_>>());

    let aligned = aligned(&frames[upright], &glances[upright], mirror);
    let looks = around(aligned, true)?;
    let kind = likeliest_kind(looks.iter(), guides).0;
    let for_quarter = |quarter: usize| {
        let axes = quartered(&aligned, quarter as f64);
        let forward = axes.column(2).into_owned();
        let close = mean(looks.iter().enumerate().map(|(from, look)| look.quarters[(4 + quarter - from) % 4]));
        let glanced = mean(glances[upright].iter().map(|glance| glance.forward.dot(&forward)));
        // glTF has Y up and faces +Z; most other tools have Z up and face -Y.
        let usual = if axes.column(1).z.abs() > 0.7 { -forward.y } else { forward.z };
        1.5 * close + glanced + 0.8 * usual - mirrored(&forward) + guides.evidence(&axes, kind, &surface.bounds)
    };
    let (quarter, chance_of_forward) = choice(&[0, 1, 2, 3].map(for_quarter));
    let (axes, is_symmetric) = squared(&quartered(&aligned, quarter as f64), &looks[quarter], kind, mirror);
    Some(Standing { axes, is_symmetric, chance: chance_of_up * chance_of_forward })
}

/// Turns upright axes until one of them runs from the body's front to its back, either way.
fn aligned(upright: &Matrix3<f64>, glances: &[Look], mirror: &Mirror) -> Matrix3<f64> {
    // Doubling the angles lets glances agree that differ on which end is the front.
    let doubled = |world: &Vec3| {
        let to = upright.tr_mul(world);
        Vec3::new(2.0 * to.x * to.z, 0.0, to.z * to.z - to.x * to.x)
    };
    let seen: Vec3 = glances.iter().map(|glance| doubled(&glance.forward)).sum();
    let sum = seen - doubled(&mirror.normal) * (4.0 * ramp(mirror.symmetry, SYMMETRIC, 1.0));
    quartered(upright, sum.x.atan2(sum.z) / 2.0 / FRAC_PI_2)
}

/// How often files have this direction up, as a logarithm.
fn usualness_of_up(up: &Vec3) -> f64 {
    match (up.y, up.z) {
        (0.7.., _) => 0.0,
        (_, 0.7..) => -2.0,
        (..-0.7, _) => -5.0,
        _ => -3.5,
    }
}

/// Turns rough axes to the mirror plane, or else to the line between the body's sides.
fn squared(rough: &Matrix3<f64>, look: &Look, kind: Kind, mirror: &Mirror) -> (Matrix3<f64>, bool) {
    let (up, at) = (rough.column(1).into_owned(), |landmark: usize| look.landmarks[landmark].0);
    let across = |limb: fn(Side) -> [usize; 5]| at(limb(Side::Left)[0]) - at(limb(Side::Right)[0]);
    let left = match kind {
        Kind::Humanoid => across(leg) + across(arm) / 2.0,
        Kind::Snake => up.cross(&(at(HEAD) - at(TAIL[2]))),
        _ if kind.has_legs() => across(leg) + up.cross(&(at(CHEST) - at(HIPS))),
        _ => up.cross(&(at(HEAD) - at(HIPS))),
    };
    let left = Some(direction(left - up * up.dot(&left))).filter(|left| left.dot(&rough.column(0)) > 0.75);
    let left = left.unwrap_or(rough.column(0).into_owned());
    let agreement = mirror.normal.dot(&left);
    if mirror.symmetry > SYMMETRIC && agreement.abs() > SAME_LEFT {
        let left = mirror.normal * agreement.signum();
        let forward = direction(left.cross(&up));
        (axes_of(forward.cross(&left), forward), true)
    } else {
        let forward = snapped(left.cross(&up), ON_AXIS);
        (axes_of(up, direction(forward - up * up.dot(&forward))), false)
    }
}

fn axes_of(up: Vec3, forward: Vec3) -> Matrix3<f64> {
    Matrix3::from_columns(&[up.cross(&forward), up, forward])
}

/// The axes after some quarter turns to the left.
fn quartered(axes: &Matrix3<f64>, quarters: f64) -> Matrix3<f64> {
    axes * Rotation3::from_axis_angle(&Vec3::y_axis(), quarters * FRAC_PI_2).matrix()
}

/// The best of some logarithms of odds, and its chance.
fn choice(scores: &[f64]) -> (usize, f64) {
    let best = cheapest(0..scores.len(), |&index| -scores[index]).unwrap_or(0);
    (best, scores.iter().map(|score| (score - scores[best]).exp()).sum::<f64>().recip())
}

/// The world's axes, unless the mesh is symmetric about a slanting plane. Then X is that plane's normal, and Y a world
/// axis that lies in the plane, or else the shape's longest direction in it.
pub fn basis_of(surface: &Surface, mirror: &Mirror) -> Matrix3<f64> {
    let normal = mirror.normal;
    if mirror.symmetry <= SYMMETRIC || normal.amax() > 0.999 {
        return Matrix3::identity();
    }
    let in_plane = |axis: Vec3| axis - normal * axis.dot(&normal);
    let world = [Vec3::y(), Vec3::z(), Vec3::x()].into_iter().find(|axis| axis.dot(&normal).abs() < 0.12);
    let up = world.map(in_plane).unwrap_or_else(|| {
        let centre = surface.samples.iter().map(|sample| sample.point).sum::<Vec3>() / surface.samples.len() as f64;
        let offsets = surface.samples.iter().map(|sample| in_plane(sample.point - centre));
        let spread: Matrix3<f64> = offsets.map(|offset| offset * offset.transpose()).sum();
        let start = in_plane(Vec3::y());
        (0..60).fold(start, |axis, _| (spread * axis).try_normalize(1e-200).unwrap_or(start))
    });
    let up = up.normalize();
    Matrix3::from_columns(&[normal, up, normal.cross(&up)])
}
