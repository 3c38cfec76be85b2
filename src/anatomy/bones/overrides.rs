//! The user's say on which joints deform, which overrules the guessed roles.

use crate::anatomy::roles::{Role, Verdict};
use crate::model::{InWorld, Weights};
use crate::support::setting::Setting;

/// The user's say on each joint. An empty list says nothing.
#[derive(Debug, Clone, Default)]
pub struct JointRules {
    pub only: Vec<bool>,
    pub exclude: Vec<bool>,
    pub deform: Vec<bool>,
    /// These keep the weights that they have, so they are not solved for.
    pub locked: Vec<bool>,
    /// Whether only the joints that have weight go on deforming.
    pub keep_to_weighted: bool,
    /// Of the envelopes.
    pub radii: Vec<Option<InWorld<f64>>>,
}

/// Applies the user's rules. Some joint deforms afterwards, unless the user excluded them all.
pub fn overrule(mut verdicts: Vec<Verdict>, rules: &JointRules, old: &Weights) -> Vec<Verdict> {
    if rules.keep_to_weighted {
        keep_to_weighted(&mut verdicts, old);
    }
    let says = |list: &[bool], joint: usize| list.get(joint).copied();
    for (joint, verdict) in verdicts.iter_mut().enumerate() {
        let (only, forced) = (says(&rules.only, joint), says(&rules.deform, joint) == Some(true));
        if says(&rules.locked, joint) == Some(true) {
            *verdict = Verdict::new(
                Role::Excluded,
                format!("{} names it, so it keeps the weights that it has", Setting("locks")),
            );
        } else if says(&rules.exclude, joint) == Some(true) {
            *verdict = Verdict::new(Role::Excluded, format!("{} names it", Setting("exclude_joints")));
        } else if forced && verdict.role != Role::Twist {
            *verdict = Verdict::new(Role::Deform, format!("{} names it", Setting("deform_joints")));
        } else if only == Some(false) && !forced {
            *verdict = Verdict::new(Role::Excluded, format!("{} does not name it", Setting("joints")));
        } else if only == Some(true) && !verdict.role.deforms() {
            *verdict = Verdict::new(Role::Deform, format!("{} names it", Setting("joints")));
        }
    }
    if !verdicts.iter().any(|verdict| matches!(verdict.role, Role::Deform | Role::Twist)) {
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.role != Role::Excluded) {
            *verdict = Verdict::new(Role::Deform, "no other joint is left to take the weight");
        }
    }
    verdicts
}

/// Lets only joints that have weight deform. A helper must have had most of some vertex's, since a trace on a root
/// would otherwise earn it a whole bone. Meshes without weights say nothing.
fn keep_to_weighted(verdicts: &mut [Verdict], weights: &Weights) {
    let mut most = vec![0.0f32; verdicts.len()];
    for influence in weights.rows(0..weights.len()) {
        most[influence.joint] = most[influence.joint].max(influence.weight);
    }
    if most.iter().all(|&most| most == 0.0) {
        return;
    }
    let is_kept = |verdict: &Verdict, most: f32| most > 0.0 && verdict.role.deforms();
    let least_for_helper =
        if verdicts.iter().zip(&most).any(|(verdict, &most)| is_kept(verdict, most)) { 0.5 } else { 0.0 };
    for (verdict, most) in verdicts.iter_mut().zip(most) {
        let has_weight = is_kept(verdict, most) || most > least_for_helper;
        let (role, had) = if has_weight { (Role::Deform, "had") } else { (Role::Excluded, "had little or no") };
        if verdict.role.deforms() != has_weight {
            *verdict = Verdict::new(role, format!("it {had} weight, and {} is set", Setting("keep_joints")));
        }
        verdict.is_close_call = false;
    }
}
