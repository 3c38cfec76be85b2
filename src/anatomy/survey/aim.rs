//! Which way each bone points, and which child continues it.

use crate::anatomy::body::Body;
use crate::anatomy::name_hints::has_word;
use crate::anatomy::tolerances::{ALIGNED, ALONG};
use crate::math::{Vec3, direction, linear_part, median};
use crate::model::Skeleton;

/// Two directions are exactly in line if their cosines to a third differ by less than this.
const IN_LINE: f64 = 0.002;
/// This many joints may bend without turning in a rig that has an axis, as a head does whose only child is a jaw.
const CHANCE_BENDS: usize = 3;
/// Joints stand on one spot within this share of the median bone's length.
const SPOT: f64 = 0.1;
/// That distance is at least this, in diagonals, which allows for rounding.
const SMALLEST_SPOT: f64 = 1e-6;
/// That distance is at most this, in diagonals, which keeps the joints of a finger apart.
const LARGEST_SPOT: f64 = 5e-4;
/// Words for the children of a head that do not continue its bone.
const FACE_WORDS: [&str; 5] = ["jaw", "chin", "eye", "hair", "ponytail"];

#[derive(Debug, Clone, Copy)]
pub struct Aim {
    /// A unit vector.
    pub way: Vec3,
    /// The child at which the bone ends.
    pub next: Option<usize>,
    /// Whether the way only carries on from the parent, for want of a child or of an axis.
    pub is_blind: bool,
}

/// The distance within which joints stand on the same spot: tiny beside the mesh and the typical bone.
pub fn same_spot(skeleton: &Skeleton, heads: &[Vec3]) -> f64 {
    let lengths = (0..skeleton.len()).filter_map(|joint| Some((heads[joint] - heads[skeleton.parent(joint)?]).norm()));
    (SPOT * median(lengths.filter(|&length| length > SMALLEST_SPOT).collect()).unwrap_or(0.0))
        .clamp(SMALLEST_SPOT, LARGEST_SPOT)
}

/// `heads` are the joints' positions in the unit frame. Where the rig's axes say nothing, the `body` does.
pub fn aims(skeleton: &Skeleton, body: &Body, heads: &[Vec3], same_spot: f64) -> Vec<Aim> {
    let axis = bone_axis(skeleton, heads, same_spot);
    let successors = successors(skeleton, body);
    let mut is_long_bone = vec![false; skeleton.len()];
    body.limbs().flat_map(|limb| limb.long_bones().chain(limb.clavicle())).for_each(|joint| is_long_bone[joint] = true);
    let mut aims: Vec<Aim> = Vec::with_capacity(skeleton.len());
    // Mirrored limbs often run along the negative axis, so each joint starts from its parent's sign.
    let mut signs: Vec<f64> = Vec::with_capacity(skeleton.len());
    for joint in 0..skeleton.len() {
        let apart: Vec<usize> = skeleton
            .children(joint)
            .iter()
            .copied()
            .filter(|&child| (heads[child] - heads[joint]).norm() > same_spot)
            .collect();
        let toward = |child: usize| direction(heads[child] - heads[joint]);
        let parent = skeleton.parent(joint);
        let incoming = parent.map(|parent| {
            if (heads[joint] - heads[parent]).norm() > same_spot {
                direction(heads[joint] - heads[parent])
            } else {
                aims[parent].way
            }
        });
        let best_along = |way: Vec3, least: f64| {
            // Of children in line, such as a twist joint and an elbow, the farthest ends the bone.
            let straightest = apart.iter().map(|&child| toward(child).dot(&way)).fold(least, f64::max);
            let in_line =
                apart.iter().copied().filter(|&child| toward(child).dot(&way) >= least.max(straightest - IN_LINE));
            in_line.max_by_key(|&child| {
                (!skeleton.children(child).is_empty(), (heads[child] - heads[joint]).norm().to_bits())
            })
        };
        let mut sign = parent.map_or(axis.map_or(1.0, |axis| axis.1), |parent| signs[parent]);
        let aim = if let Some((axis, usual)) = axis {
            let own = local_axis(skeleton, joint, axis);
            let forward = best_along(own * sign, ALIGNED);
            let goes_on = incoming.is_some_and(|incoming| incoming.dot(&own) * sign < -ALONG);
            let backward = best_along(-own * sign, ALIGNED)
                .filter(|_| forward.is_none() && parent.is_some() && (apart.len() == 1 || sign != usual || goes_on));
            sign *= if backward.is_some() { -1.0 } else { 1.0 };
            // An axis that points at no child is no reason to lead a limb astray.
            let onward = || successors[joint].filter(|next| apart.contains(next) && is_long_bone[joint]);
            match forward.or(backward).or_else(onward) {
                Some(child) => Aim { way: toward(child), next: Some(child), is_blind: false },
                None => Aim { way: own * sign, next: None, is_blind: false },
            }
        } else if let Some(next) = successors[joint].filter(|&next| (heads[next] - heads[joint]).norm() > same_spot) {
            // A foot that hangs elsewhere in the hierarchy still shows where its shin points.
            let child = apart.iter().copied().find(|&child| skeleton.subtree(child).contains(&next));
            Aim { way: toward(child.unwrap_or(next)), next: child, is_blind: false }
        } else {
            let way = incoming.unwrap_or(Vec3::y());
            // A head's only child may be its jaw, and the head's bone does not go there.
            let is_feature = |joint: usize| has_word(&skeleton.joints[joint].name, &FACE_WORDS);
            let next = if let [only] = apart[..] { Some(only) } else { best_along(way, ALONG) };
            let next = next.filter(|&next| is_feature(joint) || !is_feature(next));
            // Nor does it go to one ear of two.
            let is_twin = |a: usize, b: usize| {
                a != b && (toward(a) - toward(b)).dot(&way).abs() < IN_LINE && toward(a).dot(&toward(b)) < ALIGNED
            };
            let next = next.filter(|&next| !apart.iter().any(|&other| is_twin(next, other)));
            Aim { way: next.map_or(way, toward), next, is_blind: next.is_none() }
        };
        signs.push(sign);
        aims.push(if aim.way == Vec3::zeros() { Aim { way: Vec3::y(), ..aim } } else { aim });
    }
    aims
}

/// For each joint of the trunk or of a limb, the next one there.
fn successors(skeleton: &Skeleton, body: &Body) -> Vec<Option<usize>> {
    let trunk: Vec<usize> = body.hips.iter().chain(&body.spine).chain(&body.neck).chain(&body.head).copied().collect();
    let limbs = body.limbs().map(|limb| limb.girdle.iter().copied().chain(limb.long_bones()).chain(limb.end).collect());
    let mut successors = vec![None; skeleton.len()];
    for chain in limbs.chain([trunk]) {
        chain.windows(2).for_each(|pair| successors[pair[0]] = Some(pair[1]));
    }
    successors
}

fn local_axis(skeleton: &Skeleton, joint: usize, axis: usize) -> Vec3 {
    direction(linear_part(&skeleton.joints[joint].bind).column(axis).into_owned())
}

/// The local axis, and its usual sign, that most joints with one child point at that child. Rigs whose
/// joints are all aligned with the world, as in VRM, have none.
fn bone_axis(skeleton: &Skeleton, heads: &[Vec3], same_spot: f64) -> Option<(usize, f64)> {
    let (mut votes, mut signs, mut voters) = ([0usize; 3], [0.0f64; 3], 0);
    for joint in 0..skeleton.len() {
        let &[child] = skeleton.children(joint) else { continue };
        let Some(toward) = (heads[child] - heads[joint]).try_normalize(same_spot) else { continue };
        voters += 1;
        for axis in 0..3 {
            let cosine = local_axis(skeleton, joint, axis).dot(&toward);
            if cosine.abs() > ALIGNED {
                votes[axis] += 1;
                signs[axis] += cosine.signum();
            }
        }
    }
    let axis = (0..3).max_by_key(|&axis| (votes[axis], axis == 1))?;
    let differ = |a: usize, b: usize| {
        (0..3).any(|axis| local_axis(skeleton, a, axis).dot(&local_axis(skeleton, b, axis)) < 1.0 - IN_LINE)
    };
    let turns = |joint: usize| differ(joint, 0);
    // Hair that hangs straight down wins a vote too, but its joints do not turn where it bends.
    let turns_at_bend = |joint: usize| {
        let (parent, &[child]) = (skeleton.parent(joint)?, skeleton.children(joint)) else { return None };
        let (incoming, outgoing) = (direction(heads[joint] - heads[parent]), direction(heads[child] - heads[joint]));
        (incoming.dot(&outgoing) < ALIGNED).then(|| differ(joint, parent))
    };
    let bends: Vec<bool> = (0..skeleton.len()).filter_map(turns_at_bend).collect();
    if 2 * bends.iter().filter(|&&turns| turns).count() + CHANCE_BENDS < bends.len() {
        return None;
    }
    // Without a single vote, follow Blender, Maya's exporters and Mixamo.
    let wins = if voters == 0 { true } else { 2 * votes[axis] > voters };
    (wins && (0..skeleton.len()).any(turns)).then_some((axis, if signs[axis] < 0.0 { -1.0 } else { 1.0 }))
}
