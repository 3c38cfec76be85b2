//! Arguments, printing and exit codes. Each subcommand has a file.

mod bind;
mod bind_flags;
mod inspect;
mod io;
mod output;
mod progress;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

/// Bad input or usage. 1 is kept for checks that find something.
const BAD_INPUT: u8 = 2;
const MOST_THREADS: usize = 256;

/// Automatic skin weights for glTF characters.
#[derive(Parser)]
#[command(name = "autorig", version, propagate_version = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; the output is the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Compute skin weights and write the skinned file
    Bind(bind::Arguments),
    /// Show the meshes, their topology and the joints' roles, as bind sees them
    Inspect(inspect::Arguments),
}

pub fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::from(BAD_INPUT)
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    let threads = cli.threads.map_or(0, |threads| threads.get().min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()
        .context("cannot start the threads; ask for fewer with --threads")?;
    match cli.command {
        Command::Bind(arguments) => bind::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
    }
}
