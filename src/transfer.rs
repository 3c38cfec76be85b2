//! Copies weights from one skinned file onto the meshes of another.

use std::collections::HashMap;

use serde::Serialize;

use crate::asset::{Asset, Geometry, Instance, Layout, Rig, SkinUpdate, WeightFormat};
use crate::bind::{BindOptions, MOST_INFLUENCES, Plan, misfit};
use crate::character::{Character, unique_names};
use crate::error::{Checked, Error, Fault};
use crate::mesh::{Shell, Surface, Welded};
use crate::methods::inpaint::Transfer;
use crate::patterns::Named;
use crate::weights::{Influence, Locks, Outcome, Weights, add_scaled, limit, normalize};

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
}

impl Default for TransferOptions {
    fn default() -> Self {
        Self {
            meshes: Vec::new(),
            exclude_meshes: Vec::new(),
            source_meshes: Vec::new(),
            locks: Vec::new(),
            max_distance: 2.0,
            max_angle: 30.0,
            max_influences: None,
            weight_format: None,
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
    /// Things that look like mistakes.
    pub warnings: Vec<String>,
}

/// Copies weights from `source`, matching joints by name. An asset without a skeleton gets the source's.
pub fn transfer(mut asset: Asset, source: &Asset, options: &TransferOptions) -> Result<(Asset, TransferReport), Error> {
    let donor = Donor::read(source, options).map_err(|fault| source.blame(fault))?;
    let mut layout = Layout::read(&asset).map_err(|fault| asset.blame(fault))?;
    let mut report = TransferReport { copied_skeleton: layout.rigs.is_empty(), ..TransferReport::default() };
    if report.copied_skeleton {
        let skin = asset.adopt_skeleton(source)?;
        layout = Layout::read_onto(&asset, Some(skin)).map_err(|fault| asset.blame(fault))?;
    }
    match donor.give(&mut asset, &layout, options, &mut report) {
        Ok(()) => Ok((asset, report)),
        Err(fault) => Err(asset.blame(fault)),
    }
}

struct Donor {
    character: Character,
    welded: Welded,
    surface: Surface,
}

impl Donor {
    fn read(source: &Asset, options: &TransferOptions) -> Checked<Self> {
        let mut character = Character::read_skinned(source)?;
        if !options.source_meshes.is_empty() {
            let instances = &character.geometry.instances;
            let chosen = Named::new("mesh with weights", instances.iter().map(Instance::names))
                .select("--from-mesh", &options.source_meshes)?;
            let nodes: Vec<usize> =
                instances.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(instance, _)| instance.node).collect();
            character = Character::read(source, |instance| nodes.contains(&instance.node))?;
        }
        let welded = Welded::new(&character.geometry.mesh);
        if welded.triangles.is_empty() || character.weights.widest(0..character.weights.len()) == 0 {
            return Err(Fault::new(
                "",
                "it has no weighted surface to copy from",
                "name a skinned mesh with triangles in --from",
            ));
        }
        Ok(Self {
            surface: Surface::new(welded.points.clone(), Shell::new(&welded.points, &welded.triangles)),
            welded,
            character,
        })
    }

    fn give(
        &self,
        asset: &mut Asset,
        layout: &Layout,
        options: &TransferOptions,
        report: &mut TransferReport,
    ) -> Checked<()> {
        if !(options.max_distance >= 0.0 && (0.0..=90.0).contains(&options.max_angle)) {
            return Err(Fault::new(
                "",
                "--max-distance or --max-angle is out of range",
                "give a distance from 0 up, and an angle from 0 to 90",
            ));
        }
        let usual =
            self.character.weights.widest(0..self.character.weights.len()).next_multiple_of(4).min(MOST_INFLUENCES);
        let max_influences = options.max_influences.unwrap_or(usual);
        let choice = BindOptions {
            meshes: options.meshes.clone(),
            exclude_meshes: options.exclude_meshes.clone(),
            locks: options.locks.clone(),
            max_influences,
            ..BindOptions::default()
        };
        let plan = Plan::new(asset, layout, &choice)?.with_work(layout)?;
        let mut results = Vec::new();
        for job in &plan.jobs {
            let (rig, geometry) = (&layout.rigs[job.rig], Geometry::read(asset, job.instances.clone())?);
            report.warnings.extend(misfit(
                &geometry.mesh.positions,
                &self.character.skeleton.joints.iter().map(|joint| joint.position()).collect::<Vec<_>>(),
            ));
            let copied = self.copy_onto(&geometry, &self.weights_for(rig, report)?, rig.nodes.len(), options, report);
            let old = asset.read_weights(&rig.nodes, &geometry, |_| !options.locks.is_empty())?.weights;
            let locks = Locks { locked: &plan.rules[job.rig].locked, capacity: max_influences };
            let weights = old.map(|vertex, row| {
                let mut wanted = copied.row(vertex).to_vec();
                // Where the source has nothing at all, the top joint is the least harm.
                wanted.extend(wanted.is_empty().then(|| Influence::whole(0)));
                if locks.fill(row, wanted.clone()) == Outcome::Stuck && row.is_empty() {
                    limit(&mut wanted, max_influences);
                    normalize(&mut wanted, 1.0);
                    *row = wanted;
                }
            });
            results.push((rig, geometry, weights));
        }
        let updates = results.iter().map(|(rig, geometry, weights)| SkinUpdate {
            rig,
            geometry,
            weights,
            submeshes: (0..geometry.instances.len()).collect(),
        });
        asset.write_skins(layout, &updates.collect::<Vec<_>>(), options.weight_format)
    }

    /// The source's weights by the rig's joints. A joint that the rig lacks gives way to the nearest above it.
    fn weights_for(&self, rig: &Rig, report: &mut TransferReport) -> Checked<Weights> {
        let known: HashMap<String, u32> =
            unique_names(rig.skeleton.joints.iter().map(|joint| joint.name.as_str())).into_iter().zip(0..).collect();
        let (names, source) = (self.character.joint_names(), &self.character);
        // A copied skeleton has the same joints in the same order, even nameless ones.
        let is_copy = rig.nodes.len() == names.len()
            && (report.copied_skeleton || names.iter().all(|name| name.starts_with("node_")));
        let mut joint_of: Vec<Option<u32>> = Vec::new();
        for (joint, name) in names.iter().enumerate() {
            joint_of.push(if is_copy {
                Some(joint as u32)
            } else {
                known.get(name).copied().or_else(|| joint_of[source.skeleton.parent(joint)?])
            });
        }
        let mut missing: Vec<usize> = source
            .weights
            .rows(0..source.weights.len())
            .iter()
            .map(|influence| influence.joint as usize)
            .filter(|&joint| !is_copy && !known.contains_key(&names[joint]))
            .collect();
        missing.sort_unstable();
        missing.dedup();
        if let Some(&lost) = missing.iter().find(|&&joint| joint_of[joint].is_none()) {
            return Err(rig.skeleton.named().unknown("the source's joint", &names[lost]));
        }
        if let Some(&first) = missing.first() {
            report.warnings.push(format!(
                "{} of the source's joints are missing, such as '{}'; their weight goes to the joints above them",
                missing.len(),
                names[first]
            ));
        }
        Ok(Weights::build(source.weights.len(), |vertex, row| {
            source.weights.row(vertex).iter().for_each(|&influence| {
                add_scaled(
                    row,
                    &[Influence { joint: joint_of[influence.joint as usize].unwrap_or(0), ..influence }],
                    1.0,
                )
            });
        }))
    }

    /// A row for each of the geometry's vertices.
    fn copy_onto(
        &self,
        geometry: &Geometry,
        weights: &Weights,
        joint_count: usize,
        options: &TransferOptions,
        report: &mut TransferReport,
    ) -> Weights {
        let (ours, theirs) = (&geometry.mesh.positions, self.character.positions());
        // On the very same vertices, even twins with different weights carry over.
        if ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| (a - b).norm() < 1e-6 * self.welded.frame.size)
        {
            report.matched += ours.len();
            return weights.clone();
        }
        let welded = Welded::new(&geometry.mesh);
        let points =
            welded.points.iter().map(|point| self.welded.frame.to_unit(&welded.frame.to_world(point))).collect();
        let target = Surface::new(points, Shell::new(&welded.points, &welded.triangles));
        let (max_distance, least_cosine) = (options.max_distance / 100.0, options.max_angle.to_radians().cos());
        let (at_points, matched) = Transfer {
            source: &self.surface,
            weights: &self.welded.first_rows(weights),
            joint_count,
            target: &target,
            max_distance,
            least_cosine,
        }
        .run();
        let matches = welded.point_of.iter().filter(|&&point| matched[point as usize]).count();
        (report.matched, report.inpainted) = (report.matched + matches, report.inpainted + ours.len() - matches);
        Weights::build(ours.len(), |vertex, row| {
            row.extend(
                at_points.row(welded.point_of[vertex] as usize).iter().filter(|influence| influence.weight > 1e-5),
            )
        })
    }
}
