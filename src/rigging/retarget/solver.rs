//! The steps from a clip of the source to the tracks of the target.

use rayon::prelude::*;

use super::clearance::Clearance;
use super::contacts::Footing;
use super::edits::ClipEdits;
use super::hull::Hull;
use super::ik_limb::IkLimb;
use super::matching::Matching;
use super::planting::Planter;
use super::puppet::Puppet;
use super::source::{Setup, Source};
use super::tail::Tail;
use super::take::{Frame, Take, level};
use super::target::Target;
use super::travel::{Keyer, Travel};
use super::{contacts, cycles, mirroring, noise, source};
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::math::{Quat, Vec3, ramp, swing};
use crate::model::{CharacterView, Clip, Track};

/// What is lower than this share of a leg at rest, such as a hem, may sink into the floor without lifting the body.
const HEM: f64 = 0.3;
/// How far apart a person's hip joints are at most, in legs.
const USUAL_HIPS: f64 = 0.27;
/// Hips that tilt by less than this many radians (12°) drop to one side, as in walking.
const HIP_DROP: f64 = 0.2;
/// Hips that tilt by more than this many radians (35°) lean with the whole body.
const BODY_LEAN: f64 = 0.6;
/// A tail may sink into the floor by this many legs, so that one which rests on it stays there.
const TAIL_SLACK: f64 = 0.003;

pub struct Retargeted {
    pub tracks: Vec<Track>,
    pub frames: usize,
    /// The seconds of the source that it shows.
    pub range: [f64; 2],
    pub loops: bool,
    /// Whether it was made to loop though it does not repeat.
    pub is_forced: bool,
    /// How many times a foot is planted.
    pub contacts: usize,
}

pub struct Retargeter<'a> {
    character: &'a CharacterView,
    matching: &'a Matching<'a>,
    source: &'a Source<'a>,
    puppet: Puppet,
    legs: Vec<IkLimb>,
    arms: Vec<IkLimb>,
    tails: Vec<Tail>,
    body: Hull,
    /// The target's and the source's leg, or else their whole length.
    sizes: [f64; 2],
    /// The height of the floor on the stage.
    floor: f64,
}

impl<'a> Retargeter<'a> {
    pub fn new(target: &'a Target, matching: &'a Matching, source: &'a Source) -> Self {
        let (character, stored, figure) = (&target.character, &target.stored, matching.target);
        let puppet = Puppet::new(matching, &character.scene, &target.is_needed);
        let lowest = |points: &[Vec3], place: &dyn Fn(&Vec3) -> Vec3, joints: &[Vec3]| {
            let heights = points.iter().map(|point| place(point).y).reduce(f64::min);
            heights.unwrap_or_else(|| puppet.parts.iter().map(|part| joints[part.joint].y).fold(f64::MAX, f64::min))
        };
        let floor = lowest(stored, &|point| puppet.stage * point, &puppet.stored);
        let rest_floor = lowest(character.positions(), &|point| figure.place(point), &figure.rest);
        let rest = Frame {
            turns: vec![Quat::identity(); puppet.parts.len()],
            at: puppet.parts.iter().map(|part| figure.rest[part.joint] - Vec3::y() * rest_floor).collect(),
        };
        let sizes = figure.leg().zip(source.figure.leg()).map_or([figure.length(), source.figure.length()], Into::into);
        let mut body = Hull::new(character, figure, &puppet);
        let legs = matching
            .legs
            .iter()
            .map_while(|(limb, _)| IkLimb::new(matching, &puppet, limb, &mut body, &rest))
            .collect();
        let is_copied = |arm: &&LimbChain| {
            arm.kind == LimbKind::Arm && arm.long_bones().all(|bone| matching.source_of(bone).is_some())
        };
        let arms = figure
            .body
            .arms
            .iter()
            .filter(is_copied)
            .filter_map(|arm| IkLimb::new(matching, &puppet, arm, &mut body, &rest))
            .collect();
        let bases = matching.tails.iter().filter_map(|&base| puppet.part_of[base]);
        let tails = bases.map(|base| Tail::new(&puppet, base, &mut body)).collect();
        body.0.iter_mut().for_each(|(part, points)| points.retain(|point| rest.at[*part].y + point.y > HEM * sizes[0]));
        Self { character, matching, source, puppet, legs, arms, tails, body, sizes, floor }
    }

    /// Into how many steps some seconds of a clip are divided: at `rate` a second, or else as clip and target need.
    pub fn steps(&self, clip: &Clip, [from, to]: [f64; 2], rate: Option<f64>) -> usize {
        let whole = source::steps(clip, rate, self.matching.target.body.limbs().any(|limb| limb.is_end_detached));
        ((whole as f64 * (to - from) / clip.duration()).round() as usize).max(whole.min(1))
    }

    /// A `span` of the clip's seconds, in `steps` + 1 frames unless a cycle is cut from them.
    pub fn retarget(&self, clip: &Clip, span: [f64; 2], steps: usize, travel: Travel, edits: &ClipEdits) -> Retargeted {
        let (target, source) = (self.matching.target, &self.source.figure);
        let root = target.body.hips.and_then(|hips| self.puppet.part_of[hips]).unwrap_or(0);
        let mut given = self.source.take(clip, span, steps);
        if edits.mirror {
            mirroring::mirror(source, &mut given);
        }
        let legs: Vec<&LimbChain> = self.matching.legs.iter().take(self.legs.len()).map(|pair| pair.1).collect();
        let leg_joints: Vec<usize> = legs.iter().flat_map(|leg| leg.long_bones()).collect();
        let used = self.matching.used_sources();
        let cycle_of = |take: &Take| take.cycle(&used, &leg_joints, source.body.hips?, self.sizes[1]);
        // Nobody's capture closes by itself, so a loop has been cleaned up.
        let is_clean = cycle_of(&given).is_some_and(|cycle| cycle.is_closed);
        let noise = if is_clean { 0.0 } else { noise::level(source, &legs, &given) };
        let (mut range, mut is_forced) = (span, false);
        if let Some(hips) = source.body.hips.filter(|_| edits.cycle && !is_clean) {
            let found = cycles::find(source, &given);
            (range, is_forced) = (found.ends.map(|frame| span[0] + frame as f64 * given.step), !found.is_alike);
            given.keep(found.ends);
            cycles::make_loop(source, &mut given, hips);
        }
        let (cycle, steps) = (cycle_of(&given), given.frames.len() - 1);
        let loops = cycle.is_some_and(|cycle| cycle.is_closed);
        cycle.into_iter().for_each(|cycle| given.repeat(cycle.travel));
        if noise > 0.0 {
            noise::steady_feet(&legs, &mut given);
        }
        let mut take = Take {
            step: given.step,
            frames: given.frames.par_iter().map(|frame| self.imitate(frame, &given)).collect(),
        };
        if edits.clear_arms == Some(true) {
            Clearance::new(self.character, target, &self.puppet).apply(&self.puppet, &mut take, false, |_| true);
        }
        let gap = (cycle.is_some() && !loops).then(|| take.ends_of_middle_cycle());
        let mut contacts = 0;
        if !legs.is_empty() {
            let footing = contacts::find(source, &legs, &given, self.source.setup == Setup::Capture, noise);
            self.plant(&mut take, &footing);
            let played = if cycle.is_some() { steps..2 * steps } else { 0..steps + 1 };
            let is_played = |contact: &&std::ops::Range<usize>| {
                played.contains(&contact.start) || contact.len() == take.frames.len()
            };
            contacts = footing.feet.iter().flat_map(|foot| &foot.contacts).filter(is_played).count();
        }
        if cycle.is_some() {
            take.keep_middle_cycle(root, gap.as_ref());
        }
        if travel == Travel::None {
            take.hold_in_place(root, self.puppet.stored[self.puppet.parts[root].joint], loops);
        }
        take.frames.iter_mut().for_each(|frame| frame.shift(Vec3::y() * self.floor));
        take.step /= edits.factor();
        let keyer = Keyer { scene: &self.character.scene, figure: target, puppet: &self.puppet, size: self.sizes[0] };
        Retargeted { tracks: keyer.tracks(&take, travel, loops), frames: steps + 1, range, loops, is_forced, contacts }
    }

    /// Puts the feet on the floor, and keeps all else above it.
    fn plant(&self, take: &mut Take, footing: &Footing) {
        let (puppet, length) = (&self.puppet, self.sizes[0]);
        Planter { puppet, legs: &self.legs, arms: &self.arms, body: &self.body, length }.plant(take, &footing.feet);
        self.tails.iter().for_each(|tail| tail.keep_above_floor(puppet, take, TAIL_SLACK * length));
        take.frames.iter_mut().for_each(|frame| frame.shift(Vec3::y() * -footing.descent * length));
    }

    /// The source's pose, on the source's path scaled to the target.
    fn imitate(&self, given: &Frame, take: &Take) -> Frame {
        let (target, source) = (self.matching.target, &self.source.figure);
        let start = source.seat(&source.rest);
        let start = if self.source.setup == Setup::Capture {
            level(start) + Vec3::y() * source.seat(&take.frames[0].at).y
        } else {
            start
        };
        let moved = (source.seat(&given.at) - start) * (self.sizes[0] / self.sizes[1]);
        let mut frame = self.puppet.imitate(given);
        self.level_hips(&mut frame);
        let at: Vec<Vec3> =
            self.puppet.part_of.iter().map(|part| part.map_or_else(Vec3::zeros, |part| frame.at[part])).collect();
        frame.shift(target.seat(&self.puppet.stored) + moved - target.seat(&at) - Vec3::y() * self.floor);
        frame
    }

    /// Hips that are wide for their legs drop less to one side, or one leg would have to bend deeply.
    fn level_hips(&self, frame: &mut Frame) {
        let (target, source) = (self.matching.target, &self.source.figure);
        let (Some(hips), [left, right, ..]) =
            (target.body.hips.and_then(|hips| self.puppet.part_of[hips]), &self.matching.legs[..])
        else {
            return;
        };
        let own = (target.rest[left.0.upper] - target.rest[right.0.upper]).norm() / self.sizes[0];
        let other = (source.rest[left.1.upper] - source.rest[right.1.upper]).norm() / self.sizes[1];
        if own > other.max(USUAL_HIPS) {
            let across = frame.turns[hips] * Vec3::x();
            let drop = swing(&across, &level(across)).scaled_axis();
            let share = (1.0 - other.max(USUAL_HIPS) / own) * ramp(drop.norm(), BODY_LEAN, HIP_DROP);
            frame.turns[hips] = Quat::from_scaled_axis(drop * share) * frame.turns[hips];
            self.puppet.complete(frame);
        }
    }
}
