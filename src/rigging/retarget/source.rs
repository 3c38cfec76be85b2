//! The skeleton that a motion was made for, and its clips as takes.

use rayon::prelude::*;

use super::figure::{Figure, rotation_of};
use super::take::{Frame, Take, level};
use super::{calibration, rest_pose};
use crate::anatomy::body::BodyPlan;
use crate::animation::sampling::sample_clip;
use crate::math::{Quat, origin_of};
use crate::model::{Clip, Scene, Skeleton, Track};

/// The fewest frames a second. Feet are planted frame by frame, so sparse keys are sampled at a multiple of their rate.
const LEAST_RATE: f64 = 29.9;
/// The most frames a second. Denser keys are sampled at a fraction of their rate.
const MOST_RATE: f64 = 120.1;
/// A clip whose first key is later than this many seconds was cut from a timeline, and starts at that key.
const LATEST_FIRST_KEY: f64 = 1.0;
/// A clip in which nothing moves for more than this many seconds starts with its first movement.
const LONGEST_WAIT: f64 = 60.0;
/// Hips that are farther than this many legs from their rest have travelled, and not merely swayed.
const STRAYED: f64 = 0.3;

/// What a motion's file says about its rest pose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setup {
    /// It has a bind pose that is a stance.
    Bound,
    /// It has only a stored pose, which may be a stance or any frame.
    Unbound,
    /// It is motion capture, for which nobody has set up a rest pose, a floor or a heading.
    Capture,
}

pub struct Source<'a> {
    pub figure: Figure,
    scene: &'a Scene,
    /// `Unbound` only if the rest pose had to be inferred.
    pub setup: Setup,
}

impl<'a> Source<'a> {
    /// `clips` are all those of the file, of which there is at least one. `target` is the plan of the body that is to
    /// play them, which settles how a pose that could be of two plans is read.
    pub fn new(scene: &'a Scene, skeleton: &Skeleton, clips: &[Clip], setup: Setup, target: BodyPlan) -> Self {
        let given = match setup {
            Setup::Bound => Some(Figure::new(skeleton.clone()).shown_in(scene)),
            Setup::Unbound => rest_pose::stored(scene, skeleton, target),
            Setup::Capture => rest_pose::of_capture(scene, skeleton, &clips[0]),
        };
        let setup = if setup == Setup::Unbound && given.is_some() { Setup::Bound } else { setup };
        Self { figure: given.unwrap_or_else(|| rest_pose::inferred(scene, skeleton, clips, target)), scene, setup }
    }

    /// `steps` + 1 frames between two of the clip's seconds.
    pub(super) fn take(&self, clip: &Clip, [from, to]: [f64; 2], steps: usize) -> Take {
        let (figure, stage) = (&self.figure, self.figure.stage(self.scene));
        let step = if steps == 0 { 1.0 } else { (to - from) / steps as f64 };
        let from_rest: Vec<Quat> = figure.rotations.iter().map(Quat::inverse).collect();
        let frame = |place: usize| {
            let worlds = sample_clip(clip, self.scene, from + place as f64 * step).worlds(self.scene);
            let worlds = figure.skeleton.nodes().map(|node| &worlds[node]);
            Frame {
                turns: worlds.clone().zip(&from_rest).map(|(world, rest)| stage * rotation_of(world) * rest).collect(),
                at: worlds.map(|world| stage * origin_of(world)).collect(),
            }
        };
        let mut take = Take { step, frames: (0..=steps).into_par_iter().map(frame).collect() };
        if self.setup != Setup::Bound {
            calibration::settle(figure, &mut take, self.setup == Setup::Capture);
        }
        // A cut from the middle of a journey starts where the character stands.
        let strayed = level(figure.seat(&take.frames[0].at) - figure.seat(&figure.rest));
        if from > 0.0 && strayed.norm() > STRAYED * figure.size() {
            take.frames.iter_mut().for_each(|frame| frame.shift(-strayed));
        }
        take
    }
}

/// The clip without the empty time before it, such as the hour at which a studio's timecode starts.
pub fn without_lead_in(mut clip: Clip) -> Clip {
    // The time of the last key before the value first changes.
    let wait = |track: &Track| {
        let mut keys = track.values.chunks((track.values.len() / track.times.len()).max(1));
        let first = keys.next()?;
        keys.position(|key| key != first).map(|key| track.times[key])
    };
    let earliest = |times: &mut dyn Iterator<Item = f64>| times.reduce(f64::min);
    let first_movement = earliest(&mut clip.tracks.iter().filter_map(wait));
    let moving = clip.tracks.iter().filter(|track| first_movement.is_none() || wait(track).is_some());
    let first_key = earliest(&mut moving.map(|track| track.times[0])).filter(|&time| time > LATEST_FIRST_KEY);
    let from = first_key.unwrap_or(0.0);
    let first_movement = first_movement.unwrap_or_else(|| clip.duration());
    let start = if first_movement - from > LONGEST_WAIT { first_movement } else { from };
    clip.tracks.iter_mut().flat_map(|track| &mut track.times).for_each(|time| *time -= start);
    clip
}

/// Into how many steps a clip is divided: at `rate` a second, or else so that frames fall on its keys. Translation
/// keys cut the arc that a loose foot should follow, so `has_loose_ends` asks for more.
pub(super) fn steps(clip: &Clip, rate: Option<f64>, has_loose_ends: bool) -> usize {
    let duration = clip.duration();
    if duration <= 0.0 {
        return 0;
    }
    let keyed = clip
        .tracks
        .iter()
        .map(|track| track.times.iter().filter(|&&time| time > 0.0).count())
        .max()
        .unwrap_or(1)
        .max(1) as f64;
    let steps = match rate {
        Some(rate) => duration * rate,
        None if keyed > MOST_RATE * duration => keyed / (keyed / (MOST_RATE * duration)).ceil(),
        None if has_loose_ends => keyed * (MOST_RATE * duration / keyed).floor(),
        None => keyed * (LEAST_RATE * duration / keyed).ceil(),
    };
    (steps.round() as usize).max(1)
}
