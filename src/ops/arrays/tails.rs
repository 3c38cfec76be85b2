//! Where each bone ends. Files do not say, and an editor needs it.

use std::collections::HashMap;

use super::listed::ListedJoints;
use crate::anatomy::body::Body;
use crate::math::{Vec3, direction, linear_part, median, to_f32, to_f64};
use crate::model::{Instance, NodeId, Skeleton};
use crate::ops::asset::Asset;
use crate::ops::bind::run::inspect;
use crate::ops::load;
use crate::support::error::Error;

/// A bone that nothing measures is this share of its parent's, or of a typical one.
const STUB: f64 = 0.5;
/// No bone is shorter than this share of a typical one. Editors delete bones of no length.
const SHORTEST: f64 = 0.02;
/// The length of a typical bone in metres, where all joints stand on one spot.
const USUAL_LENGTH: f64 = 0.2;

impl Asset {
    /// For each of [`SkinArrays::joints`](crate::SkinArrays::joints), where its bone ends in the world: at a marker, at
    /// the next joint of its limb or trunk, or as far into the flesh as binding takes it. No bone is of no length.
    pub fn tails(&self) -> Result<Vec<[f32; 3]>, Error> {
        let layout = self.ask(load::layout)?;
        let has_flesh = layout.rigs.iter().flat_map(|rig| &rig.instances).any(is_flesh);
        let studied = if has_flesh { inspect(self, &Default::default())?.skeletons } else { Vec::new() };
        let joints = studied.iter().flat_map(|skeleton| &skeleton.joints);
        let in_flesh = joints.filter_map(|joint| Some((NodeId::new(joint.node), to_f64(joint.tail?)))).collect();
        let tails = layout.rigs.iter().flat_map(|rig| tails(&rig.skeleton, &in_flesh));
        Ok(ListedJoints::of(&layout).reordered(&tails.map(|tail| to_f32(&tail)).collect::<Vec<_>>()))
    }
}

fn is_flesh(instance: &Instance) -> bool {
    instance.stays.is_none() && !instance.is_flattened()
}

fn tails(skeleton: &Skeleton, in_flesh: &HashMap<NodeId, Vec3>) -> Vec<Vec3> {
    let head = |joint: usize| skeleton.joints[joint].position();
    let gaps = (0..skeleton.len()).filter_map(|joint| Some((head(joint) - head(skeleton.parent(joint)?)).norm()));
    let typical = median(gaps.filter(|&gap| gap > 0.0).collect()).unwrap_or(USUAL_LENGTH);
    let next = next_in_chains(&Body::as_named(skeleton));
    let mut tails: Vec<Vec3> = Vec::with_capacity(skeleton.len());
    for (joint, own) in skeleton.joints.iter().enumerate() {
        let only_child = if let &[only] = skeleton.children(joint) { Some(head(only)) } else { None };
        let known = [
            own.tip.map(|tip| tip.0),
            next.get(&joint).map(|&next| head(next)),
            in_flesh.get(&own.node).copied(),
            only_child,
        ];
        // It runs through its own axes as its parent's bone does through the parent's.
        let like_parent = |parent: usize| {
            let (above, bone) = (linear_part(&skeleton.joints[parent].bind), tails[parent] - head(parent));
            let way = above.try_inverse().map(|inverse| linear_part(&own.bind) * inverse * bone);
            way.and_then(|way| way.try_normalize(0.0)).map_or(bone, |way| way * bone.norm())
        };
        let onward = own.parent.map_or(Vec3::y() * typical, like_parent);
        let stub = head(joint) + direction(onward) * (STUB * onward.norm()).clamp(SHORTEST * typical, typical);
        tails.push(
            known.into_iter().flatten().find(|tail| (tail - head(joint)).norm() > SHORTEST * typical).unwrap_or(stub),
        );
    }
    tails
}

fn next_in_chains(body: &Body) -> HashMap<usize, usize> {
    let trunk = body.hips.iter().chain(&body.spine).chain(&body.neck).chain(&body.head).copied().collect();
    let limbs = body.limbs().map(|limb| limb.girdle.iter().copied().chain(limb.long_bones()).chain(limb.end).collect());
    let digits = body.limbs().flat_map(|limb| limb.digits.clone());
    let chains: Vec<Vec<usize>> = [body.tail.clone(), trunk].into_iter().chain(limbs).chain(digits).collect();
    chains.iter().flat_map(|chain| chain.windows(2)).map(|pair| (pair[0], pair[1])).collect()
}
