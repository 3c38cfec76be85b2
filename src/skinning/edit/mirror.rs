//! Copies weights from one side to the other, on a mesh that need not be exactly symmetric.

use std::sync::LazyLock;

use super::editor::{Edited, Editor, each_row};
use super::options::Side;
use crate::anatomy::sides::{ROUGHLY, find_sides};
use crate::math::Vec3;
use crate::model::{Influence, Outcome, Surface, Weights, add_scaled};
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
    // All of the image on the far side, and half on the plane, which makes that symmetric too.
    let share_at = |point: usize| match mirror.height(&welded.points[point]) * toward_target {
        height if height.abs() < ON_PLANE => 0.5,
        height => f64::from(height > 0.0),
    };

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

    let images = Weights::build(welded.points.len(), |point, row| {
        if share_at(point) * strengths[welded.vertex_of[point] as usize] == 0.0 {
            return;
        }
        let (image, mut found) = (mirror.reflect(&welded.points[point]), Vec::new());
        let in_own_mesh = || {
            in_submesh[submesh_of_point(point as u32)]
                .closest(&image, SAME_MESH)
                // A right eye that is a mesh of its own lies near its image, and must still copy from the left one.
                .filter(|place| mirror.height(&surface.position_of(place)) * toward_target < ON_PLANE)
        };
        if let Some(twin) = twin_at(point, &image) {
            found.extend(rows.row(twin as usize));
        } else if let Some(place) = in_own_mesh().or_else(|| anywhere.closest(&image, f64::INFINITY)) {
            rows.blend_into(&mut found, surface.corners_of(&place));
        }
        for influence in found {
            add_scaled(
                row,
                &[Influence { joint: mirror.counterparts[influence.joint].unwrap_or(influence.joint), ..influence }],
                1.0,
            );
        }
    });
    // Copying such a joint's weight across would make one side's bone move the other side.
    let is_off_plane = |head: &Vec3| mirror.height(head).abs() > ROUGHLY;
    let joints = heads.iter().zip(&mirror.counterparts);
    let is_unpaired: Vec<bool> = joints.map(|(joint, other)| other.is_none() && is_off_plane(joint)).collect();
    Ok(each_row(editor, |vertex, row| {
        let point = welded.point_of[vertex] as usize;
        let (share, mut wanted) = ((share_at(point) * strengths[vertex]) as f32, Vec::new());
        add_scaled(&mut wanted, row, 1.0 - share);
        add_scaled(&mut wanted, images.row(point), share);
        let is_lopsided = wanted.iter().chain(row.iter()).any(|influence| is_unpaired[influence.joint]);
        (share > 0.0).then(|| if is_lopsided { Outcome::Unpaired } else { editor.locks(vertex).copy(row, wanted) })
    }))
}
