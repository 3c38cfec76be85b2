//! Reads a table of weights in either format.

use super::csv::parse_csv;
use super::json::parse_json;
use crate::model::MeshTable;
use crate::support::error::Checked;
use crate::support::text;

/// The format is told by content.
pub fn parse_table(bytes: &[u8]) -> Checked<Vec<MeshTable>> {
    let text = text::decode(bytes);
    if text.trim_start().starts_with('{') { parse_json(&text) } else { parse_csv(&text) }
}
