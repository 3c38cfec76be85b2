//! Stores drivers in `extras.autorigDrivers`.

use nalgebra::UnitQuaternion;

use crate::formats::gltf::read::corrections::{RECORD_KEY, RECORD_VERSION};
use crate::formats::gltf::read::drivers::{
    DRIVERS_KEY, DRIVERS_VERSION, StoredDrivers, StoredFollow, StoredHinge, StoredNode, StoredShape, StoredSpace,
    StoredSubJoint,
};
use crate::formats::gltf::storage::document::Document;
use crate::formats::gltf::storage::json;
use crate::model::{Character, DrivenShape, Drivers, Follow, Hinge, NodeId, PoseSpace, Scene, SubJoint};
use crate::support::error::{Checked, Fault};

/// Stores the drivers and the record of the corrections, unless the document has them as they are.
pub fn write_corrections(document: &mut Document, character: &Character) -> Checked<()> {
    let is_lacking = |key: &str| document.json["extras"][key].is_null();
    let (lacks_drivers, lacks_record) = (is_lacking(DRIVERS_KEY), is_lacking(RECORD_KEY));
    if character.stored_drivers.is_new() || lacks_drivers && character.has_drivers() {
        write_drivers(document, &character.scene(), &*character.stored_drivers.get()?)?;
    }
    if character.correction_record.is_new() || lacks_record {
        match &*character.correction_record.get()? {
            None => remove_extra(&mut document.json, RECORD_KEY),
            Some(record) => {
                require_room(&document.json["extras"], "extras")?;
                document.json["extras"][RECORD_KEY] = serde_json::json!(record);
                document.json["extras"][RECORD_KEY]["version"] = RECORD_VERSION.into();
            }
        }
    }
    Ok(())
}

/// Without any drivers, the key goes.
fn write_drivers(document: &mut Document, scene: &Scene, drivers: &Drivers) -> Checked<()> {
    if drivers.is_empty() {
        remove_drivers(document);
        return Ok(());
    }
    let node = |node: NodeId| StoredNode { index: node.index(), name: scene.nodes[node].name.clone() };
    let hinge = |own: &Hinge| StoredHinge { joint: node(own.joint), base: node(own.base), rest: quaternion(&own.rest) };
    let follow = |own: &Follow| StoredFollow {
        hinge: hinge(&own.hinge),
        twist: short(own.twist),
        swing: short(own.swing),
        shift: short(own.shift),
    };
    let sub_joint = |own: &SubJoint| StoredSubJoint {
        node: node(own.node),
        axis: own.axis.map(short).into(),
        follows: own.follows.iter().map(follow).collect(),
    };
    let shape = |own: &DrivenShape| StoredShape {
        name: own.name.clone(),
        coefficients: own.coefficients.iter().copied().map(short).collect(),
        range: own.range.map(short),
    };
    let space = |own: &PoseSpace| StoredSpace {
        hinge: hinge(&own.hinge),
        sharpness: short(own.sharpness),
        centres: own.centres.iter().map(quaternion).collect(),
        shapes: own.shapes.iter().map(shape).collect(),
    };
    let stored = StoredDrivers {
        version: DRIVERS_VERSION,
        sub_joints: drivers.sub_joints.iter().map(sub_joint).collect(),
        pose_spaces: drivers.spaces.iter().map(space).collect(),
    };
    require_room(&document.json["extras"], "extras")?;
    document.json["extras"][DRIVERS_KEY] = serde_json::json!(stored);
    Ok(())
}

fn remove_drivers(document: &mut Document) {
    remove_extra(&mut document.json, DRIVERS_KEY);
}

/// Removes a key of the object's `extras`, and those if it was the last.
pub fn remove_extra(object: &mut serde_json::Value, key: &str) {
    let removed = object.get_mut("extras").and_then(|extras| json::remove(extras, key));
    if removed.is_some() && json::entries(&object["extras"]).next().is_none() {
        json::remove(object, "extras");
    }
}

/// glTF allows any value as `extras`, and only an object can take a key without loss.
pub fn require_room(extras: &serde_json::Value, place: impl std::fmt::Display) -> Checked<()> {
    match extras.is_object() || extras.is_null() {
        true => Ok(()),
        false => {
            Err(Fault::at(place, "it is not an object, so nothing can be added to it", "make it one, or remove it"))
        }
    }
}

fn quaternion(rotation: &UnitQuaternion<f64>) -> [f64; 4] {
    rotation.coords.map(short).into()
}

/// Six significant digits.
fn short(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}
