//! How high a body rides on its legs.

use super::actor::Actor;
use super::curves::pitch;
use super::posture::Posture;

/// A creature sinks by at most this share of its size so that its feet reach.
const DEEPEST: f64 = 0.25;
/// Hips and shoulders sink toward a landing foot along a parabola: by this many sizes for each cycle squared.
const SINKING: f64 = 9.0;
/// A trunk tilts by at most this many radians (9°) so that both ends ride high.
const MOST_TILT: f64 = 0.16;

/// How a motion uses the height that the legs allow.
#[derive(Clone, Copy, Default)]
pub struct Ride {
    /// How far the hips are below it.
    pub crouch: f64,
    /// From 0, where hips and shoulders each keep to the lowest that their legs ever ask for, to 1, where they vault
    /// over each stiff leg.
    pub vault: f64,
}

/// Brings each posture of a cycle to its height.
pub fn settle(actor: &Actor, postures: &mut [Posture], Ride { crouch, vault }: Ride) {
    if actor.is_human() {
        let rise = level_rise(actor, postures, crouch);
        return postures.iter_mut().for_each(|posture| posture.shift.y += rise);
    }
    // A creature rides no higher than it stands, and keeps its belly off the floor.
    let gap = actor.legs.iter().map(|leg| leg.limb.sole.lowest(&actor.neutral)).fold(f64::INFINITY, f64::min);
    let body = &actor.figure.body;
    let trunk = body.hips.iter().chain(&body.spine).flat_map(|&joint| actor.surface(joint));
    let belly = trunk.map(|point| point.y - gap).fold(f64::INFINITY, f64::min);
    let deepest = (0.5 * belly).clamp(0.0, DEEPEST * actor.size);
    let crouch = (crouch + actor.style.crouch * actor.size).min(deepest);
    let slacks: Vec<Vec<f64>> = postures.iter().map(Posture::slacks).collect();
    let has_two_ends = actor.legs.len() == 4 && actor.wheelbase() > 0.2 * actor.size;
    let [hind, front] = [false, true].map(|is_front| {
        let least = |slacks: &Vec<f64>| {
            let own = actor.legs.iter().zip(slacks).filter(|(leg, _)| !has_two_ends || leg.is_front == is_front);
            own.map(|(_, slack)| *slack).fold(f64::INFINITY, f64::min)
        };
        let limits: Vec<f64> = slacks.iter().map(|slacks| least(slacks).clamp(-deepest - gap, -gap)).collect();
        below(&limits, SINKING * actor.size, if has_two_ends { vault } else { 0.0 })
    });
    for (posture, (hind, front)) in postures.iter_mut().zip(hind.into_iter().zip(front)) {
        let most = MOST_TILT * actor.wheelbase();
        let tilt = (front - hind).clamp(-most, most);
        if tilt != 0.0 {
            posture.tilt(pitch(-tilt / actor.wheelbase()));
        }
        posture.shift.y += hind.min(front - tilt) - crouch;
    }
}

/// One height for a person's whole cycle, so that the body's own rise and fall stays smooth.
pub fn level_rise(actor: &Actor, postures: &[Posture], crouch: f64) -> f64 {
    postures.iter().flat_map(Posture::slacks).fold(actor.size, f64::min) - crouch - actor.style.crouch * actor.size
}

/// A cycle that goes a `share` of the way from the lowest of the limits toward them, and bends no more than `steepness`.
fn below(limits: &[f64], steepness: f64, share: f64) -> Vec<f64> {
    let (count, lowest) = (limits.len(), limits.iter().copied().fold(f64::INFINITY, f64::min));
    let highest = |place: usize| {
        let apart = |other: usize| place.abs_diff(other).min(count - place.abs_diff(other)) as f64 / count as f64;
        (0..count).map(|other| limits[other] + steepness * apart(other).powi(2)).fold(f64::INFINITY, f64::min)
    };
    let heights: Vec<f64> = (0..count).map(|place| lowest + share * (highest(place) - lowest)).collect();
    // The dip at a landing is rounded off.
    let rounded = |at: usize| (heights[(at + count - 1) % count] + 2.0 * heights[at] + heights[(at + 1) % count]) / 4.0;
    (0..count).map(rounded).collect()
}
