//! One moment of a motion, and the frame that comes of it once the feet are on the floor.

use super::actor::{Actor, side_of};
use super::curves::{pitch, roll, yaw};
use super::leg::{Leg, Step};
use crate::anatomy::body::LimbChain;
use crate::math::{Quat, Vec3, slerp};
use crate::rigging::retarget::mirroring::{reflected, reflected_turn};
use crate::rigging::retarget::take::Frame;

/// The height of a sole is corrected this many times, since a leg without a foot tilts its sole as it reaches.
const SOLE_PASSES: usize = 3;

/// Turns away from the neutral stance.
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
    pub fn mirrored(self, twins: &[usize]) -> Self {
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
    pub fn raise(&mut self, arm: &LimbChain, amount: f64) {
        let side = side_of(arm);
        let carrying = [pitch(-(amount - 1.0).max(0.0)) * roll(-side * 0.7), yaw(-side * 1.6)];
        for (joint, turn) in [arm.upper, arm.lower].into_iter().zip(carrying) {
            if let Some(part) = self.actor.puppet.part_of[joint] {
                self.bends[part] = slerp(&self.bends[part], &turn, amount.min(1.0));
            }
        }
    }

    /// For each leg, how far the body can rise before the foot leaves the floor; infinite while it is lifted.
    pub fn slacks(&self) -> Vec<f64> {
        let (frame, centre) = (self.frame(), self.actor.centre());
        let slack = |(leg, step): (&Leg, &Step)| {
            let way = frame.at[leg.limb.bones[0]] - leg.ankle(step, &centre);
            if step.lift == 0.0 { leg.headroom(way) - way.y } else { f64::INFINITY }
        };
        self.actor.legs.iter().zip(&self.steps).map(slack).collect()
    }

    /// Turns the trunk further about the hips. The head stays as it is.
    pub fn tilt(&mut self, turn: Quat) {
        let body = &self.actor.figure.body;
        for part in body.hips.iter().chain(&body.spine).filter_map(|&joint| self.actor.puppet.part_of[joint]) {
            self.held[part] = self.held[part].map(|held| turn * held);
        }
    }

    /// The frame in which each foot does as its step says.
    pub fn planted(mut self) -> Frame {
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
