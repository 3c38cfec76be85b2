//! Gathers placed meshes into the world, where the algorithms work on them as one.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::appearance::{Appearance, PrimitiveAppearance, Shading, SubmeshAppearance};
use super::geometry::{Geometry, MaterialUse};
use super::ids::{JointId, NodeId, VertexId};
use super::layout::Instance;
use super::mesh::{Mesh, Submesh};
use super::morph::MorphTarget;
use super::stored::{Character, Data, Faces, Influences, Primitive};
use super::view::CharacterView;
use super::weights::{Influence, normalize, total};
use crate::math::{apply, is_mirrored, linear_part, to_f64};
use crate::support::error::{Checked, Fault};
use crate::support::limits;
use crate::support::setting::Setting;

/// Beyond this coordinate, squared distances and areas overflow what a file can store.
const FARTHEST: f64 = 1e30;
/// How far the sum of a vertex's weights is off from one by lossy compression alone, at least and at most.
const COMPRESSION_ERROR: Range<f64> = 2e-7..0.01;

pub fn gather_geometry(character: &Character, instances: Vec<Instance>) -> Checked<Geometry> {
    let mut geometry = Geometry::default();
    for instance in &instances {
        refuse_flattened(instance)?;
        let (mesh, mut ranges) = (&mut geometry.mesh, Vec::<Range<usize>>::new());
        let (first_vertex, first_triangle) = (mesh.positions.len(), mesh.triangles.len());
        for (index, primitive) in character.meshes[instance.mesh].primitives.iter().enumerate() {
            let place = format!("meshes[{}].primitives[{index}]", instance.mesh);
            let vertices = match ranges.get(primitive.block) {
                Some(shared) => shared.clone(),
                None => append_vertices(mesh, primitive, instance, &place)?,
            };
            if !vertices.is_empty() {
                append_faces(mesh, primitive.faces.owned()?, vertices.start, instance, &place)?;
            }
            ranges.push(vertices);
        }
        let (vertices, triangles) = (first_vertex..mesh.positions.len(), first_triangle..mesh.triangles.len());
        mesh.submeshes.push(Submesh { vertices, triangles });
        geometry.primitives.push(ranges);
    }
    Ok(Geometry { instances, ..geometry })
}

fn refuse_flattened(instance: &Instance) -> Checked<()> {
    if instance.is_flattened() {
        let cause = format!("the transform of '{}' is singular: it flattens the mesh", instance.name);
        let fix = "give it and its parents a scale that is not zero, or leave it out with";
        return Err(Fault::at(
            format!("nodes[{}]", instance.node),
            cause,
            format!("{fix} {}", Setting("exclude_meshes")),
        ));
    }
    Ok(())
}

fn append_vertices(mesh: &mut Mesh, primitive: &Primitive, instance: &Instance, place: &str) -> Checked<Range<usize>> {
    let start = mesh.positions.len();
    let positions = primitive.positions.get()?;
    let end = limits::check(place, "vertices", (start + positions.len()) as u64, limits::VERTICES)?;
    mesh.positions.extend(positions.iter().map(|&position| apply(&instance.to_world, &to_f64(position))));
    if !mesh.positions[start..].iter().flatten().all(|x| x.abs() < FARTHEST) {
        let fix = "check the mesh's coordinates and the scale of its nodes";
        return Err(Fault::at(
            format!("nodes[{}]", instance.node),
            "its vertices lie too far away to compute with",
            fix,
        ));
    }
    // Vertices of different primitives never look alike.
    mesh.looks.extend(primitive.looks.get()?.iter().map(|look| look.wrapping_add(start as u32)));
    Ok(start..end)
}

fn append_faces(mesh: &mut Mesh, faces: Faces, first: usize, instance: &Instance, place: &str) -> Checked<()> {
    let (Faces { mut triangles, points_and_lines }, flips) = (faces, is_mirrored(&instance.to_world));
    limits::check(place, "triangles", (mesh.triangles.len() + triangles.len()) as u64, limits::TRIANGLES)?;
    let placed = |[a, b, c]: [u32; 3]| if flips { [a, c, b] } else { [a, b, c] }.map(|corner| corner + first as u32);
    triangles.iter_mut().for_each(|corners| *corners = placed(*corners));
    if mesh.triangles.is_empty() {
        mesh.triangles = triangles;
    } else {
        mesh.triangles.extend(triangles);
    }
    mesh.points_and_lines.extend(points_and_lines.iter().map(|corner| corner + first as u32));
    Ok(())
}

/// Gives the view the weights of the submeshes that are `wanted`; the other vertices get none.
pub fn gather_weights(character: &Character, view: &mut CharacterView, wanted: impl Fn(usize) -> bool) -> Checked<()> {
    let CharacterView { scene, skeleton, geometry, weights, invalid_vertices, .. } = view;
    let joint_of_node: HashMap<NodeId, JointId> = skeleton.nodes().zip((0..).map(JointId)).collect();
    (*weights, *invalid_vertices) = Default::default();
    let mut row = Vec::new();
    for (submesh, instance) in geometry.instances.iter().enumerate() {
        let skin = instance.skin.filter(|_| wanted(submesh));
        let joint_of_slot: Vec<JointId> =
            skin.iter().flat_map(|&skin| &scene.skins[skin].joints).map(|node| joint_of_node[node]).collect();
        for (index, vertices) in geometry.blocks(submesh) {
            let stored = &character.meshes[instance.mesh].primitives[index].influences;
            let influences = if skin.is_some() { stored.get()? } else { Arc::default() };
            for (own, vertex) in vertices.enumerate() {
                let is_valid = unpack_row(&influences, own, &joint_of_slot, &mut row);
                weights.push_row(&row);
                invalid_vertices.extend((!is_valid).then_some(VertexId::new(vertex)));
            }
        }
    }
    Ok(())
}

/// Fills `row` with a vertex's usable weights, and returns whether all were.
fn unpack_row(influences: &Influences, vertex: usize, joint_of_slot: &[JointId], row: &mut Vec<Influence>) -> bool {
    row.clear();
    let mut is_valid = true;
    for (slot, weight) in influences.sets.iter().flat_map(|set| set.slots[vertex].into_iter().zip(set.weights[vertex]))
    {
        match joint_of_slot.get(usize::from(slot)) {
            Some(_) if weight == 0.0 => {}
            Some(&joint) if weight > 0.0 && weight.is_finite() => {
                match row.iter_mut().find(|known| known.joint == joint) {
                    Some(known) => (known.weight, is_valid) = (known.weight + weight, false),
                    None => row.push(Influence { joint, weight }),
                }
            }
            _ => is_valid = false,
        }
    }
    if influences.is_lossy && COMPRESSION_ERROR.contains(&(total(row) - 1.0).abs()) {
        normalize(row, 1.0);
    }
    is_valid
}

/// The morph targets of each of the geometry's submeshes.
pub fn gather_morphs(character: &Character, geometry: &Geometry) -> Checked<Vec<Vec<MorphTarget>>> {
    let of_submesh = |(submesh, instance): (usize, &Instance)| {
        let (mesh, to_world) = (&character.meshes[instance.mesh], linear_part(&instance.to_world));
        let slots = character.morph_slots(instance.node);
        let target = |(name, weight)| MorphTarget { name, weight, offsets: Vec::new() };
        let mut targets: Vec<MorphTarget> = slots.names.into_iter().zip(slots.stored_weights).map(target).collect();
        for (index, vertices) in geometry.blocks(submesh) {
            for (target, deltas) in targets.iter_mut().zip(&mesh.primitives[index].morphs) {
                let Some(moved) = deltas.positions.as_ref().map(Data::get).transpose()? else { continue };
                let placed = |&(vertex, offset): &(u32, [f32; 3])| {
                    (VertexId::new(vertices.start + vertex as usize), to_world * to_f64(offset))
                };
                target.offsets.extend(moved.iter().filter(|entry| entry.1 != [0.0; 3]).map(placed));
            }
        }
        Ok(targets)
    };
    geometry.instances.iter().enumerate().map(of_submesh).collect()
}

/// Which of the geometry's vertices each of the character's materials is on.
pub fn gather_material_uses(character: &Character, geometry: &Geometry) -> Checked<Vec<MaterialUse>> {
    let materials = character.materials.get()?;
    let unused = |name: &String| MaterialUse { name: name.clone(), vertices: Vec::new() };
    let mut uses: Vec<MaterialUse> = materials.materials.iter().map(|material| unused(&material.name)).collect();
    for (instance, ranges) in geometry.instances.iter().zip(&geometry.primitives) {
        for (primitive, vertices) in character.meshes[instance.mesh].primitives.iter().zip(ranges) {
            let Some(material) = primitive.material.filter(|_| !vertices.is_empty()) else { continue };
            // Primitives may share their vertices, so only the corners tell.
            let faces = primitive.faces.get()?;
            let corners = faces.triangles.as_flattened().iter().chain(&faces.points_and_lines);
            uses[material].vertices.extend(corners.map(|&corner| VertexId::new(vertices.start + corner as usize)));
        }
    }
    Ok(uses)
}

/// How the geometry looks. What cannot be read is left out, since damaged normals are no reason to hide a rig.
pub fn gather_appearance(character: &Character, geometry: &Geometry) -> Checked<Appearance> {
    fn readable<const N: usize>(data: &Data<Vec<[f32; N]>>) -> Vec<[f32; N]> {
        data.owned().ok().filter(|values| values.as_flattened().iter().all(|x| x.is_finite())).unwrap_or_default()
    }
    let mut submeshes = Vec::new();
    for (submesh, instance) in geometry.instances.iter().enumerate() {
        let (mut end, mut primitives) = (geometry.mesh.submeshes[submesh].triangles.start, Vec::new());
        for (primitive, vertices) in
            character.meshes[instance.mesh].primitives.iter().zip(&geometry.primitives[submesh])
        {
            let start = end;
            end += if vertices.is_empty() { 0 } else { primitive.faces.get()?.triangles.len() };
            let shading = Shading {
                normals: readable(&primitive.normals),
                tangents: readable(&primitive.tangents),
                uv_sets: primitive.uv_sets.iter().map(readable).collect(),
                colours: readable(&primitive.colours),
            };
            primitives.push(PrimitiveAppearance { triangles: start..end, material: primitive.material, shading });
        }
        submeshes.push(SubmeshAppearance { primitives });
    }
    Ok(Appearance { materials: character.materials.get()?, submeshes })
}
