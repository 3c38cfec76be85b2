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

/// Writes a file whole or not at all. With `durable`, the bytes reach the disk first, so that not even a power cut
/// loses the file that they replace.
pub fn write_atomically(path: &Path, pieces: &[impl AsRef<[u8]>], durable: bool) -> Result<(), Error> {
    Staged::new(path, pieces, durable)?.commit()
}

/// A file that is written in full under a temporary name. Dropping it leaves its place as it was.
pub struct Staged<'a> {
    pub path: &'a Path,
    finish: Finish<'a>,
}

type Finish<'a> = Box<dyn FnOnce() -> io::Result<()> + 'a>;

impl<'a> Staged<'a> {
    pub fn new(path: &'a Path, pieces: &'a [impl AsRef<[u8]>], durable: bool) -> Result<Self, Error> {
        let finish = stage(path, pieces, durable).map_err(|cause| Error::Write { path: path.to_owned(), cause })?;
        Ok(Self { path, finish })
    }

    pub fn commit(self) -> Result<(), Error> {
        (self.finish)().map_err(|cause| Error::Write { path: self.path.to_owned(), cause })
    }
}

fn stage<'a>(path: &'a Path, pieces: &'a [impl AsRef<[u8]>], durable: bool) -> io::Result<Finish<'a>> {
    let write_to = move |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        pieces.iter().try_for_each(|piece| writer.write_all(piece.as_ref()))?;
        writer.flush()
    };
    let existing = fs::metadata(path).ok();
    match &existing {
        // A rename would put a file in place of a pipe or of /dev/null.
        Some(old) if !old.is_file() => {
            return Ok(Box::new(move || write_to(&fs::OpenOptions::new().write(true).open(path)?)));
        }
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        _ => {}
    }
    // Write through a link, as a plain write would.
    let target = link_target(path)?;
    fs::create_dir_all(folder_of(&target))?;
    let whole = write_temporary(folder_of(&target), |file| {
        write_to(file)?;
        existing.iter().try_for_each(|old| file.set_permissions(old.permissions()))?;
        if durable { file.sync_all() } else { Ok(()) }
    })?;
    Ok(Box::new(move || Ok(whole.persist(target)?)))
}

fn write_temporary(folder: &Path, fill: impl Fn(&fs::File) -> io::Result<()>) -> io::Result<tempfile::TempPath> {
    let mut names = tempfile::Builder::new();
    names.prefix(".autorig-").suffix(".tmp");
    #[cfg(target_os = "linux")]
    if let Some(whole) = write_unnamed(folder, &names, &fill)? {
        return Ok(whole);
    }
    let temporary = names.make_in(folder, |path| fs::File::create_new(path))?;
    fill(temporary.as_file())?;
    Ok(temporary.into_temp_path())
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
