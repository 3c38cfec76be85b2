//! A skinned surface beside its bones, in the unit frame. It comes from the file's own weights and joint
//! positions, never from a bind, so that a change to the binder changes no verdict.

use crate::anatomy::body::Body;
use crate::math::{BoxTree, Segment, Vec3};
use crate::model::{CharacterView, Welded};

/// A joint with no more weight than this anywhere moves nothing that shows.
pub const NOTICEABLE_WEIGHT: f32 = 0.05;
/// A joint with more children has its bone drawn to this many, which keeps flat rigs linear.
const MOST_CHILDREN: usize = 32;

pub struct Flesh<'a> {
    pub character: &'a CharacterView,
    pub welded: &'a Welded,
    pub body: Body,
    pub heads: Vec<Vec3>,
    /// Whether each joint has weight.
    pub is_used: Vec<bool>,
    /// Whether it or a joint above it has. Roots and loose controls are not.
    pub is_carried: Vec<bool>,
    /// The bones of the carried joints.
    segments: Vec<Segment>,
    tree: BoxTree,
}

impl<'a> Flesh<'a> {
    pub fn new(character: &'a CharacterView, welded: &'a Welded) -> Self {
        let (skeleton, weights) = (&character.skeleton, &character.weights);
        let mut is_used = vec![false; skeleton.len()];
        for influence in weights.rows(0..weights.len()) {
            is_used[influence.joint] |= influence.weight > NOTICEABLE_WEIGHT;
        }
        let mut is_carried = is_used.clone();
        for joint in 0..skeleton.len() {
            is_carried[joint] |= skeleton.parent(joint).is_some_and(|parent| is_carried[parent]);
        }
        let heads = skeleton.heads_in(welded.frame);
        let from_parent = |joint: usize| {
            let from = skeleton.parent(joint).filter(|&parent| is_carried[parent]).unwrap_or(joint);
            Segment::new(heads[from], heads[joint])
        };
        let segments: Vec<Segment> = (0..skeleton.len()).filter(|&joint| is_carried[joint]).map(from_parent).collect();
        let tree = BoxTree::new(segments.iter().map(Segment::bounds));
        Self { character, welded, body: Body::of(skeleton), heads, is_used, is_carried, segments, tree }
    }

    pub fn point(&self, vertex: usize) -> Vec3 {
        self.welded.points[self.welded.point_of[vertex] as usize]
    }

    /// The nearest place on the lines from a joint to its children.
    pub fn closest_on_bone(&self, joint: usize, point: &Vec3) -> Vec3 {
        let children = self.character.skeleton.children(joint).iter().take(MOST_CHILDREN);
        let places = children.map(|&child| Segment::new(self.heads[joint], self.heads[child]).closest_to(point));
        let nearer = |a: Vec3, b: Vec3| if (b - point).norm_squared() < (a - point).norm_squared() { b } else { a };
        places.fold(self.heads[joint], nearer)
    }

    pub fn distance_to_bone(&self, joint: usize, point: &Vec3) -> f64 {
        (self.closest_on_bone(joint, point) - point).norm()
    }

    pub fn distance_to_skeleton(&self, point: &Vec3) -> f64 {
        let nearest = self.tree.nearest(point, f64::INFINITY, |item| self.segments[item].distance_to(point));
        nearest.map_or(f64::INFINITY, |(_, distance)| distance)
    }
}
