//! The innermost surface around a bone, which is its flesh or what is worn on that.

use std::f64::consts::TAU;

use super::net::{CELL, Net};
use crate::math::{Segment, Vec3, direction, median, perpendicular};

/// What lies within this of the innermost surface is worn tight, in heights.
const TIGHT: f64 = 0.016;
/// Flesh is no farther from its bone than this many times the usual.
const WIDEST: f64 = 2.0;
/// Nothing farther than this from a bone is looked at, in heights.
const REACH: f64 = 0.35;
const ROW: f64 = 1.5 * CELL;

/// Coordinates around a bone.
pub struct Axis {
    from: Vec3,
    axes: [Vec3; 3],
    pub length: f64,
}

/// A place in those coordinates.
#[derive(Clone, Copy)]
pub struct Around {
    pub along: f64,
    pub radius: f64,
    across: [f64; 2],
}

impl Around {
    pub fn angle(&self) -> f64 {
        self.across[1].atan2(self.across[0])
    }
}

impl Axis {
    pub fn of(bone: &Segment) -> Self {
        let along = Some(direction(bone.vector())).filter(|along| *along != Vec3::zeros()).unwrap_or(Vec3::y());
        let across = perpendicular(&along);
        Self { from: bone.from, axes: [along, across, along.cross(&across)], length: bone.length().min(1.0) }
    }

    /// `None` beyond the bone's ends, and far from it.
    pub fn around(&self, point: &Vec3) -> Option<Around> {
        let [along, x, y] = self.axes.map(|axis| axis.dot(&(point - self.from)));
        let radius = (x * x + y * y).sqrt();
        ((0.0..=self.length).contains(&along) && radius < REACH).then_some(Around { along, radius, across: [x, y] })
    }
}

pub struct Sleeve {
    /// The knots that are worn tight, each with its bin.
    pub tight: Vec<(usize, usize)>,
    pub bins: usize,
}

impl Sleeve {
    /// Divides the space around the bone into rows and `sectors`.
    pub fn new(net: &Net, bone: &Segment, sectors: usize) -> Self {
        let axis = Axis::of(bone);
        let rows = (axis.length / ROW).round().max(1.0) as usize;
        let bin = |place: &Around| {
            let row = ((place.along / axis.length * rows as f64) as usize).min(rows - 1);
            row * sectors + ((place.angle() / TAU + 0.5) * sectors as f64) as usize % sectors
        };
        let places =
            net.knots().filter_map(|knot| axis.around(&net.points[knot]).map(|at| (knot, bin(&at), at.radius)));
        let places: Vec<(usize, usize, f64)> = places.collect();
        let mut inner = vec![f64::INFINITY; rows * sectors];
        places.iter().for_each(|&(_, bin, radius)| inner[bin] = inner[bin].min(radius));
        let usual = median(inner.iter().copied().filter(|radius| radius.is_finite()).collect()).unwrap_or(0.0);
        let is_tight = |&&(_, bin, radius): &&(usize, usize, f64)| radius < inner[bin].min(WIDEST * usual) + TIGHT;
        Self { tight: places.iter().filter(is_tight).map(|&(knot, bin, _)| (knot, bin)).collect(), bins: inner.len() }
    }

    /// For each island, the share of the bins in which it is worn tight.
    pub fn coverage(&self, net: &Net) -> Vec<f64> {
        let mut pairs: Vec<(usize, usize)> = self.tight.iter().map(|&(knot, bin)| (net.island(knot), bin)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut shares = vec![0.0; net.island_count];
        pairs.iter().for_each(|&(island, _)| shares[island] += 1.0 / self.bins as f64);
        shares
    }
}
