//! Side files on a disk, kept inside the folders that the user allowed.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::addresses::{as_uri, decode_path, file_name, is_remote};
use super::resolver::{Resolver, SideFile};
use crate::formats::signature;
use crate::support::error::{Checked, Fault};
use crate::support::limits;
use crate::support::setting::Setting;

/// The folders from which side files may be read.
pub struct Folder<'a> {
    pub folder: &'a Path,
    pub allowed_root: Option<&'a Path>,
}

impl Resolver for Folder<'_> {
    fn read(&self, place: &str, uri: &str) -> Checked<SideFile> {
        let (path, relative) = self.locate(place, uri)?;
        let data = read_limited(&path).map_err(|error| {
            Fault::at(place, format!("cannot read the side file '{uri}': {error}"), "check its permissions and size")
        })?;
        match signature::lfs_pointer(place, &data) {
            Some(fault) => Err(fault.with_place(format!("{place} '{uri}'"))),
            None => Ok(SideFile { path: Some(path), relative, data }),
        }
    }

    fn find(&self, path: &str, model: &str) -> Option<String> {
        let allowed = self.locate("", &as_uri(path)).is_ok().then(|| path.to_owned());
        // One that exists only outside the allowed folders is found, so that reading it says why it is refused.
        let outside = || (!is_remote(path) && self.folder.join(path).is_file()).then(|| path.to_owned());
        allowed.or_else(|| self.near_model(path, model)).or_else(outside).map(|found| as_uri(&found))
    }

    fn real_path(&self, uri: &str) -> Option<PathBuf> {
        self.locate("", uri).ok().map(|(real, _)| real)
    }
}

impl Folder<'_> {
    /// Finds a side file without reading it: its real path and its name below the folder.
    fn locate(&self, place: &str, uri: &str) -> Checked<(PathBuf, PathBuf)> {
        if is_remote(uri) {
            return Err(Fault::at(
                place,
                format!("'{uri}' is a network address, and nothing is fetched"),
                "download the file and refer to it by a relative path",
            ));
        }
        let folder = real(self.folder);
        let allowed = |path: &Path| {
            path.starts_with(&folder) || self.allowed_root.is_some_and(|root| path.starts_with(real(root)))
        };
        let outside = || {
            Fault::at(
                place,
                format!("'{uri}' lies outside the asset's folder"),
                format!("if you trust the file, name a folder that holds both with {}", Setting("allow_root")),
            )
        };
        // Exporters that do not percent-encode leave a literal % in names.
        let named = [decode_path(uri), PathBuf::from(uri)].map(|name| without_dots(&folder.join(name)));
        // Checked before the disk is touched, so that errors reveal nothing about other folders.
        let as_given =
            |root: &Path| std::path::absolute(root).is_ok_and(|root| named[0].starts_with(without_dots(&root)));
        if !allowed(&named[0]) && !self.allowed_root.is_some_and(as_given) {
            return Err(outside());
        }
        let Some((name, path)) = named.iter().find_map(|name| Some((name, name.canonicalize().ok()?))) else {
            return Err(Fault::at(
                place,
                format!("the side file '{uri}' is missing"),
                "put it beside the asset, spelled the same way, or export a self-contained .glb",
            ));
        };
        if !allowed(&path) {
            return Err(outside());
        }
        if !path.is_file() {
            return Err(Fault::at(place, format!("'{uri}' is not a regular file"), "put the file itself in its place"));
        }
        let relative = name.strip_prefix(&folder).unwrap_or_else(|_| Path::new(name.file_name().unwrap_or_default()));
        Ok((path, relative.to_owned()))
    }

    /// Looks in the folders where exporters and asset stores put textures, in any letter case, as Windows would.
    fn near_model(&self, path: &str, model: &str) -> Option<String> {
        let entry_of = |folder: &Path, wanted: &str| {
            let names = folder.read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
            names.filter(|name| name.to_lowercase() == wanted.to_lowercase()).min()
        };
        let (embedded, last) = (format!("{model}.fbm"), path.rsplit('/').nth(1));
        let folders = [&embedded, "textures"].into_iter().chain(last);
        let below = folders.filter_map(|folder| Some(entry_of(self.folder, folder)? + "/"));
        let name = file_name(path);
        std::iter::once(String::new())
            .chain(below)
            .filter_map(|folder| Some(format!("{folder}{}", entry_of(&self.folder.join(&folder), name)?)))
            .find(|path| self.folder.join(path).is_file())
    }
}

/// Reads a whole file, unless it is over the size limit. It is not mapped, because a map kills the process when
/// another program cuts the file short.
pub fn read_limited(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_stream(file, length)
}

pub fn read_stream(stream: impl Read, expected_length: u64) -> io::Result<Bytes> {
    let limit = limits::FILE_BYTES as u64;
    let too_large = || io::Error::other("it is over the size limit of 4 GiB");
    if expected_length > limit {
        return Err(too_large());
    }
    let mut data = Vec::new();
    data.try_reserve_exact(expected_length as usize)?;
    stream.take(limit + 1).read_to_end(&mut data)?;
    if (data.len() as u64) < expected_length {
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it was cut short while it was being read"));
    }
    if data.len() as u64 > limit { Err(too_large()) } else { Ok(data.into()) }
}

fn real(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

fn without_dots(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean
}
