//! Weights as a JSON or CSV file, by mesh, vertex and joint name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Checked, Fault};
use crate::text::without_byte_order_mark;

/// The newest format that this program reads, and the one that it writes.
const FORMAT_VERSION: u64 = 1;
const COLUMNS: [&str; 6] = ["version", "mesh", "fingerprint", "vertex", "joint", "weight"];
const EXPORT_AGAIN: &str = "correct it, or export the weights again";

pub struct MeshTable {
    pub name: String,
    /// Of the mesh's positions when the weights were exported.
    pub fingerprint: String,
    /// By vertex number. Vertices that are not listed keep their weights.
    pub rows: BTreeMap<usize, Vec<(String, f32)>>,
}

/// One line for each vertex, so that exports compare well in version control.
pub fn to_json(meshes: &[MeshTable]) -> String {
    let mesh = |mesh: &MeshTable| {
        let row = |(vertex, row): (&usize, &Vec<(String, f32)>)| {
            let weights: Vec<String> =
                row.iter().map(|(joint, weight)| format!("{}: {weight}", json!(joint))).collect();
            format!("        \"{vertex}\": {{{}}}", weights.join(", "))
        };
        let rows: Vec<String> = mesh.rows.iter().map(row).collect();
        format!(
            "    {{\n      \"name\": {},\n      \"fingerprint\": \"{}\",\n      \"vertices\": {{\n{}\n      }}\n    }}",
            json!(mesh.name),
            mesh.fingerprint,
            rows.join(",\n")
        )
    };
    format!(
        "{{\n  \"version\": {FORMAT_VERSION},\n  \"meshes\": [\n{}\n  ]\n}}\n",
        meshes.iter().map(mesh).collect::<Vec<_>>().join(",\n")
    )
}

/// Each line carries the version and the fingerprint, so that sorting or filtering loses neither.
pub fn to_csv(meshes: &[MeshTable]) -> String {
    let mut text = COLUMNS.join(",") + "\n";
    for mesh in meshes {
        let name = as_cell(&mesh.name);
        for (vertex, (joint, weight)) in
            mesh.rows.iter().flat_map(|(vertex, row)| row.iter().map(move |entry| (vertex, entry)))
        {
            text += &format!("{FORMAT_VERSION},{name},{},{vertex},{},{weight}\n", mesh.fingerprint, as_cell(joint));
        }
    }
    text
}

/// A leading apostrophe keeps a spreadsheet from taking a name for a formula, a number or a truth value.
fn as_cell(name: &str) -> String {
    let is_plain = name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && !["true", "false"].contains(&name.to_lowercase().as_str());
    let cell = if is_plain { name.to_owned() } else { format!("'{name}") };
    if cell.contains([',', ';', '"', '\t', '\n', '\r', '|']) || cell.ends_with(' ') {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell
    }
}

/// Reads either format, told by content.
pub fn parse(bytes: &[u8]) -> Checked<Vec<MeshTable>> {
    let bytes = without_byte_order_mark(bytes);
    // Excel's plain "CSV" is in the system's old code page.
    let text = std::str::from_utf8(&bytes)
        .map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(&bytes).0, Cow::Borrowed);
    if text.trim_start().starts_with('{') { parse_json(&text) } else { parse_csv(&text) }
}

fn check_version(place: &str, version: Option<f64>) -> Checked<()> {
    match version {
        Some(version) if version == FORMAT_VERSION as f64 => Ok(()),
        Some(version) => Err(Fault::new(
            place,
            format!("these weights have format version {version}, and this autorig reads {FORMAT_VERSION}"),
            "upgrade autorig",
        )),
        None => Err(Fault::new(place, "the format version is missing", "give a file from `autorig weights export`")),
    }
}

fn parse_json(text: &str) -> Checked<Vec<MeshTable>> {
    #[derive(Deserialize)]
    struct File {
        meshes: Vec<Mesh>,
    }
    #[derive(Deserialize)]
    struct Mesh {
        name: String,
        fingerprint: String,
        vertices: BTreeMap<String, BTreeMap<String, f64>>,
    }
    let document: Value = serde_json::from_str(text)
        .map_err(|error| Fault::new("", format!("the JSON is invalid: {error}"), EXPORT_AGAIN))?;
    check_version("version", document["version"].as_f64())?;
    let file: File = serde_path_to_error::deserialize(document)
        .map_err(|error| Fault::new(error.path(), error.inner(), EXPORT_AGAIN))?;
    let table = |mesh: Mesh| {
        let row = |(vertex, row): (String, BTreeMap<String, f64>)| {
            let place = format!("mesh '{}', vertex {vertex}", mesh.name);
            let row = row
                .into_iter()
                .map(|(joint, weight)| Ok((joint, as_weight(&place, &weight.to_string(), Some(weight))?)))
                .collect::<Checked<_>>()?;
            Ok((
                vertex.trim().parse().map_err(|_| Fault::new(&place, "that is not a vertex number", EXPORT_AGAIN))?,
                row,
            ))
        };
        Ok(MeshTable {
            rows: mesh.vertices.into_iter().map(row).collect::<Checked<_>>()?,
            name: mesh.name,
            fingerprint: mesh.fingerprint,
        })
    };
    file.meshes.into_iter().map(table).collect()
}

fn as_weight(place: &str, text: &str, value: Option<f64>) -> Checked<f32> {
    value
        .filter(|weight| (0.0..=1.001).contains(weight))
        .map(|weight| weight as f32)
        .ok_or_else(|| Fault::new(place, format!("the weight '{text}' is not a number from 0 to 1"), EXPORT_AGAIN))
}

/// A weight is never in the thousands, so a comma in one can only be a decimal comma.
fn decimal(cell: &str) -> Option<f64> {
    let (number, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |percent| (percent, 0.01));
    Some(number.trim().replace(',', ".").parse::<f64>().ok()? * scale)
}

/// A whole number, which may have thousands separators or zeros after a point. `1.000` could be either
/// and is refused.
fn whole(cell: &str) -> Option<usize> {
    if let Some((mantissa, exponent)) = cell.split_once(['e', 'E']) {
        // `1.23E+04` has lost its last digits.
        let is_exact = exponent.parse::<usize>().ok()? <= mantissa.len().saturating_sub(2);
        return decimal(cell)
            .filter(|number| is_exact && *number >= 0.0 && number.fract() == 0.0)
            .map(|number| number as usize);
    }
    let groups: Vec<&str> = cell.split([',', '.', ' ', '\'', '\u{A0}', '\u{202F}']).collect();
    let (last, rest) = groups.split_last()?;
    let is_zeros = !rest.is_empty() && last.bytes().all(|digit| digit == b'0');
    let groups = if is_zeros && last.len() != 3 { rest } else { &groups };
    let is_ambiguous = is_zeros && last.len() == 3 && rest.len() == 1 && cell.contains('.');
    (groups[1..].iter().all(|group| group.len() == 3) && !is_ambiguous).then(|| groups.concat().parse().ok())?
}

fn parse_csv(text: &str) -> Checked<Vec<MeshTable>> {
    let tidy = |cell: &str| cell.trim().trim_matches('"').trim().to_lowercase();
    // The header may stand under a title, and shows which separator the file has.
    let header = text.split_inclusive(['\n', '\r']).find_map(|line| {
        let with = |separator: u8| {
            let cells: Vec<String> = line.split(char::from(separator)).map(tidy).collect();
            let places: Option<Vec<usize>> =
                COLUMNS.iter().map(|column| cells.iter().position(|cell| cell == column)).collect();
            Some((line.as_ptr() as usize - text.as_ptr() as usize, separator, places?, cells.len()))
        };
        b",;\t|".iter().find_map(|&separator| with(separator))
    });
    let (start, separator, places, width) = header.ok_or_else(|| {
        Fault::new(
            "",
            format!("no line has the columns {}", COLUMNS.join(", ")),
            "give a file from `autorig weights export`, with its header",
        )
    })?;
    let lines_above = text[..start].matches('\n').count() as u64;

    let mut meshes: Vec<MeshTable> = Vec::new();
    for record in
        csv::ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(&text.as_bytes()[start..]).records()
    {
        let record = record.map_err(|error| Fault::new("", error, EXPORT_AGAIN))?;
        let place = format!("line {}", lines_above + record.position().map_or(0, csv::Position::line));
        let [version, mesh, fingerprint, vertex, joint, weight] =
            std::array::from_fn(|column| record.get(places[column]).unwrap_or_default().trim());
        if [mesh, vertex, joint, weight].iter().all(|cell| cell.is_empty()) || tidy(vertex) == "vertex" {
            continue;
        }
        if record.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(Fault::new(
                place,
                "it has more cells than the header, as when a decimal comma splits a number",
                "put such numbers in quotes, or save with semicolons",
            ));
        }
        check_version(&place, decimal(version))?;
        if joint.is_empty() {
            return Err(Fault::new(place, "the joint's cell is empty", "fill it in, or delete the line"));
        }
        let [mesh, joint] = [mesh, joint].map(|name| name.strip_prefix('\'').unwrap_or(name).trim());
        let number = whole(vertex).ok_or_else(|| {
            Fault::new(&place, format!("'{vertex}' is not clearly a vertex number"), "write it in plain digits")
        })?;
        let at = meshes
            .iter()
            .rposition(|known| known.name == mesh && known.fingerprint.eq_ignore_ascii_case(fingerprint))
            .unwrap_or_else(|| {
                meshes.push(MeshTable {
                    name: mesh.to_owned(),
                    fingerprint: fingerprint.to_owned(),
                    rows: BTreeMap::new(),
                });
                meshes.len() - 1
            });
        let row = meshes[at].rows.entry(number).or_default();
        if row.iter().any(|entry| entry.0 == joint) {
            return Err(Fault::new(
                place,
                format!("vertex {number} has '{joint}' twice"),
                "delete one of the two lines",
            ));
        }
        row.push((joint.to_owned(), as_weight(&place, weight, decimal(weight))?));
    }
    Ok(meshes)
}
