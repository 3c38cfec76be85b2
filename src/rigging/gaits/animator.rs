//! What a body can do, and the tracks of each motion.

use std::f64::consts::FRAC_PI_2;

use super::action::Action;
use super::actor::Actor;
use super::footfalls::{CROUCH_WALK, FOUR_LEGGED_WALK, GALLOP, MANY_LEGGED_WALK, RUN, SCURRY, STRUT, TROT, TURN, WALK};
use super::score::Score;
use super::style::Style;
use super::{flying, jumping, standing, striding, undulating};
use crate::anatomy::body::{BodyPlan, LimbKind};
use crate::math::Vec3;
use crate::model::{Clip, Scene};
use crate::rigging::retarget::clearance::Clearance;
use crate::rigging::retarget::edits::ClipEdits;
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::target::Target;
use crate::rigging::retarget::travel::{Keyer, Travel};
use crate::support::error::Checked;

/// A clip lasts a whole number of frames at this rate, which engines sample at.
const ENGINE_RATE: f64 = 30.0;
/// A person's ankle is this share of the way from the middle to below the hip, when it stands as near as it can.
const NARROW_STANCE: f64 = 0.9;

/// How a motion is to be made.
pub struct Request {
    /// The factor on its usual speed.
    pub pace: f64,
    /// Whether the clip's length must not be rounded.
    pub keeps_speed: bool,
    pub travel: Travel,
    pub edits: ClipEdits,
}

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
    clearance: Clearance,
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
        let clearance = Clearance::new(&target.character, figure, &actor.puppet);
        Some(Self { scene: &target.character.scene, actor, clearance })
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

    /// A motion that it can do.
    pub fn generate(&self, action: Action, request: &Request) -> Checked<Generated> {
        let (actor, edits, mut score) = (&self.actor, &request.edits, self.score(action, request.pace));
        if !request.keeps_speed {
            score.seconds = (score.seconds * ENGINE_RATE).round().max(1.0) / ENGINE_RATE;
        }
        if edits.mirror {
            score = score.mirrored(actor);
        }
        let clearance = Some(&self.clearance).filter(|_| edits.clear_arms != Some(false));
        let mut take = score.perform(actor, request.travel != Travel::None, clearance);
        let last = take.frames.len() - 1;
        let [from, to] = edits.span(action.name(), score.seconds)?.map(|time| (time / take.step).round() as usize);
        let from = from.min(last - 1);
        take.keep([from, to.max(from + 1)]);
        let (is_whole, start) = (take.frames.len() > last, score.travel * from as f64 / last as f64);
        if request.travel != Travel::None {
            take.frames.iter_mut().for_each(|frame| frame.shift(Vec3::z() * -start));
        }
        if edits.cycle && !is_whole {
            take.close(actor.hips, None);
        }
        take.step /= edits.factor();
        let loops = if is_whole { score.turn == 0.0 } else { edits.cycle };
        let keyer = Keyer { scene: self.scene, figure: actor.figure, puppet: &actor.puppet, size: actor.size };
        let clip = Clip { name: edits.title(action.name()), tracks: keyer.tracks(&take, request.travel, loops) };
        Ok(Generated { clip, frames: take.frames.len(), speed: edits.factor() * score.travel / score.seconds, loops })
    }

    fn score(&self, action: Action, pace: f64) -> Score<'_> {
        let actor = &self.actor;
        let stride = |gait| striding::travel(actor, gait, pace);
        match (action, actor.legs.len()) {
            (Action::Idle, _) => standing::idle(actor),
            (Action::Wave, _) => standing::greeting(actor),
            (Action::Walk, ..=2) => stride(if actor.is_human() { WALK } else { STRUT }),
            (Action::Walk, 3..=4) => stride(FOUR_LEGGED_WALK),
            (Action::Walk, _) => stride(MANY_LEGGED_WALK),
            (Action::Trot, _) => stride(TROT),
            (Action::Run, ..=2) => stride(if actor.is_human() { RUN } else { SCURRY }),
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
