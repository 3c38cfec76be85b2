//! Polygons with attributes at their corners become triangles, in one part for each material.

use std::collections::BTreeMap;

use super::load::vector;
use super::materials::Materials;
use crate::formats::import::{Context, DraftMesh, EXPORT_AGAIN, Part, linear_colours, look_of, split_vertices};
use crate::math::to_f32;
use crate::model::Shading;
use crate::support::error::{Checked, Fault};
use crate::support::limits;

/// The mesh with the materials that `node` gives it, and without weights or morph targets.
pub fn read_mesh<'a>(
    mesh: &ufbx::Mesh,
    node: &'a ufbx::Node,
    materials: &mut Materials<'a>,
    context: &mut Context,
) -> Checked<DraftMesh> {
    let name = [&mesh.element.name, &node.element.name].into_iter().find(|name| !name.is_empty());
    let name = name.map(|name| name.to_string()).unwrap_or_default();
    let place = format!("mesh '{name}'");
    limits::check(&place, "triangles", mesh.num_triangles as u64, limits::TRIANGLES)?;
    if mesh.vertex_indices.iter().any(|&vertex| vertex as usize >= mesh.vertices.len()) {
        return Err(Fault::new(place, "a face uses a vertex that does not exist", EXPORT_AGAIN));
    }
    context.losses.add("loose edge(s) or point(s)", mesh.num_line_faces + mesh.num_point_faces);
    context.losses.add("further set(s) of vertex colours", mesh.color_sets.len().saturating_sub(1));
    let mut parts = Vec::new();
    for (slot, corners) in corners_by_material(mesh) {
        let material = node.materials.get(slot as usize).map(|material| materials.index_of(material, mesh, context));
        parts.push(Part { material: material.transpose()?, ..part_of(mesh, &corners) });
    }
    let positions = mesh.vertices.iter().copied().map(vector).collect();
    Ok(DraftMesh { name, positions, parts, ..DraftMesh::default() })
}

/// Three corners for each triangle, by the place of its material among the node's.
fn corners_by_material(mesh: &ufbx::Mesh) -> BTreeMap<u32, Vec<u32>> {
    let mut corners: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    let mut scratch = vec![0; 3 * mesh.max_face_triangles];
    for (index, &face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let triangles = ufbx::triangulate_face(&mut scratch, mesh, face) as usize;
        let slot = mesh.face_material.get(index).copied().unwrap_or(0);
        corners.entry(slot).or_default().extend(&scratch[..3 * triangles]);
    }
    corners.retain(|_, corners| !corners.is_empty());
    corners
}

fn part_of(mesh: &ufbx::Mesh, corners: &[u32]) -> Part {
    let (normals, colours) = (&mesh.vertex_normal, &mesh.vertex_color);
    let uv_sets: Vec<_> = mesh.uv_sets.iter().map(|set| &set.vertex_uv).filter(|uvs| uvs.exists).collect();
    let normal = |corner| at(&normals.values, &normals.indices, corner).map_or([0.0; 3], |n| to_f32(&vector(n)));
    let colour = |corner| {
        at(&colours.values, &colours.indices, corner).map_or([1.0; 4], |c| [c.x, c.y, c.z, c.w].map(|x| x as f32))
    };
    let uv = |set: &ufbx::VertexVec2, corner| {
        at(&set.values, &set.indices, corner).map_or([0.0; 2], |uv| [uv.x as f32, 1.0 - uv.y as f32])
    };
    let has_seams = normals.exists || !uv_sets.is_empty() || (colours.exists && !colours.unique_per_vertex);
    let look = |corner| {
        let uvs = uv_sets.iter().flat_map(|set| uv(set, corner));
        look_of(normal(corner).into_iter().chain(colour(corner)).chain(uvs))
    };
    let position = |corner: u32| mesh.vertex_indices[corner as usize];
    let (kept, triangles) = split_vertices(corners, position, |corner| if has_seams { look(corner) } else { 0 });
    let kept_if = |wanted: bool| kept.iter().copied().filter(move |_| wanted);
    let shading = Shading {
        normals: kept_if(normals.exists).map(normal).collect(),
        uv_sets: uv_sets.iter().map(|set| kept.iter().map(|&corner| uv(set, corner)).collect()).collect(),
        colours: linear_colours(kept_if(colours.exists).map(colour).collect()),
        tangents: Vec::new(),
    };
    Part { material: None, vertices: kept.iter().copied().map(position).collect(), triangles, shading }
}

fn at<T: Copy>(values: &[T], indices: &[u32], corner: u32) -> Option<T> {
    values.get(*indices.get(corner as usize)? as usize).copied()
}
