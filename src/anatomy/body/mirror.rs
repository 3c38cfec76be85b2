//! The plane between the left and the right, from sibling branches of equal length and from names.

use super::tree::{Tree, greatest};
use crate::anatomy::name_hints::Side;
use crate::math::{Vec3, snapped};

/// Twin branches differ in length by less than this share.
const TWINS: f64 = 0.1;
/// Twins count from where they are this share of the skeleton's size apart.
const APART: f64 = 0.02;
/// The cosine within which two pairs agree on the plane.
const AGREE: f64 = 0.95;
/// Only this many pairs of twins vote, the longest first, which bounds the work.
const VOTERS: usize = 32;
/// Twins are compared by this many of their first joints.
const FIRST_JOINTS: usize = 16;
/// A normal within this cosine (3°) of an axis of the world is that axis.
const ON_AXIS: f64 = 0.9986;

#[derive(Debug, Clone, Copy)]
pub struct Mirror {
    /// A unit vector. It points to the joints that are named left, if `is_named`.
    pub normal: Vec3,
    pub centre: Vec3,
    pub is_named: bool,
}

impl Mirror {
    pub fn offset(&self, point: &Vec3) -> f64 {
        (point - self.centre).dot(&self.normal)
    }

    /// The two limbs, with the one on the side of the normal first.
    pub fn ordered<T>(&self, mut pair: [T; 2], at: impl Fn(&T) -> Vec3) -> [T; 2] {
        pair.sort_by(|a, b| self.offset(&at(b)).total_cmp(&self.offset(&at(a))));
        pair
    }

    /// The part of a vector that lies in the plane.
    pub fn flatten(&self, vector: Vec3) -> Vec3 {
        vector - self.normal * vector.dot(&self.normal)
    }
}

#[derive(Clone, Copy)]
struct Vote {
    normal: Vec3,
    centre: Vec3,
    weight: f64,
}

pub fn find(tree: &Tree) -> Option<Mirror> {
    let count = |side| tree.bones().filter(|&joint| tree.readings[joint].side == Some(side)).count();
    if Side::BOTH.into_iter().any(|side| count(side.opposite()) == 0 && 2 * count(side) > tree.bones().count()) {
        // A single hand, whose fingers are no twins.
        return None;
    }
    let named = by_names(tree);
    let mut votes = twins(tree);
    votes.retain(|vote| named.is_none_or(|named| named.normal.dot(&vote.normal).abs() > 0.7));
    votes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    votes.truncate(VOTERS);
    let agreeing = |with: Vote| votes.iter().filter(move |vote| vote.normal.dot(&with.normal).abs() > AGREE);
    let best = greatest(votes.iter().copied(), |vote| agreeing(vote).map(|other| other.weight).sum());
    let (normal, centre) = match best {
        Some(best) => {
            let toward = named.map_or(best.normal, |named| named.normal);
            let normal: Vec3 = agreeing(best).map(|v| v.normal * v.weight * v.normal.dot(&toward).signum()).sum();
            let centre: Vec3 = agreeing(best).map(|vote| vote.centre * vote.weight).sum();
            (normal.try_normalize(0.0)?, centre / agreeing(best).map(|vote| vote.weight).sum::<f64>())
        }
        None => named.map(|named| (named.normal, named.centre))?,
    };
    Some(Mirror { normal: snapped(normal, ON_AXIS), centre, is_named: named.is_some() })
}

fn twins(tree: &Tree) -> Vec<Vote> {
    let roots: Vec<usize> = tree.bones().filter(|&joint| tree.parents[joint].is_none()).collect();
    let mut lengths = vec![0.0; tree.at.len()];
    for joint in tree.bones().rev() {
        if let Some(parent) = tree.parents[joint] {
            lengths[parent] += lengths[joint] + tree.distance(joint, parent);
        }
    }
    let mut votes = Vec::new();
    for siblings in tree.children.iter().chain([&roots]).filter(|siblings| siblings.len() > 1) {
        let mut sorted = siblings.clone();
        sorted.sort_by(|&a, &b| tree.reach[a].total_cmp(&tree.reach[b]));
        // Four legs of one length need not be sorted in pairs.
        for (place, &a) in sorted.iter().enumerate() {
            votes.extend(
                sorted[place + 1..].iter().take(3).filter_map(|&b| vote(tree, a, b, lengths[a].min(lengths[b]))),
            );
        }
    }
    votes
}

/// `length` is that of all the bones in either branch.
fn vote(tree: &Tree, a: usize, b: usize, length: f64) -> Option<Vote> {
    let likeness = 1.0 - (tree.reach[b] - tree.reach[a]) / (TWINS * tree.reach[b]);
    let mut steps = tree.path(a).zip(tree.path(b)).take(FIRST_JOINTS);
    let (left, right) = steps.find(|&(left, right)| tree.distance(left, right) > APART * tree.size)?;
    let (normal, centre) = ((tree.at[left] - tree.at[right]).normalize(), (tree.at[left] + tree.at[right]) / 2.0);
    // Their parent is on the plane, unlike that of a neck and a tail which happen to be as long.
    let aside = tree.parents[a].map_or(0.0, |parent| (tree.at[parent] - centre).dot(&normal).abs());
    let centring = 1.0 - 4.0 * aside / tree.distance(left, right);
    let is_alike = tree.path(a).take(FIRST_JOINTS).count() == tree.path(b).take(FIRST_JOINTS).count();
    let weight = length * likeness * centring * if is_alike { 1.0 } else { 0.3 };
    (likeness > 0.0 && centring > 0.0 && weight > 0.05 * tree.size).then_some(Vote { normal, centre, weight })
}

fn by_names(tree: &Tree) -> Option<Vote> {
    let middle = |side: Side| {
        let own = tree.bones().filter(|&joint| tree.readings[joint].side == Some(side));
        let count = own.clone().count();
        (count > 0).then(|| own.map(|joint| tree.at[joint]).sum::<Vec3>() / count as f64)
    };
    let (left, right) = (middle(Side::Left)?, middle(Side::Right)?);
    let unsided = tree.bones().filter(|&joint| tree.readings[joint].side.is_none()).map(|joint| tree.at[joint]);
    let between = (left + right) / 2.0;
    let centre = greatest(unsided, |at| -(at - between).norm()).unwrap_or(between);
    Some(Vote { normal: (left - right).try_normalize(1e-3 * tree.size)?, centre, weight: 1.0 })
}
