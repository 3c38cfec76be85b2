//! The shape of the head's bone. A head is no tube around its bone: the face juts out, nearer
//! to the neck's bone or the jaw's than to its own.

use super::regions::Regions;
use crate::anatomy::name_hints::has_word;
use crate::anatomy::roles::{Role, Verdict};
use crate::anatomy::survey::{LEAF_SHARE, Survey};
use crate::anatomy::tolerances::{ALONG, MOST_COMPARED};
use crate::math::{Ray, Segment, Vec3, direction};

/// The slope at which a chin, or a jaw that has no axis to go by, falls away from its joint.
const CHIN_DIP: f64 = 0.3;
/// A chin lies within this many of the skull's radii from the head's joint.
const CHIN_REACH: f64 = 2.5;
/// The nose lies this many of the skull's radii above a jaw's tip, which puts the mouth halfway.
const NOSE: f64 = 0.85;

/// The size of a small jaw, in the skull's radii: its least length, and its thickness.
const JAW: f64 = 0.5;
/// An ear or a lid lies more than this many of the skull's radii from the middle of the face.
const OFF_MIDDLE: f64 = 0.1;

/// For each joint, whether it is the head's or below it. So is a chain that hangs from a helper and starts in the skull.
pub fn joints_in_head(survey: &Survey, verdicts: &[Verdict], regions: &Regions) -> Vec<bool> {
    let skeleton = survey.skeleton;
    let mut is_in_head = vec![false; skeleton.len()];
    let Some(skull) = regions.skull() else { return is_in_head };
    let bone = survey.whole_bone(skull);
    for (joint, head) in survey.heads.iter().enumerate() {
        let parent = skeleton.parent(joint);
        let is_detached =
            parent.is_none_or(|parent| !verdicts[parent].role.deforms()) && verdicts[joint].role.deforms();
        let starts_in_skull = bone.fraction_of(head) > 0.0 && bone.distance_to(head) < survey.along[skull].radius;
        is_in_head[joint] = joint == skull
            || parent.is_some_and(|parent| is_in_head[parent])
            || is_detached && starts_in_skull && !skeleton.subtree(joint).contains(&skull);
    }
    is_in_head
}

/// For each joint, whether it is in a chain of the head's that lies off the face's middle.
pub fn joints_beside_skull(survey: &Survey, regions: &Regions, is_in_head: &[bool]) -> Vec<bool> {
    let mut is_beside = vec![false; is_in_head.len()];
    let Some(skull) = regions.skull().filter(|&skull| survey.along[skull].is_inside()) else { return is_beside };
    let sideways = regions.up().cross(&regions.body.frame.forward);
    for joint in (0..is_in_head.len()).filter(|&joint| is_in_head[joint] && joint != skull) {
        let offset = (survey.whole_bone(joint).at(0.5) - survey.heads[skull]).dot(&sideways);
        is_beside[joint] = match survey.skeleton.parent(joint).filter(|&parent| is_in_head[parent] && parent != skull) {
            Some(parent) => is_beside[parent],
            None => survey.aims[skull].next != Some(joint) && offset.abs() > OFF_MIDDLE * survey.along[skull].radius,
        };
    }
    is_beside
}

/// The head's joint, and what shapes its bone.
pub struct Skull<'a> {
    survey: &'a Survey<'a>,
    pub joint: usize,
    forward: Vec3,
    /// Its jaw's joint and tip.
    pub jaw: Option<(usize, Vec3)>,
}

impl<'a> Skull<'a> {
    pub fn find(survey: &'a Survey<'a>, verdicts: &[Verdict], regions: &Regions) -> Option<Self> {
        let skull = Self { survey, joint: regions.skull()?, forward: regions.body.frame.forward, jaw: None };
        let is_upright = survey.aims[skull.joint].way.dot(&regions.up()) > ALONG;
        Some(Self { jaw: skull.find_jaw(verdicts).filter(|_| is_upright), ..skull })
    }

    /// A segment into the face if there is a jaw, and else into the chin.
    pub fn bulge(&self) -> Option<Segment> {
        self.face().or_else(|| self.chin())
    }

    fn find_jaw(&self, verdicts: &[Verdict]) -> Option<(usize, Vec3)> {
        let (survey, skeleton, joint) = (self.survey, self.survey.skeleton, self.joint);
        let (origin, up, radius) = (survey.heads[joint], survey.aims[joint].way, survey.along[joint].radius);
        if !survey.along[joint].is_inside() {
            return None;
        }
        let tip = |child: usize| match survey.aims[child].next {
            Some(next) => survey.heads[next],
            // The mouth's cavity may lie between a jaw's joint and its chin.
            None => {
                let aim = survey.aims[child];
                let way = if aim.is_blind {
                    direction(direction(aim.way - up * aim.way.dot(&up)) - up * CHIN_DIP)
                } else {
                    aim.way
                };
                let ray = Ray { origin: survey.heads[child], direction: way };
                let exit = survey.surface.hits(&ray, CHIN_REACH * radius).into_iter().rfind(|hit| !hit.enters);
                ray.origin + ray.direction * exit.map_or(0.0, |exit| exit.distance * LEAF_SHARE)
            }
        };
        let is_jaw = |&(child, tip): &(usize, Vec3)| {
            let height = (tip - origin).dot(&up);
            let is_named = has_word(&skeleton.joints[child].name, &["jaw", "mandible", "chin"]);
            verdicts[child].role == Role::Deform
                && (is_named
                    || survey.along[child].is_deep()
                        && (tip - survey.heads[child]).norm() > JAW * radius
                        && height < 0.0)
                && height < JAW * radius
                && (JAW * radius..CHIN_REACH * radius).contains(&(tip - origin - up * height).norm())
        };
        skeleton.children(joint).iter().take(MOST_COMPARED).map(|&child| (child, tip(child))).find(is_jaw)
    }

    /// A jaw's bone is nearer to the nose than the skull's upright one is. So the skull reaches into the face as
    /// far above the mouth as the jaw's tip lies below it.
    fn face(&self) -> Option<Segment> {
        let ((_, tip), survey, joint) = (self.jaw?, self.survey, self.joint);
        let (origin, up) = (survey.heads[joint], survey.aims[joint].way);
        let nose = tip + up * NOSE * survey.along[joint].radius;
        Some(Segment::new(origin + up * (nose - origin).dot(&up).max(0.0), nose))
    }

    /// A jaw juts out from the skull's base, where the neck's bone is the nearer one. So a wide skull on a
    /// narrow neck also reaches forward there.
    fn chin(&self) -> Option<Segment> {
        let (survey, joint) = (self.survey, self.joint);
        let (skull, neck) = (&survey.along[joint], &survey.along[survey.skeleton.parent(joint)?]);
        if !(skull.is_inside() && neck.is_inside() && skull.radius > neck.radius) {
            return None;
        }
        let (origin, up) = (survey.heads[joint], survey.aims[joint].way);
        let ahead = (self.forward - up * self.forward.dot(&up)).try_normalize(ALONG)?;
        let way = direction(ahead - up * CHIN_DIP);
        let hits = survey.surface.hits(&Ray { origin, direction: way }, CHIN_REACH * skull.radius);
        let distance = hits.into_iter().find(|hit| !hit.enters && skull.is_inside_of(hit.island))?.distance;
        (distance > skull.radius).then(|| Segment::new(origin, origin + way * (distance - JAW * skull.radius)))
    }
}
