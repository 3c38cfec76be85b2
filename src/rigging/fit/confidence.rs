//! How likely a fit is to be usable. `docs/figures.md` has how well it predicts that.

use super::draft::Fitted;
use super::limbs::Landmarks;
use super::network::{CHEST, HEAD, HIPS, Kind, Region, arm, leg};
use super::shape::{Surface, cheapest, mean, steps};
use crate::anatomy::body::Side;
use crate::math::{Segment, Vec3, ramp};

/// A humanoid gets a warning when the network expects its main landmarks to be off by this many units. That is just
/// more than it expects of any good fit among the held-out characters of `training/`.
const HUMANOID_DOUBT: f64 = 0.031;
/// Likewise for creatures, whose artists agree less on where a joint belongs.
const CREATURE_DOUBT: f64 = 0.06;
/// Likewise for snakes, whose landmarks only tell which end is the head.
const SNAKE_DOUBT: f64 = 0.13;
/// How steeply the odds of a good fit fall with the doubt, as a power.
const STEEPNESS: i32 = 5;
/// A bone explains the surface up to this many units beyond twice its flesh's depth.
const REACH: f64 = 0.08;

/// `standing` is the chance that up and forward are right.
pub fn confidence(fitted: &Fitted, found: &Landmarks, surface: &Surface, standing: f64) -> f64 {
    let kind = found.figure.kind;
    let limbs = Side::BOTH.into_iter().flat_map(|side| {
        let arms = arm(side).into_iter().take(if matches!(kind, Kind::Humanoid | Kind::Quadruped) { 3 } else { 0 });
        arms.chain(leg(side).into_iter().take(if kind.has_legs() { 3 } else { 0 }))
    });
    let trunk: &[usize] = if matches!(kind, Kind::Humanoid | Kind::Snake) { &[HEAD] } else { &[HIPS, CHEST, HEAD] };
    let main: Vec<usize> = limbs.chain(trunk.iter().copied()).collect();
    let doubt = mean(main.iter().map(|&landmark| found.doubts[landmark]));
    let limit = match kind {
        Kind::Humanoid => HUMANOID_DOUBT,
        Kind::Snake => SNAKE_DOUBT,
        _ => CREATURE_DOUBT,
    };
    let placed = 1.0 / (1.0 + (doubt / limit).powi(STEEPNESS));
    // The more of its main joints the user has pinned, the less it matters what the network took the body for.
    let pinned = mean(main.iter().map(|&landmark| f64::from(found.doubts[landmark] == 0.0)));
    let recognised = (found.figure.chance * standing).powf(0.7 * (1.0 - pinned));
    let (inside, explained) = (inside_share(fitted, found), explained_share(fitted, found, surface));
    placed * recognised * ramp(inside, 0.55, 0.85) * ramp(explained, 0.55, 0.85)
}

/// How much of the bones' length lies in the mesh.
fn inside_share(fitted: &Fitted, found: &Landmarks) -> f64 {
    let (mut inside, mut whole) = (0.0, 0.0);
    for joint in &fitted.joints {
        let bone = Segment::new(found.view.seen(&joint.position), found.view.seen(&joint.end));
        inside +=
            bone.length() * mean(steps(0.0, 0.8, 4).map(|share| f64::from(found.view.depth(&bone.at(share)) > 0.0)));
        whole += bone.length();
    }
    inside / f64::max(whole, f64::MIN_POSITIVE)
}

/// How much of the body's surface is near a bone. Props and wings reach far from theirs, and do not count.
fn explained_share(fitted: &Fitted, found: &Landmarks, surface: &Surface) -> f64 {
    let (view, figure) = (found.view, found.figure);
    let bones: Vec<Segment> = fitted.joints.iter().map(|joint| Segment::new(joint.position, joint.end)).collect();
    let counts = |point: &Vec3| !matches!(figure.regions_at(point).likeliest(), Region::Prop | Region::Wing);
    let is_explained = |point: Vec3| {
        let excess = |bone: &Segment| {
            let nearest = bone.closest_to(&point);
            (nearest - point).norm() - 2.0 * view.depth(&view.seen(&nearest)) * view.solid.to_world.scaling()
        };
        cheapest(bones.iter().map(excess), |&excess| excess).is_some_and(|excess| excess < REACH * figure.unit)
    };
    mean(surface.samples.iter().step_by(40).map(|sample| sample.point).filter(counts).map(is_explained).map(f64::from))
}
