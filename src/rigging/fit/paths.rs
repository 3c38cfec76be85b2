//! The paths through a solid that leave its spine.

use super::shape::{Curve, Extremity, View, mean, mirrored, steps};
use crate::anatomy::body::Side;
use crate::math::Vec3;

/// Less than this share of the body's size outside the trunk is a bump, not a limb.
const SHORTEST_LIMB: f64 = 0.04;
/// Likewise for what branches from a limb.
const SHORTEST_BRANCH: f64 = 0.09;
/// With these, a skeleton stays under 100 joints.
const MOST_LIMBS: usize = 24;
/// With more support than this from the other side, a limb has a twin. A thin one gets less than a thick one.
const TWIN_SUPPORT: f64 = 0.62;

/// The line through the root that joins two extremities, without what their paths share.
pub fn joining(from: &Curve, to: &Curve) -> Curve {
    let shared = from.first(|point| to.nearest(point).1 < 1.0).unwrap_or(from.length());
    from.part(0.0, shared).then(&to.part(to.nearest(&from.at(shared)).0, 0.0))
}

pub struct LimbPath {
    /// From where it leaves the trunk, or its parent, to its tip.
    pub line: Curve,
    pub branches: Vec<Curve>,
    /// `None` for one that stays over, under or before the spine.
    pub side: Option<Side>,
    /// Whether its mirror image stands for a limb on the other side.
    pub is_mirrored: bool,
    /// Its breadth over its thickness.
    pub flatness: f64,
}

impl LimbPath {
    pub fn reaches_floor(&self, view: &View) -> bool {
        let lowest = self.line.points.iter().map(|point| point.y).fold(f64::MAX, f64::min);
        lowest < 0.22 * self.line.start().y.max(0.5 * view.bounds.max.y)
    }

    fn is_flat(&self) -> bool {
        self.flatness > 2.6
    }
}

/// Of two limbs that mirror each other, only the left is listed.
pub fn limb_paths(view: &View, spine: &Curve, extremities: &[Extremity]) -> Vec<LimbPath> {
    let balls: Vec<(Vec3, f64)> = spine.points.iter().map(|point| (*point, view.depth(point) + 1.0)).collect();
    let in_trunk =
        |point: &Vec3| balls.iter().any(|(centre, radius)| (point - centre).norm_squared() < radius * radius);
    let mut limbs: Vec<LimbPath> = Vec::new();
    for extremity in extremities {
        let free = extremity.path.first(in_trunk).unwrap_or(extremity.path.length());
        let mut line = extremity.path.part(free, 0.0);
        let along = steps(0.3, 0.9, 8).map(|share| line.at_share(share));
        let is_mirrored = line.at_share(0.7).x.abs() > 1.5 && view.mirror_support(along) > TWIN_SUPPORT;
        if is_mirrored && line.at_share(0.7).x < 0.0 {
            line = line.map(mirrored);
        }
        if let Some((parent, shared)) =
            limbs.iter().enumerate().find_map(|(index, limb)| Some((index, shared(view, &line, limb)?)))
        {
            if (line.length() - shared).min(1.5 * extremity.prominence) > SHORTEST_BRANCH * view.size()
                && limbs[parent].branches.len() < 3
            {
                limbs[parent].branches.push(line.part(shared, line.length()));
            }
        } else if free.min(2.0 * extremity.prominence) > SHORTEST_LIMB * view.size() && limbs.len() < MOST_LIMBS {
            let flatness = mean(steps(0.35, 0.75, 4).map(|share| {
                let cut =
                    view.section(&line.at_share(share), &line.heading(share * free, 4.0), 0.3 * view.size(), true);
                cut.widest / cut.narrowest.max(1.0)
            }));
            let aside = line.at_share(0.7).x - spine.at(spine.nearest(&line.start()).0).x;
            // A limb of the middle may sway in a pose.
            let is_lateral = is_mirrored || aside.abs() > (0.012 * view.size()).max(0.2 * line.length());
            let side = is_lateral.then_some(if is_mirrored || aside > 0.0 { Side::Left } else { Side::Right });
            limbs.push(LimbPath { line, side, branches: Vec::new(), is_mirrored, flatness });
        }
    }
    limbs
}

/// How far a line runs within a limb, if it does for longer than neighbours do at their roots.
fn shared(view: &View, line: &Curve, limb: &LimbPath) -> Option<f64> {
    let within = |point: &Vec3| {
        let mut parts = std::iter::once(&limb.line).chain(&limb.branches);
        parts.any(|part| {
            let (along, distance) = part.nearest(point);
            distance < view.depth(&part.at(along)) + 1.5
        })
    };
    let own = line.reversed().first(within)?;
    let shared = line.length() - own;
    let is_leg_too = line.end().y < 0.1 * view.bounds.max.y && shared < 0.3 * line.length() && !limb.is_flat();
    (shared > 0.2 * line.length() && !is_leg_too || own < SHORTEST_LIMB * view.size()).then_some(shared)
}
