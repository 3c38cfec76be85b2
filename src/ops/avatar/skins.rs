//! Takes the meshes to the avatar's pose for good, and binds them there.

use rayon::prelude::*;

use super::reframing::Reframing;
use super::subject::Subject;
use crate::animation::deformer::{Deformer, Skinning};
use crate::editing::bend::bake;
use crate::editing::weights::{SkinUpdate, set_weights};
use crate::math::{Mat4, Vec3, apply, invert, is_mirrored};
use crate::model::{Character, Influence, limit, normalize};
use crate::ops::load;
use crate::support::error::Checked;
use crate::support::warning::{Warning, WarningKind};

/// Unity and three.js, on which VRM's applications stand, read so many joints of a vertex.
const INFLUENCES: usize = 4;
/// A transform that differs from none by less than this is not worth new vertices.
const UNMOVED: f64 = 1e-6;

/// The subject's vertices in the T-pose, in the body's axes.
pub struct PosedMeshes {
    /// For each vertex, from its mesh's own space.
    matrices: Vec<Mat4>,
    pub points: Vec<Vec3>,
}

impl PosedMeshes {
    /// Each node has a matrix in the pose to start from, and a rigid motion from there. The skins' own matrices give the
    /// first, as they do in a viewer. Dual quaternions give the second, so that the shoulders keep their girth.
    pub fn new(subject: &Subject, start: &[Mat4], motions: &[Mat4]) -> Checked<Self> {
        let (view, scene) = (&subject.view, &subject.layout.scene);
        let moves: Vec<Mat4> = view.skeleton.nodes().map(|node| motions[node]).collect();
        let turning = Deformer::new(moves, std::iter::repeat(Mat4::identity()), Skinning::DualQuaternion);
        let mut joint_of_node = vec![0; scene.nodes.len()];
        view.skeleton.nodes().enumerate().for_each(|(joint, node)| joint_of_node[node] = joint);
        let mut posed = Self { matrices: Vec::new(), points: Vec::new() };
        for (instance, submesh) in view.geometry.instances.iter().zip(&view.geometry.mesh.submeshes) {
            let vertices = submesh.vertices.clone();
            match instance.skin.filter(|_| instance.has_weights()).map(|skin| &scene.skins[skin]) {
                Some(skin) => {
                    let mut moves = vec![Mat4::identity(); view.skeleton.len()];
                    for (&node, inverse) in skin.joints.iter().zip(skin.inverse_binds.clone()?) {
                        moves[joint_of_node[node]] = start[node] * inverse;
                    }
                    let starting = Deformer::linear(moves);
                    // Engines pin a vertex without weights to the first joint.
                    let first = Vec::from_iter(skin.joints.first().map(|&node| Influence::whole(joint_of_node[node])));
                    posed.matrices.par_extend(vertices.clone().into_par_iter().with_min_len(2048).map(|vertex| {
                        let row = Some(view.weights.row(vertex)).filter(|row| !row.is_empty()).unwrap_or(&first);
                        turning.matrix(row) * starting.matrix(row)
                    }));
                }
                None => posed.matrices.resize(vertices.end, motions[instance.node] * start[instance.node]),
            }
            let to_mesh = invert(&instance.to_world).unwrap_or_else(Mat4::identity);
            let point = |vertex: usize| apply(&posed.matrices[vertex], &apply(&to_mesh, &view.positions()[vertex]));
            posed.points.extend(vertices.map(point));
        }
        Ok(posed)
    }
}

/// Skinned meshes end up in the world, which `placing` leads to from the body's axes. The others take over the scale that
/// their nodes lose. `worlds` has each node's new matrix before it loses that.
pub fn bake_meshes(
    character: &mut Character,
    subject: &Subject,
    posed: &PosedMeshes,
    placing: &Mat4,
    worlds: &[Mat4],
    reframing: &Reframing,
) -> Checked<()> {
    let (geometry, scene) = (&subject.view.geometry, &subject.layout.scene);
    for (submesh, (instance, ranges)) in geometry.instances.iter().zip(&geometry.primitives).enumerate() {
        let node = instance.node;
        if instance.has_weights() {
            let flips =
                is_mirrored(&scene.nodes[node].world) != is_mirrored(&(worlds[node] * reframing.corrections[node]));
            let matrices = &posed.matrices[geometry.mesh.submeshes[submesh].vertices.clone()];
            if flips || !matrices.iter().all(|own| (placing * own).is_identity(UNMOVED)) {
                let matrix =
                    |primitive: usize, vertex: usize| placing * posed.matrices[ranges[primitive].start + vertex];
                bake(character, node, &matrix, flips)?;
            }
        } else if let Some(lost) = invert(&reframing.corrections[node]).filter(|lost| !lost.is_identity(UNMOVED)) {
            bake(character, node, &|_, _| lost, is_mirrored(&lost))?;
        }
    }
    for skin in &mut character.skins {
        let inverses = skin.joints.iter().map(|&node| invert(&reframing.rests[node]).unwrap_or_else(Mat4::identity));
        skin.set_inverse_binds(&inverses.collect::<Vec<_>>());
    }
    Ok(())
}

/// Leaves each vertex its heaviest joints, where applications would drop some and not scale up the others.
pub fn limit_influences(character: &mut Character) -> Checked<Option<Warning>> {
    if character.meshes.iter().all(|mesh| mesh.header.influence_room <= INFLUENCES) {
        return Ok(None);
    }
    let (layout, mut count) = (load::layout(character)?, 0);
    for rig in &layout.rigs {
        let view = load::weighted_view(character, &layout, rig)?;
        count += (0..view.weights.len()).filter(|&vertex| view.weights.row(vertex).len() > INFLUENCES).count();
        let weights = view.weights.map(|_, row| {
            limit(row, INFLUENCES, 0.0);
            normalize(row, 1.0);
        });
        let submeshes = (0..view.geometry.instances.len()).collect();
        set_weights(
            character,
            &layout,
            &[SkinUpdate { rig, geometry: &view.geometry, weights: &weights, submeshes }],
            None,
        )?;
    }
    let message =
        format!("{count} vertices keep only their {INFLUENCES} heaviest joints, as applications read no more");
    Ok((count > 0).then(|| WarningKind::WeightsDiffer.saying(message)))
}
