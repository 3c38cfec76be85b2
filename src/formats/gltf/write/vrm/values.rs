//! What all of VRM's writers need.

use serde_json::{Value, json};

use crate::formats::gltf::storage::claims::declare;
use crate::formats::gltf::storage::json;

/// One of the file's own extensions, which is made and declared if need be.
pub fn extension_mut<'a>(document: &'a mut Value, name: &str) -> &'a mut Value {
    declare(document, name);
    json::child_mut(json::child_mut(document, "extensions"), name)
}

/// An offset as VRM 0.x stores it: by named parts, in Unity's left-handed axes.
pub fn unity_offset([x, y, z]: [f64; 3]) -> Value {
    json!({"x": x, "y": y, "z": 0.0 - z})
}
