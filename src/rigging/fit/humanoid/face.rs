//! Eyes where the head has eyeballs, and a jaw where it has a mouth.

use std::collections::HashMap;

use crate::anatomy::body::Side;
use crate::math::{Aabb, Ray, Triangle, Vec3};
use crate::rigging::fit::draft::{Chain, Draft};
use crate::rigging::fit::shape::{Surface, View, cheapest, mirrored, steps};
use crate::support::sets::DisjointSets;

/// The head's triangles, in the view's space but with the head's joint at x = 0.
struct Head {
    triangles: Vec<Triangle>,
    joint: Vec3,
    height: f64,
}

pub fn add(draft: &mut Draft, view: &View, surface: &Surface, joint: usize) {
    let (base, crown) = (draft.joints[joint].position, draft.joints[joint].end);
    let (height, aside) = ((crown - base).norm(), Vec3::x() * base.x);
    let (centre, radius) = (view.to_world(&base.lerp(&crown, 0.35)), height * view.solid.to_world.scaling());
    let near = surface.iter().filter(|triangle| (triangle.0[0] - centre).norm_squared() < radius * radius);
    let triangles = near.map(|Triangle(corners)| Triangle(corners.map(|corner| view.seen(&corner) - aside))).collect();
    let head = Head { triangles, joint: base - aside, height };
    let chain = Chain { side: None, parent: Some(joint), flexes_toward: -Vec3::y(), confidence: 0.7 };
    let eye = head.left_eye();
    if let Some((eye, radius)) = eye {
        for (side, eye) in [(Side::Left, eye + aside), (Side::Right, mirrored(&eye) + aside)] {
            draft.add(Chain { side: Some(side), ..chain }, ["Eye"], &[eye, eye + Vec3::z() * radius]);
        }
    }
    if let Some(lips) = head.mouth(eye.map_or(base.y + 0.35 * height, |(eye, radius)| eye.y - radius)) {
        let hinge = Vec3::new(base.x, lips.y + 0.08 * height, base.z + 0.2 * (lips.z - base.z));
        draft.add(
            Chain { confidence: 0.6, ..chain },
            ["Jaw"],
            &[hinge, lips + aside - Vec3::new(0.0, 0.16, 0.08) * height],
        );
    }
}

impl Head {
    /// The bounds of each part that shares no corner with another.
    fn islands(&self) -> Vec<(Aabb, Vec<Vec3>)> {
        let mut sets = DisjointSets::new(self.triangles.len());
        let mut first_at = HashMap::new();
        for (index, triangle) in self.triangles.iter().enumerate() {
            for corner in triangle.0 {
                let key: [i64; 3] = corner.map(|value| (value * 1e3).round() as i64).into();
                sets.join(*first_at.entry(key).or_insert(index as u32), index as u32);
            }
        }
        let (labels, count) = sets.labels();
        let mut corners = vec![Vec::new(); count];
        labels.iter().zip(&self.triangles).for_each(|(&label, triangle)| corners[label as usize].extend(triangle.0));
        corners.into_iter().map(|corners| (Aabb::around(&corners), corners)).collect()
    }

    /// The centre and radius of a ball, or the front of one, that lies in the face and has a twin.
    fn left_eye(&self) -> Option<(Vec3, f64)> {
        let ball = |(bounds, corners): (Aabb, Vec<Vec3>)| {
            let (size, middle) = (bounds.size(), bounds.centre());
            let radius = (size.x + size.y) / 4.0;
            let centre = Vec3::new(middle.x, middle.y, bounds.max.z - radius);
            let on_sphere = corners.iter().filter(|corner| ((*corner - centre).norm() / radius - 1.0).abs() < 0.2);
            let is_round = size.z > 0.6 * radius && on_sphere.count() * 10 > corners.len() * 8 && corners.len() >= 60;
            let place = (centre - self.joint) / self.height;
            let in_face = (0.05..0.35).contains(&place.x.abs()) && (0.1..0.7).contains(&place.y) && place.z > 0.15;
            (is_round && in_face && (0.03..0.22).contains(&(radius / self.height))).then_some((centre, radius))
        };
        let balls: Vec<(Vec3, f64)> = self.islands().into_iter().filter_map(ball).collect();
        let has_twin = |(eye, radius): &&(Vec3, f64)| {
            eye.x > 0.0 && balls.iter().any(|(other, _)| (mirrored(other) - eye).norm() < 0.4 * radius)
        };
        cheapest(balls.iter().filter(has_twin), |(_, radius)| -radius).copied()
    }

    /// The lips: in front of a hollow, which a line from the front passes through on its way to the neck.
    fn mouth(&self, below: f64) -> Option<Vec3> {
        // A little aside, as seams lie on the mirror plane.
        let x = 0.013 * self.height;
        let straddles =
            |triangle: &&Triangle| triangle.0.iter().any(|at| at.x <= x) && triangle.0.iter().any(|at| at.x >= x);
        let middle: Vec<&Triangle> = self.triangles.iter().filter(straddles).collect();
        let hits_at = |y: f64| -> Vec<f64> {
            let ray = Ray { origin: Vec3::new(x, y, self.joint.z), direction: Vec3::z() };
            middle.iter().filter_map(|triangle| Some(triangle.crossing(&ray)?.0)).collect()
        };
        let hollow = |y: f64| {
            let hits = hits_at(y);
            let front = hits.iter().copied().fold(0.0, f64::max);
            let within = |from: f64, to: f64| hits.iter().filter(|&&hit| (from..to).contains(&(hit / front))).count();
            // Teeth or the inside of the lips, and then the back of the mouth.
            (within(0.7, 0.97) >= 1 && within(0.02, 0.7) >= 1).then(|| Vec3::new(0.0, y, self.joint.z + front))
        };
        let found: Vec<Vec3> = steps(self.joint.y - 0.15 * self.height, below, 30).filter_map(hollow).collect();
        let lips = (3..=18).contains(&found.len()).then(|| found[found.len() / 2])?;
        // Lips are a little behind the nose. A nose that is stuck on a face is in front of all, and a collar far behind.
        let above = steps(0.15, 0.4, 8).flat_map(|rise| hits_at(lips.y + rise * self.height)).fold(0.0, f64::max);
        (0.75 * above..1.05 * above).contains(&(lips.z - self.joint.z)).then_some(lips)
    }
}
