//! The joints on the body's axis: hips, spine, neck, head and tail.

use super::limb::Pair;
use super::mirror::Mirror;
use super::plan::{LimbPairs, base};
use super::tree::{Tree, greatest};
use super::vocabulary::Term;
use crate::anatomy::name_hints::Hint;
use crate::math::{Vec3, direction};

#[derive(Default)]
pub struct Trunk {
    pub hips: Option<usize>,
    pub spine: Vec<usize>,
    pub neck: Vec<usize>,
    pub head: Option<usize>,
    pub tail: Vec<usize>,
}

/// The bones that are in no limb, and not far to one side.
struct Axis<'a> {
    tree: &'a Tree<'a>,
    is_on: Vec<bool>,
}

impl Trunk {
    pub fn new(tree: &Tree, mirror: Option<Mirror>, limbs: &LimbPairs) -> Self {
        let axis = Axis::new(tree, mirror, limbs);
        match limbs.legs.first() {
            Some(legs) => axis.above_legs(legs, limbs.arms.first()),
            None => axis.without_legs(),
        }
        .unwrap_or_default()
    }
}

impl<'a> Axis<'a> {
    fn new(tree: &'a Tree, mirror: Option<Mirror>, limbs: &LimbPairs) -> Self {
        let all = || limbs.legs.iter().chain(&limbs.arms).flatten();
        let is_on = |joint: usize| {
            let is_aside = mirror.is_some_and(|mirror| mirror.offset(&tree.at[joint]).abs() > 0.03 * tree.size);
            let is_loose = tree.parents[joint].is_none_or(|parent| tree.children[parent].len() > 1);
            tree.is_bone[joint]
                && tree.readings[joint].side.is_none()
                && !tree.is(joint, Term::Accessory)
                && !(is_aside && is_loose && tree.reach[joint] < 0.2 * tree.size && all().next().is_some())
                && !all().any(|limb| tree.holds(limb.top(), joint))
        };
        Self { tree, is_on: (0..tree.at.len()).map(is_on).collect() }
    }

    fn joints(&self) -> impl Iterator<Item = usize> {
        (0..self.is_on.len()).filter(|&joint| self.is_on[joint])
    }

    fn children(&self, joint: usize) -> impl Iterator<Item = usize> {
        self.tree.children[joint].iter().copied().filter(|&child| self.is_on[child])
    }

    /// The joint with children that is nearest to a point.
    fn nearest(&self, point: Vec3) -> Option<usize> {
        let is_inner = |&joint: &usize| !self.tree.children[joint].is_empty() && !self.tree.is(joint, Term::Head);
        greatest(self.joints().filter(is_inner), |joint| -(self.tree.at[joint] - point).norm())
    }

    /// From below `top` to the joint under it that lies farthest along a direction.
    fn toward(&self, top: usize, way: Vec3, is_open: impl Fn(usize) -> bool) -> Vec<usize> {
        let tree = self.tree;
        let starts = self.children(top).filter(|&child| is_open(child));
        let below = starts.flat_map(|child| tree.skeleton.subtree(child)).filter(|&joint| self.is_on[joint]);
        let farthest = greatest(below, |joint| tree.at[joint].dot(&way));
        let farthest = farthest.filter(|&joint| (tree.at[joint] - tree.at[top]).dot(&way) > 0.0);
        farthest.map_or_else(Vec::new, |last| self.down_to(last, |joint| joint == top))
    }

    /// The joints above `last` and itself, from below the first that `stops`.
    fn down_to(&self, last: usize, stops: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut joints: Vec<usize> = self.tree.lineage(last).take_while(|&joint| !stops(joint)).collect();
        joints.reverse();
        joints
    }

    fn above_legs(&self, legs: &Pair, arms: Option<&Pair>) -> Option<Trunk> {
        let tree = self.tree;
        let (seat, leg) = (base(tree, legs), (legs[0].tip - tree.at[legs[0].upper]).norm());
        let is_near = |&joint: &usize| {
            (tree.at[joint] - seat).norm() < 0.6 * leg + tree.distance(legs[0].upper, legs[1].upper) / 2.0
        };
        let fork = tree.common_ancestor(legs[0].upper, legs[1].upper);
        let named = tree.named(Term::Hips, None).filter(|hips| is_near(hips) || Some(*hips) == fork);
        let hips = named.or(fork.filter(is_near));
        let hips = hips.or_else(|| self.nearest(seat))?;
        let named_head = tree.named(Term::Head, None).filter(|&head| !tree.holds(head, hips));
        let chest = arms.and_then(|arms| self.chest(arms, hips)).unwrap_or(hips);
        let spine = self.down_to(chest, |joint| tree.holds(joint, hips));
        let way = match arms {
            Some(arms) => direction(base(tree, arms) - seat),
            None => direction(named_head.map_or(seat * 2.0 - legs[0].tip, |head| tree.at[head]) - seat),
        };
        let has_end_markers = legs[0].end.is_some_and(|foot| tree.path(foot).nth(2).is_some());
        let head = named_head.or_else(|| self.head(&self.toward(chest, way, |_| true), has_end_markers));
        let is_trunk = |joint: usize| tree.holds(joint, chest) || tree.holds(joint, hips);
        let mut neck = head.map_or_else(Vec::new, |head| self.down_to(head, is_trunk));
        neck.pop();
        let is_free = |joint: usize| !tree.holds(joint, chest) && head.is_none_or(|head| !tree.holds(joint, head));
        let tail = self.named_tail().unwrap_or_else(|| self.toward(hips, -way, is_free));
        let mut trunk = Trunk { hips: Some(hips), spine, neck, head, tail };
        if arms.is_none() {
            let first = trunk.neck.iter().position(|&joint| tree.is(joint, Term::Neck));
            trunk.spine = trunk.neck.drain(..first.unwrap_or(trunk.neck.len().saturating_sub(1))).collect();
        }
        Some(trunk)
    }

    fn chest(&self, arms: &Pair, hips: usize) -> Option<usize> {
        let tree = self.tree;
        let fork = tree.common_ancestor(arms[0].upper, arms[1].upper).filter(|&fork| !tree.holds(fork, hips));
        let chest = fork.or_else(|| self.nearest(base(tree, arms)))?;
        // 3ds Max's Biped hangs the arms from the neck.
        let is_neck = |joint: usize| tree.is(joint, Term::Neck) || tree.is(joint, Term::Head);
        tree.lineage(chest).find(|&joint| !is_neck(joint)).or_else(|| {
            let others = self.joints().filter(|&joint| !is_neck(joint));
            greatest(others, |joint| -tree.distance(joint, chest))
        })
    }

    /// On the way out from the chest: where the face branches off, or else the last real joint.
    fn head(&self, path: &[usize], has_end_markers: bool) -> Option<usize> {
        let fork = path.iter().skip(1).copied().find(|&joint| self.tree.children[joint].len() > 1);
        let is_marker = has_end_markers && path.len() > 2;
        fork.or_else(|| path.iter().copied().nth_back(usize::from(is_marker)))
    }

    fn named_tail(&self) -> Option<Vec<usize>> {
        let first = self.tree.named(Term::Tail, None)?;
        Some(self.tree.path(first).take_while(|&joint| self.is_on[joint]).collect())
    }

    /// The hips are where the head's chain and the tail's part, or the first joint of a single chain.
    fn without_legs(&self) -> Option<Trunk> {
        let tree = self.tree;
        let top = greatest(self.joints().filter(|&joint| tree.parents[joint].is_none()), |joint| tree.reach[joint])?;
        let is_mere_root = |joint: usize| tree.hints[joint] == Hint::Root && tree.children[joint].len() == 1;
        let mut hips = tree.path(top).find(|&joint| !is_mere_root(joint))?;
        let head = tree.named(Term::Head, None);
        let tail_tip = self.named_tail().and_then(|tail| tail.last().copied());
        if let Some(fork) = head.zip(tail_tip).and_then(|(head, tip)| tree.common_ancestor(head, tip)) {
            hips = fork;
        }
        let longest = |is_open: &dyn Fn(usize) -> bool| {
            let first = greatest(self.children(hips).filter(|&child| is_open(child)), |child| tree.reach[child]);
            let next = |&joint: &usize| greatest(self.children(joint), |child| tree.reach[child]);
            std::iter::successors(first, next).collect::<Vec<usize>>()
        };
        let leads_to_head = |joint: usize| head.is_some_and(|head| tree.holds(joint, head));
        let tail = longest(&|child| !leads_to_head(child));
        let mut spine = match head {
            Some(head) => self.down_to(head, |joint| tree.holds(joint, hips)),
            None => longest(&|child| Some(&child) != tail.first()),
        };
        let head = spine.pop();
        Some(Trunk { hips: Some(hips), spine, neck: Vec::new(), head, tail })
    }
}
