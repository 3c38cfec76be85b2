//! The solids of a text STL. The library would read only the first, in lower case, with a valid normal on each facet.

use std::io;

use stl_io::{IndexedMesh, Normal, Triangle, TriangleIterator, Vertex};

use crate::formats::import::{EXPORT_AGAIN, Triangulator, number};
use crate::math::to_f64;
use crate::support::error::{Checked, Fault};
use crate::support::text;

/// Each solid with its name, which may be empty.
pub fn read(text: &str) -> Checked<Vec<(String, IndexedMesh)>> {
    let (mut solids, mut triangles, mut corners) = (Vec::new(), Vec::new(), Vec::<Vertex>::new());
    let (mut open, mut triangulator) = (None, Triangulator::default());
    let mut lines = text::lines(text).peekable();
    while let Some((line_number, line)) = lines.next() {
        let after = |keyword: &str| {
            let (own, rest) = line.split_at_checked(keyword.len())?;
            own.eq_ignore_ascii_case(keyword).then(|| rest.trim_start())
        };
        let fault = |cause: &str| {
            let cause = format!("'{line:.60}' {cause}");
            Fault::new(format!("line {line_number}"), cause, "correct that line, or export the file again")
        };
        let Some(name) = open else {
            open = Some(after("solid").ok_or_else(|| fault("stands outside a solid"))?);
            continue;
        };
        if after("endsolid").or(after("end solid")).is_some() && corners.is_empty() {
            let solid = Facets(std::mem::take(&mut triangles).into_iter()).as_indexed_triangles();
            solids.push((name.to_owned(), solid.map_err(|error| Fault::new("", error, EXPORT_AGAIN))?));
            open = None;
        } else if lines.peek().is_none() {
            break;
        } else if let Some(rest) = after("vertex") {
            let numbers: Option<Vec<f32>> = rest.split_whitespace().map(|word| Some(number(word)? as f32)).collect();
            let position = numbers.and_then(|numbers| numbers.try_into().ok());
            corners.push(Vertex::new(position.ok_or_else(|| fault("does not hold three numbers"))?));
        } else if ["facet", "outer", "end", "color"].into_iter().all(|keyword| after(keyword).is_none()) {
            return Err(fault("is no statement of STL"));
        } else if matches!(corners.len(), 1 | 2) {
            return Err(fault("follows a facet of under three vertices"));
        } else {
            let places = triangulator.triangulate(corners.iter().map(|corner| to_f64(corner.0)));
            triangles.extend(places.as_chunks::<3>().0.iter().map(|places| Triangle {
                normal: Normal::default(),
                vertices: places.map(|place| corners[place as usize]),
            }));
            corners.clear();
        }
    }
    match open {
        Some(_) => Err(Fault::new("", "the file is truncated: it ends before `endsolid`", EXPORT_AGAIN)),
        None => Ok(solids),
    }
}

/// Hands triangles to the library, which joins their corners.
struct Facets(std::vec::IntoIter<Triangle>);

impl Iterator for Facets {
    type Item = io::Result<Triangle>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Ok)
    }
}

impl TriangleIterator for Facets {}
