//! Inputs and outputs as the command line names them: `-` is a standard stream.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use crate::cli::guard::gate::{Guard, ModelPlace, refuse_false_vrm};
use crate::cli::output::Failure;
use crate::cli::paths::{extension, is_bvh, is_stream};
use crate::cli::{host, output};
use crate::{Asset, ModelFormat, ReadOptions, UpAxis, Warning};

#[derive(Args, Clone, Default)]
pub struct ReadFlags {
    /// Also read side files from below this folder; by default they must be below the asset's own
    #[arg(long, value_name = "DIR", display_order = 800)]
    pub allow_root: Option<PathBuf>,
    /// Metres in one unit of an OBJ, STL or PLY file, such as 0.001 for millimetres [default: 1]
    #[arg(long, value_name = "FACTOR", display_order = 801)]
    scale: Option<f64>,
    /// The axis that points up in an OBJ, STL or PLY file [default: y]
    #[arg(long, value_enum, value_name = "AXIS", ignore_case = true, allow_hyphen_values = true, display_order = 802)]
    up: Option<Up>,
    /// It is told of every file that is read through these flags.
    #[arg(skip)]
    pub guard: Arc<Guard>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Up {
    X,
    Y,
    Z,
    #[value(name = "-x")]
    MinusX,
    #[value(name = "-y")]
    MinusY,
    #[value(name = "-z")]
    MinusZ,
}

#[derive(Args, Clone)]
pub struct WriteFlags {
    /// Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it
    #[arg(long, display_order = 799)]
    pub decompress: bool,
}

impl WriteFlags {
    /// The asset as it is to be written to `path`, and what that format cannot hold. A .vrma gets the clips that are not
    /// among the `old_clips`, or all if none is new.
    pub fn prepare(&self, asset: Asset, path: &Path, old_clips: &[String]) -> Result<(Asset, Vec<Warning>)> {
        let asset = if self.decompress { crate::decompress(asset)? } else { asset };
        Ok(match extension(path).as_str() {
            "fbx" => asset.fbx_warning().map(|lost| (asset, Vec::from_iter(lost)))?,
            "vrma" => {
                let mut new_clips = asset.clip_names();
                new_clips.retain(|name| !old_clips.contains(name));
                crate::make_vrm_animation(asset, &new_clips)?
            }
            _ => (asset, Vec::new()),
        })
    }

    pub fn save(&self, asset: Asset, place: ModelPlace, guard: &Guard) -> Result<()> {
        refuse_false_vrm(&asset, place.path)?;
        let (asset, lost) = self.prepare(asset, place.path, &[])?;
        guard.write(Some((&asset, place)), &[])?;
        lost.iter().for_each(|warning| output::warning(place.path.display(), warning));
        Ok(())
    }
}

impl ReadFlags {
    /// For a look at a file that the run is about to replace.
    pub fn unguarded(&self) -> Self {
        Self { guard: Arc::default(), ..self.clone() }
    }

    /// Reads a file that is only looked at, and so needs no textures. It prints what did not carry over.
    pub fn read(&self, path: &Path) -> Result<Asset, crate::Error> {
        Ok(self.with_warnings_printed(path, self.read_with(path, without_images())?))
    }

    /// Tells the guard of a model's textures, which looking at the model does not read.
    pub fn note_textures(&self, path: &Path) {
        if path.is_file() {
            drop(self.read_with(path, without_images()));
        }
    }

    /// For a caller that prints the [`warnings`](Self::warnings) itself.
    pub fn read_silently(&self, path: &Path) -> Result<Asset, crate::Error> {
        self.read_with(path, ReadOptions::default())
    }

    pub fn warnings(&self, path: &Path, asset: &Asset) -> Vec<String> {
        let is_placed = self.scale.is_some() || self.up.is_some();
        let is_ignored = is_placed && ModelFormat::of_path(path).is_none_or(ModelFormat::states_units);
        let ignored =
            is_ignored.then(|| "it states its own unit and axes, so --scale and --up do not apply".to_owned());
        asset.warnings().iter().map(ToString::to_string).chain(ignored).collect()
    }

    /// The flags that change what is read, as text.
    pub fn placement(&self) -> String {
        format!("{:?} {:?}", self.scale, self.up)
    }

    /// Reads a file that will be written again.
    pub fn open(&self, path: &Path) -> Result<Asset> {
        if let Some(asset) = host::input() {
            self.guard.note_read(asset.source_files());
            return Ok(asset);
        }
        refuse_terminal(path)?;
        Ok(self.with_warnings_printed(path, self.read_silently(path)?))
    }

    /// [`Self::read`], for a path that may be `-`.
    pub fn open_to_look(&self, path: &Path) -> Result<Asset> {
        refuse_terminal(path)?;
        Ok(self.read(path)?)
    }

    /// A file that only gives its skeleton or weights: --scale and --up are not meant for it.
    pub fn open_donor(&self, path: &Path) -> Result<Asset> {
        refuse_terminal(path)?;
        let asset = self.read_with(path, without_images())?;
        asset.warnings().iter().for_each(|warning| output::warning(path.display(), warning));
        Ok(asset)
    }

    /// A side input with the files that it refers to. A table of weights or a BVH refers to none.
    pub fn files_of(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if path.is_file() && (is_bvh(path) || matches!(extension(path).as_str(), "csv" | "json" | "tsv" | "txt")) {
            return Ok(vec![path.to_owned()]);
        }
        Ok(self.open_donor(path)?.source_files().to_vec())
    }

    fn with_warnings_printed(&self, path: &Path, asset: Asset) -> Asset {
        self.warnings(path, &asset).iter().for_each(|warning| output::warning(path.display(), warning));
        asset
    }

    fn read_with(&self, path: &Path, mut options: ReadOptions) -> Result<Asset, crate::Error> {
        if let Some(asset) = host::lent(path) {
            return Ok(asset);
        }
        let axes = [UpAxis::X, UpAxis::Y, UpAxis::Z, UpAxis::MinusX, UpAxis::MinusY, UpAxis::MinusZ];
        (options.scale, options.up) = (self.scale, self.up.map(|up| axes[up as usize]).unwrap_or_default());
        options.allow_root.clone_from(&self.allow_root);
        self.guard.note_read([path]);
        let asset = if is_stream(path) {
            Asset::from_reader("stdin", std::io::stdin().lock(), &options)
        } else {
            Asset::open(path, &options)
        }?;
        self.guard.note_read(asset.source_files());
        Ok(asset)
    }
}

fn without_images() -> ReadOptions {
    ReadOptions { skip_images: true, ..Default::default() }
}

fn refuse_terminal(path: &Path) -> Result<()> {
    if is_stream(path) && std::io::stdin().is_terminal() {
        bail!(Failure::new("stdin: it is a terminal", "pipe a glTF file in, or name one"));
    }
    Ok(())
}

/// Prints a summary, on stderr if the output has taken stdout.
pub fn summarize(text: &str, written: &Path) -> Result<()> {
    if is_stream(written) {
        output::message(text);
        return Ok(());
    }
    output::result(text)
}
