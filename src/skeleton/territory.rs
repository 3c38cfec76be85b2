//! The flesh around the bones that run from one joint to the next. Those are certain, so a bone whose end is
//! only guessed must keep out of it.

use crate::geometry::{Bvh, Segment, Vec3};

/// No query looks at more bones than this, so that a heap of them stays linear.
const BUDGET: usize = 200;

#[derive(Clone, Copy)]
pub struct Claim {
    pub joint: usize,
    pub bone: Segment,
    pub radius: f64,
}

pub struct Territory {
    claims: Vec<Claim>,
    tree: Bvh,
}

impl Territory {
    pub fn new(claims: Vec<Claim>) -> Self {
        Self { tree: Bvh::new(claims.iter().map(|claim| claim.bone.bounds().grown(claim.radius))), claims }
    }

    /// Whether the point lies within the radius of a bone for which `counts` holds.
    pub fn is_claimed(&self, point: &Vec3, counts: impl Fn(&Claim) -> bool) -> bool {
        let (mut claimed, mut budget) = (false, BUDGET);
        self.tree.within(point, 0.0, |item| {
            let claim = &self.claims[item];
            claimed = claim.bone.distance_to(point) < claim.radius && counts(claim);
            budget -= 1;
            if claimed || budget == 0 { -1.0 } else { 0.0 }
        });
        claimed
    }
}
