//! Gives a symmetric character symmetric weights, whatever its triangulation and rounding.

use rayon::prelude::*;

use crate::anatomy::bones::Bones;
use crate::anatomy::mirror::{EXACT, Mirror};
use crate::model::{Influence, JointId, Skeleton, Welded, add_scaled};
use crate::support::sets::NONE;

/// The share of an island's points that must have an image for the island to count as symmetric.
const MATCHED: f64 = 0.9;
/// Averaging has faded out where joints without a counterpart have this much weight.
const UNPAIRED: f32 = 0.25;

/// So many points are worth a thread.
const CHUNK: usize = 4096;

pub struct Symmetry {
    counterparts: Vec<Option<JointId>>,
    /// Each welded point's image, or `NONE`.
    images: Vec<u32>,
}

impl Symmetry {
    pub fn find(welded: &Welded, skeleton: &Skeleton, bones: &Bones) -> Option<Self> {
        let heads: Vec<_> = bones.bones.iter().map(|bone| bone.head).collect();
        let mirror = Mirror::find(skeleton, &bones.regions.body, &heads, EXACT)?;
        // A user who excludes a joint on one side does not want its weight back from the other.
        let same_role = |joint: usize| {
            mirror.counterparts[joint].filter(|&other| bones.bones[other].role == bones.bones[joint].role)
        };
        let counterparts: Vec<Option<JointId>> = (0..skeleton.len()).map(same_role).collect();

        let mut images = images(welded, &mirror);
        let mut counts = vec![(0usize, 0usize); welded.island_count];
        for (&island, &image) in welded.island_of.iter().zip(&images).filter(|(island, _)| **island != NONE) {
            counts[island as usize].0 += 1;
            counts[island as usize].1 += usize::from(image != NONE);
        }
        let is_symmetric = |point: u32| {
            counts
                .get(welded.island_of[point as usize] as usize)
                .is_some_and(|&(all, matched)| matched as f64 >= MATCHED * all as f64)
        };
        for (image, point) in images.iter_mut().zip(0..) {
            if *image != NONE && !(is_symmetric(point) && is_symmetric(*image)) {
                *image = NONE;
            }
        }
        Some(Self { counterparts, images })
    }

    pub fn image_of(&self, point: usize) -> Option<usize> {
        Some(self.images[point]).filter(|&image| image != NONE).map(|image| image as usize)
    }

    /// Averages a point's `row` with the mirrored `image`. It fades out where joints without a
    /// counterpart have weight, since the two sides differ there on purpose.
    pub fn average(&self, row: &mut Vec<Influence>, image: &[Influence]) {
        let counterpart = |influence: &Influence| self.counterparts[influence.joint];
        if let ([own], [other]) = (&row[..], image)
            && counterpart(other) == Some(own.joint)
        {
            return;
        }
        let unpaired = |row: &[Influence]| -> f32 {
            row.iter().filter(|influence| counterpart(influence).is_none()).map(|influence| influence.weight).sum()
        };
        let share = 0.5 * (1.0 - (unpaired(row) + unpaired(image)) / UNPAIRED).max(0.0);
        row.iter_mut().for_each(|influence| influence.weight *= 1.0 - share);
        for influence in image {
            if let Some(joint) = counterpart(influence) {
                add_scaled(row, &[Influence { joint, ..*influence }], share);
            }
        }
    }
}

/// Points on one side look for their images. Those on the other that were found need not.
fn images(welded: &Welded, mirror: &Mirror) -> Vec<u32> {
    let mut images = vec![NONE; welded.points.len()];
    let look_up = |images: &mut [u32], is_far_side: bool| {
        images.par_chunks_mut(CHUNK).zip(welded.points.par_chunks(CHUNK)).for_each(|(images, points)| {
            let mut finder = welded.finder();
            for (image, point) in images.iter_mut().zip(points) {
                if *image == NONE && (mirror.height(point) <= 0.0) == is_far_side {
                    *image = finder(&mirror.reflect(point)).unwrap_or(NONE);
                }
            }
        });
    };
    look_up(&mut images, false);
    let is_on_near_side: Vec<bool> = images.iter().map(|&image| image != NONE).collect();
    for point in (0..images.len()).rev().filter(|&point| is_on_near_side[point]) {
        let image = images[point] as usize;
        if !is_on_near_side[image] {
            images[image] = point as u32;
        }
    }
    look_up(&mut images, true);
    images
}
