//! Keeps passes over large arrays from waiting on memory.

use std::ops::Range;

const LINE: usize = 64;
/// More than this would push its own start out of the cache.
const MOST_BYTES: usize = 400 << 10;

/// Brings a stretch that is about to be read in scattered order into the cache. The processor fetches a run many
/// times faster than it does the same lines one by one. What lies outside `items` is passed over.
#[inline]
pub fn warm<T: Copy>(items: &[T], stretch: Range<usize>) {
    let run = items.get(stretch.start..stretch.end.min(items.len())).unwrap_or(&[]);
    if size_of_val(run) <= MOST_BYTES {
        warm_each(run.iter().step_by((LINE / size_of::<T>()).max(1)).copied());
    }
}

/// Reads scattered values in a loop so short that their cache misses overlap.
#[inline]
pub fn warm_each<T>(values: impl Iterator<Item = T>) {
    values.for_each(|value| _ = std::hint::black_box(value));
}
