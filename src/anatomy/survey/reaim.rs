//! Aims, from the mesh, the last bones of the limbs in a rig whose axes point nowhere.

use rayon::prelude::*;

use super::aim::Aim;
use super::enclosure::WIDEST;
use crate::anatomy::body::Body;
use crate::anatomy::name_hints::Hint;
use crate::anatomy::tolerances::{ALIKE, GOOD_PART};
use crate::math::{Ray, Vec3};
use crate::model::{Skeleton, Surface};

/// A last bone may turn as far as this cosine, which is a little over the right angle of a foot.
const TURN: f64 = -0.1;

pub fn corrected(
    aims: Vec<Aim>,
    skeleton: &Skeleton,
    body: &Body,
    hints: &[Hint],
    heads: &[Vec3],
    surface: &Surface,
) -> Vec<Aim> {
    let correct = |(joint, aim): (usize, Aim)| {
        // Elsewhere, the flesh that goes on farthest is more often the trunk than the bone's own.
        let ends_limb = || body.limbs().any(|limb| skeleton.subtree(limb.end.unwrap_or(limb.lower)).contains(&joint));
        let is_free = aim.is_blind && skeleton.children(joint).is_empty() && hints[joint] == Hint::None;
        if is_free && (body.limbs().next().is_none() || ends_limb()) {
            along_flesh(aim, joint, skeleton, heads, surface)
        } else {
            aim
        }
    };
    aims.into_par_iter().enumerate().with_min_len(64).map(correct).collect()
}

/// A last bone with no axis to go by may turn, as toes do from the foot. It takes the world's axis along which
/// the flesh goes on much farther than straight ahead.
fn along_flesh(aim: Aim, joint: usize, skeleton: &Skeleton, heads: &[Vec3], surface: &Surface) -> Aim {
    let depth = |way: Vec3| {
        let hits = surface.hits(&Ray { origin: heads[joint], direction: way }, WIDEST);
        hits.first().filter(|hit| !hit.enters).map_or(0.0, |hit| hit.distance)
    };
    let axes = (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| Vec3::ith(axis, sign)));
    let turns = axes.filter(|axis| axis.dot(&aim.way) > TURN).map(|axis| (axis, depth(axis)));
    let (ahead, best) = (depth(aim.way), turns.max_by(|a, b| a.1.total_cmp(&b.1)));
    let above = skeleton.parent(joint).map_or(0.0, |parent| (heads[joint] - heads[parent]).norm());
    let least = (ALIKE * ahead).max(GOOD_PART * above);
    best.filter(|best| ahead > 0.0 && best.1 > least).map_or(aim, |(way, _)| Aim { way, ..aim })
}
