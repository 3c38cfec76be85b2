//! Poses a character by goals: where joints are to be, and what the head looks at.

use super::retarget::alignment;
use super::retarget::figure::{Figure, rotation_of};
use crate::anatomy::body::{LimbChain, LimbKind};
use crate::animation::ik;
use crate::animation::pose::Pose;
use crate::animation::poser::PoseOptions;
use crate::math::{Mat4, Quat, Vec3, angle_about, direction, invert, origin_of, slerp, swing};
use crate::model::{CharacterView, Scene};
use crate::support::error::{Checked, Fault};
use crate::support::setting::Setting;

const REACHES: Setting = Setting("reaches");
/// A goal is reached within this share of the chain's length.
const REACHED: f64 = 1e-3;
/// The sine (20°) from which a limb's own bend is its hinge.
const BENT: f64 = 0.35;
/// The share of a turn of the head that the neck takes.
const NECK_SHARE: f64 = 0.5;
/// No chain is longer, so that the iteration stays quick.
const MOST_BONES: usize = 256;

struct Goal {
    /// The joints that turn, from the top, and last the one that is to arrive.
    chain: Vec<usize>,
    limb: Option<LimbChain>,
    point: Vec3,
    pole: Option<Vec3>,
}

pub struct Reacher<'a> {
    scene: &'a Scene,
    figure: Figure,
    goals: Vec<Goal>,
    look_at: Option<Vec3>,
    blend: f64,
}

impl<'a> Reacher<'a> {
    /// None if the options set no goal.
    pub fn new(character: &'a CharacterView, options: &PoseOptions) -> Checked<Option<Self>> {
        let blend = options.ik_blend.unwrap_or(1.0);
        let points = options.reaches.iter().map(|reach| &reach.1).chain(&options.poles).chain(&options.look_at);
        if !points.flatten().all(|number| number.abs() < 1e30) || !(0.0..=1.0).contains(&blend) {
            return Err(Fault::new(
                "",
                "a goal or the blend is out of range",
                "give plain numbers, and a blend from 0 to 1",
            ));
        }
        if options.poles.len() > options.reaches.len() {
            return Err(Fault::of(
                Setting("poles"),
                format!("is given more often than {REACHES}"),
                "give one for each goal at most",
            ));
        }
        if options.reaches.is_empty() && options.look_at.is_none() {
            return Ok(None);
        }
        let figure = Figure::new(character.skeleton.clone());
        if options.look_at.is_some() && figure.body.head.is_none() {
            return Err(Fault::of(
                Setting("look_at"),
                "finds no head",
                format!("turn a joint with {}", Setting("rotations")),
            ));
        }
        let goal = |(place, (name, point)): (usize, &(String, [f64; 3]))| {
            let (chain, limb) = chain_to(&figure, figure.skeleton.named().exactly_one(REACHES, name)?);
            if chain.len() < 2 {
                return Err(Fault::of(
                    REACHES,
                    format!("'{name}' hangs from no joint that could turn"),
                    "name the end of a limb or a chain",
                ));
            }
            Ok(Goal { chain, limb, point: Vec3::from(*point), pole: options.poles.get(place).map(|&pole| pole.into()) })
        };
        let mut goals: Vec<Goal> = options.reaches.iter().enumerate().map(goal).collect::<Checked<_>>()?;
        // A spine carries the arms, so it goes first.
        goals.sort_by_key(|goal| goal.chain[0]);
        Ok(Some(Self { scene: &character.scene, figure, goals, look_at: options.look_at.map(Into::into), blend }))
    }

    /// Gives a warning for each goal that is out of reach.
    pub fn apply(&self, pose: &mut Pose) -> Vec<String> {
        let warnings = self.goals.iter().filter_map(|goal| self.reach(goal, pose)).collect();
        if let (Some(point), Some(head)) = (self.look_at, self.figure.body.head) {
            let neck = &self.figure.body.neck;
            let shares = (0..neck.len()).map(|done| NECK_SHARE / (neck.len() as f64 - NECK_SHARE * done as f64));
            let before = pose.clone();
            for (&joint, share) in neck.iter().zip(shares).chain([(&head, 1.0)]) {
                let worlds = pose.worlds(self.scene);
                let gaze = self.turn_of(&worlds, head) * Vec3::z();
                self.turn(
                    pose,
                    &worlds,
                    joint,
                    slerp(&Quat::identity(), &swing(&gaze, &(point - self.at(&worlds, head))), share),
                );
            }
            for node in neck.iter().chain([&head]).map(|&joint| self.figure.skeleton.node(joint)) {
                let from = before.transforms.get(&node).unwrap_or(&self.scene.nodes[node].transform).rotation;
                let own = &mut pose.transform_mut(self.scene, node).rotation;
                *own = slerp(&from, own, self.blend);
            }
        }
        warnings
    }

    fn reach(&self, goal: &Goal, pose: &mut Pose) -> Option<String> {
        let worlds = pose.worlds(self.scene);
        let points: Vec<Vec3> = goal.chain.iter().map(|&joint| self.at(&worlds, joint)).collect();
        let (root, end) = (points[0], goal.chain[points.len() - 1]);
        let turns = match points[..] {
            [_, middle, tip] => self.bend(goal, &worlds, [root, middle, tip]).to_vec(),
            _ => {
                let usual = self.figure.body.frame.up - self.figure.body.frame.forward;
                let (bow, way) = (goal.pole.map_or(usual, |pole| pole - root), direction(goal.point - root));
                ik::chain(&points, &goal.point, &direction(bow - way * bow.dot(&way)))
            }
        };
        let (mut solved, mut blended, mut arrival) = (Quat::identity(), Quat::identity(), root);
        for ((&joint, turn), ends) in goal.chain.iter().zip(&turns).zip(points.windows(2)) {
            let own = slerp(&Quat::identity(), &(solved.inverse() * turn), self.blend);
            self.turn(pose, &worlds, joint, own);
            (solved, blended) = (*turn, blended * own);
            arrival += blended * (ends[1] - ends[0]);
        }
        match &goal.limb {
            Some(limb) if limb.is_end_detached => self.shift(pose, &worlds, end, arrival - points[points.len() - 1]),
            // A foot stays as level as it was.
            Some(limb) if limb.kind == LimbKind::Leg => self.turn(pose, &worlds, end, blended.inverse()),
            _ => {}
        }
        let bones = || points.windows(2).map(|ends| ends[1] - ends[0]);
        let miss = (root + bones().zip(&turns).map(|(bone, turn)| turn * bone).sum::<Vec3>() - goal.point).norm();
        let (length, name) = (bones().map(|bone| bone.norm()).sum::<f64>(), &self.figure.skeleton.joints[end].name);
        let outcome = if (goal.point - root).norm() > length {
            "its bones point straight at it"
        } else {
            "it is as near as it gets"
        };
        (miss > REACHED * length)
            .then(|| format!("'{name}' cannot reach its goal and ends {miss:.3} from it: {outcome}"))
    }

    /// Two bones, with the middle joint toward the pole if there is one.
    fn bend(&self, goal: &Goal, worlds: &[Mat4], points: [Vec3; 3]) -> [Quat; 2] {
        let [root, middle, tip] = points;
        let bend = direction(middle - root).cross(&direction(tip - middle));
        let usual =
            goal.limb.as_ref().map(|limb| self.turn_of(worlds, limb.upper) * alignment::hinge(&self.figure, limb));
        let any = direction(middle - root).cross(&Vec3::ith((middle - root).iamin(), 1.0));
        let own = bend.try_normalize(1e-9).or(usual).unwrap_or(direction(any));
        let misses = |[upper, lower]: &[Quat; 2]| {
            (root + upper * (middle - root) + lower * (tip - middle) - goal.point).norm() > 1e-9 * (tip - root).norm()
        };
        let by_usual = usual.filter(|_| bend.norm() < BENT).map(|hinge| ik::two_bone(points, &goal.point, &hinge));
        let turns = by_usual.filter(|turns| !misses(turns)).unwrap_or_else(|| ik::two_bone(points, &goal.point, &own));
        let axis = direction(goal.point - root);
        let swivel = goal.pole.map_or(0.0, |pole| angle_about(&axis, &(turns[0] * (middle - root)), &(pole - root)));
        turns.map(|turn| Quat::from_scaled_axis(axis * swivel) * turn)
    }

    fn at(&self, worlds: &[Mat4], joint: usize) -> Vec3 {
        origin_of(&worlds[self.figure.skeleton.node(joint)])
    }

    /// From body axes at rest to the world, as the joint carries them.
    fn turn_of(&self, worlds: &[Mat4], joint: usize) -> Quat {
        rotation_of(&worlds[self.figure.skeleton.node(joint)]) * self.figure.rotations[joint].inverse()
    }

    fn parent(&self, worlds: &[Mat4], joint: usize) -> Mat4 {
        self.scene.nodes[self.figure.skeleton.node(joint)].parent.map_or_else(Mat4::identity, |parent| worlds[parent])
    }

    /// Turns a joint about axes of the world.
    fn turn(&self, pose: &mut Pose, worlds: &[Mat4], joint: usize, turn: Quat) {
        let axes = rotation_of(&self.parent(worlds, joint));
        let own = &mut pose.transform_mut(self.scene, self.figure.skeleton.node(joint)).rotation;
        *own = axes.inverse() * turn * axes * *own;
    }

    fn shift(&self, pose: &mut Pose, worlds: &[Mat4], joint: usize, by: Vec3) {
        let own = invert(&self.parent(worlds, joint)).map_or_else(Vec3::zeros, |inverse| inverse.transform_vector(&by));
        pose.transform_mut(self.scene, self.figure.skeleton.node(joint)).translation += own;
    }
}

/// The joints that bring `end` to a goal: its limb's, its spine's, or else those up to the next fork.
fn chain_to(figure: &Figure, end: usize) -> (Vec<usize>, Option<LimbChain>) {
    let (body, skeleton) = (&figure.body, &figure.skeleton);
    if let Some(limb) = body.limbs().find(|limb| limb.end == Some(end)) {
        return (limb.long_bones().chain([end]).collect(), Some(limb.clone()));
    }
    if let Some(limb) = body.limbs().find(|limb| limb.lower == end) {
        return (vec![limb.upper, end], None);
    }
    let is_upper_body =
        |joint: &usize| body.spine.contains(joint) || body.neck.contains(joint) || body.head == Some(*joint);
    let is_in_chain = |joint: &usize| {
        if is_upper_body(&end) {
            is_upper_body(joint)
        } else {
            skeleton.children(*joint).len() == 1 || body.tail.contains(joint)
        }
    };
    let mut chain: Vec<usize> =
        [end].into_iter().chain(skeleton.ancestors(end).take_while(is_in_chain).take(MOST_BONES)).collect();
    chain.extend(skeleton.parent(end).filter(|_| chain.len() == 1));
    chain.reverse();
    (chain, None)
}
