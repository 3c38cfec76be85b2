//! A skeleton for a scene that has no skin to name its joints.

use super::scene::{Node, Scene};
use super::skeleton::{Joint, Skeleton};

impl Skeleton {
    /// The `wanted` nodes, with the stored pose as their bind pose.
    pub fn of_nodes(scene: &Scene, wanted: impl Fn(&Node) -> bool) -> Self {
        let (mut joints, mut nearest) = (Vec::new(), vec![None; scene.nodes.len()]);
        for (id, node) in scene.order.iter().map(|&id| (id, &scene.nodes[id])) {
            let parent = node.parent.and_then(|parent| nearest[parent]);
            nearest[id] = if wanted(node) { Some(joints.len()) } else { parent };
            joints.extend(wanted(node).then(|| Joint {
                name: node.name.clone(),
                parent,
                node: id,
                rest: node.transform,
                bind: node.world,
                tip: None,
                humanoid: node.humanoid.clone(),
                holds_prop: false,
                has_placeholder_bind: false,
                is_constrained: false,
                is_spring: node.is_spring,
            }));
        }
        Self::new(joints)
    }
}
