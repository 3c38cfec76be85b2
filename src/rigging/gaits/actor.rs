//! A body that is ready to move: its parts, its neutral stance and its measures.

use super::leg::Leg;
use super::sole::Sole;
use super::style::Style;
use super::{ear_joints, rising};
use crate::anatomy::body::{BodyPlan, LimbChain, LimbKind, Side};
use crate::math::{Aabb, Vec3, median};
use crate::rigging::retarget::figure::Figure;
use crate::rigging::retarget::hull::Hull;
use crate::rigging::retarget::ik_limb::IkLimb;
use crate::rigging::retarget::matching::Matching;
use crate::rigging::retarget::puppet::Puppet;
use crate::rigging::retarget::tail::Tail;
use crate::rigging::retarget::take::{Frame, level};
use crate::rigging::retarget::target::Target;

/// In metres a second squared.
const GRAVITY: f64 = 9.81;
/// Legs move at the cadence of this range of heights in metres, so that a model in other units still looks alive.
const LEG_HEIGHTS: [f64; 2] = [0.35, 2.2];
/// A foot is lifted by at least this share of the body's longest side, or a short leg would seem to shuffle.
const LEAST_LIFT: f64 = 0.028;
/// Among many legs, one whose tip is above this share of a leg's height is a feeler.
const FEELER: f64 = 0.5;

/// Numbers are places among the puppet's parts.
pub struct Actor<'a> {
    pub figure: &'a Figure,
    pub puppet: Puppet,
    pub style: Style,
    /// As at rest, but standing, and a humanoid in a T-pose. Motions are turns away from this.
    pub neutral: Frame,
    pub hips: usize,
    /// In pairs, left then right, from behind.
    pub legs: Vec<Leg>,
    pub tails: Vec<Tail>,
    /// The joints of each, from its base.
    pub ears: Vec<Vec<usize>>,
    /// The surface, without feet and tails.
    pub hull: Hull,
    /// The height of the hip joints, or else a quarter of the body's length.
    pub size: f64,
    /// The longest side of the box around it.
    pub extent: f64,
    /// The height of the floor on the stage.
    pub floor: f64,
}

/// 1 on the left, -1 on the right.
pub fn side_of(limb: &LimbChain) -> f64 {
    if limb.side == Side::Left { 1.0 } else { -1.0 }
}

impl<'a> Actor<'a> {
    /// None if the skeleton has no trunk.
    pub fn new(target: &Target, figure: &'a Figure, style: Style) -> Option<Self> {
        let (mut matching, ears) = (Matching::new(figure, figure), ear_joints::chains(figure));
        ears.iter().flatten().for_each(|&joint| matching.overrule(joint, Some(joint)));
        let puppet = Puppet::new(&matching, &target.character.scene, &target.is_needed);
        let hips = puppet.part_of[figure.body.hips?]?;
        let mut points: Vec<Vec3> = target.stored.iter().map(|point| puppet.stage * point).collect();
        if points.is_empty() {
            points.extend(puppet.parts.iter().map(|part| puppet.stored[part.joint]));
        }
        let bounds = Aabb::around(&points);
        let (floor, extent) = (bounds.min.y, (bounds.max - bounds.min).max());
        let mut neutral = rising::upright(figure, &puppet);
        let surface = target.character.positions().iter().map(|point| figure.place(point).y).reduce(f64::min);
        let rest_floor = surface.or(puppet.parts.iter().map(|part| figure.rest[part.joint].y).reduce(f64::min))?;
        let joint = puppet.parts[hips].joint;
        neutral.shift(level(puppet.stored[joint]) + Vec3::y() * (figure.rest[joint].y - rest_floor));

        let mut hull = Hull::new(&target.character, figure, &puppet);
        hull.add_props(&target.props, figure, &puppet);
        let is_human = figure.body.plan == BodyPlan::Humanoid;
        let limbs =
            figure.body.legs.iter().map(|leg| (leg, false)).chain(figure.body.arms.iter().map(|arm| (arm, true)));
        let with_sole =
            |(limb, is_front)| Some((limb, IkLimb::new(&matching, &puppet, limb, &mut hull, &neutral)?, is_front));
        let limbs: Vec<_> = limbs.filter(|(limb, _)| limb.kind == LimbKind::Leg).filter_map(with_sole).collect();
        if !is_human {
            rising::stand_up(figure, &puppet, &limbs.iter().map(|limb| &limb.1).collect::<Vec<_>>(), &mut neutral);
        }
        let leg = |(limb, own, is_front): (&LimbChain, IkLimb, bool)| {
            let toes = limb.digits.iter().filter_map(|toe| puppet.part_of[*toe.first()?]).collect();
            Some(Leg::new(own, toes, side_of(limb), is_front, is_human, &neutral)).filter(|leg| leg.reach > 0.0)
        };
        let mut legs: Vec<Leg> = limbs.into_iter().filter_map(leg).collect();
        let size = median(legs.iter().map(|leg| leg.height).collect()).unwrap_or(extent / 4.0);
        if legs.len() > 4 {
            let ground = legs.iter().map(|leg| leg.limb.sole.lowest(&neutral)).fold(f64::INFINITY, f64::min);
            legs.retain(|leg| leg.limb.sole.lowest(&neutral) < ground + FEELER * size);
        }
        for leg in &mut legs {
            leg.sole = Sole::new(&target.character, figure, &puppet, &leg.limb.sole, leg.height);
        }
        let bases = matching.tails.iter().filter_map(|&base| puppet.part_of[base]);
        let tails = bases.map(|base| Tail::new(&puppet, base, &mut hull)).collect();
        let actor = Self { figure, puppet, style, neutral, hips, legs, tails, ears, hull, size, extent, floor };
        size.is_normal().then_some(actor)
    }

    pub fn is_human(&self) -> bool {
        self.figure.body.plan == BodyPlan::Humanoid
    }

    pub fn limbs(&self, kind: LimbKind) -> impl Iterator<Item = &'a LimbChain> {
        self.figure.body.arms.iter().filter(move |limb| limb.kind == kind)
    }

    /// The seconds in which it would fall half its size. Bodies of any size move alike in this unit of time.
    pub fn beat(&self) -> f64 {
        (self.size.clamp(LEG_HEIGHTS[0], LEG_HEIGHTS[1]) / GRAVITY).sqrt()
    }

    pub fn least_lift(&self) -> f64 {
        LEAST_LIFT * self.extent
    }

    /// How far the last leg's hip is ahead of the first's.
    pub fn wheelbase(&self) -> f64 {
        let hip = |leg: Option<&Leg>| leg.map_or(0.0, |leg| self.neutral.at[leg.limb.bones[0]].z);
        (hip(self.legs.last()) - hip(self.legs.first())).abs()
    }

    /// The point on the floor below the hips.
    pub fn centre(&self) -> Vec3 {
        level(self.neutral.at[self.hips])
    }

    /// Where a joint is in the neutral stance.
    pub fn at(&self, joint: usize) -> Vec3 {
        self.neutral.at[self.puppet.part_of[joint].unwrap_or(self.hips)]
    }

    /// The surface that a joint moves, with all that it carries.
    pub fn hull_from(&self, joint: usize) -> Hull {
        let mut is_carried = Vec::new();
        for part in &self.puppet.parts {
            is_carried.push(part.joint == joint || part.carrier.is_some_and(|carrier| is_carried[carrier]));
        }
        Hull(self.hull.0.iter().filter(|(part, _)| is_carried[*part]).cloned().collect())
    }

    /// The outermost points of the surface that a joint moves, in the neutral stance.
    pub fn surface(&self, joint: usize) -> impl Iterator<Item = Vec3> {
        let own = self.hull.0.iter().filter(move |(part, _)| self.puppet.part_of[joint] == Some(*part));
        own.flat_map(|(part, points)| {
            points.iter().map(|point| self.neutral.at[*part] + self.neutral.turns[*part] * point)
        })
    }
}
