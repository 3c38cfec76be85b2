//! What a path on the command line stands for.

use std::path::{Path, PathBuf};

/// `-` is a standard stream.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// In lower case; empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_bvh(path: &Path) -> bool {
    extension(path) == "bvh"
}

/// The path with its links resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = absolute
        .ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.join(absolute.strip_prefix(start).ok()?)));
    resolved.map_or(absolute, |path| path.components().collect())
}
