//! Copies weights from one side to the other, on a mesh that need not be exactly symmetric.

use std::collections::HashMap;

use super::operations::{Edited, each_row};
use super::{Board, Side};
use crate::error::{Checked, Fault};
use crate::geometry::Vec3;
use crate::mesh::{NONE, Surface};
use crate::skeleton::{Mirror, names};
use crate::weights::{Influence, Weights, add_scaled};

/// How far a nameless joint may be from its counterpart's image, in diagonals.
const JOINT_TOLERANCE: [f64; 2] = [1e-3, 0.01];
/// Vertices this near the plane are on it.
const ON_PLANE: f64 = 1e-4;
/// A vertex copies from its own mesh, unless that is farther than this from its image.
const SAME_MESH: f64 = 0.02;

pub fn run(board: &Board, from: Side, strengths: &[f64]) -> Checked<Edited> {
    let (welded, mesh) = (&board.welded, &board.geometry.mesh);
    let mirror = find_mirror(board)?;
    let surface = Surface::of(&welded.points, &welded.triangles);
    let rows = welded.first_rows(&board.weights);
    let submesh_of_point = |point: u32| mesh.submesh_of(welded.vertex_of[point as usize] as usize);
    let submesh_of_island: Vec<usize> =
        surface.islands.iter().map(|island| submesh_of_point(island.points[0])).collect();
    let toward_target = if from == Side::Left { -1.0 } else { 1.0 };
    // All of the image on the far side, and half on the plane, which makes that symmetric too.
    let share_at = |point: usize| match mirror.height(&welded.points[point]) * toward_target {
        height if height.abs() < ON_PLANE => 0.5,
        height => f64::from(height > 0.0),
    };

    let images = Weights::build(welded.points.len(), |point, row| {
        if share_at(point) * strengths[welded.vertex_of[point] as usize] == 0.0 {
            return;
        }
        let (image, mut found) = (mirror.reflect(&welded.points[point]), Vec::new());
        let own = welded.island_of[point];
        let in_own_mesh = || {
            surface.closest(&image, SAME_MESH, |island| {
                own != NONE && submesh_of_island[island] == submesh_of_island[own as usize]
            })
        };
        if let Some(twin) = welded.point_at(&image) {
            found.extend(rows.row(twin as usize));
        } else if let Some(place) = in_own_mesh().or_else(|| surface.closest(&image, f64::INFINITY, |_| true)) {
            rows.blend_into(&mut found, surface.corners_of(&place));
        }
        for influence in found {
            add_scaled(
                row,
                &[Influence {
                    joint: mirror.counterparts[influence.joint as usize].unwrap_or(influence.joint),
                    ..influence
                }],
                1.0,
            );
        }
    });
    Ok(each_row(board, |vertex, row| {
        let point = welded.point_of[vertex] as usize;
        let (share, mut wanted) = ((share_at(point) * strengths[vertex]) as f32, Vec::new());
        add_scaled(&mut wanted, row, 1.0 - share);
        add_scaled(&mut wanted, images.row(point), share);
        (share > 0.0).then(|| board.locks(vertex).fill(row, wanted))
    }))
}

/// Pairs joints by name and then by position. The plane's normal points to the character's left.
fn find_mirror(board: &Board) -> Checked<Mirror> {
    let skeleton = &board.rig.skeleton;
    let heads: Vec<Vec3> = skeleton.joints.iter().map(|joint| board.welded.frame.to_unit(&joint.position())).collect();
    let by_name: HashMap<&str, usize> = skeleton.joints.iter().map(|joint| joint.name.as_str()).zip(0..).collect();
    let pairs: Vec<(usize, usize)> = (0..skeleton.len())
        .filter_map(|left| Some((left, *by_name.get(names::right_of(&skeleton.joints[left].name)?.as_str())?)))
        .collect();
    let by_position = JOINT_TOLERANCE.iter().find_map(|&tolerance| Mirror::find(skeleton, &heads, tolerance));
    Mirror::from_pairs(&heads, &pairs, by_position).ok_or_else(|| {
        Fault::new(
            "",
            "no joints pair up, by name or by position",
            "name the two sides alike, with .L and .R, Left and Right, or _l and _r",
        )
    })
}
