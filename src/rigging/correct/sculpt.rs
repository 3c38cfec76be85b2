//! Turns an artist's fixed-up copy of a posed mesh into shapes that give it back in that pose.

use nalgebra::{DVector, UnitQuaternion};

use super::basis::fit_kernels;
use super::girth::before_skinning;
use super::sites::hinge_between;
use crate::animation::deformer::Skinning;
use crate::animation::driving::{hinge_rotation, rotation_in};
use crate::animation::pose::Pose;
use crate::animation::posed::Posed;
use crate::math::{Vec3, linear_part};
use crate::model::{CharacterView, DrivenShape, Hinge, MorphMaker, NewMorph, PoseSpace};
use crate::support::error::Checked;

/// A vertex that is nearer than this to where the pose puts it, in diagonals, was not sculpted.
const UNTOUCHED: f64 = 2e-5;
/// A joint that is turned by fewer degrees cannot tell one pose from another.
const LEAST_TURN: f64 = 5.0;
/// A joint with less than this share of the sculpted offsets leaves them to the others.
const LEAST_SHARE: f64 = 0.1;
/// Only keeps a singular matrix from dividing by zero.
const DAMPING: f64 = 1e-7;

/// What a sculpt asks of one joint.
pub struct Fix {
    joint: usize,
    hinge: Hinge,
    rotation: UnitQuaternion<f64>,
    offsets: Vec<Vec3>,
}

/// For each vertex, the offset before skinning that takes it from the pose to the sculpt, if it is in that.
pub fn sculpted_offsets(character: &CharacterView, pose: &Pose, sculpt: &[Option<Vec3>]) -> Checked<Vec<Vec3>> {
    let (posed, least) = (Posed::new(character, pose, Skinning::Linear), UNTOUCHED * character.diagonal());
    let (positions, mut offsets) = (posed.positions()?, vec![Vec3::zeros(); sculpt.len()]);
    for (index, submesh) in character.geometry.mesh.submeshes.iter().enumerate() {
        let Some(deformer) = posed.deformer(index)? else { continue };
        for vertex in submesh.vertices.clone() {
            if let Some(moved) = sculpt[vertex].map(|to| to - positions[vertex]).filter(|moved| moved.norm() > least) {
                let blended = linear_part(&deformer.matrix(character.weights.row(vertex)));
                offsets[vertex] = before_skinning(&blended, &moved, DAMPING * blended.norm_squared());
            }
        }
    }
    Ok(offsets)
}

/// Shares the offsets among the nearest joints that the pose turns. Empty if it turns none.
pub fn fixes(character: &CharacterView, pose: &Pose, offsets: &[Vec3]) -> Vec<Fix> {
    let is_driven = |joint: usize| character.drivers.has_sub_joint(character.skeleton.node(joint));
    let CharacterView { skeleton, scene, .. } = character;
    let worlds = pose.worlds(scene);
    let turned = |joint: usize| {
        let hinge = hinge_between(skeleton, skeleton.parent(joint)?, joint);
        let rotation = hinge_rotation(&hinge, &worlds);
        let stored = rotation_in(&scene.nodes[hinge.base].world, &scene.nodes[hinge.joint].world)?;
        let turn = rotation.angle().min((rotation * hinge.rest).angle_to(&stored));
        (turn > LEAST_TURN.to_radians()).then(|| Fix { joint, hinge, rotation, offsets: Vec::new() })
    };
    let mut fixes: Vec<Fix> = (0..skeleton.len()).filter(|&joint| !is_driven(joint)).filter_map(turned).collect();
    let floor = (UNTOUCHED * character.diagonal()).powi(2);
    let pull = |fix: &Fix, vertex: usize| {
        let distance = (character.positions()[vertex] - skeleton.joints[fix.joint].position()).norm_squared();
        fix.rotation.angle() * (floor / (distance + floor)).powi(3)
    };
    let shared = |fixes: &[Fix], fix: &Fix, vertex: usize| match offsets[vertex] == Vec3::zeros() {
        true => Vec3::zeros(),
        false => offsets[vertex] * pull(fix, vertex) / fixes.iter().map(|other| pull(other, vertex)).sum::<f64>(),
    };
    let size = |fix: &Fix| (0..offsets.len()).map(|vertex| shared(&fixes, fix, vertex).norm()).sum();
    let sizes: Vec<f64> = fixes.iter().map(size).collect();
    let least = LEAST_SHARE * sizes.iter().copied().fold(0.0, f64::max);
    let mut sizes = sizes.into_iter();
    fixes.retain(|_| sizes.next().is_some_and(|size| size >= least));
    let own =
        |fix: &Fix| Fix { offsets: (0..offsets.len()).map(|vertex| shared(&fixes, fix, vertex)).collect(), ..*fix };
    fixes.iter().map(own).collect()
}

/// A shape for each fix: whole in its own pose, and absent in the bind pose and in those of its joint's other fixes
/// and earlier sculpts.
/// Fails with a joint that has two fixes for one pose.
pub fn sculpted_shapes(
    character: &CharacterView,
    mut fixes: Vec<Fix>,
) -> Result<(Vec<NewMorph>, Vec<PoseSpace>), usize> {
    let (maker, mut morphs, mut spaces) = (MorphMaker::new(&character.geometry.mesh), Vec::new(), Vec::new());
    fixes.sort_by_key(|fix| fix.joint);
    for fixes in fixes.chunk_by(|a, b| a.joint == b.joint) {
        let Fix { joint, hinge, .. } = fixes[0];
        let own =
            character.drivers.spaces.iter().filter(|space| space.hinge.joint == hinge.joint && space.drives_sculpts());
        let mut centres =
            Vec::from_iter([UnitQuaternion::identity()].into_iter().chain(fixes.iter().map(|fix| fix.rotation)));
        for earlier in own.flat_map(|space| &space.centres) {
            let is_new = centres.iter().all(|centre| centre.angle_to(earlier) > LEAST_TURN.to_radians());
            centres.extend(is_new.then_some(earlier));
        }
        let poses = centres.len() - 1;
        let gaps = centres.iter().enumerate().flat_map(|(i, a)| centres[..i].iter().map(move |b| a.angle_to(b)));
        let (nearest, farthest) =
            (gaps.fold(f64::MAX, f64::min), centres.iter().map(|a| a.angle()).fold(0.0, f64::max));
        if nearest < LEAST_TURN.to_radians() {
            return Err(joint);
        }
        // Kernels as wide as the mean step from the bind pose to the farthest fix.
        let sharpness = (farthest / poses as f64 / 2.0).sin().powi(-2);
        let mut shapes = Vec::new();
        for (index, fix) in fixes.iter().enumerate() {
            let values = DVector::from_fn(poses, |pose, _| f64::from(pose == index));
            let coefficients = fit_kernels(sharpness, &centres, &centres[1..], &vec![1.0; poses], &values);
            let joint_name = &character.skeleton.joints[joint].name;
            let shape = DrivenShape::new(joint_name, &format!("sculpt{}", index + 1), coefficients.ok_or(joint)?);
            morphs.push(maker.morph(shape.name.clone(), &fix.offsets));
            shapes.push(shape);
        }
        spaces.push(PoseSpace { hinge, sharpness, centres, shapes });
    }
    Ok((morphs, spaces))
}
