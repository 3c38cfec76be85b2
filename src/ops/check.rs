//! Finds what the Khronos validator cannot: faults of topology, rigs and weights.

use std::collections::{BTreeMap, BTreeSet};

use super::load;
use crate::checks::budgets::{check_morph_targets, check_requirements, check_sizes};
use crate::checks::checker::Checker;
use crate::checks::clip_stretch::check_clips;
use crate::checks::engines::{check_draco_weights, check_extensions, check_unskinned_nodes};
use crate::checks::finding::Finding;
use crate::checks::options::CheckOptions;
use crate::checks::reference::JointTree;
use crate::checks::rig::{check_hierarchy, check_transforms};
use crate::checks::rules::{Rule, Severity};
use crate::checks::skinning::check_skinning;
use crate::checks::target::Target;
use crate::checks::topology::check_topology;
use crate::checks::volume::check_volume;
use crate::checks::vrm::{check_humanoid, check_springs, check_text, report_no_vrm};
use crate::checks::vrm_pose::check_rest_pose;
use crate::model::{Character, gather_geometry};
use crate::model::{Clip, Instance, Layout, Rig, VrmKind};
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Error, Fault};

/// Runs the rules. The findings are sorted by severity, rule and place; damage is a finding too.
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let findings = autorig::check(&asset, &Default::default());
/// assert!(findings.iter().all(|finding| finding.severity < autorig::Severity::Error));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn check(asset: &Asset, options: &CheckOptions) -> Vec<Finding> {
    let mut checker = Checker::new(options);
    if let Err(fault) = run_rules(asset, &mut checker) {
        checker.report(Finding::unreadable(&asset.error(fault)));
    }
    options.rate(checker.findings)
}

/// The findings for a file that could not be opened.
#[cfg(feature = "cli")]
pub fn check_unreadable(error: &Error, options: &CheckOptions) -> Vec<Finding> {
    options.rate(vec![Finding::unreadable(error)])
}

/// The names and parents of the asset's joints, for [`CheckOptions::same_skeleton`].
///
/// ```
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let mut options = autorig::CheckOptions::default();
/// options.same_skeleton = Some(autorig::joint_tree(&asset)?);
/// assert!(autorig::check(&asset, &options).iter().all(|found| found.rule != autorig::Rule::SkeletonMismatch));
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn joint_tree(asset: &Asset) -> Result<JointTree, Error> {
    let layout = asset.ask(load::layout)?;
    if layout.rigs.is_empty() {
        return Err(asset.error(Fault::new("", "it has no skeleton to compare with", "name a file that has one")));
    }
    Ok(JointTree::of(&layout, &asset.ask(Character::drivers)?))
}

fn run_rules(asset: &Asset, checker: &mut Checker) -> Checked<()> {
    let (character, storage) = (&asset.character, asset.storage()?);
    check_extensions(checker, storage.required_extensions.iter().map(String::as_str));
    check_draco_weights(checker, storage.has_weights_outside_draco);
    let layout = load::layout(character)?;
    check_meshes(character, &layout, checker)?;
    check_transforms(checker, &layout);
    check_unskinned_nodes(checker, &layout);
    check_requirements(checker, &layout, &character.drivers()?);
    if checker.options.target == Some(Target::Vrm) {
        check_vrm(asset, &layout, checker)?;
    }
    let plays_clips =
        checker.wants(&[Rule::ClipStretch, Rule::VolumeLoss]) && layout.instances().any(Instance::has_weights);
    let mut clips = if plays_clips { playable_clips(asset, checker) } else { Vec::new() };
    for rig in &layout.rigs {
        check_hierarchy(checker, &layout.scene, rig);
        for (index, instances) in shown_together(rig).into_iter().enumerate() {
            let mut view = load::view(character, &layout, rig, instances, |_| true)?;
            view.clips = clips;
            check_skinning(checker, &view, index == 0);
            check_clips(checker, &view)?;
            if checker.wants(&[Rule::VolumeLoss]) {
                load::add_morphs_and_drivers(character, &mut view)?;
                check_volume(checker, &view)?;
            }
            clips = view.clips;
        }
    }
    Ok(())
}

fn check_vrm(asset: &Asset, layout: &Layout, checker: &mut Checker) -> Checked<()> {
    let character = &asset.character;
    let Some(kind) = character.avatar.as_ref().map(|avatar| avatar.kind).filter(|_| asset.is_vrm()) else {
        report_no_vrm(checker);
        return Ok(());
    };
    check_text(checker, &asset.vrm_flaws()?);
    check_humanoid(checker, character, &layout.scene, kind);
    if kind == VrmKind::One {
        check_springs(checker, &character.springs, &layout.scene);
    }
    let view = load::whole_view(character, layout, |instance| !instance.is_flattened())?;
    check_rest_pose(checker, &view, &character.human_map(), kind)
}

/// Each mesh alone and once, so that levels of detail do not seem to double each other.
fn check_meshes(character: &Character, layout: &Layout, checker: &mut Checker) -> Checked<()> {
    let mut instances: Vec<&Instance> = layout.instances().collect();
    instances.sort_by_key(|instance| instance.node);
    let (mut seen, mut vertices, mut triangles) = (BTreeSet::new(), 0, 0);
    for mut instance in instances.into_iter().filter(|instance| seen.insert(instance.mesh)).cloned() {
        instance.unflatten();
        check_morph_targets(checker, &instance, character.meshes[instance.mesh].morphs.len());
        // Read even when no rule wants it, because damage is a finding too.
        let geometry = gather_geometry(character, vec![instance])?;
        check_topology(checker, &geometry);
        vertices += geometry.mesh.positions.len();
        triangles += geometry.mesh.triangles.len();
    }
    check_sizes(checker, vertices, triangles);
    Ok(())
}

/// A damaged clip is a warning, and stays in the list without tracks so that the others keep their numbers.
fn playable_clips(asset: &Asset, checker: &mut Checker) -> Vec<Clip> {
    let read = |place: usize| {
        asset.character.clip(place).unwrap_or_else(|fault| {
            checker.report(Finding::unreadable(&asset.error(fault)).rated(Severity::Warning));
            Clip::default()
        })
    };
    (0..asset.character.animations.len()).map(read).collect()
}

/// The rig's meshes, less its props, by scene.
fn shown_together(rig: &Rig) -> Vec<Vec<Instance>> {
    let mut scenes: BTreeMap<_, Vec<Instance>> = BTreeMap::new();
    for instance in rig.instances.iter().filter(|instance| instance.stays.is_none() && !instance.is_flattened()) {
        let alone = instance.scene.is_none().then_some(instance.node);
        scenes.entry((instance.scene, alone)).or_default().push(instance.clone());
    }
    scenes.into_values().collect()
}
