//! Weights as CSV, and as spreadsheets save it again.

use std::collections::BTreeMap;

use super::table::{EXPORT_AGAIN, FORMAT_VERSION, as_weight, check_version};
use crate::model::MeshTable;
use crate::support::error::{Checked, Fault};

const COLUMNS: [&str; 6] = ["version", "mesh", "fingerprint", "vertex", "joint", "weight"];
const POSITION_COLUMNS: [&str; 3] = ["x", "y", "z"];

/// Each line carries the version and the fingerprint, so that sorting or filtering loses neither.
pub fn to_csv(meshes: &[MeshTable]) -> String {
    // A spreadsheet that expects another separator must not find a formula in the rest of a name.
    let joints = || meshes.iter().flat_map(|mesh| mesh.rows.values().flatten()).map(|entry| &entry.0);
    let names = || meshes.iter().map(|mesh| &mesh.name).chain(joints());
    let needs_quotes = names().any(|name| name.contains([';', '\t', '|']) || name.ends_with(' '));
    let style = if needs_quotes { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
    let write = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        // Excel reads a file as UTF-8 only if it has the mark. Plain ASCII needs none.
        let mark = if names().all(|name| name.is_ascii()) { "" } else { "\u{FEFF}" };
        let axes = POSITION_COLUMNS.into_iter().filter(|_| meshes.iter().any(|mesh| !mesh.positions.is_empty()));
        let header = format!("{mark}{}\n", COLUMNS.into_iter().chain(axes).collect::<Vec<_>>().join(","));
        let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(header.into_bytes());
        for mesh in meshes {
            let name = as_text(&mesh.name);
            for (vertex, (joint, weight)) in
                mesh.rows.iter().flat_map(|(vertex, row)| row.iter().map(move |entry| (vertex, entry)))
            {
                let (version, number) = (FORMAT_VERSION.to_string(), vertex.to_string());
                let cells =
                    [version, name.clone(), mesh.fingerprint.clone(), number, as_text(joint), weight.to_string()];
                let position = mesh.positions.get(vertex).into_iter().flatten().map(f32::to_string);
                writer.write_record(cells.into_iter().chain(position))?;
            }
        }
        Ok(writer.into_inner()?)
    };
    String::from_utf8_lossy(&write().expect("memory takes every write, and the records are of one length")).into_owned()
}

/// A leading apostrophe keeps a spreadsheet from taking a name for a formula, a number or a truth value.
fn as_text(name: &str) -> String {
    let is_plain = name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && !["true", "false"].contains(&name.to_lowercase().as_str());
    if is_plain { name.to_owned() } else { format!("'{name}") }
}

/// A weight is never in the thousands, so a comma in one can only be a decimal comma. Some locales write a true
/// minus sign.
fn decimal(cell: &str) -> Option<f64> {
    let (number, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |percent| (percent, 0.01));
    Some(number.trim().replace(',', ".").replace('\u{2212}', "-").parse::<f64>().ok()? * scale)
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

/// Counts lines as editors do, whichever ending they have.
struct LineCounter<'a> {
    text: &'a str,
    at: usize,
    line: usize,
}

impl LineCounter<'_> {
    /// The line of the first text from `offset` on. Offsets must not fall.
    fn line_at(&mut self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        while let Some(&byte) = bytes.get(self.at).filter(|byte| self.at < offset || b"\r\n".contains(byte)) {
            self.at += 1;
            self.line += usize::from(byte == b'\n' || byte == b'\r' && bytes.get(self.at) != Some(&b'\n'));
        }
        self.line
    }
}

pub fn parse_csv(text: &str) -> Checked<Vec<MeshTable>> {
    let tidy = |cell: &str| cell.trim().trim_matches('"').trim().to_lowercase();
    // The header may stand under a title, and shows which separator the file has.
    let header = text.split_inclusive(['\n', '\r']).find_map(|line| {
        let with = |separator: u8| {
            let cells: Vec<String> = line.split(char::from(separator)).map(tidy).collect();
            let places: Option<Vec<usize>> =
                COLUMNS.iter().map(|column| cells.iter().position(|cell| cell == column)).collect();
            Some((line.as_ptr() as usize - text.as_ptr() as usize, separator, places?, cells))
        };
        b",;\t|".iter().find_map(|&separator| with(separator))
    });
    let (start, separator, places, titles) = header.ok_or_else(|| {
        Fault::new(
            "",
            format!("no line has the columns {}", COLUMNS.join(", ")),
            "give a file from `autorig weights export`, with its header",
        )
    })?;
    let axes = POSITION_COLUMNS.map(|axis| titles.iter().position(|title| title == axis));
    let mut lines = LineCounter { text, at: 0, line: 1 };

    let mut meshes: Vec<MeshTable> = Vec::new();
    for record in
        csv::ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(&text.as_bytes()[start..]).records()
    {
        let record = record.map_err(|error| Fault::new("", error, EXPORT_AGAIN))?;
        let place =
            format!("line {}", lines.line_at(start + record.position().map_or(0, |position| position.byte() as usize)));
        let cells: [&str; 6] = std::array::from_fn(|column| record.get(places[column]).unwrap_or_default());
        let [version, mesh, fingerprint, vertex, joint, weight] = cells.map(str::trim);
        if [mesh, vertex, joint, weight].iter().all(|cell| cell.is_empty()) || tidy(vertex) == "vertex" {
            continue;
        }
        if record.iter().skip(titles.len()).any(|cell| !cell.trim().is_empty()) {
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
        // Two names may differ by nothing but a space at one end.
        let [mesh, joint] = [cells[1], cells[4]].map(|name| name.trim_start().strip_prefix('\'').unwrap_or(name));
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
                    positions: BTreeMap::new(),
                });
                meshes.len() - 1
            });
        if let [Some(x), Some(y), Some(z)] =
            axes.map(|axis| decimal(record.get(axis?)?.trim()).filter(|x| x.is_finite()))
        {
            meshes[at].positions.insert(number, [x, y, z].map(|x| x as f32));
        }
        let (row, weight) = (meshes[at].rows.entry(number).or_default(), as_weight(&place, weight, decimal(weight))?);
        match row.iter_mut().find(|entry| entry.0 == joint) {
            // As when one joint's name was replaced by another's.
            Some(entry) => entry.1 += weight,
            None => row.push((joint.to_owned(), weight)),
        }
    }
    Ok(meshes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_may_have_a_true_minus_sign() {
        assert_eq!(["-0.25", "\u{2212}0,25", "\u{2212}2,5E\u{2212}01"].map(decimal), [Some(-0.25); 3]);
    }
}
