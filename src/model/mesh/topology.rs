//! Counts what is irregular about a mesh, for each of its submeshes.

use serde::Serialize;

use super::defect::Defect;
use super::fans::Fans;
use super::flaws::defects;
use super::triangles::Mesh;
use super::weld::Welded;
use crate::math::{Vec3, triangle_at};
use crate::support::sets::NONE;

/// The number of kinds of defect.
const KINDS: usize = Defect::InvertedTriangle as usize + 1;

/// What is irregular about a mesh. Binding copes with all of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Topology {
    /// Vertices that repeat another of their primitive in position and in every other attribute.
    pub duplicate_vertices: usize,
    /// Vertices that repeat a position with another normal, UV or material, as is usual in glTF.
    pub seam_vertices: usize,
    /// Vertices at a position that no triangle, line or point uses.
    pub loose_vertices: usize,
    /// Connected pieces, once vertices are joined by position.
    pub islands: usize,
    /// Edges of three or more triangles.
    pub non_manifold_edges: usize,
    /// Edges of one triangle.
    pub open_edges: usize,
    /// Triangles without area.
    pub degenerate_triangles: usize,
    /// Triangles on the same three points as an earlier one, wound either way.
    pub doubled_triangles: usize,
    /// Triangles wound against most of their piece.
    pub inconsistent_triangles: usize,
    /// Triangles of closed pieces that face inward.
    pub inverted_triangles: usize,
}

/// Names the mesh's triangles in place of the welded ones. `sources` are [`Welded::sources`].
pub fn in_mesh(mut defects: Vec<(Defect, u32)>, sources: &[u32]) -> Vec<(Defect, u32)> {
    defects.iter_mut().for_each(|defect| defect.1 = sources[defect.1 as usize]);
    defects
}

/// For each submesh, each defect's count and the places where it shows, in the world.
pub struct Findings {
    counts: Vec<[usize; KINDS]>,
    places: Vec<[Vec<Vec3>; KINDS]>,
    vertices: Vec<[Vec<u32>; KINDS]>,
}

impl Findings {
    pub fn of(mesh: &Mesh, welded: &Welded, places: usize) -> Self {
        let is_regular = Fans::new(welded.points.len(), &welded.triangles).regular_points();
        let defects = defects(&welded.points, &welded.triangles, &is_regular);
        Self::new(mesh, welded, in_mesh(defects, &welded.sources), places)
    }

    /// `defects` are those of the welded mesh's [`super::Shell`], [`in_mesh`]. Up to `places` are kept of each kind.
    pub fn new(mesh: &Mesh, welded: &Welded, defects: Vec<(Defect, u32)>, places: usize) -> Self {
        let mut findings = Self {
            counts: vec![[0; KINDS]; mesh.submeshes.len()],
            places: vec![Default::default(); mesh.submeshes.len()],
            vertices: vec![Default::default(); mesh.submeshes.len()],
        };
        let mut note = |defect: Defect, submesh: usize, vertices: &[u32], place: &dyn Fn() -> Vec3| {
            findings.counts[submesh][defect as usize] += 1;
            if places > 0 {
                findings.vertices[submesh][defect as usize].extend(vertices);
            }
            if findings.places[submesh][defect as usize].len() < places {
                findings.places[submesh][defect as usize].push(place());
            }
        };
        let degenerate = welded.degenerate.iter().map(|&triangle| (Defect::DegenerateTriangle, triangle));
        for (defect, triangle) in defects.into_iter().chain(degenerate) {
            let corners = mesh.triangles[triangle as usize];
            note(defect, mesh.submesh_of(corners[0] as usize), &corners, &|| {
                triangle_at(&mesh.positions, corners).centre()
            });
        }

        let mut drawn: Vec<bool> = welded.island_of.iter().map(|&island| island != NONE).collect();
        for &vertex in welded
            .degenerate
            .iter()
            .flat_map(|&triangle| &mesh.triangles[triangle as usize])
            .chain(&mesh.points_and_lines)
        {
            drawn[welded.point_of[vertex as usize] as usize] = true;
        }
        let mut last_submesh_of_island = vec![usize::MAX; welded.island_count];
        for (index, submesh) in mesh.submeshes.iter().enumerate() {
            let mut repeats = Vec::new();
            for vertex in submesh.vertices.clone() {
                let point = welded.point_of[vertex] as usize;
                let first = welded.vertex_of[point] as usize;
                let place = || mesh.positions[vertex];
                if !drawn[point] {
                    note(Defect::LooseVertex, index, &[vertex as u32], &place);
                }
                if last_submesh_of_island
                    .get_mut(welded.island_of[point] as usize)
                    .is_some_and(|last| std::mem::replace(last, index) != index)
                {
                    note(Defect::Island, index, &[vertex as u32], &place);
                }
                if first != vertex {
                    repeats.push((first, mesh.looks[vertex], vertex));
                }
            }
            repeats.sort_unstable();
            for (i, &(first, look, vertex)) in repeats.iter().enumerate() {
                let is_duplicate =
                    look == mesh.looks[first] || (i > 0 && (repeats[i - 1].0, repeats[i - 1].1) == (first, look));
                note(
                    if is_duplicate { Defect::DuplicateVertex } else { Defect::SeamVertex },
                    index,
                    &[vertex as u32],
                    &|| mesh.positions[vertex],
                );
            }
        }
        findings
    }

    pub fn count(&self, submesh: usize, defect: Defect) -> usize {
        self.counts[submesh][defect as usize]
    }

    pub fn places(&self, submesh: usize, defect: Defect) -> &[Vec3] {
        &self.places[submesh][defect as usize]
    }

    /// All that show the defect, if any places are kept: a triangle's corners, or an island's first vertex.
    pub fn vertices(&self, submesh: usize, defect: Defect) -> &[u32] {
        &self.vertices[submesh][defect as usize]
    }

    pub fn topology(&self, submesh: usize) -> Topology {
        let count = |defect| self.count(submesh, defect);
        Topology {
            duplicate_vertices: count(Defect::DuplicateVertex),
            seam_vertices: count(Defect::SeamVertex),
            loose_vertices: count(Defect::LooseVertex),
            islands: count(Defect::Island),
            non_manifold_edges: count(Defect::NonManifoldEdge),
            open_edges: count(Defect::OpenEdge),
            degenerate_triangles: count(Defect::DegenerateTriangle),
            doubled_triangles: count(Defect::DoubledTriangle),
            inconsistent_triangles: count(Defect::InconsistentWinding),
            inverted_triangles: count(Defect::InvertedTriangle),
        }
    }
}
