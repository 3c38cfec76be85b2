//! Segments, rays and triangles.

use super::aabb::Aabb;
use super::vector::Vec3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub from: Vec3,
    pub to: Vec3,
}

impl Segment {
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to }
    }

    #[inline]
    pub fn vector(&self) -> Vec3 {
        self.to - self.from
    }

    pub fn length(&self) -> f64 {
        self.vector().norm()
    }

    #[inline]
    pub fn at(&self, fraction: f64) -> Vec3 {
        self.from + self.vector() * fraction
    }

    /// How far along the segment's line a point lies: 0 at `from` and 1 at `to`.
    #[inline]
    pub fn fraction_of(&self, point: &Vec3) -> f64 {
        let along = self.vector();
        (point - self.from).dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE)
    }

    #[inline]
    pub fn closest_to(&self, point: &Vec3) -> Vec3 {
        self.at(self.fraction_of(point).clamp(0.0, 1.0))
    }

    pub fn distance_to(&self, point: &Vec3) -> f64 {
        (self.closest_to(point) - point).norm()
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around([&self.from, &self.to])
    }
}

/// The points `origin + t * direction`. The direction need not be a unit vector.
#[derive(Debug, Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

#[derive(Debug, Clone, Copy)]
pub struct Triangle(pub [Vec3; 3]);

impl Triangle {
    /// The normal, as long as twice the area.
    #[inline]
    pub fn area_normal(&self) -> Vec3 {
        (self.0[1] - self.0[0]).cross(&(self.0[2] - self.0[0]))
    }

    pub fn area(&self) -> f64 {
        self.area_normal().norm() / 2.0
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.0[0] + self.0[1] + self.0[2]) / 3.0
    }

    #[inline]
    pub fn at(&self, barycentric: [f64; 3]) -> Vec3 {
        self.0[0] * barycentric[0] + self.0[1] * barycentric[1] + self.0[2] * barycentric[2]
    }

    /// Where the ray's line crosses the triangle, and whether it meets the front
    /// (Möller and Trumbore 1997). Edges count as inside, so no ray slips between neighbours.
    #[inline]
    pub fn crossing(&self, ray: &Ray) -> Option<(f64, bool)> {
        /// In barycentric coordinates. It keeps a ray from slipping between two triangles.
        const MARGIN: f64 = 1e-9;
        let (ab, ac) = (self.0[1] - self.0[0], self.0[2] - self.0[0]);
        let across = ray.direction.cross(&ac);
        let determinant = ab.dot(&across);
        let offset = (ray.origin - self.0[0]) / determinant;
        let u = offset.dot(&across);
        if !(-MARGIN..=1.0 + MARGIN).contains(&u) {
            return None;
        }
        let lifted = offset.cross(&ab);
        let v = ray.direction.dot(&lifted);
        (v >= -MARGIN && u + v <= 1.0 + MARGIN).then(|| (ac.dot(&lifted), determinant > 0.0))
    }

    /// The barycentric coordinates of the triangle's point that is closest to `point`.
    #[inline]
    pub fn closest_to(&self, point: &Vec3) -> [f64; 3] {
        let (ab, ac, ap) = (self.0[1] - self.0[0], self.0[2] - self.0[0], point - self.0[0]);
        let (bb, bc, cc, pb, pc) = (ab.dot(&ab), ab.dot(&ac), ac.dot(&ac), ap.dot(&ab), ap.dot(&ac));
        let determinant = bb * cc - bc * bc;
        let (v, w) = (cc * pb - bc * pc, bb * pc - bc * pb);
        if v >= 0.0 && w >= 0.0 && v + w <= determinant && determinant > 1e-12 * bb * cc {
            return [1.0 - (v + w) / determinant, v / determinant, w / determinant];
        }
        // On an edge. Each candidate's squared distance is relative to that of the first corner.
        let along =
            |projection: f64, length_squared: f64| (projection / length_squared.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let far = along(pc - pb - bc + bb, bb + cc - 2.0 * bc);
        let cost = |&(v, w): &(f64, f64)| v * v * bb + w * w * cc + 2.0 * (v * w * bc - v * pb - w * pc);
        let nearer = |a, b| if cost(&b) < cost(&a) { b } else { a };
        let (v, w) = nearer(nearer((along(pb, bb), 0.0), (0.0, along(pc, cc))), (1.0 - far, far));
        [1.0 - v - w, v, w]
    }
}

#[inline]
pub fn triangle_at(positions: &[Vec3], [a, b, c]: [u32; 3]) -> Triangle {
    Triangle([positions[a as usize], positions[b as usize], positions[c as usize]])
}
