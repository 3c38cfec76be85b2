//! A four-wide bounding volume hierarchy, split along a Morton curve.

use wide::f32x4;

use super::aabb::Aabb;
use super::shapes::Ray;
use super::vector::{Vec3, to_f32, to_f64};

/// The number of children of a node, which one SIMD instruction tests together.
const WIDTH: usize = 4;
/// Marks a slot that holds an item, not a node.
const ITEM: u32 = 1 << 31;
/// Boxes are stored in f32 and grown by this, so that rounding never hides an item.
const MARGIN: f32 = 1e-6;

/// Each level splits twice, by one of 60 Morton bits or in half, and leaves at most three entries behind.
type Stack<T> = arrayvec::ArrayVec<T, 192>;

#[derive(Clone, Copy)]
struct Node {
    /// `[min, max][axis][slot]`.
    bounds: [[[f32; WIDTH]; 3]; 2],
    slots: [u32; WIDTH],
    /// A bit for each slot that holds something.
    used: u32,
}

type Box32 = [[f32; 3]; 2];
const EMPTY: Box32 = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

pub struct BoxTree {
    nodes: Vec<Node>,
    bounds: Box32,
}

impl BoxTree {
    /// Indexes the boxes; queries name them by their position in `boxes`.
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let grown = |x: f32, sign: f32| x + sign * MARGIN * (1.0 + x.abs());
        let boxes: Vec<Box32> =
            boxes.map(|b| [to_f32(&b.min).map(|x| grown(x, -1.0)), to_f32(&b.max).map(|x| grown(x, 1.0))]).collect();
        let mut keys: Vec<u64> = (0..boxes.len() as u64).collect();
        sort_along_curve(&mut keys, &boxes);
        let mut tree = Self { nodes: Vec::with_capacity(boxes.len() / 2 + 1), bounds: EMPTY };
        tree.bounds = tree.build(&mut keys, &boxes, true);
        tree
    }

    pub fn of_points(points: &[Vec3]) -> Self {
        Self::new(points.iter().map(|point| Aabb::around([point])))
    }

    pub fn bounds(&self) -> Aabb {
        Aabb { min: to_f64(self.bounds[0]), max: to_f64(self.bounds[1]) }
    }

    /// Adds a node for `keys` and returns its box.
    fn build(&mut self, keys: &mut [u64], boxes: &[Box32], mut may_sort: bool) -> Box32 {
        // A far outlier squeezes all the others into one cell; give them the whole curve.
        if may_sort && keys.len() > 4 * WIDTH && keys[0] >> 32 == keys[keys.len() - 1] >> 32 {
            sort_along_curve(keys, boxes);
            may_sort = false;
        }
        let mut cuts = [0, 1, 2, 3, 4].map(|slot| keys.len().min(slot));
        if keys.len() > WIDTH {
            let middle = split(keys);
            cuts = [0, split(&keys[..middle]), middle, middle + split(&keys[middle..]), keys.len()];
        }
        let index = self.nodes.len();
        let mut node = Node { bounds: EMPTY.map(|corner| corner.map(|x| [x; WIDTH])), slots: [ITEM; WIDTH], used: 0 };
        self.nodes.push(node);
        let mut all = EMPTY;
        for slot in 0..WIDTH {
            let bounds;
            (node.slots[slot], bounds) = match &mut keys[cuts[slot]..cuts[slot + 1]] {
                [] => continue,
                &mut [key] => (key as u32 | ITEM, boxes[key as u32 as usize]),
                part => (self.nodes.len() as u32, self.build(part, boxes, may_sort)),
            };
            node.used |= 1 << slot;
            for axis in 0..3 {
                (node.bounds[0][axis][slot], node.bounds[1][axis][slot]) = (bounds[0][axis], bounds[1][axis]);
                (all[0][axis], all[1][axis]) =
                    (lesser(all[0][axis], bounds[0][axis]), greater(all[1][axis], bounds[1][axis]));
            }
        }
        self.nodes[index] = node;
        all
    }

    /// Calls `visit` with each item whose box the ray meets for `0 <= t <= reach`, until it returns
    /// true. Returns whether it did.
    #[inline]
    pub fn any_along(&self, ray: &Ray, reach: f64, mut visit: impl FnMut(usize) -> bool) -> bool {
        let origin = to_f32(&ray.origin).map(f32x4::splat);
        let inverse = to_f32(&ray.direction).map(|d| 1.0 / if d.abs() < 1e-30 { 1e-30 } else { d });
        let near_side = inverse.map(|x| usize::from(x < 0.0));
        let mut stack = Stack::new();
        stack.push(0u32);
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index as usize];
            let (mut enter, mut leave) = (f32x4::ZERO, f32x4::splat(reach as f32 * (1.0 + MARGIN)));
            for axis in 0..3 {
                let crossing = |side: usize| (f32x4::from(node.bounds[side][axis]) - origin[axis]) * inverse[axis];
                enter = enter.fast_max(crossing(near_side[axis]));
                leave = leave.fast_min(crossing(1 - near_side[axis]));
            }
            for slot in slots_in(enter.simd_le(leave).to_bitmask() & node.used) {
                let target = node.slots[slot];
                if target & ITEM == 0 {
                    stack.push(target);
                } else if visit((target & !ITEM) as usize) {
                    return true;
                }
            }
        }
        false
    }

    /// Calls `visit` with each item whose box is within `radius` of the point, near ones first.
    /// `visit` returns the radius to go on with, and a negative one ends the search.
    #[inline]
    pub fn within(&self, point: &Vec3, radius: f64, mut visit: impl FnMut(usize) -> f64) {
        let point = to_f32(point).map(f32x4::splat);
        let squared = |radius: f64| (radius * radius.abs()) as f32 * (1.0 + 8.0 * MARGIN);
        let mut limit = squared(radius);
        let mut stack = Stack::new();
        stack.push((0u32, 0.0f32));
        while let Some((target, distance)) = stack.pop() {
            if distance > limit {
                continue;
            }
            if target & ITEM != 0 {
                limit = squared(visit((target & !ITEM) as usize));
                continue;
            }
            let node = &self.nodes[target as usize];
            let gap = |axis: usize| {
                (f32x4::from(node.bounds[0][axis]) - point[axis])
                    .fast_max(point[axis] - f32x4::from(node.bounds[1][axis]))
                    .fast_max(f32x4::ZERO)
            };
            let distances = gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2);
            let first = stack.len();
            for slot in slots_in(distances.simd_le(f32x4::splat(limit)).to_bitmask() & node.used) {
                stack.push((node.slots[slot], distances.as_array()[slot]));
                // Only the nearest needs to be on top.
                let top = stack.len() - 1;
                if top > first && stack[top - 1].1 < stack[top].1 {
                    stack.swap(top - 1, top);
                }
            }
        }
    }

    /// Whether `test` holds for an item whose box is within `radius`. It tries `budget` items at most, so that a
    /// crowd on one spot takes no quadratic time.
    pub fn any_within(&self, point: &Vec3, radius: f64, mut budget: usize, test: impl Fn(usize) -> bool) -> bool {
        let mut found = false;
        self.within(point, radius, |item| {
            (found, budget) = (test(item), budget - 1);
            if found || budget == 0 { -1.0 } else { radius }
        });
        found
    }

    /// The item with the least `distance` below `radius`, and that distance. No item may be closer
    /// than its box.
    pub fn nearest(
        &self,
        point: &Vec3,
        mut radius: f64,
        mut distance: impl FnMut(usize) -> f64,
    ) -> Option<(usize, f64)> {
        let mut best = None;
        self.within(point, radius, |item| {
            let found = distance(item);
            if found < radius {
                (best, radius) = (Some((item, found)), found);
            }
            radius
        });
        best
    }
}

fn slots_in(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (mask != 0).then(|| mask.trailing_zeros() as usize % WIDTH)?;
        mask &= mask - 1;
        Some(slot)
    })
}

// Unlike `f32::min` and `f32::max`, these compile to one SIMD instruction.
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// Keys hold an item in their low half. This puts its Morton code in the high half, and sorts.
fn sort_along_curve(keys: &mut [u64], boxes: &[Box32]) {
    let centre = |key: u64| -> [f32; 3] {
        std::array::from_fn(|axis| boxes[key as u32 as usize][0][axis] + boxes[key as u32 as usize][1][axis])
    };
    let [min, max] = keys.iter().fold(EMPTY, |[min, max], &key| {
        let centre = centre(key);
        [
            std::array::from_fn(|axis| lesser(min[axis], centre[axis])),
            std::array::from_fn(|axis| greater(max[axis], centre[axis])),
        ]
    });
    let scale = 1023.0 / (0..3).map(|axis| max[axis] - min[axis]).fold(f32::MIN_POSITIVE, f32::max);
    for key in keys.iter_mut() {
        let centre = centre(*key);
        let code = (0..3)
            .fold(0, |code, axis| code << 1 | spread_bits((((centre[axis] - min[axis]) * scale) as u32).min(1023)));
        *key = u64::from(code) << 32 | u64::from(*key as u32);
    }
    keys.sort_unstable();
}

/// Puts two zeros after each of ten bits.
fn spread_bits(bits: u32) -> u32 {
    [(16, 0x0300_00FF), (8, 0x0300_F00F), (4, 0x030C_30C3), (2, 0x0924_9249)]
        .iter()
        .fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

/// Where sorted keys change in their highest differing Morton bit; the middle if they are few or alike.
fn split(keys: &[u64]) -> usize {
    let differing = keys.first().zip(keys.last()).map_or(0, |(first, last)| (first ^ last) >> 32);
    if differing == 0 || keys.len() <= WIDTH {
        return keys.len().div_ceil(2);
    }
    let bit = 1 << (32 + differing.ilog2());
    keys.partition_point(|key| key & bit == 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::shapes::Triangle;

    #[test]
    fn queries_agree_with_trying_everything() {
        for (seed, count) in [0, 1, 3, 5, 40, 700].into_iter().enumerate() {
            let mut rng = fastrand::Rng::with_seed(seed as u64);
            let mut point = || Vec3::from_fn(|_, _| rng.f64());
            let mut triangles: Vec<Triangle> = (0..count)
                .map(|_| (point(), point(), point()))
                .map(|(a, b, c)| Triangle([a, a.lerp(&b, 0.2), a.lerp(&c, 0.2)]))
                .collect();
            triangles.extend(triangles.first().map(|first| Triangle(first.0.map(|corner| corner * 1e6))));
            let tree = BoxTree::new(triangles.iter().map(|triangle| Aabb::around(&triangle.0)));
            for _ in 0..100 {
                let ray = Ray { origin: point(), direction: point() - point() };
                let distance =
                    |item: usize| (triangles[item].at(triangles[item].closest_to(&ray.origin)) - ray.origin).norm();
                assert_eq!(
                    tree.nearest(&ray.origin, f64::INFINITY, distance).map(|found| found.1),
                    (0..triangles.len()).map(distance).reduce(f64::min)
                );
                let blocks = |item: usize| triangles[item].crossing(&ray).is_some_and(|(t, _)| (0.0..1.0).contains(&t));
                assert_eq!(tree.any_along(&ray, 1.0, blocks), (0..triangles.len()).any(blocks));
            }
        }
    }
}
