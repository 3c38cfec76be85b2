//! A reader's surroundings: the files beside the model, and the warnings so far.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::losses::Losses;
use super::paths::file_name;
use crate::formats::gltf::storage::uri::{self, Reach};
use crate::model::Image;
use crate::support::error::Checked;
use crate::support::text;

pub const EXPORT_AGAIN: &str = "download or export the file again";

pub struct Context<'a> {
    reach: Reach<'a>,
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
    pub fn new(model: &Path, reach: Reach<'a>, skip_images: bool) -> Self {
        Self {
            reach,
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
        let given = path.replace('\\', "/");
        // One that exists only outside the allowed folders is read in order to be refused.
        let outside = || (!uri::is_remote(&given) && self.reach.folder.join(&given).is_file()).then(|| given.clone());
        let Some(found) = self.find(&given).or_else(outside) else { return Ok(None) };
        let file = self.reach.read(place, &as_uri(&found))?;
        self.sources.push(file.path);
        Ok(Some(file.data))
    }

    /// Records a file that the model names and that is not read, so that no output replaces it.
    pub fn note_side_file(&mut self, path: &str) {
        let found = self.find(&path.replace('\\', "/")).and_then(|found| self.reach.locate("", &as_uri(&found)).ok());
        self.sources.extend(found.map(|(real, _)| real));
    }

    /// Exporters write the paths of the author's machine, so a file of that name is also looked for near the model.
    fn find(&self, path: &str) -> Option<String> {
        if self.reach.locate("", &as_uri(path)).is_ok() { Some(path.to_owned()) } else { self.near_model(path) }
    }

    /// Looks in the folders where exporters and asset stores put textures, in any letter case, as Windows would.
    fn near_model(&self, path: &str) -> Option<String> {
        let entry_of = |folder: &Path, wanted: &str| {
            let names = folder.read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
            names.filter(|name| name.to_lowercase() == wanted.to_lowercase()).min()
        };
        let (embedded, last) = (format!("{}.fbm", self.stem), path.rsplit('/').nth(1));
        let folders = [&embedded, "textures"].into_iter().chain(last);
        let below = folders.filter_map(|folder| Some(entry_of(self.reach.folder, folder)? + "/"));
        let name = file_name(path);
        std::iter::once(String::new())
            .chain(below)
            .filter_map(|folder| Some(format!("{folder}{}", entry_of(&self.reach.folder.join(&folder), name)?)))
            .find(|path| self.reach.folder.join(path).is_file())
    }
}

fn as_uri(path: &str) -> String {
    path.replace('%', "%25")
}
