//! Copies weights from one side to the other, on a mesh that need not be exactly symmetric.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::editor::{Edited, Editor, each_row};
use super::options::Side;
use crate::anatomy::sides::{ROUGHLY, find_sides};
use crate::math::Vec3;
use crate::model::{Influence, JointId, Outcome, Surface, Weights, add_scaled, total};
use crate::skinning::closest::Finder;
use crate::support::error::Checked;
use crate::support::sets::Groups;

/// Vertices this near the plane, in diagonals, are on it.
const ON_PLANE: f64 = 1e-4;
/// A vertex copies from its own mesh, unless that is farther than this from its image, in diagonals.
const SAME_MESH: f64 = 0.02;
/// No image is chosen among more points than this, so that a heap on one spot stays linear.
const MOST_TWINS: usize = 16;

pub fn mirror(editor: &Editor, from: Side, strengths: &[f64]) -> Checked<Edited> {
    let (welded, mesh) = (&editor.welded, &editor.character.geometry.mesh);
    let skeleton = &editor.character.skeleton;
    let heads = skeleton.heads_in(welded.frame);
    let mirror = find_sides(skeleton, &heads)?;
    let surface = Surface::of(&welded.points, &welded.triangles);
    let rows = welded.first_rows(&editor.character.weights);
    let submesh_of_point = |point: u32| mesh.submesh_of(welded.vertex_of[point as usize] as usize);
    let triangles = surface.triangles.iter().map(|corners| submesh_of_point(corners[0]) as u32).zip(0usize..);
    let in_submesh: Vec<Finder> = Groups::collect(mesh.submeshes.len(), triangles)
        .iter()
        .map(|own| Finder::new(&surface, own.to_vec()))
        .collect();
    let anywhere = LazyLock::new(|| Finder::new(&surface, (0..surface.triangles.len()).collect()));
    let toward_target = if from == Side::Left { -1.0 } else { 1.0 };
    let height_of = |place: &Vec3| mirror.height(place) * toward_target;
    let is_on_plane = |point: usize| height_of(&welded.points[point]).abs() < ON_PLANE;
    let may_change = |point: usize| height_of(&welded.points[point]) > -ON_PLANE;
    let counterpart = |joint: JointId| mirror.counterparts[joint].unwrap_or(joint);

    // Of several points on one spot, the image is the one whose triangles lie as this point's do.
    let first_at = |point: &Vec3| welded.point_at(point).unwrap_or(0);
    let on_spot = Groups::collect(
        welded.points.len(),
        welded.points.iter().map(first_at).collect::<Vec<_>>().into_iter().zip(0u32..),
    );
    let inward = welded.inward();
    let twin_at = |point: usize, image: &Vec3| {
        let way = mirror.reflect(&(welded.points[point] + inward[point])) - image;
        let twins = on_spot.get(welded.point_at(image)? as usize).iter().take(MOST_TWINS).copied();
        twins.max_by(|&a, &b| inward[a as usize].dot(&way).total_cmp(&inward[b as usize].dot(&way)).then(b.cmp(&a)))
    };

    let add_mirrored = |row: &mut Vec<Influence>, found: &[Influence], share: f32| {
        for &influence in found {
            add_scaled(row, &[Influence { joint: counterpart(influence.joint), ..influence }], share);
        }
    };
    let is_on_rim = rim_points(&welded.triangles, is_on_plane);
    let images = Weights::build(welded.points.len(), |point, row| {
        if !may_change(point) || strengths[welded.vertex_of[point] as usize] == 0.0 {
            return;
        }
        let (image, mut found) = (mirror.reflect(&welded.points[point]), Vec::new());
        let twin = twin_at(point, &image).map(|twin| twin as usize);
        if is_on_plane(point) {
            // Where the two halves have a vertex each, the one that is copied from counts.
            let is_of_target = height_of(&(welded.points[point] + inward[point])) > 0.0;
            let source = twin.filter(|_| is_of_target).unwrap_or(point);
            // Two closed pieces that only touch here keep a side each. One surface follows both sides alike.
            let only_touches = twin.is_some_and(|twin| twin != point) && !is_on_rim.contains(&(point as u32));
            let share = if only_touches { f32::from(is_of_target) } else { 0.5 };
            add_scaled(row, rows.row(source), 1.0 - share);
            add_mirrored(row, rows.row(source), share);
            return row.retain(|influence| influence.weight > 0.0);
        }
        let in_own_mesh = || {
            in_submesh[submesh_of_point(point as u32)]
                .closest(&image, SAME_MESH)
                // A right eye that is a mesh of its own lies near its image, and must still copy from the left one.
                .filter(|place| height_of(&surface.position_of(place)) < ON_PLANE)
        };
        if let Some(twin) = twin {
            found.extend(rows.row(twin));
        } else if let Some(place) = in_own_mesh().or_else(|| anywhere.closest(&image, f64::INFINITY)) {
            rows.blend_into(&mut found, surface.corners_of(&place));
        }
        add_mirrored(row, &found, 1.0);
    });
    // Copying such a joint's weight across would make one side's bone move the other side.
    let is_off_plane = |head: &Vec3| mirror.height(head).abs() > ROUGHLY;
    let joints = heads.iter().zip(&mirror.counterparts);
    let is_unpaired: Vec<bool> = joints.map(|(joint, other)| other.is_none() && is_off_plane(joint)).collect();
    Ok(each_row(editor, |vertex, row| {
        let point = welded.point_of[vertex] as usize;
        let (share, mut wanted) = (if may_change(point) { strengths[vertex] as f32 } else { 0.0 }, Vec::new());
        add_scaled(&mut wanted, row, 1.0 - share);
        add_scaled(&mut wanted, images.row(point), share);
        let has_unpaired = wanted.iter().chain(row.iter()).any(|influence| is_unpaired[influence.joint]);
        let locks = editor.locks(vertex);
        if is_on_plane(point) {
            wanted.retain(|influence| influence.weight > 0.0 && !locks.is_locked(influence));
            let locked = row.iter().filter(|influence| locks.is_locked(influence)).count();
            limit_in_pairs(&mut wanted, locks.capacity.saturating_sub(locked), counterpart);
        }
        (share > 0.0).then(|| if has_unpaired { Outcome::Unpaired } else { locks.copy(row, wanted) })
    }))
}

/// Keeps no more than `most` joints, and never one of a pair without the other, which would pull the middle aside.
fn limit_in_pairs(row: &mut Vec<Influence>, most: usize, counterpart: impl Fn(JointId) -> JointId) {
    if row.len() <= most {
        return;
    }
    let with_counterpart = |own: &Influence| -> Vec<Influence> {
        row.iter().copied().filter(|other| other.joint == own.joint || other.joint == counterpart(own.joint)).collect()
    };
    let mut groups: Vec<Vec<Influence>> = row.iter().map(with_counterpart).collect();
    groups.sort_by(|a, b| total(b).total_cmp(&total(a)));
    let mut kept: Vec<Influence> = Vec::new();
    for group in groups {
        if kept.len() + group.len() <= most && kept.iter().all(|known| known.joint != group[0].joint) {
            kept.extend(group);
        }
    }
    if !kept.is_empty() {
        *row = kept;
    }
}

/// Of the `wanted` points, those at which the surface is open.
fn rim_points(triangles: &[[u32; 3]], wanted: impl Fn(usize) -> bool) -> HashSet<u32> {
    let mut uses: HashMap<[u32; 2], u32> = HashMap::new();
    for edge in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, a], [b, c], [c, b], [c, a], [a, c]]) {
        if wanted(edge[0] as usize) {
            *uses.entry(edge).or_default() += 1;
        }
    }
    uses.into_iter().filter(|&(_, count)| count == 1).map(|([point, _], _)| point).collect()
}
