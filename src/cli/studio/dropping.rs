//! What a drop means: a new character, or clips, settings or side files for the one that is open.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::preview::{Previewer, View, retargeted};
use super::project::{Origin, Project, Source, config_name, stem_of};
use super::reopening::{reopen_beside, reopen_dropped};
use super::scratch::Scratch;
use super::upload::{Files, check_path, file_name};
use crate::ModelFormat;
use crate::cli::config::file::FILE_NAME;
use crate::cli::output::Failure;
use crate::cli::paths::extension;
use crate::ops::identity::{Rigging, rigging_of};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Model,
    Motion,
    Settings,
    Side,
}

fn kind_of(path: &str) -> Kind {
    match extension(Path::new(path)).as_str() {
        // macOS leaves such a file beside each one on a foreign disk or in an archive.
        _ if file_name(path).starts_with("._") => Kind::Side,
        "bvh" | "vrma" => Kind::Motion,
        "toml" => Kind::Settings,
        _ if ModelFormat::of_path(path).is_some() => Kind::Model,
        _ => Kind::Side,
    }
}

/// Of all formats, only this one does not open without its side files.
pub fn has_gltf(files: &Files) -> bool {
    files.keys().any(|path| is_gltf(path))
}

fn is_gltf(path: &str) -> bool {
    extension(Path::new(path)) == "gltf"
}

/// Whether a drop is meant for a model that came earlier.
pub fn brings_side_files(files: &Files) -> bool {
    const KNOWN: [&str; 9] = ["mtl", "bin", "png", "jpg", "jpeg", "tga", "bmp", "webp", "ktx2"];
    files.keys().all(|path| kind_of(path) == Kind::Side)
        && files.keys().any(|path| KNOWN.contains(&extension(Path::new(path)).as_str()))
}

pub fn open_on_disk(path: &Path, allow_root: Option<&Path>, previewer: &mut Previewer) -> Result<Project> {
    let allow_root = allow_root.map(std::path::absolute).transpose()?;
    let mut project = start(Source::on_disk(path, allow_root), previewer)?;
    reopen_beside(&mut project, path)?;
    Ok(project)
}

/// A character that brings no motion of its own gets the generated ones.
fn start(model: Arc<Source>, previewer: &mut Previewer) -> Result<Project> {
    let asset = previewer.open(&model)?;
    let mut project = Project::new(model, rigging_of(&asset)?);
    let animates = project.rigging == Rigging::Bare || crate::list_clips(&asset)?.is_empty();
    project.set("rig", "animate", Some(animates.into()));
    Ok(project)
}

/// With `as_motion`, a model only gives its clips.
pub fn take_drop(open: Option<&Project>, files: &Files, as_motion: bool, previewer: &mut Previewer) -> Result<Project> {
    let of_kind = |kind: Kind| files.keys().filter(|path| kind_of(path) == kind).collect::<Vec<_>>();
    let (models, mut motions, mut settings) = (of_kind(Kind::Model), of_kind(Kind::Motion), of_kind(Kind::Settings));
    let chosen = main_model(&models, &settings, files).filter(|_| !as_motion || open.is_none());
    let fresh = chosen.map(|path| start(source_of(path, files), previewer)).transpose()?;
    let mut project = match (fresh, open) {
        (Some(fresh), _) if fresh.rigging != Rigging::NoMesh => fresh,
        (_, Some(open)) => {
            motions.extend(models.iter().filter(|path| !is_named_in(&settings, files, path)));
            open.clone()
        }
        _ => {
            let first = motions.first().or(models.first()).copied().or(files.keys().next());
            let problem = format!("{}: it holds no character", first.map_or("the drop", |path| file_name(path)));
            bail!(Failure::new(problem, "first drop a GLB, glTF, VRM, FBX, OBJ, STL or PLY file with a mesh"));
        }
    };
    if files.keys().all(|path| kind_of(path) == Kind::Side) {
        project.model = with_side_files(&project.model, files)?;
    }
    let texts = settings.iter().map(|&path| (path.clone(), files[path].clone())).collect();
    // A folder may also hold other characters' settings, and TOML files that are none.
    let own = [FILE_NAME.to_owned(), project.config_name(), project.markers_name()];
    settings.retain(|path| !path.contains('/') || own.iter().any(|name| name == file_name(path)));
    if !settings.is_empty() {
        let mut scratch = Scratch::new()?;
        reopen_dropped(&mut project, files, &settings, &scratch.folder_with(&texts)?)?;
    }
    for path in motions {
        let clip = source_of(path, files);
        retargeted(previewer.rigged(&project, View::Result)?.asset.clone(), &clip)?;
        project.clips.retain(|known| known.name != clip.name);
        project.clips.push(clip);
    }
    Ok(project)
}

/// Of several, the one with saved settings, or else the one in the richest format. A config's template is none.
fn main_model<'a>(models: &[&'a String], settings: &[&String], files: &Files) -> Option<&'a String> {
    let rank = |path: &&String| {
        let has_settings = settings.iter().any(|own| file_name(own) == config_name(stem_of(file_name(path))));
        (!has_settings, ModelFormat::of_path(path).map(|format| format as usize), usize::MAX - files[*path].len())
    };
    models.iter().copied().filter(|path| !is_named_in(settings, files, path)).min_by_key(rank)
}

/// Whether a config has the model as its template, its skeleton or a source of weights.
fn is_named_in(settings: &[&String], files: &Files, model: &str) -> bool {
    let names_it = |line: &str| {
        let (key, value) = line.split_once('=').unwrap_or_default();
        ["template", "skeleton", "from"].iter().any(|word| key.trim().ends_with(word))
            && value.contains(file_name(model))
    };
    settings.iter().any(|path| String::from_utf8_lossy(&files[*path]).lines().any(names_it))
}

/// A file with those in and below its folder, which may be its side files.
fn source_of(path: &str, files: &Files) -> Arc<Source> {
    let name = file_name(path);
    let folder = &path[..path.len() - name.len()];
    let wanted = files.iter().filter(|(own, _)| *own == path || kind_of(own) == Kind::Side);
    let below = wanted.filter_map(|(own, content)| Some((own.strip_prefix(folder)?.to_owned(), content.clone())));
    let mut own: Files = below.collect();
    // Files that are picked one by one lose their folders, and a glTF looks for each only where it says.
    for wanted in addresses_in(path, &files[path]) {
        if let Some((_, content)) = files.iter().find(|(other, _)| file_name(other) == file_name(&wanted)) {
            own.entry(wanted).or_insert_with(|| content.clone());
        }
    }
    Source::new(name, Origin::Dropped(own))
}

/// The paths below its folder that a .gltf names. What is wrong with the file is for its reader to say.
fn addresses_in(path: &str, content: &[u8]) -> Vec<String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Part {
        buffers: Vec<Part>,
        images: Vec<Part>,
        uri: String,
    }
    let document = is_gltf(path).then(|| serde_json::from_slice(content).ok()).flatten();
    let Part { buffers, images, .. } = document.unwrap_or_default();
    let uris = buffers.iter().chain(&images).map(|part| part.uri.trim_start_matches("./"));
    let paths =
        uris.filter(|uri| !uri.contains(':')).map(|uri| percent_decode_str(uri).decode_utf8_lossy().into_owned());
    paths.filter(|path| check_path(path).is_ok()).collect()
}

fn with_side_files(model: &Source, files: &Files) -> Result<Arc<Source>> {
    let first = files.keys().next().map_or("", |path| file_name(path));
    match &model.origin {
        _ if !brings_side_files(files) => bail!(Failure::new(
            format!("{first}: the studio does not read this kind of file"),
            "drop a GLB, glTF, VRM, FBX, OBJ, STL or PLY model, a BVH clip or saved settings; unpack an archive first"
        )),
        Origin::Dropped(known) => Ok(source_of(&model.name, &known.clone().into_iter().chain(files.clone()).collect())),
        Origin::Disk { .. } => bail!(Failure::new(
            format!("{first}: {} takes its side files from its own folder", model.name),
            "put it there and start the studio again, or drop it together with the model"
        )),
    }
}
