//! The segments that each deforming joint radiates heat from.

use super::roles::{Role, Verdict};
use super::survey::Survey;
use super::territory::Territory;
use crate::geometry::{Bvh, Ray, Segment, Vec3, direction};
use crate::mesh::Frame;

/// A last bone runs this share of the way to the surface.
const LEAF_SHARE: f64 = 0.9;
/// The cosine within which a child counts as ahead of its parent.
const AHEAD: f64 = 0.5;
/// This many children ahead of a joint make it a hand.
const FINGERS: usize = 4;
/// A skull is at least this much wider than its neck, and so are the shoulders by the second factor.
const SKULL_TO_NECK: f64 = 1.2;
const SHOULDERS_TO_NECK: f64 = 1.5;
/// The slope at which a chin falls away from the head's joint, and how many of the skull's radii it may reach.
const CHIN_DIP: f64 = 0.2;
const CHIN_REACH: f64 = 2.5;

pub struct Shaper<'a> {
    survey: &'a Survey<'a>,
    verdicts: &'a [Verdict],
    tips: Vec<Option<Vec3>>,
    heads: Bvh,
    territory: Territory,
}

impl<'a> Shaper<'a> {
    pub fn new(survey: &'a Survey<'a>, verdicts: &'a [Verdict], frame: Frame) -> Self {
        let is_certain = |joint: usize| {
            verdicts[joint].role == Role::Deform
                && survey.aims[joint].next.is_some_and(|next| matches!(verdicts[next].role, Role::Deform | Role::End))
        };
        Self {
            survey,
            verdicts,
            tips: survey.skeleton.joints.iter().map(|joint| joint.tip.map(|tip| frame.to_unit(&tip))).collect(),
            heads: Bvh::new(survey.heads.iter().map(|&head| Segment::new(head, head).bounds())),
            territory: survey.territory(is_certain),
        }
    }

    /// The main one first.
    pub fn segments(&self, joint: usize) -> Vec<Segment> {
        let survey = self.survey;
        let (head, aim) = (survey.heads[joint], survey.aims[joint]);
        let to = |tail: Vec3| Segment::new(head, tail);
        let is_limb = |child: &usize| {
            matches!(self.verdicts[*child].role, Role::Deform | Role::End)
                || !survey.skeleton.children(*child).is_empty()
                    && survey.gaps[*child] < 0.05
                    && self.verdicts[*child].role == Role::Control
                    && self.verdicts[survey.skeleton.subtree(*child)]
                        .iter()
                        .take(16)
                        .any(|verdict| verdict.role.deforms())
        };
        let limbs: Vec<Vec3> = survey
            .skeleton
            .children(joint)
            .iter()
            .copied()
            .filter(is_limb)
            .map(|child| survey.heads[child])
            .filter(|child| (child - head).norm() > survey.same_spot)
            .collect();

        if let Some(next) = aim.next.filter(is_limb) {
            // The flesh beyond an end marker belongs to the bone that it ends.
            let beyond = if self.verdicts[next].role == Role::End { survey.reaches[next] * LEAF_SHARE } else { 0.0 };
            let extension = (beyond > survey.same_spot)
                .then(|| Segment::new(survey.heads[next], survey.heads[next] + survey.aims[next].way * beyond));
            let chin = self.chin(joint).filter(|_| self.verdicts[next].role == Role::End);
            return [to(survey.heads[next])].into_iter().chain(extension).chain(chin).collect();
        }
        let ahead: Vec<f64> = limbs
            .iter()
            .map(|limb| limb - head)
            .filter(|offset| offset.dot(&aim.way) > AHEAD * offset.norm())
            .map(|offset| offset.dot(&aim.way))
            .collect();
        let to_surface = to(head + aim.way * self.leaf_length(joint));
        let main =
            match self.tips[joint].filter(|tip| limbs.is_empty() && (tip - head).dot(&aim.way) > survey.same_spot) {
                Some(tip) => to(tip),
                // A skull goes on past its eyes and ears, where a palm stops at its fingers.
                None if !ahead.is_empty() => {
                    let to_children = ahead.iter().sum::<f64>() / ahead.len() as f64;
                    to(head + aim.way * to_children.max(self.territory.unclaimed(joint, to_surface).length()))
                }
                None => self.territory.unclaimed(joint, self.up_to_next_joint(joint, to_surface)),
            };
        // A pelvis or a chest reaches out to each limb. Branches to all the fingers would crowd out their own bones.
        let branches =
            limbs.iter().filter(|_| ahead.len() < FINGERS).map(|&limb| self.territory.unclaimed(joint, to(limb)));
        [main].into_iter().chain(branches).chain(self.chin(joint)).collect()
    }

    /// A jaw juts out from the skull's base, where the neck's bone is the nearer one. So a wide last bone on a
    /// narrow neck also reaches into its largest bulge there.
    fn chin(&self, joint: usize) -> Option<Segment> {
        let (survey, skeleton) = (self.survey, self.survey.skeleton);
        let neck = skeleton.parent(joint).filter(|&neck| skeleton.children(neck).len() == 1)?;
        let (skull, girth) = (&survey.along[joint], survey.along[neck].radius);
        let is_skull = skull.is_inside()
            && survey.along[neck].is_inside()
            && skull.radius > SKULL_TO_NECK * girth
            && skeleton.ancestors(neck).take(3).any(|above| survey.along[above].radius > SHOULDERS_TO_NECK * girth);
        let (origin, up) = (survey.heads[joint], is_skull.then_some(survey.aims[joint].way)?);
        let across = direction(up.cross(&if up.x.abs() < 0.9 { Vec3::x() } else { Vec3::y() }));
        let to_skin = |side: Vec3| {
            let ray = Ray { origin, direction: direction(side - up * CHIN_DIP) };
            let is_of_skull = |island| skull.wraps.iter().any(|wrap| wrap.island == island && wrap.cover > 0.6);
            let hits = survey.surface.hits(&ray, CHIN_REACH * skull.radius);
            hits.into_iter().find(|hit| !hit.enters && is_of_skull(hit.island)).map(|hit| (ray.direction, hit.distance))
        };
        let sides = [across, up.cross(&across)].into_iter().flat_map(|side| [side, -side]);
        let (way, distance) = sides.filter_map(to_skin).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (distance > skull.radius).then(|| Segment::new(origin, origin + way * (distance - 0.5 * skull.radius)))
    }

    fn leaf_length(&self, joint: usize) -> f64 {
        let survey = self.survey;
        let reach = survey.reach(joint);
        if reach > 0.0 { reach * LEAF_SHARE } else { survey.scales[joint] * 0.5 }
    }

    /// A shin whose foot hangs elsewhere in the hierarchy still ends at that foot.
    fn up_to_next_joint(&self, joint: usize, mut bone: Segment) -> Segment {
        let (survey, whole) = (self.survey, bone);
        let width = (0.15 * whole.length()).min(survey.along[joint].radius);
        self.heads.within(&whole.at(0.5), 0.5 * whole.length() + width, |other| {
            let fraction = whole.fraction_of(&survey.heads[other]);
            let is_stranger = self.verdicts[other].role == Role::Deform
                && survey.skeleton.parent(other).is_none_or(|parent| !self.verdicts[parent].role.deforms());
            if is_stranger
                && fraction > 0.2
                && whole.distance_to(&survey.heads[other]) < width
                && fraction < whole.fraction_of(&bone.to)
            {
                bone.to = whole.at(fraction);
            }
            0.5 * whole.length() + width
        });
        bone
    }
}
