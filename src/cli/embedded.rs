//! Runs the program's commands on models in memory, for a binding to another language. Options go by their flags'
//! names and through the program's own parser, so they cannot drift apart. Nothing is printed, and no `autorig.toml`
//! is read unless `config` names one.
//!
//! ```
//! use autorig::embedded::{self, Value};
//!
//! let bare = embedded::open("fixtures/bare.glb".as_ref(), Vec::new())?.value;
//! let rigged = embedded::step("rig", &bare, vec![("names".into(), Value::Text("unreal".into()))])?;
//! assert!(rigged.value.1.contains("upperarm_l"));
//! # Ok::<(), embedded::Failure>(())
//! ```

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgMatches, Args, FromArgMatches};

use super::commands::{animate, bind, convert, correct, retarget, rig, transfer};
use super::config::baseline::Baseline;
use super::config::check::CheckFlags;
use super::config::file::ConfigFlags;
use super::exit::ExitCode;
use super::flag_names::in_flags;
use super::host::Host;
use super::io::ReadFlags;
use super::keywords::Spelled;
pub use super::keywords::{Keyword, Value};
pub use super::output::Failure;
use super::paths::is_stream;
use crate::{Asset, Finding};

/// The flags that are about printing, or about many files.
const OF_THE_SHELL: [&str; 12] = [
    "dry-run",
    "format",
    "formats",
    "incremental",
    "max-memory",
    "no-config",
    "out-dir",
    "out-format",
    "output",
    "quiet",
    "shard",
    "verbose",
];

/// Options, each under its [`Keyword::name`].
pub type Options = Vec<(String, Value)>;

/// A result, with the warnings that the program would have printed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// What was asked for.
    pub value: T,
    /// Each starts with the name of its file.
    pub warnings: Vec<String>,
}

/// The options of `open`, `check`, `save` or a [`step`].
pub fn keywords(command: &str) -> Result<Vec<Keyword>, Failure> {
    let (mut definition, _) = definition(command).map_err(|error| Failure::of(&error))?;
    definition.build();
    Ok(flags(command, &definition).into_iter().filter(|flag| !flag.is_hide_set()).map(Keyword::of).collect())
}

/// Reads a model as the commands do.
pub fn open(path: &Path, options: Options) -> Result<Outcome<Asset>, Failure> {
    let path = on_disk(path);
    let opened = hosted("open", None, options, Vec::new(), |matches| ReadFlags::from_arg_matches(matches)?.open(path))?;
    Ok(Outcome { value: opened.0, warnings: opened.1.warnings })
}

/// Runs `rig`, `bind`, `animate`, `retarget`, `correct` or `transfer`. It gives the new model, and the report as JSON.
pub fn step(command: &str, asset: &Asset, options: Options) -> Result<Outcome<(Asset, String)>, Failure> {
    let host = write(command, asset, Path::new("-"), options)?;
    let made = host.output.ok_or_else(|| Failure::new(format!("`{command}` made no model"), "name a step"))?;
    Ok(Outcome { value: (made, host.summary), warnings: host.warnings })
}

/// Writes a model as `convert` does, and gives the report as JSON.
pub fn save(asset: &Asset, path: &Path, options: Options) -> Result<Outcome<String>, Failure> {
    let host = write("save", asset, on_disk(path), options)?;
    Ok(Outcome { value: host.summary, warnings: host.warnings })
}

/// Gives the findings that no baseline accepts, and whether they fail the model.
pub fn check(asset: &Asset, options: Options) -> Result<Outcome<(Vec<Finding>, bool)>, Failure> {
    let (value, host) = hosted("check", Some(asset), options, Vec::new(), |matches| {
        let (Checking { read, config, flags }, path) = (Checking::from_arg_matches(matches)?, Path::new(asset.name()));
        let (flags, levels) = config.load(&read.guard)?.check(path, &flags);
        let mut options = flags.options(&levels);
        if let Some(reference) = &flags.same_skeleton {
            options.same_skeleton = Some(crate::joint_tree(&read.open_to_look(reference)?)?);
        }
        let mut findings = crate::check(asset, &options);
        if let Some(baseline) = &flags.baseline {
            findings = Baseline::read(baseline)?.split(path, findings).1;
        }
        findings.iter_mut().for_each(|own| (own.message, own.fix) = (in_flags(&own.message), in_flags(&own.fix)));
        let has_failed = flags.failing().is_some_and(|least| findings.iter().any(|finding| finding.severity >= least));
        Ok((findings, has_failed))
    })?;
    Ok(Outcome { value, warnings: host.warnings })
}

impl From<crate::Error> for Failure {
    /// With flags for the options that it mentions.
    fn from(error: crate::Error) -> Self {
        Self::new(in_flags(&error.problem()), in_flags(error.fix()))
    }
}

#[derive(Args)]
struct Checking {
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    flags: CheckFlags,
}

#[derive(Args)]
struct Threads {
    /// Threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

type Runner = Box<dyn Fn(&ArgMatches) -> Result<ExitCode> + Send + Sync>;

/// A command's flags and, if it writes a model, what runs it.
fn definition(command: &str) -> Result<(clap::Command, Option<Runner>)> {
    fn flags_of<A: Args>() -> clap::Command {
        Threads::augment_args(A::augment_args(
            clap::Command::new("autorig").no_binary_name(true).disable_help_flag(true),
        ))
    }
    fn writing<A: Args + 'static>(run: fn(&A) -> Result<ExitCode>) -> (clap::Command, Option<Runner>) {
        (flags_of::<A>(), Some(Box::new(move |matches| run(&A::from_arg_matches(matches)?))))
    }
    Ok(match command {
        "open" => (flags_of::<ReadFlags>(), None),
        "check" => (flags_of::<Checking>(), None),
        "save" => writing(convert::run),
        "rig" => writing(rig::run),
        "bind" => writing(bind::run),
        "animate" => writing(animate::run),
        "retarget" => writing(retarget::run),
        "correct" => writing(correct::run),
        "transfer" => writing(transfer::run),
        _ => bail!(Failure::new(format!("there is no step `{command}`"), "use the name of a command")),
    })
}

/// The flags that a caller may give.
fn flags<'a>(command: &str, definition: &'a clap::Command) -> Vec<&'a Arg> {
    let applies = |long: &str| match long {
        "scale" | "up" => command == "open",
        "preview" => command == "save",
        _ => !OF_THE_SHELL.contains(&long),
    };
    definition.get_arguments().filter(|flag| flag.get_long().is_some_and(applies)).collect()
}

/// To a program, `-` is a file like any other.
fn on_disk(path: &Path) -> &Path {
    if is_stream(path) { Path::new("./-") } else { path }
}

fn write(command: &str, asset: &Asset, output: &Path, options: Options) -> Result<Host, Failure> {
    let output = ["--output=".as_ref(), output.as_os_str()].into_iter().collect();
    let fixed = vec![output, "--format=json".into(), "--quiet".into(), "--".into(), asset.name().into()];
    let run = |matches: &ArgMatches| definition(command)?.1.context("it writes no model")?(matches);
    Ok(hosted(command, Some(asset), options, fixed, run)?.1)
}

/// Parses the options, followed by the `fixed` arguments, and does the work with a [`Host`] for its streams.
fn hosted<T: Send>(
    command: &str,
    input: Option<&Asset>,
    options: Options,
    fixed: Vec<OsString>,
    work: impl FnOnce(&ArgMatches) -> Result<T> + Send,
) -> Result<(T, Host), Failure> {
    let (mut definition, _) = definition(command).map_err(|error| Failure::of(&error))?;
    definition.build();
    let has_config = options.iter().any(|(name, _)| name == "config");
    let no_config = definition.get_arguments().any(|flag| flag.get_long() == Some("no-config")) && !has_config;
    let mut spelled = Spelled::new(&flags(command, &definition), options).map_err(|error| Failure::of(&error))?;
    let arguments = spelled.arguments.drain(..).chain(no_config.then(|| "--no-config".into())).chain(fixed);
    let matches = definition.try_get_matches_from(arguments).map_err(|error| misuse(&error))?;

    let host = Host { input: input.cloned(), lent: std::mem::take(&mut spelled.lent), ..Host::default() };
    let serve = || host.serve(|| work(&matches));
    let (result, mut host) = match matches.get_one::<NonZeroUsize>("threads") {
        Some(threads) => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(super::values::MOST_THREADS));
            let refusal = |error| Failure::new(format!("cannot start the threads: {error}"), "ask for fewer");
            pool.build().map_err(refusal)?.install(serve)
        }
        None => serve(),
    };
    // What was wrong with the file was said when it was opened.
    let said =
        input.into_iter().flat_map(|asset| asset.warnings().iter().map(|own| format!("{}: {own}", asset.name())));
    said.for_each(|old| host.warnings.retain(|new| *new != in_flags(&old)));
    let worded = |text: &str| spelled.without_folder(&in_flags(text));
    result.map(|value| (value, host)).map_err(|error| {
        let Failure { problem, fix } = Failure::of(&error);
        Failure { problem: worded(&problem), fix: fix.as_deref().map(worded) }
    })
}

/// Clap's message, less its advice on the shell.
fn misuse(error: &clap::Error) -> Failure {
    let text = error.render().to_string();
    let is_of_the_shell = |part: &&str| part.starts_with("Usage:") || part.starts_with("For more information");
    let parts: Vec<&str> =
        text.trim_start_matches("error: ").split("\n\n").take_while(|part| !is_of_the_shell(part)).collect();
    Failure { problem: parts.join("\n").trim_end().to_owned(), fix: None }
}
