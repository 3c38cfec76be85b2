//! Tells gear that must not bend from cloth: weapons, shields, plates, packs and teeth.

use std::collections::BTreeMap;

use super::links::{CONTACT, Link, SNUG};
use super::part::Part;
use super::sorter::Sorter;
use crate::anatomy::enclosure::Enclosure;
use crate::math::{Segment, Vec3, direction};

/// A carried piece has this share of its area clear of the body.
const CLEAR: f64 = 0.4;
/// A shield is this many times its limb's radius in size, and less than the second share of it lies over the trunk.
const OUTSIZED: f64 = 4.0;
const OVER_TRUNK: f64 = 0.2;
/// A rod is this long at least, in diagonals, and stays within the second share of that from its axis.
const LONG: f64 = 0.12;
const SLENDER: f64 = 0.12;
/// A rod that bones run through for less than this share of its length is only gripped by them.
const GRIPPED: f64 = 0.2;
/// A lump's volume is over this share of `area^1.5`. A cube has 0.068, and a thick cape 0.005.
const LUMP: f64 = 0.045;
/// A plate has this share of its area over one bone.
const PLATE: f64 = 0.7;
/// No row of teeth is larger than this, in diagonals.
const TEETH: f64 = 0.07;
/// A mouth lies within this many of the skull's radii from its bone, and this many below its joint.
const MOUTH_OUT: f64 = 2.2;
const MOUTH_DOWN: f64 = 1.0;
/// Lashes lie more than this many of the skull's radii above its joint and half as many to one side, on a head
/// with this many joints.
const LASHES: f64 = 0.3;
const FACE_RIG: usize = 5;
/// Two rows of teeth differ in size by less than this factor, and one is above the other within this cosine.
const ALIKE: f64 = 1.5;
const STACKED: f64 = 0.7;
/// The head covers this share of the rays from a tooth.
const HIDDEN: f64 = 0.85;

impl Sorter<'_> {
    /// A closed piece without a bone that is mostly clear of the body, and is no cape.
    pub fn carried(&self, island: usize, links: &[Option<Link>]) -> Option<Part> {
        let piece = Some(&self.surface.islands[island]).filter(|piece| piece.is_closed)?;
        let places = || piece.points.iter().filter_map(|&point| Some((point, links[point as usize]?.place)));
        let share = |of: &dyn Fn(&_) -> bool| {
            let areas =
                places().filter(|(_, place)| of(place)).map(|(point, _)| self.surface.laplacian.areas[point as usize]);
            areas.sum::<f64>() / piece.area
        };
        let contact = self.contact(island, links)?;
        let radius = |joint: usize| self.bones.bones[joint].enclosure.radius;
        let touched = places().filter(|(_, place)| place.distance <= contact + SNUG);
        let joint = touched.map(|(_, place)| self.joint_at(&place)).min_by(|&a, &b| radius(a).total_cmp(&radius(b)))?;
        let is_clear = share(&|place| place.distance > contact + CONTACT) > CLEAR;
        let is_on_limb = |joint: usize| self.skeleton.parent(joint).is_some_and(|parent| self.is_limb(parent));
        let is_shield = || {
            is_on_limb(joint)
                && piece.bounds.diagonal() > OUTSIZED * radius(joint)
                && share(&|place| !self.is_limb(self.joint_at(place))) < OVER_TRUNK
        };
        if is_clear && (self.is_rod(island) || is_shield()) {
            let reason = "it is closed, has no bone and stands off from the body, as a sword does";
            return Some(Part::rigid(self.bones.regions.hand_of(joint), reason));
        }
        self.is_lump(island).then(|| Part::rigid(None, "it is a closed lump without a bone, as a pack or a pouch is"))
    }

    /// A closed piece without a bone that lies mostly over one, as a pauldron does. Cloth is open, or spans several.
    pub fn plate(&self, island: usize, links: &[Option<Link>]) -> Option<Part> {
        let piece = Some(&self.surface.islands[island]).filter(|piece| piece.is_closed)?;
        let mut areas: BTreeMap<usize, f64> = BTreeMap::new();
        for (point, link) in piece.points.iter().filter_map(|&point| Some((point as usize, links[point as usize]?))) {
            *areas.entry(self.joint_at(&link.place)).or_default() += self.surface.laplacian.areas[point];
        }
        let is_plate = areas.into_values().any(|area| area > PLATE * piece.area);
        is_plate
            .then(|| Part::rigid(None, "it is closed, has no bone and lies mostly over one, as a plate of armour does"))
    }

    /// A staff or a hilt that a limb's bones only pass through.
    pub fn gripped(&self, island: usize) -> Option<Part> {
        let (piece, home) = (&self.surface.islands[island], &self.homes[island]);
        let joint = home.residents().map(|tie| tie.joint.index()).last()?;
        let is_gripped = piece.is_closed
            && home.length < GRIPPED * piece.bounds.diagonal()
            && home.residents().all(|tie| !tie.beside && self.is_limb(tie.joint.index()))
            && self.is_rod(island);
        is_gripped.then(|| {
            let hand = self.bones.regions.hand_of(joint).unwrap_or(joint);
            Part::rigid(Some(hand), "it is a rod that bones only pass through, as a staff is")
        })
    }

    /// A piece without a bone inside the skull goes with that or with the jaw, whichever is nearer to most of it.
    pub fn in_mouth(&self, island: usize) -> Option<Part> {
        let head = &self.bones.regions.head;
        let (piece, skull) = (&self.surface.islands[island], self.bones.bones.get(head.clone().next()?)?);
        let centre = piece.bounds.centre();
        let height = (centre - skull.head).dot(&self.bones.regions.up());
        // Lashes and brows are sunk in the face too, and must follow its bones.
        let aside = (centre - skull.head).dot(&self.bones.regions.up().cross(&self.bones.regions.body.frame.forward));
        let is_lash = !piece.is_closed
            && height.min(2.0 * aside.abs()) > LASHES * skull.enclosure.radius
            && head.len() >= FACE_RIG;
        let is_hidden = !is_lash
            && piece.bounds.diagonal() < TEETH
            && skull.segments.first()?.distance_to(&centre) < MOUTH_OUT * skull.enclosure.radius
            && height > -MOUTH_DOWN * skull.enclosure.radius
            && Enclosure::around_point(self.surface, &centre)
                .wraps
                .iter()
                .any(|wrap| skull.enclosure.is_inside_of(wrap.island) && wrap.cover > HIDDEN);
        let distance = |joint: usize, point: u32| {
            let segments = self.bones.bones[joint].segments.iter();
            segments
                .map(|segment| segment.distance_to(&self.surface.points[point as usize]))
                .fold(f64::INFINITY, f64::min)
        };
        let is_nearer = |&jaw: &usize| {
            2 * piece.points.iter().filter(|&&point| distance(jaw, point) < distance(head.start, point)).count()
                > piece.points.len()
        };
        is_hidden.then(|| {
            let is_lower = |jaw: &usize| self.is_lower_row(island).unwrap_or_else(|| is_nearer(jaw));
            let joint = skull.jaw.filter(is_lower).unwrap_or(head.start);
            Part::rigid(Some(joint), "it lies inside the head, as teeth do")
        })
    }

    /// Of two like pieces, one on the other as rows of teeth are, whether this is the lower. `None` if it is alone.
    fn is_lower_row(&self, island: usize) -> Option<bool> {
        let (bounds, up) = (self.surface.islands[island].bounds, self.bones.regions.up());
        let is_row = |other: usize| {
            let theirs = &self.surface.islands[other].bounds;
            let (offset, sizes) = (theirs.centre() - bounds.centre(), theirs.diagonal() / bounds.diagonal());
            other != island && (1.0 / ALIKE..ALIKE).contains(&sizes) && direction(offset).dot(&up).abs() > STACKED
        };
        let other = self.surface.closest(&bounds.centre(), bounds.diagonal() / 2.0, is_row)?.island;
        Some((self.surface.islands[other].bounds.centre() - bounds.centre()).dot(&up) > 0.0)
    }

    fn is_rod(&self, island: usize) -> bool {
        let points = || self.surface.islands[island].points.iter().map(|&point| self.surface.points[point as usize]);
        let farthest =
            |from: Vec3| points().max_by(|a, b| (a - from).norm().total_cmp(&(b - from).norm())).unwrap_or(from);
        let end = farthest(self.surface.islands[island].bounds.centre());
        let axis = Segment::new(end, farthest(end));
        axis.length() > LONG && points().all(|point| axis.distance_to(&point) < SLENDER * axis.length())
    }

    fn is_limb(&self, joint: usize) -> bool {
        self.bones.regions.is_limb(self.skeleton, joint)
    }

    /// Whether the island is closed and about as thick as it is wide.
    pub fn is_lump(&self, island: usize) -> bool {
        let piece = &self.surface.islands[island];
        piece.is_closed && self.surface.volume(island) > LUMP * piece.area.powf(1.5)
    }
}
