//! The spine, the head and the tail, which every motion moves.

use super::actor::Actor;
use super::curves::{pitch, wave, yaw};
use super::posture::Posture;
use crate::math::{Quat, slerp};

/// The tip of a tail lags its base by this share of a swing.
const TAIL_LAG: f64 = 0.4;

/// Turns the hips, the chest and the head so in the world. The joints between them share the differences.
pub fn carry(actor: &Actor, posture: &mut Posture, [hips, chest, head]: [Quat; 3]) {
    let body = &actor.figure.body;
    body.hips.into_iter().for_each(|joint| posture.hold(joint, hips));
    let neck: Vec<usize> = body.neck.iter().copied().chain(body.head).collect();
    for (chain, from, to) in [(&body.spine, hips, chest), (&neck, chest, head)] {
        for (place, &joint) in chain.iter().enumerate() {
            posture.hold(joint, slerp(&from, &to, (place + 1) as f64 / chain.len() as f64));
        }
    }
}

/// Sends waves down the tail. Each of `sideways` and `upward` is an angle at the tip and a phase.
pub fn swing_tail(actor: &Actor, posture: &mut Posture, sideways: (f64, f64), upward: (f64, f64)) {
    let tail = &actor.figure.body.tail;
    let share = actor.style.tail_swing / tail.len() as f64;
    for (place, &joint) in tail.iter().enumerate() {
        let lagging =
            |(angle, phase): (f64, f64)| share * angle * wave(phase - TAIL_LAG * place as f64 / tail.len() as f64);
        posture.bend(joint, yaw(lagging(sideways)) * pitch(lagging(upward)));
    }
}

/// Lifts a hanging tail by a share of the way to level, as speed does.
pub fn stream_tail(actor: &Actor, posture: &mut Posture, share: f64) {
    if let [base, next, .., tip] = actor.figure.body.tail[..] {
        let way = actor.at(tip) - actor.at(base);
        let droop = (-way.y).atan2(way.z.abs()).max(0.0);
        [base, next].into_iter().for_each(|joint| posture.bend(joint, pitch(share * droop / 2.0)));
    }
}
