//! Disjoint sets, and lists of lists in two flat arrays.

use std::ops::Range;

use rayon::prelude::*;

/// Stands for no vertex, edge or island in a list of indices.
pub const NONE: u32 = u32::MAX;

/// Union-find in which a set's representative is its smallest member.
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    #[inline]
    pub fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            let grandparent = self.0[self.0[item as usize] as usize];
            self.0[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    /// By Rem's method, which stops as soon as the two paths meet (Patwary, Blair and Manne 2010).
    #[inline]
    pub fn join(&mut self, mut a: u32, mut b: u32) {
        loop {
            let (above_a, above_b) = (self.0[a as usize], self.0[b as usize]);
            if above_a == above_b {
                return;
            }
            let (higher, lower) = if above_a > above_b { (a, b) } else { (b, a) };
            self.0[higher as usize] = above_a.min(above_b);
            (a, b) = (above_a.max(above_b), lower);
        }
    }

    /// Each item's set, numbered in order of first appearance, and the number of sets.
    pub fn labels(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        for item in 0..self.0.len() {
            // A parent is smaller than its child, so it already holds its label.
            let parent = self.0[item] as usize;
            self.0[item] = if parent == item { count } else { self.0[parent] };
            count += u32::from(parent == item);
        }
        (self.0, count as usize)
    }
}

/// A list of items for each key.
#[derive(Debug, Clone, PartialEq)]
pub struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy + Default> Groups<T> {
    /// Sorts `(key, item)` pairs into `count` groups, keeping their order. `pairs` is walked twice.
    pub fn collect(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[count + 1] as usize];
        pairs.for_each(|(key, item)| {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// The groups that `group_at` gives for `0..count`, on all threads. They may lie scattered: each is looked up
    /// before any is copied, so that the cache misses overlap.
    pub fn gather<'a>(count: usize, group_at: impl Fn(usize) -> &'a [T] + Sync) -> Self
    where
        T: Send + Sync + 'a,
    {
        const CHUNK: usize = 1024;
        let mut starts = vec![0; count + 1];
        let lengths = starts[1..].par_iter_mut().enumerate().with_min_len(CHUNK);
        lengths.for_each(|(key, length)| *length = group_at(key).len() as u32);
        for key in 1..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[count] as usize];
        let mut rest = &mut items[..];
        let chunks = (0..count).step_by(CHUNK).map(|first| first..count.min(first + CHUNK));
        let split =
            |keys: Range<usize>| Some((rest.split_off_mut(..(starts[keys.end] - starts[keys.start]) as usize)?, keys));
        chunks.filter_map(split).collect::<Vec<_>>().into_par_iter().for_each(|(places, keys)| {
            let groups: Vec<(&[T], Option<T>)> =
                keys.map(&group_at).map(|group| (group, group.first().copied())).collect();
            let mut places = places.iter_mut();
            for (group, first) in groups {
                first.iter().chain(group.iter().skip(1)).zip(&mut places).for_each(|(item, place)| *place = *item);
            }
        });
        Self { starts, items }
    }
}

impl<T> Groups<T> {
    pub fn empty(groups: usize) -> Self {
        Self { starts: vec![0; groups + 1], items: Vec::new() }
    }

    pub fn with_capacity(groups: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(groups + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.items.clear();
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn push(&mut self, group: impl IntoIterator<Item = T>) {
        self.items.extend(group);
        self.starts.push(self.items.len() as u32);
    }

    /// The groups of all `parts`, one after the other.
    pub fn concat(parts: Vec<Self>) -> Self {
        let mut all =
            Self::with_capacity(parts.iter().map(Self::len).sum(), parts.iter().map(|part| part.items.len()).sum());
        for part in parts {
            let base = all.items.len() as u32;
            all.starts.extend(part.starts[1..].iter().map(|start| base + start));
            all.items.extend(part.items);
        }
        all
    }

    /// Where each group starts and the last one ends, and all the items.
    pub fn into_parts(self) -> (Vec<u32>, Vec<T>) {
        (self.starts, self.items)
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        self.span(key..key + 1)
    }

    pub fn get_mut(&mut self, key: usize) -> &mut [T] {
        &mut self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }

    /// The items of several neighbouring groups.
    #[inline]
    pub fn span(&self, keys: Range<usize>) -> &[T] {
        &self.items[self.starts[keys.start] as usize..self.starts[keys.end] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|key| self.get(key))
    }
}
