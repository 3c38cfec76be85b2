//! Carries one character's weights onto another's meshes.

use std::collections::BTreeSet;

use super::inpaint::Transfer;
use crate::anatomy::matching::{Counterpart, match_by_name, match_by_name_or_order};
use crate::anatomy::parts::PartRule;
use crate::model::{
    CharacterView, Influence, JointId, Shell, Skeleton, Surface, Weights, Welded, add_scaled, heaviest,
};
use crate::support::error::Checked;
use crate::support::warning::{Warning, WarningKind};

/// Vertices this close, in diagonals, are the same.
const SAME_VERTEX: f64 = 1e-6;
/// Interpolation leaves crumbs below this.
const CRUMB: f32 = 1e-5;

/// When the closest point of the source is believed.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// In the source's diagonals.
    pub distance: f64,
    /// Between the two normals.
    pub least_cosine: f64,
}

/// A character with a weighted surface to copy from.
pub struct Donor {
    pub character: CharacterView,
    welded: Welded,
    surface: Surface,
    /// The character's vertices at the corners of each of the surface's triangles.
    corners: Vec<[u32; 3]>,
}

impl Donor {
    /// `None` for a character without weights or without triangles.
    pub fn new(character: CharacterView) -> Option<Self> {
        let welded = Welded::keeping_apart(&character.geometry.mesh, Some(&character.weights), |_| true);
        (!welded.triangles.is_empty() && character.weights.widest(0..character.weights.len()) > 0).then(|| {
            let surface = Surface::of(&welded.points, &welded.triangles);
            let corners = welded.vertices_of(&character.geometry.mesh, &surface.triangles);
            Self { character, welded, surface, corners }
        })
    }

    /// Orders donors by the names that they share with a skeleton, and then by their distance from it.
    pub fn unlikeness(&self, skeleton: &Skeleton) -> impl Ord {
        let own = &self.character.skeleton.joints;
        let shared = match_by_name(&self.character.skeleton, skeleton)
            .iter()
            .filter(|found| matches!(found, Counterpart::Same(_)))
            .count();
        (std::cmp::Reverse(shared), (own[0].position() - skeleton.joints[0].position()).norm().to_bits())
    }

    /// The weights by the joints of `skeleton`. A joint that it lacks gives way to the nearest above it.
    pub fn weights_for(&self, skeleton: &Skeleton, is_copy: bool, warnings: &mut Vec<Warning>) -> Checked<Weights> {
        let (own, weights) = (&self.character.skeleton, &self.character.weights);
        let is_nameless = own.nodes().all(|node| self.character.scene.nodes[node].is_nameless);
        let (counterparts, names) = (match_by_name_or_order(own, skeleton, is_copy || is_nameless), own.unique_names());
        let used = weights.rows(0..weights.len()).iter().map(|influence| influence.joint);
        let missing: BTreeSet<JointId> =
            used.filter(|&joint| !matches!(counterparts[joint], Counterpart::Same(_))).collect();
        if let Some(&lost) = missing.iter().find(|&&joint| counterparts[joint] == Counterpart::Missing) {
            return Err(skeleton.named().unknown("the source's joint", &names[lost]));
        }
        warnings.extend(WarningKind::DoubtfulSkeleton.each(missing.first().map(|&first| {
            format!(
                "{} of the source's joints are missing, such as '{}'; their weight goes to the joints above them",
                missing.len(),
                names[first]
            )
        })));
        Ok(weights.reassigned(|joint| counterparts[joint].joint().unwrap_or_default()))
    }

    /// Given `weights` for the source's vertices, returns rows for the target's, and how many of those were matched
    /// and not filled in.
    pub fn copy_onto(&self, target: &CharacterView, weights: &Weights, tolerance: Tolerance) -> (Weights, usize) {
        let (ours, theirs) = (target.positions(), self.character.positions());
        // On the very same vertices, even twins with different weights carry over.
        if ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| (a - b).norm() < SAME_VERTEX * self.welded.frame.size)
        {
            return (weights.clone(), ours.len());
        }
        let welded = Welded::keeping_apart(&target.geometry.mesh, None, |_| true);
        let points =
            welded.points_apart().iter().map(|point| self.welded.frame.to_unit(welded.frame.to_world(point))).collect();
        let (at_points, matched) = Transfer {
            source: &self.surface,
            weights,
            corners: &self.corners,
            joint_count: target.skeleton.len(),
            target: &Surface::new(points, Shell::new(&welded.points, &welded.triangles)),
            max_distance: tolerance.distance,
            least_cosine: tolerance.least_cosine,
        }
        .run();
        let rows = Weights::build(ours.len(), |vertex, row| {
            let found = at_points.row(welded.point_of[vertex] as usize);
            row.extend(found.iter().filter(|influence| influence.weight > CRUMB));
        });
        (rows, welded.point_of.iter().filter(|&&point| matched[point as usize]).count())
    }
}

/// Puts each submesh whose rule is rigid on its joint, or each of its islands on the joint that moves it most.
pub fn stiffen(target: &CharacterView, weights: Weights, rules: &[PartRule]) -> Weights {
    if !rules.iter().any(|rule| matches!(rule, PartRule::Rigid(_))) {
        return weights;
    }
    let mesh = &target.geometry.mesh;
    let (welded, areas) = (Welded::new(mesh), target.vertex_areas());
    let island_of = |vertex: usize| welded.island_of[welded.point_of[vertex] as usize] as usize;
    let mut sums = vec![Vec::new(); welded.island_count];
    for vertex in (0..weights.len()).filter(|&vertex| rules[mesh.submesh_of(vertex)] == PartRule::Rigid(None)) {
        if let Some(sum) = sums.get_mut(island_of(vertex)) {
            add_scaled(sum, weights.row(vertex), (areas[vertex] / welded.frame.size.powi(2)) as f32);
        }
    }
    weights.map(|vertex, row| {
        let PartRule::Rigid(named) = rules[mesh.submesh_of(vertex)] else { return };
        let most = || Some(heaviest(sums.get(island_of(vertex)).unwrap_or(row))?.joint.index());
        *row = named.or_else(most).map(Influence::whole).into_iter().collect();
    })
}
