//! Finds the joints that take over from removed ones.

use super::editor::Editor;
use crate::math::Laplacian;
use crate::model::{Shell, Weights, normalize, total};
use crate::skinning::diffusion::Stiffness;
use crate::support::error::{Checked, Fault};

/// How hard a point's own remaining joints hold it, against stiffness weights near one.
const HELD: f64 = 100.0;
/// A pull so weak that it decides only on an island that no other joint moves.
const LAST_RESORT: f64 = 1e-9;
/// Weights below this are left out of the solution.
const CUTOFF: f64 = 0.01;

/// For each welded point, a row without the `removed` joints or the locked ones: its own others where it has any,
/// the smoothest blend of those around it elsewhere, and the joint above on an island that has none.
pub fn neighbours_weights(editor: &Editor, removed: &[bool]) -> Checked<Weights> {
    let (welded, skeleton) = (&editor.welded, &editor.character.skeleton);
    let barred: Vec<bool> = removed.iter().zip(&editor.locked).map(|(removed, locked)| removed | locked).collect();
    if !barred.contains(&false) {
        return Err(Fault::new("", "no joint would be left to take the weight", "make the pattern narrower"));
    }
    let (rows, substitutes) = (welded.first_rows(&editor.character.weights), skeleton.substitutes(&barred));
    let others = rows.map(|_, row| row.retain(|influence| !barred[influence.joint]));
    let targets = rows.reassigned(|joint| substitutes[joint]).map(|point, row| {
        if !others.row(point).is_empty() {
            others.row(point).clone_into(row);
        }
        normalize(row, 1.0);
    });
    let pulls = (0..rows.len()).map(|point| LAST_RESORT + HELD * total(others.row(point))).collect();
    let shell = Shell::new(&welded.points, &welded.triangles);
    let laplacian = Laplacian::new(&welded.points, &shell.triangles, &shell.mates);
    let Some(diffusion) = Stiffness::new(rows.len(), laplacian.edges.iter().copied()).with_pulls(pulls) else {
        return Ok(targets);
    };
    Ok(diffusion.solve(&targets, skeleton.len(), CUTOFF).map(|point, row| {
        if row.is_empty() {
            row.extend(targets.row(point));
        }
        normalize(row, 1.0);
    }))
}
