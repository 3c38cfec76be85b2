//! Polygons as triangles.

use earcut::Earcut;

use crate::math::Vec3;

/// Keeps its working memory from one polygon to the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    ring: Vec<[f64; 3]>,
    flattened: Vec<[f64; 2]>,
    places: Vec<u32>,
}

impl Triangulator {
    /// Three places among the `corners` for each triangle. A concave polygon keeps its outline.
    pub fn triangulate(&mut self, corners: impl Iterator<Item = Vec3>) -> &[u32] {
        self.ring.clear();
        self.ring.extend(corners.map(<[f64; 3]>::from));
        self.places.clear();
        if let [a, b, c, d] = self.ring[..] {
            return split_quad([a, b, c, d].map(Vec3::from));
        }
        let count = self.ring.len();
        if count > 3
            && self.ring.as_flattened().iter().all(|value| value.is_finite())
            && earcut::utils3d::project3d_to_2d(&self.ring, count, &mut self.flattened)
        {
            self.earcut.earcut_slice::<u32>(&self.flattened, &[], &mut self.places);
        }
        // Ear clipping drops corners that lie in line, which would tear the surface.
        if self.places.len() != 3 * count.saturating_sub(2) {
            self.places.clear();
            self.places.extend((2..count as u32).flat_map(|last| [0, last - 1, last]));
        }
        &self.places
    }
}

/// Along the shorter diagonal, unless a triangle would then lie on its back.
fn split_quad([a, b, c, d]: [Vec3; 4]) -> &'static [u32] {
    // The cosine between the normals of the two triangles that share the diagonal from `from` to `to`.
    let flatness = |from: Vec3, left: Vec3, to: Vec3, right: Vec3| {
        let normal = |first: Vec3, second: Vec3| (first - from).cross(&(second - from)).try_normalize(0.0);
        normal(left, to).zip(normal(to, right)).map_or(0.0, |(one, other)| one.dot(&other))
    };
    let (along_ac, along_bd) = (flatness(a, b, c, d), flatness(b, c, d, a));
    let takes_ac = if along_ac < 0.0 || along_bd < 0.0 {
        along_ac >= along_bd
    } else {
        (c - a).norm_squared() <= (d - b).norm_squared()
    };
    if takes_ac { &[0, 1, 2, 2, 3, 0] } else { &[1, 2, 3, 3, 0, 1] }
}
