//! Finds the chains that run along a hair card. They drive that alone, even where they graze the scalp under it.

use rayon::prelude::*;

use crate::anatomy::bones::Bones;
use crate::anatomy::tolerances::{GOOD_PART, HAIRLINE, NEAR, SNUG, STATIONS};
use crate::model::{Skeleton, Surface};

/// No bone claims a speck.
pub fn is_speck(surface: &Surface, island: usize) -> bool {
    surface.islands[island].area < SNUG * SNUG
}

/// For each joint, the cards that it drives; none for a bone of the body.
pub fn cards(surface: &Surface, skeleton: &Skeleton, bones: &Bones) -> Vec<Vec<usize>> {
    let mut is_filled = vec![false; surface.islands.len()];
    let radiating = || bones.bones.iter().filter(|bone| !bone.segments.is_empty());
    for wrap in radiating().flat_map(|bone| &bone.enclosure.wraps).filter(|wrap| wrap.is_deep()) {
        is_filled[wrap.island] = true;
    }
    let is_card = |island: usize| !is_filled[island] && !is_speck(surface, island);
    let along = |joint: usize| {
        let bone = &bones.bones[joint];
        let Some(segment) = bone.segments.first().filter(|_| bones.is_in_head[joint] && !bone.enclosure.is_deep())
        else {
            return Vec::new();
        };
        let reach = (GOOD_PART * segment.length()).clamp(HAIRLINE, NEAR);
        let card_at = |fraction: f64| Some(surface.closest(&segment.at(fraction), reach, is_card)?.island);
        let nearest: Option<Vec<usize>> = STATIONS.into_iter().map(card_at).collect();
        let mut islands = nearest.unwrap_or_default();
        islands.sort_unstable();
        islands.dedup();
        islands
    };
    let mut cards: Vec<Vec<usize>> = (0..skeleton.len()).into_par_iter().map(along).collect();
    // A lone bone by a card is more often an eyelid's, by its lashes.
    let has_card: Vec<bool> = cards.iter().map(|islands| !islands.is_empty()).collect();
    for (joint, islands) in cards.iter_mut().enumerate() {
        let in_chain = skeleton.parent(joint).iter().chain(skeleton.children(joint)).any(|&other| has_card[other]);
        islands.retain(|_| in_chain);
    }
    cards
}
