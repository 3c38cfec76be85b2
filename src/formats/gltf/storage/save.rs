//! Writes a document as one GLB, or as a .gltf with its side files beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;

use super::claims::withdraw_stale_extensions;
use super::document::Document;
use super::{container, json, uri};
use crate::formats::side_files::{decode_path, is_data};
use crate::support::error::{Checked, Error, Fault};
use crate::support::files::{folder_of, write_atomically};

/// A self-contained GLB, in pieces.
pub fn glb_pieces(mut document: Document) -> Checked<Vec<Bytes>> {
    embed_images(&mut document)?;
    let other_chunks = std::mem::take(&mut document.other_chunks);
    let (mut json, bin) = document.into_joined();
    withdraw_stale_extensions(&mut json);
    container::glb_pieces(&json, bin, &other_chunks)
}

fn embed_images(document: &mut Document) -> Checked<()> {
    for i in 0..json::list(&document.json, "images").len() {
        let Some(address) = document.json["images"][i]["uri"].as_str() else { continue };
        let data = match document.image_files.get(&i) {
            Some(file) => file.data.clone(),
            None if is_data(address) => match uri::decode_data("", address) {
                Ok(data) => data,
                Err(_) => continue,
            },
            None => continue,
        };
        if data.is_empty() {
            return Err(Fault::at(format!("images[{i}]"), "the image is empty", "download or export it again"));
        }
        let media_type = media_type(&data);
        let view = document.put_view(None, data, None, None);
        let image = &mut document.json["images"][i];
        json::remove(image, "uri");
        image["bufferView"] = view.into();
        if image["mimeType"].is_null() {
            image["mimeType"] = media_type.into();
        }
    }
    Ok(())
}

/// Side files go first and never replace other content, so the old .gltf stays whole until the
/// one rename that replaces it. Its buffer stays too, since a copy of it anywhere may need that.
pub fn save_gltf(source: Document, path: &Path, durable: bool) -> Result<(), Error> {
    if !source.other_chunks.is_empty() {
        let cause = "the model has extra GLB chunks, which a .gltf cannot hold";
        return Err(Fault::new("", cause, "write a .glb instead").in_file(path.display()));
    }
    let (folder, image_files, is_embedded) = (folder_of(path), source.image_files.clone(), source.embedded);
    let (mut document, bin) = source.into_joined();
    withdraw_stale_extensions(&mut document);
    for (&i, file) in &image_files {
        let name = place_side_file(folder, &file.relative, std::slice::from_ref(&file.data), durable)?;
        if document["images"][i]["uri"].as_str().map(decode_path).as_ref() != Some(&name) {
            document["images"][i]["uri"] = uri::encode_path(&name).into();
        }
    }
    let wanted = Path::new(path.file_name().unwrap_or_default()).with_extension("bin");
    if is_embedded && !bin.is_empty() {
        document["buffers"][0]["uri"] = uri::encode_data(&bin.concat()).into();
    } else if !bin.is_empty() {
        let name = place_side_file(folder, &wanted, &bin, durable)?;
        document["buffers"][0]["uri"] = uri::encode_path(&name).into();
    }
    write_atomically(path, &[format!("{document:#}\n")], durable)
}

/// Puts `pieces` in `folder` under the name `wanted` or, if another file has it, under that name with
/// a hash of the content. Returns the name.
fn place_side_file(folder: &Path, wanted: &Path, pieces: &[Bytes], durable: bool) -> Result<PathBuf, Error> {
    // Two assets that are saved at once must not both find the name free.
    static NAMING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = NAMING.lock().unwrap_or_else(PoisonError::into_inner);
    let holds_pieces = |name: &Path| {
        let length: usize = pieces.iter().map(Bytes::len).sum();
        let path = folder.join(name);
        fs::metadata(&path).is_ok_and(|found| found.is_file() && found.len() == length as u64)
            && fs::read(path).is_ok_and(|old| old == pieces.concat())
    };
    if holds_pieces(wanted) {
        return Ok(wanted.to_owned());
    }
    let name =
        if fs::symlink_metadata(folder.join(wanted)).is_ok() { hashed_name(wanted, pieces) } else { wanted.to_owned() };
    if !holds_pieces(&name) {
        write_atomically(&folder.join(&name), pieces, durable)?;
    }
    Ok(name)
}

fn hashed_name(wanted: &Path, pieces: &[Bytes]) -> PathBuf {
    let mut hasher = blake3::Hasher::new();
    for piece in pieces {
        hasher.update(piece);
    }
    let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
    let extension = wanted.extension().unwrap_or_default().to_string_lossy();
    wanted.with_file_name(format!("{stem}-{}.{extension}", &hasher.finalize().to_hex()[..12]))
}

fn media_type(data: &[u8]) -> &'static str {
    let at = |offset: usize, signature: &[u8]| data.get(offset..).is_some_and(|rest| rest.starts_with(signature));
    match () {
        () if at(0, b"\x89PNG") => "image/png",
        () if at(0, b"\xFF\xD8") => "image/jpeg",
        () if at(8, b"WEBP") => "image/webp",
        () if at(1, b"KTX 20") => "image/ktx2",
        () if at(4, b"ftypavi") => "image/avif",
        () if at(0, b"DDS ") => "image/vnd-ms.dds",
        () => "application/octet-stream",
    }
}
