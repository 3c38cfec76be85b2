//! Side files that the calling program holds, as those of an upload or an archive.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use super::addresses::{as_uri, decode_path, file_name};
use super::resolver::{Resolver, SideFile};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

/// The files beside a model that is opened with [`Asset::from_bytes`](crate::Asset::from_bytes): its buffers, its MTL
/// and its textures. A map from paths to contents is one.
pub trait SideFiles {
    /// Their paths from the model's folder, with `/` between the parts. Bare names will do.
    fn paths(&self) -> Vec<String>;

    /// The content of one of those.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

impl SideFiles for BTreeMap<String, Vec<u8>> {
    fn paths(&self) -> Vec<String> {
        self.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

pub struct Given<'a> {
    files: &'a dyn SideFiles,
    paths: Vec<String>,
}

impl<'a> Given<'a> {
    pub fn new(files: &'a dyn SideFiles) -> Self {
        Self { files, paths: files.paths() }
    }

    /// The file of that path, or else of that name in any letter case, since an upload loses its folders.
    fn path_for(&self, wanted: &str) -> Option<&String> {
        let name = file_name(wanted).to_lowercase();
        let exact = self.paths.iter().find(|path| *path == wanted.trim_start_matches("./"));
        exact.or_else(|| self.paths.iter().find(|path| file_name(path).to_lowercase() == name))
    }
}

impl Resolver for Given<'_> {
    fn read(&self, place: &str, uri: &str) -> Checked<SideFile> {
        let path = self.path_for(&decode_path(uri).to_string_lossy()).or_else(|| self.path_for(uri));
        let missing = || Fault::at(place, format!("the side file '{uri}' is missing"), "give it with the model");
        let path = path.ok_or_else(missing)?;
        let data = (self.files.read(path)).map_err(|error| {
            Fault::at(place, format!("cannot read the side file '{uri}': {error}"), "give it again")
        })?;
        // Only the name is kept, so that a path such as `../x` cannot lead a later write out of its folder.
        Ok(SideFile { path: None, relative: PathBuf::from(file_name(path)), data: data.into() })
    }

    fn find(&self, path: &str, _: &str) -> Option<String> {
        self.path_for(path).map(|found| as_uri(found))
    }
}

/// For a model from a stream, which has no folder.
pub struct Nowhere;

impl Resolver for Nowhere {
    fn read(&self, place: &str, uri: &str) -> Checked<SideFile> {
        let fix = format!("pass the file's path, or name its folder with {}", Setting("allow_root"));
        Err(Fault::at(place, format!("the side file '{uri}' cannot be found from a stream"), fix))
    }

    fn find(&self, _: &str, _: &str) -> Option<String> {
        None
    }
}
