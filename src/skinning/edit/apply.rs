//! Applies an edit to the characters of one file.

use super::editor::{Editor, Fresh};
use super::import::Listed;
use super::options::{Edit, Operation};
use super::report::EditReport;
use super::{import, operations, selection};
use crate::model::MOST_INFLUENCES;
use crate::model::check_influence_limit;
use crate::support::error::Checked;
use crate::support::setting::Setting;
use crate::support::warning::WarningKind;

/// With `fresh`, the edit keeps to what a bind has just solved. `listed` has, for each editor, the rows that an import
/// or a transfer brings.
pub fn edit_all(editors: &mut [Editor], edit: &Edit, listed: &[Listed], fresh: Option<&Fresh>) -> Checked<EditReport> {
    edit_selected(editors, edit, selection::strengths(editors, &edit.selection)?, listed, fresh)
}

/// The same, with the `strengths` of the edit's selection.
pub fn edit_selected(
    editors: &mut [Editor],
    edit: &Edit,
    mut strengths: Vec<Vec<f64>>,
    listed: &[Listed],
    fresh: Option<&Fresh>,
) -> Checked<EditReport> {
    edit.max_influences.into_iter().try_for_each(check_influence_limit)?;
    let mut report = EditReport::default();
    let selected = |strengths: &Vec<f64>| strengths.iter().filter(|&&strength| strength > 0.0).count();
    let selects_any = |strengths: &[Vec<f64>]| strengths.iter().any(|strengths| selected(strengths) > 0);
    if !selects_any(&strengths) {
        return if matches!(edit.operation, Operation::Import(_)) {
            Ok(report)
        } else {
            Err(selection::nothing_selected())
        };
    }
    if let Some(fresh) = fresh {
        editors.iter().zip(&mut strengths).for_each(|(editor, strengths)| editor.confine(fresh, strengths));
        if !selects_any(&strengths) {
            report
                .warnings
                .push(WarningKind::NothingToDo.saying("it selects only meshes that were not bound, and was skipped"));
            return Ok(report);
        }
    }
    let (mut missing_joint, mut is_applied) = (None, false);
    for ((editor, strengths), listed) in
        editors.iter_mut().zip(&strengths).zip(listed).filter(|entry| selected(entry.0.1) > 0)
    {
        // In a file with several skeletons, a joint's name picks one of them.
        if let Operation::Set(name, _) | Operation::Add(name, _) | Operation::Move(_, name) | Operation::Remove(name) =
            &edit.operation
            && let Err(fault) = editor.character.skeleton.named().matching(Setting("joint"), name)
        {
            missing_joint = Some(fault);
            continue;
        }
        is_applied = true;
        let ordered = edit.max_influences.or(fresh.map(|fresh| fresh.max_influences));
        let had = editor.influence_limit();
        set_capacities(editor, &edit.operation, ordered, had, listed);
        let (weights, outcomes) = operations::run(editor, &edit.operation, strengths, listed)?;
        let is_reached =
            |vertex: &usize| strengths[*vertex] > 0.0 && (listed.is_empty() || listed.contains_key(vertex));
        report.selected += (0..strengths.len()).filter(is_reached).count();
        report.warnings.extend(WarningKind::WeightsDiffer.each(import::warnings(editor, listed, strengths)));
        editor.accept(weights, &outcomes, &mut report);
        if let (None, Some(had), Some(has)) = (ordered, had, editor.influence_limit()) {
            // Engines read four anyway, so only a tighter limit was someone's choice.
            report.warnings.extend((had < has && had < 4).then(|| {
                WarningKind::WeightsDiffer.saying(format!(
                    "no vertex followed more than {had} joints, and now some follow {has}; {} {had} keeps that limit",
                    Setting("max_influences")
                ))
            }));
        }
    }
    missing_joint.filter(|_| !is_applied).map_or(Ok(report), Err)
}

/// An edit that names its joint, or replaces every row, may use all the room that a mesh has. Any other spreads joints
/// by itself, and must not undo a limit.
fn set_capacities(
    editor: &mut Editor,
    operation: &Operation,
    ordered: Option<usize>,
    had: Option<usize>,
    listed: &Listed,
) {
    let may_fill_room = matches!(operation, Operation::Set(..) | Operation::Add(..))
        || listed.len() == editor.character.positions().len();
    let kept = had.filter(|_| !may_fill_room);
    for (capacity, instance) in editor.capacities.iter_mut().zip(&editor.character.geometry.instances) {
        let room = if instance.has_weights() { *capacity } else { MOST_INFLUENCES };
        *capacity = ordered.unwrap_or(kept.map_or(room, |kept| kept.min(room)));
    }
}
