//! Skin weights as a short list for each vertex. A vertices × joints matrix is never held.

use std::ops::Range;

use rayon::prelude::*;

use crate::model::ids::JointId;
use crate::support::sets::Groups;

/// So many rows are worth a thread.
const CHUNK: usize = 512;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Influence {
    pub joint: JointId,
    pub weight: f32,
}

impl Influence {
    pub fn whole(joint: usize) -> Self {
        Self { joint: JointId::new(joint), weight: 1.0 }
    }
}

/// No row lists a joint twice.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Weights(Groups<Influence>);

impl Weights {
    /// Has `fill` write each vertex's row into an empty list, on all threads.
    pub fn build(count: usize, fill: impl Fn(usize, &mut Vec<Influence>) + Sync) -> Self {
        Self(Groups::concat(Chunks::build(count, |(), vertex, row| fill(vertex, row)).0))
    }

    /// Rows that are all empty.
    pub fn empty(count: usize) -> Self {
        Self(Groups::empty(count))
    }

    /// Has `edit` change a copy of each row.
    pub fn map(&self, edit: impl Fn(usize, &mut Vec<Influence>) + Sync) -> Self {
        Self::build(self.len(), |vertex, row| {
            row.extend_from_slice(self.row(vertex));
            edit(vertex, row);
        })
    }

    /// Moves each joint's weight to another. Weights that land on one joint add up.
    pub fn reassigned(&self, new_joint: impl Fn(JointId) -> JointId + Sync) -> Self {
        Self::build(self.len(), |vertex, row| {
            for &influence in self.row(vertex) {
                add_scaled(row, &[Influence { joint: new_joint(influence.joint), ..influence }], 1.0);
            }
        })
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push_row(&mut self, row: &[Influence]) {
        self.0.push(row.iter().copied());
    }

    #[inline]
    pub fn row(&self, vertex: usize) -> &[Influence] {
        self.0.get(vertex)
    }

    /// The influences of several vertices, end to end.
    pub fn rows(&self, vertices: Range<usize>) -> &[Influence] {
        self.0.span(vertices)
    }

    /// The most joints that one of these vertices follows.
    pub fn widest(&self, vertices: Range<usize>) -> usize {
        vertices.map(|vertex| self.row(vertex).len()).max().unwrap_or(0)
    }

    /// Adds to `row` the given shares of some vertices' rows.
    pub fn blend_into(&self, row: &mut Vec<Influence>, shares: impl IntoIterator<Item = (u32, f64)>) {
        for (vertex, share) in shares {
            add_scaled(row, self.row(vertex as usize), share as f32);
        }
    }
}

/// Rows as the threads left them, for a step between two others that need not pay for joining them.
pub struct Chunks(Vec<Groups<Influence>>);

impl Chunks {
    /// As [`Weights::build`]. `fill` also gets a state, which it may keep from one row to the next.
    pub fn build<S: Default>(count: usize, fill: impl Fn(&mut S, usize, &mut Vec<Influence>) + Sync) -> Self {
        let chunk = |(state, rows, row): &mut (S, Groups<Influence>, Vec<Influence>), chunk: usize| {
            rows.clear();
            for index in chunk * CHUNK..count.min((chunk + 1) * CHUNK) {
                fill(state, index, row);
                rows.push(row.iter().copied());
                row.clear();
            }
            rows.clone()
        };
        Self((0..count.div_ceil(CHUNK)).into_par_iter().map_init(Default::default, chunk).collect())
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Influence] {
        self.0[index / CHUNK].get(index % CHUNK)
    }

    /// The rows that `sources` names, in that order.
    pub fn gather(&self, sources: &[u32]) -> Weights {
        Weights(Groups::gather(sources.len(), |vertex| self.row(sources[vertex] as usize)))
    }
}

pub fn add_scaled(row: &mut Vec<Influence>, other: &[Influence], factor: f32) {
    for influence in other.iter().filter(|_| factor > 0.0) {
        match row.iter_mut().find(|known| known.joint == influence.joint) {
            Some(known) => known.weight += influence.weight * factor,
            None => row.push(Influence { weight: influence.weight * factor, ..*influence }),
        }
    }
}

pub fn weight_of(row: &[Influence], joint: JointId) -> f32 {
    row.iter().find(|influence| influence.joint == joint).map_or(0.0, |influence| influence.weight)
}

pub fn total(row: &[Influence]) -> f64 {
    row.iter().map(|influence| f64::from(influence.weight)).sum()
}

/// The L1 distance between two rows: 0 to 2 if they are normalized.
pub fn distance(a: &[Influence], b: &[Influence]) -> f64 {
    let in_a = a.iter().map(|influence| f64::from(influence.weight - weight_of(b, influence.joint)).abs());
    let only_in_b =
        b.iter().filter(|influence| weight_of(a, influence.joint) == 0.0).map(|influence| f64::from(influence.weight));
    in_a.chain(only_in_b).fold(0.0, |sum, part| sum + part)
}

pub fn sort_heaviest_first(row: &mut [Influence]) {
    row.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then(a.joint.cmp(&b.joint)));
}

pub fn heaviest(row: &[Influence]) -> Option<Influence> {
    row.iter().copied().max_by(|a, b| a.weight.total_cmp(&b.weight).then(b.joint.cmp(&a.joint)))
}
