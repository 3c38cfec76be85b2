//! Spells another language's keywords as a command's flags, so that clap alone says what is valid and what it means.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction};
use serde::Serialize;
use tempfile::TempDir;

use crate::Asset;
use crate::cli::output::Failure;
use crate::cli::values::suggestion;

/// The flags whose file is mostly one table, `[joints]`, which may be given alone.
const JOINT_TABLES: [&str; 2] = ["markers", "map"];
/// The flags that name a model.
const MODELS: [&str; 5] = ["from", "same-skeleton", "sculpt", "skeleton", "template"];
/// The flags that name a TOML file which may be given as a table.
const TABLES: [&str; 3] = ["map", "markers", "style"];

/// The value of an option.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Value {
    /// Turns a switch on or off.
    Switch(bool),
    /// A number.
    Number(f64),
    /// A word, a pattern or a path, as the flag takes it.
    Text(OsString),
    /// Stands for a model's file.
    Model(Box<Asset>),
    /// The flag once for each.
    List(Vec<Value>),
    /// The content of the TOML file that the flag names, or else `KEY=VALUE` for each entry.
    Table(Vec<(String, Value)>),
}

/// An option of a command: a flag, with underscores for its dashes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Keyword {
    /// Such as `max_influences`.
    pub name: String,
    /// As `--help` has it.
    pub help: String,
    /// What a value may be: `switch`, `integer`, `number`, `numbers`, `text`, `path`, `model` or `table`.
    pub kinds: Vec<&'static str>,
    /// The words that it takes, if it takes only some.
    pub choices: Vec<String>,
    /// Whether it takes a list too.
    pub repeats: bool,
}

impl Keyword {
    pub(super) fn of(flag: &Arg) -> Self {
        let parsed = flag.get_value_parser().type_id();
        let whole = [
            TypeId::of::<u8>(),
            TypeId::of::<u32>(),
            TypeId::of::<u64>(),
            TypeId::of::<usize>(),
            TypeId::of::<std::num::NonZeroUsize>(),
        ];
        let placeholder = flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
        let kinds = match () {
            () if parsed == TypeId::of::<bool>() => vec!["switch"],
            () if whole.iter().any(|&id| parsed == id) => vec!["integer"],
            // An amount goes by a word too, such as `tight`.
            () if parsed == TypeId::of::<f64>() && placeholder == "AMOUNT" => vec!["number", "text"],
            () if parsed == TypeId::of::<f64>() => vec!["number"],
            () if is_among(flag, &MODELS) => vec!["path", "model"],
            () if is_among(flag, &TABLES) => vec!["path", "table"],
            () if parsed == TypeId::of::<PathBuf>() => vec!["path"],
            () if takes_pairs(flag) => vec!["text", "table"],
            () if [TypeId::of::<[f64; 2]>(), TypeId::of::<[f64; 3]>()].iter().any(|&id| parsed == id) => {
                vec!["numbers"]
            }
            () => vec!["text"],
        };
        let choices =
            flag.get_possible_values().into_iter().filter(|_| kinds == ["text"] && !flag.is_hide_possible_values_set());
        Self {
            name: keyword(flag),
            help: flag.get_help().map(ToString::to_string).unwrap_or_default(),
            choices: choices.map(|choice| choice.get_name().to_owned()).collect(),
            kinds,
            repeats: repeats(flag),
        }
    }
}

fn keyword(flag: &Arg) -> String {
    flag.get_long().unwrap_or_default().replace('-', "_")
}

fn find<'a>(flags: &[&'a Arg], name: &str) -> Option<&'a Arg> {
    let spellings = |flag: &'a Arg| flag.get_all_aliases().into_iter().flatten().chain(flag.get_long());
    flags.iter().copied().find(|flag| spellings(flag).any(|long| long.replace('-', "_") == name))
}

fn is_among(flag: &Arg, names: &[&str]) -> bool {
    flag.get_long().is_some_and(|long| names.contains(&long))
}

fn repeats(flag: &Arg) -> bool {
    matches!(flag.get_action(), ArgAction::Append)
}

fn takes_pairs(flag: &Arg) -> bool {
    flag.get_value_names().into_iter().flatten().any(|name| name.contains('='))
}

/// Options as flags, with what their paths stand for.
#[derive(Default)]
pub struct Spelled {
    pub arguments: Vec<OsString>,
    pub lent: Vec<(PathBuf, Asset)>,
    /// It holds the tables, as files.
    folder: Option<TempDir>,
}

impl Spelled {
    pub fn new(flags: &[&Arg], options: Vec<(String, Value)>) -> Result<Self> {
        let mut spelled = Self::default();
        for (name, value) in options {
            let Some(flag) = find(flags, &name) else {
                let known: Vec<String> =
                    flags.iter().filter(|flag| !flag.is_hide_set()).map(|flag| keyword(flag)).collect();
                let near = suggestion(&name, &Vec::from_iter(known.iter().map(String::as_str)));
                bail!(Failure::new(
                    format!("unknown option `{name}`"),
                    format!("{near}Known here: {}", known.join(", "))
                ));
            };
            // A switch that has an opposite may be on by default, so leaving it out would not turn it off.
            match (find(flags, &format!("no_{}", keyword(flag))), value) {
                (Some(opposite), Value::Switch(false)) => spelled.add(opposite, Value::Switch(true)),
                (_, value) => spelled.add(flag, value),
            }
            .context(name)?;
        }
        Ok(spelled)
    }

    /// A message, with the flags' names for the files that hold their tables.
    pub fn without_folder(&self, text: &str) -> String {
        let start = self.folder.as_ref().map(|folder| folder.path().join("").display().to_string());
        start.map_or_else(|| text.to_owned(), |start| text.replace(&start, ""))
    }

    fn add(&mut self, flag: &Arg, value: Value) -> Result<()> {
        let long = flag.get_long().unwrap_or_default();
        let text = match value {
            Value::Switch(is_on) if !flag.get_action().takes_values() => {
                self.arguments.extend(is_on.then(|| format!("--{long}").into()));
                return Ok(());
            }
            Value::List(items) if repeats(flag) => return items.into_iter().try_for_each(|item| self.add(flag, item)),
            Value::Table(entries) if entries.is_empty() => return Ok(()),
            Value::Table(entries) if is_among(flag, &TABLES) => self.write_table(flag, &entries)?.into(),
            Value::Table(entries) if takes_pairs(flag) => {
                for (key, value) in &entries {
                    self.add(flag, Value::Text(format!("{key}={}", text_of(value)?.display()).into()))?;
                }
                return Ok(());
            }
            Value::Model(asset) if is_among(flag, &MODELS) => {
                let path = PathBuf::from(format!("<{long} {}>", self.lent.len() + 1));
                self.lent.push((path.clone(), *asset));
                path.into()
            }
            other => text_of(&other)?,
        };
        // Joined by `=`, a value that starts with a dash is no flag.
        self.arguments.push([format!("--{long}=").into(), text].into_iter().collect());
        Ok(())
    }

    fn write_table(&mut self, flag: &Arg, entries: &[(String, Value)]) -> Result<PathBuf> {
        let mut table = table_of(entries)?;
        let is_whole = table.contains_key("remove") || table.values().any(toml::Value::is_table);
        if is_among(flag, &JOINT_TABLES) && !is_whole {
            table = toml::Table::from_iter([("joints".to_owned(), table.into())]);
        }
        table.entry("version").or_insert(1.into());
        let folder = self.folder.take().map_or_else(tempfile::tempdir, Ok).context("cannot make a temporary folder")?;
        let path = self.folder.insert(folder).path().join(keyword(flag));
        std::fs::write(&path, toml::to_string(&table)?).context("cannot write a temporary file")?;
        Ok(path)
    }
}

/// Only numbers make one value together, with commas between them.
fn text_of(value: &Value) -> Result<OsString> {
    let refusal =
        |what: &str| Failure::new(format!("it cannot take {what} there"), "give one value, as its flag takes it");
    let number =
        |item: &Value| if let Value::Number(number) = item { Ok(number.to_string()) } else { Err(refusal("a list")) };
    Ok(match value {
        Value::Switch(is_on) => is_on.to_string().into(),
        Value::Number(number) => number.to_string().into(),
        Value::Text(text) => text.clone(),
        Value::List(items) => items.iter().map(number).collect::<Result<Vec<_>, _>>()?.join(",").into(),
        Value::Model(_) => bail!(refusal("a model")),
        Value::Table(_) => bail!(refusal("a table")),
    })
}

fn table_of(entries: &[(String, Value)]) -> Result<toml::Table> {
    entries.iter().map(|(key, value)| Ok((key.clone(), toml_of(value)?))).collect()
}

fn toml_of(value: &Value) -> Result<toml::Value> {
    Ok(match value {
        &Value::Switch(is_on) => is_on.into(),
        &Value::Number(number) if f64::from(number as i32) == number => (number as i32).into(),
        &Value::Number(number) => number.into(),
        Value::List(items) => items.iter().map(toml_of).collect::<Result<Vec<_>>>()?.into(),
        Value::Table(entries) => table_of(entries)?.into(),
        other => text_of(other)?.to_string_lossy().into_owned().into(),
    })
}
