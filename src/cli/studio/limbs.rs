//! The markers that add a limb, from the two points between which it runs.

use anyhow::Result;
use serde::Deserialize;

use super::preview::Rigged;
use crate::cli::output::Failure;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Tail,
    Trunk,
    Wing,
    Leg,
    /// An arm, a fin or a tentacle.
    Limb,
    Ear,
    Jaw,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewLimb {
    kind: Kind,
    from: [f64; 3],
    to: [f64; 3],
    mirrored: bool,
}

/// Joints whose names are a stem and perhaps a number.
pub struct Chain {
    stem: String,
    pub first: String,
    /// None for the twin that a symmetric mesh would give a limb which is wanted on one side only.
    pub pins: Vec<(String, [f64; 3])>,
}

impl Chain {
    pub fn has(&self, joint: &str) -> bool {
        joint.trim_end_matches(|letter: char| letter.is_ascii_digit()) == self.stem
    }
}

pub fn twin_of(default_name: &str) -> Option<String> {
    let swapped = |own: &str, other: &str| Some(format!("{other}{}", default_name.strip_prefix(own)?));
    swapped("Left", "Right").or_else(|| swapped("Right", "Left"))
}

impl NewLimb {
    /// A leg or a limb is one more. Of any other kind the character has one, which this replaces.
    pub fn chains(&self, fit: &Rigged) -> Result<Vec<Chain>> {
        let (left, middle) = (fit.left()?, fit.hips()?);
        let aside = |point: [f64; 3]| (0..3).map(|axis| (point[axis] - middle[axis]) * left[axis]).sum::<f64>();
        let shifted =
            |point: [f64; 3], times: f64| [0, 1, 2].map(|axis| point[axis] - times * aside(point) * left[axis]);
        let [side, other] = if aside(self.to) < 0.0 { ["Right", "Left"] } else { ["Left", "Right"] };
        let free = |word: &str| {
            let is_free =
                |stem: &String| ["Left", "Right"].iter().all(|side| !fit.has_joint(&format!("{side}{stem}1")));
            let stem = ('A'..='H').map(|letter| format!("{word}{letter}")).find(is_free);
            stem.ok_or_else(|| Failure::new("the skeleton has eight pairs of those, which is the most", "remove one"))
        };
        let (part, joints, is_paired) = match self.kind {
            Kind::Tail => ("Tail".to_owned(), 4, false),
            Kind::Trunk => ("Nose".to_owned(), 4, false),
            Kind::Jaw => ("Jaw".to_owned(), 1, false),
            Kind::Ear => ("Ear".to_owned(), 1, true),
            Kind::Wing => ("Wing".to_owned(), 4, true),
            Kind::Leg => (free("Leg")?, 3, true),
            Kind::Limb => (free("Limb")?, 3, true),
        };
        // `times` is 1 for the middle plane, and 2 for the mirror image.
        let chain = |side: &str, times: f64| {
            let stem = format!("{side}{part}");
            let had = fit.retouch.names.iter().filter_map(|(name, _)| name.strip_prefix(&stem)?.parse().ok()).max();
            let (count, [from, to]) =
                (had.unwrap_or(0).max(joints), [self.from, self.to].map(|end| shifted(end, times)));
            let name = |number: u32| if joints == 1 { stem.clone() } else { format!("{stem}{number}") };
            // The last joint's bone reaches the tip.
            let place = |step: u32| [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * f64::from(step) / f64::from(count));
            let pins = (0..count).map(|step| (name(step + 1), place(step))).collect();
            Chain { first: name(1), pins, stem }
        };
        if !is_paired {
            return Ok(vec![chain("", f64::from(self.mirrored))]);
        }
        let twin = chain(other, 2.0);
        let twin = match self.mirrored {
            true => Some(twin),
            false => (!fit.has_joint(&twin.first)).then(|| Chain { pins: Vec::new(), ..twin }),
        };
        Ok([chain(side, 0.0)].into_iter().chain(twin).collect())
    }
}
