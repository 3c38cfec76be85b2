//! The roles of the joints that end a chain: markers, sockets, controls and twist joints.

use super::names::{self, Hint};
use super::roles::{FAR_OUTSIDE, Judge, Role, Verdict};
use crate::geometry::direction;

/// A leaf is an end marker if the mesh goes on for less than this many of its limb's radii.
const END_REACH: f64 = 0.6;

impl Judge<'_> {
    /// Works inward from the leaves, so that a joint with only helpers below it is judged as a leaf.
    pub fn tips_and_leaves(&mut self) {
        let (survey, skeleton) = (self.survey, self.survey.skeleton);
        let named_controls = survey.hints.iter().filter(|&&hint| hint == Hint::Control).count();
        let trusts_control_names = 4 * named_controls < 3 * skeleton.len();
        for joint in (0..skeleton.len()).rev() {
            let children = skeleton.children(joint);
            if self.verdicts[joint].is_some() {
                continue;
            }
            if children.iter().all(|&child| self.is_helper(child)) {
                let verdict = self.judge_leaf(joint, trusts_control_names);
                self.verdicts[joint] = verdict.filter(|verdict| {
                    verdict.role.deforms()
                        || skeleton.joints[joint].humanoid.is_none()
                        || survey.hints[joint] == Hint::Eye
                });
            } else if children
                .iter()
                .all(|&child| (survey.heads[child] - survey.heads[joint]).norm() <= survey.same_spot)
            {
                self.rule(joint, Role::Control, "it has no length: its child stands on the same spot");
            } else if children.iter().all(|&child| {
                self.is_helper(child)
                    || self.verdicts[child].as_ref().is_some_and(|verdict| verdict.role == Role::Twist)
            }) {
                self.verdicts[joint] = self.twist(joint);
            }
        }
    }

    fn judge_leaf(&self, joint: usize, trusts_control_names: bool) -> Option<Verdict> {
        let (survey, skeleton) = (self.survey, self.survey.skeleton);
        let parent = skeleton.parent(joint).filter(|&parent| !self.is_helper(parent))?;
        let hint = survey.hints[joint];
        let is_last = skeleton.children(joint).is_empty();
        let in_line = survey.aims[parent].next == Some(joint);
        let reach = survey.reach(joint);
        // Exporters stack one marker on another, so the flesh may end several joints up.
        let in_line_above =
            |&above: &usize| skeleton.parent(above).filter(|&next| survey.aims[next].next == Some(above));
        let fleshy =
            std::iter::successors(Some(parent), in_line_above).take(6).find(|&above| survey.along[above].is_inside());
        let (parent_buried, girth) = (fleshy.is_some(), survey.along[fleshy.unwrap_or(parent)].radius);
        let owns_island = survey.along[joint].wraps.first().is_some_and(|own| {
            own.cover > 0.6
                && survey.along[parent].wraps.iter().all(|wrap| wrap.island != own.island || wrap.best_ring < 0.6)
        });
        let continues_limb =
            || in_line && reach > 1.2 * girth && survey.is_buried(joint) && !survey.points_along_another(joint, reach);
        let verdict = |role, reason| Some(Verdict::new(role, reason));

        let name = &skeleton.joints[joint].name;
        let is_named_after_parent = name.starts_with(&skeleton.joints[parent].name);
        if hint == Hint::End && (is_last || is_named_after_parent || reach < girth.max(0.5 * survey.scales[joint])) {
            return verdict(Role::End, "it ends a chain and is named as an end marker");
        }

        match hint {
            Hint::Eye if !in_line && parent_buried => {
                verdict(Role::Control, "it is named as an eye, and no separate eyeball is there")
            }
            Hint::Control if trusts_control_names && !continues_limb() => {
                verdict(Role::Control, "it is named as a control and continues no limb")
            }
            Hint::Socket if !owns_island => {
                verdict(Role::Socket, "it is named as a socket and has no piece of the mesh to itself")
            }
            Hint::Tip if reach < (0.75 * survey.scales[joint]).min(girth.max(0.003)) => {
                verdict(Role::End, "it is named as a tip, and little of the mesh lies beyond it")
            }
            _ if self.twist(joint).is_some() => self.twist(joint),
            _ if skeleton.joints[joint].holds_prop && !in_line && !owns_island && reach < 2.0 * girth => {
                verdict(Role::Socket, "it holds a prop and lies off the line of its parent's bone")
            }
            _ if in_line && names::is_body_part(name) && survey.gaps[joint] < FAR_OUTSIDE => None,
            _ if in_line && parent_buried && reach < END_REACH * girth && reach < 0.5 * survey.scales[joint] => {
                verdict(Role::End, "it ends a chain, and next to nothing of the mesh lies beyond it")
            }
            _ if !survey.is_buried(joint)
                && (parent_buried || survey.is_buried(parent))
                && survey.gaps[joint] > FAR_OUTSIDE
                && reach == 0.0 =>
            {
                verdict(if in_line { Role::End } else { Role::Control }, "it floats outside the mesh")
            }
            _ => None,
        }
    }

    /// A joint that lies on its parent's or a sibling's bone, and leads nowhere.
    fn twist(&self, joint: usize) -> Option<Verdict> {
        let (survey, skeleton) = (self.survey, self.survey.skeleton);
        let named = survey.hints[joint] == Hint::Twist;
        let lies_on = |&limb: &usize| {
            let bone = survey.bone(limb);
            let leads_here = survey.aims[limb]
                .next
                .is_none_or(|next| skeleton.subtree(next).contains(&joint) || skeleton.subtree(joint).contains(&next));
            let fraction = bone.fraction_of(&survey.heads[joint]);
            let parallel = survey.aims[joint].way.dot(&direction(bone.vector())).abs() > 0.95;
            let off_line = bone.distance_to(&survey.heads[joint]) / bone.length();
            !leads_here && if named { off_line < 0.15 } else { off_line < 0.03 && parallel && fraction < 0.97 }
        };
        let parent = skeleton.parent(joint)?;
        let siblings = skeleton.children(parent).iter().copied().filter(|&sibling| sibling != joint).take(64);
        let limb =
            skeleton.ancestors(joint).take(3).chain(siblings).filter(|&limb| !self.is_helper(limb)).find(lies_on)?;
        Some(Verdict {
            limb: Some(limb),
            ..Verdict::new(Role::Twist, "it lies on another joint's bone, and shares it")
        })
    }
}
