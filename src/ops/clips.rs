//! Lists a file's animations.

use serde::Serialize;

use crate::model::Clip;
use crate::ops::asset::Asset;
use crate::support::error::Error;

/// One animation.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// Its name, or its index if it has none.
    pub name: String,
    /// The time of its last key.
    pub seconds: f64,
    /// How many translations, rotations, scales and sets of morph weights it drives.
    pub tracks: usize,
}

/// The asset's animations, in the file's order.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// for clip in autorig::list_clips(&asset)? {
///     println!("{}: {} s", clip.name, clip.seconds);
/// }
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn list_clips(asset: &Asset) -> Result<Vec<ClipSummary>, Error> {
    let clips = asset.clips()?;
    let summary = |clip: Clip| ClipSummary { seconds: clip.duration(), tracks: clip.tracks.len(), name: clip.name };
    Ok(clips.into_iter().map(summary).collect())
}
