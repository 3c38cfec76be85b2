//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

#[cfg(feature = "meshopt")]
mod decoder;

use serde_json::Value;

#[cfg(feature = "meshopt")]
pub use decoder::decode;

pub const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub fn extension_of(object: &Value) -> Option<&Value> {
    NAMES.iter().find_map(|name| object["extensions"].get(name))
}

#[cfg(not(feature = "meshopt"))]
pub fn decode(_: &Value, _: &[u8], _: usize, place: &str) -> crate::support::error::Checked<Vec<u8>> {
    let cause = "meshopt has compressed it, which this build of autorig does not decode";
    Err(crate::support::error::Fault::at(place, cause, "build it with the cargo feature `meshopt`"))
}
