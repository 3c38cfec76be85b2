//! All that the user has given and chosen. Undo goes back to an earlier one of these.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use toml::{Table, Value};

use super::upload::Files;
use crate::Markers;
use crate::ops::identity::Rigging;

/// A model or a clip, with its side files.
pub struct Source {
    /// No other has the same.
    pub id: u64,
    /// Without any folder.
    pub name: String,
    pub origin: Origin,
}

pub enum Origin {
    /// The file that the command line names, as it was when it was opened.
    Disk { path: PathBuf, allow_root: Option<PathBuf>, modified: Option<SystemTime> },
    /// By their paths from the folder of the file itself.
    Dropped(Files),
}

impl Source {
    pub fn new(name: &str, origin: Origin) -> Arc<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self { id: COUNT.fetch_add(1, Ordering::Relaxed), name: name.to_owned(), origin })
    }

    pub fn on_disk(path: &Path, allow_root: Option<PathBuf>) -> Arc<Self> {
        let origin = Origin::Disk { path: path.to_owned(), allow_root, modified: modified(path) };
        Self::new(&path.file_name().unwrap_or_default().to_string_lossy(), origin)
    }

    /// The same file anew, if it has been saved again since it was opened.
    pub fn renewed(&self) -> Option<Arc<Self>> {
        let Origin::Disk { path, allow_root, modified: known } = &self.origin else { return None };
        modified(path).is_some_and(|now| Some(now) != *known).then(|| Self::on_disk(path, allow_root.clone()))
    }

    pub fn stem(&self) -> &str {
        stem_of(&self.name)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn stem_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// What becomes of the model's skeleton and weights.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Job {
    Fit,
    /// Its own skeleton gets weights.
    Bind,
    Keep,
}

#[derive(Clone)]
pub struct Project {
    pub model: Arc<Source>,
    /// What the model came with.
    pub rigging: Rigging,
    /// Its joints are sorted by name, as reading a file sorts them.
    pub markers: Markers,
    /// The config's tables, without the edits.
    pub settings: Table,
    /// Its `[[bind.edit]]` tables.
    pub edits: Vec<Arc<Table>>,
    /// The dropped files that the config may name.
    pub attachments: Files,
    pub clips: Vec<Arc<Source>>,
}

impl Project {
    pub fn new(model: Arc<Source>, rigging: Rigging) -> Self {
        let (markers, settings, edits, attachments, clips) = Default::default();
        Self { model, rigging, markers, settings, edits, attachments, clips }
    }

    pub fn job(&self) -> Job {
        match self.rigging {
            Rigging::Skeleton if !self.is_on("replace") => Job::Bind,
            Rigging::Weights if !self.is_on("replace") => Job::Keep,
            _ => Job::Fit,
        }
    }

    /// Whether a switch of the `[rig]` table is.
    pub fn is_on(&self, key: &str) -> bool {
        self.settings.get("rig").and_then(|rig| rig.get(key)?.as_bool()) == Some(true)
    }

    /// `None` leaves the key to its default.
    pub fn set(&mut self, table: &str, key: &str, value: Option<Value>) {
        if let Value::Table(own) = self.settings.entry(table).or_insert_with(|| Table::new().into()) {
            match value {
                Some(value) => own.insert(key.to_owned(), value),
                None => own.remove(key),
            };
        }
        self.settings.retain(|_, own| own.as_table().is_none_or(|own| !own.is_empty()));
    }

    pub fn config_name(&self) -> String {
        config_name(self.model.stem())
    }

    pub fn markers_name(&self) -> String {
        markers_name(self.model.stem())
    }

    pub fn config_text(&self) -> String {
        let mut whole = self.clone();
        let edits: Vec<Value> = self.edits.iter().map(|edit| Table::clone(edit).into()).collect();
        whole.set("bind", "edit", (!edits.is_empty()).then(|| edits.into()));
        format!("version = 1\n\n{}", whole.settings)
    }

    /// There is no file without markers, nor for a skeleton that is kept.
    pub fn markers_text(&self) -> Option<String> {
        (self.job() == Job::Fit && self.markers != Markers::default()).then(|| self.markers.to_string())
    }

    /// The config and any markers: each file's name and text.
    pub fn saved_files(&self) -> Vec<(String, String)> {
        let markers = self.markers_text().map(|text| (self.markers_name(), text));
        [(self.config_name(), self.config_text())].into_iter().chain(markers).collect()
    }
}

pub fn config_name(stem: &str) -> String {
    format!("{stem}.autorig.toml")
}

pub fn markers_name(stem: &str) -> String {
    format!("{stem}.markers.toml")
}
