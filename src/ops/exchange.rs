//! Exports weights to a table, and imports them again.

use super::edit::edit_weights;
use super::edit::open_editors;
use super::listing::mesh_names;
use super::load;
use crate::formats::tables::csv::to_csv;
use crate::formats::tables::json::to_json;
use crate::math::to_f32;
use crate::model::MeshTable;
use crate::model::{Character, Instance, no_weights};
use crate::ops::asset::Asset;
use crate::skinning::edit::options::Selection;
use crate::skinning::edit::options::{Edit, EditSource, Operation};
use crate::skinning::edit::report::EditReport;
use crate::skinning::edit::selection;
use crate::support::error::Error;

/// The form of an export.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// An object for each vertex.
    Json,
    /// A line for each weight, for spreadsheets.
    Csv,
    /// The same with each vertex's position, by which it is found again after the vertices are renumbered.
    CsvWithPositions,
}

/// The selected vertices' weights as text that [`import_weights`] reads back exactly.
///
/// ```
/// use autorig::{Selection, TableFormat};
///
/// let asset = autorig::Asset::open("fixtures/mannequin.glb", &Default::default())?;
/// let (skinned, _) = autorig::bind(asset, &Default::default())?;
/// let table = autorig::export_weights(&skinned, &Selection::default(), TableFormat::Csv)?;
/// let (_, report) = autorig::import_weights(skinned, "weights.csv", table.as_bytes(), &Selection::default(), &[])?;
/// assert_eq!(report.changed, 0);
/// # Ok::<(), autorig::Error>(())
/// ```
pub fn export_weights(asset: &Asset, selection: &Selection, format: TableFormat) -> Result<String, Error> {
    let export = |character: &Character| {
        let layout = load::layout(character)?;
        let editors = open_editors(character, &layout, Instance::has_weights, selection, &[])?;
        if editors.is_empty() {
            return Err(no_weights());
        }
        let (names, mut tables) = (mesh_names(&layout), Vec::new());
        for (editor, strengths) in editors.iter().zip(selection::strengths(&editors, selection)?) {
            let joints = editor.character.skeleton.unique_names();
            for (submesh, instance) in editor.character.geometry.instances.iter().enumerate() {
                let row = |vertex: usize| {
                    editor
                        .character
                        .weights
                        .row(vertex)
                        .iter()
                        .map(|influence| (joints[influence.joint].clone(), influence.weight))
                        .collect()
                };
                let selected = || {
                    let numbered = editor.character.geometry.numbered_vertices(submesh).enumerate();
                    numbered.filter(|&(_, vertex)| strengths[vertex] > 0.0)
                };
                let placed = selected().filter(|_| format == TableFormat::CsvWithPositions);
                tables.push(MeshTable {
                    name: names[&instance.node].clone(),
                    fingerprint: character.fingerprint(instance.mesh)?,
                    rows: selected().map(|(number, vertex)| (number, row(vertex))).collect(),
                    positions: placed
                        .map(|(number, vertex)| (number, to_f32(&editor.character.positions()[vertex])))
                        .collect(),
                });
            }
        }
        tables.retain(|table| !table.rows.is_empty());
        if tables.is_empty() {
            return Err(selection::nothing_selected());
        }
        Ok(if format == TableFormat::Json { to_json(&tables) } else { to_csv(&tables) })
    };
    asset.ask(export)
}

/// Applies the weights in `table`, which is JSON or CSV and is called `table_name` in messages. Only
/// selected vertices change, and locked joints do not. A mesh whose vertices have changed is refused,
/// unless the table has their positions.
/// [`export_weights`] has an example.
pub fn import_weights(
    asset: Asset,
    table_name: &str,
    table: &[u8],
    selection: &Selection,
    locks: &[String],
) -> Result<(Asset, EditReport), Error> {
    let mut edit = Edit::new(Operation::Import(EditSource::new(table_name, table)));
    (edit.selection, edit.locks) = (selection.clone(), locks.to_vec());
    edit_weights(asset, &edit)
}
