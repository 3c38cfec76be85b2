//! The files of one drop, as the page sends them: a line of JSON that lists them, and then their contents.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use serde::Deserialize;

use crate::cli::output::Failure;

/// The most that one drop may hold. It stays in memory.
pub const MOST_BYTES: u64 = 1 << 30;
const MOST_FILES: usize = 2000;
const MOST_LIST_BYTES: u64 = 4 << 20;

/// Contents by their paths, which have `/` between their parts and lead only downward.
pub type Files = BTreeMap<String, Bytes>;

#[derive(Deserialize)]
struct Entry {
    path: String,
    size: u64,
}

/// The limits are checked before any content is read.
pub fn read_upload(mut body: impl BufRead) -> Result<Files> {
    let mut line = Vec::new();
    body.by_ref().take(MOST_LIST_BYTES).read_until(b'\n', &mut line).context("the upload broke off")?;
    let entries: Vec<Entry> = serde_json::from_slice(&line)
        .map_err(|_| Failure::new("the upload has no list of its files, or too long a one", "drop fewer files"))?;
    check_limits(&entries)?;
    let read = |Entry { path, size }: Entry| {
        check_path(&path)?;
        let mut content = Vec::new();
        let is_whole = body.by_ref().take(size).read_to_end(&mut content).is_ok_and(|read| read as u64 == size);
        ensure!(is_whole, Failure::new(format!("{path}: the upload broke off"), "drop it again"));
        Ok((path, content.into()))
    };
    entries.into_iter().map(read).collect()
}

fn check_limits(entries: &[Entry]) -> Result<()> {
    let Some(largest) = entries.iter().max_by_key(|entry| entry.size) else {
        bail!(Failure::new("the drop holds no file", "drop a model, or a folder with one"));
    };
    if entries.len() > MOST_FILES {
        let problem = format!("the drop holds {} files, over the limit of {MOST_FILES}", entries.len());
        bail!(Failure::new(problem, "drop only the model and its side files"));
    }
    if entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.size)) > MOST_BYTES {
        let problem = format!("{}: the drop is over the limit of {} GiB", largest.path, MOST_BYTES >> 30);
        bail!(Failure::new(problem, "open it with `autorig studio FILE`, or drop fewer files"));
    }
    Ok(())
}

pub fn check_path(path: &str) -> Result<()> {
    let is_plain = |part: &str| {
        let mut components = Path::new(part).components();
        matches!((components.next(), components.next()), (Some(Component::Normal(_)), None))
            && !part.contains(|letter: char| letter == '\\' || letter.is_control())
    };
    let problem = format!("{}: that is no plain file name", path.escape_debug());
    ensure!(path.split('/').all(is_plain), Failure::new(problem, "rename the file, and drop it again"));
    Ok(())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
