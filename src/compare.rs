//! How far two skinnings of one mesh are apart.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::asset::Asset;
use crate::character::Character;
use crate::error::{Checked, Error, Fault};
use crate::geometry::{Aabb, Bvh};
use crate::pose::Trials;
use crate::weights::{Influence, Weights, add_scaled, distance, weight_of};

const POSES: u64 = 12;
/// Vertices this close, in diagonals, are the same vertex after quantization or a round trip.
const SAME_PLACE: f64 = 1e-3;

/// The result of [`compare`]. Posed distances are in percent of the bounding-box diagonal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of vertices compared.
    pub vertices: usize,
    /// The mean L1 distance between a vertex's two sets of weights: 0 to 2.
    pub mean_weight_distance: f64,
    /// The largest such distance.
    pub max_weight_distance: f64,
    /// The area-weighted mean distance between the two posed surfaces, over 12 seeded poses.
    pub mean_posed_distance: f64,
    /// The largest distance of a vertex, averaged over the poses.
    pub max_posed_distance: f64,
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
}

/// Compares the weights of two files with the same mesh, matching joints by name and vertices by
/// position. Both are posed with the skeleton of `a`.
pub fn compare(a: &Asset, b: &Asset) -> Result<Comparison, Error> {
    let first = Character::read_skinned(a).map_err(|fault| a.blame(fault))?;
    let second = Character::read_skinned(b).map_err(|fault| b.blame(fault))?;
    let mut names = first.skeleton.unique_names();
    let (joint_of, stand_ins) = match_joints(&mut names, &second).map_err(|fault| b.blame(fault))?;
    let twins = match_vertices(&first, &second, a.name()).map_err(|fault| b.blame(fault))?;
    let theirs = Weights::build(twins.len(), |vertex, row| {
        row.extend(
            second
                .weights
                .row(twins[vertex])
                .iter()
                .map(|influence| Influence { joint: joint_of[influence.joint as usize], ..*influence }),
        )
    });
    let posable = theirs.map(|_, row| {
        for influence in std::mem::take(row) {
            add_scaled(row, &[Influence { joint: stand_ins[influence.joint as usize], ..influence }], 1.0);
        }
    });

    let mut trials = Trials::new(&first.skeleton, first.positions(), &first.weights);
    let also_used = Trials::new(&first.skeleton, first.positions(), &posable).used;
    trials.used.iter_mut().zip(also_used).for_each(|(used, also)| *used |= also);
    let (poses, percent): (Vec<_>, _) =
        ((0..POSES).map(|seed| trials.random(seed)).collect(), 100.0 / first.diagonal());
    let gap = |(vertex, position)| {
        poses
            .iter()
            .map(|pose| {
                (pose.point(position, first.weights.row(vertex)) - pose.point(position, posable.row(vertex))).norm()
            })
            .sum::<f64>()
            * percent
            / POSES as f64
    };
    let gaps: Vec<f64> = first.positions().par_iter().enumerate().map(gap).collect();

    let mut areas = first.vertex_areas();
    if areas.iter().sum::<f64>() == 0.0 {
        areas.fill(1.0);
    }
    let (total_area, count) = (areas.iter().sum::<f64>(), gaps.len() as f64);
    let mut joints: Vec<JointDifference> =
        names.into_iter().map(|name| JointDifference { name, weight_distance: 0.0, posed_distance: 0.0 }).collect();
    let mut max_weight_distance: f64 = 0.0;
    for vertex in 0..gaps.len() {
        let (ours, theirs) = (first.weights.row(vertex), theirs.row(vertex));
        let apart = distance(ours, theirs);
        max_weight_distance = max_weight_distance.max(apart);
        for joint in ours
            .iter()
            .chain(theirs.iter().filter(|influence| weight_of(ours, influence.joint) == 0.0))
            .map(|influence| influence.joint)
            .filter(|_| apart > 0.0)
        {
            let difference = f64::from((weight_of(ours, joint) - weight_of(theirs, joint)).abs());
            joints[joint as usize].weight_distance += difference / count;
            joints[joint as usize].posed_distance += difference / apart * gaps[vertex] * areas[vertex] / total_area;
        }
    }
    joints.retain(|joint| joint.weight_distance > 0.0);
    joints.sort_by(|a, b| {
        b.posed_distance.total_cmp(&a.posed_distance).then(b.weight_distance.total_cmp(&a.weight_distance))
    });
    Ok(Comparison {
        vertices: gaps.len(),
        mean_weight_distance: joints.iter().fold(0.0, |sum, joint| sum + joint.weight_distance),
        max_weight_distance,
        mean_posed_distance: joints.iter().fold(0.0, |sum, joint| sum + joint.posed_distance),
        max_posed_distance: gaps.into_iter().fold(0.0, f64::max),
        joints,
    })
}

/// Adds the names that only `second` has. Returns where its joints are in `names`, and for each name the
/// first file's joint that moves it: itself, or the nearest one above.
fn match_joints(names: &mut Vec<String>, second: &Character) -> Checked<(Vec<u32>, Vec<u32>)> {
    let known: HashMap<String, u32> = names.iter().cloned().zip(0..).collect();
    let mut stand_ins: Vec<u32> = (0..names.len() as u32).collect();
    let mut joint_of: Vec<u32> = Vec::new();
    for (joint, name) in second.skeleton.unique_names().into_iter().enumerate() {
        joint_of.push(known.get(&name).copied().unwrap_or_else(|| {
            stand_ins.push(second.skeleton.parent(joint).map_or(0, |parent| stand_ins[joint_of[parent] as usize]));
            names.push(name);
            names.len() as u32 - 1
        }));
    }
    if joint_of.iter().all(|&joint| joint as usize >= known.len()) {
        return Err(Fault::new(
            "",
            "none of its joints has a name that the first file has",
            "compare two skinnings of the same skeleton",
        ));
    }
    Ok((joint_of, stand_ins))
}

/// For each vertex of `first`, the vertex of `second` at its place.
fn match_vertices(first: &Character, second: &Character, first_name: &str) -> Checked<Vec<usize>> {
    let (ours, size) = (first.positions(), first.diagonal());
    // A posed root moves the bind pose as a whole.
    let (from, to) = (Aabb::around(second.positions()).centre(), Aabb::around(ours).centre());
    let theirs: Vec<_> = second.positions().iter().map(|position| (position - from) / size).collect();
    let place = |vertex: usize| (ours[vertex] - to) / size;
    if ours.len() == theirs.len() && (0..ours.len()).all(|vertex| (place(vertex) - theirs[vertex]).norm() < SAME_PLACE)
    {
        return Ok((0..ours.len()).collect());
    }
    let tree = Bvh::new(theirs.iter().map(|position| Aabb::around([position])));
    let nearest = |vertex: usize| {
        // An exact match ends the search, however many vertices share the place.
        let found = tree.nearest(&place(vertex), SAME_PLACE, |other| {
            Some((theirs[other] - place(vertex)).norm()).filter(|&apart| apart > 1e-7).unwrap_or(-1.0)
        });
        found.map(|found| found.0)
    };
    let twins: Vec<Option<usize>> = (0..ours.len()).into_par_iter().map(nearest).collect();
    let missing = twins.iter().filter(|twin| twin.is_none()).count();
    let cause = || {
        format!(
            "it is not the same mesh as in {first_name}: {missing} of that file's {} skinned vertices are not in it",
            ours.len()
        )
    };
    twins.into_iter().collect::<Option<_>>().ok_or_else(|| {
        Fault::new("", cause(), "compare two skinnings of one mesh; `autorig transfer` carries weights to another mesh")
    })
}
