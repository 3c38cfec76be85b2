//! Turns the options' patterns into jobs: which meshes are solved together, on which joints.

use std::collections::BTreeMap;

use super::{BindOptions, MeshReport, MeshStatus, Method};
use crate::asset::{Asset, Instance, Layout};
use crate::error::{Checked, Fault};
use crate::methods::heat::PartRule;
use crate::patterns::Named;
use crate::skeleton::JointRules;

pub const MOST_INFLUENCES: usize = 8;
const EXCLUDED: &str = "--exclude-mesh names it";

/// Meshes that are solved as one surface.
pub struct Job {
    pub rig: usize,
    pub instances: Vec<Instance>,
    /// One for each instance.
    pub treatments: Vec<Treatment>,
}

impl Job {
    pub fn new(rig: usize) -> Self {
        Self { rig, instances: Vec::new(), treatments: Vec::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Bind(PartRule),
    /// It keeps its weights, and only guides the others.
    Keep,
}

impl Default for Treatment {
    fn default() -> Self {
        Self::Bind(PartRule::Automatic)
    }
}

pub struct Plan {
    pub jobs: Vec<Job>,
    /// For each rig.
    pub rules: Vec<JointRules>,
    /// By node. What only reading a mesh can tell is not filled in.
    pub meshes: BTreeMap<usize, MeshReport>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(asset: &Asset, layout: &Layout, options: &BindOptions) -> Checked<Self> {
        if !(1..=MOST_INFLUENCES).contains(&options.max_influences) {
            return Err(Fault::new(
                "",
                format!("--max-influences is {}", options.max_influences),
                format!("give a number from 1 to {MOST_INFLUENCES}"),
            ));
        }
        if !(0.0..=1.0).contains(&options.falloff) {
            return Err(Fault::new(
                "",
                format!("--falloff is {}", options.falloff),
                "give a number from 0 (soft) to 1 (tight)",
            ));
        }
        let instances: Vec<&Instance> = layout.instances().collect();
        let named = Named::new("mesh", instances.iter().map(|instance| instance.names()));
        let mut excluded = named.select("--exclude-mesh", &options.exclude_meshes)?;
        named.overrule(&mut excluded, &options.exclude_meshes, &options.meshes);
        let chosen = choose_meshes(&named, &instances, &options.meshes)?;
        let separate = named.select("--separate-mesh", &options.separate_meshes)?;
        let mut soft = named.select("--soft-mesh", &options.soft_meshes)?;
        let rigid_patterns: Vec<String> = options.rigid_meshes.iter().map(|order| order.pattern.clone()).collect();
        named.overrule(&mut soft, &options.soft_meshes, &rigid_patterns);
        let mut rigid = vec![None; instances.len()];
        for order in &options.rigid_meshes {
            named.matching("--rigid-mesh", &order.pattern)?.into_iter().for_each(|i| rigid[i] = Some(order));
        }
        named.overrule(&mut rigid, &rigid_patterns, &options.soft_meshes);
        let rig_of = layout
            .rigs
            .iter()
            .enumerate()
            .flat_map(|(index, rig)| rig.instances.iter().map(move |_| Some(index)))
            .chain(std::iter::repeat(None));

        let rules = joint_rules(layout, options)?;
        let mut jobs: BTreeMap<_, Job> = BTreeMap::new();
        let mut meshes = BTreeMap::new();
        for (i, (instance, rig)) in instances.iter().zip(rig_of).enumerate() {
            let has_weights = asset.has_weights(instance);
            let (status, reason) = match rig {
                _ if excluded[i] => (MeshStatus::Skipped, Some(EXCLUDED.to_owned())),
                None => (MeshStatus::Skipped, Some("no skeleton shares its scene".to_owned())),
                Some(rig) if !rules[rig].locked.contains(&false) => {
                    (MeshStatus::Skipped, Some("--lock names every joint of its skeleton".to_owned()))
                }
                Some(_) if options.keep_weights && has_weights => (MeshStatus::Kept, Some("--keep-weights".to_owned())),
                Some(_) if !chosen[i] => {
                    (MeshStatus::Skipped, instance.stays.clone().or(Some("--mesh does not name it".to_owned())))
                }
                Some(_) => {
                    (if has_weights || instance.leaves_skin { MeshStatus::Rebound } else { MeshStatus::Bound }, None)
                }
            };
            if let Some(rig) = rig.filter(|_| status != MeshStatus::Skipped) {
                // Meshes of other scenes, or of none, are never seen together with these.
                let alone = (separate[i] || instance.scene.is_none()).then_some(instance.node);
                let job = jobs.entry((rig, alone, instance.scene)).or_insert_with(|| Job::new(rig));
                job.instances.push((*instance).clone());
                job.treatments.push(match rigid[i] {
                    _ if status == MeshStatus::Kept => Treatment::Keep,
                    Some(_) if soft[i] => {
                        return Err(Fault::new(
                            "",
                            format!("--rigid-mesh and --soft-mesh both name '{}'", instance.name),
                            "make one of the patterns narrower",
                        ));
                    }
                    Some(order) => {
                        let joint = order
                            .joint
                            .as_ref()
                            .map(|name| layout.rigs[rig].skeleton.named().exactly_one("--rigid-mesh", name));
                        Treatment::Bind(PartRule::Rigid(joint.transpose()?))
                    }
                    None if soft[i] => Treatment::Bind(PartRule::Soft),
                    None if options.method == Method::Rigid => Treatment::Bind(PartRule::Rigid(None)),
                    None => Treatment::default(),
                });
            }
            meshes.insert(instance.node, blank_report(instance, status, reason));
        }
        let jobs: Vec<Job> = jobs.into_values().collect();
        let warnings = left_skeleton(&jobs, options)?.into_iter().collect();
        Ok(Self { jobs, rules, meshes, warnings })
    }

    /// Refuses a plan that has nothing to do.
    pub fn with_work(self, layout: &Layout) -> Checked<Self> {
        let Some(first) = self.meshes.values().next() else {
            return Err(Fault::new(
                "",
                "it has no mesh to bind",
                "give the file with the mesh as the input, and a bare rig as --skeleton",
            ));
        };
        if layout.rigs.is_empty() {
            return Err(Fault::new(
                "",
                "it has no skeleton: no skin, and no tree of empty nodes",
                "export the armature with the mesh, or take one from another file with --skeleton RIG",
            ));
        }
        if self.rules.iter().all(|rules| !rules.locked.contains(&false)) {
            return Err(Fault::new(
                "",
                "--lock names every joint, so no weight can change",
                "make the pattern narrower",
            ));
        }
        if self.jobs.is_empty() {
            let is_excluded = |mesh: &&MeshReport| mesh.reason.as_deref() == Some(EXCLUDED);
            let first = self.meshes.values().find(is_excluded).unwrap_or(first);
            let cause =
                format!("no mesh is left to bind ('{}': {})", first.name, first.reason.as_deref().unwrap_or_default());
            return Err(Fault::new(
                "",
                cause,
                "name the meshes to bind with --mesh; `autorig inspect` says why each is left out",
            ));
        }
        Ok(self)
    }
}

/// A warning if a mesh moves from its own skeleton to the one in `--skeleton`, or an error if that loses weights
/// which were to be kept.
fn left_skeleton(jobs: &[Job], options: &BindOptions) -> Checked<Option<String>> {
    let Some(moved) = jobs.iter().flat_map(|job| &job.instances).find(|instance| instance.leaves_skin) else {
        return Ok(None);
    };
    let cause = format!("'{}' is skinned to a skeleton that differs from the one in --skeleton", moved.name);
    if options.keep_weights || !options.locks.is_empty() {
        let fix = "drop --skeleton to stay on the file's own, or bind without --keep-weights and --lock and bring the old \
                   weights back with `autorig transfer`";
        return Err(Fault::new("", format!("{cause}, so its weights cannot be kept"), fix));
    }
    let left =
        "the old skeleton stays in the file, and its animations, props and humanoid map do not follow the new one";
    Ok(Some(format!("{cause}; {left}")))
}

/// A prop is bound only by a pattern that names nothing but props, so that `--mesh '*'` leaves swords alone.
fn choose_meshes(named: &Named, instances: &[&Instance], patterns: &[String]) -> Checked<Vec<bool>> {
    let mut chosen: Vec<bool> =
        instances.iter().map(|instance| patterns.is_empty() && instance.stays.is_none()).collect();
    for pattern in patterns {
        let matches = named.matching("--mesh", pattern)?;
        let only_props = matches.iter().all(|&i| instances[i].stays.is_some());
        matches.into_iter().for_each(|i| chosen[i] |= only_props || instances[i].stays.is_none());
    }
    Ok(chosen)
}

fn joint_rules(layout: &Layout, options: &BindOptions) -> Checked<Vec<JointRules>> {
    let named = Named::new(
        "joint",
        layout.rigs.iter().flat_map(|rig| &rig.skeleton.joints).map(|joint| vec![joint.name.as_str()]),
    );
    let only = named.select("--joint", &options.joints)?;
    let mut exclude = named.select("--exclude-joint", &options.exclude_joints)?;
    named.overrule(&mut exclude, &options.exclude_joints, &[&options.deform_joints[..], &options.joints].concat());
    let deform = named.select("--deform-joint", &options.deform_joints)?;
    let locked = named.select("--lock", &options.locks)?;
    let mut radii = vec![None; locked.len()];
    for (pattern, radius) in &options.envelope_radii {
        if !(radius.is_finite() && *radius > 0.0) {
            return Err(Fault::new(
                "",
                format!("the envelope radius of '{pattern}' is {radius}"),
                "give a number above zero",
            ));
        }
        named.matching("the envelope radius", pattern)?.into_iter().for_each(|joint| radii[joint] = Some(*radius));
    }
    let mut start = 0;
    let rules = layout.rigs.iter().map(|rig| {
        let own = || start..start + rig.skeleton.len();
        let only = if options.joints.is_empty() { Vec::new() } else { only[own()].to_vec() };
        let rules = JointRules {
            only,
            exclude: exclude[own()].to_vec(),
            deform: deform[own()].to_vec(),
            locked: locked[own()].to_vec(),
            radii: radii[own()].to_vec(),
        };
        start += rig.skeleton.len();
        rules
    });
    Ok(rules.collect())
}

fn blank_report(instance: &Instance, status: MeshStatus, reason: Option<String>) -> MeshReport {
    MeshReport {
        name: instance.name.clone(),
        node: instance.node,
        mesh_name: instance.mesh_name.clone(),
        status,
        reason,
        skeleton: None,
        vertices: 0,
        triangles: 0,
        topology: None,
        off_surface_vertices: 0,
        parts: Vec::new(),
    }
}
