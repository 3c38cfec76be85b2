//! A private folder that holds dropped files for as long as one job needs them.
//!
//! Each model gets a subfolder with nothing but the files that came with it. Readers keep to a model's folder, so an
//! upload cannot reach any other file.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::project::{Origin, Source};
use super::upload::Files;

const PREFIX: &str = "autorig-studio-";

pub struct Scratch {
    root: TempDir,
    folders: usize,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self { root: builder.prefix(PREFIX).tempdir().context("cannot make a temporary folder")?, folders: 0 })
    }

    /// A new subfolder with these files.
    pub fn folder_with(&mut self, files: &Files) -> Result<PathBuf> {
        self.folders += 1;
        let folder = self.root.path().join(self.folders.to_string());
        fs::create_dir(&folder).context("cannot make a temporary folder")?;
        for (name, content) in files {
            let path = folder.join(name);
            (fs::create_dir_all(path.parent().unwrap_or(&folder)).and_then(|()| fs::write(&path, content)))
                .with_context(|| format!("{name}: cannot write a temporary copy"))?;
        }
        Ok(folder)
    }

    pub fn path_of(&mut self, source: &Source) -> Result<PathBuf> {
        match &source.origin {
            Origin::Disk { path, .. } => Ok(std::path::absolute(path)?),
            Origin::Dropped(files) => Ok(self.folder_with(files)?.join(&source.name)),
        }
    }
}

/// A message that names each dropped file as the user knows it.
pub fn without_scratch_folders(message: &str) -> String {
    let temporary = std::path::absolute(std::env::temp_dir()).unwrap_or_default();
    let start = Path::new(&temporary).join(PREFIX).display().to_string();
    let mut pieces = message.split(&start);
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first.to_owned(), |text, piece| text + piece.splitn(3, MAIN_SEPARATOR).last().unwrap_or(piece))
}
