//! Opens a file or an address in the program that the desktop has for it.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::cli::output;

fn opener() -> &'static str {
    match std::env::consts::OS {
        "windows" => "explorer",
        "macos" => "open",
        _ => "xdg-open",
    }
}

pub fn open(path: &Path) {
    // An absolute path cannot be taken for an option.
    warn_if_failed(path.display(), std::path::absolute(path).and_then(start));
}

pub fn open_address(address: &str) {
    warn_if_failed("the studio", start(address));
}

/// Some openers last as long as the browser, so none is waited for.
fn start(target: impl AsRef<OsStr>) -> io::Result<()> {
    Command::new(opener())
        .arg(target)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map(drop)
}

/// The user can still open it by hand, so a failure is only a warning.
fn warn_if_failed(what: impl Display, started: io::Result<()>) {
    if let Err(error) = started {
        output::warning(what, &format!("cannot start {} to open it: {error}", opener()));
    }
}
