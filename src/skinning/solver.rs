//! From a prepared surface to finished weights for every vertex.

use super::diffusion::Stiffness;
use super::envelope::envelope_weights;
use super::request::{Method, Request, Stage, Treatment};
use super::symmetry::Symmetry;
use crate::anatomy::bones::{Bones, doubts};
use crate::anatomy::parts::{Part, PartKind, PartRule, Parts};
use crate::math::ramp;
use crate::model::{
    CharacterView, Influence, PointWeights, Proxy, Surface, Weights, Welded, limit, nearest_row, normalize, prune,
    total,
};
use crate::skinning::heat::system::Heat;
use crate::support::error::{Checked, Fault};
use crate::support::sets::NONE;
use crate::support::setting::Setting;

/// Weights below this are dropped, and those below twice this fade.
const PRUNE_BELOW: f32 = 0.025;
/// The solver reports no weight below this. It is well under the pruning threshold, because layers
/// and refinement blend the solver's rows first.
const CUTOFF: f64 = 0.005;
/// The constant `c` of bone heat at the middle falloff.
const TIGHTNESS: f64 = 4.0;
/// The tightest falloff multiplies `c` by this, and the softest divides it by this.
const TIGHTNESS_RANGE: f64 = 16.0;
/// A fade at the influence limit needs several edges to run over. It is whole where an edge is no more than this share
/// of the blend's width.
const FINE: f64 = 0.3;
/// There is no fade where an edge is this share of the blend's width, since it would only add a step of its own.
const COARSE: f64 = 0.8;
/// The width of an envelope's soft edge at the middle falloff, in radii.
const ENVELOPE_EDGE: f64 = 0.6;

pub struct Solution {
    pub bones: Bones,
    pub doubts: Vec<String>,
    pub parts: Vec<Part>,
    pub weights: Weights,
    pub unsolved_vertices: usize,
}

/// Solves on `surface`, which is the welded mesh or its proxy, and carries the result to every vertex.
pub struct Solver<'a> {
    pub character: &'a CharacterView,
    pub request: &'a Request<'a>,
    pub welded: &'a Welded,
    /// The painted weights at each welded point; most rows are empty.
    pub pinned: Option<&'a Weights>,
    pub surface: Surface,
    pub proxy: Option<&'a Proxy>,
}

impl Solver<'_> {
    pub fn run(&self) -> Checked<Solution> {
        let (request, solve) = (self.request, self.request.solve);
        let (surface, skeleton) = (&self.surface, &self.character.skeleton);
        request.begin(Stage::Bones);
        let rules = self.part_rules();
        // The matrix is ordered while the rays run.
        let (prepared, stiffness) = rayon::join(
            || {
                let bones = Bones::new(self.character, surface, self.welded.frame, request.joints);
                let parts = (!bones.segments.is_empty()).then(|| Parts::find(surface, skeleton, &bones, &rules))?;
                Some((Heat::new(surface, &bones, parts), bones))
            },
            || {
                (solve && matches!(request.method, Method::Heat | Method::Rigid))
                    .then(|| Stiffness::new(surface.points.len(), surface.laplacian.edges.iter().copied()))
            },
        );
        let (heat, mut bones) = prepared.ok_or_else(|| {
            let mesh = self.character.geometry.instances.first().map_or("a mesh", |instance| &instance.name);
            Fault::new(
                "",
                format!("the joint options leave no joint to move '{mesh}'"),
                format!("name fewer joints in {}, or more in {}", Setting("exclude_joints"), Setting("joints")),
            )
        })?;
        let parts = self.parts_of_welded_islands(heat.parts());
        let doubts = match request.method {
            Method::Empty => {
                bones.leave_to_first_joint();
                Vec::new()
            }
            _ => doubts(skeleton, surface, &bones),
        };
        if !solve {
            return Ok(Solution { bones, doubts, parts, weights: Weights::default(), unsolved_vertices: 0 });
        }

        request.begin(Stage::Solve);
        let pinned = self.pinned.map(|pinned| {
            Weights::build(surface.points.len(), |point, row| row.extend(pinned.row(self.welded_point(point))))
        });
        let tightness = TIGHTNESS * TIGHTNESS_RANGE.powf(2.0 * request.falloff - 1.0);
        let (solved, symmetry) = rayon::join(
            || heat.solve(stiffness?, pinned.as_ref(), tightness, CUTOFF),
            || {
                (pinned.is_none() && request.method == Method::Heat)
                    .then(|| Symmetry::find(self.welded, skeleton, &bones))?
            },
        );
        request.begin(Stage::Finish);
        let at_points = match request.method {
            Method::Empty => PointWeights::build(self.welded.points.len(), |_, row| row.push(Influence::whole(0))),
            Method::Envelope => {
                let radii: Vec<_> = request
                    .joints
                    .radii
                    .iter()
                    .map(|radius| radius.map(|radius| self.welded.frame.length_to_unit(radius)))
                    .collect();
                let edge = ENVELOPE_EDGE * (TIGHTNESS / tightness).sqrt();
                let weights = envelope_weights(&self.welded.points, &bones, &radii, edge);
                PointWeights::build(weights.len(), |point, row| row.extend(weights.row(point)))
            }
            Method::Heat | Method::Rigid => self.refine(solved.unwrap_or_else(|| Weights::empty(surface.points.len()))),
        };
        let unsolved_vertices = at_points.empty_rows(&self.welded.point_of);
        let is_as_solved = self.proxy.is_none() && request.method == Method::Heat;
        let fade_at =
            |point| if is_as_solved { ramp(heat.coarseness(point, tightness), COARSE, FINE) as f32 } else { 1.0 };
        let weights = self.finish(at_points, &bones, &parts, symmetry.as_ref(), fade_at);
        Ok(Solution { bones, doubts, parts, weights, unsolved_vertices })
    }

    fn welded_point(&self, point: usize) -> usize {
        self.proxy.map_or(point, |proxy| proxy.seeds[point] as usize)
    }

    /// The surface's island at a welded point.
    fn island_at(&self, point: usize) -> Option<usize> {
        let point = self.proxy.map_or(point, |proxy| proxy.cell_of(point) as usize);
        self.surface.island_of.get(point).filter(|&&island| island != NONE).map(|&island| island as usize)
    }

    /// For each of the surface's islands. One that several meshes share is painted only if all of them are.
    fn part_rules(&self) -> Vec<PartRule> {
        let treatments = self.request.treatments;
        if treatments.iter().all(|treatment| *treatment == Treatment::default()) {
            return vec![PartRule::default(); self.surface.islands.len()];
        }
        let mut rules: Vec<Option<PartRule>> = vec![None; self.surface.islands.len()];
        for (submesh, treatment) in self.character.geometry.mesh.submeshes.iter().zip(treatments) {
            let rule = match *treatment {
                Treatment::Keep => PartRule::Painted,
                Treatment::Bind(rule) => rule,
            };
            for island in self.welded.point_of[submesh.vertices.clone()]
                .iter()
                .filter_map(|&point| self.island_at(point as usize))
            {
                rules[island] = Some(rules[island].map_or(rule, |other| other.shared_with(rule)));
            }
        }
        rules.into_iter().map(Option::unwrap_or_default).collect()
    }

    fn parts_of_welded_islands(&self, parts: &[Part]) -> Vec<Part> {
        let mut found = vec![Part::TOO_SMALL; self.welded.island_count];
        for (island, part) in self.surface.islands.iter().zip(parts) {
            found[self.welded.island_of[self.welded_point(island.points[0] as usize)] as usize] = part.clone();
        }
        found
    }

    /// From the surface's points to the welded ones. Those off the surface take its nearest place.
    fn refine(&self, solved: Weights) -> PointWeights {
        let Self { welded, surface, .. } = self;
        match self.proxy {
            Some(proxy) => PointWeights::refined(welded, proxy, surface, &solved, PRUNE_BELOW / 2.0),
            None => PointWeights::build(welded.points.len(), |point, row| match welded.island_of[point] {
                NONE => row.extend(nearest_row(surface, NONE, &solved, &welded.points[point])),
                _ => row.extend(solved.row(point)),
            }),
        }
    }

    fn finish(
        &self,
        at_points: PointWeights,
        bones: &Bones,
        parts: &[Part],
        symmetry: Option<&Symmetry>,
        fade_at: impl Fn(usize) -> f32 + Sync,
    ) -> Weights {
        let part_at = |point: usize| parts.get(self.welded.island_of[point] as usize);
        let is_soft = |point: usize| part_at(point).is_some_and(|part| part.kind != PartKind::Rigid);
        let weights = at_points.into_vertices(&self.welded.point_of, |at_points, point, row| {
            if let Some(painted) = self.painted(point) {
                painted.clone_into(row);
                if (total(row) - 1.0).abs() > 2e-7 {
                    normalize(row, 1.0);
                }
                return;
            }

            // All of a rigid piece fades alike, and so do a point and its image.
            let mut fade = if is_soft(point) { fade_at(point) } else { 1.0 };
            if let Some((symmetry, image)) = symmetry
                .and_then(|symmetry| Some((symmetry, symmetry.image_of(point)?)))
                .filter(|&(_, image)| is_soft(point) && is_soft(image))
            {
                symmetry.average(row, at_points.row(image));
                fade = fade.max(fade_at(image));
            }
            match &mut row[..] {
                [] => row.push(Influence::whole(bones.nearest(&self.welded.points[point]).0)),
                [only] => only.weight = 1.0,
                _ => {
                    prune(row, PRUNE_BELOW);
                    limit(row, self.request.max_influences, fade);
                    normalize(row, 1.0);
                }
            }
        });
        self.with_ordered_joints(weights)
    }

    fn painted(&self, point: usize) -> Option<&[Influence]> {
        self.pinned.map(|pinned| pinned.row(point)).filter(|painted| !painted.is_empty())
    }

    /// Puts the meshes that the user has a joint for on it.
    fn with_ordered_joints(&self, weights: Weights) -> Weights {
        let ordered = self.ordered_joints();
        if ordered.is_empty() {
            return weights;
        }
        weights.map(|vertex, row| {
            let point = self.welded.point_of[vertex] as usize;
            if let Some(joint) = ordered[point].filter(|_| self.painted(point).is_none()) {
                // A twin follows, so that a seam stays shut, unless it has an order of its own.
                let own = self.ordered_joint(self.character.geometry.mesh.submesh_of(vertex));
                *row = vec![Influence::whole(own.unwrap_or(joint))];
            }
        })
    }

    fn ordered_joint(&self, submesh: usize) -> Option<usize> {
        if let Treatment::Bind(PartRule::Rigid(joint)) = self.request.treatments[submesh] { joint } else { None }
    }

    /// For each welded point, the joint that the user puts its mesh on; empty if there is no such order.
    fn ordered_joints(&self) -> Vec<Option<usize>> {
        let mut joints = Vec::new();
        for (submesh, treatment) in self.character.geometry.mesh.submeshes.iter().zip(self.request.treatments) {
            if let Treatment::Bind(PartRule::Rigid(Some(joint))) = *treatment {
                joints.resize(self.welded.points.len(), None);
                self.welded.point_of[submesh.vertices.clone()]
                    .iter()
                    .for_each(|&point| joints[point as usize] = Some(joint));
            }
        }
        joints
    }
}
