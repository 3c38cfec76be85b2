//! Sorts islands into bodies, garments, hair and rigid pieces, and decides which may follow which.

use rayon::prelude::*;
use serde::Serialize;

use super::homes::Home;
use super::links::Link;
use super::sources::Source;
use crate::mesh::Surface;
use crate::skeleton::{Bones, Skeleton};

/// An island is a garment if links hold this share of its area.
const HELD: f64 = 0.25;
/// Pieces without a bone are rigid below these sizes. Open ones are more often cloth.
const SMALL_CLOSED: f64 = 0.08;
const SMALL_OPEN: f64 = 0.04;
/// A closed piece is rigid if one bone heats this share of it.
const ONE_BONE: f64 = 0.8;
/// A piece without a bone can carry those that are this many times smaller.
const LARGER: f64 = 4.0;
/// How many layers may follow one another: a button on a pocket on a coat on a shirt on a body.
const MOST_LAYERS: usize = 6;
const SAMPLES: usize = 20;

/// How a connected piece of a mesh gets its weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PartKind {
    /// From the bones inside or beside it.
    Body,
    /// From the surface under it, and smoothly where it hangs free.
    Garment,
    /// From the head, whatever else it lies on.
    Hair,
    /// The same for all its vertices.
    Rigid,
}

/// The user's say on an island.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum PartRule {
    #[default]
    Automatic,
    Soft,
    Rigid(Option<usize>),
    /// It has weights that stay.
    Painted,
}

impl PartRule {
    /// The rule for an island that two meshes with these rules share.
    pub fn shared_with(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Soft, _) | (_, Self::Soft) => Self::Soft,
            _ => Self::Automatic,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Part {
    pub kind: PartKind,
    pub reason: &'static str,
    /// The one joint of a rigid piece, if it is known before the solve.
    pub joint: Option<usize>,
    /// It is solved after all that it follows.
    pub layer: usize,
    /// Whether a rigid piece may share its weight between joints, as the surface under it does.
    pub may_blend: bool,
}

impl Part {
    pub const TOO_SMALL: Self =
        Self::new(PartKind::Garment, "it is too small to solve on, so it follows the nearest surface");

    const fn new(kind: PartKind, reason: &'static str) -> Self {
        Self { kind, reason, joint: None, layer: 0, may_blend: false }
    }

    pub(super) fn rigid(joint: Option<usize>, reason: &'static str) -> Self {
        Self { joint, ..Self::new(PartKind::Rigid, reason) }
    }
}

pub struct Parts {
    pub parts: Vec<Part>,
    pub links: Vec<Option<Link>>,
    /// The head joint and all below it.
    pub head: std::ops::Range<usize>,
}

pub struct Sorter<'a> {
    pub surface: &'a Surface,
    pub skeleton: &'a Skeleton,
    pub bones: &'a Bones,
    pub homes: &'a [Home],
    pub sources: &'a [Source],
    pub rules: &'a [PartRule],
}

impl Sorter<'_> {
    pub fn sort(&self) -> Parts {
        let count = self.surface.islands.len();
        let head = self.find_head().map_or(0..0, |head| self.skeleton.subtree(head));
        let mut fixed: Vec<Option<(usize, &'static str)>> = vec![None; count];
        for (joint, bone) in self.bones.bones.iter().enumerate() {
            bone.eyeball.iter().for_each(|&island| fixed[island] = Some((joint, "it is the eyeball of an eye joint")));
        }
        let is_eyeball: Vec<bool> = fixed.iter().map(Option::is_some).collect();
        let mut order: Vec<usize> = (0..count).collect();
        let standing = |island: usize| {
            let home = &self.homes[island];
            let radius: f64 =
                home.residents().map(|tie| tie.radius).sum::<f64>() / home.residents().count().max(1) as f64;
            (
                self.rules[island] == PartRule::Painted,
                !home.ties.is_empty(),
                if home.ties.is_empty() { self.surface.islands[island].area } else { home.length / (1.0 + radius) }
                    .to_bits(),
            )
        };
        order.sort_by_cached_key(|&island| std::cmp::Reverse(standing(island)));
        let mut rank = vec![0; count];
        order.iter().enumerate().for_each(|(at, &island)| rank[island] = at);

        let may_lead = |leader: usize, follower: usize| {
            let is_host = !self.homes[leader].ties.is_empty() || self.rules[leader] == PartRule::Painted;
            rank[leader] < rank[follower]
                && !is_eyeball[leader]
                && (is_host || self.surface.islands[leader].area > LARGER * self.surface.islands[follower].area)
        };
        let follows =
            |island: usize| rank[island] > 0 && self.rules[island] != PartRule::Painted && !is_eyeball[island];
        // A sample shows which islands lie along another, and spares the rest a search from every point.
        let is_worth_linking = |island: usize| {
            let points = &self.surface.islands[island].points;
            let (mut held, mut area) = (0.0, 0.0);
            if follows(island)
                && (self.homes[island].ties.is_empty()
                    || self.rules[island] == PartRule::Soft
                    || self.holds_only_head(island, &head))
            {
                return true;
            }
            for &point in points.iter().step_by(points.len() / SAMPLES + 1).filter(|_| follows(island)) {
                let link = self.link(point as usize, island, &|leader| may_lead(leader, island));
                held += self.surface.laplacian.areas[point as usize] * link.map_or(0.0, |link| link.hold);
                area += self.surface.laplacian.areas[point as usize];
            }
            held > 0.5 * HELD * area
        };
        let is_linked: Vec<bool> = (0..count).into_par_iter().map(is_worth_linking).collect();
        let link = |point: usize| {
            let island = self.surface.island_of[point] as usize;
            is_linked
                .get(island)
                .is_some_and(|&linked| linked)
                .then(|| self.link(point, island, &|leader| may_lead(leader, island)))?
        };
        let mut links: Vec<Option<Link>> =
            (0..self.surface.points.len()).into_par_iter().with_min_len(128).map(link).collect();

        let mut parts = vec![Part::new(PartKind::Body, ""); count];
        for island in order {
            let points = &self.surface.islands[island].points;
            let mut part = self.classify(island, fixed[island], &links, &head, &parts);
            let independent = part.joint.is_some() || part.kind == PartKind::Body;
            for &point in points {
                let link = &mut links[point as usize];
                let off_head =
                    |link: &Link| part.kind == PartKind::Hair && !self.is_on_head(&link.place, &head, &parts);
                link.take_if(|link| independent || parts[link.place.island].layer + 1 >= MOST_LAYERS || off_head(link));
                part.layer = part.layer.max(link.map_or(0, |link| parts[link.place.island].layer + 1));
            }
            self.favour_contact(island, &mut links);
            parts[island] = part;
        }
        Parts { parts, links, head }
    }

    fn classify(
        &self,
        island: usize,
        fixed: Option<(usize, &'static str)>,
        links: &[Option<Link>],
        head: &std::ops::Range<usize>,
        parts: &[Part],
    ) -> Part {
        let (piece, home) = (&self.surface.islands[island], &self.homes[island]);
        let share = |of: &dyn Fn(usize) -> f64| {
            piece
                .points
                .iter()
                .map(|&point| self.surface.laplacian.areas[point as usize] * of(point as usize))
                .sum::<f64>()
                / piece.area
        };
        let held = share(&|point| links[point].map_or(0.0, |link| link.hold));
        let rule = self.rules[island];
        match (rule, fixed) {
            (PartRule::Painted, _) => return Part::new(PartKind::Body, "it has weights that stay"),
            (PartRule::Rigid(Some(joint)), _) => return Part::rigid(Some(joint), "--rigid-mesh names it"),
            (PartRule::Rigid(None), None) => {
                return Part::rigid(None, "--rigid-mesh or --method rigid asks for it");
            }
            (PartRule::Soft, _) => {
                return Part::new(if held > 0.0 { PartKind::Garment } else { PartKind::Body }, "--soft-mesh names it");
            }
            (_, Some((joint, reason))) => return Part::rigid(Some(joint), reason),
            _ => {}
        }

        if home.ties.is_empty() && held > 0.0 {
            if let Some(teeth) = self.in_mouth(island, head) {
                return teeth;
            }
            let on_head = |point: usize| links[point].is_some_and(|link| self.is_on_head(&link.place, head, parts));
            let lies_on_head = share(&|point| f64::from(on_head(point))) > 0.7;
            let is_small = piece.bounds.diagonal() < if piece.is_closed { SMALL_CLOSED } else { SMALL_OPEN };
            let trails_from_head =
                !lies_on_head && !head.is_empty() && self.hangs_from_head(island, head.start, links, &on_head);
            return match () {
                () if trails_from_head || (lies_on_head && !is_small) => {
                    Part::new(PartKind::Hair, "it has no bone, and grows from the head")
                }
                () if is_small => Part {
                    may_blend: true,
                    ..Part::rigid(None, "it is small and has no bone, so it rides on the surface under it")
                },
                () => self.carried(island, links, head).unwrap_or_else(|| {
                    Part::new(PartKind::Garment, "it has no bone, so it follows the surface under it")
                }),
            };
        }
        if let Some(staff) = self.gripped(island, head) {
            return staff;
        }
        let mut residents: Vec<_> = home.residents().filter(|tie| tie.handicap == 1.0).collect();
        residents.sort_by(|a, b| b.cover.total_cmp(&a.cover));
        let leads_head = piece
            .points
            .iter()
            .any(|&point| links[point as usize].is_some_and(|link| self.is_on_head(&link.place, head, parts)));
        if self.holds_only_head(island, head) && leads_head {
            return Part::new(PartKind::Hair, "it covers the head and nothing else");
        }
        if let Some(main) = residents.first().filter(|_| piece.is_closed && held < 0.5) {
            let heated_by_main = share(&|point| f64::from(self.sources[point].joints().contains(&main.joint)));
            if heated_by_main > ONE_BONE && residents.iter().skip(1).all(|other| other.cover < 0.7) {
                return Part::rigid(Some(main.joint as usize), "it is a closed piece around one bone");
            }
        }
        match () {
            () if held > HELD => Part::new(PartKind::Garment, "it lies along a piece that holds more of the skeleton"),
            () if home.ties.is_empty() => {
                Part::new(PartKind::Body, "there is nothing for it to follow but the nearest bones")
            }
            () => Part::new(PartKind::Body, "it has bones inside or beside it"),
        }
    }
}
