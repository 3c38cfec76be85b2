//! The humanoid maps and the springs of VRM 0.x, VRM 1.0 and VRM animations.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Collider, Spring, SpringJoint, StoredNode};

/// For one spring. Avatars have a few dozen, and groups that list each other many times must not fill the memory.
const MOST_COLLIDERS: usize = 256;

/// The humanoid bone, such as `leftEye`, that each mapped node is.
pub fn humanoid_bones(document: &Document) -> HashMap<usize, &str> {
    let extensions = &document.json["extensions"];
    let listed = json::list(&extensions["VRM"]["humanoid"], "humanBones")
        .iter()
        .filter_map(|bone| Some((bone["bone"].as_str()?, bone)));
    let keyed = ["VRMC_vrm", "VRMC_vrm_animation"]
        .into_iter()
        .flat_map(|name| json::entries(&extensions[name]["humanoid"]["humanBones"]))
        .map(|(name, bone)| (name.as_str(), bone));
    listed.chain(keyed).filter_map(|(name, bone)| Some((json::index(&bone["node"])?, name))).collect()
}

/// Joints and colliders on nodes that the file lacks are left out.
pub fn read_springs(document: &Document, nodes: &[StoredNode]) -> Vec<Spring> {
    let extensions = &document.json["extensions"];
    let reader = SpringReader { nodes };
    let (current, older) = (&extensions["VRMC_springBone"], &extensions["VRM"]["secondaryAnimation"]);
    let mut claimed = HashSet::new();
    let springs = json::list(current, "springs").iter().map(|spring| reader.chain(current, spring));
    springs
        .chain(json::list(older, "boneGroups").iter().map(|group| reader.trees(older, group, &mut claimed)))
        .collect()
}

struct SpringReader<'a> {
    nodes: &'a [StoredNode],
}

impl SpringReader<'_> {
    fn node(&self, number: &Value) -> Option<usize> {
        json::index(number).filter(|&node| node < self.nodes.len())
    }

    /// VRM 1.0 lists each joint, with its own settings.
    fn chain(&self, extension: &Value, spring: &Value) -> Spring {
        let joint = |joint: &Value| {
            let down = if joint["gravityDir"].is_null() { [0.0, -1.0, 0.0] } else { vector(&joint["gravityDir"]) };
            Some(SpringJoint {
                node: self.node(&joint["node"])?,
                radius: number(&joint["hitRadius"], 0.0),
                stiffness: number(&joint["stiffness"], 1.0),
                drag: number(&joint["dragForce"], 0.5),
                gravity: down.map(|x| x * number(&joint["gravityPower"], 0.0)),
            })
        };
        let collider = |collider: &Value| {
            let shape =
                ["capsule", "sphere"].map(|kind| &collider["shape"][kind]).into_iter().find(|own| own.is_object())?;
            let tail = if collider["shape"]["capsule"].is_object() { "tail" } else { "offset" };
            let ends = ["offset", tail].map(|key| vector(&shape[key]));
            Some(Collider { node: self.node(&collider["node"])?, ends, radius: number(&shape["radius"], 0.0) })
        };
        let colliders =
            listed(extension, spring, "colliderGroups").flat_map(|group| listed(extension, group, "colliders"));
        Spring {
            name: json::name(spring).unwrap_or_default(),
            joints: json::list(spring, "joints").iter().filter_map(joint).collect(),
            centre: self.node(&spring["center"]),
            colliders: colliders.filter_map(collider).take(MOST_COLLIDERS).collect(),
        }
    }

    /// VRM 0.x lists the tops of whole trees. A node that an earlier group has `claimed` stays with that.
    fn trees(&self, extension: &Value, group: &Value, claimed: &mut HashSet<usize>) -> Spring {
        let mut pending: Vec<usize> =
            json::list(group, "bones").iter().rev().filter_map(|top| self.node(top)).collect();
        let mut joints = Vec::new();
        while let Some(node) = pending.pop() {
            if claimed.insert(node) {
                pending.extend(self.nodes[node].children.iter().rev().map(|child| child.index()));
                joints.push(SpringJoint {
                    node,
                    radius: number(&group["hitRadius"], 0.0),
                    // The format spells it so.
                    stiffness: number(&group["stiffiness"], 1.0),
                    drag: number(&group["dragForce"], 0.5),
                    gravity: named_vector(&group["gravityDir"]).map(|x| x * number(&group["gravityPower"], 0.0)),
                });
            }
        }
        let colliders = listed(extension, group, "colliderGroups").flat_map(|own| {
            json::list(own, "colliders").iter().filter_map(|sphere| {
                // The offsets are in Unity's left-handed axes.
                let [x, y, z] = named_vector(&sphere["offset"]);
                Some(Collider {
                    node: self.node(&own["node"])?,
                    ends: [[x, y, -z]; 2],
                    radius: number(&sphere["radius"], 0.0),
                })
            })
        });
        let name = group["comment"].as_str().unwrap_or_default().to_owned();
        Spring {
            name,
            joints,
            centre: self.node(&group["center"]),
            colliders: colliders.take(MOST_COLLIDERS).collect(),
        }
    }
}

/// The items of the extension's list `key` that the owner's list of the same name refers to.
fn listed<'a>(extension: &'a Value, owner: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    json::list(owner, key).iter().filter_map(json::index).map(move |index| &extension[key][index])
}

fn number(value: &Value, default: f64) -> f64 {
    value.as_f64().unwrap_or(default)
}

fn vector(list: &Value) -> [f64; 3] {
    [0, 1, 2].map(|axis| number(&list[axis], 0.0))
}

fn named_vector(object: &Value) -> [f64; 3] {
    ["x", "y", "z"].map(|axis| number(&object[axis], 0.0))
}
