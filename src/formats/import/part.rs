//! The triangles of one material, with one set of attributes for each vertex, as a GPU wants them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use super::tangents::corner_tangents;
use crate::math::{Vec3, direction, to_f32, to_f64};
use crate::model::{Material, Shading};
use crate::support::sets::NONE;

#[derive(Default)]
pub struct Part {
    pub material: Option<usize>,
    /// For each vertex, its position's place in the mesh. A seam lists one position several times.
    pub vertices: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    pub shading: Shading,
}

/// A hash of the attributes at a corner.
pub fn look_of(values: impl IntoIterator<Item = f32>) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.into_iter().for_each(|value| hasher.write_u32((value + 0.0).to_bits()));
    hasher.finish()
}

/// Makes a vertex for each pair of position and look among the `corners`, three for each triangle. Returns the first
/// corner of each vertex, and the triangles.
pub fn split_vertices(
    corners: &[u32],
    position_of: impl Fn(u32) -> u32,
    look_of: impl Fn(u32) -> u64,
) -> (Vec<u32>, Vec<[u32; 3]>) {
    let positions = corners.iter().map(|&corner| position_of(corner));
    let (lowest, highest) = positions.fold((NONE, 0), |(low, high), at| (low.min(at), high.max(at)));
    // Most positions have one look, so only the others are hashed.
    let mut first_vertex = vec![NONE; (highest as usize + 1).saturating_sub(lowest as usize)];
    let mut later_vertices = HashMap::new();
    let (mut first_corners, mut looks) = (Vec::new(), Vec::new());
    let mut vertex_at = |corner: u32| {
        let (position, look, next) = (position_of(corner), look_of(corner), looks.len() as u32);
        let first = &mut first_vertex[(position - lowest) as usize];
        let vertex = match *first {
            NONE => {
                *first = next;
                next
            }
            known if looks[known as usize] == look => known,
            _ => *later_vertices.entry((position, look)).or_insert(next),
        };
        if vertex == next {
            first_corners.push(corner);
            looks.push(look);
        }
        vertex
    };
    let triangles = corners.as_chunks::<3>().0.iter().map(|triangle| triangle.map(&mut vertex_at)).collect();
    (first_corners, triangles)
}

/// A factor of a material, held between 0 and 1.
pub fn unit(value: f64) -> f64 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) }
}

/// Vertex colours are sRGB in every format that we read, from 0 to 1 or from 0 to 255.
pub fn linear_colours(mut colours: Vec<[f32; 4]>) -> Vec<[f32; 4]> {
    /// Bright colours on the first scale overshoot 1, but not by this much.
    const BYTES_FROM: f32 = 8.0;
    let are_bytes = colours.iter().any(|colour| colour[..3].iter().any(|&channel| channel > BYTES_FROM));
    let unit = |value: f32| unit(value.into()) as f32;
    for colour in &mut colours {
        for channel in &mut colour[..3] {
            let encoded = unit(if are_bytes { *channel / 255.0 } else { *channel });
            *channel = if encoded <= 0.04045 { encoded / 12.92 } else { unit(((encoded + 0.055) / 1.055).powf(2.4)) };
        }
        colour[3] = unit(colour[3]);
    }
    colours
}

impl Part {
    /// Mends the attributes, and adds those that the material's textures cannot do without.
    pub fn complete(&mut self, positions: &[Vec3], material: &Material) {
        let uv_sets = &mut self.shading.uv_sets;
        uv_sets.iter_mut().flatten().flatten().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        let needed = material.textures().map(|texture| texture.uv_set + 1).max().unwrap_or(0);
        uv_sets.resize_with(needed.max(uv_sets.len()), || vec![[0.0; 2]; self.vertices.len()]);
        if material.normal_texture.is_some() {
            self.shading.normals.resize(self.vertices.len(), [0.0; 3]);
        }
        self.mend_normals(positions);
        if let Some(texture) = material.normal_texture {
            self.add_tangents(positions, texture.uv_set);
        }
    }

    /// Gives each normal unit length. One without a direction takes that of the faces around its position.
    fn mend_normals(&mut self, positions: &[Vec3]) {
        let unit = |normal: Vec3| Some(direction(normal)).filter(|unit| unit.norm() > 0.5);
        let mut face_sums: HashMap<u32, Vec3> = (self.shading.normals.iter().zip(&self.vertices))
            .filter(|(normal, _)| unit(to_f64(**normal)).is_none())
            .map(|(_, &position)| (position, Vec3::zeros()))
            .collect();
        for triangle in if face_sums.is_empty() { &[] } else { &self.triangles[..] } {
            let corners = triangle.map(|vertex| self.vertices[vertex as usize]);
            let [a, b, c] = corners.map(|corner| positions[corner as usize]);
            for corner in corners {
                face_sums.entry(corner).and_modify(|sum| *sum += (b - a).cross(&(c - a)));
            }
        }
        for (normal, position) in self.shading.normals.iter_mut().zip(&self.vertices) {
            *normal = to_f32(&unit(to_f64(*normal)).or_else(|| unit(face_sums[position])).unwrap_or_else(Vec3::y));
        }
    }

    /// Vertices split where UVs are mirrored.
    fn add_tangents(&mut self, positions: &[Vec3], uv_set: usize) {
        let points: Vec<_> = self.vertices.iter().map(|&position| to_f32(&positions[position as usize])).collect();
        let tangents = corner_tangents(&self.triangles, &points, &self.shading.normals, &self.shading.uv_sets[uv_set]);
        let indices = self.triangles.as_flattened();
        let corners: Vec<u32> = (0..indices.len() as u32).collect();
        let (kept, triangles) =
            split_vertices(&corners, |corner| indices[corner as usize], |corner| look_of(tangents[corner as usize]));
        let old: Vec<u32> = kept.iter().map(|&corner| indices[corner as usize]).collect();
        self.shading = Shading {
            normals: picked(&self.shading.normals, &old),
            tangents: picked(&tangents, &kept),
            uv_sets: self.shading.uv_sets.iter().map(|uvs| picked(uvs, &old)).collect(),
            colours: picked(&self.shading.colours, &old),
        };
        (self.vertices, self.triangles) = (picked(&self.vertices, &old), triangles);
    }
}

/// The values at `indices`; none from an empty list.
pub fn picked<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
}
