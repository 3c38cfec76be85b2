//! A verb on one file: `-o FILE`.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::verb::{FileFlags, Verb};
use crate::cli::exit::ExitCode;
use crate::cli::guard::gate::{ModelPlace, refuse_false_vrm};
use crate::cli::output::{Failure, Format, Stopwatch};
use crate::cli::paths::is_stream;
use crate::cli::{io, output};

#[derive(Serialize)]
struct Summary<'a, R> {
    input: String,
    output: String,
    #[serde(flatten)]
    report: &'a R,
}

pub fn run_one<V: Verb>(verb: &V, arguments: &FileFlags, input: &Path, output: &Path) -> Result<ExitCode> {
    let (place, guard) = (ModelPlace { path: output, revises: Some(input) }, &arguments.read.guard);
    guard.note_read(verb.side_inputs(input));
    guard.permit_model(place)?;
    if arguments.preview && is_stream(output) {
        bail!(Failure::new("--preview writes beside the output, and stdout has no folder", "name a file with -o"));
    }
    let (watch, bar) = Stopwatch::start(!arguments.quiet);
    let asset = arguments.read.open(input)?;
    let old_clips = asset.clip_names();
    let (asset, mut report) = verb.apply(input, asset, Some(watch.observer()))?;
    watch.begin("write");
    refuse_false_vrm(&asset, output)?;
    let sheet = arguments.sheet(&asset, output)?;
    let (asset, lost) = arguments.write.prepare(asset, output, &V::kept_clips(old_clips, &report))?;
    V::warnings(&mut report).extend(lost);
    let (editable, kept) = verb.editable(&report).map(|editable| editable.place(guard)).transpose()?.unzip();
    let files: Vec<_> = sheet.into_iter().chain(editable).collect();
    guard.write(Some((&asset, place)), &files)?;
    let seconds = watch.seconds();
    // Freeing a large document takes a while, which a process that is about to end need not wait for.
    drop(std::thread::Builder::new().spawn(move || drop(asset)));
    drop(bar);

    let warnings = V::warnings(&mut report).iter().map(|warning| &warning.message).chain(kept.iter().flatten());
    warnings.for_each(|warning| output::warning(input.display(), warning));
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
