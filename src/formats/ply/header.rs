//! A PLY file's header, put into the strict form that the library reads.

use ply_rs_bw::parser::{ParseError, Parser};
use ply_rs_bw::ply::Header;

use super::elements::{Unread, has_property};
use crate::formats::import::EXPORT_AGAIN;
use crate::support::error::{Checked, Fault};
use crate::support::{limits, text};

/// How far into a file its header may reach, in bytes.
const MOST_BYTES: usize = 1 << 20;

/// The header, and the number of its last line.
pub fn parse(bytes: &[u8]) -> Checked<(Header, usize)> {
    let head = text::decode(&bytes[..bytes.len().min(MOST_BYTES)]);
    let (mut strict, mut has_elements) = (String::new(), false);
    for (number, line) in text::lines(&head) {
        let line = line.trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let keyword = keyword.to_ascii_lowercase();
        has_elements |= keyword == "element";
        match keyword.as_str() {
            "end_header" => {
                strict.push_str(&keyword);
                let header = Parser::<Unread>::new().read_ply_header(&mut strict.as_bytes());
                let header = header.map_err(|error| library_fault("header", &error))?;
                return check(&header, bytes.len()).map(|()| (header, number));
            }
            "comment" => strict.extend(["comment ", rest, "\n"]),
            // CloudCompare's names hold brackets, as in `scalar_Roughness_(0.5)`.
            "ply" | "format" | "element" | "property" => {
                strict.extend(line.chars().map(|letter| match letter {
                    _ if letter.is_whitespace() => ' ',
                    _ if letter.is_ascii_alphanumeric() || keyword == "format" => letter.to_ascii_lowercase(),
                    _ => '_',
                }));
                strict.push('\n');
            }
            // Blender 2.4 wrote its credit without `comment`. Among the elements, such a line may be a mistyped
            // property, without which every value would shift.
            _ if !has_elements || keyword == "obj_info" || keyword.starts_with('#') => {}
            _ => strict.extend([line, "\n"]),
        }
    }
    Err(Fault::new("", "the file is truncated, or is not PLY: it has no `end_header`", EXPORT_AGAIN))
}

fn check(header: &Header, file_bytes: usize) -> Checked<()> {
    for (kind, element) in &header.elements {
        // Each value takes a byte at least.
        if element.count.saturating_mul(element.properties.len().max(1)) > file_bytes {
            let cause = format!("the file is truncated: it claims {} of '{kind}' in {file_bytes} bytes", element.count);
            return Err(Fault::new("", cause, EXPORT_AGAIN));
        }
        let limit = if kind == "vertex" { limits::VERTICES } else { limits::TRIANGLES };
        limits::check("header", &format!("'{kind}' elements"), element.count as u64, limit)?;
    }
    match ["x", "y", "z"].into_iter().find(|&axis| !has_property(header, "vertex", &[axis])) {
        Some(axis) => Err(Fault::new("header", format!("the vertices have no property '{axis}'"), EXPORT_AGAIN)),
        None => Ok(()),
    }
}

/// The library's message, without the state of its grammar.
pub fn library_fault(place: &str, error: &ParseError) -> Fault {
    let message = error.to_string();
    let words: Vec<&str> = message.split("\tError:").next().unwrap_or_default().split_whitespace().collect();
    Fault::new(place, format!("{:.200}", words.join(" ")), EXPORT_AGAIN)
}
