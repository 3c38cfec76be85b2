//! Gaits as data, and the path of a foot through one stride. `docs/animate.md` has the sources.

use std::f64::consts::PI;

use super::actor::Actor;
use super::curves::{ease, keyed};
use super::leg::{Leg, Step};

/// A foot is lifted by at least this share of the body's longest side, or a short leg would seem to shuffle.
const LEAST_LIFT: f64 = 0.028;
/// A foot is lifted by at most this share of its hip's height.
const MOST_LIFT: f64 = 0.45;

/// Lengths are shares of the hips' height, and angles are in radians.
#[derive(Clone, Copy)]
pub struct Gait {
    /// The speed squared, over gravity times the hips' height.
    pub froude: f64,
    /// The share of a stride for which a foot is on the ground.
    pub duty: f64,
    /// When the feet land: hind left, hind right, front left, front right.
    pub landings: [f64; 4],
    /// The farthest that the body moves over a planted foot.
    pub longest_stance: f64,
    /// The share of that way for which the foot is ahead of its hip.
    pub lead: f64,
    pub lift: f64,
    /// The foot's pitch as it lands, as it leaves the ground, and early in its swing.
    pub foot_pitch: [f64; 3],
    /// The share of the stance after which the heel rises.
    pub heel_off: f64,
    /// Half the body's rise and fall. Positive if it vaults over a stiff leg, negative if it bounces on a springy one.
    pub bounce: f64,
    pub crouch: f64,
}

pub const WALK: Gait = Gait {
    froude: 0.19,
    duty: 0.61,
    landings: [0.0, 0.5, 0.0, 0.0],
    longest_stance: 0.86,
    lead: 0.41,
    lift: 0.05,
    foot_pitch: [-0.3, 0.95, 0.9],
    heel_off: 0.5,
    bounce: 0.023,
    crouch: 0.0,
};
pub const RUN: Gait = Gait {
    froude: 1.3,
    duty: 0.33,
    longest_stance: 0.85,
    lead: 0.33,
    lift: 0.3,
    foot_pitch: [-0.1, 0.85, 1.4],
    heel_off: 0.35,
    bounce: -0.04,
    ..WALK
};
pub const CROUCH_WALK: Gait = Gait {
    froude: 0.07,
    duty: 0.66,
    longest_stance: 0.7,
    lead: 0.55,
    foot_pitch: [-0.15, 0.7, 0.6],
    bounce: 0.01,
    crouch: 0.24,
    ..WALK
};
pub const TURN: Gait = Gait { lead: 0.5, foot_pitch: [0.0, 0.25, 0.25], bounce: 0.004, crouch: 0.01, ..WALK };
/// In lateral sequence: each forefoot lands a quarter of a stride after the hind foot on its side.
pub const FOUR_LEGGED_WALK: Gait = Gait {
    froude: 0.17,
    duty: 0.64,
    landings: [0.0, 0.5, 0.24, 0.74],
    longest_stance: 0.72,
    lead: 0.47,
    lift: 0.1,
    foot_pitch: [-0.1, 0.55, 1.0],
    heel_off: 0.65,
    bounce: 0.008,
    crouch: 0.0,
};
pub const TROT: Gait = Gait {
    froude: 0.9,
    duty: 0.42,
    landings: [0.0, 0.5, 0.5, 0.0],
    lift: 0.18,
    foot_pitch: [-0.1, 0.65, 1.3],
    bounce: -0.02,
    ..FOUR_LEGGED_WALK
};
/// A transverse gallop, in which the right feet lead.
pub const GALLOP: Gait = Gait {
    froude: 3.2,
    duty: 0.27,
    landings: [0.0, 0.12, 0.38, 0.52],
    longest_stance: 0.8,
    lift: 0.27,
    foot_pitch: [-0.1, 0.8, 1.6],
    heel_off: 0.5,
    bounce: -0.04,
    ..FOUR_LEGGED_WALK
};
/// Neighbouring legs alternate, which gives an insect's tripods and a spider's tetrapods.
pub const MANY_LEGGED_WALK: Gait = Gait {
    froude: 0.16,
    duty: 0.6,
    longest_stance: 0.55,
    lead: 0.5,
    lift: 0.18,
    foot_pitch: [0.0; 3],
    ..FOUR_LEGGED_WALK
};

impl Gait {
    /// The length of a stride and its seconds, at `pace` times the gait's own speed.
    pub fn stride(&self, actor: &Actor, pace: f64) -> (f64, f64) {
        let froude = self.froude * pace * pace;
        // Alexander's rule for animals of any size.
        let usual = 2.3 * froude.powf(0.3);
        let shortest = actor.legs.iter().map(|leg| leg.height).fold(actor.size, f64::min) / actor.size;
        let longest = self.longest_stance * shortest / self.duty;
        let length = (usual.min(longest * pace.max(1.0).powf(0.2)) * actor.style.stride).min(1.25 * longest);
        (length * actor.size, length / froude.sqrt() * actor.beat())
    }

    /// The phase at which a leg lands, given its place among the actor's.
    pub fn landing(&self, actor: &Actor, place: usize) -> f64 {
        /// Among many legs, each pair steps this share of a stride after the alternation would have it.
        const RIPPLE: f64 = 0.05;
        let leg = &actor.legs[place];
        if actor.legs.len() <= 4 {
            return self.landings[2 * usize::from(leg.is_front) + usize::from(leg.side < 0.0)];
        }
        let behind = actor.legs.iter().filter(|other| other.side == leg.side && other.home.z < leg.home.z).count();
        behind as f64 * (0.5 + RIPPLE) + 0.5 * f64::from(leg.side < 0.0)
    }

    /// What a foot does `phase` after it lands, while the body moves by `stride` and turns by `turn` in a cycle.
    pub fn step(&self, actor: &Actor, leg: &Leg, phase: f64, stride: f64, turn: f64) -> Step {
        let phase = phase.rem_euclid(1.0);
        let (stance, flight) = ((phase / self.duty).min(1.0), ((phase - self.duty) / (1.0 - self.duty)).max(0.0));
        // Over the ground, the foot starts and stops at rest, so that it neither skids nor stamps.
        let progress = self.lead * self.duty - phase + ease(flight, 0.0, 1.0);
        // It is highest early, as the knee folds.
        let arc = (PI * 1.6 * flight / (1.0 + 0.6 * flight)).sin().max(0.0).powf(1.3);
        let lift = (self.lift * leg.height).max(LEAST_LIFT * actor.extent) * actor.style.step_height;
        let [landing, leaving, trailing] = self.foot_pitch.map(|angle| if leg.sprawls { 0.0 } else { angle });
        let pitch = if flight > 0.0 {
            keyed(&[(-0.15, 2.0 * leaving - trailing), (0.15, trailing), (0.9, landing)], flight)
        } else {
            landing * ease(stance, 0.18, 0.0)
                + leaving * ((stance - self.heel_off) / (1.0 - self.heel_off)).max(0.0).powi(2)
        };
        let lift = lift.min(MOST_LIFT * leg.height) * arc;
        Step { ahead: progress * stride, lift, pitch, yaw: progress * turn, swing: arc }
    }
}
