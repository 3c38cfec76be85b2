//! The history of projects, and the answers to the page's requests.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::changes::Change;
use super::commands::{Download, download};
use super::dropping::{brings_side_files, has_gltf, open_on_disk, take_drop};
use super::preview::{Previewer, Shown, View};
use super::project::Project;
use super::saving::Saver;
use super::status::{for_the_page, in_users_terms, project_status};
use super::strokes::Drawn;
use super::upload::{Files, MOST_BYTES};
use crate::cli::output::{self, Failure};
use crate::{PageOptions, Progress};

/// How far back undo goes.
const MOST_STEPS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    view: View,
    /// The model whose textures the page has.
    #[serde(default)]
    has: Option<u64>,
    action: Action,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
enum Action {
    Show,
    Undo,
    Redo,
    Change(Change),
    Paint(Drawn),
    Drop { as_motion: bool },
    Save { may_replace: bool },
    Download(Download),
}

impl Request {
    pub fn has_files(&self) -> bool {
        matches!(self.action, Action::Drop { .. })
    }
}

/// JSON for the panels, and what follows it: the page's data, only its weights, or a file.
pub struct Answer {
    pub summary: Value,
    pub content: Vec<u8>,
}

impl Answer {
    pub fn refusal(failure: &Failure) -> Self {
        Self { summary: json!({"error": error_status(failure)}), content: Vec::new() }
    }
}

fn error_status(failure: &Failure) -> Value {
    json!({"problem": in_users_terms(&failure.problem), "fix": failure.fix.as_deref().map(in_users_terms)})
}

/// What an action has to send.
#[derive(Default)]
struct Outcome {
    content: Option<(&'static str, Vec<u8>)>,
    notes: Vec<String>,
    in_the_way: Vec<String>,
}

pub struct Session {
    history: Vec<Project>,
    /// How many of those are done, and not undone.
    done: usize,
    previewer: Previewer,
    /// The current project, in the last view that was asked for.
    shown: Option<Shown>,
    /// A drop whose model did not open, perhaps for want of a file that the next drop brings.
    unfinished: Files,
    saver: Saver,
}

impl Session {
    pub fn new(progress: Progress) -> Self {
        let (history, done, shown, unfinished, saver) = Default::default();
        Self { history, done, previewer: Previewer::new(progress), shown, unfinished, saver }
    }

    /// It is only read here, and rigged when the page asks, so that the page can show the progress.
    pub fn open(&mut self, path: &Path, allow_root: Option<&Path>) -> Result<()> {
        self.history = vec![open_on_disk(path, allow_root, &mut self.previewer)?];
        self.done = 1;
        Ok(())
    }

    pub fn answer(&mut self, request: Request, files: Files) -> Answer {
        let is_tried_out = matches!(&request.action, Action::Paint(drawn) if !drawn.is_finished);
        let (outcome, mut warnings) = output::collect_warnings(|| self.act(request, files));
        warnings.retain(|warning| self.shown.as_ref().is_none_or(|shown| !shown.repeats(warning)));
        let error = outcome.as_ref().err().map(|error| error_status(&Failure::of(error)));
        let Outcome { content, notes, in_the_way } = outcome.unwrap_or_default();
        let (kind, content) = content.unzip();
        let project = self.project().ok().filter(|_| !is_tried_out);
        let status = json!({
            "project": project.and_then(|project| project_status(project, self.shown.as_ref()).ok()),
            "canUndo": self.done > 1,
            "canRedo": self.done < self.history.len(),
            "mostUploadBytes": MOST_BYTES,
        });
        let summary = json!({
            "status": (!is_tried_out).then_some(status),
            "error": error,
            "notes": for_the_page(&[notes, warnings].concat()),
            "inTheWay": in_the_way,
            "content": kind,
        });
        Answer { summary, content: content.unwrap_or_default() }
    }

    fn project(&self) -> Result<&Project> {
        let current = self.done.checked_sub(1).map(|last| &self.history[last]);
        Ok(current.ok_or_else(|| Failure::new("no character is open", "drop one on the page"))?)
    }

    fn act(&mut self, Request { view, has, action }: Request, files: Files) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let before = self.shown.clone();
        let is_renewed = self.follow_the_disk(&mut outcome.notes);
        let is_afresh = matches!(action, Action::Show) || is_renewed;
        match action {
            Action::Show if self.history.is_empty() => return Ok(outcome),
            Action::Show => self.go_to(self.done, view)?,
            Action::Undo => self.go_to(self.done.saturating_sub(1).max(1), view)?,
            Action::Redo => self.go_to(self.history.len().min(self.done + 1), view)?,
            Action::Change(change) => {
                let (project, note) = change.apply(&self.project()?.clone(), &mut self.previewer)?;
                self.commit(project, view)?;
                outcome.notes.extend(note);
            }
            Action::Paint(drawn) => {
                let mut project = self.project()?.clone();
                let shown = self.previewer.show(&project, view)?;
                let (edit, warned) = (Arc::new(drawn.stored(&shown.rigged.retouch)), shown.warnings.len());
                let painted = shown.clone().with_edits(&project, std::slice::from_ref(&edit))?;
                if !drawn.is_finished && !is_renewed {
                    let weights = crate::page_weights(&painted.asset)?;
                    return Ok(Outcome { content: Some(("weights", weights.into())), ..outcome });
                }
                if painted.warnings[warned..].iter().any(|warning| warning.contains("reaches no vertex")) {
                    outcome.notes.push("The brush reached no vertex. Make it larger.".to_owned());
                } else if drawn.is_finished {
                    project.edits.push(edit);
                    self.previewer.keep(painted);
                    self.commit(project, view)?;
                }
                self.go_to(self.done, view)?;
            }
            Action::Drop { as_motion } => self.take_drop(files, as_motion, view)?,
            Action::Save { may_replace } => {
                outcome.in_the_way = self.saver.save(&self.project()?.clone(), may_replace)?;
                return Ok(outcome);
            }
            Action::Download(format) => {
                return Ok(Outcome { content: Some(("file", download(self.project()?, format)?)), ..outcome });
            }
        }
        let Some(shown) = &self.shown else { return Ok(outcome) };
        // A body that no motion can be generated for must still be one that can be downloaded.
        if shown.lacks_generated_motions {
            self.history[self.done - 1].set("rig", "animate", Some(false.into()));
        }
        let has_model = has == Some(self.project()?.model.id);
        let content = if has_model && !is_afresh && before.is_some_and(|before| before.differs_only_in_weights(shown)) {
            ("weights", crate::page_weights(&shown.asset)?)
        } else {
            ("data", crate::page_data(&shown.asset, &PageOptions { images: !has_model, ..Default::default() })?)
        };
        Ok(Outcome { content: Some((content.0, content.1.into())), ..outcome })
    }

    /// A download reads the model as it is on the disk now, so the page must show that too.
    fn follow_the_disk(&mut self, notes: &mut Vec<String>) -> bool {
        let Some(model) = self.project().ok().and_then(|project| project.model.renewed()) else { return false };
        notes.push(format!("{} has changed, and was read again.", model.name));
        let old = self.history[self.done - 1].model.id;
        self.history.iter_mut().filter(|own| own.model.id == old).for_each(|own| own.model = model.clone());
        true
    }

    /// It goes there even if that project cannot be shown, so that undo never gets stuck.
    fn go_to(&mut self, done: usize, view: View) -> Result<()> {
        (self.done, self.shown) = (done.min(self.history.len()), None);
        self.shown = Some(self.previewer.show(&self.project()?.clone(), view)?);
        Ok(())
    }

    /// A project that cannot be shown is refused.
    fn commit(&mut self, project: Project, view: View) -> Result<()> {
        self.shown = Some(self.previewer.show(&project, view)?);
        self.history.truncate(self.done);
        self.history.push(project);
        self.history.drain(..self.history.len().saturating_sub(MOST_STEPS));
        self.done = self.history.len();
        self.unfinished.clear();
        Ok(())
    }

    fn take_drop(&mut self, mut files: Files, as_motion: bool, view: View) -> Result<()> {
        if brings_side_files(&files) {
            files = self.unfinished.clone().into_iter().chain(files).collect();
        }
        if has_gltf(&files) && !as_motion {
            self.unfinished.clone_from(&files);
        }
        let open = self.project().ok().cloned();
        let project = take_drop(open.as_ref(), &files, as_motion, &mut self.previewer)?;
        self.commit(project, view)
    }
}
