//! The outer layer of a file: GLB chunks or plain JSON, told apart by content.

use std::borrow::Cow;

use bytes::Bytes;
use serde_json::Value;

use super::json::EXPORT_AGAIN;
use crate::formats::signature;
use crate::support::error::{Checked, Fault};
use crate::support::limits;
use crate::support::text;

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: [u8; 4] = *b"JSON";
const BIN_CHUNK: [u8; 4] = *b"BIN\0";
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const EXPORT_AS_GLTF: &str = "export the model as glTF 2.0 (.glb or .gltf)";

/// A GLB chunk that is neither JSON nor BIN. Extensions may define them, so they are kept.
#[derive(Clone)]
pub struct Chunk {
    kind: [u8; 4],
    data: Bytes,
}

pub struct Container {
    pub json: Value,
    pub bin: Option<Bytes>,
    pub other_chunks: Vec<Chunk>,
}

pub fn parse(bytes: Bytes) -> Checked<Container> {
    let container = if bytes.starts_with(MAGIC) {
        parse_glb(&bytes)?
    } else {
        if !signature::head(&bytes).starts_with('{') {
            return Err(name_foreign_format(&bytes));
        }
        Container { json: parse_json(&bytes)?, bin: None, other_chunks: Vec::new() }
    };
    check_version(&container.json)?;
    Ok(container)
}

pub fn truncated(place: &str, expected: usize, found: usize) -> Fault {
    Fault::at(
        place,
        format!("the file is truncated: it should hold {expected} bytes and holds {found}"),
        "download or copy it again",
    )
}

fn parse_glb(bytes: &Bytes) -> Checked<Container> {
    let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    if bytes.len() < HEADER_BYTES {
        return Err(truncated("", HEADER_BYTES, bytes.len()));
    }
    if word(4) != 2 {
        return Err(Fault::new(
            "",
            format!("this is GLB version {}, and only glTF 2.0 is read", word(4)),
            EXPORT_AS_GLTF,
        ));
    }
    let length = word(8) as usize;
    if length > bytes.len() {
        return Err(truncated("", length, bytes.len()));
    }
    let mut chunks = Vec::new();
    let mut at = HEADER_BYTES;
    while at + CHUNK_HEADER_BYTES <= length {
        let start = at + CHUNK_HEADER_BYTES;
        let end = start.saturating_add(word(at) as usize);
        if end > length {
            return Err(truncated("", end, length).with_place(format!("GLB chunk {}", chunks.len())));
        }
        if end > start {
            chunks.push(Chunk { kind: word(at + 4).to_le_bytes(), data: bytes.slice(start..end) });
        }
        at = end;
    }
    if chunks.first().is_none_or(|chunk| chunk.kind != JSON_CHUNK) {
        return Err(Fault::new("GLB chunk 0", "the first chunk is not JSON", EXPORT_AGAIN));
    }
    let text = chunks.remove(0).data;
    // Some exporters pad with zeros where the specification asks for spaces.
    let padding = text.iter().rev().take_while(|&&byte| byte == 0 || byte == b' ').count();
    let json = parse_json(&text[..text.len() - padding])?;
    let bin = chunks.iter().position(|chunk| chunk.kind == BIN_CHUNK).map(|i| chunks.remove(i).data);
    Ok(Container { json, bin, other_chunks: chunks })
}

/// glTF is UTF-8 without a byte-order mark, but editors add one, or save UTF-16.
fn parse_json(bytes: &[u8]) -> Checked<Value> {
    limits::check("", "bytes of JSON", bytes.len() as u64, limits::JSON_BYTES)?;
    let decoded = text::decode(bytes);
    // Text that needed no decoding is valid, even if a converter has left a replacement mark in a name.
    if let Cow::Owned(decoded) = &decoded {
        text::require_utf8(decoded)?;
    }
    let text = decoded.as_bytes();
    limits::check("", "JSON values", count_values(text), limits::JSON_VALUES)?;
    serde_json::from_slice(text).map_err(|error| {
        if error.is_eof() {
            Fault::new("", format!("the JSON is truncated: {error}"), "download or copy it again")
        } else if let Err(broken) = std::str::from_utf8(text) {
            Fault::new("", format!("the JSON is not UTF-8 at byte {}", broken.valid_up_to()), "save the file as UTF-8")
        } else {
            Fault::new("", format!("the JSON is invalid: {error}"), "correct it there, or export the file again")
        }
    })
}

/// The items of all arrays and objects, counted before any memory is taken for them.
fn count_values(text: &[u8]) -> u64 {
    // Each takes two bytes at least.
    if text.len() / 2 < limits::JSON_VALUES {
        return 0;
    }
    let (mut count, mut in_string, mut is_escaped) = (0, false, false);
    for &byte in text {
        count += u64::from(!in_string && matches!(byte, b',' | b'[' | b'{'));
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    count
}

fn check_version(json: &Value) -> Checked<()> {
    let version = match &json["asset"]["version"] {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ if json["nodes"].is_object() || json["meshes"].is_object() => "1.0".to_owned(),
        _ => return Err(Fault::at("asset.version", "it is missing, so this JSON is not glTF", EXPORT_AS_GLTF)),
    };
    if let Some(least) = json["asset"]["minVersion"].as_str().filter(|least| is_newer_than_2_0(least)) {
        let cause = format!("the file needs a reader of glTF {least}, and only glTF 2.0 is read");
        return Err(Fault::at("asset.minVersion", cause, EXPORT_AS_GLTF));
    }
    if version.split('.').next() == Some("2") {
        return Ok(());
    }
    Err(Fault::at("asset.version", format!("this is glTF {version}, and only glTF 2.0 is read"), EXPORT_AS_GLTF))
}

fn is_newer_than_2_0(version: &str) -> bool {
    let parsed = version
        .split_once('.')
        .and_then(|(major, minor)| Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?)));
    parsed.is_some_and(|version| version > (2, 0))
}

fn name_foreign_format(bytes: &[u8]) -> Fault {
    if !bytes.is_empty() && MAGIC.starts_with(bytes) {
        return truncated("", HEADER_BYTES, bytes.len());
    }
    signature::other_than("glTF", bytes)
        .unwrap_or_else(|| Fault::new("", "this is a file of unknown format, not glTF", EXPORT_AS_GLTF))
}

/// A GLB as pieces to write in order, so that large buffers are never copied in memory.
pub fn glb_pieces(json: &Value, bin: Vec<Bytes>, other_chunks: &[Chunk]) -> Checked<Vec<Bytes>> {
    let mut chunks = vec![(JSON_CHUNK, vec![Bytes::from(json.to_string())], b' ')];
    if !bin.is_empty() {
        chunks.push((BIN_CHUNK, bin, 0));
    }
    chunks.extend(other_chunks.iter().map(|chunk| (chunk.kind, vec![chunk.data.clone()], 0)));

    let mut pieces = vec![Bytes::new()];
    let mut total = HEADER_BYTES;
    for (kind, data, filler) in chunks {
        let length: usize = data.iter().map(Bytes::len).sum();
        let padded = length.next_multiple_of(4);
        pieces.push([(padded as u32).to_le_bytes(), kind].concat().into());
        pieces.extend(data);
        pieces.push(vec![filler; padded - length].into());
        total += CHUNK_HEADER_BYTES + padded;
    }
    let total = u32::try_from(total)
        .map_err(|_| Fault::new("", format!("{total} bytes do not fit in a GLB"), "write a .gltf instead"))?;
    pieces[0] = [MAGIC, &2u32.to_le_bytes(), &total.to_le_bytes()].concat().into();
    Ok(pieces)
}
