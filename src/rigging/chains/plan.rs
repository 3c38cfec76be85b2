//! A character's chains, and the weights that go with them.

use std::collections::BTreeMap;

use super::chain::{Chain, ChainKind, Pull};
use super::drawn::pulls_along;
use super::existing::{existing_chains, is_taken, kinds_of_joints};
use super::figure::{Figure, Space};
use super::net::{CELL, Net};
use super::search::search;
use crate::anatomy::body::Body;
use crate::math::{Segment, Vec3};
use crate::model::{CharacterView, Influence, Weights, Welded, add_scaled, heaviest, limit, normalize, prune, total};

/// What engines read for a vertex.
const INFLUENCES: usize = 4;

pub struct Plan<'a> {
    pub chains: Vec<Chain>,
    view: &'a CharacterView,
    body: &'a Body,
    space: Space,
    net: Net,
    /// For each vertex.
    knots: Vec<usize>,
    /// For each knot.
    pulls: Vec<Vec<Pull>>,
}

impl<'a> Plan<'a> {
    /// Any body's own chains get springs. Only a humanoid's surface is searched for more.
    pub fn new(view: &'a CharacterView, body: &'a Body) -> Self {
        let (space, welded) = (Space::of(body, view), Welded::new(&view.geometry.mesh));
        let points: Vec<Vec3> =
            welded.points.iter().map(|point| space.to_body(&welded.frame.to_world(point).0)).collect();
        let net = Net::new(&points, &welded.triangles);
        let knots = welded.point_of.iter().map(|&point| net.knot_of(point as usize)).collect();
        let kinds = kinds_of_joints(view, body);
        let (chains, pulls) = (existing_chains(view, &kinds, space.height), vec![Vec::new(); net.points.len()]);
        let mut plan = Self { chains, view, body, space, net, knots, pulls };
        if let Some(figure) = Figure::of(body, &view.skeleton, space) {
            let is_taken: Vec<bool> = (0..kinds.len()).map(|joint| is_taken(view, &kinds, joint)).collect();
            let head = view.skeleton.subtree(body.neck.first().copied().unwrap_or(figure.head));
            let is_head: Vec<bool> =
                (0..kinds.len()).map(|joint| head.contains(&joint) || joint == figure.head).collect();
            for (kind, parent, strand) in
                search(&plan.net, &figure, &plan.knots_of(&is_taken), &plan.knots_of(&is_head))
            {
                let chain = plan.chains.len();
                strand.pulls.into_iter().for_each(|(knot, pull)| plan.pulls[knot].push(Pull { chain, ..pull }));
                plan.chains.push(Chain::new(kind, parent, strand.points.iter().map(|at| space.to_world(at)).collect()));
            }
        }
        plan.name_new_chains();
        plan
    }

    /// For each knot, whether it follows those joints noticeably.
    fn knots_of(&self, joints: &[bool]) -> Vec<bool> {
        let (net, mut follows) = (&self.net, vec![None; self.net.points.len()]);
        for (vertex, &knot) in self.knots.iter().enumerate() {
            let row = self.view.weights.row(vertex).iter().filter(|influence| joints[influence.joint]);
            follows[knot] = Some(row.map(|influence| influence.weight).sum::<f32>() > 0.2);
        }
        // Knots inside large triangles are like the nearest corner.
        let mut front: std::collections::VecDeque<usize> =
            net.knots().filter(|&knot| follows[knot].is_some()).collect();
        while let Some(knot) = front.pop_front() {
            for next in net.linked(knot) {
                if follows[next].is_none() {
                    follows[next] = follows[knot];
                    front.push_back(next);
                }
            }
        }
        follows.into_iter().map(|follows| follows == Some(true)).collect()
    }

    /// `Skirt1`, `Skirt2` and so on, passing over those that the skeleton has.
    fn name_new_chains(&mut self) {
        let mut counts = BTreeMap::new();
        for chain in self.chains.iter_mut().filter(|chain| chain.name.is_empty()) {
            let count = counts.entry(chain.kind).or_insert(0);
            let is_used = |name: &str| self.view.skeleton.joints.iter().any(|joint| joint.name.starts_with(name));
            while chain.name.is_empty() || is_used(&format!("{}_", chain.name)) {
                *count += 1;
                chain.name = format!("{}{count}", chain.kind.name());
            }
        }
    }

    /// What followed a removed chain keeps the weights that it had.
    pub fn remove(&mut self, chain: usize) {
        self.chains.remove(chain);
        for pulls in &mut self.pulls {
            pulls.retain(|pull| pull.chain != chain);
            pulls.iter_mut().filter(|pull| pull.chain > chain).for_each(|pull| pull.chain -= 1);
        }
    }

    /// Adds a chain through points of the world, unless no surface would follow it.
    pub fn draw(&mut self, name: &str, points: Vec<Vec3>) -> Option<()> {
        let (skeleton, labels) = (&self.view.skeleton, self.body.labels());
        let at = |joint: usize| self.space.to_body(&skeleton.joints[joint].position());
        let in_body = (0..skeleton.len()).filter(|&joint| labels[joint].is_some());
        let bones: Vec<Segment> =
            in_body.map(|to| Segment::new(at(skeleton.parent(to).unwrap_or(to)), at(to))).collect();
        let line: Vec<Vec3> = points.iter().map(|point| self.space.to_body(point)).collect();
        let pulls = Some(pulls_along(&self.net, &line, &bones)).filter(|pulls| !pulls.is_empty())?;
        let distance = |vertex: &usize| (self.view.positions()[*vertex] - points[0]).norm_squared();
        let weighted = (0..self.knots.len()).filter(|&vertex| !self.view.weights.row(vertex).is_empty());
        let nearest = weighted.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let parent = heaviest(self.view.weights.row(nearest))?.joint.index();
        let usual = if Some(parent) == self.body.head { ChainKind::Hair } else { ChainKind::Cape };
        for (knot, pull) in pulls {
            self.pulls[knot].iter_mut().for_each(|other| other.weight *= 1.0 - pull.weight);
            self.pulls[knot].push(Pull { chain: self.chains.len(), ..pull });
        }
        let chain = Chain::new(ChainKind::in_name(name).unwrap_or(usual), parent, points);
        self.chains.push(Chain { name: name.to_owned(), ..chain });
        Some(())
    }

    /// The character's weights with the chains'. `joints` numbers each chain's joints, from its top.
    pub fn weights(&self, joints: &[Vec<usize>]) -> Weights {
        let of_knots = Weights::build(self.pulls.len(), |knot, row| {
            for pull in &self.pulls[knot] {
                // A bone has all the weight at its middle, and half at each joint.
                let last = self.chains[pull.chain].bones() - 1;
                let place = (pull.along * (last + 1) as f64 - 0.5).clamp(0.0, last as f64);
                for (bone, share) in [(place as usize, 1.0 - place.fract()), (place as usize + 1, place.fract())] {
                    add_scaled(row, &[Influence::whole(joints[pull.chain][bone])], (pull.weight * share) as f32);
                }
            }
        });
        self.view.weights.map(|vertex, row| {
            let knot = self.knots[vertex];
            let around = || std::iter::once(knot).chain(self.net.linked(knot));
            if around().all(|knot| self.pulls[knot].is_empty()) {
                return;
            }
            let point = self.space.to_body(&self.view.positions()[vertex]);
            let closeness =
                |knot: usize| (1.0 + (self.net.points[knot] - point).norm_squared() / (CELL * CELL)).powi(-4);
            let (all, room, mut sprung) = (around().map(closeness).sum::<f64>(), row.len().max(INFLUENCES), Vec::new());
            of_knots.blend_into(&mut sprung, around().map(|knot| (knot as u32, closeness(knot) / all)));
            let kept = 1.0 - total(&sprung) as f32;
            add_scaled(&mut sprung, row, kept);
            prune(&mut sprung, 0.005);
            limit(&mut sprung, room, 1.0);
            normalize(&mut sprung, 1.0);
            *row = sprung;
        })
    }
}
