//! Draws shaded triangles with a depth buffer, at twice the size, and averages that down.

use std::ops::Range;

use nalgebra::Vector3;

use super::camera::Camera;
use super::canvas::{Canvas, to_bytes};
use super::colours::Colour;
use crate::math::Vec3;

const SAMPLES: usize = 2;
/// A triangle of no more samples across is tried over its whole box.
const NARROW: usize = 4;
const NOTHING: u32 = u32::MAX;
/// From the upper left and the front, in the picture's axes, where Y points down.
const LIGHT: Vector3<f32> = Vector3::new(-0.35, -0.5, 0.792);
/// Corners whose smooth normal is farther than this cosine from their face's lie on a hard edge.
const HARD_EDGE: f32 = 0.75;

type Point = Vector3<f32>;

/// `colour` gives the unlit colour of a place in a triangle. `ambient` is the brightness without light.
pub fn draw(
    camera: &Camera,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    ambient: f32,
    colour: impl Fn(usize, [f32; 3]) -> Colour,
) -> Canvas {
    let mut canvas = Canvas::new(camera.size, camera.size);
    draw_over(&mut canvas, camera, positions, triangles, ambient, colour, |_, _| true);
    canvas
}

/// The same, over a canvas of the camera's size. Only the places that are `is_solid` are drawn.
pub fn draw_over(
    canvas: &mut Canvas,
    camera: &Camera,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    ambient: f32,
    colour: impl Fn(usize, [f32; 3]) -> Colour,
    is_solid: impl Fn(usize, [f32; 3]) -> bool,
) {
    let side = camera.size * SAMPLES;
    let points: Vec<Point> =
        positions.iter().map(|position| Point::from(camera.project(position)) * SAMPLES as f32).collect();
    let corners_of = |triangle: &[u32; 3]| triangle.map(|corner| points[corner as usize]);
    let mut normals = vec![Point::zeros(); points.len()];
    let mut nearest = vec![(f32::NEG_INFINITY, NOTHING); side * side];
    for (triangle, index) in triangles.iter().zip(0..) {
        let [a, b, c] = corners_of(triangle);
        let normal = (b - a).cross(&(c - a));
        triangle.iter().for_each(|&corner| normals[corner as usize] += normal);
        cover(&[a, b, c], side, |sample, shares| {
            let depth = a.z * shares[0] + b.z * shares[1] + c.z * shares[2];
            if depth > nearest[sample].0 && is_solid(index as usize, shares) {
                nearest[sample] = (depth, index);
            }
        });
    }
    normals.iter_mut().for_each(|normal| *normal /= normal.norm().max(f32::MIN_POSITIVE));

    let shade = |index: usize, x: f32, y: f32| {
        let corners = corners_of(&triangles[index]);
        let shares = barycentric(&corners, x, y).map(|share| share.clamp(0.0, 1.0));
        let face = (corners[1] - corners[0]).cross(&(corners[2] - corners[0])).normalize();
        let smooth = triangles[index].map(|corner| {
            Some(normals[corner as usize]).filter(|normal| normal.dot(&face) > HARD_EDGE).unwrap_or(face)
        });
        let normal =
            (smooth[0] * shares[0] + smooth[1] * shares[1] + smooth[2] * shares[2]).normalize() * face.z.signum();
        let light = ambient + (1.0 - ambient) * (0.75 * normal.dot(&LIGHT).max(0.0) + 0.25 * normal.z.abs());
        colour(index, shares).map(|channel| channel * light.min(1.0))
    };
    for (pixel, out) in canvas.pixels.iter_mut().enumerate() {
        let (left, top) = (pixel % camera.size * SAMPLES, pixel / camera.size * SAMPLES);
        let samples: [(usize, usize); SAMPLES * SAMPLES] =
            std::array::from_fn(|k| (left + k % SAMPLES, top + k / SAMPLES));
        if samples.iter().all(|&(x, y)| nearest[y * side + x].1 == NOTHING) {
            continue;
        }
        let behind = out.map(|byte| f32::from(byte) / 255.0);
        let (mut sum, mut last) = (Point::zeros(), (NOTHING, behind));
        for (x, y) in samples {
            // Samples in one triangle look alike, so it is shaded once.
            let index = nearest[y * side + x].1;
            if index != last.0 {
                last = (
                    index,
                    if index == NOTHING { behind } else { shade(index as usize, x as f32 + 0.5, y as f32 + 0.5) },
                );
            }
            sum += Point::from(last.1);
        }
        *out = to_bytes((sum / samples.len() as f32).into());
    }
}

fn barycentric([a, b, c]: &[Point; 3], x: f32, y: f32) -> [f32; 3] {
    let beside = |from: &Point, to: &Point| (from.x - x) * (to.y - y) - (from.y - y) * (to.x - x);
    let areas = [beside(b, c), beside(c, a), beside(a, b)];
    let inverse = 1.0 / (areas[0] + areas[1] + areas[2]);
    areas.map(|area| area * inverse)
}

/// Calls `visit` with each sample whose centre the triangle covers.
fn cover(corners: &[Point; 3], side: usize, mut visit: impl FnMut(usize, [f32; 3])) {
    let span = |axis: usize| {
        let [a, b, c] = corners.map(|corner| corner[axis]);
        ((a.min(b).min(c) + 0.499) as usize).min(side)..((a.max(b).max(c) + 0.501) as usize).min(side)
    };
    let columns = span(0);
    for y in span(1) {
        // A long thin triangle at a slant covers little of its box.
        let row = if columns.len() > NARROW { crossing(corners, y as f32 + 0.5) } else { columns.clone() };
        for x in row.start.max(columns.start)..row.end.min(columns.end) {
            let shares = barycentric(corners, x as f32 + 0.5, y as f32 + 0.5);
            if shares.iter().all(|share| (0.0..=1.001).contains(share)) {
                visit(y * side + x, shares);
            }
        }
    }
}

/// The columns that the triangle touches at a height.
fn crossing([a, b, c]: &[Point; 3], y: f32) -> Range<usize> {
    let edges =
        [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from.y != to.y && (from.y - y) * (to.y - y) <= 0.0);
    let xs = edges.map(|(from, to)| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y));
    let (left, right) = xs.fold((f32::MAX, 0.0f32), |(left, right), x| (left.min(x), right.max(x)));
    left as usize..(right + 1.0) as usize
}
