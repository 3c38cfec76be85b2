//! A leg of any number of bones: where its foot stands, and how it folds to get there.

use super::curves::{pitch, yaw};
use super::rising::SPRAWL;
use super::sole::Sole;
use crate::math::{Quat, Vec3, angle_about, direction, ramp, swing};
use crate::rigging::retarget::ik_limb::IkLimb;
use crate::rigging::retarget::take::{Frame, level};

/// A joint that is bent by more than this many radians (14°) at rest shows which way it bends.
const SHOWS_BEND: f64 = 0.25;
/// A joint below this share of the hip's height is a hock or a carpus, and not a knee or an elbow.
const LOW_JOINT: f64 = 0.47;
/// A creature's joint keeps this share of its bend at rest, however far the leg reaches.
const KEPT_BEND: f64 = 0.3;
/// A joint folds to at most this many radians (150°).
const MOST_FOLD: f64 = 2.6;
/// A sprawling leg whose ankle is higher than this share of its length stands on its tip, and its foot is a long bone.
const STILT: f64 = 0.1;
/// A sprawling leg stands nearer to its hip by this share, which leaves it room to reach.
const DRAWN_IN: f64 = 0.1;
/// The fold that gives a length is sought in this many halvings.
const HALVINGS: usize = 20;

/// What a foot does at one moment, relative to where it stands at rest.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub ahead: f64,
    /// The height of the sole.
    pub lift: f64,
    /// Positive with the heel up, negative with the toes up.
    pub pitch: f64,
    /// How far it is turned about the body's centre.
    pub yaw: f64,
    /// From 0 on the ground to 1 in the middle of its swing.
    pub swing: f64,
}

/// The joint between two long bones, which folds counter-clockwise about `axis`.
struct Hinge {
    axis: Vec3,
    bend: f64,
    /// A foreleg's wrist, which is locked while it bears weight.
    is_carpus: bool,
}

pub struct Leg {
    pub limb: IkLimb,
    pub toes: Vec<usize>,
    pub sole: Sole,
    /// 1 on the left, -1 on the right.
    pub side: f64,
    pub is_front: bool,
    pub sprawls: bool,
    /// The ankle of the standing foot.
    pub home: Vec3,
    /// The height of the hip above the sole.
    pub height: f64,
    /// How far the standing foot is behind the hip.
    pub trail: f64,
    /// From the hip to the ankle, at most.
    pub reach: f64,
    /// From the ankle to what the foot rolls over, behind and ahead.
    pivots: [Vec3; 2],
    bones: Vec<Vec3>,
    hinges: Vec<Hinge>,
}

impl Leg {
    pub fn new(mut limb: IkLimb, toes: Vec<usize>, side: f64, is_front: bool, is_human: bool, neutral: &Frame) -> Self {
        let (hip, ankle, sole) = (neutral.at[limb.bones[0]], limb.ankle(neutral), limb.sole.lowest(neutral));
        let points: Vec<Vec3> = limb.bones.iter().map(|&bone| neutral.at[bone]).chain([ankle]).collect();
        let bones: Vec<Vec3> = points.windows(2).map(|ends| ends[1] - ends[0]).collect();
        let length: f64 = bones.iter().map(Vec3::norm).sum();
        let sprawls = !is_human && points.iter().any(|point| (point.x - hip.x).abs() > SPRAWL * length);
        let tip = sole_points(&limb, neutral).min_by(|a, b| a.y.total_cmp(&b.y));
        let is_stilt = sprawls && ankle.y - sole > STILT * length && !limb.bones.contains(&limb.foot.0);
        if let Some(tip) = tip.filter(|_| is_stilt) {
            limb.bones.push(limb.foot.0);
            limb.foot.1 = tip - neutral.at[limb.foot.0];
            return Self::new(limb, Vec::new(), side, is_front, is_human, neutral);
        }
        let height = (hip.y - sole).max(if sprawls { 0.6 } else { 0.3 } * length);
        let hinge = |joint: usize| {
            let (above, below) = (bones[joint], bones[joint + 1]);
            let is_low = points[joint + 1].y - sole < LOW_JOINT * height && (is_front || joint > 0);
            let shown = angle_about(&Vec3::x(), &above, &below);
            let axis = match () {
                () if is_human => Vec3::x(),
                () if sprawls => {
                    let across = direction(Vec3::y().cross(&(ankle - hip)));
                    if angle_about(&across, &above, &below) < -SHOWS_BEND { -across } else { across }
                }
                () if shown.abs() > SHOWS_BEND && !(is_front && is_low && joint > 0) => Vec3::x() * shown.signum(),
                () if is_front == is_low => Vec3::x(),
                () => -Vec3::x(),
            };
            let is_carpus = is_front && is_low && joint > 0 && !sprawls;
            Hinge { axis, bend: angle_about(&axis, &above, &below), is_carpus }
        };
        let hinges = (0..bones.len() - 1).map(hinge).collect();
        let low =
            sole_points(&limb, neutral).filter(|point| point.y < sole + 0.04 * height).map(|point| point.z - ankle.z);
        let ends = [low.clone().reduce(f64::min), low.reduce(f64::max)];
        let [heel, tip] = ends.map(|end| Vec3::new(0.0, sole - ankle.y, end.unwrap_or(0.0)));
        let ball = toes.first().map_or(tip, |&toe| neutral.at[toe] - ankle);
        let home = ankle - Vec3::y() * sole - level(ankle - hip) * DRAWN_IN * f64::from(sprawls);
        let mut leg = Self {
            limb,
            toes,
            sole: Sole::default(),
            side,
            is_front,
            sprawls,
            home,
            height,
            trail: hip.z - ankle.z - (heel.z + tip.z) / 4.0,
            reach: 0.0,
            pivots: [heel, ball],
            bones,
            hinges,
        };
        leg.reach = leg.span(-1.0, 0.0).norm().max(leg.span(0.0, 0.0).norm());
        leg
    }

    /// The length that its steps are measured in: its height, or more if it stands bent.
    pub fn sweep(&self) -> f64 {
        if self.sprawls {
            self.height
        } else {
            self.height.max(0.95 * (self.reach + self.home.y)).min(1.3 * self.height)
        }
    }

    /// The turns of the foot and of its toes.
    pub fn foot_turns(&self, step: &Step) -> [Quat; 2] {
        /// Toes bend by at most this many radians (40°).
        const TOE_BEND: f64 = 0.7;
        let tilt = self.tilt(step);
        [tilt, tilt - tilt.clamp(0.0, TOE_BEND) * (1.0 - step.swing)].map(|angle| yaw(step.yaw) * pitch(angle))
    }

    /// A tall foot is really the leg's last bone, and leans as the leg does.
    fn tilt(&self, step: &Step) -> f64 {
        let tallness = ramp(self.home.y / self.height, 0.15, 0.4) * f64::from(!self.sprawls);
        step.pitch * (1.0 - 0.5 * tallness) - 0.7 * tallness * step.ahead.atan2(self.height)
    }

    /// Where the ankle is when the foot rolls over its heel or its ball. The body turns about `centre`.
    pub fn ankle(&self, step: &Step, centre: &Vec3) -> Vec3 {
        let tilt = self.tilt(step);
        let pivot = self.pivots[usize::from(tilt > 0.0)];
        let rolled = self.home + pivot - pitch(tilt) * pivot;
        centre + yaw(step.yaw) * (rolled - centre) + Vec3::new(0.0, step.lift, step.ahead)
    }

    /// How far above the ankle the hip can be, with `way` between them.
    pub fn headroom(&self, way: Vec3) -> f64 {
        /// A leg is not stretched beyond this share of its reach, where the knee would snap straight.
        const STRAIGHT: f64 = 0.997;
        let least = if self.sprawls { 0.0 } else { 0.5 * self.reach };
        ((STRAIGHT * self.reach).powi(2) - level(way).norm_squared()).max(least * least).sqrt()
    }

    /// The turn of each bone that takes the ankle `way` from the hip, or as near as it gets.
    pub fn solve(&self, way: &Vec3, swinging: f64) -> Vec<Quat> {
        let (mut straighter, mut tighter) = (-1.0, 1.0);
        for _ in 0..HALVINGS {
            let fold = (straighter + tighter) / 2.0;
            *if self.span(fold, swinging).norm() > way.norm() { &mut straighter } else { &mut tighter } = fold;
        }
        let span = self.span(straighter, swinging);
        // A sprawling leg rows about the vertical, so that its knee stays on top.
        let rowing = if self.sprawls { yaw(angle_about(&Vec3::y(), &span, way)) } else { Quat::identity() };
        let whole = swing(&(rowing * span), way) * rowing;
        self.folded(straighter, swinging).map(|turn| whole * turn).collect()
    }

    /// All joints fold together, as a pantograph's do: -1 is stretched, 0 at rest and 1 fully folded.
    fn folded(&self, fold: f64, swinging: f64) -> impl Iterator<Item = Quat> {
        let turns = self.hinges.iter().scan(Quat::identity(), move |turn, hinge| {
            let share = if hinge.is_carpus { (0.1 + 2.0 * swinging).min(1.0 / fold.abs()) } else { 1.0 };
            let room =
                if fold < 0.0 { (1.0 - KEPT_BEND) * hinge.bend.max(0.0) } else { share * (MOST_FOLD - hinge.bend) };
            *turn *= Quat::from_scaled_axis(hinge.axis * fold * room.max(0.0));
            Some(*turn)
        });
        [Quat::identity()].into_iter().chain(turns)
    }

    fn span(&self, fold: f64, swinging: f64) -> Vec3 {
        self.folded(fold, swinging).zip(&self.bones).map(|(turn, bone)| turn * bone).sum()
    }
}

fn sole_points(limb: &IkLimb, frame: &Frame) -> impl Iterator<Item = Vec3> + Clone {
    limb.sole
        .0
        .iter()
        .flat_map(|(part, points)| points.iter().map(|point| frame.at[*part] + frame.turns[*part] * point))
}
