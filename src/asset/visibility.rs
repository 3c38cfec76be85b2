//! `KHR_node_visibility` passes down the tree, so a node that leaves its parents takes theirs along.

use serde_json::{Value, json};

use super::scene::{channel_target, retarget_channel};
use super::{Asset, json};

const NAME: &str = "KHR_node_visibility";
const PROPERTY: &str = "extensions/KHR_node_visibility/visible";

/// What some nodes say together: a mesh shows only if all of them do.
pub(super) struct Visibility {
    is_hidden: bool,
    /// The first of them that an animation switches.
    driver: Option<usize>,
}

impl Asset {
    pub(super) fn has_visibility(&self, node: usize) -> bool {
        self.json["nodes"][node]["extensions"][NAME].is_object()
    }

    pub(super) fn visibility(&self, nodes: impl Iterator<Item = usize>) -> Visibility {
        let nodes: Vec<usize> = nodes.filter(|&node| self.has_visibility(node)).collect();
        let channels = || json::list(&self.json, "animations").iter().flat_map(|clip| json::list(clip, "channels"));
        Visibility {
            is_hidden: nodes.iter().any(|&node| self.json["nodes"][node]["extensions"][NAME]["visible"] == false),
            driver: nodes.iter().copied().find(|&node| channels().any(|channel| switches(channel, node))),
        }
    }

    pub(super) fn set_visibility(&mut self, node: usize, visibility: &Visibility) {
        if visibility.is_hidden || visibility.driver.is_some() {
            let extensions = json::child_mut(&mut self.json["nodes"][node], "extensions");
            *json::child_mut(json::child_mut(extensions, NAME), "visible") = json!(!visibility.is_hidden);
        }
        let Some(driver) = visibility.driver.filter(|&driver| driver != node) else { return };
        for animation in json::each_mut(&mut self.json, "animations") {
            if let Some(mut copy) =
                json::list(animation, "channels").iter().find(|channel| switches(channel, driver)).cloned()
            {
                retarget_channel(&mut copy, node);
                json::push(animation, "channels", copy);
            }
        }
    }
}

fn switches(channel: &Value, node: usize) -> bool {
    channel_target(channel) == Some((node, PROPERTY))
}
