//! What a reader asks of whatever holds its side files.

use std::path::PathBuf;

use bytes::Bytes;

use crate::support::error::Checked;

#[derive(Clone)]
pub struct SideFile {
    /// Where on the disk it was read, with links resolved.
    pub path: Option<PathBuf>,
    /// Its place below the model's folder, or just its name if it lies elsewhere.
    pub relative: PathBuf,
    pub data: Bytes,
}

pub trait Resolver {
    /// `place` is where the model names it, for messages.
    fn read(&self, place: &str, uri: &str) -> Checked<SideFile>;

    /// The URI of the file that an exporter meant by `path`, which may be one of the author's machine. `model` is the
    /// model's file name without its extension.
    fn find(&self, path: &str, model: &str) -> Option<String>;

    /// Where on the disk the file lies, if it may be read.
    fn real_path(&self, _uri: &str) -> Option<PathBuf> {
        None
    }
}
