//! The triangles to fit to, and points spread evenly over them.

use crate::math::{Aabb, Triangle, Vec3, direction, triangle_at};

/// Enough to place a mirror plane within a fraction of a degree.
const SAMPLES: usize = 12_000;
/// Geometry beyond a gap this large, relative to the rest, is no part of the character.
const STRAY_GAP: f64 = 0.25;

/// A floor or a display base lies within this share of the height.
const FLOOR_THICKNESS: f64 = 0.04;

pub struct Sample {
    pub point: Vec3,
    /// Its sign means nothing, as a mesh may be inside out.
    pub normal: Vec3,
}

/// A level plane.
#[derive(Clone, Copy)]
pub struct Level {
    pub up: Vec3,
    pub height: f64,
}

impl Level {
    pub fn is_below(&self, point: &Vec3) -> bool {
        self.height < point.dot(&self.up)
    }
}

pub struct Surface<'a> {
    pub positions: &'a [Vec3],
    pub triangles: Vec<[u32; 3]>,
    pub samples: Vec<Sample>,
    pub area: f64,
    pub bounds: Aabb,
    /// The top of the floor or base that was left out.
    pub floor: Option<Level>,
}

impl<'a> Surface<'a> {
    /// `None` if the triangles have no area.
    pub fn new(positions: &'a [Vec3], triangles: &[[u32; 3]]) -> Option<Self> {
        let usable = |corners: &[u32; 3]| triangle_at(positions, *corners).area().is_normal();
        let whole = Self::sampled(positions, triangles.iter().copied().filter(usable).collect())?;
        let whole = whole.without_floor().unwrap_or(whole);
        let kept = whole.bounds_without_strays();
        let near = |corners: &[u32; 3]| kept.contains(&triangle_at(positions, *corners).centre());
        if whole.triangles.iter().all(near) {
            return Some(whole);
        }
        let rest = Self::sampled(positions, whole.triangles.iter().copied().filter(near).collect());
        Some(rest.map(|rest| Self { floor: whole.floor, ..rest }).unwrap_or(whole))
    }

    fn sampled(positions: &'a [Vec3], triangles: Vec<[u32; 3]>) -> Option<Self> {
        let area = triangles.iter().map(|&corners| triangle_at(positions, corners).area()).sum::<f64>();
        let area = Some(area).filter(|area| area.is_normal())?;
        let bounds = Aabb::around(triangles.iter().flatten().map(|&corner| &positions[corner as usize]));
        let mut surface = Self { positions, triangles, samples: Vec::new(), area, bounds, floor: None };
        surface.samples =
            surface.spread(SAMPLES, |triangle, point| Sample { point, normal: direction(triangle.area_normal()) });
        Some(surface)
    }

    /// So many points, spread evenly.
    pub fn points(&self, count: usize) -> Vec<Vec3> {
        self.spread(count, |_, point| point)
    }

    fn spread<T>(&self, count: usize, sample: impl Fn(&Triangle, Vec3) -> T) -> Vec<T> {
        let (mut samples, mut passed) = (Vec::with_capacity(count), 0.0);
        for triangle in self.iter() {
            passed += triangle.area() / self.area * count as f64;
            while (samples.len() as f64) + 0.5 < passed {
                samples.push(sample(&triangle, triangle.at(spread_in_triangle(samples.len()))));
            }
        }
        samples
    }

    /// The triangles that rise above a floor, if there are any.
    pub fn above(&self, floor: Level) -> Option<Self> {
        let rises = |corners: &[u32; 3]| corners.iter().any(|&corner| floor.is_below(&self.positions[corner as usize]));
        let rest = Self::sampled(self.positions, self.triangles.iter().copied().filter(rises).collect())?;
        Some(Self { floor: Some(floor), ..rest })
    }

    /// The rest, if much of the area is a thin floor under a figure that stands tall on it. A floor may be so wide that
    /// the network would hardly see the figure.
    fn without_floor(&self) -> Option<Self> {
        [1, 2].into_iter().find_map(|up| {
            let height = self.bounds.size()[up];
            let is_low = |point: &Vec3| point[up] < self.bounds.min[up] + FLOOR_THICKNESS * height;
            let low = self.samples.iter().filter(|sample| is_low(&sample.point) && sample.normal[up].abs() > 0.99);
            let mut levels: Vec<f64> = low.map(|sample| sample.point[up]).collect();
            if levels.len() * 4 < self.samples.len() {
                return None;
            }
            levels.sort_unstable_by(f64::total_cmp);
            let top = levels[levels.len() * 4 / 5] + 0.05 * FLOOR_THICKNESS * height;
            let rest = self.above(Level { up: Vec3::ith(up, 1.0), height: top })?;
            // The walls of a box stand on the edge of their floor.
            let footprint = |size: Vec3| size.product() / size[up];
            (footprint(rest.bounds.size()) < 0.7 * footprint(self.bounds.size())).then_some(rest)
        })
    }

    /// On each axis, the range around the median sample that has no wide gap, with half such a gap to spare.
    fn bounds_without_strays(&self) -> Aabb {
        let sorted = [0, 1, 2].map(|axis| {
            let mut values: Vec<f64> = self.samples.iter().map(|sample| sample.point[axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            values
        });
        let count = self.samples.len();
        let core = sorted.iter().map(|values| values[count * 4 / 5] - values[count / 5]).fold(0.0, f64::max);
        // The middle three fifths of a figure span about half of it.
        let gap = STRAY_GAP * 2.0 * core;
        let mut bounds = Aabb::EMPTY;
        for (axis, values) in sorted.iter().enumerate() {
            let breaks = |&index: &usize| values[index] - values[index - 1] > gap;
            bounds.min[axis] = values[(1..count / 5).rev().find(breaks).unwrap_or(0)] - gap / 2.0;
            bounds.max[axis] = values[(count * 4 / 5..count).find(breaks).unwrap_or(count) - 1] + gap / 2.0;
        }
        bounds
    }

    pub fn size(&self) -> f64 {
        self.bounds.size().max()
    }

    pub fn iter(&self) -> impl Iterator<Item = Triangle> + Clone {
        self.triangles.iter().map(|&corners| triangle_at(self.positions, corners))
    }
}

/// Barycentric coordinates from the R2 low-discrepancy sequence (Roberts 2018).
fn spread_in_triangle(index: usize) -> [f64; 3] {
    let [u, v] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2].map(|step| (0.5 + step * index as f64).fract());
    if u + v > 1.0 { [u + v - 1.0, 1.0 - u, 1.0 - v] } else { [1.0 - u - v, u, v] }
}
