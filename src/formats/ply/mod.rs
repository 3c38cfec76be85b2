//! PLY, as text and in both byte orders, with normals, colours and textures.

mod elements;
mod header;
mod payload;

use ply_rs_bw::ply::Header;

use super::import::{
    Context, Draft, DraftMesh, EXPORT_AGAIN, ImageFile, Part, Textures, Triangulator, linear_colours, look_of, picked,
    split_vertices,
};
use crate::formats::side_files::file_name;
use crate::math::{Vec3, to_f64};
use crate::model::{Material, Shading, Texture};
use crate::support::error::{Checked, Fault};
use elements::{Face, Vertex};

pub fn read(bytes: &[u8], context: &mut Context) -> Checked<Draft> {
    let (header, vertices, faces) = payload::parse(bytes)?;
    elements::tally_unread(&header, context);
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| to_f64(vertex.position)).collect();
    let corners = triangulate(&faces, &positions)?;
    context.losses.add("face(s) with under three corners", faces.iter().filter(|face| face.vertices.len() < 3).count());
    if corners.is_empty() {
        return Ok(Draft::default());
    }
    let materials = textured_materials(&header, context)?;
    let mut by_material = vec![Vec::new(); materials.len().max(1)];
    for (index, &(face, _)) in corners.iter().enumerate() {
        let material = (faces[face as usize].texture as usize).min(by_material.len() - 1);
        by_material[material].push(index as u32);
    }
    let parts = by_material.iter().enumerate().filter(|(_, own)| !own.is_empty()).map(|(material, own)| Part {
        material: (material < materials.len()).then_some(material),
        ..part_of(&header, &vertices, &faces, &picked(&corners, own))
    });
    let mesh = DraftMesh { name: context.stem.clone(), parts: parts.collect(), positions, ..DraftMesh::default() };
    Ok(Draft::of_meshes(vec![mesh], materials))
}

/// A face and a place in it, three for each triangle.
type Corner = (u32, u32);

fn triangulate(faces: &[Face], positions: &[Vec3]) -> Checked<Vec<Corner>> {
    let mut triangulator = Triangulator::default();
    let mut corners = Vec::with_capacity(3 * faces.len());
    for (face, Face { vertices, .. }) in (0u32..).zip(faces) {
        if let Some(&vertex) = vertices.iter().find(|&&vertex| vertex as usize >= positions.len()) {
            let cause = format!("it uses vertex {}, and the file has {}", vertex as i32, positions.len());
            return Err(Fault::new(format!("face {face}"), cause, EXPORT_AGAIN));
        }
        let places = triangulator.triangulate(vertices.iter().map(|&vertex| positions[vertex as usize]));
        corners.extend(places.iter().map(|&place| (face, place)));
    }
    Ok(corners)
}

fn part_of(header: &Header, vertices: &[Vertex], faces: &[Face], corners: &[Corner]) -> Part {
    let has = |element: &str, names: &[&str]| elements::has_property(header, element, names);
    let (face_uvs, face_colours) = (has("face", &["texcoord"]), has("face", elements::RED));
    let vertex_colours = has("vertex", elements::RED);
    let face = |corner: u32| &faces[corners[corner as usize].0 as usize];
    let position = |corner: u32| face(corner).vertices[corners[corner as usize].1 as usize];
    let vertex = |corner: u32| &vertices[position(corner) as usize];
    let uv = |corner: u32| {
        let listed = face(corner).uvs.as_chunks().0.get(corners[corner as usize].1 as usize);
        let [u, v] = *listed.unwrap_or(&vertex(corner).uv);
        [u, 1.0 - v]
    };
    let colour = |corner: u32| if vertex_colours { vertex(corner).colour } else { face(corner).colour };
    let look = |at| if face_uvs || face_colours { look_of(uv(at).into_iter().chain(colour(at))) } else { 0 };
    let (kept, triangles) = split_vertices(&(0..corners.len() as u32).collect::<Vec<_>>(), position, look);
    let kept_if = |wanted: bool| kept.iter().copied().filter(move |_| wanted);
    let has_uvs = face_uvs || has("vertex", elements::U);
    let shading = Shading {
        normals: kept_if(has("vertex", &["nx", "normal_x"])).map(|corner| vertex(corner).normal).collect(),
        uv_sets: has_uvs.then(|| kept_if(true).map(uv).collect()).into_iter().collect(),
        colours: linear_colours(kept_if(vertex_colours || face_colours).map(colour).collect()),
        tangents: Vec::new(),
    };
    Part { material: None, vertices: kept_if(true).map(position).collect(), triangles, shading }
}

/// Scanning programs name their textures in comments.
fn textured_materials(header: &Header, context: &mut Context) -> Checked<Vec<Material>> {
    let paths = header.comments.iter().filter_map(|comment| {
        let (keyword, path) = comment.split_once([' ', '\t'])?;
        keyword.eq_ignore_ascii_case("TextureFile").then(|| path.trim().trim_matches('"'))
    });
    let (mut textures, mut materials) = (Textures::default(), Vec::new());
    for path in paths {
        let texture =
            textures.image(ImageFile::at(path), context)?.map(|image| Texture { image, ..Texture::default() });
        materials.push(Material { base_colour_texture: texture, ..Material::plain(file_name(path)) });
    }
    Ok(materials)
}
