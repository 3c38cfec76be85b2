//! Gaits as data, and the path of a foot through one stride. `docs/animate.md` has the sources.

use std::f64::consts::PI;

use super::actor::Actor;
use super::curves::{ease, keyed};
use super::leg::{Leg, Step};
use crate::anatomy::body::LimbKind;
use crate::math::ramp;

/// A foot is lifted by at most this share of its hip's height.
const MOST_LIFT: f64 = 0.45;

/// A foot stands this share of the way from where it was modelled to below its hip, so that it steps to both sides of that.
const CENTRED: f64 = 0.7;
/// A walk is not slowed to less than this share of the body's longest side a second.
const SLOWEST: f64 = 0.175;

/// A person's joint angles through a stride from the foot's landing, in degrees, at even steps. Positive angles swing
/// the thigh forward, bend the knee and lift the toes.
pub struct Curves {
    pub hip: &'static [f64],
    pub knee: &'static [f64],
    pub ankle: &'static [f64],
}

/// The means at a natural cadence, from Winter (1987).
const WALKING: Curves = Curves {
    hip: &[
        19.0, 18.0, 17.0, 15.0, 12.0, 8.0, 5.0, 1.0, -2.0, -4.0, -6.0, -8.0, -10.0, -11.0, -10.0, -7.0, -1.0, 6.0,
        12.0, 17.0, 19.0, 21.0, 22.0, 21.0, 20.0,
    ],
    knee: &[
        4.0, 11.0, 17.0, 21.0, 21.0, 19.0, 16.0, 12.0, 10.0, 8.0, 8.0, 9.0, 12.0, 17.0, 26.0, 39.0, 52.0, 62.0, 65.0,
        62.0, 53.0, 41.0, 25.0, 10.0, 1.0,
    ],
    ankle: &[
        0.0, -4.0, -4.0, 0.0, 3.0, 5.0, 6.0, 7.0, 8.0, 8.0, 9.0, 10.0, 9.0, 5.0, -3.0, -13.0, -20.0, -18.0, -12.0,
        -6.0, -2.0, 0.0, 0.0, 0.0, 1.0,
    ],
};
/// One runner's, from Hamner, Seth and Delp (2010).
const RUNNING: Curves = Curves {
    hip: &[29.0, 33.0, 18.0, -12.0, -31.0, -22.0, -3.0, 23.0, 40.0, 38.0],
    knee: &[20.0, 46.0, 52.0, 27.0, 15.0, 47.0, 85.0, 103.0, 86.0, 44.0],
    ankle: &[6.0, 16.0, 26.0, 13.0, -21.0, -22.0, -15.0, -1.0, 9.0, 9.0],
};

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
    /// How far hips and shoulders each follow their own legs, from 0 to 1.
    pub vault: f64,
    /// How far a swinging foot is flung back as it leaves, and forward before it lands.
    pub fling: f64,
    /// What a person's legs follow.
    pub curves: Option<&'static Curves>,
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
    vault: 0.0,
    fling: 0.0,
    curves: Some(&WALKING),
};
pub const RUN: Gait = Gait {
    froude: 1.3,
    duty: 0.36,
    longest_stance: 0.93,
    lead: 0.33,
    lift: 0.3,
    foot_pitch: [-0.1, 0.95, 1.4],
    heel_off: 0.35,
    bounce: -0.04,
    curves: Some(&RUNNING),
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
    curves: None,
    ..WALK
};
pub const TURN: Gait =
    Gait { lead: 0.5, foot_pitch: [0.0, 0.25, 0.25], bounce: 0.004, crouch: 0.01, curves: None, ..WALK };
/// A bird or a dinosaur walks on its toes, and picks its feet up.
pub const STRUT: Gait = Gait {
    longest_stance: 1.0,
    lead: 0.48,
    lift: 0.17,
    foot_pitch: [-0.1, 0.6, 0.9],
    heel_off: 0.6,
    curves: None,
    ..WALK
};
pub const SCURRY: Gait = Gait { lead: 0.45, foot_pitch: [-0.1, 0.7, 1.2], fling: 0.1, curves: None, ..RUN };
/// In lateral sequence: each forefoot lands a quarter of a stride after the hind foot on its side.
pub const FOUR_LEGGED_WALK: Gait = Gait {
    froude: 0.17,
    duty: 0.64,
    landings: [0.0, 0.5, 0.24, 0.74],
    longest_stance: 0.76,
    lead: 0.41,
    lift: 0.09,
    foot_pitch: [-0.1, 0.55, 1.0],
    heel_off: 0.65,
    bounce: 0.002,
    crouch: 0.0,
    vault: 1.0,
    fling: 0.0,
    curves: None,
};
pub const TROT: Gait = Gait {
    froude: 0.9,
    duty: 0.42,
    landings: [0.0, 0.5, 0.5, 0.0],
    lift: 0.18,
    foot_pitch: [-0.1, 0.65, 1.3],
    bounce: -0.02,
    vault: 0.3,
    fling: 0.06,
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
    bounce: -0.05,
    vault: 0.7,
    fling: 0.24,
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
    bounce: 0.008,
    ..FOUR_LEGGED_WALK
};

/// In heights of the hips, by Alexander's rule for animals of any size. A bulky creature takes longer, slower strides.
fn usual_stride(actor: &Actor, froude: f64) -> f64 {
    /// A body is bulky if its longest side is more than this many times its hips' height.
    const BULKY: f64 = 3.5;
    let bulk = if actor.is_human() { 1.0 } else { (actor.extent / actor.size / BULKY).clamp(1.0, 3.0) };
    2.3 * froude.powf(0.3) * bulk.sqrt()
}

impl Gait {
    /// The length of a stride and its seconds, at `pace` times the gait's own speed.
    pub fn stride(&self, actor: &Actor, pace: f64) -> (f64, f64) {
        let froude = self.froude * pace * pace;
        let usual = usual_stride(actor, froude);
        let shortest = actor.legs.iter().map(Leg::sweep).fold(f64::INFINITY, f64::min) / actor.size;
        let longest = self.longest_stance * if actor.is_human() { shortest.min(1.0) } else { shortest } / self.duty;
        let length = (usual.min(longest * pace.max(1.0).powf(0.2)) * actor.style.stride).min(1.25 * longest);
        (length * actor.size, length / froude.sqrt() * actor.beat() * self.slowing(actor, longest))
    }

    /// A creature whose legs are too short for its stride slows down and does not patter.
    fn slowing(&self, actor: &Actor, longest: f64) -> f64 {
        if actor.is_human() {
            return 1.0;
        }
        let wanted = (usual_stride(actor, self.froude) / longest).clamp(1.0, 2.5).powf(0.6);
        let walking = FOUR_LEGGED_WALK.froude.sqrt() * actor.size / actor.beat();
        // Wings make a body long, and give it another way to get somewhere.
        let has_wings = actor.limbs(LimbKind::Wing).next().is_some();
        wanted.min(walking / (SLOWEST * actor.extent) * if has_wings { 1.5 } else { 1.0 }).max(1.0)
    }

    /// The phase at which a leg lands, given its place among the actor's.
    pub fn landing(&self, actor: &Actor, place: usize) -> f64 {
        /// Among many legs, each pair steps this share of a stride after the alternation would have it.
        const RIPPLE: f64 = 0.05;
        let leg = &actor.legs[place];
        if actor.legs.len() <= 4 {
            // On long legs under a short trunk, a forefoot must be gone before the hind foot of its side gets there.
            let is_lateral = leg.is_front && (0.1..0.3).contains(&self.landings[2]);
            let early = if is_lateral { 0.11 * ramp(actor.size / actor.wheelbase(), 1.3, 1.9) } else { 0.0 };
            return self.landings[2 * usize::from(leg.is_front) + usize::from(leg.side < 0.0)] - early;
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
        let lift = (self.lift * leg.height).max(actor.least_lift()) * actor.style.step_height;
        let [landing, leaving, trailing] = self.foot_pitch.map(|angle| if leg.sprawls { 0.0 } else { angle });
        let pitch = if flight > 0.0 {
            keyed(&[(-0.15, 2.0 * leaving - trailing), (0.15, trailing), (0.9, landing)], flight)
        } else {
            landing * ease(stance, 0.18, 0.0)
                + leaving * ((stance - self.heel_off) / (1.0 - self.heel_off)).max(0.0).powi(2)
        };
        let lift = lift.min(MOST_LIFT * leg.height) * arc;
        let flung = -self.fling * leg.height * (2.0 * PI * flight).sin() * (PI * flight).sin().max(0.0).sqrt();
        let centred = if actor.is_human() || leg.sprawls || actor.legs.len() > 4 { 0.0 } else { CENTRED * leg.trail };
        Step { ahead: progress * stride + flung + centred, lift, pitch, yaw: progress * turn, swing: arc }
    }
}
