//! The bone that heats each point, and how strongly.

use rayon::prelude::*;

use super::homes::Home;
use super::intruders::{Ban, intrusions};
use crate::anatomy::bones::Bones;
use crate::math::{Ray, Vec3};
use crate::model::{JointId, Surface};
use crate::support::sets::NONE;

/// No point counts as closer to a bone than this, in diagonals.
const NEAREST: f64 = 1e-4;
/// Bones whose distances are within this ratio share a point, as at the joint between two.
const TIE: f64 = 1.0005;
/// A bone in front of a surface must be this much closer than one behind it to take the point. A lining's is, and
/// that of a hand beside a thigh is not.
const IN_FRONT: f64 = 5.0;
/// A bone whose distance is stretched by this much lies beside the surface more than behind it.
const ASLANT: f64 = 1.5;
/// Within this many of a limb's radii, nothing is taken to hide its bone.
const SKIN: f64 = 2.5;
/// Beyond this many of its radii, a bone counts as farther than it is, so that an eyebrow's does not take the
/// skull. One without flesh around it goes by a share of its length.
const OWN_REACH: f64 = 1.8;
const LENGTH_AS_RADIUS: f64 = 0.35;
const LEAST_SIZE: f64 = 0.002;
/// The bone of an ear or a lid counts as this many times as far. It is nearer to much of the skull than the skull's own.
const BESIDE_SKULL: f64 = 2.0;
/// What is left of the heat of a bone that the point cannot see. It keeps every island solvable.
const HIDDEN: f64 = 1e-4;

#[derive(Debug, Clone, Copy, Default)]
pub struct Source {
    joints: [JointId; 4],
    count: u8,
    /// One over the squared, facing-adjusted distance.
    pub heat: f64,
    pub is_visible: bool,
    /// Whether its bone lies beside or before the surface, as in a fin.
    pub is_aslant: bool,
}

impl Source {
    /// The joints that share the point equally.
    pub fn joints(&self) -> &[JointId] {
        &self.joints[..self.count.into()]
    }

    fn add(&mut self, joint: JointId) {
        if !self.joints().contains(&joint) && usize::from(self.count) < self.joints.len() {
            self.joints[usize::from(self.count)] = joint;
            self.count += 1;
        }
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    joint: JointId,
    foot: Vec3,
    /// The distance, stretched unless the bone lies straight behind the surface, as it does in a body.
    behind: f64,
    /// The same for a bone in front of the surface, as seen from a lining or from one side of a fin.
    in_front: f64,
    handicap: f64,
}

pub fn sources(surface: &Surface, bones: &Bones, homes: &[Home]) -> Vec<Source> {
    let source = |candidates: &mut Vec<Candidate>, (point, ban): (usize, Option<Ban>)| match surface.island_of[point] {
        NONE => Source::default(),
        island => {
            let (island, home) = (island as usize, &homes[island as usize]);
            Probe { surface, bones, point, island, home, ban }.source(candidates)
        }
    };
    let points = (0..surface.points.len()).into_par_iter().with_min_len(128).map(|point| (point, None));
    let mut sources: Vec<Source> = points.map_init(Vec::new, source).collect();
    let again = intrusions(surface, bones, |point| sources[point as usize].joints()[0].index())
        .into_par_iter()
        .with_min_len(128);
    let again = again.map_init(Vec::new, |candidates, (point, ban)| (point, source(candidates, (point, Some(ban)))));
    again.collect::<Vec<_>>().into_iter().for_each(|(point, source)| sources[point] = source);
    sources
}

struct Probe<'a> {
    surface: &'a Surface,
    bones: &'a Bones,
    point: usize,
    island: usize,
    home: &'a Home,
    ban: Option<Ban>,
}

impl Probe<'_> {
    fn source(&self, candidates: &mut Vec<Candidate>) -> Source {
        let best = self.gather(candidates);
        let in_front = |candidate: &Candidate| candidate.in_front * candidate.handicap * IN_FRONT;
        let behind = |candidate: &Candidate| candidate.behind * candidate.handicap;
        let mut source = Source::default();

        let front = candidates
            .iter()
            .filter(|candidate| in_front(candidate) < best)
            .min_by(|a, b| in_front(a).total_cmp(&in_front(b)));
        if let Some(front) = front.filter(|front| self.sees(front, true)) {
            candidates
                .iter()
                .filter(|other| in_front(other) <= in_front(front) * TIE)
                .for_each(|other| source.add(other.joint));
            return Source { heat: front.in_front.powi(-2), is_visible: true, is_aslant: true, ..source };
        }
        candidates.retain(|candidate| behind(candidate) <= best * TIE);
        let mut seen: Option<&Candidate> = None;
        for candidate in candidates.iter().take(source.joints.len()) {
            if seen.is_some_and(|seen| (seen.foot - candidate.foot).amax() < 1e-9)
                || self.is_own_skin(candidate)
                || self.sees(candidate, false)
            {
                seen.get_or_insert(candidate);
                source.add(candidate.joint);
            }
        }
        if let Some(seen) = seen {
            let is_aslant = seen.behind > ASLANT * (seen.foot - self.surface.points[self.point]).norm();
            return Source { heat: seen.behind.powi(-2), is_visible: true, is_aslant, ..source };
        }
        source.add(candidates.first().map_or(JointId::new(self.bones.segments[0].0), |first| first.joint));
        Source { heat: HIDDEN / (best * best).min(1e8), ..source }
    }

    /// Lists the bones that could be the nearest, and returns the least distance to one behind.
    fn gather(&self, candidates: &mut Vec<Candidate>) -> f64 {
        let (position, normal) = (self.surface.points[self.point], self.surface.normals[self.point]);
        let mut best = f64::INFINITY;
        candidates.clear();
        self.bones.tree.within(&position, best, |item| {
            let (joint, segment) = self.bones.segments[item];
            let handicap =
                if self.home.ties.is_empty() { Some(1.0) } else { self.home.tie(joint).map(|tie| tie.handicap) };
            if let Some(handicap) = handicap.filter(|_| !self.ban.is_some_and(|ban| ban.covers(self.bones, joint))) {
                let foot = segment.closest_to(&position);
                let distance = (position - foot).norm().max(NEAREST);
                let size =
                    self.bones.bones[joint].enclosure.radius.max(LENGTH_AS_RADIUS * segment.length()).max(LEAST_SIZE);
                let overreach = if self.home.ties.is_empty() { 1.0 } else { distance / (OWN_REACH * size) };
                let beside_skull = if self.bones.is_beside_skull[joint] { BESIDE_SKULL } else { 1.0 };
                let handicap = handicap * overreach.max(1.0) * beside_skull;
                let cosine = normal.dot(&(position - foot)) / distance;
                let [behind, in_front] = [cosine, -cosine].map(|cosine| distance / (0.5 * (1.001 + cosine)));
                best = best.min(behind * handicap);
                candidates.push(Candidate { joint: JointId::new(joint), foot, behind, in_front, handicap });
            }
            best * TIE
        });
        best
    }

    /// A point that faces away from a bone at about the limb's radius is that limb's skin, and needs no ray.
    fn is_own_skin(&self, candidate: &Candidate) -> bool {
        self.home.tie(candidate.joint.index()).is_some_and(|tie| candidate.behind < SKIN * tie.radius)
    }

    /// Only the point's own island can hide a bone. One behind the surface is hidden only by faces turned
    /// toward the point, so a bone just outside a thin fin is still seen from the fin's far side.
    fn sees(&self, candidate: &Candidate, any_face_hides: bool) -> bool {
        let origin = self.surface.points[self.point];
        let ray = Ray { origin, direction: candidate.foot - origin };
        !self.surface.any_hit_on(self.island, &ray, 1.0, |hit| (hit.enters || any_face_hides) && hit.distance > 1e-4)
    }
}
