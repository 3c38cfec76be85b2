//! `pose-stretch`: triangles that mild test poses pull far apart.

use super::checker::{Checker, Offence, evidence_of, warning_if};
use super::flesh::Flesh;
use super::rules::Rule;
use crate::animation::strain::strains;
use crate::animation::trials::Trials;

const POSES: u64 = 6;
/// The inside of a bent joint stays below this ratio.
const STRETCH: f32 = 4.0;
/// An edge that grows by less, in diagonals, is not seen.
const VISIBLE_GROWTH: f64 = 0.02;
/// Shipped armpits and crotches grow by less; a vertex that is left on another limb grows by more.
const SPIKE_GROWTH: f64 = 0.15;

pub fn check_pose_stretch(checker: &mut Checker, flesh: &Flesh) {
    if !checker.wants(&[Rule::PoseStretch]) {
        return;
    }
    let character = flesh.character;
    let (mesh, weights) = (&character.geometry.mesh, &character.weights);
    let trials = Trials::new(&character.skeleton, &mesh.positions, weights);
    let mut growths = vec![0.0f64; mesh.triangles.len()];
    // For each vertex, the most that a triangle which starts there grows, and in which pose.
    let mut peaks = vec![(0.0f32, 0); mesh.positions.len()];
    for seed in 0..POSES {
        let strains = strains(&mesh.triangles, &mesh.positions, &trials.random(seed).points(&mesh.positions, weights));
        let triangles = growths.iter_mut().zip(strains).zip(&mesh.triangles);
        for ((growth, strain), corners) in triangles.filter(|((_, strain), _)| strain.stretch > STRETCH) {
            let peak = &mut peaks[corners[0] as usize];
            *peak = if strain.growth > peak.0 { (strain.growth, seed) } else { *peak };
            *growth = growth.max(f64::from(strain.growth) / flesh.welded.frame.size);
        }
    }
    // A vertex without weights has a finding of its own.
    let is_weighted = |corners: &[u32; 3]| corners.iter().all(|&corner| !weights.row(corner as usize).is_empty());
    let offences = (mesh.triangles.iter().zip(growths))
        .filter(|(corners, growth)| *growth > VISIBLE_GROWTH && is_weighted(corners))
        .map(|(corners, growth)| Offence::of_heaviest(weights, corners[0] as usize, warning_if(growth > SPIKE_GROWTH)));
    let things = ["triangle stretches far in test poses", "triangles stretch far in test poses"];
    let show = |all: &[Offence], _| {
        let worst = all.iter().max_by(|a, b| peaks[a.vertex].0.total_cmp(&peaks[b.vertex].0)).unwrap_or(&all[0]);
        evidence_of(character, worst, all).in_pose(&character.skeleton, &trials.random(peaks[worst.vertex].1))
    };
    checker.report_shown_vertices(character, Rule::PoseStretch, things, offences.collect(), show);
}
