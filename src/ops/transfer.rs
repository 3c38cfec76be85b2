//! Copies weights from one skinned file onto the meshes of another.

use std::collections::HashSet;

use serde::Serialize;

use super::adopt::adopt_skeleton;
use super::bind::options::RigidMesh;
use super::load;
use super::targets::{MeshChoice, Targets};
use super::transfer_morphs::MorphSource;
use crate::anatomy::misfit::misfit;
use crate::anatomy::parts::PartRule;
use crate::editing::weights::{SkinUpdate, set_weights};
use crate::model::{Character, CharacterView, Weights};
use crate::model::{
    Influence, Instance, Joint, Layout, Locks, MOST_INFLUENCES, NodeId, WeightFormat, check_influence_limit,
    merge_rows, no_weights, stuck_warning,
};
use crate::ops::asset::Asset;
use crate::skinning::transfer::{Donor, Tolerance, stiffen};
use crate::support::error::{Checked, Error, Fault};
use crate::support::patterns::Named;
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// Options for [`transfer`]. Start from the default.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TransferOptions {
    /// If not empty, only these meshes get weights.
    pub meshes: Vec<String>,
    /// These meshes are left as they are.
    pub exclude_meshes: Vec<String>,
    /// If not empty, only these meshes of the source are copied from.
    pub source_meshes: Vec<String>,
    /// The islands of these meshes each move as one piece.
    pub rigid_meshes: Vec<RigidMesh>,
    /// These joints keep the weights that they have.
    pub locks: Vec<String>,
    /// The farthest that a match may be, in percent of the source's diagonal.
    pub max_distance: f64,
    /// The most that a match's normal may differ, in degrees.
    pub max_angle: f64,
    /// The most joints that a vertex follows. By default 4, or 8 if the source has more than 4.
    pub max_influences: Option<usize>,
    /// How to store weights. By default a mesh keeps its format, and a new one gets floats.
    pub weight_format: Option<WeightFormat>,
    /// Whether the source's morph targets are copied too. It then needs no weights.
    pub morphs: bool,
}

impl Default for TransferOptions {
    fn default() -> Self {
        Self {
            meshes: Vec::new(),
            exclude_meshes: Vec::new(),
            source_meshes: Vec::new(),
            rigid_meshes: Vec::new(),
            locks: Vec::new(),
            max_distance: 2.0,
            max_angle: 30.0,
            max_influences: None,
            weight_format: None,
            morphs: false,
        }
    }
}

/// What [`transfer`] did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct TransferReport {
    /// Vertices that took the weights of their closest point.
    pub matched: usize,
    /// Vertices that were filled in between those.
    pub inpainted: usize,
    /// Whether the skeleton came from the source too.
    pub copied_skeleton: bool,
    /// The names of the morph targets that were copied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub morphs: Vec<String>,
    /// Things that look like mistakes.
    pub warnings: Vec<Warning>,
}

/// Copies weights from `source`, matching joints by name. An asset without a skeleton gets the source's.
///
/// ```
/// use autorig::Asset;
///
/// let open = || Asset::open("fixtures/mannequin.glb", &Default::default());
/// let (body, _) = autorig::bind(open()?, &Default::default())?;
/// let (_, report) = autorig::transfer(open()?, &body, &Default::default())?;
/// assert_eq!(report.inpainted, 0);
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn transfer(asset: Asset, source: &Asset, options: &TransferOptions) -> Result<(Asset, TransferReport), Error> {
    let morphs =
        options.morphs.then(|| source.ask(|donor| MorphSource::read(donor, &options.source_meshes))).transpose()?;
    asset.change(|character| {
        let mut report = TransferReport::default();
        if morphs.as_ref().is_none_or(MorphSource::has_weights) {
            transfer_weights(character, source, options, &mut report)?;
        }
        if let Some(morphs) = morphs {
            morphs.give(
                character,
                &options.meshes,
                &options.exclude_meshes,
                &mut report.morphs,
                &mut report.warnings,
            )?;
        }
        Ok(report)
    })
}

fn transfer_weights(
    character: &mut Character,
    source: &Asset,
    options: &TransferOptions,
    report: &mut TransferReport,
) -> Checked<()> {
    let donors = read_donors(&source.character, options).map_err(|fault| fault.lying_in(source.name()))?;
    let mut layout = load::layout(character)?;
    report.copied_skeleton = layout.rigs.is_empty();
    if report.copied_skeleton {
        layout = adopt_skeleton(character, source, &mut report.warnings)?;
    }
    give(&donors, character, &layout, options, report)
}

impl TransferOptions {
    fn tolerance(&self) -> Checked<Tolerance> {
        if !(self.max_distance >= 0.0 && (0.0..=90.0).contains(&self.max_angle)) {
            return Err(Fault::new(
                "",
                format!("{} or {} is out of range", Setting("max_distance"), Setting("max_angle")),
                "give a distance from 0 up, and an angle from 0 to 90",
            ));
        }
        Ok(Tolerance { distance: self.max_distance / 100.0, least_cosine: self.max_angle.to_radians().cos() })
    }
}

fn give(
    donors: &[Donor],
    character: &mut Character,
    layout: &Layout,
    options: &TransferOptions,
    report: &mut TransferReport,
) -> Checked<()> {
    let tolerance = options.tolerance()?;
    let widths = donors.iter().map(|donor| donor.character.weights.widest(0..donor.character.weights.len()));
    let capacity = options.max_influences.unwrap_or(widths.max().unwrap_or(1).next_multiple_of(4).min(MOST_INFLUENCES));
    check_influence_limit(capacity)?;
    let choice = MeshChoice {
        meshes: &options.meshes,
        exclude_meshes: &options.exclude_meshes,
        locks: &options.locks,
        ..MeshChoice::default()
    };
    let targets = Targets::choose(layout, &choice)?;
    targets.require_work()?;
    let rigid = RigidMesh::of_each(&options.rigid_meshes, &targets.named, targets.instances.len())?;
    let mut results = Vec::new();
    for group in &targets.groups {
        let rig = &layout.rigs[group.rig];
        let target = load::view(character, layout, rig, targets.instances_of(group), |_| !options.locks.is_empty())?;
        let donor = donors.iter().min_by_key(|donor| donor.unlikeness(&rig.skeleton)).ok_or_else(no_weights)?;
        let joints: Vec<_> = donor.character.skeleton.joints.iter().map(Joint::position).collect();
        report.warnings.extend(WarningKind::DoubtfulSkeleton.each(misfit(target.positions(), &joints)));
        let weights = donor.weights_for(&rig.skeleton, report.copied_skeleton, &mut report.warnings)?;
        let (copied, matched) = donor.copy_onto(&target, &weights, tolerance);
        (report.matched, report.inpainted) = (report.matched + matched, report.inpainted + copied.len() - matched);
        let rule = |&member: &usize| rigid[member].map_or(Ok(PartRule::Automatic), |order| order.rule(&rig.skeleton));
        let copied = stiffen(&target, copied, &group.members.iter().map(rule).collect::<Checked<Vec<_>>>()?);

        let locks = Locks { locked: &targets.locked[group.rig], capacity };
        let wanted = |vertex: usize| match copied.row(vertex) {
            // Where the source has nothing at all, the top joint is the least harm.
            [] => vec![Influence::whole(0)],
            row => row.to_vec(),
        };
        let substitutes = rig.skeleton.substitutes(locks.locked);
        let (weights, stuck) = merge_rows(&target.weights, &substitutes, wanted, |row, wanted| locks.copy(row, wanted));
        report.warnings.extend(stuck_warning(stuck));
        results.push((rig, target.geometry, weights));
    }
    let updates = results.iter().map(|(rig, geometry, weights)| SkinUpdate {
        rig,
        geometry,
        weights,
        submeshes: (0..geometry.instances.len()).collect(),
    });
    set_weights(character, layout, &updates.collect::<Vec<_>>(), options.weight_format)
}

/// What a transfer with the usual options would give a character that has the source's joints.
pub fn weights_from(
    source: &Character,
    source_meshes: &[String],
    target: &CharacterView,
    warnings: &mut Vec<Warning>,
) -> Checked<Weights> {
    let options = TransferOptions { source_meshes: source_meshes.to_vec(), ..TransferOptions::default() };
    let donors = read_donors(source, &options)?;
    let donor = donors.iter().min_by_key(|donor| donor.unlikeness(&target.skeleton)).ok_or_else(no_weights)?;
    Ok(donor.copy_onto(target, &donor.weights_for(&target.skeleton, false, warnings)?, options.tolerance()?).0)
}

/// One for each of the source's skeletons that has a weighted surface.
fn read_donors(source: &Character, options: &TransferOptions) -> Checked<Vec<Donor>> {
    let layout = load::layout(source)?;
    let weighted: Vec<&Instance> = layout.instances().filter(|instance| instance.has_weights()).collect();
    if weighted.is_empty() {
        return Err(no_weights());
    }
    let chosen = Named::new("mesh with weights", weighted.iter().map(|instance| instance.names()))
        .select(Setting("source_meshes"), &options.source_meshes)?;
    let chosen = weighted.iter().zip(chosen).filter(|(_, chosen)| *chosen || options.source_meshes.is_empty());
    let nodes: HashSet<NodeId> = chosen.map(|(instance, _)| instance.node).collect();
    let mut donors = Vec::new();
    for rig in &layout.rigs {
        let instances = rig.instances.iter().filter(|instance| nodes.contains(&instance.node)).cloned().collect();
        donors.extend(Donor::new(load::view(source, &layout, rig, instances, |_| true)?));
    }
    if donors.is_empty() {
        let fix = format!("name a skinned mesh with triangles in {}", Setting("source"));
        return Err(Fault::new("", "it has no weighted surface to copy from", fix));
    }
    Ok(donors)
}
