//! Writing files so that a full disk or a kill leaves the old one whole.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use super::error::{Error, Fault};

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Reads a file of a `kind`, such as `a BVH file`, that may have `most` bytes, a whole number of MB.
pub fn read_at_most(path: &Path, most: usize, kind: &str) -> Result<Vec<u8>, Error> {
    let read = || {
        let (file, mut bytes) = (fs::File::open(path)?, Vec::new());
        let fits = file.metadata()?.len() <= most as u64 && file.take(most as u64 + 1).read_to_end(&mut bytes)? <= most;
        Ok(fits.then_some(bytes))
    };
    read()
        .map_err(|cause| Error::Read { path: path.to_owned(), cause })?
        .ok_or_else(|| too_large(most, kind).in_file(path.display()))
}

pub fn too_large(most: usize, kind: &str) -> Fault {
    Fault::new(
        "",
        format!("it is over the limit of {} MB for {kind}", most >> 20),
        "check that it is the right file, or split it",
    )
}

/// Writes a picture, an export or any other file the way that assets are saved: whole or not at all.
#[cfg(feature = "cli")]
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    write_atomically(path.as_ref(), &[bytes], false)
}

/// Writes the pieces to a temporary file beside `path`, and renames it. With `durable`, the bytes
/// reach the disk first, so that not even a power cut loses the file that they replace.
pub fn write_atomically(path: &Path, pieces: &[impl AsRef<[u8]>], durable: bool) -> Result<(), Error> {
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
    let target = link_target(path)?;
    fs::create_dir_all(folder_of(&target))?;
    let fill = |file: &fs::File| {
        write_to(file)?;
        existing.iter().try_for_each(|old| file.set_permissions(old.permissions()))?;
        if durable { file.sync_all() } else { Ok(()) }
    };
    let mut names = tempfile::Builder::new();
    names.prefix(".autorig-").suffix(".tmp");
    #[cfg(target_os = "linux")]
    if let Some(whole) = write_unnamed(folder_of(&target), &names, fill)? {
        return Ok(whole.persist(target)?);
    }
    let temporary = names.make_in(folder_of(&target), |path| fs::File::create_new(path))?;
    fill(temporary.as_file())?;
    temporary.persist(target)?;
    Ok(())
}

/// Where the path's links lead, even if nothing is there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    /// As Linux has it.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).find(|step| !step.is_symlink());
    end.ok_or_else(|| io::Error::other("its links form a loop"))
}

/// Fills a file that has no name until it is whole, so that even a kill leaves no half of one behind.
/// `None` where the file system cannot do that.
#[cfg(target_os = "linux")]
fn write_unnamed(
    folder: &Path,
    names: &tempfile::Builder,
    fill: impl Fn(&fs::File) -> io::Result<()>,
) -> io::Result<Option<tempfile::TempPath>> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    let Ok(file) = rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666))
        .map(fs::File::from)
    else {
        return Ok(None);
    };
    fill(&file)?;
    let link = |path: &Path| {
        Ok(rustix::fs::linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    };
    Ok(names.make_in(folder, link).ok().map(tempfile::NamedTempFile::into_temp_path))
}
