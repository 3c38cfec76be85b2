//! Typed views of single glTF objects. Each is parsed when it is needed, so that a fault in an
//! object that we never read cannot stop a bind.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::support::error::{Checked, Fault};

pub const EXPORT_AGAIN: &str =
    "export the file again from its source; the Khronos glTF validator lists all that is wrong";

/// Damage that only the file's source can repair. `path` is its place in the JSON.
pub fn damaged(path: impl Display, cause: impl Display) -> Fault {
    Fault::at(path, cause, EXPORT_AGAIN)
}

/// The array under `key`; empty if there is none.
pub fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// The array under `key`, made if there is none.
pub fn list_mut<'a>(object: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    let slot = child_mut(object, key);
    if !slot.is_array() {
        *slot = Value::Array(Vec::new());
    }
    slot.as_array_mut().expect("just made an array")
}

/// Like `object[key]`, which would panic on a string or number.
pub fn child_mut<'a>(object: &'a mut Value, key: &str) -> &'a mut Value {
    if !object.is_object() {
        *object = Value::Object(Map::new());
    }
    &mut object[key]
}

/// The objects of the array under `key`, without making the array.
pub fn each_mut<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Appends to the array under `key`, and returns the new index.
pub fn push(object: &mut Value, key: &str, item: Value) -> usize {
    let items = list_mut(object, key);
    items.push(item);
    items.len() - 1
}

/// Sets a key, or removes it for a null. A key that is there keeps its place.
pub fn set(object: &mut Value, key: &str, value: Value) {
    if value.is_null() {
        remove(object, key);
    } else {
        *child_mut(object, key) = value;
    }
}

/// Sets a list, or removes it for no items, since glTF allows no empty list.
pub fn set_list(object: &mut Value, key: &str, items: Vec<Value>) {
    set(object, key, if items.is_empty() { Value::Null } else { items.into() });
}

/// An object's name, unless it is empty.
pub fn name(object: &Value) -> Option<String> {
    object["name"].as_str().filter(|name| !name.is_empty()).map(str::to_owned)
}

pub fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// Removes one of the object's extensions, and its `extensions` if that was the last.
pub fn remove_extension(object: &mut Value, name: &str) -> Option<Value> {
    let extensions = object.get_mut("extensions")?;
    let removed = remove(extensions, name)?;
    if extensions.as_object().is_some_and(Map::is_empty) {
        remove(object, "extensions");
    }
    Some(removed)
}

/// A non-negative integer, which glTF also allows to be written as `3.0` or `3e0`.
pub fn index(value: &Value) -> Option<usize> {
    let whole = |number: f64| (number >= 0.0 && number.fract() == 0.0 && number < 9e15).then_some(number as u64);
    value.as_u64().or_else(|| whole(value.as_f64()?))?.try_into().ok()
}

/// The values of an object; nothing for anything else.
pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// `root[kind][at]`, which `referrer` names.
pub fn item<'a>(root: &'a Value, kind: &str, at: usize, referrer: &str) -> Checked<&'a Value> {
    let items = list(root, kind);
    match items.get(at) {
        Some(item) if item.is_object() => Ok(item),
        Some(_) => Err(damaged(format!("{kind}[{at}]"), "it is not an object")),
        None => Err(damaged(referrer, format!("it refers to {kind}[{at}], and the file has {} {kind}", items.len()))),
    }
}

/// Parses the given keys of an object.
pub fn typed<T: DeserializeOwned>(object: &Value, keys: &[&str], place: &str) -> Checked<T> {
    if !object.is_object() {
        return Err(damaged(place, "it is not an object"));
    }
    let kept = entries(object).filter(|(key, value)| keys.contains(&key.as_str()) && !value.is_null());
    let projection = Value::Object(kept.map(|(key, value)| (key.clone(), plain(value))).collect());
    serde_path_to_error::deserialize(projection).map_err(|error| match error.path().to_string().as_str() {
        "." => damaged(place, error.inner()),
        path => damaged(format!("{place}.{path}"), error.inner()),
    })
}

/// A copy with whole numbers as integers, and without extensions and extras.
fn plain(value: &Value) -> Value {
    match value {
        Value::Number(_) => index(value).map_or_else(|| value.clone(), Value::from),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !matches!(key.as_str(), "extensions" | "extras"))
            .map(|(key, value)| (key.clone(), plain(value)))
            .collect(),
        _ => value.clone(),
    }
}

/// Calls `visit` with every key and value below `value`. The parser limits the depth to 128.
pub fn walk<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| walk(item, visit)),
        Value::Object(fields) => {
            for (key, field) in fields {
                visit(key, field);
                walk(field, visit);
            }
        }
        _ => {}
    }
}

/// The value and all those below it.
pub fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(fields) => fields.values().map(count).sum(),
        _ => 0,
    }
}
