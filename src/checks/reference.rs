//! A skeleton as shared animations see it: names and parents.

use std::collections::BTreeMap;

use crate::model::{Drivers, Layout, Skeleton};

/// The names and parents of a file's joints, from [`joint_tree`](crate::joint_tree).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JointTree {
    parents: BTreeMap<String, Option<String>>,
}

impl JointTree {
    /// The joints that `drivers` move are left out, as no shared animation has to know them.
    pub(crate) fn of(layout: &Layout, drivers: &Drivers) -> Self {
        let skeleton = Skeleton::joined(layout.rigs.iter().map(|rig| &rig.skeleton));
        let names = skeleton.unique_names();
        let is_own = |joint: &usize| !drivers.has_sub_joint(skeleton.node(*joint));
        let link = |joint: usize| {
            (names[joint].clone(), skeleton.ancestors(joint).find(is_own).map(|parent| names[parent].clone()))
        };
        Self { parents: (0..names.len()).filter(is_own).map(link).collect() }
    }

    /// The joints that only `self` has.
    pub(crate) fn not_in<'a>(&'a self, other: &Self) -> Vec<&'a String> {
        self.parents.keys().filter(|name| !other.parents.contains_key(*name)).collect()
    }

    /// The joints that both have, under different parents.
    pub(crate) fn moved_in<'a>(&'a self, other: &Self) -> Vec<&'a String> {
        let is_moved = |name: &&String| other.parents.get(*name).is_some_and(|parent| *parent != self.parents[*name]);
        self.parents.keys().filter(is_moved).collect()
    }
}
