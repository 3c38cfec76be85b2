//! The lists of the extensions that a file uses. Loaders act on those lists alone, so they must stay true.

use serde_json::{Value, json};

use super::json;
use crate::formats::gltf::codecs::{draco, meshopt};

/// Godot takes node 0 for the whole scene, and never shows any other root.
const SINGLE_ROOT: &str = "GODOT_single_root";

/// Extensions that we may remove the last use of, and the list whose items use each.
const REMOVABLE: [(&str, &str); 4] = [
    (draco::NAME, "meshes"),
    (meshopt::NAMES[0], "bufferViews"),
    (meshopt::NAMES[1], "bufferViews"),
    ("KHR_animation_pointer", "animations"),
];

pub fn withdraw_stale_extensions(document: &mut Value) {
    for (name, users) in REMOVABLE {
        let mut is_used = !is_listed(document, name);
        if !is_used {
            json::walk(&document[users], &mut |key, _| is_used |= key == name);
        }
        if !is_used {
            withdraw(document, name);
        }
    }
    if is_listed(document, SINGLE_ROOT) && document["scenes"][0]["nodes"] != json!([0]) {
        withdraw(document, SINGLE_ROOT);
    }
}

const LISTS: [&str; 2] = ["extensionsUsed", "extensionsRequired"];

fn is_listed(document: &Value, name: &str) -> bool {
    LISTS.iter().flat_map(|key| json::list(document, key)).any(|entry| entry == name)
}

/// Lists an extension as used, unless it is listed already.
pub fn declare(document: &mut Value, name: &str) {
    if !is_listed(document, name) {
        json::push(document, "extensionsUsed", name.into());
    }
}

pub fn withdraw(document: &mut Value, name: &str) {
    for key in LISTS {
        let Some(names) = document.get_mut(key).and_then(Value::as_array_mut) else { continue };
        names.retain(|entry| entry != name);
        if names.is_empty() {
            json::remove(document, key);
        }
    }
}
