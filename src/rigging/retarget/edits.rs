//! What a user may do to a clip as it is added.

use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

const RATES: std::ops::RangeInclusive<f64> = 0.05..=20.0;
const RANGE: Setting = Setting("range");

/// Changes to each clip that [`animate`](crate::animate) or [`retarget`](crate::retarget) adds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipEdits {
    /// Keeps only what lies between these seconds, counted before `rate` applies. The second may be past the end.
    pub range: Option<[f64; 2]>,
    /// Keeps the part that repeats best, within `range` if there is one, and makes it end as it starts.
    pub cycle: bool,
    /// Swaps left and right, and adds `-mirrored` to the name.
    pub mirror: bool,
    /// Plays it this many times as fast: 0.05 to 20.
    pub rate: Option<f64>,
    /// Whether a humanoid's arms are turned out of its body. By default they are in `animate`, and not in `retarget`.
    pub clear_arms: Option<bool>,
}

impl ClipEdits {
    pub(crate) fn validate(&self) -> Checked<()> {
        if self.range.is_some_and(|[from, to]| !(from >= 0.0 && to > from)) {
            return Err(Fault::of(RANGE, "is not a span of time", "give two seconds from 0 on, the earlier first"));
        }
        if !RATES.contains(&self.factor()) {
            let fix = format!("give a factor from {} to {}", RATES.start(), RATES.end());
            return Err(Fault::of(Setting("rate"), "is out of range", fix));
        }
        Ok(())
    }

    pub(crate) fn factor(&self) -> f64 {
        self.rate.unwrap_or(1.0)
    }

    /// The seconds that are kept of a clip.
    pub(crate) fn span(&self, name: &str, seconds: f64) -> Checked<[f64; 2]> {
        match self.range {
            None => Ok([0.0, seconds]),
            Some([from, to]) if from < seconds => Ok([from, to.min(seconds)]),
            Some(_) => {
                let cause = format!("starts after '{name}' ends, at {seconds:.2} s");
                Err(Fault::of(RANGE, cause, "give an earlier start, or leave that animation out"))
            }
        }
    }

    /// What the edited clip is called.
    pub(crate) fn title(&self, name: &str) -> String {
        if self.mirror { format!("{name}-mirrored") } else { name.to_owned() }
    }
}
