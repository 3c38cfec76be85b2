//! `autorig.toml`: bind options, rule levels, and overrides of both by path.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use clap::Args;
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use super::avatar::AvatarFlags;
use super::bind::BindFlags;
use super::check::{CheckFlags, Level, RuleName};
use super::rig::RigFlags;
use crate::cli::guard::gate::Guard;
use crate::cli::output;
use crate::cli::values::{one_or_many, suggestion};
use crate::support::versioned_toml::TomlFormat;

pub const FILE_NAME: &str = "autorig.toml";
const FORMAT: TomlFormat = TomlFormat { noun: "a config", version: 1, explain };

#[derive(Args, Clone)]
pub struct ConfigFlags {
    /// Read this config [default: the nearest autorig.toml in or above the working folder]
    #[arg(long, value_name = "FILE", display_order = 801)]
    config: Option<PathBuf>,
    /// Read no config
    #[arg(long, conflicts_with = "config", display_order = 802)]
    no_config: bool,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(rename = "version")]
    _version: i64,
    pub bind: BindFlags,
    pub rig: RigFlags,
    pub avatar: AvatarFlags,
    pub check: CheckFlags,
    pub rules: BTreeMap<RuleName, Level>,
    #[serde(rename = "override")]
    overrides: Vec<Override>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    #[serde(deserialize_with = "one_or_many")]
    paths: Vec<PathPattern>,
    #[serde(skip)]
    is_used: AtomicBool,
    #[serde(default)]
    pub bind: BindFlags,
    #[serde(default)]
    pub rig: RigFlags,
    #[serde(default)]
    pub avatar: AvatarFlags,
    #[serde(default)]
    pub check: CheckFlags,
    #[serde(default)]
    pub rules: BTreeMap<RuleName, Level>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct PathPattern(GlobMatcher);

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.starts_with('!') {
            return Err(format!("'{text}': a path cannot be negated; add a later override for those files"));
        }
        let text = text.replace('\\', "/");
        let text = text.trim_end_matches('/');
        // As in .gitignore, a pattern without a slash matches at any depth.
        let anchored = if text.contains('/') {
            text.trim_start_matches("./").trim_start_matches('/').to_owned()
        } else {
            format!("**/{text}")
        };
        let glob = GlobBuilder::new(&anchored).literal_separator(true).build().map_err(|error| error.to_string())?;
        Ok(Self(glob.compile_matcher()))
    }
}

#[derive(Default)]
pub struct Config {
    pub path: PathBuf,
    folder: PathBuf,
    pub file: File,
}

impl ConfigFlags {
    pub fn load(&self, guard: &Guard) -> Result<Config> {
        let nearest = || {
            std::env::current_dir().ok()?.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
        };
        match self.config.clone().or_else(nearest).filter(|_| !self.no_config) {
            Some(path) => Config::read(&path).inspect(|_| guard.note_read([&path])),
            None => Ok(Config::default()),
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let mut file: File = FORMAT.parse(&FORMAT.read(path)?).map_err(|fault| fault.in_file(path.display()))?;
        let folder = std::path::absolute(path)?.parent().map(Path::canonicalize).transpose()?.unwrap_or_default();
        let tables = file.overrides.iter_mut().map(|entry| &mut entry.check).chain([&mut file.check]);
        tables.for_each(|flags| flags.resolve_paths(&folder));
        for flags in file.overrides.iter_mut().map(|entry| &mut entry.bind).chain([&mut file.bind]) {
            flags.skeleton = flags.skeleton.take().map(|rig| folder.join(rig));
            flags.edit.iter_mut().for_each(|edit| edit.anchor(&folder));
        }
        for flags in file.overrides.iter_mut().map(|entry| &mut entry.rig).chain([&mut file.rig]) {
            [&mut flags.template, &mut flags.markers]
                .into_iter()
                .flatten()
                .for_each(|path| *path = folder.join(&*path));
        }
        Ok(Self { path: path.to_owned(), folder, file })
    }

    /// The overrides for a file, in order. A pattern that matches a folder covers all below it.
    pub fn overrides(&self, path: &Path) -> Vec<&Override> {
        let names = LazyCell::new(|| self.names_of(path));
        let parts = || names.iter().flat_map(|name| name.ancestors());
        let applies =
            |entry: &&Override| entry.paths.iter().any(|pattern| parts().any(|part| pattern.0.is_match(part)));
        self.file
            .overrides
            .iter()
            .filter(applies)
            .inspect(|entry| entry.is_used.store(true, Ordering::Relaxed))
            .collect()
    }

    /// Some tables as they are written, with the overrides for a file merged in. Edits and radii add up.
    pub fn flattened_for(&self, path: &Path, tables: &[&str]) -> Result<toml::Table> {
        use toml::{Table, Value};
        let top: Table = FORMAT.parse(&FORMAT.read(&self.path)?).map_err(|fault| fault.in_file(self.path.display()))?;
        let (applying, mut merged) = (self.overrides(path), Table::new());
        let written = top.get("override").and_then(Value::as_array).into_iter().flatten().zip(&self.file.overrides);
        let written = written.filter(|(_, entry)| applying.iter().any(|own| std::ptr::eq(*own, *entry)));
        let layers = [&top].into_iter().chain(written.filter_map(|(layer, _)| layer.as_table()));
        for (name, table) in layers.flatten().filter(|(name, _)| tables.contains(&name.as_str())) {
            let Value::Table(below) = merged.entry(name).or_insert_with(|| Table::new().into()) else { continue };
            for (key, value) in table.as_table().cloned().unwrap_or_default() {
                match (below.get_mut(&key), value) {
                    (Some(Value::Array(edits)), Value::Array(more)) if key == "edit" => edits.extend(more),
                    (Some(Value::Table(radii)), Value::Table(more)) => radii.extend(more),
                    (_, value) => drop(below.insert(key, value)),
                }
            }
        }
        Ok(merged)
    }

    /// A file's paths from the config's folder. A linked folder goes by the name that it was reached by, and by
    /// its real one.
    fn names_of(&self, path: &Path) -> Vec<PathBuf> {
        let absolute = std::path::absolute(path).unwrap_or_default();
        let mut names: Vec<PathBuf> = (absolute.ancestors().skip(1))
            .filter_map(|folder| Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?)))
            .filter_map(|name| Some(name.strip_prefix(&self.folder).ok()?.to_owned()))
            .filter(|name| name.components().all(|part| part != Component::ParentDir))
            .collect();
        names.extend(path.file_name().filter(|_| names.is_empty()).map(PathBuf::from));
        names
    }
}

/// Only once the run is over is it known which overrides it used. One for other files in the project is no mistake.
impl Drop for Config {
    fn drop(&mut self) {
        /// A larger tree is not searched to its end, and so gets no warning.
        const MOST_ENTRIES: usize = 100_000;
        let mut unused: Vec<&Override> =
            self.file.overrides.iter().filter(|entry| !entry.is_used.load(Ordering::Relaxed)).collect();
        let is_shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name() != ".git";
        let entries = walkdir::WalkDir::new(&self.folder).follow_links(true).into_iter().filter_entry(is_shown);
        for (count, entry) in entries.flatten().enumerate() {
            if unused.is_empty() || count == MOST_ENTRIES {
                return;
            }
            let name = entry.path().strip_prefix(&self.folder).unwrap_or(entry.path());
            unused.retain(|entry| !entry.paths.iter().any(|pattern| pattern.0.is_match(name)));
        }
        for entry in unused {
            let paths: Vec<&str> =
                entry.paths.iter().map(|pattern| pattern.0.glob().glob().trim_start_matches("**/")).collect();
            let warning = format!(
                "the [[override]] for '{}' matches no file; its paths start at the config's folder",
                paths.join("', '")
            );
            output::warning(self.path.display(), &warning);
        }
    }
}

/// The cause and the fix. For an unknown key or value, it says which known one is nearest.
fn explain(message: String) -> (String, String) {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((word, known)) if message.starts_with("unknown") && !known.is_empty() => {
            let noun = if message.starts_with("unknown field") { "key" } else { "name" };
            let is_top_level = known.contains(&"bind");
            let table = [
                ("bind", BindFlags::augment_args as fn(_) -> _),
                ("rig", RigFlags::augment_args),
                ("avatar", AvatarFlags::augment_args),
                ("check", CheckFlags::augment_args),
            ]
            .into_iter()
            .find(|(_, flags)| flags(clap::Command::new("")).get_arguments().any(|flag| flag.get_long() == Some(word)));
            if let Some((table, _)) = table.filter(|_| is_top_level) {
                return (format!("unknown key `{word}`"), format!("it belongs in the `{table}` table"));
            }
            (format!("unknown {noun} `{word}`"), format!("{}Known here: {}", suggestion(word, known), known.join(", ")))
        }
        _ => (message, "correct that line; docs/config.md in autorig's repository describes the format".to_owned()),
    }
}
