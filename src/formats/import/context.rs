//! A reader's surroundings: the files beside the model, and the warnings so far.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::losses::Losses;
use crate::formats::side_files::Resolver;
use crate::model::Image;
use crate::support::error::Checked;
use crate::support::text;

pub const EXPORT_AGAIN: &str = "download or export the file again";

pub struct Context<'a> {
    side_files: &'a dyn Resolver,
    /// The model's file name without its extension.
    pub stem: String,
    pub skip_images: bool,
    pub images: Vec<Image>,
    /// The real paths of the side files that the model names, read or not.
    pub sources: Vec<PathBuf>,
    pub losses: Losses,
    warnings: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(model: &Path, side_files: &'a dyn Resolver, skip_images: bool) -> Self {
        Self {
            side_files,
            stem: model.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            skip_images,
            images: Vec::new(),
            sources: Vec::new(),
            losses: Losses::default(),
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// `kind` is what the side file is, such as `texture`.
    pub fn warn_missing(&mut self, kind: &str, path: &str) {
        self.warn(if text::is_garbled(path) {
            format!(
                "the {kind} '{path}' cannot be found, as its name is not UTF-8; save the file that names it as UTF-8"
            )
        } else {
            format!("the {kind} '{path}' is missing; put it beside the model")
        });
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().cloned().chain(self.losses.summary()).collect()
    }

    /// Reads a file that the model names, or gives `None` if it is nowhere.
    pub fn side_file(&mut self, place: &str, path: &str) -> Checked<Option<Bytes>> {
        let Some(uri) = self.side_files.find(&path.replace('\\', "/"), &self.stem) else { return Ok(None) };
        let file = self.side_files.read(place, &uri)?;
        self.sources.extend(file.path);
        Ok(Some(file.data))
    }

    /// Records a file that the model names and that is not read, so that no output replaces it.
    pub fn note_side_file(&mut self, path: &str) {
        let uri = self.side_files.find(&path.replace('\\', "/"), &self.stem);
        self.sources.extend(uri.and_then(|uri| self.side_files.real_path(&uri)));
    }
}
