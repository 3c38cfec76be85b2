//! An OBJ file's faces as meshes. Each takes only the vertices that it uses, since groups share one list.

use super::geometry::{Corner, Face, Geometry};
use crate::formats::import::{DraftMesh, Part, Triangulator, look_of, split_vertices};
use crate::model::Shading;
use crate::support::sets::NONE;

/// One mesh for each object, or else for each group. `material_of_name` has an entry for each material name.
pub fn meshes(geometry: &Geometry, material_of_name: &[Option<usize>], default_name: &str) -> Vec<DraftMesh> {
    let by_object = geometry.faces.iter().any(|face| face.object != NONE);
    let names = if by_object { &geometry.objects } else { &geometry.groups.list };
    let mesh_of = |face: &Face| if by_object { face.object } else { face.group };
    let material_of = |face: &Face| material_of_name.get(face.material as usize).copied().flatten();
    let mut faces: Vec<&Face> = geometry.faces.iter().collect();
    // Faces that come before any name come first.
    faces.sort_by_key(|face| (mesh_of(face).wrapping_add(1), material_of(face)));

    let mut builder = Builder {
        geometry,
        triangulator: Triangulator::default(),
        place_in_part: vec![NONE; geometry.positions.len()],
    };
    let mesh = |faces: &[&Face]| {
        let name = names.get(mesh_of(faces[0]) as usize).filter(|name| !name.is_empty()).unwrap_or(&default_name);
        let mut mesh = DraftMesh { name: (*name).to_owned(), ..DraftMesh::default() };
        let attributes = Attributes::of(faces, geometry);
        for faces in faces.chunk_by(|a, b| material_of(a) == material_of(b)) {
            let part = builder.part(faces, attributes, &mut mesh);
            mesh.parts.push(Part { material: material_of(faces[0]), ..part });
        }
        mesh
    };
    faces.chunk_by(|a, b| mesh_of(a) == mesh_of(b)).map(mesh).collect()
}

fn corners_of<'a>(face: &Face, geometry: &'a Geometry) -> &'a [Corner] {
    &geometry.corners[face.corners.start as usize..face.corners.end as usize]
}

fn colour_at(corner: &Corner, geometry: &Geometry) -> Option<[f32; 4]> {
    *geometry.colours.get(corner.position as usize)?
}

/// A mesh has an attribute if any of its corners does.
#[derive(Clone, Copy)]
struct Attributes {
    has_uvs: bool,
    has_normals: bool,
    has_colours: bool,
}

impl Attributes {
    fn of(faces: &[&Face], geometry: &Geometry) -> Self {
        let corners = || faces.iter().flat_map(|face| corners_of(face, geometry));
        Self {
            has_uvs: corners().any(|corner| (corner.uv as usize) < geometry.uvs.len()),
            has_normals: corners().any(|corner| (corner.normal as usize) < geometry.normals.len()),
            has_colours: corners().any(|corner| colour_at(corner, geometry).is_some()),
        }
    }
}

struct Builder<'a> {
    geometry: &'a Geometry<'a>,
    triangulator: Triangulator,
    /// For each of the file's positions, its place among those of the part being built; between parts, `NONE`.
    place_in_part: Vec<u32>,
}

impl Builder<'_> {
    /// Adds the part's positions to the `mesh`.
    fn part(&mut self, faces: &[&Face], attributes: Attributes, mesh: &mut DraftMesh) -> Part {
        let geometry = self.geometry;
        let mut corners = Vec::new();
        for face in faces {
            let ring = corners_of(face, geometry).iter().map(|corner| geometry.positions[corner.position as usize]);
            corners.extend(self.triangulator.triangulate(ring).iter().map(|place| face.corners.start + place));
        }
        let at = |corner: u32| &geometry.corners[corner as usize];
        for position in corners.iter().map(|&corner| at(corner).position as usize) {
            if self.place_in_part[position] == NONE {
                self.place_in_part[position] = mesh.positions.len() as u32;
                mesh.positions.push(geometry.positions[position]);
            }
        }
        let position = |corner: u32| self.place_in_part[at(corner).position as usize];
        let uv = |corner: u32| geometry.uvs.get(at(corner).uv as usize).copied().unwrap_or_default();
        let normal = |corner: u32| geometry.normals.get(at(corner).normal as usize).copied().unwrap_or_default();
        let has_seams = attributes.has_uvs || attributes.has_normals;
        let look = |corner| if has_seams { look_of(normal(corner).into_iter().chain(uv(corner))) } else { 0 };
        let (kept, triangles) = split_vertices(&corners, position, look);
        let kept_if = |wanted: bool| kept.iter().copied().filter(move |_| wanted);
        let colour = |corner: u32| colour_at(at(corner), geometry).unwrap_or([1.0; 4]);
        let shading = Shading {
            normals: kept_if(attributes.has_normals).map(normal).collect(),
            uv_sets: attributes.has_uvs.then(|| kept_if(true).map(uv).collect()).into_iter().collect(),
            colours: kept_if(attributes.has_colours).map(colour).collect(),
            ..Shading::default()
        };
        let vertices = kept_if(true).map(position).collect();
        kept.iter().for_each(|&corner| self.place_in_part[at(corner).position as usize] = NONE);
        Part { material: None, vertices, triangles, shading }
    }
}
