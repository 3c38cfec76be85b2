//! How far apart two bones are along the skeleton. A thumb may touch a thigh and still be many bones from it.

use crate::anatomy::tolerances::MOST_COMPARED;
use crate::math::Vec3;

pub struct TreeDistance {
    parents: Vec<Option<usize>>,
    heads: Vec<Vec3>,
    tops: Vec<usize>,
}

impl TreeDistance {
    /// Every parent comes before its children.
    pub fn new(parents: Vec<Option<usize>>, heads: &[Vec3]) -> Self {
        let mut tops = Vec::with_capacity(parents.len());
        for (joint, parent) in parents.iter().enumerate() {
            tops.push(parent.map_or(joint, |parent| tops[parent]));
        }
        Self { parents, heads: heads.to_vec(), tops }
    }

    /// The length of the skeleton between two joints' bones: zero for a parent and its child, and `None` for
    /// joints of different trees.
    pub fn gap(&self, a: usize, b: usize) -> Option<f64> {
        if self.tops[a] != self.tops[b] {
            return None;
        }
        let (mut early, mut late, mut gap) = (a.min(b), a.max(b), 0.0);
        for _ in 0..MOST_COMPARED {
            let Some(parent) = self.parents[late].filter(|&parent| late != early && parent != early) else { break };
            // Siblings are as far apart as their heads, however long their parent's bone is.
            let next = if self.parents[early] == Some(parent) { early } else { parent };
            gap += (self.heads[late] - self.heads[next]).norm();
            (early, late) = (early.min(next), early.max(next));
        }
        Some(gap)
    }
}
