//! Takes up a config and markers that were saved before, by the studio or by hand.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use toml::{Table, Value};

use super::project::{Project, config_name, markers_name};
use super::upload::{Files, file_name};
use crate::Markers;
use crate::cli::config::file::{Config, FILE_NAME};
use crate::cli::output::Failure;
use crate::support::files::folder_of;

/// The config's tables that bear on the character.
const TABLES: [&str; 3] = ["rig", "bind", "avatar"];

/// The studio's own files beside a model, or else the nearest `autorig.toml`.
pub fn reopen_beside(project: &mut Project, model: &Path) -> Result<()> {
    let (folder, stem) = (std::path::absolute(folder_of(model))?, project.model.stem().to_owned());
    let shared = folder.ancestors().map(|above| above.join(FILE_NAME));
    let own = folder.join(config_name(&stem));
    if let Some(config) = [own].into_iter().chain(shared).find(|path| path.is_file()) {
        let named =
            take_config(project, &config, model, |path| Ok(folder_of(&config).join(path).display().to_string()))?;
        if let Some(markers) = named {
            project.markers = Markers::open(folder_of(&config).join(markers))?;
        }
    }
    let markers = folder.join(markers_name(&stem));
    if markers.is_file() {
        project.markers = Markers::open(markers)?;
    }
    Ok(())
}

/// `folder` holds a copy of the dropped `files`. A config among them may name those, and no other file.
pub fn reopen_dropped(project: &mut Project, files: &Files, names: &[&String], folder: &Path) -> Result<()> {
    let (markers, mut configs): (Vec<&String>, _) = names.iter().partition(|name| is_markers(&files[**name]));
    // A model's own config comes last, and so wins over its project's.
    configs.sort_by_key(|name| file_name(name) != FILE_NAME);
    for name in configs {
        let mut attachments = Files::new();
        let mut attach = |path: &str| {
            let wanted = file_name(path.rsplit('\\').next().unwrap_or(path));
            let Some(found) = files.keys().find(|own| file_name(own) == wanted) else {
                bail!(Failure::new(
                    format!("{name}: it names '{path}', which was not dropped"),
                    "drop the two together"
                ));
            };
            attachments.clone_from(files);
            Ok(found.clone())
        };
        let (config, model) = (folder.join(name), folder_of(&folder.join(name)).join(&project.model.name));
        if let Some(named) = take_config(project, &config, &model, &mut attach)?.filter(|_| markers.is_empty()) {
            project.markers = Markers::open(folder.join(attach(&named.to_string_lossy())?))?;
        }
        project.attachments = attachments;
    }
    if let Some(name) = markers.last() {
        project.markers = Markers::open(folder.join(name))?;
    }
    Ok(())
}

/// Browsers and people rename files, so the content tells. Both kinds start with their own keys.
fn is_markers(content: &[u8]) -> bool {
    let text = crate::support::text::decode(content);
    let mut keys = text.lines().map(|line| line.trim_start().split([' ', '=', ']']).next().unwrap_or_default());
    keys.find(|key| key.starts_with('[') || matches!(*key, "body" | "remove"))
        .is_some_and(|key| matches!(key.trim_start_matches('['), "joints" | "body" | "remove" | "chains"))
}

/// Replaces the project's settings by those that the config has for the model. `locate` says where each file that it
/// names is to be found. Returns the markers file that it names.
fn take_config(
    project: &mut Project,
    path: &Path,
    model: &Path,
    mut locate: impl FnMut(&str) -> Result<String>,
) -> Result<Option<PathBuf>> {
    let mut settings = Config::read(path)?.flattened_for(model, &TABLES)?;
    let mut take = |table: &str, key: &str| settings.get_mut(table)?.as_table_mut()?.remove(key);
    let markers = take("rig", "markers").and_then(|path| Some(PathBuf::from(path.as_str()?)));
    let mut edits: Vec<Table> = take("bind", "edit").map(Value::try_into).transpose()?.unwrap_or_default();
    let tables = settings.iter_mut().filter_map(|(_, table)| table.as_table_mut());
    let named =
        tables.flat_map(|table| table.iter_mut().filter(|(key, _)| ["template", "skeleton"].contains(&key.as_str())));
    let reads_file =
        |edit: &&mut Table| matches!(edit.get("operation").and_then(Value::as_str), Some("import" | "transfer"));
    let sources = edits.iter_mut().filter(reads_file).filter_map(|edit| edit.get_mut("from"));
    for value in named.map(|(_, value)| value).chain(sources) {
        *value = locate(value.as_str().unwrap_or_default())?.into();
    }
    let animates = project.is_on("animate");
    (project.settings, project.edits) = (settings, edits.into_iter().map(Arc::new).collect());
    if project.settings.get("rig").and_then(|rig| rig.get("animate")).is_none() {
        project.set("rig", "animate", Some(animates.into()));
    }
    Ok(markers)
}
