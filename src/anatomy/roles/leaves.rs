//! The roles of the joints that end a chain: markers, sockets, controls and twist joints.

use super::rulings::Rulings;
use super::verdict::{Role, Verdict};
use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::Survey;
use crate::anatomy::tolerances::{ALIGNED, FAR, FEW_JOINTS, FLESH, HAIRLINE, MOST, MOST_COMPARED};
use crate::math::direction;

/// A leaf is an end marker if the mesh goes on for less than this many of its limb's radii.
const END_REACH: f64 = 0.6;
/// The mesh goes on past an end marker for less than this share of its parent's length.
const END_SHARE: f64 = 0.5;
/// Flesh that goes on for this many of the limb's radii is more than the limb's rounded end.
pub const GOES_ON: f64 = 1.2;
/// A twist joint lies within this share of its limb's length from that limb.
const ON_LIMB: f64 = 0.03;
/// One that is named as a twist joint may lie this share of the length away.
const NEAR_LIMB: f64 = 0.15;

/// Works inward from the leaves, so that a joint with only helpers below it is judged as a leaf.
pub fn tips_and_leaves(rulings: &mut Rulings) {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let named_controls = survey.hints.iter().filter(|&&hint| hint == Hint::Control).count();
    let trusts_control_names = (named_controls as f64) < MOST * skeleton.len() as f64;
    for joint in (0..skeleton.len()).rev() {
        let children = skeleton.children(joint);
        if rulings.verdicts[joint].is_some() {
            continue;
        }
        if children.iter().all(|&child| rulings.is_helper(child)) {
            let verdict = judge_leaf(rulings, joint, trusts_control_names);
            rulings.verdicts[joint] = verdict.filter(|verdict| {
                verdict.role.deforms() || skeleton.joints[joint].humanoid.is_none() || survey.hints[joint] == Hint::Eye
            });
        } else if children.iter().all(|&child| (survey.heads[child] - survey.heads[joint]).norm() <= survey.same_spot) {
            rulings.rule(joint, Role::Control, "it has no length: its child stands on the same spot");
        } else if children.iter().all(|&child| {
            rulings.is_helper(child)
                || rulings.verdicts[child].as_ref().is_some_and(|verdict| verdict.role == Role::Twist)
        }) {
            rulings.verdicts[joint] = twist(rulings, joint);
        }
    }
}

fn judge_leaf(rulings: &Rulings, joint: usize, trusts_control_names: bool) -> Option<Verdict> {
    let parent = rulings.survey.skeleton.parent(joint).filter(|&parent| !rulings.is_helper(parent))?;
    let leaf = Leaf::new(rulings.survey, joint, parent);
    let wanders =
        || !leaf.in_line && rulings.would_tear(parent, joint) && !rulings.survey.ends_another_limb(joint, parent);
    let by_motion = || wanders().then(|| Verdict::new(Role::Socket, "it leaves the body in the file's animations"));
    let by_shape = || {
        let verdict = leaf.by_shape()?;
        let is_animated = verdict.role == Role::End && !leaf.floats() && rulings.drift.turns(parent, joint);
        Some(if is_animated {
            Verdict::new(Role::Deform, "it ends a chain, and the file's animations turn it")
        } else {
            verdict
        })
    };
    leaf.by_name(trusts_control_names).or_else(|| twist(rulings, joint)).or_else(by_shape).or_else(by_motion)
}

/// A joint that lies on its parent's or a sibling's bone, and leads nowhere.
fn twist(rulings: &Rulings, joint: usize) -> Option<Verdict> {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let named = survey.hints[joint] == Hint::Twist;
    let lies_on = |&limb: &usize| {
        let bone = survey.bone(limb);
        let leads_here = survey.aims[limb]
            .next
            .is_none_or(|next| skeleton.subtree(next).contains(&joint) || skeleton.subtree(joint).contains(&next));
        let fraction = bone.fraction_of(&survey.heads[joint]);
        let parallel = survey.aims[joint].way.dot(&direction(bone.vector())).abs() > ALIGNED;
        let off_line = bone.distance_to(&survey.heads[joint]) / bone.length();
        !leads_here
            && if named { off_line < NEAR_LIMB } else { off_line < ON_LIMB && parallel && fraction < 1.0 - ON_LIMB }
    };
    let parent = skeleton.parent(joint)?;
    let siblings = skeleton.children(parent).iter().copied().filter(|&sibling| sibling != joint).take(MOST_COMPARED);
    let limb = skeleton
        .ancestors(joint)
        .take(FEW_JOINTS)
        .chain(siblings)
        .filter(|&limb| !rulings.is_helper(limb))
        .find(lies_on)?;
    Some(Verdict { limb: Some(limb), ..Verdict::new(Role::Twist, "it lies on another joint's bone, and shares it") })
}

/// How a leaf stands to its parent and to the mesh.
struct Leaf<'a> {
    survey: &'a Survey<'a>,
    joint: usize,
    parent: usize,
    /// Whether its parent's bone ends at it.
    in_line: bool,
    /// How far the mesh goes on beyond it.
    reach: f64,
    /// Whether the limb that it ends lies inside the mesh, and that limb's radius.
    limb_is_inside: bool,
    girth: f64,
    /// Whether an island surrounds it and not its parent.
    owns_island: bool,
}

impl<'a> Leaf<'a> {
    fn new(survey: &'a Survey<'a>, joint: usize, parent: usize) -> Self {
        let in_line_above =
            |&above: &usize| survey.skeleton.parent(above).filter(|&next| survey.aims[next].next == Some(above));
        let mut limbs = std::iter::successors(Some(parent), in_line_above).take(FEW_JOINTS);
        let limb = limbs.find(|&above| survey.along[above].is_inside());
        Self {
            survey,
            joint,
            parent,
            in_line: survey.aims[parent].next == Some(joint),
            reach: survey.reach(joint),
            limb_is_inside: limb.is_some(),
            girth: survey.along[limb.unwrap_or(parent)].radius,
            owns_island: survey.owns_island(joint, parent),
        }
    }

    /// The role that its name suggests, if the mesh agrees.
    fn by_name(&self, trusts_control_names: bool) -> Option<Verdict> {
        let scale = self.survey.scales[self.joint];
        let (role, reason) = match self.survey.hints[self.joint] {
            Hint::End if self.may_be_marker() => (Role::End, "it ends a chain and is named as an end marker"),
            Hint::Eye if !self.in_line && self.limb_is_inside => {
                (Role::Control, "it is named as an eye, and no separate eyeball is there")
            }
            Hint::Control if trusts_control_names && !self.continues_limb() => {
                (Role::Control, "it is named as a control and continues no limb")
            }
            Hint::Socket if !self.owns_island => {
                (Role::Socket, "it is named as a socket and has no piece of the mesh to itself")
            }
            Hint::Tip if self.reach < (MOST * scale).min(self.girth.max(HAIRLINE)) => {
                (Role::End, "it is named as a tip, and little of the mesh lies beyond it")
            }
            _ => return None,
        };
        Some(Verdict::new(role, reason))
    }

    /// `None` for an ordinary last bone.
    fn by_shape(&self) -> Option<Verdict> {
        let Self { survey, joint, in_line, reach, girth, .. } = *self;
        let own = &survey.skeleton.joints[joint];
        if own.holds_prop && !in_line && !self.owns_island && reach < FLESH * girth {
            return Some(Verdict::new(Role::Socket, "it holds a prop and lies off the line of its parent's bone"));
        }
        if in_line && survey.is_named_as_part[joint] && survey.gaps[joint] < FAR {
            return None;
        }
        if in_line && self.limb_is_inside && reach < END_REACH * girth && reach < END_SHARE * survey.scales[joint] {
            return Some(Verdict::new(Role::End, "it ends a chain, and next to nothing of the mesh lies beyond it"));
        }
        let role = if in_line { Role::End } else { Role::Control };
        self.floats().then(|| Verdict::new(role, "it floats outside the mesh"))
    }

    fn may_be_marker(&self) -> bool {
        let skeleton = self.survey.skeleton;
        skeleton.children(self.joint).is_empty()
            || skeleton.joints[self.joint].name.starts_with(&skeleton.joints[self.parent].name)
            || self.reach < self.girth.max(END_SHARE * self.survey.scales[self.joint])
    }

    fn continues_limb(&self) -> bool {
        self.in_line
            && self.reach > GOES_ON * self.girth
            && self.survey.is_buried(self.joint)
            && !self.survey.points_along_another(self.joint, self.reach)
    }

    fn floats(&self) -> bool {
        !self.survey.is_buried(self.joint)
            && (self.limb_is_inside || self.survey.is_buried(self.parent))
            && self.survey.gaps[self.joint] > FAR
            && self.reach == 0.0
    }
}
