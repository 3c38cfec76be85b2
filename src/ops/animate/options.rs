//! What to generate, and what came of it.

use serde::Serialize;

use crate::anatomy::body::BodyPlan;
use crate::rigging::gaits::action::Action;
use crate::rigging::gaits::style::Style;
use crate::rigging::retarget::edits::ClipEdits;
use crate::support::warning::Warning;

/// Options for [`animate`](crate::animate).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AnimateOptions {
    /// The motions to add. Without any, all that the body can do are added.
    pub motions: Vec<Action>,
    /// Metres a second for the first motion that travels. The others change by the same factor.
    pub speed: Option<f64>,
    /// How the character carries itself.
    pub style: Style,
    /// Leaves out the travel over the ground, for an engine that moves the character itself.
    pub in_place: bool,
    /// Gives the travel and the heading to the topmost joint, for an engine that takes them from there.
    pub root_motion: bool,
    /// Cuts, loops, mirrors or speeds up each new animation.
    pub edits: ClipEdits,
    /// Has a new animation take the place of any that has its name. Otherwise the new name gets a number, unless the
    /// old animation is as an earlier `animate` left it.
    pub replace: bool,
    /// Whether the swing of the character's springs is keyed. By default it is, unless the character is a VRM, whose
    /// players swing the springs themselves.
    pub bake_springs: Option<bool>,
}

/// What [`animate`](crate::animate) did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AnimateReport {
    /// The kind of body that the skeleton was read as.
    pub body: BodyPlan,
    /// The animations that were added.
    pub animations: Vec<GeneratedClip>,
    /// What may need a look.
    pub warnings: Vec<Warning>,
}

/// An animation that was generated.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct GeneratedClip {
    /// Its name in the file.
    pub name: String,
    /// What it shows.
    pub motion: Action,
    /// How long it lasts.
    pub seconds: f64,
    /// Metres a second over the ground. An engine must move a clip that stays in place so fast, or the feet slide.
    pub speed: f64,
    /// Whether it ends as it starts. A turn ends facing another way.
    pub loops: bool,
}
