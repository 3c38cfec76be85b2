//! A solid seen as it stands: left along X, up along Y, forward along Z, measured in cells.

use std::f64::consts::PI;

use nalgebra::Matrix3;

use super::medial::Extremity;
use super::numbers::{across, mean, mirrored};
use super::solid::Solid;
use crate::math::{Aabb, Vec3};

/// Lines through a point that measure a cross-section.
const DIAMETERS: usize = 6;
/// With more support than this from the other side, a part has a mirror image.
pub const MIRRORED: f64 = 0.75;

pub struct View<'a> {
    pub solid: &'a Solid,
    /// Its axes in the solid's space.
    axes: Matrix3<f64>,
    /// Its origin in the solid's space: on the mirror plane and on the floor.
    origin: Vec3,
    pub bounds: Aabb,
    /// The centre and depth of each filled cell.
    points: Vec<(Vec3, f64)>,
    /// Whether the plane x = 0 mirrors the body as a whole.
    pub is_symmetric: bool,
}

/// A cut across a limb.
#[derive(Debug, Clone, Copy)]
pub struct Section {
    pub centre: Vec3,
    pub radius: f64,
    /// Half of the least and of the greatest diameter.
    pub narrowest: f64,
    pub widest: f64,
}

impl<'a> View<'a> {
    /// `axes` are left, up and forward in the world, and `middle` lies between the body's sides.
    pub fn new(solid: &'a Solid, axes: &Matrix3<f64>, middle: &Vec3, is_symmetric: bool) -> Self {
        let axes = solid.to_world.isometry.rotation.to_rotation_matrix().transpose() * axes;
        let middle = solid.to_world.inverse_transform_point(&(*middle).into()).coords;
        let mut points: Vec<(Vec3, f64)> =
            solid.points().map(|(point, depth)| (axes.tr_mul(&(point - middle)), depth)).collect();
        let [left, right] = [1.0, -1.0].map(|side| {
            let half = points.iter().filter(|(point, _)| point.x * side >= 0.0);
            half.map(|(point, _)| point.y).reduce(f64::min).unwrap_or(0.0)
        });
        // Both sides of a symmetric body reach the floor, which a staff in one hand may pierce.
        let floor = if is_symmetric { left.max(right) } else { left.min(right) };
        points.iter_mut().for_each(|(point, _)| point.y -= floor);
        let bounds = Aabb::around(points.iter().map(|(point, _)| point));
        Self { solid, axes, origin: middle + axes.column(1) * floor, bounds, points, is_symmetric }
    }

    #[inline]
    pub fn to_solid(&self, point: &Vec3) -> Vec3 {
        self.axes * point + self.origin
    }

    pub fn to_world(&self, point: &Vec3) -> Vec3 {
        self.solid.to_world.transform_point(&self.to_solid(point).into()).coords
    }

    pub fn seen(&self, world: &Vec3) -> Vec3 {
        self.axes.tr_mul(&(self.solid.to_world.inverse_transform_point(&(*world).into()).coords - self.origin))
    }

    /// Left, up and forward in the world, as columns.
    pub fn world_axes(&self) -> Matrix3<f64> {
        self.solid.to_world.isometry.rotation.to_rotation_matrix() * self.axes
    }

    /// Extremities that were found in the solid's space.
    pub fn adopt(&self, extremities: &[Extremity]) -> Vec<Extremity> {
        let seen = |point: &Vec3| self.axes.tr_mul(&(point - self.origin));
        extremities.iter().map(|own| Extremity { path: own.path.map(seen), prominence: own.prominence }).collect()
    }

    pub fn size(&self) -> f64 {
        self.bounds.size().max()
    }

    #[inline]
    pub fn depth(&self, point: &Vec3) -> f64 {
        self.solid.depth(&self.to_solid(point))
    }

    #[inline]
    pub fn contains(&self, point: &Vec3) -> bool {
        self.depth(point) > 0.25
    }

    /// How far the solid goes on along a unit vector, up to `limit`.
    pub fn reach(&self, from: &Vec3, along: &Vec3, limit: f64) -> f64 {
        let mut length = 0.0;
        while length < limit {
            let depth = self.depth(&(from + along * length));
            if depth < 0.3 {
                break;
            }
            length += (depth - 0.5).max(0.4);
        }
        length.min(limit)
    }

    /// The cut at right angles to a unit `axis`, found from a point in it. It ends at the mirror plane if `halved`,
    /// which parts legs that touch.
    pub fn section(&self, near: &Vec3, axis: &Vec3, limit: f64, halved: bool) -> Section {
        let [u, v] = across(axis);
        let mut section = Section { centre: *near, radius: 0.0, narrowest: 0.0, widest: 0.0 };
        for _ in 0..3 {
            let centre = section.centre;
            let reach = |along: Vec3| {
                let inward = halved && along.x * centre.x < 0.0;
                self.reach(&centre, &along, if inward { limit.min(-centre.x / along.x) } else { limit })
            };
            let lines: [(Vec3, f64, f64); DIAMETERS] = std::array::from_fn(|line| {
                let (sin, cos) = (PI * line as f64 / DIAMETERS as f64).sin_cos();
                let along = u * cos + v * sin;
                (along, reach(along), reach(-along))
            });
            let halves = lines.map(|(_, ahead, behind)| (ahead + behind) / 2.0);
            let narrowest = halves.into_iter().fold(f64::MAX, f64::min);
            // A ray that runs on into a neighbouring part must not drag the centre after it.
            let pull = |&(along, ahead, behind): &(Vec3, f64, f64)| {
                along * (ahead.min(2.0 * narrowest) - behind.min(2.0 * narrowest))
            };
            let centre = centre + lines.iter().map(pull).sum::<Vec3>() / DIAMETERS as f64;
            section =
                Section { centre, radius: mean(halves), narrowest, widest: halves.into_iter().fold(0.0, f64::max) };
        }
        section
    }

    /// How well the other side has what these points lie in, from 0 to 1.
    pub fn mirror_support(&self, points: impl IntoIterator<Item = Vec3>) -> f64 {
        let inside = points.into_iter().filter(|point| self.is_symmetric && self.contains(point));
        // A sheet is one cell thick, and its twin may lie in the next.
        let nudges = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| [axis, -axis]);
        let twin = |image: Vec3| {
            nudges
                .iter()
                .flatten()
                .map(|nudge| self.depth(&(image + nudge)).min(0.5))
                .fold(self.depth(&image), f64::max)
        };
        mean(inside.map(|point| (twin(mirrored(&point)) / (0.7 * self.depth(&point))).min(1.0)))
    }

    /// Whether the solid round a point, which need not be inside, has a mirror image.
    pub fn is_mirrored_around(&self, point: &Vec3) -> bool {
        let reach = self.depth(point) + 0.03 * self.size();
        let near =
            self.points.iter().map(|(other, _)| *other).filter(|other| (other - point).norm_squared() < reach * reach);
        self.mirror_support(near) > MIRRORED
    }

    /// The point itself if it is inside; else the deepest of the nearest places that are, within `limit`.
    pub fn pulled_inside(&self, point: &Vec3, limit: f64) -> Vec3 {
        if self.depth(point) >= 1.0 {
            return *point;
        }
        // A joint on the mirror plane stays on it.
        let near = self.points.iter().filter(|(other, _)| point.x != 0.0 || other.x.abs() < 0.5);
        let best = super::numbers::cheapest(near, |(other, depth)| (other - point).norm() - 1.2 * depth.min(2.0));
        best.map(|(other, _)| *other).filter(|other| (other - point).norm() <= limit).unwrap_or(*point)
    }
}
