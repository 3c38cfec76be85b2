//! Inverse kinematics on points. The results are turns in the world, to be applied on top of the joints' rotations.

use crate::math::{Quat, Vec3, angle_about, direction, swing};

/// FABRIK gives up after this many passes.
const MOST_PASSES: usize = 200;
/// A chain is done once its end is within this share of its length of the goal.
const CLOSE: f64 = 1e-6;

/// Bends a limb of two bones about `hinge`, a unit vector, and swings it so that its end is at the goal or as near as
/// it gets. The lower bone turns away from the upper's line counter-clockwise. Gives the turns of the two bones.
pub fn two_bone([root, middle, end]: [Vec3; 3], goal: &Vec3, hinge: &Vec3) -> [Quat; 2] {
    let (upper, lower) = (middle - root, end - middle);
    let [upper_across, lower_across] = [upper, lower].map(|bone| bone.cross(hinge).norm());
    // The law of cosines, in the plane of the hinge.
    let span = (goal - root).norm_squared() - (end - root).dot(hinge).powi(2);
    let cosine = (span - upper_across.powi(2) - lower_across.powi(2)) / (2.0 * upper_across * lower_across);
    let angle =
        if cosine.is_finite() { cosine.clamp(-1.0, 1.0).acos() - angle_about(hinge, &upper, &lower) } else { 0.0 };
    let bend = Quat::from_scaled_axis(hinge * angle);
    let whole = swing(&(upper + bend * lower), &(goal - root));
    [whole, whole * bend]
}

/// Brings the last point of a chain to the goal by FABRIK (Aristidou and Lasenby 2011), and gives the turn of each
/// bone. A straight chain that must shorten bows toward `bow`.
pub fn chain(points: &[Vec3], goal: &Vec3, bow: &Vec3) -> Vec<Quat> {
    let lengths: Vec<f64> = points.windows(2).map(|ends| (ends[1] - ends[0]).norm()).collect();
    let (total, last) = (lengths.iter().sum::<f64>(), lengths.len());
    let toward = |from: Vec3, to: Vec3, length: f64| from + direction(to - from) * length;
    // Turning the whole chain first keeps its shape, and spreads the rest of the bend evenly.
    let whole = swing(&(points[last] - points[0]), &(goal - points[0]));
    let (distance, way) = ((goal - points[0]).norm(), direction(goal - points[0]));
    let slack = ((points[last] - points[0]).norm() - distance).max(0.0);
    // An arch's height goes with the root of its slack. From a lower start, a nearly straight chain converges slowly.
    let rise = direction(bow - way * bow.dot(&way)) * slack.max((slack * distance).sqrt());
    let bowed = |(place, point): (usize, &Vec3)| {
        let arch = (std::f64::consts::PI * place as f64 / last as f64).sin();
        points[0] + whole * (point - points[0]) + rise * arch
    };
    let mut moved: Vec<Vec3> = points.iter().enumerate().map(bowed).collect();
    if distance >= total {
        (0..last).for_each(|bone| moved[bone + 1] = toward(moved[bone], *goal, lengths[bone]));
    } else {
        for _ in 0..MOST_PASSES {
            moved[last] = *goal;
            (1..last).rev().for_each(|bone| moved[bone] = toward(moved[bone + 1], moved[bone], lengths[bone]));
            (0..last).for_each(|bone| moved[bone + 1] = toward(moved[bone], moved[bone + 1], lengths[bone]));
            if (moved[last] - goal).norm() < CLOSE * total {
                break;
            }
        }
    }
    // Each bone starts from its parent's turn, so that none rolls against its neighbour.
    let turn = |before: &mut Quat, bone: usize| {
        *before = swing(&(*before * (points[bone + 1] - points[bone])), &(moved[bone + 1] - moved[bone])) * *before;
        Some(*before)
    };
    (0..last).scan(Quat::identity(), turn).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn end(points: &[Vec3], turns: &[Quat]) -> Vec3 {
        points.windows(2).zip(turns).fold(points[0], |at, (ends, turn)| at + turn * (ends[1] - ends[0]))
    }

    #[test]
    fn goals_in_reach_are_met_and_others_straighten_the_limb() {
        let mut random = fastrand::Rng::with_seed(5);
        let limb = [Vec3::zeros(), Vec3::y() * -0.6, Vec3::y() * -1.0];
        let tail: Vec<Vec3> = (0..6).map(|place| Vec3::y() * -0.2 * f64::from(place)).collect();
        for _ in 0..200 {
            let way = direction(Vec3::from_fn(|_, _| random.f64() - 0.5));
            let distance = 0.25 + 1.25 * random.f64();
            let (goal, nearest) = (way * distance, way * distance.min(1.0));
            assert!((end(&limb, &two_bone(limb, &goal, &Vec3::x())) - nearest).norm() < 1e-9);
            assert!((end(&tail, &chain(&tail, &goal, &Vec3::z())) - nearest).norm() < 1e-3, "{goal:?}");
        }
    }

    #[test]
    fn a_straight_knee_bends_forward_about_its_hinge() {
        let leg = [Vec3::zeros(), -Vec3::y(), Vec3::y() * -2.0];
        let [upper, _] = two_bone(leg, &(Vec3::y() * -1.2), &Vec3::x());
        assert!((upper * leg[1] - Vec3::new(0.0, -0.6, 0.8)).norm() < 1e-9);
    }
}
