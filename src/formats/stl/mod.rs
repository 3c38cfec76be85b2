//! STL, binary and text: loose triangles, which are joined where their corners are equal.

mod solids;

use std::io::Cursor;

use stl_io::IndexedMesh;

use super::import::{Context, Draft, DraftMesh, EXPORT_AGAIN, Part};
use super::signature;
use crate::math::to_f64;
use crate::support::error::{Checked, Fault};
use crate::support::{limits, text};

const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const FACET_BYTES: usize = 50;

pub fn read(bytes: &[u8], context: &mut Context) -> Checked<Draft> {
    let solids = if is_text(bytes) {
        solids::read(&text::decode(bytes))?
    } else {
        vec![(String::new(), read_binary(bytes, context)?)]
    };
    let mut meshes = Vec::new();
    for (name, solid) in solids {
        let name = if name.is_empty() { context.stem.clone() } else { name };
        meshes.extend((!solid.faces.is_empty()).then(|| mesh_of(name, &solid)));
    }
    Ok(Draft::of_meshes(meshes, Vec::new()))
}

/// A binary file's title may also begin with `solid`, but a zero follows soon: in its count or in its first facets.
fn is_text(bytes: &[u8]) -> bool {
    let head = signature::head(bytes);
    head.starts_with("solid") && !head.contains('\0')
}

fn read_binary(bytes: &[u8], context: &mut Context) -> Checked<IndexedMesh> {
    let Some(&count) = bytes.get(TITLE_BYTES..).and_then(<[u8]>::first_chunk) else {
        return Err(Fault::new("", "the file is truncated, or is not STL: it has no whole header", EXPORT_AGAIN));
    };
    let (facets, left_over) = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>();
    let (count, room) = (u64::from(u32::from_le_bytes(count)), facets.len() as u64);
    if count > room {
        let cause = format!("the file is truncated, or is not STL: it claims {count} triangles and holds {room}");
        return Err(Fault::new("", cause, EXPORT_AGAIN));
    }
    let written = facets.iter().rposition(|facet| *facet != [0; FACET_BYTES]).map_or(0, |last| last + 1);
    // A writer that streams its facets may never come back to fill in the count.
    let count = if count == 0 && left_over.is_empty() { written as u64 } else { count };
    let count = limits::check("", "triangles", count, limits::TRIANGLES)?;
    // Programs disagree on how a facet's last two bytes hold a colour.
    let spare_bytes = |facet: &[u8; FACET_BYTES]| [facet[FACET_BYTES - 2], facet[FACET_BYTES - 1]];
    let is_coloured = facets[..count].iter().any(|facet| spare_bytes(facet) != spare_bytes(&facets[0]));
    context.losses.add("facet colour(s)", if is_coloured { count } else { 0 });
    context.losses.add("triangle(s) past the header's count", written.saturating_sub(count));
    // The library would take a title that begins with `solid` for text.
    let untitled = [&[0; TITLE_BYTES][..], &(count as u32).to_le_bytes(), facets[..count].as_flattened()].concat();
    stl_io::read_stl(&mut Cursor::new(untitled)).map_err(|error| Fault::new("", error, EXPORT_AGAIN))
}

fn mesh_of(name: String, solid: &IndexedMesh) -> DraftMesh {
    let part = Part {
        vertices: (0..solid.vertices.len() as u32).collect(),
        triangles: solid.faces.iter().map(|face| face.vertices.map(|vertex| vertex as u32)).collect(),
        ..Part::default()
    };
    let positions = solid.vertices.iter().map(|vertex| to_f64(vertex.0)).collect();
    DraftMesh { name, positions, parts: vec![part], ..DraftMesh::default() }
}
