//! What a rigged file remembers of its fit, in its skin's `extras.autorigFit`, so that the viewer can write the next
//! markers file: the markers that were given, and where each joint stood in the input.

use std::collections::BTreeMap;

use nalgebra::Matrix3;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::options::RigOptions;
use crate::math::{Mat4, Vec3, linear_part};
use crate::model::Character;
use crate::rigging::fit::Fitted;
use crate::support::error::{Checked, Fault};

const KEY: &str = "autorigFit";
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct FitRecord {
    /// The text of a markers file, in which joints have the output's names.
    pub markers: String,
    /// For each fitted joint, its axes and its place in the input's world and pose, as a matrix by columns.
    pub joints: BTreeMap<String, [f32; 16]>,
}

/// A fit before the character is posed, scaled or stood upright.
pub struct FirstFit {
    markers: Option<String>,
    places: Vec<(Vec3, Matrix3<f64>)>,
}

impl FirstFit {
    /// `pinned` has the default name of each of the options' markers, and `names` each joint's name in the output.
    pub fn new(fitted: &Fitted, options: &RigOptions, pinned: &[String], names: &[Option<String>]) -> Self {
        let mut markers = options.markers.clone().unwrap_or_default();
        markers.body = options.body.or(markers.body);
        for ((given, _), default) in markers.joints.iter_mut().zip(pinned) {
            let joint = fitted.joints.iter().position(|joint| joint.name() == *default);
            joint.and_then(|joint| names[joint].as_ref()).into_iter().for_each(|name| given.clone_from(name));
        }
        Self {
            markers: (markers != Default::default()).then(|| markers.to_string()),
            places: fitted.joints.iter().map(|joint| (joint.position, joint.axes())).collect(),
        }
    }

    /// To be called once the skeleton is added. A plain fit, of which the file tells all, gets no record.
    pub fn record(self, character: &mut Character, fitted: &Fitted, options: &RigOptions, names: &[Option<String>]) {
        let scene = character.scene();
        let Some(skin) = character.skins.last_mut() else { return };
        // A template may have brought the record of another mesh.
        skin.properties.as_object_mut().map(|properties| properties.shift_remove(KEY));
        let has_moved = options.upright
            || options.avatar.is_some()
            || fitted.joints.iter().zip(&self.places).any(|(own, at)| own.position != at.0);
        let has_room = skin.properties.is_object() || skin.properties.is_null();
        // The record also tells the fitted joints from those that a scheme adds, which no marker can name.
        let has_others = skin.joints.len() > names.iter().flatten().count();
        if !has_room || !(has_moved || has_others || self.markers.is_some()) {
            return;
        }
        let unturn = if options.upright { fitted.axes } else { Matrix3::identity() };
        let in_input = |joint: usize| {
            let (name, (position, axes)) = (names[joint].clone()?, self.places[joint]);
            let node = skin.joints.iter().map(|&node| &scene.nodes[node]).find(|node| node.name == name)?;
            let linear = axes * fitted.joints[joint].axes().transpose() * unturn * linear_part(&node.world);
            let matrix: Mat4 = linear.to_homogeneous().append_translation(&position);
            Some((name, std::array::from_fn(|index| matrix[index] as f32)))
        };
        let joints = (0..fitted.joints.len()).filter_map(in_input).collect();
        let record = FitRecord { markers: self.markers.unwrap_or_default(), joints };
        skin.properties[KEY] = json!(record);
        skin.properties[KEY]["version"] = VERSION.into();
    }
}

impl FitRecord {
    /// Empty for a character without one.
    pub fn of(character: &Character) -> Checked<Self> {
        let records = character.skins.iter().map(|skin| &skin.properties[KEY]).enumerate();
        let Some((skin, record)) = records.rev().find(|(_, record)| **record != Value::Null) else {
            return Ok(Self::default());
        };
        let place = format!("skins[{skin}].extras.{KEY}");
        if let Some(version) = record["version"].as_u64().filter(|&version| version != VERSION) {
            let cause = format!("it has version {version}, and this autorig reads version {VERSION}");
            return Err(Fault::at(place, cause, "update autorig"));
        }
        serde_path_to_error::deserialize(record).map_err(|cause| Fault::at(place, cause, "remove this key"))
    }
}
