//! Pruning, limiting and normalizing a row. Each is continuous in the weights, because a joint that
//! is cut off at one vertex and kept at the next leaves a step in the posed surface.

use super::rows::{Influence, sort_heaviest_first, total};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// Two sets of four, which is all that engines read.
pub const MOST_INFLUENCES: usize = 8;
/// A fade is whole once the heaviest weight leads the first dropped one by this share of itself.
const CLEAR_LEAD: f32 = 0.75;

pub fn check_influence_limit(most: usize) -> Checked<()> {
    if (1..=MOST_INFLUENCES).contains(&most) {
        return Ok(());
    }
    Err(Fault::of(
        Setting("max_influences"),
        format!("is {most}"),
        format!("give a number from 1 to {MOST_INFLUENCES}"),
    ))
}

/// Lowers a threshold where very many joints meet: all weights are small there, and the heaviest must still stay.
#[inline]
pub fn sparing_heaviest(threshold: f32, row: &[Influence]) -> f32 {
    threshold.min(row.iter().fold(0.0, |top, influence| influence.weight.max(top)) / 4.0)
}

/// Drops weights below `threshold`, and fades those below twice that.
pub fn prune(row: &mut Vec<Influence>, threshold: f32) {
    let threshold = sparing_heaviest(threshold, row);
    row.iter_mut().for_each(|influence| influence.weight = influence.weight.min(2.0 * (influence.weight - threshold)));
    row.retain(|influence| influence.weight > 0.0);
}

/// Keeps the `most` heaviest joints. Each loses `fade` times the weight of the first one dropped: at one, a joint
/// has faded to nothing where it changes places with that one, and at zero the others stay as they are.
pub fn limit(row: &mut Vec<Influence>, most: usize, fade: f32) {
    if row.len() <= most {
        return;
    }
    sort_heaviest_first(row);
    let (top, dropped) = (row[0].weight, row[most].weight);
    // Where all are nearly equal, a whole fade would leave crumbs, which normalizing blows up.
    let loss = dropped * fade * ((top - dropped) / (CLEAR_LEAD * top)).min(1.0);
    row.truncate(most);
    row.iter_mut().for_each(|influence| influence.weight -= loss);
    row.retain(|influence| influence.weight > 0.0);
}

/// Scales the row to the given total. Dividing in f64 keeps the f32 sum within the validator's tolerance.
pub fn normalize(row: &mut Vec<Influence>, wanted: f64) {
    let sum = total(row);
    row.iter_mut().for_each(|influence| influence.weight = (f64::from(influence.weight) / sum * wanted) as f32);
    row.retain(|influence| influence.weight > 0.0);
}
