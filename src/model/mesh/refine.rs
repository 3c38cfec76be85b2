//! Carries weights from a proxy to the dense mesh, a cell at a time: all of a cell's points lie on the same few
//! triangles, and mix the same few joints.

use wide::f32x4;

use super::coarsen::Proxy;
use super::surface::Surface;
use super::weld::Welded;
use crate::math::{Triangle, Vec3, to_f32};
use crate::model::ids::JointId;
use crate::model::weights::{Chunks, Influence, Weights, sparing_heaviest};
use crate::support::cache::warm_each;
use crate::support::sets::{Groups, NONE};

/// A seed with more triangles than this is searched through the tree.
const FAN: usize = 24;
/// So many points are fetched at once.
const AHEAD: usize = 256;
/// A point this far outside its triangle, in barycentric coordinates, is merely clamped into it.
const NEAR_MISS: f32 = 0.1;
/// How much a point's height over a triangle counts against it.
const HEIGHT: f32 = 0.25;

/// A row for each welded point, in the order in which they are quickest to work through.
pub struct PointWeights {
    rows: Chunks,
    /// The point of each row, and the reverse.
    points: Vec<u32>,
    row_of: Vec<u32>,
}

impl PointWeights {
    /// As [`Weights::build`].
    pub fn build(count: usize, fill: impl Fn(usize, &mut Vec<Influence>) + Sync) -> Self {
        let points: Vec<u32> = (0..count as u32).collect();
        Self { rows: Chunks::build(count, |(), point, row| fill(point, row)), row_of: points.clone(), points }
    }

    /// `solved` is for the points of `surface`, which was built from `proxy`. Weights below `cutoff` are left out, and
    /// a point that lies on none of the proxy's triangles takes its nearest place.
    pub fn refined(welded: &Welded, proxy: &Proxy, surface: &Surface, solved: &Weights, cutoff: f32) -> Self {
        // Points off the surface make one more cell.
        let (count, cells) = (welded.points.len(), proxy.seeds.len() + 1);
        let cell_of = |point: u32| proxy.cell_of(point as usize).min(cells as u32 - 1);
        let ((points, row_of), (fans, charts)) = rayon::join(
            || {
                let (_, points) = Groups::collect(cells, (0..count as u32).map(|p| (cell_of(p), p))).into_parts();
                let mut row_of = vec![0; count];
                points.iter().zip(0..).for_each(|(&point, row)| row_of[point as usize] = row);
                (points, row_of)
            },
            || {
                let corners = surface.triangles.iter().zip(0u32..).flat_map(|(corners, t)| corners.map(|c| (c, t)));
                let charts: Vec<Chart> = (0..surface.triangles.len()).map(|t| chart(&surface.triangle(t))).collect();
                (Groups::collect(cells, corners), charts)
            },
        );
        let rows = Chunks::build(count, |cell: &mut Cell, index, row| {
            if index % AHEAD == 0 {
                warm_each(points[index..].iter().take(AHEAD).map(|&point| welded.points[point as usize].y));
            }
            let (position, number) = (&welded.points[points[index] as usize], cell_of(points[index]));
            let fan = fans.get(number as usize);
            if !(1..=FAN).contains(&fan.len()) {
                let island = surface.island_of.get(number as usize).copied().unwrap_or(NONE);
                return row.extend(nearest_row(surface, island, solved, position));
            }
            if cell.number.replace(number) != Some(number) {
                cell.load(fan, surface, &charts, solved, cutoff);
            }
            cell.blend(position, fan, surface, row);
        });
        Self { rows, points, row_of }
    }

    /// How many of these points have no weight.
    pub fn empty_rows(&self, points: &[u32]) -> usize {
        let has_any = (0..self.points.len()).any(|index| self.rows.row(index).is_empty());
        points.iter().filter(|&&point| has_any && self.row(point as usize).is_empty()).count()
    }

    #[inline]
    pub fn row(&self, point: usize) -> &[Influence] {
        self.rows.row(self.row_of[point] as usize)
    }

    /// Has `finish` change a copy of each point's row, and gives that to the point's vertices.
    pub fn into_vertices(self, point_of: &[u32], finish: impl Fn(&Self, usize, &mut Vec<Influence>) + Sync) -> Weights {
        let finished = Chunks::build(self.points.len(), |(), index, row| {
            row.extend_from_slice(self.rows.row(index));
            finish(&self, self.points[index] as usize, row);
        });
        let sources: Vec<u32> = point_of.iter().map(|&point| self.row_of[point as usize]).collect();
        drop(self);
        finished.gather(&sources)
    }
}

/// The weights at the nearest place of an island, or with `NONE` of any.
pub fn nearest_row(surface: &Surface, island: u32, solved: &Weights, position: &Vec3) -> Vec<Influence> {
    let place = match island {
        NONE => surface.closest(position, f64::INFINITY, |_| true),
        _ => surface.closest_on(island as usize, position, f64::INFINITY),
    };
    let mut row = Vec::new();
    solved.blend_into(&mut row, place.iter().flat_map(|place| surface.corners_of(place)));
    row
}

/// Gives a position's last two barycentric coordinates in a triangle, and its height above it relative
/// to the triangle's size, with one dot product each.
type Chart<T = f32> = [[T; 4]; 3];

fn chart(triangle: &Triangle) -> Chart {
    let (normal, [a, b, c]) = (triangle.area_normal(), triangle.0);
    let inverse = 1.0 / normal.norm_squared();
    let rows = [
        (c - a).cross(&normal) * inverse,
        normal.cross(&(b - a)) * inverse,
        normal * (inverse.sqrt() * inverse.sqrt().sqrt()),
    ];
    rows.map(|row| [row.x, row.y, row.z, -row.dot(&a)].map(|x| x as f32))
}

/// The triangles around one seed.
#[derive(Default)]
struct Cell {
    number: Option<u32>,
    cutoff: f32,
    /// Four triangles in each. The last is filled up with repeats.
    charts: Vec<Chart<f32x4>>,
    /// The distinct corners, and for each triangle which of them it has.
    ring: Vec<u32>,
    corners: Vec<[usize; 3]>,
    joints: Vec<JointId>,
    /// For each of `ring`, the weight of each of `joints`.
    table: Vec<f32>,
}

impl Cell {
    fn load(&mut self, fan: &[u32], surface: &Surface, charts: &[Chart], solved: &Weights, cutoff: f32) {
        self.charts.clear();
        self.charts.extend(fan.chunks(4).map(|four| {
            let four: [&Chart; 4] = std::array::from_fn(|lane| &charts[four[lane.min(four.len() - 1)] as usize]);
            std::array::from_fn(|row| f32x4::transpose(four.map(|chart| f32x4::from(chart[row]))))
        }));
        self.ring.clear();
        self.corners.clear();
        for &triangle in fan {
            let corners = surface.triangles[triangle as usize].map(|corner| place_in(&mut self.ring, corner));
            self.corners.push(corners);
        }
        let rows = || self.ring.iter().map(|&point| solved.row(point as usize));
        self.cutoff = rows().fold(cutoff, sparing_heaviest);
        self.joints.clear();
        for influence in rows().flatten().filter(|influence| influence.weight > self.cutoff) {
            place_in(&mut self.joints, influence.joint);
        }
        self.table.clear();
        self.table.resize(self.ring.len() * self.joints.len() + 1, 0.0);
        let spare = self.table.len() - 1;
        for (corner, row) in rows().enumerate() {
            for influence in row {
                let column = position_of(&self.joints, influence.joint);
                self.table[column.map_or(spare, |column| corner * self.joints.len() + column)] = influence.weight;
            }
        }
    }

    fn blend(&self, position: &Vec3, fan: &[u32], surface: &Surface, row: &mut Vec<Influence>) {
        if let [joint] = self.joints[..] {
            return row.push(Influence { joint, weight: 1.0 });
        }
        let (triangle, shares) = self.locate(position, fan, surface);
        let width = self.joints.len();
        let [a, b, c] = self.corners[triangle].map(|corner| &self.table[corner * width..][..width]);
        row.extend(
            self.joints.iter().zip(a).zip(b).zip(c).map(|(((&joint, a), b), c)| Influence {
                joint,
                weight: a * shares[0] + b * shares[1] + c * shares[2],
            }),
        );
        row.retain(|influence| influence.weight > self.cutoff);
    }

    /// The triangle of the fan that the position lies over, and its barycentric coordinates there.
    fn locate(&self, position: &Vec3, fan: &[u32], surface: &Surface) -> (usize, [f32; 3]) {
        let [x, y, z] = to_f32(position).map(f32x4::splat);
        let coordinates = |chart: &Chart<f32x4>| chart.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]);
        // The bits of a positive float sort as it does, and its last few can hold the triangle.
        let mut best = u32::MAX;
        for (chart, first) in self.charts.iter().zip((0..).step_by(4)) {
            let [v, w, height] = coordinates(chart);
            let miss = (-v).fast_max(-w).fast_max(v + w - 1.0).fast_max(f32x4::ZERO) + height.abs() * HEIGHT;
            let keys = miss.to_array().into_iter().zip(first..).map(|(miss, index)| miss.to_bits() & !31 | index);
            best = keys.fold(best, u32::min);
        }
        let triangle = (best as usize & 31).min(fan.len() - 1);
        let [v, w, _] = coordinates(&self.charts[triangle / 4]).map(|lanes| lanes.as_array()[triangle % 4]);
        let clamped = [1.0 - v - w, v, w].map(|share| share.max(0.0));
        let sum: f32 = clamped.iter().sum();
        if (0.5..1.0 + NEAR_MISS).contains(&sum) {
            return (triangle, clamped.map(|share| share / sum));
        }
        (triangle, surface.triangle(fan[triangle] as usize).closest_to(position).map(|share| share as f32))
    }
}

/// Looks at all of a short list, which is quicker than a branch that cannot be predicted.
fn position_of<T: PartialEq + Copy>(list: &[T], item: T) -> Option<usize> {
    let at = list.iter().enumerate().fold(usize::MAX, |found, (at, &known)| if known == item { at } else { found });
    (at != usize::MAX).then_some(at)
}

/// Adds the item if it is new.
fn place_in<T: PartialEq + Copy>(list: &mut Vec<T>, item: T) -> usize {
    position_of(list, item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
