//! Which files a batch may replace. The user has not named them, so each must look like an earlier output.

use std::path::Path;

use anyhow::{Result, bail};

use super::inputs::Input;
use super::stamp::{is_stamped, was_stamped};
use crate::Asset;
use crate::cli::guard::gate::File;
use crate::cli::io::ReadFlags;
use crate::cli::output::Failure;
use crate::cli::paths::real;
use crate::ops::identity::are_versions;
use crate::support::files::folder_of;

/// There, a file with the output's name is likely to be the artist's own work on the same model.
pub fn is_beside_source(input: &Input, folder: &Path) -> bool {
    real(folder_of(&folder.join(&input.relative))) == real(folder_of(&input.path))
}

pub fn refuse_unrelated(
    read: &ReadFlags,
    input: &Input,
    folder: &Path,
    new: &Asset,
    sheet: Option<&File>,
) -> Result<()> {
    let output = folder.join(&input.relative);
    let is_earlier_output = || {
        let old = || read.unguarded().read_silently(&output);
        match is_beside_source(input, folder) {
            true => is_stamped(folder, input) || old().is_ok_and(|old| has_same_content(&old, new)),
            false => was_stamped(folder, input) || old().is_ok_and(|old| are_versions(&old, new)),
        }
    };
    let is_other_picture =
        |sheet: &&File| !was_stamped(folder, input) && std::fs::read(&sheet.path).is_ok_and(|old| old != sheet.bytes);
    let unrelated = match output.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        true => (!is_earlier_output()).then_some(&output),
        false => sheet.filter(is_other_picture).map(|sheet| &sheet.path),
    };
    if let Some(path) = unrelated {
        let problem = format!(
            "{}: the file is there already, and is no earlier output of {}",
            path.display(),
            input.path.display()
        );
        bail!(Failure::new(problem, "name another folder in --out-dir, or move or delete that file"));
    }
    Ok(())
}

pub fn has_same_content(one: &Asset, other: &Asset) -> bool {
    let digest = |asset: &Asset| {
        let mut hasher = blake3::Hasher::new();
        asset.write_glb(&mut hasher).ok().map(|()| hasher.finalize())
    };
    digest(one).is_some_and(|one| Some(one) == digest(other))
}
