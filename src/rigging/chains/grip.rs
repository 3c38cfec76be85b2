//! Which knots the body holds, so that they cannot swing.

use super::figure::Figure;
use super::net::{CELL, Net, widest_gap};
use super::skull::Skull;
use super::sleeve::{Axis, Sleeve};
use crate::math::{Segment, Vec3};

/// An island that is worn tight over this share of the trunk is body or clothing, even if it covers the head too.
const CLOTHES_THE_TRUNK: f64 = 0.35;
/// A ring around a leg is closed unless it has a gap of this many radians, and of this many cells.
const OPENING: (f64, f64) = (0.9, 2.5);

/// What holds a knot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Head,
    Trunk,
    Leg,
    /// An arm, a foot, or joints that the skeleton has for it already.
    Other,
}

pub struct Grip {
    pub holders: Vec<Option<Holder>>,
    /// For each knot, whether it is the innermost surface around a leg, or nearly. A skirt with no legs inside is.
    pub lines_a_leg: Vec<bool>,
    /// For each island, whether it reaches the upper half of the head.
    pub is_on_scalp: Vec<bool>,
}

impl Grip {
    /// Knots that are `taken` have joints of their own.
    pub fn new(net: &Net, figure: &Figure, skull: &Skull, taken: &[bool]) -> Self {
        let mut holders = vec![None; net.points.len()];
        let trunk = Sleeve::new(net, &figure.trunk, 16);
        let mut hold = |sleeve: &Sleeve, holder| sleeve.tight.iter().for_each(|tight| holders[tight.0] = Some(holder));
        figure.others.iter().for_each(|bone| hold(&Sleeve::new(net, bone, 8), Holder::Other));
        hold(&trunk, Holder::Trunk);
        hold(&Sleeve::new(net, &figure.neck, 8), Holder::Trunk);
        let mut lines_a_leg = vec![false; net.points.len()];
        for (leg, bones) in figure.legs.iter().enumerate() {
            for bone in bones {
                Sleeve::new(net, bone, 8).tight.iter().for_each(|tight| lines_a_leg[tight.0] = true);
                for knot in rings_around(net, figure, leg, bone) {
                    holders[knot] = holders[knot].filter(|&holder| holder == Holder::Trunk).or(Some(Holder::Leg));
                }
            }
        }
        let is_on_scalp = islands_with(net, skull, |place| place.y > -0.1 && place.norm() < 1.5);
        // A head's own island has a chin, and often a part of the chest.
        let has_chin = islands_with(net, skull, |at| at.x.abs() < 0.2 && at.z > 0.0 && (-1.3..-0.7).contains(&at.y));
        let on_trunk = trunk.coverage(net);
        let is_hair = |island: usize| is_on_scalp[island] && !has_chin[island] && on_trunk[island] < CLOTHES_THE_TRUNK;
        for knot in net.knots() {
            holders[knot] = match () {
                () if taken[knot] => Some(Holder::Other),
                () if skull.holds(&net.points[knot]) => Some(Holder::Head),
                // Hair lies on the back and the shoulders, and is not fastened to them.
                () if is_hair(net.island(knot)) => None,
                () => holders[knot],
            };
        }
        Self { holders, lines_a_leg, is_on_scalp }
    }

    /// Lets go of the cloth above a skirt's knots, up to a height, so that it swings from the hips and not below them.
    pub fn release_above(&mut self, net: &Net, skirt: &[usize], height: f64) {
        let mut pending = skirt.to_vec();
        let mut is_seen = vec![false; net.points.len()];
        while let Some(knot) = pending.pop() {
            for next in net.linked(knot).filter(|&next| (net.points[knot].y..height).contains(&net.points[next].y)) {
                let is_cloth = matches!(self.holders[next], None | Some(Holder::Trunk));
                if is_cloth && !std::mem::replace(&mut is_seen[next], true) {
                    self.holders[next] = None;
                    pending.push(next);
                }
            }
        }
    }
}

/// For each island, whether it has a knot that is `wanted`, by its place from the skull's centre.
fn islands_with(net: &Net, skull: &Skull, wanted: impl Fn(Vec3) -> bool) -> Vec<bool> {
    let mut has = vec![false; net.island_count];
    net.knots().filter(|&knot| wanted(skull.place(&net.points[knot]))).for_each(|knot| has[net.island(knot)] = true);
    has
}

/// The knots of surfaces that close around one leg, as skin, trousers and boots do and a skirt does not.
fn rings_around(net: &Net, figure: &Figure, leg: usize, bone: &Segment) -> Vec<usize> {
    let axis = Axis::of(bone);
    let places: Vec<_> = net.points.iter().map(|point| axis.around(point)).collect();
    let mut rows = vec![Vec::new(); (axis.length / CELL) as usize + 2];
    for (knot, place) in places.iter().enumerate().filter_map(|(knot, place)| Some((knot, (*place)?))) {
        let point = &net.points[knot];
        if figure.distance_to_leg(leg, point) < figure.distance_to_leg(1 - leg, point) + CELL {
            rows[(place.along / CELL) as usize].push(knot);
        }
    }
    let is_closed = |ring: &Vec<usize>| {
        let own = || ring.iter().filter_map(|&knot| places[knot]);
        let radius = own().map(|place| place.radius).sum::<f64>() / ring.len() as f64;
        let (gap, _) = widest_gap(own().map(|place| place.angle()).collect());
        gap < OPENING.0 || gap * radius < OPENING.1 * CELL || radius < 1.5 * CELL
    };
    rows.windows(2).flat_map(|slab| net.connected(&slab.concat())).filter(is_closed).flatten().collect()
}
