//! The rules about the numbers in each vertex's weights.

use super::budgets::limit;
use super::checker::{Checker, Offence};
use super::flesh::Flesh;
use super::rules::{Rule, Severity};
use super::target::Target;
use crate::model::{Influence, distance, total};

/// Weights that are stored in eight bits sum to within this.
const SUM_TOLERANCE: f64 = 0.01;
/// Every engine reads this many joints for a vertex.
const PORTABLE_INFLUENCES: usize = 4;
/// Twins that differ by less (L1) open no gap that shows.
const SEAM_TOLERANCE: f64 = 0.05;

pub fn check_weights(checker: &mut Checker, flesh: &Flesh) {
    let Flesh { character, welded, .. } = flesh;
    let (geometry, weights) = (&character.geometry, &character.weights);
    let (most, over_limit) =
        limit(checker.options.max_influences, checker.options.target.map(Target::most_influences), PORTABLE_INFLUENCES);
    let mut report = |rule, severity, things: [&str; 2], offends: &dyn Fn(usize, &[Influence]) -> bool| {
        let skinned = (geometry.instances.iter().zip(&geometry.mesh.submeshes))
            .filter(|(instance, _)| instance.skin.is_some())
            .flat_map(|(_, submesh)| submesh.vertices.clone());
        let offenders = skinned.filter(|&vertex| offends(vertex, weights.row(vertex)));
        let offences = offenders.map(|vertex| Offence::of_heaviest(weights, vertex, severity));
        checker.report_vertices(character, rule, things, offences.collect());
    };
    let is_valid = |vertex: usize| character.has_valid_weights(vertex);

    let things = ["vertex has an invalid weight or joint", "vertices have an invalid weight or joint"];
    report(Rule::InvalidWeights, Severity::Error, things, &|vertex, _| !is_valid(vertex));

    let things = ["vertex has no weight", "vertices have no weight"];
    report(Rule::UnweightedVertices, Severity::Error, things, &|vertex, row| row.is_empty() && is_valid(vertex));

    let things = ["vertex has weights that do not sum to 1", "vertices have weights that do not sum to 1"];
    report(Rule::UnnormalizedWeights, Severity::Error, things, &|vertex, row| {
        !row.is_empty() && (total(row) - 1.0).abs() > SUM_TOLERANCE && is_valid(vertex)
    });

    let things = ["vertex follows", "vertices follow"].map(|start| format!("{start} more than {most} joints"));
    report(Rule::TooManyInfluences, over_limit, [&things[0], &things[1]], &|_, row| row.len() > most);

    let things = ["vertex differs from its twin across a seam", "vertices differ from their twins across a seam"];
    let first_twins = welded.first_rows(weights);
    report(Rule::SeamMismatch, Severity::Warning, things, &|vertex, row| {
        !row.is_empty() && distance(row, first_twins.row(welded.point_of[vertex] as usize)) > SEAM_TOLERANCE
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CharacterView, Welded, samples};

    fn findings(character: &CharacterView) -> Vec<(Rule, usize)> {
        let options = Default::default();
        let mut checker = Checker::new(&options);
        check_weights(&mut checker, &Flesh::new(character, &Welded::new(&character.geometry.mesh)));
        checker.findings.iter().map(|finding| (finding.rule, finding.count)).collect()
    }

    #[test]
    fn only_the_damaged_rows_of_an_arm_are_reported() {
        let mut arm = samples::arm();
        assert_eq!(findings(&arm), []);
        arm.weights = arm.weights.map(|vertex, row| match vertex {
            100 => row.clear(),
            101 | 102 => row.iter_mut().for_each(|influence| influence.weight *= 0.9),
            _ => {}
        });
        assert_eq!(findings(&arm), [(Rule::UnweightedVertices, 1), (Rule::UnnormalizedWeights, 2)]);
    }
}
