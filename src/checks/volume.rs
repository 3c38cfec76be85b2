//! Volume that linear blending loses in a file's own animations.

use rayon::prelude::*;

use super::checker::Checker;
use super::evidence::Evidence;
use super::finding::Finding;
use super::rules::Rule;
use crate::animation::deformer::Skinning;
use crate::animation::driving::rotation_in;
use crate::animation::posed::Posed;
use crate::animation::sampling::sample_clip;
use crate::math::{Mat4, Vec3, apply, invert};
use crate::model::{CharacterView, total};
use crate::support::error::Checked;

/// A bend of 90 degrees loses a quarter, and so does a twist of 60.
const MOST_LOSS: f64 = 0.25;
/// No smaller turn loses that much, in degrees.
const LEAST_TURN: f64 = 55.0;
/// A vertex with a share in this range on either side of a joint is in the middle of its blend.
const EVEN: std::ops::Range<f64> = 0.3..0.7;
/// Each clip is looked at this often a second, and at most so often in all.
const LOOKS_A_SECOND: f64 = 15.0;
const MOST_LOOKS: usize = 120;

/// Where a joint is turned farthest from the bind pose.
#[derive(Clone, Copy, Default)]
struct Extreme {
    angle: f64,
    clip: usize,
    time: f64,
}

/// The character has its clips and morph targets, which play as in any viewer.
pub fn check_volume(checker: &mut Checker, character: &CharacterView) -> Checked<()> {
    let (skeleton, extremes) = (&character.skeleton, extremes(character));
    let turned = extremes.iter().enumerate().filter(|entry| entry.1.angle > LEAST_TURN.to_radians());
    let losses = turned.map(|(joint, extreme)| Ok((joint, loss(character, joint, extreme)?)));
    let mut losses: Vec<(usize, f64)> = losses.collect::<Checked<_>>()?;
    losses.retain(|entry| entry.1 > MOST_LOSS && !checker.is_waived(Rule::VolumeLoss, &skeleton.joints[entry.0].name));
    losses.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(worst, loss)) = losses.first() else { return Ok(()) };
    let mut finding = Finding::new(Rule::VolumeLoss, losses.len(), ["joint loses volume", "joints lose volume"]);
    let (joint, Extreme { clip, time, .. }) = (&skeleton.joints[worst], extremes[worst]);
    let evidence = Evidence::of_joints(losses.iter().map(|entry| skeleton.node(entry.0)));
    finding.evidence = Evidence { moment: Some((clip, time)), ..evidence };
    let clip = &character.clips[clip].name;
    finding.message += &format!(": '{}' loses {:.0}% at {time:.2} s of '{clip}'", joint.name, loss * 100.0);
    let names = losses.iter().map(|entry| &skeleton.joints[entry.0].name);
    checker.report(finding.with_joints(names).on_node(joint.node).at(Some(&joint.position())));
    Ok(())
}

/// For each joint. Sub-joints have none: what they lose counts for no joint of the rig.
fn extremes(character: &CharacterView) -> Vec<Extreme> {
    let CharacterView { skeleton, scene, clips, drivers, .. } = character;
    let angle = |joint: usize, worlds: &[Mat4]| {
        let (own, parent) = (&skeleton.joints[joint], &skeleton.joints[skeleton.parent(joint)?]);
        let now = rotation_in(&worlds[parent.node], &worlds[own.node])?;
        Some(now.angle_to(&rotation_in(&parent.bind, &own.bind)?))
    };
    let farther = |a: Vec<Extreme>, b: Vec<Extreme>| -> Vec<Extreme> {
        a.into_iter().zip(b).map(|(a, b)| if b.angle > a.angle { b } else { a }).collect()
    };
    let of_clip = |clip: usize| {
        let duration = clips[clip].duration();
        let looks = ((duration * LOOKS_A_SECOND) as usize).clamp(1, MOST_LOOKS);
        let look = |step: usize| {
            let time = duration * step as f64 / looks as f64;
            let worlds = sample_clip(&clips[clip], scene, time).worlds(scene);
            (0..skeleton.len())
                .map(|joint| Extreme { angle: angle(joint, &worlds).unwrap_or(0.0), clip, time })
                .collect()
        };
        (0..=looks).map(look).reduce(farther)
    };
    let mut extremes = (0..clips.len()).into_par_iter().filter_map(of_clip).reduce_with(farther).unwrap_or_default();
    for (extreme, node) in extremes.iter_mut().zip(skeleton.nodes()) {
        if drivers.has_sub_joint(node) {
            *extreme = Extreme::default();
        }
    }
    extremes
}

/// The share of its cross-section that the middle of a joint's blend loses: by the squared distances from the joint.
fn loss(character: &CharacterView, joint: usize, extreme: &Extreme) -> Checked<f64> {
    let CharacterView { skeleton, weights, scene, .. } = character;
    let below = skeleton.subtree(joint);
    let is_even = |vertex: &usize| {
        let moved = weights.row(*vertex).iter().filter(|influence| below.contains(&influence.joint.index()));
        EVEN.contains(&(moved.map(|influence| f64::from(influence.weight)).sum::<f64>() / total(weights.row(*vertex))))
    };
    let ring: Vec<usize> = (0..weights.len()).filter(is_even).collect();
    if ring.is_empty() {
        return Ok(0.0);
    }
    let pose = sample_clip(&character.clips[extreme.clip], scene, extreme.time);
    let posed = Posed::new(character, &pose, Skinning::Linear);
    // In the joint's own space, so that a clip may scale the character.
    let own = &skeleton.joints[joint];
    let (Some(from_rest), Some(from_pose)) = (invert(&own.bind), invert(&posed.worlds[own.node])) else {
        return Ok(0.0);
    };
    let (positions, areas) = (posed.positions()?, character.vertex_areas());
    let reach = |to_joint: &Mat4, positions: &[Vec3], vertex: usize| apply(to_joint, &positions[vertex]).norm_squared();
    let kept = |&vertex: &usize| {
        let rest = reach(&from_rest, character.positions(), vertex).max(f64::MIN_POSITIVE);
        areas[vertex] * reach(&from_pose, &positions, vertex) / rest
    };
    let area: f64 = ring.iter().map(|&vertex| areas[vertex]).sum();
    Ok(if area > 0.0 { 1.0 - ring.iter().map(kept).sum::<f64>() / area } else { 0.0 })
}
