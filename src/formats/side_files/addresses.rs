//! What kind of place a URI names.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

pub fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub fn is_remote(uri: &str) -> bool {
    !is_file_url(uri) && !is_data(uri) && (uri.contains("://") || uri.starts_with("//") || uri.starts_with("\\\\"))
}

fn is_file_url(uri: &str) -> bool {
    uri.starts_with("file:///")
}

pub fn decode_path(uri: &str) -> PathBuf {
    let uri = if is_file_url(uri) { &uri["file://".len()..] } else { uri };
    percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/").into()
}

/// The URI that [`decode_path`] turns into this path.
pub fn as_uri(path: &str) -> String {
    path.replace('%', "%25")
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
