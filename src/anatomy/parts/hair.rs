//! Finds the islands that belong to the head.

use super::evidence::Evidence;
use super::kind::{Part, PartKind};
use super::links::Link;
use crate::anatomy::tolerances::{ALONG, GOOD_PART, MOST, NEAR};
use crate::math::direction;
use crate::model::{JointId, SurfacePoint};

pub fn is_on_head(evidence: &Evidence, place: &SurfacePoint, parts: &[Part]) -> bool {
    let part = &parts[place.island];
    part.kind == PartKind::Hair || evidence.bones.is_in_head[part.joint.unwrap_or_else(|| evidence.joint_at(place))]
}

/// Whether the island surrounds bones of the head, and at most a part of any other.
pub fn holds_only_head(evidence: &Evidence, island: usize) -> bool {
    let mut held = evidence.island_bones[island].held().filter(|bone| bone.handicap == 1.0);
    let is_head = |joint: JointId| evidence.bones.is_in_head[joint];
    held.clone().any(|bone| is_head(bone.joint))
        && held.all(|bone| !bone.beside && (is_head(bone.joint) || bone.cover < MOST))
}

/// Whether the island goes around the skull outside another that does, as a helmet does.
pub fn covers_skull(evidence: &Evidence, island: usize) -> bool {
    evidence.bones.regions.skull().is_some_and(|skull| {
        let around = &evidence.bones.bones[skull].enclosure;
        around.is_inside_of(island) && around.innermost() != Some(island)
    })
}

/// Whether the island's top lies on the skull of an upright character.
pub fn hangs_from_head(
    evidence: &Evidence,
    island: usize,
    head: usize,
    links: &[Option<Link>],
    on_head: &dyn Fn(usize) -> bool,
) -> bool {
    let (bone, up) = (&evidence.bones.bones[head], evidence.bones.regions.up());
    let trunk = evidence.skeleton.ancestors(head).filter(|&joint| evidence.bones.bones[joint].role.deforms()).last();
    let upright = trunk.is_some_and(|trunk| direction(bone.head - evidence.bones.bones[trunk].head).dot(&up) > ALONG);
    let height = |point: &&u32| evidence.surface.points[**point as usize].dot(&up);
    let top = evidence.surface.islands[island].points.iter().max_by(|a, b| height(a).total_cmp(&height(b)));
    let Some(top) = top.filter(|_| upright) else { return false };
    // A staff's top may be level with the skull too, but does not touch it.
    let touches = |point: &&u32| {
        on_head(**point as usize) && links[**point as usize].is_some_and(|link| link.place.distance < NEAR)
    };
    let is_rooted = evidence.surface.islands[island]
        .points
        .iter()
        .filter(touches)
        .any(|point| height(&point) > height(&top) - bone.enclosure.radius);
    on_head(*top as usize) && is_rooted && height(&top) > bone.head.dot(&up)
}

/// Whether the island holds a bone of the jaw or follows it in good part, and is no helmet that merely goes around it.
pub fn is_beard(evidence: &Evidence, island: usize, links: &[Option<Link>]) -> bool {
    let is_on_jaw = |link: Link| evidence.bones.jaw.contains(&evidence.joint_at(&link.place));
    let share =
        |counts: &dyn Fn(Link) -> bool| evidence.area_mean(island, |point| f64::from(links[point].is_some_and(counts)));
    let holds_jaw = evidence.island_bones[island].held().any(|bone| evidence.bones.jaw.contains(&bone.joint.index()));
    !covers_skull(evidence, island) && (holds_jaw || share(&is_on_jaw) >= GOOD_PART * share(&|_| true))
}
