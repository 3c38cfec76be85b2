//! The parts of the surface that the body does not hold, and how far each knot is from where it is fastened.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::grip::Holder;
use super::net::{CELL, Net};
use crate::math::BoxTree;

/// A knot is loose from this far along the surface from any that is held.
pub const SLACK: f64 = 1.5 * CELL;
/// Islands touch across a gap of this size.
pub const TOUCH: f64 = 2.0 * CELL;
/// A knot looks for another island among so many near ones, so that a heap takes no quadratic time.
const MOST_TRIED: usize = 100;

/// The way from each knot to the nearest one that is held.
pub struct Fastenings {
    /// Infinite for what floats.
    pub distance: Vec<f64>,
    pub root: Vec<usize>,
    holders: Vec<Option<Holder>>,
}

impl Fastenings {
    pub fn new(net: &Net, holders: Vec<Option<Holder>>) -> Self {
        let hooks = hooks(net, &holders);
        let (mut distance, mut root) = (vec![f64::INFINITY; holders.len()], Vec::from_iter(net.knots()));
        let held = || net.knots().filter(|&knot| holders[knot].is_some());
        held().for_each(|knot| distance[knot] = 0.0);
        // The bits of positive numbers are in the numbers' order.
        let mut front: BinaryHeap<Reverse<(u64, usize)>> = held().map(|knot| Reverse((0, knot))).collect();
        while let Some(Reverse((bits, knot))) = front.pop() {
            if bits > distance[knot].to_bits() {
                continue;
            }
            for next in net.linked(knot).chain(hooks[knot].iter().copied()) {
                let farther = distance[knot] + (net.points[next] - net.points[knot]).norm();
                if farther < distance[next] {
                    (distance[next], root[next]) = (farther, root[knot]);
                    front.push(Reverse((farther.to_bits(), next)));
                }
            }
        }
        Self { distance, root, holders }
    }

    /// What holds the knot's root.
    pub fn holder(&self, knot: usize) -> Option<Holder> {
        self.holders[self.root[knot]]
    }

    /// The connected sets of loose knots.
    pub fn pieces(&self, net: &Net) -> Vec<Vec<usize>> {
        let is_loose = |&knot: &usize| self.distance[knot] > SLACK && self.distance[knot].is_finite();
        net.connected(&net.knots().filter(is_loose).collect::<Vec<_>>())
    }

    /// The knot that is farthest from its root.
    pub fn tip(&self, knots: &[usize]) -> usize {
        knots.iter().copied().max_by(|&a, &b| self.distance[a].total_cmp(&self.distance[b])).unwrap_or_default()
    }
}

/// For each knot, those of other islands that hang from it. An island that nothing holds hangs by its highest contacts.
fn hooks(net: &Net, holders: &[Option<Holder>]) -> Vec<Vec<usize>> {
    let mut is_held = vec![false; net.island_count];
    net.knots().filter(|&knot| holders[knot].is_some()).for_each(|knot| is_held[net.island(knot)] = true);
    let mut contacts = vec![Vec::new(); net.island_count];
    let (nearest_held, tree) = (net.finder(|knot| is_held[net.island(knot)]), BoxTree::of_points(&net.points));
    for knot in net.knots().filter(|&knot| !is_held[net.island(knot)]) {
        let (mut other, mut budget) = (nearest_held(&net.points[knot], TOUCH), MOST_TRIED);
        tree.within(&net.points[knot], TOUCH, |near| {
            other = other.or((net.island(near) != net.island(knot)).then_some(near));
            budget -= 1;
            if other.is_some() || budget == 0 { -1.0 } else { TOUCH }
        });
        contacts[net.island(knot)].extend(other.map(|other| (knot, other)));
    }
    let mut hooks = vec![Vec::new(); holders.len()];
    for own in contacts {
        let top = own.iter().map(|contact| net.points[contact.0].y).fold(f64::NEG_INFINITY, f64::max);
        let highest = own.into_iter().filter(|contact| net.points[contact.0].y > top - 2.0 * TOUCH);
        highest.for_each(|(knot, other)| hooks[other].push(knot));
    }
    hooks
}
