//! A limb ends at its socket. Its first bone is nearer to much of the trunk's skin than the spine is, so beside and
//! behind its joint it gives way to the trunk. Ears, jaws and locks of hair give way to the skull likewise.

use super::regions::Regions;
use crate::anatomy::survey::Survey;
use crate::math::{Vec3, direction};

/// Level with a hip, the trunk takes skin that is up to this many times as far from it as from the thigh.
const HIP: f64 = 1.625;
/// The trunk takes skin up to this many times as far from it as from a clavicle or a pelvic bone.
const GIRDLE: f64 = 1.15;
/// Straight behind a socket, such a ratio is this many times larger, and straight ahead this many times smaller.
const BEHIND: f64 = 2.0;

/// What a limb or a feature grows from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Trunk,
    Skull,
}

#[derive(Debug, Clone, Copy)]
pub struct Socket {
    pub host: Host,
    centre: Vec3,
    /// A unit vector along the limb; zero for a girdle, all of which lies in the trunk.
    outward: Vec3,
    level_ratio: f64,
}

impl Socket {
    /// The host takes the point if it is less than this many times as far from it as the limb is.
    pub fn ratio_at(&self, point: &Vec3) -> f64 {
        self.level_ratio * BEHIND.powf(-direction(point - self.centre).dot(&self.outward))
    }
}

/// For each joint, the host that it is a part of.
pub fn hosts(regions: &Regions, joint_count: usize) -> Vec<Option<Host>> {
    let mut hosts = vec![None; joint_count];
    regions.body.hips.iter().chain(&regions.body.spine).for_each(|&joint| hosts[joint] = Some(Host::Trunk));
    regions.skull().into_iter().for_each(|joint| hosts[joint] = Some(Host::Skull));
    hosts
}

/// For each joint, the socket at which its bone starts. Twist joints share that of their limb.
pub fn sockets(survey: &Survey, regions: &Regions) -> Vec<Option<Socket>> {
    let (body, skeleton) = (&regions.body, survey.skeleton);
    let socket = |joint: usize, host: Host, level_ratio: f64| Socket {
        host,
        centre: survey.heads[joint],
        outward: survey.aims[joint].way,
        level_ratio,
    };
    // Level with a shoulder or an ear, artists draw the line where the distances are equal.
    let mut sockets = vec![None; skeleton.len()];
    for &feature in regions.skull().map_or(&[][..], |skull| skeleton.children(skull)) {
        sockets[feature] = Some(socket(feature, Host::Skull, 1.0));
    }
    for (limbs, ratio) in [(&body.legs, HIP), (&body.arms, 1.0)] {
        for limb in limbs {
            for &joint in &limb.girdle {
                sockets[joint] = Some(Socket { outward: Vec3::zeros(), ..socket(joint, Host::Trunk, GIRDLE) });
            }
            let twists = limb.twists.iter().filter(|twist| twist.bone == limb.upper).map(|twist| twist.joint);
            twists.chain([limb.upper]).for_each(|joint| sockets[joint] = Some(socket(limb.upper, Host::Trunk, ratio)));
        }
    }
    sockets
}
