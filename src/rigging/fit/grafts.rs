//! Adds the joints that pins name and the fit lacks, and removes those that the user does not want.

use super::draft::{Fitted, FittedJoint, Pin, numbered};
use super::shape::cheapest;
use crate::anatomy::body::Side;
use crate::anatomy::naming::{FINGER_NAMES, finger_parts};
use crate::math::Segment;

/// The most joints in a numbered chain that pins add.
const LONGEST_CHAIN: usize = 12;

/// A chain that pins may add.
struct Graft {
    parts: Vec<String>,
    /// The part that it hangs from. Without one, it hangs from the nearest bone of the trunk.
    parent: Option<&'static str>,
    sides: &'static [Option<Side>],
}

fn grafts() -> Vec<Graft> {
    const PAIRED: &[Option<Side>] = &[Some(Side::Left), Some(Side::Right)];
    let chain = |stem: &str| numbered(stem).take(LONGEST_CHAIN).collect();
    let mut all = vec![
        Graft { parts: chain("Tail"), parent: Some("Hips"), sides: &[None] },
        Graft { parts: chain("Nose"), parent: Some("Head"), sides: &[None] },
        Graft { parts: vec!["Jaw".to_owned()], parent: Some("Head"), sides: &[None] },
        Graft { parts: vec!["Eye".to_owned()], parent: Some("Head"), sides: PAIRED },
        Graft { parts: vec!["Ear".to_owned()], parent: Some("Head"), sides: PAIRED },
        Graft { parts: chain("Wing"), parent: None, sides: PAIRED },
    ];
    let fingers =
        FINGER_NAMES.map(|finger| Graft { parts: finger_parts(finger).into(), parent: Some("Hand"), sides: PAIRED });
    all.extend(fingers);
    for stem in ('A'..='H').flat_map(|letter| ["Leg", "Limb"].map(|word| format!("{word}{letter}"))) {
        all.push(Graft { parts: chain(&stem), parent: None, sides: &[Some(Side::Left), Some(Side::Right), None] });
    }
    all
}

/// The joints that a pin can add to a skeleton.
pub fn addable_parts() -> Vec<(Option<Side>, String)> {
    let on_each_side = |Graft { parts, sides, .. }: Graft| {
        parts.into_iter().flat_map(move |part| sides.iter().map(move |&side| (side, part.clone())))
    };
    grafts().into_iter().flat_map(on_each_side).collect()
}

impl Fitted {
    pub fn find(&self, side: Option<Side>, part: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.side == side && joint.part == part)
    }

    /// Adds each pinned joint that is missing, with those before it in its chain evenly spaced up to it.
    pub(super) fn graft(&mut self, pins: &[Pin]) {
        for graft in grafts().iter().filter(|graft| pins.iter().any(|pin| graft.parts.contains(&pin.part))) {
            for &side in graft.sides {
                for (step, part) in graft.parts.iter().enumerate() {
                    let pin_of = |part: &String| pins.iter().find(|pin| pin.side == side && pin.part == *part);
                    let next =
                        graft.parts[step..].iter().zip(1..).find_map(|(part, ahead)| Some((pin_of(part)?, ahead)));
                    if let (None, Some((pin, ahead))) = (self.find(side, part), next) {
                        self.extend(graft, step, pin, ahead);
                    }
                }
            }
        }
    }

    /// Adds the joint at a `step` of a chain, on the way to a pin that is so many joints `ahead` of the last one.
    fn extend(&mut self, graft: &Graft, step: usize, pin: &Pin, ahead: i32) {
        let before = step.checked_sub(1).and_then(|step| self.find(pin.side, &graft.parts[step]));
        let root = || match graft.parent {
            Some(part) => self.find(pin.side, part).or(self.find(None, part)),
            None => cheapest((0..self.joints.len()).filter(|&joint| self.joints[joint].side.is_none()), |&joint| {
                Segment::new(self.joints[joint].position, self.joints[joint].end).distance_to(&pin.position)
            }),
        };
        let Some(parent) = before.or_else(root) else { return };
        let from = self.joints[parent].position;
        let position = from.lerp(&pin.position, f64::from(ahead).recip());
        if before.is_some() {
            self.joints[parent].end = position;
        }
        let (part, end) = (graft.parts[step].clone(), position + (position - from) * 0.7);
        self.joints.push(FittedJoint {
            side: pin.side,
            part,
            parent: Some(parent),
            position,
            end,
            ..self.joints[parent]
        });
    }

    /// Removes a joint and all below it. What they held alone is bound as the rest is.
    pub fn remove(&mut self, joint: usize) {
        let (mut places, mut kept): (Vec<Option<usize>>, _) = (Vec::new(), Vec::new());
        for (index, one) in std::mem::take(&mut self.joints).into_iter().enumerate() {
            let parent = one.parent.map(|parent| places[parent]);
            let stays = index != joint && parent != Some(None);
            places.push(stays.then_some(kept.len()));
            kept.extend(stays.then(|| FittedJoint { parent: parent.flatten(), ..one }));
        }
        self.joints = kept;
        self.rigid = self.rigid.iter().filter_map(|&(vertex, holder)| Some((vertex, places[holder]?))).collect();
    }
}
