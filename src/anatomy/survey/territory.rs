//! The flesh around the bones that run from one joint to the next. Those are certain, so a bone whose end is
//! only guessed must keep out of it.

use crate::math::{BoxTree, Segment, Vec3, direction};

/// No query looks at more bones than this, so that a heap of them stays linear.
const BUDGET: usize = 200;
/// A guessed bone runs along another only within this share of that one's radius.
const CORE: f64 = 0.6;
/// It must also be parallel to that one within this cosine.
const PARALLEL: f64 = 0.8;
/// A guessed bone runs through the flesh of another if it is parallel to that one within this cosine.
const ASLANT: f64 = 0.7;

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

    /// A joint's guessed bone, up to where it would run along the core of another's.
    pub fn unclaimed(&self, joint: usize, bone: Segment) -> Segment {
        self.up_to_claim(joint, bone, CORE, PARALLEL)
    }

    /// The same, but a bone whose middle lies in another's flesh stops where it enters that. So a rib or a lock of hair
    /// does not run on through the trunk, while an ear or a heel may start in the bone that it grows from.
    pub fn outside_flesh(&self, joint: usize, bone: Segment) -> Segment {
        if self.runs_along(joint, &bone, 0.5, 1.0, ASLANT) {
            self.up_to_claim(joint, bone, 1.0, ASLANT)
        } else {
            self.unclaimed(joint, bone)
        }
    }

    /// Whether, at a `fraction` of its length, the bone is within `radii` of another and parallel within a `cosine`.
    fn runs_along(&self, joint: usize, bone: &Segment, fraction: f64, radii: f64, cosine: f64) -> bool {
        let (point, way) = (bone.at(fraction), direction(bone.vector()));
        self.is_claimed(&point, |claim| {
            claim.joint != joint
                && (0.0..1.0).contains(&claim.bone.fraction_of(&point))
                && claim.bone.distance_to(&point) < radii * claim.radius
                && way.dot(&claim.bone.vector()).abs() > cosine * claim.bone.length()
        })
    }

    fn up_to_claim(&self, joint: usize, bone: Segment, radii: f64, cosine: f64) -> Segment {
        /// The bone is tested at this many places.
        const STEPS: usize = 16;
        let is_taken = |&step: &usize| self.runs_along(joint, &bone, (step as f64 + 0.5) / STEPS as f64, radii, cosine);
        (0..STEPS).find(is_taken).map_or(bone, |step| Segment::new(bone.from, bone.at(step as f64 / STEPS as f64)))
    }
}
