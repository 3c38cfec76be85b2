//! Paths as the author's machine wrote them.

use crate::formats::side_files::file_name;

/// Some exporters name a material or a mesh after a file, with the author's folders. Those must not be passed on,
/// while a name such as `Skin/Head` stays whole.
pub fn without_folders(name: &str) -> &str {
    const EXTENSIONS: [&str; 11] =
        [".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".dds", ".obj", ".ply", ".stl"];
    let is_absolute = name.starts_with(['/', '\\', '~']) || name.contains(":\\") || name.contains(":/");
    let names_file = EXTENSIONS.iter().any(|extension| name.to_lowercase().ends_with(extension));
    if is_absolute || names_file { file_name(name.trim_end_matches(['/', '\\'])) } else { name }
}
