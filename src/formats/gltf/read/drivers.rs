//! The drivers in `extras.autorigDrivers`, as docs/correct.md describes them.

use std::collections::BTreeMap;

use nalgebra::{Quaternion, UnitQuaternion};
use serde::{Deserialize, Serialize};

use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::math::Vec3;
use crate::model::{DrivenShape, Drivers, Follow, Hinge, NodeId, PoseSpace, Scene, SubJoint};
use crate::support::error::{Checked, Fault};

pub const DRIVERS_KEY: &str = "autorigDrivers";
pub const DRIVERS_VERSION: usize = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredDrivers {
    pub version: usize,
    pub sub_joints: Vec<StoredSubJoint>,
    pub pose_spaces: Vec<StoredSpace>,
}

/// The name finds the node again after a tool has renumbered them.
#[derive(Serialize, Deserialize)]
pub struct StoredNode {
    pub index: usize,
    pub name: String,
}

#[derive(Serialize, Deserialize)]
pub struct StoredHinge {
    pub joint: StoredNode,
    pub base: StoredNode,
    pub rest: [f64; 4],
}

#[derive(Serialize, Deserialize)]
pub struct StoredSubJoint {
    pub node: StoredNode,
    pub axis: [f64; 3],
    pub follows: Vec<StoredFollow>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredFollow {
    pub hinge: StoredHinge,
    pub twist: f64,
    pub swing: f64,
    pub shift: f64,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSpace {
    pub hinge: StoredHinge,
    pub sharpness: f64,
    pub centres: Vec<[f64; 4]>,
    pub shapes: Vec<StoredShape>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredShape {
    pub name: String,
    pub coefficients: Vec<f64>,
    pub range: [f64; 2],
}

fn broken(cause: impl std::fmt::Display) -> Fault {
    let fix = "run `autorig correct` on the file from before it was corrected, or remove this key";
    Fault::at(format!("extras.{DRIVERS_KEY}"), cause, fix)
}

pub fn has_drivers(document: &Document) -> bool {
    !document.json["extras"][DRIVERS_KEY].is_null()
}

/// Empty for a file that has none.
pub fn read_drivers(document: &Document, scene: &Scene) -> Checked<Drivers> {
    if !has_drivers(document) {
        return Ok(Drivers::default());
    }
    let object = &document.json["extras"][DRIVERS_KEY];
    if let Some(version) = json::index(&object["version"]).filter(|&version| version != DRIVERS_VERSION) {
        let cause = format!("it has version {version}, and this autorig reads version {DRIVERS_VERSION}");
        return Err(broken(cause).with_fix("update autorig"));
    }
    let stored: StoredDrivers = serde_path_to_error::deserialize(object).map_err(broken)?;
    let sub_joints = stored.sub_joints.iter().map(|stored| sub_joint(scene, stored)).collect::<Checked<_>>()?;
    let spaces = stored.pose_spaces.into_iter().map(|stored| space(scene, stored)).collect::<Checked<_>>()?;
    Ok(Drivers { sub_joints, spaces, slots: BTreeMap::new() })
}

fn node(scene: &Scene, stored: &StoredNode) -> Checked<NodeId> {
    let is_it = |node: &NodeId| scene.nodes[*node].name == stored.name;
    let indexed = (stored.index < scene.nodes.len()).then(|| NodeId::new(stored.index));
    let found = indexed.filter(is_it).or_else(|| scene.ids().find(is_it));
    found.ok_or_else(|| broken(format!("it refers to the node '{}', which the file does not have", stored.name)))
}

fn rotation([x, y, z, w]: [f64; 4]) -> Checked<UnitQuaternion<f64>> {
    let quaternion = Quaternion::new(w, x, y, z);
    let usable = quaternion.norm().is_normal().then(|| UnitQuaternion::new_normalize(quaternion));
    usable.ok_or_else(|| broken("a rotation is no quaternion"))
}

fn hinge(scene: &Scene, stored: &StoredHinge) -> Checked<Hinge> {
    Ok(Hinge { joint: node(scene, &stored.joint)?, base: node(scene, &stored.base)?, rest: rotation(stored.rest)? })
}

fn sub_joint(scene: &Scene, stored: &StoredSubJoint) -> Checked<SubJoint> {
    let follow = |&StoredFollow { hinge: ref own, twist, swing, shift }: &StoredFollow| {
        if [twist, swing, shift].iter().any(|&share| !(share as f32).is_finite()) {
            return Err(broken("a number is too large"));
        }
        Ok(Follow { hinge: hinge(scene, own)?, twist, swing, shift })
    };
    let node = node(scene, &stored.node)?;
    let axis = Vec3::from(stored.axis).try_normalize(0.0).filter(|_| scene.nodes[node].parent.is_some());
    let axis = axis.ok_or_else(|| broken(format!("the sub-joint '{}' has no axis or no parent", stored.node.name)))?;
    Ok(SubJoint { node, axis, follows: stored.follows.iter().map(follow).collect::<Checked<_>>()? })
}

fn space(scene: &Scene, stored: StoredSpace) -> Checked<PoseSpace> {
    let centres: Vec<_> = stored.centres.into_iter().map(rotation).collect::<Checked<_>>()?;
    let shape = |StoredShape { name, coefficients, range }| match coefficients.len() == centres.len() {
        true => Ok(DrivenShape { name, coefficients, range }),
        false => Err(broken(format!("the shape '{name}' does not have one coefficient for each centre"))),
    };
    let shapes = stored.shapes.into_iter().map(shape).collect::<Checked<_>>()?;
    Ok(PoseSpace { hinge: hinge(scene, &stored.hinge)?, sharpness: stored.sharpness, centres, shapes })
}
