//! From a character to its bones, parts and weights.

use std::mem::take;

use super::request::{Request, Stage, Treatment};
use super::solver::{Solution, Solver};
use crate::anatomy::bones::Bones;
use crate::anatomy::parts::{Part, PartRule};
use crate::model::{
    CharacterView, Findings, Influence, Locks, Proxy, Shell, Surface, Weights, Welded, defects, in_mesh, merge_rows,
};
use crate::support::error::Checked;

/// What was decided about a character.
pub struct Study {
    /// A dense one has lost its triangles.
    pub welded: Welded,
    pub findings: Findings,
    pub bones: Bones,
    /// Warnings on the choice of joints.
    pub doubts: Vec<String>,
    /// For each of the welded mesh's islands.
    pub parts: Vec<Part>,
    /// A row for each of the character's vertices, if a solve was asked for.
    pub weights: Weights,
    /// Vertices that the solve did not reach, and that went to the nearest bone.
    pub unsolved_vertices: usize,
    /// Vertices that stay as they were, because all their new joints are locked.
    pub stuck_vertices: usize,
    /// Locked joints that would deform, and have no weight.
    pub starved_joints: Vec<usize>,
}

pub fn study(character: &CharacterView, request: &Request) -> Checked<Study> {
    let mesh = &character.geometry.mesh;
    request.begin(Stage::Weld);
    let is_rigid = |submesh: usize| matches!(request.treatments[submesh], Treatment::Bind(PartRule::Rigid(_)));
    let mut welded = Welded::keeping_apart(mesh, None, is_rigid);
    let pinned = request.treatments.contains(&Treatment::Keep).then(|| {
        let is_kept = |vertex: usize| request.treatments[mesh.submesh_of(vertex)] == Treatment::Keep;
        welded.first_rows(&character.weights.map(|vertex, row| row.retain(|_| is_kept(vertex))))
    });

    request.begin(Stage::Surface);
    let solve_on = |welded: &Welded, surface: Surface, proxy: Option<&Proxy>| {
        Solver { character, request, welded, pinned: pinned.as_ref(), surface, proxy }.run()
    };
    let (solution, findings) = if Proxy::is_worthwhile(&welded) {
        let joints = character.skeleton.heads_in(welded.frame);
        let (begun, is_regular) = Proxy::first_step(&welded, &joints, |fans| fans.regular_points());
        // Only the count of defects needs these any more, and a large mesh's weights need their memory.
        let (triangles, sources) = (take(&mut welded.triangles), take(&mut welded.sources));
        let welded = &welded;
        rayon::join(
            || {
                let proxy = begun.coarse_enough(&joints);
                solve_on(welded, Surface::of(&proxy.points, &proxy.triangles), Some(&proxy))
            },
            move || Findings::new(mesh, welded, in_mesh(defects(&welded.points, &triangles, &is_regular), &sources), 0),
        )
    } else {
        let mut shell = Shell::new(&welded.points, &welded.triangles);
        let defects = in_mesh(take(&mut shell.defects), &welded.sources);
        rayon::join(
            || solve_on(&welded, Surface::new(welded.points.clone(), shell), None),
            || Findings::new(mesh, &welded, defects, 0),
        )
    };
    let Solution { bones, doubts, parts, weights, unsolved_vertices } = solution?;
    let starved_joints = if request.has_locks() { starved_joints(character, request, &bones) } else { Vec::new() };
    let (weights, stuck_vertices) =
        if request.has_locks() { around_locks(character, request, &weights) } else { (weights, 0) };
    Ok(Study { welded, findings, bones, doubts, parts, weights, unsolved_vertices, stuck_vertices, starved_joints })
}

fn starved_joints(character: &CharacterView, request: &Request, bones: &Bones) -> Vec<usize> {
    let mut is_used = vec![false; character.skeleton.len()];
    character.weights.rows(0..character.weights.len()).iter().for_each(|influence| is_used[influence.joint] = true);
    (0..is_used.len())
        .filter(|&joint| request.joints.locked[joint] && bones.is_guessed_deforming[joint] && !is_used[joint])
        .collect()
}

/// The locked joints' old weights, with the solved ones in what they leave; and how many rows had none to give.
fn around_locks(character: &CharacterView, request: &Request, solved: &Weights) -> (Weights, usize) {
    let locked = &request.joints.locked;
    let fill = |row: &mut Vec<Influence>, wanted| {
        // Locked joints are never dropped, even if they fill the limit by themselves.
        let held = row.iter().filter(|influence| locked[influence.joint]).count();
        Locks { locked, capacity: request.max_influences.max(held + 1) }.fill(row, wanted)
    };
    merge_rows(&character.weights, &character.skeleton.substitutes(locked), |vertex| solved.row(vertex).to_vec(), fill)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{JointId, samples, weight_of};
    use crate::skinning::request::Method;

    #[test]
    fn an_arm_blends_at_its_elbow_and_nowhere_else() {
        let arm = samples::character(&samples::ARM_JOINTS, &[samples::arm_shape()], |_| Vec::new());
        let request = Request {
            method: Method::Heat,
            falloff: 0.5,
            max_influences: 4,
            joints: &Default::default(),
            treatments: &[Treatment::default()],
            progress: None,
            solve: true,
        };
        let weights = study(&arm, &request).unwrap().weights;
        for (vertex, position) in arm.positions().iter().enumerate() {
            let expected = match position.y {
                ..0.5 => 0.0..=0.0,
                1.5.. => 1.0..=1.0,
                0.95..1.05 => 0.2..=0.8,
                _ => 0.0..=1.0,
            };
            assert!(expected.contains(&weight_of(weights.row(vertex), JointId(1))), "at {position:?}");
        }
    }
}
