//! OpenGL's numbers for how a texture wraps.

use serde_json::Value;

use super::json;
use crate::model::Wrap;

pub fn number_of(wrap: Wrap) -> usize {
    match wrap {
        Wrap::Repeat => 10497,
        Wrap::Clamp => 33071,
        Wrap::Mirror => 33648,
    }
}

pub fn wrap_of(number: &Value) -> Wrap {
    [Wrap::Clamp, Wrap::Mirror]
        .into_iter()
        .find(|&wrap| json::index(number) == Some(number_of(wrap)))
        .unwrap_or_default()
}
