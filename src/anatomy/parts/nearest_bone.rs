//! The nearest bone that each point can see. It is the source of the point's heat, and shows what a piece lies over.

use rayon::prelude::*;

use super::island_bones::IslandBones;
use super::penetrations::{Ban, penetrations};
use crate::anatomy::bones::Bones;
use crate::anatomy::tolerances::{ALIKE, FLESH, GOOD_PART, HAIRLINE, SAME_PLACE, UNLIKELY};
use crate::math::{Ray, Vec3};
use crate::model::{JointId, Surface};
use crate::support::sets::NONE;

/// Bones whose distances are within this ratio share a point, as at the joint between two.
const EQUALLY_NEAR: f64 = 1.0005;
/// Beyond this many of its radii, a bone counts as farther than it is, so that an eyebrow's does not take the skull.
const OWN_REACH: f64 = 1.8;
/// Distances to the bone of an ear or a lid count this many times over, which leaves the skull to the head.
const BESIDE_SKULL: f64 = 2.0;
/// A bone that the point cannot see keeps this share of its heat, so that every island can be solved.
const HIDDEN: f64 = 0.01;

#[derive(Debug, Clone, Copy, Default)]
pub struct NearestBone {
    joints: [JointId; 4],
    count: u8,
    /// One over the squared, facing-adjusted distance.
    pub heat: f64,
    pub is_visible: bool,
    /// Whether its bone lies beside or before the surface, as in a fin.
    pub is_aslant: bool,
}

impl NearestBone {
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

/// A bone as one point sees it.
#[derive(Clone, Copy)]
struct Sighting {
    joint: JointId,
    foot: Vec3,
    /// The distance, stretched unless the bone lies straight behind the surface, as it does in a body.
    behind: f64,
    /// The same for a bone in front of the surface, as seen from a lining or from one side of a fin.
    in_front: f64,
    handicap: f64,
}

pub fn nearest_bones(surface: &Surface, bones: &Bones, island_bones: &[IslandBones]) -> Vec<NearestBone> {
    let found = |candidates: &mut Vec<Sighting>, (point, ban): (usize, Option<Ban>)| match surface.island_of[point] {
        NONE => NearestBone::default(),
        island => {
            let (island, own) = (island as usize, &island_bones[island as usize]);
            Probe { surface, bones, point, island, own, ban }.found(candidates)
        }
    };
    let points = (0..surface.points.len()).into_par_iter().with_min_len(128).map(|point| (point, None));
    let mut nearest: Vec<NearestBone> = points.map_init(Vec::new, found).collect();
    let again = penetrations(surface, bones, |point| nearest[point as usize].joints()[0].index())
        .into_par_iter()
        .with_min_len(128);
    let again = again.map_init(Vec::new, |candidates, (point, ban)| (point, found(candidates, (point, Some(ban)))));
    again.collect::<Vec<_>>().into_iter().for_each(|(point, found)| nearest[point] = found);
    nearest
}

struct Probe<'a> {
    surface: &'a Surface,
    bones: &'a Bones,
    point: usize,
    island: usize,
    own: &'a IslandBones,
    ban: Option<Ban>,
}

impl Probe<'_> {
    /// The nearest bone, unless that is a limb's and gives way to the trunk at its socket.
    fn found(&self, candidates: &mut Vec<Sighting>) -> NearestBone {
        let best = self.gather(candidates, f64::INFINITY, |_| true);
        let found = self.choose(candidates, best);
        let Some(socket) = &self.bones.sockets[found.joints[0]] else { return found };
        let ratio = socket.ratio_at(&self.surface.points[self.point]);
        if ratio <= 1.0 {
            return found;
        }
        let best = self.gather(candidates, best * ratio, |joint| self.bones.hosts[joint] == Some(socket.host));
        Some(self.choose(candidates, best)).filter(|host| host.is_visible).unwrap_or(found)
    }

    /// `candidates` and `best` are from [`Self::gather`].
    fn choose(&self, candidates: &mut Vec<Sighting>, best: f64) -> NearestBone {
        // A lining still finds the bone in front of it, and a thigh does not follow the hand beside it.
        let in_front = |candidate: &Sighting| candidate.in_front * candidate.handicap * UNLIKELY;
        let behind = |candidate: &Sighting| candidate.behind * candidate.handicap;
        let mut found = NearestBone::default();

        let front = candidates
            .iter()
            .filter(|candidate| in_front(candidate) < best)
            .min_by(|a, b| in_front(a).total_cmp(&in_front(b)));
        if let Some(front) = front.filter(|front| self.sees(front, true)) {
            candidates
                .iter()
                .filter(|other| in_front(other) <= in_front(front) * EQUALLY_NEAR)
                .for_each(|other| found.add(other.joint));
            return NearestBone { heat: front.in_front.powi(-2), is_visible: true, is_aslant: true, ..found };
        }
        candidates.retain(|candidate| behind(candidate) <= best * EQUALLY_NEAR);
        let mut seen: Option<&Sighting> = None;
        for candidate in candidates.iter().take(found.joints.len()) {
            if seen.is_some_and(|seen| (seen.foot - candidate.foot).amax() < 1e-9)
                || self.is_own_skin(candidate)
                || self.sees(candidate, false)
            {
                seen.get_or_insert(candidate);
                found.add(candidate.joint);
            }
        }
        if let Some(seen) = seen {
            let is_aslant = seen.behind > ALIKE * (seen.foot - self.surface.points[self.point]).norm();
            return NearestBone { heat: seen.behind.powi(-2), is_visible: true, is_aslant, ..found };
        }
        found.add(candidates.first().map_or(JointId::new(self.bones.segments[0].0), |first| first.joint));
        NearestBone { heat: HIDDEN / (best * best).min(1e8), ..found }
    }

    /// Lists the `wanted` bones that could be nearer than `best`, and returns the least distance to one behind.
    fn gather(&self, candidates: &mut Vec<Sighting>, mut best: f64, wanted: impl Fn(usize) -> bool) -> f64 {
        let (position, normal) = (self.surface.points[self.point], self.surface.normals[self.point]);
        candidates.clear();
        self.bones.tree.within(&position, best, |item| {
            let (joint, segment) = self.bones.segments[item];
            let handicap =
                if self.own.is_empty() { Some(1.0) } else { self.own.candidate(joint).map(|bone| bone.handicap) };
            if let Some(handicap) =
                handicap.filter(|_| wanted(joint) && !self.ban.is_some_and(|ban| ban.covers(self.bones, joint)))
            {
                let foot = segment.closest_to(&position);
                let distance = (position - foot).norm().max(SAME_PLACE);
                let flesh = &self.bones.bones[joint].enclosure;
                let size = flesh.radius.max(GOOD_PART * segment.length()).max(HAIRLINE);
                // A wing keeps to the bones of its own side.
                let is_across = distance > FLESH * flesh.radius && self.bones.is_across(joint, &segment, &position);
                let overreach = if self.own.is_empty() { 1.0 } else { distance / (OWN_REACH * size) };
                let beside_skull = if self.bones.is_beside_skull[joint] { BESIDE_SKULL } else { 1.0 };
                let handicap = handicap * overreach.max(1.0) * beside_skull * if is_across { UNLIKELY } else { 1.0 };
                let cosine = normal.dot(&(position - foot)) / distance;
                let [behind, in_front] = [cosine, -cosine].map(|cosine| distance / (0.5 * (1.001 + cosine)));
                best = best.min(behind * handicap);
                candidates.push(Sighting { joint: JointId::new(joint), foot, behind, in_front, handicap });
            }
            best * EQUALLY_NEAR
        });
        best
    }

    /// A point that faces away from a bone at about the limb's radius is that limb's skin, and needs no ray.
    fn is_own_skin(&self, candidate: &Sighting) -> bool {
        self.own.candidate(candidate.joint.index()).is_some_and(|bone| candidate.behind < FLESH * bone.radius)
    }

    /// Only the point's own island can hide a bone. One behind the surface is hidden only by faces turned
    /// toward the point, so a bone just outside a thin fin is still seen from the fin's far side.
    fn sees(&self, candidate: &Sighting, any_face_hides: bool) -> bool {
        let origin = self.surface.points[self.point];
        let ray = Ray { origin, direction: candidate.foot - origin };
        !self
            .surface
            .any_hit_on(self.island, &ray, 1.0, |hit| (hit.enters || any_face_hides) && hit.distance > SAME_PLACE)
    }
}
