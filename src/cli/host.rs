//! Stands in for files and streams while another program runs a command on models in its memory.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use crate::Asset;

/// What the program lends to a command, and what it gets back.
#[derive(Default)]
pub struct Host {
    /// What the command's input stands for.
    pub input: Option<Asset>,
    /// Other models, each with the path that stands for it among the flags.
    pub lent: Vec<(PathBuf, Asset)>,
    /// The model that would have gone to stdout.
    pub output: Option<Asset>,
    pub summary: String,
    pub warnings: Vec<String>,
}

thread_local! {
    /// Like the streams that it replaces, it is reached from anywhere. A command on one model reads, writes and
    /// prints on the thread that started it.
    static HOST: RefCell<Option<Host>> = const { RefCell::new(None) };
}

impl Host {
    pub fn serve<R>(self, command: impl FnOnce() -> R) -> (R, Self) {
        /// Puts back what was there before, even after a panic.
        struct Restorer(Option<Host>);
        impl Drop for Restorer {
            fn drop(&mut self) {
                HOST.set(self.0.take());
            }
        }
        let _restorer = Restorer(HOST.replace(Some(self)));
        (command(), HOST.take().unwrap_or_default())
    }
}

fn with<R>(action: impl FnOnce(&mut Host) -> R) -> Option<R> {
    HOST.with_borrow_mut(|host| host.as_mut().map(action))
}

pub fn is_present() -> bool {
    with(|_| ()).is_some()
}

pub fn input() -> Option<Asset> {
    with(|host| host.input.clone())?
}

pub fn lent(path: &Path) -> Option<Asset> {
    with(|host| host.lent.iter().find(|(name, _)| name == path).map(|(_, asset)| asset.clone()))?
}

/// Like the two below, it says whether there is a host to take it.
pub fn keep_output(asset: &Asset) -> bool {
    with(|host| host.output = Some(asset.clone())).is_some()
}

pub fn keep_summary(text: &str) -> bool {
    with(|host| host.summary += text).is_some()
}

pub fn keep_warning(text: &str) -> bool {
    let keep = |host: &mut Host| {
        if host.warnings.iter().all(|known| known != text) {
            host.warnings.push(text.to_owned());
        }
    };
    with(keep).is_some()
}
