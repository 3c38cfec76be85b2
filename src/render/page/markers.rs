//! What the page needs to write the next markers file.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::math::{Mat4, Transform, Vec3, origin_of};
use crate::model::{Joint, Skeleton};
use crate::support::error::{Checked, Fault};

/// Bones that differ by less than this share of their length point the same way.
const SAME_BONE: f64 = 1e-3;

/// What `rig` recorded. Both parts are empty if it had nothing to record.
pub struct EarlierFit<'a> {
    /// The text of the markers that it was given.
    pub markers: &'a str,
    /// For each fitted joint, its axes and its place in the input's world and pose.
    pub joints: &'a BTreeMap<String, [f32; 16]>,
}

impl EarlierFit<'_> {
    /// Joints that swing, and those that a scheme adds to the fitted ones, have no pins.
    pub(super) fn can_pin(&self, joint: &Joint) -> bool {
        !joint.is_spring && (self.joints.is_empty() || self.joints.contains_key(&joint.name))
    }

    /// For each fitted joint, the matrix that takes places near it back to the input. The character may have been moved
    /// again since the record was made, so this goes by how the joints stand now.
    pub(super) fn to_input(&self, skeleton: &Skeleton) -> Vec<Option<Mat4>> {
        let recorded = |joint: &Joint| Some(Mat4::from_column_slice(&self.joints.get(&joint.name)?.map(f64::from)));
        let inputs: Vec<Option<Mat4>> = skeleton.joints.iter().map(recorded).collect();
        // Each bone as it was, and as it is.
        let bone = |joint: usize| -> Option<[Vec3; 2]> {
            let tail = origin_of(inputs[joint].as_ref()?);
            let (above, head) = skeleton.ancestors(joint).find_map(|above| Some((above, inputs[above]?)))?;
            let now = skeleton.joints[joint].position() - skeleton.joints[above].position();
            Some([tail - origin_of(&head), now])
        };
        let bones: Vec<[Vec3; 2]> = (0..skeleton.len()).filter_map(bone).collect();
        let [then, now] = [0, 1].map(|when| bones.iter().map(|bone| bone[when].norm()).sum::<f64>());
        let scale = if now > 0.0 { then / now } else { 1.0 };
        // An avatar that keeps its pose may get other axes, which then tell nothing.
        let is_unturned = bones.iter().map(|[then, now]| (then - now * scale).norm()).sum::<f64>() <= SAME_BONE * then;
        let to_input = |(joint, input): (&Joint, &Option<Mat4>)| {
            let [input, own] = [input.as_ref()?, &joint.bind].map(Transform::from_matrix);
            let rotation = if is_unturned { Default::default() } else { input.rotation * own.rotation.inverse() };
            let placed = Transform { translation: input.translation, rotation, scale: Vec3::repeat(scale) };
            Some(placed.matrix().prepend_translation(&-own.translation))
        };
        skeleton.joints.iter().zip(&inputs).map(to_input).collect()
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
