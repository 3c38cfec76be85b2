//! Tells whether an island is a body, a garment, hair or a rigid piece.

use super::evidence::Evidence;
use super::gear::{carried, gripped, in_mouth, is_lump, plate};
use super::hair::{covers_skull, hangs_from_head, holds_only_head, is_on_head};
use super::island_bones::Candidate;
use super::kind::{Part, PartKind, PartRule};
use super::links::{Link, share_of_contact};
use crate::anatomy::tolerances::{GOOD_PART, MOST, SMALL};
use crate::model::JointId;
use crate::support::setting::Setting;

/// An open piece is more often cloth, so it is rigid only below this size, in diagonals.
const SMALL_OPEN: f64 = 0.04;

/// `eye` is the joint whose eyeball the island is. `parts` has the verdicts on the islands that may lead it.
pub fn classify(
    evidence: &Evidence,
    island: usize,
    eye: Option<usize>,
    links: &[Option<Link>],
    parts: &[Part],
) -> Part {
    let held = evidence.area_mean(island, |point| links[point].map_or(0.0, |link| link.hold));
    let names_it = |option| format!("{} names it", Setting(option));
    match (evidence.rules[island], eye) {
        (PartRule::Painted, _) => Part::new(PartKind::Body, "it has weights that stay"),
        (PartRule::Rigid(Some(joint)), _) => Part::ordered(PartKind::Rigid, Some(joint), names_it("rigid_meshes")),
        (PartRule::Rigid(None), None) => {
            let reason = format!("{} or {} rigid asks for it", Setting("rigid_meshes"), Setting("method"));
            Part::ordered(PartKind::Rigid, None, reason)
        }
        (PartRule::Soft, _) => {
            Part::ordered(if held > 0.0 { PartKind::Garment } else { PartKind::Body }, None, names_it("soft_meshes"))
        }
        (_, Some(joint)) => Part::rigid(Some(joint), "it is the eyeball of an eye joint"),
        _ if evidence.island_bones[island].is_empty() && held > 0.0 => {
            classify_boneless(evidence, island, links, parts)
        }
        _ => gripped(evidence, island).unwrap_or_else(|| classify_by_bones(evidence, island, held, links, parts)),
    }
}

fn classify_boneless(evidence: &Evidence, island: usize, links: &[Option<Link>], parts: &[Part]) -> Part {
    if let Some(teeth) = in_mouth(evidence, island) {
        return teeth;
    }
    let (piece, head) = (&evidence.surface.islands[island], &evidence.bones.regions.head);
    let on_head = |point: usize| links[point].is_some_and(|link| is_on_head(evidence, &link.place, parts));
    let is_small = piece.bounds.diagonal() < if piece.is_closed { SMALL } else { SMALL_OPEN };
    // A wide brim is nearer to the shoulders, but only touches the head.
    let lies_on_head =
        share_of_contact(evidence, island, links, |link| is_on_head(evidence, &link.place, parts)) > MOST;
    let is_hair = if lies_on_head {
        !is_small && !is_lump(evidence, island)
    } else {
        !head.is_empty() && hangs_from_head(evidence, island, head.start, links, &on_head)
    };
    if is_hair {
        return Part::new(PartKind::Hair, "it has no bone, and grows from the head");
    }
    if is_small {
        let reason = "it is small and has no bone, so it rides on the surface under it";
        return Part { may_blend: true, ..Part::rigid(None, reason) };
    }
    carried(evidence, island, links)
        .or_else(|| plate(evidence, island, links))
        .unwrap_or_else(|| Part::new(PartKind::Garment, "it has no bone, so it follows the surface under it"))
}

fn classify_by_bones(evidence: &Evidence, island: usize, held: f64, links: &[Option<Link>], parts: &[Part]) -> Part {
    let on_head = |&point: &u32| links[point as usize].is_some_and(|link| is_on_head(evidence, &link.place, parts));
    let is_worn = || covers_skull(evidence, island) || evidence.surface.islands[island].points.iter().any(on_head);
    if holds_only_head(evidence, island) && is_worn() {
        Part::new(PartKind::Hair, "it covers the head and nothing else")
    } else if let Some(joint) = only_bone(evidence, island).filter(|_| held < MOST) {
        Part::rigid(Some(joint.index()), "it is a closed piece around one bone")
    } else if held > GOOD_PART {
        Part::new(PartKind::Garment, "it lies along a piece that holds more of the skeleton")
    } else if evidence.island_bones[island].is_empty() {
        Part::new(PartKind::Body, "there is nothing for it to follow but the nearest bones")
    } else {
        Part::new(PartKind::Body, "it has bones inside or beside it")
    }
}

/// The one bone that a closed island is around. A head must open its jaw, however little of it that moves.
fn only_bone(evidence: &Evidence, island: usize) -> Option<JointId> {
    let mut inside: Vec<_> = evidence.island_bones[island].held().filter(|bone| bone.handicap == 1.0).collect();
    inside.sort_by(|a, b| b.cover.total_cmp(&a.cover));
    let (main, others) = inside.split_first().filter(|_| evidence.surface.islands[island].is_closed)?;
    let heated = evidence.area_mean(island, |point| f64::from(evidence.nearest[point].joints().contains(&main.joint)));
    let is_minor =
        |other: &&Candidate| other.cover < MOST && evidence.bones.jaw.clone().next() != Some(other.joint.index());
    (heated > MOST && others.iter().all(is_minor)).then_some(main.joint)
}
