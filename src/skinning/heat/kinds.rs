//! Tells whether an island is a body, a garment, hair or a rigid piece.

use super::hair::MOST_OF_BONE;
use super::links::Link;
use super::part::{Part, PartKind, PartRule};
use super::sorter::Sorter;
use crate::model::JointId;
use crate::support::setting::Setting;

/// An island is a garment if links hold this share of its area.
pub const HELD: f64 = 0.25;
/// Pieces without a bone are rigid below these sizes. Open ones are more often cloth.
const SMALL_CLOSED: f64 = 0.08;
const SMALL_OPEN: f64 = 0.04;
/// A closed piece is rigid if one bone heats this share of it.
const ONE_BONE: f64 = 0.8;
/// It must not be half held by another island.
const MOSTLY_HELD: f64 = 0.5;
/// A piece lies on the head if this share of its area is nearest to that.
const ON_HEAD: f64 = 0.7;

impl Sorter<'_> {
    /// `eye` is the joint whose eyeball the island is. `parts` has the verdicts on the islands that may lead it.
    pub fn classify(&self, island: usize, eye: Option<usize>, links: &[Option<Link>], parts: &[Part]) -> Part {
        let held = self.area_mean(island, |point| links[point].map_or(0.0, |link| link.hold));
        let names_it = |option| format!("{} names it", Setting(option));
        match (self.rules[island], eye) {
            (PartRule::Painted, _) => Part::new(PartKind::Body, "it has weights that stay"),
            (PartRule::Rigid(Some(joint)), _) => Part::ordered(PartKind::Rigid, Some(joint), names_it("rigid_meshes")),
            (PartRule::Rigid(None), None) => {
                let reason = format!("{} or {} rigid asks for it", Setting("rigid_meshes"), Setting("method"));
                Part::ordered(PartKind::Rigid, None, reason)
            }
            (PartRule::Soft, _) => Part::ordered(
                if held > 0.0 { PartKind::Garment } else { PartKind::Body },
                None,
                names_it("soft_meshes"),
            ),
            (_, Some(joint)) => Part::rigid(Some(joint), "it is the eyeball of an eye joint"),
            _ if self.homes[island].ties.is_empty() && held > 0.0 => self.classify_boneless(island, links, parts),
            _ => self.gripped(island).unwrap_or_else(|| self.classify_by_bones(island, held, links, parts)),
        }
    }

    fn classify_boneless(&self, island: usize, links: &[Option<Link>], parts: &[Part]) -> Part {
        if let Some(teeth) = self.in_mouth(island) {
            return teeth;
        }
        let (piece, head) = (&self.surface.islands[island], &self.bones.regions.head);
        let on_head = |point: usize| links[point].is_some_and(|link| self.is_on_head(&link.place, parts));
        let is_small = piece.bounds.diagonal() < if piece.is_closed { SMALL_CLOSED } else { SMALL_OPEN };
        let lies_on_head = self.area_mean(island, |point| f64::from(on_head(point))) > ON_HEAD;
        let is_hair = if lies_on_head {
            !is_small && !self.is_lump(island)
        } else {
            !head.is_empty() && self.hangs_from_head(island, head.start, links, &on_head)
        };
        if is_hair {
            return Part::new(PartKind::Hair, "it has no bone, and grows from the head");
        }
        if is_small {
            let reason = "it is small and has no bone, so it rides on the surface under it";
            return Part { may_blend: true, ..Part::rigid(None, reason) };
        }
        self.carried(island, links)
            .or_else(|| self.plate(island, links))
            .unwrap_or_else(|| Part::new(PartKind::Garment, "it has no bone, so it follows the surface under it"))
    }

    fn classify_by_bones(&self, island: usize, held: f64, links: &[Option<Link>], parts: &[Part]) -> Part {
        let on_head = |&point: &u32| links[point as usize].is_some_and(|link| self.is_on_head(&link.place, parts));
        if self.holds_only_head(island) && self.surface.islands[island].points.iter().any(on_head) {
            Part::new(PartKind::Hair, "it covers the head and nothing else")
        } else if let Some(joint) = self.only_bone(island).filter(|_| held < MOSTLY_HELD) {
            Part::rigid(Some(joint.index()), "it is a closed piece around one bone")
        } else if held > HELD {
            Part::new(PartKind::Garment, "it lies along a piece that holds more of the skeleton")
        } else if self.homes[island].ties.is_empty() {
            Part::new(PartKind::Body, "there is nothing for it to follow but the nearest bones")
        } else {
            Part::new(PartKind::Body, "it has bones inside or beside it")
        }
    }

    /// The one bone that a closed island is around.
    fn only_bone(&self, island: usize) -> Option<JointId> {
        let mut residents: Vec<_> = self.homes[island].residents().filter(|tie| tie.handicap == 1.0).collect();
        residents.sort_by(|a, b| b.cover.total_cmp(&a.cover));
        let (main, others) = residents.split_first().filter(|_| self.surface.islands[island].is_closed)?;
        let heated = self.area_mean(island, |point| f64::from(self.sources[point].joints().contains(&main.joint)));
        (heated > ONE_BONE && others.iter().all(|other| other.cover < MOST_OF_BONE)).then_some(main.joint)
    }
}
