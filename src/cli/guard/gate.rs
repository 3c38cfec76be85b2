//! Knows every file that the run reads, and is asked before any file is written.

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};

use crate::cli::host;
use crate::cli::output::Failure;
use crate::cli::paths::{extension, is_bvh, is_stream, real};
use crate::support::files::Staged;
use crate::{Asset, ModelFormat};

/// The same for all names of one file: links of both kinds, and other spellings.
#[cfg(unix)]
type FileId = (u64, u64);
#[cfg(not(unix))]
type FileId = PathBuf;

/// Only a regular file has one, since nothing is lost by writing to a pipe or a device.
fn file_id(path: &Path) -> Option<FileId> {
    let found = path.metadata().ok().filter(std::fs::Metadata::is_file);
    #[cfg(unix)]
    return found
        .map(|found| (std::os::unix::fs::MetadataExt::dev(&found), std::os::unix::fs::MetadataExt::ino(&found)));
    #[cfg(not(unix))]
    return found.and_then(|_| path.canonicalize().ok());
}

/// A shell may have redirected stdin from a file.
fn input_id(path: &Path) -> Option<FileId> {
    file_id(if is_stream(path) { Path::new("/dev/stdin") } else { path })
}

/// Where a model goes.
#[derive(Clone, Copy)]
pub struct ModelPlace<'a> {
    pub path: &'a Path,
    /// The input of which it is a new version, with nothing left out. That is the only input that it may replace.
    pub revises: Option<&'a Path>,
}

/// An output that is no model.
pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Guard {
    read: Mutex<HashSet<FileId>>,
}

impl Guard {
    pub fn note_read(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.read().extend(paths.into_iter().filter_map(|path| input_id(path.as_ref())));
    }

    pub fn has_read(&self, output: &Path) -> bool {
        !is_stream(output) && file_id(output).is_some_and(|id| self.read().contains(&id))
    }

    fn read(&self) -> MutexGuard<'_, HashSet<FileId>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writing asks this too. Asking early saves work that would be thrown away.
    pub fn permit_model(&self, ModelPlace { path, revises }: ModelPlace) -> Result<()> {
        refuse_binary_on_terminal(path)?;
        // Through a link, a model could land in a file of another format.
        let written = ModelFormat::of_path(path).unwrap_or(ModelFormat::Gltf);
        let is_other_format = ModelFormat::of_path(real(path)).is_some_and(|format| format != written);
        let is_revision = revises.is_some_and(|input| input_id(input) == file_id(path));
        if is_other_format && path.is_symlink() {
            let problem =
                format!("{}: it is a link to {}, which has another format", path.display(), real(path).display());
            bail!(Failure::new(problem, "name another file"));
        }
        let is_gltf = revises.and_then(ModelFormat::of_path).is_none_or(|format| format == ModelFormat::Gltf);
        self.permit(path, is_revision && is_gltf)
    }

    pub fn permit_file(&self, path: &Path) -> Result<()> {
        if [path, &real(path)].iter().any(|name| ModelFormat::of_path(name).is_some() || is_bvh(name)) {
            let problem = format!("{}: that names a model or a motion, and this output is neither", path.display());
            bail!(Failure::new(problem, "name another file"));
        }
        self.permit(path, false)
    }

    fn permit(&self, path: &Path, may_be_read: bool) -> Result<()> {
        if is_stream(path) {
            return Ok(());
        }
        let refuse = |cause: &str, fix: &str| bail!(Failure::new(format!("{}: {cause}", path.display()), fix));
        match path.metadata() {
            Ok(found) if found.is_dir() => refuse("the output is a folder", "name a file in it"),
            Ok(_) if self.has_read(path) && !may_be_read => {
                refuse("the output would replace a file that it is made from", "name another file")
            }
            Ok(found) if found.is_file() && found.permissions().readonly() => {
                refuse("cannot write the file: it is read-only", "make it writable, or name another file")
            }
            _ => Ok(()),
        }
    }

    pub fn write_file(&self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        self.write(None, &[File { path: path.to_owned(), bytes }])
    }

    /// Writes all of a run's outputs or, if one is refused or fails, none.
    pub fn write(&self, model: Option<(&Asset, ModelPlace)>, files: &[File]) -> Result<()> {
        model.iter().try_for_each(|(_, place)| self.permit_model(*place))?;
        files.iter().try_for_each(|file| self.permit_file(&file.path))?;
        refuse_repeats(model.iter().map(|(_, place)| place.path).chain(files.iter().map(|file| &*file.path)))?;

        let (streamed, on_disk): (Vec<&File>, _) = files.iter().partition(|file| is_stream(&file.path));
        let staged = on_disk.iter().map(|file| Staged::new(&file.path, std::slice::from_ref(&file.bytes), false));
        let staged: Vec<Staged> = staged.collect::<Result<_, _>>()?;
        // New files go first, so that the side files of a .gltf take other names. Unlike the rest, they can be undone.
        let (new, replacing): (Vec<Staged>, _) = staged.into_iter().partition(|file| !file.path.exists());
        let mut created = Vec::new();
        let write_up_to_model = || -> Result<()> {
            for file in new {
                let path = file.path;
                file.commit()?;
                created.push(real(path));
            }
            streamed.iter().try_for_each(|file| write_to_stdout(&file.bytes))?;
            model.map_or(Ok(()), |(asset, place)| save(asset, place.path))
        };
        write_up_to_model().inspect_err(|_| created.iter().for_each(|path| drop(std::fs::remove_file(path))))?;
        Ok(replacing.into_iter().try_for_each(Staged::commit)?)
    }
}

pub fn refuse_binary_on_terminal(path: &Path) -> Result<()> {
    if is_stream(path) && std::io::stdout().is_terminal() && !host::is_present() {
        let problem = "stdout: it is a terminal, and the output is binary";
        bail!(Failure::new(problem, "redirect it, or name a file with -o"));
    }
    Ok(())
}

/// Only `rig` and `convert` make an avatar, since that changes the pose and takes a licence.
pub fn refuse_false_vrm(asset: &Asset, path: &Path) -> Result<()> {
    if extension(path) == "vrm" && !asset.is_vrm() {
        let problem = format!("{}: the model is no VRM, as it has no VRM humanoid map", path.display());
        bail!(Failure::new(problem, "end the output in .glb, and make an avatar of that with `autorig convert`"));
    }
    Ok(())
}

fn refuse_repeats<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashSet::new();
    // A device such as /dev/null can take any number.
    for path in paths.filter(|path| path.is_file() || !path.exists()) {
        if !seen.insert(real(path)) {
            bail!(Failure::new(format!("{}: two outputs would go there", path.display()), "give each its own name"));
        }
    }
    Ok(())
}

fn write_to_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write to stdout")
}

/// The side files of a .gltf never replace another file: [`Asset::save`] finds them free names.
fn save(asset: &Asset, path: &Path) -> Result<()> {
    if is_stream(path) && host::keep_output(asset) {
        return Ok(());
    }
    Ok(if is_stream(path) { asset.write_glb(std::io::stdout().lock()) } else { asset.save(path) }?)
}
