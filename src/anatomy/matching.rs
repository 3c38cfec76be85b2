//! Which joint of one skeleton is which of another.

use std::collections::{BTreeSet, HashMap};

use super::name_hints::without_namespace;
use crate::model::{JointId, NodeId, Scene, Skeleton};
use crate::support::patterns::unique_names;

/// Matrices this alike, relative to their size, differ only by a round trip through a file.
const SAME_PLACE: f64 = 1e-5;

/// What a joint is in another skeleton.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Counterpart {
    Same(JointId),
    /// The other skeleton lacks it, and this is the nearest joint above it that both have.
    Above(JointId),
    Missing,
}

impl Counterpart {
    /// The joint that stands for it.
    pub fn joint(self) -> Option<JointId> {
        match self {
            Self::Same(joint) | Self::Above(joint) => Some(joint),
            Self::Missing => None,
        }
    }
}

/// For each joint of `from`, its counterpart in `to`. Joints that share a name match in order, and a name that only
/// one has matches the same in another namespace: `mixamorig1:Hips` is `mixamorig:Hips`.
pub fn match_by_name(from: &Skeleton, to: &Skeleton) -> Vec<Counterpart> {
    let index =
        |names: Vec<String>| -> HashMap<String, JointId> { names.into_iter().zip((0..).map(JointId)).collect() };
    let (whole, bare) = (index(to.unique_names()), index(bare_names(to)));
    let names = from.unique_names();
    let taken: BTreeSet<&JointId> = names.iter().filter_map(|name| whole.get(name)).collect();
    let mut found: Vec<Counterpart> = Vec::with_capacity(from.len());
    for (joint, (name, bare_name)) in names.iter().zip(bare_names(from)).enumerate() {
        let same = whole.get(name).or_else(|| bare.get(&bare_name).filter(|other| !taken.contains(other)));
        let above = || Some(Counterpart::Above(found[from.parent(joint)?].joint()?));
        found.push(same.map(|&same| Counterpart::Same(same)).or_else(above).unwrap_or(Counterpart::Missing));
    }
    found
}

fn bare_names(skeleton: &Skeleton) -> Vec<String> {
    unique_names(skeleton.joints.iter().map(|joint| without_namespace(&joint.name)))
}

/// The same, but with `in_order`, a skeleton of the same size matches joint by joint.
pub fn match_by_name_or_order(from: &Skeleton, to: &Skeleton, in_order: bool) -> Vec<Counterpart> {
    if in_order && from.len() == to.len() {
        return (0..from.len()).map(|joint| Counterpart::Same(JointId::new(joint))).collect();
    }
    match_by_name(from, to)
}

/// A skin of `scene` whose joints have the names and places of the donor's, and which of its nodes each of the
/// donor's is.
pub fn find_copy(scene: &Scene, donor: &Scene, skeleton: &Skeleton) -> Option<(usize, HashMap<NodeId, NodeId>)> {
    scene.skins.iter().enumerate().find_map(|(index, skin)| {
        let joints: BTreeSet<NodeId> = skin.joints.iter().copied().collect();
        let joints: Vec<NodeId> = scene.order.iter().copied().filter(|node| joints.contains(node)).collect();
        let alike = |(&ours, theirs): (&NodeId, NodeId)| {
            let (ours, theirs) = (&scene.nodes[ours], &donor.nodes[theirs]);
            (ours.name == theirs.name || ours.is_nameless)
                && (ours.world - theirs.world).amax() <= SAME_PLACE * theirs.world.amax()
        };
        (joints.len() == skeleton.len() && joints.iter().zip(skeleton.nodes()).all(alike)).then(|| {
            let above = donor.ancestors(skeleton.node(0)).zip(scene.ancestors(joints[0]));
            (index, skeleton.nodes().zip(joints.iter().copied()).chain(above).collect())
        })
    })
}
