//! A surface as evenly spaced knots, so that a few large triangles and a dense scan look alike.

use std::collections::HashMap;

use crate::math::{BoxTree, Vec3, triangle_at};
use crate::support::sets::{DisjointSets, Groups};

/// The spacing of the knots, in heights: 2 cm on a person.
pub const CELL: f64 = 1.0 / 80.0;
/// Long triangles are cut into about so many at most.
const MOST_CUTS: f64 = 600_000.0;

/// Each knot is a connected scrap of the surface within one cell of a grid. Layers that touch stay apart.
pub struct Net {
    pub points: Vec<Vec3>,
    pub areas: Vec<f64>,
    pub links: Groups<u32>,
    pub island_of: Vec<u32>,
    pub island_count: usize,
    /// For each point of the surface.
    knot_of: Vec<u32>,
}

impl Net {
    pub fn new(surface_points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let (fine, triangles) = cut_small(surface_points.to_vec(), triangles);
        let cells: Vec<Vec3> = fine.iter().map(|point| (point / CELL).map(f64::floor)).collect();
        let edges = || triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let mut scraps = DisjointSets::new(fine.len());
        edges().filter(|&(a, b)| cells[a as usize] == cells[b as usize]).for_each(|(a, b)| scraps.join(a, b));
        let (mut knot_of, count) = scraps.labels();

        let (mut points, mut sizes, mut areas) = (vec![Vec3::zeros(); count], vec![0.0; count], vec![0.0; count]);
        for (point, &knot) in fine.iter().zip(&knot_of) {
            points[knot as usize] += point;
            sizes[knot as usize] += 1.0;
        }
        points.iter_mut().zip(sizes).for_each(|(point, size)| *point /= size);
        for &corners in &triangles {
            let area = triangle_at(&fine, corners).area();
            corners.iter().for_each(|&corner| areas[knot_of[corner as usize] as usize] += area / 3.0);
        }

        let ends = edges().map(|(a, b)| (knot_of[a as usize], knot_of[b as usize])).filter(|(a, b)| a != b);
        let mut pairs: Vec<(u32, u32)> = ends.map(|(a, b)| (a.min(b), a.max(b))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut islands = DisjointSets::new(count);
        pairs.iter().for_each(|&(a, b)| islands.join(a, b));
        let (island_of, island_count) = islands.labels();
        let links = Groups::collect(count, pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]));
        knot_of.truncate(surface_points.len());
        Self { points, areas, links, island_of, island_count, knot_of }
    }

    pub fn knots(&self) -> std::ops::Range<usize> {
        0..self.points.len()
    }

    pub fn knot_of(&self, surface_point: usize) -> usize {
        self.knot_of[surface_point] as usize
    }

    pub fn island(&self, knot: usize) -> usize {
        self.island_of[knot] as usize
    }

    pub fn linked(&self, knot: usize) -> impl Iterator<Item = usize> {
        self.links.get(knot).iter().map(|&other| other as usize)
    }

    /// A function that finds the nearest of the knots that are `wanted`, within a radius of a point.
    pub fn finder<W: Fn(usize) -> bool>(&self, wanted: W) -> impl Fn(&Vec3, f64) -> Option<usize> + use<W> {
        let knots: Vec<usize> = self.knots().filter(|&knot| wanted(knot)).collect();
        let points: Vec<Vec3> = knots.iter().map(|&knot| self.points[knot]).collect();
        let tree = BoxTree::of_points(&points);
        move |point, radius| tree.nearest(point, radius, |at| (points[at] - point).norm()).map(|found| knots[found.0])
    }

    /// The sets into which the links among `knots` divide them.
    pub fn connected(&self, knots: &[usize]) -> Vec<Vec<usize>> {
        let place_of: HashMap<usize, u32> = knots.iter().copied().zip(0..).collect();
        let mut sets = DisjointSets::new(knots.len());
        for (place, &knot) in (0..).zip(knots) {
            self.linked(knot).filter_map(|other| place_of.get(&other)).for_each(|&other| sets.join(place, other));
        }
        let (labels, count) = sets.labels();
        let mut members = vec![Vec::new(); count];
        labels.iter().zip(knots).for_each(|(&label, &knot)| members[label as usize].push(knot));
        members
    }

    pub fn area(&self, knots: impl IntoIterator<Item = usize>) -> f64 {
        knots.into_iter().map(|knot| self.areas[knot]).sum()
    }

    /// The share of the knots' area for which `holds` does.
    pub fn share(&self, knots: &[usize], holds: impl Fn(usize) -> bool) -> f64 {
        self.mean(knots, |knot| f64::from(holds(knot)))
    }

    /// By area, and zero for no knots.
    pub fn mean(&self, knots: &[usize], value: impl Fn(usize) -> f64) -> f64 {
        let sum: f64 = knots.iter().map(|&knot| self.areas[knot] * value(knot)).sum();
        sum / self.area(knots.iter().copied()).max(f64::MIN_POSITIVE)
    }

    pub fn centre(&self, knots: &[usize]) -> Vec3 {
        Vec3::from_fn(|axis, _| self.mean(knots, |knot| self.points[knot][axis]))
    }

    /// The least and the greatest value.
    pub fn range(&self, knots: &[usize], value: impl Fn(&Vec3) -> f64) -> (f64, f64) {
        let values = knots.iter().map(|&knot| value(&self.points[knot]));
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)))
    }
}

/// Halves every long edge until none spans a cell. Neighbours share the new points.
fn cut_small(mut points: Vec<Vec3>, triangles: &[[u32; 3]]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let longest = |points: &[Vec3], corners: [u32; 3]| {
        let squared =
            |edge: usize| (points[corners[edge] as usize] - points[corners[(edge + 1) % 3] as usize]).norm_squared();
        (1..3).fold((0, squared(0)), |best, edge| if squared(edge) > best.1 { (edge, squared(edge)) } else { best })
    };
    let all: f64 = triangles.iter().map(|&corners| longest(&points, corners).1).sum();
    let limit = (CELL * CELL).max(all / MOST_CUTS);
    let (mut pending, mut small, mut middles) = (triangles.to_vec(), Vec::new(), HashMap::new());
    while let Some(corners) = pending.pop() {
        let (edge, squared) = longest(&points, corners);
        if squared > limit {
            let [a, b, c] = [0, 1, 2].map(|step| corners[(edge + step) % 3]);
            let middle = *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                points.push((points[a as usize] + points[b as usize]) / 2.0);
                points.len() as u32 - 1
            });
            pending.extend([[a, middle, c], [middle, b, c]]);
        } else {
            small.push(corners);
        }
    }
    (points, small)
}

/// The widest gap between some angles, and the angle at which it ends.
pub fn widest_gap(mut angles: Vec<f64>) -> (f64, f64) {
    angles.sort_unstable_by(f64::total_cmp);
    let (Some(&first), Some(&last)) = (angles.first(), angles.last()) else { return (std::f64::consts::TAU, 0.0) };
    let gaps = angles.windows(2).map(|pair| (pair[1] - pair[0], pair[1]));
    gaps.fold((first + std::f64::consts::TAU - last, first), |best, gap| if gap.0 > best.0 { gap } else { best })
}
