//! Triangles with their neighbours: doubled ones dropped, and the rest wound one way and outward.
//!
//! Half-edge `3 * t + k` runs from corner `k` of triangle `t` to the next corner.

use super::defect::Defect;
use super::winding::{Regions, Winding};
use crate::math::Vec3;
use crate::support::sets::{Groups, NONE};

pub struct Shell {
    pub triangles: Vec<[u32; 3]>,
    /// The opposite half-edge, or `NONE` at an open or non-manifold edge.
    pub mates: Vec<u32>,
    /// What was wrong, each with the input triangle that shows it.
    pub defects: Vec<(Defect, u32)>,
}

impl Shell {
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let (mut shell, sources) = Self::paired(points.len(), triangles);
        let Winding { flipped, defects } = Winding::new(&shell.triangles, &shell.mates, points, &Regions::default());
        shell.defects.extend(defects.into_iter().map(|(defect, triangle)| (defect, sources[triangle as usize])));
        if flipped.contains(&true) {
            shell.flip(|triangle| flipped[triangle]);
        }
        shell
    }

    /// The shell as it is wound in the input, and which input triangle each of its own is.
    pub(super) fn paired(point_count: usize, triangles: &[[u32; 3]]) -> (Self, Vec<u32>) {
        let mut shell = Self { triangles: triangles.to_vec(), mates: Vec::new(), defects: Vec::new() };
        let is_doubled = shell.pair_edges(point_count);
        let (doubled, kept): (Vec<u32>, Vec<u32>) = (0..triangles.len() as u32).partition(|&t| is_doubled[t as usize]);
        if !doubled.is_empty() {
            shell.triangles = kept.iter().map(|&t| triangles[t as usize]).collect();
            shell.pair_edges(point_count);
            shell.defects.iter_mut().for_each(|defect| defect.1 = kept[defect.1 as usize]);
            shell.defects.extend(doubled.into_iter().map(|t| (Defect::DoubledTriangle, t)));
        }
        (shell, kept)
    }

    /// The point that lies `offset` corners on from the half-edge's start.
    fn corner(&self, half_edge: u32, offset: u32) -> u32 {
        self.triangles[half_edge as usize / 3][((half_edge + offset) % 3) as usize]
    }

    /// Fills in `mates` and the edge defects, and returns which triangles repeat an earlier one.
    fn pair_edges(&mut self, point_count: usize) -> Vec<bool> {
        let half_edges = self.triangles.iter().zip((0u32..).step_by(3)).flat_map(|(&[a, b, c], first)| {
            [(a, b, first), (b, c, first + 1), (c, a, first + 2)]
                .map(|(from, to, half_edge)| (from.min(to), u64::from(from.max(to)) << 32 | u64::from(half_edge)))
        });
        let mut edges = Groups::collect(point_count, half_edges);
        let mut doubled = vec![false; self.triangles.len()];
        self.mates = vec![NONE; 3 * self.triangles.len()];
        self.defects.clear();
        for point in 0..point_count {
            let outgoing = edges.get_mut(point);
            outgoing.sort_unstable();
            for edge in outgoing.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
                match *edge {
                    [only] => self.defects.push((Defect::OpenEdge, only as u32 / 3)),
                    [first, second] => {
                        (self.mates[first as u32 as usize], self.mates[second as u32 as usize]) =
                            (second as u32, first as u32);
                        if self.corner(first as u32, 2) == self.corner(second as u32, 2) {
                            doubled[second as u32 as usize / 3] = true;
                        }
                    }
                    _ => {
                        self.defects.push((Defect::NonManifoldEdge, edge[0] as u32 / 3));
                        edge.sort_by_key(|&entry| self.corner(entry as u32, 2));
                        for pair in edge
                            .windows(2)
                            .filter(|pair| self.corner(pair[0] as u32, 2) == self.corner(pair[1] as u32, 2))
                        {
                            doubled[pair[1] as u32 as usize / 3] = true;
                        }
                    }
                }
            }
        }
        doubled
    }

    fn flip(&mut self, is_flipped: impl Fn(usize) -> bool) {
        // Swapping the last two corners reverses the order of a triangle's half-edges.
        for (index, (triangle, mates)) in self.triangles.iter_mut().zip(self.mates.chunks_mut(3)).enumerate() {
            if is_flipped(index) {
                triangle.swap(1, 2);
                mates.swap(0, 2);
            }
            for mate in mates.iter_mut().filter(|mate| **mate != NONE && is_flipped(**mate as usize / 3)) {
                *mate = *mate / 3 * 3 + 2 - *mate % 3;
            }
        }
    }
}
