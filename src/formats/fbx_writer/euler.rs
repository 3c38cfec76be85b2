//! Rotations as FBX's angles: about X, then Y, then Z, in degrees.

use std::f64::consts::{PI, TAU};

use crate::math::{Quat, Vec3, slerp};

/// Between two keys the angles run straight, and the rotation does not. Keys are added until the two are this close,
/// in degrees.
const TOLERANCE: f64 = 0.05;
/// A span between two keys is halved at most this often.
const MOST_HALVINGS: usize = 6;
/// With a cosine of Y below this, X and Z turn about the same axis, and only their sum or difference is known.
const GIMBAL_LOCK: f64 = 1e-6;

pub fn angles_of(rotation: &Quat) -> Vec3 {
    nearest_angles(rotation, &Vec3::zeros()).map(f64::to_degrees)
}

/// Keys of angles that follow these keys of rotations without a flip, starting near the `rest` rotation's angles.
pub fn curves_of(keys: impl Iterator<Item = (f64, Quat)>, rest: &Quat) -> Vec<(f64, Vec3)> {
    let (mut curve, mut last) = (Vec::new(), None);
    for key in keys {
        match last.replace(key) {
            Some(from) => approach(&mut curve, from, key, MOST_HALVINGS),
            None => curve.push((key.0, nearest_angles(&key.1, &nearest_angles(rest, &Vec3::zeros())))),
        }
    }
    curve.into_iter().map(|(time, angles)| (time, angles.map(f64::to_degrees))).collect()
}

/// Appends `to`, after the keys that are needed on the way there.
fn approach(curve: &mut Vec<(f64, Vec3)>, from: (f64, Quat), to: (f64, Quat), halvings: usize) {
    let start = curve.last().map_or(Vec3::zeros(), |key| key.1);
    let (end, middle) = (nearest_angles(&to.1, &start), ((from.0 + to.0) / 2.0, slerp(&from.1, &to.1, 0.5)));
    let halfway = (start + end) / 2.0;
    if halvings > 0
        && Quat::from_euler_angles(halfway.x, halfway.y, halfway.z).angle_to(&middle.1) > TOLERANCE.to_radians()
    {
        approach(curve, from, middle, halvings - 1);
        approach(curve, middle, to, halvings - 1);
    } else {
        curve.push((to.0, end));
    }
}

/// Of all the angles that give the rotation, those nearest to `near`. Both are in radians.
fn nearest_angles(rotation: &Quat, near: &Vec3) -> Vec3 {
    let m = rotation.to_rotation_matrix().into_inner();
    let cosine = m[(0, 0)].hypot(m[(1, 0)]);
    let y = (-m[(2, 0)]).atan2(cosine);
    let first = match cosine > GIMBAL_LOCK {
        true => Vec3::new(m[(2, 1)].atan2(m[(2, 2)]), y, m[(1, 0)].atan2(m[(0, 0)])),
        false => Vec3::new((-m[(1, 2)]).atan2(m[(1, 1)]) + y.signum() * near.z, y, near.z),
    };
    let second = Vec3::new(first.x + PI, PI - first.y, first.z + PI);
    let [first, second] =
        [first, second].map(|angles| angles.zip_map(near, |own, near| own + ((near - own) / TAU).round() * TAU));
    if (second - near).norm() < (first - near).norm() { second } else { first }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_follow_whole_turns_about_any_axis_without_a_flip() {
        let mut random = fastrand::Rng::with_seed(1);
        let tilted = (0..40).map(|_| Vec3::from_fn(|_, _| random.f64() - 0.5).normalize());
        for axis in [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().chain(tilted) {
            let turn = |time: f64| Quat::from_scaled_axis(axis * time * PI / 2.0);
            let curve = curves_of((0..9).map(|key| (f64::from(key), turn(key.into()))), &Quat::identity());
            for pair in curve.windows(2) {
                let angles = ((pair[0].1 + pair[1].1) / 2.0).map(f64::to_radians);
                let off = Quat::from_euler_angles(angles.x, angles.y, angles.z)
                    .angle_to(&turn((pair[0].0 + pair[1].0) / 2.0));
                assert!(off.to_degrees() < 1.0, "{axis:?} {pair:?}");
            }
        }
    }
}
