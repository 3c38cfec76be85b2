//! `clip-stretch`: the frame of the file's own animations in which the skin is pulled apart most.

use rayon::prelude::*;

use super::checker::{Checker, warning_if};
use super::evidence::Evidence;
use super::finding::Finding;
use super::frames::{ClipFrame, frames};
use super::rules::Rule;
use crate::animation::deformer::{Deformer, Skinning};
use crate::animation::posed::Posed;
use crate::animation::sampling::sample_clip;
use crate::math::{apply, linear_part};
use crate::model::{CharacterView, JointId, distance, weight_of};
use crate::support::error::Checked;

const FRAMES_PER_CLIP: usize = 24;
/// The ends of an edge part by as much as their weights differ, so only the edges that differ most are played.
const MOST_EDGES: usize = 2000;
const LEAST_DIFFERENCE: f64 = 0.1;
/// An edge counts from this ratio and this growth, in diagonals.
const VISIBLE: Stretch = Stretch { ratio: 2.0, growth: 0.02 };
/// Shipped clips reach a ratio of about four, where a raised arm pulls on an armpit.
const SPIKE: Stretch = Stretch { ratio: 6.0, growth: 0.15 };

#[derive(Clone, Copy)]
struct Stretch {
    ratio: f64,
    growth: f64,
}

impl Stretch {
    /// Over 1 if it exceeds `limit` in both ways.
    fn over(self, limit: Self) -> f64 {
        (self.ratio / limit.ratio).min(self.growth / limit.growth)
    }
}

#[derive(Clone, Copy)]
struct Edge {
    submesh: usize,
    ends: [usize; 2],
    /// The joint that each end follows more than the other does.
    joints: [JointId; 2],
}

/// The worst edge of a frame, and the ends of all that stretch visibly.
struct Worst {
    frame: ClipFrame,
    edge: Edge,
    stretch: Stretch,
    ends: Vec<[usize; 2]>,
}

pub fn check_clips(checker: &mut Checker, character: &CharacterView) -> Checked<()> {
    let frames = frames(&character.clips, FRAMES_PER_CLIP);
    if frames.is_empty() || !checker.wants(&[Rule::ClipStretch]) {
        return Ok(());
    }
    let edges = uneven_edges(character, &checker.waived(Rule::ClipStretch, &character.skeleton));
    let size = character.diagonal();
    let played: Vec<_> = frames.into_par_iter().map(|frame| play(character, &edges, frame, size)).collect();
    let played: Vec<Option<Worst>> = played.into_iter().collect::<Checked<_>>()?;
    let worst =
        played.into_iter().flatten().rev().max_by(|a, b| a.stretch.over(SPIKE).total_cmp(&b.stretch.over(SPIKE)));
    if let Some(worst) = worst {
        checker.report(describe(character, &worst));
    }
    Ok(())
}

/// In the order of their submeshes.
fn uneven_edges(character: &CharacterView, waived: &[bool]) -> Vec<Edge> {
    let (mesh, weights) = (&character.geometry.mesh, &character.weights);
    let mut uneven: Vec<(f64, [usize; 2])> = (mesh.triangles.iter())
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
        .map(|[a, b]| [a.min(b) as usize, a.max(b) as usize])
        .map(|ends| (distance(weights.row(ends[0]), weights.row(ends[1])), ends))
        .filter(|(difference, _)| *difference > LEAST_DIFFERENCE)
        .collect();
    uneven.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    uneven.dedup();
    let puller = |own: usize, other: usize| {
        let leads =
            weights.row(own).iter().map(|own| (own.weight - weight_of(weights.row(other), own.joint), own.joint));
        leads.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, joint)| joint).filter(|&joint| !waived[joint])
    };
    let edge = |(_, [a, b]): (f64, [usize; 2])| {
        Some(Edge { submesh: mesh.submesh_of(a), ends: [a, b], joints: [puller(a, b)?, puller(b, a)?] })
    };
    let mut edges: Vec<Edge> = uneven.into_iter().filter_map(edge).take(MOST_EDGES).collect();
    edges.sort_by_key(|edge| edge.ends);
    edges
}

fn play(character: &CharacterView, edges: &[Edge], frame: ClipFrame, size: f64) -> Checked<Option<Worst>> {
    let pose = sample_clip(&character.clips[frame.clip], &character.scene, frame.time);
    let posed = Posed::new(character, &pose, Skinning::Linear);
    let mut visible = Vec::new();
    for of_submesh in edges.chunk_by(|a, b| a.submesh == b.submesh) {
        let Some(deformer) = posed.deformer(of_submesh[0].submesh)? else { continue };
        let stretched = |&edge: &Edge| Some((edge, visible_stretch(character, &deformer, edge.ends, size)?));
        visible.extend(of_submesh.iter().filter_map(stretched));
    }
    let worst = visible.iter().max_by(|a, b| a.1.over(SPIKE).total_cmp(&b.1.over(SPIKE)));
    let ends = visible.iter().map(|(edge, _)| edge.ends).collect();
    Ok(worst.map(|&(edge, stretch)| Worst { frame, edge, stretch, ends }))
}

/// A clip that scales its joints up does not stretch the skin by that.
fn visible_stretch(character: &CharacterView, deformer: &Deformer, ends: [usize; 2], size: f64) -> Option<Stretch> {
    let [from, to] = ends.map(|vertex| character.positions()[vertex]);
    let [first, second] = ends.map(|vertex| deformer.matrix(character.weights.row(vertex)));
    let scale = linear_part(&first).norm_squared().max(linear_part(&second).norm_squared()) / 3.0;
    let posed = (apply(&first, &from) - apply(&second, &to)).norm() / scale.max(1.0).sqrt();
    let rest = (from - to).norm().max(f64::EPSILON * size);
    Some(Stretch { ratio: posed / rest, growth: (posed - rest) / size }).filter(|stretch| stretch.over(VISIBLE) > 1.0)
}

fn describe(character: &CharacterView, &Worst { frame, edge, stretch, ref ends }: &Worst) -> Finding {
    let (clip, time) = (&character.clips[frame.clip].name, frame.time as f32);
    let evidence = Evidence::of_vertices(character, edge.ends[0], ends.as_flattened(), Some(edge.joints[0].index()));
    let finding = Finding::new(Rule::ClipStretch, ends.len(), ["edge stretches", "edges stretch"])
        .in_mesh(&character.geometry.instances[edge.submesh])
        .at(Some(&character.positions()[edge.ends[0]]))
        .with_vertices(edge.ends.map(|end| end - character.geometry.mesh.submeshes[edge.submesh].vertices.start))
        .with_joints(edge.joints.iter().map(|&joint| &character.skeleton.joints[joint].name))
        .shown_by(Evidence { moment: Some((frame.clip, frame.time)), ..evidence })
        .rated(warning_if(stretch.over(SPIKE) > 1.0));
    let (ratio, percent) = (stretch.ratio, 100.0 * stretch.growth);
    Finding {
        message: format!(
            "{} in '{clip}' at {time:.2} s, one to {ratio:.1} times its length and by {percent:.0}% of the diagonal",
            finding.message
        ),
        // The clip goes by its number, so that no name from the file lands in a command.
        fix: format!(
            "see it with `autorig preview FILE --animation {} --time {time} -o frame.png`, and {}",
            frame.clip, finding.fix
        ),
        clip: Some(clip.clone()),
        time: Some(frame.time),
        ..finding
    }
}
