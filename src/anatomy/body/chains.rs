//! A skeleton read as a body.

use super::frame::BodyFrame;
use super::labels::{self, Label};
use super::limb::{LimbChain, LimbKind, middle};
use super::mirror::Mirror;
use super::plan::{BodyPlan, LimbPairs, base};
use super::tree::Tree;
use super::vocabulary::Term;
use super::{branches, fitted, frame, mirror, named, trunk};
use crate::anatomy::name_hints::Side;
use crate::math::direction;
use crate::model::Skeleton;

/// Hands that are above the feet by this share of the shoulders' height bear no weight.
const LIFTED_HANDS: f64 = 0.2;
/// A trunk within this cosine (20°) of glTF's up is a person's, and not a dinosaur's.
const ERECT: f64 = 0.94;
/// A front leg is at least this share of a hind leg's length, unlike a tyrannosaur's arm.
const SHORTEST_FRONT_LEG: f64 = 0.55;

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
    joint_count: usize,
}

impl Body {
    /// Reads a skeleton in its bind pose. Its stance tells what its limbs are for.
    pub fn of(skeleton: &Skeleton) -> Self {
        let tree = Tree::new(skeleton);
        Self::by_stance(&tree, mirror::find(&tree))
    }

    /// The same, but names that say what the limbs are for outrank the stance: a person may crouch, and a griffin rear.
    pub fn as_named(skeleton: &Skeleton) -> Self {
        let tree = Tree::new(skeleton);
        let mirror = mirror::find(&tree);
        if let Some(limbs) = mirror.and_then(|mirror| fitted::limbs(&tree, &mirror)) {
            return Self::around(&tree, mirror, limbs);
        }
        let body = Self::by_stance(&tree, mirror);
        let crouches = |limbs: &LimbPairs| {
            let [feet, hands] = [&limbs.legs[0], &limbs.arms[0]].map(|pair| middle(pair, |limb| limb.tip).y);
            let shoulders = base(&tree, &limbs.arms[0]).y;
            let is_on_two_legs = shoulders > feet && hands - feet > LIFTED_HANDS * (shoulders - feet);
            let is_plain = body.plan == BodyPlan::Quadruped && tree.named(Term::Tail, None).is_none();
            // A penguin's trunk is upright, whichever way its short legs point.
            let trunk = direction(base(&tree, &limbs.arms[0]) - base(&tree, &limbs.legs[0]));
            let is_erect = body.plan != BodyPlan::Bird && trunk.y > ERECT && is_on_two_legs;
            tree.readings[limbs.arms[0][0].upper].is_mapped
                || is_erect
                || is_plain && body.frame.up.y > 0.0 && is_on_two_legs
        };
        match mirror.filter(|_| body.plan != BodyPlan::Humanoid).and_then(|mirror| human_limbs(&tree, mirror)) {
            Some(limbs) if crouches(&limbs) => Self::around(&tree, mirror, limbs),
            _ => body,
        }
    }

    /// A skeleton in any pose as a humanoid, if its names spell out two arms and two legs. Each limb is on the side
    /// that its name says, and the frame means little.
    pub fn posed_humanoid(skeleton: &Skeleton) -> Option<Self> {
        let tree = Tree::new(skeleton);
        let plane = named::plane_of_hips(&tree)?;
        let mut body = Self::around(&tree, None, human_limbs(&tree, plane)?);
        for pair in [&mut body.legs, &mut body.arms] {
            pair.sort_by_key(|limb| tree.readings[limb.upper].side != Some(Side::Left));
            pair.iter_mut().zip(Side::BOTH).for_each(|(limb, side)| limb.side = side);
        }
        Some(body)
    }

    /// A skeleton as a quadruped, if it has two pairs of limbs of about one length. In a gallop the front pair is too far
    /// from the ground to pass for legs.
    pub fn on_four_legs(skeleton: &Skeleton) -> Option<Self> {
        let tree = Tree::new(skeleton);
        let mirror = mirror::find(&tree);
        let LimbPairs { legs, arms, .. } = limbs_by_stance(&tree, mirror);
        let ([hind], [front]) = (&legs[..], &arms[..]) else { return None };
        let length = |limb: &LimbChain| tree.distance(limb.upper, limb.lower) + (limb.tip - tree.at[limb.lower]).norm();
        let (pairs, kinds) = (vec![hind.clone(), front.clone()], vec![LimbKind::Leg; 2]);
        (front[0].kind != LimbKind::Wing && length(&front[0]) > SHORTEST_FRONT_LEG * length(&hind[0]))
            .then(|| Self::around(&tree, mirror, LimbPairs::of_kinds(BodyPlan::Quadruped, mirror, pairs, kinds)))
    }

    pub fn limbs(&self) -> impl Iterator<Item = &LimbChain> {
        self.legs.iter().chain(&self.arms)
    }

    /// What each joint is, if it is in one of the chains.
    pub fn labels(&self) -> Vec<Option<Label>> {
        let mut labels = vec![None; self.joint_count];
        let trunk = labels::of_trunk(self.hips, [&self.tail, &self.spine, &self.neck], self.head);
        let legs = self.legs.iter().flat_map(|leg| labels::of_limb(leg, false));
        let arms = self.arms.iter().flat_map(|arm| labels::of_limb(arm, true));
        trunk.into_iter().chain(legs).chain(arms).for_each(|(joint, label)| labels[joint] = Some(label));
        labels
    }

    fn by_stance(tree: &Tree, mirror: Option<Mirror>) -> Self {
        Self::around(tree, mirror, limbs_by_stance(tree, mirror))
    }

    /// Finds the trunk and the frame that go with the limbs.
    fn around(tree: &Tree, mirror: Option<Mirror>, mut limbs: LimbPairs) -> Self {
        let trunk = trunk::Trunk::new(tree, mirror, &limbs);
        let frame = frame::find(tree, mirror, &limbs, &trunk);
        limbs.finish(tree, &frame.up, &frame.forward);
        let trunk::Trunk { hips, spine, neck, head, tail } = trunk;
        let (legs, arms) = (limbs.legs.into_flattened(), limbs.arms.into_flattened());
        Self { plan: limbs.plan, frame, hips, spine, neck, head, tail, legs, arms, joint_count: tree.skeleton.len() }
    }
}

fn limbs_by_stance(tree: &Tree, mirror: Option<Mirror>) -> LimbPairs {
    let pairs = |mirror: Mirror| named::pairs(tree, &mirror).unwrap_or_else(|| branches::pairs(tree, &mirror));
    LimbPairs::new(tree, mirror, mirror.map_or_else(Vec::new, pairs))
}

fn human_limbs(tree: &Tree, mirror: Mirror) -> Option<LimbPairs> {
    let kinds = vec![LimbKind::Leg, LimbKind::Arm];
    Some(LimbPairs::of_kinds(BodyPlan::Humanoid, Some(mirror), named::pairs(tree, &mirror)?, kinds))
}
