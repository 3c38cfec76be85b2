//! What `correct` is asked for, and what it reports.

use serde::Serialize;

use crate::animation::poser::PoseOptions;
use crate::checks::target::Target;
use crate::ops::asset::Asset;
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;
use crate::support::warning::Warning;

const MOST_SUB_JOINTS: usize = 16;
pub const MOST_SHAPES: usize = 256;

/// Options for [`correct`](crate::correct). Start from the default, which finds the joints that need help.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CorrectOptions {
    /// If not empty, only these joints are treated.
    pub joints: Vec<String>,
    /// How many sub-joints share a bone's twist. By default 3, on the bones that gain by them.
    pub twist: Option<usize>,
    /// Joint patterns, each with the number of sub-joints that follow a curve along its bone.
    pub bendy: Vec<(String, usize)>,
    /// The most corrective shapes for a skeleton, sculpts aside. By default up to 48, as the file's size and the target allow.
    pub shapes: Option<usize>,
    /// Fixed-up copies of the posed mesh.
    pub sculpts: Vec<Sculpt>,
    /// The engine whose limits the result must keep.
    pub target: Option<Target>,
}

/// An artist's copy of a posed character, with the same vertices in the same order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sculpt {
    /// The sculpted meshes. They are matched by name, or else by their numbers of vertices.
    pub asset: Asset,
    /// The pose that it was made in. By default, that of its own nodes, as [`pose`](crate::pose) leaves them.
    pub pose: Option<PoseOptions>,
}

impl Sculpt {
    /// A sculpt whose nodes hold its pose.
    pub fn new(asset: Asset) -> Self {
        Self { asset, pose: None }
    }
}

/// What [`correct`](crate::correct) did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct CorrectReport {
    /// The names of the new joints.
    pub sub_joints: Vec<String>,
    /// The names of the new morph targets.
    pub shapes: Vec<String>,
    /// How many animations got tracks for them.
    pub animations: usize,
    /// Whether earlier corrections were removed first.
    pub replaced: bool,
    /// Things that look like mistakes.
    pub warnings: Vec<Warning>,
}

impl CorrectOptions {
    pub(super) fn validate(&self) -> Checked<()> {
        let bendy = self.bendy.iter().map(|bendy| ("bendy", Some(bendy.1), 1..=MOST_SUB_JOINTS));
        let counts = [("twist", self.twist, 0..=MOST_SUB_JOINTS), ("shapes", self.shapes, 0..=MOST_SHAPES)];
        for (name, count, range) in counts.into_iter().chain(bendy) {
            if let Some(count) = count.filter(|count| !range.contains(count)) {
                let fix = format!("give a number from {} to {}", range.start(), range.end());
                return Err(Fault::of(Setting(name), format!("is {count}"), fix));
            }
        }
        Ok(())
    }
}
