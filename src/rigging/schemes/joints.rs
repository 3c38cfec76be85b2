//! The joints that each scheme has beyond the fitted ones.

use nalgebra::Matrix3;

use super::axes::{axes_in, with_y_and_z};
use crate::anatomy::body::{BodyPlan, Side};
use crate::anatomy::naming::{NameScheme, finger_of};
use crate::math::{Mat4, Vec3, direction};
use crate::rigging::fit::Fitted;

/// A bone of the palm starts this far along the way from the wrist to its knuckle.
const PALM_START: f64 = 0.3;
/// A heel lies behind its ankle, and starts to the inside of it, by this share of the foot's bone.
const HEEL_OFFSET: f64 = 0.3;

#[derive(Clone)]
pub struct SchemeJoint {
    pub name: String,
    /// Always an earlier joint.
    pub parent: Option<usize>,
    pub position: Vec3,
    axes: Matrix3<f64>,
    pub confidence: f64,
    /// The fitted joint that it is.
    pub source: Option<usize>,
    /// A root, an end joint or a control moves no vertex.
    pub deforms: bool,
}

impl SchemeJoint {
    /// From its space to the world.
    pub fn matrix(&self) -> Mat4 {
        self.axes.to_homogeneous().append_translation(&self.position)
    }
}

/// Unreal's skeleton always has a root. A creature gets the scheme's spelling and root, and nothing else of it.
pub fn in_scheme(fitted: &Fitted, scheme: NameScheme, wants_root: bool) -> Vec<SchemeJoint> {
    let is_standard = fitted.plan == BodyPlan::Humanoid && scheme != NameScheme::Humanoid;
    let axes =
        if is_standard { axes_in(scheme, fitted) } else { fitted.joints.iter().map(|joint| joint.axes()).collect() };
    let joints = fitted.joints.iter().zip(axes).enumerate().map(|(index, (joint, axes))| SchemeJoint {
        name: scheme.name(fitted.plan, joint.side, &joint.part),
        parent: joint.parent,
        position: joint.position,
        axes,
        confidence: joint.confidence,
        source: Some(index),
        deforms: true,
    });
    let mut builder = Builder { fitted, scheme, joints: joints.collect() };
    if wants_root || scheme == NameScheme::Unreal {
        builder.add_root();
    }
    match scheme {
        NameScheme::Mixamo if is_standard => builder.complete_mixamo(),
        NameScheme::Unreal if is_standard => builder.complete_unreal(),
        NameScheme::Rigify if is_standard => builder.complete_rigify(),
        _ => {}
    }
    builder.joints
}

struct Builder<'a> {
    fitted: &'a Fitted,
    scheme: NameScheme,
    joints: Vec<SchemeJoint>,
}

impl Builder<'_> {
    fn place_of(&self, source: usize) -> Option<usize> {
        self.joints.iter().position(|joint| joint.source == Some(source))
    }

    fn find(&self, side: Option<Side>, part: &str) -> Option<usize> {
        self.place_of(self.fitted.find(side, part)?)
    }

    /// Each finger's fitted joint of one row, counted from the palm: with its side, and the finger's number from the thumb.
    fn finger_joints(&self, row: usize) -> Vec<(usize, Side, usize)> {
        let joints = self.fitted.joints.iter().enumerate();
        joints
            .filter_map(|(index, joint)| {
                Some((index, joint.side?, finger_of(&joint.part).filter(|own| own.1 == row)?.0))
            })
            .collect()
    }

    /// Adds a copy of `like` that moves no vertex, and returns it.
    fn add_marker(&mut self, name: String, parent: usize, like: usize) -> &mut SchemeJoint {
        let (joint, place) = (self.joints[like].clone(), self.joints.len());
        self.joints.push(SchemeJoint { name, parent: Some(parent), source: None, deforms: false, ..joint });
        &mut self.joints[place]
    }

    /// Puts a joint between `child` and its parent, and returns it.
    fn insert_above(&mut self, child: usize, joint: SchemeJoint) -> &mut SchemeJoint {
        self.joints
            .iter_mut()
            .filter_map(|own| own.parent.as_mut())
            .for_each(|parent| *parent += usize::from(*parent >= child));
        let parent = self.joints[child].parent.replace(child);
        self.joints.insert(child, SchemeJoint { parent, source: None, ..joint });
        &mut self.joints[child]
    }

    /// Adds a joint like the parent of a fitted joint, at a share of the way to that joint.
    fn split_above(&mut self, source: Option<usize>, name: &str, share: f64) -> Option<&mut SchemeJoint> {
        let child = self.place_of(source?)?;
        let parent = self.joints[self.joints[child].parent?].clone();
        let position = parent.position.lerp(&self.joints[child].position, share);
        Some(self.insert_above(child, SchemeJoint { name: name.to_owned(), position, ..parent }))
    }

    /// A base stays beside the root, which may travel.
    fn add_root(&mut self) {
        let [left, up, forward] = [0, 1, 2].map(|axis| self.fitted.axes.column(axis).into_owned());
        let axes = if self.scheme == NameScheme::Unreal {
            Matrix3::from_columns(&[left, -forward, up])
        } else {
            self.fitted.axes
        };
        let (name, position) = (self.scheme.name(self.fitted.plan, None, "Root"), self.fitted.ground);
        self.insert_above(
            0,
            SchemeJoint { name, parent: None, position, axes, confidence: 1.0, source: None, deforms: false },
        );
    }

    fn complete_mixamo(&mut self) {
        let named = [
            (None, "Head", "HeadTop_End"),
            (Some(Side::Left), "Toes", "LeftToe_End"),
            (Some(Side::Right), "Toes", "RightToe_End"),
        ];
        let ends = named
            .into_iter()
            .filter_map(|(side, part, name)| Some((self.fitted.find(side, part)?, format!("mixamorig:{name}"))));
        let tip =
            |(source, ..): (usize, _, _)| Some((source, self.joints[self.place_of(source)?].name.replace('3', "4")));
        for (source, name) in ends.chain(self.finger_joints(2).into_iter().filter_map(tip)).collect::<Vec<_>>() {
            if let Some(joint) = self.place_of(source) {
                self.add_marker(name, joint, joint).position = self.fitted.joints[source].end;
            }
        }
    }

    fn complete_unreal(&mut self) {
        // The scheme's plain names are those of three spine joints, which markers files hold.
        for (part, name, above) in
            [("Chest", "spine_03", "spine_02"), ("UpperChest", "spine_05", "spine_04"), ("Head", "head", "neck_02")]
        {
            self.find(None, part).into_iter().for_each(|joint| self.joints[joint].name = name.to_owned());
            self.split_above(self.fitted.find(None, part), above, 0.5);
        }
        for (source, ..) in self.finger_joints(0).into_iter().filter(|own| own.2 > 0) {
            let name = self.place_of(source).map(|joint| self.joints[joint].name.replace("_01_", "_metacarpal_"));
            self.split_above(Some(source), &name.unwrap_or_default(), PALM_START);
        }
        let goals = [
            ("ik_foot_root", "root", "root"),
            ("ik_foot_l", "ik_foot_root", "foot_l"),
            ("ik_foot_r", "ik_foot_root", "foot_r"),
            ("ik_hand_root", "root", "root"),
            ("ik_hand_gun", "ik_hand_root", "hand_r"),
            ("ik_hand_l", "ik_hand_gun", "hand_l"),
            ("ik_hand_r", "ik_hand_gun", "hand_r"),
        ];
        for (name, parent, like) in goals {
            if let [Some(parent), Some(like)] =
                [parent, like].map(|name| self.joints.iter().position(|joint| joint.name == name))
            {
                self.add_marker(name.to_owned(), parent, like);
            }
        }
    }

    fn complete_rigify(&mut self) {
        self.split_above(self.fitted.find(None, "Head"), "spine.005", 0.5);
        for (source, side, finger) in self.finger_joints(0).into_iter().filter(|own| own.2 > 0) {
            let name = self.scheme.name(BodyPlan::Other, Some(side), "Palm").replace('.', &format!(".0{finger}."));
            let (knuckle, hand) = (&self.fitted.joints[source], self.fitted.find(Some(side), "Hand").unwrap_or(source));
            let palm = self.fitted.joints[hand].flexes_toward;
            if let Some(joint) = self.split_above(Some(source), &name, PALM_START) {
                joint.axes = with_y_and_z(direction(knuckle.position - joint.position), palm);
            }
        }
        Side::BOTH.into_iter().for_each(|side| _ = self.add_heel(side));
    }

    /// Rigify rolls the foot over this bone, which lies across the back of the sole.
    fn add_heel(&mut self, side: Side) -> Option<()> {
        let (foot, joint) =
            (&self.fitted.joints[self.fitted.find(Some(side), "Foot")?], self.find(Some(side), "Foot")?);
        let (up, bone) = (self.fitted.axes.column(1).into_owned(), foot.end - foot.position);
        let across = direction(up.cross(&bone));
        let out = if side == Side::Left { across } else { -across };
        let name = self.scheme.name(BodyPlan::Other, Some(side), "Heel").replace('.', ".02.");
        let heel = self.add_marker(name, joint, joint);
        heel.position += up * bone.dot(&up) - (across.cross(&up) + out) * HEEL_OFFSET * bone.norm();
        heel.axes = with_y_and_z(out, up);
        Some(())
    }
}
