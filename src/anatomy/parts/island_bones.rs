//! Which bones belong to which islands. A boot follows the leg inside it, never by the other one.

use rayon::prelude::*;

use super::cards::{cards, is_speck};
use super::loose::{covered_limbs, hanging_springs, head_pieces};
use crate::anatomy::bones::Bones;
use crate::anatomy::survey::SURROUNDS;
use crate::anatomy::tolerances::{ALIKE, FAR, HAIRLINE, MOST, STATIONS, UNLIKELY};
use crate::model::{JointId, Skeleton, Surface};

/// A bone that may move an island.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Candidate {
    pub joint: JointId,
    /// The share of the bone that the island surrounds or lies beside; zero for a mere neighbour.
    pub cover: f64,
    /// Distances to the bone count this many times over.
    pub handicap: f64,
    /// Whether the bone is outside every island, and this one is the closest.
    pub beside: bool,
    pub radius: f64,
}

/// The bones that may move one island, by joint. Without any, it has to sit on another island.
#[derive(Debug, Clone, Default)]
pub struct IslandBones {
    pub candidates: Vec<Candidate>,
    /// The length of bone that it holds.
    pub length: f64,
    /// Closed, and no shell around a cavity.
    pub is_solid: bool,
}

impl IslandBones {
    /// Whether the island has no bone of its own.
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    pub fn candidate(&self, joint: usize) -> Option<&Candidate> {
        self.candidates
            .binary_search_by_key(&JointId::new(joint), |bone| bone.joint)
            .ok()
            .map(|at| &self.candidates[at])
    }

    /// Neighbours in the hierarchy let a piece blend across the joints at its ends.
    fn add_neighbours(&mut self, bones: &Bones, neighbours: &[Vec<usize>]) {
        self.length =
            self.candidates.iter().map(|bone| bone.cover * bones.bones[bone.joint].segments[0].length()).sum();
        let handicap = if self.is_solid { UNLIKELY } else { 1.0 };
        let bone =
            |&joint: &usize| Candidate { joint: JointId::new(joint), cover: 0.0, handicap, beside: false, radius: 0.0 };
        let adjacent: Vec<Candidate> =
            self.candidates.iter().flat_map(|bone| &neighbours[bone.joint]).map(bone).collect();
        self.candidates.extend(adjacent);
        self.candidates.sort_by_key(|bone| bone.joint);
        self.candidates.dedup_by_key(|bone| bone.joint);
    }

    /// The bones inside or beside the island, without their mere neighbours.
    pub fn held(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.candidates.iter().filter(|bone| bone.cover > 0.0)
    }
}

pub fn island_bones(surface: &Surface, skeleton: &Skeleton, bones: &Bones) -> Vec<IslandBones> {
    let mut island_bones: Vec<IslandBones> = surface
        .islands
        .iter()
        .map(|island| IslandBones { is_solid: island.is_closed, ..IslandBones::default() })
        .collect();
    let mut beside = cards(surface, skeleton, bones);
    let is_free = |&joint: &usize| !bones.bones[joint].segments.is_empty() && beside[joint].is_empty();
    let outside: Vec<usize> = (0..skeleton.len())
        .filter(is_free)
        .filter(|&joint| !add_to_surrounding(&mut island_bones, bones, joint))
        .collect();
    let claims: Vec<Vec<usize>> =
        outside.par_iter().map(|&joint| claim(surface, &island_bones, bones, joint)).collect();
    // A bone with a card of its own, as in hair or a cape, must not spill onto the body that it hangs by.
    let mut keeps_to_itself: Vec<bool> = beside.iter().map(|islands| !islands.is_empty()).collect();
    for (joint, islands) in outside.into_iter().zip(claims) {
        keeps_to_itself[joint] = islands.iter().any(|&island| island_bones[island].is_empty());
        beside[joint] = islands;
    }
    for (joint, islands) in (0..).map(JointId).zip(beside) {
        for island in islands {
            island_bones[island].candidates.retain(|bone| bone.joint != joint);
            island_bones[island].candidates.push(Candidate {
                joint,
                cover: 1.0,
                handicap: 1.0,
                beside: true,
                radius: 0.0,
            });
        }
    }
    let neighbours = neighbours(skeleton, bones, &keeps_to_itself);
    island_bones.iter_mut().for_each(|own| own.add_neighbours(bones, &neighbours));
    let exclusions = [
        covered_limbs(surface, skeleton, bones),
        head_pieces(skeleton, bones),
        hanging_springs(surface, skeleton, bones),
    ];
    for (island, joints) in exclusions.into_iter().flatten() {
        island_bones[island].candidates.retain(|bone| !joints.contains(&bone.joint.index()));
    }
    island_bones
}

/// Makes the bone a candidate for the islands around it, and returns whether one of them surrounds most of it.
fn add_to_surrounding(island_bones: &mut [IslandBones], bones: &Bones, joint: usize) -> bool {
    let wraps = || bones.bones[joint].enclosure.wraps.iter().filter(|wrap| wrap.best_ring > SURROUNDS);
    let fullest = wraps().map(|wrap| wrap.cover).fold(0.0, f64::max);
    for wrap in wraps() {
        let own = &mut island_bones[wrap.island];
        // A solid piece that a limb only pokes into does not bend with that limb.
        own.is_solid &= !wrap.is_hollow;
        let handicap = if own.is_solid && wrap.cover < MOST * fullest { UNLIKELY } else { 1.0 };
        let joint = JointId::new(joint);
        own.candidates.push(Candidate { joint, cover: wrap.cover, handicap, beside: false, radius: wrap.radius });
    }
    fullest >= SURROUNDS
}

/// For each joint, the nearest ones above and below it that have a bone.
fn neighbours(skeleton: &Skeleton, bones: &Bones, keeps_to_itself: &[bool]) -> Vec<Vec<usize>> {
    let has_bone = |joint: usize| !bones.bones[joint].segments.is_empty();
    let mut above: Vec<Option<usize>> = Vec::new();
    let mut neighbours: Vec<Vec<usize>> = vec![Vec::new(); skeleton.len()];
    for joint in 0..skeleton.len() {
        above.push(
            skeleton.parent(joint).and_then(|parent| if has_bone(parent) { Some(parent) } else { above[parent] }),
        );
        if let Some(parent) = above[joint].filter(|_| has_bone(joint)) {
            neighbours[joint].push(parent);
            neighbours[parent].extend((!keeps_to_itself[joint] || keeps_to_itself[parent]).then_some(joint));
        }
    }
    neighbours
}

/// The islands that a bone outside all of them drives: the nearest, and by preference one that has no
/// bone inside, such as a feather or a cape.
fn claim(surface: &Surface, island_bones: &[IslandBones], bones: &Bones, joint: usize) -> Vec<usize> {
    let is_solid = |island: usize| !is_speck(surface, island);
    let claim_at = |fraction: f64| {
        let point = bones.bones[joint].segments[0].at(fraction);
        let nearest = surface.closest(&point, FAR, is_solid);
        let within = nearest.map_or(0.0, |nearest| ALIKE * nearest.distance + HAIRLINE);
        let spare = surface.closest(&point, within, |island| is_solid(island) && island_bones[island].is_empty());
        let host = surface.closest(&point, within, |island| !island_bones[island].is_empty());
        [spare.or(nearest), host].into_iter().flatten().map(|place| place.island)
    };
    let mut islands: Vec<usize> = STATIONS.into_iter().flat_map(claim_at).collect();
    islands.sort_unstable();
    islands.dedup();
    islands
}
