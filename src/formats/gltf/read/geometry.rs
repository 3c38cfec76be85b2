//! Reads placed meshes into one mesh in the world.

use std::collections::HashMap;
use std::ops::Range;

use crate::formats::gltf::storage::asset::Asset;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::primitive::{Primitive, is_skin_attribute};
use crate::math::{Vec3, apply, is_mirrored};
use crate::model::{Geometry, Instance, Submesh};
use crate::support::error::{Checked, Fault};
use crate::support::limits;
use crate::support::setting::Setting;

/// Beyond this, squared distances and areas overflow what glTF can store.
const FARTHEST: f64 = 1e30;

pub fn read_geometry(asset: &Asset, instances: Vec<Instance>) -> Checked<Geometry> {
    let mut geometry = Geometry::default();
    for instance in &instances {
        append(&mut geometry, asset, instance)?;
    }
    Ok(Geometry { instances, ..geometry })
}

/// The positions of each of a mesh's primitives, in its own space. What cannot be read is empty here, and is
/// reported when the mesh is bound.
pub fn readable_positions(asset: &Asset, mesh: usize) -> Vec<Vec<[f32; 3]>> {
    let read = |index: usize| asset.primitive(mesh, index).ok()?.attribute("POSITION").ok()??.vectors::<3>().ok();
    (0..asset.primitive_count(mesh)).map(|index| read(index).unwrap_or_default()).collect()
}

fn append(geometry: &mut Geometry, asset: &Asset, instance: &Instance) -> Checked<()> {
    if instance.is_flattened() {
        let cause = format!("the transform of '{}' is singular: it flattens the mesh", instance.name);
        return Err(Fault::at(
            format!("nodes[{}]", instance.node),
            cause,
            format!(
                "give it and its parents a scale that is not zero, or leave it out with {}",
                Setting("exclude_meshes")
            ),
        ));
    }
    let (first_vertex, first_triangle) = (geometry.mesh.positions.len(), geometry.mesh.triangles.len());
    let flip = is_mirrored(&instance.to_world);
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut blocks = HashMap::new();
    for index in 0..asset.primitive_count(instance.mesh) {
        let primitive = asset.primitive(instance.mesh, index)?;
        let key = (primitive.json["attributes"].to_string(), primitive.is_compressed().then_some(index));
        let range = match blocks.get(&key) {
            Some(range) => Range::clone(range),
            None => append_vertices(geometry, &primitive, instance)?,
        };
        if !range.is_empty() {
            let mut triangles = primitive.triangles(range.len())?;
            limits::check(
                &primitive.place,
                "triangles",
                (geometry.mesh.triangles.len() + triangles.len()) as u64,
                limits::TRIANGLES,
            )?;
            let placed = |[a, b, c]: [u32; 3]| {
                if flip { [a, c, b] } else { [a, b, c] }.map(|corner| corner + range.start as u32)
            };
            triangles.iter_mut().for_each(|corners| *corners = placed(*corners));
            if geometry.mesh.triangles.is_empty() {
                geometry.mesh.triangles = triangles;
            } else {
                geometry.mesh.triangles.extend(triangles);
            }
            if !primitive.has_faces() {
                geometry
                    .mesh
                    .points_and_lines
                    .extend(primitive.corners(range.len())?.iter().map(|corner| corner + range.start as u32));
            }
        }
        blocks.insert(key, range.clone());
        ranges.push(range);
    }
    geometry.mesh.submeshes.push(Submesh {
        vertices: first_vertex..geometry.mesh.positions.len(),
        triangles: first_triangle..geometry.mesh.triangles.len(),
    });
    geometry.primitives.push(ranges);
    Ok(())
}

fn append_vertices(geometry: &mut Geometry, primitive: &Primitive, instance: &Instance) -> Checked<Range<usize>> {
    let start = geometry.mesh.positions.len();
    let Some(elements) = primitive.attribute("POSITION")? else { return Ok(start..start) };
    let end = limits::check(&elements.place, "vertices", (start + elements.len()) as u64, limits::VERTICES)?;
    let placed = |position: [f32; 3]| apply(&instance.to_world, &Vec3::from(position.map(f64::from)));
    geometry.mesh.positions.extend(elements.vectors()?.into_iter().map(placed));
    if !geometry.mesh.positions[start..].iter().flatten().all(|x| x.abs() < FARTHEST) {
        return Err(Fault::at(
            format!("nodes[{}]", instance.node),
            "its vertices lie too far away to compute with",
            "check the mesh's coordinates and the scale of its nodes",
        ));
    }
    geometry.mesh.looks.resize(end, start as u32);
    hash_looks(primitive, &mut geometry.mesh.looks[start..]);
    Ok(start..end)
}

/// Changes whenever the mesh's vertices move or are renumbered. It is stored in weight exports, so it must
/// stay as it is. The leading letter keeps spreadsheets from reading it as a number.
pub fn fingerprint(asset: &Asset, mesh: usize) -> Checked<String> {
    let mut hasher = blake3::Hasher::new();
    for index in 0..asset.primitive_count(mesh) {
        if let Some(positions) = asset.primitive(mesh, index)?.attribute("POSITION")? {
            hasher.update(
                &positions
                    .vectors::<3>()?
                    .as_flattened()
                    .iter()
                    .flat_map(|x| (x + 0.0).to_le_bytes())
                    .collect::<Vec<_>>(),
            );
        }
    }
    Ok(format!("v{}", &hasher.finalize().to_hex()[..12]))
}

/// Mixes into each hash all that tells a vertex from another at its position. An attribute that cannot
/// be read is no concern of a bind.
fn hash_looks(primitive: &Primitive, hashes: &mut [u32]) {
    let names = json::entries(&primitive.json["attributes"])
        .map(|(name, _)| name)
        .filter(|name| *name != "POSITION" && !is_skin_attribute(name));
    for elements in names.filter_map(|name| primitive.attribute(name).ok().flatten()) {
        for (hash, bytes) in hashes.iter_mut().zip(elements.raw()) {
            let (words, rest) = bytes.as_chunks();
            for word in words.iter().map(|&word| u32::from_le_bytes(word)).chain(rest.iter().map(|&byte| byte.into())) {
                let mixed = (u64::from(*hash) << 32 | u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                *hash = ((mixed ^ mixed >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
            }
        }
    }
}
