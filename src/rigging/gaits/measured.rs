//! Has a person's legs follow measured joint curves. `docs/animate.md` has the sources.
//!
//! A planted foot must keep its place, so there the curves only say how far the heel rises. A swinging leg takes all
//! three, shifted so that they meet its stance at both ends.

use super::actor::Actor;
use super::curves::{cyclic, ease};
use super::footfalls::{Curves, Gait};
use super::leg::{Leg, Step};
use super::posture::Posture;
use super::riding::level_rise;
use super::score::Score;
use crate::math::{Vec3, ramp};

/// The body's height is found from this many postures.
const SAMPLES: usize = 60;
/// The heel's rise is sought in this many halvings, between these shares of the planned one.
const HALVINGS: usize = 14;
const HEEL_RISE: [f64; 2] = [0.3, 1.3];
/// A swinging sole stays above this share of its planned path, so that it does not scuff.
const CLEARANCE: f64 = 0.35;

/// The thigh's angle ahead of plumb, the knee's bend and the foot's lift toward the shin, in radians.
type Angles = Vec3;

fn angles_at(curves: &Curves, phase: f64) -> Angles {
    Angles::from([curves.hip, curves.knee, curves.ankle].map(|curve| cyclic(curve, phase).to_radians()))
}

/// A leg, as two bones that swing forward and back.
struct Strider<'a> {
    actor: &'a Actor<'a>,
    leg: &'a Leg,
    place: usize,
    thigh: f64,
    shin: f64,
}

/// The `planned` stride with its steps changed by a `share` toward what the curves say.
pub fn follow<'a>(actor: &'a Actor<'a>, planned: Score<'a>, gait: Gait, curves: &'a Curves, share: f64) -> Score<'a> {
    let plan = planned.posture;
    let samples: Vec<Posture> = (0..SAMPLES).map(|sample| plan(sample as f64 / SAMPLES as f64)).collect();
    let rise = level_rise(actor, &samples, 0.0);
    let risen = move |phase: f64| {
        let mut posture = plan(phase);
        posture.shift.y += rise;
        posture
    };
    let strider = |(place, leg): (usize, &'a Leg)| {
        let [hip, knee] = [0, 1].map(|bone| actor.neutral.at[leg.limb.bones[bone]]);
        let (thigh, shin) = ((knee - hip).norm(), (leg.limb.ankle(&actor.neutral) - knee).norm());
        let strider = Strider { actor, leg, place, thigh, shin };
        let offsets = [gait.duty, 1.0].map(|phase| {
            let (posture, wanted) = (risen(phase + gait.landing(actor, place)), angles_at(curves, phase));
            strider.angles(&posture, &strider.pushing(&posture, wanted.y)) - wanted
        });
        (strider, offsets)
    };
    let striders: Vec<_> = actor.legs.iter().enumerate().map(strider).collect();
    let posture = move |phase: f64| {
        let mut posture = risen(phase);
        for (strider, [leaving, landing]) in &striders {
            let phase = (phase - gait.landing(actor, strider.place)).rem_euclid(1.0);
            let (wanted, flight) = (angles_at(curves, phase), ramp(phase, gait.duty, 1.0));
            let step = match flight > 0.0 {
                true => strider.swinging(&posture, wanted + leaving.lerp(landing, ease(flight, 0.0, 1.0))),
                false => strider.pushing(&posture, wanted.y),
            };
            let own = &mut posture.steps[strider.place];
            own.ahead += share * (step.ahead - own.ahead);
            own.lift += share * (step.lift - own.lift);
            own.pitch += share * (step.pitch - own.pitch);
        }
        posture
    };
    Score { ride: None, posture: Box::new(posture), ..planned }
}

impl Strider<'_> {
    fn hip(&self, posture: &Posture) -> Vec3 {
        posture.frame().at[self.leg.limb.bones[0]]
    }

    fn knee_for(&self, way: &Vec3) -> f64 {
        let cosine = (way.norm_squared() - self.thigh.powi(2) - self.shin.powi(2)) / (2.0 * self.thigh * self.shin);
        cosine.clamp(-1.0, 1.0).acos()
    }

    fn angles(&self, posture: &Posture, step: &Step) -> Angles {
        let way = self.leg.ankle(step, &self.actor.centre()) - self.hip(posture);
        let knee = self.knee_for(&way);
        let thigh = way.z.atan2(-way.y) + (self.shin * knee.sin()).atan2(self.thigh + self.shin * knee.cos());
        Angles::new(thigh, knee, knee - thigh - step.pitch)
    }

    /// The planted step, with the heel so high that the knee has this bend.
    fn pushing(&self, posture: &Posture, knee: f64) -> Step {
        let (step, hip) = (posture.steps[self.place], self.hip(posture));
        if step.pitch <= 0.0 {
            return step;
        }
        let [mut lower, mut higher] = HEEL_RISE.map(|share| share * step.pitch);
        for _ in 0..HALVINGS {
            let pitch = (lower + higher) / 2.0;
            let way = self.leg.ankle(&Step { pitch, ..step }, &self.actor.centre()) - hip;
            let is_short = way.norm() > self.leg.reach || self.knee_for(&way) < knee;
            *if is_short { &mut lower } else { &mut higher } = pitch;
        }
        Step { pitch: higher, ..step }
    }

    fn swinging(&self, posture: &Posture, angles: Angles) -> Step {
        let (planned, hip, shin) = (posture.steps[self.place], self.hip(posture), angles.x - angles.y);
        let along = |angle: f64| Vec3::new(0.0, -angle.cos(), angle.sin());
        let step = Step { ahead: 0.0, lift: 0.0, pitch: -shin - angles.z, ..planned };
        let grounded = self.leg.ankle(&step, &self.actor.centre());
        let way = hip + along(angles.x) * self.thigh + along(shin) * self.shin - grounded;
        let least = (CLEARANCE * planned.lift).min(self.actor.least_lift() * planned.swing);
        // The two meet in a curve, or the knee would jerk where one takes over.
        let spare = way.y * self.actor.style.step_height - least;
        Step { ahead: way.z, lift: least + (spare + spare.hypot(least)) / 2.0, ..step }
    }
}
