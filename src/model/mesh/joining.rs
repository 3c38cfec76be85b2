//! Gives vertices at one position one point.

use rayon::prelude::*;

use super::frame::{Frame, InWorld};
use crate::math::{PointGrid, Vec3};

/// The fields are as in [`super::Welded`].
pub struct Joined {
    pub grid: PointGrid,
    pub point_of: Vec<u32>,
    pub vertex_of: Vec<u32>,
    pub points: Vec<Vec3>,
}

/// `tolerance` is in `frame`.
pub fn join(positions: &[Vec3], frame: Frame, tolerance: f64) -> Joined {
    let placed = |vertex: usize| frame.to_unit(InWorld(positions[vertex]));
    let (mut grid, mut vertex_of) = PointGrid::new(positions.len(), placed, tolerance);
    let mut points: Vec<Vec3> =
        vertex_of.par_iter().with_min_len(4096).map(|&vertex| placed(vertex as usize)).collect();
    // Both lists start with every vertex, and those that are new points move up.
    let (mut point_of, mut count) = (vec![0; positions.len()], 0);
    for next in 0..points.len() {
        let (point, vertex) = (points[next], vertex_of[next]);
        point_of[vertex as usize] = grid.find(&points, &point).unwrap_or_else(|| {
            grid.push(&point);
            (points[count], vertex_of[count]) = (point, vertex);
            count += 1;
            count as u32 - 1
        });
    }
    points.truncate(count);
    vertex_of.truncate(count);
    Joined { grid, point_of, vertex_of, points }
}
