//! Morph targets, also known as blend shapes.

use super::ids::VertexId;
use crate::math::Vec3;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct MorphTarget {
    /// Its name, or else its number.
    pub name: String,
    /// Its weight in the stored pose.
    pub weight: f64,
    /// The vertices that it moves at a weight of one, in order, and by how much in the world's bind pose.
    pub offsets: Vec<(VertexId, Vec3)>,
}
