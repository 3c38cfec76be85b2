//! MikkTSpace's tangents, which normal maps are baked against.

use bevy_mikktspace::{Geometry, TangentSpace};

use crate::math::to_f64;

/// For a corner without a direction in the texture.
const ANY_TANGENT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
/// How far a tangent's length may be from 1.
const LENGTH_TOLERANCE: f64 = 1e-4;

/// One for each corner of the `triangles`, with the sign of its bitangent. The other lists are by vertex.
pub fn corner_tangents(
    triangles: &[[u32; 3]],
    positions: &[[f32; 3]],
    normals: &[[f32; 3]],
    uvs: &[[f32; 2]],
) -> Vec<[f32; 4]> {
    let mut surface = Surface { triangles, positions, normals, uvs, tangents: vec![ANY_TANGENT; 3 * triangles.len()] };
    // The library's error type has no cases.
    let _ = bevy_mikktspace::generate_tangents(&mut surface);
    surface.tangents
}

struct Surface<'a> {
    triangles: &'a [[u32; 3]],
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    uvs: &'a [[f32; 2]],
    tangents: Vec<[f32; 4]>,
}

impl Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[self.triangles[face][corner] as usize]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.triangles[face][corner] as usize]
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.triangles[face][corner] as usize];
        // A normal map's green points up the image.
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space.filter(|space| (to_f64(space.tangent()).norm() - 1.0).abs() < LENGTH_TOLERANCE) {
            self.tangents[3 * face + corner] = space.tangent_encoded();
        }
    }
}
