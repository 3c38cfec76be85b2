//! Keeps limbs from dragging what merely hangs near them: arms in a dress, toes under a hem, an ear
//! that is stuck in the head.

use std::ops::Range;

use crate::anatomy::body::{LimbChain, LimbKind};
use crate::anatomy::bones::{Bone, Bones};
use crate::anatomy::tolerances::GOOD_PART;
use crate::math::{Ray, Vec3};
use crate::model::{Skeleton, Surface};

/// The skin around a bone lies within this many of its radii. Hair and loose clothes lie farther out.
const SKIN: f64 = 1.15;

/// An island, and joints that must not heat it.
pub type Exclusion = (usize, Range<usize>);

/// The arms for the islands that they hang inside beside the trunk, and the feet for those that go around both legs.
pub fn covered_limbs(surface: &Surface, skeleton: &Skeleton, bones: &Bones) -> Vec<Exclusion> {
    let mut excluded = Vec::new();
    let body = &bones.regions.body;
    let middle = |joint: usize| bones.bones[joint].segments.first().map(|segment| segment.at(0.5));
    let mut exclude = |limb: &LimbChain, inner: usize, beside: Option<Vec3>, joints: Range<usize>| {
        let (Some(origin), Some(beside)) = (middle(limb.lower), beside) else { return };
        let own_skin = bones.bones[inner].enclosure.innermost();
        for wrap in bones.bones[limb.lower].enclosure.surrounding() {
            // A sleeve or a trouser leg has a wall in between.
            let is_open =
                || !surface.any_hit_on(wrap.island, &Ray { origin, direction: beside - origin }, 1.0, |_| true);
            // A sleeve that points at the trunk has none, but it is too narrow to go around both.
            let is_wide = wrap.radius > GOOD_PART * (beside - origin).norm();
            if own_skin.is_some_and(|skin| skin != wrap.island) && is_wide && is_open() {
                excluded.push((wrap.island, joints.clone()));
            }
        }
    };
    for arm in body.arms.iter().filter(|limb| limb.kind == LimbKind::Arm) {
        let distance = |place: &Vec3| (place - bones.bones[arm.lower].head).norm();
        let trunk = body.hips.iter().chain(&body.spine).map(|&joint| bones.bones[joint].head);
        exclude(arm, arm.lower, trunk.min_by(|a, b| distance(a).total_cmp(&distance(b))), skeleton.subtree(arm.upper));
    }
    for pair in body.legs.chunks_exact(2) {
        for (leg, other) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])] {
            if let Some(foot) = leg.end {
                exclude(leg, foot, middle(other.lower), skeleton.subtree(foot));
            }
        }
    }
    excluded
}

/// For the skull's islands, each chain on the head that runs through an island of its own, as an ear, a brow or a
/// bunch of hair does.
pub fn head_pieces(skeleton: &Skeleton, bones: &Bones) -> Vec<Exclusion> {
    let Some(skull) = bones.regions.skull() else { return Vec::new() };
    let around_skull = &bones.bones[skull].enclosure;
    let has_own_island = |bone: &Bone| bone.enclosure.surrounding().any(|wrap| !around_skull.is_inside_of(wrap.island));
    let is_apart = |chain: &Range<usize>| {
        bones.bones[skull].jaw != Some(chain.start)
            && bones.bones[chain.clone()].iter().filter(|bone| !bone.segments.is_empty()).all(has_own_island)
    };
    let chains = skeleton.children(skull).iter().map(|&child| skeleton.subtree(child)).filter(is_apart);
    chains.flat_map(|chain| around_skull.surrounding().map(move |wrap| (wrap.island, chain.clone()))).collect()
}

/// For the head's skin, each chain of springs on it, if it ends in another island. So hair does not move
/// the face, while an ear or a tail that is a part of the skin still moves.
pub fn hanging_springs(surface: &Surface, skeleton: &Skeleton, bones: &Bones) -> Vec<Exclusion> {
    let is_spring = |joint: usize| skeleton.joints[joint].is_spring;
    let exclusions = |top: usize| {
        let has_flesh =
            |&above: &usize| !bones.bones[above].segments.is_empty() && bones.bones[above].enclosure.is_deep();
        let flesh = &bones.bones[skeleton.ancestors(top).find(has_flesh)?].enclosure;
        let skin = flesh.wraps.iter().filter(|wrap| wrap.radius < SKIN * flesh.radius).map(|wrap| wrap.island);
        let chain = skeleton.subtree(top);
        let tip = bones.bones[chain.clone()].iter().rev().find_map(|bone| bone.segments.first())?.at(0.5);
        let hangs_in = surface.closest(&tip, f64::INFINITY, |_| true)?.island;
        Some(skin.filter(move |&island| island != hangs_in).map(move |island| (island, chain.clone())))
    };
    let tops = (0..skeleton.len()).filter(|&joint| is_spring(joint) && !skeleton.parent(joint).is_some_and(is_spring));
    // On the trunk, the closest island may be a skirt or a shirt that the springs are there to move.
    tops.filter(|&top| bones.is_in_head[top]).filter_map(exclusions).flatten().collect()
}
