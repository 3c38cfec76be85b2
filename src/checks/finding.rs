//! What a rule found, and where.

use serde::Serialize;

use super::evidence::Evidence;
use super::rules::{Rule, Severity};
use crate::math::{Vec3, to_f32};
use crate::model::{Instance, NodeId};
use crate::support::error::Error;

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
    /// The vertices at fault, counted within the mesh. For edges and triangles, they are the triangles' corners.
    #[serde(skip)]
    pub vertices: Vec<u32>,
    /// The animation in which it shows most, for a rule that plays them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<String>,
    /// The seconds into that animation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

impl Finding {
    /// How many joints a finding names at most.
    pub const MOST_JOINTS: usize = 8;

    /// `things` names what is counted, for one and for several.
    pub(crate) fn new(rule: Rule, count: usize, things: [&str; 2]) -> Self {
        let message = format!("{count} {}", things[usize::from(count != 1)]);
        Self {
            rule,
            severity: rule.severity(),
            count,
            mesh: None,
            joints: Vec::new(),
            pointer: String::new(),
            position: None,
            vertices: Vec::new(),
            clip: None,
            time: None,
            message,
            fix: rule.fix().to_owned(),
            evidence: Evidence::default(),
        }
    }

    /// For a message that does not start with the count.
    pub(crate) fn saying(rule: Rule, count: usize, message: String) -> Self {
        Self { message, ..Self::new(rule, count, ["", ""]) }
    }

    pub(crate) fn unreadable(error: &Error) -> Self {
        let finding = Self::new(Rule::Unreadable, 1, ["", ""]);
        match error {
            Error::Invalid { place, cause, fix, pointer, .. } => Self {
                pointer: pointer.clone(),
                message: if place.is_empty() { cause.clone() } else { format!("{place}: {cause}") },
                fix: fix.clone(),
                ..finding
            },
            Error::Read { cause, .. } | Error::Write { cause, .. } => Self {
                message: format!("cannot read the file: {cause}"),
                fix: "check the path and its permissions".to_owned(),
                ..finding
            },
        }
    }

    pub(crate) fn in_mesh(self, instance: &Instance) -> Self {
        Self { mesh: Some(instance.name.clone()), pointer: format!("/meshes/{}", instance.mesh), ..self }
    }

    pub(crate) fn in_object(self, pointer: String) -> Self {
        Self { pointer, ..self }
    }

    pub(crate) fn on_node(self, node: NodeId) -> Self {
        Self { pointer: format!("/nodes/{node}"), ..self }
    }

    pub(crate) fn at(self, position: Option<&Vec3>) -> Self {
        Self { position: position.map(to_f32), ..self }
    }

    pub(crate) fn with_joints<'a>(self, names: impl Iterator<Item = &'a String>) -> Self {
        Self { joints: names.take(Self::MOST_JOINTS).cloned().collect(), ..self }
    }

    pub(crate) fn shown_by(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    pub(crate) fn with_vertices(self, vertices: impl IntoIterator<Item = usize>) -> Self {
        let mut vertices: Vec<u32> = vertices.into_iter().map(|vertex| vertex as u32).collect();
        vertices.sort_unstable();
        vertices.dedup();
        Self { vertices, ..self }
    }

    pub(crate) fn rated(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}
