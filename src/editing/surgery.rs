//! Applies a [`Surgery`] to the meshes that its geometry was gathered from. They lose any weights.

use std::collections::HashMap;
use std::ops::Range;

use super::morphs::own_mesh;
use crate::math::{Mat4, Vec3, apply, direction, invert, is_mirrored, normal_matrix, perpendicular, to_f32, to_f64};
use crate::model::{AddedVertex, Character, Data, Deltas, Geometry, Primitive, Surgery};
use crate::support::error::Checked;

/// Returns, for each vertex that gathering the same meshes gives now, its number in `surgery`.
pub fn operate(character: &mut Character, geometry: &Geometry, surgery: &Surgery) -> Checked<Vec<u32>> {
    let (count, mut sources) = (geometry.mesh.positions.len(), Vec::new());
    for (submesh, instance) in geometry.instances.iter().enumerate() {
        let is_here = |vertices: &Range<usize>, vertex: u32| vertices.contains(&(vertex as usize));
        let added_to = |vertices: &Range<usize>| -> Vec<(u32, AddedVertex)> {
            (count as u32..)
                .zip(surgery.added.iter().copied())
                .filter(|own| is_here(vertices, own.1.looks_like))
                .collect()
        };
        for (_, vertices) in geometry.blocks(submesh) {
            let added = added_to(&vertices).into_iter().map(|own| own.0);
            sources.extend(vertices.map(|vertex| vertex as u32).chain(added));
        }
        let whole = &geometry.mesh.submeshes[submesh];
        let is_touched =
            !added_to(&whole.vertices).is_empty() || surgery.moved.iter().any(|own| is_here(&whole.vertices, own.0));
        let Some(mesh) = is_touched.then(|| own_mesh(character, instance.node)).flatten() else { continue };
        let (mesh, mut first_triangle) = (&mut character.meshes[mesh], whole.triangles.start);
        let to_mesh = invert(&instance.to_world).unwrap_or_else(Mat4::identity);
        for (primitive, vertices) in
            mesh.primitives.iter_mut().zip(&geometry.primitives[submesh]).filter(|own| !own.1.is_empty())
        {
            let added = added_to(vertices);
            let place_of_added: HashMap<u32, u32> =
                added.iter().map(|own| own.0).zip(vertices.len() as u32..).collect();
            let local =
                |corner: u32| place_of_added.get(&corner).copied().unwrap_or_else(|| corner - vertices.start as u32);
            let mut faces = primitive.faces.owned()?;
            let own = first_triangle..first_triangle + faces.triangles.len();
            let caps = surgery.added_triangles.iter().filter(|cap| own.contains(&cap.0)).map(|cap| &cap.1);
            let stored = |&[a, b, c]: &[u32; 3]| if is_mirrored(&to_mesh) { [a, c, b] } else { [a, b, c] }.map(local);
            faces.triangles = surgery.triangles[own.clone()].iter().chain(caps).map(stored).collect();
            if !own.is_empty() {
                primitive.faces = Data::new(faces);
            }
            first_triangle = own.end;
            let own_numbers = |(_, own): &(u32, AddedVertex)| AddedVertex {
                moves_like: local(own.moves_like),
                looks_like: local(own.looks_like),
                ..*own
            };
            let moved = surgery.moved.iter().filter(|own| is_here(vertices, own.0)).map(|own| (local(own.0), own.1));
            change_vertices(primitive, moved, &added.iter().map(own_numbers).collect::<Vec<_>>(), &to_mesh)?;
        }
        mesh.remove_influences();
        mesh.measure();
    }
    Ok(sources)
}

fn change_vertices(
    primitive: &mut Primitive,
    moved: impl Iterator<Item = (u32, Vec3)>,
    added: &[AddedVertex],
    to_mesh: &Mat4,
) -> Checked<()> {
    fn extended<T: Copy>(
        data: &Data<Vec<T>>,
        added: &[AddedVertex],
        change: impl Fn(T, &AddedVertex) -> T,
    ) -> Checked<Data<Vec<T>>> {
        let mut values = data.owned()?;
        let copies: Vec<T> =
            added.iter().filter_map(|own| Some(change(*values.get(own.looks_like as usize)?, own))).collect();
        values.extend(copies);
        Ok(Data::new(values))
    }
    let mut positions = primitive.positions.owned()?;
    let count = positions.len() as u32;
    moved.for_each(|(vertex, position)| positions[vertex as usize] = to_f32(&apply(to_mesh, &position)));
    positions.extend(added.iter().map(|own| to_f32(&apply(to_mesh, &own.position))));
    (primitive.vertex_count, primitive.positions) = (positions.len(), Data::new(positions));

    let normal_of = |own: &AddedVertex| own.normal.map(|normal| direction(normal_matrix(to_mesh) * normal));
    primitive.normals = extended(&primitive.normals, added, |old, own| normal_of(own).map_or(old, |new| to_f32(&new)))?;
    primitive.tangents = extended(&primitive.tangents, added, |old @ [x, y, z, side], own| {
        let Some(normal) = normal_of(own) else { return old };
        let across = normal.cross(&to_f64([x, y, z])).cross(&normal).try_normalize(1e-6);
        let [x, y, z] = to_f32(&across.unwrap_or_else(|| perpendicular(&normal)));
        [x, y, z, side]
    })?;
    primitive.colours = extended(&primitive.colours, added, |old, _| old)?;
    primitive.looks = extended(&primitive.looks, added, |old, own| old ^ u32::from(own.normal.is_some()))?;
    for uvs in &mut primitive.uv_sets {
        *uvs = extended(uvs, added, |old, _| old)?;
    }
    for deltas in
        primitive.morphs.iter_mut().flat_map(|own| [&mut own.positions, &mut own.normals, &mut own.tangents]).flatten()
    {
        let old = deltas.get()?;
        let copy = |(vertex, own): (u32, &AddedVertex)| {
            Some((vertex, old[old.binary_search_by_key(&own.moves_like, |entry| entry.0).ok()?].1))
        };
        *deltas = Data::new(old.iter().copied().chain((count..).zip(added).filter_map(copy)).collect::<Deltas>());
    }
    primitive.copied_vertices.extend(added.iter().map(|own| own.looks_like));
    Ok(())
}
