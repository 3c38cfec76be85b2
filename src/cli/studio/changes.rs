//! What the page can change, each as a change of the markers or of the config.

use anyhow::{Result, bail};
use serde::Deserialize;

use super::limbs::{NewLimb, twin_of};
use super::preview::{Previewer, Rigged, View};
use super::project::Project;
use crate::Markers;
use crate::cli::output::Failure;

/// The settings that the page has controls for. None of them names a file.
const SETTINGS: [(&str, &[&str]); 2] = [
    (
        "rig",
        &["body", "fingers", "stance", "target", "height", "upright", "free-limbs", "chains", "replace", "animate"],
    ),
    ("avatar", &["name", "author"]),
];

/// Joints go by their names in the output, and positions are those of [`View::Joints`].
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Change {
    Pin {
        joints: Vec<(String, [f64; 3])>,
    },
    Unpin {
        joint: String,
        mirrored: bool,
    },
    Remove {
        joint: String,
        mirrored: bool,
    },
    /// By its name in the markers' `remove`.
    Restore {
        joint: String,
    },
    AddLimb {
        limb: NewLimb,
    },
    /// To the character's left.
    Turn {
        quarters: u8,
    },
    Set {
        table: String,
        key: String,
        value: Option<toml::Value>,
    },
    RemoveClip {
        name: String,
    },
    ClearEdits,
}

impl Change {
    /// The changed project, and what the user should know about it.
    pub fn apply(self, before: &Project, previewer: &mut Previewer) -> Result<(Project, Option<String>)> {
        let (mut project, mut dropped_markers) = (before.clone(), false);
        let mut fit = || previewer.rigged(before, View::Joints);
        match self {
            Self::Pin { joints } => {
                let (fit, mut markers) = (fit()?, Vec::new());
                for (name, position) in joints {
                    markers.push((default_name(&fit, &name)?, rounded(position, &fit)));
                }
                unpin(&mut project.markers, &fit, |name| markers.iter().any(|(own, _)| own == name));
                project.markers.joints.extend(markers);
                keep_body(&mut project.markers, &fit);
            }
            Self::Unpin { joint, mirrored } => {
                let fit = fit()?;
                let names = with_twin(default_name(&fit, &joint)?, mirrored, &fit);
                unpin(&mut project.markers, &fit, |name| names.iter().any(|own| own == name));
            }
            Self::Remove { joint, mirrored } => {
                let fit = fit()?;
                project.markers.remove.extend(with_twin(default_name(&fit, &joint)?, mirrored, &fit));
                keep_body(&mut project.markers, &fit);
            }
            Self::Restore { joint } => project.markers.remove.retain(|name| *name != joint),
            Self::AddLimb { limb } => {
                let fit = fit()?;
                let chains = limb.chains(&fit)?;
                unpin(&mut project.markers, &fit, |name| chains.iter().any(|chain| chain.has(name)));
                project.markers.remove.retain(|name| !chains.iter().any(|chain| chain.has(name)));
                for chain in chains {
                    project.markers.remove.extend(chain.pins.is_empty().then_some(chain.first));
                    project.markers.joints.extend(chain.pins.into_iter().map(|(name, at)| (name, rounded(at, &fit))));
                }
                keep_body(&mut project.markers, &fit);
            }
            Self::Turn { quarters } => {
                project.set("rig", "forward", Some(turned(&*fit()?, quarters)?.into()));
                dropped_markers = true;
            }
            Self::Set { table, key, value } => {
                if !SETTINGS.iter().any(|(own, keys)| *own == table && keys.contains(&key.as_str())) {
                    bail!(Failure::new(format!("the studio cannot set {table}.{key}"), "drop a config that does"));
                }
                if key == "replace" && value.is_some() {
                    project.set("rig", "animate", Some(true.into()));
                }
                project.set(&table, &key, value);
                if key == "body" {
                    project.markers.body = None;
                    dropped_markers = previewer.rigged(&project, View::Joints).is_err();
                }
            }
            Self::RemoveClip { name } => project.clips.retain(|clip| clip.name != name),
            Self::ClearEdits => project.edits.clear(),
        }
        project.markers.joints.sort_by(|one, other| one.0.cmp(&other.0));
        let is_corrected = !project.markers.joints.is_empty() || !project.markers.remove.is_empty();
        if dropped_markers {
            project.markers = Markers::default();
        }
        let note = "The joints that you had corrected no longer fit, and are fitted anew. Undo brings them back.";
        Ok((project, (dropped_markers && is_corrected).then(|| note.to_owned())))
    }
}

fn default_name(fit: &Rigged, name: &str) -> Result<String> {
    let failure = || Failure::new(format!("'{name}' is placed by the joints around it"), "change one of those");
    Ok(fit.retouch.default_name(name).ok_or_else(failure)?.to_owned())
}

fn with_twin(name: String, mirrored: bool, fit: &Rigged) -> Vec<String> {
    let twin = twin_of(&name).filter(|twin| mirrored && fit.has_joint(twin));
    [name].into_iter().chain(twin).collect()
}

/// A marker may use any scheme's name, so `is_chosen` is asked with its joint's default name.
fn unpin(markers: &mut Markers, fit: &Rigged, is_chosen: impl Fn(&str) -> bool) {
    let mut names = fit.retouch.pinned.iter();
    markers.joints.retain(|_| !names.next().is_some_and(|name| is_chosen(name)));
}

/// A marker's name is evidence for the kind of body, which a correction must not change.
fn keep_body(markers: &mut Markers, fit: &Rigged) {
    markers.body = fit.fit.as_ref().map(|report| report.body);
}

/// To a hundred-thousandth of the skeleton's size.
fn rounded(position: [f64; 3], fit: &Rigged) -> [f64; 3] {
    let joints = fit.fit.as_ref().map_or(&[][..], |report| &report.joints);
    let offsets = joints.iter().flat_map(|joint| (0..3).map(|axis| joint.position[axis] - joints[0].position[axis]));
    let size = offsets.fold(f32::MIN_POSITIVE, |most, offset| most.max(offset.abs()));
    position.map(|value| super::strokes::rounded(value, 1e-5 * f64::from(size)))
}

/// The axis that the character faces most nearly after the turn.
fn turned(fit: &Rigged, quarters: u8) -> Result<String> {
    let (left, forward) = (fit.left()?, fit.report()?.forward.map(f64::from));
    let facing = [forward, left][usize::from(quarters % 2)].map(|x| if quarters % 4 < 2 { x } else { -x });
    let axis = (0..3).max_by(|&a, &b| facing[a].abs().total_cmp(&facing[b].abs())).unwrap_or(2);
    Ok(format!("{}{}", if facing[axis] < 0.0 { "-" } else { "" }, ["x", "y", "z"][axis]))
}
