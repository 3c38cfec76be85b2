//! Finds the joints that need help, and the two bones that meet at each.

use crate::anatomy::body::{Body, BodyPlan, LimbChain, LimbKind};
use crate::animation::driving::{hinge_rotation, rotation_in};
use crate::math::{Mat4, Segment, Vec3, median};
use crate::model::{CharacterView, Hinge, Influence, Skeleton, total};

/// A joint that is no part of a limb is treated once a clip turns it by this many degrees.
const FAR_TURN: f64 = 60.0;
/// At most so many joints besides those of the limbs are treated unasked.
const MOST_OTHERS: usize = 16;
/// The parent is the base, unless its weights overlap the joint's by less than this share of another's.
const PARENT_OVERLAP: f64 = 0.3;
/// Weights closer than this to 0 or 1 are not blended.
pub const RIGID: f64 = 0.003;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A shoulder or a hip.
    Ball,
    /// An elbow, a knee or a hock.
    Bend,
    /// A wrist or an ankle.
    End,
    Other,
}

/// A joint whose surroundings are blended. Places are in the world's bind pose.
pub struct Site {
    pub joint: usize,
    pub kind: Kind,
    /// The joints that carry the skin just before and just after it. Either may be a twist joint of the rig.
    pub base: usize,
    pub follower: usize,
    pub hinge: Hinge,
    /// For each joint, whether it turns with this one.
    pub moving: Vec<bool>,
    /// The bones that end and start at it.
    pub before: Segment,
    pub after: Segment,
    /// How far the skin is from the bones there.
    pub radius: f64,
    /// Where the limb goes when it bends as it should.
    pub bends_toward: Option<Vec3>,
}

impl Site {
    pub fn moving_share(&self, row: &[Influence]) -> f64 {
        moving_share(&self.moving, row)
    }
}

fn moving_share(moving: &[bool], row: &[Influence]) -> f64 {
    let moved = row.iter().filter(|influence| moving[influence.joint]).map(|influence| f64::from(influence.weight));
    moved.sum::<f64>() / total(row).max(f64::MIN_POSITIVE)
}

pub fn hinge_between(skeleton: &Skeleton, base: usize, joint: usize) -> Hinge {
    let rest = rotation_in(&skeleton.joints[base].bind, &skeleton.joints[joint].bind).unwrap_or_default();
    Hinge { joint: skeleton.node(joint), base: skeleton.node(base), rest }
}

pub struct Finder<'a> {
    pub character: &'a CharacterView,
    pub areas: Vec<f64>,
    body: Body,
}

impl<'a> Finder<'a> {
    pub fn new(character: &'a CharacterView) -> Self {
        Self { character, areas: character.vertex_areas(), body: Body::of(&character.skeleton) }
    }

    /// The joints of the limbs, and the others that the `played` poses turn far. Without limbs, any will do.
    pub fn usual_joints(&self, played: &[Vec<Mat4>]) -> Vec<usize> {
        let CharacterView { skeleton, weights, .. } = self.character;
        let mut joints: Vec<usize> = self.body.limbs().flat_map(chain).collect();
        let mut blended = vec![0.0; skeleton.len()];
        for (vertex, area) in self.areas.iter().enumerate() {
            for influence in weights.row(vertex) {
                blended[influence.joint] += area * f64::from(influence.weight * (1.0 - influence.weight));
            }
        }
        for limb in self.body.limbs() {
            let twists = limb.twists.iter().map(|twist| twist.joint);
            skeleton.subtree(limb.upper).chain(twists).for_each(|joint| blended[joint] = 0.0);
            limb.end.into_iter().flat_map(|end| skeleton.subtree(end)).for_each(|joint| blended[joint] = 0.0);
        }
        let needs_help = |joint: &usize| {
            let Some(parent) = skeleton.parent(*joint).filter(|&parent| blended[parent].min(blended[*joint]) > 0.0)
            else {
                return false;
            };
            let hinge = hinge_between(skeleton, parent, *joint);
            let turns_far = |worlds: &Vec<Mat4>| hinge_rotation(&hinge, worlds).angle() > FAR_TURN.to_radians();
            joints.is_empty() || played.iter().any(turns_far)
        };
        let mut others: Vec<usize> = (0..skeleton.len()).filter(needs_help).collect();
        others.sort_by(|&a, &b| blended[b].total_cmp(&blended[a]));
        joints.extend(others.into_iter().take(MOST_OTHERS));
        joints
    }

    /// The limb that a joint belongs to, and its place in [`chain`].
    fn place(&self, joint: usize) -> Option<(&LimbChain, usize)> {
        self.body.limbs().find_map(|limb| Some((limb, chain(limb).position(|own| own == joint)?)))
    }

    /// The joint at the far end of a joint's bone.
    pub fn next_joint(&self, joint: usize) -> Option<usize> {
        let skeleton = &self.character.skeleton;
        if let Some((limb, place)) = self.place(joint) {
            return chain(limb).nth(place + 1);
        }
        let is_apart = |child: &&usize| skeleton.joints[**child].position() != skeleton.joints[joint].position();
        // The first of the largest branches.
        skeleton
            .children(joint)
            .iter()
            .filter(is_apart)
            .rev()
            .copied()
            .max_by_key(|&child| skeleton.subtree(child).len())
    }

    /// From a joint to the next, or else through the middle of its skin.
    pub fn bone(&self, joint: usize) -> Segment {
        let CharacterView { skeleton, weights, .. } = self.character;
        let head = skeleton.joints[joint].position();
        if let Some(next) = self.next_joint(joint) {
            return Segment::new(head, skeleton.joints[next].position());
        }
        let (below, mut sum, mut mass) = (skeleton.subtree(joint), Vec3::zeros(), f64::MIN_POSITIVE);
        for (vertex, (position, &area)) in self.character.positions().iter().zip(&self.areas).enumerate() {
            for influence in weights.row(vertex).iter().filter(|influence| below.contains(&influence.joint.index())) {
                sum += (position - head) * area * f64::from(influence.weight);
                mass += area * f64::from(influence.weight);
            }
        }
        Segment::new(head, head + sum * (2.0 / mass))
    }

    /// `None` if no vertex is blended across the joint.
    pub fn site(&self, joint: usize) -> Option<Site> {
        let (skeleton, place) = (&self.character.skeleton, self.place(joint));
        let mut moving = vec![false; skeleton.len()];
        let (mut tops, mut twists) = (vec![joint], Vec::new());
        if let Some((limb, place)) = place {
            tops = chain(limb).skip(place).collect();
            twists.extend(limb.twists.iter().filter(|twist| tops.contains(&twist.bone)).map(|twist| twist.joint));
        }
        tops.iter().chain(&twists).for_each(|&top| moving[skeleton.subtree(top)].fill(true));
        let overlaps = self.overlaps(&moving);
        let previous = place.and_then(|(limb, place)| chain(limb).nth(place.checked_sub(1)?));
        let base = carrier(&overlaps, skeleton.parent(joint), (0..skeleton.len()).filter(|&other| !moving[other]))?;
        let follower = carrier(&overlaps, Some(joint), twists.into_iter().chain([joint])).unwrap_or(joint);
        let after = self.bone(joint);
        let before = Segment::new(skeleton.joints[previous.unwrap_or(base)].position(), after.from);
        let kind = match place {
            Some((_, 0)) => Kind::Ball,
            Some((limb, _)) if limb.end == Some(joint) => Kind::End,
            Some(_) => Kind::Bend,
            None => Kind::Other,
        };
        let bends_toward = place.filter(|_| kind == Kind::Bend && self.body.plan == BodyPlan::Humanoid);
        let bends_toward =
            bends_toward.map(|(limb, _)| self.body.frame.forward * if limb.kind == LimbKind::Arm { 1.0 } else { -1.0 });
        let radius = self.radius(&moving, [&before, &after]).filter(|&radius| radius > 0.0 && after.length() > 0.0)?;
        let hinge = hinge_between(skeleton, base, follower);
        Some(Site { joint, kind, base, follower, hinge, moving, before, after, radius, bends_toward })
    }

    /// For each joint, the area that it shares with the joints on the other side of `moving`.
    fn overlaps(&self, moving: &[bool]) -> Vec<f64> {
        let mut overlaps = vec![0.0; moving.len()];
        for (vertex, area) in self.areas.iter().enumerate() {
            let row = self.character.weights.row(vertex);
            let share = moving_share(moving, row);
            for influence in row.iter().filter(|_| (RIGID..1.0 - RIGID).contains(&share)) {
                let opposite = if moving[influence.joint] { 1.0 - share } else { share };
                overlaps[influence.joint] += area * opposite * f64::from(influence.weight);
            }
        }
        overlaps
    }

    /// Of the vertices that are blended at least half as evenly as the most even one.
    fn radius(&self, moving: &[bool], bones: [&Segment; 2]) -> Option<f64> {
        let shares = (0..self.areas.len()).map(|vertex| moving_share(moving, self.character.weights.row(vertex)));
        let evenness: Vec<f64> = shares.map(|share| share.min(1.0 - share)).collect();
        let least = evenness.iter().copied().fold(0.0, f64::max) / 2.0;
        let blended = self.character.positions().iter().zip(evenness).filter(|entry| entry.1 > least);
        median(
            blended.map(|(position, _)| bones[0].distance_to(position).min(bones[1].distance_to(position))).collect(),
        )
    }
}

fn chain(limb: &LimbChain) -> impl Iterator<Item = usize> {
    limb.long_bones().chain(limb.end)
}

/// The `usual` joint if it carries a fair part of the blend, or else the one that carries most.
fn carrier(overlaps: &[f64], usual: Option<usize>, joints: impl Iterator<Item = usize>) -> Option<usize> {
    let best = joints.filter(|&joint| overlaps[joint] > 0.0).max_by(|&a, &b| overlaps[a].total_cmp(&overlaps[b]))?;
    Some(usual.filter(|&usual| overlaps[usual] >= PARENT_OVERLAP * overlaps[best]).unwrap_or(best))
}
