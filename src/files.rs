//! Writing files so that a full disk or a kill leaves the old one whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::Error;

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes the pieces to a temporary file beside `path`, and renames it. With `durable`, the bytes
/// reach the disk first, so that not even a power cut loses the file that they replace.
pub(crate) fn write_atomically(path: &Path, pieces: &[impl AsRef<[u8]>], durable: bool) -> Result<(), Error> {
    replace(path, pieces, durable).map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

fn replace(path: &Path, pieces: &[impl AsRef<[u8]>], durable: bool) -> io::Result<()> {
    let write_to = |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        pieces.iter().try_for_each(|piece| writer.write_all(piece.as_ref()))?;
        writer.flush()
    };
    let existing = fs::metadata(path).ok();
    match &existing {
        // A rename would put a file in place of a pipe or of /dev/null.
        Some(old) if !old.is_file() => return write_to(&fs::OpenOptions::new().write(true).open(path)?),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        _ => {}
    }
    // Write through a link, as a plain write would.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(&target))?;
    let temporary = tempfile::Builder::new()
        .prefix(".autorig-")
        .suffix(".tmp")
        .make_in(folder_of(&target), |path| fs::File::create_new(path))?;
    write_to(temporary.as_file())?;
    if let Some(old) = existing {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    if durable {
        temporary.as_file().sync_all()?;
    }
    temporary.persist(target)?;
    Ok(())
}
