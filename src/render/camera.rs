//! Orthographic views.

use nalgebra::Matrix3;

use crate::anatomy::body::Body;
use crate::math::{Aabb, Vec3};
use crate::model::Skeleton;

/// Where a preview looks from. The axes are those of a character that faces +Z with +Y up, as glTF has it; the
/// views turn with one whose skeleton shows that it stands otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// From +Z.
    Front,
    /// From -Z.
    Back,
    /// From +X, the character's left.
    Left,
    /// From -X.
    Right,
    /// From +Y.
    Top,
    /// From -Y.
    Bottom,
    /// From the front left, and a little above.
    ThreeQuarter,
}

impl View {
    pub(crate) fn name(self) -> &'static str {
        ["front", "back", "left side", "right side", "top", "bottom", "three-quarter"][self as usize]
    }

    /// `upright` turns the character so that it faces +Z.
    pub(crate) fn of(self, upright: &Matrix3<f64>) -> Viewpoint {
        let toward = [Vec3::z(), -Vec3::z(), Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y(), Vec3::new(0.62, 0.28, 0.73)]
            [self as usize];
        Viewpoint::from(toward, upright)
    }
}

/// The rows are the picture's right and up, and the way to the viewer.
#[derive(Clone, Copy)]
pub struct Viewpoint(Matrix3<f64>);

impl Viewpoint {
    /// From a direction, with the character turned by `upright`.
    pub fn from(toward: Vec3, upright: &Matrix3<f64>) -> Self {
        let toward = toward.normalize();
        let up = if toward.y.abs() == 1.0 { -Vec3::z() * toward.y } else { Vec3::y() };
        let right = up.cross(&toward).normalize();
        Self(Matrix3::from_rows(&[right.transpose(), toward.cross(&right).transpose(), toward.transpose()]) * upright)
    }

    /// The box around the points as this view sees them.
    pub fn extent<'a>(self, points: impl IntoIterator<Item = &'a Vec3>) -> Aabb {
        let (axes, mut bounds) = (self.0, Aabb::EMPTY);
        points.into_iter().for_each(|point| bounds.include(&(axes * point)));
        bounds
    }
}

#[derive(Clone, Copy)]
pub struct Camera {
    axes: Matrix3<f64>,
    centre: Vec3,
    scale: f64,
    pub size: usize,
}

impl Camera {
    /// Fits `extent`, from [`Viewpoint::extent`], in a square of `size` pixels, with room for labels.
    pub fn new(view: Viewpoint, extent: &Aabb, size: usize) -> Self {
        Self::at(view, extent.centre(), 0.86 * size as f64 / extent.size().xy().max().max(1e-30), size)
    }

    /// Has `centre`, in the view's axes, in the middle of the square, and `scale` pixels to a unit.
    pub fn at(view: Viewpoint, centre: Vec3, scale: f64, size: usize) -> Self {
        Self { axes: view.0, centre, scale, size }
    }

    /// The world's axis that runs to the right (0) or down (1) in the picture, if one does, and its coordinate at a
    /// pixel.
    pub fn world_axis(&self, side: usize) -> Option<(usize, impl Fn(f64) -> f64)> {
        let way = self.axes.row(side).transpose();
        let (axis, to_pixels) = (way.iamax(), if side == 0 { self.scale } else { -self.scale });
        let coordinate =
            move |pixel: f64| (self.centre[side] + (pixel - self.size as f64 / 2.0) / to_pixels) / way[axis];
        (way[axis].abs() > 0.999).then_some((axis, coordinate))
    }

    /// Pixels from the top left, and the nearness to the viewer in the same unit.
    pub fn project(&self, point: &Vec3) -> [f32; 3] {
        let (seen, middle) = ((self.axes * point - self.centre) * self.scale, self.size as f64 / 2.0);
        [(middle + seen.x) as f32, (middle - seen.y) as f32, seen.z as f32]
    }
}

/// The turn that has a skeleton stand along +Y and face +Z; none unless its shape or its names are clear.
pub fn upright(skeleton: &Skeleton) -> Matrix3<f64> {
    match Body::as_named(skeleton).frame {
        frame if frame.is_sure => Matrix3::from_columns(&[frame.left, frame.up, frame.forward]).transpose(),
        _ => Matrix3::identity(),
    }
}
