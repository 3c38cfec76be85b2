//! A transformer over patches (Vaswani and others 2017). `training/network.py` trains the same.
//!
//! Each matrix has a column for each patch. One run takes one thread, so its sums never change their order.

use std::sync::LazyLock;

use nalgebra::DMatrix;
use wide::f32x8;

use super::layout::{KINDS, LANDMARKS, REGIONS};
use super::patches::{INPUTS, Patches, Point};

type Matrix = DMatrix<f32>;

const WIDTH: usize = 128;
const LAYERS: usize = 6;
/// How fast each head's attention fades with distance, to a unit.
const FADES: [f32; 4] = [0.0, 3.0, 10.0, 24.0];
/// The most by which distance lowers a score of attention.
const DEEPEST_FADE: f32 = 20.0;
const HEAD_WIDTH: usize = WIDTH / FADES.len();
/// Of the rotary position code (Su and others 2021), in radians to a unit.
const FREQUENCIES: [f32; 5] = [2.0, 4.0, 8.0, 14.0, 24.0];
/// The answers about the whole body: its kind, which way is up, its quarter, its heading and what it has.
const WHOLE: usize = KINDS + 6 + 4 + 2 + 4;

static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(&mut numbers()));

/// The network's raw answers.
pub struct Answer {
    /// For each landmark a score, then for each a doubt, then for each an offset.
    pub votes: Matrix,
    /// For each octant, each region's score.
    pub regions: Matrix,
    pub whole: Matrix,
}

struct Linear {
    weights: Matrix,
    biases: Vec<f32>,
}

struct Layer {
    qkv: Linear,
    out: Linear,
    up: Linear,
    down: Linear,
}

struct Network {
    embed: Linear,
    layers: [Layer; LAYERS],
    vote: Linear,
    region: Linear,
    pool: Linear,
    whole: Linear,
}

fn numbers() -> impl Iterator<Item = f32> {
    include_bytes!("weights.bin").as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))
}

impl Network {
    fn read(numbers: &mut impl Iterator<Item = f32>) -> Self {
        let mut linear = |inputs: usize, outputs: usize| Linear {
            weights: Matrix::from_vec(outputs, inputs, numbers.take(inputs * outputs).collect()),
            biases: numbers.take(outputs).collect(),
        };
        Self {
            embed: linear(INPUTS, WIDTH),
            layers: std::array::from_fn(|_| Layer {
                qkv: linear(WIDTH, 3 * WIDTH),
                out: linear(WIDTH, WIDTH),
                up: linear(WIDTH, 2 * WIDTH),
                down: linear(2 * WIDTH, WIDTH),
            }),
            vote: linear(WIDTH, 5 * LANDMARKS),
            region: linear(WIDTH, 8 * REGIONS),
            pool: linear(WIDTH, WIDTH),
            whole: linear(WIDTH, WHOLE),
        }
    }
}

pub fn run(patches: &Patches) -> Answer {
    let (network, places) = (&*NETWORK, Places::of(&patches.centres));
    let mut state = network.embed.apply(&patches.inputs);
    for layer in &network.layers {
        let mixed = places.attend(layer.qkv.apply(&normalized(&state)));
        add(state.as_mut_slice(), layer.out.apply(&mixed).as_slice());
        let hidden = rectified(layer.up.apply(&normalized(&state)));
        add(state.as_mut_slice(), layer.down.apply(&hidden).as_slice());
    }
    let state = normalized(&state);
    let shares = Matrix::from_element(state.ncols(), 1, (state.ncols() as f32).recip());
    let pooled = rectified(network.pool.apply(&state)) * shares;
    Answer {
        votes: network.vote.apply(&state),
        regions: network.region.apply(&state),
        whole: network.whole.apply(&normalized(&pooled)),
    }
}

impl Linear {
    fn apply(&self, inputs: &Matrix) -> Matrix {
        let mut outputs = Matrix::from_vec(self.biases.len(), inputs.ncols(), self.biases.repeat(inputs.ncols()));
        outputs.gemm(1.0, &self.weights, inputs, 1.0);
        outputs
    }
}

/// The values eight at a time, as processors take them.
fn lanes(values: &mut [f32]) -> &mut [[f32; 8]] {
    values.as_chunks_mut().0
}

fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, &value) in lanes(sums).iter_mut().zip(values.as_chunks::<8>().0) {
        *sum = (f32x8::from(*sum) + f32x8::from(value)).to_array();
    }
}

fn rectified(mut matrix: Matrix) -> Matrix {
    for lane in lanes(matrix.as_mut_slice()) {
        *lane = f32x8::from(*lane).fast_max(f32x8::ZERO).to_array();
    }
    matrix
}

/// Each column with a mean of 0 and a variance of 1.
fn normalized(matrix: &Matrix) -> Matrix {
    let mut result = matrix.clone();
    for column in lanes(result.as_mut_slice()).chunks_mut(WIDTH / 8) {
        let (mut sums, mut squares) = (f32x8::ZERO, f32x8::ZERO);
        column.iter().for_each(|&lane| sums += f32x8::from(lane));
        let mean = sums.reduce_add() / WIDTH as f32;
        column.iter().map(|&lane| f32x8::from(lane) - mean).for_each(|off| squares += off * off);
        let scale = (squares.reduce_add() / WIDTH as f32 + 1e-5).sqrt().recip();
        column.iter_mut().for_each(|lane| *lane = ((f32x8::from(*lane) - mean) * scale).to_array());
    }
    result
}

/// What attention needs to know of where the patches are.
struct Places {
    /// For each patch, the sine and cosine by which each pair of a head's values is turned.
    phases: Vec<Vec<(f32, f32)>>,
    /// From each patch to each other.
    distances: Vec<f32>,
    /// The number of patches, rounded up to whole lanes.
    padded: usize,
}

impl Places {
    fn of(centres: &[Point]) -> Self {
        let phases =
            |centre: &Point| centre.iter().flat_map(|at| FREQUENCIES.map(|rate| (at * rate).sin_cos())).collect();
        let padded = centres.len().next_multiple_of(8);
        let mut distances = vec![0.0; centres.len() * padded];
        for (&[x, y, z], column) in centres.iter().zip(distances.chunks_mut(padded)) {
            for (&[a, b, c], distance) in centres.iter().zip(column) {
                *distance = ((a - x) * (a - x) + (b - y) * (b - y) + (c - z) * (c - z)).sqrt();
            }
        }
        Self { phases: centres.iter().map(phases).collect(), distances, padded }
    }

    /// `qkv` stacks the queries, the keys and the values.
    fn attend(&self, mut qkv: Matrix) -> Matrix {
        let count = self.phases.len();
        for (column, phases) in qkv.as_mut_slice().chunks_mut(3 * WIDTH).zip(&self.phases) {
            for head in column[..2 * WIDTH].chunks_mut(HEAD_WIDTH) {
                for (pair, &(sin, cos)) in head.as_chunks_mut::<2>().0.iter_mut().zip(phases) {
                    *pair = [pair[0] * cos - pair[1] * sin, pair[0] * sin + pair[1] * cos];
                }
            }
        }
        let (mut mixed, mut scores) = (Matrix::zeros(WIDTH, count), Matrix::zeros(self.padded, count));
        for (head, fade) in FADES.into_iter().enumerate() {
            let [queries, keys, values] = [0, 1, 2].map(|part| qkv.rows(part * WIDTH + head * HEAD_WIDTH, HEAD_WIDTH));
            scores.rows_mut(0, count).gemm((HEAD_WIDTH as f32).sqrt().recip(), &keys.transpose(), &queries, 0.0);
            for (column, distances) in
                scores.as_mut_slice().chunks_mut(self.padded).zip(self.distances.chunks(self.padded))
            {
                column[count..].fill(f32::MIN);
                soften(lanes(column), distances.as_chunks().0, fade);
            }
            mixed.rows_mut(head * HEAD_WIDTH, HEAD_WIDTH).gemm(1.0, &values, &scores.rows(0, count), 0.0);
        }
        mixed
    }
}

/// The softmax of the scores, each lowered by its distance.
fn soften(scores: &mut [[f32; 8]], distances: &[[f32; 8]], fade: f32) {
    /// Lower exponents would give denormal numbers, which are slow.
    const LOWEST: f32 = -40.0;
    let (mut highest, mut sums) = (f32x8::splat(f32::MIN), f32x8::ZERO);
    for (score, &distance) in scores.iter_mut().zip(distances) {
        let faded = f32x8::from(*score) - (f32x8::from(distance) * fade).fast_min(f32x8::splat(DEEPEST_FADE));
        (*score, highest) = (faded.to_array(), highest.fast_max(faded));
    }
    let highest = highest.to_array().into_iter().fold(f32::MIN, f32::max);
    for score in scores.iter_mut() {
        let weight = (f32x8::from(*score) - highest).fast_max(f32x8::splat(LOWEST)).exp();
        (*score, sums) = (weight.to_array(), sums + weight);
    }
    let scale = sums.reduce_add().recip();
    scores.iter_mut().for_each(|score| *score = (f32x8::from(*score) * scale).to_array());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_fill_the_network_exactly() {
        let mut rest = numbers();
        assert_eq!(Network::read(&mut rest).whole.biases.len(), WHOLE);
        assert_eq!(rest.count(), 0);
        assert!(numbers().all(f32::is_finite));
    }
}
