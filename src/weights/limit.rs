//! Pruning, limiting and normalizing a row. Each is continuous in the weights, because a joint that
//! is cut off at one vertex and kept at the next leaves a step in the posed surface.

use super::{Influence, heaviest, sort_heaviest_first, total};

/// Drops weights below `threshold`, and fades those below twice that.
pub fn prune(row: &mut Vec<Influence>, threshold: f32) {
    // Where very many joints meet, all weights are small and the heaviest must still stay.
    let threshold = threshold.min(heaviest(row).map_or(0.0, |top| top.weight / 4.0));
    row.iter_mut().for_each(|influence| influence.weight = influence.weight.min(2.0 * (influence.weight - threshold)));
    row.retain(|influence| influence.weight > 0.0);
}

/// Keeps the `most` heaviest joints. Each loses the weight of the first one dropped, so a joint has
/// faded to nothing where it changes places with that one.
pub fn limit(row: &mut Vec<Influence>, most: usize) {
    if row.len() <= most {
        return;
    }
    sort_heaviest_first(row);
    let dropped = row[most].weight;
    row.truncate(most);
    if row.first().is_some_and(|top| top.weight > dropped) {
        row.iter_mut().for_each(|influence| influence.weight -= dropped);
        row.retain(|influence| influence.weight > 0.0);
    }
}

/// Keeps the `most` heaviest joints as they are, for weights that someone chose and expects to find again.
pub fn keep_heaviest(row: &mut Vec<Influence>, most: usize) {
    if row.len() > most {
        sort_heaviest_first(row);
        row.truncate(most);
    }
}

/// Scales the row to the given total. Dividing in f64 keeps the f32 sum within the validator's tolerance.
pub fn normalize(row: &mut Vec<Influence>, wanted: f64) {
    let sum = total(row);
    row.iter_mut().for_each(|influence| influence.weight = (f64::from(influence.weight) / sum * wanted) as f32);
    row.retain(|influence| influence.weight > 0.0);
}
