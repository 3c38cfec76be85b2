//! Runs the rules about how joints and meshes fit together.

use super::checker::{Checker, warning_if};
use super::dead_joints::check_dead_joints;
use super::flesh::Flesh;
use super::helpers::check_weighted_helpers;
use super::pose_stretch::check_pose_stretch;
use super::rules::{Rule, Severity};
use super::strays::check_strays;
use super::weights::check_weights;
use crate::anatomy::bones::{Bones, JointRules};
use crate::model::{CharacterView, Proxy, Surface, Welded};

/// A joint this far from every surface, in diagonals, is not merely close by a thin part.
const OUTSIDE: f64 = 0.05;
/// Artists leave the odd pivot outside. With this share of the joints, the skeleton does not fit the mesh.
const MISFIT_SHARE: f64 = 0.25;

/// The character's meshes are shown together. A skeleton's joints are judged against one such group only.
pub fn check_skinning(checker: &mut Checker, character: &CharacterView, judge_joints: bool) {
    let welded = Welded::new(&character.geometry.mesh);
    let flesh = Flesh::new(character, &welded);
    let is_skinned = character.geometry.instances.iter().any(|instance| instance.skin.is_some());
    if judge_joints && checker.wants(&[Rule::JointOutsideMesh]) {
        check_joints_outside(checker, &flesh, is_skinned);
    }
    if is_skinned {
        check_weights(checker, &flesh);
        check_weighted_helpers(checker, &flesh);
        check_strays(checker, &flesh);
        check_pose_stretch(checker, &flesh);
    }
    if is_skinned && judge_joints {
        check_dead_joints(checker, &flesh);
    }
}

/// Only in a file without weights does this go by the binder's guess at which joints deform.
fn check_joints_outside(checker: &mut Checker, flesh: &Flesh, is_skinned: bool) {
    let (skeleton, welded) = (&flesh.character.skeleton, flesh.welded);
    let surface = if Proxy::is_worthwhile(welded) {
        let proxy = Proxy::new(welded, &skeleton.heads_in(welded.frame));
        Surface::of(&proxy.points, &proxy.triangles)
    } else {
        Surface::of(&welded.points, &welded.triangles)
    };
    let bones = Bones::new(flesh.character, &surface, welded.frame, &JointRules::default()).bones;
    let deforms = |&joint: &usize| if is_skinned { flesh.is_used[joint] } else { bones[joint].role.deforms() };
    let deforming: Vec<usize> = (0..skeleton.len()).filter(deforms).collect();
    let is_outside = |&joint: &usize| (OUTSIDE..f64::INFINITY).contains(&bones[joint].outside_by);
    let severity = |outside: &[usize]| -> Severity {
        let mut hinges = flesh.body.limbs().flat_map(|limb| [limb.upper, limb.lower]);
        let is_misfit = outside.len() as f64 >= MISFIT_SHARE * deforming.len() as f64;
        warning_if(!is_skinned || is_misfit || hinges.any(|joint| outside.contains(&joint)))
    };
    let things = ["deforming joint lies outside the mesh", "deforming joints lie outside the mesh"];
    let outside = deforming.iter().copied().filter(is_outside).collect();
    checker.report_joints(skeleton, Rule::JointOutsideMesh, things, outside, severity);
}
