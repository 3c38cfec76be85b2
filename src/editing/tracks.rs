//! Adds clips, and replaces or drops single channels of existing animations.

use std::collections::HashSet;

use crate::model::{Animation, Channel, Character, Clip, Track};

/// Puts the clip at `place` among the animations, or last; viewers play the first. A clip without tracks is left out.
pub fn insert_clip(character: &mut Character, clip: Clip, place: usize) {
    clip.tracks.iter().for_each(|track| character.nodes[track.node].make_animatable());
    if !clip.tracks.is_empty() {
        character.animations.insert(place.min(character.animations.len()), Animation::new(clip));
    }
}

/// Gives an animation these tracks, in place of any for the same node and property.
pub fn replace_tracks(character: &mut Character, animation: usize, tracks: Vec<Track>) {
    tracks.iter().for_each(|track| character.nodes[track.node].make_animatable());
    let replaced: HashSet<_> = tracks.iter().map(|track| (track.node, track.property)).collect();
    let channels = &mut character.animations[animation].channels;
    channels.retain(|channel| channel.target().is_none_or(|target| !replaced.contains(&target)));
    channels.extend(tracks.into_iter().map(Channel::new));
}

/// Drops the channels that `goes` picks, given their animation's place, and the animations that this leaves empty.
pub fn drop_channels(character: &mut Character, goes: impl Fn(usize, &Channel) -> bool) {
    let mut places = 0..;
    character.animations.retain_mut(|animation| {
        let (place, was_empty) = (places.next().unwrap_or_default(), animation.channels.is_empty());
        animation.channels.retain(|channel| !goes(place, channel));
        was_empty || !animation.channels.is_empty()
    });
}
