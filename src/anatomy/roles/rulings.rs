//! The verdicts so far, which each rule reads and adds to.

use super::drift::Drift;
use super::verdict::{Role, Verdict};
use crate::anatomy::survey::Survey;
use crate::anatomy::tolerances::FLESH;

/// Rules run in turn, and the first verdict on a joint stands.
pub struct Rulings<'a> {
    pub survey: &'a Survey<'a>,
    pub drift: &'a Drift,
    pub verdicts: Vec<Option<Verdict>>,
}

impl Rulings<'_> {
    pub fn rule(&mut self, joint: usize, role: Role, reason: &'static str) {
        if self.survey.skeleton.joints[joint].humanoid.is_none() {
            self.verdicts[joint].get_or_insert(Verdict::new(role, reason));
        }
    }

    pub fn role(&self, joint: usize) -> Option<Role> {
        self.verdicts[joint].as_ref().map(|verdict| verdict.role)
    }

    pub fn is_helper(&self, joint: usize) -> bool {
        self.role(joint).is_some_and(|role| !role.deforms())
    }

    /// Whether the joint lies in the host's part of the mesh, and leaves it in the clips. A foot that hangs from the
    /// hips leaves them too, but lies elsewhere.
    pub fn would_tear(&self, host: usize, joint: usize) -> bool {
        let survey = self.survey;
        survey.whole_bone(host).distance_to(&survey.heads[joint]) < FLESH * survey.along[host].radius
            && !survey.owns_island(joint, host)
            && self.drift.tears(host, joint)
    }
}
