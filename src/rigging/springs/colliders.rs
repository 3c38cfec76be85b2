//! Capsules that fill a body's head, trunk and limbs.

use crate::anatomy::body::{Body, LimbChain};
use crate::math::{Segment, Vec3};
use crate::model::{CharacterView, Weights, heaviest};

/// A capsule's radius has this share of its flesh's area inside it.
const FILL: f64 = 0.5;
/// A leg that has no flesh, as under a gown, is this thick for its length.
const SLENDER: f64 = 0.14;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Head,
    Trunk,
    Arm,
    Leg,
}

/// In the world of the bind pose.
#[derive(Debug, Clone, Copy)]
pub struct Capsule {
    pub region: Region,
    pub joint: usize,
    pub axis: Segment,
    pub radius: f64,
}

impl Capsule {
    /// How far a point is outside it.
    pub fn gap_to(&self, point: &Vec3) -> f64 {
        self.axis.distance_to(point) - self.radius
    }
}

/// `weights` have the chains' joints after the skeleton's, so that what hangs is no flesh.
pub fn capsules(view: &CharacterView, body: &Body, weights: &Weights, swings: &[bool]) -> Vec<Capsule> {
    let skeleton = &view.skeleton;
    let at = |joint: usize| skeleton.joints[joint].position();
    let trunk: Vec<usize> = body.hips.iter().chain(&body.spine).chain(&body.neck).copied().collect();
    let next = trunk.iter().skip(1).chain(&body.head);
    let mut bones: Vec<_> = trunk.iter().zip(next).map(|(&joint, &next)| (Region::Trunk, joint, at(next))).collect();
    bones.extend(body.head.map(|head| (Region::Head, head, at(head))));
    let long_bones = |limb: &LimbChain| [(limb.upper, at(limb.lower)), (limb.lower, limb.tip)];
    bones.extend(body.legs.iter().flat_map(long_bones).map(|(joint, end)| (Region::Leg, joint, end)));
    bones.extend(body.arms.iter().map(|arm| (Region::Arm, arm.upper, at(arm.lower))));

    // Twist joints and the face count toward the bone above them. Hands and feet do not.
    let is_apart = |joint: usize| {
        body.arms.iter().any(|arm| arm.lower == joint) || body.limbs().any(|limb| limb.end == Some(joint))
    };
    let mut bone_of: Vec<Option<usize>> = Vec::new();
    for (joint, &swings) in swings.iter().enumerate() {
        let above = skeleton.parent(joint).and_then(|parent| bone_of[parent]).filter(|_| !swings && !is_apart(joint));
        bone_of.push(bones.iter().position(|bone| bone.1 == joint).or(above));
    }
    let mut flesh = vec![Vec::new(); bones.len()];
    for (vertex, area) in view.vertex_areas().into_iter().enumerate() {
        let bone = heaviest(weights.row(vertex)).and_then(|own| *bone_of.get(own.joint.index())?);
        bone.into_iter().for_each(|bone| flesh[bone].push((view.positions()[vertex], area)));
    }
    let fitted = bones.iter().zip(&flesh).filter_map(|(&(region, joint, end), flesh)| {
        let bone = Segment::new(at(joint), end);
        match region {
            Region::Head | Region::Trunk => across(body, flesh, region, joint),
            Region::Arm | Region::Leg => {
                let radius = quantile(flesh, FILL, |point| bone.distance_to(point));
                let radius = radius.unwrap_or(SLENDER * bone.length()).min(0.5 * bone.length());
                Some(Capsule { region, joint, axis: bone, radius })
            }
        }
    });
    fitted.filter(|capsule| capsule.radius > 0.0).collect()
}

/// A trunk is wider than it is deep, so its capsules lie from side to side. A head's is a ball, or nearly.
fn across(body: &Body, flesh: &[(Vec3, f64)], region: Region, joint: usize) -> Option<Capsule> {
    let (mut centre, mut halves) = (Vec3::zeros(), Vec::new());
    for axis in [body.frame.left, body.frame.forward, body.frame.up] {
        let [low, high] = [0.08, 0.92].map(|share| quantile(flesh, share, |point| point.dot(&axis)));
        centre += axis * (low? + high?) / 2.0;
        halves.push((high? - low?) / 2.0);
    }
    let radius = halves[0].min(halves[1]);
    let reach = body.frame.left * if region == Region::Head { 0.0 } else { halves[0] - radius };
    Some(Capsule { region, joint, axis: Segment::new(centre - reach, centre + reach), radius })
}

/// The value below which a share of the area lies.
fn quantile(flesh: &[(Vec3, f64)], share: f64, value: impl Fn(&Vec3) -> f64) -> Option<f64> {
    let mut values: Vec<(f64, f64)> = flesh.iter().map(|(point, area)| (value(point), *area)).collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * values.iter().map(|entry| entry.1).sum::<f64>();
    let reaches = |entry: &&(f64, f64)| {
        left -= entry.1;
        left <= 0.0
    };
    values.iter().find(reaches).map(|entry| entry.0)
}
