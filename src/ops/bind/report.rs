//! What a bind found and decided, as data.

use serde::Serialize;

use crate::anatomy::parts::PartKind;
use crate::anatomy::roles::Role;
use crate::model::Topology;
use crate::support::warning::Warning;

/// What [`bind`](crate::bind) did, or what [`inspect`](crate::inspect) says that it would do.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Every node that has a mesh, in the file's order.
    pub meshes: Vec<MeshReport>,
    /// The skeletons that have meshes to bind.
    pub skeletons: Vec<SkeletonReport>,
    /// Things that look like mistakes, and any fallback that was needed.
    pub warnings: Vec<Warning>,
}

/// One node's mesh.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MeshReport {
    /// The node's name.
    pub name: String,
    /// The node's index.
    pub node: usize,
    /// The mesh's own name.
    pub mesh_name: Option<String>,
    /// What becomes of it.
    pub status: MeshStatus,
    /// Why it is not bound, if it is not.
    pub reason: Option<String>,
    /// Its skeleton's place in [`Report::skeletons`].
    pub skeleton: Option<usize>,
    /// Its number of vertices; zero if it was not read.
    pub vertices: usize,
    /// Its number of triangles; zero if it was not read.
    pub triangles: usize,
    /// What is irregular about it, if it was read.
    pub topology: Option<Topology>,
    /// Vertices in no triangle, which take the weights of the nearest surface.
    pub off_surface_vertices: usize,
    /// Its islands, in the order of their first vertices.
    pub parts: Vec<PartReport>,
}

/// One island of a mesh, and how it gets its weights.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PartReport {
    /// Its number within the mesh, from 0.
    pub island: usize,
    /// Its number of vertices in this mesh.
    pub vertices: usize,
    /// The middle of its box, in the world.
    pub centre: [f32; 3],
    /// What it is taken for.
    pub kind: PartKind,
    /// The joint of a rigid piece, where that is known before the solve.
    pub joint: Option<String>,
    /// Why it is taken for that.
    pub reason: String,
}

/// What a bind does with a mesh.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MeshStatus {
    /// It gets its first weights.
    Bound,
    /// Its weights are replaced.
    Rebound,
    /// It keeps the weights that it has.
    Kept,
    /// It is left as it is.
    Skipped,
}

/// One skeleton.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SkeletonReport {
    /// Each joint is followed by all its descendants.
    pub joints: Vec<JointReport>,
}

/// One joint, and what was decided about it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct JointReport {
    /// The node's name, or `node_7` if it has none.
    pub name: String,
    /// The node's index.
    pub node: usize,
    /// Its parent's place in [`SkeletonReport::joints`].
    pub parent: Option<usize>,
    /// What it is for.
    pub role: Role,
    /// Whether it may take weight.
    pub deforms: bool,
    /// Why it has that role.
    pub reason: String,
    /// Where it stands in the world, in the bind pose.
    pub head: [f32; 3],
    /// Where its bone ends, if it has one.
    pub tail: Option<[f32; 3]>,
}
