//! Where on its limb a place is, and so whether two bones that meet there are joined by nature.

use crate::math::{Segment, Vec3};

/// A limb is one with the body up to this many of its radii from its root, as at an armpit or a crotch.
const SOCKET_RADII: f64 = 2.0;
/// The joints this deep in a limb, and deeper, are its hand or foot. Fingers that touch stay together.
const HAND_DEPTH: usize = 2;

/// The bones of a skeleton, parents first.
pub struct Limbs {
    pub bones: Vec<Segment>,
    places: Vec<Option<LimbPlace>>,
    /// For each joint, whether it is outside the body's tree, as that of a base is.
    pub is_apart: Vec<bool>,
}

#[derive(Clone, Copy)]
struct LimbPlace {
    /// The limb's shoulder or hip.
    root: usize,
    depth: usize,
    /// The length of the limb from its root to the joint.
    start: f64,
}

impl Limbs {
    /// Each joint has its parent, its bone, and whether it is a limb's shoulder or hip.
    pub fn new(joints: impl Iterator<Item = (Option<usize>, Segment, bool)>) -> Self {
        let mut limbs = Self { bones: Vec::new(), places: Vec::new(), is_apart: Vec::new() };
        for (joint, (parent, bone, is_root)) in joints.enumerate() {
            let below = parent.and_then(|parent| {
                let (above, step) = (limbs.places[parent]?, (bone.from - limbs.bones[parent].from).norm());
                Some(LimbPlace { root: above.root, depth: above.depth + 1, start: above.start + step })
            });
            limbs.places.push(below.or(is_root.then_some(LimbPlace { root: joint, depth: 0, start: 0.0 })));
            limbs.is_apart.push(parent.map_or(joint > 0, |parent| limbs.is_apart[parent]));
            limbs.bones.push(bone);
        }
        limbs
    }

    pub fn root_of(&self, joint: usize) -> Option<usize> {
        self.places[joint].map(|place| place.root)
    }

    /// Whether the flesh of two joints can meet at this point only by touching. `radius_of` is a limb's, by its root.
    pub fn are_fused_at(&self, joints: [usize; 2], point: &Vec3, radius_of: impl Fn(usize) -> f64) -> bool {
        let along = |joint: usize, place: LimbPlace| {
            let bone = &self.bones[joint];
            (place.start + bone.fraction_of(point).clamp(0.0, 1.0) * bone.length()) / radius_of(place.root)
        };
        match joints.map(|joint| self.places[joint]) {
            [Some(a), Some(b)] if a.root == b.root => {
                a.depth.min(b.depth) < HAND_DEPTH
                    && (along(joints[0], a) - along(joints[1], b)).abs() > 2.0 * SOCKET_RADII
            }
            places => joints
                .into_iter()
                .zip(places)
                .any(|(joint, place)| place.is_some_and(|own| along(joint, own) > SOCKET_RADII)),
        }
    }
}
