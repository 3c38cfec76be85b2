//! The segments that each deforming joint radiates heat from.

use super::head::Skull;
use super::regions::Regions;
use crate::anatomy::body::Label;
use crate::anatomy::roles::{Role, Verdict};
use crate::anatomy::survey::{Claim, Enclosure, LEAF_SHARE, Survey, Territory};
use crate::anatomy::tolerances::{FAR, MOST, MOST_COMPARED};
use crate::math::{BoxTree, Segment, Vec3};
use crate::model::Frame;

/// The cosine within which a child counts as ahead of its parent.
const AHEAD: f64 = 0.5;
/// With this many children ahead of it, a joint is the hub of a fan of fingers, legs or feathers.
const FAN: usize = 4;
/// A last bone has this share of its parent's length where nothing else shows its end.
const STUB: f64 = 0.5;
/// A guessed bone ends where another is within this share of the way back to its joint.
const OWN_SIDE: f64 = 0.5;
/// Another joint ends a guessed bone if it lies within this share of the bone's length from it.
const ON_BONE: f64 = 0.15;

pub struct Shaper<'a> {
    survey: &'a Survey<'a>,
    verdicts: &'a [Verdict],
    regions: &'a Regions,
    tips: Vec<Option<Vec3>>,
    heads: BoxTree,
    labels: Vec<Option<Label>>,
    /// The flesh of the bones inside the mesh that end at a child.
    territory: Territory,
    /// All the bones that end at a child, as bare lines.
    chains: Territory,
    pub skull: Option<Skull<'a>>,
}

impl<'a> Shaper<'a> {
    pub fn new(survey: &'a Survey<'a>, verdicts: &'a [Verdict], regions: &'a Regions, frame: Frame) -> Self {
        let is_certain = |joint: usize| {
            verdicts[joint].role == Role::Deform
                && survey.aims[joint].next.is_some_and(|next| matches!(verdicts[next].role, Role::Deform | Role::End))
        };
        let in_chain = |joint: usize| {
            let only = if let &[only] = survey.skeleton.children(joint) { Some(only) } else { None };
            let next = survey.aims[joint].next.or(only)?;
            let is_bone =
                verdicts[joint].role == Role::Deform && matches!(verdicts[next].role, Role::Deform | Role::End);
            is_bone.then(|| Claim { joint, bone: Segment::new(survey.heads[joint], survey.heads[next]), radius: 0.0 })
        };
        Self {
            chains: Territory::new((0..verdicts.len()).filter_map(in_chain).collect()),
            skull: Skull::find(survey, verdicts, regions),
            survey,
            verdicts,
            regions,
            tips: survey.skeleton.joints.iter().map(|joint| joint.tip.map(|tip| frame.to_unit(tip))).collect(),
            labels: survey.body.labels(),
            heads: BoxTree::of_points(&survey.heads),
            territory: survey.territory(is_certain),
        }
    }

    /// The joint's segments, the main one first, and the surface around that.
    pub fn shape(&self, joint: usize) -> (Vec<Segment>, Enclosure) {
        let (survey, segments) = (self.survey, self.segments(joint));
        // The survey measured along all of a guessed bone's reach, through parts that it has since been kept out of.
        let is_cut_short = segments[0].length() < MOST * survey.reaches[joint];
        let measured = is_cut_short.then(|| Enclosure::around_bone(survey.surface, &segments[0]));
        (segments, measured.unwrap_or_else(|| survey.along[joint].clone()))
    }

    fn segments(&self, joint: usize) -> Vec<Segment> {
        let next = self.survey.aims[joint].next.filter(|&next| self.is_limb(next));
        let mut segments = next.map_or_else(|| self.guessed(joint), |next| self.to_child(joint, next));
        let is_last = next.is_none_or(|next| self.verdicts[next].role == Role::End);
        let skull = self.skull.as_ref().filter(|skull| skull.joint == joint && (is_last || skull.jaw.is_some()));
        segments.extend(skull.and_then(Skull::bulge));
        segments
    }

    /// Whether a bone can lead to the joint. A control may stand between two that deform.
    fn is_limb(&self, joint: usize) -> bool {
        let below = &self.verdicts[self.survey.skeleton.subtree(joint)];
        match self.verdicts[joint].role {
            Role::Deform | Role::End => true,
            Role::Control => {
                self.survey.gaps[joint] < FAR && below.iter().take(MOST_COMPARED).any(|verdict| verdict.role.deforms())
            }
            _ => false,
        }
    }

    /// What lies beyond an end marker belongs to the bone that it ends, as far as no other bone is nearer than the marker.
    fn to_child(&self, joint: usize, next: usize) -> Vec<Segment> {
        let (survey, end) = (self.survey, self.survey.heads[next]);
        let bone = Segment::new(survey.heads[joint], end);
        if self.verdicts[next].role != Role::End {
            return vec![bone];
        }
        let beyond = |length: f64| end + survey.aims[next].way * length;
        let whole = Segment::new(bone.from, beyond(survey.reaches[next] * LEAF_SHARE));
        let free = self.up_to_next_joint(joint, whole).length() - bone.length();
        let extension =
            self.territory.unclaimed(joint, self.own_side(joint, Segment::new(end, beyond(free.max(0.0))), 1.0));
        [bone].into_iter().chain((extension.length() > survey.same_spot).then_some(extension)).collect()
    }

    /// For a joint that no child continues: a segment along its axis, and one to each child that branches off.
    fn guessed(&self, joint: usize) -> Vec<Segment> {
        let survey = self.survey;
        let (head, way) = (survey.heads[joint], survey.aims[joint].way);
        let to = |tail: Vec3| Segment::new(head, tail);
        let children = survey.skeleton.children(joint).iter().filter(|&&child| self.is_limb(child));
        let limbs: Vec<Vec3> = children
            .map(|&child| survey.heads[child])
            .filter(|child| (child - head).norm() > survey.same_spot)
            .collect();
        let offsets = limbs.iter().map(|limb| ((limb - head).dot(&way), (limb - head).norm()));
        let ahead: Vec<f64> = offsets.filter(|(along, apart)| *along > AHEAD * apart).map(|(along, _)| along).collect();

        let as_jaw = self.skull.as_ref().and_then(|skull| skull.jaw).filter(|jaw| jaw.0 == joint);
        let tip = self.tips[joint].or(as_jaw.map(|jaw| jaw.1));
        let to_surface = self.up_to_next_joint(joint, to(head + way * self.leaf_length(joint)));
        // A hood or a braid may hang back along the bone that leads to it, and still needs some length.
        let stub = to_surface.length().min(STUB * survey.scales[joint]);
        let to_surface = to(head + way * self.own_side(joint, to_surface, OWN_SIDE).length().max(stub));
        let main = match tip.filter(|tip| limbs.is_empty() && (tip - head).dot(&way) > survey.same_spot) {
            Some(tip) => to(tip),
            // A skull goes on past its eyes and ears, where a palm stops at its fingers.
            None if !ahead.is_empty() => {
                let to_children = ahead.iter().sum::<f64>() / ahead.len() as f64;
                to(head + way * to_children.max(self.territory.unclaimed(joint, to_surface).length()))
            }
            None => self.territory.unclaimed(joint, to_surface),
        };
        // A pelvis or a chest reaches out to each limb. Branches to all the fingers would crowd out their own bones.
        let is_fan = ahead.len() >= FAN;
        let branches = limbs.iter().filter(|_| !is_fan).map(|&limb| self.territory.unclaimed(joint, to(limb)));
        [main].into_iter().chain(branches).collect()
    }

    /// A head may be sunk between the shoulders, so its bone has no rivals.
    fn own_side(&self, joint: usize, bone: Segment, share: f64) -> Segment {
        let (below, is_skull) = (self.survey.skeleton.subtree(joint), self.regions.skull() == Some(joint));
        self.chains.own_side(bone, share, |other| !is_skull && !below.contains(&other))
    }

    /// A skull or a foot may go on far past its children. A joint that the body plan does not know goes no farther.
    fn leaf_length(&self, joint: usize) -> f64 {
        let survey = self.survey;
        let is_known = self.labels[joint].is_some() || self.regions.skull() == Some(joint);
        let children = survey.skeleton.children(joint).iter().filter(|&&child| !is_known && self.is_limb(child));
        let to_children = children.map(|&child| (survey.heads[child] - survey.heads[joint]).norm()).reduce(f64::max);
        let most = to_children.filter(|&length| length > survey.same_spot).unwrap_or(f64::INFINITY);
        let reach = survey.reach(joint).min(most);
        if reach > 0.0 { reach * LEAF_SHARE } else { survey.scales[joint] * STUB }
    }

    /// A shin or a chest still ends at a foot or a neck that hangs elsewhere in the hierarchy.
    fn up_to_next_joint(&self, joint: usize, mut bone: Segment) -> Segment {
        let (survey, whole) = (self.survey, bone);
        let width = (ON_BONE * whole.length()).min(survey.along[joint].radius);
        self.heads.within(&whole.at(0.5), 0.5 * whole.length() + width, |other| {
            let fraction = whole.fraction_of(&survey.heads[other]);
            let hangs_elsewhere = self.verdicts[other].role == Role::Deform
                && survey.skeleton.parent(other).is_none_or(|parent| !self.verdicts[parent].role.deforms());
            if hangs_elsewhere
                && fraction * whole.length() > width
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
