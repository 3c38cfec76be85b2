//! The rules about each mesh's triangles.

use super::checker::Checker;
use super::evidence::{Evidence, MOST_MARKS, Mark};
use super::finding::Finding;
use super::rules::Rule;
use crate::model::{Defect, Findings, Geometry, Welded};

const RULES: [(Rule, &[Defect], [&str; 2]); 8] = [
    (Rule::DuplicateVertices, &[Defect::DuplicateVertex], ["duplicate vertex", "duplicate vertices"]),
    (Rule::NonManifoldEdges, &[Defect::NonManifoldEdge], ["non-manifold edge", "non-manifold edges"]),
    (Rule::DisconnectedIslands, &[Defect::Island], ["island", "separate islands"]),
    (Rule::OpenEdges, &[Defect::OpenEdge], ["open edge", "open edges"]),
    (
        Rule::DegenerateTriangles,
        &[Defect::DegenerateTriangle, Defect::DoubledTriangle],
        ["triangle is flat or doubled", "triangles are flat or doubled"],
    ),
    (
        Rule::InconsistentWinding,
        &[Defect::InconsistentWinding],
        ["triangle is wound against its neighbours", "triangles are wound against their neighbours"],
    ),
    (Rule::InvertedNormals, &[Defect::InvertedTriangle], ["triangle faces inward", "triangles face inward"]),
    (Rule::LooseVertices, &[Defect::LooseVertex], ["loose vertex", "loose vertices"]),
];

/// `geometry` holds one mesh.
pub fn check_topology(checker: &mut Checker, geometry: &Geometry) {
    if !checker.wants(&RULES.map(|rule| rule.0)) {
        return;
    }
    let instance = &geometry.instances[0];
    let findings = Findings::of(&geometry.mesh, &Welded::new(&geometry.mesh), MOST_MARKS);
    for (rule, defects, things) in RULES {
        let count: usize = defects.iter().map(|&defect| findings.count(0, defect)).sum();
        let places = defects.iter().flat_map(|&defect| findings.places(0, defect));
        // The first island is the mesh itself.
        let expected = usize::from(rule == Rule::DisconnectedIslands);
        if count > expected {
            let vertices = defects.iter().flat_map(|&defect| findings.vertices(0, defect)).skip(expected);
            let marks: Vec<Mark> =
                places.skip(expected).map(|&place| Mark { node: instance.node, place, vertex: None }).collect();
            let finding = Finding::new(rule, count, things).in_mesh(instance).at(marks.first().map(|mark| &mark.place));
            let finding = finding.with_vertices(vertices.map(|&vertex| vertex as usize));
            checker.report(finding.shown_by(Evidence { marks, ..Evidence::default() }));
        }
    }
}
