//! Visibility passes down the tree, so a node that leaves its parents takes theirs along.

use std::collections::HashMap;

use crate::model::{Channel, Character, Driven, NodeId};

/// For each node that is switched on and off: the animations that do it, each with its channel.
pub struct Switches(HashMap<NodeId, Vec<(usize, Channel)>>);

impl Switches {
    pub fn find(character: &Character) -> Self {
        let mut switches: HashMap<NodeId, Vec<_>> = HashMap::new();
        for (index, animation) in character.animations.iter().enumerate() {
            for channel in &animation.channels {
                if let (Some(node), Driven::Visibility) = (channel.node, &channel.drives) {
                    switches.entry(node).or_default().push((index, channel.clone()));
                }
            }
        }
        Self(switches)
    }

    pub fn drives(&self, node: NodeId) -> bool {
        self.0.contains_key(&node)
    }
}

/// What some nodes say together: a mesh shows only if all of them do.
pub struct Visibility {
    is_hidden: bool,
    /// The first of them that an animation switches, unless another hides the mesh for good.
    driver: Option<NodeId>,
}

impl Visibility {
    pub fn of(character: &Character, nodes: impl IntoIterator<Item = NodeId>, switches: &Switches) -> Self {
        let nodes: Vec<NodeId> = nodes.into_iter().filter(|&node| character.nodes[node].is_visible.is_some()).collect();
        let mut hidden = nodes.iter().filter(|&&node| character.nodes[node].is_visible == Some(false)).peekable();
        let is_hidden = hidden.peek().is_some();
        let may_show = hidden.all(|&node| switches.drives(node));
        Self { is_hidden, driver: nodes.into_iter().find(|&node| may_show && switches.drives(node)) }
    }

    pub fn give_to(&self, character: &mut Character, node: NodeId, switches: &Switches) {
        if self.is_hidden || self.driver.is_some() {
            character.nodes[node].is_visible = Some(!self.is_hidden);
        }
        let Some(driver) = self.driver.filter(|&driver| driver != node) else { return };
        for (animation, channel) in &switches.0[&driver] {
            character.animations[*animation].channels.push(Channel { node: Some(node), ..channel.clone() });
        }
    }
}
