//! Finds the skeletons of a file, and the meshes that belong to each.

use std::collections::HashMap;

use super::bind_pose::{BindPose, PositionsOf};
use super::empties;
use crate::math::origin_of;
use crate::model::{InWorld, Instance, Joint, Layout, NodeId, Rig, Scene, Skeleton};
use crate::support::error::Checked;
use crate::support::limits;
use crate::support::sets::DisjointSets;

/// The joints of one skeleton, parents first, and the skins that list them.
struct JointSet {
    nodes: Vec<NodeId>,
    skins: Vec<usize>,
}

/// With `only_skin`, every mesh goes to that skin's skeleton, even those skinned to another.
pub fn find_layout(scene: Scene, only_skin: Option<usize>, positions_of: PositionsOf) -> Checked<Layout> {
    let sets = joint_sets(&scene);
    let mut joint_of_node = vec![None; scene.nodes.len()];
    for (rig, set) in sets.iter().enumerate() {
        limits::check("skins", "joints", set.nodes.len() as u64, limits::JOINTS)?;
        set.nodes.iter().enumerate().for_each(|(joint, &node)| joint_of_node[node] = Some((rig, joint)));
    }
    let joint_above = scene.nearest_above(|node| joint_of_node[node].is_some());
    let finder = Finder { scene: &scene, sets: &sets, joint_of_node, joint_above };
    let target = only_skin.and_then(|skin| sets.iter().position(|set| set.skins.contains(&skin)));
    let (instances, unattached) = finder.assign_meshes(target);

    let mut rigs = Vec::new();
    for (index, instances) in instances.into_iter().enumerate() {
        rigs.push(finder.build_rig(index, instances, positions_of)?);
    }
    if let Some(target) = target {
        let mut rig = rigs.swap_remove(target);
        let adopted = rigs.into_iter().flat_map(|other| other.instances);
        rig.instances.extend(adopted.map(|instance| Instance {
            skin: None,
            leaves_skin: instance.skin.is_some(),
            ..instance
        }));
        rig.instances.sort_by_key(|instance| instance.node);
        rigs = vec![rig];
    }
    Ok(Layout { scene: scene.into(), rigs, unattached })
}

fn joint_sets(scene: &Scene) -> Vec<JointSet> {
    let listed = scene.skins.iter().map(|skin| &skin.joints).enumerate();
    let skins: Vec<(usize, &Vec<NodeId>)> = listed.filter(|(_, joints)| !joints.is_empty()).collect();
    if skins.is_empty() {
        return empties::skeletons(scene).into_iter().map(|nodes| JointSet { nodes, skins: Vec::new() }).collect();
    }
    let mut groups = DisjointSets::new(skins.len());
    let mut skin_of_node = vec![None; scene.nodes.len()];
    for ((_, joints), at) in skins.iter().zip(0u32..) {
        joints.iter().for_each(|&node| groups.join(*skin_of_node[node].get_or_insert(at), at));
    }
    let (set_of_skin, count) = groups.labels();
    let mut sets: Vec<JointSet> = (0..count).map(|_| JointSet { nodes: Vec::new(), skins: Vec::new() }).collect();
    skins.iter().zip(&set_of_skin).for_each(|((skin, _), &set)| sets[set as usize].skins.push(*skin));
    for &node in &scene.order {
        if let Some(skin) = skin_of_node[node] {
            sets[set_of_skin[skin as usize] as usize].nodes.push(node);
        }
    }
    sets
}

struct Finder<'a> {
    scene: &'a Scene,
    sets: &'a [JointSet],
    /// For each node that is a joint: its rig, and its index there.
    joint_of_node: Vec<Option<(usize, usize)>>,
    joint_above: Vec<Option<NodeId>>,
}

impl Finder<'_> {
    /// The joint node that a mesh node is, or hangs from.
    fn holder(&self, node: NodeId) -> Option<NodeId> {
        self.joint_of_node[node].map(|_| node).or(self.joint_above[node])
    }

    fn assign_meshes(&self, target: Option<usize>) -> (Vec<Vec<Instance>>, Vec<Instance>) {
        let rig_of_skin: HashMap<usize, usize> = self
            .sets
            .iter()
            .enumerate()
            .flat_map(|(rig, set)| set.skins.iter().map(move |&skin| (skin, rig)))
            .collect();
        let mut carries_joint = vec![false; self.scene.nodes.len()];
        for &node in self.scene.order.iter().rev() {
            carries_joint[node] = self.joint_of_node[node].is_some()
                || self.scene.nodes[node].children.iter().any(|&child| carries_joint[child]);
        }
        // Viewers ignore a skinned node's transform, so its own animation would be lost.
        let mover_above = self.scene.nearest_above(|node| self.scene.nodes[node].animated && !carries_joint[node]);

        let mut assigned = vec![Vec::new(); self.sets.len()];
        let mut unattached = Vec::new();
        for instance in self.scene.ids().filter_map(|node| Instance::new(self.scene, node)) {
            let (index, node) = (instance.node, &self.scene.nodes[instance.node]);
            let placed = self.scene.placed_as(index);
            let holder = self.holder(placed);

            let stays = match holder {
                _ if node.skin.is_some() => None,
                Some(joint) => Some(format!("a prop that hangs from the joint '{}'", self.scene.nodes[joint].name)),
                None if node.gpu_instanced => Some("drawn by GPU instancing".to_owned()),
                None if node.animated || mover_above[placed].is_some() => {
                    Some("moved by an animation of its own".to_owned())
                }
                None if self.scene.scenes_of(placed).is_empty() => Some("in no scene".to_owned()),
                None => None,
            };
            let rig = (node.skin.map(|skin| rig_of_skin[&skin]))
                .or_else(|| Some(self.joint_of_node[holder?]?.0))
                .or(target)
                .or_else(|| self.nearest_rig(placed));
            let instance =
                Instance { stays, holder: holder.filter(|_| node.skin.is_none() && placed == index), ..instance };
            rig.map_or(&mut unattached, |rig| &mut assigned[rig]).push(instance);
        }
        (assigned, unattached)
    }

    /// The rig for an unskinned mesh: in its scenes, closest in the hierarchy, then closest in space.
    fn nearest_rig(&self, node: NodeId) -> Option<usize> {
        let shares_scenes = |rig: &usize| {
            self.scene
                .scenes_of(node)
                .iter()
                .all(|scene| self.scene.scenes_of(self.sets[*rig].nodes[0]).contains(scene))
        };
        let candidates: Vec<usize> = (0..self.sets.len()).filter(shares_scenes).collect();
        if candidates.len() < 2 {
            return candidates.first().copied();
        }
        let ancestors: Vec<NodeId> = self.scene.ancestors(node).collect();
        let bounds = self.scene.declared_bounds(node);
        let remoteness = |rig: usize| {
            let joints = &self.sets[rig].nodes;
            let is_shared = |above: &NodeId| {
                ancestors.len().checked_sub(self.scene.nodes[*above].depth + 1).is_some_and(|i| ancestors[i] == *above)
            };
            let shared_depth =
                self.scene.ancestors(joints[0]).find(is_shared).map_or(0, |above| self.scene.nodes[above].depth + 1);
            let distance = joints
                .iter()
                .map(|&joint| (origin_of(&self.scene.nodes[joint].world) - bounds.centre()).norm())
                .fold(f64::INFINITY, f64::min);
            (std::cmp::Reverse(shared_depth), distance.to_bits())
        };
        candidates.into_iter().min_by_key(|&rig| remoteness(rig))
    }

    fn build_rig(&self, rig: usize, mut instances: Vec<Instance>, positions_of: PositionsOf) -> Checked<Rig> {
        let JointSet { nodes, skins } = &self.sets[rig];
        let own_joint = |node: NodeId| self.joint_of_node[node].filter(|entry| entry.0 == rig).map(|entry| entry.1);
        let parents: Vec<Option<usize>> = nodes
            .iter()
            .map(|&node| {
                std::iter::successors(self.joint_above[node], |&above| self.joint_above[above]).find_map(own_joint)
            })
            .collect();
        let pose = BindPose::find(self.scene, nodes, &parents, skins, &instances, positions_of)?;

        let mut holds_prop = vec![false; nodes.len()];
        for instance in &mut instances {
            if let Some(skin) = instance.skin {
                instance.to_world = pose.skin_to_world[&skin];
            } else if let Some(joint) = self.holder(instance.node).and_then(own_joint) {
                holds_prop[joint] = true;
                if let Some(unposed) = self.scene.nodes[nodes[joint]].world.try_inverse() {
                    instance.to_world = pose.joints[joint] * unposed * instance.to_world;
                }
            }
        }
        let joints = nodes.iter().enumerate().map(|(joint, &node)| {
            let is_marker = |child: &&NodeId| {
                self.joint_of_node[**child].is_none()
                    && self.scene.nodes[**child].children.is_empty()
                    && self.scene.nodes[**child].is_empty()
            };
            let markers: Vec<&NodeId> = self.scene.nodes[node].children.iter().filter(is_marker).collect();
            Joint {
                name: self.scene.nodes[node].name.clone(),
                parent: parents[joint],
                node,
                rest: self.scene.nodes[node].transform,
                bind: pose.joints[joint],
                tip: (markers.len() == 1)
                    .then(|| InWorld(origin_of(&(pose.joints[joint] * self.scene.nodes[*markers[0]].local)))),
                humanoid: self.scene.nodes[node].humanoid.clone(),
                holds_prop: holds_prop[joint],
                has_placeholder_bind: pose.is_placeholder[joint],
                is_constrained: self.scene.nodes[node].is_constrained,
                is_spring: self.scene.nodes[node].is_spring,
            }
        });
        Ok(Rig { skeleton: Skeleton::new(joints.collect()), skins: skins.clone(), instances })
    }
}
