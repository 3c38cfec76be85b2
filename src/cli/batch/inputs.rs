//! From the paths on a command line to a sorted list of models, and the share of one CI job.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use walkdir::WalkDir;

use crate::ModelFormat;
use crate::cli::output;
use crate::cli::output::{Failure, counted};
use crate::cli::paths::{extension, is_stream};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Input {
    pub path: PathBuf,
    /// Its place below the folder that was named, or just its name if the file was named.
    pub below: PathBuf,
    /// Its output's place: the same, but a model that is not glTF ends in .glb there.
    pub relative: PathBuf,
}

impl Input {
    fn new(path: &Path, below: &Path) -> Self {
        Self { path: path.to_owned(), below: below.to_owned(), relative: below.to_owned() }
    }
}

pub struct Found {
    pub inputs: Vec<Input>,
    /// Models in the folders whose format was not asked for.
    other_formats: Vec<PathBuf>,
    linked_folders: Vec<PathBuf>,
}

impl Found {
    pub fn warn_of_skipped(&self) {
        let mut by_format: BTreeMap<String, Vec<&PathBuf>> = BTreeMap::new();
        self.other_formats.iter().for_each(|path| by_format.entry(extension(path)).or_default().push(path));
        for (format, paths) in by_format {
            let more = format!(", with {}", counted(paths.len() - 1, "other such file", "other such files"));
            let more = if paths.len() > 1 { more.as_str() } else { "" };
            output::warning(shown(paths[0]), &format!("skipped{more}; add --formats {format} to take that format too"));
        }
        for folder in &self.linked_folders {
            output::warning(shown(folder), "skipped, as it is a link to a folder; name it to have it searched");
        }
    }
}

/// `K/N`: every Nth file of the sorted list, from the Kth on.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("give K/N with K from 1 to N, such as 1/4")
    }
}

pub fn share<T>(items: Vec<T>, shard: Option<Shard>) -> Vec<T> {
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    items.into_iter().skip(index - 1).step_by(count).collect()
}

/// What folders are searched for.
#[derive(Clone, Copy, ValueEnum)]
pub enum Wanted {
    #[value(aliases = ["glb", "vrm"])]
    Gltf,
    Fbx,
    Obj,
    Stl,
    Ply,
    All,
}

fn is_model(path: &Path, wanted: &[Wanted]) -> bool {
    let Some(format) = ModelFormat::of_path(path) else { return false };
    let formats = [ModelFormat::Gltf, ModelFormat::Fbx, ModelFormat::Obj, ModelFormat::Stl, ModelFormat::Ply];
    let covers = |&wanted: &Wanted| formats.get(wanted as usize).is_none_or(|&one| one == format);
    format == ModelFormat::Gltf || wanted.iter().any(covers)
}

/// Gives each output the `extension`; without one, a glTF keeps its own, and `hero.fbx` becomes `hero.glb`. If another
/// input would get the same name, it becomes `hero.fbx.glb`. Files in `output_folder` are earlier outputs, and no rivals.
fn name_outputs(inputs: &mut [Input], output_folder: Option<&Path>, extension: Option<&str>) {
    let is_converted = |input: &Input| match extension {
        Some(wanted) => crate::cli::paths::extension(&input.path) != wanted,
        None => ModelFormat::of_path(&input.path).is_some_and(|found| found != ModelFormat::Gltf),
    };
    let extension = extension.unwrap_or("glb");
    let key = |input: &Input| {
        let output =
            if is_converted(input) { input.relative.with_extension(extension) } else { input.relative.clone() };
        output.to_string_lossy().to_lowercase()
    };
    let is_output = |input: &Input| {
        output_folder.is_some_and(|folder| {
            !is_converted(input) && input.path.canonicalize().is_ok_and(|real| real.starts_with(folder))
        })
    };
    let mut claims: HashMap<String, usize> = HashMap::new();
    inputs.iter().filter(|input| !is_output(input)).for_each(|input| *claims.entry(key(input)).or_default() += 1);
    for input in inputs.iter_mut().filter(|input| is_converted(input)) {
        let is_contested = claims[&key(input)] > 1;
        let own = &input.relative;
        input.relative = if is_contested { own.with_added_extension(extension) } else { own.with_extension(extension) };
    }
}

/// Where a batch writes, and in which format if one is asked for.
pub struct Outputs<'a> {
    pub folder: &'a Path,
    pub extension: Option<&'a str>,
}

/// Named files are taken as they are. Folders are searched for glTF and the `wanted` formats, except in
/// hidden folders, in linked ones and in the folder of the `outputs`.
pub fn find(paths: &[PathBuf], wanted: &[Wanted], outputs: Option<Outputs>) -> Result<Found> {
    let (skipped, extension) = outputs.map_or((None, None), |own| (own.folder.canonicalize().ok(), own.extension));
    let (mut inputs, mut other_formats, mut linked_folders) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            if !is_stream(path) && path.symlink_metadata().is_err() {
                bail!(Failure::new(format!("{}: there is no such file or folder", path.display()), "check the path"));
            }
            inputs.push(Input::new(path, path.file_name().unwrap_or_default().as_ref()));
            continue;
        }
        let is_skipped = |entry: &walkdir::DirEntry| {
            entry.file_name().as_encoded_bytes().starts_with(b".")
                || (entry.file_type().is_dir() && skipped.is_some() && entry.path().canonicalize().ok() == skipped)
        };
        for entry in WalkDir::new(path).into_iter().filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry)) {
            let entry = entry.with_context(|| format!("{}: cannot list the folder", path.display()))?;
            let found = entry.path().strip_prefix(".").unwrap_or(entry.path());
            // A dangling link is kept, to be reported; a pipe would block.
            let is_file = entry.path().metadata().map_or(true, |found| found.is_file());
            if is_file && is_model(found, wanted) {
                inputs.push(Input::new(found, entry.path().strip_prefix(path)?));
            } else if is_file && is_model(found, &[Wanted::All]) {
                other_formats.push(found.to_owned());
            } else if entry.depth() > 0 && entry.path_is_symlink() && entry.path().is_dir() {
                linked_folders.push(found.to_owned());
            }
        }
    }
    inputs.sort();
    // One file may be reached by two spellings. A link to it is another file.
    let mut seen = HashSet::new();
    inputs.retain(|input| {
        let folder = input.path.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
        seen.insert(folder.map_or(input.path.clone(), |folder| folder.join(input.path.file_name().unwrap_or_default())))
    });
    if inputs.is_empty() {
        let named: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let others = if wanted.is_empty() { "" } else { ", nor one of the --formats" };
        let problem = format!("{}: there is no .glb, .gltf or .vrm file{others}", named.join(", "));
        bail!(Failure::new(problem, "check the path, or take other models too with --formats all"));
    }
    name_outputs(&mut inputs, skipped.as_deref(), extension);
    // What the command line names as well has not been skipped.
    let named: HashSet<PathBuf> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for list in [&mut other_formats, &mut linked_folders] {
        list.retain(|path| !path.canonicalize().is_ok_and(|real| named.contains(&real) || Some(real) == skipped));
        list.sort();
        list.dedup();
    }
    Ok(Found { inputs, other_formats, linked_folders })
}

/// The path with forward slashes, so that reports are the same on every system.
pub fn shown(path: &Path) -> String {
    path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}
