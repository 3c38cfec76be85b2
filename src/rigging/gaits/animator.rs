//! What a body can do, and the tracks of each motion.

use std::f64::consts::FRAC_PI_2;

use super::action::Action;
use super::actor::Actor;
use super::footfalls::{CROUCH_WALK, FOUR_LEGGED_WALK, GALLOP, MANY_LEGGED_WALK, RUN, TROT, TURN, WALK};
use super::score::Score;
use super::style::Style;
use super::{flying, jumping, standing, striding, undulating};
use crate::anatomy::body::{BodyPlan, LimbKind};
use crate::model::{Clip, NodeId, Scene};
use crate::rigging::retarget::engine_joints::Keying;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::solver::Travel;
use crate::rigging::retarget::target::Target;
use crate::rigging::retarget::tracks::tracks;

/// A clip lasts a whole number of frames at this rate, which engines sample at.
const ENGINE_RATE: f64 = 30.0;
/// A person's ankle is this share of the way from the middle to below the hip, when it stands as near as it can.
const NARROW_STANCE: f64 = 0.9;

pub struct Generated {
    pub clip: Clip,
    pub frames: usize,
    /// Over the ground, also if the clip stays in place.
    pub speed: f64,
    /// Whether it ends facing as it starts.
    pub loops: bool,
}

pub struct Animator<'a> {
    scene: &'a Scene,
    actor: Actor<'a>,
}

/// The target's skeleton as a body that stands on its feet.
pub fn figure_of(target: &Target) -> Figure {
    let mut figure = Figure::new(target.character.skeleton.clone());
    // The last joints of a spider's legs may all be above its hips, so that its skeleton alone reads as upside down.
    if figure.body.legs.len() > 2 && figure.body.frame.up.y < 0.0 {
        let Figure { skeleton, mut body, .. } = figure;
        (body.frame.up, body.frame.left) = (-body.frame.up, -body.frame.left);
        for limbs in [&mut body.legs, &mut body.arms] {
            limbs.chunks_mut(2).for_each(<[_]>::reverse);
            limbs.iter_mut().for_each(|limb| limb.side = limb.side.opposite());
        }
        figure = Figure::with_body(skeleton, body);
    }
    figure.shown_in(&target.character.scene)
}

impl<'a> Animator<'a> {
    /// None if the skeleton has no trunk.
    pub fn new(target: &'a Target, figure: &'a Figure, style: Style) -> Option<Self> {
        let mut actor = Actor::new(target, figure, style)?;
        if actor.is_human() {
            let middle = actor.centre().x;
            for leg in &mut actor.legs {
                // Broad feet must still pass each other.
                let points = leg.limb.sole.0.iter().filter(|(part, _)| *part == leg.limb.foot.0).flat_map(|own| &own.1);
                let inner = points.map(|point| -leg.side * point.x).fold(0.0, f64::max);
                leg.home.x = middle + leg.side * (NARROW_STANCE * (leg.home.x - middle).abs()).max(1.2 * inner);
            }
        }
        Some(Self { scene: &target.character.scene, actor })
    }

    pub fn can(&self, action: Action) -> bool {
        let (actor, plan) = (&self.actor, self.actor.figure.body.plan);
        let (legs, has_wings) = (actor.legs.len(), actor.limbs(LimbKind::Wing).next().is_some());
        let undulates = legs == 0 && !has_wings && undulating::axis(actor).len() > 2;
        let is_person = actor.is_human() && legs == 2;
        match action {
            Action::Idle => legs >= 2 || has_wings || undulates,
            Action::Walk => legs >= 2,
            Action::Trot => legs == 4,
            Action::Run => legs == 4 || legs == 2 && plan != BodyPlan::Bird,
            Action::Jump => legs == 4 || is_person,
            Action::TurnLeft | Action::TurnRight | Action::CrouchWalk | Action::Wave => is_person,
            Action::Fly | Action::Glide => has_wings,
            Action::Swim => undulates,
            Action::Slither => undulates && plan != BodyPlan::Fish,
        }
    }

    /// The speed that suits the body; zero for a motion on the spot.
    pub fn usual_speed(&self, action: Action) -> f64 {
        let score = self.score(action, 1.0);
        score.travel / score.seconds
    }

    /// The topmost joint above the hips, and the hips.
    pub fn root_and_hips(&self) -> Option<[NodeId; 2]> {
        let Figure { skeleton, body, .. } = self.actor.figure;
        let root = skeleton.ancestors(body.hips?).last().filter(|&root| Some(root) != body.hips)?;
        Some([root, body.hips?].map(|joint| skeleton.node(joint)))
    }

    /// A motion that it can do, at `pace` times its usual speed. With `keeps_speed`, the clip's length is not rounded.
    pub fn generate(&self, action: Action, pace: f64, keeps_speed: bool, travel: Travel) -> Generated {
        let (actor, skeleton, mut score) = (&self.actor, &self.actor.figure.skeleton, self.score(action, pace));
        if !keeps_speed {
            score.seconds = (score.seconds * ENGINE_RATE).round().max(1.0) / ENGINE_RATE;
        }
        let (take, loops) = (score.perform(actor, travel != Travel::None), score.turn == 0.0);
        let tracks = tracks(&actor.puppet, self.scene, skeleton, &take, actor.size);
        let times = (0..take.frames.len()).map(|frame| frame as f64 * take.step).collect();
        let clip = Clip { name: action.name().to_owned(), tracks };
        let mut keying = Keying { scene: self.scene, clip, times, size: actor.size };
        if let Some([root, hips]) = self.root_and_hips().filter(|_| travel == Travel::OnRoot) {
            keying.move_travel_to(root, hips, &actor.puppet.stage, loops);
        }
        keying.carry_ik_goals(skeleton);
        Generated { clip: keying.clip, frames: take.frames.len(), speed: score.travel / score.seconds, loops }
    }

    fn score(&self, action: Action, pace: f64) -> Score<'_> {
        let actor = &self.actor;
        let stride = |gait| striding::travel(actor, gait, pace);
        match (action, actor.legs.len()) {
            (Action::Idle, _) => standing::idle(actor),
            (Action::Wave, _) => standing::greeting(actor),
            (Action::Walk, ..=2) => stride(WALK),
            (Action::Walk, 3..=4) => stride(FOUR_LEGGED_WALK),
            (Action::Walk, _) => stride(MANY_LEGGED_WALK),
            (Action::Trot, _) => stride(TROT),
            (Action::Run, ..=2) => stride(RUN),
            (Action::Run, _) => stride(GALLOP),
            (Action::CrouchWalk, _) => stride(CROUCH_WALK),
            (Action::TurnLeft, _) => striding::turn(actor, TURN, FRAC_PI_2),
            (Action::TurnRight, _) => striding::turn(actor, TURN, -FRAC_PI_2),
            (Action::Jump, _) => jumping::jump(actor),
            (Action::Fly | Action::Glide, _) => flying::fly(actor, action == Action::Glide, pace),
            (Action::Swim | Action::Slither, _) => undulating::undulate(actor, action == Action::Slither, pace),
        }
    }
}
