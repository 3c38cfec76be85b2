//! Bakes a character's springs into its animations.

use std::ops::RangeBounds;

use rayon::prelude::*;

use crate::editing::tracks::replace_tracks;
use crate::model::Character;
use crate::rigging::springs::spring_tracks;
use crate::support::error::Checked;

/// Keys the swing of every spring in the animations at these places, in place of any turn that they gave its joints.
pub fn bake_springs(character: &mut Character, places: impl RangeBounds<usize>) -> Checked<()> {
    if character.springs.is_empty() {
        return Ok(());
    }
    let (scene, springs, swings_last) = (character.scene(), &character.springs, character.is_vrm_zero());
    let places: Vec<usize> = (0..character.animations.len()).filter(|place| places.contains(place)).collect();
    let clips = places.iter().map(|&place| character.clip(place)).collect::<Checked<Vec<_>>>()?;
    let baked: Vec<_> = clips.par_iter().map(|clip| spring_tracks(&scene, springs, swings_last, clip)).collect();
    places.into_iter().zip(baked).for_each(|(place, tracks)| replace_tracks(character, place, tracks));
    Ok(())
}
