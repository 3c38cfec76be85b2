//! Tells whether an output is up to date, by hashes of all that went into it and of the output itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::inputs::Input;
use super::verb::{FileFlags, Verb, sheet_path};
use crate::Asset;
use crate::cli::guard::gate::Guard;

/// Where `--incremental` keeps a hash for each output, below the output folder.
const STAMPS: &str = ".autorig";

fn stamp_path(folder: &Path, input: &Input) -> PathBuf {
    folder.join(STAMPS).join(&input.relative).with_added_extension("hash")
}

/// Whether an earlier run into this folder has made the input's output, whatever has become of it since.
pub fn was_stamped(folder: &Path, input: &Input) -> bool {
    stamp_path(folder, input).is_file()
}

/// Whether the file in the place of the input's output is from an earlier run into this folder, and unchanged since.
pub fn is_stamped(folder: &Path, input: &Input) -> bool {
    let Ok(stamp) = std::fs::read_to_string(stamp_path(folder, input)) else { return false };
    stamp
        .lines()
        .nth(1)
        .is_some_and(|then| hash_model(&folder.join(&input.relative)).is_ok_and(|now| now.to_hex().as_str() == then))
}

pub struct Stamp {
    /// All that the output depends on.
    recipe: blake3::Hash,
    lock: PathBuf,
    path: PathBuf,
    output: PathBuf,
    has_sheet: bool,
}

impl Stamp {
    pub fn new<V: Verb>(verb: &V, arguments: &FileFlags, input: &Input, folder: &Path, asset: &Asset) -> Result<Self> {
        let switches = (arguments.preview, arguments.write.decompress);
        let mut recipe = blake3::Hasher::new();
        let (version, settings) = (env!("CARGO_PKG_VERSION"), verb.settings(&input.path));
        recipe.update(format!("{version} {} {settings} {switches:?}", V::NAME).as_bytes());
        recipe.update(arguments.read.placement().as_bytes());
        hash_files(&mut recipe, asset.source_files())?;
        for path in verb.side_inputs(&input.path) {
            hash_files(&mut recipe, &arguments.read.files_of(&path)?)?;
        }
        let (path, output) = (stamp_path(folder, input), folder.join(&input.relative));
        Ok(Self {
            recipe: recipe.finalize(),
            lock: folder.join(STAMPS).join("lock"),
            path,
            output,
            has_sheet: arguments.preview,
        })
    }

    pub fn is_current(&self) -> bool {
        std::fs::read_to_string(&self.path).is_ok_and(|then| self.text().is_ok_and(|now| now == then))
    }

    /// Has `write` write the outputs, and stamps them. Another run into this folder waits meanwhile, or its output
    /// could get this run's stamp.
    pub fn record(&self, guard: &Guard, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let lock = || {
            self.lock.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            let file = std::fs::OpenOptions::new().create(true).append(true).open(&self.lock)?;
            file.lock().map(|()| file)
        };
        let _held = lock().with_context(|| format!("{}: cannot lock the file", self.lock.display()))?;
        write()?;
        self.text().map_or(Ok(()), |text| guard.write_file(&self.path, text.into_bytes()))
    }

    /// The recipe together with the outputs as they are now, so that a changed output is made again.
    fn text(&self) -> Result<String> {
        let mut sheet = blake3::Hasher::new();
        hash_files(&mut sheet, self.has_sheet.then(|| sheet_path(&self.output)).as_slice())?;
        Ok(format!("{}\n{}\n{}\n", self.recipe, hash_model(&self.output)?, sheet.finalize()))
    }
}

fn hash_model(path: &Path) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hash_files(&mut hasher, Asset::open(path, &Default::default())?.source_files())?;
    Ok(hasher.finalize())
}

fn hash_files(hasher: &mut blake3::Hasher, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let hash = std::fs::File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
        hasher.update(hash.with_context(|| format!("{}: cannot read the file", path.display()))?.as_bytes());
    }
    Ok(())
}
