//! `autorig compare`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;

use crate::cli::batch::inputs;
use crate::cli::exit::ExitCode;
use crate::cli::io::ReadFlags;
use crate::cli::output;
use crate::cli::output::{Failure, Format, GREEN, Plain, RED, counted};
use crate::cli::values::non_negative;
use crate::{CompareOptions, Comparison, JointDifference};

const WORST_JOINTS: usize = 5;

#[derive(Args)]
pub struct Arguments {
    /// The reference, whose skeleton poses both; or a folder of them
    a: PathBuf,
    /// The same mesh with other weights; or a folder with the same file names
    b: PathBuf,
    /// Exit 1 if the mean posed distance is over this percentage of the diagonal
    #[arg(long, value_name = "X", value_parser = non_negative)]
    max_error: Option<f64>,
    /// Exit 1 if it is over this percentage in the flesh of any one joint
    #[arg(long, value_name = "X", value_parser = non_negative)]
    max_region_error: Option<f64>,
    /// Pose both by the reference's animations, in place of the test poses
    #[arg(long)]
    clips: bool,
    /// Search folders for these formats too, besides glTF
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    formats: Vec<inputs::Wanted>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    read: ReadFlags,
}

/// One name in either of two folders.
#[derive(Serialize)]
struct Pair {
    path: String,
    failed: bool,
    /// Why it failed.
    problems: Vec<String>,
    #[serde(flatten)]
    comparison: Option<Comparison>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let failed = match (arguments.a.is_dir(), arguments.b.is_dir()) {
        (false, false) => compare_files(arguments)?,
        (true, true) => compare_folders(arguments)?,
        (is_first, _) => {
            let (folder, other) = if is_first { (&arguments.a, &arguments.b) } else { (&arguments.b, &arguments.a) };
            let problem = format!("{} is a folder, and {} is not", folder.display(), other.display());
            bail!(Failure::new(problem, "name two files, or two folders"))
        }
    };
    Ok(if failed { ExitCode::FoundSomething } else { ExitCode::Success })
}

fn compare_files(arguments: &Arguments) -> Result<bool> {
    let comparison = arguments.compare(&arguments.a, &arguments.b)?;
    output::result(&match arguments.format {
        Format::Json => output::json(&comparison),
        Format::Text => describe(&comparison)?,
    })?;
    let excesses = arguments.excesses(&comparison);
    excesses.iter().for_each(|excess| output::message(&format!("{RED}failed{RED:#}: {}\n", Plain(excess))));
    Ok(!excesses.is_empty())
}

/// A file that is in one folder only, or that cannot be compared, fails, and the run goes on.
fn compare_folders(arguments: &Arguments) -> Result<bool> {
    let mut names = BTreeSet::new();
    for folder in [&arguments.a, &arguments.b] {
        let found = inputs::find(std::slice::from_ref(folder), &arguments.formats, None)?;
        found.warn_of_skipped();
        names.extend(found.inputs.iter().map(|input| input.below.clone()));
    }
    let pair = |name: &PathBuf| {
        let (a, b) = (arguments.a.join(name), arguments.b.join(name));
        let (problems, comparison) = match [&a, &b].into_iter().find(|path| !path.exists()) {
            Some(missing) => (vec![format!("there is no {}", inputs::shown(missing))], None),
            None => match arguments.compare(&a, &b) {
                Ok(comparison) => (arguments.excesses(&comparison), Some(comparison)),
                Err(error) => (vec![Failure::of(&error).problem], None),
            },
        };
        Pair { path: inputs::shown(name), failed: !problems.is_empty(), problems, comparison }
    };
    let files: Vec<Pair> = names.iter().map(pair).collect();
    output::result(&match arguments.format {
        Format::Json => output::json(&serde_json::json!({"files": files})),
        Format::Text => describe_pairs(&files)?,
    })?;
    Ok(files.iter().any(|file| file.failed))
}

impl Arguments {
    fn compare(&self, a: &Path, b: &Path) -> Result<Comparison> {
        let options = CompareOptions { clips: self.clips };
        Ok(crate::compare(&self.read.open_to_look(a)?, &self.read.open_to_look(b)?, &options)?)
    }

    /// A sentence for each limit that is exceeded.
    fn excesses(&self, comparison: &Comparison) -> Vec<String> {
        let mean = comparison.mean_posed_distance;
        let overall = (self.max_error.filter(|&most| mean > most))
            .map(|most| format!("the mean posed distance of {mean:.4}% is over --max-error {most}"));
        let regional = (worst_region(comparison).zip(self.max_region_error))
            .filter(|(joint, most)| joint.region_distance > *most)
            .map(|(JointDifference { name, region_distance, .. }, most)| {
                format!("the posed distance of {region_distance:.4}% around {name} is over --max-region-error {most}")
            });
        overall.into_iter().chain(regional).collect()
    }
}

fn worst_region(comparison: &Comparison) -> Option<&JointDifference> {
    comparison.joints.iter().max_by(|a, b| a.region_distance.total_cmp(&b.region_distance))
}

fn describe_pairs(pairs: &[Pair]) -> Result<String> {
    let mut text = String::new();
    for pair in pairs {
        if let Some(comparison) = &pair.comparison {
            let (mean, worst) = (comparison.mean_posed_distance, comparison.max_region_distance);
            let joint =
                worst_region(comparison).map(|joint| format!(" around {}", Plain(&joint.name))).unwrap_or_default();
            writeln!(text, "{}: mean {mean:.4}%, worst region {worst:.4}%{joint}", Plain(&pair.path))?;
        }
        for problem in &pair.problems {
            writeln!(text, "{}: {RED}failed{RED:#}: {}", Plain(&pair.path), Plain(problem))?;
        }
    }
    let failed = pairs.iter().filter(|pair| pair.failed).count();
    let style = if failed == 0 { GREEN } else { RED };
    writeln!(text, "Compared {}, {style}{failed} failed{style:#}", counted(pairs.len(), "file", "files"))?;
    Ok(text)
}

fn describe(comparison: &Comparison) -> Result<String> {
    let mut text = format!("Compared {}\n", counted(comparison.vertices, "vertex", "vertices"));
    writeln!(
        text,
        "  weight distance: mean {:.4}, most {:.4} (L1, 0 to 2)",
        comparison.mean_weight_distance, comparison.max_weight_distance
    )?;
    writeln!(
        text,
        "  posed distance:  mean {:.4}%, most {:.4}% of the diagonal",
        comparison.mean_posed_distance, comparison.max_posed_distance
    )?;
    if let Some(joint) = worst_region(comparison) {
        writeln!(text, "  worst region:    mean {:.4}% around {}", joint.region_distance, Plain(&joint.name))?;
    }
    for (rank, joint) in comparison.joints.iter().take(WORST_JOINTS).enumerate() {
        let heading = if rank == 0 { "Worst joints, by their share of the means\n" } else { "" };
        writeln!(
            text,
            "{heading}  {:24} weight {:.4}  posed {:.4}%",
            Plain(&joint.name),
            joint.weight_distance,
            joint.posed_distance
        )?;
    }
    Ok(text)
}
