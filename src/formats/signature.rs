//! Tells from its first bytes what a file is that is not what its name says.

use crate::support::error::Fault;
use crate::support::text;

/// How much of a file is looked at, in bytes.
const LOOKAHEAD: usize = 4096;
const EXPORT: &str = "export the model as glTF 2.0, FBX, OBJ, STL or PLY";

/// The start of a file in lower case, without the zeros that may pad a short text.
pub fn head(bytes: &[u8]) -> String {
    let head = text::decode(&bytes[..bytes.len().min(LOOKAHEAD)]);
    head.trim_start().trim_end_matches(|letter| letter <= ' ').to_lowercase()
}

/// A binary STL's title may begin with anything, but zeros follow it.
pub fn is_gltf(bytes: &[u8]) -> bool {
    let head = head(bytes);
    bytes.starts_with(b"glTF\x02\0\0\0") || (head.starts_with('{') && !head.contains('\0'))
}

/// The fault of a file that is plainly not in the `expected` format, such as `FBX`.
pub fn other_than(expected: &str, bytes: &[u8]) -> Option<Fault> {
    if bytes.trim_ascii().is_empty() {
        return Some(Fault::new("", "the file is empty", "download or export it again"));
    }
    let head = head(bytes);
    let is_text = !head.contains('\0');
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| head.starts_with(prefix));
    let obj_line = |line: &str| ["v ", "mtllib ", "usemtl "].iter().any(|word| line.starts_with(word));
    let readable = |article: &str, format: &str| {
        let fix = format!("give it by a name that ends in .{}", format.to_lowercase());
        (format != expected).then(|| Fault::new("", format!("this is {article} {format} file, not {expected}"), fix))
    };
    let (what, fix) = match () {
        () if starts(&["kaydara fbx", "; fbx"]) => return readable("an", "FBX"),
        () if starts(&["ply"]) => return readable("a", "PLY"),
        () if starts(&["solid"]) => return readable("an", "STL"),
        () if starts(&["version https://git-lfs"]) => {
            ("a Git LFS pointer", "run `git lfs pull`; in CI, check out with LFS enabled")
        }
        () if bytes.starts_with(b"BLENDER") => ("a Blender file", EXPORT),
        () if starts(&["#usda", "pxr-usdc"]) => ("a USD file", EXPORT),
        () if head.contains("<collada") => ("a COLLADA file", EXPORT),
        () if starts(&["<!doctype html", "<html"]) => {
            ("a web page", "download the raw file, not the page that shows it")
        }
        () if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x1f\x8b") => {
            ("a compressed archive", "unpack it first")
        }
        () if is_text && head.lines().any(obj_line) => return readable("an", "OBJ"),
        () => return None,
    };
    Some(Fault::new("", format!("this is {what}, not {expected}"), fix))
}

/// The fault of a side file that is only a pointer to its content.
pub fn lfs_pointer(place: &str, bytes: &[u8]) -> Option<Fault> {
    bytes.starts_with(b"version https://git-lfs").then(|| {
        Fault::at(
            place,
            "this is a Git LFS pointer, not the file that it stands for",
            "run `git lfs pull`; in CI, check out with LFS enabled",
        )
    })
}
