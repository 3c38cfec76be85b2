//! What an animation channel drives.

use serde_json::Value;

use super::json;
use crate::model::Property;

/// What a channel drives that shows and hides a node.
pub const VISIBILITY_PATH: &str = "extensions/KHR_node_visibility/visible";

pub fn path_of(property: Property) -> &'static str {
    match property {
        Property::Translation => "translation",
        Property::Rotation => "rotation",
        Property::Scale => "scale",
        Property::MorphWeights => "weights",
    }
}

pub fn property_of(path: &str) -> Option<Property> {
    let all = [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights];
    all.into_iter().find(|&property| path_of(property) == path)
}

/// The node and property that an animation channel drives, by `KHR_animation_pointer` too.
pub fn channel_target(channel: &Value) -> Option<(usize, &str)> {
    let target = &channel["target"];
    if let Some(pointer) = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str() {
        let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
        return Some((node.parse().ok()?, path));
    }
    Some((json::index(&target["node"])?, target["path"].as_str()?))
}

/// Points an animation channel at the same property of another node.
pub fn retarget_channel(channel: &mut Value, node: usize) {
    let Some((_, path)) = channel_target(channel) else { return };
    let pointer = format!("/nodes/{node}/{path}");
    match channel.pointer_mut("/target/extensions/KHR_animation_pointer/pointer") {
        Some(slot) if slot.is_string() => *slot = pointer.into(),
        _ => channel["target"]["node"] = node.into(),
    }
}
