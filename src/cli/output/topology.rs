//! Topology in words.

use super::text::counted;
use crate::Topology;

/// The findings that are not zero, added up over some meshes.
pub fn topology_counts<'a>(topologies: impl Iterator<Item = &'a Topology> + Clone) -> String {
    let total = |count: fn(&Topology) -> usize| topologies.clone().map(count).sum::<usize>();
    let kinds = [
        (total(|found| found.islands), "island", "islands"),
        (total(|found| found.seam_vertices), "seam vertex", "seam vertices"),
        (total(|found| found.duplicate_vertices), "duplicate vertex", "duplicate vertices"),
        (total(|found| found.loose_vertices), "loose vertex", "loose vertices"),
        (total(|found| found.open_edges), "open edge", "open edges"),
        (total(|found| found.non_manifold_edges), "non-manifold edge", "non-manifold edges"),
        (total(|found| found.degenerate_triangles), "degenerate triangle", "degenerate triangles"),
        (total(|found| found.doubled_triangles), "doubled triangle", "doubled triangles"),
        (
            total(|found| found.inconsistent_triangles),
            "triangle wound against its neighbours",
            "triangles wound against their neighbours",
        ),
        (total(|found| found.inverted_triangles), "inside-out triangle", "inside-out triangles"),
    ];
    kinds
        .into_iter()
        .filter(|kind| kind.0 > 0)
        .map(|(count, one, many)| counted(count, one, many))
        .collect::<Vec<_>>()
        .join(", ")
}
