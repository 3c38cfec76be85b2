//! Puts joints where the user has pinned them, and lets their neighbours follow.

use super::draft::{Fitted, FittedJoint, Pin};
use crate::anatomy::body::BodyPlan;
use crate::math::Vec3;

/// How firmly a free joint keeps its place against its neighbours' pull. It then follows a single pin by a third.
const HOLD: f64 = 1.0;
/// The joints of a humanoid that are each measured on the mesh, with any pins in mind, and so follow no other.
const MEASURED: [&str; 7] = ["Head", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];

impl Fitted {
    /// Whether a joint is one that users place by hand. The others follow from these.
    pub fn is_main(&self, joint: &FittedJoint) -> bool {
        self.plan != BodyPlan::Humanoid && joint.part != "Base" || MEASURED.contains(&joint.part.as_str())
    }

    pub(super) fn pin(&mut self, pins: &[Pin]) {
        let pin_of = |joint: &FittedJoint| pins.iter().find(|pin| pin.side == joint.side && pin.part == joint.part);
        let fixed = |joint: &FittedJoint| match pin_of(joint) {
            Some(pin) => Some(pin.position - joint.position),
            None => (self.plan == BodyPlan::Humanoid && self.is_main(joint)).then(Vec3::zeros),
        };
        let moves = self.spread(&self.joints.iter().map(fixed).collect::<Vec<_>>());
        let starts: Vec<(Option<usize>, Vec3)> =
            self.joints.iter().map(|joint| (joint.parent, joint.position)).collect();
        for (index, joint) in self.joints.iter_mut().enumerate() {
            let next = starts.iter().position(|&start| start == (Some(index), joint.end));
            joint.end += moves[next.unwrap_or(index)];
            joint.position += moves[index];
            if pin_of(joint).is_some() {
                joint.confidence = 1.0;
            }
        }
    }

    /// Each free joint moves by the mean of its neighbours' moves, less what holds it (Gauss-Seidel).
    fn spread(&self, fixed: &[Option<Vec3>]) -> Vec<Vec3> {
        let mut neighbours = vec![Vec::new(); fixed.len()];
        for (joint, parent) in self.joints.iter().enumerate().filter_map(|(index, joint)| Some((index, joint.parent?)))
        {
            neighbours[joint].push(parent);
            neighbours[parent].push(joint);
        }
        let mut moves: Vec<Vec3> = fixed.iter().map(|fixed| fixed.unwrap_or_default()).collect();
        for _ in 0..20 {
            for joint in (0..fixed.len()).filter(|&joint| fixed[joint].is_none()) {
                let pull: Vec3 = neighbours[joint].iter().map(|&other| moves[other]).sum();
                moves[joint] = pull / (neighbours[joint].len() as f64 + HOLD);
            }
        }
        moves
    }
}
