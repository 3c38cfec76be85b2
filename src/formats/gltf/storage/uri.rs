//! Data URIs, and paths written as URIs.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::json::damaged;
use crate::support::error::Checked;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

pub fn decode_data(place: &str, uri: &str) -> Checked<Bytes> {
    let (header, payload) = uri.split_once(',').ok_or_else(|| damaged(place, "the data URI has no comma"))?;
    if !header.ends_with(";base64") {
        return Ok(percent_decode_str(payload).collect());
    }
    let decode =
        |text: &[u8]| STANDARD_NO_PAD.decode(&text[..text.iter().rposition(|&c| c != b'=').map_or(0, |last| last + 1)]);
    decode(payload.as_bytes())
        .or_else(|_| decode(&percent_decode_str(payload).filter(|c| !c.is_ascii_whitespace()).collect::<Vec<_>>()))
        .map(Bytes::from)
        .map_err(|error| damaged(place, format!("the data URI is not valid base64: {error}")))
}

pub fn encode_data(data: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", STANDARD.encode(data))
}

pub fn encode_path(relative: &Path) -> String {
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    utf8_percent_encode(&parts.join("/"), ESCAPED).to_string()
}
