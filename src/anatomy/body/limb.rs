//! One arm, leg, wing or fin.

use super::tree::Tree;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::name_hints::Side;
use crate::math::{Segment, Vec3};

/// A joint that is named as a twist joint lies within this share of a bone's length of that bone.
const NAMED_TWIST_OFFSET: f64 = 0.15;
/// A joint without such a name is a twist joint if it lies within this share of the bone's length.
const UNNAMED_TWIST_OFFSET: f64 = 0.03;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LimbKind {
    Arm,
    Leg,
    Wing,
    Fin,
}

/// A joint that takes a share of a long bone's roll.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Twist {
    pub joint: usize,
    /// The limb's `upper` or `lower`.
    pub bone: usize,
    /// Its place on that bone, from 0 to 1.
    pub along: f64,
}

/// The joints of one limb of an existing skeleton.
#[derive(Debug, Clone)]
pub struct LimbChain {
    pub kind: LimbKind,
    pub side: Side,
    /// The joints between the trunk and `upper`, such as a clavicle.
    pub girdle: Vec<usize>,
    /// The shoulder or the hip.
    pub upper: usize,
    /// The elbow or the knee.
    pub lower: usize,
    /// Further long bones, as below a hock.
    pub extra: Vec<usize>,
    /// The hand or the foot.
    pub end: Option<usize>,
    /// Where `end` is, or would be.
    pub tip: Vec3,
    /// Whether `end` hangs from something other than the limb, such as an IK control.
    pub is_end_detached: bool,
    /// Fingers or toes, each from base to tip, from the thumb's side on.
    pub digits: Vec<Vec<usize>>,
    pub has_thumb: bool,
    pub twists: Vec<Twist>,
}

/// Until the frame is known, the first is merely the one on the side of the mirror's normal.
pub type Pair = [LimbChain; 2];

impl LimbChain {
    pub(super) fn new(tree: &Tree, girdle: Vec<usize>, upper: usize, lower: usize, end: Option<usize>) -> Self {
        Self {
            kind: LimbKind::Leg,
            side: Side::Left,
            girdle,
            upper,
            lower,
            extra: Vec::new(),
            end,
            tip: end.map_or_else(|| tree.continuation(upper, lower), |end| tree.at[end]),
            is_end_detached: end.is_some_and(|end| !tree.holds(lower, end)),
            digits: Vec::new(),
            has_thumb: false,
            twists: Vec::new(),
        }
    }

    pub fn clavicle(&self) -> Option<usize> {
        self.girdle.last().copied()
    }

    /// The joints of the long bones: `upper`, `lower` and `extra`.
    pub fn long_bones(&self) -> impl Iterator<Item = usize> + Clone {
        [self.upper, self.lower].into_iter().chain(self.extra.iter().copied())
    }

    /// The tip of the longest finger or toe.
    pub(super) fn extremity(&self, tree: &Tree) -> Vec3 {
        self.end.and_then(|end| tree.path(end).take(8).last()).map_or(self.tip, |last| tree.at[last])
    }

    /// The joint by which it hangs from the trunk.
    pub(super) fn top(&self) -> usize {
        self.girdle.first().copied().unwrap_or(self.upper)
    }

    pub(super) fn find_twists(&mut self, tree: &Tree) {
        let after = self.extra.first().map_or(self.tip, |&joint| tree.at[joint]);
        let bones = [(self.upper, tree.at[self.lower]), (self.lower, after)];
        let is_main = |joint: usize| self.long_bones().any(|own| own == joint);
        let is_beyond = |joint: usize| self.end.is_some_and(|end| tree.holds(end, joint));
        let twist = |joint: usize| {
            let (bone, to) = bones[usize::from(tree.holds(self.lower, joint))];
            let segment = Segment::new(tree.at[bone], to);
            let along = segment.fraction_of(&tree.at[joint]).clamp(0.0, 1.0);
            let room = match tree.hints[joint] {
                Hint::Twist => NAMED_TWIST_OFFSET,
                Hint::None if tree.is_bone[joint] && (0.1..0.9).contains(&along) => UNNAMED_TWIST_OFFSET,
                _ => return None,
            };
            (segment.distance_to(&tree.at[joint]) < room * segment.length()).then_some(Twist { joint, bone, along })
        };
        let below = tree.skeleton.subtree(self.upper).filter(|&joint| !is_main(joint) && !is_beyond(joint));
        self.twists = below.filter_map(twist).collect();
    }
}

/// Halfway between the two limbs' points.
pub fn middle(pair: &Pair, point: impl Fn(&LimbChain) -> Vec3) -> Vec3 {
    (point(&pair[0]) + point(&pair[1])) / 2.0
}
