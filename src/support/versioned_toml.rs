//! The TOML files that users keep and edit: the config, markers and joint maps.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::error::{Checked, Error, Fault};
use super::files::read_at_most;
use super::text;

/// Room for a line for each joint that a skin can have.
const MOST_BYTES: usize = 16 << 20;

/// One kind of file. Each has a top-level `version`, which is 1 if it is left out.
pub struct TomlFormat {
    /// Such as `a joint map`.
    pub noun: &'static str,
    /// The version that this program reads and writes.
    pub version: i64,
    /// Turns the parser's message into a cause and a fix.
    pub explain: fn(String) -> (String, String),
}

impl TomlFormat {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        read_at_most(path, MOST_BYTES, self.noun)
    }

    /// `T` must accept the key `version`.
    pub fn parse<T: DeserializeOwned>(&self, bytes: &[u8]) -> Checked<T> {
        let text = text::decode(bytes);
        text::require_utf8(&text)?;
        let describe = |error: toml::de::Error| {
            let breaks_before = |end: usize| text.bytes().take(end).filter(|&byte| byte == b'\n').count();
            let line = error.span().map(|span| format!("line {}", 1 + breaks_before(span.start)));
            let (cause, fix) = (self.explain)(error.message().trim().replace('\n', ", "));
            Fault::new(line.unwrap_or_default(), cause, fix)
        };
        // The version comes first: a newer format's keys are not typing mistakes.
        let (table, known) = (text.parse::<toml::Table>().map_err(describe)?, self.version);
        if let Some(version) = table.get("version").filter(|version| version.as_integer() != Some(known)) {
            let cause = format!("its version is {version}, and this autorig reads version {known}");
            return Err(Fault::new("", cause, format!("upgrade autorig, or write `version = {known}`")));
        }
        toml::from_str(&text).map_err(describe)
    }
}
