//! Finds bones that heat a limb which they only dip into, as a thumb does that is sunk in a thigh.
//!
//! Along a surface, one bone gives way to its neighbour in the skeleton. A patch that borders only on bones far away
//! in the skeleton, and whose own bones have their skin elsewhere, is no part of those bones' flesh.

use crate::anatomy::bones::Bones;
use crate::model::Surface;
use crate::support::sets::{DisjointSets, NONE};

/// Two bones are distant if the skeleton between them is this many times as long as their depths under the skin.
const DISTANT: f64 = 2.0;
/// A patch with this share of its island's largest one may be an equal, like one leg's side of a skirt.
const MAJOR: f64 = 0.5;

/// The bones that a patch must do without: those within `reach` of `joint` along the skeleton.
#[derive(Debug, Clone, Copy)]
pub struct Ban {
    joint: usize,
    reach: f64,
}

impl Ban {
    pub fn covers(&self, bones: &Bones, joint: usize) -> bool {
        bones.tree_distance.gap(self.joint, joint).is_some_and(|gap| gap < self.reach)
    }
}

/// The points whose nearest bone only penetrates their limb, each with the ban for its patch. `joint_at` gives the joint that heats a point.
pub fn penetrations(surface: &Surface, bones: &Bones, joint_at: impl Fn(u32) -> usize) -> Vec<(usize, Ban)> {
    let mut patches = DisjointSets::new(surface.points.len());
    let mut borders = Vec::new();
    for &(a, b, _) in &surface.laplacian.edges {
        match gap_if_distant(surface, bones, [a, b].map(|point| (point, joint_at(point)))) {
            Some(gap) => borders.extend([(a, gap), (b, gap)]),
            None => patches.join(a, b),
        }
    }
    if borders.is_empty() {
        return Vec::new();
    }

    let (patch_of, count) = patches.labels();
    let on_surface = || (0..surface.points.len()).filter(|&point| surface.island_of[point] != NONE);
    let mut areas = vec![0.0; count];
    on_surface().for_each(|point| areas[patch_of[point] as usize] += surface.laplacian.areas[point]);
    let mut largest = vec![0.0; surface.islands.len()];
    for point in on_surface() {
        let most = &mut largest[surface.island_of[point] as usize];
        *most = areas[patch_of[point] as usize].max(*most);
    }
    let is_minor = |point: usize| areas[patch_of[point] as usize] < MAJOR * largest[surface.island_of[point] as usize];
    let mut has_own_skin = vec![false; bones.bones.len()];
    for joint in on_surface().filter(|&point| !is_minor(point)).map(|point| joint_at(point as u32)) {
        // A bone beside feathers or cards has no skin to call its own.
        has_own_skin[joint] = bones.bones[joint].enclosure.is_inside();
    }
    let mut foreign = vec![0.0; count];
    for point in on_surface().filter(|&point| has_own_skin[joint_at(point as u32)]) {
        foreign[patch_of[point] as usize] += surface.laplacian.areas[point];
    }

    let mut bans: Vec<Option<Ban>> = vec![None; count];
    for (point, gap) in borders.into_iter().filter(|&(point, _)| is_minor(point as usize)) {
        let patch = patch_of[point as usize] as usize;
        if foreign[patch] > 0.5 * areas[patch] && bans[patch].is_none_or(|ban| gap / 2.0 > ban.reach) {
            bans[patch] = Some(Ban { joint: joint_at(point), reach: gap / 2.0 });
        }
    }
    on_surface().filter_map(|point| Some((point, bans[patch_of[point] as usize]?))).collect()
}

/// The skeleton's length between the joints that heat an edge's ends, if that is long.
fn gap_if_distant(surface: &Surface, bones: &Bones, ends: [(u32, usize); 2]) -> Option<f64> {
    let [(_, here), (_, there)] = ends;
    if here == there {
        return None;
    }
    let depth =
        |&(point, joint): &(u32, usize)| bones.bones[joint].segments[0].distance_to(&surface.points[point as usize]);
    let gap = bones.tree_distance.gap(here, there).filter(|&gap| gap > 0.0)?;
    (gap > DISTANT * ends.iter().map(depth).sum::<f64>() && !meet(bones, here, there)).then_some(gap)
}

/// Whether one bone starts where the other ends, like a shin and a foot that hangs elsewhere in the hierarchy.
fn meet(bones: &Bones, a: usize, b: usize) -> bool {
    [(a, b), (b, a)].into_iter().any(|(upper, lower)| {
        let upper = &bones.bones[upper];
        (upper.segments[0].to - bones.bones[lower].head).norm() < 0.5 * upper.enclosure.radius
    })
}
