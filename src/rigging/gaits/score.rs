//! A motion as a posture for each phase, and the frames that come of it once the feet are on the floor.

use rayon::prelude::*;

use super::actor::{Actor, side_of};
use super::curves::{pitch, roll, yaw};
use super::leg::{Leg, Step};
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::{Quat, Vec3, slerp};
use crate::rigging::retarget::clearance::Clearance;
use crate::rigging::retarget::mirroring::{reflected, reflected_turn, twins};
use crate::rigging::retarget::take::{Frame, Take};

/// Frames a second.
const RATE: f64 = 30.0;
/// A quick cycle gets twice or four times the rate, until it has this many frames.
const FEWEST_FRAMES: f64 = 24.0;
/// The height of a sole is corrected this many times, since a leg without a foot tilts its sole as it reaches.
const SOLE_PASSES: usize = 3;
/// A creature sinks by at most this share of its size so that its feet reach.
const DEEPEST: f64 = 0.25;
/// A tail may sink into the floor by this share of the body's size.
const TAIL_SLACK: f64 = 0.003;

/// A hand, and what it holds, stays this share of the body's size above the floor.
const HAND_CLEARANCE: f64 = 0.04;
/// An arm is raised from the floor in steps of this share of the way to a level forearm.
const RAISING_STEP: f64 = 0.125;

/// One moment of a motion, as turns away from the neutral stance.
#[derive(Clone)]
pub struct Posture<'a> {
    actor: &'a Actor<'a>,
    /// Each part's turn against its carrier, unless it has one in the world.
    bends: Vec<Quat>,
    held: Vec<Option<Quat>>,
    pub shift: Vec3,
    /// One for each leg, or none if the body is off the ground.
    pub steps: Vec<Step>,
}

impl<'a> Posture<'a> {
    pub fn new(actor: &'a Actor<'a>) -> Self {
        let count = actor.puppet.parts.len();
        let (bends, held) = (vec![Quat::identity(); count], vec![None; count]);
        Self { actor, bends, held, shift: Vec3::zeros(), steps: Vec::new() }
    }

    /// Turns a joint further against the one that carries it.
    pub fn bend(&mut self, joint: usize, turn: Quat) {
        if let Some(part) = self.actor.puppet.part_of[joint] {
            self.bends[part] = turn * self.bends[part];
        }
    }

    /// Gives a joint a turn in the world, whatever carries it.
    pub fn hold(&mut self, joint: usize, turn: Quat) {
        if let Some(part) = self.actor.puppet.part_of[joint] {
            self.held[part] = Some(turn);
        }
    }

    pub fn frame(&self) -> Frame {
        let Actor { puppet, neutral, .. } = self.actor;
        let mut frame = neutral.clone();
        for (place, part) in puppet.parts.iter().enumerate() {
            let carried = part.carrier.map_or_else(Quat::identity, |carrier| frame.turns[carrier]);
            frame.turns[place] = self.held[place].unwrap_or(carried * self.bends[place]);
        }
        frame.turns.iter_mut().zip(&neutral.turns).for_each(|(turn, neutral)| *turn *= neutral);
        frame.shift(self.shift);
        puppet.complete(&mut frame);
        frame
    }

    /// With left and right swapped. `twins` has one for each joint.
    fn mirrored(self, twins: &[usize]) -> Self {
        let (actor, puppet) = (self.actor, &self.actor.puppet);
        let twin = |part: usize| puppet.part_of[twins[puppet.parts[part].joint]].unwrap_or(part);
        let step = |leg: &Leg| {
            let other = actor.legs.iter().position(|other| other.limb.bones[0] == twin(leg.limb.bones[0]));
            self.steps.get(other.unwrap_or(0)).map(|step| Step { yaw: -step.yaw, ..*step })
        };
        let parts = || (0..self.bends.len()).map(twin);
        Self {
            actor,
            bends: parts().map(|twin| reflected_turn(&self.bends[twin])).collect(),
            held: parts().map(|twin| self.held[twin].as_ref().map(reflected_turn)).collect(),
            shift: reflected(&self.shift),
            steps: actor.legs.iter().filter_map(step).collect(),
        }
    }

    /// At 1 a humanoid's arm is held still with its forearm level, and at 2 it is held up.
    fn raise(&mut self, arm: &LimbChain, amount: f64) {
        let side = side_of(arm);
        let carrying = [pitch(-(amount - 1.0).max(0.0)) * roll(-side * 0.7), yaw(-side * 1.6)];
        for (joint, turn) in [arm.upper, arm.lower].into_iter().zip(carrying) {
            if let Some(part) = self.actor.puppet.part_of[joint] {
                self.bends[part] = slerp(&self.bends[part], &turn, amount.min(1.0));
            }
        }
    }

    /// How far the body can rise before a planted foot leaves the floor.
    fn slack(&self) -> f64 {
        let (frame, centre) = (self.frame(), self.actor.centre());
        let planted = self.actor.legs.iter().zip(&self.steps).filter(|(_, step)| step.lift == 0.0);
        let slacks = planted.map(|(leg, step)| {
            let way = frame.at[leg.limb.bones[0]] - leg.ankle(step, &centre);
            leg.headroom(way) - way.y
        });
        slacks.fold(f64::INFINITY, f64::min)
    }

    /// The frame in which each foot does as its step says.
    fn planted(mut self) -> Frame {
        let (actor, steps, free) = (self.actor, std::mem::take(&mut self.steps), self.frame());
        let mut goals: Vec<Vec3> =
            actor.legs.iter().zip(&steps).map(|(leg, step)| leg.ankle(step, &actor.centre())).collect();
        let mut frame = free.clone();
        for _ in 0..SOLE_PASSES {
            for ((leg, step), goal) in actor.legs.iter().zip(&steps).zip(&goals) {
                let [foot, toes] = leg.foot_turns(step);
                self.held[leg.limb.foot.0] = Some(foot);
                leg.toes.iter().for_each(|&toe| self.held[toe] = Some(toes));
                let mut way = goal - free.at[leg.limb.bones[0]];
                way.y = way.y.max(-leg.headroom(way));
                // The knee points where the foot does, and not where the hips do.
                let heading = yaw(step.yaw);
                for (&bone, turn) in leg.limb.bones.iter().zip(leg.solve(&(heading.inverse() * way), step.swing)) {
                    self.held[bone] = Some(heading * turn);
                }
            }
            frame = self.frame();
            for ((leg, step), goal) in actor.legs.iter().zip(&steps).zip(&mut goals) {
                goal.y =
                    leg.limb.ankle(&frame).y + step.lift - leg.limb.sole.lowest(&frame).min(leg.sole.lowest(&frame));
            }
        }
        frame
    }
}

/// One cycle of a motion.
pub struct Score<'a> {
    pub seconds: f64,
    /// How far it gets, and by how many radians it turns to the left.
    pub travel: f64,
    pub turn: f64,
    /// How far the hips are below the height that the legs allow.
    pub crouch: f64,
    pub posture: Box<dyn Fn(f64) -> Posture<'a> + Sync + 'a>,
}

impl<'a> Score<'a> {
    pub fn on_the_spot(seconds: f64, posture: impl Fn(f64) -> Posture<'a> + Sync + 'a) -> Self {
        Self { seconds, travel: 0.0, turn: 0.0, crouch: 0.0, posture: Box::new(posture) }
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
            let rise = self.rise(actor, &postures);
            postures.iter_mut().for_each(|posture| posture.shift.y += rise);
            for arm in actor.limbs(LimbKind::Arm).filter(|_| actor.is_human()) {
                keep_above_floor(actor, arm, &mut postures);
            }
        }
        let frames = postures.into_par_iter().map(Posture::planted).collect();
        let mut take = Take { step: self.seconds / count as f64, frames };
        clearance.inspect(|clearance| clearance.apply(&actor.puppet, &mut take, true));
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

    /// One height for the whole cycle, so that the body's own rise and fall stays smooth.
    fn rise(&self, actor: &Actor, postures: &[Posture]) -> f64 {
        let slack = postures.iter().map(Posture::slack).fold(actor.size, f64::min);
        let crouch = self.crouch + actor.style.crouch * actor.size;
        if actor.is_human() {
            return slack - crouch;
        }
        let gap = actor.legs.iter().map(|leg| leg.limb.sole.lowest(&actor.neutral)).fold(f64::INFINITY, f64::min);
        let body = &actor.figure.body;
        let trunk = body.hips.iter().chain(&body.spine).flat_map(|&joint| actor.surface(joint));
        let belly = trunk.map(|point| point.y - gap).fold(f64::INFINITY, f64::min);
        let deepest = (0.5 * belly).clamp(0.0, DEEPEST * actor.size);
        slack.clamp(-deepest - gap, -gap) - crouch.min(deepest)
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
