//! The character that the page shows. It takes a download's steps in memory, and keeps their results, so that a change
//! repeats only the steps that it bears on.

use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use serde::Deserialize;
use toml::Table;

use super::commands::{Download, Places, Step, commands};
use super::project::{Job, Origin, Project, Source};
use super::scratch::Scratch;
use crate::cli::commands::{bind, rig};
use crate::cli::config::edits::StoredEdit;
use crate::cli::io::ReadFlags;
use crate::cli::output::Failure;
use crate::ops::retouch::Retouch;
use crate::ops::rig::options::Looks;
use crate::{Asset, Edit, Motion, PlacedJoint, Progress, ReadOptions, RigReport, Warning, WarningKind};

/// Enough for both views of a project and of the one before it.
const KEPT_RIGS: usize = 4;
/// So many strokes can be undone before all the earlier ones must be painted again.
const KEPT_EDITS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// In the input's world and pose, where markers lie, and without new clips.
    Joints,
    /// As it is downloaded.
    Result,
}

/// A character before its edits and its new clips.
pub struct Rigged {
    /// The model, the markers and the settings that it was made from.
    made_from: String,
    /// Whether it stands as in this view, as a character that is not moved does for both.
    views: Vec<View>,
    pub asset: Asset,
    pub retouch: Arc<Retouch>,
    pub fit: Option<RigReport>,
    warnings: Vec<String>,
}

impl Rigged {
    pub fn report(&self) -> Result<&RigReport> {
        Ok(self.fit.as_ref().ok_or_else(|| Failure::new("the skeleton is the file's own", "fit a new one first"))?)
    }

    /// The direction of the character's left.
    pub fn left(&self) -> Result<[f64; 3]> {
        let RigReport { up, forward, .. } = self.report()?;
        Ok([(1, 2), (2, 0), (0, 1)].map(|(a, b)| f64::from(up[a] * forward[b] - up[b] * forward[a])))
    }

    pub fn hips(&self) -> Result<[f64; 3]> {
        let is_hips = |joint: &&PlacedJoint| self.retouch.default_name(&joint.name) == Some("Hips");
        Ok(self.report()?.joints.iter().find(is_hips).map_or([0.0; 3], |hips| hips.position.map(f64::from)))
    }

    pub fn has_joint(&self, default_name: &str) -> bool {
        self.retouch.names.iter().any(|(own, _)| own == default_name)
    }
}

#[derive(Clone)]
pub struct Shown {
    pub rigged: Arc<Rigged>,
    pub asset: Asset,
    pub warnings: Vec<String>,
    /// Whether they were asked for in vain. A warning says why.
    pub lacks_generated_motions: bool,
    /// Whether it has generated motions, and which clips.
    motion: (bool, Vec<u64>),
    edits: Vec<Arc<Table>>,
}

pub struct Previewer {
    progress: Progress,
    opened: Option<(u64, Asset)>,
    rigs: Vec<Arc<Rigged>>,
    looks: Looks,
    /// The last that were shown, without their edits and with them.
    unedited: Option<Shown>,
    edited: Vec<Shown>,
}

impl Previewer {
    pub fn new(progress: Progress) -> Self {
        Self { progress, opened: None, rigs: Vec::new(), looks: Looks::default(), unedited: None, edited: Vec::new() }
    }

    pub fn open(&mut self, model: &Source) -> Result<Asset> {
        if let Some((_, asset)) = self.opened.as_ref().filter(|(id, _)| *id == model.id) {
            return Ok(asset.clone());
        }
        let mut options = ReadOptions::default();
        if let Origin::Disk { allow_root, .. } = &model.origin {
            options.allow_root.clone_from(allow_root);
        }
        let mut scratch = Scratch::new()?;
        let asset = Asset::open(scratch.path_of(model)?, &options)?;
        self.opened = Some((model.id, asset.clone()));
        Ok(asset)
    }

    pub fn show(&mut self, project: &Project, view: View) -> Result<Shown> {
        let rigged = self.rigged(project, view)?;
        let motion = match view {
            View::Joints => (false, Vec::new()),
            View::Result => (project.is_on("animate"), project.clips.iter().map(|clip| clip.id).collect()),
        };
        let leads_there = |shown: &Shown| {
            Arc::ptr_eq(&shown.rigged, &rigged) && shown.motion == motion && project.edits.starts_with(&shown.edits)
        };
        let known = self.edited.iter().chain(&self.unedited).filter(|shown| leads_there(shown));
        let known = known.max_by_key(|shown| shown.edits.len()).cloned();
        let start = known.unwrap_or_else(|| self.unedited.insert(with_motion(rigged, project, motion)).clone());
        let rest = &project.edits[start.edits.len()..];
        if rest.is_empty() {
            return Ok(start);
        }
        start.with_edits(project, rest).inspect(|shown| self.keep(shown.clone()))
    }

    pub fn keep(&mut self, shown: Shown) {
        self.edited.retain(|known| known.differs_only_in_weights(&shown));
        self.edited.insert(0, shown);
        self.edited.truncate(KEPT_EDITS);
    }

    pub fn rigged(&mut self, project: &Project, view: View) -> Result<Arc<Rigged>> {
        let mut bare = Project { edits: Vec::new(), ..project.clone() };
        bare.set("rig", "animate", None);
        let attached: Vec<_> = bare.attachments.values().map(|content| content.as_ptr()).collect();
        let made_from = format!("{} {attached:?} {:?}", bare.model.id, bare.saved_files());
        let known = self.rigs.iter().position(|known| known.made_from == made_from && known.views.contains(&view));
        let rigged = match known {
            Some(place) => self.rigs.remove(place),
            None => Arc::new(self.rig(&bare, view, made_from)?),
        };
        self.rigs.insert(0, rigged.clone());
        self.rigs.truncate(KEPT_RIGS);
        Ok(rigged)
    }

    /// The options are those of the download's first command.
    fn rig(&mut self, project: &Project, view: View, made_from: String) -> Result<Rigged> {
        let (asset, mut scratch) = (self.open(&project.model)?, Scratch::new()?);
        let words = commands(project, Download::Glb, &Places::with_settings(project, &mut scratch)?).swap_remove(0);
        let (views, warnings) = (vec![View::Joints, View::Result], messages(asset.warnings()));
        let kept = Rigged { made_from, views, asset, retouch: Arc::default(), fit: None, warnings };
        Ok(match (project.job(), Step::try_parse_from(words)?) {
            (Job::Fit, Step::Rig(arguments)) => {
                let mut options = rig::options(&arguments, &kept.asset)?;
                (options.bind.progress, options.looks) = (Some(self.progress.clone()), Some(self.looks.clone()));
                let is_moved = options.stance.is_some() || options.upright || options.height.is_some();
                let has_chains = options.markers.as_ref().is_some_and(|markers| !markers.chains.is_empty());
                let has_chains = has_chains || options.avatar.is_some() || options.chains == Some(true);
                let views = if is_moved || has_chains { vec![view] } else { kept.views };
                if view == View::Joints {
                    (options.stance, options.upright, options.height) = (None, false, None);
                    (options.avatar, options.chains) = (None, Some(false));
                    options.markers.iter_mut().for_each(|markers| markers.chains.clear());
                }
                let (asset, fit) = crate::rig(kept.asset, &options)?;
                let (retouch, warnings) = (fit.retouch.clone(), messages(&fit.bind.warnings));
                Rigged { made_from: kept.made_from, views, asset, retouch, fit: Some(fit), warnings }
            }
            (Job::Bind, Step::Bind(arguments)) => {
                let mut options = bind::options(&arguments)?;
                options.progress = Some(self.progress.clone());
                let (asset, report) = crate::bind(kept.asset, &options)?;
                let retouch = Arc::new(Retouch::after_bind(&options, &report));
                Rigged { asset, retouch, warnings: messages(&report.warnings), ..kept }
            }
            _ => kept,
        })
    }
}

impl Shown {
    /// Whether a download's warning is one that the page shows already.
    pub fn repeats(&self, warning: &str) -> bool {
        let of_fit = self.rigged.fit.iter().flat_map(|fit| &fit.bind.warnings).map(|own| &own.message);
        self.warnings.iter().chain(of_fit).any(|own| own == warning)
    }

    pub fn differs_only_in_weights(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rigged, &other.rigged) && self.motion == other.motion
    }

    pub fn with_edits(mut self, project: &Project, edits: &[Arc<Table>]) -> Result<Self> {
        let mut read: Vec<Edit> = edits.iter().map(|edit| read_edit(project, edit)).collect::<Result<_>>()?;
        // Other edits select by places in the result, and warnings are about that too.
        let is_result = self.rigged.views.contains(&View::Result);
        read.retain(|edit| is_result || edit.selection.stroke.is_some());
        let (asset, warnings) = self.rigged.retouch.edit(self.asset, &read, self.edits.len() + 1)?;
        self.warnings.extend(messages(&warnings).into_iter().filter(|_| is_result));
        self.edits.extend_from_slice(edits);
        Ok(Self { asset, ..self })
    }
}

fn read_edit(project: &Project, table: &Table) -> Result<Edit> {
    let mut stored = StoredEdit::try_from(table.clone())
        .map_err(|cause| Failure::new(format!("{}: {cause}", project.config_name()), "correct that edit"))?;
    let mut scratch = stored.source().map(|_| Scratch::new()).transpose()?;
    if let Some(scratch) = &mut scratch {
        stored.anchor(&scratch.folder_with(&project.attachments)?);
    }
    stored.edit(&ReadFlags::default())
}

/// Motion that does not suit the skeleton is only a warning here, since the skeleton may be on its way to being right.
fn with_motion(rigged: Arc<Rigged>, project: &Project, motion: (bool, Vec<u64>)) -> Shown {
    let (mut asset, mut warnings) = (rigged.asset.clone(), rigged.warnings.clone());
    let mut add = |step: &dyn Fn(Asset) -> Result<(Asset, Vec<Warning>)>| match step(asset.clone()) {
        Ok((moving, own)) => {
            asset = moving;
            warnings.extend(messages(&own));
            true
        }
        Err(error) => {
            warnings.push(Failure::of(&error).problem);
            false
        }
    };
    let lacks_generated_motions = motion.0 && !add(&generated);
    for clip in project.clips.iter().filter(|clip| motion.1.contains(&clip.id)) {
        add(&|asset| retargeted(asset, clip));
    }
    Shown { rigged, asset, warnings, lacks_generated_motions, motion, edits: Vec::new() }
}

fn generated(asset: Asset) -> Result<(Asset, Vec<Warning>)> {
    let (asset, report) = crate::animate(asset, &Default::default())?;
    Ok((asset, report.warnings))
}

pub fn retargeted(asset: Asset, clip: &Source) -> Result<(Asset, Vec<Warning>)> {
    let mut scratch = Scratch::new()?;
    let motion = Motion::open(scratch.path_of(clip)?, &ReadOptions::default())?;
    let (asset, report) = crate::retarget(asset, &[motion], &Default::default())?;
    Ok((asset, report.warnings))
}

/// The page has its own way to say that a fit is doubtful.
fn messages(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().filter(|warning| warning.kind != WarningKind::DoubtfulFit).map(ToString::to_string).collect()
}
