//! Limbs by shape alone: branches that keep to one side, have a twin on the other, and hold two long bones.

use super::limb::{LimbChain, Pair};
use super::mirror::Mirror;
use super::tree::{Tree, greatest};
use super::vocabulary::Term;
use crate::anatomy::name_hints::Hint;
use crate::math::{Segment, Vec3, direction};

/// Only this many branches of each side are looked at, the longest first, which bounds the work.
const MOST_BRANCHES: usize = 24;
/// A limb's long bones are sought among this many of a branch's first joints.
const MOST_JOINTS: usize = 12;
/// A body has at most this many pairs of limbs.
const MOST_PAIRS: usize = 8;
/// A branch leaves the mirror plane by at least this share of the skeleton's size.
const ASIDE: f64 = 0.01;
/// The share of a limb's score that is left for each joint that divides a long bone evenly, as twist joints do.
const SKIP_IN_LINE: f64 = 0.8;
/// The share of a limb's score that is left for any other joint within a long bone.
const SKIP_BENT: f64 = 0.3;
/// The second pair scores at least this share of the first, as a tyrannosaur's arms do.
const SECOND_PAIR: f64 = 0.15;
/// Further pairs score at least this share of the second, unlike ears and skirts.
const FURTHER_PAIR: f64 = 0.7;

struct Candidate {
    limb: LimbChain,
    score: f64,
}

/// The likeliest pair first.
pub fn pairs(tree: &Tree, mirror: &Mirror) -> Vec<Pair> {
    let sides = sides(tree, mirror);
    let is_on_trunk =
        |&joint: &usize| sides[joint] == 0 && tree.parents[joint].is_some_and(|up| !tree.coincide(up, joint));
    let trunk: Vec<Vec3> = tree.bones().filter(is_on_trunk).map(|joint| tree.at[joint]).collect();
    let [near, mut far] = tops(tree, &sides)
        .map(|tops| tops.into_iter().filter_map(|top| candidate(tree, mirror, &trunk, top)).collect::<Vec<_>>());
    let mut scored: Vec<(f64, Pair)> = Vec::new();
    for own in near {
        let (upper, length) = (tree.at[own.limb.upper], tree.distance(own.limb.upper, own.limb.lower));
        let misfit = |place: usize| {
            let other: &LimbChain = &far[place].limb;
            let apart = mirror.flatten(tree.at[other.upper] - upper).norm();
            let lopsided = (tree.distance(other.upper, other.lower) - length).abs();
            (apart + lopsided + 0.1 * mirror.flatten(other.tip - own.limb.tip).norm()) / length
        };
        if let Some(place) = greatest(0..far.len(), |place| -misfit(place)).filter(|&place| misfit(place) < 1.0) {
            let twin = far.remove(place);
            scored.push((own.score.min(twin.score), [own.limb, twin.limb]));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let scores: Vec<f64> = scored.iter().map(|pair| pair.0).take(MOST_PAIRS).collect();
    let counts = |&rank: &usize| match rank {
        0 => scores[0] > 0.03 * tree.size,
        1 => scores[1] > SECOND_PAIR * scores[0],
        _ => scores[rank] > FURTHER_PAIR * scores[1],
    };
    let count = (0..scores.len()).take_while(counts).count();
    scored.into_iter().take(count).map(|(_, pair)| pair).collect()
}

/// For each bone, 1 or -1 if it and all below it keep to that side of the plane, and otherwise 0.
fn sides(tree: &Tree, mirror: &Mirror) -> Vec<i8> {
    let mut spans: Vec<(f64, f64)> = tree.at.iter().map(|at| (mirror.offset(at), mirror.offset(at))).collect();
    for joint in tree.bones().rev() {
        if let Some(parent) = tree.parents[joint] {
            spans[parent] = (spans[parent].0.min(spans[joint].0), spans[parent].1.max(spans[joint].1));
        }
    }
    let keeps_to = |far: f64, back: f64| far > ASIDE * tree.size && back < 0.3 * far;
    spans.iter().map(|&(low, high)| i8::from(keeps_to(high, -low)) - i8::from(keeps_to(-low, high))).collect()
}

/// The first joints of the branches of each side.
fn tops(tree: &Tree, sides: &[i8]) -> [Vec<usize>; 2] {
    [1, -1].map(|side| {
        let starts = |&joint: &usize| sides[joint] == side && tree.parents[joint].is_none_or(|up| sides[up] != side);
        let mut tops = Vec::new();
        for top in tree.bones().filter(starts) {
            // Several legs may share one joint beside the spine.
            let is_long = |&child: &usize| tree.reach[child] > 0.7 * tree.reach[top];
            let long: Vec<usize> = tree.children[top].iter().copied().filter(is_long).collect();
            tops.extend(if long.len() > 1 { long } else { vec![top] });
        }
        tops.retain(|&top| !tree.is(top, Term::Accessory));
        tops.sort_by(|&a, &b| tree.reach[b].total_cmp(&tree.reach[a]));
        tops.truncate(MOST_BRANCHES);
        tops
    })
}

/// Picks the three joints of a branch that span its two longest bones.
fn candidate(tree: &Tree, mirror: &Mirror, trunk: &[Vec3], top: usize) -> Option<Candidate> {
    let whole: Vec<usize> = tree.path(top).take(MOST_JOINTS).collect();
    let mut path = whole.clone();
    path.dedup_by(|later, earlier| tree.coincide(*later, *earlier));
    let &[.., before, last] = path.as_slice() else { return None };
    path.extend(loose_end(tree, mirror, before, last, top));
    let count = path.len();
    let triples = (0..count).flat_map(|a| (a + 1..count.min(a + 4)).map(move |b| (a, b)));
    let triples = triples.flat_map(|(a, b)| (b + 1..count.min(b + 4)).map(move |c| [a, b, c]));
    let stub = (tree.distance(before, last) * girdle_discount(tree, mirror, before, last), before, last, None);
    let best = greatest(triples, |triple| score(tree, mirror, &path, triple))
        .map(|[a, b, c]| (score(tree, mirror, &path, [a, b, c]), path[a], path[b], Some(path[c])));
    // A clavicle and two long bones, with no hand.
    let (score, upper, lower, end) = best.filter(|best| count > 3 || best.0 > 0.45 * stub.0).unwrap_or(stub);
    let girdle = whole.into_iter().take_while(|&joint| joint != upper).collect();
    // The controls of a foot hang from the root, far from the trunk.
    let reach = tree.distance(upper, lower).max(0.4 * tree.reach[upper]);
    let is_near = |point: &Vec3| mirror.flatten(point - tree.at[top]).norm() < reach;
    let is_on_root = tree.parents[top].is_none_or(|parent| tree.lineage(parent).all(|up| tree.coincide(up, parent)));
    let is_control = is_on_root && !trunk.is_empty() && !trunk.iter().any(is_near);
    let score = score * if count == 2 { 0.6 } else { 1.0 } * if is_control { 0.1 } else { 1.0 };
    Some(Candidate { limb: LimbChain::new(tree, girdle, upper, lower, end), score })
}

fn score(tree: &Tree, mirror: &Mirror, path: &[usize], [a, b, c]: [usize; 3]) -> f64 {
    let skips = |from: usize, to: usize| {
        let bone = Segment::new(tree.at[path[from]], tree.at[path[to]]);
        let even = |place: usize| bone.at((place - from) as f64 / (to - from) as f64);
        let is_in_line = |place: usize| (even(place) - tree.at[path[place]]).norm() < 0.05 * bone.length();
        (from + 1..to).map(|place| if is_in_line(place) { SKIP_IN_LINE } else { SKIP_BENT }).product::<f64>()
    };
    let (first, second) = (tree.distance(path[a], path[b]), tree.distance(path[b], path[c]));
    let has_digits = tree.children[path[c]].iter().filter(|&&child| tree.next[child].is_some()).count() > 1;
    let length = 0.75 * first.min(second) + 0.25 * first.max(second);
    length
        * skips(a, b)
        * skips(b, c)
        * girdle_discount(tree, mirror, path[a], path[a + 1])
        * if has_digits { 1.5 } else { 1.0 }
}

/// A bone that starts on the spine is a clavicle or a side of the pelvis.
fn girdle_discount(tree: &Tree, mirror: &Mirror, joint: usize, next: usize) -> f64 {
    if mirror.offset(&tree.at[joint]).abs() < 0.15 * mirror.offset(&tree.at[next]).abs() { 0.3 } else { 1.0 }
}

/// The hand or foot that lies where the bone of `last` ends, but hangs from the root or from a control.
pub fn loose_end(tree: &Tree, mirror: &Mirror, before: usize, last: usize, top: usize) -> Option<usize> {
    let (from, length) = (tree.at[last], tree.distance(before, last));
    let way = direction(tree.continuation(before, last) - from);
    let aim = |joint: usize| direction(tree.at[joint] - from).dot(&way);
    let is_central = |point: &Vec3| mirror.offset(point).abs() < ASIDE * tree.size;
    let is_loose = |&joint: &usize| {
        (0.3 * length..3.5 * length).contains(&tree.distance(last, joint))
            && aim(joint) > 0.8
            && !tree.holds(top, joint)
            && tree.reach[joint] < tree.distance(last, joint)
            && mirror.offset(&tree.at[joint]) * mirror.offset(&from) > 0.0
            && !is_central(&tree.at[joint])
            && tree.hints[joint] != Hint::End
            && tree.skeleton.parent(joint).is_none_or(|up| tree.holds(up, top) && is_central(&tree.at[up]))
    };
    greatest((0..tree.at.len()).filter(is_loose), |joint| aim(joint) - 0.05 * tree.distance(last, joint) / length)
}
