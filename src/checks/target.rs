//! What each engine's glTF import takes. docs/ci.md gives the sources.

use serde::Deserialize;

const DRACO: &str = "KHR_draco_mesh_compression";
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
const QUANTIZATION: &str = "KHR_mesh_quantization";

/// An engine whose limits apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// three.js.
    Three,
    /// Godot 4.
    Godot,
    /// Bevy.
    Bevy,
    /// Unity, through its glTF importers.
    Unity,
    /// Unreal Engine 5.
    Unreal,
    /// Applications that take VRM avatars. The file is held against that specification too.
    Vrm,
}

impl Target {
    pub(crate) fn most_influences(self) -> usize {
        match self {
            Self::Three | Self::Bevy | Self::Unity | Self::Vrm => 4,
            Self::Godot => 8,
            Self::Unreal => 12,
        }
    }

    /// Unreal splits a larger skin into chunks by itself.
    pub(crate) fn most_joints(self) -> usize {
        if self == Self::Bevy { 256 } else { 65_535 }
    }

    pub(crate) fn most_morph_targets(self) -> Option<usize> {
        (self == Self::Bevy).then_some(256)
    }

    /// The compressions that it has no decoder for, not even as an official package.
    pub(crate) fn refused_extensions(self) -> &'static [&'static str] {
        match self {
            Self::Bevy | Self::Godot | Self::Vrm => &[DRACO, MESHOPT[0], MESHOPT[1], QUANTIZATION],
            Self::Unreal => &MESHOPT,
            Self::Three | Self::Unity => &[],
        }
    }
}
