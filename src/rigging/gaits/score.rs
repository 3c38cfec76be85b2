//! A motion as a posture for each phase, and the frames that come of it.

use rayon::prelude::*;

use super::actor::Actor;
use super::curves::yaw;
use super::posture::Posture;
use super::riding::Ride;
use super::{ears, riding};
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::Vec3;
use crate::rigging::retarget::clearance::Clearance;
use crate::rigging::retarget::mirroring::twins;
use crate::rigging::retarget::take::Take;

/// Frames a second.
const RATE: f64 = 30.0;
/// A quick cycle gets twice or four times the rate, until it has this many frames.
const FEWEST_FRAMES: f64 = 24.0;
/// A tail may sink into the floor by this share of the body's size.
const TAIL_SLACK: f64 = 0.003;

/// A hand, and what it holds, stays this share of the body's size above the floor.
const HAND_CLEARANCE: f64 = 0.04;
/// An arm is raised from the floor in steps of this share of the way to a level forearm.
const RAISING_STEP: f64 = 0.125;

/// One cycle of a motion.
pub struct Score<'a> {
    pub seconds: f64,
    /// How far it gets, and by how many radians it turns to the left.
    pub travel: f64,
    pub turn: f64,
    /// None if the postures have their height already.
    pub ride: Option<Ride>,
    pub posture: Box<dyn Fn(f64) -> Posture<'a> + Sync + 'a>,
}

impl<'a> Score<'a> {
    pub fn on_the_spot(seconds: f64, posture: impl Fn(f64) -> Posture<'a> + Sync + 'a) -> Self {
        Self { seconds, travel: 0.0, turn: 0.0, ride: Some(Ride::default()), posture: Box::new(posture) }
    }

    /// With left and right swapped.
    pub fn mirrored(self, actor: &Actor) -> Self {
        let (posture, twins) = (self.posture, twins(actor.figure));
        Self { turn: -self.turn, posture: Box::new(move |phase| posture(phase).mirrored(&twins)), ..self }
    }

    /// Its frames, on the floor of the stage. The last has the pose of the first.
    pub fn perform(&self, actor: &Actor, travels: bool, clearance: Option<&Clearance>) -> Take {
        let rate = [RATE, 2.0 * RATE].into_iter().find(|rate| rate * self.seconds >= FEWEST_FRAMES);
        let count = (self.seconds * rate.unwrap_or(4.0 * RATE)).round().max(FEWEST_FRAMES / 2.0) as usize;
        let mut postures: Vec<Posture> = (0..count).map(|place| (self.posture)(place as f64 / count as f64)).collect();
        let is_grounded = !postures[0].steps.is_empty();
        if is_grounded {
            self.ride.inspect(|&ride| riding::settle(actor, &mut postures, ride));
            for arm in actor.limbs(LimbKind::Arm).filter(|_| actor.is_human()) {
                keep_above_floor(actor, arm, &mut postures);
            }
        }
        let frames = postures.into_par_iter().map(Posture::planted).collect();
        let mut take = Take { step: self.seconds / count as f64, frames };
        if let Some(clearance) = clearance {
            // A sword must not be turned out of the body and into the floor.
            let hands: Vec<_> = actor.limbs(LimbKind::Arm).map(|arm| actor.hull_from(arm.lower)).collect();
            clearance.apply(&actor.puppet, &mut take, true, |frame| hands.iter().all(|hand| hand.lowest(frame) > 0.0));
        }
        ears::follow_through(actor, &mut take);
        if is_grounded {
            actor
                .tails
                .iter()
                .for_each(|tail| tail.keep_above_floor(&actor.puppet, &mut take, TAIL_SLACK * actor.size));
        }
        take.frames.push(take.frames[0].clone());
        let travel = Vec3::z() * self.travel * f64::from(travels);
        for (place, frame) in take.frames.iter_mut().enumerate() {
            let phase = place as f64 / count as f64;
            frame.shift(-actor.centre());
            frame.turn(yaw(self.turn * phase));
            frame.shift(actor.centre() + travel * phase + Vec3::y() * actor.floor);
        }
        take
    }
}

/// Raises a long arm, or one with a sword, as little as it takes and alike through the whole cycle.
fn keep_above_floor(actor: &Actor, arm: &LimbChain, postures: &mut [Posture]) {
    let hull = actor.hull_from(arm.lower);
    let is_clear = |amount: &f64| {
        postures.iter().step_by(2).all(|posture| {
            let mut raised = posture.clone();
            raised.raise(arm, *amount);
            hull.lowest(&raised.frame()) > HAND_CLEARANCE * actor.size
        })
    };
    let mut amounts = (0..).map(|step| f64::from(step) * RAISING_STEP).take_while(|&amount| amount <= 2.0);
    let amount = amounts.find(is_clear).unwrap_or(1.0);
    postures.iter_mut().for_each(|posture| posture.raise(arm, amount));
}
