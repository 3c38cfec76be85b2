//! Markers and joint maps, which are written in order to be edited. An edited one is never replaced.

use std::path::Path;

use anyhow::{Result, bail};

use super::gate::{File, Guard};
use crate::cli::output::Failure;
use crate::cli::paths::is_stream;

/// Starts the last line, which holds a checksum of the lines before it.
const SEAL: &str = "# Once this file is edited, autorig leaves it alone. Checksum as written: ";

pub struct Editable<'a> {
    pub path: &'a Path,
    pub text: String,
    /// Such as `a joint map`.
    pub noun: &'static str,
    /// Whether a file is of this kind.
    pub opens: fn(&Path) -> bool,
}

impl Editable<'_> {
    /// The file to write. If the user's own has the name, this one gets `NAME.new.toml` and a warning to go with it.
    pub fn place(&self, guard: &Guard) -> Result<(File, Option<String>)> {
        let mut path = self.path.to_owned();
        refuse_other_kinds(guard, self)?;
        while !self.is_free(guard, &path) {
            path.set_extension("new.toml");
        }
        let kept = (path != self.path).then(|| {
            format!("{} is kept, as it is edited or in use; the new one is {}", self.path.display(), path.display())
        });
        Ok((File { path, bytes: sealed(&self.text).into_bytes() }, kept))
    }

    /// For a run that fails, and so may add a file but change none.
    pub fn place_anew(&self, guard: &Guard) -> Result<File> {
        refuse_other_kinds(guard, self)?;
        let (mut path, bytes) = (self.path.to_owned(), sealed(&self.text).into_bytes());
        while !is_stream(&path) && path.is_file() && !std::fs::read(&path).is_ok_and(|old| old == bytes) {
            path.set_extension("new.toml");
        }
        Ok(File { path, bytes })
    }

    fn is_free(&self, guard: &Guard, path: &Path) -> bool {
        let is_unedited = |old: String| {
            // Git may have changed the line endings.
            let old = old.replace("\r\n", "\n");
            let is_sealed = old.rsplit_once(SEAL).is_some_and(|(body, _)| sealed(body) == old);
            old.is_empty() || old == self.text || (is_sealed && (self.opens)(path))
        };
        is_stream(path)
            || !path.is_file()
            || (!guard.has_read(path) && std::fs::read_to_string(path).is_ok_and(is_unedited))
    }
}

fn refuse_other_kinds(guard: &Guard, &Editable { path, noun, opens, .. }: &Editable) -> Result<()> {
    let has_content = !is_stream(path) && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    if has_content && opens(path) {
        return Ok(());
    }
    guard.permit_file(path)?;
    if has_content {
        let problem = format!("{}: the file is there already, and cannot be read as {noun}", path.display());
        bail!(Failure::new(problem, "name another file, or delete that one"));
    }
    Ok(())
}

fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{}\n", &blake3::hash(text.as_bytes()).to_hex()[..16])
}
