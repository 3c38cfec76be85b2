//! Animations: keyed tracks that replace properties of nodes.

use nalgebra::UnitQuaternion;

use super::ids::NodeId;

/// What a [`Track`] replaces of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    /// X, Y and Z, in its parent's space.
    Translation,
    /// Quaternions as X, Y, Z, W.
    Rotation,
    /// Along its own X, Y and Z.
    Scale,
    /// One number for each morph target of the node's mesh.
    MorphWeights,
}

/// How a [`Track`] gets from one key to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds each key until the next.
    Step,
    /// Along a line, or for rotations along the shorter arc.
    Linear,
    /// Along a cubic Hermite spline.
    CubicSpline,
}

/// The keys of one property of one node. It has at least one.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// The node that it drives.
    pub node: NodeId,
    /// What it drives of that.
    pub property: Property,
    /// What it does between keys.
    pub interpolation: Interpolation,
    /// In seconds, in order.
    pub times: Vec<f64>,
    /// `width` numbers for each key; for a spline, an in-tangent, a value and an out-tangent.
    pub values: Vec<f64>,
    /// How many numbers a value has.
    pub width: usize,
}

impl Track {
    /// Linear keys, with as many values for each.
    pub fn linear(node: NodeId, property: Property, times: Vec<f64>, values: Vec<f64>) -> Self {
        let width = values.len() / times.len().max(1);
        Self { node, property, interpolation: Interpolation::Linear, times, values, width }
    }

    /// Whether all its keys have the same value, but for an exporter's rounding.
    pub fn is_still(&self) -> bool {
        const ROUNDING: f64 = 1e-5;
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let keys = || {
            self.values.chunks(self.width.max(1)).skip(usize::from(is_spline)).step_by(if is_spline { 3 } else { 1 })
        };
        keys().zip(keys().skip(1)).all(|(a, b)| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= ROUNDING))
    }

    pub(crate) fn of_rotations(node: NodeId, keys: impl IntoIterator<Item = (f64, UnitQuaternion<f64>)>) -> Self {
        let (times, values): (_, Vec<[f64; 4]>) =
            keys.into_iter().map(|(time, rotation)| (time, <[f64; 4]>::from(rotation.coords))).unzip();
        Self::linear(node, Property::Rotation, times, values.into_flattened())
    }
}

/// An animation.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Clip {
    /// Its name, or its number if it has none.
    pub name: String,
    /// At most one for each property of a node.
    pub tracks: Vec<Track>,
}

impl Clip {
    /// The time of the last key.
    pub fn duration(&self) -> f64 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f64::max)
    }
}
