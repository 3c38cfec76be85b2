//! The place on one surface that corresponds to each point of another.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::math::{Aabb, BoxTree, Vec3};
use crate::model::{Surface, SurfacePoint};

/// In a heap of cards any that is this close will do, in diagonals. That keeps the search linear.
const CLOSE_ENOUGH: f64 = 0.005;
/// The search tries this many triangles before it settles for one that is close enough.
const PATIENCE: usize = 24;
/// It never tries more triangles than this.
const BUDGET: usize = 600;
/// An island with this share of its area on one of the source's islands keeps to that one.
const MAJORITY: f64 = 0.5;
/// A point leaves that island only if it is more than this many times as far as another.
const DETOUR: f64 = 3.0;
/// That limit is widened by this length, in diagonals, for points that touch another island.
const SLACK: f64 = 0.005;
/// Closer than this, in diagonals, a point was made from the source's surface.
const ON_SURFACE: f64 = 1e-6;

/// For each point of `target`. Both are in the same frame, and `source` has a triangle.
pub fn corresponding(source: &Surface, target: &Surface) -> Vec<Option<SurfacePoint>> {
    let finder = Finder::new(source, (0..source.triangles.len()).collect());
    let places: Vec<_> = target.points.par_iter().map(|point| finder.closest(point, f64::INFINITY)).collect();
    let majorities: Vec<_> =
        (0..target.islands.len()).into_par_iter().map(|island| majority(target, island, &places)).collect();
    let keep_to_majority = |(point, place): (usize, Option<SurfacePoint>)| {
        let (place, usual) = (place?, majorities.get(target.island_of[point] as usize).copied().flatten());
        let reach = DETOUR * place.distance + SLACK;
        let usual = usual.filter(|&usual| usual != place.island && place.distance > ON_SURFACE);
        usual.and_then(|usual| source.closest_on(usual, &target.points[point], reach)).or(Some(place))
    };
    places.into_par_iter().enumerate().map(keep_to_majority).collect()
}

/// Finds the closest place among many small islands, where a tree for each would overlap all the others.
pub struct Finder<'a> {
    source: &'a Surface,
    tree: BoxTree,
    triangles: Vec<usize>,
}

impl<'a> Finder<'a> {
    pub fn new(source: &'a Surface, triangles: Vec<usize>) -> Self {
        let tree = BoxTree::new(triangles.iter().map(|&triangle| Aabb::around(&source.triangle(triangle).0)));
        Self { source, tree, triangles }
    }

    pub fn closest(&self, point: &Vec3, radius: f64) -> Option<SurfacePoint> {
        let source = self.source;
        let (mut best, mut least, mut tried) = (None, radius, 0);
        self.tree.within(point, least, |item| {
            let triangle = self.triangles[item];
            let corners = source.triangle(triangle);
            let barycentric = corners.closest_to(point);
            let distance = (corners.at(barycentric) - point).norm();
            if distance < least {
                let island = source.island_of[source.triangles[triangle][0] as usize] as usize;
                (least, best) = (distance, Some(SurfacePoint { island, triangle, barycentric, distance }));
            }
            tried += 1;
            if tried >= BUDGET || tried >= PATIENCE && least < CLOSE_ENOUGH { -1.0 } else { least }
        });
        best
    }
}

/// The source's island that most of the target's `island` lies on.
fn majority(target: &Surface, island: usize, places: &[Option<SurfacePoint>]) -> Option<usize> {
    let mut areas: BTreeMap<usize, f64> = BTreeMap::new();
    for &point in &target.islands[island].points {
        *areas.entry(places[point as usize]?.island).or_default() += target.laplacian.areas[point as usize];
    }
    areas.into_iter().find(|&(_, area)| area > MAJORITY * target.islands[island].area).map(|(usual, _)| usual)
}
