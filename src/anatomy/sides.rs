//! Pairs a skeleton's left and right joints, and tells which is which.

use std::collections::{HashMap, HashSet};

use super::mirror::{EXACT, Mirror};
use super::name_hints;
use crate::anatomy::body::Body;
use crate::math::Vec3;
use crate::model::{Joint, Skeleton};
use crate::support::error::{Checked, Fault};

/// A joint that was placed by hand may be this far from its counterpart's image, in diagonals.
pub const ROUGHLY: f64 = 0.01;

/// Pairs joints by name and then by position. The plane's normal points to the character's left.
pub fn find_sides(skeleton: &Skeleton, heads: &[Vec3]) -> Checked<Mirror> {
    // Some exporters end every name in its own serial number.
    let pairs =
        [pairs_by(skeleton, |joint| Some(&joint.name)), pairs_by(skeleton, |joint| Some(without_serial(&joint.name)))];
    let pairs = pairs.into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
    // A humanoid map has the last word, then the names, and then the way that the body faces.
    let mapped = pairs_by(skeleton, |joint| joint.humanoid.as_deref());
    let is_mapped: HashSet<usize> = mapped.iter().flat_map(|&(left, right)| [left, right]).collect();
    let leftward = |pairs: &[(usize, usize)]| {
        pairs.iter().map(|&(left, right)| heads[left] - heads[right]).sum::<Vec3>().try_normalize(1e-9)
    };
    let left = leftward(&mapped).or_else(|| leftward(&pairs));
    let named = pairs.into_iter().filter(|(left, right)| !is_mapped.contains(left) && !is_mapped.contains(right));
    let pairs: Vec<(usize, usize)> = named.chain(mapped).collect();
    let body = Body::of(skeleton);
    let by_position = [EXACT, ROUGHLY].into_iter().find_map(|within| Mirror::find(skeleton, &body, heads, within));
    let by_names = || Mirror::plane_of(skeleton, &body, heads).filter(|_| !pairs.is_empty());
    by_position.or_else(by_names).map(|mirror| mirror.with_pairs(&pairs, left)).ok_or_else(|| {
        Fault::new(
            "",
            "no joints pair up, by name or by position",
            "name the two sides alike, with .L and .R, Left and Right, or _l and _r",
        )
    })
}

fn without_serial(name: &str) -> &str {
    let serial = name.rsplit_once('_').filter(|(_, digits)| digits.bytes().all(|digit| digit.is_ascii_digit()));
    serial.map_or(name, |(stem, _)| stem)
}

/// `(left, right)` joints, among those whose `key` no other joint has.
fn pairs_by(skeleton: &Skeleton, key: fn(&Joint) -> Option<&str>) -> Vec<(usize, usize)> {
    let mut by_key: HashMap<&str, Option<usize>> = HashMap::new();
    for (index, name) in skeleton.joints.iter().enumerate().filter_map(|(index, joint)| Some((index, key(joint)?))) {
        by_key.entry(name).and_modify(|known| *known = None).or_insert(Some(index));
    }
    let pair = |joint: &Joint| {
        let name = key(joint)?;
        Some((by_key[name]?, (*by_key.get(name_hints::right_of(name)?.as_str())?)?))
    };
    skeleton.joints.iter().filter_map(pair).collect()
}
