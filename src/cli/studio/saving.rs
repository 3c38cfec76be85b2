//! Saves the config and the markers beside a model that was opened from the disk.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::project::{Origin, Project};
use crate::cli::guard::gate::{File, Guard};
use crate::cli::output::Failure;
use crate::support::files::folder_of;

#[derive(Default)]
pub struct Saver {
    /// What this run has written, and so may write over.
    written: HashMap<PathBuf, Vec<u8>>,
}

impl Saver {
    /// Without `may_replace`, it writes nothing if other files are in the way, and returns their names.
    pub fn save(&mut self, project: &Project, may_replace: bool) -> Result<Vec<String>> {
        let Origin::Disk { path, .. } = &project.model.origin else {
            bail!(Failure::new(format!("{}: its folder is not known", project.model.name), "download the settings"));
        };
        let (folder, mut texts) = (folder_of(path), project.saved_files());
        // Markers of an earlier save would come back when the model is opened again.
        let outdated = Some(folder.join(project.markers_name())).filter(|path| texts.len() == 1 && path.exists());
        texts.extend(outdated.as_ref().map(|_| (project.markers_name(), String::new())));
        let is_in_the_way = |(name, text): &&(String, String)| {
            let path = folder.join(name);
            let is_ours = |found: Vec<u8>| found == text.as_bytes() || self.written.get(&path) == Some(&found);
            path.symlink_metadata().is_ok() && !(path.is_file() && std::fs::read(&path).is_ok_and(is_ours))
        };
        let in_the_way: Vec<String> = texts.iter().filter(is_in_the_way).map(|(name, _)| name.clone()).collect();
        if !in_the_way.is_empty() && !may_replace {
            return Ok(in_the_way);
        }
        let file = |(name, text): (String, String)| File { path: folder.join(name), bytes: text.into() };
        let (files, guard): (Vec<File>, _) = (project.saved_files().into_iter().map(file).collect(), Guard::default());
        guard.note_read([path]);
        guard.write(None, &files)?;
        outdated.map(std::fs::remove_file).transpose()?;
        self.written.extend(files.into_iter().map(|file| (file.path, file.bytes)));
        Ok(Vec::new())
    }
}
