//! How far other weights put each vertex from where a character's own do: the mean over many poses, in percent
//! of the diagonal.

use rayon::prelude::*;

use super::frames::frames;
use super::helpers::is_end_marker;
use crate::animation::deformer::{Deformer, Skinning};
use crate::animation::posed::Posed;
use crate::animation::sampling::sample_clip;
use crate::animation::trials::Trials;
use crate::math::Vec3;
use crate::model::{CharacterView, Weights};
use crate::support::error::Checked;

const POSES: u64 = 12;
const FRAMES_PER_CLIP: usize = 8;

/// The seeded poses in which two skinnings are compared.
pub struct TestPoses<'a> {
    pub poses: Vec<Deformer>,
    positions: &'a [Vec3],
    weights: [Weights; 2],
}

impl<'a> TestPoses<'a> {
    /// Nobody animates an end marker, so weight on one counts as its parent's.
    pub fn new(character: &'a CharacterView, other: &Weights) -> Self {
        let (skeleton, positions) = (&character.skeleton, character.positions());
        let is_marker: Vec<bool> = (0..skeleton.len()).map(|joint| is_end_marker(skeleton, joint)).collect();
        let movers = skeleton.substitutes(&is_marker);
        let weights = [&character.weights, other].map(|weights| weights.reassigned(|joint| movers[joint]));

        let mut trials = Trials::new(skeleton, positions, &weights[0]);
        let also_used = Trials::new(skeleton, positions, &weights[1]).used;
        trials.used.iter_mut().zip(also_used).for_each(|(used, also)| *used |= also);
        Self { poses: (0..POSES).map(|seed| trials.random(seed)).collect(), positions, weights }
    }

    pub fn gap(&self, pose: &Deformer, vertex: usize) -> f64 {
        let [ours, theirs] = self.weights.each_ref().map(|own| pose.point(&self.positions[vertex], own.row(vertex)));
        (ours - theirs).norm()
    }
}

pub fn in_test_poses(character: &CharacterView, other: &Weights) -> Vec<f64> {
    let (tests, scale) = (TestPoses::new(character, other), 100.0 / character.diagonal() / POSES as f64);
    let gap = |vertex| tests.poses.iter().map(|pose| tests.gap(pose, vertex)).sum::<f64>() * scale;
    (0..character.positions().len()).into_par_iter().map(gap).collect()
}

pub fn in_clips(character: &CharacterView, other: Weights) -> Checked<Vec<f64>> {
    let repainted = CharacterView {
        weights: other,
        ..CharacterView::new(character.scene.clone(), character.skeleton.clone(), character.geometry.clone())
    };
    let frames = frames(&character.clips, FRAMES_PER_CLIP);
    let scale = 100.0 / character.diagonal() / frames.len() as f64;
    let mut gaps = vec![0.0; character.positions().len()];
    for frame in frames {
        let pose = sample_clip(&character.clips[frame.clip], &character.scene, frame.time);
        let [ours, theirs] = [character, &repainted].map(|one| Posed::new(one, &pose, Skinning::Linear).positions());
        for (gap, (a, b)) in gaps.iter_mut().zip(ours?.iter().zip(theirs?)) {
            *gap += (a - b).norm() * scale;
        }
    }
    Ok(gaps)
}
