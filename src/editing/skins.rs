//! Finds, makes and extends the skins that new weights refer to.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::hierarchy::{lift_to_root, replace_links};
use crate::math::{Mat4, invert, linear_part, origin_of};
use crate::model::{Character, Layout, NodeId, Rig, Scene, StoredNode, StoredSkin};
use crate::support::error::{Checked, Fault};

/// Matrices this alike, relative to their size, differ only by rounding.
const SAME_MATRIX: f64 = 2e-6;

pub struct Skins<'a> {
    scene: &'a Scene,
    in_use: HashSet<usize>,
    /// By the rig's first node and the bits of a mesh's transform.
    made: HashMap<(NodeId, [u64; 16]), usize>,
}

impl<'a> Skins<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, in_use: scene.nodes.iter().filter_map(|node| node.skin).collect(), made: HashMap::new() }
    }

    /// A skin of all the rig's joints whose matrices fold in a mesh's transform.
    pub fn for_transform(&mut self, character: &mut Character, rig: &Rig, to_world: &Mat4) -> Checked<usize> {
        let key = (rig.skeleton.node(0), std::array::from_fn(|i| to_world[i].to_bits()));
        if let Some(&skin) = self.made.get(&key) {
            return Ok(skin);
        }
        let wanted: Vec<Mat4> =
            (0..rig.skeleton.len()).map(|joint| inverse_bind(rig, joint, to_world)).collect::<Checked<_>>()?;
        let existing =
            rig.skins.iter().copied().find(|&skin| self.adapt(&mut character.skins[skin], skin, rig, &wanted));
        let skin = existing.unwrap_or_else(|| {
            let mut skin = StoredSkin::of_joints(rig.skeleton.nodes().collect());
            skin.set_inverse_binds(&wanted);
            character.skins.push(skin);
            character.skins.len() - 1
        });
        self.in_use.insert(skin);
        self.made.insert(key, skin);
        Ok(skin)
    }

    /// Whether the skin has all the rig's joints with the `wanted` matrices. One that no mesh uses is given them.
    fn adapt(&self, skin: &mut StoredSkin, number: usize, rig: &Rig, wanted: &[Mat4]) -> bool {
        if skin.joints.iter().collect::<HashSet<_>>().len() < rig.skeleton.len() {
            return false;
        }
        let joint_of_node: HashMap<NodeId, usize> = rig.skeleton.nodes().zip(0..).collect();
        let matrices: Vec<Mat4> = skin.joints.iter().map(|node| wanted[joint_of_node[node]]).collect();
        let reach = matrices.iter().map(|matrix| origin_of(matrix).amax()).fold(0.0, f64::max);
        let alike = |(a, b): (&Mat4, &Mat4)| {
            linear_part(&(a - b)).amax() <= SAME_MATRIX * linear_part(a).amax()
                && origin_of(&(a - b)).amax() <= SAME_MATRIX * reach
        };
        let fits = skin.inverse_binds().is_ok_and(|stored| matrices.iter().zip(&stored).all(alike));
        let is_free = !self.in_use.contains(&number);
        if !fits && is_free {
            skin.set_inverse_binds(&matrices);
        }
        fits || is_free
    }

    /// Where each joint stands in the skin, which gains those that are `used` and that it lacks.
    pub fn slots(&self, skin: &mut StoredSkin, rig: &Rig, used: &[bool], to_world: &Mat4) -> Checked<Vec<u16>> {
        let mut slot_of_node: HashMap<NodeId, usize> =
            skin.joints.iter().copied().enumerate().rev().map(|(slot, node)| (node, slot)).collect();
        let is_missing = |&joint: &usize| used[joint] && !slot_of_node.contains_key(&rig.skeleton.node(joint));
        let missing: Vec<usize> = (0..used.len()).filter(is_missing).collect();
        if !missing.is_empty() {
            let mut matrices = skin.inverse_binds()?;
            for joint in missing {
                slot_of_node.insert(rig.skeleton.node(joint), skin.joints.len());
                skin.joints.push(rig.skeleton.node(joint));
                matrices.push(inverse_bind(rig, joint, to_world)?);
            }
            skin.set_inverse_binds(&matrices);
            let is_below =
                |node: NodeId, top: NodeId| node == top || self.scene.ancestors(node).any(|above| above == top);
            skin.top = skin.top.filter(|&top| skin.joints.iter().all(|&node| is_below(node, top)));
        }
        Ok(rig.skeleton.nodes().map(|node| slot_of_node.get(&node).map_or(0, |&slot| slot as u16)).collect())
    }
}

fn inverse_bind(rig: &Rig, joint: usize, to_world: &Mat4) -> Checked<Mat4> {
    let inverse = invert(&rig.skeleton.joints[joint].bind).map(|inverse| inverse * to_world);
    inverse.filter(|matrix| matrix.iter().all(|&x| (x as f32).is_finite())).ok_or_else(|| {
        let cause = format!("the transform of joint '{}' is singular", rig.skeleton.joints[joint].name);
        let fix = "give it and its parents a scale that is not zero";
        Fault::at(format!("nodes[{}]", rig.skeleton.node(joint)), cause, fix)
    })
}

/// Gives each `(node, skin)` its skin, at the top of its scenes, where viewers expect a skinned mesh.
pub fn attach_skins(character: &mut Character, layout: &Layout, newly_skinned: &[(NodeId, usize)]) {
    if newly_skinned.is_empty() {
        return;
    }
    // A mesh in a group that is one level of detail must stay there, or it would show at every distance.
    let switches_detail = |node: NodeId| {
        layout.scene.nodes[node].stands_in_for.is_some() || character.nodes[node].coarser_levels.is_some()
    };
    let level_above = layout.scene.nearest_above(switches_detail);
    let (staying, lifted): (Vec<&(NodeId, usize)>, Vec<_>) =
        newly_skinned.iter().partition(|entry| level_above[entry.0].is_some());
    let holders = lift_to_root(character, layout, &lifted.iter().map(|entry| entry.0).collect::<Vec<_>>());
    let holders = holders.into_iter().chain(staying.iter().map(|entry| entry.0));
    for (holder, &&(_, skin)) in holders.zip(lifted.iter().chain(&staying)) {
        character.nodes[holder].skin = Some(skin);
    }
    give_common_roots(character, &newly_skinned.iter().map(|entry| entry.1).collect());
}

/// Engines want one node above all the joints of a skin.
fn give_common_roots(character: &mut Character, skins: &BTreeSet<usize>) {
    let mut scene = character.scene();
    for &skin in skins {
        let roots: BTreeSet<NodeId> = scene.skins[skin].joints.iter().map(|&joint| scene.nodes[joint].root).collect();
        if roots.len() > 1 {
            let common = NodeId::new(character.nodes.len());
            replace_links(character, &roots.iter().map(|&root| (root, Some(common))).collect());
            character.add_node(StoredNode { children: Vec::from_iter(roots), ..StoredNode::named("Skeleton") });
            scene = character.scene();
        }
    }
}
