//! Compares the skinnings of two files.

use super::load;
use crate::checks::compare::{Comparison, compare_characters};
use crate::model::{Character, CharacterView};
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Error, Fault};
use crate::support::setting::Setting;

/// Options for [`compare`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// Poses both by the first file's animations, in place of the seeded poses.
    pub clips: bool,
}

/// Compares the weights of two files with the same mesh, matching joints by name and vertices by
/// position. Both are posed with the skeleton of `a`.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// assert_eq!(autorig::compare(&skinned, &skinned, &Default::default())?.max_region_distance, 0.0);
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn compare(a: &Asset, b: &Asset, options: &CompareOptions) -> Result<Comparison, Error> {
    let first = a.ask(|character| read_reference(character, options))?;
    b.ask(|character| compare_characters(&first, &load::skinned(character)?, a.name()))
}

fn read_reference(character: &Character, options: &CompareOptions) -> Checked<CharacterView> {
    let mut view = load::skinned(character)?;
    if options.clips {
        view.clips = character.clips()?;
        if view.clips.iter().all(|clip| clip.tracks.is_empty()) {
            let fix = format!("leave {} out, to compare in test poses", Setting("clips"));
            return Err(Fault::new("", "it has no animation to compare in", fix));
        }
    }
    Ok(view)
}
