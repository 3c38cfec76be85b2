//! Follows the twists that drivers read through a clip, so that they go on past half a turn and do not jump back.

use std::f64::consts::FRAC_PI_2;

use super::driving::{hinge_rotation, twist_and_swing, wound_toward};
use super::sampling::sample_clip;
use crate::model::{Clip, Drivers, Scene, SubJoint};

/// Past this swing, in radians, a twist says little: it spins a whole turn as the swing passes half of one. Counting
/// that turn would leave the limb wrung for the rest of the clip.
const MOST_SWING: f64 = 2.4;
/// A twist within this many radians of zero at the start is taken as it is, with no whole turn in it.
const NEAR_REST: f64 = FRAC_PI_2;

pub struct Winding {
    times: Vec<f64>,
    /// For each sub-joint, each of its follows and each time.
    twists: Vec<Vec<Vec<f64>>>,
}

impl Winding {
    /// `keys` are the clip's times, in order. A key may be half a turn from the last, so the middles count too.
    pub fn of(drivers: &Drivers, scene: &Scene, clip: &Clip, keys: &[f64]) -> Self {
        let middles = keys.windows(2).flat_map(|pair| [(pair[0] + pair[1]) / 2.0, pair[1]]);
        let times: Vec<f64> = keys.first().copied().into_iter().chain(middles).collect();
        let empty = |sub_joint: &SubJoint| vec![Vec::new(); sub_joint.follows.len()];
        let mut turns: Vec<Vec<Vec<(f64, f64)>>> = drivers.sub_joints.iter().map(empty).collect();
        for &time in times.iter().filter(|_| !drivers.sub_joints.is_empty()) {
            let worlds = sample_clip(clip, scene, time).worlds(scene);
            for (sub_joint, turns) in drivers.sub_joints.iter().zip(&mut turns) {
                for (follow, turns) in sub_joint.follows.iter().zip(turns) {
                    let (twist, swing) = twist_and_swing(&hinge_rotation(&follow.hinge, &worlds), &sub_joint.axis);
                    turns.push((twist, swing.norm()));
                }
            }
        }
        let twists = turns.iter().map(|follows| follows.iter().map(|turns| unwound(turns)).collect()).collect();
        Self { times, twists }
    }

    /// Roughly the twist of each follow of each sub-joint.
    pub fn at(&self, time: f64) -> Vec<Vec<f64>> {
        let last = self.times.partition_point(|&own| own <= time).saturating_sub(1);
        let at_last = |twists: &Vec<f64>| twists.get(last).copied().unwrap_or(0.0);
        self.twists.iter().map(|follows| follows.iter().map(at_last).collect()).collect()
    }
}

/// From twists between -π and π, each with the size of its swing, to twists without jumps.
fn unwound(turns: &[(f64, f64)]) -> Vec<f64> {
    let mut twists: Vec<f64> = Vec::with_capacity(turns.len());
    for run in turns.chunk_by(|a, b| a.1.max(b.1) < MOST_SWING) {
        let (start, mut last) = (twists.len(), run[0].0);
        for turn in run {
            last = wound_toward(turn.0, last);
            twists.push(last);
        }
        // A run that starts far from rest may start past half a turn, so it is centred on zero instead.
        let own = &mut twists[start..];
        let (least, most) =
            own.iter().fold((own[0], own[0]), |(least, most), &twist| (least.min(twist), most.max(twist)));
        let anchor = if own[0].abs() < NEAR_REST { own[0] } else { (least + most) / 2.0 };
        own.iter_mut().for_each(|twist| *twist += wound_toward(anchor, 0.0) - anchor);
    }
    twists
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_degrees(turns: &[(f64, f64)]) -> Vec<f64> {
        let turns: Vec<_> = turns.iter().map(|turn| (turn.0.to_radians(), turn.1.to_radians())).collect();
        unwound(&turns).iter().map(|twist| twist.to_degrees().round()).collect()
    }

    #[test]
    fn a_twist_goes_on_past_half_a_turn_and_comes_back_to_zero() {
        assert_eq!(in_degrees(&[(0.0, 0.0), (100.0, 0.0), (-160.0, 0.0)]), [0.0, 100.0, 200.0]);
        assert_eq!(in_degrees(&[(-160.0, 0.0), (100.0, 0.0), (0.0, 0.0)]), [200.0, 100.0, 0.0]);
    }

    #[test]
    fn an_arm_that_circles_overhead_is_not_left_wrung() {
        let turns = [(0.0, 90.0), (100.0, 170.0), (-100.0, 170.0), (0.0, 90.0)];
        assert_eq!(in_degrees(&turns)[3], 0.0);
    }
}
