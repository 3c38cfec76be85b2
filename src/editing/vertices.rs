//! Moves a mesh's vertices, with their normals, tangents and morph targets.

use nalgebra::Matrix3;

use crate::math::{Mat4, Vec3, apply, is_mirrored, linear_part, normal_matrix, to_f32, to_f64};
use crate::model::{Data, Deltas, MorphDeltas, Primitive, StoredMesh};
use crate::support::error::Checked;

pub struct VertexMotion<'a> {
    /// The transform of a vertex, from the places of its primitive and of itself.
    pub matrix: &'a dyn Fn(usize, usize) -> Mat4,
    /// Whether the winding is reversed.
    pub flips: bool,
}

/// The attributes that move with a vertex.
#[derive(Clone, Copy, PartialEq)]
enum Attribute {
    Position,
    Normal,
    Tangent,
}

impl Attribute {
    fn deltas(self, morph: &mut MorphDeltas) -> &mut Option<Data<Deltas>> {
        match self {
            Self::Position => &mut morph.positions,
            Self::Normal => &mut morph.normals,
            Self::Tangent => &mut morph.tangents,
        }
    }

    /// The moved value, and the map that its morph deltas go through.
    fn moved(self, matrix: &Mat4, value: &Vec3) -> (Vec3, Matrix3<f64>) {
        if self == Self::Position {
            return (apply(matrix, value), linear_part(matrix));
        }
        let turn = if self == Self::Normal { normal_matrix(matrix) } else { linear_part(matrix) };
        let length = (turn * value).norm();
        if length.is_normal() { (turn * value / length, turn / length) } else { (Vec3::y(), Matrix3::zeros()) }
    }
}

/// The morph targets move along.
pub fn move_vertices(mesh: &mut StoredMesh, motion: &VertexMotion) -> Checked<()> {
    move_mesh(mesh, motion, None)
}

/// Applies the morph targets with these weights first. The mesh loses them, and its skin weights.
pub fn freeze_vertices(mesh: &mut StoredMesh, motion: &VertexMotion, morph_weights: &[f64]) -> Checked<()> {
    move_mesh(mesh, motion, Some(morph_weights))?;
    mesh.morphs.clear();
    mesh.primitives.iter_mut().for_each(|primitive| primitive.morphs.clear());
    mesh.remove_influences();
    Ok(())
}

fn move_mesh(mesh: &mut StoredMesh, motion: &VertexMotion, frozen: Option<&[f64]>) -> Checked<()> {
    for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
        let positions = primitive.positions.get()?;
        if positions.is_empty() {
            continue;
        }
        let matrix = |vertex: usize| (motion.matrix)(index, vertex);
        let (normals, tangents) = (primitive.normals.get()?, primitive.tangents.get()?);
        primitive.positions = Data::new(move_attribute(primitive, Attribute::Position, &positions, &matrix, frozen)?);
        primitive.normals = Data::new(move_attribute(primitive, Attribute::Normal, &normals, &matrix, frozen)?);
        let directions: Vec<[f32; 3]> = tangents.iter().map(|&[x, y, z, _]| [x, y, z]).collect();
        let directions = move_attribute(primitive, Attribute::Tangent, &directions, &matrix, frozen)?;
        let with_side = |(vertex, [x, y, z]): (usize, [f32; 3])| {
            [x, y, z, if (tangents[vertex][3] < 0.0) == is_mirrored(&matrix(vertex)) { 1.0 } else { -1.0 }]
        };
        primitive.tangents = Data::new(directions.into_iter().enumerate().map(with_side).collect());
        if motion.flips {
            let mut faces = primitive.faces.owned()?;
            faces.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
            if !faces.triangles.is_empty() {
                primitive.faces = Data::new(faces);
            }
        }
    }
    mesh.measure();
    Ok(())
}

/// Returns the new values. Unless the morph targets are `frozen` into those, their deltas are turned too.
fn move_attribute(
    primitive: &mut Primitive,
    attribute: Attribute,
    values: &[[f32; 3]],
    matrix: &dyn Fn(usize) -> Mat4,
    frozen: Option<&[f64]>,
) -> Checked<Vec<[f32; 3]>> {
    if values.is_empty() {
        return Ok(Vec::new());
    }
    let mut offsets = vec![Vec3::zeros(); values.len()];
    for (morph, &weight) in primitive.morphs.iter_mut().zip(frozen.unwrap_or_default()) {
        if let Some(deltas) = attribute.deltas(morph).as_ref().filter(|_| weight != 0.0) {
            deltas.get()?.iter().for_each(|&(vertex, delta)| offsets[vertex as usize] += to_f64(delta) * weight);
        }
    }
    let moved = |vertex: usize| attribute.moved(&matrix(vertex), &(to_f64(values[vertex]) + offsets[vertex]));
    let unfrozen = primitive.morphs.iter_mut().filter(|_| frozen.is_none());
    for deltas in unfrozen.filter_map(|morph| attribute.deltas(morph).as_mut()) {
        let turned = |&(vertex, delta): &(u32, [f32; 3])| (vertex, to_f32(&(moved(vertex as usize).1 * to_f64(delta))));
        *deltas = Data::new(deltas.get()?.iter().map(turned).collect());
    }
    Ok((0..values.len()).map(|vertex| to_f32(&moved(vertex).0)).collect())
}
