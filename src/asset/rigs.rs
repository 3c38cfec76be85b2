//! Finds the skeletons of a file, and the meshes that belong to each.

use std::collections::{HashMap, HashSet};

use super::bind_pose::BindPose;
use super::{Asset, Scene, empties, json, limits};
use crate::error::{Checked, Fault};
use crate::geometry::{Aabb, Mat4, Vec3, apply, invert, origin_of};
use crate::sets::DisjointSets;
use crate::skeleton::{Joint, Skeleton};

/// A mesh as one node places it.
#[derive(Clone)]
pub struct Instance {
    pub node: usize,
    pub mesh: usize,
    pub name: String,
    pub mesh_name: Option<String>,
    /// Its skin, if that belongs to the rig.
    pub skin: Option<usize>,
    /// Whether it is skinned to another skeleton than the rig's.
    pub leaves_skin: bool,
    /// From the mesh's own space to the world, with the skeleton in its bind pose.
    pub to_world: Mat4,
    /// Why it is left as it is unless the user asks for it.
    pub stays: Option<String>,
    /// The joint node that it hangs from, if it is a prop.
    pub holder: Option<usize>,
    /// The first scene that shows it.
    pub scene: Option<usize>,
}

impl Instance {
    /// Whether a scale of zero hides it.
    pub fn is_flattened(&self) -> bool {
        invert(&self.to_world).is_none()
    }

    /// Has a mesh that a scale of zero hides read in its own space, as an animation may show it.
    pub fn unflatten(&mut self) {
        if self.is_flattened() {
            self.to_world = Mat4::identity();
        }
    }

    pub fn names(&self) -> Vec<&str> {
        [Some(self.name.as_str()), self.mesh_name.as_deref()].into_iter().flatten().collect()
    }
}

/// A skeleton and its meshes.
pub struct Rig {
    pub skeleton: Skeleton,
    /// The node of each joint.
    pub nodes: Vec<usize>,
    pub skins: Vec<usize>,
    pub instances: Vec<Instance>,
}

pub struct Layout {
    pub scene: Scene,
    pub rigs: Vec<Rig>,
    /// Meshes that share a scene with no skeleton.
    pub unattached: Vec<Instance>,
}

/// The joints of one skeleton, parents first, and the skins that list them.
struct JointSet {
    nodes: Vec<usize>,
    skins: Vec<usize>,
}

impl Layout {
    pub fn read(asset: &Asset) -> Checked<Self> {
        Self::read_onto(asset, None)
    }

    /// With `only_skin`, every mesh goes to that skin's skeleton, even those skinned to another.
    pub fn read_onto(asset: &Asset, only_skin: Option<usize>) -> Checked<Self> {
        let scene = Scene::read(asset)?;
        let sets = joint_sets(asset, &scene)?;
        let mut joint_of_node = vec![None; scene.nodes.len()];
        for (rig, set) in sets.iter().enumerate() {
            limits::check("skins", "joints", set.nodes.len() as u64, limits::JOINTS)?;
            set.nodes.iter().enumerate().for_each(|(joint, &node)| joint_of_node[node] = Some((rig, joint)));
        }
        let joint_above = scene.nearest_above(|node| joint_of_node[node].is_some());
        let finder = Finder { asset, scene: &scene, sets: &sets, joint_of_node, joint_above };
        let target = only_skin.and_then(|skin| sets.iter().position(|set| set.skins.contains(&skin)));
        let (instances, unattached) = finder.assign_meshes(target);

        let humanoid = asset.humanoid_bones();
        let mut rigs = Vec::new();
        for (index, instances) in instances.into_iter().enumerate() {
            rigs.push(finder.build_rig(index, instances, &humanoid)?);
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
        Ok(Self { scene, rigs, unattached })
    }

    pub fn unflattened(mut self) -> Self {
        let instances = self.rigs.iter_mut().flat_map(|rig| &mut rig.instances).chain(&mut self.unattached);
        instances.for_each(Instance::unflatten);
        self
    }

    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.rigs.iter().flat_map(|rig| &rig.instances).chain(&self.unattached)
    }
}

impl Asset {
    pub(crate) fn skin_joints(&self, skin: usize) -> Checked<Vec<usize>> {
        let place = format!("skins[{skin}]");
        let parsed: gltf::json::Skin = json::typed(&self.json["skins"][skin], &["joints"], &place)?;
        let place = format!("{place}.joints");
        if parsed.joints.is_empty() {
            return Err(Fault::damaged(place, "the skin has no joints"));
        }
        parsed
            .joints
            .iter()
            .map(|joint| json::item(&self.json, "nodes", joint.value(), &place).map(|_| joint.value()))
            .collect()
    }

    /// The corners of the box that a mesh's accessors declare, in the world. Good for rough guesses only.
    pub(super) fn declared_bounds(&self, scene: &Scene, node: usize) -> Aabb {
        let mut bounds = Aabb::EMPTY;
        for primitive in
            scene.nodes[node].mesh.map_or(&[][..], |mesh| json::list(&self.json["meshes"][mesh], "primitives"))
        {
            let Some(accessor) = json::index(&primitive["attributes"]["POSITION"]).map(|i| &self.json["accessors"][i])
            else {
                continue;
            };
            let unit = match json::index(&accessor["componentType"]).filter(|_| accessor["normalized"] == true) {
                Some(5120) => 127.0,
                Some(5121) => 255.0,
                Some(5122) => 32767.0,
                Some(5123) => 65535.0,
                _ => 1.0,
            };
            for corner in 0..8 {
                let point = Vec3::from_fn(|axis, _| {
                    accessor[["min", "max"][corner >> axis & 1]][axis].as_f64().unwrap_or(0.0) / unit
                });
                bounds.include(&apply(&scene.nodes[node].world, &point));
            }
        }
        bounds
    }
}

fn joint_sets(asset: &Asset, scene: &Scene) -> Checked<Vec<JointSet>> {
    let skin_count = json::list(&asset.json, "skins").len();
    let in_use: HashSet<usize> = scene.nodes.iter().filter_map(|node| node.skin).collect();
    let mut skins = Vec::new();
    for skin in 0..skin_count {
        match asset.skin_joints(skin) {
            Ok(joints) => skins.push((skin, joints)),
            // An empty skin that nothing uses says nothing about the skeleton.
            Err(_) if !in_use.contains(&skin) && json::list(&asset.json["skins"][skin], "joints").is_empty() => {}
            Err(fault) => return Err(fault),
        }
    }
    if skins.is_empty() {
        return Ok(empties::skeletons(asset, scene)
            .into_iter()
            .map(|nodes| JointSet { nodes, skins: Vec::new() })
            .collect());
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
    Ok(sets)
}

struct Finder<'a> {
    asset: &'a Asset,
    scene: &'a Scene,
    sets: &'a [JointSet],
    /// For each node that is a joint: its rig, and its index there.
    joint_of_node: Vec<Option<(usize, usize)>>,
    joint_above: Vec<Option<usize>>,
}

impl Finder<'_> {
    /// The joint node that a mesh node is, or hangs from.
    fn holder(&self, node: usize) -> Option<usize> {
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
        for (index, node) in self.scene.nodes.iter().enumerate() {
            let Some(mesh) = node.mesh else { continue };
            let holder = self.holder(index);
            let scene = self.scene.scenes_of(index).first().copied();
            let stays = match holder {
                _ if node.skin.is_some() => None,
                Some(joint) => Some(format!("a prop that hangs from the joint '{}'", self.scene.nodes[joint].name)),
                None if node.gpu_instanced => Some("drawn by GPU instancing".to_owned()),
                None if node.animated || mover_above[index].is_some() => {
                    Some("moved by an animation of its own".to_owned())
                }
                None if scene.is_none() => Some("in no scene".to_owned()),
                None => None,
            };
            let rig = (node.skin.map(|skin| rig_of_skin[&skin]))
                .or_else(|| Some(self.joint_of_node[holder?]?.0))
                .or(target)
                .or_else(|| self.nearest_rig(index));
            let mesh_name =
                self.asset.json["meshes"][mesh]["name"].as_str().filter(|name| !name.is_empty()).map(str::to_owned);
            let instance = Instance {
                node: index,
                mesh,
                name: node.name.clone(),
                mesh_name,
                skin: node.skin,
                leaves_skin: false,
                to_world: node.world,
                stays,
                holder: holder.filter(|_| node.skin.is_none()),
                scene,
            };
            rig.map_or(&mut unattached, |rig| &mut assigned[rig]).push(instance);
        }
        (assigned, unattached)
    }

    /// The rig for an unskinned mesh: in its scenes, closest in the hierarchy, then closest in space.
    fn nearest_rig(&self, node: usize) -> Option<usize> {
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
        let ancestors: Vec<usize> = self.scene.ancestors(node).collect();
        let bounds = self.asset.declared_bounds(self.scene, node);
        let remoteness = |rig: usize| {
            let joints = &self.sets[rig].nodes;
            let is_shared = |above: &usize| {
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

    fn build_rig(&self, rig: usize, mut instances: Vec<Instance>, humanoid: &HashMap<usize, &str>) -> Checked<Rig> {
        let JointSet { nodes, skins } = &self.sets[rig];
        let own_joint = |node: usize| self.joint_of_node[node].filter(|entry| entry.0 == rig).map(|entry| entry.1);
        let parents: Vec<Option<usize>> = nodes
            .iter()
            .map(|&node| {
                std::iter::successors(self.joint_above[node], |&above| self.joint_above[above]).find_map(own_joint)
            })
            .collect();
        let pose = BindPose::find(self.asset, self.scene, nodes, &parents, skins, &instances)?;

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
            let is_marker = |child: &&usize| {
                self.joint_of_node[**child].is_none()
                    && self.scene.nodes[**child].children.is_empty()
                    && empties::is_empty(&self.scene.nodes[**child])
            };
            let markers: Vec<&usize> = self.scene.nodes[node].children.iter().filter(is_marker).collect();
            Joint {
                name: self.scene.nodes[node].name.clone(),
                parent: parents[joint],
                bind: pose.joints[joint],
                tip: (markers.len() == 1)
                    .then(|| origin_of(&(pose.joints[joint] * self.scene.nodes[*markers[0]].local))),
                humanoid: humanoid.get(&node).map(|&bone| bone.to_owned()),
                holds_prop: holds_prop[joint],
            }
        });
        Ok(Rig { skeleton: Skeleton::new(joints.collect()), nodes: nodes.clone(), skins: skins.clone(), instances })
    }
}
