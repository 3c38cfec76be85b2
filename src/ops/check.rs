//! Finds what the Khronos validator cannot: faults of topology, rigs and weights.

use std::collections::{BTreeMap, BTreeSet};

use super::load;
use crate::checks::checker::Checker;
use crate::checks::finding::Finding;
use crate::checks::options::CheckOptions;
use crate::checks::reference::JointTree;
use crate::checks::rules::{Rule, Severity};
use crate::model::{Character, gather_geometry};
use crate::model::{Clip, Instance, Layout, Rig};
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
    checker.extensions(storage.required_extensions.iter().map(String::as_str));
    checker.draco_weights(storage.has_weights_outside_draco);
    let layout = load::layout(character)?;
    check_meshes(character, &layout, checker)?;
    checker.transforms(&layout);
    checker.unskinned_nodes(&layout);
    checker.requirements(&layout, &character.drivers()?);
    let plays_clips =
        checker.wants(&[Rule::ClipStretch, Rule::VolumeLoss]) && layout.instances().any(Instance::has_weights);
    let mut clips = if plays_clips { playable_clips(asset, checker) } else { Vec::new() };
    for rig in &layout.rigs {
        checker.hierarchy(&layout.scene, rig);
        for (index, instances) in shown_together(rig).into_iter().enumerate() {
            let mut view = load::view(character, &layout, rig, instances, |_| true)?;
            view.clips = clips;
            checker.skinning(&view, index == 0);
            checker.clips(&view)?;
            if checker.wants(&[Rule::VolumeLoss]) {
                load::add_morphs_and_drivers(character, &mut view)?;
                checker.volume(&view)?;
            }
            clips = view.clips;
        }
    }
    Ok(())
}

/// Each mesh alone and once, so that levels of detail do not seem to double each other.
fn check_meshes(character: &Character, layout: &Layout, checker: &mut Checker) -> Checked<()> {
    let mut instances: Vec<&Instance> = layout.instances().collect();
    instances.sort_by_key(|instance| instance.node);
    let (mut seen, mut vertices, mut triangles) = (BTreeSet::new(), 0, 0);
    for mut instance in instances.into_iter().filter(|instance| seen.insert(instance.mesh)).cloned() {
        instance.unflatten();
        checker.morph_targets(&instance, character.meshes[instance.mesh].morphs.len());
        // Read even when no rule wants it, because damage is a finding too.
        let geometry = gather_geometry(character, vec![instance])?;
        checker.topology(&geometry);
        vertices += geometry.mesh.positions.len();
        triangles += geometry.mesh.triangles.len();
    }
    checker.sizes(vertices, triangles);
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
