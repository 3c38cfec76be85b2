//! Weights for the two sides of a cut. A hand's bones may reach into the hip that it was fused to, and heat would
//! give them the hip's skin even after the cut.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::cuts::Cuts;
use crate::model::{Influence, Surgery, Weights, normalize};

/// Once a ring is closed, the bones that reach through it may see this far, in radii of the bone that they reach into.
const MARGIN_RADII: f64 = 2.0;

/// The rows of the vertices near a cut, by their numbers in `surgery`: their old `weights` without the other side's joints.
pub fn weights_beside(cuts: &Cuts, surgery: &Surgery, weights: &Weights) -> BTreeMap<u32, Vec<Influence>> {
    let (owners, mesh) = (owners_near_cuts(cuts, weights), cuts.surface.mesh);
    let moved: HashMap<_, _> = surgery.moved.iter().copied().collect();
    let (mut rows, mut at_position) = (BTreeMap::new(), HashMap::new());
    let triangles = surgery.triangles.iter().copied().enumerate().chain(surgery.added_triangles.iter().copied());
    for (owner, corners) in triangles.filter_map(|(source, corners)| Some((*owners.get(&source)?, corners))) {
        for vertex in corners {
            let (source, position) = match (vertex as usize).checked_sub(mesh.positions.len()) {
                Some(added) => (surgery.added[added].moves_like, surgery.added[added].position),
                None => (vertex, moved.get(&vertex).copied().unwrap_or(mesh.positions[vertex as usize])),
            };
            // Vertices in one place share a row, or their seam would open.
            let row = at_position.entry(position.map(f64::to_bits)).or_insert_with(|| {
                let mut row = weights.row(source as usize).to_vec();
                row.retain(|own| !cuts.are_fused_at([owner, own.joint.index()], &position));
                row.extend(row.is_empty().then_some(Influence::whole(owner)));
                normalize(&mut row, 1.0);
                row
            });
            rows.insert(vertex, row.clone());
        }
    }
    rows
}

/// The mesh's triangles from the rings outward, as far as the other side's weights reach, each with its joint. The sides
/// of a slit still meet at its ends, and need heat's blend there.
fn owners_near_cuts(cuts: &Cuts, weights: &Weights) -> HashMap<usize, usize> {
    let surface = &cuts.surface;
    let is_tainted = |triangle: usize| {
        let is_foreign = |edge: usize, own: &Influence| {
            cuts.are_fused_at([cuts.owners[triangle], own.joint.index()], &surface.position(edge))
        };
        (3 * triangle..3 * triangle + 3)
            .any(|edge| weights.row(surface.vertex(edge) as usize).iter().any(|own| is_foreign(edge, own)))
    };
    let mut front: VecDeque<(usize, usize)> = cuts.ring_edges.iter().map(|&edge| (edge / 3, edge)).collect();
    let mut owners = HashMap::new();
    while let Some((triangle, start)) = front.pop_front() {
        if owners.insert(surface.welded.sources[triangle] as usize, cuts.owners[triangle]).is_none() {
            let reach = MARGIN_RADII * cuts.radii[cuts.owners[triangle]];
            let is_near = (surface.position(3 * triangle) - surface.position(start)).norm() < reach;
            front.extend(
                surface.neighbours(triangle).filter(|&other| is_near || is_tainted(other)).map(|other| (other, start)),
            );
        }
    }
    owners
}
