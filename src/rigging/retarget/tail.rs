//! Keeps a tail above the floor by curling it up, so that it does not lift the body.

use rayon::prelude::*;

use super::hull::Hull;
use super::puppet::Puppet;
use super::take::{Frame, Take, envelope, level};
use crate::math::{Quat, Vec3, direction};

/// A tail's tip is turned up by at most this many radians (120°).
const MOST_CURL: f64 = 2.1;
/// The least curl that is enough is sought in this many steps, and then again within the step.
const SEARCH_STEPS: usize = 16;
/// The share of the curl that falls to the first joint. The others share the rest evenly.
const BASE_SHARE: f64 = 0.4;
/// The curl comes and goes over this many seconds either way.
const EASE: f64 = 0.06;
/// A tail that hangs plumb swings backward: the body's back counts as this share of the tail's own direction.
const BACKWARD: f64 = 0.2;

pub struct Tail {
    /// Its parts, each after its carrier, with the share of the curl by which each has turned.
    parts: Vec<(usize, f64)>,
    hull: Hull,
}

impl Tail {
    /// The tail that starts at the part `base`. Takes its surface out of `hull`.
    pub fn new(puppet: &Puppet, base: usize, hull: &mut Hull) -> Self {
        let mut depths: Vec<Option<usize>> = vec![None; puppet.parts.len()];
        for (place, part) in puppet.parts.iter().enumerate() {
            depths[place] = if place == base { Some(0) } else { part.carrier.and_then(|up| Some(depths[up]? + 1)) };
        }
        let deepest = depths.iter().flatten().copied().max().unwrap_or(0).max(1) as f64;
        let share = |depth: usize| BASE_SHARE + (1.0 - BASE_SHARE) * depth as f64 / deepest;
        let parts: Vec<_> =
            depths.iter().enumerate().filter_map(|(part, depth)| Some((part, share((*depth)?)))).collect();
        let mut hull = hull.split_off(|part| depths[part].is_some());
        // A finely jointed tail may have no vertex that follows one joint alone.
        hull.0.extend(parts.iter().map(|&(part, _)| (part, vec![Vec3::zeros()])));
        Self { parts, hull }
    }

    /// `slack` is a depth that does not show. This is a take's last step, since it turns parts that follow others.
    pub fn keep_above_floor(&self, puppet: &Puppet, take: &mut Take, slack: f64) {
        let needed: Vec<f64> = take.frames.par_iter().map(|frame| self.least_curl(puppet, frame, slack)).collect();
        let angles = envelope(&needed, take.frames_in(EASE));
        let curled = take.frames.iter_mut().zip(angles).filter(|(_, angle)| *angle > 0.0);
        curled.for_each(|(frame, angle)| self.curl(puppet, frame, angle));
    }

    fn least_curl(&self, puppet: &Puppet, frame: &Frame, slack: f64) -> f64 {
        if self.hull.lowest(frame) >= -slack {
            return 0.0;
        }
        let lowest = |angle: f64| {
            let mut frame = frame.clone();
            self.curl(puppet, &mut frame, angle);
            self.hull.lowest(&frame)
        };
        let steps =
            |from: f64, span: f64| (0..=SEARCH_STEPS).map(move |step| from + span * step as f64 / SEARCH_STEPS as f64);
        // The base of the tail of someone who sits cannot get out of the floor.
        let wanted = steps(0.0, MOST_CURL).map(lowest).fold(f64::MIN, f64::max).min(0.0) - slack;
        let first_enough =
            |from: f64, span: f64| steps(from, span).find(|&angle| lowest(angle) >= wanted).unwrap_or(from + span);
        let step = MOST_CURL / SEARCH_STEPS as f64;
        first_enough((first_enough(0.0, MOST_CURL) - step).max(0.0), step)
    }

    fn curl(&self, puppet: &Puppet, frame: &mut Frame, angle: f64) {
        let base = self.parts[0].0;
        let back = frame.turns[puppet.parts[base].carrier.unwrap_or(base)] * -Vec3::z();
        let way = direction(self.parts.iter().map(|&(part, _)| frame.at[part] - frame.at[base]).sum());
        let axis = direction(level(way + BACKWARD * back)).cross(&Vec3::y());
        for &(place, share) in &self.parts {
            frame.turns[place] = Quat::from_scaled_axis(axis * angle * share) * frame.turns[place];
            if let Some(carrier) = puppet.parts[place].carrier {
                frame.at[place] = frame.at[carrier] + frame.turns[carrier] * puppet.parts[place].offset;
            }
        }
    }
}
