//! Weights for a chain that the user has drawn.

use super::chain::Pull;
use super::net::{CELL, Net};
use crate::math::{Segment, Vec3, ramp};

/// Beyond this many times the nearest surface's distance from the chain, nothing follows it.
const REACH: f64 = 2.5;

/// The knots that follow the line through `points`: those that it passes, and what is joined to them and is nearer to
/// it than to any of the body's `bones`.
pub fn pulls_along(net: &Net, points: &[Vec3], bones: &[Segment]) -> Vec<(usize, Pull)> {
    let links: Vec<Segment> = points.windows(2).map(|pair| Segment::new(pair[0], pair[1])).collect();
    let place = |point: &Vec3| {
        let on = |(index, link): (usize, &Segment)| {
            (link.distance_to(point), (index as f64 + link.fraction_of(point).clamp(0.0, 1.0)) / links.len() as f64)
        };
        links.iter().enumerate().map(on).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    };
    let nearest = net.finder(|_| true);
    let seeds: Vec<usize> = links.iter().filter_map(|link| nearest(&link.at(0.75), 8.0 * CELL)).collect();
    let thickness = seeds.iter().map(|&knot| place(&net.points[knot]).0).fold(2.0 * CELL, f64::max);
    let pull = |knot: usize| {
        let (distance, along) = place(&net.points[knot]);
        let to_body = bones.iter().map(|bone| bone.distance_to(&net.points[knot])).fold(f64::INFINITY, f64::min);
        let nearness = ramp(distance, REACH * thickness, thickness).min(ramp(distance, to_body, 0.6 * to_body));
        Pull { chain: 0, along, weight: nearness * ramp(along * links.len() as f64, 0.0, 0.6) }
    };
    let (mut pending, mut is_seen, mut pulls) = (seeds, vec![false; net.points.len()], Vec::new());
    while let Some(knot) = pending.pop() {
        if !std::mem::replace(&mut is_seen[knot], true) && pull(knot).weight > 0.0 {
            pulls.push((knot, pull(knot)));
            pending.extend(net.linked(knot));
        }
    }
    pulls
}
