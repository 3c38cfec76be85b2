//! Tells gear that must not bend from cloth: weapons, plates, packs and teeth.

use std::collections::BTreeMap;

use super::evidence::Evidence;
use super::kind::Part;
use super::links::{Link, contact};
use crate::anatomy::survey::Enclosure;
use crate::anatomy::tolerances::{ALIKE, ALONG, FLESH, GOOD_PART, MOST, NEAR, SMALL, SNUG};
use crate::math::{Segment, Vec3, direction};

/// A rod stays within this share of its length from its axis.
const SLENDER: f64 = 0.12;
/// A rod that bones run through for less than this share of its length is only gripped by them.
const GRIPPED: f64 = 0.2;
/// A lump's volume is over this share of `area^1.5`. A cube has 0.068, and a thick cape 0.005.
const LUMP: f64 = 0.045;
/// The mean of a hull's unit normals is shorter than this.
const HULL: f64 = 0.15;

/// A rod without a bone that is mostly clear of the body, or a lump.
pub fn carried(evidence: &Evidence, island: usize, links: &[Option<Link>]) -> Option<Part> {
    let piece = Some(&evidence.surface.islands[island]).filter(|_| is_hull(evidence, island))?;
    let places = || piece.points.iter().filter_map(|&point| Some((point, links[point as usize]?.place)));
    let share = |of: &dyn Fn(&_) -> bool| {
        let areas =
            places().filter(|(_, place)| of(place)).map(|(point, _)| evidence.surface.laplacian.areas[point as usize]);
        areas.sum::<f64>() / piece.area
    };
    let contact = contact(evidence, island, links)?;
    let radius = |joint: usize| evidence.bones.bones[joint].enclosure.radius;
    let touched = places().filter(|(_, place)| place.distance <= contact + SNUG);
    let joint = touched.map(|(_, place)| evidence.joint_at(&place)).min_by(|&a, &b| radius(a).total_cmp(&radius(b)))?;
    let is_clear = share(&|place| place.distance > contact + NEAR) > GOOD_PART;
    if is_clear && is_rod(evidence, island) {
        let reason = "it is a rod without a bone that stands off from the body, as a sword does";
        let regions = &evidence.bones.regions;
        // A long shaft may have no vertex where the hand holds it.
        let holds = |&hand: &usize| {
            evidence.surface.closest_on(island, &evidence.bones.bones[hand].head, NEAR + radius(hand)).is_some()
        };
        return Some(Part::rigid(regions.hand_of(joint).or_else(|| regions.palms().find(holds)), reason));
    }
    is_lump(evidence, island).then(|| Part::rigid(None, "it is a closed lump without a bone, as a pack or a pouch is"))
}

/// A closed piece without a bone that lies mostly over one, as a pauldron does. Cloth is open, or spans several.
pub fn plate(evidence: &Evidence, island: usize, links: &[Option<Link>]) -> Option<Part> {
    let piece = Some(&evidence.surface.islands[island]).filter(|piece| piece.is_closed)?;
    let mut areas: BTreeMap<usize, f64> = BTreeMap::new();
    for (point, link) in piece.points.iter().filter_map(|&point| Some((point as usize, links[point as usize]?))) {
        *areas.entry(evidence.joint_at(&link.place)).or_default() += evidence.surface.laplacian.areas[point];
    }
    let is_plate = areas.into_values().any(|area| area > MOST * piece.area);
    is_plate.then(|| Part::rigid(None, "it is closed, has no bone and lies mostly over one, as a plate of armour does"))
}

/// A staff or a hilt that a limb's bones only pass through.
pub fn gripped(evidence: &Evidence, island: usize) -> Option<Part> {
    let (piece, own) = (&evidence.surface.islands[island], &evidence.island_bones[island]);
    let joint = own.held().map(|bone| bone.joint.index()).last()?;
    let is_gripped = own.length < GRIPPED * piece.bounds.diagonal()
        && own.held().all(|bone| !bone.beside && is_limb(evidence, bone.joint.index()))
        && is_hull(evidence, island)
        && is_rod(evidence, island);
    is_gripped.then(|| {
        let hand = evidence.bones.regions.hand_of(joint).unwrap_or(joint);
        Part::rigid(Some(hand), "it is a rod that bones only pass through, as a staff is")
    })
}

/// A piece without a bone inside the skull goes with that or with the jaw, whichever is nearer to most of it.
pub fn in_mouth(evidence: &Evidence, island: usize) -> Option<Part> {
    let head = &evidence.bones.regions.head;
    let (piece, skull) = (&evidence.surface.islands[island], evidence.bones.bones.get(head.clone().next()?)?);
    let centre = piece.bounds.centre();
    let (bones, nearest) = (evidence.bones, evidence.bones.nearest(&centre).0);
    // Lashes are sunk in the face too, and must follow its bones. So must the teeth in a snout whose jaw is not known.
    let is_in_mouth = if bones.is_in_head[nearest] {
        nearest == head.start || skull.jaw.is_some() && !bones.is_beside_skull[nearest]
    } else {
        (centre - skull.head).norm() < FLESH * skull.enclosure.radius
    };
    let is_hidden = is_in_mouth
        && piece.bounds.diagonal() < SMALL
        && Enclosure::around_point(evidence.surface, &centre)
            .wraps
            .iter()
            .any(|wrap| skull.enclosure.is_inside_of(wrap.island) && wrap.cover > MOST);
    let distance = |joint: usize, point: u32| {
        let segments = evidence.bones.bones[joint].segments.iter();
        segments
            .map(|segment| segment.distance_to(&evidence.surface.points[point as usize]))
            .fold(f64::INFINITY, f64::min)
    };
    let is_nearer = |&jaw: &usize| {
        2 * piece.points.iter().filter(|&&point| distance(jaw, point) < distance(head.start, point)).count()
            > piece.points.len()
    };
    is_hidden.then(|| {
        let is_lower = |jaw: &usize| is_lower_row(evidence, island).unwrap_or_else(|| is_nearer(jaw));
        let joint = skull.jaw.filter(is_lower).unwrap_or(head.start);
        Part::rigid(Some(joint), "it lies inside the head, as teeth do")
    })
}

/// Of two like pieces, one on the other as rows of teeth are, whether this is the lower. `None` if it is alone.
fn is_lower_row(evidence: &Evidence, island: usize) -> Option<bool> {
    let (bounds, up) = (evidence.surface.islands[island].bounds, evidence.bones.regions.up());
    let is_row = |other: usize| {
        let theirs = &evidence.surface.islands[other].bounds;
        let (offset, sizes) = (theirs.centre() - bounds.centre(), theirs.diagonal() / bounds.diagonal());
        other != island && (1.0 / ALIKE..ALIKE).contains(&sizes) && direction(offset).dot(&up).abs() > ALONG
    };
    let other = evidence.surface.closest(&bounds.centre(), bounds.diagonal() / 2.0, is_row)?.island;
    Some((evidence.surface.islands[other].bounds.centre() - bounds.centre()).dot(&up) > 0.0)
}

/// Whether the island is closed, or goes all the way around as a tube without caps does. A strap or a card faces one way.
fn is_hull(evidence: &Evidence, island: usize) -> bool {
    let mean_normal = |axis: usize, _| evidence.area_mean(island, |point| evidence.surface.normals[point][axis]);
    evidence.surface.islands[island].is_closed || Vec3::from_fn(mean_normal).norm() < HULL
}

pub fn is_rod(evidence: &Evidence, island: usize) -> bool {
    let points =
        || evidence.surface.islands[island].points.iter().map(|&point| evidence.surface.points[point as usize]);
    let farthest = |from: Vec3| points().max_by(|a, b| (a - from).norm().total_cmp(&(b - from).norm())).unwrap_or(from);
    let end = farthest(evidence.surface.islands[island].bounds.centre());
    let axis = Segment::new(end, farthest(end));
    axis.length() > SMALL && points().all(|point| axis.distance_to(&point) < SLENDER * axis.length())
}

fn is_limb(evidence: &Evidence, joint: usize) -> bool {
    evidence.bones.regions.is_limb(evidence.skeleton, joint)
}

/// Whether the island is closed and about as thick as it is wide.
pub fn is_lump(evidence: &Evidence, island: usize) -> bool {
    let piece = &evidence.surface.islands[island];
    piece.is_closed && evidence.surface.volume(island) > LUMP * piece.area.powf(1.5)
}
