//! The curves and turns that motions are written in. Angles are in radians.

use std::f64::consts::TAU;

use crate::math::{Quat, Vec3, ramp};

/// A cosine of period 1, which peaks at 0.
pub fn wave(phase: f64) -> f64 {
    (TAU * phase).cos()
}

/// A ramp with level ends.
pub fn ease(value: f64, from: f64, to: f64) -> f64 {
    let share = ramp(value, from, to);
    share * share * (3.0 - 2.0 * share)
}

/// Eases from key to key. Each is a time and a value, in order of time.
pub fn keyed(keys: &[(f64, f64)], time: f64) -> f64 {
    keys[0].1 + keys.windows(2).map(|ends| (ends[1].1 - ends[0].1) * ease(time, ends[0].0, ends[1].0)).sum::<f64>()
}

/// Leans a trunk forward, dips a nose or a toe, and swings a hanging limb back.
pub fn pitch(angle: f64) -> Quat {
    Quat::from_scaled_axis(Vec3::x() * angle)
}

/// Turns to the left.
pub fn yaw(angle: f64) -> Quat {
    Quat::from_scaled_axis(Vec3::y() * angle)
}

/// Raises the left side.
pub fn roll(angle: f64) -> Quat {
    Quat::from_scaled_axis(Vec3::z() * angle)
}

/// A smooth curve of period 1 through evenly spaced values, the first of which is at 0.
pub fn cyclic(values: &[f64], phase: f64) -> f64 {
    let place = phase.rem_euclid(1.0) * values.len() as f64;
    let [a, b, c, d] = [0, 1, 2, 3].map(|step| values[(place as usize + values.len() + step - 1) % values.len()]);
    // A Catmull-Rom spline.
    let t = place.fract();
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
