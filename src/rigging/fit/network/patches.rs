//! Turns surface points into the network's input. `training/patches.py` does the same.

use nalgebra::DMatrix;

/// A patch is a cube of this many cells a side. Its 4 x 4 x 4 inputs each count the solid cells of a 2 x 2 x 2 block.
const PATCH: usize = 8;
const BLOCKS: usize = 64;
/// A patch's inputs are its blocks, its centre and its size.
pub const INPUTS: usize = BLOCKS + 4;
/// The most cells along a side of the grid.
const MOST_CELLS: usize = 240;
/// A patch with fewer solid cells than this is left out.
const LEAST_SOLID: u32 = 6;
/// Attention takes time as the square of the patches. Of more than this many, some are left out.
const MOST_PATCHES: usize = 480;
/// The cells along the longest side of the pictures that measure a body's bulk.
const SILHOUETTE: usize = 48;

pub type Point = [f32; 3];

/// The patches that a surface passes through.
pub struct Patches {
    /// A column for each patch.
    pub inputs: DMatrix<f32>,
    /// In units, from the origin.
    pub centres: Vec<Point>,
    /// The middle of the points' box.
    pub origin: Point,
    /// The network's unit of length, which is about a person's height.
    pub unit: f32,
    grid: Grid,
    /// For each place in the grid, its patch.
    index: Vec<Option<u16>>,
}

struct Grid {
    corner: Point,
    cells_per_length: f32,
    /// In patches.
    counts: [usize; 3],
}

impl Grid {
    #[inline(always)]
    fn cell_at(&self, [x, y, z]: Point) -> [usize; 3] {
        let along = |value: f32, corner: f32| ((value - corner) * self.cells_per_length) as usize;
        [along(x, self.corner[0]), along(y, self.corner[1]), along(z, self.corner[2])]
    }

    #[inline(always)]
    fn place_of(&self, [x, y, z]: [usize; 3]) -> usize {
        (x / PATCH * self.counts[1] + y / PATCH) * self.counts[2] + z / PATCH
    }

    /// The solid cells in each block of each place. A cell is solid if the surface hides it from all six sides, so
    /// soup, layers and one fused shell look alike.
    fn blocks(&self, points: &[Point]) -> Vec<[u8; BLOCKS]> {
        let [across, up, deep] = self.counts.map(|count| count * PATCH);
        let [mut along_x, mut along_y, mut along_z] =
            [up * deep, across * deep, across * up].map(|lines| vec![(usize::MAX, 0); lines]);
        let widen = |span: &mut (usize, usize), at: usize| *span = (span.0.min(at), span.1.max(at));
        for &point in points {
            let [x, y, z] = self.cell_at(point);
            widen(&mut along_x[y * deep + z], x);
            widen(&mut along_y[x * deep + z], y);
            widen(&mut along_z[x * up + y], z);
        }
        let spans = |(first, last): (usize, usize), at: usize| first <= at && at <= last;
        let mut blocks = vec![[0; BLOCKS]; self.counts.iter().product()];
        for (line, &(first, last)) in along_z.iter().enumerate() {
            let (x, y) = (line / up, line % up);
            for z in first..last + 1 {
                if spans(along_x[y * deep + z], x) && spans(along_y[x * deep + z], y) {
                    blocks[self.place_of([x, y, z])][(x & 6) << 3 | (y & 6) << 1 | (z & 6) >> 1] += 1;
                }
            }
        }
        blocks
    }
}

impl Patches {
    /// With `fineness` patches to a unit, on a grid that is moved by `shift`, in patches from 0 to 1. `None` if the
    /// points enclose nothing.
    pub fn cut(points: &[Point], fineness: f32, shift: Point) -> Option<Self> {
        let (mut low, mut high) = (*points.first()?, points[0]);
        for &[x, y, z] in points {
            low = [low[0].min(x), low[1].min(y), low[2].min(z)];
            high = [high[0].max(x), high[1].max(y), high[2].max(z)];
        }
        let longest = Some((0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f32::max)).filter(|x| x.is_normal())?;
        let (unit, side) = (unit_of(points, low, longest), PATCH as f32);
        let cell = (unit / fineness / side).max(longest / (MOST_CELLS - PATCH - 1) as f32);
        let corner: Point = std::array::from_fn(|axis| low[axis] - (0.01 + shift[axis] * (side - 0.02)) * cell);
        let counts = std::array::from_fn(|axis| ((high[axis] - corner[axis]) / cell / side + 0.01) as usize + 1);
        let grid = Grid { corner, cells_per_length: cell.recip(), counts };
        let blocks = grid.blocks(points);
        let solid = |place: usize| blocks[place].iter().map(|&count| u32::from(count)).sum::<u32>();
        let is_surface =
            |&place: &usize| blocks[place] != [0; BLOCKS] && (LEAST_SOLID..PATCH.pow(3) as u32).contains(&solid(place));
        let all: Vec<usize> = (0..blocks.len()).filter(is_surface).collect();
        let count = Some(all.len().min(MOST_PATCHES)).filter(|&count| count > 0)?;
        let origin: Point = std::array::from_fn(|axis| (low[axis] + high[axis]) / 2.0);
        let (mut inputs, mut centres, mut index) = (Vec::new(), Vec::new(), vec![None; blocks.len()]);
        for (patch, place) in (0..count).map(|patch| (patch, all[patch * all.len() / count])) {
            let steps = [place / (counts[1] * counts[2]), place / counts[2] % counts[1], place % counts[2]];
            let centre: Point = std::array::from_fn(|axis| {
                ((steps[axis] as f32 + 0.5) * side * cell + corner[axis] - origin[axis]) / unit
            });
            // Each input is scaled to vary by about 1.
            inputs.extend(blocks[place].map(|count| f32::from(count) / 4.0 - 0.6));
            inputs.extend(centre.map(|value| 5.0 * value));
            inputs.push(4.0 * (10.0 * side * cell / unit - 1.0));
            centres.push(centre);
            index[place] = Some(patch as u16);
        }
        Some(Self { inputs: DMatrix::from_vec(INPUTS, count, inputs), centres, origin, unit, grid, index })
    }

    /// The patch at a point, and which of its eight octants.
    pub fn octant_at(&self, point: Point) -> Option<(usize, usize)> {
        let cell @ [x, y, z] = self.grid.cell_at(point);
        let is_within =
            |axis: usize| point[axis] >= self.grid.corner[axis] && cell[axis] / PATCH < self.grid.counts[axis];
        let patch = (is_within(0) && is_within(1) && is_within(2)).then(|| self.index[self.grid.place_of(cell)])??;
        Some((patch.into(), x & 4 | (y & 4) >> 1 | (z & 4) >> 2))
    }
}

/// One and a half times the root of the three silhouettes' area. It gives thin and stout bodies a similar number of
/// patches.
fn unit_of(points: &[Point], low: Point, longest: f32) -> f32 {
    let grid = Grid { corner: low, cells_per_length: (SILHOUETTE as f32 - 0.01) / longest, counts: [0; 3] };
    let mut seen = [[[false; SILHOUETTE]; SILHOUETTE]; 3];
    for &point in points {
        let [x, y, z] = grid.cell_at(point);
        (seen[0][y][z], seen[1][x][z], seen[2][x][y]) = (true, true, true);
    }
    let area = seen.as_flattened().as_flattened().iter().filter(|&&is_seen| is_seen).count();
    1.5 * (area as f32).sqrt() / grid.cells_per_length
}
