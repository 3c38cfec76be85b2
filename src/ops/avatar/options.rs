//! What the user can ask of an avatar, and what became of it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Permission;
use crate::support::warning::Warning;

/// Options for [`make_avatar`](crate::make_avatar). Start from the default. A VRM keeps what these do not give.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AvatarOptions {
    /// The name that applications show. By default it is the input's.
    pub avatar_name: Option<String>,
    /// Who made it. VRM needs a name here, which by default is `unknown`.
    pub authors: Vec<String>,
    /// The web address of terms that apply besides VRM's own licence.
    pub licence: Option<String>,
    /// All that others may do with it. By default that is nothing.
    pub allow: Option<Vec<Permission>>,
    /// Scales it to this many metres. By default it keeps any size that a person can have.
    pub height: Option<f64>,
}

/// What [`make_avatar`](crate::make_avatar) did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct AvatarReport {
    /// The version of VRM: `1.0`, or `0.x` for a file that was one.
    pub version: &'static str,
    /// Its name.
    pub name: String,
    /// Its authors.
    pub authors: Vec<String>,
    /// What others may do with it, unless the input's own licence stays.
    pub allows: Option<Vec<Permission>>,
    /// In metres, unless it was a VRM and stands as it did.
    pub height: Option<f64>,
    /// The joint that each humanoid bone is.
    pub bones: BTreeMap<String, String>,
    /// The bones that VRM requires and the skeleton lacked. They move no vertex of their own.
    pub added_bones: Vec<String>,
    /// The joints that got another parent, so that they follow the humanoid bones.
    pub moved_joints: Vec<String>,
    /// The expressions that were made from morph targets.
    pub expressions: Vec<String>,
    /// What moves its eyes: `bones`, `expressions`, or nothing.
    pub gaze: Option<&'static str>,
    /// What the user should know.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}
