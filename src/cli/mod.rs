//! Arguments, printing and exit codes.

mod batch;
mod browser;
mod commands;
mod config;
pub mod embedded;
mod exit;
mod flag_names;
mod guard;
mod host;
mod io;
mod keywords;
mod output;
mod paths;
mod studio;
mod values;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    animate, bind, check, compare, convert, correct, explain, inspect, manual, pose, preview, retarget, rig, transfer,
    weights,
};
use exit::ExitCode;
use output::Failure;
use values::MOST_THREADS;

/// Rigs, skins, corrects and animates 3D characters, and writes glTF or FBX.
#[derive(Parser)]
#[command(name = "autorig", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; the output is the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a skeleton to a bare mesh, and skin it
    Rig(rig::Arguments),
    /// Open a page in which to rig a model, correct it by hand and download it
    Studio(commands::studio::Arguments),
    /// Compute skin weights and write the skinned file
    Bind(bind::Arguments),
    /// Show the meshes, their parts and the joints' roles, as bind sees them
    Inspect(inspect::Arguments),
    /// Find faults of topology, rigs and weights in files and folders
    Check(check::Arguments),
    /// Say what a rule of check finds and why it matters
    Explain(explain::Arguments),
    /// Measure how far two skinnings of one mesh are apart
    Compare(compare::Arguments),
    /// Draw the weights, test poses or topology, or write a page to explore them in
    Preview(preview::Arguments),
    /// Write a posed character as a static model
    Pose(pose::Arguments),
    /// Correct, export or import existing weights
    Weights(weights::Arguments),
    /// Copy weights from a body or a proxy onto other meshes
    Transfer(transfer::Arguments),
    /// Turn a model into glTF or FBX
    Convert(convert::Arguments),
    /// Add an idle, a walk, a run and more, generated from the body itself
    Animate(animate::Arguments),
    /// Add animations from motion capture or from another character
    Retarget(retarget::Arguments),
    /// Add twist joints and corrective shapes, so that limbs keep their volume
    Correct(correct::Arguments),
    /// Print a shell completion script
    Completions(manual::CompletionArguments),
    /// Print the man page
    Man,
}

/// Does all that the `autorig` program does with these arguments, of which the first is the program's name, and
/// returns its exit code. It takes over the standard streams and sets up the process's threads, so call it once.
///
/// ```
/// assert_eq!(autorig::run_command_line(["autorig", "check", "fixtures/gone.glb"]), 2);
/// ```
pub fn run_command_line(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let code = match Cli::try_parse_from(arguments) {
        Ok(cli) => run(cli).unwrap_or_else(|error| {
            output::error(&Failure::of(&error));
            ExitCode::BadInput
        }),
        Err(usage) => {
            // With the stream gone there is nowhere left to complain.
            let _ = usage.print();
            if usage.use_stderr() { ExitCode::BadInput } else { ExitCode::Success }
        }
    };
    // Another language's runtime does not flush Rust's buffer when it exits.
    let _ = std::io::Write::flush(&mut std::io::stdout());
    code as u8
}

fn run(cli: Cli) -> Result<ExitCode> {
    let threads = cli.threads.map_or(0, |threads| threads.get().min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()
        .context("cannot start the threads; ask for fewer with --threads")?;
    match cli.command {
        Command::Rig(arguments) => rig::run(&arguments),
        Command::Studio(arguments) => commands::studio::run(&arguments),
        Command::Bind(arguments) => bind::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Preview(arguments) => preview::run(&arguments),
        Command::Pose(arguments) => pose::run(&arguments),
        Command::Weights(arguments) => weights::run(&arguments),
        Command::Transfer(arguments) => transfer::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Animate(arguments) => animate::run(&arguments),
        Command::Retarget(arguments) => retarget::run(&arguments),
        Command::Correct(arguments) => correct::run(&arguments),
        Command::Completions(arguments) => manual::completions(&arguments, Cli::command()),
        Command::Man => manual::man(Cli::command()),
    }
}
