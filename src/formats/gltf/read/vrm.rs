//! The humanoid maps, the avatars and the springs of VRM 0.x, VRM 1.0 and VRM animations.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::formats::gltf::storage::vrm::{ANIMATION, SPRINGS, VRM_0, VRM_1, bone_from_0};
use crate::model::{Avatar, Collider, Meta, Spring, SpringJoint, StoredNode, VrmKind};

/// For one spring. Avatars have a few dozen, and groups that list each other many times must not fill the memory.
const MOST_COLLIDERS: usize = 256;

/// The humanoid bone, such as `leftEye`, that each mapped node is. The names are those of VRM 1.0.
pub fn humanoid_bones(document: &Document) -> HashMap<usize, String> {
    listed_bones(document).filter_map(|(name, node)| Some((json::index(node)?, name))).collect()
}

/// Each entry of the file's humanoid maps: the bone, and what stands there for its node.
pub fn listed_bones(document: &Document) -> impl Iterator<Item = (String, &Value)> {
    let extensions = &document.json["extensions"];
    let listed = json::list(&extensions[VRM_0]["humanoid"], "humanBones")
        .iter()
        .filter_map(|bone| Some((bone_from_0(bone["bone"].as_str()?), &bone["node"])));
    let keyed = [VRM_1, ANIMATION]
        .into_iter()
        .flat_map(|name| json::entries(&extensions[name]["humanoid"]["humanBones"]))
        .map(|(name, bone)| (name.clone(), &bone["node"]));
    listed.chain(keyed)
}

/// A file with both versions counts as a 1.0, as it does in applications.
pub fn read_avatar(document: &Document, nodes: &[StoredNode]) -> Option<Avatar> {
    let kinds = [(VrmKind::One, VRM_1), (VrmKind::Zero, VRM_0), (VrmKind::Animation, ANIMATION)];
    let mut objects = kinds.into_iter().map(|(kind, name)| (kind, &document.json["extensions"][name]));
    let (kind, object) = objects.find(|(_, object)| object.is_object())?;
    let (meta, text) =
        (&object["meta"], |value: &Value| value.as_str().filter(|own| !own.is_empty()).map(str::to_owned));
    let (name, authors, viewpoint) = if kind == VrmKind::Zero {
        let (view, offset) = (&object["firstPerson"], &object["firstPerson"]["firstPersonBoneOffset"]);
        let holder = json::index(&view["firstPersonBone"]).and_then(|node| nodes.get(node));
        let is_on_head = holder.is_none_or(|node| node.humanoid.as_deref() == Some("head"));
        let viewpoint = (is_on_head && offset.is_object()).then(|| from_unity(offset));
        (&meta["title"], std::slice::from_ref(&meta["author"]), viewpoint)
    } else {
        let offset = &object["lookAt"]["offsetFromHeadBone"];
        (&meta["name"], json::list(meta, "authors"), offset.is_array().then(|| vector(offset)))
    };
    let names_other = kind != VrmKind::Zero || meta["licenseName"] == "Other";
    let meta = Meta {
        name: text(name).unwrap_or_default(),
        authors: authors.iter().filter_map(text).collect(),
        licence: text(&meta["otherLicenseUrl"]).filter(|_| names_other),
        permissions: None,
    };
    let looks_by_expressions =
        object["lookAt"]["type"] == "expression" || object["firstPerson"]["lookAtTypeName"] == "BlendShape";
    Some(Avatar { meta, viewpoint, looks_by_expressions, ..Avatar::new(kind) })
}

/// Joints and colliders on nodes that the file lacks are left out.
pub fn read_springs(document: &Document, nodes: &[StoredNode]) -> Vec<Spring> {
    let extensions = &document.json["extensions"];
    let reader = SpringReader { nodes };
    let (current, older) = (&extensions[SPRINGS], &extensions[VRM_0]["secondaryAnimation"]);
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
                Some(Collider {
                    node: self.node(&own["node"])?,
                    ends: [from_unity(&sphere["offset"]); 2],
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

/// The offsets of VRM 0.x are in Unity's left-handed axes.
fn from_unity(offset: &Value) -> [f64; 3] {
    let [x, y, z] = named_vector(offset);
    [x, y, -z]
}
