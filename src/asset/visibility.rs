//! `KHR_node_visibility` passes down the tree, so a node that leaves its parents takes theirs along.

use serde_json::{Value, json};

use super::scene::{channel_target, retarget_channel};
use super::{Asset, json};

const NAME: &str = "KHR_node_visibility";
const PROPERTY: &str = "extensions/KHR_node_visibility/visible";

pub(super) type Switches = std::collections::HashMap<usize, Vec<(usize, Value)>>;

/// What some nodes say together: a mesh shows only if all of them do.
pub(super) struct Visibility {
    is_hidden: bool,
    /// The first of them that an animation switches, unless another hides the mesh for good.
    driver: Option<usize>,
}

impl Asset {
    pub(super) fn has_visibility(&self, node: usize) -> bool {
        self.json["nodes"][node]["extensions"][NAME].is_object()
    }

    /// For each node that is switched: the animations that do it, each with its channel.
    pub(super) fn switches(&self) -> Switches {
        let mut switches = Switches::new();
        for (index, animation) in json::list(&self.json, "animations").iter().enumerate() {
            for channel in json::list(animation, "channels") {
                if let Some((node, PROPERTY)) = channel_target(channel) {
                    switches.entry(node).or_default().push((index, channel.clone()));
                }
            }
        }
        switches
    }

    pub(super) fn visibility(&self, nodes: impl Iterator<Item = usize>, switches: &Switches) -> Visibility {
        let nodes: Vec<usize> = nodes.filter(|&node| self.has_visibility(node)).collect();
        let mut hidden =
            nodes.iter().filter(|&&node| self.json["nodes"][node]["extensions"][NAME]["visible"] == false).peekable();
        let is_hidden = hidden.peek().is_some();
        let may_show = hidden.all(|node| switches.contains_key(node));
        Visibility { is_hidden, driver: nodes.into_iter().find(|node| may_show && switches.contains_key(node)) }
    }

    pub(super) fn set_visibility(&mut self, node: usize, visibility: &Visibility, switches: &Switches) {
        if visibility.is_hidden || visibility.driver.is_some() {
            let extensions = json::child_mut(&mut self.json["nodes"][node], "extensions");
            *json::child_mut(json::child_mut(extensions, NAME), "visible") = json!(!visibility.is_hidden);
        }
        let Some(driver) = visibility.driver.filter(|&driver| driver != node) else { return };
        for (animation, mut channel) in switches[&driver].iter().cloned() {
            retarget_channel(&mut channel, node);
            json::push(&mut self.json["animations"][animation], "channels", channel);
        }
    }
}
