//! The regions of the body that weighting treats apart: the head, the arms, the hands and the feet.

use std::ops::Range;

use crate::anatomy::body::{Body, LimbKind};
use crate::math::Vec3;
use crate::model::Skeleton;

/// Ranges are a joint and all below it.
pub struct Regions {
    pub body: Body,
    /// Empty if there is no head.
    pub head: Range<usize>,
    /// From the shoulder on. Wings and front legs are none.
    arms: Vec<Range<usize>>,
    /// Each with the joint of its palm.
    hands: Vec<(usize, Range<usize>)>,
    feet: Vec<Range<usize>>,
}

impl Regions {
    /// A head that does not `deform` gives way to the first joint below it that does.
    pub fn new(skeleton: &Skeleton, body: Body, deforms: impl Fn(usize) -> bool) -> Self {
        let head = body.head.and_then(|head| skeleton.subtree(head).find(|&joint| deforms(joint)));
        let arms = || body.arms.iter().filter(|limb| limb.kind == LimbKind::Arm);
        let below = |joint: usize| skeleton.subtree(joint);
        // A wrist that takes no weight leaves the palm to its largest branch.
        let hand = |wrist: usize| {
            let palm = below(wrist).filter(|&joint| deforms(joint)).rev().max_by_key(|&joint| below(joint).len())?;
            Some((palm, below(wrist)))
        };
        Self {
            head: head.map_or(0..0, below),
            arms: arms().map(|arm| below(arm.upper)).collect(),
            hands: arms().filter_map(|arm| arm.end).filter_map(hand).collect(),
            feet: body.legs.iter().filter_map(|leg| leg.end).map(below).collect(),
            body,
        }
    }

    pub fn up(&self) -> Vec3 {
        self.body.frame.up
    }

    pub fn skull(&self) -> Option<usize> {
        self.head.clone().next()
    }

    /// The hand that the joint is, or is a finger of.
    pub fn hand_of(&self, joint: usize) -> Option<usize> {
        self.hands.iter().find(|(_, hand)| hand.contains(&joint)).map(|&(palm, _)| palm)
    }

    pub fn palms(&self) -> impl Iterator<Item = usize> {
        self.hands.iter().map(|&(palm, _)| palm)
    }

    pub fn is_on_arm(&self, joint: usize) -> bool {
        self.arms.iter().any(|arm| arm.contains(&joint))
    }

    pub fn is_on_foot(&self, joint: usize) -> bool {
        self.feet.iter().any(|foot| foot.contains(&joint))
    }

    /// Whether the joint is off the trunk.
    pub fn is_limb(&self, skeleton: &Skeleton, joint: usize) -> bool {
        let below = skeleton.subtree(joint);
        2 * below.len() < skeleton.len() && self.skull().is_none_or(|skull| !below.contains(&skull))
    }
}
