//! Text for people and JSON for scripts. Results go to stdout and messages to stderr.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use clap::ValueEnum;
use serde::Serialize;

use super::failure::Failure;
use crate::cli::flag_names::in_flags;
use crate::cli::host;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();

/// The version of every JSON document that we print. Fields are added, never changed.
const JSON_VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Text from a file, with control characters spelled out so that it cannot drive a terminal, start a
/// line of its own or reverse the text around it. The options that the library mentions in it become flags.
pub struct Plain<T>(pub T);

impl<T: Display> Display for Plain<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell =
            |letter: char| if is_unsafe(letter) { letter.escape_default().to_string() } else { letter.to_string() };
        let text = in_flags(&self.0.to_string()).chars().map(spell).collect::<String>();
        // CI runners obey `##[` and `##vso` anywhere, and `::` at the start of a line.
        let text = text.replace("##[", r"##\u{5b}").replace("##vso", r"##\u{76}so");
        formatter.pad(&if text.trim_start().starts_with("::") { text.replacen(':', r"\u{3a}", 1) } else { text })
    }
}

fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

/// Indented JSON that is as safe to print as [`Plain`] text, and reads back unchanged.
pub fn pretty(value: &impl Serialize) -> String {
    let text = in_flags(&serde_json::to_string_pretty(value).expect("reports have only string keys"));
    let mut safe = String::with_capacity(text.len() + 1);
    for letter in text.chars() {
        if (letter != '\n' && is_unsafe(letter)) || (matches!(letter, '[' | 'v') && safe.ends_with("##")) {
            safe += &format!("\\u{:04x}", u32::from(letter));
        } else {
            safe.push(letter);
        }
    }
    safe + "\n"
}

/// `1 vertex`, `12,345 vertices`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {}", groups.join(","), if count == 1 { one } else { many })
}

pub fn json(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        body: T,
    }
    pretty(&Versioned { version: JSON_VERSION, body })
}

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub fn result(text: &str) -> anyhow::Result<()> {
    if host::keep_summary(text) {
        return Ok(());
    }
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write to stdout: {error}")
        }
        _ => Ok(()),
    }
}

pub fn message(text: &str) {
    if host::keep_summary(text) {
        return;
    }
    // With stderr gone there is nowhere left to complain.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

thread_local! {
    static COLLECTED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Returns the texts of the warnings that the job gives on this thread, in place of printing them.
pub fn collect_warnings<R>(job: impl FnOnce() -> R) -> (R, Vec<String>) {
    COLLECTED.set(Some(Vec::new()));
    (job(), COLLECTED.take().unwrap_or_default())
}

/// Each is printed once, though a file may be read many times and a report may repeat what reading it said.
pub fn warning(file: impl Display, text: &str) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if COLLECTED.with_borrow_mut(|collected| collected.as_mut().map(|list| list.push(text.to_owned()))).is_some() {
        return;
    }
    if host::keep_warning(&in_flags(&format!("{file}: {text}"))) {
        return;
    }
    let line = format!("{YELLOW}warning{YELLOW:#}: {}: {}\n", Plain(file), Plain(text));
    if PRINTED.lock().unwrap_or_else(PoisonError::into_inner).insert(line.clone()) {
        message(&line);
    }
}

pub fn error(failure: &Failure) {
    let fix = failure.fix.as_ref().map(|fix| format!("  {BOLD}fix{BOLD:#}: {}\n", Plain(fix))).unwrap_or_default();
    message(&format!("{RED}error{RED:#}: {}\n{fix}", Plain(&failure.problem)));
}

/// The word by which JSON knows an enum's variant, so that text and JSON agree.
pub fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}
