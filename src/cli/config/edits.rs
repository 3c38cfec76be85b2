//! The settings of each weight operation, from flags or from a `[[bind.edit]]` table.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use serde::Deserialize;

use super::selection::SelectionFlags;
use crate::cli::io::ReadFlags;
use crate::cli::output::Failure;
use crate::cli::values::{finite, fraction, numbers, one_or_many};
use crate::{Edit, EditSource, Operation, Side, Stroke};

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    /// The joint's name
    #[arg(long, value_name = "NAME")]
    joint: String,
    /// A weight from 0 to 1
    #[arg(long, value_name = "W", value_parser = fraction)]
    value: f64,
}

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Move {
    /// The joints that give up their weight
    #[arg(long, value_name = "GLOB")]
    from_joint: String,
    /// The joint that takes it
    #[arg(long, value_name = "NAME")]
    joint: String,
}

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    /// The joints that give up their weight; they stay in the skeleton
    #[arg(long, value_name = "GLOB")]
    joint: String,
}

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// The .json or .csv file from `weights export`
    #[arg(long, value_name = "FILE")]
    from: PathBuf,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Transfer {
    from: PathBuf,
    #[serde(default, deserialize_with = "one_or_many")]
    from_mesh: Vec<String>,
}

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prune {
    /// Drop weights below this [default: 0.01]
    #[arg(long, value_name = "W", value_parser = fraction)]
    threshold: Option<f64>,
}

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smooth {
    /// How many times to blend [default: 3]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
}

#[derive(Debug, Clone, Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mirror {
    /// The character's side to copy from [default: left]
    #[arg(long, value_name = "SIDE")]
    from: Option<SideName>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SideName {
    Left,
    Right,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "operation", rename_all = "lowercase", deny_unknown_fields)]
pub enum EditStep {
    Set(Amount),
    Add(Amount),
    Subtract(Amount),
    Normalize {},
    Limit {},
    Prune(Prune),
    Smooth(Smooth),
    Mirror(Mirror),
    Move(Move),
    Remove(Remove),
    Import(Import),
    Transfer(Transfer),
}

impl EditStep {
    /// The file that it takes weights from.
    pub fn source(&self) -> Option<&PathBuf> {
        match self {
            Self::Import(Import { from }) | Self::Transfer(Transfer { from, .. }) => Some(from),
            _ => None,
        }
    }

    /// An edit of every vertex. Any source is read now.
    pub fn edit(&self, max_influences: Option<usize>, read: &ReadFlags) -> Result<Edit> {
        let mut edit = Edit::new(match self {
            Self::Move(order) => Operation::Move(order.from_joint.clone(), order.joint.clone()),
            Self::Remove(order) => Operation::Remove(order.joint.clone()),
            Self::Import(Import { from }) => {
                read.guard.note_read([from]);
                let table = std::fs::read(from).with_context(|| format!("{}: cannot read the file", from.display()))?;
                Operation::Import(EditSource::new(&from.display().to_string(), table))
            }
            Self::Transfer(Transfer { from, from_mesh }) => {
                let mut glb = Vec::new();
                read.open_donor(from)?.write_glb(&mut glb)?;
                Operation::Transfer(EditSource::new(&from.display().to_string(), glb), from_mesh.clone())
            }
            Self::Set(amount) => Operation::Set(amount.joint.clone(), amount.value),
            Self::Add(amount) => Operation::Add(amount.joint.clone(), amount.value),
            Self::Subtract(amount) => Operation::Add(amount.joint.clone(), -amount.value),
            Self::Normalize {} => Operation::Normalize,
            Self::Limit {} => Operation::Limit(max_influences.unwrap_or(4)),
            Self::Prune(prune) => Operation::Prune(prune.threshold.unwrap_or(0.01)),
            Self::Smooth(smooth) => Operation::Smooth(smooth.iterations.unwrap_or(3)),
            Self::Mirror(mirror) => {
                Operation::Mirror(if mirror.from == Some(SideName::Right) { Side::Right } else { Side::Left })
            }
        });
        edit.max_influences = max_influences;
        Ok(edit)
    }
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Brush")]
pub struct StrokeFlags {
    /// Only what a brush touches at this point of the bind pose; repeat it along the stroke
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    stroke: Vec<[f64; 3]>,
    /// The brush's radius; the effect fades over its outer half
    #[arg(long, value_name = "R", value_parser = finite)]
    radius: Option<f64>,
    /// A factor on the brush's effect, from 0 to 1 [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = fraction)]
    strength: Option<f64>,
    /// Paint the other side too, for the joint's counterpart
    #[arg(long)]
    mirrored: bool,
}

impl StrokeFlags {
    pub fn stroke(&self) -> Result<Option<Stroke>> {
        match (self.radius, self.stroke.is_empty()) {
            (Some(radius), false) => {
                let mut stroke = Stroke::new(self.stroke.clone(), radius);
                (stroke.strength, stroke.is_mirrored) = (self.strength.unwrap_or(1.0), self.mirrored);
                Ok(Some(stroke))
            }
            (None, true) if self.strength.is_none() && !self.mirrored => Ok(None),
            _ => bail!(Failure::new("a brush needs both a stroke and a radius", "give both, or none of its settings")),
        }
    }
}

/// An edit in the config. It selects by name or position only, because numbers change with each export.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct StoredEdit {
    step: EditStep,
    scope: Scope,
    brush: StrokeFlags,
}

impl StoredEdit {
    pub fn source(&self) -> Option<&PathBuf> {
        self.step.source()
    }

    /// Paths in a config are relative to its folder.
    pub fn anchor(&mut self, folder: &Path) {
        if let EditStep::Import(Import { from }) | EditStep::Transfer(Transfer { from, .. }) = &mut self.step {
            *from = folder.join(&from);
        }
    }

    pub fn edit(&self, read: &ReadFlags) -> Result<Edit> {
        let Scope { mesh, lock, sphere, bounds, on_joint, material, max_influences } = self.scope.clone();
        let mut selection = SelectionFlags::default();
        (selection.mesh, selection.sphere, selection.bounds, selection.on_joint, selection.material) =
            (mesh, sphere, bounds, on_joint, material);
        let mut edit = self.step.edit(max_influences, read)?;
        (edit.selection, edit.locks) = (selection.selection(), lock);
        edit.selection.stroke = self.brush.stroke()?;
        Ok(edit)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Scope {
    #[serde(default, deserialize_with = "one_or_many")]
    mesh: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    lock: Vec<String>,
    sphere: Option<[f64; 4]>,
    #[serde(rename = "box")]
    bounds: Option<[f64; 6]>,
    #[serde(default, deserialize_with = "one_or_many")]
    on_joint: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    material: Vec<String>,
    max_influences: Option<usize>,
}

impl TryFrom<toml::Table> for StoredEdit {
    type Error = String;

    fn try_from(mut table: toml::Table) -> Result<Self, String> {
        const SCOPE: [&str; 7] = ["mesh", "lock", "sphere", "box", "on-joint", "material", "max-influences"];
        const BRUSH: [&str; 4] = ["stroke", "radius", "strength", "mirrored"];
        if let Some(key) = ["vertices", "island"].iter().find(|key| table.contains_key(**key)) {
            return Err(format!(
                "an edit cannot select by {key}, whose numbers change with each export; use mesh, material, on-joint, sphere, box or stroke"
            ));
        }
        let scope: toml::Table = SCOPE.iter().filter_map(|key| table.remove_entry(*key)).collect();
        let brush: toml::Table = BRUSH.iter().filter_map(|key| table.remove_entry(*key)).collect();
        let message = |error: toml::de::Error| {
            if error.message().starts_with("unknown field") {
                format!("{}, `{}`", error.message(), [&SCOPE[..], &BRUSH].concat().join("`, `"))
            } else {
                error.message().to_owned()
            }
        };
        let brush: StrokeFlags = brush.try_into().map_err(message)?;
        brush.stroke().map_err(|error| Failure::of(&error).problem)?;
        Ok(Self { scope: scope.try_into().map_err(message)?, step: table.try_into().map_err(message)?, brush })
    }
}
