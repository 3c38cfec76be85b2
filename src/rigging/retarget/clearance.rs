//! Keeps a humanoid's arms out of its trunk, thighs and head, by turning them at the shoulder.

use rayon::prelude::*;

use super::figure::Figure;
use super::puppet::Puppet;
use super::take::{Frame, Take};
use crate::anatomy::body::{BodyPlan, LimbChain, LimbKind};
use crate::math::{Quat, Segment, Vec3, direction, median};
use crate::model::CharacterView;

/// A part is measured on at most this many of its vertices.
const MOST_VERTICES: usize = 400;
/// This share of a part's vertices lies behind each of its faces. The others are buckles and spikes.
const ENCLOSED: f64 = 0.97;
/// Flesh gives way, so an arm may sink in by this share of its radius.
const GIVE: f64 = 0.3;
/// An arm is turned by at most this many radians (40°).
const MOST_TURN: f64 = 0.7;
/// It is pushed out in this many steps.
const STEPS: usize = 10;
/// The turn comes and goes over this many seconds either way.
const EASE: f64 = 0.08;

/// A convex solid around a part, relative to its joint at rest.
struct Block {
    part: usize,
    middle: Vec3,
    /// Each is a normal, and the distance along that from the middle.
    faces: Vec<(Vec3, f64)>,
}

struct Arm {
    /// The upper arm, and then all that it carries.
    parts: Vec<usize>,
    /// Balls from the elbow to the hand: a part, the way from its joint at rest, and a radius.
    balls: Vec<(usize, Vec3, f64)>,
}

pub struct Clearance {
    blocks: Vec<Block>,
    arms: Vec<Arm>,
}

impl Clearance {
    /// Another body than a humanoid's gets no arms.
    pub fn new(character: &CharacterView, figure: &Figure, puppet: &Puppet) -> Self {
        let (body, mut surfaces) = (&figure.body, vec![Vec::new(); puppet.parts.len()]);
        if body.plan != BodyPlan::Humanoid {
            return Self { blocks: Vec::new(), arms: Vec::new() };
        }
        // What hangs from a part on joints of its own, such as hair or a cape, gives way.
        for (vertex, position) in character.positions().iter().enumerate() {
            let heaviest = character.weights.row(vertex).iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
            if let Some(part) = heaviest.and_then(|influence| puppet.part_of[influence.joint]) {
                surfaces[part].push(figure.place(position) - figure.rest[puppet.parts[part].joint]);
            }
        }
        for points in &mut surfaces {
            *points = points.iter().step_by(points.len() / MOST_VERTICES + 1).copied().collect();
        }
        let trunk = body.hips.iter().chain(&body.spine).chain(&body.head).chain(body.legs.iter().map(|leg| &leg.upper));
        let blocks =
            trunk.filter_map(|&joint| puppet.part_of[joint]).filter_map(|part| Block::new(part, &surfaces[part]));
        let arms = body.arms.iter().filter(|limb| limb.kind == LimbKind::Arm);
        Self {
            blocks: blocks.collect(),
            arms: arms.filter_map(|arm| Arm::new(figure, puppet, arm, &surfaces)).collect(),
        }
    }

    /// With `wraps`, the first frame follows the last. An arm is turned less where a frame would not be `allowed`.
    pub fn apply(&self, puppet: &Puppet, take: &mut Take, wraps: bool, allowed: impl Fn(&Frame) -> bool + Sync) {
        let (count, radius) = (take.frames.len(), take.frames_in(EASE));
        let near = |place: usize| {
            (0..=2 * radius).map(move |step| match wraps {
                true => (place + count + step - radius) % count,
                false => (place + step).saturating_sub(radius).min(count - 1),
            })
        };
        for arm in &self.arms {
            let needed: Vec<Vec3> = take.frames.par_iter().map(|frame| self.least_turn(arm, frame)).collect();
            let largest = |place| near(place).map(|other| needed[other]).max_by(|a, b| a.norm().total_cmp(&b.norm()));
            let held: Vec<Vec3> = (0..count).filter_map(largest).collect();
            let turned = |share: f64| -> Option<Vec<Frame>> {
                let one = |(place, frame): (usize, &Frame)| {
                    let mean = near(place).map(|other| held[other]).sum::<Vec3>() / (2 * radius + 1) as f64;
                    let (mut frame, turn) = (frame.clone(), Quat::from_scaled_axis(mean * share));
                    arm.parts.iter().for_each(|&part| frame.turns[part] = turn * frame.turns[part]);
                    puppet.complete(&mut frame);
                    Some(frame).filter(&allowed)
                };
                take.frames.par_iter().enumerate().map(one).collect()
            };
            if let Some(frames) = [1.0, 0.75, 0.5, 0.25].into_iter().find_map(turned) {
                take.frames = frames;
            }
        }
    }

    /// As a rotation vector.
    fn least_turn(&self, arm: &Arm, frame: &Frame) -> Vec3 {
        let (shoulder, mut turn) = (frame.at[arm.parts[0]], Vec3::zeros());
        for _ in 0..STEPS {
            let pushes = arm.balls.iter().flat_map(|&(part, way, radius)| {
                let lever = Quat::from_scaled_axis(turn) * (frame.at[part] + frame.turns[part] * way - shoulder);
                self.blocks.iter().map(move |block| (lever, block.push(frame, shoulder + lever, radius)))
            });
            let turns = pushes.map(|(lever, push)| lever.cross(&push) / lever.norm_squared().max(f64::MIN_POSITIVE));
            let most = turns.max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default();
            if most == Vec3::zeros() {
                break;
            }
            turn = (turn + most).cap_magnitude(MOST_TURN);
        }
        turn
    }
}

impl Block {
    fn new(part: usize, points: &[Vec3]) -> Option<Self> {
        let middle = points.iter().sum::<Vec3>() / points.len() as f64;
        let ways =
            (0..27).filter(|&way| way != 13).map(|way| [way % 3, way / 3 % 3, way / 9].map(|k| f64::from(k - 1)));
        let face = |normal: Vec3| {
            let mut heights: Vec<f64> = points.iter().map(|point| (point - middle).dot(&normal)).collect();
            heights.sort_by(f64::total_cmp);
            Some((normal, *heights.get((ENCLOSED * heights.len() as f64) as usize)?))
        };
        Some(Self { part, middle, faces: ways.map(|way| face(Vec3::from(way).normalize())).collect::<Option<_>>()? })
    }

    /// The way out for a ball, away from the part's long axis; zero if it is outside.
    fn push(&self, frame: &Frame, centre: Vec3, radius: f64) -> Vec3 {
        let inside = frame.turns[self.part].inverse() * (centre - frame.at[self.part]) - self.middle;
        let depths = self.faces.iter().map(|(normal, height)| height + radius - inside.dot(normal));
        let depth = depths.fold(f64::INFINITY, f64::min).max(0.0);
        frame.turns[self.part] * direction(Vec3::new(inside.x, 0.0, inside.z)) * depth
    }
}

impl Arm {
    fn new(figure: &Figure, puppet: &Puppet, limb: &LimbChain, surfaces: &[Vec<Vec3>]) -> Option<Self> {
        let (upper, lower) = (puppet.part_of[limb.upper]?, puppet.part_of[limb.lower]?);
        let forearm = Segment::new(Vec3::zeros(), figure.tip(limb) - figure.rest[limb.lower]);
        let girth = median(surfaces[lower].iter().map(|point| forearm.distance_to(point)).collect());
        let radius = (1.0 - GIVE) * girth.unwrap_or(0.0);
        let mut balls = [0.0, 0.5, 1.0].map(|share| (lower, forearm.at(share), radius)).to_vec();
        if let Some(hand) = limb.end.and_then(|end| puppet.part_of[end]) {
            balls.push((hand, 0.35 * forearm.vector(), radius));
        }
        let mut parts = vec![upper];
        for (place, part) in puppet.parts.iter().enumerate() {
            parts.extend(part.carrier.is_some_and(|carrier| parts.contains(&carrier)).then_some(place));
        }
        Some(Self { parts, balls })
    }
}
