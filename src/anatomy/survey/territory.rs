//! The flesh around the bones that run from one joint to the next. Those are certain, so a bone whose end is
//! only guessed must keep out of it.

use crate::math::{BoxTree, Segment, Vec3, direction};

/// No query looks at more bones than this, so that a heap of them stays linear.
const BUDGET: usize = 200;
/// A guessed bone runs along another only within this share of that one's radius.
const CORE: f64 = 0.6;
/// It must also be parallel to that one within this cosine.
const PARALLEL: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Claim {
    pub joint: usize,
    pub bone: Segment,
    pub radius: f64,
}

pub struct Territory {
    claims: Vec<Claim>,
    tree: BoxTree,
}

impl Territory {
    pub fn new(claims: Vec<Claim>) -> Self {
        Self { tree: BoxTree::new(claims.iter().map(|claim| claim.bone.bounds().grown(claim.radius))), claims }
    }

    /// Whether the point lies within the radius of a bone for which `counts` holds.
    fn is_claimed(&self, point: &Vec3, counts: impl Fn(&Claim) -> bool) -> bool {
        self.tree.any_within(point, 0.0, BUDGET, |item| {
            let claim = &self.claims[item];
            claim.bone.distance_to(point) < claim.radius && counts(claim)
        })
    }

    pub fn is_flesh_of(&self, point: &Vec3, joints: impl Fn(usize) -> bool) -> bool {
        self.is_claimed(point, |claim| joints(claim.joint))
    }

    /// A joint's guessed bone, up to where it would run along another's.
    pub fn unclaimed(&self, joint: usize, bone: Segment) -> Segment {
        /// The bone is tested at this many places.
        const STEPS: usize = 16;
        let way = direction(bone.vector());
        let is_taken = |&step: &usize| {
            let point = bone.at((step as f64 + 0.5) / STEPS as f64);
            self.is_claimed(&point, |claim| {
                claim.joint != joint
                    && (0.0..1.0).contains(&claim.bone.fraction_of(&point))
                    && claim.bone.distance_to(&point) < CORE * claim.radius
                    && way.dot(&claim.bone.vector()).abs() > PARALLEL * claim.bone.length()
            })
        };
        (0..STEPS).find(is_taken).map_or(bone, |step| Segment::new(bone.from, bone.at(step as f64 / STEPS as f64)))
    }
}
