//! Bone heat (Baran and Popović, "Automatic Rigging and Animation of 3D Characters", 2007), in layers.
//!
//! Each point is pulled toward the nearest bone that it can see, and the weights diffuse over the surface.
//! Garments and trinkets are pulled toward the weights of the surface under them instead. Islands do not
//! couple in the matrix, so one factorization serves every layer.

use std::ops::Range;

use super::touching::{averaged, touching};
use crate::anatomy::bones::Bones;
use crate::anatomy::parts::{Part, PartKind, Parts};
use crate::model::{Influence, JointId, Surface, SurfacePoint, Weights, add_scaled, heaviest, normalize};
use crate::skinning::diffusion::Stiffness;
use crate::support::sets::NONE;

/// Hair and hard pieces with this much weight on one joint go wholly on it.
const SNAP: f64 = 0.9;
/// A pinned point's pull, against stiffness weights near one.
const PINNED: f64 = 1e6;
/// The least mean pull on an island's points. It keeps the matrix positive definite however small or far that is.
const LEAST_PULL: f64 = 1e-9;

pub struct Heat<'a> {
    surface: &'a Surface,
    /// For each joint, whether hair may follow it.
    is_in_head: Vec<bool>,
    /// The joint that hair follows for want of any other.
    skull: usize,
    jaw: Range<usize>,
    parts: Parts,
    touching: Vec<Option<SurfacePoint>>,
}

impl<'a> Heat<'a> {
    pub fn new(surface: &'a Surface, bones: &Bones, parts: Parts) -> Self {
        let touching = touching(surface, &parts);
        Self {
            surface,
            touching,
            is_in_head: bones.is_in_head.clone(),
            skull: bones.regions.head.start,
            jaw: bones.jaw.clone(),
            parts,
        }
    }

    /// One for each island.
    pub fn parts(&self) -> &[Part] {
        &self.parts.parts
    }

    fn part_of(&self, point: usize) -> Option<&Part> {
        self.parts.parts.get(self.surface.island_of[point] as usize)
    }

    /// The mesh's spacing at a point, against the width of a blend there.
    pub fn coarseness(&self, point: usize, tightness: f64) -> f64 {
        (self.surface.laplacian.areas[point] * tightness * self.parts.nearest[point].heat).sqrt()
    }

    /// Whether the point's nearest bone runs through its island or beside it, as in an ear, a tongue or a braid.
    fn has_own_bone(&self, point: usize) -> bool {
        let own = &self.parts.island_bones[self.surface.island_of[point] as usize];
        let is_held = |joint: &JointId| {
            self.is_in_head[*joint] && own.candidate(joint.index()).is_some_and(|bone| bone.cover > 0.0)
        };
        self.parts.nearest[point].joints().iter().any(is_held)
    }

    /// How hard the point's bone and the surface under it pull, for each unit of area.
    fn pulls(&self, point: usize) -> (f64, f64) {
        let heat = self.parts.nearest[point].heat;
        let is_led_hair = self.part_of(point).is_some_and(|part| part.kind == PartKind::Hair && part.layer > 0);
        let heat = if is_led_hair && !self.has_own_bone(point) { 0.0 } else { heat };
        match self.parts.links[point] {
            Some(link) => (heat * (1.0 - link.hold), link.pull),
            None => (heat, 0.0),
        }
    }

    /// The weights of each point, less those below `cutoff`. A point with a row in `pinned` keeps it.
    /// `tightness` is the constant `c` of bone heat. `None` if the factorization fails.
    pub fn solve(
        &self,
        stiffness: Stiffness,
        pinned: Option<&Weights>,
        tightness: f64,
        cutoff: f64,
    ) -> Option<Weights> {
        let count = self.surface.points.len();
        let pin = |point: usize| pinned.map(|pinned| pinned.row(point)).filter(|row| !row.is_empty());
        let pull = |point: usize| {
            let (bone, under) = self.pulls(point);
            if pin(point).is_some() || self.surface.island_of[point] == NONE {
                PINNED
            } else {
                self.surface.laplacian.areas[point] * tightness * (bone + under)
            }
        };
        let mut pulls: Vec<f64> = (0..count).map(pull).collect();
        for island in &self.surface.islands {
            let scale = (LEAST_PULL * island.points.len() as f64
                / island.points.iter().map(|&point| pulls[point as usize]).sum::<f64>().max(1e-300))
            .max(1.0);
            island.points.iter().for_each(|&point| pulls[point as usize] *= scale);
        }
        let diffusion = stiffness.with_pulls(pulls)?;

        let mut weights = Weights::empty(count);
        for layer in 0..=self.parts().iter().map(|part| part.layer).max().unwrap_or(0) {
            let part_in_layer = |point: usize| self.part_of(point).filter(|part| part.layer == layer);
            let targets = Weights::build(count, |point, row| match (part_in_layer(point), pin(point)) {
                (Some(_), Some(pinned)) => row.extend(pinned),
                (Some(part), None) if part.joint.is_none() => self.target(point, part, &weights, row),
                _ => {}
            });
            let solved = diffusion.solve(&targets, self.is_in_head.len(), cutoff);
            let uniform = |(island, part): (usize, &Part)| {
                if part.layer == layer { self.uniform_row(island, part, &solved) } else { None }
            };
            let uniform: Vec<Option<Vec<Influence>>> = self.parts().iter().enumerate().map(uniform).collect();
            weights = Weights::build(count, |point, row| match part_in_layer(point) {
                Some(_) => {
                    row.extend(uniform[self.surface.island_of[point] as usize].as_deref().unwrap_or(solved.row(point)))
                }
                None => row.extend(weights.row(point)),
            });
        }
        Some(averaged(self.surface, &self.touching, weights))
    }

    /// The weights that the point is pulled toward, given those of the layers below.
    fn target(&self, point: usize, part: &Part, below: &Weights, row: &mut Vec<Influence>) {
        let (bone, under) = self.pulls(point);
        let may_follow = |joint: usize| {
            part.kind != PartKind::Hair || self.is_in_head[joint] && (part.is_beard || !self.jaw.contains(&joint))
        };
        if let Some(link) = self.parts.links[point] {
            below.blend_into(row, self.surface.corners_of(&link.place));
            row.retain(|influence| may_follow(influence.joint.index()));
            row.extend((row.is_empty() && part.kind == PartKind::Hair).then(|| Influence::whole(self.skull)));
            normalize(row, under / (bone + under));
        }
        let joints = self.parts.nearest[point].joints();
        for &joint in joints.iter().filter(|_| bone > 0.0) {
            let joint = if may_follow(joint.index()) { joint.index() } else { self.skull };
            add_scaled(row, &[Influence::whole(joint)], (bone / (bone + under) / joints.len() as f64) as f32);
        }
    }

    /// The row that all of a rigid island shares.
    fn uniform_row(&self, island: usize, part: &Part, solved: &Weights) -> Option<Vec<Influence>> {
        if let Some(joint) = part.joint {
            return Some(vec![Influence::whole(joint)]);
        }
        let mut mean = Vec::new();
        let points =
            matches!(part.kind, PartKind::Rigid | PartKind::Hair).then_some(&self.surface.islands[island].points)?;
        solved.blend_into(
            &mut mean,
            points.iter().map(|&point| {
                (point, self.surface.laplacian.areas[point as usize] / self.surface.islands[island].area)
            }),
        );
        let top = heaviest(&mean)?;
        match part.kind {
            _ if f64::from(top.weight) > SNAP => Some(vec![Influence::whole(top.joint.index())]),
            PartKind::Hair => None,
            _ if part.may_blend => Some(mean),
            _ => Some(vec![Influence::whole(top.joint.index())]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::shape::Shape;
    use crate::math::Vec3;
    use crate::model::{CharacterView, Welded, samples, total};

    #[test]
    fn the_solutions_sum_to_one_before_any_pruning() {
        let sleeve = Shape::tube(Vec3::y() * 0.5, Vec3::y() * 1.5, 0.21, 16, 12);
        let shapes = [samples::arm_shape(), sleeve];
        let character = samples::character(&samples::ARM_JOINTS, &shapes, |_| Vec::new());
        let CharacterView { skeleton, geometry, .. } = &character;
        let welded = Welded::new(&geometry.mesh);
        let surface = Surface::of(&welded.points, &welded.triangles);
        let bones = Bones::new(&character, &surface, welded.frame, &Default::default());
        let parts = Parts::find(&surface, skeleton, &bones, &vec![Default::default(); surface.islands.len()]);
        let heat = Heat::new(&surface, &bones, parts);
        assert!(heat.parts().iter().any(|part| part.layer > 0));
        let weights = heat
            .solve(Stiffness::new(surface.points.len(), surface.laplacian.edges.iter().copied()), None, 4.0, 0.0)
            .unwrap();
        for &point in surface.islands.iter().flat_map(|island| &island.points) {
            assert!((total(weights.row(point as usize)) - 1.0).abs() < 1e-6);
        }
    }
}
