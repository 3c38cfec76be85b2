//! What the page's panels show of a project. `viewer/src/studio/protocol.ts` is the other side.

use anyhow::Result;
use serde_json::{Value, json};

use super::commands::{Download, shown_command};
use super::preview::Shown;
use super::project::{Origin, Project};
use super::scratch::without_scratch_folders;
use crate::cli::flag_names::in_flags;
use crate::ops::identity::Rigging;

pub fn project_status(project: &Project, shown: Option<&Shown>) -> Result<Value> {
    let download = |format: Download| {
        let command = shown_command(project, format)?;
        Ok(json!({"format": format.extension(), "name": format.file_name(project), "command": command}))
    };
    let files: Value = project.saved_files().iter().map(|(name, text)| json!({"name": name, "text": text})).collect();
    Ok(json!({
        "id": project.model.id,
        "name": project.model.name,
        "isOnDisk": matches!(project.model.origin, Origin::Disk { .. }),
        "job": project.job(),
        "cameRigged": project.rigging != Rigging::Bare,
        "settings": project.settings,
        "fit": shown.and_then(|shown| fit_status(project, shown)),
        "edits": project.edits.len(),
        "clips": project.clips.iter().map(|clip| clip.name.as_str()).collect::<Value>(),
        "warnings": for_the_page(shown.map_or(&[], |shown| &shown.warnings)),
        "downloads": Download::ALL.into_iter().map(download).collect::<Result<Value>>()?,
        "files": files,
    }))
}

fn fit_status(project: &Project, shown: &Shown) -> Option<Value> {
    let (report, retouch) = (shown.rigged.fit.as_ref()?, &shown.rigged.retouch);
    let pinned = retouch.names.iter().filter(|(default, _)| retouch.pinned.contains(default));
    Some(json!({
        "body": report.body,
        "confidence": report.confidence,
        "doubtful": report.doubtful,
        "movable": retouch.names.iter().map(|(_, name)| name.as_str()).collect::<Value>(),
        "pinned": pinned.map(|(_, name)| name.as_str()).collect::<Value>(),
        "removed": project.markers.remove,
        "fusedLimbs": report.fused_limbs,
    }))
}

pub fn in_users_terms(message: &str) -> String {
    in_flags(&without_scratch_folders(message))
}

/// Each message once.
pub fn for_the_page(messages: &[String]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    messages.iter().map(|message| in_users_terms(message)).filter(|message| seen.insert(message.clone())).collect()
}
