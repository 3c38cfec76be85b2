//! The flesh around the bones that run from one joint to the next. Those are certain, so a bone whose end is
//! only guessed must keep out of it.

use crate::anatomy::tolerances::{ALONG, MOST_SEARCHED};
use crate::math::{BoxTree, Segment, Vec3, direction};

/// A guessed bone runs along another only within this share of that one's radius.
const CORE: f64 = 0.6;
/// It is tested at this many places.
const STEPS: usize = 16;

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

    /// A joint's guessed bone, up to where it would run along the core of another's.
    pub fn unclaimed(&self, joint: usize, bone: Segment) -> Segment {
        let way = direction(bone.vector());
        up_to(bone, |point| {
            self.any_within(point, 0.0, |claim| {
                claim.joint != joint
                    && (0.0..1.0).contains(&claim.bone.fraction_of(point))
                    && claim.bone.distance_to(point) < CORE * claim.radius
                    && way.dot(&claim.bone.vector()).abs() > ALONG * claim.bone.length()
            })
        })
    }

    /// A guessed bone, up to where the bone of a `rival` joint is within a `share` of the way back to its start. So a
    /// tail's tip may run on as far as it likes, while a rib, a hood or an ear does not run on through the trunk or the skull.
    pub fn own_side(&self, bone: Segment, share: f64, is_rival: impl Fn(usize) -> bool) -> Segment {
        up_to(bone, |point| {
            let within = share * (point - bone.from).norm();
            self.any_within(point, within, |claim| claim.bone.distance_to(point) < within && is_rival(claim.joint))
        })
    }

    fn any_within(&self, point: &Vec3, radius: f64, test: impl Fn(&Claim) -> bool) -> bool {
        self.tree.any_within(point, radius, MOST_SEARCHED, |item| test(&self.claims[item]))
    }
}

fn up_to(bone: Segment, is_taken: impl Fn(&Vec3) -> bool) -> Segment {
    let at = |step: f64| bone.at(step / STEPS as f64);
    let first = (0..STEPS).map(|step| step as f64).find(|step| is_taken(&at(step + 0.5)));
    first.map_or(bone, |step| Segment::new(bone.from, at(step)))
}
