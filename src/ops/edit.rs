//! Repeatable corrections to existing weights.

use super::asset::Asset;
use super::listing::Listing;
use super::load;
use super::open::read_weight_tables;
use super::transfer::weights_from;
use crate::editing::weights::{SkinUpdate, set_weights};
use crate::model::{Character, CharacterView, Instance, Layout, gather_material_uses, no_weights, normalize};
use crate::skinning::edit::apply::edit_all;
use crate::skinning::edit::editor::{Editor, Fresh};
use crate::skinning::edit::import::Listed;
use crate::skinning::edit::options::{Edit, EditSource, Operation, Selection};
use crate::skinning::edit::report::EditReport;
use crate::skinning::edit::selection::nothing_selected;
use crate::skinning::edit::stroke::Painter;
use crate::support::error::{Checked, Error, Fault};
use crate::support::setting::Setting;
use crate::support::warning::{Warning, WarningKind};

/// Applies an edit. Weights that it does not touch keep their exact values, and meshes keep their format.
///
/// ```
/// use autorig::{Edit, Operation};
///
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// let (_, report) = autorig::edit_weights(skinned, &Edit::new(Operation::Limit(2)))?;
/// assert!(report.changed > 0);
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn edit_weights(asset: Asset, edit: &Edit) -> Result<(Asset, EditReport), Error> {
    asset.change(|character| apply_edit(character, edit, None))
}

pub fn apply_edit(character: &mut Character, edit: &Edit, fresh: Option<&Fresh>) -> Checked<EditReport> {
    let layout = load::layout(character)?;
    let listing = match &edit.operation {
        Operation::Import(table) => Some(
            read_weight_tables(&table.bytes)
                .and_then(|tables| Listing::new(tables, &layout))
                .map_err(|fault| fault.lying_in(&table.name))?,
        ),
        _ => None,
    };
    // A table may give a mesh its first weights.
    let wanted = |instance: &Instance| {
        instance.has_weights() || listing.as_ref().is_some_and(|listing| listing.nodes.contains(&instance.node))
    };
    let mut editors = open_editors(character, &layout, wanted, &edit.selection, &edit.locks)?;
    if editors.is_empty() {
        return Err(no_weights());
    }
    if edit.selection.stroke.is_some() {
        let mut painter = Painter::new(editors);
        let report = Some(painter.paint(edit, fresh)?).filter(|done| done.selected > 0).ok_or_else(nothing_selected)?;
        return set_edited_weights(character, &layout, &painter.editors).map(|()| report);
    }
    let mut warnings = Vec::new();
    let brought = |editor: &Editor| match (&edit.operation, &listing) {
        (Operation::Import(table), Some(listing)) => {
            listing.rows_for(character, &editor.character, &mut warnings).map_err(|fault| fault.lying_in(&table.name))
        }
        (Operation::Transfer(source, meshes), _) => {
            transferred(source, meshes, &editor.character, &mut warnings).map_err(|fault| fault.lying_in(&source.name))
        }
        _ => Ok(Listed::new()),
    };
    let listed: Vec<Listed> = editors.iter().map(brought).collect::<Checked<_>>()?;
    let mut report = edit_all(&mut editors, edit, &listed, fresh)?;
    report.warnings.extend(warnings);
    editors.iter().try_for_each(refuse_half_weighted)?;
    set_edited_weights(character, &layout, &editors)?;
    Ok(report)
}

/// Applies numbered edits that each have a stroke, reading and writing the meshes only once. Returns the warnings.
pub fn apply_strokes(
    character: &mut Character,
    edits: &[(usize, Edit)],
    fresh: Option<&Fresh>,
) -> Checked<Vec<Warning>> {
    let layout = load::layout(character)?;
    let materials = edits.iter().flat_map(|(_, edit)| edit.selection.materials.clone()).collect();
    let editors =
        open_editors(character, &layout, Instance::has_weights, &Selection { materials, ..Default::default() }, &[])?;
    if editors.is_empty() {
        return Err(no_weights());
    }
    let (mut painter, mut warnings) = (Painter::new(editors), Vec::new());
    for (number, edit) in edits {
        let mut paint = || {
            let locked = layout.by_rig(&layout.named_joints().select(Setting("locks"), &edit.locks)?);
            painter.editors.iter_mut().for_each(|editor| editor.locked.clone_from(&locked[editor.rig]));
            painter.paint(edit, fresh)
        };
        let step = format!("edit {number}");
        // That a brush ran into locks is no news to whoever painted.
        let mut report = paint().map_err(|fault| fault.during(&step))?;
        if report.selected == 0 && report.warnings.is_empty() {
            report.warnings.push(WarningKind::NothingToDo.saying("its stroke reaches no vertex"));
        }
        warnings.extend(report.warnings.iter().map(|warning| warning.within(&step)));
    }
    set_edited_weights(character, &layout, &painter.editors)?;
    Ok(warnings)
}

fn transferred(
    source: &EditSource,
    meshes: &[String],
    target: &CharacterView,
    warnings: &mut Vec<Warning>,
) -> Checked<Listed> {
    let source = Asset::read_donor(&source.name, source.bytes.to_vec().into())?;
    let weights = weights_from(&source.character, meshes, target, warnings)?;
    let row = |vertex: usize| {
        let mut row = weights.row(vertex).to_vec();
        normalize(&mut row, 1.0);
        (vertex, row)
    };
    Ok((0..weights.len()).map(row).collect())
}

fn refuse_half_weighted(editor: &Editor) -> Checked<()> {
    let CharacterView { geometry, weights, .. } = &editor.character;
    let mut meshes = geometry.instances.iter().zip(&geometry.mesh.submeshes).zip(&editor.changed);
    let half_done = meshes.find(|((instance, submesh), changed)| {
        **changed && !instance.has_weights() && submesh.vertices.clone().any(|vertex| weights.row(vertex).is_empty())
    });
    half_done.map_or(Ok(()), |((instance, _), _)| {
        let cause = format!("'{}' has no weights yet, and not all its vertices get some", instance.name);
        Err(Fault::new("", cause, "bind it first, or import a whole export"))
    })
}

/// One for each rig that has a mesh which is `wanted`.
pub fn open_editors(
    character: &Character,
    layout: &Layout,
    wanted: impl Fn(&Instance) -> bool,
    selection: &Selection,
    locks: &[String],
) -> Checked<Vec<Editor>> {
    let locked = layout.by_rig(&layout.named_joints().select(Setting("locks"), locks)?);
    let mut editors = Vec::new();
    for (index, (rig, locked)) in layout.rigs.iter().zip(locked).enumerate() {
        let instances: Vec<Instance> = rig.instances.iter().filter(|instance| wanted(instance)).cloned().collect();
        if !instances.is_empty() {
            let mut editor = Editor::new(index, load::view(character, layout, rig, instances, |_| true)?, locked);
            if !selection.materials.is_empty() {
                editor.materials = gather_material_uses(character, &editor.character.geometry)?;
            }
            editors.push(editor);
        }
    }
    Ok(editors)
}

/// Each mesh keeps its format.
fn set_edited_weights(character: &mut Character, layout: &Layout, editors: &[Editor]) -> Checked<()> {
    let updates = editors.iter().map(|editor| SkinUpdate {
        rig: &layout.rigs[editor.rig],
        geometry: &editor.character.geometry,
        weights: &editor.character.weights,
        submeshes: (0..editor.changed.len()).filter(|&submesh| editor.changed[submesh]).collect(),
    });
    set_weights(character, layout, &updates.collect::<Vec<_>>(), None)
}
