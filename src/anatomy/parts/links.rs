//! Links the points of a garment or a prop to the surface that they lie on.

use super::evidence::Evidence;
use crate::anatomy::tolerances::{ALIGNED, GOOD_PART, HAIRLINE, NEAR, SNUG};
use crate::math::ramp;
use crate::model::{JointId, SurfacePoint};

/// A garment does not follow a surface whose normal is at this cosine to its own, or less.
const ACROSS: f64 = 0.6;
/// Where a piece hangs free, its links keep this share of their pull.
const HANGING: f64 = 0.1;
/// A limb that a piece is not fastened to keeps this share of its pull.
const IN_PASSING: f64 = 0.01;

/// A point's attachment to the surface that it follows.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub place: SurfacePoint,
    /// One over its squared length, like the heat of a bone.
    pub pull: f64,
    /// The share of the point's own bone heat that the link replaces.
    pub hold: f64,
}

pub fn link(evidence: &Evidence, point: usize, island: usize, may_lead: &dyn Fn(usize) -> bool) -> Option<Link> {
    let (position, normal) = (evidence.surface.points[point], evidence.surface.normals[point]);
    let own = &evidence.island_bones[island];
    let strength = |distance: f64| 1.0 / (distance + HAIRLINE).powi(2);
    if own.is_empty() {
        let place = evidence.surface.closest(&position, f64::INFINITY, may_lead)?;
        return Some(Link { place, pull: strength(place.distance), hold: 1.0 });
    }
    let place = evidence.surface.closest(&position, NEAR, may_lead)?;
    // A sleeve lies along the arm in it, but across the ribs or the hand beside it.
    let alignment = evidence.surface.normal_at(&place).dot(&normal);
    let under = evidence.joint_at(&place);
    let lining = evidence.nearest[point].is_visible && evidence.nearest[point].joints().contains(&JointId::new(under));
    let alignment = if lining { alignment.abs() } else { alignment };
    let fits = own.candidate(under).is_some_and(|bone| bone.handicap == 1.0)
        && !has_own_bone(evidence, point, island, place.island);
    let hold = ramp(alignment, ACROSS, ALIGNED) * ramp(place.distance, NEAR, SNUG);
    (fits && hold > 0.0).then(|| Link { place, pull: hold * strength(place.distance), hold })
}

/// Whether the point is heated by a bone that the leader does not hold, such as a skirt's own.
fn has_own_bone(evidence: &Evidence, point: usize, island: usize, leader: usize) -> bool {
    let is_own = |&joint: &JointId| {
        evidence.island_bones[island].candidate(joint.index()).is_some_and(|bone| bone.cover > 0.0)
            && evidence.island_bones[leader].candidate(joint.index()).is_none_or(|bone| bone.cover == 0.0)
    };
    evidence.nearest[point].is_visible && evidence.nearest[point].joints().iter().all(is_own)
}

/// The length of the island's shortest link.
pub fn contact(evidence: &Evidence, island: usize, links: &[Option<Link>]) -> Option<f64> {
    let points = evidence.surface.islands[island].points.iter();
    points.filter_map(|&point| Some(links[point as usize]?.place.distance)).reduce(f64::min)
}

/// Of the island's area that touches what it follows, the share whose links `count`.
pub fn share_of_contact(
    evidence: &Evidence,
    island: usize,
    links: &[Option<Link>],
    count: impl Fn(&Link) -> bool,
) -> f64 {
    let Some(contact) = contact(evidence, island, links) else { return 0.0 };
    let touch = |point: usize| links[point].as_ref().filter(|link| link.place.distance < contact + NEAR);
    evidence.area_mean(island, |point| f64::from(touch(point).is_some_and(&count)))
        / evidence.area_mean(island, |point| f64::from(touch(point).is_some()))
}

/// A piece with no bone of its own goes with where it touches, more than with what it only nears.
pub fn favour_contact(evidence: &Evidence, island: usize, links: &mut [Option<Link>]) {
    let Some(contact) = contact(evidence, island, links) else { return };
    for &point in &evidence.surface.islands[island].points {
        if let Some(link) = &mut links[point as usize] {
            link.pull *= HANGING + (1.0 - HANGING) * ramp(link.place.distance - contact, NEAR, 0.0);
        }
    }
}

/// A piece without a bone that is fastened elsewhere, as a cape or a wing is, does not follow the arms or the feet
/// that it passes.
pub fn pass_by_limbs(evidence: &Evidence, island: usize, links: &mut [Option<Link>]) {
    let (points, regions) = (&evidence.surface.islands[island].points, &evidence.bones.regions);
    let limbs: [&dyn Fn(usize) -> bool; 2] = [&|joint| regions.is_on_arm(joint), &|joint| regions.is_on_foot(joint)];
    let passed = limbs.into_iter().filter(|is_on| {
        share_of_contact(evidence, island, links, |link| is_on(evidence.joint_at(&link.place))) < GOOD_PART
    });
    for is_on in passed.collect::<Vec<_>>() {
        for &point in points {
            let link = links[point as usize].as_mut().filter(|link| is_on(evidence.joint_at(&link.place)));
            link.into_iter().for_each(|link| link.pull *= IN_PASSING);
        }
    }
}
