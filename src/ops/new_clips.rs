//! Adds finished clips to a character: what they are called, what they replace, and what is baked into them.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::chains::bake::bake_springs;
use super::correct::bake::bake_drivers;
use crate::editing::tracks::insert_clip;
use crate::model::{Animation, Character, Clip, Property};
use crate::support::error::Checked;
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// The custom property by which a generated animation is known again.
const MARK: &str = "autorig_generated";

pub struct Adding {
    /// Whether a clip takes the place of any animation of its name.
    pub replaces: bool,
    /// Without it, springs are baked unless the character is a VRM.
    pub bakes_springs: Option<bool>,
    /// A generated clip also takes the place of one that was generated, unless that has been changed since.
    pub is_generated: bool,
}

impl Adding {
    /// Gives the names that the clips get.
    pub fn add(
        &self,
        character: &mut Character,
        clips: Vec<Clip>,
        warnings: &mut Vec<Warning>,
    ) -> Checked<Vec<String>> {
        let (first_new, mut taken) = (character.animations.len(), character.clip_names());
        // For each clip that is added, the place of the animation that it replaces.
        let (mut names, mut replaced) = (Vec::new(), Vec::new());
        let joints = character.springs.iter().flat_map(|spring| &spring.joints);
        let sprung: HashSet<usize> = joints.map(|joint| joint.node).filter(|_| self.is_generated).collect();
        for mut clip in clips {
            // A tail or an ear that has a spring swings by that alone.
            clip.tracks.retain(|track| track.property != Property::Rotation || !sprung.contains(&track.node.index()));
            let wanted = clip.name.clone();
            let is_spare = |place: usize| {
                let old = character.animations[..first_new].get(place).filter(|_| !replaced.contains(&Some(place)));
                old.is_some_and(|old| self.replaces || self.is_generated && old.properties[MARK] == mark(old))
            };
            let spellings = [wanted.clone()].into_iter().chain((2..).map(|count| format!("{wanted} {count}")));
            let mut choices = spellings.map(|name| (taken.iter().position(|old| *old == name), name));
            let (place, name) = choices.find(|(place, _)| place.is_none_or(is_spare)).unwrap_or_default();
            if name != wanted {
                let fix = format!("{} gives it the old one's place", Setting("replace"));
                let message = format!("it has an animation '{wanted}' already, so the new one is '{name}'; {fix}");
                warnings.push(WarningKind::NameTaken.saying(message));
            }
            clip.name.clone_from(&name);
            if !clip.tracks.is_empty() {
                insert_clip(character, clip, usize::MAX);
                taken.push(name.clone());
                replaced.push(place);
            }
            names.push(name);
        }
        if self.bakes_springs.unwrap_or_else(|| character.nodes.iter().all(|node| node.humanoid.is_none())) {
            bake_springs(character, first_new..)?;
        }
        bake_drivers(character, first_new..)?;
        for (mut animation, place) in character.animations.split_off(first_new).into_iter().zip(replaced) {
            if self.is_generated {
                animation.properties = json!({ MARK: mark(&animation) });
            }
            match place {
                Some(place) => character.animations[place] = animation,
                None => character.animations.push(animation),
            }
        }
        Ok(names)
    }
}

/// Holds a digest of the keys, which any change to them breaks.
fn mark(animation: &Animation) -> Value {
    let mut digest = blake3::Hasher::new();
    for channel in &animation.channels {
        let track = channel.track().ok().flatten();
        let numbers = track.iter().flat_map(|track| track.times.iter().chain(&track.values));
        let bytes: Vec<u8> = numbers.flat_map(|&number| (number as f32).to_le_bytes()).collect();
        digest.update(&bytes).update(b";");
    }
    json!({"version": 1, "keys": &digest.finalize().to_hex()[..16]})
}

/// Whether a file can store all its numbers.
pub fn is_finite(clip: &Clip) -> bool {
    clip.tracks.iter().flat_map(|track| &track.values).all(|&value| (value as f32).is_finite())
}
