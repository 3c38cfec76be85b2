//! A skeleton in the making, and the fitted one.

use nalgebra::Matrix3;

use super::network::Region;
use super::shape::{View, across, cheapest, mirrored};
use crate::anatomy::body::{BodyPlan, Side};
use crate::anatomy::naming::NameScheme;
use crate::math::{Segment, Vec3, direction};
use crate::model::Influence;

#[derive(Debug, Clone)]
pub struct FittedJoint {
    pub side: Option<Side>,
    /// Its default name without the side, such as `UpperArm`.
    pub part: String,
    /// Always an earlier joint.
    pub parent: Option<usize>,
    pub position: Vec3,
    /// Where its bone ends.
    pub end: Vec3,
    /// Roughly where the bone's end goes when the joint flexes.
    pub flexes_toward: Vec3,
    /// From 0 to 1.
    pub confidence: f64,
}

impl FittedJoint {
    pub fn name(&self) -> String {
        NameScheme::Humanoid.name(BodyPlan::Other, self.side, &self.part)
    }

    /// Its local axes as columns: Y runs along the bone, and a positive turn about X flexes it toward Z.
    pub fn axes(&self) -> Matrix3<f64> {
        let along = (self.end - self.position).try_normalize(1e-150).unwrap_or_else(Vec3::y);
        let hinge = along.cross(&direction(self.flexes_toward)).try_normalize(1e-3).unwrap_or(across(&along)[1]);
        Matrix3::from_columns(&[hinge, along, hinge.cross(&along)])
    }
}

#[derive(Debug, Clone)]
pub struct Fitted {
    pub plan: BodyPlan,
    pub joints: Vec<FittedJoint>,
    /// The character's left, up and forward, as columns.
    pub axes: Matrix3<f64>,
    /// The point on the floor below the root.
    pub ground: Vec3,
    /// How far the fit can be trusted, from 0 to 1.
    pub confidence: f64,
    /// What each vertex is.
    pub regions: Vec<Region>,
    /// The vertices of a base and of held props, each with the one joint that it must follow.
    pub rigid: Vec<(u32, usize)>,
    /// The vertices beside a cut, each once for every joint that it must follow.
    pub beside_cuts: Vec<(u32, Influence)>,
}

/// A joint that the user has placed.
#[derive(Debug, Clone, PartialEq)]
pub struct Pin {
    pub side: Option<Side>,
    /// The joint's default name without the side.
    pub part: String,
    pub position: Vec3,
}

/// The sign of X on a side.
pub fn sign_of(side: Side) -> f64 {
    if side == Side::Left { 1.0 } else { -1.0 }
}

/// Joints in a view's space.
#[derive(Default)]
pub struct Draft {
    pub joints: Vec<FittedJoint>,
}

/// What the joints of a chain share.
#[derive(Clone, Copy)]
pub struct Chain {
    pub side: Option<Side>,
    pub parent: Option<usize>,
    pub flexes_toward: Vec3,
    pub confidence: f64,
}

impl Draft {
    /// Adds a joint at each point but the last, which ends the last bone. Returns the last joint.
    pub fn add(&mut self, chain: Chain, parts: impl IntoIterator<Item = impl Into<String>>, points: &[Vec3]) -> usize {
        let Chain { side, mut parent, flexes_toward, confidence } = chain;
        for (part, bone) in parts.into_iter().zip(points.windows(2)) {
            let (part, position, end) = (part.into(), bone[0], bone[1]);
            self.joints.push(FittedJoint { side, part, parent, position, end, flexes_toward, confidence });
            parent = Some(self.joints.len() - 1);
        }
        parent.unwrap_or(0)
    }

    pub fn bone(&self, joint: usize) -> Segment {
        Segment::new(self.joints[joint].position, self.joints[joint].end)
    }

    pub fn nearest_bone(&self, among: std::ops::Range<usize>, point: &Vec3) -> usize {
        cheapest(among, |&joint| self.bone(joint).distance_to(point)).unwrap_or(0)
    }

    /// Adds the mirror images of the joints from `first` on.
    pub fn mirror_from(&mut self, first: usize) {
        let count = self.joints.len() - first;
        for index in first..first + count {
            let joint = self.joints[index].clone();
            self.joints.push(FittedJoint {
                side: joint.side.map(Side::opposite),
                parent: joint.parent.map(|parent| if parent < first { parent } else { parent + count }),
                position: mirrored(&joint.position),
                end: mirrored(&joint.end),
                flexes_toward: mirrored(&joint.flexes_toward),
                ..joint
            });
        }
    }

    /// Brings the skeleton into the world. A joint that is left outside the mesh is doubtful.
    pub fn finish(self, view: &View, plan: BodyPlan) -> Fitted {
        const OUTSIDE: f64 = 0.3;
        let axes = view.world_axes();
        let root = self.joints.first().map_or(Vec3::zeros(), |root| root.position);
        let placed = |joint: FittedJoint| FittedJoint {
            position: view.to_world(&joint.position),
            end: view.to_world(&joint.end),
            flexes_toward: axes * joint.flexes_toward,
            confidence: joint.confidence.min(if view.depth(&joint.position) > 0.0 { 1.0 } else { OUTSIDE }),
            ..joint
        };
        let joints = self.joints.into_iter().map(placed).collect();
        let ground = view.to_world(&Vec3::new(root.x, 0.0, root.z));
        Fitted {
            plan,
            joints,
            axes,
            ground,
            confidence: 0.0,
            regions: Vec::new(),
            rigid: Vec::new(),
            beside_cuts: Vec::new(),
        }
    }
}

/// `Tail1`, `Tail2` and so on.
pub fn numbered(part: &str) -> impl Iterator<Item = String> {
    (1..).map(move |number| format!("{part}{number}"))
}
