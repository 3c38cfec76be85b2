//! Measures how each joint stands to the mesh.

use rayon::prelude::*;

use super::Skeleton;
use super::aim::{Aim, aims, same_spot};
use super::flesh::{Flesh, reach};
use super::names::{self, Hint};
use crate::geometry::{Segment, Vec3};
use crate::mesh::Surface;

/// What is measured about each joint, in the unit frame, before anything is decided.
pub struct Survey<'a> {
    pub skeleton: &'a Skeleton,
    pub surface: &'a Surface,
    pub heads: Vec<Vec3>,
    pub same_spot: f64,
    pub aims: Vec<Aim>,
    pub hints: Vec<Hint>,
    pub at_head: Vec<Flesh>,
    /// Around the bone: up to the next joint, or as far as `reaches`.
    pub along: Vec<Flesh>,
    /// The length of the nearest bone above, as a yardstick.
    pub scales: Vec<f64>,
    /// How far the body goes on along the aim, for joints that no child continues.
    pub reaches: Vec<f64>,
    /// From the joint to the nearest surface; zero for one that is wholly enclosed.
    pub gaps: Vec<f64>,
}

impl<'a> Survey<'a> {
    pub fn new(skeleton: &'a Skeleton, surface: &'a Surface, heads: Vec<Vec3>) -> Self {
        let same_spot = same_spot(skeleton, &heads);
        let aims = aims(skeleton, &heads, same_spot);
        let mut scales: Vec<f64> = Vec::new();
        for joint in 0..skeleton.len() {
            let above = skeleton.parent(joint).map(|parent| {
                Some((heads[joint] - heads[parent]).norm())
                    .filter(|&length| length > same_spot)
                    .unwrap_or(scales[parent])
            });
            scales.push(above.unwrap_or(0.1).min(0.3));
        }
        let measure = |joint: usize| {
            let (head, Aim { way, next }) = (heads[joint], aims[joint]);
            let to_child = next.map(|child| Flesh::around_bone(surface, &Segment::new(head, heads[child])));
            // A bone that is enclosed all along needs no second look at its head.
            let at_head = to_child
                .clone()
                .filter(|flesh| flesh.cover == 1.0)
                .unwrap_or_else(|| Flesh::around_point(surface, &head));
            let reach = if next.is_some() { 0.0 } else { reach(surface, &head, &way, scales[joint], &at_head) };
            let along =
                to_child.unwrap_or_else(|| Flesh::around_bone(surface, &Segment::new(head, head + way * reach)));
            let gap = if at_head.cover == 1.0 {
                0.0
            } else {
                surface.closest(&head, f64::INFINITY, |_| true).map_or(f64::INFINITY, |place| place.distance)
            };
            ((at_head, along), (reach, gap))
        };
        let ((at_head, along), (reaches, gaps)) = (0..skeleton.len()).into_par_iter().map(measure).unzip();
        let hints = skeleton.joints.iter().map(|joint| match joint.humanoid.as_deref() {
            Some("leftEye" | "rightEye") => Hint::Eye,
            Some(_) => Hint::None,
            None => names::hint(&joint.name),
        });
        Self {
            skeleton,
            surface,
            hints: hints.collect(),
            heads,
            same_spot,
            aims,
            at_head,
            along,
            scales,
            reaches,
            gaps,
        }
    }

    /// How far the body goes on along the joint's aim, past any child.
    pub fn reach(&self, joint: usize) -> f64 {
        match self.aims[joint].next {
            Some(_) => {
                reach(self.surface, &self.heads[joint], &self.aims[joint].way, self.scales[joint], &self.at_head[joint])
            }
            None => self.reaches[joint],
        }
    }

    /// Whether the joint or its bone is within the body.
    pub fn is_buried(&self, joint: usize) -> bool {
        self.at_head[joint].is_inside() || self.along[joint].is_inside()
    }

    pub fn bone(&self, joint: usize) -> Segment {
        Segment::new(self.heads[joint], self.aims[joint].next.map_or(self.heads[joint], |child| self.heads[child]))
    }
}
