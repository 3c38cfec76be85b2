//! All that is known when the islands are classified.

use super::island_bones::IslandBones;
use super::kind::PartRule;
use super::nearest_bone::NearestBone;
use crate::anatomy::bones::Bones;
use crate::model::{Skeleton, Surface, SurfacePoint};

pub struct Evidence<'a> {
    pub surface: &'a Surface,
    pub skeleton: &'a Skeleton,
    pub bones: &'a Bones,
    pub island_bones: &'a [IslandBones],
    pub nearest: &'a [NearestBone],
    pub rules: &'a [PartRule],
}

impl Evidence<'_> {
    /// Whether the island gets its weights without following another.
    pub fn is_host(&self, island: usize) -> bool {
        !self.island_bones[island].is_empty() || self.rules[island] == PartRule::Painted
    }

    /// The joint that heats the place's nearest corner.
    pub fn joint_at(&self, place: &SurfacePoint) -> usize {
        let corner =
            self.surface.corners_of(place).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |corner| corner.0);
        self.nearest[corner as usize].joints().first().map_or(0, |&joint| joint.index())
    }

    /// The mean of a value over the island's area.
    pub fn area_mean(&self, island: usize, value_at: impl Fn(usize) -> f64) -> f64 {
        let piece = &self.surface.islands[island];
        let parts =
            piece.points.iter().map(|&point| self.surface.laplacian.areas[point as usize] * value_at(point as usize));
        parts.sum::<f64>() / piece.area
    }
}
