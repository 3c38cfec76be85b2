//! The joints, with what each is to the body and its partner on the other side.

use serde_json::{Value, json};

use super::markers::EarlierFit;
use super::poses::Poses;
use crate::anatomy::body::Body;
use crate::anatomy::mirror::Mirror;
use crate::anatomy::sides::find_sides;
use crate::math::{Aabb, Mat4, Vec3};
use crate::model::{Joint, Skeleton};

pub struct Joints<'a> {
    skeleton: &'a Skeleton,
    mirror: Option<Mirror>,
}

impl<'a> Joints<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let heads: Vec<Vec3> = skeleton.joints.iter().map(Joint::position).collect();
        let size = Aabb::around(&heads).diagonal().max(f64::MIN_POSITIVE);
        Self { skeleton, mirror: find_sides(skeleton, &heads.iter().map(|head| head / size).collect::<Vec<_>>()).ok() }
    }

    pub fn mirror_normal(&self) -> Option<[f64; 3]> {
        let mirror = self.mirror.as_ref()?;
        Some([0, 1, 2].map(|axis| mirror.height(&Vec3::ith(axis, 1.0)) - mirror.height(&Vec3::zeros())))
    }

    /// Without a `fit`, no joint is a marker: a markers file belongs to one model.
    pub fn data(&self, poses: &Poses, fit: Option<&EarlierFit>) -> Value {
        let joints = &self.skeleton.joints;
        let (names, labels) = (self.skeleton.unique_names(), Body::as_named(self.skeleton).labels());
        let to_input = fit.map(|fit| fit.to_input(self.skeleton)).unwrap_or_default();
        // A markers file knows joints by name.
        let is_marker =
            |joint: usize| names[joint] == joints[joint].name && fit.is_some_and(|fit| fit.can_pin(&joints[joint]));
        let data = |(index, joint): (usize, &Joint)| {
            let partner = self.mirror.as_ref().and_then(|mirror| mirror.counterparts[index]).map(|other| other.index());
            json!({
                "name": joint.name,
                "parent": joint.parent,
                "node": poses.place_of(joint.node),
                "label": labels[index].map(|label| label.to_string()),
                "isMarker": is_marker(index),
                "toInput": to_input.get(index).and_then(Option::as_ref).map(Mat4::as_slice),
                "mirror": partner.filter(|&other| other != index && is_marker(other)),
            })
        };
        joints.iter().enumerate().map(data).collect()
    }
}
