//! Decides what each joint is for, from geometry and hierarchy first and from names second.

use super::copies::copies;
use super::detached::detached_controls;
use super::drift::Drift;
use super::eyes::eyeball;
use super::leaves::tips_and_leaves;
use super::roots::roots;
use super::rulings::Rulings;
use super::verdict::{Role, Verdict};
use crate::anatomy::name_hints;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::survey::Survey;
use crate::anatomy::tolerances::{FAR, FEW_JOINTS, GOOD_PART, MOST_COMPARED};

/// A verdict for each joint.
pub fn assign_roles(survey: &Survey, drift: &Drift) -> Vec<Verdict> {
    let mut rulings = Rulings { survey, drift, verdicts: vec![None; survey.skeleton.len()] };
    let rules = [
        placeholders,
        unmarked_joints,
        roots,
        detached_controls,
        copied_chains,
        reinstate_lone_bones,
        eyes,
        tips_and_leaves,
        reinstate_constrained,
    ];
    rules.iter().for_each(|rule| rule(&mut rulings));
    let why_it_deforms = |joint: usize| match () {
        () if survey.skeleton.joints[joint].humanoid.is_some() => "the VRM humanoid map lists it",
        () if survey.skeleton.joints[joint].is_constrained => "a VRM constraint drives it",
        () if survey.is_buried(joint) => "its bone lies inside the mesh",
        () if survey.gaps[joint] < FAR => "its bone runs close by the mesh",
        () => "nothing marks it as a helper",
    };
    let verdicts = rulings.verdicts.into_iter().enumerate();
    verdicts
        .map(|(joint, verdict)| verdict.unwrap_or_else(|| Verdict::new(Role::Deform, why_it_deforms(joint))))
        .collect()
}

/// Weight on such a joint would throw the mesh out of place.
fn placeholders(rulings: &mut Rulings) {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    for joint in (0..skeleton.len()).filter(|&joint| skeleton.joints[joint].has_placeholder_bind) {
        let role = match skeleton.parent(joint) {
            Some(parent) if !rulings.is_helper(parent) => {
                let ends_bone = survey.aims[parent].next == Some(joint) && skeleton.children(joint).is_empty();
                if ends_bone { Role::End } else { Role::Control }
            }
            Some(parent) if rulings.role(parent) != Some(Role::Root) => Role::Control,
            _ if survey.carries_skeleton(joint) => Role::Root,
            _ => Role::Control,
        };
        rulings.verdicts[joint] = Some(Verdict::new(role, "its inverse bind matrix is a placeholder"));
    }
}

/// Rigify and rigs like it name their deforming joints DEF. That counts only if those fill the mesh.
fn unmarked_joints(rulings: &mut Rulings) {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    let marked: Vec<bool> = skeleton.joints.iter().map(|joint| name_hints::is_marked_deforming(&joint.name)).collect();
    if marked.iter().filter(|&&marked| marked).count() < name_hints::FEWEST_SHARING {
        return;
    }
    // A generator's machinery never hangs below its deforming joints; a tail that was added later does.
    let mut deforms = marked.clone();
    for joint in 0..marked.len() {
        deforms[joint] |= skeleton.parent(joint).is_some_and(|parent| deforms[parent])
            && !name_hints::has_word(&skeleton.joints[joint].name, &["org", "mch", "tweak"])
            && !skeleton.subtree(joint).take(MOST_COMPARED).any(|below| marked[below]);
    }
    let length = |joint: usize| survey.bone(joint).length();
    let filled: f64 = (0..marked.len()).filter(|&joint| deforms[joint]).map(length).sum();
    if survey.lone_bones(&deforms).into_iter().map(length).sum::<f64>() > GOOD_PART * filled {
        return;
    }
    for joint in (0..marked.len()).filter(|&joint| !deforms[joint] && survey.hints[joint] != Hint::Eye) {
        rulings.rule(joint, Role::Control, "the rig names its deforming joints DEF, and this is not one");
    }
}

/// Whatever else suggests a helper, a bone that runs through the mesh where no deforming one does must move it.
fn reinstate_lone_bones(rulings: &mut Rulings) {
    let (survey, joints) = (rulings.survey, &rulings.survey.skeleton.joints);
    let deforms: Vec<bool> = (0..joints.len()).map(|joint| !rulings.is_helper(joint)).collect();
    for joint in survey.lone_bones(&deforms) {
        rulings.verdicts[joint] = None;
        let goes_on = |&next: &usize| !joints[next].has_placeholder_bind && survey.hints[next] != Hint::Control;
        if let Some(next) = survey.aims[joint].next.filter(goes_on) {
            rulings.verdicts[next].take_if(|verdict| verdict.role == Role::Control);
        }
    }
}

/// Nobody animates a joint that a constraint drives, so it is there to move the mesh.
fn reinstate_constrained(rulings: &mut Rulings) {
    for (verdict, joint) in rulings.verdicts.iter_mut().zip(&rulings.survey.skeleton.joints) {
        let is_driven = joint.is_constrained && !joint.has_placeholder_bind;
        verdict.take_if(|verdict| is_driven && matches!(verdict.role, Role::Control | Role::End));
    }
}

fn copied_chains(rulings: &mut Rulings) {
    let copies = copies(rulings.survey, |joint| rulings.verdicts[joint].is_none());
    for joint in (0..copies.len()).filter(|&joint| copies[joint]) {
        rulings.rule(joint, Role::Control, "it copies a bone of another chain, as IK and FK limbs do");
    }
}

fn eyes(rulings: &mut Rulings) {
    let (survey, skeleton) = (rulings.survey, rulings.survey.skeleton);
    // Eyelids turn about the eyeball too, so the joint that is named as the eye goes first.
    let hinted = |hint: Hint| (0..skeleton.len()).filter(move |&joint| survey.hints[joint] == hint);
    let mut taken = std::collections::HashSet::new();
    for joint in hinted(Hint::Eye).chain(hinted(Hint::None)) {
        let below = skeleton.subtree(joint);
        let is_stub = below.len() <= FEW_JOINTS && below.clone().all(|other| skeleton.children(other).len() <= 1);
        if rulings.verdicts[joint].is_some() || !is_stub {
            continue;
        }
        let eyeball = eyeball(survey, joint);
        if !eyeball.is_empty() && eyeball.iter().all(|island| !taken.contains(island)) {
            taken.extend(eyeball.iter().copied());
            rulings.verdicts[joint] = Some(Verdict {
                eyeball,
                ..Verdict::new(Role::Eye, "it sits at a small separate piece, which it alone moves")
            });
            below.skip(1).for_each(|other| rulings.rule(other, Role::End, "it marks where an eye looks"));
        }
    }
}
