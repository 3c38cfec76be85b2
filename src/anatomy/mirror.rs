//! Pairs each joint with its counterpart across the body's mirror plane.

use super::body::Body;
use crate::anatomy::tolerances::MOST;
use crate::math::{Aabb, BoxTree, Vec3, direction, median, snapped};
use crate::model::{JointId, Skeleton};

/// A joint that a tool has mirrored is within this distance of its counterpart's image, in diagonals.
pub const EXACT: f64 = 1e-3;
/// The body's plane is rounded to an axis, so a joint may be this far from its image there, in diagonals.
const ROUGH: f64 = 0.03;

#[derive(Debug, Clone)]
pub struct Mirror {
    /// It points to the body's left.
    normal: Vec3,
    offset: f64,
    /// A joint on the plane is its own counterpart.
    pub counterparts: Vec<Option<JointId>>,
}

impl Mirror {
    /// The `body`'s plane, with no joints paired yet. `heads` are the joints' positions, moved and scaled in any way.
    pub fn plane_of(skeleton: &Skeleton, body: &Body, heads: &[Vec3]) -> Option<Self> {
        let frame = Some(body.frame).filter(|frame| frame.has_mirror_plane)?;
        let world: Vec<Vec3> = skeleton.joints.iter().map(|joint| joint.position()).collect();
        let scale = Aabb::around(heads).diagonal() / Aabb::around(&world).diagonal();
        let centre = heads[0] + (frame.centre - world[0]) * scale;
        Some(Self { normal: frame.left, offset: frame.left.dot(&centre), counterparts: vec![None; heads.len()] })
    }

    /// Pairs the joints that match their images within `tolerance`. `None` if the skeleton is not symmetric.
    pub fn find(skeleton: &Skeleton, body: &Body, heads: &[Vec3], tolerance: f64) -> Option<Self> {
        let (plane, tree) = (Self::plane_of(skeleton, body, heads)?, BoxTree::of_points(heads));
        let rough = plane.paired(skeleton, heads, &tree, ROUGH);
        let mirror = rough.made_exact(heads)?.paired(skeleton, heads, &tree, tolerance);
        (mirror.counterparts.iter().flatten().count() as f64 >= MOST * heads.len() as f64).then_some(mirror)
    }

    /// The plane that most pairs agree on. Vertices find their images only across an exact one.
    fn made_exact(self, heads: &[Vec3]) -> Option<Self> {
        let pairs = heads.iter().zip(&self.counterparts).filter_map(|(head, other)| Some((*head, heads[(*other)?])));
        let pairs: Vec<(Vec3, Vec3)> = pairs.filter(|(left, right)| self.normal.dot(&(left - right)) > 0.0).collect();
        let along = |axis: usize| median(pairs.iter().map(|(left, right)| direction(left - right)[axis]).collect());
        let normal = snapped(direction(Vec3::new(along(0)?, along(1)?, along(2)?)), 1.0 - 1e-7);
        let offset = median(pairs.iter().map(|(left, right)| normal.dot(&(left + right)) / 2.0).collect())?;
        Some(Self { normal, offset, ..self })
    }

    fn paired(self, skeleton: &Skeleton, heads: &[Vec3], tree: &BoxTree, tolerance: f64) -> Self {
        let mut mirror = Self { counterparts: Vec::new(), ..self };
        for joint in 0..skeleton.len() {
            let parent = skeleton.parent(joint).and_then(|parent| mirror.counterparts[parent]);
            let lead = |joint: usize| heads[skeleton.children(joint).first().copied().unwrap_or(joint)];
            let (image, mut best, mut budget) = (mirror.reflect(&heads[joint]), None, 32);
            tree.within(&image, tolerance, |other| {
                // Of joints on one spot, the one with the matching parent and child.
                let has_other_parent = skeleton.parent(other).map(JointId::new) != parent;
                let unlike = (
                    has_other_parent,
                    skeleton.subtree(other).len() != skeleton.subtree(joint).len(),
                    (lead(other) - mirror.reflect(&lead(joint))).norm() > tolerance,
                    other != joint,
                    other,
                );
                if (heads[other] - image).norm() <= tolerance && best.is_none_or(|best| unlike < best) {
                    best = Some(unlike);
                }
                budget -= 1;
                if budget > 0 { tolerance } else { -1.0 }
            });
            mirror.counterparts.push(best.map(|best| JointId::new(best.4)));
        }
        let mutual = |joint: usize| {
            mirror.counterparts[joint].filter(|&other| mirror.counterparts[other] == Some(JointId::new(joint)))
        };
        Self { counterparts: (0..skeleton.len()).map(mutual).collect(), ..mirror }
    }

    /// Adds `(left, right)` pairs that names give, and turns the normal `leftward`.
    pub fn with_pairs(mut self, pairs: &[(usize, usize)], leftward: Option<Vec3>) -> Self {
        let sign = leftward.map_or(1.0, |leftward| self.normal.dot(&leftward).signum());
        (self.normal, self.offset) = (self.normal * sign, self.offset * sign);
        for &(left, right) in pairs {
            (self.counterparts[left], self.counterparts[right]) = (Some(JointId::new(right)), Some(JointId::new(left)));
        }
        self
    }

    /// The signed distance from the plane.
    pub fn height(&self, point: &Vec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn reflect(&self, point: &Vec3) -> Vec3 {
        point - self.normal * (2.0 * self.height(point))
    }
}
