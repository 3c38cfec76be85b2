//! Bakes a character's drivers into its animations.

use std::ops::RangeBounds;

use rayon::prelude::*;

use crate::animation::driver_tracks::driver_tracks;
use crate::editing::tracks::replace_tracks;
use crate::model::{Character, Track};
use crate::support::error::Checked;

/// Gives the animations at these places their driven tracks anew, and counts those that have any.
pub fn bake_drivers(character: &mut Character, places: impl RangeBounds<usize>) -> Checked<usize> {
    if !character.has_drivers() {
        return Ok(0);
    }
    let (scene, drivers) = (character.scene(), character.drivers()?);
    let places = (0..character.animations.len()).filter(|place| places.contains(place));
    let clips: Vec<_> = places.map(|place| Ok((place, character.clip(place)?))).collect::<Checked<_>>()?;
    let baked = clips.par_iter().map(|(place, clip)| (*place, driver_tracks(&drivers, &scene, clip)));
    let baked: Vec<(usize, Vec<Track>)> = baked.filter(|entry| !entry.1.is_empty()).collect();
    let count = baked.len();
    baked.into_iter().for_each(|(place, tracks)| replace_tracks(character, place, tracks));
    Ok(count)
}
