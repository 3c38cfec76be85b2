//! The floor under a player: dots that show its travel, and its shadow. The floor is at height zero.

use crate::math::{Vec3, ramp};
use crate::render::camera::Camera;
use crate::render::canvas::Canvas;
use crate::render::colours::Colour;
use crate::render::raster;

pub const BACKDROP: Colour = [0.93, 0.94, 0.96];
const SHADE: Colour = [0.2, 0.25, 0.4];
/// The opacity of the shadow, and of the dots nearest to the player.
const SHADOW: f32 = 0.22;
const DOT: f32 = 0.5;
/// There are about this many dots from the middle to the rim.
const DOTS: f64 = 2.5;

pub struct Floor {
    /// Dots fade out toward this distance from the player.
    pub radius: f64,
    /// From a dot to the next along the travel, and across it.
    steps: [Vec3; 2],
}

impl Floor {
    /// The dots are so far apart that they are back in their places after the `travel`.
    pub fn new(radius: f64, travel: Vec3) -> Self {
        let usual = radius / DOTS;
        let count = (travel.norm() / usual).round();
        let along = if count >= 1.0 { travel / count } else { Vec3::z() * usual };
        Self { radius, steps: [along, Vec3::y().cross(&along)] }
    }

    /// `followed` is the point of the floor that the camera has at its origin.
    pub fn draw_dots(&self, canvas: &mut Canvas, camera: &Camera, followed: Vec3) {
        let passed: Vec3 =
            self.steps.iter().map(|step| step * (followed.dot(step) / step.norm_squared()).fract()).sum();
        let reach = 2 * DOTS as i32 + 2;
        for (along, across) in (-reach..=reach).flat_map(|along| (-reach..=reach).map(move |across| (along, across))) {
            let at = self.steps[0] * f64::from(along) + self.steps[1] * (f64::from(across) + 0.5) - passed;
            let ([x, y, _], nearness) = (camera.project(&at), ramp(at.norm() / self.radius, 1.0, 0.5) as f32);
            canvas.line([x, y], [x, y], 0.6 + camera.size as f32 / 500.0, SHADE, DOT * nearness);
        }
    }
}

/// Where the light from straight above casts a point.
pub fn cast(point: &Vec3) -> Vec3 {
    Vec3::new(point.x, 0.0, point.z)
}

pub fn draw_shadow(canvas: &mut Canvas, camera: &Camera, positions: &[Vec3], triangles: &[[u32; 3]]) {
    let flattened: Vec<Vec3> = positions.iter().map(cast).collect();
    let mut mask = Canvas::filled(camera.size, camera.size, [0.0; 3]);
    raster::draw_over(&mut mask, camera, &flattened, triangles, 1.0, |_, _| [1.0; 3], |_, _| true);
    for (place, covered) in mask.pixels.iter().enumerate() {
        canvas.blend(place % mask.width, place / mask.width, SHADE, SHADOW * f32::from(covered[0]) / 255.0);
    }
}
