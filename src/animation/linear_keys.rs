//! Steps and splines as linear keys, for formats that hold no others.

use super::sampling::sample_track;
use crate::model::{Interpolation, Track};

/// A spline gets a key this often in a second.
const SPLINE_RATE: f64 = 60.0;
/// And at most so many between two of its own, however far apart those are.
const MOST_STEPS: f64 = 240.0;
/// A step becomes a ramp of this many seconds, which is shorter than any frame.
const RAMP: f64 = 1e-3;

pub fn with_linear_keys(track: Track) -> Track {
    let between = |span: &[f64]| -> Vec<f64> {
        match track.interpolation {
            Interpolation::Step => vec![span[0], (span[1] - RAMP).max(span[0])],
            _ => {
                let steps = ((span[1] - span[0]) * SPLINE_RATE).round().clamp(1.0, MOST_STEPS);
                (0..steps as u32).map(|step| span[0] + (span[1] - span[0]) * f64::from(step) / steps).collect()
            }
        }
    };
    if track.interpolation == Interpolation::Linear {
        return track;
    }
    let mut times: Vec<f64> = track.times.windows(2).flat_map(between).chain(track.times.last().copied()).collect();
    times.dedup();
    let values = times.iter().flat_map(|&time| sample_track(&track, time)).collect();
    Track::linear(track.node, track.property, times, values)
}
