//! Copies weights from one side to the other, on a mesh that need not be exactly symmetric.

use std::collections::HashMap;

use super::operations::{Edited, each_row};
use super::{Board, Side};
use crate::error::{Checked, Fault};
use crate::geometry::Vec3;
use crate::mesh::{NONE, Surface};
use crate::skeleton::{Joint, Mirror, Skeleton, names};
use crate::weights::{Influence, Outcome, Weights, add_scaled};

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
            surface
                .closest(&image, SAME_MESH, |island| {
                    own != NONE && submesh_of_island[island] == submesh_of_island[own as usize]
                })
                // A right eye that is a mesh of its own lies near its image, and must still copy from the left one.
                .filter(|place| mirror.height(&surface.position_of(place)) * toward_target < ON_PLANE)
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
    // Copying such a joint's weight across would make one side's bone move the other side.
    let is_off_plane =
        |joint: &Joint| mirror.height(&welded.frame.to_unit(&joint.position())).abs() > JOINT_TOLERANCE[1];
    let joints = board.rig.skeleton.joints.iter().zip(&mirror.counterparts);
    let is_unpaired: Vec<bool> = joints.map(|(joint, other)| other.is_none() && is_off_plane(joint)).collect();
    Ok(each_row(board, |vertex, row| {
        let point = welded.point_of[vertex] as usize;
        let (share, mut wanted) = ((share_at(point) * strengths[vertex]) as f32, Vec::new());
        add_scaled(&mut wanted, row, 1.0 - share);
        add_scaled(&mut wanted, images.row(point), share);
        let is_lopsided = wanted.iter().chain(row.iter()).any(|influence| is_unpaired[influence.joint as usize]);
        (share > 0.0).then(|| if is_lopsided { Outcome::Unpaired } else { board.locks(vertex).copy(row, wanted) })
    }))
}

/// Pairs joints by name and then by position. The plane's normal points to the character's left.
fn find_mirror(board: &Board) -> Checked<Mirror> {
    let skeleton = &board.rig.skeleton;
    let heads: Vec<Vec3> = skeleton.joints.iter().map(|joint| board.welded.frame.to_unit(&joint.position())).collect();
    // Some exporters end every name in its own serial number.
    let pairs = [pairs_by_name(skeleton, |name| name), pairs_by_name(skeleton, without_serial)];
    let pairs = pairs.into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
    let by_position = JOINT_TOLERANCE.iter().find_map(|&tolerance| Mirror::find(skeleton, &heads, tolerance));
    Mirror::from_pairs(&heads, &pairs, by_position).ok_or_else(|| {
        Fault::new(
            "",
            "no joints pair up, by name or by position",
            "name the two sides alike, with .L and .R, Left and Right, or _l and _r",
        )
    })
}

fn without_serial(name: &str) -> &str {
    let serial = name.rsplit_once('_').filter(|(_, digits)| digits.bytes().all(|digit| digit.is_ascii_digit()));
    serial.map_or(name, |(stem, _)| stem)
}

/// `(left, right)` joints, among those whose `key` no other joint has.
fn pairs_by_name(skeleton: &Skeleton, key: fn(&str) -> &str) -> Vec<(usize, usize)> {
    let mut by_key: HashMap<&str, Option<usize>> = HashMap::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        by_key.entry(key(&joint.name)).and_modify(|known| *known = None).or_insert(Some(index));
    }
    let pair = |joint: &Joint| {
        let name = key(&joint.name);
        Some((by_key[name]?, (*by_key.get(names::right_of(name)?.as_str())?)?))
    };
    skeleton.joints.iter().filter_map(pair).collect()
}
