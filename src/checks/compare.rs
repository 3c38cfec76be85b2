//! How far two skinnings of one mesh are apart.

use rayon::prelude::*;
use serde::Serialize;

use super::posed_distance::{in_clips, in_test_poses};
use crate::anatomy::matching::{Counterpart, match_by_name};
use crate::math::{Aabb, BoxTree, Mat4, Vec3, apply, invert};
use crate::model::{CharacterView, JointId, Weights, distance, weight_of};
use crate::support::error::{Checked, Fault};

/// Vertices this close, in diagonals, are the same vertex after quantization or a round trip.
const SAME_PLACE: f64 = 1e-3;

/// The result of [`compare`](crate::compare). Posed distances are in percent of the bounding-box diagonal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of vertices compared.
    pub vertices: usize,
    /// The mean L1 distance between a vertex's two sets of weights: 0 to 2.
    pub mean_weight_distance: f64,
    /// The largest such distance.
    pub max_weight_distance: f64,
    /// The area-weighted mean distance between the two posed surfaces, over 12 seeded poses or the clips.
    pub mean_posed_distance: f64,
    /// The largest distance of a vertex, averaged over the poses.
    pub max_posed_distance: f64,
    /// The largest of the joints' [`region_distance`](JointDifference::region_distance)s.
    pub max_region_distance: f64,
    /// The joints whose weights differ, worst first.
    pub joints: Vec<JointDifference>,
}

/// One joint's share of a [`Comparison`]. The shares of all joints add up to the means.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct JointDifference {
    /// The joint's name.
    pub name: String,
    /// Its share of the mean weight distance.
    pub weight_distance: f64,
    /// Its share of the mean posed distance.
    pub posed_distance: f64,
    /// The mean posed distance of the surface that follows it in either file. This one is not a share.
    pub region_distance: f64,
}

/// A second skinning, laid on the vertices of a first.
pub struct VertexComparison {
    /// The first's joints, then those that only the second has.
    names: Vec<String>,
    /// The second's weights, by `names`.
    theirs: Weights,
    /// The same, with each joint that the first lacks replaced by the nearest one above it.
    pub posable: Weights,
    /// Each vertex's mean distance from its twin over the poses, in percent of the diagonal.
    pub gaps: Vec<f64>,
}

/// Both are posed with the skeleton of `first`, and by its clips if it has any. Faults are the second's.
pub fn compare_vertices(first: &CharacterView, second: &CharacterView, first_name: &str) -> Checked<VertexComparison> {
    let mut names = first.skeleton.unique_names();
    let (joint_of, stand_ins) = match_joints(&mut names, first, second)?;
    let renamed = second.weights.reassigned(|joint| joint_of[joint]);
    let twins = match_vertices(first, second, &renamed, &joint_of, first_name)?;
    let theirs = Weights::build(twins.len(), |vertex, row| row.extend(renamed.row(twins[vertex])));
    let posable = theirs.reassigned(|joint| stand_ins[joint]);
    let gaps = if first.clips.is_empty() { in_test_poses(first, &posable) } else { in_clips(first, posable.clone())? };
    Ok(VertexComparison { names, theirs, posable, gaps })
}

pub fn compare_characters(first: &CharacterView, second: &CharacterView, first_name: &str) -> Checked<Comparison> {
    let VertexComparison { names, theirs, gaps, .. } = compare_vertices(first, second, first_name)?;
    let mut areas = first.vertex_areas();
    if areas.iter().sum::<f64>() == 0.0 {
        areas.fill(1.0);
    }
    let (total_area, count) = (areas.iter().sum::<f64>(), gaps.len() as f64);
    let mut region_areas = vec![f64::MIN_POSITIVE; names.len()];
    let blank = |name| JointDifference { name, weight_distance: 0.0, posed_distance: 0.0, region_distance: 0.0 };
    let mut joints: Vec<JointDifference> = names.into_iter().map(blank).collect();
    let mut max_weight_distance: f64 = 0.0;
    for (vertex, (gap, area)) in gaps.iter().zip(areas).enumerate() {
        let (ours, theirs) = (first.weights.row(vertex), theirs.row(vertex));
        let apart = distance(ours, theirs);
        max_weight_distance = max_weight_distance.max(apart);
        let only_theirs = theirs.iter().filter(|influence| weight_of(ours, influence.joint) == 0.0);
        for joint in ours.iter().chain(only_theirs).map(|influence| influence.joint) {
            let [a, b] = [ours, theirs].map(|row| f64::from(weight_of(row, joint)));
            region_areas[joint] += a.max(b) * area;
            joints[joint].region_distance += a.max(b) * area * gap;
            if apart > 0.0 {
                joints[joint].weight_distance += (a - b).abs() / count;
                joints[joint].posed_distance += (a - b).abs() / apart * gap * area / total_area;
            }
        }
    }
    joints.iter_mut().zip(region_areas).for_each(|(joint, area)| joint.region_distance /= area);
    joints.retain(|joint| joint.weight_distance > 0.0);
    joints.sort_by(|a, b| {
        b.posed_distance.total_cmp(&a.posed_distance).then(b.weight_distance.total_cmp(&a.weight_distance))
    });
    Ok(Comparison {
        vertices: gaps.len(),
        mean_weight_distance: joints.iter().fold(0.0, |sum, joint| sum + joint.weight_distance),
        max_weight_distance,
        mean_posed_distance: joints.iter().fold(0.0, |sum, joint| sum + joint.posed_distance),
        max_posed_distance: gaps.iter().copied().fold(0.0, f64::max),
        max_region_distance: joints.iter().map(|joint| joint.region_distance).fold(0.0, f64::max),
        joints,
    })
}

/// Adds the names that only `second` has. Returns where its joints are in `names`, and for each name the
/// first file's joint that moves it: itself, or the nearest one above.
fn match_joints(
    names: &mut Vec<String>,
    first: &CharacterView,
    second: &CharacterView,
) -> Checked<(Vec<JointId>, Vec<JointId>)> {
    let mut stand_ins: Vec<JointId> = (0..names.len()).map(JointId::new).collect();
    let place = |(counterpart, name): (Counterpart, String)| match counterpart {
        Counterpart::Same(joint) => joint,
        other => {
            stand_ins.push(other.joint().unwrap_or_default());
            names.push(name);
            JointId::new(names.len() - 1)
        }
    };
    let counterparts = match_by_name(&second.skeleton, &first.skeleton).into_iter();
    let joint_of: Vec<JointId> = counterparts.zip(second.skeleton.unique_names()).map(place).collect();
    if joint_of.iter().all(|joint| joint.index() >= first.skeleton.len()) {
        return Err(Fault::new(
            "",
            "none of its joints has a name that the first file has",
            "compare two skinnings of the same skeleton",
        ));
    }
    Ok((joint_of, stand_ins))
}

/// For each vertex of `first`, the vertex of `second` at its place. `weights` are the second's by the first's joints.
fn match_vertices(
    first: &CharacterView,
    second: &CharacterView,
    weights: &Weights,
    joint_of: &[JointId],
    first_name: &str,
) -> Checked<Vec<usize>> {
    let size = first.diagonal();
    let centred = |positions: &[Vec3], turn: &Mat4| -> Vec<Vec3> {
        let turned: Vec<Vec3> = positions.iter().map(|position| apply(turn, position)).collect();
        let centre = Aabb::around(&turned).centre();
        turned.iter().map(|position| (position - centre) / size).collect()
    };
    let ours = centred(first.positions(), &Mat4::identity());
    // A posed root or a turned parent moves the bind pose as a whole.
    let through_joint = second
        .skeleton
        .joints
        .iter()
        .zip(joint_of)
        .find_map(|(theirs, &joint)| Some(first.skeleton.joints.get(joint.index())?.bind * invert(&theirs.bind)?));
    let mut least_missing = usize::MAX;
    for turn in [Mat4::identity()].into_iter().chain(through_joint) {
        let theirs = centred(second.positions(), &turn);
        if ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).norm() < SAME_PLACE) {
            return Ok((0..ours.len()).collect());
        }
        let twins = pair_up(&ours, &theirs, |vertex, other| distance(first.weights.row(vertex), weights.row(other)));
        let missing = twins.iter().chain(&pair_up(&theirs, &ours, |_, _| 0.0)).filter(|twin| twin.is_none()).count();
        if missing == 0 {
            return Ok(twins.into_iter().flatten().collect());
        }
        least_missing = least_missing.min(missing);
    }
    Err(Fault::new(
        "",
        format!(
            "it is not the same mesh as in {first_name}: {least_missing} skinned vertices are in only one of the two"
        ),
        "compare two skinnings of one mesh; `autorig transfer` carries weights to another mesh",
    ))
}

/// For each of `ours`, the nearest of `theirs`; of several on one spot, the one that is least `unlike` it.
fn pair_up(ours: &[Vec3], theirs: &[Vec3], unlike: impl Fn(usize, usize) -> f64 + Sync) -> Vec<Option<usize>> {
    const ONE_SPOT: f64 = 1e-6;
    const MOST_TWINS: usize = 256;
    let tree = BoxTree::of_points(theirs);
    let twin = |vertex: usize| {
        let apart = |other: usize| (theirs[other] - ours[vertex]).norm();
        // An exact match ends the search, however many vertices share the place.
        let (mut best, _) =
            tree.nearest(&ours[vertex], SAME_PLACE, |other| if apart(other) > ONE_SPOT { apart(other) } else { -1.0 })?;
        let (spot, mut budget) = (theirs[best], MOST_TWINS);
        tree.within(&spot, ONE_SPOT, |other| {
            if (theirs[other] - spot).norm() <= ONE_SPOT && unlike(vertex, other) < unlike(vertex, best) {
                best = other;
            }
            budget -= 1;
            if budget == 0 || unlike(vertex, best) == 0.0 { -1.0 } else { ONE_SPOT }
        });
        Some(best)
    };
    (0..ours.len()).into_par_iter().map(twin).collect()
}
