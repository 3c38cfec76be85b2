//! What the page needs to write the next markers file.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::math::{Mat4, invert};
use crate::model::Joint;
use crate::support::error::{Checked, Fault};

/// What `rig` recorded. Both parts are empty if it had nothing to record.
pub struct EarlierFit<'a> {
    /// The text of the markers that it was given.
    pub markers: &'a str,
    /// For each fitted joint, the matrix from its space to the input's world and pose.
    pub joints: &'a BTreeMap<String, [f32; 16]>,
}

impl EarlierFit<'_> {
    /// Joints that swing, and those that a scheme adds to the fitted ones, have no pins.
    pub(super) fn can_pin(&self, joint: &Joint) -> bool {
        !joint.is_spring && (self.joints.is_empty() || self.joints.contains_key(&joint.name))
    }

    pub(super) fn to_input(&self, joint: &Joint) -> Option<Mat4> {
        Some(Mat4::from_column_slice(&self.joints.get(&joint.name)?.map(f64::from)) * invert(&joint.bind)?)
    }

    /// The page replaces the table of joints, and passes the rest on without reading it.
    pub(super) fn marker_data(&self) -> Checked<Value> {
        let fault = |cause: toml::de::Error| {
            Fault::new(
                "",
                format!("the markers that it was rigged with are damaged: {}", cause.message()),
                "rig it again",
            )
        };
        let mut rest: toml::Table = self.markers.parse().map_err(fault)?;
        rest.entry("version").or_insert(1.into());
        let pins = rest.remove("joints").map(toml::Value::try_into::<BTreeMap<String, [f64; 3]>>).transpose();
        Ok(json!({"pins": Vec::from_iter(pins.map_err(fault)?.unwrap_or_default()), "rest": rest.to_string()}))
    }
}
