//! A skeleton read as a body.

use super::frame::BodyFrame;
use super::limb::LimbChain;
use super::plan::BodyPlan;
use super::{branches, frame, mirror, named, plan, tree, trunk};
use crate::model::Skeleton;

/// Joints are places in `Skeleton::joints`. What the skeleton lacks is `None` or empty.
#[derive(Debug, Clone)]
pub struct Body {
    pub plan: BodyPlan,
    pub frame: BodyFrame,
    /// Where the legs and the spine meet.
    pub hips: Option<usize>,
    /// After the hips, up to and including the chest.
    pub spine: Vec<usize>,
    pub neck: Vec<usize>,
    pub head: Option<usize>,
    /// From base to tip.
    pub tail: Vec<usize>,
    /// In pairs, left then right, the hindmost pair first.
    pub legs: Vec<LimbChain>,
    /// Arms, front legs, wings and fins, in pairs likewise.
    pub arms: Vec<LimbChain>,
    pub(super) joint_count: usize,
}

impl Body {
    /// Reads a skeleton in its bind pose.
    pub fn of(skeleton: &Skeleton) -> Self {
        let tree = tree::Tree::new(skeleton);
        let mirror = mirror::find(&tree);
        let pairs = mirror.map_or_else(Vec::new, |mirror| {
            named::pairs(&tree, &mirror).unwrap_or_else(|| branches::pairs(&tree, &mirror))
        });
        let mut stance = plan::Stance::new(&tree, mirror, pairs);
        let trunk = trunk::Trunk::new(&tree, mirror, &stance);
        let frame = frame::find(&tree, mirror, &stance, &trunk);
        stance.finish(&tree, &frame.up, &frame.forward);
        let trunk::Trunk { hips, spine, neck, head, tail } = trunk;
        let (legs, arms) = (stance.legs.into_flattened(), stance.arms.into_flattened());
        Self { plan: stance.plan, frame, hips, spine, neck, head, tail, legs, arms, joint_count: skeleton.len() }
    }

    pub fn limbs(&self) -> impl Iterator<Item = &LimbChain> {
        self.legs.iter().chain(&self.arms)
    }
}
