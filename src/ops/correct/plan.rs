//! Decides which joints of a rig get shapes, and which bones are split.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::animation::sampling::sample_clip;
use crate::math::Mat4;
use crate::model::{Clip, Scene};
use crate::rigging::correct::sites::{Finder, Kind, Site};
use crate::rigging::correct::splits::Split;
use crate::support::warning::{Warning, WarningKind};

/// With three, the skin between two sub-joints keeps nine tenths of its girth in the hardest twist.
const USUAL_TWIST: usize = 3;
/// So many poses are taken from all the clips together, or fewer if they would hold more matrices than the second.
const PLAYED_POSES: usize = 400;
const PLAYED_MATRICES: usize = 1_000_000;

/// What the options say about one rig's joints.
pub struct Request {
    /// `None` to find the joints that need help.
    pub joints: Option<Vec<usize>>,
    pub twist: Option<usize>,
    /// Joints, and their numbers of sub-joints.
    pub bendy: Vec<(usize, usize)>,
}

pub struct Plan {
    pub sites: Vec<Site>,
    pub splits: Vec<Split>,
}

/// The matrices of the nodes in poses from all over the clips.
pub fn played_poses(scene: &Scene, clips: &[Clip]) -> Vec<Vec<Mat4>> {
    let most = PLAYED_POSES.min(PLAYED_MATRICES / scene.nodes.len().max(1)).max(2);
    let clips: Vec<&Clip> = clips.iter().step_by(clips.len().div_ceil(most / 2).max(1)).collect();
    let each = most / clips.len().max(1);
    let poses = |clip: &&Clip| {
        let at =
            |step: usize| sample_clip(clip, scene, clip.duration() * step as f64 / (each - 1) as f64).worlds(scene);
        (0..each).map(at).collect::<Vec<_>>()
    };
    clips.par_iter().flat_map_iter(poses).collect()
}

pub fn plan(finder: &Finder, request: &Request, played: &[Vec<Mat4>], warnings: &mut Vec<Warning>) -> Plan {
    let name = |joint: usize| &finder.character.skeleton.joints[joint].name;
    let mut splits = Vec::new();
    for &(joint, count) in &request.bendy {
        match Split::bendy(finder, joint, count) {
            Some(split) => splits.push(split),
            None => warnings.push(
                WarningKind::NothingToDo
                    .saying(format!("'{}' cannot bend: it has no length, or no joint before or after it", name(joint))),
            ),
        }
    }
    let joints: BTreeSet<usize> =
        request.joints.clone().unwrap_or_else(|| finder.usual_joints(played)).into_iter().collect();
    let mut sites: Vec<Site> = joints.par_iter().filter_map(|&joint| finder.site(joint)).collect();
    let twisting = twisting_joints(finder, request, &joints, &mut sites);
    let is_idle = |joint: &&usize| {
        request.joints.is_some() && !sites.iter().any(|site| site.joint == **joint || site.base == **joint)
    };
    let idle = joints.iter().filter(is_idle);
    warnings.extend(idle.map(|&joint| {
        WarningKind::NothingToDo.saying(format!("'{}' is left as it is: no vertex is blended across it", name(joint)))
    }));
    // A bendy bone is a curve, and shapes would pull its skin back to a straight line.
    sites.retain(|site| !splits.iter().any(|split| [site.base, site.joint].contains(&split.owner)));
    for site in sites.iter().filter(|site| twisting.contains(&site.joint)) {
        let split = Split::for_twist(finder.character, site, request.twist.unwrap_or(USUAL_TWIST));
        let split = split.filter(|split| splits.iter().all(|other| other.owner != split.owner));
        splits.extend(split.filter(|split| request.twist.is_some() || split.is_worthwhile(finder.character, site)));
    }
    Plan { sites, splits }
}

/// The joints whose twist is shared. Asking for sub-joints on a bone, such as a forearm, adds the site at its far end.
fn twisting_joints(
    finder: &Finder,
    request: &Request,
    joints: &BTreeSet<usize>,
    sites: &mut Vec<Site>,
) -> BTreeSet<usize> {
    if request.joints.is_none() || request.twist.is_none_or(|count| count == 0) {
        return sites.iter().filter(|site| site.kind != Kind::Bend).map(|site| site.joint).collect();
    }
    let is_ball = |joint: usize| sites.iter().any(|site| site.joint == joint && site.kind == Kind::Ball);
    let twisting: BTreeSet<usize> =
        joints.iter().map(|&joint| finder.next_joint(joint).filter(|_| !is_ball(joint)).unwrap_or(joint)).collect();
    sites.extend(twisting.difference(joints).filter_map(|&joint| finder.site(joint)));
    twisting
}
