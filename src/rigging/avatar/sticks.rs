//! A humanoid map as a stick figure: its axes, and where each bone runs.

use nalgebra::Matrix3;

use crate::anatomy::body::Side;
use crate::math::{Vec3, direction, snapped};
use crate::model::{HumanBone, HumanMap, NodeId, Scene};
use crate::rigging::stance::{Stick, StickFigure};

/// A figure stands along an axis of the world if it is within this cosine (35°) of it.
const STANDS: f64 = 0.82;
/// It faces along an axis if it is within this cosine (20°) of it.
const FACES: f64 = 0.94;

/// Its left, up and forward as columns, given where each node is. `None` if its joints fall together.
pub fn axes_of(map: &HumanMap<NodeId>, at: impl Fn(NodeId) -> Vec3) -> Option<Matrix3<f64>> {
    let pair = |part: &str| Some((at(map.get(&format!("left{part}"))?), at(map.get(&format!("right{part}"))?)));
    let (arms, legs, feet) = (pair("UpperArm")?, pair("UpperLeg")?, pair("Foot")?);
    let up = snapped((arms.0 + arms.1 - feet.0 - feet.1).try_normalize(0.0)?, STANDS);
    let left = direction(legs.0 - legs.1) + direction(arms.0 - arms.1);
    let forward = snapped(left.cross(&up).try_normalize(1e-6)?, FACES);
    let left = up.cross(&forward).try_normalize(1e-6)?;
    Some(Matrix3::from_columns(&[left, up, left.cross(&up)]))
}

/// The figure with a stick for each of the map's bones, in their order. `at` has each node's place in the body's axes.
pub fn stick_figure(map: &HumanMap<NodeId>, scene: &Scene, at: &[Vec3]) -> StickFigure {
    let nodes: Vec<NodeId> = map.iter().map(|(_, node)| node).collect();
    let sticks = map.iter().map(|(bone, node)| {
        let below = || map.iter().filter(|(own, _)| map.above(own) == Some(node));
        let is_in_line = |(own, _): &(&HumanBone, NodeId)| own.side == bone.side;
        let knuckles: Vec<Vec3> =
            below().filter(|(own, _)| !own.part.starts_with("Thumb")).map(|(_, knuckle)| at[knuckle]).collect();
        let onward = at[node] - map.above(bone).map_or(at[node], |parent| at[parent]);
        let marker = match scene.nodes[node].children[..] {
            [only] if scene.nodes[only].is_empty() => Some(at[only]),
            _ => None,
        };
        let end = match (bone.part.as_str(), below().find(is_in_line)) {
            ("Head", _) => at[node] + Vec3::y() * onward.norm(),
            ("Hand", _) if knuckles.is_empty() => at[node] + onward * 0.3,
            ("Hand", _) => knuckles.iter().sum::<Vec3>() / knuckles.len() as f64,
            (_, Some((_, next))) => at[next],
            ("Foot", None) => at[node] + Vec3::new(0.0, -0.1, 0.3) * onward.norm(),
            (_, None) => marker.unwrap_or(at[node]),
        };
        Stick {
            side: Side::BOTH.into_iter().find(|side| side.name() == bone.side),
            part: bone.part.clone(),
            parent: map.above(bone).and_then(|parent| nodes.iter().position(|&own| own == parent)),
            position: at[node],
            end,
        }
    });
    StickFigure { axes: Matrix3::identity(), joints: sticks.collect() }
}
