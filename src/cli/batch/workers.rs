//! Works through many files at once, within a memory budget.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::{Context, Result};
use clap::Args;

use super::inputs::{Shard, Wanted};
use crate::Asset;
use crate::cli::output::{Bar, Plain};

#[derive(Args)]
#[command(next_help_heading = "Many files")]
pub struct ManyFlags {
    /// Search folders for these formats too, besides glTF
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    pub formats: Vec<Wanted>,
    /// Take only the Kth of N equal shares of the files, for one job of a CI matrix
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Start no file that would take the estimated memory in use over this; a larger one runs alone
    #[arg(long, value_name = "MB", default_value = "2048")]
    pub max_memory: NonZeroUsize,
}

pub struct Budget {
    total: usize,
    in_use: Mutex<usize>,
    freed: Condvar,
}

/// Memory that is spoken for until this is dropped.
pub struct Claim<'a>(&'a Budget, usize);

impl Budget {
    /// Waits until there is room to work on the asset.
    pub fn claim(&self, asset: &Asset) -> Claim<'_> {
        let bytes = asset.memory_estimate().min(self.total);
        let in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        *self
            .freed
            .wait_while(in_use, |in_use| *in_use + bytes > self.total)
            .unwrap_or_else(PoisonError::into_inner) += bytes;
        Claim(self, bytes)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        *self.0.in_use.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}

/// Calls `work` with the index of each path, and returns the results in order.
pub fn run<T: Send>(
    paths: &[&PathBuf],
    flags: &ManyFlags,
    show_progress: bool,
    work: impl Fn(usize, &Budget) -> T + Sync,
) -> Result<Vec<T>> {
    let budget = Budget {
        total: flags.max_memory.get().saturating_mul(1 << 20).min(usize::MAX / 2),
        in_use: Mutex::new(0),
        freed: Condvar::new(),
    };
    let threads = rayon::current_num_threads();
    let workers = threads.min(paths.len()).max(1);
    let (next, bar) = (AtomicUsize::new(0), Bar::new(paths.len(), show_progress));
    // Each worker has a pool of its own: in a shared one, a thread that waits for memory could be
    // holding up the very file that it waits for.
    let worker = || -> Result<Vec<(usize, T)>> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads / workers)
            .build()
            .context("cannot start the threads; ask for fewer with --threads")?;
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < paths.len());
        let one = |index: usize| {
            bar.bar.set_message(Plain(paths[index].display()).to_string());
            let result = pool.install(|| work(index, &budget));
            bar.bar.inc(1);
            (index, result)
        };
        Ok(indices.map(one).collect())
    };
    let shares = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
        handles
            .into_iter()
            .map(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Result<Vec<_>>>()
    })?;
    let mut results: Vec<(usize, T)> = shares.into_iter().flatten().collect();
    results.sort_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

/// Turns a panic on one file into that file's failure, so that the others are still done.
pub fn contained<T>(path: &std::path::Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let problem = format!("{}: autorig failed on this file, by a fault of its own", path.display());
        Err(crate::cli::output::Failure::new(problem, "report it, with the message above").into())
    })
}
