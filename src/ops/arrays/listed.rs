//! The order in which all arrays list the joints.

use crate::model::{Joint, Layout, Skeleton};

pub struct ListedJoints {
    /// All the skeletons as one, depth first.
    pub skeleton: Skeleton,
    /// For each of its joints, the place in the arrays.
    pub places: Vec<usize>,
    order: Vec<usize>,
}

impl ListedJoints {
    /// By their nodes, so that a caller's own order comes back, unless a child would then come before its parent.
    pub fn of(layout: &Layout) -> Self {
        let skeleton = Skeleton::joined(layout.rigs.iter().map(|rig| &rig.skeleton));
        let mut order: Vec<usize> = (0..skeleton.len()).collect();
        if skeleton.joints.iter().all(|joint| joint.parent.is_none_or(|parent| skeleton.node(parent) < joint.node)) {
            order.sort_by_key(|&joint| skeleton.node(joint));
        }
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &joint)| places[joint] = place);
        Self { skeleton, places, order }
    }

    pub fn in_order(&self) -> impl Iterator<Item = &Joint> {
        self.order.iter().map(|&joint| &self.skeleton.joints[joint])
    }

    /// Puts one value for each of the skeleton's joints into the arrays' order.
    pub fn reordered<T: Clone>(&self, values: &[T]) -> Vec<T> {
        self.order.iter().map(|&joint| values[joint].clone()).collect()
    }
}
