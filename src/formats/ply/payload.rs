//! The rows that follow a PLY file's header.

use std::io::ErrorKind;

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType, ScalarType,
};

use super::elements::{Face, Unread, Vertex};
use super::header::{self, library_fault};
use crate::formats::import::{EXPORT_AGAIN, number};
use crate::support::error::{Checked, Fault};
use crate::support::text;

pub fn parse(bytes: &[u8]) -> Checked<(Header, Vec<Vertex>, Vec<Face>)> {
    let (header, header_lines) = header::parse(bytes)?;
    let (text, body) = match header.encoding {
        Encoding::Ascii => (text::decode(bytes), &[][..]),
        _ => ("".into(), after_lines(bytes, header_lines)),
    };
    let lines = text::lines(&text).skip_while(|&(number, _)| number <= header_lines);
    let mut rows = Rows { encoding: header.encoding, bytes: body, lines };
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (kind, element) in &header.elements {
        match kind.as_str() {
            "vertex" => vertices = rows.read(element)?,
            "face" => faces.append(&mut rows.read(element)?),
            "tristrips" => faces.extend(rows.read::<Face>(element)?.iter().flat_map(Face::strip_triangles)),
            _ if element.properties.is_empty() => {}
            _ => drop(rows.read::<Unread>(element)?),
        }
    }
    if let Some((number, _)) = rows.lines.next() {
        return Err(Fault::new(format!("line {number}"), "there are more rows than the header counts", EXPORT_AGAIN));
    }
    Ok((header, vertices, faces))
}

/// What follows the first `count` lines. Where a CR alone ends them, a byte after it that looks like an LF is data.
fn after_lines(mut bytes: &[u8], count: usize) -> &[u8] {
    let mut ends_with_cr = false;
    for line in 1..=count {
        let end = &bytes[bytes.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(bytes.len())..];
        let is_pair = end.starts_with(b"\r\n") && !(line == count && ends_with_cr);
        ends_with_cr = end.starts_with(b"\r") && !is_pair;
        bytes = end.get(1 + usize::from(is_pair)..).unwrap_or_default();
    }
    bytes
}

/// What is left of the body: `lines` with their numbers if it is text, and otherwise `bytes`.
struct Rows<'a, Lines> {
    encoding: Encoding,
    bytes: &'a [u8],
    lines: Lines,
}

impl<'a, Lines: Iterator<Item = (usize, &'a str)>> Rows<'a, Lines> {
    fn read<Element: PropertyAccess>(&mut self, element: &ElementDef) -> Checked<Vec<Element>> {
        let parser = Parser::<Element>::new();
        let row = |index: usize| {
            let truncated = || {
                let cause = format!("the file is truncated: it holds {index} of {} '{}'", element.count, element.name);
                Fault::new("", cause, EXPORT_AGAIN)
            };
            let binary = match self.encoding {
                Encoding::Ascii => {
                    let (number, line) = self.lines.next().ok_or_else(truncated)?;
                    return text_row(line, element).ok_or_else(|| bad_row(number, line, &element.name));
                }
                Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut self.bytes, element),
                Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut self.bytes, element),
            };
            binary.map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => truncated(),
                _ => library_fault(&format!("{} {index}", element.name), &error),
            })
        };
        (0..element.count).map(row).collect()
    }
}

/// The library's grammar for numbers lacks `.5`, `5.`, `nan` and decimal commas.
fn text_row<Element: PropertyAccess>(line: &str, element: &ElementDef) -> Option<Element> {
    let mut words = line.split_whitespace();
    let mut next = || number(words.next()?);
    let whole = |value: f64| (value.fract() == 0.0).then_some(value as i32);
    let mut row = Element::new();
    for (name, property) in &element.properties {
        let value = match &property.data_type {
            PropertyType::Scalar(ScalarType::Float | ScalarType::Double) => Property::Double(next()?),
            PropertyType::Scalar(ScalarType::UShort) => Property::UShort(whole(next()?)? as u16),
            PropertyType::Scalar(_) => Property::Int(whole(next()?)?),
            PropertyType::List(_, kind) => {
                let values = (0..u32::try_from(whole(next()?)?).ok()?).map(|_| next());
                match kind {
                    ScalarType::Float | ScalarType::Double => Property::ListDouble(values.collect::<Option<_>>()?),
                    _ => Property::ListInt(values.map(|value| whole(value?)).collect::<Option<_>>()?),
                }
            }
        };
        if matches!(row.set_property(name, value), PropertyAccessResult::UnsupportedType) {
            return None;
        }
    }
    Some(row)
}

fn bad_row(number: usize, line: &str, kind: &str) -> Fault {
    let cause = format!("'{line:.80}' does not hold the numbers that the header lists for a {kind}");
    Fault::new(
        format!("line {number}"),
        cause,
        "correct that line, with spaces between its numbers, or export the file again",
    )
}
