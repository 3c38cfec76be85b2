//! A skeleton without its controls, sockets, end markers and twist joints, measured.

use super::vocabulary::{self, Reading, Term};
use crate::anatomy::name_hints::{self, Hint, Side};
use crate::math::{Aabb, Vec3, linear_part};
use crate::model::Skeleton;

/// Joints closer than this share of the skeleton's size stand on one spot.
const SAME_SPOT: f64 = 2e-3;
/// With this many joints marked as deforming, the others are the rig's machinery.
const MARKED: usize = 8;

pub struct Tree<'a> {
    pub skeleton: &'a Skeleton,
    pub at: Vec<Vec3>,
    pub readings: Vec<Reading>,
    pub hints: Vec<Hint>,
    /// Whether the joint is in this tree.
    pub is_bone: Vec<bool>,
    /// The nearest bone above each joint.
    pub parents: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    /// The length of the longest path down from each bone, and the child that it goes through.
    pub reach: Vec<f64>,
    pub next: Vec<Option<usize>>,
    /// The diagonal of the box around the bones.
    pub size: f64,
}

impl<'a> Tree<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let count = skeleton.len();
        let readings = vocabulary::read(skeleton);
        let names = name_hints::own_names(skeleton);
        let hint = |joint: usize| match readings[joint] {
            Reading { is_mapped: true, term: Some(_), .. } => Hint::None,
            _ => name_hints::hint(&names[joint]),
        };
        let hints: Vec<Hint> = (0..count).map(hint).collect();
        let (at, is_placed) = positions(skeleton);
        let is_bone = bones(skeleton, &hints, &readings, &is_placed);
        let (mut parents, mut children) = (vec![None; count], vec![Vec::new(); count]);
        let mut bounds = Aabb::EMPTY;
        for joint in 0..count {
            parents[joint] = skeleton.parent(joint).and_then(|up| if is_bone[up] { Some(up) } else { parents[up] });
            if is_bone[joint] {
                parents[joint].into_iter().for_each(|parent: usize| children[parent].push(joint));
                bounds.include(&at[joint]);
            }
        }
        let (mut reach, mut next) = (vec![0.0; count], vec![None; count]);
        for joint in (0..count).rev() {
            let through = |child: usize| reach[child] + (at[child] - at[joint]).norm();
            let own = children[joint].iter().copied().filter(|&child| readings[child].term != Some(Term::Accessory));
            next[joint] = greatest(own, through);
            reach[joint] = next[joint].map_or(0.0, through);
        }
        let size = if is_bone.contains(&true) { bounds.diagonal().max(1e-100) } else { 1.0 };
        Self { skeleton, at, readings, hints, is_bone, parents, children, reach, next, size }
    }

    pub fn bones(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.at.len()).filter(|&joint| self.is_bone[joint])
    }

    pub fn is(&self, joint: usize, term: Term) -> bool {
        self.readings[joint].term == Some(term)
    }

    /// The bone that a humanoid map calls so, or else the first that is named so.
    pub fn named(&self, term: Term, side: Option<Side>) -> Option<usize> {
        let mut found = self.bones().filter(|&joint| self.is(joint, term) && self.readings[joint].side == side);
        found.clone().find(|&joint| self.readings[joint].is_mapped).or_else(|| found.next())
    }

    pub fn distance(&self, a: usize, b: usize) -> f64 {
        (self.at[a] - self.at[b]).norm()
    }

    pub fn coincide(&self, a: usize, b: usize) -> bool {
        self.distance(a, b) < SAME_SPOT * self.size
    }

    /// Whether `joint` is `top` or hangs from it.
    pub fn holds(&self, top: usize, joint: usize) -> bool {
        self.skeleton.subtree(top).contains(&joint)
    }

    /// The longest path down, from the joint itself.
    pub fn path(&self, joint: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(joint), |&above| self.next[above])
    }

    /// The joint itself, then the bones above it.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&below| self.parents[below])
    }

    pub fn common_ancestor(&self, a: usize, b: usize) -> Option<usize> {
        self.lineage(a).find(|&above| self.holds(above, b))
    }

    /// Where the bone of `joint` ends, if it lies in its joint's axes as the bone before it does.
    pub fn continuation(&self, before: usize, joint: usize) -> Vec3 {
        let axes = |joint: usize| linear_part(&self.skeleton.joints[joint].bind);
        let bone = self.at[joint] - self.at[before];
        let turned = axes(before).try_inverse().map_or(bone, |inverse| axes(joint) * inverse * bone);
        let guess = self.at[joint] + turned.try_normalize(0.0).map_or(bone, |way| way * bone.norm());
        self.skeleton.joints[joint].tip.map_or(guess, |tip| tip.0)
    }
}

/// The first of the items with the highest score.
pub fn greatest<T: Copy>(items: impl IntoIterator<Item = T>, score: impl Fn(T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (item, score(item)));
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(item, _)| item)
}

/// Some exporters give joints without weights no bind matrix, which puts them on the root. They go to their parents.
fn positions(skeleton: &Skeleton) -> (Vec<Vec3>, Vec<bool>) {
    let mut at: Vec<Vec3> = skeleton.joints.iter().map(|joint| joint.position()).collect();
    let (mut is_placed, mut root) = (vec![true; at.len()], 0);
    for joint in 0..at.len() {
        match skeleton.parent(joint) {
            None => root = joint,
            Some(parent) if skeleton.joints[joint].bind == skeleton.joints[root].bind && at[parent] != at[root] => {
                (at[joint], is_placed[joint]) = (at[parent], false);
            }
            Some(_) => {}
        }
    }
    (at, is_placed)
}

fn bones(skeleton: &Skeleton, hints: &[Hint], readings: &[Reading], is_placed: &[bool]) -> Vec<bool> {
    let marked: Vec<bool> = skeleton.joints.iter().map(|joint| name_hints::is_marked_deforming(&joint.name)).collect();
    let has_machinery = marked.iter().filter(|&&marked| marked).count() >= MARKED;
    let (mut is_bone, mut holds_bones) = (vec![false; hints.len()], vec![false; hints.len()]);
    for joint in (0..hints.len()).rev() {
        let is_helper = !is_placed[joint] || matches!(hints[joint], Hint::End | Hint::Control | Hint::Socket);
        is_bone[joint] = match hints[joint] {
            _ if readings[joint].is_mapped => true,
            Hint::Twist => false,
            _ if has_machinery => marked[joint],
            _ => !is_helper || holds_bones[joint],
        };
        if let Some(parent) = skeleton.parent(joint) {
            holds_bones[parent] |= is_bone[joint] || holds_bones[joint];
        }
    }
    is_bone
}
