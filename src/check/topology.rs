//! The rules about each mesh's triangles.

use std::collections::BTreeSet;

use super::{Checker, Finding, Rule};
use crate::asset::{Geometry, Instance, Layout};
use crate::error::Checked;
use crate::mesh::{Defect, Findings, Welded};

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

impl Checker<'_> {
    /// Looks at each mesh alone and once, so that levels of detail do not seem to double each other.
    pub(super) fn topology(&mut self, layout: &Layout) -> Checked<()> {
        let mut instances: Vec<&Instance> = layout.instances().collect();
        instances.sort_by_key(|instance| instance.node);
        let mut seen = BTreeSet::new();
        for instance in instances.into_iter().filter(|instance| seen.insert(instance.mesh)) {
            let mut shown = instance.clone();
            shown.unflatten();
            // Read even when no rule wants it, because damage is a finding too.
            let geometry = Geometry::read(self.asset, vec![shown])?;
            if !self.wants(&RULES.map(|rule| rule.0)) {
                continue;
            }
            let findings = Findings::of(&geometry.mesh, &Welded::new(&geometry.mesh), 2);
            for (rule, defects, things) in RULES {
                let count: usize = defects.iter().map(|&defect| findings.count(0, defect)).sum();
                let mut places = defects.iter().flat_map(|&defect| findings.places(0, defect));
                // The first island is the mesh itself.
                let expected = usize::from(rule == Rule::DisconnectedIslands);
                if count > expected {
                    self.report(Finding::new(rule, count, things).in_mesh(instance).at(places.nth(expected)));
                }
            }
        }
        Ok(())
    }
}
