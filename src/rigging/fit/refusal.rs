//! Tells what is plainly no character.

use super::shape::{Extremity, Solid, cheapest, extremities};
use crate::math::{Aabb, Vec3};

/// Less than this share of the size stands out as a bump, not as an extremity.
const LEAST_PROMINENCE: f64 = 0.022;

/// Why a mesh is no character.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Misfit {
    Empty,
    /// A sheet or a wire.
    Flat,
    /// A box, a room or a ball.
    Limbless,
}

/// The extremities of a solid that may be a character.
pub fn extremities_of_character(solid: &Solid) -> Result<Vec<Extremity>, Misfit> {
    let points: Vec<Vec3> = solid.points().map(|(point, _)| point).collect();
    let (root, depth) = cheapest(solid.points(), |(_, depth)| -depth).ok_or(Misfit::Flat)?;
    let extent = Aabb::around(&points).size().add_scalar(1.0);
    let found = extremities(solid, &root, LEAST_PROMINENCE * extent.max(), |_| true);
    let is_stout = extent.max() < 6.0 * (extent.sum() - extent.max() - extent.min());
    let is_box = points.len() as f64 > 0.85 * extent.product();
    // Distances along a grid have peaks even on a ball, so one that nearly fills its box is a lump regardless.
    let is_smooth = found.iter().filter(|extremity| extremity.prominence > 0.04 * extent.max()).count() <= 1;
    let is_lump = depth > if is_smooth { 0.35 } else { 0.45 } * extent.max();
    if depth < 1.5 && is_stout || points.len() < 100 {
        Err(Misfit::Flat)
    } else if is_stout && (is_box || is_lump) {
        Err(Misfit::Limbless)
    } else {
        Ok(found)
    }
}
