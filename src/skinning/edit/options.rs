//! What an edit is to do, and where.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// What to do to the selected vertices.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Operation {
    /// Gives the named joint this weight. The other joints give or take the difference in proportion.
    Set(String, f64),
    /// Adds to the named joint's weight in the same way; a negative amount subtracts.
    Add(String, f64),
    /// Makes the weights sum to one, and drops invalid ones.
    Normalize,
    /// Keeps at most this many joints.
    Limit(usize),
    /// Drops weights below this.
    Prune(f64),
    /// Blends each vertex with its neighbours, this many times.
    Smooth(usize),
    /// Copies weights across the plane of symmetry, from this side to the other.
    Mirror(Side),
    /// Moves the weight of the joints that the pattern matches to the named joint.
    Move(String, String),
    /// Takes all weight from the joints that the pattern matches, and gives it to those around.
    Remove(String),
    /// Applies the weights in a JSON or CSV export.
    Import(EditSource),
    /// Copies weights from a skinned GLB: from the meshes that the patterns match, or from all.
    Transfer(EditSource, Vec<String>),
}

/// A file that an edit takes weights from.
#[derive(Clone, PartialEq, Eq)]
pub struct EditSource {
    pub(crate) name: String,
    pub(crate) bytes: Arc<[u8]>,
}

impl EditSource {
    /// `name` stands for the file in messages.
    pub fn new(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { name: name.to_owned(), bytes: bytes.into() }
    }
}

impl fmt::Debug for EditSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("EditSource").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A side of the character, as the character sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// As a humanoid map, the names or the way that the body faces have it; otherwise +X.
    Left,
    /// The other one.
    Right,
}

/// Which vertices an edit applies to: those that meet every condition, and their seam twins. The
/// default is all.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Patterns of node or mesh names.
    pub meshes: Vec<String>,
    /// Vertex numbers in one mesh, counted through its primitives in order.
    pub vertices: Vec<RangeInclusive<usize>>,
    /// An island of one mesh, as [`inspect`](crate::inspect) numbers them.
    pub island: Option<usize>,
    /// A centre in the world's bind pose, and a radius. The effect is whole out to half the radius, and
    /// fades from there.
    pub sphere: Option<([f64; 3], f64)>,
    /// Two opposite corners of a box in the world's bind pose.
    pub bounds: Option<[[f64; 3]; 2]>,
    /// Patterns of joints. The effect is whole where they hold half the weight or more, and fades with less.
    pub on_joints: Vec<String>,
    /// Patterns of materials.
    pub materials: Vec<String>,
    /// What a brush has passed over.
    pub stroke: Option<Stroke>,
}

/// The track of a round brush. A vertex counts once, by its distance from the nearest point.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The brush's places, in the world's bind pose. For [`rig`](crate::rig) they are in the input's world and pose.
    pub points: Vec<[f64; 3]>,
    /// The effect is whole out to half of this, and fades from there.
    pub radius: f64,
    /// A factor on the effect, from 0 to 1.
    pub strength: f64,
    /// Also paints the same place on the other side, for the counterpart of the joint.
    pub is_mirrored: bool,
}

impl Stroke {
    /// At full strength, and on one side.
    pub fn new(points: Vec<[f64; 3]>, radius: f64) -> Self {
        Self { points, radius, strength: 1.0, is_mirrored: false }
    }
}

impl Operation {
    /// The joint that a brush paints.
    pub(crate) fn joint_mut(&mut self) -> Option<&mut String> {
        if let Self::Set(name, _) | Self::Add(name, _) = self { Some(name) } else { None }
    }
}

/// One correction.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Edit {
    /// What to do.
    pub operation: Operation,
    /// Where to do it.
    pub selection: Selection,
    /// Patterns of the joints whose weights must not change.
    pub locks: Vec<String>,
    /// The most joints that an edited vertex follows. By default the character keeps the limit that it has.
    pub max_influences: Option<usize>,
}

impl Edit {
    /// An edit of every vertex, with no joint locked.
    pub fn new(operation: Operation) -> Self {
        Self { operation, selection: Selection::default(), locks: Vec::new(), max_influences: None }
    }
}
