//! The motions that can be generated.

use serde::Serialize;

/// A motion that [`animate`](crate::animate) generates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// Breathes, shifts its weight and looks about.
    Idle,
    /// On any number of legs.
    Walk,
    /// On four legs, in diagonal pairs.
    Trot,
    /// On four legs, a gallop.
    Run,
    /// Straight up, from standing to standing.
    Jump,
    /// A quarter turn on the spot, in two steps.
    TurnLeft,
    /// The same, to the right.
    TurnRight,
    /// A slow walk with bent knees.
    CrouchWalk,
    /// Greets with the right hand.
    Wave,
    /// Beats its wings.
    Fly,
    /// Soars on spread wings.
    Glide,
    /// Beats its tail from side to side.
    Swim,
    /// Winds along the ground.
    Slither,
}

impl Action {
    /// Every motion, in the order in which clips are added.
    pub const ALL: &[Self] = &[
        Self::Idle,
        Self::Walk,
        Self::Trot,
        Self::Run,
        Self::Jump,
        Self::TurnLeft,
        Self::TurnRight,
        Self::CrouchWalk,
        Self::Wave,
        Self::Fly,
        Self::Glide,
        Self::Slither,
        Self::Swim,
    ];

    /// The name of its clip.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Walk => "walk",
            Self::Trot => "trot",
            Self::Run => "run",
            Self::Jump => "jump",
            Self::TurnLeft => "turn-left",
            Self::TurnRight => "turn-right",
            Self::CrouchWalk => "crouch-walk",
            Self::Wave => "wave",
            Self::Fly => "fly",
            Self::Glide => "glide",
            Self::Swim => "swim",
            Self::Slither => "slither",
        }
    }

    /// The motion of a name, in any letter case, with dashes, underscores or spaces. `gallop` is a run.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace(['_', ' '], "-");
        Self::ALL.iter().copied().find(|action| action.name() == name).or((name == "gallop").then_some(Self::Run))
    }
}
