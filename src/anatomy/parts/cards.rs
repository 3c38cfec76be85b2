//! Finds the chains that run along a hair card, a cape or a skirt. They drive that alone, even where they graze
//! the skin under it.

use rayon::prelude::*;

use crate::anatomy::bones::Bones;
use crate::math::Vec3;
use crate::model::{Skeleton, Surface};

/// Islands with less area than this, in square diagonals, are specks that no bone claims.
pub const SPECK_AREA: f64 = 2e-5;
/// A card lies within this share of its bone's length from it.
const BESIDE: f64 = 0.25;
/// That distance is at least this, in diagonals.
const NEAREST: f64 = 0.003;
/// That distance is at most this, in diagonals.
const FARTHEST: f64 = 0.02;
/// A card lies beside its bone at each of these shares of the bone's length.
const STATIONS: [f64; 3] = [0.1, 0.5, 0.8];
/// Skin lies within this many of a bone's radii from it.
const SKIN: f64 = 2.0;
/// The search for the bone under a point of skin goes this far, in diagonals.
const THICKEST: f64 = 0.3;
/// That search looks at no more bones than this, so that a heap of them stays linear.
const BUDGET: usize = 1000;

/// For each joint, the cards that it drives; none for a bone of the body.
pub fn cards(surface: &Surface, skeleton: &Skeleton, bones: &Bones) -> Vec<Vec<usize>> {
    let mut is_filled = vec![false; surface.islands.len()];
    let radiating = || bones.bones.iter().filter(|bone| !bone.segments.is_empty());
    for wrap in radiating().flat_map(|bone| &bone.enclosure.wraps).filter(|wrap| wrap.is_deep()) {
        is_filled[wrap.island] = true;
    }
    let is_card = |island: usize| !is_filled[island] && surface.islands[island].area > SPECK_AREA;
    let along = |joint: usize| {
        let bone = &bones.bones[joint];
        let Some(segment) = bone.segments.first().filter(|_| !bone.enclosure.is_deep()) else { return Vec::new() };
        let reach = (BESIDE * segment.length()).clamp(NEAREST, FARTHEST);
        let card_at = |fraction: f64| {
            let point = segment.at(fraction);
            // A feather that is joined to the body is no card, and has as good a claim to the bone as one.
            let body = surface.closest(&point, reach, |island| is_filled[island]);
            let card = surface
                .closest(&point, reach, is_card)
                .filter(|_| body.is_none_or(|body| is_skin(bones, &surface.position_of(&body))));
            card.map(|card| card.island)
        };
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

/// Whether the point is about as far from some bone as the flesh around that bone is.
fn is_skin(bones: &Bones, point: &Vec3) -> bool {
    bones.tree.any_within(point, THICKEST, BUDGET, |item| {
        let (joint, segment) = bones.segments[item];
        let flesh = &bones.bones[joint].enclosure;
        flesh.is_deep() && segment.distance_to(point) < SKIN * flesh.radius
    })
}
