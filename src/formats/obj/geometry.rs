//! What an OBJ file lists: vertices, the faces of each object or group, and the names of their materials.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use super::names::{MaterialName, MaterialNames};
use super::statements::{Statement, line_fault, statements};
use crate::formats::import::{Context, linear_colours};
use crate::math::Vec3;
use crate::support::error::Checked;
use crate::support::limits;
use crate::support::sets::NONE;

#[derive(Default)]
pub struct Geometry<'a> {
    pub positions: Vec<Vec3>,
    /// For the positions up to the last that has a colour; linear.
    pub colours: Vec<Option<[f32; 4]>>,
    /// With the origin at an image's top left.
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    pub objects: Vec<&'a str>,
    pub groups: Distinct<&'a str>,
    pub materials: Distinct<MaterialName<'a>>,
    /// What follows each `mtllib`.
    pub libraries: Distinct<&'a str>,
}

/// Places in the lists. A UV or a normal that is not in its list is absent.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub uv: u32,
    pub normal: u32,
}

/// Its object, group and material are places in their lists, or `NONE`.
#[derive(Clone)]
pub struct Face {
    pub corners: Range<u32>,
    pub object: u32,
    pub group: u32,
    pub material: u32,
}

/// Values in the order in which they first came.
pub struct Distinct<T> {
    pub list: Vec<T>,
    places: HashMap<T, u32>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { list: Vec::new(), places: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Distinct<T> {
    fn place_of(&mut self, value: T) -> u32 {
        *self.places.entry(value).or_insert_with(|| {
            self.list.push(value);
            self.list.len() as u32 - 1
        })
    }
}

/// `text` is `bytes`, decoded.
pub fn parse<'a>(text: &'a str, bytes: &'a [u8], context: &mut Context) -> Checked<Geometry<'a>> {
    let (mut parser, mut names) = (Parser::default(), MaterialNames::in_file(bytes));
    let mut face = Face { corners: 0..0, object: NONE, group: NONE, material: NONE };
    for statement in statements(text) {
        let geometry = &mut parser.geometry;
        match &*statement.keyword {
            "v" => parser.add_vertex(&statement)?,
            "vt" => {
                let uv = statement.numbers::<2>(1)?;
                geometry.uvs.push([uv[0] as f32, 1.0 - uv.get(1).map_or(0.0, |&v| v as f32)]);
            }
            "vn" => {
                let normal = statement.numbers::<3>(3)?;
                geometry.normals.push([0, 1, 2].map(|axis| normal[axis] as f32));
            }
            "f" | "fo" => match parser.add_corners(&statement)? {
                corners if corners.len() < 3 => context.losses.add(LOOSE, 1),
                corners => parser.geometry.faces.push(Face { corners, ..face }),
            },
            "l" | "p" => context.losses.add(LOOSE, 1),
            "o" => {
                face.object = geometry.objects.len() as u32;
                geometry.objects.push(statement.name());
            }
            "g" => face.group = geometry.groups.place_of(statement.name()),
            "usemtl" => face.material = geometry.materials.place_of(names.of(&statement)),
            "mtllib" => drop(geometry.libraries.place_of(statement.name())),
            "#mrgb" => parser.add_polypaint(statement.rest),
            // Smoothing and merging groups matter only to a program that makes normals.
            "s" | "mg" => {}
            comment if comment.starts_with('#') => {}
            _ => context.losses.add("line(s) of curves, NURBS or unknown statements", 1),
        }
    }
    parser.finish()
}

const LOOSE: &str = "loose edge(s) or point(s)";

#[derive(Default)]
struct Parser<'a> {
    geometry: Geometry<'a>,
    /// ZBrush's colours, which follow the vertices that they belong to.
    polypaint: Vec<[f32; 4]>,
    /// Vertex numbers that a face used before the file listed that many, rising, each with its line.
    numbers_ahead: Vec<(i64, usize)>,
    triangles: u64,
}

impl<'a> Parser<'a> {
    fn add_vertex(&mut self, statement: &Statement) -> Checked<()> {
        self.apply_polypaint();
        let Geometry { positions, colours, .. } = &mut self.geometry;
        let numbers = statement.numbers::<6>(3)?;
        if let [_, _, _, red, green, blue] = numbers[..] {
            colours.resize(positions.len(), None);
            colours.push(Some([red, green, blue, 1.0].map(|channel| channel as f32)));
        }
        positions.push(Vec3::new(numbers[0], numbers[1], numbers[2]));
        limits::check("", "vertices", positions.len() as u64, limits::VERTICES).map(drop)
    }

    fn add_corners(&mut self, statement: &Statement) -> Checked<Range<u32>> {
        let Geometry { positions, uvs, normals, corners, .. } = &mut self.geometry;
        let first = corners.len() as u32;
        // Numbers count from 1, and negative ones back from the latest.
        let place = |number: i64, count: usize| {
            u32::try_from(if number < 0 { count as i64 + number } else { number - 1 }).unwrap_or(NONE)
        };
        for word in statement.words() {
            let mut numbers = word.split('/').map(|number| number.parse::<i64>().ok());
            let mut next = || numbers.next().flatten();
            let vertex =
                next().ok_or_else(|| statement.fault(format!("'{word:.40}' is not the number of a vertex")))?;
            let [uv, normal] = [uvs.len(), normals.len()].map(|count| next().map_or(NONE, |at| place(at, count)));
            let position = place(vertex, positions.len());
            if position == NONE {
                return Err(statement.fault(no_such_vertex(vertex, positions.len())));
            }
            if vertex > self.numbers_ahead.last().map_or(0, |ahead| ahead.0).max(positions.len() as i64) {
                self.numbers_ahead.push((vertex, statement.line));
            }
            corners.push(Corner { position, uv, normal });
        }
        self.triangles += u64::from((corners.len() as u32 - first).saturating_sub(2));
        limits::check("", "triangles", self.triangles, limits::TRIANGLES)?;
        Ok(first..corners.len() as u32)
    }

    /// Eight hexadecimal digits for each vertex: its mask, red, green and blue.
    fn add_polypaint(&mut self, digits: &str) {
        let colour = |at: usize| u32::from_str_radix(digits.get(at..at + 8)?, 16).ok();
        self.polypaint.extend((0..digits.len()).step_by(8).map_while(colour).map(|colour| {
            let [_, red, green, blue] = colour.to_be_bytes();
            [red, green, blue, u8::MAX].map(|channel| f32::from(channel) / 255.0)
        }));
    }

    fn apply_polypaint(&mut self) {
        let Geometry { positions, colours, .. } = &mut self.geometry;
        if !self.polypaint.is_empty() {
            colours.resize(positions.len().saturating_sub(self.polypaint.len()), None);
            colours.extend(self.polypaint.drain(..).map(Some));
        }
    }

    fn finish(mut self) -> Checked<Geometry<'a>> {
        self.apply_polypaint();
        let count = self.geometry.positions.len();
        if let Some(&(vertex, line)) = self.numbers_ahead.iter().find(|ahead| ahead.0 > count as i64) {
            return Err(line_fault(line, no_such_vertex(vertex, count)));
        }
        let colours = &mut self.geometry.colours;
        let linear = linear_colours(colours.iter().flatten().copied().collect());
        colours.iter_mut().flatten().zip(linear).for_each(|(colour, linear)| *colour = linear);
        Ok(self.geometry)
    }
}

fn no_such_vertex(number: i64, count: usize) -> String {
    format!("a face uses vertex {number}, and the file has {count}, counted from 1")
}
