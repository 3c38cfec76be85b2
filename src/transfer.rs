//! Copies weights from one skinned file onto the meshes of another.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use crate::asset::{Asset, Geometry, Instance, Layout, Rig, SkinUpdate, WeightFormat};
use crate::bind::{BindOptions, MOST_INFLUENCES, Plan, misfit, stuck_warning};
use crate::character::no_weights;
use crate::error::{Checked, Error, Fault};
use crate::mesh::{Shell, Surface, Welded};
use crate::methods::inpaint::Transfer;
use crate::patterns::Named;
use crate::skeleton::Joint;
use crate::weights::{Influence, Locks, Weights, add_scaled, merge_rows};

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
    let source_layout = Layout::read(source).map_err(|fault| source.blame(fault))?;
    let donors = Donor::read_all(source, &source_layout, options).map_err(|fault| source.blame(fault))?;
    let mut layout = Layout::read(&asset).map_err(|fault| asset.blame(fault))?;
    let mut report = TransferReport { copied_skeleton: layout.rigs.is_empty(), ..TransferReport::default() };
    if report.copied_skeleton {
        let skin = asset.adopt_skeleton(source, &mut report.warnings)?;
        layout = Layout::read_onto(&asset, Some(skin)).map_err(|fault| asset.blame(fault))?;
    }
    match give(&donors, &mut asset, &layout, options, &mut report) {
        Ok(()) => Ok((asset, report)),
        Err(fault) => Err(asset.blame(fault)),
    }
}

fn give(
    donors: &[Donor],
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
    let widest = donors.iter().map(|donor| donor.weights.widest(0..donor.weights.len())).max().unwrap_or(1);
    let max_influences = options.max_influences.unwrap_or(widest.next_multiple_of(4).min(MOST_INFLUENCES));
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
        let donor = donors.iter().min_by_key(|donor| donor.unlikeness(rig)).ok_or_else(no_weights)?;
        report.warnings.extend(misfit(
            &geometry.mesh.positions,
            &donor.rig.skeleton.joints.iter().map(Joint::position).collect::<Vec<_>>(),
        ));
        let copied = donor.copy_onto(&geometry, &donor.weights_for(rig, report)?, rig.nodes.len(), options, report);
        let old = asset.read_weights(&rig.nodes, &geometry, |_| !options.locks.is_empty())?.weights;
        let locks = Locks { locked: &plan.rules[job.rig].locked, capacity: max_influences };
        let wanted = |vertex: usize| match copied.row(vertex) {
            // Where the source has nothing at all, the top joint is the least harm.
            [] => vec![Influence::whole(0)],
            row => row.to_vec(),
        };
        let heirs = rig.skeleton.heirs(locks.locked);
        let (weights, stuck) = merge_rows(&old, &heirs, wanted, |row, wanted| locks.copy(row, wanted));
        report.warnings.extend(stuck_warning(stuck));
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

/// One of the source's skeletons, with its weighted surface.
struct Donor<'a> {
    rig: &'a Rig,
    geometry: Geometry,
    weights: Weights,
    welded: Welded,
    surface: Surface,
    /// The geometry's vertices at the corners of each of the surface's triangles.
    corners: Vec<[u32; 3]>,
}

impl<'a> Donor<'a> {
    fn read_all(source: &Asset, layout: &'a Layout, options: &TransferOptions) -> Checked<Vec<Self>> {
        let weighted: Vec<&Instance> = layout.instances().filter(|instance| source.has_weights(instance)).collect();
        if weighted.is_empty() {
            return Err(no_weights());
        }
        let chosen = Named::new("mesh with weights", weighted.iter().map(|instance| instance.names()))
            .select("--from-mesh", &options.source_meshes)?;
        let nodes: HashSet<usize> = weighted
            .iter()
            .zip(chosen)
            .filter(|(_, chosen)| *chosen || options.source_meshes.is_empty())
            .map(|(instance, _)| instance.node)
            .collect();
        let mut donors = Vec::new();
        for rig in &layout.rigs {
            let geometry = Geometry::read(
                source,
                rig.instances.iter().filter(|instance| nodes.contains(&instance.node)).cloned().collect(),
            )?;
            let (weights, welded) =
                (source.read_weights(&rig.nodes, &geometry, |_| true)?.weights, Welded::new(&geometry.mesh));
            if !welded.triangles.is_empty() && weights.widest(0..weights.len()) > 0 {
                let surface = Surface::of(&welded.points, &welded.triangles);
                let corners = welded.vertices_of(&geometry.mesh, &surface.triangles);
                donors.push(Self { rig, geometry, weights, welded, surface, corners });
            }
        }
        if donors.is_empty() {
            return Err(Fault::new(
                "",
                "it has no weighted surface to copy from",
                "name a skinned mesh with triangles in --from",
            ));
        }
        Ok(donors)
    }

    /// Orders donors by the names that they share with a rig, and then by their distance from it.
    fn unlikeness(&self, rig: &Rig) -> impl Ord {
        let names: HashSet<&String> = rig.skeleton.joints.iter().map(|joint| &joint.name).collect();
        let shared = self.rig.skeleton.joints.iter().filter(|joint| names.contains(&joint.name)).count();
        (
            std::cmp::Reverse(shared),
            (self.rig.skeleton.joints[0].position() - rig.skeleton.joints[0].position()).norm().to_bits(),
        )
    }

    /// The weights by the rig's joints. A joint that the rig lacks gives way to the nearest above it.
    fn weights_for(&self, rig: &Rig, report: &mut TransferReport) -> Checked<Weights> {
        let known: HashMap<String, u32> = rig.skeleton.unique_names().into_iter().zip(0..).collect();
        let names = self.rig.skeleton.unique_names();
        // A copied skeleton has the same joints in the same order, even nameless ones.
        let is_copy = rig.nodes.len() == names.len()
            && (report.copied_skeleton || names.iter().all(|name| name.starts_with("node_")));
        let mut joint_of: Vec<Option<u32>> = Vec::new();
        for (joint, name) in names.iter().enumerate() {
            joint_of.push(if is_copy {
                Some(joint as u32)
            } else {
                known.get(name).copied().or_else(|| joint_of[self.rig.skeleton.parent(joint)?])
            });
        }
        let used = self.weights.rows(0..self.weights.len()).iter().map(|influence| influence.joint as usize);
        let missing: BTreeSet<usize> = used.filter(|&joint| !is_copy && !known.contains_key(&names[joint])).collect();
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
        Ok(Weights::build(self.weights.len(), |vertex, row| {
            for &influence in self.weights.row(vertex) {
                add_scaled(
                    row,
                    &[Influence { joint: joint_of[influence.joint as usize].unwrap_or(0), ..influence }],
                    1.0,
                );
            }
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
        let (ours, theirs) = (&geometry.mesh.positions, &self.geometry.mesh.positions);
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
            weights,
            corners: &self.corners,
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
