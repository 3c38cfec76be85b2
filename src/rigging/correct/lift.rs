//! Keeps shape weights between 0 and 1, where Blender and other tools clamp them, without changing their effect.
//!
//! Principal components have weights of both signs. Each is raised by a multiple of one function of the pose, the lift,
//! and one more shape, whose weight is the lift, takes away what that adds. A negative twin of each shape would do the
//! same with twice as many.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector, UnitQuaternion};

use super::basis::fit_kernels;
use super::poses::SHARPNESS;
use crate::animation::driving::kernel;
use crate::math::Vec3;
use crate::model::{Displacement, VertexId};

/// Weights may go this far past those of the fitted poses before they reach 1, in a component's greatest weights.
const OVERSHOOT: f64 = 0.1;
/// A weight that is no farther below zero than this is simply clamped, in a component's greatest weights.
const NEGLIGIBLE_WEIGHT: f64 = 0.01;
/// Poses with less lift are next to the bind pose, where raising a weight would take a huge multiple.
const LEAST_LIFT: f64 = 0.05;

/// A morph target, and the coefficients of the kernels that give its weight.
pub struct Shape {
    pub displacements: Vec<Displacement>,
    pub coefficients: DVector<f64>,
}

/// A function of a joint's rotation that is 0 in the bind pose and nears 1 away from it.
pub struct Lift {
    coefficients: DVector<f64>,
    /// A row for each fitted pose, and a column for each centre.
    kernels: DMatrix<f64>,
}

impl Lift {
    pub fn new(centres: &[UnitQuaternion<f64>], poses: &[UnitQuaternion<f64>], importance: &[f64]) -> Option<Self> {
        let kernels = DMatrix::from_fn(poses.len(), centres.len(), |pose, centre| {
            kernel(SHARPNESS, &centres[centre], &poses[pose])
        });
        let wanted = kernels.column(0).map(|at_rest| 1.0 - at_rest);
        Some(Self { coefficients: fit_kernels(SHARPNESS, centres, poses, importance, &wanted)?.into(), kernels })
    }

    /// How much of the lift keeps the shape's weight from going below zero in the fitted poses.
    fn multiple(&self, shape: &Shape) -> f64 {
        let (weights, lifts) = (&self.kernels * &shape.coefficients, &self.kernels * &self.coefficients);
        let needs = weights.iter().zip(&lifts).filter(|pair| *pair.1 > LEAST_LIFT);
        needs.map(|(weight, lift)| (-weight - NEGLIGIBLE_WEIGHT) / lift).fold(0.0, f64::max)
    }

    pub fn is_needed_by(&self, shape: &Shape) -> bool {
        self.multiple(shape) > 0.0
    }

    /// Shapes with the same sum, and weights from 0 to 1. There is one more of them if any needs the lift. A lone shape
    /// is the main component, which is seldom negative, and is only clamped.
    pub fn apply(&self, mut shapes: Vec<Shape>) -> Vec<Shape> {
        let mut excess: BTreeMap<VertexId, [Vec3; 2]> = BTreeMap::new();
        let is_alone = shapes.len() == 1;
        for shape in shapes.iter_mut().filter(|_| !is_alone) {
            let multiple = self.multiple(shape);
            shape.coefficients += &self.coefficients * multiple;
            for moved in shape.displacements.iter().filter(|_| multiple > 0.0) {
                let [offset, tilt] = excess.entry(moved.vertex).or_default();
                (*offset, *tilt) = (*offset + moved.offset * multiple, *tilt + moved.tilt * multiple);
            }
        }
        if !excess.is_empty() {
            let undo = |(vertex, [offset, tilt]): (_, [Vec3; 2])| Displacement { vertex, offset: -offset, tilt: -tilt };
            let displacements = excess.into_iter().map(undo).collect();
            shapes.push(Shape { displacements, coefficients: self.coefficients.clone() });
        }
        shapes.iter_mut().for_each(|shape| self.scale_to_unit_weight(shape));
        shapes
    }

    fn scale_to_unit_weight(&self, shape: &mut Shape) {
        let greatest = (&self.kernels * &shape.coefficients).max().max(0.0) + OVERSHOOT;
        shape.coefficients /= greatest;
        for moved in &mut shape.displacements {
            (moved.offset, moved.tilt) = (moved.offset * greatest, moved.tilt * greatest);
        }
    }
}
