//! Finds what the Khronos validator cannot: faults of topology, rigs and weights.

mod rig;
mod rules;
mod topology;
mod weights;

use std::collections::BTreeMap;

pub use rules::{Rule, Severity, Target};
use serde::Serialize;

use crate::asset::{Asset, Instance, Layout};
use crate::error::{Checked, Error};
use crate::geometry::{Vec3, to_f32};

/// How many joints a finding names.
const NAMED_JOINTS: usize = 8;

/// Options for [`check`]. Start from the default, which runs every rule.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The engine whose limits apply.
    pub target: Option<Target>,
    /// Severities in place of the usual ones. `None` turns a rule off.
    pub levels: BTreeMap<Rule, Option<Severity>>,
}

/// All that one rule found in one mesh or skeleton.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// How many vertices, edges, triangles or joints; [`Rule::explanation`] says which.
    pub count: usize,
    /// The mesh's node name, unless it is about a skeleton or the file.
    pub mesh: Option<String>,
    /// The joints most involved, up to eight.
    pub joints: Vec<String>,
    /// A JSON pointer to the object in the file.
    pub pointer: String,
    /// One place where it shows, in the world.
    pub position: Option<[f32; 3]>,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

/// Runs the rules. The findings are sorted by severity, rule and place; damage is a finding too.
pub fn check(asset: &Asset, options: &CheckOptions) -> Vec<Finding> {
    let mut checker = Checker { asset, options, findings: Vec::new() };
    if let Err(fault) = checker.run() {
        checker.findings.push(Finding::unreadable(&asset.blame(fault)));
    }
    options.apply(checker.findings)
}

/// The findings for a file that could not be opened.
pub fn check_unreadable(error: &Error, options: &CheckOptions) -> Vec<Finding> {
    options.apply(vec![Finding::unreadable(error)])
}

impl CheckOptions {
    fn apply(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain_mut(|finding| {
            self.levels
                .get(&finding.rule)
                .unwrap_or(&Some(finding.severity))
                .map(|level| finding.severity = level)
                .is_some()
        });
        // Nodes that share a mesh and a name share its faults.
        let mut seen = std::collections::HashSet::new();
        findings.retain(|found| {
            seen.insert((found.rule as usize, found.pointer.clone(), found.mesh.clone(), found.message.clone()))
        });
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.rule));
        findings
    }
}

impl Finding {
    /// `things` names what is counted, for one and for several.
    fn new(rule: Rule, count: usize, things: [&str; 2]) -> Self {
        let message = format!("{count} {}", things[usize::from(count != 1)]);
        Self {
            rule,
            severity: rule.severity(),
            count,
            mesh: None,
            joints: Vec::new(),
            pointer: String::new(),
            position: None,
            message,
            fix: rule.fix().to_owned(),
        }
    }

    fn unreadable(error: &Error) -> Self {
        let finding = Self::new(Rule::Unreadable, 1, ["", ""]);
        match error {
            Error::Invalid { place, cause, fix, .. } => {
                let path = place.split(' ').next().filter(|path| path.contains(['[', '.'])).unwrap_or_default();
                let pointer = path
                    .split(['[', ']', '.'])
                    .filter(|part| !part.is_empty())
                    .map(|part| format!("/{part}"))
                    .collect();
                Self {
                    pointer,
                    message: if place.is_empty() { cause.clone() } else { format!("{place}: {cause}") },
                    fix: fix.clone(),
                    ..finding
                }
            }
            Error::Read { cause, .. } | Error::Write { cause, .. } => Self {
                message: format!("cannot read the file: {cause}"),
                fix: "check the path and its permissions".to_owned(),
                ..finding
            },
        }
    }

    fn in_mesh(self, instance: &Instance) -> Self {
        Self { mesh: Some(instance.name.clone()), pointer: format!("/meshes/{}", instance.mesh), ..self }
    }

    fn on_node(self, node: usize) -> Self {
        Self { pointer: format!("/nodes/{node}"), ..self }
    }

    fn at(self, position: Option<&Vec3>) -> Self {
        Self { position: position.map(to_f32), ..self }
    }

    fn with_joints<'a>(self, names: impl Iterator<Item = &'a String>) -> Self {
        Self { joints: names.take(NAMED_JOINTS).cloned().collect(), ..self }
    }

    fn rated(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

struct Checker<'a> {
    asset: &'a Asset,
    options: &'a CheckOptions,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn run(&mut self) -> Checked<()> {
        let layout = Layout::read(self.asset)?;
        self.topology(&layout)?;
        self.transforms(&layout);
        for rig in &layout.rigs {
            self.hierarchy(rig)?;
            let mut scenes: BTreeMap<_, Vec<Instance>> = BTreeMap::new();
            for instance in rig.instances.iter().filter(|instance| instance.stays.is_none() && !instance.is_flattened())
            {
                scenes
                    .entry((instance.scene, instance.scene.is_none().then_some(instance.node)))
                    .or_default()
                    .push(instance.clone());
            }
            for (index, instances) in scenes.into_values().enumerate() {
                self.skinning(rig, instances, index == 0)?;
            }
        }
        Ok(())
    }

    fn wants(&self, rules: &[Rule]) -> bool {
        rules.iter().any(|rule| self.options.levels.get(rule) != Some(&None))
    }

    fn report(&mut self, finding: Finding) {
        self.findings.extend((finding.count > 0).then_some(finding));
    }
}
