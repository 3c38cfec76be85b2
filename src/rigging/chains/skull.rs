//! The ball that a head and its close hair fill.

use std::f64::consts::TAU;

use super::net::Net;
use crate::math::{Vec3, median};

const SECTORS: usize = 12;
const RINGS: usize = 4;
/// The ball's centre is this many radii above the head's joint.
const RISE: f64 = 0.65;
/// The head holds all within this many radii.
const SCALP: f64 = 1.15;

pub struct Skull {
    pub centre: Vec3,
    pub radius: f64,
}

impl Skull {
    /// The radius is the median of the outermost surface over the upper half, so ears and ponytails do not count.
    pub fn above(joint: Vec3, net: &Net) -> Self {
        let mut skull = Self { centre: joint + Vec3::y() * 0.04, radius: 0.06 };
        for _ in 0..4 {
            let outer = outermost(net, &skull.centre);
            let usual = |wanted: &dyn Fn(usize, usize) -> bool| {
                let bins = (0..outer.len()).filter(|&bin| outer[bin] > 0.0 && wanted(bin / SECTORS, bin % SECTORS));
                median(bins.map(|bin| outer[bin]).collect())
            };
            let Some(radius) = usual(&|_, _| true) else { break };
            let is_ahead = |sector: usize| (SECTORS / 4..3 * SECTORS / 4).contains(&sector);
            let [front, back] = [true, false].map(|ahead| usual(&|ring, sector| ring < 2 && is_ahead(sector) == ahead));
            let shift = front.zip(back).map_or(0.0, |(front, back)| (front - back) / 2.0);
            let z = (skull.centre.z + shift).clamp(joint.z - 0.5 * radius, joint.z + 0.5 * radius);
            skull = Self { centre: Vec3::new(joint.x, joint.y + RISE * radius, z), radius };
        }
        skull
    }

    /// A point's place from the centre, in radii.
    pub fn place(&self, point: &Vec3) -> Vec3 {
        (point - self.centre) / self.radius
    }

    /// Whether a point is on the scalp or the face, down to the chin.
    pub fn holds(&self, point: &Vec3) -> bool {
        let place = self.place(point);
        place.norm() < SCALP || place.z > 0.0 && place.x.abs() < 0.55 && (-1.35..0.3).contains(&place.y)
    }
}

/// The farthest knot in each direction above the centre. The bins have equal solid angles.
fn outermost(net: &Net, centre: &Vec3) -> [f64; RINGS * SECTORS] {
    let mut outer = [0.0f64; RINGS * SECTORS];
    for offset in net.points.iter().map(|point| point - centre).filter(|offset| offset.y > 0.0) {
        let ring = ((offset.y / offset.norm() * RINGS as f64) as usize).min(RINGS - 1);
        let bin = ring * SECTORS + ((offset.x.atan2(offset.z) / TAU + 0.5) * SECTORS as f64) as usize % SECTORS;
        outer[bin] = outer[bin].max(offset.norm());
    }
    outer
}
