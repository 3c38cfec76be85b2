//! The rules about patches of weight that do not belong to their joint: `far-joint` and `weight-bleed`.
//! Lengths are in diagonals.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::checker::{Checker, Offence, warning_if};
use super::flesh::Flesh;
use super::patches::{Patch, patches};
use super::rules::{Rule, Severity};
use crate::anatomy::tree_distance::TreeDistance;
use crate::math::Aabb;
use crate::model::{JointId, heaviest};

/// A patch that stays under this weight barely shows.
const STRONG_WEIGHT: f32 = 0.2;
/// Patches this close are one thing, as the pieces of a weapon or the cards of long hair are.
const ADJOINING: f64 = 0.03;
/// A far joint's bone is this many times as far as the nearest: a barrel chest is far from every bone.
const FAR_RATIO: f64 = 2.5;
/// And farther by this much, which is more than a shipped falloff spans.
const FAR_MARGIN: f64 = 0.08;
/// Across a gap, the way along the skeleton is this many times the straight one.
const DETOUR_RATIO: f64 = 3.0;
/// And at least this long: the bones of a face or a shoulder share flesh on purpose.
const LONG_DETOUR: f64 = 0.15;
/// Cloth that hangs between two limbs follows both, so bleed is this many times as far from the stranger.
const CLEARLY_FARTHER: f64 = 1.5;
/// A far patch with this much weight goes with its joint, and tears the surface that it is part of.
const TEARING_WEIGHT: f32 = 0.8;
/// A joint that tears the surface is an error once its far patches hold this share of all the area, as a forearm does.
const GROSS_SHARE: f64 = 0.008;
/// A patch whose joint is this much farther than the nearest bone is on another part of the body altogether.
const GROSS_MARGIN: f64 = 0.25;
/// That is an error from this share of the area on. Shipped characters have the odd stray vertex.
const VISIBLE_SHARE: f64 = 0.001;

pub fn check_strays(checker: &mut Checker, flesh: &Flesh) {
    if !checker.wants(&[Rule::FarJoint, Rule::WeightBleed]) {
        return;
    }
    let patches = patches(flesh);
    let things = ["vertex follows a far joint", "vertices follow a far joint"];
    let far = far(flesh, &patches);
    let (gross, mut found) = (gross_joints(flesh, &far), offences(far));
    for offence in found.iter_mut().filter(|offence| offence.joint.is_some_and(|joint| gross.contains(&joint))) {
        offence.severity = if offence.severity == Severity::Info { Severity::Info } else { Severity::Error };
    }
    checker.report_vertices(flesh.character, Rule::FarJoint, things, found);
    let things = ["vertex follows a joint across a gap", "vertices follow a joint across a gap"];
    checker.report_vertices(flesh.character, Rule::WeightBleed, things, offences(bleeding(flesh, &patches)));
}

fn offences(patches: Vec<&Patch>) -> Vec<Offence> {
    let mut offences = Vec::new();
    for patch in patches {
        let (joint, severity) = (Some(patch.joint), warning_if(patch.peak >= STRONG_WEIGHT));
        offences.extend(patch.vertices.iter().map(|&vertex| Offence { vertex, joint, severity }));
    }
    offences
}

fn far<'a>(flesh: &Flesh, patches: &'a [Patch]) -> Vec<&'a Patch> {
    let mut far = Vec::new();
    for of_joint in patches.chunk_by(|a, b| a.joint == b.joint) {
        let mut reached = Aabb::EMPTY;
        for patch in of_joint {
            let is_apart = reached.is_empty() || reached.gap_to(&patch.bounds) > ADJOINING;
            let has_nearer_bone = || {
                let nearest = flesh.distance_to_skeleton(&flesh.point(patch.nearest));
                patch.distance > (FAR_RATIO * nearest).max(nearest + FAR_MARGIN)
            };
            if is_apart && has_nearer_bone() {
                far.push(patch);
            } else {
                reached = reached.union(&patch.bounds);
            }
        }
    }
    far
}

/// The joints whose far patches cannot be meant. A piece of its own, such as a floating orb, may follow any joint.
fn gross_joints(flesh: &Flesh, far: &[&Patch]) -> BTreeSet<JointId> {
    let (welded, weights) = (flesh.welded, &flesh.character.weights);
    let shares = LazyCell::new(|| area_shares(flesh));
    let island_sizes = LazyCell::new(|| {
        let mut sizes = vec![0; welded.island_count];
        (0..weights.len()).filter_map(|vertex| island_of(flesh, vertex)).for_each(|island| sizes[island] += 1);
        sizes
    });
    let tears = |patch: &&&Patch| {
        patch.peak >= TEARING_WEIGHT
            && island_of(flesh, patch.nearest).is_some_and(|island| island_sizes[island] > patch.vertices.len())
    };
    let share = |patch: &&Patch| -> f64 {
        let weight =
            |vertex: usize| weights.row(vertex).iter().find(|own| own.joint == patch.joint).map(|own| own.weight);
        patch.vertices.iter().map(|&vertex| shares[vertex] * f64::from(weight(vertex).unwrap_or(0.0))).sum()
    };
    let is_gross = |of_joint: &&[&Patch]| {
        let all: f64 = of_joint.iter().map(share).sum();
        let margin = |patch: &Patch| patch.distance - flesh.distance_to_skeleton(&flesh.point(patch.nearest));
        let least_share = |patch: &Patch| if margin(patch) > GROSS_MARGIN { VISIBLE_SHARE } else { GROSS_SHARE };
        of_joint.iter().filter(tears).any(|patch| all >= least_share(patch))
    };
    far.chunk_by(|a, b| a.joint == b.joint).filter(is_gross).map(|of_joint| of_joint[0].joint).collect()
}

fn island_of(flesh: &Flesh, vertex: usize) -> Option<usize> {
    let island = flesh.welded.island_of[flesh.welded.point_of[vertex] as usize] as usize;
    (island < flesh.welded.island_count).then_some(island)
}

/// Each vertex's share of the surface's area.
fn area_shares(flesh: &Flesh) -> Vec<f64> {
    let mut areas = vec![0.0; flesh.character.weights.len()];
    for corners in &flesh.character.geometry.mesh.triangles {
        let [a, b, c] = corners.map(|vertex| flesh.point(vertex as usize));
        corners.iter().for_each(|&vertex| areas[vertex as usize] += (b - a).cross(&(c - a)).norm());
    }
    let all: f64 = areas.iter().sum();
    areas.iter().map(|area| area / all).collect()
}

fn bleeding<'a>(flesh: &Flesh, patches: &'a [Patch]) -> Vec<&'a Patch> {
    let skeleton = &flesh.character.skeleton;
    // A foot that hangs from the root is kept on its leg by the animator, so no way leads through a root.
    let parents = (0..skeleton.len()).map(|joint| skeleton.parent(joint).filter(|&parent| flesh.is_carried[parent]));
    let tree = TreeDistance::new(parents.collect(), &flesh.heads);
    let leader = |vertex: usize| heaviest(flesh.character.weights.row(vertex)).map(|top| top.joint.index());
    let bleeds = |patch: &&Patch| {
        let (joint, point) = (patch.joint.index(), flesh.point(patch.nearest));
        let is_stranger = |own| !skeleton.subtree(own).contains(&joint) && !skeleton.subtree(joint).contains(&own);
        let is_across_gap = |own: usize| {
            let ends =
                (point - flesh.heads[own]).norm() + (flesh.closest_on_bone(joint, &point) - flesh.heads[joint]).norm();
            patch.distance > CLEARLY_FARTHER * flesh.distance_to_bone(own, &point)
                && tree.gap(own, joint).is_some_and(|gap| gap + ends > (DETOUR_RATIO * patch.distance).max(LONG_DETOUR))
        };
        patch.vertices.iter().all(|&vertex| leader(vertex).is_some_and(is_stranger))
            && leader(patch.nearest).is_some_and(is_across_gap)
    };
    patches.iter().filter(bleeds).collect()
}
