//! Exports weights to a table, and imports them again.

use std::collections::HashMap;

use super::operations::each_row;
use super::table::{self, MeshTable};
use super::{Board, EditReport, Selection, selection};
use crate::asset::{Asset, Instance, Layout};
use crate::character::no_weights;
use crate::error::{Checked, Error, Fault};
use crate::patterns::{Named, unique_names};
use crate::weights::{Influence, Outcome, distance, total};

/// The form of an export.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// An object for each vertex.
    Json,
    /// A line for each weight, for spreadsheets.
    Csv,
}

/// The selected vertices' weights as text that [`import_weights`] reads back exactly.
pub fn export_weights(asset: &Asset, selection: &Selection, format: TableFormat) -> Result<String, Error> {
    let export = || {
        let layout = Layout::read(asset)?;
        let boards = Board::read_all(asset, &layout, |instance| asset.has_weights(instance), &[])?;
        if boards.is_empty() {
            return Err(no_weights());
        }
        let (names, mut tables) = (mesh_names(&layout), Vec::new());
        for (board, strengths) in boards.iter().zip(selection::strengths(&boards, selection)?) {
            let joints = board.rig.skeleton.unique_names();
            for (submesh, instance) in board.geometry.instances.iter().enumerate() {
                let row = |vertex: usize| {
                    board
                        .weights
                        .row(vertex)
                        .iter()
                        .map(|influence| (joints[influence.joint as usize].clone(), influence.weight))
                        .collect()
                };
                let rows = board
                    .geometry
                    .numbered_vertices(submesh)
                    .enumerate()
                    .filter(|&(_, vertex)| strengths[vertex] > 0.0)
                    .map(|(number, vertex)| (number, row(vertex)))
                    .collect();
                tables.push(MeshTable {
                    name: names[&instance.node].clone(),
                    fingerprint: asset.fingerprint(instance.mesh)?,
                    rows,
                });
            }
        }
        tables.retain(|table| !table.rows.is_empty());
        if tables.is_empty() {
            return Err(selection::nothing_selected());
        }
        Ok(if format == TableFormat::Json { table::to_json(&tables) } else { table::to_csv(&tables) })
    };
    export().map_err(|fault| asset.blame(fault))
}

/// Applies the weights in `table`, which is JSON or CSV and is called `table_name` in messages. Only
/// selected vertices change, and locked joints do not. A mesh whose vertices have changed is refused.
pub fn import_weights(
    mut asset: Asset,
    table_name: &str,
    table: &[u8],
    selection: &Selection,
    locks: &[String],
) -> Result<(Asset, EditReport), Error> {
    let in_table = |fault: Fault| fault.in_file(table_name);
    let tables = table::parse(table).map_err(in_table)?;
    if tables.iter().all(|table| table.rows.is_empty()) {
        return Err(in_table(Fault::new("", "it lists no weights", "export the weights again")));
    }
    let layout = Layout::read(&asset).map_err(|fault| asset.blame(fault))?;
    let names = mesh_names(&layout);
    let find = |table: &MeshTable| {
        let unknown =
            || Named::new("mesh", names.values().map(|name| vec![name.as_str()])).unknown("the name", &table.name);
        names.iter().find(|entry| entry.1.trim() == table.name.trim()).map(|entry| *entry.0).ok_or_else(unknown)
    };
    let nodes: Vec<usize> = tables.iter().map(find).collect::<Checked<_>>().map_err(in_table)?;
    let wanted = |instance: &Instance| asset.has_weights(instance) || nodes.contains(&instance.node);
    let mut boards = Board::read_all(&asset, &layout, wanted, locks).map_err(|fault| asset.blame(fault))?;
    let strengths = selection::strengths(&boards, selection).map_err(|fault| asset.blame(fault))?;

    let mut report = EditReport::default();
    for (board, strengths) in boards.iter_mut().zip(strengths) {
        let listed = listed_rows(&asset, board, &tables, &nodes).map_err(in_table)?;
        import_rows(board, &listed, &strengths, &mut report);
        let is_new = |submesh: usize| board.changed[submesh] && !asset.has_weights(&board.geometry.instances[submesh]);
        if let Some(vertex) = (0..board.weights.len())
            .find(|&vertex| board.weights.row(vertex).is_empty() && is_new(board.geometry.mesh.submesh_of(vertex)))
        {
            let name = &board.geometry.instances[board.geometry.mesh.submesh_of(vertex)].name;
            return Err(in_table(Fault::new(
                "",
                format!("'{name}' has no weights yet, and not all its vertices get some"),
                "bind it first, or import a whole export",
            )));
        }
    }
    Board::write_all(&mut asset, &layout, &boards).map_err(|fault| asset.blame(fault))?;
    Ok((asset, report))
}

/// By node: a name for each mesh that no other has.
fn mesh_names(layout: &Layout) -> std::collections::BTreeMap<usize, String> {
    let instances: std::collections::BTreeMap<usize, &str> = layout
        .rigs
        .iter()
        .flat_map(|rig| &rig.instances)
        .map(|instance| (instance.node, instance.name.as_str()))
        .collect();
    instances.keys().copied().zip(unique_names(instances.values().copied())).collect()
}

/// The tables' rows by the board's vertices. `nodes` has each table's mesh node.
fn listed_rows(
    asset: &Asset,
    board: &Board,
    tables: &[MeshTable],
    nodes: &[usize],
) -> Checked<HashMap<usize, Vec<Influence>>> {
    let names = board.rig.skeleton.unique_names();
    // Spreadsheets drop the spaces around a name; the exact name wins.
    let joint_of: HashMap<&str, u32> =
        names.iter().map(|name| name.trim()).zip(0..).chain(names.iter().map(String::as_str).zip(0..)).collect();
    let mut listed = HashMap::new();
    for (table, node) in tables.iter().zip(nodes) {
        let Some(submesh) = board.geometry.instances.iter().position(|instance| instance.node == *node) else {
            continue;
        };
        if !asset.fingerprint(board.geometry.instances[submesh].mesh)?.eq_ignore_ascii_case(&table.fingerprint) {
            let cause = format!(
                "the vertices of '{}' in {} have changed since these weights were exported",
                table.name,
                asset.name()
            );
            return Err(Fault::new(
                "",
                cause,
                "import into the file that they came from, and carry them over with `autorig transfer`",
            ));
        }
        let vertices: Vec<usize> = board.geometry.numbered_vertices(submesh).collect();
        for (&number, row) in &table.rows {
            let place = || format!("mesh '{}', vertex {number}", table.name);
            let vertex = *vertices.get(number).ok_or_else(|| {
                Fault::new(place(), format!("the mesh has {} vertices", vertices.len()), "count from 0")
            })?;
            let unknown = |name: &str| Fault {
                place: place(),
                ..Named::new("joint", names.iter().map(|name| vec![name.as_str()])).unknown("the name", name)
            };
            let influence = |(name, weight): &(String, f32)| {
                Ok(Influence { joint: *joint_of.get(name.as_str()).ok_or_else(|| unknown(name))?, weight: *weight })
            };
            let row: Vec<Influence> =
                row.iter().filter(|entry| entry.1 > 0.0).map(influence).collect::<Checked<_>>()?;
            // Primitives that share vertices list them twice, and the edited line counts.
            if !listed.contains_key(&vertex) || distance(&row, board.weights.row(vertex)) > 0.0 {
                listed.insert(vertex, row);
            }
        }
    }
    Ok(listed)
}

fn import_rows(board: &mut Board, listed: &HashMap<usize, Vec<Influence>>, strengths: &[f64], report: &mut EditReport) {
    // A twin that is not listed, or is listed as it already is, follows one that changes.
    let is_change =
        |vertex: usize| listed.get(&vertex).is_some_and(|row| distance(row, board.weights.row(vertex)) > 0.0);
    let mut leaders: HashMap<u32, usize> = HashMap::new();
    for vertex in (0..board.weights.len()).rev().filter(|&vertex| is_change(vertex)) {
        leaders.insert(board.welded.point_of[vertex], vertex);
    }
    let source = |vertex: usize| {
        let leader = leaders
            .get(&board.welded.point_of[vertex])
            .copied()
            .filter(|&leader| distance(board.weights.row(leader), board.weights.row(vertex)) == 0.0);
        Some(&listed[&if is_change(vertex) { vertex } else { leader? }]).filter(|_| strengths[vertex] > 0.0)
    };
    let (weights, outcomes) = each_row(board, |vertex, row| {
        let (wanted, strength) = (source(vertex)?, strengths[vertex] as f32);
        let locks =
            crate::weights::Locks { capacity: board.locks(vertex).capacity.max(wanted.len()), ..board.locks(vertex) };
        if strength == 1.0
            && (total(wanted) - 1.0).abs() <= 1.5e-7 * wanted.len() as f64
            && !wanted.iter().chain(row.iter()).any(|influence| locks.is_locked(influence))
        {
            wanted.clone_into(row);
            return Some(Outcome::Done);
        }
        let mut blend = Vec::new();
        crate::weights::add_scaled(&mut blend, row, 1.0 - strength);
        crate::weights::add_scaled(&mut blend, wanted, strength);
        Some(locks.copy(row, blend))
    });
    let rescaled = (0..board.weights.len())
        .filter_map(source)
        .filter(|row| !row.is_empty() && (total(row) - 1.0).abs() > 1e-3)
        .count();
    if rescaled > 0 {
        report.warnings.push(format!("the weights of {rescaled} vertices did not sum to 1, and were normalized"));
    }
    report.selected += listed.keys().filter(|&&vertex| strengths[vertex] > 0.0).count();
    board.accept(weights, &outcomes, report);
}
