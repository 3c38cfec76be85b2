//! A command that makes a model from a model, and the flags that say which files it works on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::workers::ManyFlags;
use crate::cli::config::file::ConfigFlags;
use crate::cli::guard::editable::Editable;
use crate::cli::guard::gate::File;
use crate::cli::io::ReadFlags;
use crate::cli::io::WriteFlags;
use crate::cli::output::Format;
use crate::cli::paths::extension;
use crate::{Asset, Progress};

pub trait Verb: Sync {
    /// As in "would bind" and "bound".
    const NAME: &str;
    const DONE: &str;
    /// Its fields follow `input` and `output` in the JSON summary.
    type Report: Serialize;

    /// The other models, motions and tables that are read for this input, which no output may replace.
    fn side_inputs(&self, input: &Path) -> Vec<PathBuf>;
    /// All else that this input's output depends on, as text.
    fn settings(&self, input: &Path) -> String;
    fn apply(&self, input: &Path, asset: Asset, progress: Option<Progress>) -> Result<(Asset, Self::Report)>;
    fn warnings(report: &mut Self::Report) -> &mut Vec<crate::Warning>;
    fn summary(report: &Self::Report, output: &Path) -> Result<String>;

    /// What the summary says may be wrong. A batch prints no summaries, and warns of this instead.
    fn doubts(_: &Self::Report) -> Option<String> {
        None
    }

    /// The animations that it added, of which some may have taken the place and the name of others.
    fn added_clips(_: &Self::Report) -> Vec<&str> {
        Vec::new()
    }

    /// Of the animations that the input had, those that it did not replace.
    fn kept_clips(mut names: Vec<String>, report: &Self::Report) -> Vec<String> {
        names.retain(|name| !Self::added_clips(report).contains(&name.as_str()));
        names
    }

    /// A file that is written together with the model, for the user to edit.
    fn editable(&self, _: &Self::Report) -> Option<Editable<'_>> {
        None
    }
}

#[derive(Args)]
pub struct FileFlags {
    /// A glTF, FBX, OBJ, STL or PLY file, or - for glTF on stdin; with --out-dir, any number of files and folders
    #[arg(required = true, value_name = "PATH")]
    pub inputs: Vec<PathBuf>,
    /// The file to write: .glb, .gltf, .fbx, .vrm or .vrma, or - for a GLB on stdout
    #[arg(short, long, value_name = "FILE", required_unless_present = "out_dir", conflicts_with_all = ["out_dir", "out_format", "incremental", "dry_run", "shard"])]
    pub output: Option<PathBuf>,
    /// Also draw a preview sheet beside each output, as NAME.preview.png
    #[arg(long)]
    pub preview: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Print only warnings and errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also print the time of each stage or, with --out-dir, each file
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub read: ReadFlags,
    #[command(flatten)]
    pub write: WriteFlags,
    #[command(flatten)]
    pub config: ConfigFlags,
    #[command(flatten)]
    pub many: ManyFlags,
    /// Write all outputs below this folder, in the inputs' folder tree
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// The format of the outputs in --out-dir [default: a glTF input's own, and glb for the others]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = ["glb", "gltf", "fbx", "vrm", "vrma"])]
    pub out_format: Option<String>,
    /// Skip files whose content, options and autorig version are as in the last such run
    #[arg(long)]
    pub incremental: bool,
    /// List what would be done, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn sheet_path(output: &Path) -> PathBuf {
    output.with_extension("preview.png")
}

impl FileFlags {
    /// Whether this input's output is called .vrm.
    pub fn writes_vrm(&self, input: &Path) -> bool {
        let wanted = self.output.as_deref().map(extension).or(self.out_format.as_deref().map(str::to_lowercase));
        wanted.unwrap_or_else(|| extension(input)) == "vrm"
    }

    /// The preview sheet that goes beside the output, if one is asked for.
    pub fn sheet(&self, asset: &Asset, output: &Path) -> Result<Option<File>> {
        let picture = self.preview.then(|| crate::preview(asset, None, &Default::default())).transpose()?;
        Ok(picture.map(|bytes| File { path: sheet_path(output), bytes }))
    }
}
