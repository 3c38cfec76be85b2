//! Lays a studio's own skeleton over a fitted one. Its joints keep their axes relative to their bones, so the
//! rotations in its clips mean the same on the result.

use nalgebra::{Matrix3, Rotation3};

use super::draft::Fitted;
use super::shape::Curve;
use crate::anatomy::body::{Body, LimbChain, LimbKind};
use crate::math::{Aabb, Mat4, Transform, Vec3, linear_part};
use crate::model::{Joint, NodeId, Skeleton};

/// For joints that only follow another, such as twist bones and controls: nothing in the mesh shows their place.
const CARRIED_CONFIDENCE: f64 = 0.5;

pub struct Overlay {
    /// Turns, scales and moves the whole template to where the character stands.
    pub placement: Mat4,
    /// For each of the template's joints: its new matrix in the world, and the confidence in its place.
    pub joints: Vec<(Mat4, f64)>,
    /// The template's joints that stand exactly for a fitted one.
    pub twins: Vec<(usize, usize)>,
}

/// Where one of the template's joints goes, and how the space around it goes along.
#[derive(Clone, Copy)]
struct Anchor {
    position: Vec3,
    swing: Rotation3<f64>,
    stretch: f64,
    confidence: f64,
}

impl Fitted {
    /// From each joint's space to the world.
    pub fn matrices(&self) -> Vec<Mat4> {
        self.joints.iter().map(|joint| joint.axes().to_homogeneous().append_translation(&joint.position)).collect()
    }

    /// The joints as a skeleton, and the fitted joint that each is.
    fn skeleton(&self) -> (Skeleton, Vec<usize>) {
        let (mut order, mut pending, matrices) = (Vec::new(), vec![0], self.matrices());
        while let Some(joint) = pending.pop() {
            order.push(joint);
            pending.extend((0..self.joints.len()).rev().filter(|&child| self.joints[child].parent == Some(joint)));
        }
        let joint = |&index: &usize| Joint {
            name: self.joints[index].name(),
            parent: order.iter().position(|&other| Some(other) == self.joints[index].parent),
            node: NodeId::new(index),
            rest: Transform::from_matrix(&matrices[index]),
            bind: matrices[index],
            tip: None,
            humanoid: None,
            holds_prop: false,
            is_constrained: false,
            is_spring: false,
            has_placeholder_bind: false,
        };
        (Skeleton::new(order.iter().map(joint).collect()), order)
    }
}

/// `None` if the two have no trunk in common.
pub fn overlay(template: &Skeleton, theirs: &Body, fitted: &Fitted) -> Option<Overlay> {
    let (skeleton, order) = fitted.skeleton();
    let ours = Body::as_named(&skeleton);
    let placement = placement(template, theirs, fitted, (&skeleton, &ours))?;
    let placed: Vec<Mat4> = template.joints.iter().map(|joint| placement * joint.bind).collect();
    let from = placed.iter().map(|matrix| matrix.column(3).xyz()).collect();
    let mut matcher = Matcher { from, fitted, order, anchors: vec![None; template.len()], twins: Vec::new() };
    let trunk = |body: &Body| {
        let neck: Vec<usize> = body.neck.iter().copied().chain(body.head).collect();
        [body.hips.into_iter().chain(body.spine.iter().copied()).chain(neck.first().copied()).collect(), neck]
    };
    if theirs.legs.is_empty() {
        // Without legs, any joint of the spine may be the root, so only its two ends are sure.
        matcher.chain(&axis(theirs), &axis(&ours), true);
    } else {
        trunk(theirs).iter().zip(&trunk(&ours)).for_each(|(from, to): (&Vec<usize>, _)| matcher.chain(from, to, false));
        matcher.chain(&theirs.tail, &ours.tail, true);
    }
    for (limbs, fitted_limbs) in [(&theirs.legs, &ours.legs), (&theirs.arms, &ours.arms)] {
        for (index, limb) in limbs.iter().enumerate() {
            let rank = limbs[..index].iter().filter(|other| other.side == limb.side).count();
            if let Some(twin) = fitted_limbs.iter().filter(|other| other.side == limb.side).nth(rank) {
                matcher.limb(limb, twin);
            }
        }
    }
    let moved = |(anchor, matrix): (Anchor, &Mat4)| {
        ((anchor.swing * linear_part(matrix)).to_homogeneous().append_translation(&anchor.position), anchor.confidence)
    };
    let joints = matcher.carried(template).into_iter().zip(&placed).map(moved).collect();
    Some(Overlay { placement, joints, twins: matcher.twins })
}

/// From the tail's tip to the head.
fn axis(body: &Body) -> Vec<usize> {
    body.tail.iter().rev().chain(&body.hips).chain(&body.spine).chain(&body.neck).chain(&body.head).copied().collect()
}

/// Matches the height of the legs, as clips move the hips in proportion to it; without legs, the overall size.
fn placement(
    template: &Skeleton,
    theirs: &Body,
    fitted: &Fitted,
    (skeleton, ours): (&Skeleton, &Body),
) -> Option<Mat4> {
    let frame = &theirs.frame;
    let turn = fitted.axes * Matrix3::from_rows(&[frame.left, frame.up, frame.forward].map(|axis| axis.transpose()));
    let turned: Vec<Vec3> = template.joints.iter().map(|joint| turn * joint.position()).collect();
    let own: Vec<Vec3> = skeleton.joints.iter().map(Joint::position).collect();
    let (hips, up) = (turned[theirs.hips?], fitted.axes.column(1).into_owned());
    let (scale, from, to) = match theirs.legs.first().zip(ours.legs.first()) {
        Some((leg, twin)) => {
            let lowest = turned.iter().map(|joint| joint.dot(&up)).fold(f64::MAX, f64::min);
            let top = turned[leg.upper].dot(&up);
            // The origin is the floor, unless the feet are far from it.
            let floor = if lowest.abs() < 0.15 * top { 0.0 } else { lowest };
            (
                (own[twin.upper] - fitted.ground).dot(&up) / (top - floor),
                hips - up * (hips.dot(&up) - floor),
                fitted.ground,
            )
        }
        None => (Aabb::around(&own).diagonal() / Aabb::around(&turned).diagonal(), hips, own[ours.hips?]),
    };
    (scale.is_normal() && scale > 0.0).then(|| (turn * scale).to_homogeneous().append_translation(&(to - from * scale)))
}

struct Matcher<'a> {
    /// The template's joints after the placement.
    from: Vec<Vec3>,
    fitted: &'a Fitted,
    /// The fitted joint for each of the labelled skeleton's.
    order: Vec<usize>,
    anchors: Vec<Option<Anchor>>,
    twins: Vec<(usize, usize)>,
}

impl Matcher<'_> {
    /// Spreads a chain over a fitted one by length, or joint for joint if they are as many. With `swings`, its
    /// bones turn to follow; a trunk's do not, as it stands the same way however its joints zigzag.
    fn chain(&mut self, from: &[usize], to: &[usize], swings: bool) {
        if from.is_empty() || to.is_empty() {
            return;
        }
        let twins: Vec<usize> = to.iter().map(|&joint| self.order[joint]).collect();
        let source = Curve::new(from.iter().map(|&joint| self.from[joint]).collect());
        let mut points: Vec<Vec3> = twins.iter().map(|&twin| self.fitted.joints[twin].position).collect();
        if to.len() == 1 {
            points.push(self.fitted.joints[twins[0]].end);
        }
        let target = Curve::new(points);
        let place = |index: usize| match index {
            _ if from.len() == to.len() => target.points[index],
            _ if from.len() == 1 => target.start(),
            _ => target.at_share(source.lengths[index] / source.length().max(f64::MIN_POSITIVE)),
        };
        let (mut swing, mut stretch) = (Rotation3::identity(), 1.0);
        for (index, &joint) in from.iter().enumerate() {
            if swings && index + 1 < from.len() {
                let (old, new) = (source.points[index + 1] - source.points[index], place(index + 1) - place(index));
                swing = Rotation3::rotation_between(&(swing * old), &new).unwrap_or_default() * swing;
                stretch = Some(new.norm() / old.norm()).filter(|ratio| ratio.is_normal()).unwrap_or(stretch);
            }
            let twin = twins[index * (to.len() - 1) / (from.len() - 1).max(1)];
            let (position, confidence) = (place(index), self.fitted.joints[twin].confidence);
            self.anchors[joint] = Some(Anchor { position, swing, stretch, confidence });
            if (position - self.fitted.joints[twin].position).norm() <= 1e-9 * target.length() {
                self.twins.push((joint, twin));
            }
        }
    }

    fn limb(&mut self, from: &LimbChain, to: &LimbChain) {
        let long_bones = |limb: &LimbChain, with_end: bool| -> Vec<usize> {
            let outer = limb.extra.iter().copied().chain(limb.end).filter(|_| with_end);
            [limb.upper, limb.lower].into_iter().chain(outer).collect()
        };
        if let Some((clavicle, twin)) = from.clavicle().zip(to.clavicle()) {
            self.chain(&[clavicle], &[twin], false);
        }
        self.chain(&long_bones(from, true), &long_bones(to, from.end.is_some()), true);
        // A foot stays flat on the floor, wherever its leg points.
        if let Some(Some(foot)) = from.end.filter(|_| from.kind == LimbKind::Leg).map(|end| &mut self.anchors[end]) {
            (foot.swing, foot.stretch) = (Rotation3::identity(), 1.0);
        }
        let [(thumb, fingers), (twin_thumb, twin_fingers)] =
            [from, to].map(|limb| limb.digits.split_at(usize::from(limb.has_thumb).min(limb.digits.len())));
        let alike = (fingers.len() == twin_fingers.len()).then(|| fingers.iter().zip(twin_fingers));
        for (digit, twin) in thumb.iter().zip(twin_thumb).chain(alike.into_iter().flatten()) {
            self.chain(digit, twin, from.kind != LimbKind::Leg);
        }
    }

    /// Every other joint goes with one that it stands on, as a control does, or else with its parent.
    fn carried(&self, template: &Skeleton) -> Vec<Anchor> {
        let touching = 1e-3 * Aabb::around(&self.from).diagonal();
        let anchored: Vec<(usize, Anchor)> =
            self.anchors.iter().enumerate().filter_map(|(joint, anchor)| Some((joint, (*anchor)?))).collect();
        let mut all: Vec<Anchor> = Vec::new();
        for (joint, &at) in self.from.iter().enumerate() {
            let under = anchored.iter().copied().find(|(other, _)| (self.from[*other] - at).norm() < touching);
            let carried = match under.or(template.parent(joint).map(|parent| (parent, all[parent]))) {
                Some((by, anchor)) => Anchor {
                    position: anchor.position + anchor.swing * (at - self.from[by]) * anchor.stretch,
                    ..anchor
                },
                None => Anchor { position: at, swing: Rotation3::identity(), stretch: 1.0, confidence: 1.0 },
            };
            all.push(
                self.anchors[joint]
                    .unwrap_or(Anchor { confidence: carried.confidence.min(CARRIED_CONFIDENCE), ..carried }),
            );
        }
        all
    }
}
