//! `autorig convert`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::cli::batch::run::run_verb;
use crate::cli::batch::verb::{FileFlags, Verb};
use crate::cli::exit::ExitCode;
use crate::cli::output::{GREEN, Plain, counted};
use crate::{Asset, ConvertReport, Progress};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    files: FileFlags,
}

struct Convert;

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    run_verb(&Convert, &arguments.files)
}

impl Verb for Convert {
    const NAME: &'static str = "convert";
    const DONE: &'static str = "converted";
    type Report = ConvertReport;

    fn side_inputs(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn settings(&self, _: &Path) -> String {
        String::new()
    }

    fn apply(&self, _: &Path, asset: Asset, _: Option<Progress>) -> Result<(Asset, ConvertReport)> {
        Ok(crate::convert(asset)?)
    }

    fn warnings(report: &mut ConvertReport) -> &mut Vec<crate::Warning> {
        &mut report.warnings
    }

    fn summary(report: &ConvertReport, output: &Path) -> Result<String> {
        let counts = [
            (report.meshes, "mesh", "meshes"),
            (report.triangles, "triangle", "triangles"),
            (report.morph_targets, "morph target", "morph targets"),
            (report.joints, "joint", "joints"),
            (report.clips.len(), "clip", "clips"),
        ];
        let present = counts.into_iter().filter(|count| count.0 > 0);
        let words: Vec<String> = present.map(|(count, one, many)| counted(count, one, many)).collect();
        let contents = if words.is_empty() { "an empty scene".to_owned() } else { words.join(", ") };
        Ok(format!("{GREEN}Converted{GREEN:#} {contents}: {}\n", Plain(output.display())))
    }
}
