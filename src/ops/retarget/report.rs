//! What [`retarget`](crate::retarget) matched and added.

use serde::Serialize;

use crate::support::warning::Warning;

use super::map::JointMap;

/// What [`retarget`](crate::retarget) did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct RetargetReport {
    /// One for each source that gave an animation.
    pub sources: Vec<SourceReport>,
    /// What may need a look.
    pub warnings: Vec<Warning>,
}

/// How one source was matched, and what came of it.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct SourceReport {
    /// The source's name.
    pub file: String,
    /// The target's joints that copy one of the source's.
    pub joints: Vec<JointMatch>,
    /// The target's other joints, which follow their parents.
    pub unmatched_target: Vec<String>,
    /// The source's joints that none copies.
    pub unmatched_source: Vec<String>,
    /// The animations that were added.
    pub animations: Vec<AnimationReport>,
}

/// A joint of the target, and the joint of the source that has the most say in it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct JointMatch {
    /// The target's joint.
    pub target: String,
    /// The source's joint.
    pub source: String,
    /// What the target's joint is, in words such as `left upper arm`.
    pub part: Option<String>,
}

/// An animation that was added.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct AnimationReport {
    /// Its name in the target.
    pub name: String,
    /// How long it lasts.
    pub seconds: f64,
    /// The seconds of the source's animation that it shows.
    pub range: [f64; 2],
    /// How many frames were worked out.
    pub frames: usize,
    /// How many keys are left, over all its channels.
    pub keys: usize,
    /// Whether it ends as it starts.
    pub loops: bool,
    /// Whether it was made to loop though the source does not repeat.
    #[serde(rename = "forced")]
    pub is_forced: bool,
    /// How many times a foot is planted.
    pub contacts: usize,
}

impl SourceReport {
    /// The match as a map, to be edited and given back.
    pub fn map(&self) -> JointMap {
        let matched = self.joints.iter().map(|joint| (joint.target.clone(), Some(joint.source.clone())));
        JointMap { joints: matched.chain(self.unmatched_target.iter().map(|name| (name.clone(), None))).collect() }
    }
}
