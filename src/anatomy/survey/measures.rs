//! Measures how each joint stands to the mesh.

use rayon::prelude::*;

use super::aim::{Aim, aims, same_spot};
use super::enclosure::{Enclosure, SURROUNDS, reach};
use super::reaim;
use super::territory::{Claim, Territory};
use crate::anatomy::body::Body;
use crate::anatomy::name_hints;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::tolerances::{BEYOND_FLESH, GOOD_PART, MOST_COMPARED};
use crate::math::{BoxTree, Segment, Vec3};
use crate::model::{Skeleton, Surface};

/// A last bone runs this share of the way to the surface.
pub const LEAF_SHARE: f64 = 0.9;
/// The yardstick for a joint that has no bone above it, in diagonals.
const USUAL_LENGTH: f64 = 0.1;
/// No joint's yardstick is longer than this, in diagonals.
const LONGEST: f64 = 0.3;

/// What is measured about each joint, in the unit frame, before anything is decided.
pub struct Survey<'a> {
    pub skeleton: &'a Skeleton,
    pub surface: &'a Surface,
    pub body: Body,
    pub heads: Vec<Vec3>,
    pub same_spot: f64,
    pub aims: Vec<Aim>,
    pub hints: Vec<Hint>,
    /// As a hand or the like, which no rig uses as a mere marker.
    pub is_named_as_part: Vec<bool>,
    pub at_head: Vec<Enclosure>,
    /// Around the bone: up to the next joint, or as far as `reaches`.
    pub along: Vec<Enclosure>,
    /// The length of the nearest bone above, as a yardstick.
    pub scales: Vec<f64>,
    /// How far the body goes on along the aim, for joints that no child continues.
    pub reaches: Vec<f64>,
    /// From the joint to the nearest surface; zero for one that is wholly enclosed.
    pub gaps: Vec<f64>,
    /// Of every bone that ends at a child.
    claimed: Territory,
}

impl<'a> Survey<'a> {
    pub fn new(skeleton: &'a Skeleton, surface: &'a Surface, heads: Vec<Vec3>) -> Self {
        let same_spot = same_spot(skeleton, &heads);
        let body = Body::as_named(skeleton);
        let names = name_hints::own_names(skeleton);
        let hints = skeleton.joints.iter().zip(&names).map(|(joint, name)| match joint.humanoid.as_deref() {
            Some("leftEye" | "rightEye") => Hint::Eye,
            Some(_) => Hint::None,
            None => name_hints::hint(name),
        });
        let hints: Vec<Hint> = hints.collect();
        let aims = reaim::corrected(aims(skeleton, &body, &heads, same_spot), skeleton, &body, &hints, &heads, surface);
        let mut scales: Vec<f64> = Vec::new();
        for joint in 0..skeleton.len() {
            let above = skeleton.parent(joint).map(|parent| {
                Some((heads[joint] - heads[parent]).norm())
                    .filter(|&length| length > same_spot)
                    .unwrap_or(scales[parent])
            });
            scales.push(above.unwrap_or(USUAL_LENGTH).min(LONGEST));
        }
        let measure = |joint: usize| {
            let (head, Aim { way, next, .. }) = (heads[joint], aims[joint]);
            let to_child = next.map(|child| Enclosure::around_bone(surface, &Segment::new(head, heads[child])));
            // A bone that is enclosed all along needs no second look at its head.
            let at_head = to_child
                .clone()
                .filter(|flesh| flesh.cover == 1.0)
                .unwrap_or_else(|| Enclosure::around_point(surface, &head));
            let reach = if next.is_some() { 0.0 } else { reach(surface, &head, &way, scales[joint], &at_head, &[]) };
            let along =
                to_child.unwrap_or_else(|| Enclosure::around_bone(surface, &Segment::new(head, head + way * reach)));
            let gap = if at_head.cover == 1.0 {
                0.0
            } else {
                surface.closest(&head, f64::INFINITY, |_| true).map_or(f64::INFINITY, |place| place.distance)
            };
            ((at_head, along), (reach, gap))
        };
        let ((at_head, along), (reaches, gaps)) = (0..skeleton.len()).into_par_iter().map(measure).unzip();
        let mut survey = Self {
            claimed: Territory::new(Vec::new()),
            body,
            skeleton,
            surface,
            hints,
            is_named_as_part: names.iter().map(|name| name_hints::is_body_part(name)).collect(),
            heads,
            same_spot,
            aims,
            at_head,
            along,
            scales,
            reaches,
            gaps,
        };
        survey.claimed = survey.territory(|_| true);
        for joint in 0..skeleton.len() {
            let loose = if survey.reaches[joint] > 0.0 { survey.loose_islands(joint) } else { Vec::new() };
            let own = if loose.is_empty() { survey.reaches[joint] } else { survey.reach_without(joint, &loose) };
            if own < survey.reaches[joint] {
                let head = survey.heads[joint];
                survey.along[joint] =
                    Enclosure::around_bone(surface, &Segment::new(head, head + survey.aims[joint].way * own));
                survey.reaches[joint] = own;
            }
        }
        survey
    }

    /// The flesh of those `wanted` bones that lie inside the mesh and end at a child.
    pub fn territory(&self, wanted: impl Fn(usize) -> bool) -> Territory {
        let is_certain =
            |&joint: &usize| self.aims[joint].next.is_some() && self.along[joint].is_inside() && wanted(joint);
        let claim = |joint: usize| Claim { joint, bone: self.bone(joint), radius: self.along[joint].radius };
        Territory::new((0..self.skeleton.len()).filter(is_certain).map(claim).collect())
    }

    /// The islands that hang loosely around both of the bones above the joint.
    fn loose_islands(&self, joint: usize) -> Vec<usize> {
        let loose = |above: usize| {
            let around = &self.along[above];
            around.surrounding().filter(|wrap| wrap.radius > BEYOND_FLESH * around.radius).map(|wrap| wrap.island)
        };
        let mut above = self.skeleton.ancestors(joint);
        let (Some(parent), Some(grandparent)) = (above.next(), above.next()) else { return Vec::new() };
        loose(parent).filter(|&island| loose(grandparent).any(|other| other == island)).collect()
    }

    fn reach_without(&self, joint: usize, islands: &[usize]) -> f64 {
        reach(
            self.surface,
            &self.heads[joint],
            &self.aims[joint].way,
            self.scales[joint],
            &self.at_head[joint],
            islands,
        )
    }

    /// How far the body goes on along the joint's aim, past any child.
    pub fn reach(&self, joint: usize) -> f64 {
        match self.aims[joint].next {
            Some(_) => self.reach_without(joint, &self.loose_islands(joint)),
            None => self.reaches[joint],
        }
    }

    /// Whether most of the way that the joint points, for `reach`, runs along other joints' bones.
    pub fn points_along_another(&self, joint: usize, reach: f64) -> bool {
        let bone = Segment::new(self.heads[joint], self.heads[joint] + self.aims[joint].way * reach);
        self.claimed.unclaimed(joint, bone).length() < 0.5 * reach
    }

    /// The joints that are not `chosen`, and whose bone runs through the mesh clear of all the chosen ones' bones.
    pub fn lone_bones(&self, chosen: &[bool]) -> Vec<usize> {
        let bones: Vec<Segment> =
            (0..chosen.len()).filter(|&joint| chosen[joint]).map(|joint| self.whole_bone(joint)).collect();
        let tree = BoxTree::new(bones.iter().map(Segment::bounds));
        let is_lone = |&joint: &usize| {
            let (middle, radius) = (self.bone(joint).at(0.5), self.along[joint].radius);
            !chosen[joint]
                && !self.skeleton.joints[joint].has_placeholder_bind
                && self.aims[joint].next.is_some()
                && self.along[joint].is_deep()
                && tree.nearest(&middle, radius, |item| bones[item].distance_to(&middle)).is_none()
        };
        (0..chosen.len()).filter(is_lone).collect()
    }

    /// Whether another joint lies nearer to the joint than its parent's bone does, as a shin's does to a foot that hangs
    /// from the hips.
    pub fn ends_another_limb(&self, joint: usize, parent: usize) -> bool {
        let head = &self.heads[joint];
        let to_parent = self.bone(parent).distance_to(head);
        let is_nearer = |other: usize| {
            other != joint && self.is_buried(other) && self.bone(other).distance_to(head) < 0.5 * to_parent
        };
        self.skeleton.subtree(parent).take(8 * MOST_COMPARED).any(is_nearer)
    }

    /// Whether the joint has no child, and is named as the mark of its parent's end.
    pub fn is_marker(&self, joint: usize) -> bool {
        self.hints[joint] == Hint::End && self.skeleton.children(joint).is_empty()
    }

    /// Whether nothing but such a marker hangs from the joint.
    pub fn is_last(&self, joint: usize) -> bool {
        self.skeleton.children(joint).iter().all(|&child| self.is_marker(child))
    }

    /// Whether a good part of the skeleton hangs from the joint.
    pub fn carries_skeleton(&self, joint: usize) -> bool {
        self.skeleton.subtree(joint).len() as f64 > GOOD_PART * self.skeleton.len() as f64
    }

    /// Whether an island surrounds the joint's bone and not the other's.
    pub fn owns_island(&self, joint: usize, other: usize) -> bool {
        self.along[joint].wraps.first().is_some_and(|own| {
            let mut shared = self.along[other].wraps.iter().filter(|wrap| wrap.island == own.island);
            own.cover > SURROUNDS && shared.all(|wrap| wrap.best_ring < SURROUNDS)
        })
    }

    /// Whether the joint or its bone is within the body.
    pub fn is_buried(&self, joint: usize) -> bool {
        self.at_head[joint].is_inside() || self.along[joint].is_inside()
    }

    /// Up to the next joint, or else as far as the mesh goes on.
    pub fn whole_bone(&self, joint: usize) -> Segment {
        let bone = self.bone(joint);
        Segment::new(bone.from, bone.to + self.aims[joint].way * self.reaches[joint])
    }

    /// Up to the next joint; a point if there is none.
    pub fn bone(&self, joint: usize) -> Segment {
        Segment::new(self.heads[joint], self.aims[joint].next.map_or(self.heads[joint], |child| self.heads[child]))
    }
}
