//! Reads placed meshes into one [`Mesh`] in the world, and remembers which vertices are whose.

use std::collections::HashMap;
use std::ops::Range;

use super::primitive::{Primitive, is_skin_attribute};
use super::{Asset, Instance, json, limits};
use crate::error::{Checked, Fault};
use crate::geometry::{Vec3, apply, is_mirrored};
use crate::mesh::{Mesh, Submesh};

/// Beyond this, squared distances and areas overflow what glTF can store.
const FARTHEST: f64 = 1e30;

pub struct Geometry {
    pub mesh: Mesh,
    /// One for each submesh.
    pub instances: Vec<Instance>,
    /// For each submesh, the vertices of each primitive. Primitives with the same attributes share
    /// theirs, and one without positions has none.
    pub primitives: Vec<Vec<Range<usize>>>,
}

impl Geometry {
    pub fn read(asset: &Asset, instances: Vec<Instance>) -> Checked<Self> {
        let mut geometry = Self { mesh: Mesh::default(), instances: Vec::new(), primitives: Vec::new() };
        for instance in &instances {
            geometry.append(asset, instance)?;
        }
        geometry.instances = instances;
        Ok(geometry)
    }

    /// A submesh's vertices as users number them: through its primitives in order.
    pub fn numbered_vertices(&self, submesh: usize) -> impl Iterator<Item = usize> {
        self.primitives[submesh].iter().cloned().flatten()
    }

    /// Each distinct range of a submesh's vertices, with the first primitive that uses it.
    pub(super) fn blocks(&self, submesh: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut covered = 0;
        self.primitives[submesh].iter().cloned().enumerate().filter(move |(_, range)| {
            let is_new = !range.is_empty() && range.start >= covered;
            covered = covered.max(range.end);
            is_new
        })
    }

    fn append(&mut self, asset: &Asset, instance: &Instance) -> Checked<()> {
        if instance.is_flattened() {
            let cause = format!("the transform of '{}' is singular: it flattens the mesh", instance.name);
            return Err(Fault::new(
                format!("nodes[{}]", instance.node),
                cause,
                "give it and its parents a scale that is not zero, or leave it out with --exclude-mesh",
            ));
        }
        let (first_vertex, first_triangle) = (self.mesh.positions.len(), self.mesh.triangles.len());
        let flip = is_mirrored(&instance.to_world);
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut blocks = HashMap::new();
        for index in 0..asset.primitive_count(instance.mesh) {
            let primitive = asset.primitive(instance.mesh, index)?;
            let key = (primitive.json["attributes"].to_string(), primitive.is_compressed().then_some(index));
            let range = match blocks.get(&key) {
                Some(range) => Range::clone(range),
                None => self.append_vertices(&primitive, instance)?,
            };
            if !range.is_empty() {
                let triangles = primitive.triangles(range.len())?;
                limits::check(
                    &primitive.place,
                    "triangles",
                    (self.mesh.triangles.len() + triangles.len()) as u64,
                    limits::TRIANGLES,
                )?;
                let placed = |[a, b, c]: [u32; 3]| {
                    if flip { [a, c, b] } else { [a, b, c] }.map(|corner| corner + range.start as u32)
                };
                self.mesh.triangles.extend(triangles.into_iter().map(placed));
                if !primitive.has_faces() {
                    self.mesh
                        .points_and_lines
                        .extend(primitive.corners(range.len())?.iter().map(|corner| corner + range.start as u32));
                }
            }
            blocks.insert(key, range.clone());
            ranges.push(range);
        }
        self.mesh.submeshes.push(Submesh {
            vertices: first_vertex..self.mesh.positions.len(),
            triangles: first_triangle..self.mesh.triangles.len(),
        });
        self.primitives.push(ranges);
        Ok(())
    }

    fn append_vertices(&mut self, primitive: &Primitive, instance: &Instance) -> Checked<Range<usize>> {
        let start = self.mesh.positions.len();
        let Some(elements) = primitive.attribute("POSITION")? else { return Ok(start..start) };
        let end = limits::check(&elements.place, "vertices", (start + elements.len()) as u64, limits::VERTICES)?;
        let placed = |position: [f32; 3]| apply(&instance.to_world, &Vec3::from(position.map(f64::from)));
        self.mesh.positions.extend(elements.vectors()?.into_iter().map(placed));
        if !self.mesh.positions[start..].iter().flatten().all(|x| x.abs() < FARTHEST) {
            return Err(Fault::new(
                format!("nodes[{}]", instance.node),
                "its vertices lie too far away to compute with",
                "check the mesh's coordinates and the scale of its nodes",
            ));
        }
        self.mesh.looks.resize(end, start as u64);
        hash_looks(primitive, &mut self.mesh.looks[start..]);
        Ok(start..end)
    }
}

impl Asset {
    /// Changes whenever the mesh's vertices move or are renumbered. It is stored in weight exports, so it must
    /// stay as it is. The leading letter keeps spreadsheets from reading it as a number.
    pub(crate) fn fingerprint(&self, mesh: usize) -> Checked<String> {
        let mut hasher = blake3::Hasher::new();
        for index in 0..self.primitive_count(mesh) {
            if let Some(positions) = self.primitive(mesh, index)?.attribute("POSITION")? {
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

    pub(crate) fn is_quantized(&self, mesh: usize) -> bool {
        self.first_attribute(mesh, "POSITION")
            .is_some_and(|component| component != gltf::json::accessor::ComponentType::F32)
    }
}

/// Mixes into each hash all that tells a vertex from another at its position. An attribute that cannot
/// be read is no concern of a bind.
fn hash_looks(primitive: &Primitive, hashes: &mut [u64]) {
    let names = json::entries(&primitive.json["attributes"])
        .map(|(name, _)| name)
        .filter(|name| *name != "POSITION" && !is_skin_attribute(name));
    for elements in names.filter_map(|name| primitive.attribute(name).ok().flatten()) {
        for (hash, bytes) in hashes.iter_mut().zip(elements.raw()) {
            let (words, rest) = bytes.as_chunks();
            for word in words.iter().map(|&word| u32::from_le_bytes(word)).chain(rest.iter().map(|&byte| byte.into())) {
                *hash = (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            }
        }
    }
}
