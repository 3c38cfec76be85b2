//! A clip that shows each joint's weights by moving it.

use nalgebra::UnitQuaternion;

use super::trials::Trials;
use crate::math::{Vec3, linear_part};
use crate::model::{CharacterView, Clip, Track};

const SWING: f64 = 45.0f64.to_radians();

/// For each joint in turn, a second's swing both ways about each of two axes across its bone.
pub fn range_of_motion(character: &CharacterView, joints: &[usize]) -> Clip {
    let trials = Trials::new(&character.skeleton, character.positions(), &character.weights);
    let track = |(turn, &index): (usize, &usize)| {
        let joint = &character.skeleton.joints[index];
        let along = (linear_part(&joint.bind).transpose() * trials.bones[index]).iamax();
        let both_ways = |step: usize| [0.0, 1.0, 0.0, -1.0].map(|sign| Vec3::ith((along + step) % 3, sign * SWING));
        let swings = [1, 2].into_iter().flat_map(both_ways).chain([Vec3::zeros()]);
        let key = |(swing, key): (Vec3, u8)| {
            (2.0 * turn as f64 + 0.25 * f64::from(key), joint.rest.rotation * UnitQuaternion::from_scaled_axis(swing))
        };
        Track::of_rotations(joint.node, swings.zip(0..).map(key))
    };
    Clip { name: "range of motion".to_owned(), tracks: joints.iter().enumerate().map(track).collect() }
}
