//! A verb on one file: `-o FILE`.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::verb::{FileFlags, Verb, write_outputs};
use crate::cli::exit::ExitCode;
use crate::cli::output::{Failure, Format, Stopwatch};
use crate::cli::{io, output};

#[derive(Serialize)]
struct Summary<'a, R> {
    input: String,
    output: String,
    #[serde(flatten)]
    report: &'a R,
}

pub fn run_one<V: Verb>(verb: &V, arguments: &FileFlags, input: &Path, output: &Path) -> Result<ExitCode> {
    io::check_output(output)?;
    io::protect_side_inputs(input, &verb.side_inputs(input), output)?;
    if arguments.preview && io::is_stream(output) {
        bail!(Failure::new("--preview writes beside the output, and stdout has no folder", "name a file with -o"));
    }
    let (watch, bar) = Stopwatch::start(!arguments.quiet);
    let (asset, report) = verb.apply(input, arguments.read.open(input)?, Some(watch.observer()))?;
    watch.begin("write");
    let (asset, engine_warning) = arguments.write.prepare(asset)?;
    write_outputs(&asset, output, arguments.preview)?;
    let seconds = watch.seconds();
    // The process is about to end, and frees a large document faster than we can.
    std::mem::forget(asset);
    drop(bar);

    V::warnings(&report).iter().chain(&engine_warning).for_each(|warning| output::warning(input.display(), warning));
    match arguments.format {
        Format::Json => io::summarize(
            &output::json(&Summary {
                input: input.display().to_string(),
                output: output.display().to_string(),
                report: &report,
            }),
            output,
        )?,
        Format::Text if arguments.quiet => {}
        Format::Text => io::summarize(&V::summary(&report, output)?, output)?,
    }
    if arguments.verbose {
        let total = ("total", seconds.iter().map(|stage| stage.1).sum());
        output::message(
            &seconds
                .iter()
                .chain([&total])
                .map(|(stage, seconds)| format!("{stage:>9} {:9.1} ms\n", seconds * 1e3))
                .collect::<String>(),
        );
    }
    Ok(ExitCode::Success)
}
